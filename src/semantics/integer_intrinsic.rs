//! The integer intrinsics, on one lane.

use super::context::Context;
use super::integer::{self, is_oversized_shift, is_signed_min, own_width, shl_overflows};
use super::intrinsic::Lane;
use super::{Encoded, Origin, Scalar, Unmodelled};
use crate::ir::IntOp;
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, Sort, Term, TermOp, Terms, Width};

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Left,
    Right,
}

pub(super) fn unary(terms: &mut Terms, op: TermOp, lane: Lane) -> Scalar {
    let bits = terms.unary(op, lane.operands[0].bits);
    lane.gives(terms, bits)
}

/// The second operand says whether the edge case is poison.
fn poison_on_request(terms: &mut Terms, edge_case: Term, lane: Lane) -> Term {
    let is_requested = terms.ne_int(lane.operands[1].bits, 0);
    terms.and(is_requested, edge_case)
}

pub(super) fn abs(terms: &mut Terms, lane: Lane) -> Scalar {
    let [a] = lane.bits();
    let is_least = is_signed_min(terms, a);
    let poison = poison_on_request(terms, is_least, lane);
    let bits = integer::abs(terms, a);
    lane.gives_unless(terms, bits, poison)
}

pub(super) fn count_zeros(terms: &mut Terms, count: TermOp, lane: Lane) -> Scalar {
    let [a] = lane.bits();
    let is_zero = terms.eq_int(a, 0);
    let poison = poison_on_request(terms, is_zero, lane);
    let bits = terms.unary(count, a);
    lane.gives_unless(terms, bits, poison)
}

/// The position of the lowest one, counted from 1, or 0 if there is none.
pub(super) fn find_first_set(terms: &mut Terms, lane: Lane) -> Scalar {
    let [a] = lane.bits();
    let (zeros, one) = (terms.unary(TermOp::TrailingZeros, a), terms.int_like(a, 1));
    let (is_zero, position) = (terms.eq_int(a, 0), terms.add(zeros, one));
    let position = terms.ite(is_zero, a, position);
    let bits = terms.resize(Unsigned, position, lane.width);
    lane.gives(terms, bits)
}

fn pick(
    terms: &mut Terms,
    extreme: fn(&mut Terms, Signedness, Term, Term) -> Term,
    signedness: Signedness,
    lane: Lane,
) -> Scalar {
    let [a, b] = lane.bits();
    let bits = extreme(terms, signedness, a, b);
    lane.gives(terms, bits)
}

pub(super) fn signed_max(terms: &mut Terms, lane: Lane) -> Scalar {
    pick(terms, integer::max, Signed, lane)
}

pub(super) fn signed_min(terms: &mut Terms, lane: Lane) -> Scalar {
    pick(terms, integer::min, Signed, lane)
}

pub(super) fn unsigned_max(terms: &mut Terms, lane: Lane) -> Scalar {
    pick(terms, integer::max, Unsigned, lane)
}

pub(super) fn unsigned_min(terms: &mut Terms, lane: Lane) -> Scalar {
    pick(terms, integer::min, Unsigned, lane)
}

pub(super) fn three_way(terms: &mut Terms, signedness: Signedness, lane: Lane) -> Scalar {
    let [a, b] = lane.bits();
    let [below, same, above] = [-1, 0, 1].map(|value| terms.int(lane.width, value));
    let (less, equal) = (terms.less(signedness, a, b), terms.eq(a, b));
    let not_less = terms.ite(equal, same, above);
    let bits = terms.ite(less, below, not_less);
    lane.gives(terms, bits)
}

pub(super) fn funnel_shift(terms: &mut Terms, direction: Direction, lane: Lane) -> Scalar {
    let [high, low, amount] = lane.bits();
    let width = own_width(terms, amount);
    let amount = terms.urem(amount, width);
    // A shift by the whole width gives zero, as an amount of zero needs.
    let rest = terms.sub(width, amount);
    let (up, down) = match direction {
        Direction::Left => (amount, rest),
        Direction::Right => (rest, amount),
    };
    let (high, low) = (terms.shl(high, up), terms.lshr(low, down));
    let bits = terms.or(high, low);
    lane.gives(terms, bits)
}

/// The wrapped result, and whether it wrapped.
fn checked(terms: &mut Terms, op: Arithmetic, signedness: Signedness, lane: Lane) -> (Term, Term) {
    let int_op = match op {
        Arithmetic::Add => IntOp::Add,
        Arithmetic::Sub => IntOp::Sub,
        Arithmetic::Mul => IntOp::Mul,
    };
    let [a, b] = lane.bits();
    (integer::wrapping(terms, int_op, a, b), terms.overflows(op, signedness, a, b))
}

pub(super) fn with_overflow(
    terms: &mut Terms,
    op: Arithmetic,
    signedness: Signedness,
    lane: Lane,
) -> (Scalar, Scalar) {
    let (result, overflows) = checked(terms, op, signedness, lane);
    let overflows = terms.bit_of(overflows);
    (lane.gives(terms, result), lane.gives(terms, overflows))
}

/// The value of greatest magnitude with the sign of `like`.
fn limit_beyond(terms: &mut Terms, signedness: Signedness, like: Term) -> Term {
    if signedness == Unsigned {
        return terms.int_like(like, -1);
    }
    let (negative, least) = (terms.is_negative(like), terms.signed_min(terms.width(like)));
    let greatest = terms.not(least);
    terms.ite(negative, least, greatest)
}

pub(super) fn saturating(
    terms: &mut Terms,
    op: Arithmetic,
    signedness: Signedness,
    lane: Lane,
) -> Scalar {
    let (result, overflows) = checked(terms, op, signedness, lane);
    // A signed sum or difference can only overflow in the direction of its first operand.
    let limit = match (op, signedness) {
        (Arithmetic::Sub, Unsigned) => terms.int_like(result, 0),
        _ => limit_beyond(terms, signedness, lane.operands[0].bits),
    };
    let bits = terms.ite(overflows, limit, result);
    lane.gives(terms, bits)
}

pub(super) fn saturating_shift(terms: &mut Terms, signedness: Signedness, lane: Lane) -> Scalar {
    let [a, amount] = lane.bits();
    let poison = is_oversized_shift(terms, amount);
    let overflows = shl_overflows(terms, signedness, a, amount);
    let (limit, shifted) = (limit_beyond(terms, signedness, a), terms.shl(a, amount));
    let bits = terms.ite(overflows, limit, shifted);
    lane.gives_unless(terms, bits, poison)
}

/// The fixed-point product, rounded up or down and wrapped, and whether it wrapped.
fn rounded_product(
    context: &mut dyn Context,
    signedness: Signedness,
    lane: Lane,
) -> Encoded<(Term, Term)> {
    let Width::Fixed(width) = lane.width else { return Err(Unmodelled::NeedsFixedWidths) };
    let rounds_up = context.choice(Origin::Unspecified, Sort::Bool);
    let terms = context.terms();
    // Wide enough for the product to be a signed number, and for any `i32` scale.
    let wide = Width::Fixed((2 * width + 1).max(32));
    let [a, b, scale] = lane.bits();
    let [a, b] = [a, b].map(|factor| terms.resize(signedness, factor, wide));
    let (product, scale) = (terms.mul(a, b), terms.resize(Unsigned, scale, wide));
    let floor = terms.ashr(product, scale);
    let (back, one) = (terms.shl(floor, scale), terms.int(wide, 1));
    let (inexact, ceiling) = (terms.ne(back, product), terms.add(floor, one));
    let rounds_up = terms.and(rounds_up, inexact);
    let rounded = terms.ite(rounds_up, ceiling, floor);
    let narrow = terms.resize(Unsigned, rounded, lane.width);
    let widened = terms.resize(signedness, narrow, wide);
    Ok((narrow, terms.ne(widened, rounded)))
}

pub(super) fn fixed_product(
    context: &mut dyn Context,
    signedness: Signedness,
    lane: Lane,
) -> Encoded<Scalar> {
    let (product, overflows) = rounded_product(context, signedness, lane)?;
    let result = lane.gives(context.terms(), product);
    let overflows = context.terms().and_not(overflows, result.poison);
    context.undefined_if(overflows, "the fixed-point product does not fit");
    Ok(result)
}

pub(super) fn saturating_fixed_product(
    context: &mut dyn Context,
    signedness: Signedness,
    lane: Lane,
) -> Encoded<Scalar> {
    let (product, overflows) = rounded_product(context, signedness, lane)?;
    let (terms, [a, b]) = (context.terms(), lane.bits());
    let signs = terms.xor(a, b);
    let limit = limit_beyond(terms, signedness, signs);
    let bits = terms.ite(overflows, limit, product);
    Ok(lane.gives(terms, bits))
}
