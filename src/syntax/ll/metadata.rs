//! Metadata: attachments, debug records, and the producer's version.

use rustc_hash::FxHashSet;

use super::ModuleParser;
use super::entity::is_numbered;
use super::fingerprint::{DEBUG_INFORMATION, EMPTY_NODE};
use crate::ir::{
    Attachment, CastOp, Constant, Contents, Diagnostic, Effect, Function, Mention, Metadata, Op,
    Role, Span, Type, ValueRef,
};
use crate::syntax::cursor::{Parsed, Parser};
use crate::syntax::lexer::TokenKind;

/// The first release of Rust with each version of LLVM from 15 on.
const RUST_RELEASES: [u32; 8] = [65, 70, 73, 78, 82, 87, 91, 95];

/// What is wrong with an attachment that would promise more here than it does to LLVM.
fn fault(attachment: &Attachment, op: &Op, earlier: &[Attachment]) -> Option<&'static str> {
    use Metadata::*;
    let is_in_place = match (attachment.kind, op) {
        (_, Op::Load(_)) | (Range, Op::Call(_) | Op::Intrinsic(_) | Op::Opaque(_)) => true,
        (Dereferenceable | DereferenceableOrNull, _) => *op == Op::Cast(CastOp::IntToPtr),
        (kind, _) => !matches!(kind, Range | NonNull | Align),
    };
    let is_empty = |bounds: &[(Type, Constant)]| bounds[0] == bounds[1];
    if !is_in_place {
        Some("cannot be on this instruction")
    } else if earlier.iter().any(|other| other.name == attachment.name) {
        Some("is on this instruction twice")
    } else if attachment.kind == Range && attachment.constants.chunks_exact(2).any(is_empty) {
        Some("has two equal bounds")
    } else {
        None
    }
}

/// Makes an attachment whose node is not defined in full stand for whatever that could say.
fn leave_open(attachment: &mut Attachment) {
    match attachment.kind {
        Metadata::Tbaa => attachment.contents = Contents::MaybeConstant { beside_calls: false },
        kind if kind.role() == Role::Checked && !kind.has_empty_node() => {
            attachment.kind = Metadata::Unknown;
        }
        // The others are known by their fingerprints alone.
        _ => {}
    }
}

/// A `!tbaa` tag with which the function writes is not one of constant memory.
pub(super) fn settle_open_tags(function: &mut Function) {
    let is_open = |it: &Attachment| matches!(it.contents, Contents::MaybeConstant { .. });
    let stores = function.instructions.iter().filter(|it| matches!(it.op, Op::Store(_)));
    let tags = stores.flat_map(|it| &it.metadata).filter(|it| is_open(it));
    let written: FxHashSet<u64> = tags.map(|it| it.fingerprint).collect();
    let beside_calls = function.instructions.iter().any(|it| it.op.effect() == Effect::Anything);
    let tags = function.instructions.iter_mut().flat_map(|it| &mut it.metadata);
    for tag in tags.filter(|it| is_open(it)) {
        tag.contents = match written.contains(&tag.fingerprint) {
            true => Contents::Opaque,
            false => Contents::MaybeConstant { beside_calls },
        };
    }
}

impl ModuleParser<'_> {
    /// `!3`, `!"text"`, `!{...}` or `!DIExpression(...)`.
    pub(super) fn skip_metadata(&mut self) -> Parsed<()> {
        if self.cursor.eat_kind(TokenKind::Metadata).is_none() {
            if self.cursor.at_word("metadata") {
                let message = "this is the syntax of LLVM 3.5 and older; leave out `metadata`";
                return Err(self.cursor.error(message));
            }
            if !self.cursor.eat('!') {
                return Err(self.cursor.expected("metadata"));
            }
            if !self.cursor.at('{') {
                return self.cursor.string().map(drop);
            }
        } else if !self.cursor.at('(') {
            return Ok(());
        }
        self.cursor.skip_group().map(drop)
    }

    /// The `, !kind !node` pairs at the end of an instruction.
    pub(super) fn attachments(&mut self, op: &Op) -> Parsed<Vec<Attachment>> {
        let mut attachments = Vec::new();
        while self.cursor.at(',') {
            let start = self.cursor.advance().span.start;
            let name = self.cursor.expect_kind(TokenKind::Metadata, "metadata")?.name();
            let kind = name.parse().unwrap_or(Metadata::Unknown);
            let mut constants =
                if kind == Metadata::Debug { Vec::new() } else { self.node_constants()? };
            if kind == Metadata::Tbaa && constants.len() > 1 && !self.is_plain_tag() {
                // The size, which stands where a plain tag has its flag for constant memory.
                constants.remove(1);
            }
            let node = self.cursor.offset();
            self.skip_metadata()?;
            let node = self.cursor.span_from(node);
            let (written, gaps) = (self.cursor.text(node), self.gaps);
            let is_missing = is_numbered(written) && !self.index.nodes.contains_key(written);
            let fingerprint = match kind {
                Metadata::Debug => DEBUG_INFORMATION,
                _ if kind.has_empty_node() && (is_missing || self.is_empty(node)) => EMPTY_NODE,
                Metadata::Loop => self.loop_fingerprint(node)?,
                _ => self.fingerprint(node, &|_| false)?,
            };
            let contents = self.contents(kind, node);
            let (name, span) = (self.intern(&name), self.cursor.span_from(start));
            let mut attachment = Attachment { kind, name, constants, contents, fingerprint, span };
            if let Some(fault) = fault(&attachment, op, &attachments) {
                return Err(Diagnostic::new(span, format!("`!{}` {fault}", attachment.name)));
            }
            if is_missing || self.gaps != gaps {
                let name = self.intern(written);
                self.module.text.incomplete_nodes.push(Mention { name, span: node });
                leave_open(&mut attachment);
            }
            attachments.reserve_exact(1);
            attachments.push(attachment);
        }
        Ok(attachments)
    }

    fn is_empty(&self, node: Span) -> bool {
        let mut cursor = self.cursor.clone();
        cursor.seek(self.index.nodes.get(cursor.text(node)).copied().unwrap_or(node.start));
        cursor.eat('!') && cursor.eat('{') && cursor.at('}')
    }

    /// Whether the `!tbaa` tag that comes next has the Language Reference's format, in which a type
    /// begins with its name. In the newer one it begins with its parent. The cursor stays.
    fn is_plain_tag(&mut self) -> bool {
        let first_member = |parser: &mut Self| {
            let named = parser.index.nodes.get(parser.cursor.peek().text).copied();
            let start = named.unwrap_or(parser.cursor.offset());
            parser.at(start, |parser| {
                parser.cursor.eat_word("distinct");
                parser.cursor.expect('!')?;
                parser.cursor.expect('{').map(|_| parser.cursor.offset())
            })
        };
        let name = first_member(self).and_then(|base_type| self.at(base_type, first_member));
        let is_string = |parser: &mut Self| Ok(parser.cursor.eat('!') && !parser.cursor.at('{'));
        name.and_then(|name| self.at(name, is_string)).unwrap_or(false)
    }

    /// The members of the node that comes next that are constants. The cursor stays.
    fn node_constants(&mut self) -> Parsed<Vec<(Type, Constant)>> {
        let token = self.cursor.peek();
        if token.kind != TokenKind::Metadata {
            return self.at(token.span.start, Self::tuple_constants);
        }
        if let Some(constants) = self.nodes.get(token.text) {
            return Ok(constants.clone());
        }
        let constants = match self.index.nodes.get(token.text) {
            Some(&offset) => self.at(offset, Self::tuple_constants)?,
            None if self.cursor.peek_second().kind == TokenKind::Punct('(') => Vec::new(),
            None if is_numbered(token.text) => Vec::new(),
            None => {
                return Err(Diagnostic::new(
                    token.span,
                    format!("`{}` is not defined", token.text),
                ));
            }
        };
        self.nodes.insert(token.text, constants.clone());
        Ok(constants)
    }

    fn tuple_constants(&mut self) -> Parsed<Vec<(Type, Constant)>> {
        self.cursor.eat_word("distinct");
        if !(self.cursor.eat('!') && self.cursor.eat('{')) {
            return Ok(Vec::new());
        }
        let members = self.list('}', |parser| {
            if parser.at_metadata() {
                return parser.skip_metadata().map(|()| None);
            }
            if parser.cursor.eat_word("null") {
                return Ok(None);
            }
            let ty = parser.value_type()?.0;
            Ok(Some((ty.clone(), parser.constant(&ty)?)))
        })?;
        Ok(members.into_iter().flatten().collect())
    }

    fn at_metadata(&self) -> bool {
        self.cursor.kind() == TokenKind::Metadata || self.cursor.at('!')
    }

    /// `#dbg_value(...)` and its like.
    pub(super) fn debug_record(&mut self) -> Parsed<()> {
        if !self.cursor.peek().text.starts_with("#dbg_") {
            return Err(self.cursor.expected("an instruction"));
        }
        self.cursor.advance();
        self.cursor.expect('(')?;
        self.list(')', Self::metadata_operand).map(drop)
    }

    /// Metadata that may wrap local values.
    pub(super) fn metadata_operand(&mut self) -> Parsed<()> {
        if self.cursor.eat_text("!DIArgList") {
            self.cursor.expect('(')?;
            self.list(')', Self::wrapped_value).map(drop)
        } else if self.at_metadata() {
            self.skip_metadata()
        } else {
            self.wrapped_value()
        }
    }

    fn wrapped_value(&mut self) -> Parsed<()> {
        let operand = self.typed_operand()?;
        if !matches!(operand.value, ValueRef::Constant(_)) {
            self.locals.text.debug_mentions.push(operand);
        }
        Ok(())
    }

    /// The version of LLVM in the first member of `!llvm.ident`, which comes next.
    pub(super) fn producer(&self) -> Option<u32> {
        let mut cursor = self.cursor.clone();
        (cursor.eat('!') && cursor.eat('{')).then_some(())?;
        cursor.seek(*self.index.nodes.get(cursor.peek().text)?);
        (cursor.eat('!') && cursor.eat('{') && cursor.eat('!')).then_some(())?;
        let ident = cursor.string().ok()?;
        let number = |prefix| ident.split_once(prefix)?.1.split('.').next()?.parse::<u32>().ok();
        number("clang version ").or_else(|| {
            let minor = number("rustc version 1.")?;
            Some(14 + RUST_RELEASES.partition_point(|&first| first <= minor) as u32)
        })
    }
}
