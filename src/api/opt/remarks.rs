//! What the optimizer has to say of a run: warnings, an explanation and statistics.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::api::Host;
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, InstId, Span};
use crate::optimize::{Cause, Library, Optimized, Optimizer, RuleId, Unproved};

/// A finished run, to report on.
pub struct Run<'a> {
    pub file: &'a SourceFile,
    pub library: &'a Library,
    pub functions: Vec<(&'a Function, &'a Optimized)>,
}

impl Run<'_> {
    fn name(&self, cause: Cause) -> String {
        match cause {
            Cause::Rule(rule) => self.library[rule].name(),
            Cause::Folded => "(constant folded)".into(),
            Cause::Merged => "(merged with an equal value)".into(),
            Cause::Reordered => "(constant moved to the right)".into(),
            Cause::Unused => "(unused)".into(),
        }
    }

    /// Each set of rules once, at the first place where it did not settle.
    pub fn warn_of_cycles(&self, host: Host) {
        let mut seen = BTreeSet::new();
        for (function, result) in &self.functions {
            for cycle in result.cycles.iter().filter(|cycle| seen.insert(&cycle.rules)) {
                let mut names: Vec<String> =
                    cycle.rules.iter().map(|&rule| self.library[rule].name()).collect();
                names.dedup();
                let dropped = &self.library[cycle.dropped];
                let message = format!(
                    "a cycle of rules does not settle here: `{}`; where that happens, `{}` is left out",
                    names.join("`, `"),
                    dropped.name(),
                );
                let message = dropped.rule.assignment.qualify(&message);
                host.warning_at(
                    self.file,
                    &Diagnostic::new(function.instruction(cycle.place).span, message),
                );
            }
        }
    }

    pub fn warn_of_missing_proofs(&self, optimizer: &Optimizer, host: Host) {
        for failures in optimizer.unproved().chunk_by(|a, b| a.rule == b.rule) {
            let case = |failure: &Unproved| {
                let types: Vec<String> = failure.types.iter().map(ToString::to_string).collect();
                let at = if types.is_empty() { "" } else { " at " };
                format!("{}{at}{}", failure.verdict, types.join(", "))
            };
            let mut cases: Vec<String> = failures.iter().map(case).collect();
            cases.dedup();
            let (loaded, cases) = (&self.library[failures[0].rule], cases.join("; "));
            let message = format!("`{}` matched but did not fire: it is {cases}", loaded.name());
            host.warning(&loaded.rule.assignment.qualify(&message));
        }
    }

    pub fn explanation(&self, watched: &[RuleId]) -> String {
        let mut text = String::new();
        for (function, result) in &self.functions {
            let wanted = |cause: &Cause| {
                watched.is_empty() || matches!(cause, Cause::Rule(rule) if watched.contains(rule))
            };
            let changes = result.changes.iter().filter(|(_, cause)| wanted(cause));
            let mut lines: Vec<(InstId, String)> =
                changes.map(|&(place, cause)| (place, self.name(cause))).collect();
            for &(place, rule, miss) in &result.misses {
                let loaded = &self.library[rule];
                let reason = miss.describe(|span| format!("`{}`", first_line(&loaded.file, span)));
                let reason = loaded.rule.assignment.qualify(&reason);
                lines.push((place, format!("{} did not fire, as {reason}", loaded.name())));
            }
            lines.sort_by_key(|(place, _)| *place);
            for (place, what) in lines {
                let span = function.instruction(place).span;
                let (name, line) = (self.file.name(), self.file.line(span));
                let _ = writeln!(text, "{name}:{line}: {what}: {}", first_line(self.file, span));
            }
        }
        if let (true, Some(&rule)) = (text.is_empty(), watched.first()) {
            let loaded = &self.library[rule];
            let root = first_line(&loaded.file, loaded.rule[loaded.rule.source.root].span);
            return format!(
                "{} did not fire, as no instruction that may change is like `{root}`\n",
                loaded.name()
            );
        }
        text
    }

    pub fn statistics(&self) -> String {
        let results = || self.functions.iter().map(|(_, result)| result);
        let mut counts: BTreeMap<Cause, usize> = BTreeMap::new();
        for (_, cause) in results().flat_map(|result| &result.changes) {
            let cause = match *cause {
                Cause::Rule(rule) => Cause::Rule(self.library[rule].written),
                other => other,
            };
            *counts.entry(cause).or_default() += 1;
        }
        let mut counts: Vec<(Cause, usize)> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut text = String::new();
        for (cause, count) in counts {
            let _ = writeln!(text, "{count:>7} {}", self.name(cause));
        }
        let defined =
            self.functions.iter().filter(|(function, _)| !function.is_declaration()).count();
        let changed = results().filter(|result| result.is_changed()).count();
        let before: usize = results().map(|result| result.before).sum();
        let after: usize = results().map(|result| result.after).sum();
        text + &format!(
            "{changed} of {defined} functions changed; instructions: {before} before, {after} after\n"
        )
    }
}

fn first_line(file: &SourceFile, span: Span) -> &str {
    file.slice(span).lines().next().unwrap_or_default()
}
