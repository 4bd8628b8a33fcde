//! A rule's obligations as SMT-LIB, for other solvers to check.

use super::{Encoder, Setting};
use crate::ir::Type;
use crate::rule::Rule;
use crate::solve::{Budget, smt_script};
use crate::term::Simplification;
use crate::verify::{Options, SmtScript};

/// The widths of `--emit-smt` when none are listed, and the most scripts of one setting.
const SCRIPT_WIDTHS: &str = "1-8,16,32,64";
const MAX_SCRIPTS: usize = 256;

/// Adds a script for each assignment of the setting's widths. It is encoded afresh, so that none of
/// our simplifications has a part in it.
pub(super) fn add_scripts(
    scripts: &mut Vec<SmtScript>,
    rule: &Rule,
    setting: &Setting,
    options: &Options,
    budget: &Budget,
) {
    let encoder = Encoder::new(rule, setting, options, Simplification::ConstantsOnly);
    let Ok((mut refinement, _)) = encoder.encode(options, budget) else { return };
    let listed = options.widths.clone().or(SCRIPT_WIDTHS.parse().ok());
    let space = setting.width_space(rule, &mut refinement.machine.terms, listed.as_ref());
    let assignments: Vec<_> = space
        .assignments(&refinement.machine.terms)
        .map_while(Result::ok)
        .take(MAX_SCRIPTS)
        .collect();
    for widths in assignments {
        if refinement.machine.terms.check().is_err() {
            return;
        }
        let query = refinement.query_at(refinement.violated, &widths);
        let types = setting.at_widths(&widths).typing.types;
        let types = types.values().filter(|ty| matches!(ty, Type::Int(_) | Type::Float(_)));
        let label = types.fold(scripts.len().to_string(), |label, ty| format!("{label}-{ty}"));
        scripts.push(SmtScript { label, text: smt_script(&refinement.machine.terms, &query) });
    }
}
