//! The report for a terminal: a line for each result, the counterexamples, and a summary.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

use super::columns::{aligned, wrapped};
use super::entry::{by_file, count, describe_coverage, verdicts};
use super::sentences::sentences;
use super::style::{FAINT, GOOD, STRONG, of_status, paint, printable};
use super::{Detail, Entry, Report, Screen, Status, Subject, trace};
use crate::verify::{Repair, Verdict};

/// Text longer than this does not push the other rows' next column to the right.
const MAX_COLUMN: usize = 56;
/// The width of every verdict but the rare and long `unsupported`.
const USUAL_VERDICT: usize = 7;
/// Room for the names of a function and of a pass.
const USUAL_STEP: usize = 36;
/// As wide as the label of a repair.
const REPAIR_MARGIN: &str = "          ";

/// The lines of the results, by file. A column is as wide as what is known when a line is written.
#[derive(Default)]
pub struct Listing {
    pub screen: Screen,
    announced: usize,
    /// By file, the longest of the names that were announced first.
    name_widths: HashMap<String, usize>,
    /// The file of the last line, and the widths of its verdicts and names.
    open: Option<(String, [usize; 2])>,
    /// The line of what may be the only result.
    held: String,
}

impl Listing {
    pub fn announce(&mut self, subjects: &[Subject], detail: Detail) {
        self.announced += subjects.len();
        let files = subjects.chunk_by(|a, b| a.file.name() == b.file.name());
        for group in files.filter(|_| !detail.brief) {
            let titles: Vec<String> = group.iter().map(Subject::title).collect();
            // Steps are announced one by one.
            let least = if group[0].pass.is_some() { USUAL_STEP } else { 0 };
            let width = column(titles.iter().map(String::as_str)).max(least);
            self.name_widths.entry(group[0].file.name().into()).or_insert(width);
        }
    }

    pub fn line(&mut self, entry: &Entry, detail: Detail) -> String {
        let mut text = std::mem::take(&mut self.held);
        if !detail.shows(entry) {
            return text;
        }
        let (file, title) = (entry.subject.file.name(), entry.subject.title());
        let widths = match &mut self.open {
            Some((open, widths)) if open == file => widths,
            open => {
                let gap = if open.is_some() { "\n" } else { "" };
                let _ = writeln!(text, "{gap}{}", paint(STRONG, file));
                let names = self.name_widths.get(file).copied().unwrap_or(0);
                &mut open.insert((file.into(), [USUAL_VERDICT, names])).1
            }
        };
        let verdict = entry.outcome.verdict.to_string();
        *widths = [widths[0].max(verdict.len()), widths[1].max(column([&*title].into_iter()))];
        let [verdict_width, name_width] = *widths;
        let verdict = paint(of_status(entry.status()), format!("{verdict:verdict_width$}"));
        let remark = match (entry.outcome.verdict, entry.reason()) {
            (Verdict::Error, Some((file, reason))) if self.screen.shows_errors => {
                format!("at {}:{}", file.name(), file.line(reason.span))
            }
            _ => entry.remark(),
        };
        let rest = format!("{title:name_width$}  {remark}");
        let _ = writeln!(text, "  {verdict}  {}", printable(rest.trim_end()));
        // A lone counterexample has a heading that says all that the list would.
        if self.announced == 1 && entry.outcome.counterexample.is_some() {
            self.held = std::mem::take(&mut text);
        }
        text
    }

    /// What follows the lines: the counterexamples and the summary.
    pub fn ending(&self, report: Report, detail: Detail) -> String {
        let gap = if self.open.is_some() && self.held.is_empty() { "\n" } else { "" };
        gap.to_string() + &ending(report, detail, self.screen.width)
    }
}

fn ending(report: Report, detail: Detail, width: usize) -> String {
    let entries = report.entries;
    let is_shown = |entry: &&Entry| detail.shows(entry);
    let mut paragraphs = Vec::new();
    // What went wrong comes last, where the eye lands.
    let mut detailed: Vec<&Entry> = entries.iter().filter(is_shown).collect();
    detailed.sort_by_key(|entry| entry.status() != Status::Passed);
    for entry in detailed {
        let details = counterexample(entry, width) + &repairs(entry, detail, width);
        if !details.is_empty() {
            paragraphs.push(heading(entry) + &details);
        }
    }
    let facts = entries.iter().filter(is_shown).flat_map(|it| &it.outcome.assumptions.facts);
    let lines =
        BTreeSet::from_iter(facts).into_iter().map(|it| format!("assumed: {}\n", printable(it)));
    paragraphs.extend(Some(String::from_iter(lines)).filter(|it| !it.is_empty()));
    if entries.len() > 1 {
        paragraphs.push(table(entries));
    }
    let conclusion = paint(of_status(report.status()), report.conclusion());
    paragraphs.push(format!("{conclusion}: {}\n", report.summary()));
    paragraphs.join("\n")
}

fn column<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(|text| text.chars().count()).filter(|&width| width <= MAX_COLUMN).max().unwrap_or(0)
}

fn heading(entry: &Entry) -> String {
    let Entry { subject, outcome, .. } = entry;
    let expected = subject.expects_refutation && entry.status() == Status::Passed;
    let verdict = format!("{}{}", outcome.verdict, if expected { " as expected" } else { "" });
    format!(
        "{}: {} {}\n",
        paint(of_status(entry.status()), verdict),
        paint(STRONG, subject.title()),
        paint(FAINT, format!("({})", subject.place())),
    )
}

/// The counterexample and repairs without colours, for formats that quote them.
pub fn plain_details(entry: &Entry, detail: Detail) -> String {
    let width = Screen::default().width;
    let text = counterexample(entry, width) + &repairs(entry, detail, width);
    anstream::adapter::strip_str(&text).to_string()
}

/// What to call the changes that are proposed for `entry`.
pub fn repair_label(entry: &Entry) -> &'static str {
    if entry.outcome.verdict == Verdict::Proved { "better" } else { "repair" }
}

/// A change, and what was proved of the changed rule.
pub fn describe_repair(repair: &Repair) -> String {
    match describe_coverage(&repair.coverage) {
        Some(widths) => format!("{} (proved for {widths})", repair.change),
        None => format!("{} (proved)", repair.change),
    }
}

fn repairs(entry: &Entry, detail: Detail, width: usize) -> String {
    let Some(repairs) = &entry.repairs else { return String::new() };
    let label = paint(GOOD, repair_label(entry));
    let mut text = String::new();
    for repair in repairs {
        let lines = wrapped(&describe_repair(repair), width - REPAIR_MARGIN.len(), 0);
        let _ = writeln!(text, "  {label}  {}", lines.join(&format!("\n{REPAIR_MARGIN}")));
        for line in repair.new_lines.iter().filter(|_| detail.repaired_lines) {
            let _ = writeln!(text, "{REPAIR_MARGIN}  {}", printable(line));
        }
    }
    if repairs.is_empty() && entry.outcome.verdict == Verdict::Refuted {
        text += "  No repair was found.\n";
    }
    text
}

fn counterexample(entry: &Entry, width: usize) -> String {
    let mut text = String::new();
    if let Some(example) = &entry.outcome.counterexample {
        text += &aligned(&trace::rows(&entry.subject, example), width);
        for line in
            sentences(&entry.subject, example).iter().flat_map(|it| wrapped(it, width - 2, 2))
        {
            let _ = writeln!(text, "  {}", paint(STRONG, line));
        }
    }
    text
}

fn table(entries: &[Entry]) -> String {
    let verdicts = verdicts(entries);
    let row = |label: &str, group: &[Entry]| {
        let counts = verdicts.iter().map(|&verdict| count(group, verdict).to_string());
        std::iter::once(printable(label)).chain(counts).collect::<Vec<_>>()
    };
    let mut builder = Builder::new();
    let names = verdicts.iter().map(ToString::to_string);
    builder.push_record(std::iter::once("file".to_string()).chain(names));
    for (file, group) in by_file(entries) {
        builder.push_record(row(file, group));
    }
    if by_file(entries).count() > 1 {
        builder.push_record(row("total", entries));
    }
    let mut table = builder.build();
    table.with(Style::psql()).modify(Columns::new(1..), Alignment::right());
    table.to_string().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
