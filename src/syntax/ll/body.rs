//! The blocks of a function, and the operands of its instructions.

use super::locals::Definition;
use super::{ModuleParser, check, metadata};
use crate::ir::{Block, BlockId, Diagnostic, Function, InstId, Operand, Span, Type, ValueRef};
use crate::syntax::cursor::Parsed;
use crate::syntax::grammar::Grammar;
use crate::syntax::lexer::TokenKind;

impl ModuleParser<'_> {
    /// What follows the `{`.
    pub(super) fn body(&mut self, function: &mut Function) -> Parsed<()> {
        loop {
            self.block(function)?;
            while self.cursor.at_word("uselistorder") {
                let keyword = self.cursor.advance();
                let span = self.use_list(keyword)?;
                self.locals.text.use_lists.push(span);
            }
            if self.cursor.eat('}') {
                break;
            }
        }
        function.instructions.shrink_to_fit();
        if !self.module.text.incomplete_nodes.is_empty() {
            metadata::settle_open_tags(function);
        }
        self.locals.resolve(function)?;
        check::function(function)
    }

    fn block(&mut self, function: &mut Function) -> Parsed<()> {
        let (first, rest) = (self.cursor.peek(), self.cursor.rest());
        let label = self.cursor.eat_kind(TokenKind::Label);
        let definition = Definition::Block(BlockId(function.blocks.len() as u32));
        let name = self.locals.define(label, first.span, definition)?;
        if label.is_some() {
            self.locals.predecessor_comment(first.span.end, &rest[first.text.len()..]);
        }
        let mut instructions = Vec::new();
        loop {
            if self.cursor.at('}') || self.cursor.kind() == TokenKind::Label {
                return Err(self.cursor.expected("a terminator such as `ret` or `br`"));
            }
            let start = self.cursor.offset();
            if self.cursor.kind() == TokenKind::Hash {
                self.debug_record()?;
                self.not_mentions.push(self.cursor.span_from(start));
                continue;
            }
            let name = self.cursor.eat_kind(TokenKind::Local);
            if name.is_some() {
                self.cursor.expect('=')?;
            }
            let mut instruction = self.instruction(start)?;
            let id = InstId(function.instructions.len() as u32);
            if instruction.ty != Type::Void {
                let definition = Definition::Instruction(id);
                instruction.name = Some(self.locals.define(name, instruction.span, definition)?);
            } else if let Some(name) = name {
                return Err(Diagnostic::new(name.span, "this instruction has no value to name"));
            } else if check::is_debug_call(&instruction.op) {
                self.not_mentions.push(instruction.span);
                continue;
            }
            let last = check::is_terminator(&instruction.op);
            instructions.push(id);
            function.instructions.push(instruction);
            if last {
                break;
            }
        }
        function.blocks.push(Block { name, instructions });
        Ok(())
    }

    /// The type of a value, and where it is written.
    pub(super) fn value_type(&mut self) -> Parsed<(Type, Span)> {
        let start = self.cursor.offset();
        let ty = self.ty()?;
        let span = self.cursor.span_from(start);
        if ty == Type::Void {
            return Err(Diagnostic::new(span, "a value cannot have the type `void`"));
        }
        Ok((ty, span))
    }

    /// The type that a `load` or a `getelementptr` names before its pointer. The comma stays.
    pub(super) fn pointee_type(&mut self, opcode: &str) -> Parsed<Type> {
        let (ty, span) = self.value_type()?;
        if !self.cursor.at(',') && self.cursor.text(span).contains('*') {
            let message = format!(
                "this is the syntax of LLVM 3.6 and older; name the type that is pointed to first, \
                 as in `{opcode} i32, ptr %p`"
            );
            return Err(Diagnostic::new(span, message));
        }
        Ok(ty)
    }

    /// A value whose type has been read.
    pub(super) fn operand(&mut self, ty: Type, type_span: Span) -> Parsed<Operand> {
        let start = self.cursor.offset();
        let value = match self.cursor.eat_kind(TokenKind::Local) {
            Some(token) => self.locals.value(token),
            None => ValueRef::Constant(self.constant(&ty)?),
        };
        Ok(Operand { ty, value, span: self.cursor.span_from(start), type_span })
    }

    pub(super) fn typed_operand(&mut self) -> Parsed<Operand> {
        let (ty, type_span) = self.value_type()?;
        self.operand(ty, type_span)
    }

    /// A block's name without `label`.
    pub(super) fn block_name(&mut self) -> Parsed<BlockId> {
        let token = self.cursor.expect_kind(TokenKind::Local, "the name of a block")?;
        Ok(self.locals.block(token))
    }

    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        self.cursor.expect_word("label")?;
        self.block_name()
    }
}
