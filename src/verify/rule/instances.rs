//! Proves a rule as it was written: each of its instances, within one budget.

use super::{prove_everywhere, reported};
use crate::ir::{Diagnostic, WidthSet};
use crate::rule::Rule;
use crate::semantics::Need;
use crate::solve::{Budget, Coverage};
use crate::syntax::ParsedRule;
use crate::verify::{Options, Outcome, Verdict};

/// The part of the remaining budget for one instance. A later one may have a counterexample.
const SHARE: f64 = 0.9;
/// For a proof without undef inputs, on which the verdict does not depend.
const PLAIN_STEPS: u64 = 2_000_000;

/// A rule is proved if no instance is wrong or in doubt, and some instance applies to something.
pub fn verify_written(parsed: &ParsedRule, options: &Options) -> Outcome {
    verify_within(parsed, options, &Budget::new(options.limit))
}

/// The same, and where a counterexample has an undef input, whether every one needs that.
pub fn verify_explained(parsed: &ParsedRule, options: &Options) -> Outcome {
    let budget = Budget::new(options.limit);
    let mut outcome = verify_within(parsed, options, &budget);
    if let Some(example) = &mut outcome.counterexample
        && example.inputs.iter().any(|(_, input)| input.value.is_undef())
    {
        let plain = Options { undef_inputs: false, emit_smt: false, ..options.clone() };
        example.needs = match verify_within(parsed, &plain, &budget.capped(PLAIN_STEPS)).verdict {
            Verdict::Proved => Some([Need::UndefInput].into()),
            Verdict::Refuted => Some([].into()),
            _ => None,
        };
    }
    outcome
}

fn verify_within(parsed: &ParsedRule, options: &Options, budget: &Budget) -> Outcome {
    let instances = match &parsed.instances {
        Ok(instances) => instances,
        Err(error) => return Outcome::from(error),
    };
    let mut outcomes = Vec::new();
    for (rule, count) in instances.iter().zip(1..) {
        let share = budget.share(if count < instances.len() { SHARE } else { 1.0 });
        outcomes.push(of_instance(rule, prove_everywhere(rule, options, &share)));
        if outcomes[count - 1].verdict == Verdict::Refuted {
            break;
        }
    }
    let excluded = Diagnostic::new(parsed.span, "every instance is outside the rule");
    summed(outcomes).unwrap_or_else(|| Outcome::because(Verdict::Vacuous, excluded))
}

/// Says in the outcome which instance it is about.
fn of_instance(rule: &Rule, mut outcome: Outcome) -> Outcome {
    if rule.assignment.is_empty() {
        return outcome;
    }
    let reason = outcome.reason.as_mut().filter(|_| outcome.verdict != Verdict::Vacuous);
    for diagnostic in reason.into_iter().chain(&mut outcome.warnings) {
        diagnostic.message = rule.assignment.qualify(&diagnostic.message);
    }
    if !matches!(outcome.verdict, Verdict::Proved | Verdict::Vacuous) {
        outcome.instance = rule.assignment.clone();
    }
    outcome
}

/// The gravest outcome, with what all of them cover and assume.
fn summed(mut outcomes: Vec<Outcome>) -> Option<Outcome> {
    let gravity = |outcome: &Outcome| match outcome.verdict {
        Verdict::Vacuous => 0,
        Verdict::Proved => 1,
        Verdict::Refuted => 3,
        _ => 2,
    };
    let gravest = (0..outcomes.len()).rev().max_by_key(|&position| gravity(&outcomes[position]))?;
    let several = outcomes.len() > 1;
    let mut scripts = Vec::new();
    for (outcome, number) in outcomes.iter_mut().zip(1..) {
        for mut script in outcome.scripts.drain(..) {
            if several {
                script.label = format!("{number}.{}", script.label);
            }
            scripts.push(script);
        }
    }
    let mut sum = Outcome { scripts, ..outcomes.remove(gravest) };
    for other in outcomes {
        // An instance that is vacuous at some widths may be wrong at others, so it counts here too.
        sum.coverage = sum.coverage.zip(other.coverage).map(|(a, b)| common(&a, b));
        if sum.verdict == Verdict::Proved {
            sum.method = sum.method.max(other.method);
        }
        sum.warnings.extend(other.warnings);
        sum.assumptions.facts.extend(other.assumptions.facts);
        sum.assumptions.index_widths =
            sum.assumptions.index_widths.or(other.assumptions.index_widths);
    }
    let is_nothing = sum.coverage == Some(Coverage::Widths(WidthSet::default()));
    if sum.verdict == Verdict::Unknown && is_nothing {
        sum.coverage = None;
    }
    Some(reported(sum))
}

/// What two proofs both cover.
pub(super) fn common(known: &Coverage, new: Coverage) -> Coverage {
    match (known, new) {
        (Coverage::Widths(known), Coverage::Widths(new)) => {
            Coverage::Widths(known.iter().filter(|&width| new.contains(width)).collect())
        }
        (Coverage::Fixed, new) | (_, new @ Coverage::Widths(_)) => new,
        (known, _) => known.clone(),
    }
}
