//! What a job needs of the program that runs it.

use std::num::NonZeroUsize;

use crate::files::SourceFile;
use crate::ir::Diagnostic;
use crate::report::{Entry, Severity, Subject};

/// Hears what a job has to say beside its results. By default it ignores everything.
pub trait Listener: Sync {
    fn message(&self, _: Severity, _text: &str) {}

    fn diagnostic(&self, _: Severity, _: &SourceFile, _: &Diagnostic) {}

    /// These are to be checked, after any that were announced before.
    fn checks_ahead(&self, _: &[Subject]) {}

    fn check_begins(&self, _name: &str) {}

    fn check_ends(&self) {}

    /// The next result in input order.
    fn decided(&self, _: &Entry) {}

    fn checks_end(&self) {}

    /// How far some long work other than checking has come. Absent: it has ended.
    fn status(&self, _text: Option<&str>) {}
}

#[derive(Clone, Copy)]
pub struct Host<'a> {
    /// How many threads to work on. Absent: one for each core.
    pub jobs: Option<NonZeroUsize>,
    pub listener: &'a dyn Listener,
}

struct Deaf;

impl Listener for Deaf {}

impl Host<'_> {
    /// Uses all cores, and reports nothing but the results.
    pub const QUIET: Host<'static> = Host { jobs: None, listener: &Deaf };

    pub(super) fn note(self, text: &str) {
        self.listener.message(Severity::Note, text);
    }

    pub(super) fn warning(self, text: &str) {
        self.listener.message(Severity::Warning, text);
    }

    pub(super) fn warning_at(self, file: &SourceFile, diagnostic: &Diagnostic) {
        self.listener.diagnostic(Severity::Warning, file, diagnostic);
    }

    pub(super) fn error_at(self, file: &SourceFile, diagnostic: &Diagnostic) {
        self.listener.diagnostic(Severity::Error, file, diagnostic);
    }
}
