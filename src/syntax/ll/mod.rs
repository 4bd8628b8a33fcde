//! LLVM's textual IR, as LLVM 15 to 22 write it.
//!
//! What is not modelled is kept as an opaque instruction, constant or type. Whatever is modelled
//! is checked as LLVM's verifier would, since the semantics relies on well-formed input.

mod body;
mod call;
mod check;
mod constant;
mod contents;
pub mod entity;
mod fingerprint;
mod float;
mod function;
mod global;
mod index;
mod instruction;
mod locals;
mod metadata;
mod module;
mod parts;
mod signature;
pub mod spelling;
#[cfg(test)]
mod tests;
mod triple;
mod typing;

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::AttributeGrammar;
use super::cursor::{Cursor, MAX_DEPTH, Parsed, Parser, Token};
use super::grammar::Grammar;
use super::lexer::{Dialect, TokenKind};
use crate::ir::{Attributes, Constant, Contents, Diagnostic, Metadata, Module, Span, Type};
use index::{Index, group_number};
use locals::Locals;
pub use locals::number_in;
pub use parts::parse_module_in_parts;

/// How many parts a named type may have once the names in it are replaced by their bodies.
const MAX_TYPE_SIZE: usize = 1 << 18;

/// Reads a module, and stops at the first error.
pub fn parse_module(source: &str) -> Result<Module, Diagnostic> {
    let module = parse_module_recovering(source)?;
    match module.malformed.values().min_by_key(|error| error.span) {
        Some(error) => Err(error.clone()),
        None => Ok(module),
    }
}

/// Reads a module. An error inside a function's body goes to [`Module::malformed`].
pub fn parse_module_recovering(source: &str) -> Result<Module, Diagnostic> {
    let mut parser = ModuleParser::new(source)?;
    while parser.cursor.kind() != TokenKind::End {
        parser.entity()?;
    }
    parser.finish()
}

struct ModuleParser<'a> {
    cursor: Cursor<'a>,
    index: Arc<Index<'a>>,
    module: Module,
    // Definitions are read when they are first mentioned, and then remembered.
    types: FxHashMap<Cow<'a, str>, Type>,
    /// The named types whose definitions are being read.
    open_types: Vec<Type>,
    groups: FxHashMap<&'a str, Attributes>,
    nodes: FxHashMap<&'a str, Vec<(Type, Constant)>>,
    node_fingerprints: FxHashMap<&'a str, u64>,
    /// The nodes that name one that is not defined, even through others.
    incomplete_nodes: FxHashSet<&'a str>,
    /// How often a fingerprint has met one of those, or one that is not defined.
    gaps: usize,
    node_contents: FxHashMap<(Metadata, &'a str), Contents>,
    names: FxHashSet<Arc<str>>,
    /// Mentions of globals that were not defined at the time.
    forward_globals: Vec<(Arc<str>, Span)>,
    /// Where an `@name` is no use of its address: definitions, debug records, `blockaddress`.
    not_mentions: Vec<Span>,
    locals: Locals<'a>,
    /// A hash of the present function's personality, on which exception handling depends.
    personality: u64,
}

impl<'a> ModuleParser<'a> {
    fn new(source: &'a str) -> Parsed<ModuleParser<'a>> {
        if u32::try_from(source.len()).is_err() {
            return Err(Diagnostic::new(Span::default(), "a module must be smaller than 4 GiB"));
        }
        let cursor = Cursor::new(source, Dialect::Module);
        let index = Arc::new(Index::new(&cursor, source));
        Ok(ModuleParser::with_index(cursor, index))
    }

    fn with_index(cursor: Cursor<'a>, index: Arc<Index<'a>>) -> ModuleParser<'a> {
        ModuleParser {
            index,
            cursor,
            module: Module::default(),
            types: FxHashMap::default(),
            open_types: Vec::new(),
            groups: FxHashMap::default(),
            nodes: FxHashMap::default(),
            node_fingerprints: FxHashMap::default(),
            incomplete_nodes: FxHashSet::default(),
            gaps: 0,
            node_contents: FxHashMap::default(),
            names: FxHashSet::default(),
            forward_globals: Vec::new(),
            not_mentions: Vec::new(),
            locals: Locals::default(),
            personality: 0,
        }
    }

    /// Runs `parse` elsewhere in the text, and comes back.
    fn at<T>(&mut self, offset: u32, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let back = self.cursor.clone();
        self.cursor.seek(offset);
        let parsed = parse(self);
        self.cursor = back;
        parsed
    }

    fn intern(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            self.names.insert(name.clone());
            name
        })
    }

    /// What follows `%name =`.
    fn type_definition(&mut self, opaque: Type) -> Parsed<Type> {
        self.cursor.expect_word("type")?;
        if self.cursor.eat_word("opaque") { Ok(opaque) } else { self.ty() }
    }
}

impl<'a> Parser<'a> for ModuleParser<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}

impl<'a> Grammar<'a> for ModuleParser<'a> {
    fn named_type(&mut self, token: Token<'a>) -> Parsed<Type> {
        let error = |message: &str| Diagnostic::new(token.span, message);
        // The byte types of LLVM 23, such as `b8`.
        if token.text.strip_prefix('b').is_some_and(|width| width.parse::<NonZeroU32>().is_ok()) {
            return Ok(Type::Other(token.text.into()));
        }
        if token.kind != TokenKind::Local {
            return Err(error(&format!("expected a type, found `{}`", token.text)));
        }
        let name = token.name();
        if let Some(ty) = self.types.get(&name) {
            return Ok(ty.clone());
        }
        let Some(&offset) = self.index.types.get(&name) else {
            return Err(error(&format!("expected a type, and `%{name}` is not defined as one")));
        };
        // A type may refer to itself only behind a typed pointer, where its body does not matter.
        let opaque = Type::Other(format!("%{name}").into());
        if self.cursor.at('*') || self.open_types.contains(&opaque) {
            return Ok(opaque);
        }
        self.open_types.push(opaque.clone());
        let ty = self.at(offset, |parser| parser.type_definition(opaque.clone()));
        self.open_types.pop();
        let ty = bounded(ty?).ok_or_else(|| error("this type is too large or nests too deeply"))?;
        if ty != opaque && ty.contains(&|part| *part == opaque) {
            return Err(error("this type contains itself"));
        }
        if !ty.contains(&|part| matches!(part, Type::Other(_)) && self.open_types.contains(part)) {
            self.types.insert(name, ty.clone());
        }
        Ok(ty)
    }

    fn kept_as_text(&mut self, text: Span) -> Parsed<()> {
        self.at(text.start, |parser| {
            while parser.cursor.offset() < text.end {
                let token = parser.cursor.advance();
                if token.kind == TokenKind::Local && parser.index.types.contains_key(&token.name())
                {
                    let (name, ty) = (parser.intern(&token.name()), parser.named_type(token)?);
                    parser.module.types_in_text.entry(name).or_insert((ty, token.span));
                }
            }
            Ok(())
        })
    }

    fn typed_pointer(&mut self) {
        self.module.text.typed_pointers = true;
    }
}

impl<'a> AttributeGrammar<'a> for ModuleParser<'a> {
    fn attribute_group(&mut self, token: Token<'a>) -> Parsed<Attributes> {
        let number = group_number(token);
        if let Some(group) = self.groups.get(number) {
            return Ok(group.clone());
        }
        // LLVM reads a group that is not defined as empty, and reduced test cases rely on it.
        let Some(&offset) = self.index.groups.get(number) else {
            return Ok(Attributes::default());
        };
        let group = self.at(offset, Self::group_definition)?;
        self.groups.insert(number, group.clone());
        Ok(group)
    }
}

/// The type, if it is small enough to walk. A huge struct of equal structs is taken for the array
/// with the same layout.
fn bounded(ty: Type) -> Option<Type> {
    if fits(&ty, MAX_DEPTH, &mut { MAX_TYPE_SIZE }) {
        return Some(ty);
    }
    let Type::Struct { packed: false, fields } = ty else { return None };
    let first = fields.first()?;
    let mut innermost = first;
    while let Type::Array(_, element) = innermost {
        innermost = element;
    }
    let array = Type::Array(fields.len() as u64, Arc::new(first.clone()));
    let uniform = matches!(innermost, Type::Struct { packed: false, .. })
        && fields.iter().all(|field| field == first);
    (uniform && fits(&array, MAX_DEPTH, &mut { MAX_TYPE_SIZE })).then_some(array)
}

fn fits(ty: &Type, depth: u32, budget: &mut usize) -> bool {
    if depth == 0 || *budget == 0 {
        return false;
    }
    *budget -= 1;
    match ty {
        Type::Array(_, element) => fits(element, depth - 1, budget),
        Type::Struct { fields, .. } => fields.iter().all(|field| fits(field, depth - 1, budget)),
        _ => true,
    }
}
