//! One result, with all that a report says about it.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

use crate::convert::General;
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Span};
use crate::solve::Coverage;
use crate::verify::{Outcome, Repair, Verdict};

/// The rule or the pair of functions that a result is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    /// Holds `span`, the source's steps and the warnings.
    pub file: Arc<SourceFile>,
    pub span: Span,
    /// Holds the target's steps.
    pub target_file: Arc<SourceFile>,
    pub is_rule: bool,
    pub expects_refutation: bool,
    /// The pass that made the target of the source, where a pipeline is checked step by step.
    pub pass: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub subject: Subject,
    pub outcome: Outcome,
    /// The span of the outcome's reason lies in the target's file.
    pub reason_in_target: bool,
    pub time: Duration,
    /// The proof was read from a ledger.
    pub reused: bool,
    /// Repairs of a refuted rule or pair, or improvements of a proved rule. Absent if none was sought.
    pub repairs: Option<Vec<Repair>>,
    /// The rule that was made of a pair. The outcome is then the rule's.
    pub general: Option<General>,
}

/// A fault of the run that belongs to no result, such as an unreadable file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub status: Status,
}

/// All that a run found.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    pub entries: &'a [Entry],
    pub problems: &'a [Problem],
}

/// What a result means for the run, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    Undecided,
    Failed,
    Error,
}

impl Subject {
    /// A pair whose two sides are in one file, and that is expected to be right.
    pub fn new(name: impl Into<String>, file: &Arc<SourceFile>, span: Span) -> Subject {
        let (file, target_file) = (file.clone(), file.clone());
        Subject {
            name: name.into(),
            file,
            span,
            target_file,
            is_rule: false,
            expects_refutation: false,
            pass: None,
        }
    }

    /// The name, and the pass if there is one.
    pub fn title(&self) -> String {
        match &self.pass {
            Some(pass) => format!("{} after {pass}", self.name),
            None => self.name.clone(),
        }
    }

    pub fn line(&self) -> usize {
        self.file.line(self.span)
    }

    /// `FILE:LINE`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.name(), self.line())
    }
}

impl Entry {
    pub fn new(subject: Subject, outcome: Outcome) -> Entry {
        Entry {
            subject,
            outcome,
            reason_in_target: false,
            time: Duration::ZERO,
            reused: false,
            repairs: None,
            general: None,
        }
    }

    /// Lets go of all the text of its files that no report shows.
    pub fn trimmed(mut self) -> Entry {
        let Outcome { counterexample, warnings, verdict, .. } = &self.outcome;
        if counterexample.is_some() || !warnings.is_empty() || *verdict == Verdict::Error {
            return self;
        }
        let cause = self.reason().map(|(file, reason)| file.excerpt(reason.span));
        let (file, span) = self.subject.file.excerpt(self.subject.span);
        (self.subject.file, self.subject.span) = (Arc::new(file), span);
        self.subject.target_file = self.subject.file.clone();
        if let Some(((file, span), reason)) = cause.zip(self.outcome.reason.as_mut()) {
            (self.subject.target_file, reason.span) = (Arc::new(file), span);
            self.reason_in_target = true;
        }
        self
    }

    pub fn status(&self) -> Status {
        match (self.outcome.verdict, self.subject.expects_refutation) {
            (Verdict::Proved, false) | (Verdict::Refuted, true) => Status::Passed,
            (Verdict::Proved | Verdict::Refuted | Verdict::Vacuous, _) => Status::Failed,
            (Verdict::Bounded | Verdict::Unknown | Verdict::Unsupported, _) => Status::Undecided,
            (Verdict::Error, _) => Status::Error,
        }
    }

    /// The outcome's reason, and the file that it points into.
    pub fn reason(&self) -> Option<(&SourceFile, &Diagnostic)> {
        let Subject { file, target_file, .. } = &self.subject;
        let file = if self.reason_in_target { target_file } else { file };
        self.outcome.reason.as_ref().map(|reason| (&**file, reason))
    }

    /// The verdict and the remark.
    pub fn sentence(&self) -> String {
        match self.remark() {
            remark if remark.is_empty() => self.outcome.verdict.to_string(),
            remark => format!("{}: {remark}", self.outcome.verdict),
        }
    }

    /// What follows the verdict in a list: the widths, the expectation or the reason.
    pub fn remark(&self) -> String {
        let mut parts = Vec::new();
        match (self.outcome.verdict, self.subject.expects_refutation) {
            (Verdict::Refuted, true) => parts.push("as expected".to_string()),
            (Verdict::Proved, true) => parts.push("but a refutation was expected".to_string()),
            _ => {}
        }
        if self.outcome.verdict == Verdict::Refuted && !self.outcome.instance.is_empty() {
            parts.push(format!("for {}", self.outcome.instance));
        }
        if let Some((file, reason)) = self.reason() {
            let message = &reason.message;
            parts.push(match self.outcome.verdict {
                Verdict::Unsupported | Verdict::Error => {
                    format!("{message} ({}:{})", file.name(), file.line(reason.span))
                }
                _ => message.clone(),
            });
        }
        let partly = if self.outcome.verdict == Verdict::Proved { "" } else { "proved for " };
        let widths = self.outcome.coverage.as_ref().and_then(describe_coverage);
        parts.extend(widths.map(|widths| format!("{partly}{widths}")));
        parts.extend(self.reused.then(|| "unchanged".to_string()));
        parts.extend(self.outcome.method.map(|method| format!("by {method}")));
        parts.join(", ")
    }
}

/// The free widths that a proof covers, if there are any.
pub(super) fn describe_coverage(coverage: &Coverage) -> Option<String> {
    match coverage {
        Coverage::All => Some("every width".into()),
        Coverage::Widths(widths) if !widths.is_empty() => Some(format!("widths {widths}")),
        _ => None,
    }
}

impl Problem {
    pub fn error(message: String) -> Problem {
        Problem { message, status: Status::Error }
    }
}

impl Report<'_> {
    pub fn status(&self) -> Status {
        self.problems.iter().map(|problem| problem.status).fold(Status::of(self.entries), Ord::max)
    }

    pub fn subjects(&self) -> Vec<Subject> {
        self.entries.iter().map(|entry| entry.subject.clone()).collect()
    }

    /// One word for the whole run.
    pub(super) fn conclusion(&self) -> &'static str {
        match self.status() {
            Status::Passed => "ok",
            Status::Undecided => "undecided",
            Status::Failed | Status::Error => "failed",
        }
    }

    /// One line such as `12 proved (9 for every width), 3 refuted (3 as expected)`.
    pub(super) fn summary(&self) -> String {
        match self.problems.len() {
            0 => tally(self.entries),
            1 => format!("{}; 1 other problem", tally(self.entries)),
            count => format!("{}; {count} other problems", tally(self.entries)),
        }
    }
}

impl Status {
    /// The worst status among `entries`.
    pub fn of(entries: &[Entry]) -> Status {
        entries.iter().map(Entry::status).max().unwrap_or(Status::Passed)
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Status::Passed => 0,
            Status::Failed => 1,
            Status::Error => 2,
            Status::Undecided => 3,
        }
    }
}

/// The verdicts in the order of a summary.
const VERDICTS: [Verdict; 7] = [
    Verdict::Proved,
    Verdict::Refuted,
    Verdict::Vacuous,
    Verdict::Bounded,
    Verdict::Unknown,
    Verdict::Unsupported,
    Verdict::Error,
];

pub(super) fn count(entries: &[Entry], verdict: Verdict) -> usize {
    entries.iter().filter(|entry| entry.outcome.verdict == verdict).count()
}

/// The verdicts that occur in `entries`.
pub(super) fn verdicts(entries: &[Entry]) -> Vec<Verdict> {
    VERDICTS.into_iter().filter(|&verdict| count(entries, verdict) > 0).collect()
}

/// The runs of entries that come from one file.
pub(super) fn by_file(entries: &[Entry]) -> impl Iterator<Item = (&str, &[Entry])> {
    entries
        .chunk_by(|a, b| a.subject.file.name() == b.subject.file.name())
        .map(|group| (group[0].subject.file.name(), group))
}

fn tally(entries: &[Entry]) -> String {
    let part = |verdict: Verdict| {
        let those = || entries.iter().filter(move |entry| entry.outcome.verdict == verdict);
        let general = those().filter(|entry| entry.outcome.coverage == Some(Coverage::All));
        let marked = those().filter(|entry| entry.subject.expects_refutation).count();
        let notes = match verdict {
            Verdict::Proved => {
                vec![(general.count(), "for every width"), (marked, "against expectation")]
            }
            Verdict::Refuted => vec![(marked, "as expected")],
            _ => Vec::new(),
        };
        let notes = notes.into_iter().filter(|&(count, _)| count > 0);
        let mut notes: Vec<String> = notes.map(|(count, what)| format!("{count} {what}")).collect();
        let passes: IndexSet<&str> = those().filter_map(|it| it.subject.pass.as_deref()).collect();
        if verdict == Verdict::Refuted && !passes.is_empty() {
            notes.push(format!("the fault of {}", Vec::from_iter(passes).join(" and of ")));
        }
        match notes.is_empty() {
            true => format!("{} {verdict}", those().count()),
            false => format!("{} {verdict} ({})", those().count(), notes.join(", ")),
        }
    };
    match entries.is_empty() {
        true => "nothing to check".to_string(),
        false => verdicts(entries).into_iter().map(part).collect::<Vec<_>>().join(", "),
    }
}
