//! Operands: an optional type, then a value, a literal or a constant expression.

use num_bigint::BigInt;
use num_traits::Zero;

use super::classes::classes_named;
use super::comparison::range_function;
use super::instruction::{logical, operation};
use super::parser::{RuleParser, is_variable_name};
use crate::ir::{
    Diagnostic, FloatKind, FloatOp, IntOp, Intrinsic, Lanes, MAX_WIDTH, Op, Span, Type,
};
use crate::rule::{ConstFunction, NodeId, NodeKind, Written};
use crate::syntax::cursor::{Cursor, Parsed, Parser, Token};
use crate::syntax::grammar::{Grammar, at_builtin_type};
use crate::syntax::lexer::TokenKind;

/// The binary operators with their precedence. One that starts another comes after it.
const OPERATORS: [(&str, IntOp, u8); 13] = [
    ("*", IntOp::Mul, 6),
    ("/u", IntOp::UDiv, 6),
    ("/", IntOp::SDiv, 6),
    ("%u", IntOp::URem, 6),
    ("%", IntOp::SRem, 6),
    ("+", IntOp::Add, 5),
    ("-", IntOp::Sub, 5),
    ("<<", IntOp::Shl, 4),
    (">>", IntOp::AShr, 4),
    ("u>>", IntOp::LShr, 4),
    ("&", IntOp::And, 3),
    ("^", IntOp::Xor, 2),
    ("|", IntOp::Or, 1),
];

/// `C`, `C1`, `C2` and so on.
pub fn is_symbol(word: &str) -> bool {
    word.strip_prefix('C').is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether `text` starts with the operator. The `u` of `/u` is not that of `/umax(...)`.
pub fn starts_with_operator(text: &str, operator: &str) -> bool {
    text.strip_prefix(operator).is_some_and(|rest| match operator {
        "&" | "|" => !rest.starts_with(operator),
        _ => !(operator.ends_with('u') && rest.starts_with(|c: char| c.is_ascii_lowercase())),
    })
}

pub fn binary_operator(text: &str) -> Option<(&'static str, IntOp, u8)> {
    OPERATORS.into_iter().find(|(operator, ..)| starts_with_operator(text, operator))
}

/// The function of constants with this name or opcode, and whether it is only for floats.
pub fn function_named(name: &str) -> Option<(ConstFunction, bool)> {
    let name = name.to_ascii_lowercase();
    let name = name.strip_prefix("llvm.").unwrap_or(&name);
    let binary = || name.parse().ok().or(logical(name)).map(ConstFunction::Binary);
    if let Some(function) = name.parse().ok().or_else(binary) {
        return Some((function, false));
    }
    let function = match operation(name)? {
        Op::Float(op) => ConstFunction::Binary(match op {
            FloatOp::FAdd => IntOp::Add,
            FloatOp::FSub => IntOp::Sub,
            FloatOp::FMul => IntOp::Mul,
            FloatOp::FDiv => IntOp::SDiv,
            FloatOp::FRem => IntOp::SRem,
        }),
        Op::FNeg => ConstFunction::Negate,
        Op::Intrinsic(Intrinsic::FAbs) => ConstFunction::Abs,
        _ => return None,
    };
    Some((function, true))
}

pub fn starts_value(cursor: &Cursor<'_>) -> bool {
    match cursor.kind() {
        TokenKind::Punct(punct) => "-+~(<[{".contains(punct),
        TokenKind::Word => !cursor.at_word("to"),
        TokenKind::Newline | TokenKind::End => false,
        _ => true,
    }
}

impl<'a> RuleParser<'a> {
    /// A value with or without its type.
    pub fn operand(&mut self) -> Parsed<NodeId> {
        let start = self.cursor.offset();
        let ty = self.optional_type()?;
        self.value_of_type(ty, start)
    }

    /// The value after a type that was read from `start` on.
    pub fn value_of_type(&mut self, ty: Option<Type>, start: u32) -> Parsed<NodeId> {
        // Alive2 gives `true` and `false` whatever type is written before them.
        let id = match (&ty, self.cursor.word()) {
            (Some(_), Some(word @ ("true" | "false"))) => {
                self.cursor.advance();
                self.integer(u8::from(word == "true").into(), start)?
            }
            _ => self.expression()?,
        };
        if let Some(ty) = ty {
            self.annotate(id, Written::Type(ty), start);
        }
        Ok(id)
    }

    pub fn optional_type(&mut self) -> Parsed<Option<Type>> {
        if self.at_type() { self.required_type().map(Some) } else { Ok(None) }
    }

    pub fn required_type(&mut self) -> Parsed<Type> {
        let start = self.cursor.offset();
        let mut after = self.cursor.clone();
        let bracketed = matches!(after.kind(), TokenKind::Punct(_));
        let first = if bracketed { after.skip_group().ok() } else { Some(after.advance().span) };
        let ty = match first {
            // `i8 (C1 + C2) * 3` is not a pointer to a function.
            Some(span) if after.at('(') && !self.cursor.at_word("target") => {
                self.cursor = self.cursor_over(span);
                let ty = self.ty();
                self.cursor = after;
                ty?
            }
            _ => self.ty()?,
        };
        if ty.contains(&|part| matches!(part, Type::Other(_))) {
            let span = self.cursor.span_from(start);
            return Err(self.unsupported(span, &format!("the type `{}`", self.cursor.text(span))));
        }
        Ok(ty)
    }

    /// Tells a type from a value: `<2 x i8>` from `<i8 1, i8 2>`, and `Ty %x` from `Foo(%x)`.
    pub fn at_type(&self) -> bool {
        let mut ahead = self.cursor.clone();
        let first = ahead.advance();
        match first.kind {
            TokenKind::Word if at_builtin_type(&self.cursor) => true,
            TokenKind::Word => {
                let apart = ahead.offset() > first.span.end;
                let subtracts = ["- ", "+ "].iter().any(|sign| ahead.rest().starts_with(sign));
                let typed = ahead.at('*') || apart && !subtracts && starts_value(&ahead);
                is_variable_name(first.text) && typed
            }
            TokenKind::Punct('<' | '[') if !ahead.at('{') => {
                let count = ahead.advance().kind;
                matches!(count, TokenKind::Integer | TokenKind::Word)
                    && ahead.rest().starts_with('x')
            }
            TokenKind::Punct('<' | '{') => {
                let mut ahead = self.cursor.clone();
                ahead.skip_group().is_ok() && (starts_value(&ahead) || ahead.at('*'))
            }
            _ => false,
        }
    }

    pub fn expression(&mut self) -> Parsed<NodeId> {
        self.binary(0)
    }

    /// An expression whose operators bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<NodeId> {
        let start = self.cursor.offset();
        let mut left = self.nested(Self::unary)?;
        while let Some((operator, op, precedence)) = binary_operator(self.cursor.rest())
            && precedence > floor
            // In `add %x %y` a comma is missing.
            && !(self.cursor.kind() == TokenKind::Local && self.is_register(left))
        {
            self.cursor.eat_text(operator);
            let right = self.binary(precedence)?;
            left = match self.joined_classes(op, left, right) {
                Some(mask) => self.class_literal(mask, start)?,
                None => self
                    .add(NodeKind::Function(ConstFunction::Binary(op), vec![left, right]), start)?,
            };
        }
        Ok(left)
    }

    fn is_register(&self, id: NodeId) -> bool {
        matches!(self.nodes[id.index()].kind, NodeKind::Input | NodeKind::Instruction(_))
    }

    fn unary(&mut self) -> Parsed<NodeId> {
        let start = self.cursor.offset();
        let function = match self.cursor.kind() {
            TokenKind::Punct('~') => ConstFunction::Complement,
            TokenKind::Punct('-') => ConstFunction::Negate,
            TokenKind::Punct('+') => {
                self.cursor.advance();
                return self.nested(Self::unary);
            }
            _ => return self.primary(),
        };
        self.cursor.advance();
        let is_number = matches!(self.cursor.kind(), TokenKind::Integer | TokenKind::Decimal)
            || self.cursor.at_word("inf");
        let operand = self.nested(Self::unary)?;
        if let (ConstFunction::Complement, Some(mask)) = (function, self.other_classes(operand)) {
            return self.class_literal(mask, start);
        }
        let node = &mut self.nodes[operand.index()];
        // A negative literal is one literal, so that `-128` fits in `i8` and `-1` in `i1`.
        // `-0` stays a negation, since at a float type it is not `0`.
        match (&mut node.kind, is_number && function == ConstFunction::Negate) {
            (NodeKind::Integer { value, .. }, true) if !value.is_zero() => *value = -&*value,
            (NodeKind::Float(value), true) => *value = -*value,
            _ => return self.add(NodeKind::Function(function, vec![operand]), start),
        }
        node.span.start = start;
        Ok(operand)
    }

    fn primary(&mut self) -> Parsed<NodeId> {
        let token = self.cursor.peek();
        let start = token.span.start;
        if let Some(comparison) = self.applied_predicate()? {
            return Ok(comparison);
        }
        match token.kind {
            TokenKind::Global => Err(self.unsupported(token.span, "a global in a rule")),
            TokenKind::Local => {
                self.cursor.advance();
                self.named_value(token)
            }
            TokenKind::Word => self.word(token),
            TokenKind::Integer | TokenKind::Hex | TokenKind::Decimal => self.number(token),
            TokenKind::Punct('(') => {
                self.cursor.advance();
                let inner = self.expression()?;
                self.cursor.expect(')').map(|()| inner)
            }
            TokenKind::Punct(open @ ('<' | '[' | '{')) => {
                self.cursor.advance();
                let packed = open == '<' && self.cursor.eat('{');
                let close = match open {
                    '<' if !packed => '>',
                    '[' => ']',
                    _ => '}',
                };
                let members = self.list(close, Self::operand)?;
                if packed {
                    self.cursor.expect('>')?;
                }
                match close {
                    '>' => self.vector(members, start),
                    _ => self.add(NodeKind::Members(members), start),
                }
            }
            _ => Err(self.cursor.expected("a value")),
        }
    }

    pub fn vector(&mut self, lanes: Vec<NodeId>, start: u32) -> Parsed<NodeId> {
        if lanes.is_empty() {
            let span = self.cursor.span_from(start);
            return Err(Diagnostic::new(span, "a vector needs at least one lane"));
        }
        let count = Lanes::Fixed(lanes.len() as u32);
        let id = self.add(NodeKind::Members(lanes), start)?;
        self.annotate(id, Written::Lanes(count), start);
        Ok(id)
    }

    pub fn integer(&mut self, value: BigInt, start: u32) -> Parsed<NodeId> {
        self.add(NodeKind::Integer { value, hexadecimal: false }, start)
    }

    pub fn boolean(&mut self, value: bool, start: u32) -> Parsed<NodeId> {
        let id = self.integer(u8::from(value).into(), start)?;
        self.annotate(id, Written::Element(Type::BOOL), start);
        Ok(id)
    }

    fn number(&mut self, token: Token<'a>) -> Parsed<NodeId> {
        self.cursor.advance();
        let start = token.span.start;
        let too_large = || Diagnostic::new(token.span, "this number is too large");
        // No modelled width needs more digits, and reading them takes quadratic time.
        if token.text.len() > MAX_WIDTH as usize {
            return Err(too_large());
        }
        let (digits, format) = match (token.kind, token.text.as_bytes().get(2)) {
            (TokenKind::Integer, _) => {
                return self.integer(token.text.parse().map_err(|_| too_large())?, start);
            }
            (TokenKind::Decimal, _) => {
                let value = token.text.parse().ok().filter(|value: &f64| value.is_finite());
                return self.add(NodeKind::Float(value.ok_or_else(too_large)?), start);
            }
            (_, Some(b'H')) => (&token.text[3..], Some(FloatKind::Half)),
            (_, Some(b'R')) => (&token.text[3..], Some(FloatKind::BFloat)),
            (_, Some(b'K' | b'L' | b'M')) => {
                return Err(self.unsupported(token.span, "a float wider than `double`"));
            }
            _ => (&token.text[2..], None),
        };
        let value = BigInt::parse_bytes(digits.as_bytes(), 16).ok_or_else(too_large)?;
        let id = self.add(NodeKind::Integer { value, hexadecimal: true }, start)?;
        if let Some(kind) = format {
            self.annotate(id, Written::Element(Type::Float(kind)), start);
        }
        Ok(id)
    }

    fn word(&mut self, token: Token<'a>) -> Parsed<NodeId> {
        self.cursor.advance();
        let start = token.span.start;
        if !self.cursor.at('(')
            && let Some(constant) = self.constant_item(token)?
        {
            return Ok(constant);
        }
        if let Some(mask) = classes_named(token.text) {
            return self.class_literal(mask, start);
        }
        let (kind, written) = match token.text {
            word if is_symbol(word) => return self.named_value(token),
            word @ ("true" | "false") => return self.boolean(word == "true", start),
            "null" => (NodeKind::Zero, Some(Written::Pointer)),
            "zeroinitializer" => (NodeKind::Zero, None),
            "undef" => (NodeKind::Undef, None),
            "poison" => (NodeKind::Poison, None),
            "nan" => (NodeKind::Float(f64::NAN), None),
            "inf" => (NodeKind::Float(f64::INFINITY), None),
            _ if self.cursor.eat('(') => return self.application(token),
            word => {
                let message =
                    format!("`{word}` is not a value; a constant is `C`, `C1` or the like");
                return Err(Diagnostic::new(token.span, message));
            }
        };
        let id = self.add(kind, start)?;
        if let Some(written) = written {
            self.annotate(id, written, start);
        }
        Ok(id)
    }

    /// What follows the name and the opening parenthesis of a function.
    fn application(&mut self, name: Token<'a>) -> Parsed<NodeId> {
        let (word, start) = (self.resolve(name.text).to_ascii_lowercase(), name.span.start);
        if let Ok(test) = word.parse() {
            let answer = self.predicate_test(test)?;
            let id = self.boolean(answer, start)?;
            self.answers.insert(id, answer);
            return Ok(id);
        }
        if let Some(function) = range_function(&word) {
            return self.range_bound(function, name);
        }
        let kind = match &*word {
            "splat" => NodeKind::Splat(self.operand()?),
            "sizeof" => NodeKind::SizeOf(self.sized_type()?),
            word => {
                let unknown =
                    || Diagnostic::new(name.span, format!("`{}` is not a function", name.text));
                let (function, is_for_floats) = function_named(word).ok_or_else(unknown)?;
                let measured = (function == ConstFunction::Width).then(|| self.lone_target_value());
                let arguments = match measured.flatten() {
                    Some(value) => vec![value],
                    None => self.arguments(name, function.arity())?,
                };
                let id = self.add(NodeKind::Function(function, arguments), start)?;
                if is_for_floats {
                    self.annotate(id, Written::Float, start);
                }
                return Ok(id);
            }
        };
        self.cursor.expect(')')?;
        self.add(kind, start)
    }

    /// The element type of a `getelementptr` or a `sizeof`.
    pub fn sized_type(&mut self) -> Parsed<Type> {
        let start = self.cursor.offset();
        let ty = self.required_type()?;
        let span = self.cursor.span_from(start);
        if ty.contains(&|part| matches!(part.lanes(), Some(Lanes::Scalable(_) | Lanes::Var(_)))) {
            return Err(self.unsupported(span, "the size of a vector that may be scalable"));
        }
        if ty == Type::Void {
            return Err(Diagnostic::new(span, "`void` has no size"));
        }
        Ok(ty)
    }

    /// The arguments of a function or a test, up to the closing parenthesis.
    pub fn arguments(&mut self, name: Token<'a>, arity: usize) -> Parsed<Vec<NodeId>> {
        let arguments = self.list(')', Self::operand)?;
        if arguments.len() != arity {
            let span: Span = self.cursor.span_from(name.span.start);
            let wanted = ["one argument", "two arguments", "three arguments"][arity - 1];
            let message = format!("`{}` takes {wanted}, not {}", name.text, arguments.len());
            return Err(Diagnostic::new(span, message));
        }
        Ok(arguments)
    }
}
