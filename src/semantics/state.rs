//! The state of an encoding that is not memory or calls: terms, choices, and each side's run.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::float::Denormals;
use super::inputs::{EveryRead, Input, InputModel};
use super::lanes::{LaneModel, LaneState};
use super::need::Need;
use super::permission::Permission;
use super::promise::Claim;
use super::reads::Variables;
use super::value::{Scalar, Value};
use crate::ir::{Attribute, CallSite, DataLayout, Diagnostic, Flags, Op, Span, Type};
use crate::term::{Overrun, Sort, Symbol, Term, Terms, Width};

/// Why something was not encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unmodelled {
    Unsupported(Diagnostic),
    /// It is modelled, but its encoding passes a limit.
    TooLarge(Diagnostic),
    /// The time or the work that the terms were allowed is used up.
    Stopped(Overrun),
    /// It can be encoded once every width is a number.
    NeedsFixedWidths,
    /// It works across lanes, and can be encoded once their number is known.
    NeedsLaneCount,
}

pub type Encoded<T> = Result<T, Unmodelled>;

/// An instruction without its operands.
#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub op: &'a Op,
    pub flags: Flags,
    /// The type of the result.
    pub ty: &'a Type,
    pub call: Option<&'a CallSite>,
    pub span: Span,
}

/// Whose choices are being made. The source's are for the prover to pick; the target's must all work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Source,
    Target,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Source, Side::Target];
}

/// A condition under which an instruction has undefined behaviour.
#[derive(Clone, Debug)]
pub struct UndefinedBehaviour {
    /// Includes that the instruction is reached.
    pub condition: Term,
    pub reason: &'static str,
    pub span: Span,
}

/// What one side has done so far.
#[derive(Clone, Debug)]
pub struct Run {
    /// The condition under which the current instruction runs.
    pub reached: Term,
    /// In the order of execution.
    pub undefined: Vec<UndefinedBehaviour>,
    pub denormals: Denormals,
    pub(super) permissions: Vec<Permission>,
    /// The function's attributes that act as fast-math flags on all its instructions.
    pub float_promises: Vec<Attribute>,
}

impl Default for Run {
    fn default() -> Run {
        Run {
            reached: Term::TRUE,
            undefined: Vec::new(),
            denormals: Denormals::default(),
            permissions: Vec::new(),
            float_promises: Vec::new(),
        }
    }
}

/// What every part of the semantics works on. It knows nothing of memory or calls.
#[derive(Debug)]
pub struct Core {
    pub terms: Terms,
    pub layout: DataLayout,
    /// The side that is executing.
    pub side: Side,
    /// The instruction that is executing.
    pub span: Span,
    pub inputs: Vec<Input>,
    /// What holds of the inputs, whatever either side does.
    pub assumptions: Vec<Term>,
    /// Where one of these conditions holds, the encoding allows more than LLVM does: it still
    /// proves, but a counterexample may be spurious.
    pub approximations: Vec<(Term, Diagnostic)>,
    /// The facts about unknown functions that were used.
    pub facts: BTreeSet<Cow<'static, str>>,
    /// The corners of the semantics that are left out.
    pub waived: BTreeSet<Need>,
    runs: [Run; 2],
    functions: FxHashMap<String, Symbol>,
    /// The unknown functions of no arguments.
    constants: FxHashMap<String, Term>,
    pub(super) input_model: InputModel,
    pub(super) lanes: LaneState,
    /// Whether memory from outside, and the result of a call, may be undef.
    pub outside_may_be_undef: bool,
    /// Whether the target promises a `noalias` result. It could then break that by putting the
    /// pointer, or its address, where the source has poison or undef.
    pub promises_fresh_result: bool,
    /// Whether to follow which values depend on a permission such as `afn`. Proofs do; folding and
    /// the checks of single operations do not.
    pub traces_permissions: bool,
    /// The switch of each permission that is followed.
    pub(super) traced: indexmap::IndexSet<Term>,
    pub(super) fields: Fields,
    pub(super) claims: Vec<Claim>,
    pub(super) variables: Variables,
    pub(super) every_read: Vec<EveryRead>,
}

impl Core {
    pub fn new(terms: Terms, layout: DataLayout, inputs: InputModel, lanes: LaneModel) -> Core {
        Core {
            terms,
            layout,
            side: Side::Source,
            span: Span::default(),
            inputs: Vec::new(),
            assumptions: Vec::new(),
            approximations: Vec::new(),
            facts: BTreeSet::new(),
            waived: BTreeSet::new(),
            runs: Default::default(),
            functions: FxHashMap::default(),
            constants: FxHashMap::default(),
            input_model: inputs,
            lanes: LaneState::new(lanes),
            outside_may_be_undef: false,
            promises_fresh_result: false,
            traces_permissions: false,
            traced: Default::default(),
            fields: Fields::default(),
            claims: Vec::new(),
            variables: Variables::default(),
            every_read: Vec::new(),
        }
    }

    pub fn run_of(&self, side: Side) -> &Run {
        &self.runs[side as usize]
    }

    /// The run of the side that is executing.
    pub fn run(&mut self) -> &mut Run {
        &mut self.runs[self.side as usize]
    }

    /// Does `work` as `side`.
    pub fn as_side<T>(&mut self, side: Side, work: impl FnOnce(&mut Core) -> T) -> T {
        let previous = std::mem::replace(&mut self.side, side);
        let result = work(self);
        self.side = previous;
        result
    }

    /// The current instruction has undefined behaviour if `condition` holds.
    pub fn undefined_if(&mut self, condition: Term, reason: &'static str) {
        let (reached, span) = (self.run().reached, self.span);
        let condition = self.terms.and(reached, condition);
        if condition != Term::FALSE {
            self.run().undefined.push(UndefinedBehaviour { condition, reason, span });
        }
    }

    /// The condition under which `side` has undefined behaviour anywhere.
    pub fn is_undefined(&mut self, side: Side) -> Term {
        let conditions = self.runs[side as usize].undefined.iter().map(|found| found.condition);
        self.terms.any(conditions)
    }

    /// The current instruction is modelled too loosely to refute with, if `condition` holds.
    pub fn approximate_if(&mut self, condition: Term, reason: impl Into<String>) {
        let reached = self.run().reached;
        let condition = self.terms.and(reached, condition);
        if condition != Term::FALSE {
            self.approximations.push((condition, Diagnostic::new(self.span, reason)));
        }
    }

    /// The error for a construct, at the current instruction, that is not modelled.
    pub fn unsupported(&self, construct: impl std::fmt::Display) -> Unmodelled {
        Unmodelled::Unsupported(Diagnostic::new(self.span, format!("{construct} is not modelled")))
    }

    /// Fails once the time limit has passed. Every loop whose length the input decides asks this.
    pub fn check_allowance(&self) -> Encoded<()> {
        self.terms.check().map_err(Unmodelled::Stopped)
    }

    pub fn too_large(&self, message: impl Into<String>) -> Unmodelled {
        Unmodelled::TooLarge(Diagnostic::new(self.span, message))
    }

    /// The unknown function of this name, which both sides share.
    pub fn unknown_function(&mut self, name: &str) -> Symbol {
        *self.functions.entry(name.to_owned()).or_insert_with(|| self.terms.symbol(name))
    }

    /// The width of the term that holds a scalar of this type.
    pub fn scalar_width(&self, ty: &Type) -> Encoded<Width> {
        match ty {
            Type::Int(width) => Ok(Width::Fixed(*width)),
            Type::Float(kind) => Ok(Width::Fixed(kind.width())),
            Type::Other(_) if ty.float_kind().is_some() => {
                Ok(Width::Fixed(self.layout.bit_size(ty).unwrap_or_default() as u32))
            }
            Type::Ptr(space) => Ok(Width::Fixed(self.pointer_bits(*space))),
            Type::Var(var) => Ok(Width::Free(*var)),
            other => Err(self.unsupported(format!("the type `{other}`"))),
        }
    }

    pub fn fixed_width(&self, bits: Term) -> Encoded<u32> {
        self.terms.fixed_width(bits).ok_or(Unmodelled::NeedsFixedWidths)
    }

    /// `bits`, poison if an operand is or if any of `conditions` holds.
    pub fn poison_if(&mut self, bits: Term, operands: &[Scalar], conditions: &[Term]) -> Scalar {
        Scalar::computed(&mut self.terms, bits, operands, conditions)
    }

    pub fn choose_scalar(&mut self, condition: Term, then: Scalar, otherwise: Scalar) -> Scalar {
        Scalar::select(&mut self.terms, condition, then, otherwise)
    }

    /// The last value whose condition holds, or else the first. There is at least one.
    pub fn choose_value(&mut self, mut cases: Vec<(Term, Value)>) -> Encoded<Value> {
        if cases.len() == 1 {
            return Ok(cases.remove(0).1);
        }
        let reads = cases.iter().map(|(_, value)| self.read(value));
        let reads: Vec<Value> = reads.collect::<Encoded<_>>()?;
        let mut scalars = reads[0].scalars.clone();
        for ((condition, _), value) in cases.iter().zip(&reads).skip(1) {
            for (chosen, &scalar) in scalars.iter_mut().zip(&value.scalars) {
                *chosen = self.choose_scalar(*condition, scalar, *chosen);
            }
        }
        Ok(Value::derived(reads[0].ty.clone(), scalars, &reads))
    }

    /// The same for a condition that is not about the current instruction: no counterexample may have
    /// it hold, whichever instructions run.
    pub fn doubt(&mut self, condition: Term, reason: &str) {
        if condition != Term::FALSE {
            self.approximations.push((condition, Diagnostic::new(self.span, reason)));
        }
    }

    /// Does `work` as if the current instruction ran only where `condition` holds.
    pub(super) fn only_if<T>(&mut self, condition: Term, work: impl FnOnce(&mut Core) -> T) -> T {
        let outer = self.run().reached;
        self.run().reached = self.terms.and(outer, condition);
        let result = work(self);
        self.run().reached = outer;
        result
    }

    /// The value of an unknown function, which both sides share.
    pub(super) fn unknown(&mut self, name: &str, arguments: &[Term], sort: Sort) -> Term {
        if arguments.is_empty() {
            return *self
                .constants
                .entry(name.to_owned())
                .or_insert_with(|| self.terms.var(name, sort));
        }
        let symbol = self.unknown_function(name);
        self.terms.apply(symbol, arguments, sort)
    }

    /// A Boolean that selects a variant of the model for the whole query.
    pub(super) fn switch(&mut self, name: &str) -> Term {
        self.unknown(name, &[], Sort::Bool)
    }
}
