//! Operations that move data between lanes, and those that depend on the number of lanes.

use indexmap::IndexSet;

use super::context::LaneContext;
use super::lanes::INDEX_WIDTH;
use super::{Encoded, Scalar, Value};
use crate::ir::{Lanes, Type};
use crate::term::Signedness::Unsigned;
use crate::term::{Term, Terms, term};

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
    let lanes = lanes_of(context, &vector.ty)?;
    let (position, invalid) = lane_index(context, lanes, index);
    let element = context.lane_at(vector, position)?;
    Ok(vec![Scalar::computed(context.terms(), element.bits, &[element], &[invalid])])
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
    let count = context.lane_count(lanes_of(context, ty)?);
    let last = term!(context.terms(), (add count (int_like count {-1})));
    context.each_index(ty, &|context, index| {
        let opposite = context.terms().sub(last, index);
        context.lane_at(&operands[0], opposite)
    })
}

pub(super) fn extract_part(
    context: &mut dyn LaneContext,
    ty: &Type,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    let Part { start, overhangs, .. } = part(context, &operands[0].ty, ty, &operands[1])?;
    context.each_index(ty, &|context, index| {
        let lane = context.terms().add(start, index);
        let element = context.lane_at(&operands[0], lane)?;
        Ok(Scalar::computed(context.terms(), element.bits, &[element], &[overhangs]))
    })
}

pub(super) fn insert_part(
    context: &mut dyn LaneContext,
    ty: &Type,
    operands: &[Value],
) -> Encoded<Vec<Scalar>> {
    let Part { start, length, overhangs } = part(context, ty, &operands[1].ty, &operands[2])?;
    let lanes = context.each_index(ty, &|context, index| {
        let lane = context.terms().sub(index, start);
        context.lane_at(&operands[1], lane)
    })?;
    let indices = context.lane_indices(lanes_of(context, ty)?);
    let terms = context.terms();
    let chosen =
        indices.into_iter().zip(lanes).zip(&operands[0].scalars).map(|((index, new), &old)| {
            let is_inside = term!(terms, (ult (sub index start) length));
            let element = Scalar::select(terms, is_inside, new, old);
            Scalar::computed(terms, element.bits, &[element], &[overhangs])
        });
    Ok(chosen.collect())
}

/// The lanes of a vector that a shorter one covers.
struct Part {
    start: Term,
    length: Term,
    /// Whether some of them do not exist.
    overhangs: Term,
}

fn part(context: &mut dyn LaneContext, whole: &Type, part: &Type, index: &Value) -> Encoded<Part> {
    let index = constant_index(context.terms(), index.scalars[0]);
    let index =
        index.ok_or_else(|| context.unsupported("a subvector index that is not a literal"))?;
    let (all, own) = (lanes_of(context, whole)?, lanes_of(context, part)?);
    let (count, length) = (context.lane_count(all), context.lane_count(own));
    let scale = match own {
        Lanes::Scalable(_) => context.vscale(),
        _ => context.terms().int(INDEX_WIDTH, 1),
    };
    // `vscale` has no more than 32 bits either, so their product does not wrap.
    let Ok(index) = u32::try_from(index) else {
        return Err(context.unsupported("a subvector index of more than 32 bits"));
    };
    let terms = context.terms();
    let start = term!(terms, (mul scale (int_like scale {index.into()})));
    let overhangs = term!(terms, (or (ult count start) (ult (sub count start) length)));
    Ok(Part { start, length, overhangs })
}
