//! The tokens of `.ll` and `.opt` text.
//!
//! Punctuation is one character per token and numbers have no sign. Longer operators, which only
//! rules have, are matched against the text by [`Cursor::eat_text`](super::cursor::Cursor::eat_text).

use std::borrow::Cow;

use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Line ends are white space, names may hold `-`, and `name:` is one token.
    #[default]
    Module,
    /// Line ends are tokens.
    Rule,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(extras = Dialect)]
// Every space of Unicode but the line end, and the invisible marks that web pages scatter.
#[logos(skip r"[[\p{White_Space}--\n]\u{200b}-\u{200f}\u{2060}\u{feff}]+")]
pub enum TokenKind {
    /// A keyword, a type or a symbolic constant.
    #[regex(r"[a-zA-Z$._][a-zA-Z$._0-9]*")]
    Word,
    /// `%x`, `%1` or `%"x y"`.
    #[token("%", name)]
    Local,
    #[token("@", name)]
    Global,
    /// `!range` or `!3`.
    #[regex(r"![-a-zA-Z$._0-9][-a-zA-Z$._0-9\\]*")]
    Metadata,
    /// `#0` or `#dbg_value`.
    #[regex(r"#[a-zA-Z_0-9]+")]
    Hash,
    /// `name:` in a module, with the colon.
    Label,
    #[regex(r"[0-9]+")]
    Integer,
    /// With its `0x`, and the letter that marks a float's format.
    #[regex(r"0x[KLMHR]?[0-9a-fA-F]+")]
    Hex,
    #[regex(r"[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(r"[0-9]+[eE][-+]?[0-9]+")]
    Decimal,
    /// With its quotes.
    #[token("\"", string)]
    String,
    #[regex(r"[-+*/=<>(){}\[\],:!&|^~?]", |lexer| lexer.slice().chars().next())]
    Punct(char),
    #[token("\n")]
    Newline,
    #[token(";", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    /// A character that starts no token, or a string that never ends.
    Invalid,
    End,
}

/// The text with each odd space between its tokens made plain, and each invisible mark there left
/// out. Parts of a text are hashed, and copied into output for LLVM, which reads only plain spaces.
pub fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let spaces = |skipped: &str| -> String {
        let visible = skipped.chars().filter(|space| space.is_whitespace());
        visible.map(|space| if space.is_ascii() { space } else { ' ' }).collect()
    };
    let mut plain = String::with_capacity(text.len());
    // Line by line, since the name of a rule may hold a lone quotation mark.
    for line in text.split_inclusive('\n') {
        if line.is_ascii() {
            plain += line;
            continue;
        }
        let mut copied = 0;
        for (_, token) in TokenKind::lexer(line).spanned() {
            plain += &spaces(&line[copied..token.start]);
            plain += &line[token.clone()];
            copied = token.end;
        }
        plain += &spaces(&line[copied..]);
    }
    plain.into()
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_')
}

fn name(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    if lexer.remainder().starts_with('"') {
        lexer.bump(1);
        return string(lexer);
    }
    let dashes = lexer.extras == Dialect::Module;
    let in_name = |&byte: &u8| is_name_byte(byte) || dashes && byte == b'-';
    lexer.bump(lexer.remainder().bytes().take_while(in_name).count());
    true
}

fn string(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    lexer.remainder().find('"').map(|end| lexer.bump(end + 1)).is_some()
}

fn line_comment(lexer: &mut Lexer<'_, TokenKind>) {
    lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
}

fn block_comment(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)).is_some()
}

/// The bytes that the inside of a string stands for: `\\` and `\41` are escapes.
pub fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let Some((&first, tail)) = rest.split_first() {
        let (byte, length) = match (first, tail) {
            (b'\\', [b'\\', ..]) => (b'\\', 2),
            (b'\\', [high, low, ..]) => match (digit(*high), digit(*low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                _ => (first, 1),
            },
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// The inside of a string as LLVM prints it, so that equal bytes have one spelling.
pub fn canonical_string(inside: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    if inside.bytes().all(is_plain) {
        return inside.into();
    }
    let spell = |byte: u8| match byte {
        b'\\' => "\\\\".to_string(),
        _ if is_plain(byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    unescape(inside).into_iter().map(spell).collect::<String>().into()
}

/// The one spelling of a name, without its sigil: bare where it can be, else quoted as LLVM does.
/// So `%"x"` is `x`, and `%"1"`, which is not the value numbered 1, keeps its quotes.
pub fn canonical_name(written: &str) -> Cow<'_, str> {
    let Some(inside) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return written.into();
    };
    let spelled = canonical_string(inside);
    let bare = spelled.starts_with(|first: char| !first.is_ascii_digit())
        && spelled.bytes().all(|byte| is_name_byte(byte) || byte == b'-');
    match spelled {
        _ if bare => spelled,
        Cow::Borrowed(_) => written.into(),
        Cow::Owned(_) => format!("\"{spelled}\"").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_spaces_stay_only_in_strings_and_comments() {
        let text = "a\u{A0}\u{200B}b \"\u{A0};\"\u{2003}é; \u{A0}\n\u{A0}@\u{200B}f\u{A0}";
        assert_eq!(with_plain_spaces(text), "a b \"\u{A0};\" é; \u{A0}\n @f ");
        let kinds: Vec<_> = TokenKind::lexer("a\u{A0}\u{FEFF}1\u{2003}\n").flatten().collect();
        assert_eq!(kinds, [TokenKind::Word, TokenKind::Integer, TokenKind::Newline]);
    }

    #[test]
    fn a_name_has_one_spelling() {
        assert_eq!(canonical_name(r#""a.b""#), "a.b");
        assert_eq!(canonical_name(r#""\61b""#), "ab");
        assert_eq!(canonical_name(r#""1""#), r#""1""#);
        assert_eq!(canonical_name(r#""a\20b""#), r#""a b""#);
        assert_eq!(canonical_name("\"é\""), r#""\C3\A9""#);
    }
}
