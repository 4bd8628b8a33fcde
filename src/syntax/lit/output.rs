//! The module that the checks of one run expect: the input, with the functions and globals that the
//! checks spell in place of the old ones.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::Run;
use super::annotations;
use super::complete::{declare_as_called, fill_attributes};
use super::function::{Author, Context, Draft, Unshown};
use super::names::{Written, global_name, type_name};
use super::outline::{Outline, Section};
use super::pattern::{Checks, Line};
use super::tokens::{is_closed, lines, rewrite, tokens};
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
    /// Of the function's own checks, in order.
    pub prefixes: IndexSet<String>,
    /// The lines that it is made of, from the prefix on. The first names the function.
    pub checks: Vec<Span>,
    /// If the module has the expected function, what that leaves open. Otherwise, why not.
    pub rebuilt: Result<Unshown, Diagnostic>,
}

/// The checks that the parser did not accept, and why.
type Rejected = HashMap<Span, Diagnostic>;

/// A text, and where each of its lines comes from.
#[derive(Default)]
struct Writer {
    text: String,
    origins: Vec<Span>,
}

/// One try at the module.
struct Attempt<'a> {
    drafts: Vec<Result<Draft<'a>, Diagnostic>>,
    globals: IndexMap<String, (&'a Line<'a>, Result<Draft<'a>, Diagnostic>)>,
    /// What the drafts call and the input does not declare.
    new_callees: IndexSet<String>,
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

impl Writer {
    fn add(&mut self, (line, origin): &Written) {
        for line in line.split('\n') {
            self.text += line;
            self.text.push('\n');
            self.origins.push(*origin);
        }
    }

    fn copy(&mut self, text: &str, part: Span) {
        for (line, span) in lines(&text[part.range()]) {
            let origin = Span { start: part.start + span.start, end: part.start + span.end };
            self.add(&(line.into(), origin));
        }
    }

    fn origin(&self, span: Span) -> Span {
        let before = &self.text.as_bytes()[..self.text.len().min(span.start as usize)];
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        self.origins.get(line).or(self.origins.last()).copied().unwrap_or_default()
    }
}

impl<'a> Attempt<'a> {
    fn new(
        context: &Context<'a>,
        outline: &Outline<'a>,
        rejected: &Rejected,
        is_known: fn(&str) -> bool,
    ) -> Attempt<'a> {
        let global = |(name, &line): (&String, &&'a Line<'a>)| {
            let draft = match rejected.get(&line.span()) {
                Some(why) => Err(why.clone()),
                None => global_draft(line, context),
            };
            (global_name(name, context.checks, context.input), (line, draft))
        };
        let globals = outline.globals.iter().map(global).collect();
        let mut attempt = Attempt { drafts: Vec::new(), globals, new_callees: IndexSet::new() };
        let mut seen = HashSet::new();
        for section in &outline.sections {
            let refusal = |message: &str| Diagnostic::new(section.header[0].span(), message);
            let mut lines = section.header.iter().chain(&section.body);
            let source = context.input.functions.get(&*section.name);
            let draft = match source.filter(|it| !it.is_declaration()) {
                None => Err(refusal("the input does not define this function")),
                Some(_) if !seen.insert(&section.name) => {
                    Err(refusal("the checks name this function a second time"))
                }
                Some(source) => match lines.find_map(|line| rejected.get(&line.span())) {
                    Some(why) => Err(why.clone()),
                    None => context.function(section, source),
                },
            };
            let draft = draft.and_then(|draft| attempt.link(draft, context.input, is_known));
            attempt.drafts.push(draft);
        }
        attempt
    }

    /// Finds a definition for each global that a function mentions.
    fn link(
        &mut self,
        mut draft: Draft<'a>,
        input: &Module,
        is_known: fn(&str) -> bool,
    ) -> Result<Draft<'a>, Diagnostic> {
        for (text, span) in &draft.lines {
            for token in tokens(text).into_iter().filter(|it| it.kind == TokenKind::Global) {
                let name = token.name();
                if let Some((line, global)) = self.globals.get(&*name) {
                    global.as_ref().map_err(Diagnostic::clone)?;
                    draft.shown_globals.push(line);
                } else if input.globals.contains_key(&*name) || input.functions.contains_key(&*name)
                {
                    // `opt` numbers unnamed globals afresh.
                    if name.starts_with(|c: char| c.is_ascii_digit()) {
                        let part = format!("`@{name}` is taken to have kept its number");
                        draft.unshown.parts.push(Diagnostic::new(*span, part));
                        draft.unshown.doubt = draft.unshown.parts.last().cloned();
                    }
                } else if is_known(&name) && text[token.span.end as usize..].starts_with('(') {
                    self.new_callees.insert(name.into());
                } else if !name.starts_with("llvm.") {
                    let name = name.trim_matches('"');
                    let message = format!("`@{name}` is new, and the checks do not define it");
                    return Err(Diagnostic::new(*span, message));
                }
            }
        }
        Ok(draft)
    }

    fn rebuilt<'s>(
        &'s self,
        outline: &'s Outline<'a>,
    ) -> impl Iterator<Item = (&'s Section<'a>, &'s Draft<'a>)> {
        let all = outline.sections.iter().zip(&self.drafts);
        all.filter_map(|(section, draft)| Some((section, draft.as_ref().ok()?)))
    }

    fn write(&self, context: &Context, outline: &Outline<'a>, run: &Run) -> Writer {
        let Context { text, input, .. } = context;
        let functions = self.rebuilt(outline).map(|(section, draft)| {
            (input.functions.get(&*section.name).map(|old| old.span), draft)
        });
        let globals = self.globals.iter().filter_map(|(name, (_, draft))| {
            Some((input.globals.get(&**name).map(|old| old.span), draft.as_ref().ok()?))
        });
        let end = Span::new(text.len()..text.len());
        let mut edits: Vec<_> =
            functions.chain(globals).map(|(old, draft)| (old.unwrap_or(end), draft)).collect();
        edits.sort_by_key(|&(old, _)| old);

        let (mut writer, mut copied) = (Writer::default(), 0);
        let mut definitions = IndexMap::new();
        for (old, draft) in edits {
            writer.copy(text, Span { start: copied, end: old.start });
            draft.lines.iter().for_each(|line| writer.add(line));
            definitions.extend(draft.definitions.iter().map(|line| (line.span(), line)));
            copied = old.end;
        }
        writer.copy(text, Span { start: copied, ..end });
        for (span, line) in definitions {
            writer.add(&(context.name_globals(&line.text), span));
        }
        // They get their types once the calls have been parsed.
        for name in &self.new_callees {
            writer.add(&(format!("declare void @{name}()"), run.span));
        }
        writer.add(&(run.target_lines(), run.span));
        writer
    }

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

fn global_draft<'a>(line: &Line, context: &Context<'a>) -> Result<Draft<'a>, Diagnostic> {
    if let Some(vagueness) = &line.vagueness {
        return Err(vagueness.clone());
    }
    let text = rewrite(&context.name_globals(&line.text), |token| {
        let name = || type_name(&token.name(), context.checks, context.types);
        (token.kind == TokenKind::Local).then(name)?.map(|name| format!("%{name}"))
    });
    let shown = annotations::resolve(&text, &context.definitions);
    if !is_closed(&text) || shown.lost_group || !shown.lost_metadata.is_empty() {
        return Err(Diagnostic::new(line.span(), "the checks show only a part of this global"));
    }
    // The parser notices that a line is cut short only in the next, so that has the same origin.
    let lines = vec![(shown.text, line.span()), ("source_filename = \"\"".into(), line.span())];
    Ok(Draft { lines, definitions: shown.definitions, ..Draft::default() })
}
