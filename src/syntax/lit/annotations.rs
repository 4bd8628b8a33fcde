//! The attribute groups and metadata that a line mentions. The checks often do not define them,
//! and the input's definitions do not serve, since a pass may change them and `opt` renumbers them.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::pattern::Line;
use super::tokens::{is_closed, is_numbered, tokens};
use crate::ir::{Metadata, Role};
use crate::syntax::lexer::TokenKind;

/// Groups and nodes by their `#1` or `!1`.
pub type Definitions<'a> = HashMap<&'a str, &'a Line<'a>>;

/// A line with only those annotations whose contents are known.
#[derive(Default)]
pub struct Annotated<'a> {
    pub text: String,
    /// The definitions that it needs.
    pub definitions: Vec<&'a Line<'a>>,
    pub lost_group: bool,
    /// The checks define that group, but only in part.
    pub has_partial_group: bool,
    /// The kinds that were left out and that are not inert, with their `!`.
    pub lost_metadata: Vec<String>,
    /// It passes a node that is not shown as an argument, so that cannot be left out.
    pub lacks_operand: bool,
}

pub fn resolve<'a>(text: &str, shown: &Definitions<'a>) -> Annotated<'a> {
    let mut line = Annotated::default();
    let tokens = tokens(text);
    let mut copied = 0;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| is_numbered(token)) {
        let before = |steps: usize| tokens.get(at.checked_sub(steps)?);
        let kind = before(1).filter(|it| it.kind == TokenKind::Metadata && !is_numbered(it));
        let metadata = kind.map(|it| it.name().parse().unwrap_or(Metadata::Unknown));
        let is_inert = metadata.is_some_and(|it| it.role() == Role::Inert);
        if !is_inert && let Some(definitions) = reachable(token.text, shown) {
            line.definitions.extend(definitions);
            continue;
        }
        let (first, replacement) = match kind {
            None if token.kind == TokenKind::Hash => {
                line.lost_group = true;
                line.has_partial_group |= shown.contains_key(token.text);
                (token, "")
            }
            None => {
                line.lacks_operand = true;
                continue;
            }
            Some(_) if metadata.is_some_and(Metadata::has_empty_node) => (token, "!{}"),
            Some(kind) => {
                line.lost_metadata.extend((!is_inert).then(|| kind.text.into()));
                (before(2).filter(|it| it.text == ",").unwrap_or(kind), "")
            }
        };
        line.text += &text[copied..first.span.start as usize];
        line.text += replacement;
        copied = token.span.end as usize;
    }
    line.text += &text[copied..];
    line
}

/// The definition of a group or a node and of all that it mentions, if the checks show them whole.
fn reachable<'a>(name: &str, shown: &Definitions<'a>) -> Option<Vec<&'a Line<'a>>> {
    let (name, line) = shown.get_key_value(name)?;
    let mut found = IndexMap::from([(*name, *line)]);
    let mut next = 0;
    while let Some((_, &line)) = found.get_index(next) {
        if line.vagueness.is_some() || !is_closed(&line.text) {
            return None;
        }
        for token in tokens(&line.text).into_iter().filter(is_numbered) {
            found.insert(token.text, shown.get(token.text)?);
        }
        next += 1;
    }
    Some(found.into_values().collect())
}
