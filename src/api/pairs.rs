//! Finds the pairs of functions that a job was given.

use std::ffi::OsStr;
use std::sync::Arc;

use super::lit::is_lit_test;
use super::passes::{is_same, run_opt};
use super::{Failure, Host, Result};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, Module};
use crate::report::Subject;
use crate::semantics::Definition;
use crate::syntax::parse_module_recovering;

/// Where the targets are.
pub enum Targets<'a> {
    /// Beside the sources. The names of a pair begin with these, and end alike.
    ByPrefix { source: &'a str, target: &'a str },
    /// In another module, under the names of their sources.
    InModule(SourceFile),
    /// In what LLVM's `opt` makes of the sources. Only functions that change are checked.
    AfterPasses { passes: &'a str, program: Option<&'a OsStr> },
}

/// Where to look for pairs.
pub struct Request<'a> {
    pub sources: SourceFile,
    pub targets: Targets<'a>,
    /// Only the pairs with these functions, if there are any.
    pub functions: &'a [String],
}

#[derive(Clone, Copy)]
struct Selection<'a>(&'a [String]);

pub(super) struct Input {
    pub file: Arc<SourceFile>,
    pub module: Module,
}

/// A source and a target, each with its module.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub sides: [(&'a Input, &'a Function); 2],
    pub is_reversed: bool,
}

/// Does `work` on the pairs, which borrow from the modules that are read here.
pub(super) fn with_pairs<R>(
    Request { sources, targets, functions }: Request,
    host: Host,
    work: impl FnOnce(Vec<Pair>) -> R,
) -> Result<R> {
    let selection = Selection(functions);
    let mut source = Input::parse(sources)?;
    let target;
    let pairs = match targets {
        Targets::ByPrefix { source: own, target: other } => {
            pair_by_prefix(&source, [own, other], selection, host)?
        }
        Targets::InModule(file) => {
            target = Input::parse(file)?;
            pair_by_name(&source, &target, selection, host)?
        }
        Targets::AfterPasses { passes, program } => {
            let optimize = |passes| Input::parse(run_opt(program, passes, &source.file)?);
            target = optimize(passes)?;
            // `opt` fills in alignments and the like even where no pass changes anything.
            let before = optimize("verify")?.module;
            source.module.layout = before.layout.clone();
            source.module.triple = before.triple.clone();
            let mut pairs = pair_by_name(&source, &target, selection, host)?;
            pairs.retain(|Pair { sides: [_, (_, after)], .. }| {
                before.functions.get(&after.name).is_none_or(|before| !is_same(before, after))
            });
            if pairs.is_empty() {
                host.note("the passes changed no function");
            }
            pairs
        }
    };
    Ok(work(pairs))
}

impl Input {
    pub fn parse(file: SourceFile) -> Result<Input> {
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

impl Selection<'_> {
    fn selects(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|wanted| wanted.trim_start_matches('@') == name)
    }

    /// Fails if a function that was asked for is in no pair, or if there is no pair.
    fn require_pairs<'a>(&self, pairs: Vec<Pair<'a>>, hint: String) -> Result<Vec<Pair<'a>>> {
        let is_paired =
            |name: &str| pairs.iter().flat_map(|pair| pair.sides).any(|(_, it)| *it.name == *name);
        match self.0.iter().map(|name| name.trim_start_matches('@')).find(|name| !is_paired(name)) {
            Some(name) => Err(format!("no pair has a function `@{name}`").into()),
            None if pairs.is_empty() => Err(format!("no pair of functions found: {hint}").into()),
            None => Ok(pairs),
        }
    }
}

fn pair_by_prefix<'a>(
    input: &'a Input,
    prefixes: [&str; 2],
    selection: Selection,
    host: Host,
) -> Result<Vec<Pair<'a>>> {
    let [source, target] = prefixes.map(|name| name.trim_start_matches('@'));
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
    for function in input.definitions() {
        let partner = |own, other| Some(format!("{other}{}", function.name.strip_prefix(own)?));
        let (as_source, as_target) = (partner(source, target), partner(target, source));
        let exists =
            |name: &Option<String>| name.as_deref().and_then(|name| input.definition(name));
        match (exists(&as_source), exists(&as_target)) {
            (Some(other), _)
                if selection.selects(&function.name) || selection.selects(&other.name) =>
            {
                pairs.push(Pair { sides: [(input, function), (input, other)], is_reversed: false });
            }
            (None, None) => unpaired.extend(as_source.or(as_target).map(|name| (function, name))),
            _ => {}
        }
    }
    for (function, name) in
        unpaired.into_iter().filter(|(function, _)| selection.selects(&function.name))
    {
        input.warn_unpaired(function, &format!("`@{name}`"), host);
    }
    let name = input.file.name();
    let hint = match pairs.is_empty() && is_lit_test(input.file.text()) {
        true => format!("{name} is a lit test, and `alive-rs lit` validates its CHECK lines"),
        false => {
            format!(
                "define `@{source}` and `@{target}` in {name}, or give a second file or --passes"
            )
        }
    };
    selection.require_pairs(pairs, hint)
}

fn pair_by_name<'a>(
    source: &'a Input,
    target: &'a Input,
    selection: Selection,
    host: Host,
) -> Result<Vec<Pair<'a>>> {
    let mut pairs = Vec::new();
    for (own, other) in [(source, target), (target, source)] {
        for function in own.definitions().filter(|function| selection.selects(&function.name)) {
            match other.definition(&function.name) {
                None => own.warn_unpaired(
                    function,
                    &format!("such function in {}", other.file.name()),
                    host,
                ),
                Some(partner) if std::ptr::eq(own, source) => {
                    pairs.push(Pair {
                        sides: [(own, function), (other, partner)],
                        is_reversed: false,
                    });
                }
                Some(_) => {}
            }
        }
    }
    let (first, second) = (source.file.name(), target.file.name());
    selection
        .require_pairs(pairs, format!("no function is defined both in {first} and in {second}"))
}

impl<'a> Pair<'a> {
    pub fn subject(&self) -> Subject {
        let [(input, source), (other, target)] = self.sides;
        let name = format!(
            "{}{}",
            source.name,
            if self.is_reversed && source.name == target.name { " (reversed)" } else { "" }
        );
        Subject { target_file: other.file.clone(), ..Subject::new(name, &input.file, source.span) }
    }

    pub fn definitions(&self) -> [Definition<'a>; 2] {
        self.sides.map(|(input, function)| Definition { module: &input.module, function })
    }
}
