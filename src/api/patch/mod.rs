//! Makes the parts of an LLVM patch from rules, which it first proves.

mod machine;
mod scope;
mod search;
mod suite;

use std::path::{Path, PathBuf};

use super::convert::{Converted, pairs_of};
use super::proofs::Proofs;
use super::rules::{RuleSet, Selected, Selection};
use super::{Host, Result, infer, parallel};
use crate::convert::cpp::{self, Fold};
use crate::ir::Diagnostic;
use crate::ledger::Proof;
use crate::optimize::Library;
use crate::report::{Entry, Status, pull_request};
use crate::rule::Rule;
use crate::solve::Coverage;
use crate::verify::{Options, Verdict};

/// How many instances of a rule a description shows as functions.
const SHOWN_INSTANCES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Functions,
    Plugin,
    Tests,
    Description,
}

pub struct Settings<'a> {
    pub part: Part,
    pub options: &'a Options,
    pub selection: Selection<'a>,
    /// A ledger whose proofs need not be made again.
    pub proofs: Option<&'a Path>,
}

struct Proved<'a> {
    selected: Selected<'a>,
    instances: &'a [Rule],
    entry: Entry,
}

/// The text for the rules that allow it, and the worst that happened to the others.
pub fn run(paths: &[PathBuf], settings: &Settings, host: Host) -> Result<Converted> {
    write(&infer::read(paths, host)?, settings, host)
}

/// The same for rules that have been read.
pub(super) fn write(set: &RuleSet, settings: &Settings, host: Host) -> Result<Converted> {
    if let Some(problem) = set.problems.iter().find(|problem| problem.status == Status::Error) {
        return Err(problem.message.clone().into());
    }
    let rules = settings.selection.of(set)?;
    let recorded =
        settings.proofs.map(|folder| Proofs::recorded(folder, set, settings.options, host));
    let recorded = recorded.transpose()?;
    let entries = host.check_all(&rules, Selected::subject, |rule, subject| {
        let reused = recorded.as_ref().and_then(|proofs| proofs.reuse(rule));
        Entry::new(subject, reused.unwrap_or_else(|| rule.verify(settings.options)))
    });

    let mut status = set.problems.iter().map(|it| it.status).max().unwrap_or(Status::Passed);
    let mut proved = Vec::new();
    for (&selected, entry) in rules.iter().zip(entries) {
        match &selected.parsed.instances {
            Ok(instances)
                if entry.outcome.verdict == Verdict::Proved && entry.status() == Status::Passed =>
            {
                proved.push(Proved { selected, instances, entry });
            }
            _ => status = status.max(refuse(&entry, host)),
        }
    }
    if settings.part == Part::Description {
        return Ok((Vec::from_iter(proved.iter().map(Proved::description)).join("\n"), status));
    }

    let (mut folds, mut written) = (Vec::new(), Vec::new());
    for (rule, fold) in proved.iter().zip(parallel::map(&proved, host.jobs, Proved::fold)) {
        match fold {
            Ok(fold) => {
                folds.push(fold);
                written.push(rule);
            }
            Err(cause) => {
                rule.warn(cause, "has no C++ form", host);
                status = status.max(Status::Undecided);
            }
        }
    }
    if rules.len() > 1 {
        host.note(&format!(
            "{} of {} rules are proved and have a C++ form",
            folds.len(),
            rules.len()
        ));
    }
    Ok(match settings.part {
        _ if folds.is_empty() => (String::new(), status),
        Part::Functions => (cpp::functions(&folds), status),
        Part::Plugin => (cpp::plugin(&folds), status),
        _ => {
            let (text, own) = suite::write(&written, host);
            (text, status.max(own))
        }
    })
}

/// Says why a rule is not taken.
fn refuse(entry: &Entry, host: Host) -> Status {
    let (file, name) = (&entry.subject.file, &entry.subject.name);
    if let Some((file, error)) = entry.reason().filter(|_| entry.outcome.verdict == Verdict::Error)
    {
        host.error_at(file, error);
    } else {
        let message = format!(
            "`{name}` is refused, as only a proved rule is taken; it is {}",
            entry.sentence()
        );
        host.warning_at(file, &Diagnostic::new(entry.subject.span, message));
    }
    entry.status().max(Status::Undecided)
}

impl<'a> Proved<'a> {
    fn warn(&self, cause: Diagnostic, what: &str, host: Host) {
        let message = format!("`{}` {what}: {}", self.selected.name(), cause.message);
        host.warning_at(&self.selected.file.source, &Diagnostic::new(cause.span, message));
    }

    fn proof(&self) -> Proof {
        let outcome = &self.entry.outcome;
        let coverage = outcome.coverage.clone().unwrap_or(Coverage::Fixed);
        Proof { coverage, assumptions: outcome.assumptions.clone() }
    }

    fn fold(&self) -> std::result::Result<Fold<'a>, Diagnostic> {
        if let Some(obstacle) = Library::obstacle(self.instances) {
            return Err(obstacle);
        }
        let proof = self.proof();
        let scope = |rule: &Rule| scope::of(rule, &proof);
        Fold::new(self.selected.name(), self.selected.text(), self.instances, scope)
    }

    fn description(&self) -> String {
        let shown = &self.instances[..self.instances.len().min(SHOWN_INSTANCES)];
        pull_request(
            &self.entry,
            self.selected.text(),
            &pairs_of(shown, &self.selected.file.source),
        )
    }
}
