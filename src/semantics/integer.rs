//! Integer arithmetic, logic and comparison.

use super::Scalar;
use super::context::Context;
use crate::ir::{Flags, IntOp, IntPredicate};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, Term, Terms};

/// The flags that forbid wrapping, each with the reading of the operands that it is about.
pub(super) fn no_wrap_flags(flags: Flags) -> impl Iterator<Item = Signedness> {
    let all = [(Flags::NSW, Signed), (Flags::NUW, Unsigned)];
    all.into_iter().filter(move |(flag, _)| flags.contains(*flag)).map(|(_, signedness)| signedness)
}

/// The result of an operation, whether or not it is poison or undefined.
pub fn wrapping(terms: &mut Terms, op: IntOp, a: Term, b: Term) -> Term {
    match op {
        IntOp::Add => terms.add(a, b),
        IntOp::Sub => terms.sub(a, b),
        IntOp::Mul => terms.mul(a, b),
        IntOp::UDiv => terms.udiv(a, b),
        IntOp::SDiv => terms.sdiv(a, b),
        IntOp::URem => terms.urem(a, b),
        IntOp::SRem => terms.srem(a, b),
        IntOp::Shl => terms.shl(a, b),
        IntOp::LShr => terms.lshr(a, b),
        IntOp::AShr => terms.ashr(a, b),
        IntOp::And => terms.and(a, b),
        IntOp::Or => terms.or(a, b),
        IntOp::Xor => terms.xor(a, b),
    }
}

pub fn compare(terms: &mut Terms, predicate: IntPredicate, a: Term, b: Term) -> Term {
    use IntPredicate::*;
    match predicate {
        Eq => terms.eq(a, b),
        Ne => terms.ne(a, b),
        Ult => terms.less(Unsigned, a, b),
        Ule => terms.less_or_equal(Unsigned, a, b),
        Slt => terms.less(Signed, a, b),
        Sle => terms.less_or_equal(Signed, a, b),
        Ugt | Uge | Sgt | Sge => compare(terms, predicate.swapped(), b, a),
    }
}

/// The width of `like`, as a value of that width. It always fits.
pub(super) fn own_width(terms: &mut Terms, like: Term) -> Term {
    let width = terms.width(like);
    terms.width_of(width, width)
}

pub(super) fn is_oversized_shift(terms: &mut Terms, amount: Term) -> Term {
    let width = own_width(terms, amount);
    terms.ule(width, amount)
}

/// Whether shifting left loses information.
pub(super) fn shl_overflows(terms: &mut Terms, signedness: Signedness, a: Term, b: Term) -> Term {
    let shifted = terms.shl(a, b);
    let back = if signedness == Signed { terms.ashr(shifted, b) } else { terms.lshr(shifted, b) };
    terms.ne(back, a)
}

pub(super) fn min(terms: &mut Terms, signedness: Signedness, a: Term, b: Term) -> Term {
    let less = terms.less(signedness, a, b);
    terms.ite(less, a, b)
}

pub(super) fn max(terms: &mut Terms, signedness: Signedness, a: Term, b: Term) -> Term {
    let less = terms.less(signedness, a, b);
    terms.ite(less, b, a)
}

pub(super) fn abs(terms: &mut Terms, a: Term) -> Term {
    let (negative, negated) = (terms.is_negative(a), terms.neg(a));
    terms.ite(negative, negated, a)
}

pub(super) fn is_signed_min(terms: &mut Terms, a: Term) -> Term {
    let least = terms.signed_min(terms.width(a));
    terms.eq(a, least)
}

/// The result and its poison. [`check_division`] has the undefined behaviour.
pub(super) fn arithmetic(
    terms: &mut Terms,
    op: IntOp,
    flags: Flags,
    a: Scalar,
    b: Scalar,
) -> Scalar {
    use IntOp::*;
    let bits = wrapping(terms, op, a.bits, b.bits);
    let mut poison_causes = Vec::new();
    if matches!(op, Shl | LShr | AShr) {
        poison_causes.push(is_oversized_shift(terms, b.bits));
    }
    for signedness in no_wrap_flags(flags) {
        poison_causes.push(match op {
            Add => terms.overflows(Arithmetic::Add, signedness, a.bits, b.bits),
            Sub => terms.overflows(Arithmetic::Sub, signedness, a.bits, b.bits),
            Mul => terms.overflows(Arithmetic::Mul, signedness, a.bits, b.bits),
            _ => shl_overflows(terms, signedness, a.bits, b.bits),
        });
    }
    if flags.contains(Flags::EXACT) {
        poison_causes.push(if matches!(op, LShr | AShr) {
            let back = terms.shl(bits, b.bits);
            terms.ne(back, a.bits)
        } else {
            let remainder = wrapping(terms, if op == UDiv { URem } else { SRem }, a.bits, b.bits);
            terms.ne_int(remainder, 0)
        });
    }
    if flags.contains(Flags::DISJOINT) {
        let common = terms.and(a.bits, b.bits);
        poison_causes.push(terms.ne_int(common, 0));
    }
    Scalar::computed(terms, bits, &[a, b], &poison_causes)
}

/// Does nothing unless `op` is a division or a remainder.
pub(super) fn check_division(
    context: &mut dyn Context,
    op: IntOp,
    dividend: Scalar,
    divisor: Scalar,
) {
    use IntOp::*;
    let is_signed = match op {
        SDiv | SRem => true,
        UDiv | URem => false,
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor => return,
    };
    context.undefined_if(divisor.poison, "the divisor is poison");
    let by_zero = context.terms().eq_int(divisor.bits, 0);
    context.undefined_if(by_zero, "division by zero");
    if is_signed {
        let terms = context.terms();
        // A poison dividend could be the least value.
        let is_least = is_signed_min(terms, dividend.bits);
        let may_be_least = terms.or(is_least, dividend.poison);
        let by_minus_one = terms.eq_int(divisor.bits, -1);
        let overflows = terms.and(may_be_least, by_minus_one);
        context.undefined_if(overflows, "signed division overflows");
    }
}

pub(super) fn icmp(
    terms: &mut Terms,
    predicate: IntPredicate,
    flags: Flags,
    a: Scalar,
    b: Scalar,
) -> Scalar {
    let holds = compare(terms, predicate, a.bits, b.bits);
    let bits = terms.bit_of(holds);
    let mut signs_differ = Term::FALSE;
    if flags.contains(Flags::SAMESIGN) {
        let [a_sign, b_sign] = [a, b].map(|operand| terms.is_negative(operand.bits));
        signs_differ = terms.xor(a_sign, b_sign);
    }
    Scalar::computed(terms, bits, &[a, b], &[signs_differ])
}
