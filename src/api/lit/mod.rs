//! Validates what the CHECK lines of lit tests expect against the tests' input.

mod blame;
mod git;
mod judge;
mod stale;
mod test;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use git::History;
use test::{Case, Test};

use super::{Host, Result, input, parallel};
use crate::files::{SourceFile, describe, files_below};
use crate::ir::Diagnostic;
use crate::report::{Entry, Problem};
use crate::syntax::lit::{Run, has_checks, runs};
use crate::verify::{Options, Unroll};

pub struct Settings<'a> {
    pub options: &'a Options,
    pub unroll: Unroll,
    /// Only what has changed since the branch left this git revision.
    pub since: Option<&'a str>,
}

pub struct Findings {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
}

/// A file that may be a test.
struct Candidate {
    path: PathBuf,
    /// It was not found in a folder, so it is an error if it is no test.
    is_named: bool,
    /// Its text at the revision of `--since`.
    before: Option<SourceFile>,
}

/// A test, and the positions of its cases that are to be checked.
type Selected = (Test, Vec<usize>);

pub fn run(paths: &[PathBuf], settings: &Settings, host: Host) -> Result<Findings> {
    let mut problems = Vec::new();
    let candidates = candidates(paths, settings.since, &mut problems)?;
    let mut tests = Vec::new();
    for read in parallel::map(&candidates, host.jobs, |it| it.read(settings, host)) {
        match read {
            Ok(test) => tests.extend(test),
            Err(message) => problems.push(Problem::error(message)),
        }
    }
    let mut cases: Vec<(&Test, &Case)> = Vec::new();
    for (test, selected) in tests.iter().filter(|(_, selected)| !selected.is_empty()) {
        test.skipped_runs.iter().for_each(|reason| host.warning_at(&test.file, reason));
        if let (None, Some(note)) = (settings.since, test.unchecked_functions()) {
            host.note(&note);
        }
        cases.extend(selected.iter().map(|&position| (test, &test.cases[position])));
    }
    if cases.is_empty() {
        let causes: Vec<_> = problems.iter().map(|problem| &*problem.message).collect();
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        match settings.since {
            _ if !causes.is_empty() => return Err(causes.join("\n       ").into()),
            Some(revision) => host.note(&format!("no checked function differs from {revision}")),
            None => return Err(format!("no test of `opt` found in {}", paths.join(", ")).into()),
        }
    }
    let entries = host.check_all(
        &cases,
        |(test, case)| test.subject(case),
        |(test, case), subject| judge::check(test, case, subject, settings),
    );
    Ok(Findings { entries, problems })
}

/// Whether FileCheck reads checks from it.
pub(super) fn is_lit_test(text: &str) -> bool {
    !runs(text).is_empty() || has_checks(text, &Run::plain())
}

/// Each file once, without those that git knows to be unchanged.
fn candidates(
    paths: &[PathBuf],
    since: Option<&str>,
    problems: &mut Vec<Problem>,
) -> Result<Vec<Candidate>> {
    let (mut candidates, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let is_named = !path.is_dir();
        let is_input = path == Path::new("-");
        if is_input && since.is_some() {
            return Err("--since needs files in a git repository, and not standard input".into());
        }
        let found = match is_named {
            true if is_input => Ok(vec![path.clone()]),
            true => path.metadata().map(|_| vec![path.clone()]),
            false => files_below(path),
        };
        let mut files = found.unwrap_or_else(|error| {
            let message = format!("cannot read {}: {}", path.display(), describe(&error));
            problems.push(Problem::error(message));
            Vec::new()
        });
        files.retain(|file| is_named || file.extension().is_some_and(|it| it == "ll"));
        files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
        let since = since.filter(|_| path.exists());
        let history = since.map(|revision| History::new(path, revision)).transpose()?;
        for path in files {
            let before = match &history {
                Some(history) if history.is_unchanged(&path) => continue,
                Some(history) => history.old_text(&path),
                None => None,
            };
            candidates.push(Candidate { path, is_named, before });
        }
    }
    Ok(candidates)
}

impl Candidate {
    /// Absent if it was found in a folder and is no test of `opt`.
    fn read(
        &self,
        settings: &Settings,
        host: Host,
    ) -> std::result::Result<Option<Selected>, String> {
        let file = match input::read_named(&self.path) {
            // LLVM's tests include files that are no text on purpose.
            Err(_) if !self.is_named && std::fs::File::open(&self.path).is_ok() => return Ok(None),
            file => file?,
        };
        let test = match Test::read(file, self.is_named) {
            Ok(test) => test,
            // A reviewer must not take a changed test for one that was checked.
            Err(NoTest::Unread(message)) if !self.is_named && settings.since.is_some() => {
                host.warning(&message);
                return Ok(None);
            }
            Err(NoTest::Other(_) | NoTest::Unread(_)) if !self.is_named => return Ok(None),
            Err(NoTest::Other(message) | NoTest::Unread(message) | NoTest::Malformed(message)) => {
                return Err(message);
            }
        };
        let copy = |file: &SourceFile| SourceFile::new(file.name(), file.text());
        let before = self.before.as_ref().and_then(|it| Test::read(copy(it), self.is_named).ok());
        let digests = |test: &Test| test.cases.iter().map(|case| test.digest(case)).collect();
        let known: HashSet<u64> = before.as_ref().map(digests).unwrap_or_default();
        let is_new = |&position: &usize| {
            known.is_empty() || !known.contains(&test.digest(&test.cases[position]))
        };
        let selected = (0..test.cases.len()).filter(is_new).collect();
        Ok(Some((test, selected)))
    }
}

/// Why a file gives no results, with its name.
enum NoTest {
    /// It is a test of `opt`, and its input cannot be read.
    Malformed(String),
    /// It has RUN lines with FileCheck, and none of them is understood.
    Unread(String),
    Other(String),
}

fn located(file: &SourceFile, Diagnostic { span, message }: &Diagnostic) -> String {
    format!("{}:{}: {message}", file.name(), file.line(*span))
}
