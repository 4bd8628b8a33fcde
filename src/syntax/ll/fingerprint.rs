//! Hashes of what is not modelled, by which two modules can be seen to say the same thing even
//! though they name their values and number their attribute groups and metadata differently.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::ModuleParser;
use super::entity::is_numbered;
use crate::ir::{Instruction, Op, Span};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Parsed, Parser, Token};
use crate::syntax::grammar::Grammar;
use crate::syntax::lexer::{TokenKind, unescape};

/// The fingerprint of all debug information.
pub const DEBUG_INFORMATION: u64 = 0;
/// That of a node that has to be empty, however it is written and whether or not it is defined.
pub const EMPTY_NODE: u64 = 1;

impl<'a> ModuleParser<'a> {
    /// Of an instruction that has just been read from `start`, without its values and labels.
    pub(super) fn instruction_fingerprint(
        &mut self,
        start: u32,
        inst: &Instruction,
    ) -> Parsed<u64> {
        if inst.op.is_opaque("invoke")
            && let Some(callee) = self.invoked(start, inst)?
        {
            return Ok(callee);
        }
        let is_value = |span: Span| inst.operands.iter().any(|operand| operand.span == span);
        let own = self.fingerprint(self.cursor.span_from(start), &is_value)?;
        let unwinds = matches!(&inst.op, Op::Opaque(opcode)
            if matches!(&**opcode, "landingpad" | "catchswitch" | "cleanuppad" | "resume"));
        Ok(if unwinds { own ^ self.personality } else { own })
    }

    /// Of the callee's name alone, since the instruction holds all the rest. Absent for assembly.
    fn invoked(&mut self, start: u32, inst: &Instruction) -> Parsed<Option<u64>> {
        let end = self.cursor.span_from(start).end;
        let is_in_operand = |span: Span| {
            inst.operands.iter().any(|it| (it.span.start..it.span.end).contains(&span.start))
        };
        self.at(start, |parser| {
            let mut hasher = DefaultHasher::new();
            while parser.cursor.offset() < end {
                let token = parser.cursor.advance();
                match token.kind {
                    TokenKind::Word if token.text == "asm" => return Ok(None),
                    TokenKind::Global if !is_in_operand(token.span) => {
                        token.name().hash(&mut hasher)
                    }
                    _ => {}
                }
            }
            Ok(Some(hasher.finish()))
        })
    }

    pub(super) fn fingerprint(
        &mut self,
        span: Span,
        is_value: &dyn Fn(Span) -> bool,
    ) -> Parsed<u64> {
        self.at(span.start, |parser| {
            let mut hasher = DefaultHasher::new();
            let mut previous = "";
            while parser.cursor.offset() < span.end {
                let token = parser.cursor.advance();
                match token.kind {
                    TokenKind::Local if previous == "label" || is_value(token.span) => {}
                    TokenKind::Local if parser.index.types.contains_key(&token.name()) => {
                        parser.named_type(token)?.hash(&mut hasher);
                    }
                    TokenKind::Hash => parser.attribute_group(token)?.hash(&mut hasher),
                    TokenKind::Metadata => parser.node_fingerprint(token)?.hash(&mut hasher),
                    // LLVM makes one node of equal ones, however they are written.
                    TokenKind::Punct('!') if parser.cursor.at('{') => {
                        parser.tuple_fingerprint()?.hash(&mut hasher);
                    }
                    TokenKind::String => unescape(token.text).hash(&mut hasher),
                    TokenKind::Integer => token.text.trim_start_matches('0').hash(&mut hasher),
                    _ => token.text.hash(&mut hasher),
                }
                previous = token.text;
            }
            Ok(hasher.finish())
        })
    }

    /// Of the node of an `!llvm.loop`. It is distinct and names itself only to belong to one loop,
    /// so neither that nor its source locations count: just the properties that it lists.
    pub(super) fn loop_fingerprint(&mut self, node: Span) -> Parsed<u64> {
        let name = self.cursor.text(node);
        let Some(&offset) = self.index.nodes.get(name) else {
            return self.fingerprint(node, &|_| false);
        };
        self.at(offset, |parser| {
            parser.cursor.eat_word("distinct");
            let start = parser.cursor.offset();
            parser.skip_metadata()?;
            let end = parser.cursor.span_from(start).end;
            parser.cursor.seek(start);
            let mut hasher = DefaultHasher::new();
            while parser.cursor.offset() < end {
                let token = parser.cursor.advance();
                match token.kind {
                    TokenKind::Metadata if token.text == name => {}
                    TokenKind::Metadata => match parser.node_fingerprint(token)? {
                        DEBUG_INFORMATION => {}
                        property => property.hash(&mut hasher),
                    },
                    TokenKind::Punct(',') => {}
                    _ => token.text.hash(&mut hasher),
                }
            }
            Ok(hasher.finish())
        })
    }

    /// Of the braces that come next, and all between them.
    fn tuple_fingerprint(&mut self) -> Parsed<u64> {
        let start = self.cursor.offset();
        self.cursor.skip_group()?;
        let span = self.cursor.span_from(start);
        self.nested(|parser| parser.fingerprint(span, &|_| false))
    }

    fn node_fingerprint(&mut self, name: Token<'a>) -> Parsed<u64> {
        if let Some(&known) = self.node_fingerprints.get(name.text) {
            self.gaps += usize::from(self.incomplete_nodes.contains(name.text));
            return Ok(known);
        }
        let mut hasher = DefaultHasher::new();
        name.text.hash(&mut hasher);
        let Some(&offset) = self.index.nodes.get(name.text) else {
            if is_numbered(name.text) {
                // Another text may mean another node by this number.
                self.index.hash().hash(&mut hasher);
                self.gaps += 1;
            }
            return Ok(hasher.finish());
        };
        let gaps = self.gaps;
        // Inside a cycle, the number stands for the node.
        self.node_fingerprints.insert(name.text, hasher.finish());
        let fingerprint = self.at(offset, |parser| {
            let distinct = parser.cursor.eat_word("distinct");
            // Debug information has no meaning, and there is a great deal of it.
            if parser.cursor.kind() == TokenKind::Metadata {
                return Ok(DEBUG_INFORMATION);
            }
            parser.cursor.expect('!')?;
            let contents = parser.tuple_fingerprint()?;
            // Only their numbers tell two distinct nodes apart.
            contents.hash(&mut hasher);
            Ok(if distinct { hasher.finish() } else { contents })
        })?;
        self.node_fingerprints.insert(name.text, fingerprint);
        self.incomplete_nodes.extend((self.gaps != gaps).then_some(name.text));
        Ok(fingerprint)
    }
}
