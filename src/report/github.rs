//! Workflow commands, which GitHub Actions shows beside the lines that they name.

use std::fmt::Write;

use super::style::printable;
use super::text::plain_details;
use super::{Detail, Report, Status};
use crate::files::SourceFile;
use crate::ir::Span;
use crate::verify::Verdict;

pub fn render(report: Report, detail: Detail) -> String {
    let mut text = String::new();
    for entry in report.entries {
        let subject = &entry.subject;
        for warning in &entry.outcome.warnings {
            let place = place(&subject.file, warning.span, &subject.name);
            let _ = writeln!(text, "::warning {place}::{}", data(&warning.message));
        }
        let level = match entry.status() {
            Status::Passed => continue,
            Status::Undecided => "warning",
            Status::Failed | Status::Error => "error",
        };
        let (file, span) = match (entry.outcome.verdict, entry.reason()) {
            (Verdict::Error | Verdict::Unsupported, Some((file, reason))) => (file, reason.span),
            _ => (&*subject.file, subject.span),
        };
        let place = place(file, span, &format!("{}: {}", entry.outcome.verdict, subject.name));
        let message = format!("{}\n{}", entry.sentence(), plain_details(entry, detail));
        let _ = writeln!(text, "::{level} {place}::{}", data(message.trim_end()));
    }
    for problem in report.problems {
        let _ = writeln!(text, "::error::{}", data(&problem.message));
    }
    text + &format!("{}: {}\n", report.conclusion(), report.summary())
}

fn place(file: &SourceFile, span: Span, title: &str) -> String {
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!("file={},line={},title={}", property(file.name()), file.line(span), property(title))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}
