//! Hands an operation to its family, and lifts the meaning of a scalar to vectors.

use super::context::{Context, LaneByIndex, LaneContext};
use super::float::FloatUnit;
use super::float_terms::Floats;
use super::intrinsic::{Lane, Meaning, meaning};
use super::long_float::computes_with_x87;
use super::{Core, Denormals, Encoded, Operation, Origin, Scalar, Unmodelled, Value};
use super::{aggregate, cast, elementary, integer, vector, x86};
use crate::ir::{CastOp, Flags, FloatKind, IntPredicate, Intrinsic, Lanes, Op, Type};
use crate::term::{Sort, Symbol, Term, Terms, Width};

/// The part of the semantics that gives an operation its meaning.
pub(super) enum Domain {
    Values,
    Pointers,
    Memory,
    Calls,
}

pub(super) fn domain(op: &Op, operands: &[Value]) -> Domain {
    use CastOp::*;
    match op {
        Op::ICmp(_) if matches!(operands[0].ty.scalar(), Type::Ptr(_)) => Domain::Pointers,
        Op::Cast(PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast) | Op::Gep(_) => Domain::Pointers,
        Op::Alloca { .. } | Op::Load(_) | Op::Store(_) => Domain::Memory,
        Op::Call(_) => Domain::Calls,
        Op::Intrinsic(intrinsic) => match meaning(*intrinsic) {
            Meaning::Pointer => Domain::Pointers,
            Meaning::Memory => Domain::Memory,
            Meaning::Call => Domain::Calls,
            _ => Domain::Values,
        },
        _ => Domain::Values,
    }
}

impl Core {
    /// Executes an operation of [`Domain::Values`] on operands that have been read, without its
    /// call attributes.
    pub(super) fn compute(&mut self, operation: &Operation, operands: &[Value]) -> Encoded<Value> {
        if computes_with_x87(operation, operands) {
            return self.compute_with_x87(operation, operands);
        }
        let Operation { op, flags, ty, .. } = *operation;
        let scalars = match op {
            Op::Int(op) => self.lanewise(ty, operands, |core, lane| {
                integer::check_division(core, *op, lane[0], lane[1]);
                Ok(integer::arithmetic(&mut core.terms, *op, flags, lane[0], lane[1]))
            })?,
            Op::ICmp(predicate) => self.lanewise(ty, operands, |core, lane| {
                Ok(core.icmp(*predicate, flags, lane[0], lane[1]))
            })?,
            Op::Float(op) => {
                self.float_lanes(operation, operands, |unit, lane| unit.arithmetic(*op, lane))?
            }
            Op::FNeg => self.float_lanes(operation, operands, |unit, lane| unit.negate(lane))?,
            Op::FCmp(predicate) => {
                self.float_lanes(operation, operands, |unit, lane| unit.compare(*predicate, lane))?
            }
            Op::Cast(CastOp::Bitcast) => cast::bitcast(self, &operands[0], ty)?,
            Op::Cast(op) => self.each_lane(ty, flags, operands, ty, |context, lane| {
                cast::convert(context, *op, lane)
            })?,
            Op::Select => {
                let chosen = self.lanewise(ty, operands, |core, lane| {
                    Ok(aggregate::select(&mut core.terms, lane))
                })?;
                self.apply_fast_math(flags, ty, chosen)?
            }
            Op::Freeze => return self.freeze(&operands[0]),
            Op::ExtractElement => {
                let node_count = self.terms.node_count();
                let element =
                    Value::derived(ty.clone(), vector::extract_element(self, operands)?, operands);
                return Ok(self.with_moved_reads(element, node_count));
            }
            Op::InsertElement => vector::insert_element(self, operands)?,
            Op::ShuffleVector => return vector::shuffle(self, ty, operands),
            Op::ExtractValue(path) => aggregate::extract_value(self, &operands[0], path)?,
            Op::InsertValue(path) => {
                aggregate::insert_value(self, &operands[0], path, &operands[1])?
            }
            Op::Intrinsic(intrinsic) => return self.intrinsic(*intrinsic, operation, operands),
            Op::Gep(_)
            | Op::Alloca { .. }
            | Op::Load(_)
            | Op::Store(_)
            | Op::Call(_)
            | Op::Update(..)
            | Op::Opaque(_) => {
                return Err(self.unsupported(format!("`{}`", op.row().name)));
            }
            Op::Phi | Op::Br | Op::Switch | Op::Ret | Op::Unreachable => {
                return Err(self.unsupported("control flow in a rule"));
            }
        };
        Ok(Value::derived(ty.clone(), scalars, operands))
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        let Operation { flags, ty, .. } = *operation;
        let scalars = match meaning(intrinsic) {
            Meaning::EachLane(meaning) => {
                self.each_lane(ty, flags, operands, ty, |context, lane| {
                    meaning.apply(context, lane)
                })?
            }
            Meaning::Elementary(function) => {
                self.each_lane(ty, flags, operands, ty, |context, lane| {
                    elementary::apply(context, function, lane)
                })?
            }
            Meaning::PairOfLanes(meaning) => {
                let second = ty.member(1).unwrap_or(ty);
                let pairs = self.each_lane(&operands[0].ty, flags, operands, second, meaning)?;
                let (firsts, seconds): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
                [firsts, seconds].concat()
            }
            Meaning::Reduction(_)
                if operands.iter().any(|it| self.require_all_lanes(&it.ty).is_err()) =>
            {
                return self.reduce_any_length(intrinsic, &operands[0]);
            }
            Meaning::Reduction(step) => {
                let width = self.scalar_width(ty)?;
                // The start value of a float sum or product comes first, and the order matters.
                let elements: Vec<Scalar> =
                    operands.iter().flat_map(|value| value.scalars.clone()).collect();
                let mut result = elements[0];
                for &next in &elements[1..] {
                    let lane = Lane { operands: &[result, next], flags, from: ty, to: ty, width };
                    result = step.apply(self, lane)?;
                }
                match elements.len() {
                    1 => self.apply_fast_math(flags, ty, elements)?,
                    _ => vec![result],
                }
            }
            Meaning::AcrossLanes(meaning) => {
                let node_count = self.terms.node_count();
                let scalars = meaning(self, ty, operands)?;
                let scalars = self.apply_fast_math(flags, ty, scalars)?;
                return Ok(self
                    .with_moved_reads(Value::derived(ty.clone(), scalars, operands), node_count));
            }
            Meaning::X86(operation) => {
                let Width::Fixed(width) = self.scalar_width(ty.scalar())? else {
                    return Err(Unmodelled::NeedsFixedWidths);
                };
                let count = self.scalar_count(ty)?;
                x86::execute(&mut self.terms, operation, count, width, operands)
            }
            Meaning::Assumption => {
                let condition = operands[0].scalars[0];
                let fails = self.terms.eq_int(condition.bits, 0);
                self.undefined_if(condition.poison, "the assumed condition is poison");
                self.undefined_if(fails, "the assumed condition is false");
                Vec::new()
            }
            Meaning::Pointer | Meaning::Call | Meaning::Memory => {
                return Err(self.unsupported(format!("`llvm.{intrinsic}`")));
            }
        };
        Ok(Value::derived(ty.clone(), scalars, operands))
    }

    /// Applies `meaning` to each lane of `shape`, for a result with the element of `result`.
    fn each_lane<T>(
        &mut self,
        shape: &Type,
        flags: Flags,
        operands: &[Value],
        result: &Type,
        meaning: impl Fn(&mut dyn Context, Lane) -> Encoded<T>,
    ) -> Encoded<Vec<T>> {
        let (from, to) = (operands[0].ty.scalar(), result.scalar());
        let width = self.scalar_width(to)?;
        self.lanewise(shape, operands, |core, operands| {
            meaning(core, Lane { operands, flags, from, to, width })
        })
    }

    fn float_lanes(
        &mut self,
        operation: &Operation,
        operands: &[Value],
        meaning: impl Fn(&mut FloatUnit, &[Scalar]) -> Scalar,
    ) -> Encoded<Vec<Scalar>> {
        self.lanewise(operation.ty, operands, |core, lane| {
            Ok(meaning(&mut FloatUnit::new(core, &operands[0].ty, operation.flags)?, lane))
        })
    }

    /// Fast-math flags on an operation that passes floats on as they are: a `select`, a phi or a
    /// call. There they speak of the result.
    pub fn apply_fast_math(
        &mut self,
        flags: Flags,
        ty: &Type,
        scalars: Vec<Scalar>,
    ) -> Encoded<Vec<Scalar>> {
        if !flags.intersects(Flags::FAST) {
            return Ok(scalars);
        }
        self.each_slot(ty, |core, position, ty| {
            core.on_ieee_bits(ty, scalars[position], |core, ty, scalar| {
                Ok(FloatUnit::new(core, ty, flags)?.bitwise_result(&[scalar], scalar.bits))
            })
        })
    }

    /// A further read of a `returned` argument, as a result of this type. The two "must be valid
    /// operands for the bitcast instruction" (Language Reference).
    pub(super) fn as_returned(&mut self, argument: &Value, ty: &Type) -> Encoded<Value> {
        let value = self.renew(argument, &argument.reads)?;
        let is_data = |ty: &Type| matches!(ty.scalar(), Type::Int(_) | Type::Float(_));
        let sizes = [&value.ty, ty].map(|ty| self.layout.bit_size(ty));
        if value.ty == *ty {
            Ok(value)
        } else if is_data(&value.ty) && is_data(ty) && sizes[0].is_some() && sizes[0] == sizes[1] {
            let scalars = cast::bitcast(self, &value, ty)?;
            Ok(Value::derived(ty.clone(), scalars, &[value]))
        } else {
            Err(self.unsupported("`returned` on an argument of this type"))
        }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, flags: Flags, a: Scalar, b: Scalar) -> Scalar {
        integer::icmp(&mut self.terms, predicate, flags, a, b)
    }

    pub(super) fn floats(&mut self, kind: FloatKind) -> Floats<'_> {
        Floats { terms: &mut self.terms, kind }
    }

    /// Whether a float is in one of the classes that `mask` lists, as for `llvm.is.fpclass`.
    pub fn is_in_classes(&mut self, kind: FloatKind, a: Term, mask: Term) -> Term {
        self.floats(kind).is_in_classes(a, mask)
    }
}

impl Context for Core {
    fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    fn unsupported(&self, construct: &str) -> Unmodelled {
        Core::unsupported(self, construct)
    }

    fn undefined_if(&mut self, condition: Term, reason: &'static str) {
        Core::undefined_if(self, condition, reason);
    }

    fn approximate_if(&mut self, condition: Term, reason: String) {
        Core::approximate_if(self, condition, reason);
    }

    fn choice(&mut self, origin: Origin, sort: Sort) -> Term {
        Core::choice(self, origin, sort)
    }

    fn offer(&mut self, choice: Term, outcome: Term) {
        Core::offer(self, choice, outcome);
    }

    fn unknown_function(&mut self, name: &str) -> Symbol {
        Core::unknown_function(self, name)
    }

    fn rely_on(&mut self, fact: &'static str) {
        self.facts.insert(fact.into());
    }

    fn denormals(&self) -> Denormals {
        self.run_of(self.side).denormals
    }

    fn note_permissions(&mut self, flags: Flags, number: Term, is_arithmetic: bool) {
        Core::note_permissions(self, flags, number, is_arithmetic);
    }

    fn is_traced(&mut self, flags: Flags) -> Term {
        Core::is_traced(self, flags)
    }
}

impl LaneContext for Core {
    fn is_big_endian(&self) -> bool {
        self.layout.big_endian
    }

    fn scalar_width(&self, ty: &Type) -> Encoded<Width> {
        Core::scalar_width(self, ty)
    }

    fn scalar_count(&self, ty: &Type) -> Encoded<usize> {
        Core::scalar_count(self, ty)
    }

    fn require_all_lanes(&self, ty: &Type) -> Encoded<()> {
        Core::require_all_lanes(self, ty)
    }

    fn lane_count(&mut self, lanes: Lanes) -> Term {
        Core::lane_count(self, lanes)
    }

    fn lane_indices(&mut self, lanes: Lanes) -> Vec<Term> {
        Core::lane_indices(self, lanes)
    }

    fn lane_at(&mut self, vector: &Value, index: Term) -> Encoded<Scalar> {
        Core::lane_at(self, vector, index)
    }

    fn each_index(&mut self, ty: &Type, lane: LaneByIndex) -> Encoded<Vec<Scalar>> {
        Core::each_index(self, ty, |core, index| lane(core, index))
    }

    fn vscale(&mut self) -> Term {
        Core::vscale(self)
    }

    fn poison(&mut self, ty: &Type) -> Encoded<Vec<Scalar>> {
        Ok(Core::poison(self, ty)?.scalars)
    }

    fn copy_scalars(
        &mut self,
        ty: &Type,
        from: &Value,
        positions: &[Option<usize>],
    ) -> Encoded<Value> {
        Core::copy_scalars(self, ty, from, positions)
    }
}
