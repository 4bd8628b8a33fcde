//! Markdown for a review comment. Text from the input stands only in code spans and blocks, where
//! it cannot become a link, a mention or markup.

use std::fmt::Write;

use super::style::printable;
use super::text::plain_details;
use super::{Detail, Entry, Report, Status};

/// A longer table is folded.
const MAX_OPEN_ROWS: usize = 20;

pub fn render(report: Report, detail: Detail) -> String {
    let mut text = format!("**alive-rs: {}.** {}\n", report.conclusion(), report.summary());
    for problem in report.problems {
        let _ = writeln!(text, "\n- {}", code_span(&problem.message));
    }
    let shown = report.entries.iter().filter(|entry| detail.shows(entry));
    let (passed, others): (Vec<&Entry>, Vec<&Entry>) =
        shown.partition(|entry| entry.status() == Status::Passed);
    text += &section(&others, detail);
    if passed.len() > MAX_OPEN_ROWS {
        let summary = format!("<summary>{} as expected</summary>", passed.len());
        let _ = writeln!(text, "\n<details>{summary}\n{}\n</details>", section(&passed, detail));
    } else {
        text += &section(&passed, detail);
    }
    text
}

fn section(entries: &[&Entry], detail: Detail) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let mut text = String::from("\n| Verdict | Name | Place | Notes |\n|---|---|---|---|\n");
    for entry in entries {
        let cells = [entry.subject.title(), entry.subject.place(), entry.remark()];
        let cells = cells.map(|cell| code_span(&cell).replace('|', "\\|")).join(" | ");
        let strong = if entry.status() == Status::Passed { "" } else { "**" };
        let _ = writeln!(text, "| {strong}{}{strong} | {cells} |", entry.outcome.verdict);
    }
    for entry in entries {
        let details = plain_details(entry, detail);
        if !details.is_empty() {
            let (name, fence) = (code_span(&entry.subject.title()), fence(&details, 3));
            let verdict = entry.outcome.verdict;
            let _ = writeln!(text, "\n{name} is {verdict}:\n\n{fence}text\n{details}{fence}");
        }
    }
    text
}

/// More backticks than any run of them in `text`.
pub(super) fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub(super) fn code_span(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let (fence, gap) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", printable(text).replace('\n', " "))
}
