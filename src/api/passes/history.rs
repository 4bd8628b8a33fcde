//! The module as a dump has shown it so far.

use std::collections::HashMap;
use std::sync::Arc;

use super::fragment::{Fragment, likeness, strings_in};
use super::is_same;
use crate::api::Result;
use crate::api::pairs::Input;
use crate::files::SourceFile;
use crate::ir::{Attr, Function, Op, Span};
use crate::syntax::ll::entity::{Header, entities, keys_in};

/// What the lines of results refer to.
pub(super) enum Origin {
    /// The dump itself, by its name.
    Dump(String),
    /// The module that `opt` was given. Nobody has the dump, so each line of a function counts as
    /// the one on which that module defines it.
    Module(Box<Input>),
}

/// The last whole module, with the functions that were printed since in their places.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub input: Arc<Input>,
    /// By their names.
    pub fragments: HashMap<String, Fragment>,
    /// Whether there has been a whole module.
    pub has_module: bool,
}

impl Origin {
    pub fn name(&self) -> &str {
        match self {
            Origin::Dump(name) => name,
            Origin::Module(input) => input.file.name(),
        }
    }

    /// The text that follows the banner on this line of the dump.
    pub fn file(&self, text: String, banner: usize) -> SourceFile {
        let numbers = match self {
            Origin::Dump(_) => (banner + 1..).take(text.lines().count() + 1).collect(),
            Origin::Module(input) => {
                let mut number = 1;
                let numbers = text.split('\n').map(|line| {
                    if ["define ", "declare ", "@"].iter().any(|start| line.starts_with(start)) {
                        number = line_of_symbol(input, line).unwrap_or(1);
                    }
                    number
                });
                numbers.collect()
            }
        };
        SourceFile::numbered(self.name(), text, numbers)
    }
}

/// Where `input` has what this line defines or declares.
fn line_of_symbol(Input { file, module }: &Input, line: &str) -> Option<usize> {
    let key = keys_in(line).find(|key| key.starts_with('@'))?;
    let function = module.functions.get(&key[1..]).map(|function| function.span);
    Some(file.line(function.or_else(|| Some(module.globals.get(&key[1..])?.span))?))
}

impl Snapshot {
    /// What is known before anything is printed.
    pub fn empty() -> Snapshot {
        let input = Input { file: Arc::new(SourceFile::new("", "")), module: Default::default() };
        Snapshot { input: Arc::new(input), fragments: HashMap::new(), has_module: false }
    }

    pub fn of_module(file: SourceFile) -> Result<Snapshot> {
        let input = Arc::new(Input::parse(file)?);
        Ok(Snapshot { input, fragments: HashMap::new(), has_module: true })
    }

    /// This one with the functions that `print` defines, and their names.
    pub fn with_functions(&self, print: &SourceFile) -> Result<(Snapshot, Vec<String>)> {
        let (mut fragments, mut names) = (self.fragments.clone(), Vec::new());
        let (mut added, mut added_numbers) = (String::new(), Vec::new());
        for entity in entities(print.text()).iter().filter(|it| it.text.starts_with("define")) {
            let Some(name) = entity.key.strip_prefix('@') else { continue };
            let before = &print.text()[..entity.span.range().start];
            let (text, fragment) = Fragment::read(before, entity.text, self.strings(name));
            added_numbers.extend((print.line(entity.span)..).take(text.lines().count()));
            added.extend([&*text, "\n"]);
            fragments.insert(name.into(), fragment);
            names.push(name.to_string());
        }
        // The old text stays but for those functions, and the new ones follow it.
        let Input { file, module } = &*self.input;
        let old = names.iter().filter_map(|name| module.functions.get(&**name));
        let replaced: Vec<Span> = old.map(|function| function.span).collect();
        let (mut text, mut numbers, mut start) = (String::new(), Vec::new(), 0);
        for line in file.text().split_inclusive('\n') {
            if !replaced.iter().any(|span| span.range().contains(&start)) {
                text += line;
                numbers.push(file.line(Span::new(start..start)));
            }
            start += line.len();
        }
        numbers.extend(added_numbers);
        let input = Input::parse(SourceFile::numbered(print.name(), text + &added, numbers))?;
        Ok((Snapshot { input: Arc::new(input), fragments, has_module: self.has_module }, names))
    }

    /// The string attributes of a function, if they are known.
    fn strings(&self, name: &str) -> Option<String> {
        if let Some(fragment) = self.fragments.get(name) {
            return fragment.strings.clone();
        }
        let Input { file, module } = &*self.input;
        let header = Header::of(file.slice(module.functions.get(name)?.span))?;
        let Some(group) = keys_in(header.rest).find(|key| key.starts_with('#')) else {
            return Some(String::new());
        };
        let start = format!("attributes {group} =");
        file.text().lines().find_map(|line| line.strip_prefix(&start)).map(strings_in)
    }

    /// Whether this is what the inliner leaves of a function that it is about to delete.
    pub fn is_husk(&self, function: &Function) -> bool {
        let attributes = &function.attributes.function;
        let may_go = attributes.has_local_linkage()
            || attributes.has_any(&[Attr::LinkOnce, Attr::LinkOnceOdr, Attr::AvailableExternally]);
        // Callers that were printed alone may be out of date.
        let is_named = || {
            self.fragments.is_empty()
                && self.input.module.mentions.iter().any(|it| it.name == function.name)
        };
        may_go
            && matches!(&function.instructions[..], [only] if only.op == Op::Unreachable)
            && !is_named()
    }

    fn likeness(&self, function: &Function) -> String {
        let file = &self.input.file;
        match self.fragments.get(&*function.name) {
            Some(fragment) => fragment.likeness.clone(),
            None => {
                likeness(&file.text()[..function.span.range().start], file.slice(function.span))
            }
        }
    }

    /// Whether `old` of this snapshot differs from `new` of the next. A change to one function can
    /// renumber the metadata of another, so only one that a pass `ran_on` is compared closely.
    pub fn changes(&self, old: &Function, next: &Snapshot, new: &Function, ran_on: bool) -> bool {
        let is_whole = |it: &Snapshot| {
            !it.fragments.contains_key(&*old.name)
                && !it.input.module.malformed.contains_key(&old.name)
        };
        let looks_different = || self.likeness(old) != next.likeness(new);
        match is_whole(self) && is_whole(next) {
            true if ran_on => !is_same(old, new),
            true => {
                self.input.file.slice(old.span) != next.input.file.slice(new.span)
                    && looks_different()
            }
            false => looks_different(),
        }
    }
}
