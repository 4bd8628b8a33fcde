//! Attributes and metadata, as written. The semantics decides which of them mean something.

use std::sync::Arc;

use super::{Bits, Constant, Span, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// A keyword such as `noundef`, or the key of a string attribute without its quotes.
    pub name: Arc<str>,
    pub argument: AttributeArgument,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeArgument {
    None,
    /// `align 4`, `dereferenceable(8)`, `vscale_range(1, 16)`.
    Integers(Vec<u64>),
    /// `byval(i32)`.
    Type(Type),
    /// `range(i8 1, 5)`.
    Range(Bits, Bits),
    /// The text between the parentheses of any other, as in `memory(argmem: read)`.
    Text(Arc<str>),
    /// The value of a string attribute; empty if it has none.
    String(Arc<str>),
}

/// Attribute groups (`#0`) are replaced by their contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub Vec<Attribute>);

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&AttributeArgument> {
        self.0.iter().find(|attribute| &*attribute.name == name).map(|found| &found.argument)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

/// The attributes of a function, or of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SignatureAttributes {
    /// A linkage, a calling convention and a call's `tail` marker are kept here too, as keywords.
    /// So is `...`, with the number of fixed parameters, on a call whose type is variadic.
    pub function: Attributes,
    pub result: Attributes,
    /// One for each parameter or argument.
    pub parameters: Vec<Attributes>,
}

/// Metadata on an instruction, such as `!range !3`.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// Without the `!`.
    pub kind: Arc<str>,
    /// The members of the node, if all are plain constants.
    pub constants: Vec<(Type, Constant)>,
    /// A hash of the node's contents. Zero for `dbg`.
    pub fingerprint: u64,
    /// From the comma to the end of the node.
    pub span: Span,
}
