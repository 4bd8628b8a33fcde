//! The values that the checks try: all of a narrow type, else its edges and seeded random ones.

use fastrand::Rng;
use num_bigint::BigUint;

use super::reference::encode;
use crate::ir::{Bits, FloatKind, Type};

/// Types up to this wide are tried exhaustively.
pub const EXHAUSTIVE_WIDTH: u32 = 4;

pub fn interesting(ty: &Type, rng: &mut Rng) -> Vec<Bits> {
    match *ty {
        Type::Int(width @ ..=EXHAUSTIVE_WIDTH) => {
            (0..1 << width).map(|value| Bits::new(width, value)).collect()
        }
        Type::Int(width) => integers(width, rng),
        Type::Float(kind) => floats(kind, rng).map(|bits| Bits::new(kind.width(), bits)).collect(),
        _ => panic!("no values of {ty}"),
    }
}

fn integers(width: u32, rng: &mut Rng) -> Vec<Bits> {
    let small = [0, 1, 2, -1, -2, i128::from(width) - 1, width.into(), rng.i128(0..width.into())];
    let mut values = small.map(|value| Bits::from_i128(width, value)).to_vec();
    let (least, single) = (Bits::signed_min(width), Bits::single(width, rng.u32(..width)));
    values.extend([least.not(), least.not().neg(), least, single.neg().not(), single]);
    for shift in [0, 0, width / 2] {
        let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|_| rng.u8(..)).collect();
        values.push(Bits::from_unsigned(width, BigUint::from_bytes_le(&bytes)).ashr(shift));
    }
    values
}

fn floats(kind: FloatKind, rng: &mut Rng) -> impl Iterator<Item = u64> {
    let (sign, normal) = (1 << (kind.width() - 1), 1 << kind.fraction_bits());
    let (infinity, one) = (sign - normal, encode(kind, 1.0));
    let mut magnitudes = vec![0, 1, normal - 1, normal, one + 1, infinity - 1, infinity];
    // A preferred, a quiet and a signaling NaN.
    magnitudes
        .extend([normal / 2, normal / 2 + normal / 8 + 2, 1].map(|payload| infinity | payload));
    let power = 2f64.powi([3, 4, 7, 8, 31, 32, 63, 64][rng.usize(..8)]);
    let numbers = [0.5, 1.0, 2.5, power, power - 0.5, rng.f64() * 300.0];
    magnitudes.extend(numbers.map(|number| encode(kind, number)));
    magnitudes.push(rng.u64(..infinity));
    magnitudes.into_iter().flat_map(move |magnitude| [magnitude, magnitude | sign])
}

/// One entry of each column in every way, unless there are more than `limit` ways.
pub fn combinations<T: Clone>(columns: &[Vec<T>], limit: usize) -> Option<Vec<Vec<T>>> {
    let count = columns.iter().fold(1, |count: usize, column| count.saturating_mul(column.len()));
    let row = |mut index: usize| {
        let entry = |column: &Vec<T>| {
            let place = index % column.len();
            index /= column.len();
            column[place].clone()
        };
        columns.iter().map(entry).collect()
    };
    (count <= limit).then(|| (0..count).map(row).collect())
}

/// The same, or else `limit` random ways.
pub fn rows<T: Clone>(columns: &[Vec<T>], limit: usize, rng: &mut Rng) -> Vec<Vec<T>> {
    let row = |_| columns.iter().map(|column| rng.choice(column).unwrap().clone()).collect();
    combinations(columns, limit).unwrap_or_else(|| (0..limit).map(row).collect())
}
