//! Terms about floats, apart from what LLVM adds to IEEE 754.

use crate::ir::{Bits, Flags, FloatKind, FloatOp, FloatPredicate};
use crate::term::{FloatTermOp, Term, Terms, float_constant};

/// Builds terms about floats of one kind.
pub(super) struct Floats<'a> {
    pub terms: &'a mut Terms,
    pub kind: FloatKind,
}

impl Floats<'_> {
    pub fn apply(&mut self, op: FloatTermOp, args: &[Term]) -> Term {
        self.terms.float(op, self.kind, args)
    }

    pub fn number(&mut self, value: f64) -> Term {
        self.terms.constant(float_constant(self.kind, value))
    }

    pub fn quiet_bit(&mut self) -> Term {
        self.terms.constant(Bits::single(self.kind.width(), self.kind.fraction_bits() - 1))
    }

    pub fn is_nan(&mut self, a: Term) -> Term {
        self.apply(FloatTermOp::IsNan, &[a])
    }

    pub fn is_signaling(&mut self, a: Term) -> Term {
        let (is_nan, quiet) =
            (self.is_nan(a), self.terms.extract(a, self.kind.fraction_bits() - 1, 1));
        let is_loud = self.terms.eq_int(quiet, 0);
        self.terms.and(is_nan, is_loud)
    }

    pub fn is_zero(&mut self, a: Term) -> Term {
        let zero = self.number(0.0);
        self.apply(FloatTermOp::Equal, &[a, zero])
    }

    pub fn is_infinite(&mut self, a: Term) -> Term {
        let (magnitude, infinity) =
            (self.apply(FloatTermOp::Abs, &[a]), self.number(f64::INFINITY));
        self.apply(FloatTermOp::Equal, &[magnitude, infinity])
    }

    pub fn is_denormal(&mut self, a: Term) -> Term {
        let exponent = self.terms.extract(a, self.kind.fraction_bits(), self.kind.exponent_bits());
        let (is_tiny, is_zero) = (self.terms.eq_int(exponent, 0), self.is_zero(a));
        self.terms.and_not(is_tiny, is_zero)
    }

    pub fn negate_if(&mut self, condition: Term, a: Term) -> Term {
        let negated = self.apply(FloatTermOp::Neg, &[a]);
        self.terms.ite(condition, negated, a)
    }

    pub fn copy_sign(&mut self, magnitude: Term, sign: Term) -> Term {
        let (negative, magnitude) =
            (self.terms.is_negative(sign), self.apply(FloatTermOp::Abs, &[magnitude]));
        self.negate_if(negative, magnitude)
    }

    pub fn arithmetic(&mut self, op: FloatOp, a: Term, b: Term) -> Term {
        let (op, b) = match op {
            FloatOp::FAdd => (FloatTermOp::Add, b),
            FloatOp::FSub => (FloatTermOp::Add, self.apply(FloatTermOp::Neg, &[b])),
            FloatOp::FMul => (FloatTermOp::Mul, b),
            FloatOp::FDiv => (FloatTermOp::Div, b),
            FloatOp::FRem => (FloatTermOp::Rem, b),
        };
        self.apply(op, &[a, b])
    }

    pub fn compare(&mut self, predicate: FloatPredicate, a: Term, b: Term) -> Term {
        let nans = [a, b].map(|operand| self.is_nan(operand));
        let outcomes = [
            self.apply(FloatTermOp::Equal, &[a, b]),
            self.apply(FloatTermOp::Less, &[b, a]),
            self.apply(FloatTermOp::Less, &[a, b]),
            self.terms.any(nans),
        ];
        // Exactly one outcome holds, so the shorter of a set and its complement will do.
        let inverted = (predicate as u8).count_ones() > 2;
        let is_listed = |position: &usize| (predicate as u8 >> position & 1 == 1) != inverted;
        let listed = self.terms.any((0..4).filter(is_listed).map(|position| outcomes[position]));
        if inverted { self.terms.not(listed) } else { listed }
    }

    /// Whether a float is in one of the classes that `mask` lists, as for `llvm.is.fpclass`.
    pub fn is_in_classes(&mut self, a: Term, mask: Term) -> Term {
        let (is_nan, is_signaling) = (self.is_nan(a), self.is_signaling(a));
        let (is_infinite, is_denormal, is_zero) =
            (self.is_infinite(a), self.is_denormal(a), self.is_zero(a));
        let terms = &mut *self.terms;
        let is_special = terms.any([is_nan, is_infinite, is_denormal, is_zero]);
        let magnitudes = [is_infinite, terms.not(is_special), is_denormal, is_zero];
        let is_negative = terms.is_negative(a);
        let mut classes = vec![is_signaling, terms.and_not(is_nan, is_signaling)];
        classes.extend(magnitudes.iter().map(|&class| terms.and(class, is_negative)));
        classes.extend(magnitudes.iter().rev().map(|&class| terms.and_not(class, is_negative)));
        let mut listed = Vec::new();
        for (position, class) in classes.into_iter().enumerate() {
            let bit = terms.int_like(mask, 1 << position);
            let bit = terms.and(mask, bit);
            let is_listed = terms.ne_int(bit, 0);
            listed.push(terms.and(is_listed, class));
        }
        terms.any(listed)
    }

    /// When `nnan` and `ninf` make poison of an operation with these operands and this result.
    pub fn violates(&mut self, flags: Flags, values: &[Term]) -> Term {
        let mut causes = Vec::new();
        for &value in values {
            causes.extend(flags.contains(Flags::NNAN).then(|| self.is_nan(value)));
            causes.extend(flags.contains(Flags::NINF).then(|| self.is_infinite(value)));
        }
        self.terms.any(causes)
    }
}
