//! One try at the text of the expected module: the input's, with what the checks spell in place of
//! the old functions and globals.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::Run;
use super::annotations;
use super::function::{Context, Draft};
use super::names::{Written, global_name, type_name};
use super::outline::{Outline, Section};
use super::pattern::Line;
use super::tokens::{is_closed, lines, rewrite, tokens};
use crate::ir::{Diagnostic, Module, Span};
use crate::syntax::lexer::TokenKind;

/// The checks that the parser did not accept, and why.
pub type Rejected = HashMap<Span, Diagnostic>;

/// A text, and where each of its lines comes from.
#[derive(Default)]
pub struct Writer {
    pub text: String,
    pub origins: Vec<Span>,
}

pub struct Attempt<'a> {
    /// One for each section.
    pub drafts: Vec<Result<Draft<'a>, Diagnostic>>,
    pub globals: IndexMap<String, (&'a Line<'a>, Result<Draft<'a>, Diagnostic>)>,
    /// What the drafts call and the input does not declare.
    pub new_callees: IndexSet<String>,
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

    pub fn origin(&self, span: Span) -> Span {
        let before = &self.text.as_bytes()[..self.text.len().min(span.start as usize)];
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        self.origins.get(line).or(self.origins.last()).copied().unwrap_or_default()
    }
}

impl<'a> Attempt<'a> {
    pub fn new(
        context: &Context<'a>,
        outline: &Outline<'a>,
        rejected: &Rejected,
        is_known: fn(&str) -> bool,
    ) -> Attempt<'a> {
        let global = |(name, &line): (&String, &&'a Line<'a>)| {
            let draft = match rejected.contains_key(&line.span()) {
                true => Err(partial_global(line)),
                false => global_draft(line, context),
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
                for reached in input.names_reached_from([&*name]) {
                    if let Some((line, global)) = self.globals.get(reached) {
                        global.as_ref().map_err(Diagnostic::clone)?;
                        draft.shown_globals.push(line);
                    }
                }
                if self.globals.contains_key(&*name) {
                    continue;
                }
                if input.globals.contains_key(&*name) || input.functions.contains_key(&*name) {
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

    pub fn rebuilt<'s>(
        &'s self,
        outline: &'s Outline<'a>,
    ) -> impl Iterator<Item = (&'s Section<'a>, &'s Draft<'a>)> {
        let all = outline.sections.iter().zip(&self.drafts);
        all.filter_map(|(section, draft)| Some((section, draft.as_ref().ok()?)))
    }

    pub fn write(&self, context: &Context, outline: &Outline<'a>, run: &Run) -> Writer {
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
        return Err(partial_global(line));
    }
    // The parser notices that a line is cut short only in the next, so that has the same origin.
    let lines = vec![(shown.text, line.span()), ("source_filename = \"\"".into(), line.span())];
    Ok(Draft { lines, definitions: shown.definitions, ..Draft::default() })
}

fn partial_global(line: &Line) -> Diagnostic {
    Diagnostic::new(line.span(), "the checks show only a part of this global")
}
