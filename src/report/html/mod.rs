//! One page that needs no other file: a table that can be filtered, with each result's details.

use std::fmt::Write;

use super::entry::{count, verdicts};
use super::sentences::sentences;
use super::style::escape_markup as escape;
use super::text::{describe_repair, repair_label};
use super::trace::{self, Row, Shown};
use super::{Entry, Report, Status};
use crate::ir::Type;
use crate::solve::Coverage;
use crate::verify::{Counterexample, TypedValue};

/// The picture has a cell for each width up to this one, and an arrow for the rest.
const PICTURED_WIDTHS: u32 = 64;

pub fn render(report: Report) -> String {
    let (style, script) = (include_str!("page.css"), include_str!("page.js"));
    let (conclusion, summary) = (report.conclusion(), report.summary());
    let status = class(report.status());
    let problems = report.problems.iter().map(|problem| escape(&problem.message));
    let problems: String = problems.map(|text| format!("<p class=\"failed\">{text}</p>")).collect();
    let mut choices = String::new();
    for verdict in verdicts(report.entries) {
        let count = count(report.entries, verdict);
        let _ = write!(choices, "<option value=\"{verdict}\">{verdict} ({count})</option>");
    }
    let results: String = report.entries.iter().map(result).collect();
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>alive-rs: {conclusion}</title>
<style>
{style}</style>
</head>
<body>
<h1>alive-rs: <span class="{status}">{conclusion}</span></h1>
<p>{summary}</p>
{problems}
<div id="filters">
<input id="search" type="search" placeholder="Filter by name, file or text" aria-label="Filter">
<select id="verdict" aria-label="Verdict"><option value="">every verdict</option>{choices}</select>
<output id="shown"></output>
</div>
<table id="results">
<thead><tr><th>Verdict</th><th>Name</th><th>Widths 1 to {PICTURED_WIDTHS}, and beyond</th><th>Notes</th><th>Place</th></tr></thead>
{results}</table>
<script>
{script}</script>
</body>
</html>
"#
    )
}

fn class(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Undecided => "undecided",
        Status::Failed | Status::Error => "failed",
    }
}

fn result(entry: &Entry) -> String {
    let Entry { subject, outcome, .. } = entry;
    let (verdict, status) = (outcome.verdict, class(entry.status()));
    let (name, place) = (escape(&subject.title()), escape(&subject.place()));
    let (picture, remark) = (widths(entry), escape(&entry.remark()));
    let open = entry.status() != Status::Passed;
    let mut details = format!("<pre>{}</pre>", escape(subject.file.slice(subject.span).trim_end()));
    for warning in &outcome.warnings {
        let _ = write!(details, "<p class=\"undecided\">{}</p>", escape(&warning.message));
    }
    details.extend(outcome.counterexample.as_ref().map(|found| counterexample(entry, found)));
    for repair in entry.repairs.iter().flatten() {
        let (label, change) = (repair_label(entry), escape(&describe_repair(repair)));
        let pieces = change.split('`').zip(["", "code"].into_iter().cycle());
        let tagged = |(piece, tag): (&str, &str)| match tag {
            "" => piece.to_string(),
            _ => format!("<{tag}>{piece}</{tag}>"),
        };
        let change: String = pieces.map(tagged).collect();
        let rule = escape(repair.text.trim_end());
        let _ = write!(details, "<p><b class=\"passed\">{label}</b> {change}</p><pre>{rule}</pre>");
    }
    format!(
        r#"<tbody data-verdict="{verdict}"><tr><td class="{status}">{verdict}</td>
<td><button aria-expanded="{open}">{name}</button></td><td>{picture}</td><td>{remark}</td><td class="place">{place}</td></tr>
<tr class="details"><td colspan="5">{details}</td></tr></tbody>
"#
    )
}

/// A strip with the proved widths in green, and those of a counterexample's inputs in red.
fn widths(entry: &Entry) -> String {
    let bar = |class: &str, low: u32, high: u32| {
        let cells = (high.min(PICTURED_WIDTHS) + 1).saturating_sub(low);
        format!(r#"<rect class="{class}" x="{}" width="{cells}" height="4"/>"#, low - 1)
    };
    let (label, bars, beyond) = match (&entry.outcome.coverage, &entry.outcome.counterexample) {
        (Some(Coverage::Fixed), _) => return "<span class=\"place\">fixed types</span>".into(),
        (Some(Coverage::All), _) => {
            ("proved for every width".into(), bar("covered", 1, PICTURED_WIDTHS), "covered")
        }
        (Some(Coverage::Widths(widths)), _) => {
            let bars = widths.ranges().iter().map(|run| bar("covered", *run.start(), *run.end()));
            (format!("proved for widths {widths}"), bars.collect(), "open")
        }
        (None, Some(example)) => {
            let Some(width) = widest_input(example) else { return String::new() };
            let beyond = if width > PICTURED_WIDTHS { "wrong" } else { "open" };
            (format!("wrong at width {width}"), bar("wrong", width, width), beyond)
        }
        (None, None) => return String::new(),
    };
    let (track, end) = (bar("open", 1, PICTURED_WIDTHS), PICTURED_WIDTHS + 1);
    format!(
        r#"<svg role="img" viewBox="0 0 {} 4"><title>{label}</title>{track}{bars}<path class="ticks" d="M8 0v4M16 0v4M32 0v4"/><path class="{beyond}" d="M{end} 0l4 2l-4 2z"/></svg>"#,
        end + 4
    )
}

fn widest_input(example: &Counterexample) -> Option<u32> {
    let width = |(_, input): &(String, TypedValue)| match input.ty.scalar() {
        Type::Int(width) => Some(*width),
        _ => None,
    };
    example.inputs.iter().filter_map(width).max()
}

fn counterexample(entry: &Entry, example: &Counterexample) -> String {
    let mut html = String::from("<table class=\"trace\">");
    let mut section = None;
    for row in trace::rows(&entry.subject, example) {
        let is_first = section.replace(row.section) != Some(row.section);
        let (class, label) = match is_first {
            true => (" class=\"first\"", row.section.to_string()),
            false => ("", String::new()),
        };
        let text = escape(&row.text);
        let _ = write!(html, "<tr{class}><th>{label}</th><td>{text}</td>{}</tr>", cells(&row));
    }
    html + &format!(
        "</table><p><b>{}</b></p>",
        escape(&sentences(&entry.subject, example).join(" "))
    )
}

fn cells(row: &Row) -> String {
    let (value, other) = match row.shown {
        Shown::Nothing => return "<td colspan=\"2\"></td>".into(),
        Shown::Word(word) => return format!("<td colspan=\"2\">{}</td>", escape(word)),
        Shown::UndefinedBehaviour(cause) => {
            let cause = escape(cause);
            return format!("<td colspan=\"2\"><mark>undefined behaviour: {cause}</mark></td>");
        }
        Shown::Value(value) => (value, None),
        Shown::Result(value, other) => (value, other),
    };
    let marked = |text: String, differs: bool| match differs {
        true => format!("<mark>{}</mark>", escape(&text)),
        false => escape(&text),
    };
    let has_no_bits = trace::digits(&value.value).is_empty();
    let differs = has_no_bits && other.is_some_and(|other| other != value);
    let digits = trace::compared_digits(value, other).into_iter();
    let digits: String = digits.map(|(digit, differs)| marked(digit.into(), differs)).collect();
    format!("<td>{}</td><td>{digits}</td>", marked(trace::decimal(value), differs))
}
