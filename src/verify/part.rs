//! Finds the lane, the member or the byte in which two values differ.

use super::{Concrete, TypedValue};
use crate::ir::Type;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// All that differ, counted from 0.
    Lanes(Vec<usize>),
    /// The same for an array or a struct.
    Members(Vec<usize>),
    /// The first that differs.
    Byte { block: u64, offset: i64 },
}

/// Where two values differ, and what each has at the first such place.
#[derive(Clone, Debug)]
pub struct DifferingPart {
    pub place: Place,
    pub source: TypedValue,
    pub target: TypedValue,
}

pub(super) fn refines(source: &Concrete, target: &Concrete) -> bool {
    match (source, target) {
        (Concrete::Poison, _) => true,
        (Concrete::Members(old), Concrete::Members(new)) => {
            old.iter().zip(new).all(|(a, b)| refines(a, b))
        }
        _ => source == target,
    }
}

/// The bytes of what memory holds, by address. Absent for pointers, and where the order is in doubt.
fn bytes(value: &TypedValue, big_endian: bool) -> Option<Vec<Concrete>> {
    match (&value.ty, &value.value) {
        (&Type::Int(width), scalar) if width.is_multiple_of(8) => {
            let byte = |index| match scalar {
                Concrete::Int(bits) => Concrete::Int(bits.extract(8 * index, 8)),
                other => other.clone(),
            };
            let count = width / 8;
            Some((0..count).map(|it| byte(if big_endian { count - 1 - it } else { it })).collect())
        }
        (Type::Array(_, unit), Concrete::Members(units)) if !big_endian => {
            let of_unit = |it: &Concrete| {
                bytes(&TypedValue { ty: (**unit).clone(), value: it.clone() }, false)
            };
            Some(units.iter().map(of_unit).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// The positions at which `target` does not refine `source`.
fn differing(source: &[Concrete], target: &[Concrete]) -> Vec<usize> {
    let pairs = source.iter().zip(target).enumerate();
    pairs.filter(|(_, (old, new))| !refines(old, new)).map(|(index, _)| index).collect()
}

impl DifferingPart {
    /// Absent for scalars.
    pub(super) fn of_values(source: &TypedValue, target: &TypedValue) -> Option<DifferingPart> {
        let (Concrete::Members(old), Concrete::Members(new)) = (&source.value, &target.value)
        else {
            return None;
        };
        let positions = differing(old, new);
        let first = *positions.first()?;
        let ty = source.ty.member(first as u64).unwrap_or(source.ty.scalar());
        let place = if source.ty.lanes().is_some() { Place::Lanes } else { Place::Members };
        let [source, target] =
            [old, new].map(|it| TypedValue { ty: ty.clone(), value: it[first].clone() });
        Some(DifferingPart { place: place(positions), source, target })
    }

    /// For what the two sides leave in `block` from `start` on.
    pub(super) fn of_memory(
        values: [&TypedValue; 2],
        (block, start): (u64, i64),
        big_endian: bool,
    ) -> Option<DifferingPart> {
        let (old, new) = (bytes(values[0], big_endian)?, bytes(values[1], big_endian)?);
        let first = *differing(&old, &new).first().filter(|_| old.len() > 1)?;
        let [source, target] =
            [old, new].map(|it| TypedValue { ty: Type::Int(8), value: it[first].clone() });
        let place = Place::Byte { block, offset: start.checked_add(first as i64)? };
        Some(DifferingPart { place, source, target })
    }
}
