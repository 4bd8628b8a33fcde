//! The names of one function's values and blocks.
//!
//! A name may be mentioned before it is defined. So while a body is read, an [`InstId`] or a
//! [`BlockId`] in an instruction is the number of a symbol, and [`Locals::resolve`] replaces it.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::ir::{BlockId, BodyText, Diagnostic, Function, InstId, Operand, Span, Type, ValueRef};
use crate::syntax::cursor::{Parsed, Token};
use crate::syntax::lexer::TokenKind;

#[derive(Clone, Copy)]
pub enum Definition {
    Parameter(u32),
    Instruction(InstId),
    Block(BlockId),
}

struct Symbol {
    definition: Option<Definition>,
    first_mention: Span,
}

#[derive(Default)]
pub struct Locals<'a> {
    symbols: IndexMap<Cow<'a, str>, Symbol, FxBuildHasher>,
    /// The number of the next value or block that has no name.
    next_number: u32,
    pub text: BodyText,
}

impl<'a> Locals<'a> {
    pub fn clear(&mut self) {
        *self = Locals::default();
    }

    fn symbol(&mut self, name: Cow<'a, str>, span: Span) -> u32 {
        let entry = self.symbols.entry(name);
        let index = entry.index() as u32;
        entry.or_insert(Symbol { definition: None, first_mention: span });
        index
    }

    fn mention(&mut self, token: Token<'a>) -> u32 {
        let name = token.name();
        if let Some(number) = number_in(&name) {
            let start = token.span.start + u32::from(token.kind == TokenKind::Local);
            self.text.numbers.push((Span { start, end: start + name.len() as u32 }, number));
        }
        self.symbol(name, token.span)
    }

    pub fn value(&mut self, token: Token<'a>) -> ValueRef {
        ValueRef::Instruction(InstId(self.mention(token)))
    }

    pub fn block(&mut self, token: Token<'a>) -> BlockId {
        BlockId(self.mention(token))
    }

    /// Notes the numbers in the comment that LLVM writes after a label, which starts at `offset`.
    pub fn predecessor_comment(&mut self, offset: u32, rest: &str) {
        let Some(list) = rest.trim_start_matches([' ', '\t']).strip_prefix("; preds =") else {
            return;
        };
        let mut start = offset as usize + rest.len() - list.len();
        for item in list.lines().next().unwrap_or_default().split('%') {
            let digits = item.trim_end_matches([',', ' ']);
            if let Some(number) = number_in(digits) {
                self.text.numbers.push((Span::new(start..start + digits.len()), number));
            }
            start += item.len() + 1;
        }
    }

    pub fn define_parameter(
        &mut self,
        token: Option<Token<'a>>,
        span: Span,
        position: usize,
    ) -> Parsed<Arc<str>> {
        self.define(token, span, Definition::Parameter(position as u32))
    }

    /// Defines the name in `token`, or else the next number, and returns it.
    pub fn define(
        &mut self,
        token: Option<Token<'a>>,
        span: Span,
        definition: Definition,
    ) -> Parsed<Arc<str>> {
        let span = token.map_or(span, |token| token.span);
        let index = match token {
            Some(token) => self.mention(token),
            None => self.symbol(self.next_number.to_string().into(), span),
        };
        let (name, symbol) = self.symbols.get_index_mut(index as usize).expect("it was just added");
        if symbol.definition.replace(definition).is_some() {
            return Err(Diagnostic::new(span, format!("`%{name}` is defined twice")));
        }
        if let Some(number) = number_in(name) {
            if number < self.next_number {
                let message = format!("expected the number {} or a higher one", self.next_number);
                return Err(Diagnostic::new(span, message));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name.as_ref().into())
    }

    /// Replaces symbols by what they stand for, and checks the type of each mention.
    pub fn resolve(&mut self, function: &mut Function) -> Parsed<()> {
        let mut types: Vec<Type> = function.parameters.iter().map(|p| p.ty.clone()).collect();
        types.extend(function.instructions.iter().map(|instruction| instruction.ty.clone()));
        let (parameters, instructions) = types.split_at(function.parameters.len());
        function.text = std::mem::take(&mut self.text);
        function.text.numbers.sort_unstable();
        for instruction in &mut function.instructions {
            for operand in &mut instruction.operands {
                self.resolve_operand(operand, parameters, instructions)?;
            }
            for block in &mut instruction.blocks {
                *block = match self.definition(block.0)? {
                    (_, Definition::Block(id)) => id,
                    (name, _) => {
                        let message = format!("`%{name}` is a value, not a block");
                        return Err(Diagnostic::new(instruction.span, message));
                    }
                };
            }
        }
        let mut mentions = function.text.debug_mentions.iter_mut();
        mentions.try_for_each(|operand| self.resolve_operand(operand, parameters, instructions))
    }

    fn definition(&self, index: u32) -> Parsed<(&str, Definition)> {
        let (name, symbol) = self.symbols.get_index(index as usize).expect("symbols stay");
        let undefined =
            || Diagnostic::new(symbol.first_mention, format!("`%{name}` is not defined"));
        Ok((name, symbol.definition.ok_or_else(undefined)?))
    }

    fn resolve_operand(
        &self,
        operand: &mut Operand,
        parameters: &[Type],
        instructions: &[Type],
    ) -> Parsed<()> {
        let ValueRef::Instruction(InstId(index)) = operand.value else {
            return Ok(());
        };
        let (name, definition) = self.definition(index)?;
        let error = |message| Err(Diagnostic::new(operand.span, message));
        let (value, ty) = match definition {
            Definition::Parameter(at) => (ValueRef::Parameter(at), &parameters[at as usize]),
            Definition::Instruction(id) => {
                (ValueRef::Instruction(id), &instructions[id.0 as usize])
            }
            Definition::Block(_) => return error(format!("`%{name}` is a block, not a value")),
        };
        // A callee is written without its type, so it may be in any address space.
        let callee = operand.type_span.range().is_empty() && operand.ty == Type::PTR;
        if *ty != operand.ty && !(callee && matches!(ty, Type::Ptr(_))) {
            return error(format!("`%{name}` has the type `{ty}`, not `{}`", operand.ty));
        }
        (operand.value, operand.ty) = (value, ty.clone());
        Ok(())
    }
}

/// The number of a value or block that has no name.
pub fn number_in(name: &str) -> Option<u32> {
    name.starts_with(|c: char| c.is_ascii_digit()).then(|| name.parse().ok())?
}
