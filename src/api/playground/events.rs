//! What the page is told. A result is that of `--format json`, and the rest is what an editor needs.

use serde_json::{Value, json};

use crate::api::{Failure, Listener};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Span};
use crate::report::{self, Detail, Entry, Format, Report, Severity, Subject};
use crate::verify::Verdict;

pub struct Events<'a>(pub &'a (dyn Fn(&str) + Sync));

impl Events<'_> {
    fn send(&self, event: Value) {
        self.0(&event.to_string());
    }

    pub fn file(&self, file: &SourceFile, is_pairs: bool) {
        let holds = if is_pairs { "pairs" } else { "rules" };
        self.send(json!({ "event": "file", "name": file.name(), "holds": holds }));
    }

    pub fn output(&self, text: &str, remarks: &str) {
        self.send(json!({ "event": "output", "text": text, "remarks": remarks }));
    }

    pub fn failure(&self, failure: &Failure) {
        match failure {
            Failure::Message(message) => self.message(Severity::Error, message),
            Failure::Malformed(errors) => {
                for (file, error) in errors {
                    self.diagnostic(Severity::Error, file, error);
                }
            }
        }
    }
}

impl Listener for Events<'_> {
    fn message(&self, severity: Severity, text: &str) {
        self.send(json!({ "event": "message", "severity": word(severity), "text": text }));
    }

    fn diagnostic(&self, severity: Severity, file: &SourceFile, diagnostic: &Diagnostic) {
        let mut event = located(severity, file, diagnostic);
        event["event"] = "message".into();
        self.send(event);
    }

    fn checks_ahead(&self, subjects: &[Subject]) {
        let subject =
            |it: &Subject| json!({ "name": it.title(), "place": place(&it.file, it.span) });
        let subjects: Value = subjects.iter().map(subject).collect();
        self.send(json!({ "event": "ahead", "subjects": subjects }));
    }

    fn decided(&self, entry: &Entry) {
        let alone = Report { entries: std::slice::from_ref(entry), problems: &[] };
        let report = report::render(alone, Format::Json, Detail::default());
        let result = serde_json::from_str(&report).map(|mut it: Value| it["results"][0].take());
        let result = result.unwrap_or_default();
        self.send(json!({ "event": "result", "result": result, "marks": marks(entry) }));
    }
}

/// What to underline for a result.
fn marks(entry: &Entry) -> Vec<Value> {
    let severity = match entry.outcome.verdict {
        Verdict::Error => Some(Severity::Error),
        Verdict::Unsupported => Some(Severity::Warning),
        _ => None,
    };
    let reason = severity.zip(entry.reason()).map(|(it, (file, why))| located(it, file, why));
    let warnings = entry.outcome.warnings.iter();
    let warnings = warnings.map(|it| located(Severity::Warning, &entry.subject.file, it));
    reason.into_iter().chain(warnings).collect()
}

fn located(severity: Severity, file: &SourceFile, diagnostic: &Diagnostic) -> Value {
    let Diagnostic { span, message } = diagnostic;
    json!({ "severity": word(severity), "text": message, "place": place(file, *span) })
}

fn word(severity: Severity) -> &'static str {
    match severity {
        Severity::Bug | Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note | Severity::Help => "info",
    }
}

/// Lines and not offsets, since reading a pasted text keeps its lines but not its length.
fn place(file: &SourceFile, span: Span) -> Value {
    let position = |offset: usize| {
        let start = file.line_range(file.line_at(offset)).start;
        let before = file.text().get(start..offset).unwrap_or_default();
        // JavaScript counts in UTF-16.
        let column = before.encode_utf16().count();
        json!({ "line": file.line(Span::new(offset..offset)), "column": column })
    };
    let start = span.range().start;
    let end = start + file.slice(span).trim_end().len();
    json!({ "file": file.name(), "from": position(start), "to": position(end) })
}
