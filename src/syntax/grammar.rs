//! The grammar that modules and rules share: types, flags and numbers.

use std::sync::Arc;

use num_bigint::BigInt;

use super::cursor::{Cursor, Parsed, Parser, Token};
use super::lexer::TokenKind;
use crate::ir::{AddressSpace, Bits, Diagnostic, Flags, Lanes, MAX_WIDTH, Span, Type};

/// The widest integer type that LLVM accepts.
const LLVM_MAX_WIDTH: u32 = 1 << 23;

pub trait Grammar<'a>: Parser<'a> {
    /// The type that `%name` or an unknown word stands for. The token has been read.
    fn named_type(&mut self, name: Token<'a>) -> Parsed<Type>;

    /// The lane count that a word stands for, as in `<N x i8>`. The token has been read.
    fn named_lanes(&mut self, name: Token<'a>) -> Parsed<Lanes> {
        Err(Diagnostic::new(name.span, "expected a number of lanes"))
    }

    /// Told of each typed pointer, such as `i8*`.
    fn typed_pointer(&mut self) {}

    /// Told of text that is kept as it is written, although it may name types.
    fn kept_as_text(&mut self, _text: Span) -> Parsed<()> {
        Ok(())
    }

    /// A type. A `(` after it is left alone, unless it is part of a function pointer's type.
    fn ty(&mut self) -> Parsed<Type> {
        let mut ty = self.nested(base_type)?;
        loop {
            let mut ahead = self.cursor().clone();
            if ahead.at('(') && ahead.skip_group().is_err() {
                return Ok(ty);
            }
            let space = address_space(&mut ahead)?;
            if !ahead.eat('*') {
                return Ok(ty);
            }
            *self.cursor() = ahead;
            self.typed_pointer();
            ty = Type::Ptr(space.unwrap_or_default());
        }
    }
}

/// Whether a type starts here, other than one that [`Grammar::named_type`] would read.
pub fn at_builtin_type(cursor: &Cursor<'_>) -> bool {
    match cursor.word() {
        Some(word) => word == "target" || word_type(word).is_some(),
        None => cursor.at('<') || cursor.at('[') || cursor.at('{'),
    }
}

fn word_type(word: &str) -> Option<Type> {
    if let Some(Ok(width @ 1..=LLVM_MAX_WIDTH)) = word.strip_prefix('i').map(str::parse) {
        return Some(if width <= MAX_WIDTH { Type::Int(width) } else { Type::Other(word.into()) });
    }
    Some(match word {
        "ptr" => Type::PTR,
        "void" => Type::Void,
        "fp128" | "x86_fp80" | "ppc_fp128" | "x86_mmx" | "x86_amx" | "label" | "token"
        | "metadata" => Type::Other(word.into()),
        _ => Type::Float(word.parse().ok()?),
    })
}

fn base_type<'a>(parser: &mut impl Grammar<'a>) -> Parsed<Type> {
    let cursor = parser.cursor();
    let token = cursor.peek();
    if !matches!(token.kind, TokenKind::Word | TokenKind::Local | TokenKind::Punct('<' | '[' | '{'))
    {
        return Err(cursor.expected("a type"));
    }
    cursor.advance();
    match token.kind {
        TokenKind::Word if token.text == "target" && cursor.at('(') => {
            let arguments = cursor.skip_group()?;
            let ty = Type::Other(cursor.text(token.span.to(arguments)).into());
            parser.kept_as_text(arguments).map(|()| ty)
        }
        TokenKind::Word => match word_type(token.text) {
            Some(Type::Ptr(_)) => Ok(Type::Ptr(address_space(cursor)?.unwrap_or_default())),
            Some(ty) => Ok(ty),
            None => parser.named_type(token),
        },
        TokenKind::Punct('{') => {
            Ok(Type::Struct { packed: false, fields: parser.list('}', member_type)?.into() })
        }
        TokenKind::Punct('<') if cursor.eat('{') => {
            let fields = parser.list('}', member_type)?.into();
            parser.cursor().expect('>')?;
            Ok(Type::Struct { packed: true, fields })
        }
        TokenKind::Punct('<') => vector_type(parser),
        TokenKind::Punct('[') => {
            let length = cursor.number()?;
            times(cursor)?;
            let element = member_type(parser)?;
            parser.cursor().expect(']')?;
            Ok(Type::Array(length, Arc::new(element)))
        }
        _ => parser.named_type(token),
    }
}

fn member_type<'a>(parser: &mut impl Grammar<'a>) -> Parsed<Type> {
    let first = parser.cursor().peek();
    match parser.ty()? {
        Type::Void => Err(Diagnostic::new(first.span, "a member cannot have the type `void`")),
        ty => Ok(ty),
    }
}

fn vector_type<'a>(parser: &mut impl Grammar<'a>) -> Parsed<Type> {
    let cursor = parser.cursor();
    let scalable = cursor.eat_word("vscale");
    if scalable {
        times(cursor)?;
    }
    let count = cursor.peek();
    let lanes = if count.kind == TokenKind::Word && !scalable {
        cursor.advance();
        parser.named_lanes(count)?
    } else {
        match cursor.number()? {
            0 => return Err(Diagnostic::new(count.span, "a vector needs at least one lane")),
            lanes if scalable => Lanes::Scalable(lanes),
            lanes => Lanes::Fixed(lanes),
        }
    };
    times(parser.cursor())?;
    let start = parser.cursor().offset();
    let element = parser.ty()?;
    if matches!(element, Type::Void | Type::Vector(..) | Type::Array(..) | Type::Struct { .. }) {
        let message = "a lane must be an integer, a float or a pointer";
        return Err(Diagnostic::new(parser.cursor().span_from(start), message));
    }
    parser.cursor().expect('>')?;
    Ok(Type::vector(lanes, element))
}

fn times(cursor: &mut Cursor<'_>) -> Parsed<()> {
    if cursor.eat_text("x") { Ok(()) } else { Err(cursor.expected("`x`")) }
}

/// `addrspace(3)`, if it is there.
pub fn address_space(cursor: &mut Cursor<'_>) -> Parsed<Option<AddressSpace>> {
    if !cursor.eat_word("addrspace") {
        return Ok(None);
    }
    cursor.expect('(')?;
    let space = AddressSpace(cursor.number()?);
    cursor.expect(')')?;
    Ok(Some(space))
}

/// The number after `align`.
pub fn alignment(cursor: &mut Cursor<'_>) -> Parsed<u64> {
    let span = cursor.peek().span;
    match cursor.number::<u64>()? {
        align if align.is_power_of_two() && align <= 1 << 32 => Ok(align),
        _ => Err(Diagnostic::new(span, "an alignment is a power of two, at most 2^32")),
    }
}

/// The flags that are written here, which must be among `allowed`.
pub fn flags(cursor: &mut Cursor<'_>, allowed: Flags) -> Parsed<Flags> {
    let mut flags = Flags::empty();
    while let Some(flag) = cursor.word().and_then(Flags::from_keyword) {
        if !allowed.contains(flag) {
            return Err(cursor.error(format!("this instruction cannot have the flag `{flag}`")));
        }
        flags |= flag;
        cursor.advance();
    }
    Ok(flags)
}

/// A decimal integer with an optional sign, wrapped to `width` bits as LLVM does.
pub fn integer(cursor: &mut Cursor<'_>, width: u32) -> Parsed<Bits> {
    let negative = cursor.eat('-');
    let digits = cursor.expect_kind(TokenKind::Integer, "an integer")?;
    let too_large = || Diagnostic::new(digits.span, "this number is too large");
    let magnitude = match digits.text.parse() {
        Ok(small) => Bits::new(width, small),
        // No modelled width needs more digits, and reading them takes quadratic time.
        Err(_) if digits.text.len() > MAX_WIDTH as usize => return Err(too_large()),
        Err(_) => {
            Bits::from_signed(width, &digits.text.parse::<BigInt>().map_err(|_| too_large())?)
        }
    };
    Ok(if negative { magnitude.neg() } else { magnitude })
}
