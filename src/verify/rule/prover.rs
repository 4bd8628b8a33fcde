//! Decides each setting of a rule, and sums the answers up.
//!
//! A setting is first encoded once for all widths and vector lengths. Where an operation needs to
//! know one of them, they are enumerated.

use std::mem::replace;
use std::ops::ControlFlow::{self, Break, Continue};

use super::encode::Trace;
use super::instances::common;
use super::scripts::add_scripts;
use super::setting::{MAX_SETTINGS, classes};
use super::stored::counterexample;
use super::{Encoder, Setting};
use crate::ir::{Diagnostic, WidthSet};
use crate::rule::Rule;
use crate::semantics::{LaneModel, Unmodelled};
use crate::solve::{Budget, Coverage, Method, Stop, WidthAnswer, WidthSpace};
use crate::term::{Simplification, Term, Terms, WidthAssignment};
use crate::verify::{
    Assumptions, Counterexample, Decision, Options, Outcome, Refinement, SmtScript, Verdict,
};

/// The values of `vscale` and of lane variables at which a counterexample is looked for.
const LENGTHS: [u32; 8] = [1, 2, 3, 4, 8, 16, 32, 64];
/// Each lane of a shuffle by a variable may come from any other, so the query grows with the square.
const LENGTHS_WITH_OPEN_MASK: [u32; 4] = [1, 2, 3, 4];

/// The widths that are enumerated when none are listed, and those for a rule that needs wider ones.
const DEFAULT_WIDTHS: &str = "1-64";
const WIDER_WIDTHS: &str = "1-129,256";

/// The part of the remaining budget for finding inputs that the rule applies to.
const APPLICABILITY_SHARE: f64 = 0.25;

/// The part for a proof of all widths, where a list of widths needs a search of its own.
const ALL_WIDTHS_SHARE: f64 = 0.3;

/// How far a rule is known to apply to anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Applicability {
    NoTypes,
    NoConstants,
    SourceNeverDefined,
    /// Or the search for inputs gave up.
    Applies,
}

struct Prover<'a> {
    rule: &'a Rule,
    options: &'a Options,
    coverage: Coverage,
    method: Option<Method>,
    applicability: Applicability,
    /// The first reason why the rule is not proved, short of a counterexample.
    undecided: Option<(Verdict, Diagnostic)>,
    assumptions: Assumptions,
    scripts: Vec<SmtScript>,
}

/// Breaks with a counterexample.
type Search = ControlFlow<Box<(Counterexample, Method)>>;

/// A vacuous outcome has a coverage here: the widths at which the rule says nothing wrong.
pub(super) fn prove(
    rule: &Rule,
    settings: &[Setting],
    options: &Options,
    budget: &Budget,
) -> Outcome {
    if settings.len() > MAX_SETTINGS {
        let reason =
            format!("the rule has more than {MAX_SETTINGS} combinations of types and flags");
        return Outcome::because(Verdict::Unknown, Diagnostic::new(rule.span, reason));
    }
    let mut prover = Prover {
        rule,
        options,
        coverage: Coverage::Fixed,
        method: None,
        applicability: Applicability::NoTypes,
        undecided: None,
        assumptions: Assumptions::default(),
        scripts: Vec::new(),
    };
    let search = settings.iter().zip(1..).try_for_each(|(setting, count)| {
        // A hard setting leaves a little time, since a later one may have a counterexample.
        let share = budget.share(if count < settings.len() { 0.9 } else { 1.0 });
        prover.decide_with_derived_widths(setting, &share)
    });
    let outcome = prover.outcome(search);
    let Err(overrun) = budget.allowance().check() else { return outcome };
    // Some loop may have ended early. The widths of an `unknown` were proved before that.
    let coverage = outcome.coverage.filter(|_| outcome.verdict == Verdict::Unknown);
    let reason = Diagnostic::new(rule.span, Stop::from(overrun).to_string());
    Outcome { coverage, ..Outcome::because(Verdict::Unknown, reason) }
}

/// Gives a list to a space that has none. Returns whether it needs the wider one.
fn list_widths(space: &mut WidthSpace, terms: &Terms) -> bool {
    if space.listed.is_some() {
        return false;
    }
    space.listed = DEFAULT_WIDTHS.parse().ok();
    let needs_wider = space.assignments(terms).next().is_none();
    if needs_wider {
        space.listed = WIDER_WIDTHS.parse().ok();
    }
    needs_wider
}

fn greatest(space: &WidthSpace, widths: &WidthAssignment) -> u32 {
    space.variables.iter().filter_map(|var| widths.get(var)).copied().max().unwrap_or(0)
}

impl Prover<'_> {
    fn outcome(self, search: Search) -> Outcome {
        let Prover { rule, coverage, method, assumptions, scripts, .. } = self;
        let at_precondition = |message| {
            Diagnostic::new(rule.precondition.as_ref().map_or(rule.span, |pre| pre.span), message)
        };
        let vacuous = |reason| Outcome {
            coverage: Some(coverage.clone()),
            ..Outcome::because(Verdict::Vacuous, reason)
        };
        let outcome = match (search, self.undecided, self.applicability) {
            (Break(found), ..) => Outcome {
                counterexample: Some(found.0),
                method: Some(found.1),
                ..Outcome::new(Verdict::Refuted)
            },
            (_, Some((verdict, reason)), _) => {
                let is_partial =
                    matches!(&coverage, Coverage::Widths(proved) if !proved.is_empty());
                let coverage = (verdict == Verdict::Unknown && is_partial).then_some(coverage);
                Outcome { coverage, ..Outcome::because(verdict, reason) }
            }
            (.., Applicability::NoTypes) => {
                vacuous(Diagnostic::new(rule.span, "no types fit the rule at these widths"))
            }
            (.., Applicability::NoConstants) => {
                vacuous(at_precondition("nothing satisfies the precondition at these widths"))
            }
            (.., applicability) => {
                let never_defined =
                    Diagnostic::new(rule.span, "the source always has undefined behaviour");
                let warnings =
                    (applicability == Applicability::SourceNeverDefined).then_some(never_defined);
                Outcome {
                    coverage: Some(coverage),
                    method,
                    warnings: Vec::from_iter(warnings),
                    ..Outcome::new(Verdict::Proved)
                }
            }
        };
        Outcome { assumptions, scripts, ..outcome }
    }

    fn cover(&mut self, coverage: Coverage) {
        self.coverage = common(&self.coverage, coverage);
    }

    fn give_up(&mut self, verdict: Verdict, reason: Diagnostic) {
        self.cover(Coverage::Widths(WidthSet::default()));
        self.undecided.get_or_insert((verdict, reason));
    }

    fn stop(&mut self, stop: &Stop, proved: WidthSet) {
        self.cover(Coverage::Widths(proved));
        self.undecided
            .get_or_insert((Verdict::Unknown, Diagnostic::new(self.rule.span, stop.to_string())));
    }

    /// The solvers take a derived width for one more free one. That will do for a proof of all
    /// widths, but a list must bound only the widths that it is derived from.
    fn decide_with_derived_widths(&mut self, setting: &Setting, budget: &Budget) -> Search {
        let rule = self.rule;
        if !classes(rule).any(|(var, _)| rule.types.is_derived(var)) {
            return self.decide(setting, budget);
        }
        let mut terms = Terms::default();
        terms.limit(budget.allowance());
        let mut space =
            setting.independent_width_space(rule, &mut terms, self.options.widths.as_ref());
        if space.variables.is_empty() {
            return self.decide(setting, budget);
        }
        let (coverage, undecided) =
            (replace(&mut self.coverage, Coverage::Fixed), self.undecided.take());
        self.decide(setting, &budget.share(ALL_WIDTHS_SHARE))?;
        let is_general = self.coverage == Coverage::All && self.undecided.is_none();
        (self.coverage, self.undecided) = (coverage, undecided);
        if is_general {
            self.cover(Coverage::All);
            return Continue(());
        }
        list_widths(&mut space, &terms);
        self.decide_each_width(setting, &space, &terms, budget)
    }

    fn decide(&mut self, setting: &Setting, budget: &Budget) -> Search {
        if let Err(overrun) = budget.allowance().check() {
            self.stop(&overrun.into(), WidthSet::default());
            return Continue(());
        }
        let mut terms = Terms::default();
        terms.limit(budget.allowance());
        let (mut options, mut setting) = (self.options.clone(), setting.clone());
        self.rule.types.derive(&mut setting.typing);
        let mut space = setting.width_space(self.rule, &mut terms, options.widths.as_ref());
        if list_widths(&mut space, &terms) {
            options.widths = space.listed.clone();
        }
        if space.assignments(&terms).next().is_none() {
            if !space.variables.is_empty() {
                self.cover(Coverage::Widths(space.listed.unwrap_or_default()));
            }
            return Continue(());
        }
        if space.variables.is_empty() {
            self.rule.types.complete(&mut setting.typing);
        }
        let encoder = Encoder::new(self.rule, &setting, &options, Simplification::Local);
        match encoder.encode(&options, budget) {
            Ok((refinement, trace)) => self.solve(&setting, refinement, &trace, budget),
            Err(Unmodelled::NeedsFixedWidths) if !space.variables.is_empty() => {
                self.decide_each_width(&setting, &space, &terms, budget)
            }
            Err(Unmodelled::NeedsLaneCount) if setting.lanes == LaneModel::Symbolic => {
                self.search_lengths(&setting, budget)
            }
            Err(Unmodelled::Unsupported(reason)) => {
                self.give_up(Verdict::Unsupported, reason);
                Continue(())
            }
            Err(Unmodelled::Stopped(overrun)) => {
                self.stop(&overrun.into(), WidthSet::default());
                Continue(())
            }
            Err(Unmodelled::TooLarge(reason)) => {
                self.give_up(Verdict::Unknown, reason);
                self.search_without_undef(&setting, budget)
            }
            Err(Unmodelled::NeedsFixedWidths | Unmodelled::NeedsLaneCount) => {
                let reason =
                    Diagnostic::new(self.rule.span, "the rule has a type whose size is not known");
                self.give_up(Verdict::Unsupported, reason);
                Continue(())
            }
        }
    }

    fn solve(
        &mut self,
        setting: &Setting,
        mut refinement: Refinement,
        trace: &Trace,
        budget: &Budget,
    ) -> Search {
        self.assumptions.facts.extend(refinement.machine.facts.iter().map(|fact| fact.to_string()));
        if self.options.emit_smt {
            add_scripts(&mut self.scripts, self.rule, setting, self.options, budget);
        }
        match refinement.decide(budget) {
            Decision::Refuted(witness) => {
                return Break(Box::new((
                    counterexample(self.rule, setting, &witness, trace),
                    witness.method,
                )));
            }
            Decision::Suspected => return self.search_lengths(setting, budget),
            Decision::Unsupported(reason) => self.give_up(Verdict::Unsupported, reason),
            Decision::Unknown(stop, proved) => self.stop(&stop, proved),
            Decision::Proved(coverage, method) => {
                self.cover(coverage);
                self.method = self.method.max(Some(method));
                if self.applicability != Applicability::Applies {
                    let found = applicability(&mut refinement, &budget.share(APPLICABILITY_SHARE));
                    self.applicability = self.applicability.max(found);
                }
            }
        }
        Continue(())
    }

    fn decide_each_width(
        &mut self,
        setting: &Setting,
        space: &WidthSpace,
        terms: &Terms,
        budget: &Budget,
    ) -> Search {
        let listed = space.listed.clone().unwrap_or_default();
        // An answer at one assignment says nothing of the others, so coverage is counted here.
        let coverage = self.coverage.clone();
        let undecided = self.undecided.take();
        let mut proved_below = u32::MAX;
        // The assignments come by their greatest width, so all below this one have been seen.
        let mut reached = 0;
        for widths in space.assignments(terms) {
            let widths = match widths {
                Ok(widths) => widths,
                Err(overrun) => {
                    self.stop(&overrun.into(), WidthSet::default());
                    proved_below = proved_below.min(reached);
                    break;
                }
            };
            reached = greatest(space, &widths);
            match budget.check() {
                Ok(()) => self.decide(&setting.at_widths(&widths), budget)?,
                Err(stop) => self.stop(&stop, WidthSet::default()),
            }
            if self.undecided.is_some() {
                proved_below = proved_below.min(reached);
                if budget.check().is_err()
                    || matches!(self.undecided, Some((Verdict::Unsupported, _)))
                {
                    break;
                }
            }
        }
        self.undecided = undecided.or(self.undecided.take());
        self.coverage = coverage;
        self.cover(Coverage::Widths(listed.iter().filter(|&width| width < proved_below).collect()));
        Continue(())
    }

    /// No proof for every length was found, so the best that is left is a counterexample.
    fn search_lengths(&mut self, setting: &Setting, budget: &Budget) -> Search {
        let has_open_mask = self.rule.node_ids().any(|id| self.rule.is_mask_variable(id));
        let lengths = if has_open_mask { &LENGTHS_WITH_OPEN_MASK[..] } else { &LENGTHS };
        for &length in lengths {
            self.decide(&setting.at_length(self.rule, length), budget)?;
            if self.undecided.is_some() {
                self.cover(Coverage::Widths(WidthSet::default()));
                return Continue(());
            }
        }
        let lengths = Vec::from_iter(lengths.iter().map(u32::to_string)).join(", ");
        let reason = format!(
            "there is no proof for every vector length, and no counterexample at {lengths}"
        );
        self.give_up(Verdict::Bounded, Diagnostic::new(self.rule.span, reason));
        Continue(())
    }

    /// A counterexample needs no undef to be one.
    fn search_without_undef(&mut self, setting: &Setting, budget: &Budget) -> Search {
        let options = Options { undef_inputs: false, ..self.options.clone() };
        let encoder = Encoder::new(self.rule, setting, &options, Simplification::Local);
        match encoder.encode(&options, budget) {
            Ok((refinement, trace)) if !refinement.machine.has_symbolic_length() => {
                self.solve(setting, refinement, &trace, budget)
            }
            _ => Continue(()),
        }
    }
}

/// Poison satisfies every analysis, so only plain inputs count.
fn applicability(refinement: &mut Refinement, budget: &Budget) -> Applicability {
    let (undef, poison) = refinement.exotic_inputs();
    let plain = [undef, poison].concat();
    let (assumed, source_defined) = (refinement.assumed, refinement.source_defined);
    let mut is_possible = |condition: Term| {
        let condition = refinement.with_plain_inputs(condition, &plain);
        condition == Term::TRUE
            || !matches!(refinement.ask(condition, budget), WidthAnswer::Unsat(..))
    };
    if is_possible(source_defined) {
        Applicability::Applies
    } else if is_possible(assumed) {
        Applicability::SourceNeverDefined
    } else {
        Applicability::NoConstants
    }
}
