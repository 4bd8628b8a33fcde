//! Decides a pair by running both functions whole, at growing bounds and at each `vscale`.

use super::encode::{Setting, Trace, vscale_range};
use super::explain::{self, describe_blocks, explain_effects};
use super::lower::{Reading, Weakened, is_unordered, lower, shared_kind};
use super::relevance::mark_idle_steps;
use super::{DEFAULT_BOUNDS, Failure, Pair, QUICK_STEPS, Unroll, Validation};
use crate::ir::{Attr, Attributes, Diagnostic};
use crate::semantics::{Definition, InputModel, LaneModel, Side, UndefModel, Unmodelled};
use crate::solve::{self, Answer, Budget, Method, Query};
use crate::term::Model;
use crate::verify::{
    Assumptions, Counterexample, Decision, Mismatch, Obligations, Outcome, Refinement, Verdict,
    Witness,
};

/// The values of `vscale` at which a counterexample is looked for, where there is no upper bound.
const SOME_VSCALES: [u64; 6] = [1, 2, 3, 4, 8, 16];
/// The steps before undef inputs are left out for a while. What is cut short is done again.
const FIRST_STEPS: u64 = 120_000;
/// The part of the budget for an attempt without undef inputs.
const PLAIN_SHARE: f64 = 0.3;
/// Once a pair is known to be right within a bound, the parts for a greater one and for long runs.
const DEEPER_SHARE: f64 = 0.2;
const TRIAL_SHARE: f64 = 0.5;
const ONE_PASS_SHARE: f64 = 0.25;
const ONE_PASS_STEPS: u64 = 300_000;

impl Pair<'_> {
    pub(super) fn by_unrolling(&self, unroll: Unroll, budget: &Budget) -> Validation {
        let read = |reading: Reading, budget: &Budget| {
            let functions = lower(self.sides, reading);
            let sides = [0, 1].map(|it| Definition { function: &functions[it], ..self.sides[it] });
            self.with_bodies(sides).at_growing_bounds(unroll, budget)
        };
        let mut shared = Side::BOTH.into_iter().flat_map(|side| {
            let instructions = self.sides[side as usize].function.instructions.iter();
            instructions.filter_map(move |it| Some((side, it.span, shared_kind(it)?)))
        });
        let Some((side, span, kind)) = shared.next() else {
            return read(Reading::Anything, budget);
        };
        let alone = read(Reading::Alone, &budget.share(0.5));
        // The other reading assumes that such an access never finds undef, so both must hold.
        if !matches!(alone.outcome.verdict, Verdict::Proved | Verdict::Bounded)
            || is_unordered(self.sides, self.flows[1].has_loops())
        {
            return alone;
        }
        let found = read(Reading::Anything, budget);
        match found.outcome.verdict {
            Verdict::Proved => alone,
            Verdict::Bounded | Verdict::Unknown => found,
            _ => {
                let missing =
                    Weakened::find(self.sides).map(|it| read(Reading::Missing(&it), budget));
                if let Some(found) = missing.filter(|it| it.outcome.verdict == Verdict::Refuted) {
                    return found;
                }
                let reason = format!(
                    "what other threads or devices see of a change beside {kind} is not modelled"
                );
                Validation::because(Verdict::Unsupported, side, Diagnostic::new(span, reason))
            }
        }
    }

    fn at_growing_bounds(&self, unroll: Unroll, budget: &Budget) -> Validation {
        let is_open = [unroll.source, unroll.target]
            .iter()
            .zip(&self.flows)
            .any(|(given, flow)| given.is_none() && flow.has_loops());
        // If time runs out later, it is something to know that one pass through each loop is right.
        let effort = budget.share(ONE_PASS_SHARE).capped(ONE_PASS_STEPS);
        let one_pass = is_open.then(|| self.at_every_length(self.setting(unroll, 0), &effort));
        let mut best = self.at_every_length(self.setting(unroll, DEFAULT_BOUNDS[0]), budget);
        if best.outcome.verdict == Verdict::Unknown {
            return one_pass
                .filter(|it| !matches!(it.outcome.verdict, Verdict::Unsupported | Verdict::Unknown))
                .unwrap_or(best);
        }
        for &bound in DEFAULT_BOUNDS[1..].iter().filter(|_| is_open) {
            if best.outcome.verdict == Verdict::Bounded {
                let deeper =
                    self.at_every_length(self.setting(unroll, bound), &budget.share(DEEPER_SHARE));
                if !matches!(deeper.outcome.verdict, Verdict::Unknown | Verdict::Unsupported) {
                    best = deeper;
                }
            }
        }
        if is_open && best.outcome.verdict == Verdict::Bounded && !self.has_scalable_types() {
            return self
                .by_trials(self.setting(unroll, 0), &budget.share(TRIAL_SHARE))
                .unwrap_or(best);
        }
        best
    }

    /// Tries one encoding for every `vscale`, and then one for each.
    fn at_every_length(&self, setting: Setting, budget: &Budget) -> Validation {
        let share = if self.has_scalable_types() { 0.5 } else { 1.0 };
        match self.decide_in_stages(setting, &budget.share(share)) {
            Some(decided) if decided.outcome.verdict != Verdict::Unknown || share == 1.0 => {
                return decided;
            }
            _ => {}
        }
        let (vscales, is_complete) = match vscale_range(self.sides[0].function) {
            Some((least, most)) => {
                let last = most.unwrap_or(least.saturating_mul(16));
                let powers = (0..u32::BITS).map(|exponent| 1 << exponent);
                (powers.filter(|vscale| (least..=last).contains(vscale)).collect(), most.is_some())
            }
            None => (SOME_VSCALES.to_vec(), false),
        };
        let mut worst = Validation::proved(None);
        for &vscale in &vscales {
            let lanes = LaneModel::VScale(vscale as u32);
            let Some(mut found) = self.decide_in_stages(Setting { lanes, ..setting }, budget)
            else {
                let reason = Diagnostic::new(self.span(), "a type has no known size");
                return Validation::because(Verdict::Unsupported, Side::Source, reason);
            };
            if let Some(counterexample) = &mut found.outcome.counterexample {
                counterexample.setting.insert(0, ("vscale".into(), vscale.to_string()));
            }
            match found.outcome.verdict {
                Verdict::Proved => {
                    worst.outcome.method = worst.outcome.method.max(found.outcome.method);
                    worst.outcome.assumptions.facts.extend(found.outcome.assumptions.facts);
                }
                Verdict::Bounded => worst = found,
                _ => return found,
            }
        }
        if is_complete || worst.outcome.verdict == Verdict::Bounded {
            return worst;
        }
        let tried: Vec<String> = vscales.iter().map(u64::to_string).collect();
        let reason = format!(
            "no counterexample with vscale {}; `vscale_range` can bound it",
            tried.join(", ")
        );
        Validation::because(Verdict::Bounded, Side::Source, Diagnostic::new(self.span(), reason))
    }

    /// Undef inputs are what makes most queries hard, and a counterexample seldom needs them. So a
    /// pair that is not quickly decided is searched without them before the full effort.
    fn decide_in_stages(&self, setting: Setting, budget: &Budget) -> Option<Validation> {
        let source = self.sides[0].function;
        let may_be_undef = |index| {
            source
                .attributes
                .parameters
                .get(index)
                .is_none_or(|it: &Attributes| !it.has(Attr::NoUndef))
        };
        if setting.inputs.undef == UndefModel::Never
            || !(0..source.parameters.len()).any(may_be_undef)
        {
            return self.decide(setting, budget);
        }
        let (mut encoded, quick) = (self.refinement(setting, budget), budget.capped(FIRST_STEPS));
        let first = self.answer(&mut encoded, setting, &quick)?;
        // Whether more steps would change nothing.
        let is_final = first.outcome.verdict != Verdict::Unknown && quick.check().is_ok();
        match first.outcome.verdict {
            Verdict::Unknown => {}
            Verdict::Unsupported if !self.is_preliminary => {}
            Verdict::Bounded if !is_final => {}
            _ => return Some(first),
        }
        let inputs = InputModel { undef: UndefModel::Never, ..setting.inputs };
        let plain = self.decide(Setting { inputs, ..setting }, &budget.share(PLAIN_SHARE))?;
        if plain.outcome.verdict == Verdict::Refuted {
            return Some(plain);
        }
        let mut full = if is_final { first } else { self.answer(&mut encoded, setting, budget)? };
        if let (Verdict::Unknown, Verdict::Proved, Some(reason)) =
            (full.outcome.verdict, plain.outcome.verdict, &mut full.outcome.reason)
        {
            reason.message += "; it is proved with --disable-undef-input";
        }
        Some(full)
    }

    /// Absent if the answer needs a value of `vscale`.
    pub(super) fn decide(&self, setting: Setting, budget: &Budget) -> Option<Validation> {
        self.answer(&mut self.refinement(setting, budget), setting, budget)
    }

    /// It may be asked again with a greater budget, unless it refutes.
    fn answer(
        &self,
        encoded: &mut Result<(Refinement, Trace), Failure>,
        setting: Setting,
        budget: &Budget,
    ) -> Option<Validation> {
        let (refinement, trace) = match encoded {
            Ok((refinement, trace)) => (refinement, &*trace),
            Err(Failure { cause: Unmodelled::Unsupported(reason), side }) => {
                return Some(Validation::because(Verdict::Unsupported, *side, reason.clone()));
            }
            Err(Failure { cause: Unmodelled::TooLarge(reason), side }) => {
                return Some(Validation::because(Verdict::Unknown, *side, reason.clone()));
            }
            Err(Failure { cause: Unmodelled::Stopped(overrun), .. }) => {
                return Some(self.stopped(&(*overrun).into()));
            }
            Err(_) => return None,
        };
        refinement.most_steps_to_refute = self.is_preliminary.then_some(QUICK_STEPS);
        let facts = refinement.machine.facts.iter().map(|it| it.to_string()).collect();
        let mut shown = match refinement.decide(budget) {
            Decision::Suspected => return None,
            Decision::Unsupported(reason) => {
                let side = if trace.source_reasons.contains(&reason) {
                    Side::Source
                } else {
                    Side::Target
                };
                return Some(Validation::because(Verdict::Unsupported, side, reason));
            }
            Decision::Unknown(stop, _) => return Some(self.stopped(&stop)),
            Decision::Proved(_, method) if trace.cuts.is_empty() => {
                let mut proved = Validation::proved(Some(method));
                proved.outcome.warnings.extend(self.never_defined(refinement, budget));
                proved.outcome.warnings.extend(self.undef_from_outside(setting, budget));
                proved.outcome.assumptions.facts = facts;
                return Some(proved);
            }
            Decision::Proved(_, method) => {
                let mut found = self.check_bounds(setting, trace, method, budget);
                found.outcome.assumptions.facts = facts;
                return Some(found);
            }
            Decision::Refuted(witness) => counterexample(&witness, trace),
        };
        let small = explain::small_pointers(&mut refinement.machine, &trace.steps[0]);
        if !refinement.machine.terms.holds(small, &shown.1) {
            refinement.violated = refinement.machine.terms.and(refinement.violated, small);
            if let Decision::Refuted(witness) =
                refinement.decide(&budget.share(0.5).capped(QUICK_STEPS))
            {
                shown = counterexample(&witness, trace);
            }
        }
        let (mut found, model, method) = shown;
        describe_blocks(&mut refinement.machine, &model, &mut found);
        mark_idle_steps(self.sides.map(|side| side.function), &mut found);
        let refuted = Outcome {
            counterexample: Some(found),
            method: Some(method),
            assumptions: Assumptions { facts, index_widths: None },
            ..Outcome::new(Verdict::Refuted)
        };
        Some(Validation::of(refuted))
    }

    /// There is no counterexample within the bounds. It is a proof if no execution on which the
    /// source is defined passes them.
    fn check_bounds(
        &self,
        setting: Setting,
        searched: &Trace,
        method: Method,
        budget: &Budget,
    ) -> Validation {
        // This encoding must end each loop where the one that was searched does.
        let encoded = self.encode(setting, budget).ok().filter(|it| it.2.cuts == searched.cuts);
        let Some((mut machine, _, trace)) = encoded else {
            let reason = Diagnostic::new(self.span(), "no counterexample within the loop bounds");
            return Validation::because(Verdict::Bounded, Side::Source, reason);
        };
        let mut passes = Obligations::default();
        let any_cut = machine.terms.any(trace.cuts.iter().map(|&(cut, ..)| cut));
        passes.forbid(Mismatch::Effects, any_cut);
        let mut refinement = Refinement::new(machine, passes, None);
        // Any choice of the source that passes a bound counts.
        let query = Query { formula: refinement.violated, choices: Vec::new() };
        let passed = match solve::solve(&mut refinement.machine.terms, &query, budget) {
            Answer::Unsat(other) => return Validation::proved(Some(method.max(other))),
            Answer::Sat(model, _) => {
                trace.cuts.iter().find(|(cut, ..)| refinement.machine.terms.holds(*cut, &model))
            }
            Answer::Unknown(_) => None,
        };
        let &(_, side, span) = passed.unwrap_or(&trace.cuts[0]);
        let bound = setting.bounds[side as usize].count();
        let option = if side == Side::Source { "--src-unroll" } else { "--tgt-unroll" };
        let reason =
            format!("no counterexample, but a loop may repeat more often than {option} {bound}");
        Validation::because(Verdict::Bounded, side, Diagnostic::new(span, reason))
    }
}

fn counterexample(witness: &Witness, trace: &Trace) -> (Counterexample, Model, Method) {
    let mut found =
        witness.counterexample((&trace.steps[0], &trace.steps[1]), Some(&trace.results));
    for (result, returned) in
        [&mut found.source_result, &mut found.target_result].into_iter().zip(trace.returned)
    {
        result.take_if(|_| !witness.holds(returned));
    }
    explain::show_pointer_inputs(witness, &trace.arguments, &mut found);
    explain_effects(witness, &trace.differences, &mut found);
    (found, witness.model.clone(), witness.method)
}
