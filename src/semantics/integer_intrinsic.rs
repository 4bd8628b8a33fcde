//! The integer intrinsics.

use super::integer::{self, is_oversized_shift, is_signed_min, own_width, shl_overflows};
use super::{Encoded, Machine, Origin, Scalar, Value};
use crate::ir::{IntOp, Intrinsic, Type};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, Sort, Term, TermOp, Terms, Width};

impl Machine {
    pub(super) fn integer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: &Type,
        operands: &[Value],
    ) -> Encoded<Vec<Scalar>> {
        use Intrinsic::*;
        let (arithmetic, signedness) = match intrinsic {
            SAddOverflow => (Arithmetic::Add, Signed),
            UAddOverflow => (Arithmetic::Add, Unsigned),
            SSubOverflow => (Arithmetic::Sub, Signed),
            USubOverflow => (Arithmetic::Sub, Unsigned),
            SMulOverflow => (Arithmetic::Mul, Signed),
            UMulOverflow => (Arithmetic::Mul, Unsigned),
            _ => {
                let width = self.scalar_width(ty.scalar())?;
                return self.lanewise(ty, operands, |machine, lane| {
                    machine.integer_intrinsic_lane(intrinsic, width, lane)
                });
            }
        };
        let pairs = self.lanewise(&operands[0].ty, operands, |machine, lane| {
            let (result, overflows) = checked(&mut machine.terms, arithmetic, signedness, lane);
            let overflows = machine.terms.bit_of(overflows);
            Ok((machine.poison_if(result, lane, &[]), machine.poison_if(overflows, lane, &[])))
        })?;
        let (results, overflows): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Ok([results, overflows].concat())
    }

    /// `width` is that of the result.
    pub(super) fn integer_intrinsic_lane(
        &mut self,
        intrinsic: Intrinsic,
        width: Width,
        lane: &[Scalar],
    ) -> Encoded<Scalar> {
        use Intrinsic::*;
        let terms = &mut self.terms;
        let a = lane[0].bits;
        let mut poison = Term::FALSE;
        // The second operand of `abs`, `ctlz` and `cttz` says whether the edge case is poison.
        let mut poison_on_request = |terms: &mut Terms, edge_case: Term| {
            let requested = terms.ne_int(lane[1].bits, 0);
            poison = terms.and(requested, edge_case);
        };
        let bits = match intrinsic {
            Abs => {
                let is_least = is_signed_min(terms, a);
                poison_on_request(terms, is_least);
                integer::abs(terms, a)
            }
            Ctlz | Cttz => {
                let is_zero = terms.eq_int(a, 0);
                poison_on_request(terms, is_zero);
                let count =
                    if intrinsic == Ctlz { TermOp::LeadingZeros } else { TermOp::TrailingZeros };
                terms.unary(count, a)
            }
            SMax => integer::max(terms, Signed, a, lane[1].bits),
            SMin => integer::min(terms, Signed, a, lane[1].bits),
            UMax => integer::max(terms, Unsigned, a, lane[1].bits),
            UMin => integer::min(terms, Unsigned, a, lane[1].bits),
            SCmp => three_way(terms, Signed, a, lane[1].bits, width),
            UCmp => three_way(terms, Unsigned, a, lane[1].bits, width),
            Ctpop => terms.unary(TermOp::CountOnes, a),
            Bswap => terms.unary(TermOp::Reverse(8), a),
            BitReverse => terms.unary(TermOp::Reverse(1), a),
            Fshl | Fshr => funnel_shift(terms, intrinsic == Fshl, a, lane[1].bits, lane[2].bits),
            SAddSat => saturating(terms, Arithmetic::Add, Signed, lane),
            UAddSat => saturating(terms, Arithmetic::Add, Unsigned, lane),
            SSubSat => saturating(terms, Arithmetic::Sub, Signed, lane),
            USubSat => saturating(terms, Arithmetic::Sub, Unsigned, lane),
            SShlSat | UShlSat => {
                let signedness = if intrinsic == SShlSat { Signed } else { Unsigned };
                poison = is_oversized_shift(terms, lane[1].bits);
                let overflows = shl_overflows(terms, signedness, a, lane[1].bits);
                let (limit, shifted) =
                    (limit_beyond(terms, signedness, a), terms.shl(a, lane[1].bits));
                terms.ite(overflows, limit, shifted)
            }
            SMulFix | UMulFix | SMulFixSat | UMulFixSat => {
                return self.fixed_point(intrinsic, lane);
            }
            Expect => return Ok(lane[0]),
            Ffs => {
                let (zeros, one) = (terms.unary(TermOp::TrailingZeros, a), terms.int_like(a, 1));
                let (is_zero, position) = (terms.eq_int(a, 0), terms.add(zeros, one));
                let position = terms.ite(is_zero, a, position);
                terms.resize(Unsigned, position, width)
            }
            other => return Err(self.unsupported(format!("`llvm.{other}` on integers"))),
        };
        Ok(self.poison_if(bits, lane, &[poison]))
    }

    fn fixed_point(&mut self, intrinsic: Intrinsic, lane: &[Scalar]) -> Encoded<Scalar> {
        use Intrinsic::*;
        let signedness = if matches!(intrinsic, SMulFix | SMulFixSat) { Signed } else { Unsigned };
        let width = self.fixed_width(lane[0].bits)?;
        let rounds_up = self.choice(Origin::Unspecified, Sort::Bool);
        let terms = &mut self.terms;
        // Wide enough for the product to be a signed number, and for any `i32` scale.
        let wide = Width::Fixed((2 * width + 1).max(32));
        let [a, b] = [0, 1].map(|operand| terms.resize(signedness, lane[operand].bits, wide));
        let (product, scale) = (terms.mul(a, b), terms.resize(Unsigned, lane[2].bits, wide));
        let floor = terms.ashr(product, scale);
        let (back, one) = (terms.shl(floor, scale), terms.int(wide, 1));
        let (inexact, ceiling) = (terms.ne(back, product), terms.add(floor, one));
        let rounds_up = terms.and(rounds_up, inexact);
        let rounded = terms.ite(rounds_up, ceiling, floor);
        let narrow = terms.resize(Unsigned, rounded, Width::Fixed(width));
        let widened = terms.resize(signedness, narrow, wide);
        let overflows = terms.ne(widened, rounded);
        if matches!(intrinsic, SMulFixSat | UMulFixSat) {
            let signs = terms.xor(lane[0].bits, lane[1].bits);
            let limit = limit_beyond(terms, signedness, signs);
            let bits = terms.ite(overflows, limit, narrow);
            return Ok(self.poison_if(bits, lane, &[]));
        }
        let result = self.poison_if(narrow, lane, &[]);
        let overflows = self.terms.and_not(overflows, result.poison);
        self.undefined_if(overflows, "the fixed-point product does not fit");
        Ok(result)
    }
}

/// The wrapped result, and whether it wrapped.
fn checked(
    terms: &mut Terms,
    op: Arithmetic,
    signedness: Signedness,
    lane: &[Scalar],
) -> (Term, Term) {
    let int_op = match op {
        Arithmetic::Add => IntOp::Add,
        Arithmetic::Sub => IntOp::Sub,
        Arithmetic::Mul => IntOp::Mul,
    };
    let (a, b) = (lane[0].bits, lane[1].bits);
    (integer::wrapping(terms, int_op, a, b), terms.overflows(op, signedness, a, b))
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

fn saturating(terms: &mut Terms, op: Arithmetic, signedness: Signedness, lane: &[Scalar]) -> Term {
    let (result, overflows) = checked(terms, op, signedness, lane);
    // A signed sum or difference can only overflow in the direction of its first operand.
    let limit = match (op, signedness) {
        (Arithmetic::Sub, Unsigned) => terms.int_like(result, 0),
        _ => limit_beyond(terms, signedness, lane[0].bits),
    };
    terms.ite(overflows, limit, result)
}

fn three_way(terms: &mut Terms, signedness: Signedness, a: Term, b: Term, width: Width) -> Term {
    let [below, same, above] = [-1, 0, 1].map(|value| terms.int(width, value));
    let (less, equal) = (terms.less(signedness, a, b), terms.eq(a, b));
    let not_less = terms.ite(equal, same, above);
    terms.ite(less, below, not_less)
}

fn funnel_shift(terms: &mut Terms, left: bool, high: Term, low: Term, amount: Term) -> Term {
    let width = own_width(terms, amount);
    let amount = terms.urem(amount, width);
    // A shift by the whole width gives zero, as an amount of zero needs.
    let rest = terms.sub(width, amount);
    let (up, down) = if left { (amount, rest) } else { (rest, amount) };
    let (high, low) = (terms.shl(high, up), terms.lshr(low, down));
    terms.or(high, low)
}
