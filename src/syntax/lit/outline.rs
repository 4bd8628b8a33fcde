//! Sorts the checks of a run into those of each function, and the definitions beside them.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::directive::Kind;
use super::names::global_name;
use super::pattern::{Checks, Line, WILDCARD};
use super::tokens::{is_numbered, tokens};
use crate::ir::Module;
use crate::syntax::lexer::TokenKind;

/// How the lines start that are outside functions, and that say nothing we need.
const OTHER_ENTITIES: [&str; 6] =
    ["declare", "attributes ", "target ", "source_filename", "!", "$"];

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

impl<'a> Outline<'a> {
    pub fn new(checks: &'a Checks<'a>, input: &Module) -> Outline<'a> {
        let mut outline = Outline::default();
        let (mut attributes, mut is_open) = (None, false);
        for line in &checks.lines {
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
                    Kind::Same if section.body.is_empty() => section.header.push(line),
                    // It is only a comment.
                    Kind::Next if line.text.is_empty() => {}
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
            [_, _, word, ..] if word.text == "type" => {}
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
