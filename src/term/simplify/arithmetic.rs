//! Identities of sums, products, quotients and shifts.

use crate::ir::Bits;
use crate::term::{Term, TermOp, Terms, term};

impl Terms {
    /// `x` and `c` of a sum `x + c` with a constant.
    fn offset_parts(&self, term: Term) -> Option<[Term; 2]> {
        self.operands(term, TermOp::Add).filter(|&[_, offset]| self.is_constant(offset))
    }

    /// Applies `op` to two constants, unless they are literals too large to fold.
    fn gather(&mut self, op: TermOp, a: Term, b: Term) -> Option<Term> {
        self.fold(&op, &[a, b], self.sort(a))
    }

    pub(super) fn simplify_add(&mut self, a: Term, b: Term) -> Option<Term> {
        if self.is_int(b, 0) {
            return Some(a);
        }
        if self.is_constant(b) {
            let [x, offset] = self.offset_parts(a)?;
            let offset = self.gather(TermOp::Add, offset, b)?;
            return Some(self.add(x, offset));
        }
        for (outer, other) in [(a, b), (b, a)] {
            match self.operands(outer, TermOp::Sub) {
                Some([x, y]) if y == other => return Some(x),
                Some([x, y]) if self.is_int(x, 0) => return Some(self.sub(other, y)),
                _ => {}
            }
        }
        for (outer, other) in [(a, b), (b, a)] {
            if let Some([x, offset]) = self.offset_parts(outer) {
                let sum = self.add(x, other);
                return Some(self.add(sum, offset));
            }
        }
        None
    }

    pub(super) fn simplify_sub(&mut self, a: Term, b: Term) -> Option<Term> {
        let zero = self.int_like(a, 0);
        if a == b {
            return Some(zero);
        }
        if self.is_constant(b) {
            let negated = self.gather(TermOp::Sub, zero, b)?;
            return Some(self.add(a, negated));
        }
        if self.is_int(a, -1) {
            return Some(self.not(b));
        }
        match self.operands(a, TermOp::Add) {
            Some([x, y]) if x == b => return Some(y),
            Some([x, y]) if y == b => return Some(x),
            _ => {}
        }
        match self.operands(b, TermOp::Sub) {
            Some([x, y]) if x == a => return Some(y),
            Some([x, y]) if x == zero => return Some(self.add(a, y)),
            _ => {}
        }
        if let Some([x, offset]) = self.offset_parts(a) {
            let difference = self.sub(x, b);
            return Some(self.add(difference, offset));
        }
        let [x, offset] = self.offset_parts(b)?;
        let difference = self.sub(a, x);
        Some(self.sub(difference, offset))
    }

    pub(super) fn simplify_mul(&mut self, a: Term, b: Term) -> Option<Term> {
        match self.as_int(b) {
            Some(0) => Some(b),
            Some(1) => Some(a),
            Some(-1) => Some(self.neg(a)),
            _ => {
                let [x, factor] = self.operands(a, TermOp::Mul)?;
                let factor = self.gather(TermOp::Mul, factor, b)?;
                Some(self.mul(x, factor))
            }
        }
    }

    pub(super) fn simplify_division(&mut self, op: &TermOp, a: Term, b: Term) -> Option<Term> {
        let is_remainder = matches!(op, TermOp::URem | TermOp::SRem);
        let is_signed = matches!(op, TermOp::SDiv | TermOp::SRem);
        let by_minus_one = is_signed && self.is_int(b, -1);
        if is_remainder && (a == b || self.is_int(a, 0) || self.is_int(b, 1) || by_minus_one) {
            return Some(self.int_like(a, 0));
        }
        if self.is_int(b, 1) {
            return Some(a);
        }
        if by_minus_one {
            return Some(self.neg(a));
        }
        let power = self.as_bits(b).filter(|bits| !is_signed && bits.count_ones() == 1)?.clone();
        Some(if is_remainder {
            let mask = self.constant(power.neg().not());
            self.and(a, mask)
        } else {
            let amount = self.constant(Bits::new(power.width(), power.trailing_zeros().into()));
            self.lshr(a, amount)
        })
    }

    /// One bit is left, at the far end.
    fn shift_by_all_but_one(&mut self, op: &TermOp, a: Term) -> Term {
        let [zero, one] = [0, 1].map(|value| self.int_like(a, value));
        let (is_set, result) = match op {
            TermOp::Shl => (term!(self, (ne (and a one) zero)), self.signed_min(self.width(a))),
            TermOp::LShr => (self.is_negative(a), one),
            _ => (self.is_negative(a), self.not(zero)),
        };
        self.ite(is_set, result, zero)
    }

    pub(super) fn simplify_shift(&mut self, op: &TermOp, a: Term, amount: Term) -> Option<Term> {
        let is_signed = *op == TermOp::AShr;
        if self.is_int(amount, 0) || self.is_int(a, 0) || is_signed && self.is_int(a, -1) {
            return Some(a);
        }
        let width = self.width(a);
        if let Some([whole, step]) = self.offset_parts(amount)
            && *self.op(whole) == TermOp::WidthOf(width)
            && self.is_int(step, -1)
        {
            return Some(self.shift_by_all_but_one(op, a));
        }
        let amount = self.as_bits(amount)?;
        (!is_signed && amount.shift_amount() == amount.width()).then(|| self.int_like(a, 0))
    }
}
