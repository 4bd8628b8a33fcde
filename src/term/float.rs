//! The value of each float operation.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, One, ToPrimitive};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::{FloatTermOp, Rounding, Signedness};
use crate::ir::{Bits, FloatKind};

/// Evaluates `$body` with `$F` as the soft-float type of `$kind`.
macro_rules! with_format {
    ($kind:expr, $F:ident => $body:expr) => {
        with_format!($kind, $F => $body; Half Half, BFloat BFloat, Float Single, Double Double)
    };
    ($kind:expr, $F:ident => $body:expr; $($variant:ident $format:ident),*) => {
        match $kind {$(
            FloatKind::$variant => {
                type $F = $format;
                $body
            }
        )*}
    };
}

pub fn float_infinity(kind: FloatKind) -> u64 {
    ((1 << kind.exponent_bits()) - 1) << kind.fraction_bits()
}

/// The NaN that arithmetic yields.
pub fn float_nan(kind: FloatKind) -> u64 {
    float_infinity(kind) | 1 << (kind.fraction_bits() - 1)
}

pub fn float_sign(kind: FloatKind) -> u64 {
    1 << (kind.width() - 1)
}

fn is_nan(kind: FloatKind, encoding: u64) -> bool {
    encoding & !float_sign(kind) > float_infinity(kind)
}

/// Exact, since a double holds every value of every kind.
pub fn float_value(kind: FloatKind, encoding: u64) -> f64 {
    let wide: Double =
        with_format!(kind, F => F::from_bits(encoding.into()).convert(&mut false).value);
    f64::from_bits(wide.to_bits() as u64)
}

/// The encoding of the nearest value of this kind.
pub fn float_encoding(kind: FloatKind, value: f64) -> u64 {
    let wide = Double::from_bits(value.to_bits().into());
    with_format!(kind, F => encode::<F>(kind, wide.convert(&mut false).value))
}

fn encode<F: Float>(kind: FloatKind, value: F) -> u64 {
    if value.is_nan() { float_nan(kind) } else { value.to_bits() as u64 }
}

fn from_integer(kind: FloatKind, value: &BigInt) -> u64 {
    // Bits far below the significand matter only as being zero or not.
    let dropped = value.bits().saturating_sub(120);
    let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = (value.magnitude() >> dropped).to_u128().unwrap_or(0) | u128::from(sticky);
    let magnitude =
        with_format!(kind, F => encode(kind, F::from_u128(kept).value.scalbn(dropped as i32)));
    if *value < BigInt::ZERO { magnitude | float_sign(kind) } else { magnitude }
}

fn to_integer(value: f64, signedness: Signedness, width: u32) -> Option<BigInt> {
    let integer = BigInt::from_f64(value.trunc())?;
    let range = match signedness {
        Signedness::Unsigned => BigInt::ZERO..BigInt::one() << width,
        Signedness::Signed => -(BigInt::one() << (width - 1))..BigInt::one() << (width - 1),
    };
    range.contains(&integer).then_some(integer)
}

pub(super) fn apply_float(op: FloatTermOp, kind: FloatKind, args: &[&Bits], width: u32) -> Bits {
    use FloatTermOp::*;
    let encoding = |index: usize| args[index].to_u64().unwrap_or(0);
    let value = |index: usize| float_value(kind, encoding(index));
    let result = match op {
        Add | Mul | Div | Fma => with_format!(kind, F => {
            let soft = |index: usize| F::from_bits(encoding(index).into());
            let result = match op {
                Add => soft(0) + soft(1),
                Mul => soft(0) * soft(1),
                Div => soft(0) / soft(1),
                _ => soft(0).mul_add(soft(1), soft(2)),
            };
            encode(kind, result.value)
        }),
        // A remainder is exact, so computing it in a wider format rounds nothing.
        Rem => float_encoding(kind, value(0) % value(1)),
        // Rounding a root twice is harmless: a double has over 2p + 2 digits for each narrower kind.
        Sqrt => float_encoding(kind, value(0).sqrt()),
        RoundToIntegral(rounding) => {
            let round = match rounding {
                Rounding::NearestEven => f64::round_ties_even,
                Rounding::NearestAway => f64::round,
                Rounding::Up => f64::ceil,
                Rounding::Down => f64::floor,
                Rounding::TowardZero => f64::trunc,
            };
            float_encoding(kind, round(value(0)))
        }
        Convert(to) => float_encoding(to, value(0)),
        FromInt(signedness) => from_integer(kind, &signedness.integer(args[0])),
        ToInt(signedness) => {
            let integer = to_integer(value(0), signedness, width).unwrap_or_default();
            return Bits::from_signed(width, &integer);
        }
        Fits(signedness, width) => to_integer(value(0), signedness, width).is_some().into(),
        Less => (value(0) < value(1)).into(),
        Equal => (value(0) == value(1)).into(),
        IsNan => is_nan(kind, encoding(0)).into(),
        Neg => encoding(0) ^ float_sign(kind),
        Abs => encoding(0) & !float_sign(kind),
        NanAs if !is_nan(kind, encoding(0)) => encoding(0),
        NanAs => match encoding(1) | float_infinity(kind) {
            nan if is_nan(kind, nan) => nan,
            infinity => infinity | float_nan(kind),
        },
    };
    Bits::new(width, result)
}
