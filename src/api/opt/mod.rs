//! Applies proved rules to LLVM IR.

mod load;
mod remarks;
mod validate;
mod warnings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::missing_metadata;
use super::rules::RuleSet;
use super::{Failure, Host, Result, parallel};
use crate::files::{SourceFile, describe, files_below};
use crate::ir::{Function, Module};
use crate::optimize::{Library, Optimizer, RuleId};
use crate::syntax::parse_module_in_parts;
pub(super) use load::{Loaded, load};
use remarks::{Explanation, Run, Statistics};
pub use validate::validate;
pub(super) use warnings::missing_proofs;

#[derive(Default)]
pub struct Settings<'a> {
    /// Files and folders of rules. With none, the built-in rules apply.
    pub rules: &'a [PathBuf],
    /// A ledger with proofs of those rules, which then need not be made again.
    pub proofs: Option<&'a Path>,
    /// Run the general mechanisms beside those rules, as beside the built-in ones.
    pub mechanisms: bool,
    /// Tell which rule changed which line; with a name, where that rule fired and why not.
    pub explain: Option<Option<&'a str>>,
    /// Count how often each rule fired.
    pub statistics: bool,
    /// With each count, tell in how many functions and files, and where first.
    pub places: bool,
}

/// Optimizes modules one after another. They share the rules, the proofs and the remarks.
pub struct Job<'a> {
    settings: &'a Settings<'a>,
    host: Host<'a>,
    library: Library,
    watched: Vec<RuleId>,
    cycles: BTreeSet<Vec<RuleId>>,
    explanation: Explanation,
    statistics: Statistics,
    /// Kept until the next, so that a program which is about to end need not take it apart.
    last_module: Option<Module>,
}

impl<'a> Job<'a> {
    pub fn new(settings: &'a Settings<'a>, host: Host<'a>) -> Result<Job<'a>> {
        Job::of_loaded(load(settings, host)?, settings, host)
    }

    /// Runs rules that have been read, and explains where each fired and why not.
    pub fn watching(set: &RuleSet, settings: &'a Settings<'a>, host: Host<'a>) -> Result<Job<'a>> {
        let job = Job::of_loaded(load::given(set, None, host)?, settings, host)?;
        Ok(Job { watched: job.library.ids().collect(), ..job })
    }

    fn of_loaded(loaded: Loaded, settings: &'a Settings<'a>, host: Host<'a>) -> Result<Job<'a>> {
        let (Loaded { library, skipped }, mut watched) = (loaded, Vec::new());
        skipped.iter().for_each(|(file, why)| host.warning_at(file, why));
        if let Some(Some(name)) = settings.explain {
            watched = library.ids().filter(|&id| library[id].name() == name).collect();
            if watched.is_empty() {
                return Err(format!("no rule that the optimizer runs is named `{name}`").into());
            }
        }
        let (cycles, explanation, statistics) = Default::default();
        Ok(Job {
            settings,
            host,
            library,
            watched,
            cycles,
            explanation,
            statistics,
            last_module: None,
        })
    }

    /// The new text of the module.
    pub fn optimize(&mut self, file: &Arc<SourceFile>) -> Result<String> {
        let module = parse_module_in_parts(file.text(), |parts, read| {
            parallel::map(parts, self.host.jobs, read)
        });
        let module = module.map_err(|error| Failure::at(file, error))?;
        if let Some(message) = missing_metadata(module.functions.values().map(|it| (&module, it))) {
            self.host.warning(&format!("{}: {message}", file.name()));
        }
        let mut optimizer = Optimizer::new(&self.library, file.text(), &module);
        optimizer.watched.clone_from(&self.watched);
        let functions: Vec<&Function> = module.functions.values().collect();
        let results = parallel::map(&functions, self.host.jobs, |it| optimizer.function(it));
        let functions = functions.into_iter().zip(&results).collect();
        let run = Run { file, library: &self.library, functions };
        warnings::of_cycles(&run, &mut self.cycles, self.host);
        if self.settings.explain.is_some() {
            self.explanation.add(&run, &self.watched);
        }
        if self.settings.statistics {
            self.statistics.add(&run);
        }
        let text = optimizer.print(&results);
        self.last_module = Some(module);
        Ok(text)
    }

    /// The explanation and the statistics, if they were asked for.
    pub fn finish(&self) -> String {
        warnings::of_missing_proofs(&self.library, self.host);
        let mut remarks = String::new();
        if self.last_module.is_none() {
            return remarks;
        }
        if self.settings.explain.is_some() {
            remarks += &self.explanation.text(&self.library, &self.watched);
        }
        if self.settings.statistics {
            remarks += &self.statistics.text(&self.library, self.settings);
        }
        remarks
    }
}

/// The modules in a folder and below it, in order.
pub fn modules_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = folder.display();
    let mut files =
        files_below(folder).map_err(|error| format!("cannot read {name}: {}", describe(&error)))?;
    files.retain(|file| {
        // A pipe would never end. A broken link is kept, to be reported.
        (file.is_file() || !file.exists())
            && file.extension().is_some_and(|it| it.eq_ignore_ascii_case("ll"))
    });
    if files.is_empty() { Err(format!("no .ll file found in {name}").into()) } else { Ok(files) }
}
