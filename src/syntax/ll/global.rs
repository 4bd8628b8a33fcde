//! Global variables and aliases, and the words that functions share with them.

use std::sync::Arc;

use super::ModuleParser;
use crate::ir::{Global, Type};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Parsed, Token};
use crate::syntax::grammar::{Grammar, address_space, alignment, at_builtin_type};
use crate::syntax::lexer::TokenKind;

fn is_linkage(word: &str) -> bool {
    const WORDS: &str = "private internal available_externally linkonce weak common appending \
        extern_weak linkonce_odr weak_odr external dso_local dso_preemptable default hidden \
        protected dllimport dllexport thread_local unnamed_addr local_unnamed_addr \
        externally_initialized";
    WORDS.split(' ').any(|known| known == word)
}

impl<'a> ModuleParser<'a> {
    pub(super) fn linkage(&mut self) -> Parsed<Vec<Arc<str>>> {
        let mut keywords = Vec::new();
        while let Some(word) = self.cursor.word().filter(|word| is_linkage(word)) {
            keywords.push(self.intern(word));
            self.cursor.advance();
            if word == "thread_local" && self.cursor.at('(') {
                self.cursor.skip_group()?;
            }
        }
        Ok(keywords)
    }

    pub(super) fn global(&mut self, token: Token<'a>) -> Parsed<()> {
        let name = self.new_global_name(token)?;
        self.cursor.expect('=')?;
        let mut keywords = self.linkage()?;
        let address_space = address_space(&mut self.cursor)?.unwrap_or_default();
        keywords.extend(self.linkage()?);
        let Some(kind @ ("global" | "constant" | "alias" | "ifunc")) = self.cursor.word() else {
            return Err(self.cursor.expected("`global` or `constant`"));
        };
        self.cursor.advance();
        let mut ty = self.ty()?;
        let mut initializer = None;
        if matches!(kind, "alias" | "ifunc") {
            keywords.push(kind.into());
            if self.cursor.at('(') {
                self.cursor.skip_group()?;
            }
            self.cursor.expect(',')?;
            // It has no contents of its own, so only what it stands for tells it from another.
            ty = Type::Other(format!("{kind} {:x}", self.aliasee()?).into());
        } else if !keywords.iter().any(|word| matches!(&**word, "external" | "extern_weak")) {
            initializer = Some(self.constant(&ty)?);
        }
        let mut align = None;
        while self.cursor.eat(',') {
            if self.cursor.eat_word("align") {
                align = Some(alignment(&mut self.cursor)?);
            } else if let Some(kind) = self.cursor.eat_kind(TokenKind::Metadata) {
                // Such a symbol's address may be any number, even null.
                if kind.text == "!absolute_symbol" {
                    keywords.push(kind.name().into());
                }
                self.skip_metadata()?;
            } else {
                self.placement()?;
            }
        }
        self.attributes()?;
        let (constant, span) = (kind == "constant", self.cursor.span_from(token.span.start));
        let global = Global { ty, initializer, constant, align, address_space, keywords, span };
        self.module.globals.insert(name, global);
        Ok(())
    }

    /// The fingerprint of a typed constant, or of a constant expression without its type.
    fn aliasee(&mut self) -> Parsed<u64> {
        let start = self.cursor.offset();
        if at_builtin_type(&self.cursor) || self.cursor.kind() == TokenKind::Local {
            self.typed_constant()?;
        } else {
            while self.cursor.eat_kind(TokenKind::Word).is_some() {}
            self.cursor.skip_group()?;
        }
        self.fingerprint(self.cursor.span_from(start), &|_| false)
    }

    /// A word about where a global goes, such as `section "x"` or `comdat($f)`.
    pub(super) fn placement(&mut self) -> Parsed<()> {
        self.cursor.expect_kind(TokenKind::Word, "a property such as `align`")?;
        if self.cursor.at('(') {
            self.cursor.skip_group()?;
        }
        self.cursor.eat_kind(TokenKind::String);
        Ok(())
    }
}
