//! Float instructions: NaN results, fast-math flags and denormal modes.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::{Encoded, Machine, Operation, Origin, Scalar, Side, Value};
use crate::ir::{Bits, Diagnostic, Flags, FloatKind, FloatOp, FloatPredicate, Op, Span, Type};
use crate::term::{FloatTermOp, Sort, Term, Terms};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DenormalMode {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
}

/// A function's `"denormal-fp-math"`, as (output, input).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Denormals {
    pub float: (DenormalMode, DenormalMode),
    pub others: (DenormalMode, DenormalMode),
}

/// The flags `reassoc`, `arcp`, `contract` and `afn` of one float operation.
#[derive(Clone, Debug)]
pub(super) struct Permission {
    /// What it computes, whichever reads it gets.
    number: Term,
    flags: Flags,
    /// Whether it rounds, so that leaving a permission off it means something.
    is_arithmetic: bool,
    span: Span,
}

/// The nearest float of this kind.
pub fn float_constant(kind: FloatKind, value: f64) -> Bits {
    fn convert<F: Float>(value: Double) -> u128
    where
        Double: FloatConvert<F>,
    {
        value.convert(&mut false).value.to_bits()
    }
    let double = Double::from_bits(value.to_bits().into());
    let bits = match kind {
        FloatKind::Half => convert::<Half>(double),
        FloatKind::BFloat => convert::<BFloat>(double),
        FloatKind::Float => convert::<Single>(double),
        FloatKind::Double => double.to_bits(),
    };
    Bits::new(kind.width(), bits as u64)
}

/// The number that these bits encode. Every kind fits in an `f64`.
pub fn float_value(kind: FloatKind, bits: &Bits) -> f64 {
    fn widen<F: Float + FloatConvert<Double>>(encoding: u128) -> u128 {
        F::from_bits(encoding).convert(&mut false).value.to_bits()
    }
    let encoding = bits.to_u64().unwrap_or_default().into();
    f64::from_bits(match kind {
        FloatKind::Half => widen::<Half>(encoding),
        FloatKind::BFloat => widen::<BFloat>(encoding),
        FloatKind::Float => widen::<Single>(encoding),
        FloatKind::Double => encoding,
    } as u64)
}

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

    /// When `nnan` and `ninf` make poison of an operation with these operands and this result.
    pub fn violates(&mut self, flags: Flags, values: &[Term]) -> Term {
        let mut causes = Vec::new();
        for &value in values {
            causes.extend(flags.contains(Flags::NNAN).then(|| self.is_nan(value)));
            causes.extend(flags.contains(Flags::NINF).then(|| self.is_infinite(value)));
        }
        self.terms.any(causes)
    }

    fn flush(&mut self, mode: DenormalMode, a: Term) -> Term {
        let zero = self.number(0.0);
        let flushed = match mode {
            DenormalMode::Ieee => return a,
            DenormalMode::PreserveSign => self.copy_sign(zero, a),
            DenormalMode::PositiveZero => zero,
        };
        let is_denormal = self.is_denormal(a);
        self.terms.ite(is_denormal, flushed, a)
    }
}

/// A NaN operand whose payload a result may take.
#[derive(Clone, Copy)]
struct Payload {
    is_nan: Term,
    /// The fraction, at the width of the result's.
    fraction: Term,
}

impl Machine {
    pub(super) fn floats(&mut self, kind: FloatKind) -> Floats<'_> {
        Floats { terms: &mut self.terms, kind }
    }

    pub(super) fn float_kind(&self, ty: &Type) -> Encoded<FloatKind> {
        match ty.scalar() {
            Type::Float(kind) => Ok(*kind),
            other => Err(self.unsupported(format!("`{other}` as a float type"))),
        }
    }

    fn denormal_modes(&mut self, kind: FloatKind) -> (DenormalMode, DenormalMode) {
        let Denormals { float, others } = self.run().denormals;
        if kind == FloatKind::Float { float } else { others }
    }

    /// An operand as arithmetic sees it.
    pub(super) fn flush_input(&mut self, kind: FloatKind, a: Scalar) -> Term {
        let (_, mode) = self.denormal_modes(kind);
        self.floats(kind).flush(mode, a.bits)
    }

    /// Flushing a result is allowed, not required.
    fn flush_output(&mut self, kind: FloatKind, a: Term) -> Term {
        let (mode, _) = self.denormal_modes(kind);
        if mode == DenormalMode::Ieee {
            return a;
        }
        let flushes = self.choice(Origin::Unspecified, Sort::Bool);
        let flushed = self.floats(kind).flush(mode, a);
        self.terms.ite(flushes, flushed, a)
    }

    /// Under `nsz`, a zero may have either sign.
    pub(super) fn with_free_zero(&mut self, kind: FloatKind, flags: Flags, a: Term) -> Term {
        let is_zero =
            if flags.contains(Flags::NSZ) { self.floats(kind).is_zero(a) } else { Term::FALSE };
        self.with_free_sign(kind, is_zero, a)
    }

    /// `a`, but a zero of either sign where `is_zero` holds.
    pub(super) fn with_free_sign(&mut self, kind: FloatKind, is_zero: Term, a: Term) -> Term {
        if is_zero == Term::FALSE {
            return a;
        }
        // A whole float is chosen, so that the source can simply pick the target's result.
        let choice = self.choice(Origin::Float, Sort::bits(kind.width()));
        let mut floats = self.floats(kind);
        let zero = floats.number(0.0);
        let zero = floats.copy_sign(zero, choice);
        let result = self.terms.ite(is_zero, zero, a);
        self.offer(choice, result);
        result
    }

    /// `number`, but if that is a NaN, any NaN that LLVM allows: of either sign, and preferred or
    /// with the payload of a NaN operand, quieted or not.
    fn with_any_nan(&mut self, kind: FloatKind, number: Term, payloads: &[Payload]) -> Term {
        if self.floats(kind).is_nan(number) == Term::FALSE {
            return number;
        }
        let choice = self.choice(Origin::Float, Sort::bits(kind.width()));
        let terms = &mut self.terms;
        let fraction_bits = kind.fraction_bits();
        let chosen = terms.extract(choice, 0, fraction_bits);
        let quiet = terms.constant(Bits::single(fraction_bits, fraction_bits - 1));
        let mut allowed = Vec::new();
        for payload in payloads {
            let quieted = terms.or(payload.fraction, quiet);
            let matches = [payload.fraction, quieted].map(|fraction| terms.eq(chosen, fraction));
            let matches = terms.any(matches);
            allowed.push(terms.and(payload.is_nan, matches));
        }
        let allowed = terms.any(allowed);
        let fraction = terms.ite(allowed, chosen, quiet);
        let sign_and_exponent = terms.extract(choice, fraction_bits, kind.width() - fraction_bits);
        let nan = terms.concat(sign_and_exponent, fraction);
        let result = self.floats(kind).apply(FloatTermOp::NanAs, &[number, nan]);
        self.offer(choice, result);
        result
    }

    /// A payload keeps its high bits from one kind to another.
    fn payload(&mut self, from: FloatKind, to: FloatKind, operand: Term) -> Payload {
        let (have, want) = (from.fraction_bits(), to.fraction_bits());
        let mut fraction = self.terms.extract(operand, have.saturating_sub(want), have.min(want));
        if want > have {
            let padding = self.terms.constant(Bits::zero(want - have));
            fraction = self.terms.concat(fraction, padding);
        }
        Payload { is_nan: self.floats(from).is_nan(operand), fraction }
    }

    /// The result of arithmetic that gives `number` from `operands` of kind `from`.
    fn converted_result(
        &mut self,
        (from, to): (FloatKind, FloatKind),
        flags: Flags,
        operands: &[Scalar],
        number: Term,
    ) -> Scalar {
        self.note_permissions(flags, number, true);
        let operand_bits: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
        let violations = [
            self.floats(from).violates(flags, &operand_bits),
            self.floats(to).violates(flags, &[number]),
        ];
        let bits = self.flush_output(to, number);
        let mut bits = self.with_free_zero(to, flags, bits);
        if !flags.contains(Flags::NNAN) {
            let payloads: Vec<_> =
                operand_bits.iter().map(|&a| self.payload(from, to, a)).collect();
            bits = self.with_any_nan(to, bits, &payloads);
        }
        self.poison_if(bits, operands, &violations)
    }

    pub(super) fn math_result(
        &mut self,
        kind: FloatKind,
        flags: Flags,
        operands: &[Scalar],
        number: Term,
    ) -> Scalar {
        self.converted_result((kind, kind), flags, operands, number)
    }

    /// The result of an operation that only moves bits, and so keeps a NaN as it is.
    pub(super) fn bitwise_result(
        &mut self,
        kind: FloatKind,
        flags: Flags,
        operands: &[Scalar],
        bits: Term,
    ) -> Scalar {
        self.note_permissions(flags, bits, false);
        let values: Vec<Term> = operands.iter().map(|operand| operand.bits).chain([bits]).collect();
        let violates = self.floats(kind).violates(flags, &values);
        let bits = self.with_free_zero(kind, flags, bits);
        self.poison_if(bits, operands, &[violates])
    }

    /// Fast-math flags on a `select`, a phi or a call, where they speak of the result.
    pub fn apply_fast_math(
        &mut self,
        flags: Flags,
        ty: &Type,
        scalars: Vec<Scalar>,
    ) -> Encoded<Vec<Scalar>> {
        if !flags.intersects(Flags::FAST) {
            return Ok(scalars);
        }
        self.each_slot(ty, |machine, position, ty| {
            let scalar = scalars[position];
            Ok(machine.bitwise_result(machine.float_kind(ty)?, flags, &[scalar], scalar.bits))
        })
    }

    pub(super) fn float_instruction(
        &mut self,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Vec<Scalar>> {
        let (kind, flags) = (self.float_kind(&operands[0].ty)?, operation.flags);
        self.lanewise(operation.ty, operands, |machine, lane| match operation.op {
            Op::Float(op) => machine.float_op(*op, kind, flags, lane),
            Op::FCmp(predicate) => {
                let [a, b] = [0, 1].map(|operand| machine.flush_input(kind, lane[operand]));
                let holds = machine.floats(kind).compare(*predicate, a, b);
                machine.note_permissions(flags, holds, false);
                let violates = machine.floats(kind).violates(flags, &[a, b]);
                let bits = machine.terms.bit_of(holds);
                Ok(machine.poison_if(bits, lane, &[violates]))
            }
            _ => {
                let negated = machine.floats(kind).apply(FloatTermOp::Neg, &[lane[0].bits]);
                Ok(machine.bitwise_result(kind, flags, lane, negated))
            }
        })
    }

    pub(super) fn float_op(
        &mut self,
        op: FloatOp,
        kind: FloatKind,
        flags: Flags,
        lane: &[Scalar],
    ) -> Encoded<Scalar> {
        let [a, mut b] = [0, 1].map(|operand| self.flush_input(kind, lane[operand]));
        // The sign of any other zero operand shows only in a zero result, whose sign is free anyway.
        if op == FloatOp::FDiv {
            b = self.with_free_zero(kind, flags, b);
        }
        let number = self.floats(kind).arithmetic(op, a, b);
        Ok(self.math_result(kind, flags, lane, number))
    }

    pub(super) fn convert_float(
        &mut self,
        from: FloatKind,
        to: FloatKind,
        flags: Flags,
        a: Scalar,
    ) -> Encoded<Scalar> {
        let flushed = self.flush_input(from, a);
        let number = self.floats(from).apply(FloatTermOp::Convert(to), &[flushed]);
        Ok(self.converted_result((from, to), flags, &[a], number))
    }

    fn note_permissions(&mut self, flags: Flags, number: Term, is_arithmetic: bool) {
        let (flags, span) = (flags & Flags::PERMISSIONS, self.span);
        if is_arithmetic || !flags.is_empty() {
            self.run().permissions.push(Permission { number, flags, is_arithmetic, span });
        }
        if self.side == Side::Source && !flags.is_empty() {
            self.approximate_if(
                Term::TRUE,
                format!("a rewrite that relies on `{flags}` is not modelled"),
            );
        }
    }

    /// A permission of the target that the source does not give. The source gives one if all its
    /// arithmetic has it, or the operation that computes the same number.
    pub fn unearned_permission(&mut self) -> Option<Diagnostic> {
        let mut target = self.run_of(Side::Target).permissions.clone();
        target.retain(|permission| !permission.flags.is_empty());
        if target.is_empty() {
            return None;
        }
        let mut source = self.run_of(Side::Source).permissions.clone();
        for permission in source.iter_mut().chain(&mut target) {
            permission.number = self.without_choices(permission.number);
        }
        let has_arithmetic = source.iter().any(|permission| permission.is_arithmetic);
        target.iter().find_map(|wanted| {
            let common = |counts: &dyn Fn(&Permission) -> bool| {
                let flags = source.iter().filter(|given| counts(given)).map(|given| given.flags);
                flags.reduce(Flags::intersection).unwrap_or_default()
            };
            let given =
                common(&|given| given.is_arithmetic == (has_arithmetic || wanted.is_arithmetic))
                    | common(&|given| {
                        given.is_arithmetic == wanted.is_arithmetic && given.number == wanted.number
                    });
            let missing = wanted.flags - given;
            let message = format!(
                "the target has `{missing}` where the source does not, which is not modelled"
            );
            (!missing.is_empty()).then(|| Diagnostic::new(wanted.span, message))
        })
    }

    fn without_choices(&mut self, term: Term) -> Term {
        let variables: Vec<Term> =
            self.variables_in(&[term]).iter().map(|(term, _)| *term).collect();
        self.usual_read(&[term], &variables)[0]
    }
}
