//! The float intrinsics, with those of which only a few facts are known.

use super::cast::float_to_int;
use super::float_terms::Floats;
use super::{Encoded, Machine, Operation, Origin, Scalar, Value};
use crate::ir::{Flags, FloatKind, FloatOp, Intrinsic, Type};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{FloatTermOp, Rounding, Sort, Term, TermOp, Width};

impl Machine {
    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Vec<Scalar>> {
        let Operation { ty, flags, .. } = *operation;
        let kind = self.float_kind(&operands[0].ty)?;
        if intrinsic == Intrinsic::Frexp {
            let width = self.scalar_width(ty.member(1).unwrap_or(ty).scalar())?;
            let pairs = self.lanewise(&operands[0].ty, operands, |machine, lane| {
                Ok(machine.frexp(kind, flags, width, lane[0]))
            })?;
            let (fractions, exponents): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            return Ok([fractions, exponents].concat());
        }
        self.lanewise(ty, operands, |machine, lane| {
            machine.float_intrinsic_lane(intrinsic, kind, flags, ty.scalar(), lane)
        })
    }

    fn float_intrinsic_lane(
        &mut self,
        intrinsic: Intrinsic,
        kind: FloatKind,
        flags: Flags,
        result: &Type,
        lane: &[Scalar],
    ) -> Encoded<Scalar> {
        use Intrinsic::*;
        let a = self.flush_input(kind, lane[0]);
        let round = FloatTermOp::RoundToIntegral;
        let number = match intrinsic {
            FAbs => {
                let magnitude = self.floats(kind).apply(FloatTermOp::Abs, &[lane[0].bits]);
                return Ok(self.bitwise_result(kind, flags, lane, magnitude));
            }
            CopySign => {
                let sign = self.with_free_zero(kind, flags, lane[1].bits);
                let signed = self.floats(kind).copy_sign(lane[0].bits, sign);
                return Ok(self.bitwise_result(kind, flags, lane, signed));
            }
            IsFpClass => {
                let belongs = self.is_in_classes(kind, lane[0].bits, lane[1].bits);
                let bits = self.terms.bit_of(belongs);
                return Ok(self.poison_if(bits, lane, &[]));
            }
            FpToSiSat | FpToUiSat => return self.saturate(intrinsic, kind, result, lane[0]),
            Canonicalize => return Ok(self.canonicalize(kind, flags, lane[0])),
            MinNum | MaxNum | FMin | FMax | Minimum | Maximum | MinimumNum | MaximumNum => {
                return self.min_or_max(intrinsic, kind, flags, lane);
            }
            Sqrt => self.floats(kind).apply(FloatTermOp::Sqrt, &[a]),
            Floor => self.floats(kind).apply(round(Rounding::Down), &[a]),
            Ceil => self.floats(kind).apply(round(Rounding::Up), &[a]),
            Trunc => self.floats(kind).apply(round(Rounding::TowardZero), &[a]),
            Round => self.floats(kind).apply(round(Rounding::NearestAway), &[a]),
            RoundEven | Rint | NearbyInt => {
                self.floats(kind).apply(round(Rounding::NearestEven), &[a])
            }
            Fma | FMulAdd => {
                let [b, c] = [1, 2].map(|operand| self.flush_input(kind, lane[operand]));
                let fused = self.floats(kind).apply(FloatTermOp::Fma, &[a, b, c]);
                if intrinsic == Fma { fused } else { self.fused_or_not(kind, fused, lane)? }
            }
            AmdgcnFMulLegacy => {
                self.facts.insert(
                    "llvm.amdgcn.fmul.legacy is +0.0 if an operand is zero, else the product",
                );
                let b = self.flush_input(kind, lane[1]);
                let mut floats = self.floats(kind);
                let (zero, product) = (floats.number(0.0), floats.arithmetic(FloatOp::FMul, a, b));
                let zeros = [a, b].map(|operand| floats.is_zero(operand));
                let has_zero = self.terms.any(zeros);
                self.terms.ite(has_zero, zero, product)
            }
            Sin | Cos | AmdgcnRcp | AmdgcnRcpLegacy | AmdgcnSin => {
                let a = self.with_free_zero(kind, flags, a);
                self.symmetric_function(intrinsic, kind, a)
            }
            other => return Err(self.unsupported(format!("`llvm.{other}`"))),
        };
        Ok(self.math_result(kind, flags, lane, number))
    }

    fn fused_or_not(&mut self, kind: FloatKind, fused: Term, lane: &[Scalar]) -> Encoded<Term> {
        let product = self.float_op(FloatOp::FMul, kind, Flags::empty(), &lane[..2])?;
        let [product, addend] = [product, lane[2]].map(|operand| self.flush_input(kind, operand));
        let separate = self.floats(kind).arithmetic(FloatOp::FAdd, product, addend);
        let fuses = self.choice(Origin::Unspecified, Sort::Bool);
        Ok(self.terms.ite(fuses, fused, separate))
    }

    /// An unknown function that is odd or even, and gives a NaN for a NaN.
    fn symmetric_function(&mut self, intrinsic: Intrinsic, kind: FloatKind, a: Term) -> Term {
        self.facts.insert(match intrinsic {
            Intrinsic::Cos => "llvm.cos is even, and gives a NaN for a NaN",
            Intrinsic::Sin => "llvm.sin is odd, and gives a NaN for a NaN",
            Intrinsic::AmdgcnSin => "llvm.amdgcn.sin is odd, and gives a NaN for a NaN",
            Intrinsic::AmdgcnRcp => "llvm.amdgcn.rcp is odd, and gives a NaN for a NaN",
            _ => "llvm.amdgcn.rcp.legacy is odd, and gives a NaN for a NaN",
        });
        self.approximate_if(
            Term::TRUE,
            format!("the values of `llvm.{intrinsic}` are not modelled"),
        );
        let function = self.unknown_function(&format!("llvm.{intrinsic}.{kind}"));
        let magnitude = self.floats(kind).apply(FloatTermOp::Abs, &[a]);
        let value = self.terms.apply(function, &[magnitude], self.terms.sort(a));
        let flips =
            if intrinsic == Intrinsic::Cos { Term::FALSE } else { self.terms.is_negative(a) };
        let mut floats = self.floats(kind);
        let (value, is_nan) = (floats.negate_if(flips, value), floats.is_nan(a));
        self.terms.ite(is_nan, a, value)
    }

    /// The result is quiet, and a target may keep the payload or have only one NaN.
    fn canonicalize(&mut self, kind: FloatKind, flags: Flags, a: Scalar) -> Scalar {
        let flushed = self.flush_input(kind, a);
        let result = self.math_result(kind, flags, &[a], flushed);
        let quiet_bit = self.floats(kind).quiet_bit();
        let quieted = self.terms.or(result.bits, quiet_bit);
        Scalar {
            bits: self.floats(kind).apply(FloatTermOp::NanAs, &[result.bits, quieted]),
            ..result
        }
    }

    pub(super) fn min_or_max(
        &mut self,
        intrinsic: Intrinsic,
        kind: FloatKind,
        flags: Flags,
        lane: &[Scalar],
    ) -> Encoded<Scalar> {
        use Intrinsic::*;
        let [a, b] = [0, 1].map(|operand| self.flush_input(kind, lane[operand]));
        let is_min = matches!(intrinsic, MinNum | FMin | Minimum | MinimumNum);
        let mut floats = self.floats(kind);
        let (low, high) = if is_min { (a, b) } else { (b, a) };
        let (less, equal) = (
            floats.apply(FloatTermOp::Less, &[low, high]),
            floats.apply(FloatTermOp::Equal, &[a, b]),
        );
        let [a_is_nan, b_is_nan] = [a, b].map(|operand| floats.is_nan(operand));
        let signaling = [a, b].map(|operand| floats.is_signaling(operand));
        let nan = floats.number(f64::NAN);
        let terms = &mut self.terms;
        // -0.0 counts as less than +0.0.
        let low_is_negative = terms.is_negative(low);
        let wins_tie = terms.and(equal, low_is_negative);
        let a_wins = terms.any([less, wins_tie, b_is_nan]);
        let mut number = terms.ite(a_wins, a, b);
        if matches!(intrinsic, FMin | FMax) {
            let differ = terms.ne(a, b);
            let opposite_zeros = terms.and(equal, differ);
            number = self.with_free_sign(kind, opposite_zeros, number);
        }
        let gives_nan = match intrinsic {
            Minimum | Maximum => self.terms.or(a_is_nan, b_is_nan),
            MinimumNum | MaximumNum => Term::FALSE,
            // A signaling NaN gives a NaN, but any operation may treat it as a quiet one.
            _ => {
                let notices = self.choice(Origin::Unspecified, Sort::Bool);
                let signals = self.terms.any(signaling);
                self.terms.and(notices, signals)
            }
        };
        let number = self.terms.ite(gives_nan, nan, number);
        Ok(self.math_result(kind, flags, lane, number))
    }

    /// Whether a float is in one of the classes that `mask` lists, as for `llvm.is.fpclass`.
    pub fn is_in_classes(&mut self, kind: FloatKind, a: Term, mask: Term) -> Term {
        let mut floats = self.floats(kind);
        let (is_nan, is_signaling) = (floats.is_nan(a), floats.is_signaling(a));
        let (is_infinite, is_denormal, is_zero) =
            (floats.is_infinite(a), floats.is_denormal(a), floats.is_zero(a));
        let Floats { terms, .. } = floats;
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

    fn saturate(
        &mut self,
        intrinsic: Intrinsic,
        kind: FloatKind,
        result: &Type,
        a: Scalar,
    ) -> Encoded<Scalar> {
        let width = self.scalar_width(result)?;
        let signedness = if intrinsic == Intrinsic::FpToSiSat { Signed } else { Unsigned };
        let is_nan = self.floats(kind).is_nan(a.bits);
        let terms = &mut self.terms;
        let (integer, fits) = float_to_int(terms, signedness, kind, a.bits, width)?;
        let zero = terms.int(width, 0);
        let least = if signedness == Signed { terms.signed_min(width) } else { zero };
        let (greatest, is_negative) = (terms.not(least), terms.is_negative(a.bits));
        let limit = terms.ite(is_negative, least, greatest);
        let outside = terms.ite(is_nan, zero, limit);
        Ok(Scalar { bits: terms.ite(fits, integer, outside), poison: a.poison })
    }

    /// A fraction in [0.5, 1), and an exponent of this width.
    fn frexp(
        &mut self,
        kind: FloatKind,
        flags: Flags,
        width: Width,
        operand: Scalar,
    ) -> (Scalar, Scalar) {
        let a = self.flush_input(kind, operand);
        let unspecified = self.choice(Origin::Unspecified, Sort::Bits(width));
        let mut floats = self.floats(kind);
        let (is_zero, is_denormal) = (floats.is_zero(a), floats.is_denormal(a));
        let not_finite = [floats.is_nan(a), floats.is_infinite(a)];
        let (magnitude, half) = (floats.apply(FloatTermOp::Abs, &[a]), floats.number(0.5));
        let terms = &mut self.terms;
        let not_finite = terms.any(not_finite);
        let number = |terms: &mut crate::term::Terms, value: u32| terms.int_like(a, value.into());
        // A denormal is shifted until its leading one is where a normal number's hidden bit is.
        let (zeros, exponent_bits) =
            (terms.unary(TermOp::LeadingZeros, magnitude), number(terms, kind.exponent_bits()));
        let (excess, zero) = (terms.sub(zeros, exponent_bits), number(terms, 0));
        let shift = terms.ite(is_denormal, excess, zero);
        let normalised = terms.shl(magnitude, shift);
        let fraction_bits = number(terms, kind.fraction_bits());
        let [biased, half_biased] =
            [normalised, half].map(|float| terms.lshr(float, fraction_bits));
        let exponent = terms.sub(biased, half_biased);
        let scaling = terms.shl(exponent, fraction_bits);
        let (fraction, exponent) = (terms.sub(normalised, scaling), terms.sub(exponent, shift));
        let exponent = terms.ite(is_zero, zero, exponent);
        let exponent = terms.resize(Signed, exponent, width);
        let exponent = terms.ite(not_finite, unspecified, exponent);
        let is_unchanged = terms.or(is_zero, not_finite);
        let fraction = self.floats(kind).copy_sign(fraction, a);
        let fraction = self.terms.ite(is_unchanged, a, fraction);
        let fraction = self.math_result(kind, flags, &[operand], fraction);
        (fraction, Scalar { bits: exponent, poison: fraction.poison })
    }
}
