//! `select`, which takes values of any type, and the members of arrays and structs.

use std::ops::Range;

use super::context::LaneContext;
use super::{Encoded, Scalar, Value};
use crate::ir::Type;
use crate::term::Terms;

/// `lane` is the condition and one scalar of each arm. The arm that is not taken may be poison.
pub(super) fn select(terms: &mut Terms, lane: &[Scalar]) -> Scalar {
    let condition = terms.eq_int(lane[0].bits, 1);
    let arm = Scalar::select(terms, condition, lane[1], lane[2]);
    Scalar::computed(terms, arm.bits, &[lane[0], arm], &[])
}

/// Where the member at `path` lies among the scalars of a value of type `ty`.
fn member_scalars(context: &dyn LaneContext, ty: &Type, path: &[u32]) -> Encoded<Range<usize>> {
    let (mut start, mut ty) = (0, ty);
    for &index in path {
        let member = ty.member(index.into());
        let member =
            member.ok_or_else(|| context.unsupported(&format!("member {index} of `{ty}`")))?;
        start += match ty {
            Type::Struct { fields, .. } => {
                let before = fields[..index as usize].iter();
                before.map(|field| context.scalar_count(field)).sum::<Encoded<usize>>()?
            }
            _ => context.scalar_count(member)? * index as usize,
        };
        ty = member;
    }
    Ok(start..start + context.scalar_count(ty)?)
}

pub(super) fn extract_value(
    context: &dyn LaneContext,
    aggregate: &Value,
    path: &[u32],
) -> Encoded<Vec<Scalar>> {
    Ok(aggregate.scalars[member_scalars(context, &aggregate.ty, path)?].to_vec())
}

pub(super) fn insert_value(
    context: &dyn LaneContext,
    aggregate: &Value,
    path: &[u32],
    member: &Value,
) -> Encoded<Vec<Scalar>> {
    let mut scalars = aggregate.scalars.clone();
    scalars.splice(member_scalars(context, &aggregate.ty, path)?, member.scalars.iter().copied());
    Ok(scalars)
}
