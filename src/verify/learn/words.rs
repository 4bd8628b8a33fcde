//! Integers of up to 64 bits, held in machine words.
//!
//! Learning evaluates millions of operations, so it does not go through the semantics. A slip here
//! can only spoil a guess.

use crate::ir::IntOp;

pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub fn signed(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

pub fn leading_zeros(value: u64, width: u32) -> u64 {
    (value.leading_zeros() - (64 - width)).into()
}

pub fn trailing_zeros(value: u64, width: u32) -> u64 {
    value.trailing_zeros().min(width).into()
}

/// The result may have bits past the width. An oversized shift gives zero or the sign, and a
/// division by zero gives zero.
pub fn binary(op: IntOp, a: u64, b: u64, width: u32) -> u64 {
    match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::AShr => (signed(a, width) >> b.min(63)) as u64,
        IntOp::Shl | IntOp::LShr if b >= u64::from(width) => 0,
        IntOp::Shl => a << b,
        IntOp::LShr => a >> b,
        IntOp::UDiv | IntOp::URem | IntOp::SDiv | IntOp::SRem if b == 0 => 0,
        IntOp::UDiv => a / b,
        IntOp::URem => a % b,
        IntOp::SDiv => signed(a, width).wrapping_div(signed(b, width)) as u64,
        IntOp::SRem => signed(a, width).wrapping_rem(signed(b, width)) as u64,
    }
}

/// Whether the exact sum, difference, product or left shift fits in the width.
pub fn fits(op: IntOp, is_signed: bool, a: u64, b: u64, width: u32) -> bool {
    let whole = |value| if is_signed { signed(value, width).into() } else { i128::from(value) };
    let exact = match op {
        IntOp::Add => Some(whole(a) + whole(b)),
        IntOp::Sub => Some(whole(a) - whole(b)),
        IntOp::Shl => (b < u64::from(width)).then(|| whole(a) << b),
        _ => whole(a).checked_mul(whole(b)),
    };
    exact.is_some_and(|exact| whole(exact as u64 & mask(width)) == exact)
}
