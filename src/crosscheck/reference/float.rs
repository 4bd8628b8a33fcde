//! Float operations, on the processor's doubles. A double has more than twice the digits of every
//! other kind, so rounding a sum, product, quotient or root a second time changes nothing.

use super::integer::{Int, clamp, fits};
use super::{Allowed, Fault, Lane, Step, width};
use crate::ir::{CastOp, Flags, FloatKind, FloatOp, FloatPredicate, Intrinsic, Op, Type};

pub fn sign_bit(kind: FloatKind) -> u64 {
    1 << (kind.width() - 1)
}

fn quiet_bit(kind: FloatKind) -> u64 {
    1 << (kind.fraction_bits() - 1)
}

fn infinity(kind: FloatKind) -> u64 {
    sign_bit(kind) - (1 << kind.fraction_bits())
}

/// The least number above zero, for a kind narrower than a double.
fn quantum(kind: FloatKind) -> f64 {
    2f64.powi(2 - (1 << (kind.exponent_bits() - 1)) - kind.fraction_bits() as i32)
}

pub fn decode(kind: FloatKind, bits: u64) -> f64 {
    let (magnitude, hidden) = (bits & !sign_bit(kind), 1 << kind.fraction_bits());
    let value = match magnitude / hidden {
        _ if kind == FloatKind::Double => f64::from_bits(magnitude),
        _ if magnitude > infinity(kind) => f64::NAN,
        _ if magnitude == infinity(kind) => f64::INFINITY,
        0 => magnitude as f64 * quantum(kind),
        exponent => {
            (hidden + magnitude % hidden) as f64 * quantum(kind) * 2f64.powi(exponent as i32 - 1)
        }
    };
    if bits == magnitude { value } else { -value }
}

/// The nearest float, with ties to even.
pub fn encode(kind: FloatKind, value: f64) -> u64 {
    if value.is_nan() {
        return infinity(kind) | quiet_bit(kind);
    } else if kind == FloatKind::Double {
        return value.to_bits();
    }
    let quanta = value.abs() / quantum(kind);
    let binary_log = (quanta.to_bits() >> 52) as i32 - 1023;
    let exponent = (binary_log - kind.fraction_bits() as i32).max(0);
    let digits = (quanta / 2f64.powi(exponent)).round_ties_even() as u64;
    let magnitude = digits.saturating_add((exponent as u64) << kind.fraction_bits());
    magnitude.min(infinity(kind)) | if value.is_sign_negative() { sign_bit(kind) } else { 0 }
}

pub fn compare(predicate: FloatPredicate, a: f64, b: f64) -> bool {
    use FloatPredicate::*;
    let Some(order) = a.partial_cmp(&b) else {
        return matches!(predicate, Uno | Ueq | Ugt | Uge | Ult | Ule | Une | True);
    };
    match predicate {
        False | Uno => false,
        True | Ord => true,
        Oeq | Ueq => order.is_eq(),
        One | Une => order.is_ne(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
    }
}

fn is_ruled_out(flags: Flags, values: &[f64]) -> bool {
    flags.contains(Flags::NNAN) && values.iter().any(|value| value.is_nan())
        || flags.contains(Flags::NINF) && values.iter().any(|value| value.is_infinite())
}

/// A result whose bits are known, under the fast-math flags.
pub fn moved(kind: FloatKind, flags: Flags, operands: &[f64], bits: u64) -> Vec<Lane> {
    let value = decode(kind, bits);
    if is_ruled_out(flags, operands) || is_ruled_out(flags, &[value]) {
        vec![None]
    } else if flags.contains(Flags::NSZ) && value == 0.0 {
        vec![Some(0), Some(sign_bit(kind))]
    } else {
        vec![Some(bits)]
    }
}

/// The NaNs that an operation may give on operands of kind `from`.
fn nans(from: FloatKind, to: FloatKind, operands: &[u64]) -> Vec<u64> {
    let mut fractions = vec![quiet_bit(to)];
    for &operand in operands.iter().filter(|&&operand| decode(from, operand).is_nan()) {
        let fraction = operand << (64 - from.fraction_bits()) >> (64 - to.fraction_bits());
        fractions.extend([fraction, fraction | quiet_bit(to)]);
    }
    let positive = fractions.into_iter().filter(|&fraction| fraction != 0);
    positive
        .flat_map(|fraction| [0, sign_bit(to)].map(|sign| sign | infinity(to) | fraction))
        .collect()
}

pub fn apply(step: &Step, bits: &[u64]) -> Allowed {
    match (&step.operands[0], step.result) {
        _ if *step.op == Op::Cast(CastOp::Bitcast) => Ok(vec![Some(bits[0])]),
        (&Type::Int(width), &Type::Float(kind)) => {
            from_integer(step, Int { width, bits: bits[0] }, kind)
        }
        (&Type::Float(kind), _) if *step.op == Op::Intrinsic(Intrinsic::Ldexp) => {
            scale(step, kind, bits)
        }
        (&Type::Float(kind), Type::Int(_)) => to_integer(step, kind, bits),
        (&Type::Float(from), &Type::Float(to)) => arithmetic(step, from, to, bits),
        _ => Err(Fault::Beyond),
    }
}

/// A double holds the exact product for every narrower kind, or one as far out of range.
fn scale(step: &Step, kind: FloatKind, bits: &[u64]) -> Allowed {
    if kind == FloatKind::Double {
        return Err(Fault::Beyond);
    }
    let power = Int { width: width(&step.operands[1])?, bits: bits[1] }.value(true);
    let a = decode(kind, bits[0]);
    let results = match a.is_nan() {
        true => nans(kind, kind, &bits[..1]),
        false => vec![encode(kind, a * 2f64.powi(power.clamp(-400, 400) as i32))],
    };
    Ok(results.into_iter().flat_map(|bits| moved(kind, step.flags, &[a], bits)).collect())
}

fn from_integer(step: &Step, a: Int, kind: FloatKind) -> Allowed {
    let value = a.value(*step.op == Op::Cast(CastOp::SiToFp));
    let nearest = match kind {
        FloatKind::Float => f64::from(value as f32),
        FloatKind::BFloat if value.abs() >= 1 << 53 => return Err(Fault::Beyond),
        _ => value as f64,
    };
    let is_poison = step.flags.contains(Flags::NNEG) && a.value(true) < 0;
    Ok(vec![(!is_poison).then_some(encode(kind, nearest))])
}

fn to_integer(step: &Step, kind: FloatKind, bits: &[u64]) -> Allowed {
    let (a, width) = (decode(kind, bits[0]), width(step.result)?);
    let value = match *step.op {
        Op::FCmp(predicate) => {
            let b = decode(kind, bits[1]);
            (!is_ruled_out(step.flags, &[a, b])).then_some(compare(predicate, a, b).into())
        }
        Op::Cast(cast) => {
            (!a.is_nan() && fits(width, cast == CastOp::FpToSi, a as i128)).then_some(a as i128)
        }
        Op::Intrinsic(Intrinsic::FpToSiSat) => Some(clamp(width, true, a as i128)),
        Op::Intrinsic(Intrinsic::FpToUiSat) => Some(clamp(width, false, a as i128)),
        Op::Intrinsic(Intrinsic::IsFpClass) => Some((bits[1] >> class(kind, bits[0]) & 1).into()),
        _ => return Err(Fault::Beyond),
    };
    Ok(vec![value.map(|value| Int::wrap(width, value).bits)])
}

/// The position of a value's class in the mask of `llvm.is.fpclass`.
pub fn class(kind: FloatKind, bits: u64) -> u64 {
    let magnitude = bits & !sign_bit(kind);
    if magnitude > infinity(kind) {
        return (bits & quiet_bit(kind) != 0).into();
    }
    let bounds = [1, 1 << kind.fraction_bits(), infinity(kind)];
    let rank = bounds.iter().filter(|&&bound| magnitude >= bound).count() as u64;
    if bits == magnitude { 6 + rank } else { 5 - rank }
}

fn arithmetic(step: &Step, from: FloatKind, to: FloatKind, bits: &[u64]) -> Allowed {
    use Intrinsic::*;
    if step.operands.iter().any(|ty| *ty != Type::Float(from)) {
        return Err(Fault::Beyond);
    }
    let values: Vec<f64> = bits.iter().map(|&bits| decode(from, bits)).collect();
    let (a, b, c) = (values[0], values[1 % values.len()], values[2 % values.len()]);
    let (sign, flags) = (sign_bit(to), step.flags);
    let signs = |x: f64| if flags.contains(Flags::NSZ) && x == 0.0 { vec![x, -x] } else { vec![x] };
    let fused = || match to {
        FloatKind::Float => Ok((a as f32).mul_add(b as f32, c as f32).into()),
        FloatKind::Double => Ok(a.mul_add(b, c)),
        _ => Err(Fault::Beyond),
    };
    let numbers = match *step.op {
        Op::FNeg => return Ok(moved(to, flags, &values, bits[0] ^ sign)),
        Op::Intrinsic(FAbs) => return Ok(moved(to, flags, &values, bits[0] & !sign)),
        Op::Intrinsic(CopySign) => {
            let is_negative = signs(b).into_iter().map(f64::is_sign_negative);
            let signed = is_negative.map(|negative| bits[0] & !sign | (sign * u64::from(negative)));
            return Ok(signed.flat_map(|bits| moved(to, flags, &values, bits)).collect());
        }
        Op::Float(FloatOp::FAdd) => vec![a + b],
        Op::Float(FloatOp::FSub) => vec![a - b],
        Op::Float(FloatOp::FMul) => vec![a * b],
        Op::Float(FloatOp::FDiv) => signs(b).into_iter().map(|b| a / b).collect(),
        Op::Float(FloatOp::FRem) => vec![a % b],
        Op::Cast(_) | Op::Intrinsic(Canonicalize) => vec![a],
        Op::Intrinsic(Sqrt) => vec![a.sqrt()],
        Op::Intrinsic(Floor) => vec![a.floor()],
        Op::Intrinsic(Ceil) => vec![a.ceil()],
        Op::Intrinsic(Trunc) => vec![a.trunc()],
        Op::Intrinsic(Round) => vec![a.round()],
        Op::Intrinsic(RoundEven | Rint | NearbyInt) => vec![a.round_ties_even()],
        Op::Intrinsic(Fma) => vec![fused()?],
        Op::Intrinsic(FMulAdd) => vec![fused()?, decode(to, encode(to, a * b)) + c],
        Op::Intrinsic(name @ (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)) => {
            extremum(name, a, b, bits.iter().any(|&bits| class(from, bits) == 0))
        }
        _ => return Err(Fault::Beyond),
    };
    let is_quieted = |bits: &u64| *step.op != Op::Intrinsic(Canonicalize) || class(to, *bits) != 0;
    let encodings = |number: f64| match number.is_nan() {
        true => nans(from, to, bits),
        false => vec![encode(to, number)],
    };
    let results = numbers.into_iter().flat_map(encodings).filter(is_quieted);
    Ok(results.flat_map(|bits| moved(to, flags, &values, bits)).collect())
}

fn extremum(name: Intrinsic, a: f64, b: f64, has_signaling: bool) -> Vec<f64> {
    use Intrinsic::*;
    let number = match (a.is_nan(), b.is_nan()) {
        (true, _) => b,
        (_, true) => a,
        _ if matches!(name, MinNum | Minimum | MinimumNum) == a.total_cmp(&b).is_lt() => a,
        _ => b,
    };
    match name {
        Minimum | Maximum if a.is_nan() || b.is_nan() => vec![f64::NAN],
        MinNum | MaxNum if has_signaling => vec![f64::NAN, number],
        _ => vec![number],
    }
}
