//! Errors and warnings, with the file, the line and a caret.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::{Reset, Style};
pub use codespan_reporting::diagnostic::Severity;
use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, Chars, Config, WriteStyle};

use super::Entry;
use super::style::{BAD, DOUBTFUL, FRAME, STRONG, paint, printable};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Span};
use crate::verify::Verdict;

/// A longer line is not quoted.
const MAX_QUOTED_BYTES: usize = 2000;

/// A message that points at no place in a file.
pub fn render_message(severity: Severity, message: &str) -> String {
    let word = match severity {
        Severity::Bug | Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note | Severity::Help => "note",
    };
    format!("{}: {}\n", paint(colour(severity), word), printable(message))
}

pub fn render_diagnostic(severity: Severity, file: &SourceFile, diagnostic: &Diagnostic) -> String {
    let Diagnostic { span, message } = diagnostic;
    let number = file.line(*span);
    let line = file.line_range(file.line_at(span.start as usize));
    // Only the first line of a long span is marked.
    let line_end = line.start + file.text()[line.clone()].trim_end().len();
    let start = (span.start as usize).min(line_end);
    let marked = start..(span.end as usize).clamp(start, line_end);
    if line.len() <= MAX_QUOTED_BYTES && file.text().get(marked.clone()).is_some() {
        let report = codespan::Diagnostic::new(severity)
            .with_message(printable(message))
            .with_label(Label::primary((), marked));
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        let mut output = Coloured(Vec::new());
        if term::emit_to_write_style(&mut output, &config, file, &report).is_ok() {
            return String::from_utf8_lossy(&output.0).into_owned();
        }
    }
    render_message(severity, &format!("{}:{number}: {message}", file.name()))
}

/// The warnings of `entry`, and its error.
pub fn render_diagnostics(entry: &Entry) -> Vec<String> {
    let warnings = entry.outcome.warnings.iter();
    let warnings = warnings.map(|it| render_diagnostic(Severity::Warning, &entry.subject.file, it));
    let error = entry.reason().filter(|_| entry.outcome.verdict == Verdict::Error);
    warnings.chain(error.map(|(file, it)| render_diagnostic(Severity::Error, file, it))).collect()
}

fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Bug | Severity::Error => BAD,
        Severity::Warning => DOUBTFUL,
        Severity::Note | Severity::Help => STRONG,
    }
}

impl<'a> Files<'a> for SourceFile {
    type FileId = ();
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<String, Error> {
        Ok(printable(self.name()))
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.text())
    }

    fn line_index(&'a self, (): (), offset: usize) -> Result<usize, Error> {
        Ok(self.line_at(offset) - 1)
    }

    fn line_number(&'a self, (): (), index: usize) -> Result<usize, Error> {
        Ok(self.line(Span::new(self.line_range(index + 1))))
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, Error> {
        Ok(self.line_range(index + 1))
    }
}

/// Holds our colours, and none of the escape sequences of the quoted file.
struct Coloured(Vec<u8>);

impl Coloured {
    fn set(&mut self, style: Style) -> io::Result<()> {
        write!(self.0, "{Reset}{style}")
    }
}

impl Write for Coloured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend(printable(&String::from_utf8_lossy(bytes)).bytes());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WriteStyle for Coloured {
    fn set_header(&mut self, severity: Severity) -> io::Result<()> {
        self.set(colour(severity))
    }

    fn set_header_message(&mut self) -> io::Result<()> {
        self.set(STRONG)
    }

    fn set_line_number(&mut self) -> io::Result<()> {
        self.set(FRAME)
    }

    fn set_note_bullet(&mut self) -> io::Result<()> {
        self.set(FRAME)
    }

    fn set_source_border(&mut self) -> io::Result<()> {
        self.set(FRAME)
    }

    fn set_label(&mut self, severity: Severity, _: LabelStyle) -> io::Result<()> {
        self.set(colour(severity))
    }

    fn reset(&mut self) -> io::Result<()> {
        self.set(Style::new())
    }
}
