//! Where named types, attribute groups and metadata nodes are defined. They may be mentioned
//! before that, so one quick pass over the bytes finds them first.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::syntax::cursor::{Cursor, Token};
use crate::syntax::lexer::TokenKind;

/// Each offset is just past the `=` of the first definition.
#[derive(Default)]
pub struct Index<'a> {
    pub types: FxHashMap<Cow<'a, str>, u32>,
    pub groups: FxHashMap<&'a str, u32>,
    pub nodes: FxHashMap<&'a str, u32>,
    /// The offset of every `@`, in order.
    pub global_names: Vec<u32>,
    /// The offset of every `define` that starts a line, in order.
    pub definitions: Vec<u32>,
    source: &'a str,
    hash: OnceLock<u64>,
}

/// The same for `#1` and `#01`.
pub fn group_number<'a>(name: Token<'a>) -> &'a str {
    name.text.trim_start_matches(['#', '0'])
}

impl<'a> Index<'a> {
    pub fn new(cursor: &Cursor<'a>, source: &'a str) -> Index<'a> {
        let mut index = Index { source, ..Index::default() };
        let mut cursor = cursor.clone();
        let past = |from: usize, end: &str| {
            source[from..].find(end).map_or(source.len(), |found| from + found + end.len())
        };
        let (mut position, mut braces, mut sigil) = (0, 0usize, None);
        while let Some(&byte) = source.as_bytes().get(position) {
            position += 1;
            match byte {
                b'"' => position = past(position, "\""),
                b';' => position = past(position, "\n"),
                b'/' if source[position..].starts_with('*') => position = past(position + 1, "*/"),
                b'@' => index.global_names.push(position as u32 - 1),
                b'd' if braces == 0
                    && source[..position].ends_with("\nd")
                    && source[position..].starts_with("efine ") =>
                {
                    index.definitions.push(position as u32 - 1);
                }
                b'{' => braces += 1,
                b'}' => braces = braces.saturating_sub(1),
                b'%' | b'#' | b'!' if braces == 0 => sigil = Some(position - 1),
                b'=' => {
                    if let Some(start) = sigil.take() {
                        cursor.seek(start as u32);
                        index.add(&mut cursor, position as u32);
                    }
                }
                _ => {}
            }
        }
        index
    }

    /// Of the whole text.
    pub fn hash(&self) -> u64 {
        *self
            .hash
            .get_or_init(|| BuildHasherDefault::<DefaultHasher>::default().hash_one(self.source))
    }

    fn add(&mut self, cursor: &mut Cursor<'a>, offset: u32) {
        let name = cursor.advance();
        if !cursor.at('=') {
            return;
        }
        match name.kind {
            TokenKind::Local => self.types.entry(name.name()).or_insert(offset),
            TokenKind::Hash => self.groups.entry(group_number(name)).or_insert(offset),
            TokenKind::Metadata => self.nodes.entry(name.text).or_insert(offset),
            _ => return,
        };
    }
}
