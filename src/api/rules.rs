//! Finds, reads and selects the rules that a job was given.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Result, Shard, input};
use crate::files::{SourceFile, describe, files_below};
use crate::report::{Problem, Subject};
use crate::syntax::{ParsedRule, parse_rules};
use crate::verify::{Options, Outcome, verify_written};

/// A part of a folder with this name has the same place in a ledger as it has in the whole.
const RULES_FOLDER: &str = "rewrites";

/// Which rules of a set to check.
#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    /// A rule's name must contain one of these, if there are any.
    pub filter: &'a [String],
    pub shard: Option<Shard>,
}

pub struct RuleFile {
    pub source: Arc<SourceFile>,
    /// Its path below the folder of rules.
    pub place: PathBuf,
    pub rules: Vec<ParsedRule>,
}

#[derive(Default)]
pub struct RuleSet {
    /// The files and folders that were named.
    pub paths: Vec<PathBuf>,
    pub files: Vec<RuleFile>,
    /// The places of the folders that were searched.
    pub folders: Vec<PathBuf>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

/// A rule that is to be checked.
#[derive(Clone, Copy)]
pub struct Selected<'a> {
    pub file: &'a RuleFile,
    pub parsed: &'a ParsedRule,
    /// In its file, from 0.
    pub position: usize,
}

impl Selection<'_> {
    /// A shard may be empty; what it is taken from may not.
    pub fn of<'a>(&self, set: &'a RuleSet) -> Result<Vec<Selected<'a>>> {
        let mut rules: Vec<Selected> = set.files.iter().flat_map(RuleFile::selected).collect();
        if rules.is_empty() {
            let paths: Vec<_> = set.paths.iter().map(|path| path.to_string_lossy()).collect();
            let causes: Vec<_> = set.problems.iter().map(|problem| &*problem.message).collect();
            return Err(match causes.is_empty() {
                true => format!("no rule found in {}", paths.join(", ")),
                false => causes.join("\n       "),
            }
            .into());
        }
        if !self.filter.is_empty() {
            rules.retain(|rule| self.filter.iter().any(|text| rule.name().contains(text)));
            if rules.is_empty() {
                return Err(
                    format!("no rule's name contains `{}`", self.filter.join("` or `")).into()
                );
            }
        }
        let mut keeps = Shard::sieve(self.shard);
        rules.retain(|_| keeps());
        Ok(rules)
    }
}

impl RuleSet {
    /// The rules of one text.
    pub fn of_text(source: SourceFile) -> RuleSet {
        let paths = vec![source.name().into()];
        RuleSet {
            paths,
            files: vec![RuleFile::parse(source, PathBuf::new())],
            ..RuleSet::default()
        }
    }

    /// Reads every file once. One that cannot be read does not hide the others.
    pub fn read(paths: &[PathBuf]) -> RuleSet {
        let mut set = RuleSet { paths: paths.to_vec(), ..RuleSet::default() };
        let mut seen = HashSet::new();
        for path in paths {
            for (file, place) in set.expand(path) {
                if !seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                    continue;
                }
                match input::read_named(&file) {
                    Ok(source) => set.files.push(RuleFile::parse(source, place)),
                    Err(message) => set.problems.push(Problem::error(message)),
                }
            }
        }
        set
    }

    /// The files that an argument names, with their places.
    fn expand(&mut self, path: &Path) -> Vec<(PathBuf, PathBuf)> {
        if !path.is_dir() {
            let name = path.file_name().filter(|&name| name != "-").unwrap_or("stdin".as_ref());
            let place = below_rules_folder(path).unwrap_or_else(|| name.into());
            return vec![(path.to_path_buf(), place)];
        }
        let mut files = files_below(path).unwrap_or_else(|error| {
            let message = format!("cannot read {}: {}", path.display(), describe(&error));
            self.problems.push(Problem::error(message));
            Vec::new()
        });
        files.retain(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("opt")));
        let folder = below_rules_folder(path).unwrap_or_default();
        let place = |file: &Path| folder.join(file.strip_prefix(path).unwrap_or(file));
        let placed = files.iter().map(|file| (file.clone(), place(file))).collect();
        self.folders.push(folder);
        placed
    }
}

/// What follows the last `rewrites` in `path`, unless that leads out of it again.
fn below_rules_folder(path: &Path) -> Option<PathBuf> {
    let root = path.ancestors().find(|folder| folder.ends_with(RULES_FOLDER))?;
    let below = path.strip_prefix(root).ok()?;
    below.iter().all(|part| part != "..").then(|| below.to_path_buf())
}

impl RuleFile {
    pub fn parse(source: SourceFile, place: PathBuf) -> RuleFile {
        RuleFile { rules: parse_rules(source.text()), source: Arc::new(source), place }
    }

    pub fn selected(&self) -> impl Iterator<Item = Selected<'_>> {
        let select = move |(position, parsed)| Selected { file: self, parsed, position };
        self.rules.iter().enumerate().map(select)
    }
}

impl<'a> Selected<'a> {
    pub fn name(&self) -> String {
        self.parsed.name.clone().unwrap_or_else(|| format!("rule {}", self.position + 1))
    }

    pub fn text(&self) -> &'a str {
        self.file.source.slice(self.parsed.span)
    }

    pub fn verify(&self, options: &Options) -> Outcome {
        verify_written(self.parsed, options)
    }

    pub fn subject(&self) -> Subject {
        let subject = Subject::new(self.name(), &self.file.source, self.parsed.span);
        Subject { is_rule: true, expects_refutation: self.parsed.expects_refutation, ..subject }
    }
}
