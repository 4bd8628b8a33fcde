//! Lines of a test, and of IR, taken apart.

use crate::ir::Span;
use crate::syntax::cursor::{Cursor, Token};
use crate::syntax::lexer::{Dialect, TokenKind};

/// Each line without its end, and where it stands.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, Span)> {
    text.split('\n').scan(0, |start, line| {
        let span = Span::new(*start..*start + line.len());
        *start += line.len() + 1;
        Some((line, span))
    })
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut cursor = Cursor::new(text, Dialect::Module);
    let next = || Some(cursor.advance()).filter(|token| token.kind != TokenKind::End);
    std::iter::from_fn(next).collect()
}

/// The text on one line, without comments, and with the tokens for which `replace` has another.
pub fn rewrite(text: &str, mut replace: impl FnMut(Token) -> Option<String>) -> String {
    let (mut written, mut end) = (String::new(), 0);
    for token in tokens(text) {
        if !written.is_empty() && token.span.start > end {
            written.push(' ');
        }
        written += replace(token).as_deref().unwrap_or(token.text);
        end = token.span.end;
    }
    written
}

/// IR on one line, without comments.
pub fn compact(text: &str) -> String {
    rewrite(text, |_| None)
}

/// Whether it is an attribute group or a metadata node by its number: `#0` or `!0`.
pub fn is_numbered(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Hash | TokenKind::Metadata)
        && token.text[1..].bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it closes each brace and string that it opens, so that it cannot swallow other text.
pub fn is_closed(text: &str) -> bool {
    let depth = tokens(text).iter().try_fold(0usize, |depth, token| match token.kind {
        TokenKind::Invalid | TokenKind::Punct('/') => None,
        TokenKind::Punct('{') => Some(depth + 1),
        TokenKind::Punct('}') => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}
