//! Float instructions: NaN results, fast-math flags and denormal modes.

use super::float_terms::Floats;
use super::{Encoded, Machine, Operation, Origin, Scalar, Value};
use crate::ir::{Bits, Flags, FloatKind, FloatOp, Op, Type};
use crate::term::{FloatTermOp, Sort, Term};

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

impl Floats<'_> {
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
}
