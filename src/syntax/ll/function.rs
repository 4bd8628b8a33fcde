//! The header of a function, and recovery from an error in its body.

use super::ModuleParser;
use crate::ir::{
    Attr, Attribute, AttributeArgument, BodyText, Function, Parameter, SignatureAttributes, Span,
    Syntax,
};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Parsed, Parser, Token};
use crate::syntax::grammar::{Grammar, address_space};
use crate::syntax::lexer::TokenKind;

impl<'a> ModuleParser<'a> {
    pub(super) fn function(&mut self, keyword: Token<'a>) -> Parsed<()> {
        self.locals.clear();
        self.personality = 0;
        let mut function = self.header()?;
        if keyword.text == "define" {
            function.attributes.function.0.extend(self.function_attachments()?);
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

    fn function_attachments(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attached = Vec::new();
        while let Some(kind) = self.cursor.eat_kind(TokenKind::Metadata) {
            attached.extend(self.attached(kind)?);
        }
        Ok(attached)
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
        let attached = self.function_attachments()?;
        let linkage = self.linkage()?;
        let mut attributes = self.leading_attributes()?;
        attributes.function.0.extend(linkage.into_iter().chain(attached));
        let result = self.ty()?;
        let name = self.cursor.expect_kind(TokenKind::Global, "the name of a function")?;
        let name = self.new_global_name(name)?;
        let (parameters, variadic) = self.parameters(&mut attributes)?;
        attributes.function.0.extend(self.linkage()?);
        // LLVM prints the layout's own address space for code, which says nothing new.
        if let Some(space) = address_space(&mut self.cursor)?
            && space != self.module.layout.program_space
        {
            let space = AttributeArgument::Integers(vec![space.0.into()]);
            attributes.function.0.push(Attribute::new(Attr::AddressSpace, space));
        }
        loop {
            attributes.function.0.extend(self.attributes()?.0);
            match self.cursor.word().and_then(|word| Attr::find(Syntax::Special, word)) {
                Some(Attr::Section | Attr::Partition | Attr::Comdat | Attr::Gc) => {
                    attributes.function.0.push(self.placement()?);
                }
                Some(kind @ (Attr::Prefix | Attr::Prologue | Attr::Personality)) => {
                    self.cursor.advance();
                    let data = self.typed_constant()?;
                    let fingerprint = self.fingerprint(data.type_span.to(data.span), &|_| false)?;
                    if kind == Attr::Personality {
                        self.personality = fingerprint;
                    }
                    let argument = AttributeArgument::Integers(vec![fingerprint]);
                    attributes.function.0.push(Attribute::new(kind, argument));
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
