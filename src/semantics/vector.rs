//! Operations that move data between lanes, and those that depend on the number of lanes.

use std::ops::Range;

use indexmap::IndexSet;

use super::context::LaneContext;
use super::lanes::INDEX_WIDTH;
use super::{Encoded, Scalar, Value};
use crate::ir::{Lanes, Type};
use crate::term::Signedness::Unsigned;
use crate::term::{Term, Terms};

/// The lanes of both operands times those of the result: enough for vectors of 64 lanes.
const MAX_SHUFFLE_CHOICES: usize = 1 << 13;

fn lanes_of(context: &dyn LaneContext, ty: &Type) -> Encoded<Lanes> {
    ty.lanes().ok_or_else(|| context.unsupported(&format!("`{ty}` as a vector")))
}

/// An index as an `i64`, and whether it is poison or past the last lane.
fn lane_index(context: &mut dyn LaneContext, lanes: Lanes, index: Scalar) -> (Term, Term) {
    let count = context.lane_count(lanes);
    let terms = context.terms();
    let position = terms.resize(Unsigned, index.bits, INDEX_WIDTH);
    let back = terms.resize(Unsigned, position, terms.width(index.bits));
    let (truncated, past_end) = (terms.ne(back, index.bits), terms.ule(count, position));
    (position, terms.any([index.poison, truncated, past_end]))
}

fn constant_index(terms: &Terms, index: Scalar) -> Option<u64> {
    terms.as_bits(index.bits)?.to_u64()
}

pub(super) fn extract_element(
    context: &mut dyn LaneContext,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    let (vector, index) = (&operands[0], operands[1].scalars[0]);
    if constant_index(context.terms(), index) != Some(0) {
        context.require_all_lanes(&vector.ty)?;
    }
    let lanes = lanes_of(context, &vector.ty)?;
    let (position, invalid) = lane_index(context, lanes, index);
    let terms = context.terms();
    let mut element = vector.scalars[0];
    for (lane, &scalar) in vector.scalars.iter().enumerate().skip(1) {
        let is_chosen = terms.eq_int(position, lane as i128);
        element = Scalar::select(terms, is_chosen, scalar, element);
    }
    Ok(vec![Scalar::computed(terms, element.bits, &[element], &[invalid])])
}

pub(super) fn insert_element(
    context: &mut dyn LaneContext,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    let (vector, element) = (&operands[0], operands[1].scalars[0]);
    let lanes = lanes_of(context, &vector.ty)?;
    let (position, invalid) = lane_index(context, lanes, operands[2].scalars[0]);
    let indices = context.lane_indices(lanes);
    let inserted = indices.iter().zip(&vector.scalars).map(|(&lane, &old)| {
        let is_chosen = context.terms().eq(position, lane);
        let new = Scalar::select(context.terms(), is_chosen, element, old);
        Scalar::computed(context.terms(), new.bits, &[new], &[invalid])
    });
    Ok(inserted.collect())
}

pub(super) fn shuffle(
    context: &mut dyn LaneContext,
    ty: &Type,
    operands: &[Value],
) -> Encoded<Value> {
    let lanes = [operands[0].scalars.as_slice(), operands[1].scalars.as_slice()].concat();
    let both = Value::derived(operands[0].ty.clone(), lanes, &operands[..2]);
    let mask = &operands[2];
    let mut positions = Vec::new();
    for &entry in &mask.scalars {
        // An undef entry means poison too.
        if entry.poison == Term::TRUE || mask.reads.contains(&entry.bits) {
            positions.push(None);
            continue;
        }
        let Some(index) = constant_index(context.terms(), entry) else {
            return shuffle_by_variable(context, ty, &both, mask);
        };
        if index != 0 {
            context.require_all_lanes(&both.ty)?;
        }
        positions.push(usize::try_from(index).ok().filter(|&index| index < both.scalars.len()));
    }
    context.copy_scalars(ty, &both, &positions)
}

/// Only a rule has such a mask. A lane of it that is out of range gives poison.
fn shuffle_by_variable(
    context: &mut dyn LaneContext,
    ty: &Type,
    both: &Value,
    mask: &Value,
) -> Encoded<Value> {
    if !mask.reads.is_empty() || mask.scalars.iter().any(|entry| entry.poison != Term::FALSE) {
        return Err(context.unsupported("a shuffle mask that is not a constant"));
    }
    context.require_all_lanes(&both.ty)?;
    context.require_all_lanes(ty)?;
    if both.scalars.len() * mask.scalars.len() > MAX_SHUFFLE_CHOICES {
        return Err(context.unsupported("a variable for a mask of so many lanes"));
    }
    let (mut lanes, mut copies) = (context.poison(ty)?, Vec::new());
    for position in 0..both.scalars.len() {
        let copy = context.copy_scalars(ty, both, &vec![Some(position); lanes.len()])?;
        for ((lane, entry), &scalar) in lanes.iter_mut().zip(&mask.scalars).zip(&copy.scalars) {
            let is_chosen = context.terms().eq_int(entry.bits, position as i128);
            *lane = Scalar::select(context.terms(), is_chosen, scalar, *lane);
        }
        copies.push(copy);
    }
    let reads: IndexSet<Term> = copies.into_iter().flat_map(|copy| copy.reads).collect();
    Ok(Value::with_reads(ty.clone(), lanes, Vec::from_iter(reads)))
}

pub(super) fn vscale(
    context: &mut dyn LaneContext,
    ty: &Type,
    _: &[Value],
) -> Encoded<Vec<Scalar>> {
    let (width, vscale) = (context.scalar_width(ty)?, context.vscale());
    let terms = context.terms();
    let bits = terms.resize(Unsigned, vscale, width);
    let back = terms.resize(Unsigned, bits, INDEX_WIDTH);
    Ok(vec![Scalar { bits, poison: terms.ne(back, vscale) }])
}

pub(super) fn steps(context: &mut dyn LaneContext, ty: &Type, _: &[Value]) -> Encoded<Vec<Scalar>> {
    let width = context.scalar_width(ty.scalar())?;
    context.scalar_count(ty)?;
    let indices = context.lane_indices(lanes_of(context, ty)?).into_iter();
    Ok(indices
        .map(|index| Scalar::defined(context.terms().resize(Unsigned, index, width)))
        .collect())
}

pub(super) fn reverse(
    context: &mut dyn LaneContext,
    ty: &Type,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    context.require_all_lanes(ty)?;
    Ok(operands[0].scalars.iter().rev().copied().collect())
}

pub(super) fn extract_part(
    context: &mut dyn LaneContext,
    ty: &Type,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    match subvector(context, &operands[0], ty, &operands[1])? {
        Some(part) => Ok(operands[0].scalars[part].to_vec()),
        None => context.poison(ty),
    }
}

pub(super) fn insert_part(
    context: &mut dyn LaneContext,
    ty: &Type,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    let Some(part) = subvector(context, &operands[0], &operands[1].ty, &operands[2])? else {
        return context.poison(ty);
    };
    let mut lanes = operands[0].scalars.clone();
    lanes[part].copy_from_slice(&operands[1].scalars);
    Ok(lanes)
}

/// The lanes of `whole` that a vector of type `part` covers at `index`, if they all exist.
fn subvector(
    context: &mut dyn LaneContext,
    whole: &Value,
    part: &Type,
    index: &Value,
) -> Encoded<Option<Range<usize>>> {
    context.require_all_lanes(part)?;
    context.require_all_lanes(&whole.ty)?;
    let index = constant_index(context.terms(), index.scalars[0]);
    let index =
        index.ok_or_else(|| context.unsupported("a subvector index that is not a literal"))?;
    let scale = match lanes_of(context, part)? {
        Lanes::Scalable(_) => context.known_lane_count(Lanes::Scalable(1)).unwrap_or(1),
        _ => 1,
    };
    let start = usize::try_from(index.saturating_mul(scale)).unwrap_or(usize::MAX);
    let end = start.saturating_add(context.scalar_count(part)?);
    Ok((end <= whole.scalars.len()).then_some(start..end))
}
