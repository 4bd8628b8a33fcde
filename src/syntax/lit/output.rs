//! The module that the checks of one run expect, and what they say of each function.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::Run;
use super::attempt::{Attempt, Rejected, Writer};
use super::complete::{declare_as_called, fill_attributes};
use super::function::{Author, Context, Draft, Unshown};
use super::outline::{Outline, Section};
use super::pattern::Checks;
use super::tokens::tokens;
use crate::ir::{Diagnostic, Function, Module, Span};
use crate::syntax::lexer::TokenKind;
use crate::syntax::parse_module_recovering;

pub struct Output {
    pub text: String,
    /// For each line of the text, the line of the test that it comes from.
    pub origins: Vec<Span>,
    pub module: Module,
    /// The globals whose definitions are from the checks.
    pub shown_globals: HashSet<String>,
    pub expectations: Vec<Expectation>,
}

/// What the checks say of one function.
pub struct Expectation {
    pub function: String,
    /// A check names it. Otherwise checks only stand in or near it.
    pub is_named: bool,
    /// Of the function's own checks, in order.
    pub prefixes: IndexSet<String>,
    /// The lines that it is made of, from the prefix on. The first names the function.
    pub checks: Vec<Span>,
    /// If the module has the expected function, what that leaves open. Otherwise, why not.
    pub rebuilt: Result<Unshown, Diagnostic>,
}

impl Output {
    /// `input` is the module in `text`. A function that the output calls needs no declaration if
    /// `is_known` holds of its name.
    pub fn expected(text: &str, input: &Module, run: &Run, is_known: fn(&str) -> bool) -> Output {
        let checks = Checks::read(text, run);
        let outline = Outline::new(&checks, input);
        let types = named_types(text);
        let mut context = Context {
            text,
            input,
            checks: &checks,
            definitions: outline.numbered.clone(),
            types: &types,
            author: Author::of(text),
        };
        // What the parser rejects is left out of the next try, so that it costs no other function.
        let mut rejected = Rejected::new();
        loop {
            context.definitions.retain(|_, line| !rejected.contains_key(&line.span()));
            let attempt = Attempt::new(&context, &outline, &rejected, is_known);
            let written = attempt.write(&context, &outline, run);
            let parsed = parse_module_recovering(&written.text);
            let before = rejected.len();
            let mut reject = |check: Option<Span>, error: &Diagnostic| {
                let origin = written.origin(error.span);
                let message = format!("the checks do not spell valid IR: {}", error.message);
                rejected.insert(check.unwrap_or(origin), Diagnostic::new(origin, message));
            };
            match &parsed {
                Err(error) => reject(None, error),
                Ok(module) => {
                    for (section, _) in attempt.rebuilt(&outline) {
                        if let Some(error) = module.malformed.get(&*section.name) {
                            reject(Some(section.header[0].span()), error);
                        }
                    }
                }
            }
            if rejected.len() == before {
                let mut output = attempt.finish(input, &outline, written, parsed);
                let unnamed = outline.unnamed(&checks, input).into_iter();
                output
                    .expectations
                    .extend(unnamed.map(|(it, check)| Expectation::unnamed(it, check, run)));
                return output;
            }
        }
    }

    /// The line of the test from which this part of the text comes.
    pub fn origin(&self, line: usize) -> Span {
        self.origins.get(line.saturating_sub(1)).copied().unwrap_or_default()
    }
}

impl Expectation {
    fn unnamed(function: &Function, check: Span, run: &Run) -> Expectation {
        Expectation {
            function: function.name.to_string(),
            is_named: false,
            prefixes: run.prefixes.iter().cloned().collect(),
            checks: vec![check],
            rebuilt: Err(Diagnostic::new(check, "no check says where this function begins")),
        }
    }
}

fn named_types(text: &str) -> Vec<String> {
    let candidates = text.lines().filter(|line| line.contains("type"));
    let name = |line| match tokens(line)[..] {
        [name, _, word, ..] if name.kind == TokenKind::Local && word.text == "type" => {
            Some(name.name().into())
        }
        _ => None,
    };
    candidates.filter_map(name).collect()
}

impl<'a> Attempt<'a> {
    fn finish(
        self,
        input: &Module,
        outline: &Outline<'a>,
        written: Writer,
        parsed: Result<Module, Diagnostic>,
    ) -> Output {
        let (mut module, failure) = match parsed {
            Ok(module) => (module, None),
            Err(error) => {
                let message = format!("the expected module is not valid: {}", error.message);
                (Module::default(), Some(Diagnostic::new(written.origin(error.span), message)))
            }
        };
        self.new_callees.iter().for_each(|name| declare_as_called(&mut module, name));
        for (section, draft) in self.rebuilt(outline) {
            fill_attributes(&mut module, input, &section.name, draft);
        }
        let expectation = |(section, draft): (&Section, Result<Draft, Diagnostic>)| {
            let own = section.header.iter().chain(&section.body);
            let used = draft.iter().flat_map(|it| it.definitions.iter().chain(&it.shown_globals));
            let all = own.clone().chain(&section.attributes).chain(used);
            Expectation {
                function: section.name.clone(),
                is_named: true,
                prefixes: own.map(|line| line.directive.prefix.into()).collect(),
                checks: all.map(|line| line.span()).collect(),
                rebuilt: draft.and_then(|draft| failure.clone().map_or(Ok(draft.unshown), Err)),
            }
        };
        Output {
            text: written.text,
            origins: written.origins,
            module,
            shown_globals: self.globals.into_keys().collect(),
            expectations: outline.sections.iter().zip(self.drafts).map(expectation).collect(),
        }
    }
}
