//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::collections::HashSet;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use super::signals;
use crate::api::{Failure, Listener, Result};
use crate::files::{SourceFile, describe, write_atomically};
use crate::ir::Diagnostic;
use crate::report::{
    Entry, Format, Problem, Report, Screen, Severity, Status, Subject, Writer, render_diagnostic,
    render_diagnostics, render_message,
};
use crate::term::is_interrupted;

/// Writes `bytes` to standard output as they are.
pub fn print(bytes: &[u8]) -> Result<()> {
    send(io::stdout().lock(), bytes)
}

/// Writes to standard output, without the colours unless it is a terminal that wants them.
pub fn print_coloured(text: &str) -> Result<()> {
    send(anstream::stdout().lock(), text.as_bytes())
}

/// Writes a file atomically, or standard output for no path or `-`.
pub fn write(path: Option<&Path>, text: &str) -> Result<()> {
    match path {
        Some(path) if path != Path::new("-") => Ok(write_atomically(path, text.as_bytes())?),
        _ => print(text.as_bytes()),
    }
}

fn send(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // A reader such as `head` has seen enough; the verdicts still decide the exit status.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {}", describe(&error)).into())
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn eprint(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

pub fn error(message: &str) {
    eprint(&render_message(Severity::Error, message));
}

pub fn note(message: &str) {
    eprint(&render_message(Severity::Note, message));
}

pub fn failure(failure: &Failure) {
    match failure {
        Failure::Message(message) => error(message),
        Failure::Malformed(errors) => {
            for (file, error) in errors {
                eprint(&render_diagnostic(Severity::Error, file, error));
            }
        }
    }
}

/// Shows a job's remarks and its progress on standard error, and perhaps its report as it grows.
#[derive(Default)]
pub struct Terminal {
    /// Absent while there is no progress to show.
    bar: Mutex<Option<ProgressBar>>,
    report: Option<Mutex<LiveReport>>,
}

struct LiveReport {
    writer: Writer,
    announced: usize,
    written: usize,
    /// Several results may have one fault in common.
    diagnostics: HashSet<String>,
    /// The first write that failed.
    failure: Option<Failure>,
}

const CHECKS: &str = "{bar:30} {pos}/{len} {elapsed} {wide_msg}";
const STATUS: &str = "{elapsed} {wide_msg}";

/// The width that `COLUMNS` asks for, or else that of the terminal on standard output.
fn columns() -> Option<usize> {
    let asked = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok()).filter(|&it| it > 0);
    asked.or_else(|| console::Term::stdout().size_checked().map(|(_, columns)| columns.into()))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LiveReport {
    fn announce(&mut self, subjects: &[Subject]) {
        self.announced += subjects.len();
        self.writer.announce(subjects);
    }

    /// The diagnostics of the next result, and its part of the report.
    fn take(&mut self, entry: &Entry) -> [String; 2] {
        self.written += 1;
        let mut diagnostics = render_diagnostics(entry);
        diagnostics.retain(|it| self.diagnostics.insert(it.clone()));
        [diagnostics.concat(), self.writer.entry(entry)]
    }

    fn write(&mut self, [diagnostics, text]: &[String; 2]) {
        eprint(diagnostics);
        let sent = match self.writer.format {
            Format::Text => print_coloured(text),
            _ => print(text.as_bytes()),
        };
        self.failure = self.failure.take().or(sent.err());
    }
}

impl Terminal {
    /// One that writes each result as it is decided, and keeps them all if it is interrupted.
    pub fn reporting(writer: Writer) -> Terminal {
        let (writer, diagnostics) = (writer.on(Screen::terminal(columns())), HashSet::new());
        let report = LiveReport { writer, announced: 0, written: 0, diagnostics, failure: None };
        Terminal { report: Some(Mutex::new(report)), ..Terminal::default() }
    }

    /// Writes what is left of the report, and gives the worst status in it.
    pub fn finish(&self, Report { entries, problems }: Report) -> Result<Status> {
        let mut problems = problems.to_vec();
        if is_interrupted() {
            let message = "interrupted: only what was decided by then is reported".into();
            problems.push(Problem { message, status: Status::Undecided });
        }
        let report = Report { entries, problems: &problems };
        if let Some(mut live) = self.report.as_ref().map(lock) {
            if live.announced == 0 {
                live.announce(&report.subjects());
            }
            for entry in entries.iter().skip(live.written) {
                let texts = live.take(entry);
                live.write(&texts);
            }
            let ending = live.writer.ending(report);
            live.write(&[String::new(), ending]);
            live.failure.take().map_or(Ok(()), Err)?;
        }
        problems.iter().for_each(|problem| error(&problem.message));
        Ok(report.status())
    }

    fn bar(&self, template: &str) -> ProgressBar {
        let new = || {
            let style = ProgressStyle::with_template(template);
            ProgressBar::new(0).with_style(style.expect("the template is well formed"))
        };
        lock(&self.bar).get_or_insert_with(new).clone()
    }

    /// Lets `write` write where the progress line is, which moves below it.
    fn above_bar(&self, write: impl FnOnce()) {
        match &*lock(&self.bar) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn clear_bar(&self) {
        lock(&self.bar).take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Listener for Terminal {
    fn message(&self, severity: Severity, text: &str) {
        self.above_bar(|| eprint(&render_message(severity, text)));
    }

    fn diagnostic(&self, severity: Severity, file: &SourceFile, diagnostic: &Diagnostic) {
        self.above_bar(|| eprint(&render_diagnostic(severity, file, diagnostic)));
    }

    fn checks_ahead(&self, subjects: &[Subject]) {
        if let Some(report) = &self.report {
            signals::catch();
            lock(report).announce(subjects);
        }
        self.bar(CHECKS).inc_length(subjects.len() as u64);
    }

    fn check_begins(&self, name: &str) {
        self.bar(CHECKS).set_message(name.replace(char::is_control, " "));
    }

    fn check_ends(&self) {
        self.bar(CHECKS).inc(1);
    }

    fn decided(&self, entry: &Entry) {
        let Some(mut live) = self.report.as_ref().map(lock) else { return };
        let texts = live.take(entry);
        if texts.iter().any(|text| !text.is_empty()) {
            self.above_bar(|| live.write(&texts));
        }
    }

    fn checks_end(&self) {
        self.clear_bar();
    }

    fn status(&self, text: Option<&str>) {
        match text {
            Some(text) => self.bar(STATUS).set_message(text.replace(char::is_control, " ")),
            None => self.clear_bar(),
        }
    }
}
