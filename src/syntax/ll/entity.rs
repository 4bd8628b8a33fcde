//! A module as a list of texts, for those who copy parts of it without reading their meaning.

use crate::ir::Span;
use crate::syntax::cursor::{Cursor, Token};
use crate::syntax::lexer::{Dialect, TokenKind};

/// One definition, declaration or directive at the top level.
pub struct Entity<'a> {
    /// What it defines, as in `@f`, `%T`, `#0` or `!3`; or else its first word.
    pub key: String,
    pub text: &'a str,
    pub span: Span,
}

/// The parts of a function's text before its body.
pub struct Header<'a> {
    /// Between the keyword and the name: the linkage, and the result with its attributes.
    pub result: &'a str,
    pub name: &'a str,
    /// Each type with its attributes, and `...` if it is there.
    pub parameters: Vec<&'a str>,
    /// What follows the parameters.
    pub rest: &'a str,
}

const KEYWORDS: [&str; 8] = [
    "define",
    "declare",
    "attributes",
    "target",
    "source_filename",
    "module",
    "uselistorder",
    "uselistorder_bb",
];

/// Each token, with the number of brackets around it.
fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, usize)> {
    let (mut cursor, mut depth) = (Cursor::new(text, Dialect::Module), 0usize);
    std::iter::from_fn(move || {
        let token = cursor.advance();
        match token.kind {
            TokenKind::End => return None,
            TokenKind::Punct('(' | '[' | '{' | '<') => {
                depth += 1;
                return Some((token, depth - 1));
            }
            TokenKind::Punct(')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((token, depth))
    })
}

/// The key of the entity that the token may name, or else its text.
fn key(token: &Token) -> String {
    match token.kind {
        TokenKind::Global | TokenKind::Local => format!("{}{}", &token.text[..1], token.name()),
        _ => token.text.into(),
    }
}

/// Whether a key is that of an attribute group or a metadata node: `#0` or `!0`.
pub fn is_numbered(key: &str) -> bool {
    key.strip_prefix(['#', '!']).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The key of each token.
pub fn keys_in(text: &str) -> impl Iterator<Item = String> {
    tokens(text).map(|(token, _)| key(&token))
}

/// The first number with a decimal point.
pub fn first_fraction(text: &str) -> Option<Span> {
    tokens(text).find(|(token, _)| token.kind == TokenKind::Decimal).map(|(token, _)| token.span)
}

pub fn entities(module: &str) -> Vec<Entity<'_>> {
    let outer: Vec<Token> = tokens(module).filter(|it| it.1 == 0).map(|it| it.0).collect();
    let begins = |at: usize| {
        let next = outer.get(at + 1).map(|next| next.kind);
        match outer[at].kind {
            // `target("name")` is a type.
            TokenKind::Word if KEYWORDS.contains(&outer[at].text) => {
                next != Some(TokenKind::Punct('('))
            }
            TokenKind::Word => outer[at].starts_line && outer[at].text.starts_with('$'),
            TokenKind::Global | TokenKind::Local | TokenKind::Metadata => {
                next == Some(TokenKind::Punct('='))
            }
            kind => kind == TokenKind::Punct('^') && outer[at].starts_line,
        }
    };
    let starts: Vec<usize> =
        (0..outer.len()).filter(|&at| begins(at)).chain([outer.len()]).collect();
    let entity = |own: &[Token]| {
        let named = match own[0].text {
            "define" | "declare" => own.iter().find(|it| it.kind == TokenKind::Global),
            "attributes" => own.get(1),
            _ => None,
        };
        let span = own[0].span.to(own[own.len() - 1].span);
        Entity { key: key(named.unwrap_or(&own[0])), text: &module[span.range()], span }
    };
    starts.windows(2).map(|bounds| entity(&outer[bounds[0]..bounds[1]])).collect()
}

/// The text with the tokens for whose key `replace` has another.
pub fn respelled(text: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let edits = tokens(text).filter_map(|(token, _)| Some((token.span, replace(&key(&token))?)));
    patched(text, edits)
}

/// The text with each span replaced. The spans are in order; one that overlaps the last is skipped.
pub fn patched(text: &str, edits: impl IntoIterator<Item = (Span, String)>) -> String {
    let (mut written, mut copied) = (String::new(), 0);
    for (span, new) in edits {
        if let Some(kept) = text.get(copied..span.range().start) {
            written.extend([kept, &new]);
            copied = span.range().end;
        }
    }
    written + text.get(copied..).unwrap_or_default()
}

/// The text without the words that `is_dropped` picks, each with the comma before it and with its
/// argument: what follows in parentheses, or the node of a kind of metadata. No line moves.
pub fn without(text: &str, mut is_dropped: impl FnMut(&str) -> bool) -> String {
    let all: Vec<(Token, usize)> = tokens(text).collect();
    let kind = |at: usize| all.get(at).map(|it| it.0.kind);
    let (mut edits, mut at) = (Vec::new(), 0);
    while let Some(&(token, depth)) = all.get(at) {
        let first = at;
        at += 1;
        if !is_dropped(token.text) {
            continue;
        }
        let is_attachment = token.kind == TokenKind::Metadata;
        if is_attachment && matches!(kind(at), Some(TokenKind::Metadata | TokenKind::Punct('!'))) {
            at += 1;
        }
        let is_inline_node = kind(at - 1) == Some(TokenKind::Punct('!'));
        if kind(at) == Some(TokenKind::Punct('(')) || is_inline_node && at < all.len() {
            at += 1 + all[at + 1..].iter().position(|it| it.1 == depth).map_or(0, |end| end + 1);
        }
        let has_comma = first > 0 && kind(first - 1) == Some(TokenKind::Punct(','));
        let start = all[first - usize::from(has_comma)].0.span.range().start;
        let start = text[..start].trim_end_matches(' ').len();
        let copied = edits.last().map_or(0, |(last, _): &(Span, String)| last.range().end);
        let range = start.max(copied)..all[at - 1].0.span.range().end;
        edits.push((Span::new(range.clone()), text[range].matches('\n').collect()));
    }
    patched(text, edits)
}

impl<'a> Header<'a> {
    /// Of a definition or a declaration.
    pub fn of(function: &'a str) -> Option<Header<'a>> {
        let mut tokens = tokens(function);
        let between = |start: u32, end: u32| function[start as usize..end as usize].trim();
        let (keyword, _) = tokens.next()?;
        let (name, _) = tokens.find(|it| it.0.kind == TokenKind::Global)?;
        tokens.next()?;
        let (mut parameters, mut own) = (Vec::new(), Vec::<Token>::new());
        let close = loop {
            let (token, depth) = tokens.next()?;
            if depth > 1 || depth == 1 && token.kind != TokenKind::Punct(',') {
                own.push(token);
                continue;
            }
            if matches!(&own[..], [_, .., last] if last.kind == TokenKind::Local) {
                own.pop();
            }
            let bounds = own.first().zip(own.last());
            parameters.extend(bounds.map(|(first, last)| between(first.span.start, last.span.end)));
            own.clear();
            if depth == 0 {
                break token;
            }
        };
        // The body is the last thing in braces.
        let braces = tokens.filter(|it| it.1 == 0 && it.0.kind == TokenKind::Punct('{'));
        let body = braces.last().filter(|_| keyword.text == "define");
        Some(Header {
            result: between(keyword.span.end, name.span.start),
            name: name.text,
            parameters,
            rest: between(close.span.end, body.map_or(function.len() as u32, |it| it.0.span.start)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str =
        "target triple = \"x\" %T = type { i8 } @g = global %T zeroinitializer, !a !0
        define internal { i8 } @\"f\"(%T, ptr byval(%T) %p, ...) #0 !dbg !0 { %x = add i8 1, 1 }
        attributes #0 = { \"a\"=\"b\" } !0 = !{}";

    #[test]
    fn a_module_and_a_header_come_apart() {
        let all = entities(MODULE);
        let keys: Vec<&str> = all.iter().map(|entity| &*entity.key).collect();
        assert_eq!(keys, ["target", "%T", "@g", "@f", "#0", "!0"]);
        let Header { result, parameters, rest, .. } = Header::of(all[3].text).unwrap();
        assert_eq!((result, rest), ("internal { i8 }", "#0 !dbg !0"));
        assert_eq!(parameters, ["%T", "ptr byval(%T)", "..."]);
    }

    #[test]
    fn a_word_goes_with_its_comma_and_its_argument() {
        let text = "@g = global i8 0, comdat($c), align 1, !a !{i8 1}, !b !2";
        let is_dropped = |word: &str| word == "comdat" || word.starts_with('!');
        assert_eq!(without(text, is_dropped), "@g = global i8 0, align 1");
    }
}
