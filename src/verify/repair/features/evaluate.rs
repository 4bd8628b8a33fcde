//! The values of features on examples.
//!
//! Tens of thousands are evaluated, so this works on machine words and not through the semantics.
//! A slip here can only spoil a guess.

use super::{Feature, Form, Id, Language, Point, Unary};
use crate::ir::{IntOp, IntPredicate};
use crate::rule::Test;

pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn signed(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

impl Language<'_> {
    /// The value of each expression at each point.
    pub(super) fn values(&self, points: &[Point]) -> Vec<Vec<u64>> {
        let mut values: Vec<Vec<u64>> = Vec::with_capacity(self.expressions.len());
        for expression in &self.expressions {
            let at = |(row, point): (usize, &Point)| {
                let width = point.widths[expression.ty];
                let value = match expression.form {
                    Form::Column(column) => point.values[column],
                    Form::Literal(value) => value as u64,
                    Form::Width(free) => point.widths[self.columns.free_widths[free].0].into(),
                    Form::Unary(operator, a) => operator.apply(values[a][row], width),
                    Form::Binary(op, a, b) => binary(op, values[a][row], values[b][row], width),
                };
                value & mask(width)
            };
            values.push(points.iter().enumerate().map(at).collect());
        }
        values
    }

    /// For each feature a word, whose bits say at which of up to 64 points it holds.
    pub fn evaluate(&self, features: &[Feature], points: &[Point]) -> Vec<u64> {
        let values = self.values(points);
        let widths = |ty: usize| points.iter().map(|point| point.widths[ty]).collect();
        let widths: Vec<Vec<u32>> = (0..self.columns.types.len()).map(widths).collect();
        let word = |&feature: &Feature| {
            let rows = |a: Id, b: Id| {
                let rows = values[a].iter().zip(&values[b]).zip(&widths[self.expressions[a].ty]);
                rows.map(|((&a, &b), &width)| (a, b, width))
            };
            match feature {
                Feature::WiderThan(free, least) => pack(
                    widths[self.columns.free_widths[free].0].iter().map(|&width| width > least),
                ),
                Feature::Compare(order, a, b) => {
                    pack(rows(a, b).map(|(a, b, width)| match order {
                        IntPredicate::Ult => a < b,
                        IntPredicate::Ugt => a > b,
                        IntPredicate::Slt => signed(a, width) < signed(b, width),
                        IntPredicate::Sgt => signed(a, width) > signed(b, width),
                        _ => a == b,
                    }))
                }
                Feature::Disjoint(a, b) => pack(rows(a, b).map(|(a, b, _)| a & b == 0)),
                Feature::Within(a, b) => pack(rows(a, b).map(|(a, b, _)| a & b == a)),
                Feature::Divisible(op, a, b) => pack(rows(a, b).map(|(a, b, width)| match op {
                    IntOp::URem => a.checked_rem(b) == Some(0),
                    _ => b != 0 && signed(a, width).wrapping_rem(signed(b, width)) == 0,
                })),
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

impl Unary {
    fn apply(self, a: u64, width: u32) -> u64 {
        match self {
            Unary::Complement => !a,
            Unary::Negate => a.wrapping_neg(),
            Unary::Log2 => a.checked_ilog2().unwrap_or(0).into(),
            Unary::CountLeadingZeros => (a.leading_zeros() - (64 - width)).into(),
            Unary::CountTrailingZeros => a.trailing_zeros().min(width).into(),
        }
    }
}

fn binary(op: IntOp, a: u64, b: u64, width: u32) -> u64 {
    match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::AShr => (signed(a, width) >> b.min(63)) as u64,
        IntOp::Shl | IntOp::LShr if b >= width.into() => 0,
        IntOp::Shl => a << b,
        IntOp::LShr => a >> b,
        _ => a.wrapping_mul(b),
    }
}

fn fact(test: Test, a: u64, b: u64, width: u32) -> bool {
    use Test::*;
    let (ua, ub) = (i128::from(a), i128::from(b));
    let (sa, sb) = (i128::from(signed(a, width)), i128::from(signed(b, width)));
    let fits_unsigned = |exact: i128| exact >> width == 0;
    let fits_signed = |exact: i128| matches!(exact >> (width - 1), 0 | -1);
    match test {
        IsPowerOf2 => a.is_power_of_two(),
        IsPowerOf2OrZero => a.count_ones() <= 1,
        IsSignBit => a == 1 << (width - 1),
        IsShiftedMask => a != 0 && (a | (a - 1)).wrapping_add(1) & a == 0,
        IsKnownNonZero => a != 0,
        IsKnownNonNegative => sa >= 0,
        IsKnownNegative => sa < 0,
        NoUnsignedAddOverflow => fits_unsigned(ua + ub),
        NoSignedAddOverflow => fits_signed(sa + sb),
        NoUnsignedSubOverflow => a >= b,
        NoSignedSubOverflow => fits_signed(sa - sb),
        NoUnsignedMulOverflow => ua.checked_mul(ub).is_some_and(fits_unsigned),
        NoSignedMulOverflow => fits_signed(sa * sb),
        NoUnsignedShlOverflow => b < width.into() && fits_unsigned(ua << b),
        NoSignedShlOverflow => b < width.into() && fits_signed(sa << b),
        _ => a & b == 0,
    }
}
