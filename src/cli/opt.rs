//! `alive-rs opt`: applies proved rules to LLVM IR.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::rules::RuleSet;
use super::{Result, output, parallel};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, InstId, Span};
use crate::optimize::{Cause, Library, Optimized, Optimizer, RuleId};
use crate::report::Status;
use crate::rule::RuleError;
use crate::syntax::parse_module;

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
    /// How many functions to work on at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// A finished run, to report on.
struct Run<'a> {
    file: &'a SourceFile,
    library: &'a Library,
    functions: Vec<(&'a Function, &'a Optimized)>,
}

pub fn run(args: &Args) -> Result<Status> {
    let file = SourceFile::read(&args.input)?;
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
    output::write(args.output.as_deref(), &optimizer.print(&results))?;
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

impl Run<'_> {
    fn name(&self, cause: Cause) -> String {
        match cause {
            Cause::Rule(rule) => self.library[rule].name(),
            Cause::Folded => "(constant folded)".into(),
            Cause::Merged => "(merged with an equal value)".into(),
            Cause::Reordered => "(constant moved to the right)".into(),
            Cause::Unused => "(unused)".into(),
        }
    }

    /// Each set of rules once, at the first place where it did not settle.
    fn warn_of_cycles(&self) {
        let mut seen = BTreeSet::new();
        for (function, result) in &self.functions {
            for cycle in result.cycles.iter().filter(|cycle| seen.insert(&cycle.rules)) {
                let names: Vec<String> =
                    cycle.rules.iter().map(|&rule| self.library[rule].name()).collect();
                let message = format!(
                    "a cycle of rules does not settle here: `{}`; where that happens, `{}` is left out",
                    names.join("`, `"),
                    self.library[cycle.dropped].name(),
                );
                output::warning_at(
                    self.file,
                    &Diagnostic::new(function.instruction(cycle.place).span, message),
                );
            }
        }
    }

    fn warn_of_missing_proofs(&self, optimizer: &Optimizer) {
        for failures in optimizer.unproved().chunk_by(|a, b| a.rule == b.rule) {
            let case = |failure: &crate::optimize::Unproved| {
                let types: Vec<String> = failure.types.iter().map(ToString::to_string).collect();
                let at = if types.is_empty() { "" } else { " at " };
                format!("{}{at}{}", failure.verdict, types.join(", "))
            };
            let mut cases: Vec<String> = failures.iter().map(case).collect();
            cases.dedup();
            let name = self.library[failures[0].rule].name();
            output::warning(&format!(
                "`{name}` matched but did not fire: it is {}",
                cases.join("; ")
            ));
        }
    }

    fn explanation(&self, watched: &[RuleId]) -> String {
        let mut text = String::new();
        for (function, result) in &self.functions {
            let wanted = |cause: &Cause| {
                watched.is_empty() || matches!(cause, Cause::Rule(rule) if watched.contains(rule))
            };
            let changes = result.changes.iter().filter(|(_, cause)| wanted(cause));
            let mut lines: Vec<(InstId, String)> =
                changes.map(|&(place, cause)| (place, self.name(cause))).collect();
            for &(place, rule, miss) in &result.misses {
                let loaded = &self.library[rule];
                let reason = miss.describe(|span| format!("`{}`", first_line(&loaded.file, span)));
                lines.push((place, format!("{} did not fire, as {reason}", loaded.name())));
            }
            lines.sort_by_key(|(place, _)| *place);
            for (place, what) in lines {
                let span = function.instruction(place).span;
                let (name, line) = (self.file.name(), self.file.line(span));
                let _ = writeln!(text, "{name}:{line}: {what}: {}", first_line(self.file, span));
            }
        }
        if let (true, Some(&rule)) = (text.is_empty(), watched.first()) {
            let loaded = &self.library[rule];
            let root = first_line(&loaded.file, loaded.rule[loaded.rule.source.root].span);
            return format!(
                "{} did not fire, as no instruction that may change is like `{root}`\n",
                loaded.name()
            );
        }
        text
    }

    fn statistics(&self) -> String {
        let results = || self.functions.iter().map(|(_, result)| result);
        let mut counts: BTreeMap<Cause, usize> = BTreeMap::new();
        for (_, cause) in results().flat_map(|result| &result.changes) {
            *counts.entry(*cause).or_default() += 1;
        }
        let mut counts: Vec<(Cause, usize)> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut text = String::new();
        for (cause, count) in counts {
            let _ = writeln!(text, "{count:>7} {}", self.name(cause));
        }
        let defined =
            self.functions.iter().filter(|(function, _)| !function.is_declaration()).count();
        let changed = results().filter(|result| result.is_changed()).count();
        let before: usize = results().map(|result| result.before).sum();
        let after: usize = results().map(|result| result.after).sum();
        text + &format!(
            "{changed} of {defined} functions changed; instructions: {before} before, {after} after\n"
        )
    }
}

fn first_line(file: &SourceFile, span: Span) -> &str {
    file.slice(span).lines().next().unwrap_or_default()
}
