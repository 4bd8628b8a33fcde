//! Lists of attributes, which modules and rules share. A list holds each attribute once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::cursor::{Cursor, Parsed, Token};
use super::grammar::{Grammar, alignment, integer};
use super::keywords::{is_attribute, is_calling_convention};
use super::lexer::TokenKind;
use crate::ir::{
    Attribute, AttributeArgument, Attributes, Bits, Diagnostic, SignatureAttributes, Type,
};

/// The words that say together what `memory` says.
const OLD_MEMORY_EFFECTS: [&str; 6] = [
    "argmemonly",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "readnone",
    "readonly",
    "writeonly",
];

pub trait AttributeGrammar<'a>: Grammar<'a> {
    /// The attributes of a group such as `#0`. The token has been read.
    fn attribute_group(&mut self, name: Token<'a>) -> Parsed<Attributes> {
        Err(Diagnostic::new(name.span, "an attribute group cannot be used here"))
    }

    /// The attributes of a parameter, a result or a function; also a calling convention.
    fn attributes(&mut self) -> Parsed<Attributes> {
        let (mut own, mut groups) = (Vec::new(), Vec::new());
        loop {
            let token = self.cursor().peek();
            match token.kind {
                TokenKind::Hash if token.text[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                    self.cursor().advance();
                    groups.push(self.attribute_group(token)?);
                }
                TokenKind::String => own.extend(string_attribute(self.cursor())?),
                TokenKind::Word
                    if is_attribute(token.text) || is_calling_convention(token.text) =>
                {
                    own.push(keyword_attribute(self)?);
                }
                _ => return Ok(groups.into_iter().fold(without_repeats(own), overridden)),
            }
        }
    }

    /// The calling convention and the attributes of the result, which come before its type.
    fn leading_attributes(&mut self) -> Parsed<SignatureAttributes> {
        let (function, result) = (self.attributes()?.0.into_iter())
            .partition(|attribute| is_calling_convention(&attribute.name));
        let (function, result) = (Attributes(function), Attributes(result));
        Ok(SignatureAttributes { function, result, parameters: Vec::new() })
    }

    /// The braces of `attributes #0 = { ... }`, in which any word is accepted.
    fn group_definition(&mut self) -> Parsed<Attributes> {
        self.cursor().expect('{')?;
        let mut attributes = Vec::new();
        while !self.cursor().eat('}') {
            match self.cursor().kind() {
                TokenKind::String => attributes.extend(string_attribute(self.cursor())?),
                _ => attributes.push(keyword_attribute(self)?),
            }
        }
        Ok(without_repeats(attributes))
    }
}

fn is_old_memory_effect(attribute: &Attribute) -> bool {
    OLD_MEMORY_EFFECTS.contains(&&*attribute.name)
}

/// As in LLVM, the last of a name counts, and the old words for memory effects replace `memory`.
fn without_repeats(mut list: Vec<Attribute>) -> Attributes {
    if list.len() < 2 {
        return Attributes(list);
    }
    if list.iter().any(is_old_memory_effect) {
        list.retain(|attribute| &*attribute.name != "memory");
    }
    let by_name: IndexMap<_, _, FxBuildHasher> =
        list.into_iter().map(|attribute| (attribute.name.clone(), attribute)).collect();
    Attributes(by_name.into_values().collect())
}

/// A group overrides the attributes beside it, and the groups before it.
fn overridden(Attributes(mut list): Attributes, group: Attributes) -> Attributes {
    if list.is_empty() {
        return group;
    }
    let is_effect = |it: &Attribute| is_old_memory_effect(it) || &*it.name == "memory";
    if group.0.iter().any(is_effect) {
        list.retain(|attribute| !is_effect(attribute));
    }
    list.extend(group.0);
    without_repeats(list)
}

/// Absent for one such as `"noundef"`, which means nothing and must not pass for the keyword.
fn string_attribute(cursor: &mut Cursor<'_>) -> Parsed<Option<Attribute>> {
    let name = cursor.canonical_string()?;
    let value = if cursor.eat('=') { cursor.canonical_string()? } else { "".into() };
    let argument = AttributeArgument::String(value.into());
    Ok((!is_attribute(&name)).then(|| Attribute { name: name.into(), argument }))
}

fn keyword_attribute<'a>(parser: &mut impl Grammar<'a>) -> Parsed<Attribute> {
    let cursor = parser.cursor();
    let name = cursor.expect_kind(TokenKind::Word, "an attribute")?.text;
    let argument = match name {
        "align" | "alignstack" | "cc" if !cursor.at('(') => {
            cursor.eat('=');
            let number = if name == "align" { alignment(cursor)? } else { cursor.number()? };
            AttributeArgument::Integers(vec![number])
        }
        _ if !cursor.at('(') => AttributeArgument::None,
        "align"
        | "alignstack"
        | "allocsize"
        | "dereferenceable"
        | "dereferenceable_or_null"
        | "vscale_range" => {
            cursor.advance();
            AttributeArgument::Integers(parser.list(')', |parser| match name {
                "align" => alignment(parser.cursor()),
                _ => parser.cursor().number(),
            })?)
        }
        "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => {
            cursor.advance();
            let ty = parser.ty()?;
            parser.cursor().expect(')')?;
            AttributeArgument::Type(ty)
        }
        "range" => range(parser)?,
        _ => {
            let group = cursor.skip_group()?;
            let text = cursor.text(group);
            AttributeArgument::Text(text[1..text.len() - 1].trim().into())
        }
    };
    Ok(Attribute { name: name.into(), argument })
}

fn range<'a>(parser: &mut impl Grammar<'a>) -> Parsed<AttributeArgument> {
    let start = parser.cursor().offset();
    parser.cursor().expect('(')?;
    let span = parser.cursor().peek().span;
    let Type::Int(width) = parser.ty()? else {
        return Err(Diagnostic::new(span, "a range needs an integer type"));
    };
    let cursor = parser.cursor();
    let low = bound(cursor, width)?;
    cursor.expect(',')?;
    let high = bound(cursor, width)?;
    cursor.expect(')')?;
    if low == high && !low.is_zero() {
        return Err(Diagnostic::new(cursor.span_from(start), "the bounds of a range must differ"));
    }
    Ok(AttributeArgument::Range(low, high))
}

/// Unlike an operand, it must not wrap: `range(i8 0, 256)` would be the empty range.
fn bound(cursor: &mut Cursor<'_>, width: u32) -> Parsed<Bits> {
    let start = cursor.offset();
    let bits = integer(cursor, width)?;
    let span = cursor.span_from(start);
    match cursor.text(span).parse() {
        Ok(written) if bits.signed() == written || written == bits.unsigned().into() => Ok(bits),
        _ => Err(Diagnostic::new(span, format!("this number does not fit in `i{width}`"))),
    }
}
