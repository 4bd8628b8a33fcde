//! The tests and functions of preconditions, on numbers.

use super::float::{class, decode, sign_bit};
use super::integer::{Int, compare, exact, fits, wrapping};
use super::{Fault, Step, width};
use crate::ir::{Comparison, Flags, IntOp, IntPredicate, Type};
use crate::rule::{ConstFunction, Test};

/// What a test says of its arguments, the first of which has the type `ty`.
pub fn fact(test: Test, ty: &Type, arguments: &[u64]) -> Result<bool, Fault> {
    use Test::*;
    let width = width(ty)?;
    let [a, b] = [0, arguments.len() - 1].map(|index| Int { width, bits: arguments[index] });
    let stays = |op, signed| fits(width, signed, exact(op, signed, a, b));
    let is_one_run = a.bits.count_ones() + a.leading_zeros() + a.trailing_zeros() == width;
    Ok(match (test, ty) {
        (IsPowerOf2, _) => a.bits.count_ones() == 1,
        (IsPowerOf2OrZero, _) => a.bits.count_ones() <= 1,
        (IsSignBit | CannotBeNegativeZero, _) => {
            (a.bits == 1 << (width - 1)) == (test == IsSignBit)
        }
        (IsShiftedMask, _) => is_one_run,
        (IsMask, _) => is_one_run && a.bits % 2 == 1,
        (IsKnownNonZero, _) => a.bits != 0,
        (IsKnownNegative, _) => a.value(true) < 0,
        (IsKnownNonNegative | SignBitMustBeZero, _) => a.value(true) >= 0,
        (MaskedValueIsZero | HaveNoCommonBitsSet, _) => a.bits & b.bits == 0,
        (IsKnownNonEqual, _) => a != b,
        (IsInRange, _) if arguments[1] <= b.bits => (arguments[1]..b.bits).contains(&a.bits),
        (IsInRange, _) => !(b.bits..arguments[1]).contains(&a.bits),
        (Implies, _) => a.bits == 0 || b.bits == 1,
        (NeverBoth, _) => a.bits == 0 || b.bits == 0,
        (AlwaysEither, _) => a.bits == 1 || b.bits == 1,
        (IsKnownFpClass, &Type::Float(kind)) => b.bits >> class(kind, a.bits) & 1 == 1,
        (NoSignedAddOverflow, _) => stays(IntOp::Add, true),
        (NoUnsignedAddOverflow, _) => stays(IntOp::Add, false),
        (NoSignedSubOverflow, _) => stays(IntOp::Sub, true),
        (NoUnsignedSubOverflow, _) => stays(IntOp::Sub, false),
        (NoSignedMulOverflow, _) => stays(IntOp::Mul, true),
        (NoUnsignedMulOverflow, _) => stays(IntOp::Mul, false),
        (NoSignedShlOverflow, _) => b.bits < width.into() && stays(IntOp::Shl, true),
        (NoUnsignedShlOverflow, _) => b.bits < width.into() && stays(IntOp::Shl, false),
        (FpIdentical, _) => a == b,
        (IsKnownNeverNan, &Type::Float(kind)) => !decode(kind, a.bits).is_nan(),
        (IsKnownNeverInfinity, &Type::Float(kind)) => !decode(kind, a.bits).is_infinite(),
        _ => return Err(Fault::Beyond),
    })
}

/// What the instruction with this predicate says of two values of type `ty`.
pub fn passes(predicate: Comparison, ty: &Type, both: &[u64]) -> Result<bool, Fault> {
    if matches!(predicate, Comparison::Float(_)) != matches!(ty, Type::Float(_)) {
        return Err(Fault::Beyond);
    }
    let (op, operands) = (&predicate.op(), &[ty.clone(), ty.clone()]);
    let step = Step { op, flags: Flags::empty(), operands, result: &Type::BOOL, member: 0 };
    Ok(step.apply(&[Some(both[0]), Some(both[1])])? == [Some(1)])
}

/// A function of constants of type `ty`, before it is cut to the width of its result. Absent
/// where it stops the rule.
pub fn constant_function(
    function: ConstFunction,
    ty: &Type,
    arguments: &[u64],
) -> Result<Option<i128>, Fault> {
    use ConstFunction::*;
    let width = width(ty)?;
    let [a, b] = [0, arguments.len() - 1].map(|index| Int { width, bits: arguments[index] });
    Ok(Some(match (function, ty) {
        (Compare(predicate), _) => passes(predicate, ty, arguments)?.into(),
        (Negate, &Type::Float(kind)) => (a.bits ^ sign_bit(kind)).into(),
        (Abs, &Type::Float(kind)) => (a.bits & !sign_bit(kind)).into(),
        (_, Type::Float(_)) => return Err(Fault::Beyond),
        (Binary(IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem), _) if b.bits == 0 => {
            return Ok(None);
        }
        (Binary(op), _) => wrapping(op, a, b).value(false),
        (RangeStart(order), _) => edge(order, a, true),
        (RangeEnd(order), _) => edge(order, a, false),
        (Negate, _) => -a.value(false),
        (Complement, _) => !a.value(false),
        (Abs, _) => a.value(true).abs(),
        (SMax | UMax, _) => a.value(function == SMax).max(b.value(function == SMax)),
        (SMin | UMin, _) => a.value(function == SMin).min(b.value(function == SMin)),
        (Log2, _) => a.bits.checked_ilog2().unwrap_or(0).into(),
        (CountLeadingZeros, _) => a.leading_zeros().into(),
        (CountTrailingZeros, _) => a.trailing_zeros().into(),
        (PopCount, _) => a.bits.count_ones().into(),
        (ZExt | SExt | Trunc | ZExtOrTrunc, _) => a.value(function == SExt),
        _ => return Err(Fault::Beyond),
    }))
}

/// The value at which a comparison with `bound` turns to `answer`, going upward and wrapping around.
/// If it never turns, the least value of its order.
fn edge(order: IntPredicate, bound: Int, answer: bool) -> i128 {
    use IntPredicate::*;
    let passes = |value: i128| compare(order, Int::wrap(bound.width, value), bound);
    let least = if matches!(order, Slt | Sle | Sgt | Sge) { 1 << (bound.width - 1) } else { 0 };
    let turns = |&value: &i128| passes(value) == answer && passes(value - 1) != answer;
    [least, bound.value(false), bound.value(false) + 1].into_iter().find(turns).unwrap_or(least)
}
