//! Constants and constant expressions.

use std::sync::Arc;

use num_bigint::BigUint;

use super::instruction::value_operation;
use super::locals::number_in;
use super::{ModuleParser, float, typing};
use crate::ir::{
    Bits, BlockAddress, Constant, ConstantExpression, Diagnostic, Lanes, Op, Operand, Span, Type,
    ValueRef,
};
use crate::syntax::cursor::{Parsed, Parser};
use crate::syntax::grammar::{Grammar, integer};
use crate::syntax::lexer::{TokenKind, unescape};

impl ModuleParser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<Operand> {
        let (ty, type_span) = self.value_type()?;
        let start = self.cursor.offset();
        let value = ValueRef::Constant(self.constant(&ty)?);
        Ok(Operand { ty, value, span: self.cursor.span_from(start), type_span })
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Parsed<Constant> {
        let start = self.cursor.clone();
        let constant = self.nested(|parser| parser.fitting_constant(ty))?;
        constant.ok_or_else(|| start.expected(&format!("a value of type `{ty}`")))
    }

    /// Gives nothing if what comes next is not a constant of this type.
    fn fitting_constant(&mut self, ty: &Type) -> Parsed<Option<Constant>> {
        let token = self.cursor.peek();
        match token.kind {
            TokenKind::Integer | TokenKind::Hex | TokenKind::Decimal => self.number(ty),
            TokenKind::Punct('-' | '+') => self.number(ty),
            TokenKind::Word if token.text.starts_with("f0x") => self.number(ty),
            TokenKind::Punct('[' | '{' | '<') => self.aggregate(ty),
            TokenKind::Global if matches!(ty, Type::Ptr(_)) => {
                self.cursor.advance();
                Ok(Some(Constant::Global(self.mention_global(token))))
            }
            TokenKind::Word => match value_operation(&mut self.cursor)? {
                Some((op, flags)) => {
                    let expression = ConstantExpression { op, flags, operands: Vec::new() };
                    self.expression(token.span.start, expression, ty)
                }
                None => self.keyword_constant(ty),
            },
            _ => Ok(None),
        }
    }

    /// What has been read since `start`, as a constant that is not modelled.
    fn as_written(&self, start: u32) -> Option<Constant> {
        Some(Constant::Other(self.cursor.text(self.cursor.span_from(start)).into()))
    }

    fn keyword_constant(&mut self, ty: &Type) -> Parsed<Option<Constant>> {
        let token = self.cursor.advance();
        Ok(match (token.text, ty) {
            ("undef", _) => Some(Constant::Undef),
            ("poison", _) => Some(Constant::Poison),
            ("true" | "false", Type::Int(1)) => {
                Some(Constant::Bits(Bits::from_bool(token.text == "true")))
            }
            ("zeroinitializer", Type::Int(width)) => Some(Constant::Bits(Bits::zero(*width))),
            ("zeroinitializer", Type::Float(kind)) => {
                Some(Constant::Bits(Bits::zero(kind.width())))
            }
            ("zeroinitializer", _) | ("null", Type::Ptr(_)) => Some(Constant::Zero),
            ("none", Type::Other(_)) => self.as_written(token.span.start),
            ("c", Type::Array(length, element)) if **element == Type::Int(8) => {
                let bytes = unescape(self.cursor.string()?);
                let members = bytes.iter().map(|&byte| Constant::Bits(Bits::new(8, byte.into())));
                (bytes.len() as u64 == *length).then(|| Constant::Aggregate(members.collect()))
            }
            ("splat", Type::Vector(_, element)) => {
                self.cursor.expect('(')?;
                let lane = self.member(element)?;
                self.cursor.expect(')')?;
                Some(Constant::Splat(Arc::new(lane)))
            }
            ("blockaddress", Type::Ptr(_)) => {
                self.block_address()?;
                self.as_written(token.span.start)
            }
            ("dso_local_equivalent" | "no_cfi", Type::Ptr(_)) => {
                self.cursor.expect_kind(TokenKind::Global, "the name of a function")?;
                self.as_written(token.span.start)
            }
            ("ptrauth", Type::Ptr(_)) => {
                let operands = self.cursor.skip_group()?;
                self.kept_as_text(operands)?;
                self.as_written(token.span.start)
            }
            (word, Type::Int(width)) => hexadecimal_integer(word, *width).map(Constant::Bits),
            _ => None,
        })
    }

    fn block_address(&mut self) -> Parsed<()> {
        self.cursor.expect('(')?;
        let function = self.cursor.expect_kind(TokenKind::Global, "the name of a function")?;
        // The address of a block tells nothing of the function's own.
        self.not_mentions.push(function.span);
        let function = self.mention_global(function);
        self.cursor.expect(',')?;
        let block = self.cursor.expect_kind(TokenKind::Local, "the name of a block")?;
        if let Some(number) = number_in(&block.name()) {
            let span = Span { start: block.span.start + 1, ..block.span };
            self.module.text.block_addresses.push(BlockAddress { function, number, span });
        }
        self.cursor.expect(')')
    }

    fn number(&mut self, ty: &Type) -> Parsed<Option<Constant>> {
        let start = self.cursor.offset();
        if let Type::Int(width) = ty {
            return Ok(integer(&mut self.cursor, *width).ok().map(Constant::Bits));
        }
        match ty {
            Type::Float(kind) => Ok(float::literal(&mut self.cursor, *kind)?.map(Constant::Bits)),
            Type::Other(_) => {
                _ = self.cursor.eat('-') || self.cursor.eat('+');
                if self.cursor.advance().text.ends_with("nan") && self.cursor.at('(') {
                    self.cursor.skip_group()?;
                }
                Ok(self.as_written(start))
            }
            _ => Ok(None),
        }
    }

    /// A constant with its type, which must be `expected`.
    fn member(&mut self, expected: &Type) -> Parsed<Constant> {
        let (ty, span) = self.value_type()?;
        if ty != *expected {
            return Err(Diagnostic::new(span, format!("expected the type `{expected}`")));
        }
        self.constant(expected)
    }

    fn aggregate(&mut self, ty: &Type) -> Parsed<Option<Constant>> {
        let cursor = &mut self.cursor;
        let (close, length) = match ty {
            Type::Array(length, _) if cursor.eat('[') => (']', *length),
            Type::Vector(Lanes::Fixed(lanes), _) if cursor.eat('<') => ('>', u64::from(*lanes)),
            Type::Struct { packed, fields } if cursor.eat('<') == *packed && cursor.eat('{') => {
                ('}', fields.len() as u64)
            }
            _ => return Ok(None),
        };
        let mut position = 0;
        let members = self.list(close, |parser| {
            if position == length {
                return Err(parser.cursor.error(format!("`{ty}` has only {length} members")));
            }
            position += 1;
            parser.member(ty.member(position - 1).unwrap_or(ty.scalar()))
        })?;
        if matches!(ty, Type::Struct { packed: true, .. }) {
            self.cursor.expect('>')?;
        }
        Ok((position == length).then(|| Constant::Aggregate(members.into())))
    }

    /// What follows the opcode and flags.
    fn expression(
        &mut self,
        start: u32,
        mut expression: ConstantExpression,
        ty: &Type,
    ) -> Parsed<Option<Constant>> {
        // `inrange` limits what the pointer may be used for.
        let mut modelled = !self.cursor.eat_word("inrange");
        if !modelled {
            self.cursor.skip_group()?;
        }
        self.cursor.expect('(')?;
        if let Op::Gep(element) = &mut expression.op {
            *element = self.pointee_type("getelementptr")?;
            self.cursor.expect(',')?;
        }
        let (mut operands, mut indices, mut written) = (Vec::new(), Vec::new(), Type::Void);
        self.list(')', |parser| {
            modelled &= !parser.cursor.eat_word("inrange");
            if parser.cursor.kind() == TokenKind::Integer {
                indices.push(parser.cursor.number()?);
            } else {
                operands.push(parser.typed_constant()?);
            }
            if parser.cursor.eat_word("to") {
                written = parser.ty()?;
            }
            Ok(())
        })?;
        if let Op::ExtractValue(path) | Op::InsertValue(path) = &mut expression.op {
            *path = indices.into();
        }
        let result = typing::result_type(&expression.op, expression.flags, &operands, &written);
        if result.map_err(|why| Diagnostic::new(self.cursor.span_from(start), why))? != *ty {
            return Ok(None);
        }
        if !modelled {
            self.kept_as_text(self.cursor.span_from(start))?;
            return Ok(self.as_written(start));
        }
        for operand in operands {
            if let ValueRef::Constant(constant) = operand.value {
                expression.operands.push((operand.ty, constant));
            }
        }
        Ok(Some(Constant::Expression(Arc::new(expression))))
    }
}

/// `u0xFF`, or `s0xFF`, whose highest set bit is the sign.
fn hexadecimal_integer(word: &str, width: u32) -> Option<Bits> {
    let digits = word.strip_prefix("u0x").or_else(|| word.strip_prefix("s0x"))?;
    let value = BigUint::parse_bytes(digits.as_bytes(), 16)?;
    let written = Bits::from_unsigned(u32::try_from(value.bits()).ok()?.max(1), value);
    Some(if word.starts_with('s') { written.sign_resize(width) } else { written.resize(width) })
}
