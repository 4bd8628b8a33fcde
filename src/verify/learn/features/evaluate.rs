//! The values of features on examples.

use super::{Feature, Id, Language, OVERFLOW_TESTS, Point, WidthTest};
use crate::ir::{IntOp, IntPredicate};
use crate::rule::Test;
use crate::verify::learn::words::{binary, fits, signed};

impl Language {
    /// For each feature a word, whose bits say at which of up to 64 points it holds.
    pub fn evaluate(&self, features: &[Feature], points: &[Point]) -> Vec<u64> {
        let (pool, operands) = (&self.expressions, features.iter().filter_map(|it| it.operands()));
        let values = pool.values(operands.flatten(), points);
        let widths = |ty: usize| points.iter().map(|point| point.widths[ty]).collect();
        let widths: Vec<Vec<u32>> = (0..pool.columns.types.len()).map(widths).collect();
        let word = |&feature: &Feature| {
            let rows = |a: Id, b: Id| {
                let rows = values[a].iter().zip(&values[b]).zip(&widths[pool.all[a].ty]);
                rows.map(|((&a, &b), &width)| (a, b, width))
            };
            match feature {
                Feature::Widths(test) => pack(points.iter().map(|point| {
                    test.holds(|free| point.widths[pool.columns.free_widths[free].0])
                })),
                Feature::Compare(IntPredicate::Ult, a, b)
                | Feature::Compare(IntPredicate::Ugt, b, a) => {
                    pack(rows(a, b).map(|(a, b, _)| a < b))
                }
                Feature::Compare(IntPredicate::Slt, a, b)
                | Feature::Compare(IntPredicate::Sgt, b, a) => {
                    pack(rows(a, b).map(|(a, b, width)| signed(a, width) < signed(b, width)))
                }
                Feature::Compare(_, a, b) => pack(rows(a, b).map(|(a, b, _)| a == b)),
                Feature::Disjoint(a, b) => pack(rows(a, b).map(|(a, b, _)| a & b == 0)),
                Feature::Within(a, b) => pack(rows(a, b).map(|(a, b, _)| a & b == a)),
                Feature::Divisible(op, a, b) => {
                    pack(rows(a, b).map(|(a, b, width)| is_divisible(op, a, b, width)))
                }
                Feature::Exact(test, a, b) | Feature::Analysis(test, a, b) => {
                    pack(rows(a, b).map(|(a, b, width)| fact(test, a, b, width)))
                }
            }
        };
        features.iter().map(word).collect()
    }
}

fn pack(bits: impl Iterator<Item = bool>) -> u64 {
    bits.enumerate().fold(0, |word, (position, bit)| word | u64::from(bit) << position)
}

fn is_divisible(remainder: IntOp, a: u64, b: u64, width: u32) -> bool {
    b != 0 && binary(remainder, a, b, width) == 0
}

impl WidthTest {
    fn holds(self, width: impl Fn(usize) -> u32) -> bool {
        match self {
            WidthTest::Above(a, least) => width(a) > least,
            WidthTest::PowerOf2(a) => width(a).is_power_of_two(),
            WidthTest::Equal(a, b) => width(a) == width(b),
            WidthTest::Less(a, b) => width(a) < width(b),
            WidthTest::WellBelow(a, b) => width(a) + 1 < width(b),
            WidthTest::SumFits(a, b, c) => width(a) + width(b) <= width(c),
            WidthTest::SumIs(a, b, c) => width(a) + width(b) == width(c),
            WidthTest::SumBelow(a, b, c) => width(a) + width(b) < width(c),
            WidthTest::Countable(a, b) => width(a).ilog2() < width(b),
        }
    }
}

fn fact(test: Test, a: u64, b: u64, width: u32) -> bool {
    use Test::*;
    match test {
        IsPowerOf2 => a.is_power_of_two(),
        IsPowerOf2OrZero => a.count_ones() <= 1,
        IsSignBit => a == 1 << (width - 1),
        IsMask => a != 0 && a.wrapping_add(1) & a == 0,
        IsShiftedMask => a != 0 && (a | (a - 1)).wrapping_add(1) & a == 0,
        IsKnownNonZero => a != 0,
        IsKnownNonNegative => signed(a, width) >= 0,
        IsKnownNegative => signed(a, width) < 0,
        _ => match OVERFLOW_TESTS.iter().find(|(known, ..)| *known == test) {
            Some(&(_, op, is_signed)) => fits(op, is_signed, a, b, width),
            None => a & b == 0,
        },
    }
}
