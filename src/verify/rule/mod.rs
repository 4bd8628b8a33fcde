//! Proves a rule, case by case.

mod analyses;
mod encode;
mod flags;
mod instances;
mod prover;
mod sample;
mod scripts;
mod setting;
mod stored;

pub use encode::Encoder;
pub use instances::{verify_explained, verify_written};
pub use sample::sample;
pub use setting::Setting;
pub use stored::replay_rule;

use super::{Options, Outcome, Verdict};
use crate::ir::{DataLayout, Type, TypeVar};
use crate::rule::{Rule, Typing};
use crate::solve::Budget;

/// Proves one instance of a rule for all its types.
pub fn verify_rule(rule: &Rule, options: &Options) -> Outcome {
    reported(prove_everywhere(rule, options, &Budget::new(options.limit)))
}

fn reported(outcome: Outcome) -> Outcome {
    Outcome {
        coverage: outcome.coverage.filter(|_| outcome.verdict != Verdict::Vacuous),
        ..outcome
    }
}

fn prove_everywhere(rule: &Rule, options: &Options, budget: &Budget) -> Outcome {
    let mut outcome = prover::prove(rule, &Setting::all(rule), options, budget);
    if setting::has_pointers(rule) {
        outcome.assumptions.index_widths = Some(setting::INDEX_WIDTHS.into_iter().collect());
    }
    outcome
}

/// Proves a rule for one assignment to all its variables, which it must admit.
pub fn verify_rule_at(
    rule: &Rule,
    typing: &Typing,
    layout: &DataLayout,
    options: &Options,
) -> Outcome {
    let setting = Setting::new(typing.clone(), layout.clone());
    let settings = Setting::with_tested_flags(vec![setting], rule);
    reported(prover::prove(rule, &settings, options, &Budget::new(options.limit)))
}

/// Proves a rule with one of its type variables given, and the rest as free as ever.
pub fn verify_rule_with(rule: &Rule, var: TypeVar, ty: Type, options: &Options) -> Outcome {
    let mut settings = Setting::all(rule);
    settings.iter_mut().for_each(|setting| drop(setting.typing.types.insert(var, ty.clone())));
    reported(prover::prove(rule, &settings, options, &Budget::new(options.limit)))
}
