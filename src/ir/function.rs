//! Functions. Every part keeps its place in the text, so that a printer can copy what did not change.

use std::ops::Range;
use std::sync::Arc;

use super::{
    Attachment, Attr, Constant, Contents, Flags, Metadata, Op, SignatureAttributes, Span, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValueRef {
    Parameter(u32),
    Instruction(InstId),
    Constant(Constant),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: Type,
    pub value: ValueRef,
    /// The value alone, without its type.
    pub span: Span,
    /// Where its type is written, which tells typed pointers and named structs apart. Empty if it
    /// is not written, as for a callee.
    pub type_span: Span,
}

/// An operand bundle, such as `["align"(ptr %p, i64 8)]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub tag: Arc<str>,
    /// Positions in the instruction's operands; they follow those of the call itself.
    pub operands: Range<usize>,
}

/// What only a call has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallSite {
    pub attributes: SignatureAttributes,
    pub bundles: Vec<Bundle>,
}

impl CallSite {
    /// Whether it has no attribute and no bundle.
    pub fn is_plain(&self) -> bool {
        self.bundles.is_empty() && self.attributes.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// Without the `%`; a value that has only a number has that number. Absent for `void`.
    pub name: Option<Arc<str>>,
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: Vec<Operand>,
    /// The successors of a terminator, or the incoming blocks of a phi.
    pub blocks: Vec<BlockId>,
    pub call: Option<Box<CallSite>>,
    pub metadata: Vec<Attachment>,
    /// For an opaque or atomic instruction, a hash of its text without local values and labels.
    pub fingerprint: u64,
    pub span: Span,
}

impl Instruction {
    /// Whether it has attributes or metadata that could bear on its value.
    pub fn is_annotated(&self) -> bool {
        let has_attributes = self.call.as_ref().is_some_and(|call| {
            let mut sets = call.attributes.parameters.iter().chain([&call.attributes.result]);
            let mut own = call.attributes.function.0.iter();
            sets.any(|set| !set.0.is_empty())
                || own.any(|attribute| !matches!(attribute.kind, Attr::Tail | Attr::NoUnwind))
        });
        has_attributes || self.metadata.iter().any(|attachment| attachment.kind != Metadata::Debug)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: Arc<str>,
    /// Ends with the terminator. Debug records and calls of `llvm.dbg.*` are not instructions.
    pub instructions: Vec<InstId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Arc<str>,
    pub ty: Type,
}

/// What a printer must keep right in the text of a body when instructions come and go.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodyText {
    /// The digits of each definition and mention of a numbered value or block, in order.
    pub numbers: Vec<(Span, u32)>,
    /// The local values that debug records and other metadata mention, in order. They are not uses.
    pub debug_mentions: Vec<Operand>,
    /// `uselistorder` directives.
    pub use_lists: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Without the `@`.
    pub name: Arc<str>,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub attributes: SignatureAttributes,
    /// The entry block comes first. A declaration has none.
    pub blocks: Vec<Block>,
    /// Indexed by [`InstId`], in the order of the text.
    pub instructions: Vec<Instruction>,
    pub text: BodyText,
    pub span: Span,
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn instruction(&self, id: InstId) -> &Instruction {
        &self.instructions[id.0 as usize]
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }

    /// Whether the jump that ends a block has `llvm.loop.mustprogress`.
    pub fn must_progress_at(&self, block: BlockId) -> bool {
        let last = self.block(block).instructions.last();
        let mut metadata = last.iter().flat_map(|&&id| &self.instruction(id).metadata);
        metadata.any(|it| matches!(it.contents, Contents::Loop { must_progress: true, .. }))
    }

    pub fn successors(&self, id: BlockId) -> &[BlockId] {
        let terminator = self.block(id).instructions.last();
        terminator.map_or(&[], |&last| &self.instruction(last).blocks)
    }
}
