//! Global variables and aliases, and the words that functions share with them.

use super::ModuleParser;
use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, Global, Metadata, Role, Syntax, Type,
};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Parsed, Token};
use crate::syntax::grammar::{Grammar, address_space, alignment, at_builtin_type};
use crate::syntax::lexer::TokenKind;

impl<'a> ModuleParser<'a> {
    /// An attribute without an argument.
    pub(super) fn word_attribute(&mut self, kind: Attr) -> Attribute {
        Attribute { kind, name: self.intern(kind.spelling()), argument: AttributeArgument::None }
    }

    pub(super) fn linkage(&mut self) -> Parsed<Vec<Attribute>> {
        let mut words = Vec::new();
        while let Some(kind) = self.cursor.word().and_then(|it| Attr::find(Syntax::Linkage, it)) {
            let mut word = self.word_attribute(kind);
            self.cursor.advance();
            if kind == Attr::ThreadLocal && self.cursor.at('(') {
                let model = self.cursor.skip_group()?;
                word.argument = AttributeArgument::Text(self.cursor.text(model).into());
            }
            words.push(word);
        }
        Ok(words)
    }

    /// What follows `!kind` on a function or a global. Absent if it is inert.
    pub(super) fn attached(&mut self, kind: Token<'a>) -> Parsed<Option<Attribute>> {
        let (name, start) = (kind.name(), self.cursor.offset());
        self.skip_metadata()?;
        if name.parse().is_ok_and(|kind: Metadata| kind.role() == Role::Inert) {
            return Ok(None);
        }
        let fingerprint = self.fingerprint(self.cursor.span_from(start), &|_| false)?;
        let is_absolute = name == Attr::AbsoluteSymbol.spelling();
        Ok(Some(Attribute {
            kind: if is_absolute { Attr::AbsoluteSymbol } else { Attr::Attached },
            name: self.intern(kind.text),
            argument: AttributeArgument::Integers(vec![fingerprint]),
        }))
    }

    pub(super) fn global(&mut self, token: Token<'a>) -> Parsed<()> {
        let name = self.new_global_name(token)?;
        self.cursor.expect('=')?;
        let mut properties = self.linkage()?;
        let address_space = address_space(&mut self.cursor)?.unwrap_or_default();
        properties.extend(self.linkage()?);
        let Some(kind @ ("global" | "constant" | "alias" | "ifunc")) = self.cursor.word() else {
            return Err(self.cursor.expected("`global` or `constant`"));
        };
        self.cursor.advance();
        let mut ty = self.ty()?;
        let mut initializer = None;
        if matches!(kind, "alias" | "ifunc") {
            properties.extend(Attr::find(Syntax::Special, kind).map(|it| self.word_attribute(it)));
            if self.cursor.at('(') {
                self.cursor.skip_group()?;
            }
            self.cursor.expect(',')?;
            // It has no contents of its own, so only what it stands for tells it from another.
            ty = Type::Other(format!("{kind} {:x}", self.aliasee()?).into());
        } else if !properties
            .iter()
            .any(|word| matches!(word.kind, Attr::External | Attr::ExternWeak))
        {
            initializer = Some(self.constant(&ty)?);
        }
        let mut align = None;
        while self.cursor.eat(',') {
            if self.cursor.eat_word("align") {
                align = Some(alignment(&mut self.cursor)?);
            } else if let Some(kind) = self.cursor.eat_kind(TokenKind::Metadata) {
                properties.extend(self.attached(kind)?);
            } else {
                properties.push(self.placement()?);
            }
        }
        properties.extend(self.attributes()?.0);
        let properties = Attributes(properties);
        let (constant, span) = (kind == "constant", self.cursor.span_from(token.span.start));
        let global = Global { ty, initializer, constant, align, address_space, properties, span };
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
    pub(super) fn placement(&mut self) -> Parsed<Attribute> {
        let name = self.cursor.expect_kind(TokenKind::Word, "a property such as `align`")?.text;
        let mut text = "";
        if self.cursor.at('(') {
            let group = self.cursor.skip_group()?;
            text = self.cursor.text(group);
        }
        text = self.cursor.eat_kind(TokenKind::String).map_or(text, |string| string.text);
        Ok(Attribute {
            kind: Attr::find(Syntax::Special, name).unwrap_or(Attr::Unknown),
            name: self.intern(name),
            argument: AttributeArgument::Text(text.into()),
        })
    }
}
