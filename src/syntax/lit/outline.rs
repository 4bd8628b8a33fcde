//! Sorts the checks of a run into those of each function, and the definitions beside them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::directive::Kind;
use super::names::global_name;
use super::pattern::{Checks, Line, WILDCARD};
use super::tokens::{is_numbered, tokens};
use crate::ir::{Function, Module, Span};
use crate::syntax::lexer::TokenKind;

/// How the lines start that are outside functions, and that say nothing we need.
const OTHER_ENTITIES: [&str; 5] = ["declare ", "attributes ", "target ", "source_filename ", "!"];

/// The checks of one function.
pub struct Section<'a> {
    pub name: String,
    /// The comment `Function Attrs:` before it.
    pub attributes: Option<&'a Line<'a>>,
    /// The line that names it, and the `CHECK-SAME` lines after that.
    pub header: Vec<&'a Line<'a>>,
    pub body: Vec<&'a Line<'a>>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub sections: Vec<Section<'a>>,
    /// Attribute groups and metadata nodes, by their `#1` or `!1`.
    pub numbered: HashMap<&'a str, &'a Line<'a>>,
    /// By the name in their line, which may be a stand-in.
    pub globals: IndexMap<String, &'a Line<'a>>,
}

impl Section<'_> {
    /// Whether the line stands in another function, and so begins that one's checks.
    fn is_left_by(&self, line: &Line, input: &Module) -> bool {
        let holds =
            |it: &Function, line: &Line| it.span.range().contains(&line.span().range().start);
        let last = self.body.last().unwrap_or(&self.header[0]);
        let mut others = input.functions.values().filter(|it| *it.name != *self.name);
        others.any(|it| holds(it, line) && !holds(it, last))
    }
}

impl<'a> Outline<'a> {
    /// The functions that have checks in their bodies and are named by none, each with one of them.
    pub fn unnamed<'m>(&self, checks: &Checks, input: &'m Module) -> Vec<(&'m Function, Span)> {
        let named: HashSet<&str> = self.sections.iter().map(|it| &*it.name).collect();
        let unnamed = input.functions.values().filter(|it| !named.contains(&*it.name));
        let with_check = |function: &'m Function| {
            let first = checks.lines.partition_point(|it| it.span().start < function.span.start);
            let inside = checks.lines.get(first).filter(|it| it.span().start < function.span.end);
            // Where no function is named, any check may be about any of them.
            let any = checks.lines.iter().take_while(|_| named.is_empty());
            let mut any = any.filter(|it| it.directive.pattern != "{{.*}}");
            Some((function, inside.or_else(|| any.next())?.span()))
        };
        unnamed.filter(|it| !it.is_declaration()).filter_map(with_check).collect()
    }

    pub fn new(checks: &'a Checks<'a>, input: &Module) -> Outline<'a> {
        let mut outline = Outline::default();
        let (mut attributes, mut is_open) = (None, false);
        for line in checks.lines.iter().filter(|line| line.kind() != Kind::Blank) {
            let pattern = line.directive.pattern;
            if let Some(name) = function_name(line, checks, input) {
                let (attributes, header) = (attributes.take(), vec![line]);
                outline.sections.push(Section { name, attributes, header, body: Vec::new() });
                is_open = true;
                continue;
            }
            attributes = pattern.contains("Function Attrs:").then_some(line);
            if attributes.is_some() || outline.add_definition(line) {
                is_open = false;
            } else if let Some(section) = outline.sections.last_mut().filter(|_| is_open) {
                match line.kind() {
                    _ if line.text == "}" => is_open = false,
                    // The script writes this at the end of a file for a prefix that it has not used.
                    Kind::Later if pattern == "{{.*}}" => is_open = false,
                    Kind::Later | Kind::Label | Kind::Loose if section.is_left_by(line, input) => {
                        is_open = false;
                    }
                    Kind::Same if section.body.is_empty() => section.header.push(line),
                    Kind::Next if pattern.starts_with(';') || pattern == "{{^$}}" => {}
                    _ => section.body.push(line),
                }
            }
        }
        outline
    }

    /// Whether the line is one that stands outside functions.
    fn add_definition(&mut self, line: &'a Line<'a>) -> bool {
        match tokens(&line.text).as_slice() {
            [name, equals, ..] if name.kind == TokenKind::Global && equals.text == "=" => {
                self.globals.insert(name.name().into(), line);
            }
            [name, equals, ..] if is_numbered(name) && equals.text == "=" => {
                self.numbered.insert(name.text, line);
            }
            [word, name, ..] if word.text == "attributes" && is_numbered(name) => {
                self.numbered.insert(name.text, line);
            }
            [_, equals, word, ..]
                if equals.text == "=" && matches!(word.text, "type" | "comdat") => {}
            _ => return OTHER_ENTITIES.iter().any(|start| line.text.starts_with(start)),
        }
        true
    }
}

/// The function whose checks begin with this line.
fn function_name(line: &Line, checks: &Checks, input: &Module) -> Option<String> {
    let tokens = tokens(&line.text);
    let has_body = |name: &str| {
        input.malformed.contains_key(name)
            || input.functions.get(name).is_some_and(|it| !it.is_declaration())
    };
    let Some(position) = tokens.iter().position(|token| token.kind == TokenKind::Global) else {
        let bare = line.text.trim_end_matches(['(', WILDCARD]);
        return (line.kind() == Kind::Label && has_body(bare)).then(|| bare.into());
    };
    let name = global_name(&tokens[position].name(), checks, input);
    let is_variable = tokens.get(position + 1).is_some_and(|next| next.text == "=");
    let begins = match tokens[0].text {
        "define" => true,
        "declare" | "call" | "tail" | "invoke" => false,
        _ if is_variable => false,
        _ if line.kind() == Kind::Label => has_body(&name) || !input.globals.contains_key(&*name),
        _ => line.kind() == Kind::Later && position == 0 && has_body(&name),
    };
    begins.then_some(name)
}
