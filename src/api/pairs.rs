//! Finds the pairs of functions in a module, in two modules, or around a run of `opt`.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::lit::is_lit_test;
use super::passes::{Step, is_same};
use super::{Failure, Host, Pipeline, Result, input};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function, Module};
use crate::report::Subject;
use crate::semantics::Definition;
use crate::syntax::parse_module_recovering;

/// A longer list of functions is cut short.
const MAX_LISTED: usize = 5;

/// How to find the pairs of a module.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// In one module, the names of a pair begin with these, and end alike.
    pub prefixes: [&'a str; 2],
    /// The targets are what this makes of the sources. Only functions that change are checked.
    pub pipeline: Option<Pipeline<'a>>,
    pub selection: Selection<'a>,
}

/// Where to look for pairs.
pub struct Request<'a> {
    pub sources: SourceFile,
    /// Another module, which has the targets under the names of their sources.
    pub targets: Option<SourceFile>,
    pub search: Search<'a>,
}

/// Only the pairs with these functions, if there are any.
#[derive(Clone, Copy)]
pub struct Selection<'a>(pub &'a [String]);

pub(super) struct Input {
    pub file: Arc<SourceFile>,
    pub module: Module,
}

/// A source and a target, each with its module.
#[derive(Clone)]
pub struct Pair {
    pub(super) inputs: [Arc<Input>; 2],
    /// Each is defined in its input.
    names: [Arc<str>; 2],
    pub(super) is_reversed: bool,
    /// How the target came about, where a pipeline is checked step by step.
    pub(super) step: Option<Step>,
}

/// What a search found.
pub(super) struct Found {
    pub pairs: Vec<Pair>,
    /// The functions that have a partner, even one that is no different.
    pub paired: IndexSet<Arc<str>>,
    /// What to tell the user if there are none.
    pub hint: String,
}

impl<'a> Request<'a> {
    pub fn read(sources: &Path, targets: Option<&Path>, search: Search<'a>) -> Result<Request<'a>> {
        if targets.is_some() && search.pipeline.is_some() {
            return Err("two files are compared with each other, so --passes cannot be used with \
                them; give one file or a folder"
                .into());
        }
        if sources == Path::new("-") && targets == Some(sources) {
            return Err("standard input can hold only one of the two modules".into());
        }
        let sources = input::read_named(sources)?;
        Ok(Request { sources, targets: targets.map(input::read_named).transpose()?, search })
    }

    /// Fails if a function that was asked for is in no pair, or if there is no pair.
    pub(super) fn pairs(self, host: Host) -> Result<Vec<Pair>> {
        let selection = self.search.selection;
        let Found { pairs, paired, hint } = self.find(host)?;
        selection.require(&paired)?;
        if paired.is_empty() {
            return Err(hint.into());
        }
        if pairs.is_empty() {
            host.note("the passes changed no function");
        }
        Ok(pairs)
    }

    pub(super) fn find(self, host: Host) -> Result<Found> {
        let Search { prefixes, pipeline, selection } = self.search;
        let mut source = Input::parse(self.sources)?;
        match (self.targets, pipeline) {
            (Some(targets), _) => {
                let inputs = [source, Input::parse(targets)?].map(Arc::new);
                hint_at_two_proofs(&inputs, prefixes, host);
                Ok(pair_by_name(&inputs, selection, host))
            }
            (None, Some(pipeline)) => {
                let optimize = |pipeline: Pipeline| Input::parse(pipeline.run(&source.file, None)?);
                let target = optimize(pipeline)?;
                // `opt` fills in alignments and the like even where no pass changes anything.
                let before = optimize(Pipeline { passes: "verify", ..pipeline })?.module;
                source.module.layout = before.layout.clone();
                source.module.triple = before.triple.clone();
                let mut found = pair_by_name(&[source, target].map(Arc::new), selection, host);
                found.pairs.retain(|pair| {
                    let [_, (_, after)] = pair.sides();
                    before.functions.get(&after.name).is_none_or(|before| !is_same(before, after))
                });
                Ok(found)
            }
            (None, None) => Ok(pair_by_prefix(&Arc::new(source), prefixes, selection, host)),
        }
    }
}

impl Input {
    pub fn parse(file: SourceFile) -> Result<Input> {
        let file = Arc::new(file);
        let module = parse_module_recovering(file.text());
        Ok(Input { module: module.map_err(|error| Failure::at(&file, error))?, file })
    }

    /// The functions that have a body, even a malformed one.
    pub fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.module.functions.keys().filter_map(|name| self.definition(name))
    }

    pub fn definition(&self, name: &str) -> Option<&Function> {
        let function = self.module.functions.get(name);
        function.filter(|it| !it.is_declaration() || self.module.malformed.contains_key(name))
    }

    /// The function whose name has the prefix `other` where this one's has `own`, or else its name.
    fn partner(&self, function: &Function, [own, other]: [&str; 2]) -> Option<Partner<'_>> {
        let [own, other] = [own, other].map(|name| name.trim_start_matches('@'));
        let name = format!("{other}{}", function.name.strip_prefix(own)?);
        Some(self.definition(&name).ok_or(name))
    }
}

type Partner<'a> = std::result::Result<&'a Function, String>;

impl<'a> Selection<'a> {
    pub(super) fn names(self) -> Vec<&'a str> {
        self.0.iter().map(|name| bare(name)).collect()
    }

    pub(super) fn selects(self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|wanted| bare(wanted) == bare(name))
    }

    /// Fails if a function that was asked for is not among `paired`.
    pub(super) fn require(self, paired: &IndexSet<Arc<str>>) -> Result<()> {
        let paired: IndexSet<&str> = paired.iter().map(|name| bare(name)).collect();
        match self.names().into_iter().find(|name| !paired.contains(name)) {
            Some(name) => Err(format!("no pair has a function `@{name}`").into()),
            None => Ok(()),
        }
    }
}

impl Found {
    fn new(pairs: Vec<Pair>, hint: String) -> Found {
        let paired = pairs.iter().flat_map(|pair| pair.names.clone()).collect();
        Found { pairs, paired, hint: format!("no pair of functions found: {hint}") }
    }
}

fn pair_by_prefix(
    input: &Arc<Input>,
    prefixes @ [source, target]: [&str; 2],
    selection: Selection,
    host: Host,
) -> Found {
    let mut pairs = Vec::new();
    for function in input.definitions() {
        let is_selected = selection.selects(&function.name);
        match (input.partner(function, prefixes), input.partner(function, [target, source])) {
            (Some(Ok(other)), _) if is_selected || selection.selects(&other.name) => {
                pairs.push(Pair::new([input, input], [&function.name, &other.name]));
            }
            (Some(Ok(_)), _) | (_, Some(Ok(_))) => {}
            (Some(Err(name)), _) | (_, Some(Err(name))) if is_selected => {
                let message = format!("`@{}` is not checked: there is no `@{name}`", function.name);
                host.warning_at(&input.file, &Diagnostic::new(function.span, message));
            }
            _ => {}
        }
    }
    let (name, [source, target]) =
        (input.file.name(), prefixes.map(|it| it.trim_start_matches('@')));
    let hint = match pairs.is_empty() && is_lit_test(input.file.text()) {
        true => format!("{name} is a lit test, and `alive-rs lit` validates its CHECK lines"),
        false => {
            format!(
                "define `@{source}` and `@{target}` in {name}, or give a second file or --passes"
            )
        }
    };
    // The user would otherwise learn of it only after making a pair.
    let fault =
        input.module.malformed.values().min_by_key(|it| it.span).map(|error| {
            format!("\n       {name}:{}: {}", input.file.line(error.span), error.message)
        });
    Found::new(pairs, hint + &fault.unwrap_or_default())
}

fn pair_by_name([source, target]: &[Arc<Input>; 2], selection: Selection, host: Host) -> Found {
    let [old, new] = [source, target].map(|input| {
        let names = input.definitions().map(|function| function.name.clone());
        names.filter(|name| selection.selects(name)).collect::<IndexSet<_>>()
    });
    let (first, second) = (source.file.name(), target.file.name());
    warn_unpaired(&(&old - &new), &format!("missing from {second}"), host);
    warn_unpaired(&(&new - &old), &format!("only in {second}"), host);
    let pairs = old.intersection(&new).map(|name| Pair::by_name([source, target], name)).collect();
    Found::new(pairs, format!("no function is defined both in {first} and in {second}"))
}

/// One line for all the functions that have no partner for the same reason.
pub(super) fn warn_unpaired(names: &IndexSet<Arc<str>>, reason: &str, host: Host) {
    let listed: Vec<String> = names.iter().take(MAX_LISTED).map(|it| format!("`@{it}`")).collect();
    let (count, more) = match names.len() {
        0 => return,
        1 => ("1 function is".to_string(), String::new()),
        count @ ..=MAX_LISTED => (format!("{count} functions are"), String::new()),
        count => (format!("{count} functions are"), format!(" and {} more", count - MAX_LISTED)),
    };
    host.warning(&format!("{count} {reason}: {}{more}", listed.join(", ")));
}

/// Two files of proofs are easily taken for a list of files.
fn hint_at_two_proofs(inputs: &[Arc<Input>; 2], prefixes: [&str; 2], host: Host) {
    let has_pair = |input: &Arc<Input>| {
        input.definitions().any(|it| matches!(input.partner(it, prefixes), Some(Ok(_))))
    };
    if inputs.iter().all(has_pair) {
        let [first, second] = inputs.each_ref().map(|input| input.file.name());
        let [source, target] = prefixes.map(|name| name.trim_start_matches('@'));
        host.warning(&format!(
            "{first} and {second} each hold `@{source}` and `@{target}`, but two files are compared \
             with each other; to check the pairs within them, run `tv` on each or on their folder"
        ));
    }
}

impl Pair {
    /// Each input must define its name.
    pub(super) fn new(inputs: [&Arc<Input>; 2], names: [&str; 2]) -> Pair {
        Pair {
            inputs: inputs.map(Arc::clone),
            names: names.map(Arc::from),
            is_reversed: false,
            step: None,
        }
    }

    pub(super) fn by_name(inputs: [&Arc<Input>; 2], name: &str) -> Pair {
        Pair::new(inputs, [name, name])
    }

    pub(super) fn made_by(self, step: Step) -> Pair {
        Pair { step: Some(step), ..self }
    }

    pub(super) fn reversed(&self) -> Pair {
        let ([source, target], [old, new]) = (&self.inputs, &self.names);
        let step = self.step.as_ref().map(Step::reversed);
        Pair { is_reversed: true, step, ..Pair::new([target, source], [new, old]) }
    }

    pub(super) fn sides(&self) -> [(&Input, &Function); 2] {
        [0, 1].map(|side| {
            (&*self.inputs[side], &self.inputs[side].module.functions[&self.names[side]])
        })
    }

    pub(super) fn subject(&self) -> Subject {
        let [(input, source), (other, target)] = self.sides();
        let name = format!(
            "{}{}",
            source.name,
            if self.is_reversed && source.name == target.name { " (reversed)" } else { "" }
        );
        Subject {
            target_file: other.file.clone(),
            pass: self.step.as_ref().map(Step::label),
            ..Subject::new(name, &input.file, source.span)
        }
    }

    pub(super) fn definitions(&self) -> [Definition<'_>; 2] {
        self.sides().map(|(input, function)| Definition { module: &input.module, function })
    }
}

/// The name of a function, which may be given as the IR writes it.
fn bare(name: &str) -> &str {
    name.trim_start_matches('@').trim_matches('"')
}
