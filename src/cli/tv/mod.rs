//! `alive-rs tv`: does each target function refine its source?

mod passes;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use passes::{is_same, run_opt};

use super::options::{ProverArgs, ReportArgs};
use super::{Result, output, parallel};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, Module};
use crate::report::{Entry, Status, Subject};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::parse_module_recovering;
use crate::verify::{Options, Outcome, Unroll, Validation, Verdict, verify_functions};

/// The options that Alive2 has too, and spells with one dash.
const ALIVE2_OPTIONS: [&str; 11] = [
    "bidirectional",
    "disable-poison-input",
    "disable-undef-input",
    "func",
    "passes",
    "quiet",
    "smt-to",
    "src-fn",
    "src-unroll",
    "tgt-fn",
    "tgt-unroll",
];

#[derive(clap::Args)]
pub struct Args {
    /// A module with pairs such as @src and @tgt, or with the sources; `-` is standard input
    #[arg(value_name = "A.ll")]
    source: PathBuf,
    /// A module with the targets, under the names of their sources
    #[arg(value_name = "B.ll", conflicts_with = "passes")]
    target: Option<PathBuf>,
    /// Run LLVM's `opt -passes=P` on A.ll, and check each function that it changes
    #[arg(long, value_name = "P")]
    passes: Option<String>,
    /// The program for --passes [default: opt-22, or else opt]
    #[arg(long, value_name = "PROGRAM", requires = "passes")]
    opt: Option<OsString>,
    /// Check only the pairs with these functions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    func: Vec<String>,
    /// In one module, the name of the source, or how the names of the sources begin
    #[arg(long, value_name = "NAME", default_value = "src")]
    src_fn: String,
    /// The same for the target
    #[arg(long, value_name = "NAME", default_value = "tgt")]
    tgt_fn: String,
    /// Also check that each source refines its target
    #[arg(long)]
    bidirectional: bool,
    /// How often a loop of the source may repeat [default: 2, then 8]
    #[arg(long, value_name = "N")]
    src_unroll: Option<u32>,
    /// The same for the target
    #[arg(long, value_name = "N")]
    tgt_unroll: Option<u32>,
    /// --timeout in milliseconds, as Alive2 spells it
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    smt_to: Option<u32>,
    #[command(flatten)]
    prover: ProverArgs,
    #[command(flatten)]
    report: ReportArgs,
}

struct Input {
    file: Arc<SourceFile>,
    module: Module,
}

/// A source and a target, each with its module.
#[derive(Clone, Copy)]
struct Job<'a> {
    sides: [(&'a Input, &'a Function); 2],
    is_reversed: bool,
}

/// Turns an option that Alive2 spells with one dash into ours.
pub fn respell(argument: &mut OsString) {
    let option = argument.to_str().and_then(|text| text.strip_prefix('-'));
    if let Some(option) = option
        && ALIVE2_OPTIONS.contains(&option.split('=').next().unwrap_or(option))
    {
        *argument = format!("--{option}").into();
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let Some(mut source) = Input::parse(SourceFile::read(&args.source)?) else {
        return Ok(Status::Error);
    };
    let (target, unchanged) = match (&args.passes, &args.target) {
        (Some(passes), _) => {
            // `opt` fills in alignments and the like even where no pass changes anything.
            let optimize =
                |passes| run_opt(args.opt.as_deref(), passes, &source.file).map(Input::parse);
            let (Some(after), Some(before)) = (optimize(passes)?, optimize("verify")?) else {
                return Ok(Status::Error);
            };
            source.module.layout = before.module.layout.clone();
            (Some(after), Some(before))
        }
        (None, Some(path)) if path == Path::new("-") && *path == args.source => {
            return Err("standard input can hold only one of the two modules".into());
        }
        (None, Some(path)) => match Input::parse(SourceFile::read(path)?) {
            None => return Ok(Status::Error),
            target => (target, None),
        },
        (None, None) => (None, None),
    };
    let mut jobs = match &target {
        Some(target) => pair_by_name(args, &source, target)?,
        None => pair_by_prefix(args, &source)?,
    };
    if let Some(before) = &unchanged {
        jobs.retain(|Job { sides: [_, (_, after)], .. }| {
            before.module.functions.get(&after.name).is_none_or(|before| !is_same(before, after))
        });
        if jobs.is_empty() {
            output::note("the passes changed no function");
        }
    }
    if args.bidirectional {
        let both = jobs
            .into_iter()
            .map(|job| [job, Job { sides: [job.sides[1], job.sides[0]], is_reversed: true }]);
        jobs = both.flatten().collect();
    }
    let mut options = args.prover.options();
    if let Some(milliseconds) = args.smt_to {
        options.limit = Limit::Time(Duration::from_millis(milliseconds.into()));
    }
    let check = |job: &Job, subject| job.check(args, &options, subject);
    let entries = parallel::check_all(&jobs, args.prover.jobs, Job::subject, check);
    args.prover.write_scripts(&entries)?;
    args.report.print(&entries)
}

impl Input {
    /// Prints the error, if there is one.
    fn parse(file: SourceFile) -> Option<Input> {
        let module =
            parse_module_recovering(file.text()).map_err(|error| output::error_at(&file, &error));
        Some(Input { module: module.ok()?, file: Arc::new(file) })
    }

    /// The functions that have a body, even a malformed one.
    fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.module.functions.keys().filter_map(|name| self.definition(name))
    }

    fn definition(&self, name: &str) -> Option<&Function> {
        let function = self.module.functions.get(name);
        function.filter(|it| !it.is_declaration() || self.module.malformed.contains_key(name))
    }

    fn warn_unpaired(&self, function: &Function, missing: &str) {
        let message = format!("`@{}` is not checked: there is no {missing}", function.name);
        output::warning_at(&self.file, &Diagnostic::new(function.span, message));
    }
}

impl Args {
    fn selects(&self, name: &str) -> bool {
        self.func.is_empty()
            || self.func.iter().any(|wanted| wanted.trim_start_matches('@') == name)
    }

    /// Fails if a function that was asked for is in no pair, or if there is no pair.
    fn require_pairs<'a>(&self, jobs: Vec<Job<'a>>, hint: String) -> Result<Vec<Job<'a>>> {
        let is_paired =
            |name: &str| jobs.iter().flat_map(|job| job.sides).any(|(_, it)| *it.name == *name);
        match self
            .func
            .iter()
            .map(|name| name.trim_start_matches('@'))
            .find(|name| !is_paired(name))
        {
            Some(name) => Err(format!("no pair has a function `@{name}`")),
            None if jobs.is_empty() => Err(format!("no pair of functions found: {hint}")),
            None => Ok(jobs),
        }
    }
}

fn pair_by_prefix<'a>(args: &Args, input: &'a Input) -> Result<Vec<Job<'a>>> {
    let [source, target] = [&args.src_fn, &args.tgt_fn].map(|name| name.trim_start_matches('@'));
    let (mut jobs, mut unpaired) = (Vec::new(), Vec::new());
    for function in input.definitions() {
        let partner = |own, other| Some(format!("{other}{}", function.name.strip_prefix(own)?));
        let (as_source, as_target) = (partner(source, target), partner(target, source));
        let exists =
            |name: &Option<String>| name.as_deref().and_then(|name| input.definition(name));
        match (exists(&as_source), exists(&as_target)) {
            (Some(other), _) if args.selects(&function.name) || args.selects(&other.name) => {
                jobs.push(Job { sides: [(input, function), (input, other)], is_reversed: false });
            }
            (None, None) => unpaired.extend(as_source.or(as_target).map(|name| (function, name))),
            _ => {}
        }
    }
    for (function, name) in
        unpaired.into_iter().filter(|(function, _)| args.selects(&function.name))
    {
        input.warn_unpaired(function, &format!("`@{name}`"));
    }
    let name = input.file.name();
    args.require_pairs(
        jobs,
        format!("define `@{source}` and `@{target}` in {name}, or give a second file or --passes"),
    )
}

fn pair_by_name<'a>(args: &Args, source: &'a Input, target: &'a Input) -> Result<Vec<Job<'a>>> {
    let mut jobs = Vec::new();
    for (own, other) in [(source, target), (target, source)] {
        for function in own.definitions().filter(|function| args.selects(&function.name)) {
            match other.definition(&function.name) {
                None => {
                    own.warn_unpaired(function, &format!("such function in {}", other.file.name()))
                }
                Some(partner) if std::ptr::eq(own, source) => {
                    jobs.push(Job {
                        sides: [(own, function), (other, partner)],
                        is_reversed: false,
                    });
                }
                Some(_) => {}
            }
        }
    }
    let (first, second) = (source.file.name(), target.file.name());
    args.require_pairs(jobs, format!("no function is defined both in {first} and in {second}"))
}

impl Job<'_> {
    fn subject(&self) -> Subject {
        let [(input, source), (other, target)] = self.sides;
        let name = format!(
            "{}{}",
            source.name,
            if self.is_reversed && source.name == target.name { " (reversed)" } else { "" }
        );
        Subject { target_file: other.file.clone(), ..Subject::new(name, &input.file, source.span) }
    }

    fn check(&self, args: &Args, options: &Options, subject: Subject) -> Entry {
        for ((input, function), reason_in_target) in self.sides.into_iter().zip([false, true]) {
            if let Some(error) = input.module.malformed.get(&function.name) {
                let outcome = Outcome::because(Verdict::Error, error.clone());
                return Entry { reason_in_target, ..Entry::new(subject, outcome) };
            }
        }
        let [source, target] =
            self.sides.map(|(input, function)| Definition { module: &input.module, function });
        let unroll = match self.is_reversed {
            false => Unroll { source: args.src_unroll, target: args.tgt_unroll },
            true => Unroll { source: args.tgt_unroll, target: args.src_unroll },
        };
        let Validation { outcome, reason_in_target } =
            verify_functions(source, target, options, unroll);
        Entry { reason_in_target, ..Entry::new(subject, outcome) }
    }
}
