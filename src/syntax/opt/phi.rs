//! `phi [%a, %left], [%b, %right]`, which becomes a `select` on the edge.

use super::flags::flags_named;
use super::parser::{Part, RuleParser};
use crate::ir::{Diagnostic, Type};
use crate::rule::{NodeId, NodeKind, Template, Written};
use crate::syntax::cursor::{Parsed, Token};
use crate::syntax::lexer::TokenKind;

/// What the first `phi` of a rule sets for all.
#[derive(Clone, Copy)]
pub struct Edges<'a> {
    /// True if the block is entered from the first label.
    pub selector: NodeId,
    labels: [&'a str; 2],
}

impl<'a> RuleParser<'a> {
    /// The selector and the entries in the rule's order of edges, and the written type.
    pub fn phi(&mut self, opcode: Token<'a>) -> Parsed<(Vec<NodeId>, Option<Type>)> {
        let is_flag = |word| word == "flags" || flags_named(&self.resolve(word)).is_some();
        if self.cursor.word().is_some_and(is_flag) {
            return Err(self.unsupported(opcode.span, "a `phi` with flags"));
        }
        let ty = self.optional_type()?;
        let mut entries = vec![self.phi_entry()?];
        while self.another() {
            entries.push(self.phi_entry()?);
        }
        let span = self.cursor.span_from(opcode.span.start);
        let [(a, a_label), (b, b_label)] = entries[..] else {
            return Err(self.unsupported(span, "a `phi` with other than two entries"));
        };
        let edges = match self.edges {
            Some(edges) => edges,
            None if self.part == Part::Source => self.new_edges([a_label, b_label], opcode)?,
            None => return Err(Diagnostic::new(span, "this `phi` needs one in the source")),
        };
        let operands = match edges.labels {
            _ if a_label == b_label => Err("the entries of a `phi` need different labels".into()),
            labels if labels == [a_label, b_label] => Ok(vec![edges.selector, a, b]),
            labels if labels == [b_label, a_label] => Ok(vec![edges.selector, b, a]),
            [first, second] => Err(format!("each `phi` needs the labels `{first}` and `{second}`")),
        };
        operands.map(|operands| (operands, ty)).map_err(|why: String| Diagnostic::new(span, why))
    }

    pub fn is_phi(&self, template: &Template) -> bool {
        self.edges.is_some_and(|edges| template.operands.first() == Some(&edges.selector))
    }

    fn phi_entry(&mut self) -> Parsed<(NodeId, &'a str)> {
        self.cursor.expect('[')?;
        let value = self.operand()?;
        self.cursor.expect(',')?;
        let label = self.cursor.expect_kind(TokenKind::Local, "a label such as `%left`")?;
        self.cursor.expect(']').map(|()| (value, label.text))
    }

    fn new_edges(&mut self, labels: [&'a str; 2], opcode: Token<'a>) -> Parsed<Edges<'a>> {
        let selector = self.add(NodeKind::Symbol, opcode.span.start)?;
        self.annotate(selector, Written::Type(Type::BOOL), opcode.span.start);
        let label: String = labels[0].chars().filter(char::is_ascii_alphanumeric).collect();
        self.nodes[selector.index()].name = Some(format!("from.{label}"));
        Ok(*self.edges.insert(Edges { selector, labels }))
    }
}
