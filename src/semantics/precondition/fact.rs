//! What each named test says of its arguments' bits.

use crate::ir::Type;
use crate::rule::{ConstFunction, Test};
use crate::semantics::float_terms::Floats;
use crate::semantics::integer::{compare, is_oversized_shift, is_signed_min, shl_overflows};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Arithmetic, FloatTermOp, Rounding, Term, TermOp, Terms};

/// The fact for one lane of arguments of type `ty`. Absent for a test that is not about bits.
pub fn fact(terms: &mut Terms, test: Test, ty: &Type, arguments: &[Term]) -> Option<Term> {
    use Test::*;
    let (a, b) = (*arguments.first()?, *arguments.last()?);
    Some(match test {
        IsPowerOf2OrZero => is_power_of_two_or_zero(terms, a),
        IsPowerOf2 => {
            let single = is_power_of_two_or_zero(terms, a);
            and_nonzero(terms, single, a)
        }
        IsSignBit => is_signed_min(terms, a),
        IsMask => {
            let low_ones = is_low_ones(terms, a);
            and_nonzero(terms, low_ones, a)
        }
        IsShiftedMask => {
            let below = offset(terms, a, -1);
            let filled = terms.or(a, below);
            let low_ones = is_low_ones(terms, filled);
            and_nonzero(terms, low_ones, a)
        }
        IsKnownNonZero => terms.ne_int(a, 0),
        IsKnownNegative => terms.is_negative(a),
        IsKnownNonNegative | SignBitMustBeZero => {
            let negative = terms.is_negative(a);
            terms.not(negative)
        }
        MaskedValueIsZero | HaveNoCommonBitsSet => are_disjoint(terms, a, b),
        IsKnownNonEqual => terms.ne(a, b),
        IsInRange => {
            let start = *arguments.get(1)?;
            let (distance, size) = (terms.sub(a, start), terms.sub(b, start));
            terms.ult(distance, size)
        }
        Implies => terms.ule(a, b),
        NeverBoth => are_disjoint(terms, a, b),
        AlwaysEither => {
            let either = terms.or(a, b);
            terms.ne_int(either, 0)
        }
        NoSignedAddOverflow
        | NoUnsignedAddOverflow
        | NoSignedSubOverflow
        | NoUnsignedSubOverflow
        | NoSignedMulOverflow
        | NoUnsignedMulOverflow
        | NoSignedShlOverflow
        | NoUnsignedShlOverflow => {
            let overflows = overflows(terms, test, a, b);
            terms.not(overflows)
        }
        FpIdentical => terms.eq(a, b),
        FpSame | FpInteger | CannotBeNegativeZero | IsKnownNeverNan | IsKnownNeverInfinity
        | IsKnownFpClass => {
            let &Type::Float(kind) = ty else { return None };
            float_fact(Floats { terms, kind }, test, a, b)
        }
        // A constant is not undef or poison; for other values these are about reads, not bits.
        IsGuaranteedNotToBeUndef
        | IsGuaranteedNotToBePoison
        | IsGuaranteedNotToBeUndefOrPoison
        | ImpliesPoison => Term::TRUE,
        HasNsw | HasNuw | IsExact | HasNoNan | HasNoInf | HasNsz | IsDisjoint | HasNneg
        | HasSameSign | IsInBounds | HasNusw | HasReassoc | HasArcp | HasContract | HasAfn => {
            return None;
        }
        HasOneUse | IsConstant | Dominates | IsFreeToInvert | FeedsGatherOrScatter
        | FeedsAddress => return None,
    })
}

/// Whether `answer` claims no more than is so of `bits`, as known bits, a bound or a count of
/// sign bits.
pub fn is_sound_measure(
    terms: &mut Terms,
    measure: ConstFunction,
    bits: Term,
    answer: Term,
) -> Term {
    if let Some(order) = measure.bound() {
        return compare(terms, order, bits, answer);
    }
    let contrary = match measure {
        ConstFunction::ComputeNumSignBits => {
            let actual = sign_bits(terms, bits);
            return terms.ule(answer, actual);
        }
        ConstFunction::ComputeKnownOneBits => terms.not(bits),
        _ => bits,
    };
    are_disjoint(terms, contrary, answer)
}

/// The number of leading bits that equal the sign.
fn sign_bits(terms: &mut Terms, a: Term) -> Term {
    let (negative, inverted) = (terms.is_negative(a), terms.not(a));
    let non_negative = terms.ite(negative, inverted, a);
    terms.unary(TermOp::LeadingZeros, non_negative)
}

fn offset(terms: &mut Terms, a: Term, by: i128) -> Term {
    let by = terms.int_like(a, by);
    terms.add(a, by)
}

fn are_disjoint(terms: &mut Terms, a: Term, b: Term) -> Term {
    let common = terms.and(a, b);
    terms.eq_int(common, 0)
}

fn and_nonzero(terms: &mut Terms, condition: Term, a: Term) -> Term {
    let nonzero = terms.ne_int(a, 0);
    terms.and(condition, nonzero)
}

fn is_power_of_two_or_zero(terms: &mut Terms, a: Term) -> Term {
    let below = offset(terms, a, -1);
    are_disjoint(terms, a, below)
}

fn is_low_ones(terms: &mut Terms, a: Term) -> Term {
    let above = offset(terms, a, 1);
    are_disjoint(terms, a, above)
}

fn overflows(terms: &mut Terms, test: Test, a: Term, b: Term) -> Term {
    use Test::*;
    let is_signed = matches!(
        test,
        NoSignedAddOverflow | NoSignedSubOverflow | NoSignedMulOverflow | NoSignedShlOverflow
    );
    let signedness = if is_signed { Signed } else { Unsigned };
    match test {
        NoSignedAddOverflow | NoUnsignedAddOverflow => {
            terms.overflows(Arithmetic::Add, signedness, a, b)
        }
        NoSignedSubOverflow | NoUnsignedSubOverflow => {
            terms.overflows(Arithmetic::Sub, signedness, a, b)
        }
        NoSignedMulOverflow | NoUnsignedMulOverflow => {
            terms.overflows(Arithmetic::Mul, signedness, a, b)
        }
        _ => {
            let causes = [is_oversized_shift(terms, b), shl_overflows(terms, signedness, a, b)];
            terms.any(causes)
        }
    }
}

fn float_fact(mut floats: Floats, test: Test, a: Term, b: Term) -> Term {
    match test {
        Test::FpSame => {
            let nans = [a, b].map(|operand| floats.is_nan(operand));
            let (both_nan, identical) = (floats.terms.all(nans), floats.terms.eq(a, b));
            floats.terms.or(both_nan, identical)
        }
        Test::IsKnownFpClass => floats.is_in_classes(a, b),
        Test::FpInteger => {
            let whole = floats.apply(FloatTermOp::RoundToIntegral(Rounding::TowardZero), &[a]);
            let (is_whole, is_infinite) =
                (floats.apply(FloatTermOp::Equal, &[a, whole]), floats.is_infinite(a));
            floats.terms.and_not(is_whole, is_infinite)
        }
        _ => {
            let excluded = match test {
                Test::CannotBeNegativeZero => is_signed_min(floats.terms, a),
                Test::IsKnownNeverNan => floats.is_nan(a),
                _ => floats.is_infinite(a),
            };
            floats.terms.not(excluded)
        }
    }
}
