//! Proves a rule, case by case.

mod analyses;
mod encode;
mod prover;
mod scripts;
mod setting;
mod stored;

pub use encode::Encoder;
pub use setting::Setting;
pub use stored::replay_rule;

use super::{Options, Outcome};
use crate::ir::DataLayout;
use crate::rule::{Rule, Typing};

/// Proves a rule for all its types.
pub fn verify_rule(rule: &Rule, options: &Options) -> Outcome {
    let mut outcome = prover::prove(rule, &Setting::all(rule), options);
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
    prover::prove(rule, &Setting::with_tested_flags(vec![setting], rule), options)
}
