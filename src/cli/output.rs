//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};

use crate::api::{Failure, Listener, Result};
use crate::files::{SourceFile, describe, write_atomically};
use crate::ir::Diagnostic;
use crate::report::{Severity, render_diagnostic, render_message};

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

/// Shows a job's remarks and its progress on standard error.
#[derive(Default)]
pub struct Terminal {
    progress: OnceLock<ProgressBar>,
}

impl Terminal {
    fn progress(&self) -> &ProgressBar {
        self.progress.get_or_init(|| {
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
            ProgressBar::no_length().with_style(style.expect("the template is well formed"))
        })
    }
}

impl Listener for Terminal {
    fn message(&self, severity: Severity, text: &str) {
        eprint(&render_message(severity, text));
    }

    fn diagnostic(&self, severity: Severity, file: &SourceFile, diagnostic: &Diagnostic) {
        eprint(&render_diagnostic(severity, file, diagnostic));
    }

    fn checks_begin(&self, count: usize) {
        self.progress().set_length(count as u64);
    }

    fn check_begins(&self, name: &str) {
        self.progress().set_message(name.replace(char::is_control, " "));
    }

    fn check_ends(&self) {
        self.progress().inc(1);
    }

    fn checks_end(&self) {
        self.progress().finish_and_clear();
    }
}
