//! Integer operations. Each is computed exactly, in 128 bits, and then asked whether it fits.

use super::{Allowed, Fault, Lane, Step, width};
use crate::ir::{CastOp, Flags, IntOp, IntPredicate, Intrinsic, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    pub width: u32,
    pub bits: u64,
}

impl Int {
    pub fn wrap(width: u32, value: i128) -> Int {
        Int { width, bits: value.rem_euclid(1 << width) as u64 }
    }

    pub fn value(self, signed: bool) -> i128 {
        let is_negative = signed && self.bits >> (self.width - 1) == 1;
        i128::from(self.bits) - if is_negative { 1 << self.width } else { 0 }
    }

    pub fn leading_zeros(self) -> u32 {
        self.bits.leading_zeros() - (64 - self.width)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.width)
    }
}

pub fn clamp(width: u32, signed: bool, value: i128) -> i128 {
    let least = if signed { -(1 << (width - 1)) } else { 0 };
    value.clamp(least, least + (1 << width) - 1)
}

pub fn fits(width: u32, signed: bool, value: i128) -> bool {
    clamp(width, signed, value) == value
}

/// The result among the integers. Only one that is far too large for 64 bits is cut short.
pub fn exact(op: IntOp, signed: bool, a: Int, b: Int) -> i128 {
    let (x, y) = (a.value(signed), b.value(signed));
    match op {
        IntOp::Add => x + y,
        IntOp::Sub => x - y,
        IntOp::Mul => x.saturating_mul(y),
        IntOp::Shl => x.saturating_mul(1 << b.bits.min(64)),
        other => unreachable!("{other} cannot overflow"),
    }
}

/// The divisor must not be zero. An oversized shift moves every bit out.
pub fn wrapping(op: IntOp, a: Int, b: Int) -> Int {
    let signed = matches!(op, IntOp::SDiv | IntOp::SRem | IntOp::AShr);
    let (x, y, amount) = (a.value(signed), b.value(signed), b.bits.min(64));
    let value = match op {
        IntOp::Add => x + y,
        IntOp::Sub => x - y,
        IntOp::Mul => x.wrapping_mul(y),
        IntOp::UDiv | IntOp::SDiv => x / y,
        IntOp::URem | IntOp::SRem => x % y,
        IntOp::Shl => x << amount,
        IntOp::LShr | IntOp::AShr => x >> amount,
        IntOp::And => x & y,
        IntOp::Or => x | y,
        IntOp::Xor => x ^ y,
    };
    Int::wrap(a.width, value)
}

pub fn compare(predicate: IntPredicate, a: Int, b: Int) -> bool {
    use IntPredicate::*;
    let signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let order = a.value(signed).cmp(&b.value(signed));
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

/// Poison is undefined behaviour wherever some value in its place would be.
pub fn check_division(op: IntOp, width: u32, lanes: &[Lane]) -> Result<(), Fault> {
    let may_be = |lane: Lane, value| lane.is_none_or(|bits| bits == Int::wrap(width, value).bits);
    let overflows = may_be(lanes[0], 1 << (width - 1)) && may_be(lanes[1], -1);
    match op {
        IntOp::UDiv | IntOp::URem if may_be(lanes[1], 0) => Err(Fault::UndefinedBehaviour),
        IntOp::SDiv | IntOp::SRem if may_be(lanes[1], 0) || overflows => {
            Err(Fault::UndefinedBehaviour)
        }
        _ => Ok(()),
    }
}

pub fn apply(step: &Step, bits: &[u64]) -> Allowed {
    let operand = |index: usize| {
        let index = index.min(bits.len() - 1);
        Ok(Int { width: width(&step.operands[index])?, bits: bits[index] })
    };
    let (a, b, result) = (operand(0)?, operand(1)?, width(step.result)?);
    let has = |flag| step.flags.contains(flag);
    let wraps = |exact: &dyn Fn(bool) -> i128| {
        has(Flags::NSW) && !fits(result, true, exact(true))
            || has(Flags::NUW) && !fits(result, false, exact(false))
    };
    let (value, is_poison) = match *step.op {
        Op::Int(op) => {
            let is_shift = matches!(op, IntOp::Shl | IntOp::LShr | IntOp::AShr);
            let is_inexact = || match op {
                IntOp::UDiv => a.value(false) % b.value(false) != 0,
                IntOp::SDiv => a.value(true) % b.value(true) != 0,
                _ => a.value(false) % (1 << b.bits) != 0,
            };
            let is_poison = is_shift && b.bits >= a.width.into()
                || wraps(&|signed| exact(op, signed, a, b))
                || has(Flags::EXACT) && is_inexact()
                || has(Flags::DISJOINT) && a.bits & b.bits != 0;
            (wrapping(op, a, b).value(false), is_poison)
        }
        Op::ICmp(predicate) => {
            let signs_differ = (a.value(true) < 0) != (b.value(true) < 0);
            (compare(predicate, a, b).into(), has(Flags::SAMESIGN) && signs_differ)
        }
        Op::Cast(cast) => (
            a.value(matches!(cast, CastOp::SExt | CastOp::SExtOrTrunc)),
            wraps(&|signed| a.value(signed)) || has(Flags::NNEG) && a.value(true) < 0,
        ),
        Op::Intrinsic(
            intrinsic @ (Intrinsic::SMulFix
            | Intrinsic::UMulFix
            | Intrinsic::SMulFixSat
            | Intrinsic::UMulFixSat),
        ) => return fixed_point(intrinsic, a, b, bits[2]),
        Op::Intrinsic(name) => intrinsic(name, step.member, a, b, operand(2)?)?,
        _ => return Err(Fault::Beyond),
    };
    Ok(vec![(!is_poison).then_some(Int::wrap(result, value).bits)])
}

/// The value, and whether it is poison.
fn intrinsic(
    name: Intrinsic,
    member: usize,
    a: Int,
    b: Int,
    c: Int,
) -> Result<(i128, bool), Fault> {
    use Intrinsic::*;
    let signed = matches!(
        name,
        SMax | SMin
            | SCmp
            | SAddSat
            | SSubSat
            | SShlSat
            | SAddOverflow
            | SSubOverflow
            | SMulOverflow
    );
    let (x, y, width) = (a.value(signed), b.value(signed), a.width);
    let saturated = |op| clamp(width, signed, exact(op, signed, a, b));
    let checked = |op| match member {
        0 => wrapping(op, a, b).value(false),
        _ => (!fits(width, signed, exact(op, signed, a, b))).into(),
    };
    let joined = u128::from(a.bits) << width | u128::from(b.bits);
    let value = match name {
        Abs => a.value(true).abs(),
        SMax | UMax => x.max(y),
        SMin | UMin => x.min(y),
        SCmp | UCmp => (x - y).signum(),
        Ctpop => a.bits.count_ones().into(),
        Ctlz => a.leading_zeros().into(),
        Cttz => a.trailing_zeros().into(),
        Ffs => (1..=width).find(|place| a.bits >> (place - 1) & 1 == 1).unwrap_or(0).into(),
        Bswap => (a.bits.swap_bytes() >> (64 - width)).into(),
        BitReverse => (a.bits.reverse_bits() >> (64 - width)).into(),
        Fshl => (joined << (c.bits % u64::from(width)) >> width) as i128,
        Fshr => (joined >> (c.bits % u64::from(width))) as i128,
        SAddSat | UAddSat => saturated(IntOp::Add),
        SSubSat | USubSat => saturated(IntOp::Sub),
        SShlSat | UShlSat => saturated(IntOp::Shl),
        SAddOverflow | UAddOverflow => checked(IntOp::Add),
        SSubOverflow | USubOverflow => checked(IntOp::Sub),
        SMulOverflow | UMulOverflow => checked(IntOp::Mul),
        _ => return Err(Fault::Beyond),
    };
    let is_poison = match name {
        Abs => b.bits == 1 && !fits(width, true, value),
        Ctlz | Cttz => b.bits == 1 && a.bits == 0,
        SShlSat | UShlSat => b.bits >= width.into(),
        _ => false,
    };
    Ok((value, is_poison))
}

/// The product may be rounded either way.
fn fixed_point(name: Intrinsic, a: Int, b: Int, scale: u64) -> Allowed {
    let signed = matches!(name, Intrinsic::SMulFix | Intrinsic::SMulFixSat);
    let saturates = matches!(name, Intrinsic::SMulFixSat | Intrinsic::UMulFixSat);
    let product = a.value(signed).checked_mul(b.value(signed)).ok_or(Fault::Beyond)?;
    let rounded = [product >> scale, -(-product >> scale)];
    if !saturates && !rounded.iter().all(|&value| fits(a.width, signed, value)) {
        return Err(Fault::UndefinedBehaviour);
    }
    Ok(rounded.map(|value| Some(Int::wrap(a.width, clamp(a.width, signed, value)).bits)).to_vec())
}
