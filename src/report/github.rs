//! Workflow commands, which GitHub Actions shows beside the lines that they name.

use std::fmt::Write;
use std::path::Path;

use super::style::printable;
use super::text::plain_details;
use super::{Detail, Entry, Report, Status, Subject};
use crate::files::SourceFile;
use crate::ir::Span;
use crate::verify::Verdict;

pub fn annotations(entry: &Entry, detail: Detail) -> String {
    let (mut text, subject) = (String::new(), &entry.subject);
    for warning in &entry.outcome.warnings {
        let place = place(subject, Some((&subject.file, warning.span)), &subject.title());
        let _ = writeln!(text, "::warning {place}::{}", data(&warning.message));
    }
    let level = match entry.status() {
        Status::Passed => return text,
        Status::Undecided => "warning",
        Status::Failed | Status::Error => "error",
    };
    let verdict = entry.outcome.verdict;
    let cause = entry.reason().filter(|_| matches!(verdict, Verdict::Error | Verdict::Unsupported));
    let cause = cause.map(|(file, reason)| (file, reason.span));
    let place = place(subject, cause, &format!("{verdict}: {}", subject.title()));
    let message = format!("{}\n{}", entry.sentence(), plain_details(entry, detail));
    let _ = writeln!(text, "::{level} {place}::{}", data(message.trim_end()));
    text
}

pub fn ending(report: Report) -> String {
    let mut text = String::new();
    for problem in report.problems {
        let _ = writeln!(text, "::error::{}", data(&problem.message));
    }
    text + &format!("{}: {}\n", report.conclusion(), report.summary())
}

/// The most exact place that is in a file. Standard input and the output of `opt` are in none.
fn place(subject: &Subject, exact: Option<(&SourceFile, Span)>, title: &str) -> String {
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let fallbacks = [(&*subject.file, subject.span), (&*subject.target_file, Span::default())];
    let found = exact.into_iter().chain(fallbacks).find(|it| Path::new(it.0.name()).is_file());
    let at =
        found.map(|(file, at)| format!("file={},line={},", property(file.name()), file.line(at)));
    format!("{}title={}", at.unwrap_or_default(), property(title))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}
