//! Runs both functions on one machine, and states what must agree.

use super::callers::may_rely_on_callers;
use super::run::{Bound, Execution, Runner};
use super::trial::Trial;
use super::{Failure, Pair};
use crate::ir::{Attr, AttributeArgument, Diagnostic, Function, Op, Span};
use crate::semantics::{
    Aspect, Difference, Encoded, InputModel, LaneModel, Library, Machine, Side, Value,
};
use crate::solve::Budget;
use crate::term::{Simplification, Term, Terms};
use crate::verify::{Executed, Mismatch, Obligations, Refinement};

/// What may vary between the encodings of one pair.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub inputs: InputModel,
    pub undef_from_outside: bool,
    pub lanes: LaneModel,
    pub bounds: [Bound; 2],
    pub simplification: Simplification,
    pub trial: Option<Trial>,
    /// See [`Library::depth`].
    pub library_depth: Option<u32>,
}

/// What is needed to read an answer.
pub(super) struct Trace {
    pub arguments: Vec<Value>,
    pub steps: [Vec<Executed>; 2],
    pub results: (Value, Value),
    pub returned: [Term; 2],
    pub differences: Vec<Difference>,
    /// When a loop passes its bound, and which.
    pub cuts: Vec<(Term, Side, Span)>,
    /// What is not modelled in the source. Any other such reason lies in the target.
    pub source_reasons: Vec<Diagnostic>,
}

/// The least and the greatest `vscale` that a function allows.
pub(super) fn vscale_range(function: &Function) -> Option<(u64, Option<u64>)> {
    let Some(AttributeArgument::Integers(bounds)) =
        function.attributes.function.get(Attr::VScaleRange)
    else {
        return None;
    };
    Some((*bounds.first()?, bounds.last().copied().filter(|&most| most > 0)))
}

impl Obligations {
    /// Adds what calls, exits and memory must satisfy, once both sides have run. Returns each
    /// difference, with the reads that are compared.
    pub fn compare_effects(&mut self, machine: &mut Machine) -> Encoded<Vec<Difference>> {
        let mut differences = machine.differences()?;
        let kind = |aspect| match aspect {
            Aspect::Memory(_) | Aspect::Provenance(_) | Aspect::Lifetime(_) => Mismatch::Memory,
            _ => Mismatch::Effects,
        };
        for difference in &mut differences {
            match difference {
                Difference::Fact { condition, aspect } => self.forbid(kind(*aspect), *condition),
                Difference::Values { guard, source, target, aspect } => {
                    (*source, *target) =
                        self.compare(machine, *guard, (source, target), Some(kind(*aspect)))?;
                }
            }
        }
        Ok(differences)
    }
}

impl Pair<'_> {
    fn machine(&self, setting: Setting, budget: &Budget) -> Machine {
        let (terms, layout) =
            (Terms::new(setting.simplification), self.sides[0].module.layout.clone());
        let mut machine = Machine::new(terms, layout, setting.inputs, setting.lanes);
        machine.terms.limit(budget.allowance());
        machine.traces_permissions = true;
        machine.waived.clone_from(&self.options.waived);
        machine.calls.library =
            Library { definitions: self.options.definitions.clone(), depth: setting.library_depth };
        machine.outside_may_be_undef = setting.undef_from_outside;
        machine
    }

    /// A machine on which only the source has run.
    pub(super) fn encode_source(&self, setting: Setting, budget: &Budget) -> Encoded<Machine> {
        let (mut machine, function) = (self.machine(setting, budget), self.sides[0].function);
        let survey = machine.survey(self.sides, &self.flows)?;
        let arguments = machine.arguments(function, &survey)?;
        let subject = (function, &self.flows[0], &survey);
        Runner::run(&mut machine, subject, &arguments, setting.bounds[0], budget)?;
        Ok(machine)
    }

    /// An execution that passes the bound of a loop is taken to end there.
    pub(super) fn encode(
        &self,
        setting: Setting,
        budget: &Budget,
    ) -> Result<(Machine, Obligations, Trace), Failure> {
        let mut machine = self.machine(setting, budget);
        match self.run_both(&mut machine, setting, budget) {
            Ok((obligations, trace)) => Ok((machine, obligations, trace)),
            Err(cause) => Err(Failure { cause, side: machine.side }),
        }
    }

    /// The question whether the target refines the source, on the executions within the bounds.
    pub(super) fn refinement(
        &self,
        setting: Setting,
        budget: &Budget,
    ) -> Result<(Refinement, Trace), Failure> {
        let (mut machine, obligations, trace) = self.encode(setting, budget)?;
        for &(cut, ..) in &trace.cuts {
            let within = machine.terms.not(cut);
            machine.assumptions.push(within);
        }
        let refinement = Refinement::new(machine, obligations, None);
        refinement
            .machine
            .check_allowance()
            .map_err(|cause| Failure { cause, side: Side::Source })?;
        Ok((refinement, trace))
    }

    fn run_both(
        &self,
        machine: &mut Machine,
        setting: Setting,
        budget: &Budget,
    ) -> Encoded<(Obligations, Trace)> {
        let survey = machine.survey(self.sides, &self.flows)?;
        let mut arguments = machine.arguments(self.sides[0].function, &survey)?;
        if let Some(trial) = setting.trial {
            self.pin(machine, trial, &mut arguments);
        }
        let mut cuts = Vec::new();
        let mut run = |machine: &mut Machine, side: Side| -> Encoded<Execution> {
            machine.side = side;
            let index = side as usize;
            let subject = (self.sides[index].function, &self.flows[index], &survey);
            let execution =
                Runner::run(machine, subject, &arguments, setting.bounds[index], budget)?;
            cuts.extend(execution.cuts.iter().map(|&(cut, span)| (cut, side, span)));
            Ok(execution)
        };
        let source = run(machine, Side::Source)?;
        let first_of_target = machine.approximations.len();
        let target = run(machine, Side::Target)?;
        let of_target = first_of_target..machine.approximations.len();
        self.limit_vscale(machine, self.has_scalable_types());

        (machine.side, machine.span) = (Side::Source, self.sides[0].function.span);
        if may_rely_on_callers(self.sides) {
            machine
                .doubt(Term::TRUE, "what the callers of an internal function do is not modelled");
        }
        let returned = Side::BOTH.map(|side| machine.run_of(side).reached);
        let mut obligations = Obligations::default();
        // A branch on what the source chooses could follow an address that only the target looks at.
        if machine.promises_fresh_result && machine.source_chooses() {
            machine.doubt(
                Term::TRUE,
                "a promise about a pointer is not modelled beside a free choice",
            );
            obligations.forbid(Mismatch::Effects, Term::TRUE);
        }
        if self.may_recurse_under_new_progress() {
            machine
                .doubt(Term::TRUE, "`mustprogress` on a function that may recurse is not modelled");
            obligations.forbid(Mismatch::Effects, Term::TRUE);
        }
        // The gate lets layouts differ only in the alignment of functions.
        let [old, new] = self.sides.map(|side| &side.module.layout);
        if old != new {
            machine.doubt(Term::TRUE, "a change in the alignment of functions is not modelled");
        }
        let differences = obligations.compare_effects(machine)?;
        let both_return = machine.terms.all(returned);
        let results =
            obligations.compare(machine, both_return, (&source.result, &target.result), None)?;
        let reasons = machine.approximations.iter().enumerate();
        let source_reasons = reasons.filter(|(index, _)| !of_target.contains(index));
        let source_reasons = source_reasons.map(|(_, (_, reason))| reason.clone()).collect();
        let steps = [source.steps, target.steps];
        Ok((
            obligations,
            Trace { arguments, steps, results, returned, differences, cuts, source_reasons },
        ))
    }

    /// `mustprogress` lets a function hang in a callee that lacks it, but not in a cycle of calls
    /// whose functions all have it. Any call may lead back to the function.
    fn may_recurse_under_new_progress(&self) -> bool {
        let [source, target] = self.sides.map(|side| &side.function.attributes.function);
        let mut instructions = self.sides[1].function.instructions.iter();
        target.has(Attr::MustProgress)
            && !source.has(Attr::MustProgress)
            && !target.has_any(&[Attr::WillReturn, Attr::NoRecurse])
            && instructions.any(|instruction| matches!(instruction.op, Op::Call(_)))
    }

    /// The source's `vscale_range` is assumed, and the target's must follow from it.
    pub(super) fn limit_vscale(&self, machine: &mut Machine, is_needed: bool) {
        let ranges = self.sides.map(|side| vscale_range(side.function));
        if !machine.has_symbolic_length()
            && !is_needed
            && (ranges[1].is_none() || ranges[0] == ranges[1])
        {
            return;
        }
        let vscale = machine.vscale();
        let [source, target] = ranges.map(|range| {
            let Some((least, most)) = range else { return Term::TRUE };
            let terms = &mut machine.terms;
            let [one, least, most] =
                [1, least, most.unwrap_or(u64::MAX)].map(|n| terms.int_like(vscale, n.into()));
            let below = terms.sub(vscale, one);
            let shared_bits = terms.and(vscale, below);
            let facts =
                [terms.eq_int(shared_bits, 0), terms.ule(least, vscale), terms.ule(vscale, most)];
            terms.all(facts)
        });
        machine.assumptions.push(source);
        if source != target {
            let (is_outside, returned) = (machine.terms.not(target), machine.run().reached);
            (machine.span, machine.run().reached) = (self.sides[1].function.span, Term::TRUE);
            machine.undefined_if(is_outside, "`vscale` is outside the function's `vscale_range`");
            machine.run().reached = returned;
        }
    }
}
