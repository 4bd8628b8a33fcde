//! What constant masks, shifts and extensions tell of the bits of a term.

use super::{Signedness, Term, TermOp, Terms};
use crate::ir::Bits;

/// How far below a term they are looked for.
const MAX_DEPTH: u32 = 4;

pub struct KnownBits {
    pub may_be_set: Bits,
    pub must_be_set: Bits,
}

impl Terms {
    /// Absent for a free width.
    pub fn known_bits(&self, term: Term) -> Option<KnownBits> {
        Some(KnownBits {
            may_be_set: self.bound(term, true, MAX_DEPTH)?,
            must_be_set: self.bound(term, false, MAX_DEPTH)?,
        })
    }

    /// The term's value with all the bits that are not known set to `fill`. Each of these operations
    /// can only set more bits of its result if more are set in an operand.
    fn bound(&self, term: Term, fill: bool, depth: u32) -> Option<Bits> {
        let (node, width) = (self.node(term), self.fixed_width(term)?);
        let inner = |arg| self.bound(arg, fill, depth - 1);
        let places = node.args.last().and_then(|&it| self.as_bits(it)).map(Bits::shift_amount);
        Some(match (&node.op, &node.args[..], places) {
            (TermOp::Const(bits), ..) => bits.clone(),
            (TermOp::And, &[a, b], _) if depth > 0 => inner(a)?.and(&inner(b)?),
            (TermOp::Or, &[a, b], _) if depth > 0 => inner(a)?.or(&inner(b)?),
            (TermOp::Shl, &[a, _], Some(places)) if depth > 0 => inner(a)?.shl(places),
            (TermOp::LShr, &[a, _], Some(places)) if depth > 0 => inner(a)?.lshr(places),
            (TermOp::Resize(Signedness::Unsigned), &[a], _) if depth > 0 => inner(a)?.resize(width),
            _ => Bits::from_i128(width, -i128::from(fill)),
        })
    }
}
