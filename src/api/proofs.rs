//! Reuses, records and checks the pages of a ledger.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Host;
use super::parallel::Decided;
use super::rules::{RuleFile, RuleSet, Selected};
use crate::ledger::{Fault, Ledger, Page, Proof, Record, RuleDigest, read_page};
use crate::report::{Problem, Status};
use crate::verify::{Options, Outcome, Verdict};

type Result<T> = std::result::Result<T, String>;

/// A ledger, and the rules and options of this run.
pub struct Proofs<'a> {
    ledger: Ledger,
    set: &'a RuleSet,
    options: &'a Options,
    host: Host<'a>,
    /// By the place of the rule file: the sound pages of this ledger and of those merged into it.
    known: HashMap<&'a Path, Vec<Page>>,
}

/// This run's results by the place of the file and the position of the rule in it.
pub struct Results<'a>(HashMap<(&'a Path, usize), &'a Outcome>);

impl<'a> Results<'a> {
    pub fn new(rules: &[Selected<'a>], decided: &'a Decided) -> Results<'a> {
        let key = |rule: &Selected<'a>| (&*rule.file.place, rule.position);
        Results(decided.iter().map(|(&at, entry)| (key(&rules[at]), &entry.outcome)).collect())
    }

    fn record(&self, rule: &Selected, options: &Options) -> Option<Record> {
        let outcome = self.0.get(&(&*rule.file.place, rule.position))?;
        Some(Record::new(rule.parsed.name.clone(), digest(rule), options, outcome))
    }
}

fn digest(rule: &Selected) -> RuleDigest {
    RuleDigest::of(rule.text())
}

/// A file that is not certainly a page is never deleted.
fn is_page(path: &Path) -> bool {
    matches!(read_page(path), Ok(_) | Err(Fault::Stale | Fault::Edited))
}

impl<'a> Proofs<'a> {
    /// Fails if two rule files would share a page.
    pub fn new(
        folder: &Path,
        set: &'a RuleSet,
        options: &'a Options,
        host: Host<'a>,
    ) -> Result<Proofs<'a>> {
        let ledger = Ledger::at(folder);
        let mut owners = HashMap::new();
        for file in &set.files {
            let (page, name) = (ledger.path(&file.place), file.source.name());
            if let Some(other) = owners.insert(page.clone(), name) {
                return Err(format!(
                    "{other} and {name} would both be recorded in {}; name a folder that holds both",
                    page.display()
                ));
            }
        }
        Ok(Proofs { ledger, set, options, host, known: HashMap::new() })
    }

    /// The proofs in a folder that must exist, for a job that only reads them.
    pub fn recorded(
        folder: &Path,
        set: &'a RuleSet,
        options: &'a Options,
        host: Host<'a>,
    ) -> Result<Proofs<'a>> {
        if !folder.is_dir() {
            return Err(format!(
                "cannot read proofs from {}: it is not a folder",
                folder.display()
            ));
        }
        let mut proofs = Proofs::new(folder, set, options, host)?;
        proofs.load(&[])?;
        Ok(proofs)
    }

    /// Reads the proofs that need not be made again, from this ledger and from `others`.
    pub fn load(&mut self, others: &[PathBuf]) -> Result<()> {
        if let Some(missing) = others.iter().find(|folder| !folder.is_dir()) {
            return Err(format!("cannot merge {}: it is not a folder", missing.display()));
        }
        let others = others.iter().map(|folder| Ledger::at(folder));
        for ledger in std::iter::once(self.ledger.clone()).chain(others) {
            for file in &self.set.files {
                let path = ledger.path(&file.place);
                match ledger.read(&file.place) {
                    Ok(page) => self.known.entry(&file.place).or_default().push(page),
                    Err(Fault::Missing | Fault::Stale) => {}
                    Err(fault @ (Fault::Newer(_) | Fault::Unreadable(_))) => {
                        return Err(format!("{} {fault}", path.display()));
                    }
                    Err(fault) => {
                        self.host
                            .warning(&format!("{} {fault}; it is not trusted", path.display()));
                    }
                }
            }
        }
        Ok(())
    }

    /// Fails if the folder holds only the pages of other rules, which recording would remove.
    pub fn require_own_folder(&self) -> Result<()> {
        let mut own = self.set.files.iter().map(|file| self.ledger.path(&file.place));
        if own.any(|page| page.exists()) {
            return Ok(());
        }
        // A rule file that was renamed takes its rules along.
        let rules = self.set.files.iter().flat_map(RuleFile::selected);
        let digests: HashSet<RuleDigest> = rules.map(|rule| digest(&rule)).collect();
        let has_own_rule = |path: &PathBuf| {
            read_page(path)
                .is_ok_and(|page| page.records().iter().any(|it| digests.contains(&it.rule)))
        };
        let removable: Vec<PathBuf> = self.orphans().filter(|path| is_page(path)).collect();
        match removable.first() {
            Some(first) if !removable.iter().any(has_own_rule) => Err(format!(
                "{} and any pages beside it record other rules, and would be removed; \
                 record in another folder, or delete them first",
                first.display()
            )),
            _ => Ok(()),
        }
    }

    /// A recorded proof that the optimizer may rely on.
    pub fn proof(&self, rule: &Selected) -> Option<Proof> {
        let (pages, digest) = (self.known.get(&*rule.file.place)?, digest(rule));
        pages.iter().find_map(|page| page.record(&digest)?.proof(self.options))
    }

    pub fn reuse(&self, rule: &Selected) -> Option<Outcome> {
        rule.parsed.instances.as_ref().ok()?;
        let (pages, digest) = (self.known.get(&*rule.file.place)?, digest(rule));
        let proof = pages.iter().find_map(|page| page.record(&digest)?.proof(self.options))?;
        let (coverage, assumptions) = (Some(proof.coverage), proof.assumptions);
        Some(Outcome { coverage, assumptions, ..Outcome::new(Verdict::Proved) })
    }

    pub fn record(&self, results: &Results) -> Result<()> {
        let writer = self.ledger.lock()?;
        for file in &self.set.files {
            // Read again under the lock: another shard may have written since this run began.
            let old = match self.ledger.read(&file.place) {
                Err(fault @ Fault::Newer(_)) => return Err(self.about(file, &fault)),
                page => page.unwrap_or_default(),
            };
            let records = file.selected().filter_map(|rule| {
                let stored = old.record(&digest(&rule));
                let Some(fresh) = results.record(&rule, self.options) else {
                    return stored.cloned();
                };
                // A counterexample that still holds is kept, so that another solver changes nothing.
                let holds = |stored: &&Record| self.contradiction(stored, &fresh, &rule).is_none();
                Some(stored.filter(holds).cloned().unwrap_or(fresh))
            });
            writer.write(&file.place, &Page::new(records.collect()))?;
        }
        for orphan in self.orphans() {
            if is_page(&orphan) {
                writer.remove(&orphan)?;
                self.host.note(&format!("removed {}, which has no rule file", orphan.display()));
            } else {
                self.host.warning(&format!("{} has no rule file", orphan.display()));
            }
        }
        Ok(())
    }

    /// Every way in which the ledger differs from the rules and their fresh results.
    pub fn differences(&self, results: &Results) -> Vec<Problem> {
        let in_pages = self.set.files.iter().flat_map(|file| match self.ledger.read(&file.place) {
            Ok(page) => self.compare(file, &page, results),
            Err(fault) => vec![self.about(file, &fault)],
        });
        let orphans = self.orphans().map(|path| format!("{} has no rule file", path.display()));
        in_pages.chain(orphans).map(|message| Problem { message, status: Status::Failed }).collect()
    }

    fn compare(&self, file: &RuleFile, page: &Page, results: &Results) -> Vec<String> {
        let mut differences = Vec::new();
        for rule in file.selected() {
            let Some(fresh) = results.record(&rule, self.options) else { continue };
            let difference = match page.record(&fresh.rule) {
                Some(stored) => self.contradiction(stored, &fresh, &rule),
                None => Some("is new or changed, and not recorded".to_string()),
            };
            let (place, name) = (rule.subject().place(), rule.name());
            differences.extend(difference.map(|text| format!("{place}: `{name}` {text}")));
        }
        // A filter or a shard may have recorded only some rules, but never others or out of order.
        let mut digests = file.selected().map(|rule| digest(&rule));
        let fits = page.records().iter().all(|record| digests.any(|digest| digest == record.rule));
        if !fits && differences.is_empty() {
            differences.push(self.about(file, "records rules that have moved or are gone"));
        }
        differences
    }

    fn contradiction(&self, stored: &Record, fresh: &Record, rule: &Selected) -> Option<String> {
        stored.contradiction(fresh, rule.parsed.instances.as_deref().ok(), self.options)
    }

    fn about(&self, file: &RuleFile, what: impl std::fmt::Display) -> String {
        format!("{} {what}", self.ledger.path(&file.place).display())
    }

    /// The pages below the searched folders that belong to no rule file.
    fn orphans(&self) -> impl Iterator<Item = PathBuf> {
        // A rule file that could not be read may still own its page.
        let folders = if self.set.problems.is_empty() { &self.set.folders[..] } else { &[] };
        let mut owned: HashSet<PathBuf> =
            self.set.files.iter().map(|file| self.ledger.path(&file.place)).collect();
        let pages = folders.iter().flat_map(|place| self.ledger.pages_below(place));
        pages.filter(move |path| owned.insert(path.clone()))
    }
}
