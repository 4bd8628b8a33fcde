//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::Result;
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
        Some(path) if path != Path::new("-") => write_atomically(path, text.as_bytes()),
        _ => print(text.as_bytes()),
    }
}

fn send(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // A reader such as `head` has seen enough; the verdicts still decide the exit status.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {}", describe(&error)))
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

pub fn warning(message: &str) {
    eprint(&render_message(Severity::Warning, message));
}

pub fn note(message: &str) {
    eprint(&render_message(Severity::Note, message));
}

pub fn error_at(file: &SourceFile, diagnostic: &Diagnostic) {
    eprint(&render_diagnostic(Severity::Error, file, diagnostic));
}

pub fn warning_at(file: &SourceFile, diagnostic: &Diagnostic) {
    eprint(&render_diagnostic(Severity::Warning, file, diagnostic));
}
