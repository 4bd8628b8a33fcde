//! Which bits of its operands an operation needs, if only some bits of its result are wanted.
//!
//! All of this is about the operation without flags, which would make further bits matter.

use super::bits::{KnownBits, low_mask};
use crate::ir::{Bits, CastOp, IntOp, IntPredicate, Intrinsic, Op};

/// An operation, with what is known of its operands.
pub struct Demand<'a> {
    pub op: &'a Op,
    pub operands: &'a [KnownBits],
    pub wanted: &'a Bits,
}

/// What gives the wanted bits too, and is poison no more often.
#[derive(Clone, Debug, PartialEq)]
pub enum Simpler {
    Operand(usize),
    /// On the same operands.
    Operation(Op),
    /// The same operation with this as its second operand, which was known in full.
    Constant(Bits),
}

fn is_within(bits: &Bits, others: &Bits) -> bool {
    bits.and(others) == *bits
}

impl Demand<'_> {
    /// Whether there is anything to say of this operation.
    pub fn covers(op: &Op) -> bool {
        use {IntOp::*, Intrinsic::*};
        matches!(
            op,
            Op::Int(And | Or | Xor | Add | Sub | Mul | Shl | LShr | AShr)
                | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt)
                | Op::Intrinsic(Bswap | BitReverse | Fshl | Fshr | UMax | UMin | SMax | SMin)
                | Op::ICmp(_)
                | Op::Select
        )
    }

    /// The highest wanted bit and all below it, since carries go up.
    fn and_below(&self) -> Bits {
        Bits::ones(self.wanted.width()).lshr(self.wanted.leading_zeros())
    }

    fn and_above(&self) -> Bits {
        Bits::ones(self.wanted.width()).shl(self.wanted.trailing_zeros())
    }

    /// The operand may change in any other bit, as long as no other operand changes.
    pub fn of_operand(&self, position: usize) -> Bits {
        let width = self.operands[position].width();
        self.part_of_operand(position, width).unwrap_or_else(|| Bits::ones(width))
    }

    fn part_of_operand(&self, position: usize, width: u32) -> Option<Bits> {
        use Intrinsic::*;
        let (wanted, last) = (self.wanted, self.operands.last()?);
        let other = || &self.operands[position ^ 1];
        let with_sign_if = |bits: Bits, is_needed: bool| {
            if is_needed { bits.or(&Bits::signed_min(width)) } else { bits }
        };
        Some(match (self.op, position) {
            (Op::Int(IntOp::And), _) => wanted.and(&other().zero.not()),
            (Op::Int(IntOp::Or), _) => wanted.and(&other().one.not()),
            (Op::Int(IntOp::Xor), _) | (Op::Select, 1 | 2) => wanted.clone(),
            (Op::Int(IntOp::Add | IntOp::Sub), _) => self.and_below(),
            (Op::Int(IntOp::Mul), _) => self.and_below().lshr(other().trailing_zeros()),
            (Op::Int(shift @ (IntOp::Shl | IntOp::LShr | IntOp::AShr)), 0) => {
                match (shift, last.shift_amount()) {
                    (IntOp::Shl, Some(by)) => wanted.lshr(by),
                    (IntOp::Shl, None) => self.and_below(),
                    (IntOp::LShr, Some(by)) => wanted.shl(by),
                    (_, Some(by)) => with_sign_if(wanted.shl(by), wanted.leading_zeros() < by),
                    (_, None) => self.and_above(),
                }
            }
            (Op::Cast(CastOp::Trunc | CastOp::ZExt), _) => wanted.resize(width),
            (Op::Cast(CastOp::SExt), _) => {
                with_sign_if(wanted.resize(width), !wanted.lshr(width).is_zero())
            }
            (Op::Intrinsic(Bswap), _) => wanted.reverse(8),
            (Op::Intrinsic(BitReverse), _) => wanted.reverse(1),
            (Op::Intrinsic(funnel @ (Fshl | Fshr)), 0) => wanted.lshr(last.funnel_amount(*funnel)?),
            (Op::Intrinsic(funnel @ (Fshl | Fshr)), 1) => {
                wanted.shl(width - last.funnel_amount(*funnel)?)
            }
            (Op::Intrinsic(Fshl | Fshr), _) if width.is_power_of_two() => {
                low_mask(width, width.trailing_zeros())
            }
            // A bound with low zeros is crossed only by a change above them.
            (Op::ICmp(predicate), 0) => {
                use IntPredicate::*;
                let bound = match predicate {
                    Ult | Slt | Uge | Sge => last.value()?.clone(),
                    Ugt | Sgt | Ule | Sle => last.value()?.not(),
                    Eq | Ne => return None,
                };
                Bits::ones(width).shl(bound.trailing_zeros().min(width - 1))
            }
            _ => return None,
        })
    }

    pub fn simpler(&self) -> Option<Simpler> {
        let mut positions = 0..self.operands.len().min(2);
        (positions.find(|&position| self.is_operand(position)).map(Simpler::Operand))
            .or_else(|| self.plainer_operation().map(Simpler::Operation))
            .or_else(|| self.plainer_constant().map(Simpler::Constant))
    }

    /// Whether the wanted bits are those of this operand.
    fn is_operand(&self, position: usize) -> bool {
        let (own, wanted) = (&self.operands[position], self.wanted);
        let Some(other) = self.operands.get(position ^ 1) else { return false };
        match (self.op, position) {
            (Op::Int(IntOp::And), _) => is_within(wanted, &own.zero.or(&other.one)),
            (Op::Int(IntOp::Or), _) => is_within(wanted, &own.one.or(&other.zero)),
            (Op::Int(IntOp::Xor), _) => is_within(wanted, &other.zero),
            (Op::Int(IntOp::Add), _) | (Op::Int(IntOp::Sub), 0) => {
                is_within(&self.and_below(), &other.zero)
            }
            // A negation keeps the lowest bit.
            (Op::Int(IntOp::Sub), _) => wanted.lshr(1).is_zero() && other.zero.bit(0),
            (Op::Int(IntOp::Mul), _) => {
                let low = self.and_below();
                other.one.bit(0) && is_within(&low.lshr(1).shl(1), &other.zero)
            }
            (Op::Int(IntOp::AShr), 0) => *wanted == Bits::signed_min(wanted.width()),
            // Where the other one wins, both are alike in the high bits.
            (Op::Intrinsic(Intrinsic::UMax), _) => is_within(&self.and_above(), &other.zero),
            (Op::Intrinsic(Intrinsic::UMin), _) => is_within(&self.and_above(), &other.one),
            _ => false,
        }
    }

    /// Zeros in place of copies of the sign that nothing wants.
    fn plainer_operation(&self) -> Option<Op> {
        let unwanted = self.wanted.leading_zeros();
        match (self.op, self.operands) {
            (Op::Int(IntOp::AShr), [_, by]) => {
                (unwanted >= by.shift_amount()?).then_some(Op::Int(IntOp::LShr))
            }
            (Op::Cast(CastOp::SExt), [narrow]) => {
                (unwanted + narrow.width() >= self.wanted.width()).then_some(Op::Cast(CastOp::ZExt))
            }
            _ => None,
        }
    }

    /// The constant without its idle bits, or with all bits if that makes a `not`.
    fn plainer_constant(&self) -> Option<Bits> {
        let (Op::Int(op), [first, second]) = (self.op, self.operands) else { return None };
        let constant = second.value()?;
        let plain = match op {
            IntOp::And => constant.and(self.wanted).and(&first.zero.not()),
            IntOp::Xor if is_within(self.wanted, constant) => Bits::ones(constant.width()),
            IntOp::Or | IntOp::Xor => constant.and(self.wanted),
            _ => return None,
        };
        (plain != *constant).then_some(plain)
    }
}
