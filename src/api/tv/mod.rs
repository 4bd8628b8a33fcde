//! Pairs functions, and checks that each target refines its source.

mod passes;

use std::ffi::OsStr;
use std::sync::Arc;

use passes::{is_same, run_opt};

use super::{Failure, Host, Result};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, Module};
use crate::report::{Entry, Subject};
use crate::semantics::Definition;
use crate::syntax::parse_module_recovering;
use crate::verify::{Options, Outcome, Unroll, Validation, Verdict, verify_functions};

/// Where the targets are.
pub enum Targets<'a> {
    /// Beside the sources. The names of a pair begin with these, and end alike.
    ByPrefix { source: &'a str, target: &'a str },
    /// In another module, under the names of their sources.
    InModule(SourceFile),
    /// In what LLVM's `opt` makes of the sources. Only functions that change are checked.
    AfterPasses { passes: &'a str, program: Option<&'a OsStr> },
}

pub struct Settings<'a> {
    pub options: &'a Options,
    pub unroll: Unroll,
    /// Only the pairs with these functions, if there are any.
    pub functions: &'a [String],
    /// Also check that each source refines its target.
    pub bidirectional: bool,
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

pub fn run(
    sources: SourceFile,
    targets: Targets,
    settings: &Settings,
    host: Host,
) -> Result<Vec<Entry>> {
    let mut source = Input::parse(sources)?;
    let target;
    let mut jobs = match targets {
        Targets::ByPrefix { source: own, target: other } => {
            pair_by_prefix(&source, [own, other], settings, host)?
        }
        Targets::InModule(file) => {
            target = Input::parse(file)?;
            pair_by_name(&source, &target, settings, host)?
        }
        Targets::AfterPasses { passes, program } => {
            let optimize = |passes| Input::parse(run_opt(program, passes, &source.file)?);
            target = optimize(passes)?;
            // `opt` fills in alignments and the like even where no pass changes anything.
            let before = optimize("verify")?.module;
            source.module.layout = before.layout.clone();
            source.module.triple = before.triple.clone();
            let mut jobs = pair_by_name(&source, &target, settings, host)?;
            jobs.retain(|Job { sides: [_, (_, after)], .. }| {
                before.functions.get(&after.name).is_none_or(|before| !is_same(before, after))
            });
            if jobs.is_empty() {
                host.note("the passes changed no function");
            }
            jobs
        }
    };
    if settings.bidirectional {
        let both = jobs
            .into_iter()
            .map(|job| [job, Job { sides: [job.sides[1], job.sides[0]], is_reversed: true }]);
        jobs = both.flatten().collect();
    }
    Ok(host.check_all(&jobs, Job::subject, |job, subject| job.check(settings, subject)))
}

/// The result for one pair, as the source and the target.
pub(super) fn check_pair(
    [source, target]: [Definition; 2],
    subject: Subject,
    options: &Options,
    unroll: Unroll,
) -> Entry {
    let Validation { outcome, reason_in_target } =
        verify_functions(source, target, options, unroll);
    Entry { reason_in_target, ..Entry::new(subject, outcome) }
}

impl Input {
    fn parse(file: SourceFile) -> Result<Input> {
        let file = Arc::new(file);
        let module = parse_module_recovering(file.text());
        Ok(Input { module: module.map_err(|error| Failure::at(&file, error))?, file })
    }

    /// The functions that have a body, even a malformed one.
    fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.module.functions.keys().filter_map(|name| self.definition(name))
    }

    fn definition(&self, name: &str) -> Option<&Function> {
        let function = self.module.functions.get(name);
        function.filter(|it| !it.is_declaration() || self.module.malformed.contains_key(name))
    }

    fn warn_unpaired(&self, function: &Function, missing: &str, host: Host) {
        let message = format!("`@{}` is not checked: there is no {missing}", function.name);
        host.warning_at(&self.file, &Diagnostic::new(function.span, message));
    }
}

impl Settings<'_> {
    fn selects(&self, name: &str) -> bool {
        self.functions.is_empty()
            || self.functions.iter().any(|wanted| wanted.trim_start_matches('@') == name)
    }

    /// Fails if a function that was asked for is in no pair, or if there is no pair.
    fn require_pairs<'a>(&self, jobs: Vec<Job<'a>>, hint: String) -> Result<Vec<Job<'a>>> {
        let is_paired =
            |name: &str| jobs.iter().flat_map(|job| job.sides).any(|(_, it)| *it.name == *name);
        match self
            .functions
            .iter()
            .map(|name| name.trim_start_matches('@'))
            .find(|name| !is_paired(name))
        {
            Some(name) => Err(format!("no pair has a function `@{name}`").into()),
            None if jobs.is_empty() => Err(format!("no pair of functions found: {hint}").into()),
            None => Ok(jobs),
        }
    }
}

fn pair_by_prefix<'a>(
    input: &'a Input,
    prefixes: [&str; 2],
    settings: &Settings,
    host: Host,
) -> Result<Vec<Job<'a>>> {
    let [source, target] = prefixes.map(|name| name.trim_start_matches('@'));
    let (mut jobs, mut unpaired) = (Vec::new(), Vec::new());
    for function in input.definitions() {
        let partner = |own, other| Some(format!("{other}{}", function.name.strip_prefix(own)?));
        let (as_source, as_target) = (partner(source, target), partner(target, source));
        let exists =
            |name: &Option<String>| name.as_deref().and_then(|name| input.definition(name));
        match (exists(&as_source), exists(&as_target)) {
            (Some(other), _)
                if settings.selects(&function.name) || settings.selects(&other.name) =>
            {
                jobs.push(Job { sides: [(input, function), (input, other)], is_reversed: false });
            }
            (None, None) => unpaired.extend(as_source.or(as_target).map(|name| (function, name))),
            _ => {}
        }
    }
    for (function, name) in
        unpaired.into_iter().filter(|(function, _)| settings.selects(&function.name))
    {
        input.warn_unpaired(function, &format!("`@{name}`"), host);
    }
    let name = input.file.name();
    settings.require_pairs(
        jobs,
        format!("define `@{source}` and `@{target}` in {name}, or give a second file or --passes"),
    )
}

fn pair_by_name<'a>(
    source: &'a Input,
    target: &'a Input,
    settings: &Settings,
    host: Host,
) -> Result<Vec<Job<'a>>> {
    let mut jobs = Vec::new();
    for (own, other) in [(source, target), (target, source)] {
        for function in own.definitions().filter(|function| settings.selects(&function.name)) {
            match other.definition(&function.name) {
                None => own.warn_unpaired(
                    function,
                    &format!("such function in {}", other.file.name()),
                    host,
                ),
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
    settings.require_pairs(jobs, format!("no function is defined both in {first} and in {second}"))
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

    fn check(&self, settings: &Settings, subject: Subject) -> Entry {
        for ((input, function), reason_in_target) in self.sides.into_iter().zip([false, true]) {
            if let Some(error) = input.module.malformed.get(&function.name) {
                let outcome = Outcome::because(Verdict::Error, error.clone());
                return Entry { reason_in_target, ..Entry::new(subject, outcome) };
            }
        }
        let pair =
            self.sides.map(|(input, function)| Definition { module: &input.module, function });
        let unroll = match self.is_reversed {
            false => settings.unroll,
            true => Unroll { source: settings.unroll.target, target: settings.unroll.source },
        };
        check_pair(pair, subject, settings.options, unroll)
    }
}
