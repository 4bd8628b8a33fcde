//! The pairs in all that `tv` was given: files and folders of proofs, of modules or of dumps.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::pairs::{Found, Pair, Request, Search};
use super::passes::Steps;
use super::{Host, Result, input};
use crate::files::{SourceFile, describe, files_below};
use crate::report::{Problem, Status};
use crate::syntax::dump::is_dump;
use crate::term::is_interrupted;

/// Gives a batch of pairs at a time, and reads a file only when its pairs are needed.
pub(super) struct Sources<'a> {
    search: Search<'a>,
    each_pass: bool,
    host: Host<'a>,
    /// The pairs of the only request.
    ready: Option<Vec<Pair>>,
    /// The files that are still to be read, and whether each was named or found in a folder.
    files: std::vec::IntoIter<(PathBuf, bool)>,
    /// The dump that is being followed.
    steps: Option<Steps<'a>>,
    /// Absent if the only request has been held against the selection.
    paired: Option<IndexSet<Arc<str>>>,
    files_without_pairs: usize,
    problems: Vec<Problem>,
}

impl<'a> Sources<'a> {
    /// Two files are a module of sources and one of targets. Any other list is taken file by file.
    pub fn open(
        paths: &[PathBuf],
        search: Search<'a>,
        each_pass: bool,
        host: Host<'a>,
    ) -> Result<Sources<'a>> {
        let mut sources = Sources {
            search,
            each_pass,
            host,
            ready: None,
            files: Vec::new().into_iter(),
            steps: None,
            paired: Some(IndexSet::new()),
            files_without_pairs: 0,
            problems: Vec::new(),
        };
        let has_folder = paths.iter().any(|path| path.is_dir());
        let request = match paths {
            [first, second] if !has_folder && !each_pass => {
                Some(Request::read(first, Some(second), search)?)
            }
            [only] if !has_folder => sources.begin(input::read_named(only)?)?,
            _ => {
                sources.files = sources.expand(paths).into_iter();
                None
            }
        };
        if let Some(request) = request {
            (sources.ready, sources.paired) = (Some(request.pairs(host)?), None);
        }
        Ok(sources)
    }

    /// Each file once.
    fn expand(&mut self, paths: &[PathBuf]) -> Vec<(PathBuf, bool)> {
        let mut files = Vec::new();
        for path in paths {
            if !path.is_dir() {
                files.push((path.clone(), true));
                continue;
            }
            let found = files_below(path).unwrap_or_else(|error| {
                let message = format!("cannot read {}: {}", path.display(), describe(&error));
                self.problems.push(Problem::error(message));
                Vec::new()
            });
            let modules =
                found.into_iter().filter(|it| it.extension().is_some_and(|it| it == "ll"));
            files.extend(modules.map(|file| (file, false)));
        }
        let mut seen = HashSet::new();
        files.retain(|(file, _)| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
        files
    }

    /// Starts to follow the steps of a file, or else gives the request for its pairs.
    fn begin(&mut self, file: SourceFile) -> Result<Option<Request<'a>>> {
        let Search { pipeline, selection, .. } = self.search;
        self.steps = Some(match pipeline {
            Some(pipeline) if self.each_pass => Steps::of_run(pipeline, file, selection)?,
            None if self.each_pass || is_dump(file.text()) && !self.has_own_pairs(&file) => {
                Steps::of_dump(file, selection)
            }
            _ => return Ok(Some(Request { sources: file, targets: None, search: self.search })),
        });
        Ok(None)
    }

    /// A proof that was pasted together from a dump may still have its banners, as comments.
    fn has_own_pairs(&self, file: &SourceFile) -> bool {
        let sources = SourceFile::new(file.name(), file.text());
        let request = Request { sources, targets: None, search: self.search };
        request.find(Host::QUIET).is_ok_and(|found| !found.paired.is_empty())
    }

    fn read(&mut self, path: &Path, is_named: bool) -> Result<Vec<Pair>> {
        let Some(request) = self.begin(input::read_named(path)?)? else { return Ok(Vec::new()) };
        let Found { pairs, paired, hint } = request.find(self.host)?;
        if paired.is_empty() && self.search.selection.0.is_empty() {
            if is_named {
                return Err(hint.into());
            }
            self.files_without_pairs += 1;
        }
        self.paired.get_or_insert_default().extend(paired);
        Ok(pairs)
    }

    /// The problems of the run, once `results` are in. Fails if there is nothing but an error.
    pub fn conclude(mut self, paths: &[PathBuf], results: usize) -> Result<Vec<Problem>> {
        if is_interrupted() {
            return Ok(self.problems);
        }
        if let Some(paired) = self.paired.as_ref().filter(|_| self.problems.is_empty()) {
            let missing = self.search.selection.require(paired).err();
            self.problems.extend(missing.map(|failure| Problem::error(failure.to_string())));
            if paired.is_empty() && self.problems.is_empty() {
                let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
                return Err(format!("no pair of functions found in {}", paths.join(", ")).into());
            }
        }
        if results == 0 && self.problems.iter().any(|it| it.status == Status::Error) {
            let causes: Vec<_> = self.problems.iter().map(|problem| &*problem.message).collect();
            return Err(causes.join("\n       ").into());
        }
        match self.files_without_pairs {
            0 => {}
            1 => self.host.note("1 file has no pair of functions"),
            count => self.host.note(&format!("{count} files have no pair of functions")),
        }
        Ok(self.problems)
    }
}

impl Iterator for Sources<'_> {
    type Item = Vec<Pair>;

    fn next(&mut self) -> Option<Vec<Pair>> {
        if let Some(pairs) = self.ready.take().or_else(|| self.steps.as_mut()?.next()) {
            return Some(pairs);
        }
        // The same Ctrl-C may have ended `opt`, which is no failure to report.
        if let Some(steps) = self.steps.take().filter(|_| !is_interrupted()) {
            self.problems.extend(steps.conclude(self.host));
            self.paired.get_or_insert_default().extend(steps.defined);
        }
        let (path, is_named) = self.files.next()?;
        Some(self.read(&path, is_named).unwrap_or_else(|failure| {
            self.problems.extend((!is_interrupted()).then(|| Problem::error(failure.to_string())));
            Vec::new()
        }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let is_known = self.steps.is_none() && self.files.len() == 0;
        (0, is_known.then_some(usize::from(self.ready.is_some())))
    }
}
