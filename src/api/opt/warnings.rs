//! Tells of rules that matched and were held back.

use std::collections::BTreeSet;

use super::remarks::Run;
use crate::api::Host;
use crate::ir::Diagnostic;
use crate::optimize::{Library, RuleId, Unproved};

/// Each set of rules that is not in `seen`, at the first place where it did not settle.
pub fn of_cycles(run: &Run, seen: &mut BTreeSet<Vec<RuleId>>, host: Host) {
    for (function, result) in &run.functions {
        for cycle in result.cycles.iter().filter(|cycle| seen.insert(cycle.rules.clone())) {
            let mut names: Vec<String> =
                cycle.rules.iter().map(|&rule| run.library[rule].name()).collect();
            names.dedup();
            let dropped = &run.library[cycle.dropped];
            let message = format!(
                "a cycle of rules does not settle here: `{}`; where that happens, `{}` is left out",
                names.join("`, `"),
                dropped.name(),
            );
            let message = dropped.rule.assignment.qualify(&message);
            let span = function.instruction(cycle.place).span;
            host.warning_at(run.file, &Diagnostic::new(span, message));
        }
    }
}

pub fn of_missing_proofs(library: &Library, host: Host) {
    missing_proofs(library).for_each(|(_, message)| host.warning(&message));
}

/// What is to be said of each instance that matched and had no proof.
pub fn missing_proofs(library: &Library) -> impl Iterator<Item = (RuleId, String)> {
    let mut messages = Vec::new();
    for failures in library.unproved().chunk_by(|a, b| a.rule == b.rule) {
        let case = |failure: &Unproved| {
            let types: Vec<String> = failure.types.iter().map(ToString::to_string).collect();
            let at = if types.is_empty() { "" } else { " at " };
            format!("{}{at}{}", failure.verdict, types.join(", "))
        };
        let mut cases: Vec<String> = failures.iter().map(case).collect();
        cases.dedup();
        let (loaded, cases) = (&library[failures[0].rule], cases.join("; "));
        let message = format!("`{}` matched but did not fire: it is {cases}", loaded.name());
        messages.push((failures[0].rule, loaded.rule.assignment.qualify(&message)));
    }
    messages.into_iter()
}
