//! Turns an encoded source and target into one query, and its answer into a decision.

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::source_choices;
use super::{Mismatch, Obligations, Witness};
use crate::ir::{Diagnostic, WidthSet};
use crate::semantics::{Machine, Resolution, Side, Value};
use crate::solve::{
    self, Answer, Budget, Choice, Coverage, Method, Query, Stop, WidthAnswer, WidthSpace,
};
use crate::term::{Model, Term, TermOp, WidthAssignment};

/// The part of the remaining budget for finding the best reason for an `unsupported`.
const REASON_SHARE: f64 = 0.02;
/// How many of its candidates are tried for a choice that lasts.
const LASTING_PICKS: usize = 3;

pub enum Decision<'a> {
    Proved(Coverage, Method),
    Refuted(Witness<'a>),
    /// There is a model, but it sees too few lanes to be a counterexample.
    Suspected,
    /// What is not modelled stands in the way of either answer.
    Unsupported(Diagnostic),
    /// With the widths that were proved.
    Unknown(Stop, WidthSet),
}

/// The question whether a target refines its source. Its terms have no placeholders left.
#[derive(Debug)]
pub struct Refinement {
    pub machine: Machine,
    /// The free widths, if there are any.
    pub(super) space: Option<WidthSpace>,
    pub(super) resolution: Resolution,
    pub(super) choices: Vec<Choice>,
    pub(super) violations: Vec<(Mismatch, Term)>,
    pub(super) read_twice: Vec<[Value; 2]>,
    /// What is assumed of the inputs holds.
    pub assumed: Term,
    /// That, and the source has no undefined behaviour.
    pub source_defined: Term,
    /// That, and the target fails to refine the source.
    pub violated: Term,
    /// The choices that the source makes for good, where a value is read twice.
    lasting: Vec<Term>,
    approximations: Vec<(Term, Diagnostic)>,
    unearned_permission: Option<Diagnostic>,
    has_symbolic_lanes: bool,
    /// A limit on the search for a counterexample, once an approximation has ruled a proof out.
    pub most_steps_to_refute: Option<u64>,
}

impl Refinement {
    pub fn new(
        mut machine: Machine,
        obligations: Obligations,
        space: Option<WidthSpace>,
    ) -> Refinement {
        let Obligations { mut violations, observed, symbolic_lanes, read_twice, lasting } =
            obligations;
        machine.end_tracing();
        let unearned_permission = machine.unearned_permission();
        violations.insert(0, (Mismatch::UndefinedBehaviour, machine.is_undefined(Side::Target)));
        let assumed = machine.core.terms.all(machine.core.assumptions.clone());
        let source_undefined = machine.is_undefined(Side::Source);
        let mut roots = vec![assumed, source_undefined];
        roots.extend(violations.iter().map(|(_, condition)| *condition));

        let mut resolution = machine.resolve(&roots);
        let analysed = machine.terms.substitute(&[assumed], &resolution.analyses)[0];
        roots[0] = analysed;
        roots.extend(machine.approximations.iter().map(|(condition, _)| *condition));
        let mut choices = source_choices(&mut machine, &roots, &observed, &resolution);
        let candidates: Vec<Term> =
            choices.iter().flat_map(|(choice, _)| choice.candidates.clone()).collect();
        let mut candidates = machine.terms.substitute(&candidates, &resolution.reads).into_iter();
        for slot in choices.iter_mut().flat_map(|(choice, _)| &mut choice.candidates) {
            *slot = candidates.next().unwrap_or(*slot);
        }

        // The source would otherwise get to choose a scalar differently for each symbolic lane.
        let symbolic_lanes = machine.terms.substitute(&symbolic_lanes, &resolution.reads);
        let seen: FxHashSet<Term> = machine.terms.cone(&symbolic_lanes).into_iter().collect();
        let (fixed, choices): (Vec<_>, Vec<_>) = choices
            .into_iter()
            .partition(|(choice, own_lane)| !own_lane && seen.contains(&choice.var));
        let fixed: FxHashMap<Term, Term> =
            fixed.iter().map(|(choice, _)| (choice.var, choice.candidates[0])).collect();

        let mut settle = |terms: &[Term]| {
            let resolved = machine.terms.substitute(terms, &resolution.reads);
            machine.terms.substitute(&resolved, &fixed)
        };
        let mut roots = settle(&roots).into_iter();
        let mut next = || roots.next().unwrap_or(Term::TRUE);
        let (assumed, source_undefined) = (next(), next());
        violations.iter_mut().for_each(|(_, condition)| *condition = next());
        let mut approximations = machine.approximations.clone();
        approximations.iter_mut().for_each(|(condition, _)| *condition = next());
        resolution.picks.clear();

        let source_defined = machine.terms.and_not(assumed, source_undefined);
        let differs = machine.terms.any(violations.iter().map(|(_, condition)| *condition));
        let violated = machine.terms.and(source_defined, differs);
        Refinement {
            has_symbolic_lanes: machine.has_symbolic_length(),
            machine,
            space: space.filter(|space| !space.variables.is_empty()),
            resolution,
            choices: choices.into_iter().map(|(choice, _)| choice).collect(),
            violations,
            read_twice,
            lasting,
            assumed,
            source_defined,
            violated,
            approximations,
            unearned_permission,
            most_steps_to_refute: None,
        }
    }

    /// Is `formula` true for some inputs, whatever the source chooses?
    pub fn query(&self, formula: Term) -> Query {
        let mut choices = self.choices.clone();
        if !choices.is_empty() {
            let live: FxHashSet<Term> = self.machine.terms.cone(&[formula]).into_iter().collect();
            choices.retain(|choice| live.contains(&choice.var));
        }
        Query { formula, choices }
    }

    /// Answers [`Refinement::query`] for every width.
    pub fn ask(&mut self, formula: Term, budget: &Budget) -> WidthAnswer {
        let query = self.query(formula);
        match &self.space {
            Some(space) => solve::solve_widths(&mut self.machine.terms, &query, space, budget),
            None => match solve::solve(&mut self.machine.terms, &query, budget) {
                Answer::Sat(model, method) => WidthAnswer::Sat(model, method),
                Answer::Unsat(method) => WidthAnswer::Unsat(Coverage::Fixed, method),
                Answer::Unknown(stop) => WidthAnswer::Unknown(stop, WidthSet::default()),
            },
        }
    }

    /// [`Refinement::query`] at one assignment of the free widths.
    pub fn query_at(&mut self, formula: Term, widths: &WidthAssignment) -> Query {
        let mut query = self.query(formula);
        if !widths.is_empty() {
            let terms = &mut self.machine.terms;
            query.formula = terms.instantiate(&[formula], widths)[0];
            for choice in &mut query.choices {
                choice.var = terms.instantiate(&[choice.var], widths)[0];
                choice.candidates = terms.instantiate(&choice.candidates, widths);
            }
        }
        query
    }

    /// `violated`, with no approximation in play.
    pub fn exactly_violated(&mut self) -> Term {
        let approximate =
            self.machine.terms.any(self.approximations.iter().map(|(condition, _)| *condition));
        self.machine.terms.and_not(self.violated, approximate)
    }

    /// A counterexample in which such an input is undef holds whatever the source picks, so also if
    /// it picks the target's read. The input can then just as well be that value.
    fn leave_out_harmless_undef(&mut self) {
        let flags = self.resolution.harmless_undef.iter().map(|&flag| (flag, Term::FALSE));
        let flags: FxHashMap<Term, Term> = flags.collect();
        if flags.is_empty() {
            return;
        }
        let conditions = self.approximations.iter_mut().map(|(condition, _)| condition);
        let mut slots: Vec<&mut Term> = conditions.chain([&mut self.violated]).collect();
        let formulas: Vec<Term> = slots.iter().map(|slot| **slot).collect();
        for (slot, plain) in slots.iter_mut().zip(self.machine.terms.substitute(&formulas, &flags))
        {
            **slot = plain;
        }
    }

    pub fn decide(&mut self, budget: &Budget) -> Decision<'_> {
        self.leave_out_harmless_undef();
        let (mut model, mut method) = match self.ask(self.violated, budget) {
            WidthAnswer::Sat(..) if self.has_symbolic_lanes => return Decision::Suspected,
            WidthAnswer::Sat(model, method) => (model, method),
            WidthAnswer::Unsat(coverage, method) => {
                return match self.unearned_permission.clone() {
                    Some(reason) => Decision::Unsupported(reason),
                    None => self.for_any_number_of_reads(coverage, method, budget),
                };
            }
            WidthAnswer::Unknown(stop, _)
                if self.unearned_permission.is_some() || !self.lasting.is_empty() =>
            {
                return Decision::Unknown(stop, WidthSet::default());
            }
            WidthAnswer::Unknown(stop, proved) => return Decision::Unknown(stop, proved),
        };
        let exact = self.exactly_violated();
        if exact != self.violated {
            match self.ask(
                exact,
                &self.most_steps_to_refute.map_or(budget.clone(), |it| budget.capped(it)),
            ) {
                WidthAnswer::Sat(exact_model, exact_method) => {
                    (model, method) = (exact_model, exact_method)
                }
                _ => return Decision::Unsupported(self.telling_approximation(model, budget)),
            }
        }
        let model = self.simplest(exact, model, budget);
        let one_read_suffices = self.read_twice.is_empty() || {
            let at_first_read = self.violations.iter().filter(|(kind, _)| *kind != Mismatch::Undef);
            let differs = self.machine.terms.any(at_first_read.map(|(_, condition)| *condition));
            self.holds_for_every_choice(differs, &model, budget)
        };
        match Witness::replay(self, exact, model, method) {
            Some(witness) if !one_read_suffices && witness.differing_reads().is_some() => {
                Decision::Refuted(witness.of_kind(Mismatch::Undef))
            }
            Some(witness) => Decision::Refuted(witness),
            None => {
                let stop =
                    Stop::Failed("internal error: its counterexample does not replay".into());
                Decision::Unknown(stop, WidthSet::default())
            }
        }
    }

    /// Two reads match, but the source may have needed to see both to make a lasting choice. If it
    /// can choose on seeing the first alone, any number of further reads match.
    fn for_any_number_of_reads(
        &mut self,
        coverage: Coverage,
        method: Method,
        budget: &Budget,
    ) -> Decision<'static> {
        if self.lasting.is_empty() {
            return Decision::Proved(coverage, method);
        }
        let second: Vec<Term> =
            self.read_twice.iter().flat_map(|[_, second]| second.reads.clone()).collect();
        let terms = &mut self.machine.terms;
        let [lasting, second] =
            [&self.lasting, &second].map(|reads| terms.substitute(reads, &self.resolution.reads));
        let made_of: FxHashSet<Term> = terms.cone(&lasting).into_iter().collect();
        let mut choices = self.choices.clone();
        choices.retain(|choice| made_of.contains(&choice.var));
        // The read of a parameter is its own variable under a condition.
        let own_variable =
            |&read: &Term| terms.operands(read, TermOp::Ite).map_or(read, |[_, own, _]| own);
        let second: FxHashSet<Term> = second.iter().map(own_variable).collect();
        for rank in 0..LASTING_PICKS {
            let pick =
                |it: &Choice| (it.var, *it.candidates.get(rank).unwrap_or(&it.candidates[0]));
            let (picks, terms) = (choices.iter().map(pick).collect(), &mut self.machine.terms);
            let picked = terms.substitute(&lasting, &picks);
            if terms.cone(&picked).iter().any(|term| second.contains(term)) {
                continue;
            }
            let violated = terms.substitute(&[self.violated], &picks)[0];
            match self.ask(violated, budget) {
                WidthAnswer::Unsat(coverage, method) => return Decision::Proved(coverage, method),
                WidthAnswer::Unknown(stop, proved) => return Decision::Unknown(stop, proved),
                WidthAnswer::Sat(..) => {}
            }
        }
        let reason = "two reads of an undef result match, but more than two are not modelled here";
        Decision::Unsupported(Diagnostic::new(self.machine.span, reason))
    }

    /// Of several approximations that a mismatch meets, some are there by chance. The one to name
    /// is one that the mismatch needs.
    fn telling_approximation(&mut self, mut model: Model, budget: &Budget) -> Diagnostic {
        let (mut violated, budget) = (self.violated, budget.share(REASON_SHARE));
        loop {
            let mut in_play =
                self.approximations.iter().filter(|it| self.machine.terms.holds(it.0, &model));
            let (condition, reason) = in_play.next().unwrap_or(&self.approximations[0]).clone();
            if in_play.all(|other| other.1.message == reason.message) {
                return reason;
            }
            violated = self.machine.terms.and_not(violated, condition);
            match self.ask(violated, &budget) {
                WidthAnswer::Sat(other, _) => model = other,
                _ => return reason,
            }
        }
    }
}
