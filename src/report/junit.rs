//! JUnit XML: a suite for each file, and a case for each result.

use std::fmt::Write;

use super::entry::by_file;
use super::style::escape_markup as escape;
use super::text::plain_details;
use super::{Detail, Entry, Problem, Report, Status};

struct Case {
    name: String,
    line: Option<usize>,
    seconds: f64,
    status: Status,
    message: String,
    details: String,
}

pub fn render(report: Report, detail: Detail) -> String {
    let of_entry = |entry: &Entry| Case {
        name: entry.subject.title(),
        line: Some(entry.subject.line()),
        seconds: entry.time.as_secs_f64(),
        status: entry.status(),
        message: entry.sentence(),
        details: plain_details(entry, detail),
    };
    let of_problem = |problem: &Problem| Case {
        name: problem.message.clone(),
        line: None,
        seconds: 0.0,
        status: problem.status,
        message: problem.message.clone(),
        details: String::new(),
    };
    let mut suites: Vec<(&str, Vec<Case>)> = by_file(report.entries)
        .map(|(file, entries)| (file, entries.iter().map(of_entry).collect()))
        .collect();
    if !report.problems.is_empty() {
        suites.push(("alive-rs", report.problems.iter().map(of_problem).collect()));
    }

    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let all = totals(suites.iter().flat_map(|(_, cases)| cases));
    let _ = writeln!(xml, "<testsuites name=\"alive-rs\" {all}>");
    for (file, cases) in &suites {
        let file = escape(file);
        let _ = writeln!(xml, "  <testsuite name=\"{file}\" {}>", totals(cases.iter()));
        xml.extend(cases.iter().map(|case| case.render(&file)));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// An undecided case is an error and not skipped, so that no CI page shows it as green.
fn element(status: Status) -> Option<&'static str> {
    match status {
        Status::Passed => None,
        Status::Failed => Some("failure"),
        Status::Undecided | Status::Error => Some("error"),
    }
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let count = |name| cases.clone().filter(|case| element(case.status) == Some(name)).count();
    let (failures, errors) = (count("failure"), count("error"));
    let seconds = cases.clone().fold(0.0, |sum, case| sum + case.seconds);
    let tests = cases.count();
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"")
}

impl Case {
    fn render(&self, file: &str) -> String {
        let (name, message) = (escape(&self.name), escape(&self.message));
        let (seconds, details) = (self.seconds, escape(&self.details));
        let place = self.line.map(|line| format!(" file=\"{file}\" line=\"{line}\""));
        let place = place.unwrap_or_default();
        let body = match element(self.status) {
            Some(element) => format!("<{element} message=\"{message}\">{details}</{element}>"),
            None => format!("<system-out>{}</system-out>", format!("{message}\n{details}").trim()),
        };
        format!(
            "    <testcase name=\"{name}\" classname=\"{file}\"{place} time=\"{seconds:.3}\">\n      \
             {body}\n    </testcase>\n"
        )
    }
}
