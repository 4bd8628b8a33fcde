//! `alive-rs opt`: applies proved rules to LLVM IR.

mod remarks;
mod validate;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::options::seconds;
use super::rules::RuleSet;
use super::{Result, output, parallel};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function};
use crate::optimize::{Library, Optimizer};
use crate::report::Status;
use crate::rule::RuleError;
use crate::syntax::parse_module;
use remarks::Run;

#[derive(clap::Args)]
pub struct Args {
    /// Textual LLVM IR, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// Where to write the result, which may be the input [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Use the rules in this file or folder, and not the built-in ones; may be repeated
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// Count how often each rule fired
    #[arg(long)]
    stats: bool,
    /// Tell which rule changed which line; with a name, tell where that rule fired and why not
    #[arg(long, value_name = "RULE", num_args = 0..=1, require_equals = true)]
    explain: Option<Option<String>>,
    /// Check each changed function as `tv` does, and write nothing if one is refuted
    #[arg(long)]
    validate: bool,
    /// Time to validate each function
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// How many functions to work on at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: &Args) -> Result<Status> {
    let file = Arc::new(SourceFile::read(&args.input)?);
    let Some(library) = load(&args.rules)? else { return Ok(Status::Error) };
    let module = match parse_module(file.text()) {
        Ok(module) => module,
        Err(error) => {
            output::error_at(&file, &error);
            return Ok(Status::Error);
        }
    };
    let mut optimizer = Optimizer::new(&library, file.text(), &module);
    if let Some(Some(name)) = &args.explain {
        optimizer.watched = library.ids().filter(|&id| library[id].name() == *name).collect();
        if optimizer.watched.is_empty() {
            return Err(format!("no rule that the optimizer runs is named `{name}`"));
        }
    }

    let functions: Vec<&Function> = module.functions.values().collect();
    let results = parallel::map(&functions, args.jobs, |function| optimizer.function(function));
    let run = Run {
        file: &file,
        library: &library,
        functions: functions.into_iter().zip(&results).collect(),
    };
    run.warn_of_cycles();
    run.warn_of_missing_proofs(&optimizer);
    if args.explain.is_some() {
        output::eprint(&run.explanation(&optimizer.watched));
    }
    if args.stats {
        output::eprint(&run.statistics());
    }
    let text = optimizer.print(&results);
    if args.validate {
        return validate::write_unless_refuted(args, &file, &module, text);
    }
    output::write(args.output.as_deref(), &text)?;
    Ok(Status::Passed)
}

/// Absent if a rule is malformed, which has then been reported.
fn load(paths: &[PathBuf]) -> Result<Option<Library>> {
    if paths.is_empty() {
        return Ok(Some(Library::builtin()));
    }
    let set = RuleSet::read(paths);
    if let Some(problem) = set.problems.first() {
        return Err(problem.message.clone());
    }
    if set.files.iter().all(|file| file.rules.is_empty()) {
        return Err("no rule found in the paths of --rules".into());
    }
    let (mut library, mut malformed) = (Library::default(), false);
    for file in set.files {
        for parsed in file.rules.into_iter().filter(|parsed| !parsed.expects_refutation) {
            let skipped = match parsed.rule {
                Ok(rule) => library.add(file.source.clone(), rule).err(),
                Err(RuleError::Unsupported(reason)) => Some(reason),
                Err(RuleError::Malformed(error)) => {
                    output::error_at(&file.source, &error);
                    malformed = true;
                    None
                }
            };
            if let Some(Diagnostic { span, message }) = skipped {
                let warning = Diagnostic::new(span, format!("this rule is not run: {message}"));
                output::warning_at(&file.source, &warning);
            }
        }
    }
    Ok((!malformed).then_some(library))
}
