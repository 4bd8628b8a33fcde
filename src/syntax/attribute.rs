//! Lists of attributes, which modules and rules share. A list holds each attribute once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::cursor::{Cursor, Parsed, Token};
use super::grammar::{Grammar, alignment, integer};
use super::lexer::TokenKind;
use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, Bits, Diagnostic, SignatureAttributes, Syntax,
    Type,
};

/// The words that say together what `memory` says.
const OLD_MEMORY_EFFECTS: [Attr; 6] = [
    Attr::ArgMemOnly,
    Attr::InaccessibleMemOrArgMemOnly,
    Attr::InaccessibleMemOnly,
    Attr::ReadNone,
    Attr::ReadOnly,
    Attr::WriteOnly,
];

fn is_calling_convention(word: &str) -> bool {
    const FAMILIES: [&str; 6] = ["aarch64_", "amdgpu_", "ptx_", "spir_", "riscv_", "cheriot_"];
    let numbered = word.strip_prefix("cc").is_some_and(|rest| rest.parse::<u32>().is_ok());
    let lowercase = word.starts_with(|c: char| c.is_ascii_lowercase());
    lowercase && word.ends_with("cc")
        || numbered
        || FAMILIES.iter().any(|family| word.starts_with(family))
}

/// The row of a word that may stand in a list of attributes.
fn keyword(word: &str) -> Option<Attr> {
    Attr::find(Syntax::Keyword, word)
        .or_else(|| is_calling_convention(word).then_some(Attr::CallingConvention))
        // Each release of LLVM has more of these.
        .or_else(|| word.starts_with("sanitize_").then_some(Attr::Unknown))
}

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
                TokenKind::String => own.push(string_attribute(self.cursor())?),
                // The default convention is the same as none.
                TokenKind::Word if token.text == "ccc" => _ = self.cursor().advance(),
                TokenKind::Word if keyword(token.text).is_some() => {
                    own.push(keyword_attribute(self)?);
                }
                _ => return Ok(groups.into_iter().fold(without_repeats(own), overridden)),
            }
        }
    }

    /// The calling convention and the attributes of the result, which come before its type.
    fn leading_attributes(&mut self) -> Parsed<SignatureAttributes> {
        let (function, result) = (self.attributes()?.0.into_iter())
            .partition(|attribute| attribute.kind == Attr::CallingConvention);
        let (function, result) = (Attributes(function), Attributes(result));
        Ok(SignatureAttributes { function, result, parameters: Vec::new() })
    }

    /// The braces of `attributes #0 = { ... }`, in which any word is accepted.
    fn group_definition(&mut self) -> Parsed<Attributes> {
        self.cursor().expect('{')?;
        let mut attributes = Vec::new();
        while !self.cursor().eat('}') {
            match self.cursor().kind() {
                TokenKind::String => attributes.push(string_attribute(self.cursor())?),
                _ => attributes.push(keyword_attribute(self)?),
            }
        }
        Ok(without_repeats(attributes))
    }
}

fn is_old_memory_effect(attribute: &Attribute) -> bool {
    OLD_MEMORY_EFFECTS.contains(&attribute.kind)
}

/// As in LLVM, the last of a name counts, and the old words for memory effects replace `memory`.
fn without_repeats(mut list: Vec<Attribute>) -> Attributes {
    if list.iter().any(is_old_memory_effect) {
        list.retain(|attribute| attribute.kind != Attr::Memory);
    }
    // Nearly every list is short and has no kind twice, which is quicker to see than to hash.
    let is_new = |at: usize| list[..at].iter().all(|earlier| earlier.kind != list[at].kind);
    if list.len() <= 8 && (0..list.len()).all(is_new) {
        return Attributes(list);
    }
    let by_name: IndexMap<_, _, FxBuildHasher> = list
        .into_iter()
        .map(|attribute| ((attribute.kind, attribute.name.clone()), attribute))
        .collect();
    Attributes(by_name.into_values().collect())
}

/// A group overrides the attributes beside it, and the groups before it.
fn overridden(Attributes(mut list): Attributes, group: Attributes) -> Attributes {
    if list.is_empty() {
        return group;
    }
    let is_effect = |it: &Attribute| is_old_memory_effect(it) || it.kind == Attr::Memory;
    if group.0.iter().any(is_effect) {
        list.retain(|attribute| !is_effect(attribute));
    }
    list.extend(group.0);
    without_repeats(list)
}

fn string_attribute(cursor: &mut Cursor<'_>) -> Parsed<Attribute> {
    let name = cursor.canonical_string()?;
    let value = if cursor.eat('=') { cursor.canonical_string()? } else { "".into() };
    let kind = Attr::find(Syntax::Quoted, &name).unwrap_or(Attr::Unknown);
    Ok(Attribute { kind, name: name.into(), argument: AttributeArgument::String(value.into()) })
}

fn keyword_attribute<'a>(parser: &mut impl Grammar<'a>) -> Parsed<Attribute> {
    use Attr::*;
    let cursor = parser.cursor();
    let name = cursor.expect_kind(TokenKind::Word, "an attribute")?.text;
    let kind = keyword(name).unwrap_or(Unknown);
    let has_bare_number =
        matches!(kind, Align | AlignStack) || name == CallingConvention.spelling();
    let argument = match kind {
        _ if has_bare_number && !cursor.at('(') => {
            cursor.eat('=');
            let number = if kind == Align { alignment(cursor)? } else { cursor.number()? };
            AttributeArgument::Integers(vec![number])
        }
        _ if !cursor.at('(') => AttributeArgument::None,
        Align | AlignStack | AllocSize | Dereferenceable | DereferenceableOrNull | VScaleRange => {
            cursor.advance();
            AttributeArgument::Integers(parser.list(')', |parser| match kind {
                Align => alignment(parser.cursor()),
                _ => parser.cursor().number(),
            })?)
        }
        ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet => {
            cursor.advance();
            let (start, ty) = (parser.cursor().offset(), parser.ty()?);
            let cursor = parser.cursor();
            // The callee of a statepoint has a function type, which is not modelled.
            let parameters =
                (kind == ElementType && cursor.at('(')).then(|| cursor.skip_group()).transpose()?;
            let argument = match parameters {
                Some(_) => AttributeArgument::Text(cursor.text(cursor.span_from(start)).into()),
                None => AttributeArgument::Type(ty),
            };
            cursor.expect(')')?;
            argument
        }
        Range => range(parser)?,
        _ => {
            let group = cursor.skip_group()?;
            let text = cursor.text(group);
            AttributeArgument::Text(text[1..text.len() - 1].trim().into())
        }
    };
    Ok(Attribute { kind, name: name.into(), argument })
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
