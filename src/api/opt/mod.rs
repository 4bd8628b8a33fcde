//! Applies proved rules to LLVM IR.

mod remarks;
mod validate;

use std::path::PathBuf;
use std::sync::Arc;

use super::rules::RuleSet;
use super::{Failure, Host, Result, parallel};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, Module};
use crate::optimize::{Library, Optimizer};
use crate::rule::RuleError;
use crate::syntax::parse_module;
use remarks::Run;

#[derive(Default)]
pub struct Settings<'a> {
    /// Files and folders of rules. With none, the built-in rules apply.
    pub rules: &'a [PathBuf],
    /// Tell which rule changed which line; with a name, where that rule fired and why not.
    pub explain: Option<Option<&'a str>>,
    /// Count how often each rule fired.
    pub statistics: bool,
}

pub struct Output {
    pub text: String,
    /// The explanation and the statistics, if they were asked for.
    pub remarks: String,
    /// The input, parsed.
    before: Module,
}

pub fn run(file: &Arc<SourceFile>, settings: &Settings, host: Host) -> Result<Output> {
    let library = load(settings.rules, host)?;
    let module = parse_module(file.text()).map_err(|error| Failure::at(file, error))?;
    let mut optimizer = Optimizer::new(&library, file.text(), &module);
    if let Some(Some(name)) = settings.explain {
        optimizer.watched = library.ids().filter(|&id| library[id].name() == name).collect();
        if optimizer.watched.is_empty() {
            return Err(format!("no rule that the optimizer runs is named `{name}`").into());
        }
    }

    let functions: Vec<&Function> = module.functions.values().collect();
    let results = parallel::map(&functions, host.jobs, |function| optimizer.function(function));
    let run =
        Run { file, library: &library, functions: functions.into_iter().zip(&results).collect() };
    run.warn_of_cycles(host);
    run.warn_of_missing_proofs(&optimizer, host);
    let mut remarks = String::new();
    if settings.explain.is_some() {
        remarks += &run.explanation(&optimizer.watched);
    }
    if settings.statistics {
        remarks += &run.statistics();
    }
    let text = optimizer.print(&results);
    Ok(Output { text, remarks, before: module })
}

fn load(paths: &[PathBuf], host: Host) -> Result<Library> {
    if paths.is_empty() {
        return Ok(Library::builtin());
    }
    let set = RuleSet::read(paths);
    if let Some(problem) = set.problems.first() {
        return Err(problem.message.clone().into());
    }
    if set.files.iter().all(|file| file.rules.is_empty()) {
        return Err("no rule found in the paths of --rules".into());
    }
    let (mut library, mut malformed) = (Library::default(), Vec::new());
    for file in set.files {
        for parsed in file.rules.into_iter().filter(|parsed| !parsed.expects_refutation) {
            let skipped = match parsed.instances {
                Ok(instances) => library.add(&file.source, instances, None).err(),
                Err(RuleError::Unsupported(reason)) => Some(reason),
                Err(RuleError::Malformed(error)) => {
                    malformed.push((file.source.clone(), error));
                    None
                }
            };
            if let Some(Diagnostic { span, message }) = skipped {
                let warning = Diagnostic::new(span, format!("this rule is not run: {message}"));
                host.warning_at(&file.source, &warning);
            }
        }
    }
    if malformed.is_empty() { Ok(library) } else { Err(Failure::Malformed(malformed)) }
}
