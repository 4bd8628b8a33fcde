//! The flags of an instruction: written, named by a variable, or carried over as in `nsw(%a, %b)`.

use super::expression::starts_value;
use super::parser::{Part, RuleParser};
use crate::ir::{Diagnostic, Flags};
use crate::rule::{Carry, NodeId, NodeKind};
use crate::syntax::cursor::{Parsed, Parser, Token};
use crate::syntax::lexer::TokenKind;

/// The flags of an item of `For:`, such as `nuw nsw` or `none`.
pub fn flags_named(item: &str) -> Option<Flags> {
    match item {
        "none" => Some(Flags::empty()),
        "" => None,
        _ => item.split_whitespace().map(Flags::from_keyword).collect(),
    }
}

impl<'a> RuleParser<'a> {
    /// The flags that the next node always has. Those that it carries over are noted.
    pub fn flags(&mut self, allowed: Flags) -> Parsed<Flags> {
        let mut written = Flags::empty();
        while let Some(word) = self.cursor.word() {
            let is_carried = self.at_carried_flag();
            let named = match self.binding(word) {
                Some(binding) => flags_named(&binding.item),
                None if is_carried && word == "flags" => Some(allowed),
                None => Flags::from_keyword(word),
            };
            let Some(flags) = named else { break };
            if !(allowed.contains(flags) || is_carried && self.has_variables()) {
                let message = format!("this instruction cannot have the flag `{flags}`");
                return Err(self.cursor.error(message));
            }
            let keyword = self.cursor.advance();
            if is_carried {
                self.carry(keyword, flags & allowed)?;
            } else {
                written |= flags;
            }
        }
        Ok(written)
    }

    /// In `add nsw(%a), %b` the parentheses are those of an operand.
    fn at_carried_flag(&self) -> bool {
        let mut ahead = self.cursor.clone();
        let word = ahead.advance();
        ahead.at('(')
            && ahead.offset() == word.span.end
            && ahead.peek_second().kind == TokenKind::Local
            && ahead.skip_group().is_ok()
            && starts_value(&ahead)
    }

    fn carry(&mut self, keyword: Token<'a>, mut flags: Flags) -> Parsed<()> {
        if self.part != Part::Target {
            return Err(Diagnostic::new(keyword.span, "only the target can carry a flag over"));
        }
        // Among many operations, some may lack a flag. Where there is one, that is a mistake.
        let is_demanded = keyword.text != "flags" && !self.has_variables();
        self.cursor.expect('(')?;
        let mut from = self.list(')', |parser| {
            let name = parser.cursor.expect_kind(TokenKind::Local, "a value of the source")?;
            let (node, allowed) = parser.source_instruction(name)?;
            if is_demanded && !allowed.contains(flags) {
                let message = format!("`{}` cannot have the flag `{flags}`", name.text);
                return Err(Diagnostic::new(name.span, message));
            }
            flags &= allowed;
            Ok(node)
        })?;
        from.sort_unstable();
        from.dedup();
        if !flags.is_empty() {
            self.pending_carries.push((flags, from));
        }
        Ok(())
    }

    /// The source's instruction of this name, and the flags that it can have.
    fn source_instruction(&self, name: Token<'a>) -> Parsed<(NodeId, Flags)> {
        let node = self.source_value(name);
        match node.map(|node| (node, &self.nodes[node.index()].kind)) {
            Some((node, NodeKind::Instruction(template))) if self.is_phi(template) => {
                Ok((node, Flags::empty()))
            }
            Some((node, NodeKind::Instruction(template))) => {
                Ok((node, template.op.allowed_flags()))
            }
            _ => {
                let message = format!("`{}` is not an instruction of the source", name.text);
                Err(Diagnostic::new(name.span, message))
            }
        }
    }

    /// Gives the flags that were noted to the instruction that has now been read.
    pub fn attach_carries(&mut self, to: NodeId) {
        let carries = self.pending_carries.drain(..).map(|(flags, from)| Carry { to, flags, from });
        self.carries.extend(carries);
    }
}
