//! The top level of a module: globals, function headers and definitions.

use std::sync::Arc;

use super::ModuleParser;
use crate::ir::{
    Attribute, AttributeArgument, BodyText, Diagnostic, Function, Global, Module, Parameter,
    SignatureAttributes, Span, Type,
};
use crate::syntax::cursor::{Parsed, Parser, Token};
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
    pub(super) fn module(mut self) -> Parsed<Module> {
        while self.cursor.kind() != TokenKind::End {
            self.entity()?;
        }
        self.check_forward_globals()?;
        self.module.text.block_addresses.sort_by_key(|address| address.span);
        self.module.text.block_addresses.dedup_by_key(|address| address.span);
        Ok(self.module)
    }

    fn entity(&mut self) -> Parsed<()> {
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
                self.cursor.string()?;
            }
            (TokenKind::Word, "attributes") => {
                let name = self.cursor.expect_kind(TokenKind::Hash, "a group such as `#0`")?;
                self.definition(name, self.index.groups.get(name.text).copied())?;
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
        let triple = self.cursor.eat_word("triple");
        if !triple {
            self.cursor.expect_word("datalayout")?;
        }
        self.cursor.expect('=')?;
        let span = self.cursor.peek().span;
        let text = self.cursor.string()?;
        if triple {
            self.module.triple = Some(text.into());
        } else {
            self.module.layout = text.parse().map_err(|why: String| Diagnostic::new(span, why))?;
        }
        Ok(())
    }

    fn linkage(&mut self) -> Parsed<Vec<Arc<str>>> {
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

    fn is_defined(&self, name: &str) -> bool {
        self.module.globals.contains_key(name) || self.module.functions.contains_key(name)
    }

    fn new_global_name(&mut self, token: Token<'a>) -> Parsed<Arc<str>> {
        let name = self.intern(&token.name());
        if self.is_defined(&name) {
            return Err(Diagnostic::new(token.span, format!("`@{name}` is defined twice")));
        }
        Ok(name)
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

    fn global(&mut self, token: Token<'a>) -> Parsed<()> {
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
                ty = Type::Other("function".into());
            }
            self.cursor.expect(',')?;
            self.aliasee()?;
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

    /// A typed constant, or a constant expression without its type.
    fn aliasee(&mut self) -> Parsed<()> {
        if at_builtin_type(&self.cursor) || self.cursor.kind() == TokenKind::Local {
            return self.typed_constant().map(drop);
        }
        while self.cursor.eat_kind(TokenKind::Word).is_some() {}
        self.cursor.skip_group().map(drop)
    }

    /// A word about where a global goes, such as `section "x"` or `comdat($f)`.
    fn placement(&mut self) -> Parsed<()> {
        self.cursor.expect_kind(TokenKind::Word, "a property such as `align`")?;
        if self.cursor.at('(') {
            self.cursor.skip_group()?;
        }
        self.cursor.eat_kind(TokenKind::String);
        Ok(())
    }

    fn function(&mut self, keyword: Token<'a>) -> Parsed<()> {
        self.locals.clear();
        let mut function = self.header()?;
        if keyword.text == "define" {
            self.skip_attachments()?;
            let open = self.cursor.clone();
            self.cursor.expect('{')?;
            if let Err(error) = self.body(&mut function) {
                self.cursor = open;
                self.skip_body().ok_or_else(|| error.clone())?;
                (function.blocks, function.instructions) = Default::default();
                self.module.malformed.insert(function.name.clone(), error);
            }
        }
        function.span = self.cursor.span_from(keyword.span.start);
        self.module.functions.insert(function.name.clone(), function);
        Ok(())
    }

    fn skip_attachments(&mut self) -> Parsed<()> {
        while self.cursor.eat_kind(TokenKind::Metadata).is_some() {
            self.skip_metadata()?;
        }
        Ok(())
    }

    fn skip_body(&mut self) -> Option<()> {
        let mut depth = 0usize;
        loop {
            match self.cursor.advance().kind {
                TokenKind::Punct('{') => depth += 1,
                TokenKind::Punct('}') if depth == 1 => return Some(()),
                TokenKind::Punct('}') => depth -= 1,
                TokenKind::End => return None,
                _ => {}
            }
        }
    }

    fn header(&mut self) -> Parsed<Function> {
        self.skip_attachments()?;
        let linkage = self.linkage()?;
        let mut attributes = self.leading_attributes()?;
        let keyword = |name| Attribute { name, argument: AttributeArgument::None };
        attributes.function.0.extend(linkage.into_iter().map(keyword));
        let result = self.ty()?;
        let name = self.cursor.expect_kind(TokenKind::Global, "the name of a function")?;
        let name = self.new_global_name(name)?;
        let (parameters, variadic) = self.parameters(&mut attributes)?;
        self.linkage()?;
        address_space(&mut self.cursor)?;
        loop {
            attributes.function.0.extend(self.attributes()?.0);
            match self.cursor.word() {
                Some("section" | "partition" | "comdat" | "gc") => self.placement()?,
                Some(word @ ("prefix" | "prologue" | "personality")) => {
                    self.cursor.advance();
                    let data = self.typed_constant()?.span;
                    // A prologue is code that runs before the body.
                    if word == "prologue" {
                        let argument = AttributeArgument::Text(self.cursor.text(data).into());
                        attributes.function.0.push(Attribute { name: word.into(), argument });
                    }
                }
                _ => break,
            }
        }
        Ok(Function {
            name,
            result,
            parameters,
            variadic,
            attributes,
            blocks: Vec::new(),
            instructions: Vec::new(),
            text: BodyText::default(),
            span: Span::default(),
        })
    }

    fn parameters(
        &mut self,
        attributes: &mut SignatureAttributes,
    ) -> Parsed<(Vec<Parameter>, bool)> {
        self.cursor.expect('(')?;
        let (mut parameters, mut variadic) = (Vec::new(), false);
        self.list(')', |parser| {
            if variadic {
                return Err(parser.cursor.error("no parameter can follow `...`"));
            }
            variadic = parser.cursor.eat_word("...");
            if !variadic {
                let (ty, span) = parser.value_type()?;
                attributes.parameters.push(parser.attributes()?);
                let token = parser.cursor.eat_kind(TokenKind::Local);
                let name = parser.locals.define_parameter(token, span, parameters.len())?;
                parameters.push(Parameter { name, ty });
            }
            Ok(())
        })?;
        Ok((parameters, variadic))
    }
}
