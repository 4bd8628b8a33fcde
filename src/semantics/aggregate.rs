//! `select`, which takes values of any type, and the members of arrays and structs.

use std::ops::Range;

use super::{Encoded, Machine, Scalar, Value};
use crate::ir::{Flags, Type};

impl Machine {
    pub(super) fn select(&mut self, flags: Flags, operands: &[Value]) -> Encoded<Vec<Scalar>> {
        let ty = &operands[1].ty;
        let chosen = self.lanewise(ty, operands, |machine, lane| {
            let condition = machine.terms.eq_int(lane[0].bits, 1);
            let arm = machine.choose_scalar(condition, lane[1], lane[2]);
            Ok(machine.poison_if(arm.bits, &[lane[0], arm], &[]))
        })?;
        self.apply_fast_math(flags, ty, chosen)
    }

    /// Where the member at `path` lies among the scalars of a value of type `ty`.
    pub fn member_scalars(&self, ty: &Type, path: &[u32]) -> Encoded<Range<usize>> {
        let (mut start, mut ty) = (0, ty);
        for &index in path {
            let member = ty.member(index.into());
            let member =
                member.ok_or_else(|| self.unsupported(format!("member {index} of `{ty}`")))?;
            start += match ty {
                Type::Struct { fields, .. } => {
                    let before = fields[..index as usize].iter();
                    before.map(|field| self.scalar_count(field)).sum::<Encoded<usize>>()?
                }
                _ => self.scalar_count(member)? * index as usize,
            };
            ty = member;
        }
        Ok(start..start + self.scalar_count(ty)?)
    }

    pub(super) fn extract_value(&self, aggregate: &Value, path: &[u32]) -> Encoded<Vec<Scalar>> {
        Ok(aggregate.scalars[self.member_scalars(&aggregate.ty, path)?].to_vec())
    }

    pub(super) fn insert_value(
        &self,
        aggregate: &Value,
        path: &[u32],
        member: &Value,
    ) -> Encoded<Vec<Scalar>> {
        let mut scalars = aggregate.scalars.clone();
        scalars.splice(self.member_scalars(&aggregate.ty, path)?, member.scalars.iter().copied());
        Ok(scalars)
    }
}
