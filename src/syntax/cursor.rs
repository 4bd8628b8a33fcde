//! A position in a text, with one token of lookahead. It is cheap to clone, which is how a parser
//! looks further ahead.

use std::borrow::Cow;
use std::str::FromStr;

use logos::Logos;

use super::lexer::{Dialect, TokenKind, canonical_name, canonical_string, is_name_byte};
use crate::ir::{Diagnostic, Span};

pub type Parsed<T> = Result<T, Diagnostic>;

/// How deeply types, constants and expressions may nest.
pub const MAX_DEPTH: u32 = 200;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    /// A line end comes between this token and the one before.
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    /// The name in a local, a global or a label, without its sigil or colon.
    pub fn name(&self) -> Cow<'a, str> {
        canonical_name(match self.kind {
            TokenKind::Label => &self.text[..self.text.len() - 1],
            TokenKind::Local | TokenKind::Global | TokenKind::Metadata | TokenKind::Hash => {
                &self.text[1..]
            }
            _ => self.text,
        })
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    source: &'a str,
    dialect: Dialect,
    token: Token<'a>,
    previous_end: u32,
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, dialect: Dialect) -> Cursor<'a> {
        Cursor::starting_at(source, dialect, 0)
    }

    pub fn starting_at(source: &'a str, dialect: Dialect, offset: u32) -> Cursor<'a> {
        let token =
            Token { kind: TokenKind::End, text: "", span: Span::default(), starts_line: true };
        let mut cursor = Cursor { source, dialect, token, previous_end: 0, depth: 0 };
        cursor.seek(offset);
        cursor
    }

    /// Goes on from a byte offset, as if everything before it had been read.
    pub fn seek(&mut self, offset: u32) {
        self.previous_end = offset;
        let offset = offset as usize;
        let mut lexer = TokenKind::lexer_with_extras(&self.source[offset..], self.dialect);
        let mut starts_line = offset == 0 || self.source.as_bytes()[offset - 1] == b'\n';
        let mut kind = loop {
            match lexer.next() {
                Some(Ok(TokenKind::Comment)) => {}
                Some(Ok(TokenKind::Newline)) if self.dialect == Dialect::Module => {
                    starts_line = true;
                }
                Some(kind) => break kind.unwrap_or(TokenKind::Invalid),
                None => break TokenKind::End,
            }
        };
        let (start, mut end) = (offset + lexer.span().start, offset + lexer.span().end);
        match kind {
            TokenKind::Local if end == start + 1 => kind = TokenKind::Punct('%'),
            TokenKind::Global if end == start + 1 => kind = TokenKind::Invalid,
            TokenKind::Word
            | TokenKind::Integer
            | TokenKind::Decimal
            | TokenKind::Hex
            | TokenKind::String
            | TokenKind::Punct('-')
                if self.dialect == Dialect::Module =>
            {
                let rest = &self.source.as_bytes()[end..];
                // The bound keeps a long run of dashes, each a token, from taking quadratic time.
                let name = rest.iter().take(1024).take_while(|&&b| is_name_byte(b) || b == b'-');
                let length = if kind == TokenKind::String { 0 } else { name.count() };
                if rest.get(length) == Some(&b':') {
                    (kind, end) = (TokenKind::Label, end + length + 1);
                }
            }
            _ => {}
        }
        let text = &self.source[start..end];
        self.token = Token { kind, text, span: Span::new(start..end), starts_line };
    }

    pub fn peek(&self) -> Token<'a> {
        self.token
    }

    pub fn kind(&self) -> TokenKind {
        self.token.kind
    }

    /// The token after the next.
    pub fn peek_second(&self) -> Token<'a> {
        let mut ahead = self.clone();
        ahead.advance();
        ahead.token
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        if token.kind != TokenKind::End {
            self.seek(token.span.end);
        }
        token
    }

    /// Where the next token starts.
    pub fn offset(&self) -> u32 {
        self.token.span.start
    }

    /// From `start` to the end of the last token that was read.
    pub fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span.range()]
    }

    /// The text from the next token on.
    pub fn rest(&self) -> &'a str {
        &self.source[self.token.span.start as usize..]
    }

    pub fn at(&self, punct: char) -> bool {
        self.token.kind == TokenKind::Punct(punct)
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.word() == Some(word)
    }

    /// The next token, if it is a word.
    pub fn word(&self) -> Option<&'a str> {
        (self.token.kind == TokenKind::Word).then_some(self.token.text)
    }

    pub fn eat(&mut self, punct: char) -> bool {
        self.eat_kind(TokenKind::Punct(punct)).is_some()
    }

    pub fn eat_kind(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        (self.token.kind == kind).then(|| self.advance())
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word).then(|| self.advance()).is_some()
    }

    /// Reads a word that names a `T`, such as an opcode or a predicate.
    pub fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        let keyword = self.word()?.parse().ok()?;
        self.advance();
        Some(keyword)
    }

    /// Reads exactly these characters, wherever tokens end: `=>`, `u<=`, or the `x` of `<2xi8>`.
    pub fn eat_text(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.seek(self.offset() + text.len() as u32);
        }
        found
    }

    pub fn expect(&mut self, punct: char) -> Parsed<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected(&format!("`{punct}`"))) }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn expect_kind(&mut self, kind: TokenKind, what: &str) -> Parsed<Token<'a>> {
        self.eat_kind(kind).ok_or_else(|| self.expected(what))
    }

    /// An unsigned decimal number.
    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let token = self.expect_kind(TokenKind::Integer, "a number")?;
        token.text.parse().map_err(|_| Diagnostic::new(token.span, "this number is too large"))
    }

    /// A string, without its quotes and with its escapes as written.
    pub fn string(&mut self) -> Parsed<&'a str> {
        let text = self.expect_kind(TokenKind::String, "a string")?.text;
        Ok(&text[1..text.len() - 1])
    }

    /// A string, without its quotes and with only the escapes that it needs.
    pub fn canonical_string(&mut self) -> Parsed<Cow<'a, str>> {
        self.string().map(canonical_string)
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.token.span, message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token.kind {
            TokenKind::End => "the end of the file".to_string(),
            TokenKind::Newline => "the end of the line".to_string(),
            TokenKind::Invalid if self.token.text.ends_with('"') => {
                "a string that never ends".to_string()
            }
            // It may look just like a minus sign or a quotation mark.
            TokenKind::Invalid if !self.token.text.is_ascii() => {
                let code = self.token.text.chars().next().map_or(0, u32::from);
                format!("`{}` (U+{code:04X}), which is not ASCII", self.token.text)
            }
            TokenKind::Punct('=') if self.rest().starts_with("=>") => "`=>`".to_string(),
            _ => {
                let shown = self.token.text.chars().take(40);
                let printable = |c: char| if c.is_control() { '\u{fffd}' } else { c };
                format!("`{}`", shown.map(printable).collect::<String>())
            }
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// Reads an opening bracket and everything up to its partner.
    pub fn skip_group(&mut self) -> Parsed<Span> {
        let open = self.token.span;
        let mut depth = 0usize;
        loop {
            match self.kind() {
                TokenKind::Punct('(' | '[' | '{' | '<') => depth += 1,
                TokenKind::Punct(')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
                TokenKind::End | TokenKind::Newline => {
                    return Err(Diagnostic::new(open, "this bracket is never closed"));
                }
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(self.span_from(open.start));
            }
        }
    }
}

/// A parser, which the shared grammar drives through its cursor.
pub trait Parser<'a>: Sized {
    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Runs `parse` one level deeper. Every recursion of a parser goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.cursor().depth >= MAX_DEPTH {
            return Err(self.cursor().error(format!("this nests more than {MAX_DEPTH} deep")));
        }
        self.cursor().depth += 1;
        let parsed = parse(self);
        self.cursor().depth -= 1;
        parsed
    }

    /// Items between commas, and then `close`. The opening bracket has been read.
    fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.cursor().eat(close) {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            if self.cursor().eat(close) {
                return Ok(items);
            }
            if !self.cursor().eat(',') {
                return Err(self.cursor().expected(&format!("`,` or `{close}`")));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str, dialect: Dialect) -> Vec<&str> {
        let mut cursor = Cursor::new(text, dialect);
        std::iter::from_fn(|| (cursor.kind() != TokenKind::End).then(|| cursor.advance().text))
            .collect()
    }

    #[test]
    fn dialects_differ_in_dashes_labels_and_line_ends() {
        let text = "a-b: %x-1 ; note\n% 1.5e3";
        assert_eq!(tokens(text, Dialect::Module), ["a-b:", "%x-1", "%", "1.5e3"]);
        assert_eq!(
            tokens(text, Dialect::Rule),
            ["a", "-", "b", ":", "%x", "-", "1", "\n", "%", "1.5e3"]
        );
    }

    #[test]
    fn stray_characters_are_tokens() {
        assert_eq!(tokens("é \"open", Dialect::Module), ["é", "\"", "open"]);
    }
}
