//! `fp128` and `x86_fp80`. A module holds them as types that only this layer knows more of, so no
//! rule is ever applied to them.
//!
//! An `x86_fp80` stores the leading bit of its significand. Without that bit it is a float like any
//! other, so an operation takes the bit out of its operands and puts it back into its result.

use super::{Core, Encoded, Operation, Scalar, Value};
use crate::ir::{CastOp, FloatKind, Intrinsic, Op, Type};
use crate::term::{Term, Terms, term};

const FACT: &str = "an operation on the value of an `x86_fp80` whose leading bit does not fit its exponent gives poison";
/// The position of the leading bit. The exponent and the sign follow.
const LEADING: u32 = 63;
const EXPONENT_BITS: u32 = 15;

pub(super) fn is_x87(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Other(_)) && ty.scalar().float_kind() == Some(FloatKind::Extended)
}

/// The kind of a scalar that is a float, and its bits as that kind.
pub(super) fn as_ieee(terms: &mut Terms, ty: &Type, bits: Term) -> Option<(FloatKind, Term)> {
    let kind = ty.float_kind()?;
    if !is_x87(ty) {
        return Some((kind, bits));
    }
    let above = terms.extract(bits, LEADING + 1, EXPONENT_BITS + 1);
    Some((kind, term!(terms, (concat above (extract bits 0 LEADING)))))
}

/// The leading bit that fits the exponent at this position.
fn usual_leading_bit(terms: &mut Terms, bits: Term, exponent_at: u32) -> Term {
    term!(terms, (bit_of (ne_int (extract bits exponent_at EXPONENT_BITS) 0)))
}

fn with_leading_bit(terms: &mut Terms, ieee: Term, leading: Term) -> Term {
    let above = terms.extract(ieee, LEADING, EXPONENT_BITS + 1);
    term!(terms, (concat (concat above leading) (extract ieee 0 LEADING)))
}

fn ieee_type(ty: &Type) -> Type {
    if is_x87(ty) { ty.with_scalar(Type::Float(FloatKind::Extended)) } else { ty.clone() }
}

/// Whether the operation takes an `x86_fp80` for a number, or gives one.
pub(super) fn computes_with_x87(operation: &Operation, operands: &[Value]) -> bool {
    let computes = match operation.op {
        Op::Float(_) | Op::FNeg | Op::FCmp(_) => true,
        Op::Cast(cast) => *cast != CastOp::Bitcast,
        Op::Intrinsic(it) => {
            !matches!(it, Intrinsic::Reverse | Intrinsic::VectorInsert | Intrinsic::VectorExtract)
        }
        _ => false,
    };
    computes && (is_x87(operation.ty) || operands.iter().any(|it| is_x87(&it.ty)))
}

impl Core {
    pub(super) fn compute_with_x87(
        &mut self,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        if operation.ty.member(1).is_some() && operation.ty.lanes().is_none() {
            return Err(self.unsupported(format!("`{}` of an `x86_fp80`", operation.op.row().name)));
        }
        let keeps_bits =
            matches!(operation.op, Op::FNeg | Op::Intrinsic(Intrinsic::FAbs | Intrinsic::CopySign));
        let mut plain = operands.to_vec();
        for operand in plain.iter_mut().filter(|it| is_x87(&it.ty)) {
            for scalar in &mut operand.scalars {
                if !keeps_bits {
                    let is_odd = self.has_odd_leading_bit(scalar.bits);
                    scalar.poison = self.terms.or(scalar.poison, is_odd);
                }
                let ieee = as_ieee(&mut self.terms, operand.ty.scalar(), scalar.bits);
                scalar.bits = ieee.map_or(scalar.bits, |(_, bits)| bits);
            }
            operand.ty = ieee_type(&operand.ty);
        }
        let mut result =
            self.compute(&Operation { ty: &ieee_type(operation.ty), ..*operation }, &plain)?;
        for (lane, scalar) in result.scalars.iter_mut().enumerate().filter(|_| is_x87(operation.ty))
        {
            let leading = match keeps_bits {
                true => self.terms.extract(operands[0].scalars[lane].bits, LEADING, 1),
                false => usual_leading_bit(&mut self.terms, scalar.bits, LEADING),
            };
            scalar.bits = with_leading_bit(&mut self.terms, scalar.bits, leading);
        }
        result.ty = operation.ty.clone();
        Ok(result)
    }

    /// The processor never gives such a number, and LLVM takes no care of one.
    fn has_odd_leading_bit(&mut self, bits: Term) -> Term {
        let usual = usual_leading_bit(&mut self.terms, bits, LEADING + 1);
        let is_odd = term!(self.terms, (ne (extract bits LEADING 1) usual));
        if is_odd != Term::FALSE {
            self.facts.insert(FACT.into());
            self.approximate_if(is_odd, "an `x86_fp80` with the wrong leading bit is not modelled");
        }
        is_odd
    }

    /// Applies to a float what changes no more than its sign and its poison.
    pub(super) fn on_ieee_bits(
        &mut self,
        ty: &Type,
        scalar: Scalar,
        change: impl FnOnce(&mut Core, &Type, Scalar) -> Encoded<Scalar>,
    ) -> Encoded<Scalar> {
        let Some((_, bits)) = as_ieee(&mut self.terms, ty, scalar.bits).filter(|_| is_x87(ty))
        else {
            return change(self, ty, scalar);
        };
        let changed = change(self, &ieee_type(ty), Scalar { bits, ..scalar })?;
        let leading = self.terms.extract(scalar.bits, LEADING, 1);
        Ok(Scalar { bits: with_leading_bit(&mut self.terms, changed.bits, leading), ..changed })
    }
}
