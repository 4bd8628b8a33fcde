//! The top level of a module: its definitions, its target and the names of its globals.

use std::sync::Arc;

use super::index::group_number;
use super::{ModuleParser, triple};
use crate::ir::{Diagnostic, Mention, Module, Span, Type};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Parsed, Token};
use crate::syntax::lexer::TokenKind;

impl<'a> ModuleParser<'a> {
    /// Once every entity has been read.
    pub(super) fn finish(mut self) -> Parsed<Module> {
        self.check_forward_globals()?;
        self.record_mentions();
        self.module.text.block_addresses.sort_by_key(|address| address.span);
        self.module.text.block_addresses.dedup_by_key(|address| address.span);
        Ok(self.module)
    }

    pub(super) fn entity(&mut self) -> Parsed<()> {
        let unexpected = self.cursor.clone();
        let token = self.cursor.advance();
        match (token.kind, token.text) {
            (TokenKind::Word, "define" | "declare") => self.function(token)?,
            (TokenKind::Word, "target") => self.target()?,
            (TokenKind::Word, "source_filename") => {
                self.cursor.expect('=')?;
                self.cursor.string()?;
            }
            (TokenKind::Word, "module") => {
                self.cursor.expect_word("asm")?;
                let line = self.cursor.string()?;
                self.module.assembly.push(line.into());
            }
            (TokenKind::Word, "attributes") => {
                let name = self.cursor.expect_kind(TokenKind::Hash, "a group such as `#0`")?;
                self.definition(name, self.index.groups.get(group_number(name)).copied())?;
                self.group_definition()?;
            }
            (TokenKind::Word, "uselistorder" | "uselistorder_bb") => {
                let span = self.use_list(token)?;
                self.module.text.use_lists.push(span);
            }
            (TokenKind::Word, name) if name.starts_with('$') => {
                while !self.cursor.at('=') && !self.cursor.peek().starts_line {
                    if self.cursor.advance().kind == TokenKind::End {
                        break;
                    }
                }
                self.cursor.expect('=')?;
                self.cursor.expect_word("comdat")?;
                self.cursor.expect_kind(TokenKind::Word, "a kind of comdat")?;
            }
            (TokenKind::Local, _) => {
                self.definition(token, self.index.types.get(&token.name()).copied())?;
                self.type_definition(Type::Void)?;
            }
            (TokenKind::Global, _) => self.global(token)?,
            (TokenKind::Metadata, name) => {
                // Named metadata may be defined in several parts.
                let numbered = name[1..].starts_with(|c: char| c.is_ascii_digit());
                self.definition(token, self.index.nodes.get(name).copied().filter(|_| numbered))?;
                if name == "!llvm.ident" {
                    self.module.text.producer = self.producer();
                }
                self.cursor.eat_word("distinct");
                self.skip_metadata()?;
            }
            // An entry of a ThinLTO summary.
            (TokenKind::Punct('^'), _) => {
                self.cursor.number::<u64>()?;
                self.cursor.expect('=')?;
                self.cursor.expect_kind(TokenKind::Label, "a kind of summary")?;
                self.cursor.skip_group()?;
            }
            (TokenKind::Label, "Name:" | "Pre:") => {
                return Err(
                    unexpected.error("this is a rule, which `verify` checks, and not LLVM IR")
                );
            }
            _ => return Err(unexpected.expected("a definition or a declaration")),
        }
        Ok(())
    }

    /// The `=` of a definition, which must be the one that the index knows.
    fn definition(&mut self, name: Token<'a>, indexed: Option<u32>) -> Parsed<()> {
        let end = self.cursor.peek().span.end;
        self.cursor.expect('=')?;
        if indexed.is_some_and(|first| first != end) {
            return Err(Diagnostic::new(name.span, format!("`{}` is defined twice", name.text)));
        }
        Ok(())
    }

    pub(super) fn use_list(&mut self, keyword: Token<'a>) -> Parsed<Span> {
        while !(self.cursor.at(',') && self.cursor.peek_second().kind == TokenKind::Punct('{')) {
            if self.cursor.advance().kind == TokenKind::End {
                return Err(Diagnostic::new(keyword.span, "this directive has no list"));
            }
        }
        self.cursor.advance();
        Ok(keyword.span.to(self.cursor.skip_group()?))
    }

    fn target(&mut self) -> Parsed<()> {
        let is_triple = self.cursor.eat_word("triple");
        if !is_triple {
            self.cursor.expect_word("datalayout")?;
        }
        self.cursor.expect('=')?;
        let span = self.cursor.peek().span;
        let text = self.cursor.canonical_string()?;
        if is_triple {
            self.module.triple = Some(text.into());
        } else {
            self.module.layout = text.parse().map_err(|why: String| Diagnostic::new(span, why))?;
            self.module.states_layout = !text.is_empty();
        }
        if !self.module.states_layout
            && let Some(layout) = self.module.triple.as_deref().and_then(triple::layout)
        {
            self.module.layout = layout;
        }
        Ok(())
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.module.globals.contains_key(name) || self.module.functions.contains_key(name)
    }

    pub(super) fn new_global_name(&mut self, token: Token<'a>) -> Parsed<Arc<str>> {
        let name = self.intern(&token.name());
        if self.is_defined(&name) {
            return Err(Diagnostic::new(token.span, format!("`@{name}` is defined twice")));
        }
        self.not_mentions.push(token.span);
        Ok(name)
    }

    /// They are taken from the text, so that none is lost in a construct that is not modelled.
    fn record_mentions(&mut self) {
        self.not_mentions.sort_unstable();
        for &offset in &self.index.clone().global_names {
            let next = self.not_mentions.partition_point(|span| span.end <= offset);
            if self.not_mentions.get(next).is_none_or(|span| offset < span.start) {
                self.cursor.seek(offset);
                let token = self.cursor.peek();
                let name = self.intern(&token.name());
                self.module.mentions.push(Mention { name, span: token.span });
            }
        }
    }

    pub(super) fn mention_global(&mut self, token: Token<'a>) -> Arc<str> {
        let name = self.intern(&token.name());
        // An intrinsic needs no declaration.
        if !name.starts_with("llvm.") && !self.is_defined(&name) {
            self.forward_globals.push((name.clone(), token.span));
        }
        name
    }

    fn check_forward_globals(&mut self) -> Parsed<()> {
        for (name, span) in std::mem::take(&mut self.forward_globals) {
            if self.is_defined(&name) {
                continue;
            }
            let error = Diagnostic::new(span, format!("`@{name}` is not declared"));
            let functions = &mut self.module.functions;
            let position = functions.partition_point(|_, function| function.span.end <= span.start);
            match functions.get_index_mut(position) {
                Some((name, function)) if function.span.start <= span.start => {
                    (function.blocks, function.instructions) = Default::default();
                    self.module.malformed.entry(name.clone()).or_insert(error);
                }
                _ => return Err(error),
            }
        }
        Ok(())
    }
}
