//! Operations that move data between lanes, and those that depend on the number of lanes.

use super::lanes::INDEX_WIDTH;
use super::{Encoded, Machine, Operation, Scalar, Unmodelled, Value};
use crate::ir::{Flags, FloatOp, IntOp, Intrinsic, Lanes, Type};
use crate::term::Signedness::Unsigned;
use crate::term::Term;

impl Machine {
    fn lanes_of(&self, ty: &Type) -> Encoded<Lanes> {
        ty.lanes().ok_or_else(|| self.unsupported(format!("`{ty}` as a vector")))
    }

    /// An index as an `i64`, and whether it is poison or past the last lane.
    fn lane_index(&mut self, lanes: Lanes, index: Scalar) -> (Term, Term) {
        let position = self.terms.resize(Unsigned, index.bits, INDEX_WIDTH);
        let back = self.terms.resize(Unsigned, position, self.terms.width(index.bits));
        let count = self.lane_count(lanes);
        let (truncated, past_end) =
            (self.terms.ne(back, index.bits), self.terms.ule(count, position));
        (position, self.terms.any([index.poison, truncated, past_end]))
    }

    fn constant_index(&self, index: Scalar) -> Option<u64> {
        self.terms.as_bits(index.bits)?.to_u64()
    }

    pub(super) fn extract_element(
        &mut self,
        vector: &Value,
        index: Scalar,
    ) -> Encoded<Vec<Scalar>> {
        if self.constant_index(index) != Some(0) {
            self.require_all_lanes(&vector.ty)?;
        }
        let (position, invalid) = self.lane_index(self.lanes_of(&vector.ty)?, index);
        let mut element = vector.scalars[0];
        for (lane, &scalar) in vector.scalars.iter().enumerate().skip(1) {
            let is_chosen = self.terms.eq_int(position, lane as i128);
            element = self.choose_scalar(is_chosen, scalar, element);
        }
        Ok(vec![self.poison_if(element.bits, &[element], &[invalid])])
    }

    pub(super) fn insert_element(&mut self, operands: &[Value]) -> Encoded<Vec<Scalar>> {
        let (vector, element) = (&operands[0], operands[1].scalars[0]);
        let lanes = self.lanes_of(&vector.ty)?;
        let (position, invalid) = self.lane_index(lanes, operands[2].scalars[0]);
        let indices = self.lane_indices(lanes);
        let inserted = indices.iter().zip(&vector.scalars).map(|(&lane, &old)| {
            let is_chosen = self.terms.eq(position, lane);
            let new = self.choose_scalar(is_chosen, element, old);
            self.poison_if(new.bits, &[new], &[invalid])
        });
        Ok(inserted.collect())
    }

    pub(super) fn shuffle(&mut self, ty: &Type, operands: &[Value]) -> Encoded<Value> {
        let lanes = [operands[0].scalars.as_slice(), operands[1].scalars.as_slice()].concat();
        let both = Value::derived(operands[0].ty.clone(), lanes, &operands[..2]);
        let mask = &operands[2];
        let pick = |&entry: &Scalar| {
            // An undef entry means poison too.
            if entry.poison == Term::TRUE || mask.reads.contains(&entry.bits) {
                return Ok(None);
            }
            let Some(index) = self.constant_index(entry) else {
                let is_free = self.terms.fixed_width(entry.bits).is_none();
                let unsupported = self.unsupported("a shuffle mask that is not a literal");
                return Err(if is_free { Unmodelled::NeedsFixedWidths } else { unsupported });
            };
            if index != 0 {
                self.require_all_lanes(&both.ty)?;
            }
            Ok(usize::try_from(index).ok().filter(|&index| index < both.scalars.len()))
        };
        let positions: Vec<_> = mask.scalars.iter().map(pick).collect::<Encoded<_>>()?;
        self.copy_scalars(ty, &both, &positions)
    }

    pub(super) fn vector_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Vec<Scalar>> {
        let ty = operation.ty;
        let width = self.scalar_width(ty.scalar())?;
        match intrinsic {
            Intrinsic::VScale => {
                let vscale = self.vscale();
                let bits = self.terms.resize(Unsigned, vscale, width);
                let back = self.terms.resize(Unsigned, bits, INDEX_WIDTH);
                return Ok(vec![Scalar { bits, poison: self.terms.ne(back, vscale) }]);
            }
            Intrinsic::StepVector => {
                self.scalar_count(ty)?;
                let indices = self.lane_indices(self.lanes_of(ty)?).into_iter();
                let step = |index| Scalar::defined(self.terms.resize(Unsigned, index, width));
                return Ok(indices.map(step).collect());
            }
            _ => {}
        }
        self.require_all_lanes(ty)?;
        operands.iter().try_for_each(|operand| self.require_all_lanes(&operand.ty))?;
        match intrinsic {
            Intrinsic::Reverse => Ok(operands[0].scalars.iter().rev().copied().collect()),
            Intrinsic::VectorExtract => {
                let part = self.subvector(&operands[0], ty, &operands[1])?;
                Ok(match part {
                    Some(part) => operands[0].scalars[part].to_vec(),
                    None => self.poison(ty)?.scalars,
                })
            }
            Intrinsic::VectorInsert => {
                let mut lanes = operands[0].scalars.clone();
                match self.subvector(&operands[0], &operands[1].ty, &operands[2])? {
                    Some(part) => lanes[part].copy_from_slice(&operands[1].scalars),
                    None => lanes = self.poison(ty)?.scalars,
                }
                Ok(lanes)
            }
            _ => Ok(vec![self.reduce(intrinsic, operation, operands)?]),
        }
    }

    /// The lanes of `whole` that a vector of type `part` covers at `index`, if they all exist.
    fn subvector(
        &self,
        whole: &Value,
        part: &Type,
        index: &Value,
    ) -> Encoded<Option<std::ops::Range<usize>>> {
        let index = self.constant_index(index.scalars[0]);
        let index =
            index.ok_or_else(|| self.unsupported("a subvector index that is not a literal"))?;
        let scale = match self.lanes_of(part)? {
            Lanes::Scalable(_) => self.known_lane_count(Lanes::Scalable(1)).unwrap_or(1),
            _ => 1,
        };
        let start = usize::try_from(index.saturating_mul(scale)).unwrap_or(usize::MAX);
        let end = start.saturating_add(self.scalar_count(part)?);
        Ok((end <= whole.scalars.len()).then_some(start..end))
    }

    fn reduce(
        &mut self,
        intrinsic: Intrinsic,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Scalar> {
        use Intrinsic::*;
        let (ty, flags) = (operation.ty, operation.flags);
        let width = self.scalar_width(ty)?;
        // The start value of a float sum or product comes first, and the order matters.
        let elements: Vec<Scalar> =
            operands.iter().flat_map(|value| value.scalars.clone()).collect();
        let mut result = elements[0];
        for &next in &elements[1..] {
            let pair = [result, next];
            let mut integer = |op| self.integer_op(op, Flags::empty(), result, next);
            result = match intrinsic {
                ReduceAdd => integer(IntOp::Add),
                ReduceMul => integer(IntOp::Mul),
                ReduceAnd => integer(IntOp::And),
                ReduceOr => integer(IntOp::Or),
                ReduceXor => integer(IntOp::Xor),
                ReduceSMax => self.integer_intrinsic_lane(SMax, width, &pair)?,
                ReduceSMin => self.integer_intrinsic_lane(SMin, width, &pair)?,
                ReduceUMax => self.integer_intrinsic_lane(UMax, width, &pair)?,
                ReduceUMin => self.integer_intrinsic_lane(UMin, width, &pair)?,
                ReduceFAdd => self.float_op(FloatOp::FAdd, self.float_kind(ty)?, flags, &pair)?,
                ReduceFMul => self.float_op(FloatOp::FMul, self.float_kind(ty)?, flags, &pair)?,
                ReduceFMax => self.min_or_max(MaxNum, self.float_kind(ty)?, flags, &pair)?,
                ReduceFMin => self.min_or_max(MinNum, self.float_kind(ty)?, flags, &pair)?,
                ReduceCMax => self.min_or_max(FMax, self.float_kind(ty)?, flags, &pair)?,
                ReduceCMin => self.min_or_max(FMin, self.float_kind(ty)?, flags, &pair)?,
                ReduceFMaximum => self.min_or_max(Maximum, self.float_kind(ty)?, flags, &pair)?,
                ReduceFMinimum => self.min_or_max(Minimum, self.float_kind(ty)?, flags, &pair)?,
                other => return Err(self.unsupported(format!("`llvm.{other}` on vectors"))),
            };
        }
        if elements.len() == 1 {
            result = self.apply_fast_math(flags, ty, vec![result])?[0];
        }
        Ok(result)
    }
}
