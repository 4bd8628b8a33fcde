//! Modules: functions, globals and the target that they are for.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{
    AddressSpace, Attr, Attributes, Constant, DataLayout, Diagnostic, Function, Mention, Span, Type,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub ty: Type,
    pub initializer: Option<Constant>,
    pub constant: bool,
    pub align: Option<u64>,
    pub address_space: AddressSpace,
    /// Linkage, section and the like; `alias` or `ifunc` for those.
    pub properties: Attributes,
    pub span: Span,
}

/// The linkages under which another module's definition may be used, and may do anything.
const INTERPOSABLE: [Attr; 5] =
    [Attr::Weak, Attr::LinkOnce, Attr::Common, Attr::Appending, Attr::ExternallyInitialized];
/// The linkages under which another module's definition may be used, made from the same source.
const ONE_OF_SEVERAL: [Attr; 3] = [Attr::WeakOdr, Attr::LinkOnceOdr, Attr::AvailableExternally];

impl Attributes {
    /// Whether no other module can name the global or function that has these properties.
    pub fn has_local_linkage(&self) -> bool {
        self.has_any(&[Attr::Internal, Attr::Private])
    }

    fn has_exact_linkage(&self) -> bool {
        !self.has_any(&INTERPOSABLE) && !self.has_any(&ONE_OF_SEVERAL)
    }
}

impl Global {
    /// Whether its size and contents may be other than this module says.
    pub fn is_replaceable(&self) -> bool {
        self.initializer.is_none() || self.properties.has_any(&INTERPOSABLE)
    }

    /// Whether this very definition is the one that the program uses.
    pub fn is_exact_definition(&self) -> bool {
        self.initializer.is_some() && self.properties.has_exact_linkage()
    }

    /// The alignment that it is sure to have. Where none is stated, LLVM gives its own definitions
    /// the preferred one, and 16 to those of more than 16 bytes.
    pub fn alignment(&self, layout: &DataLayout) -> Option<u64> {
        match self.align {
            None if self.is_exact_definition() && !self.properties.has(Attr::Section) => {
                let least = if layout.bit_size(&self.ty)? > 128 { 16 } else { 1 };
                Some(layout.preferred_alignment(&self.ty)?.max(least))
            }
            stated => stated.or(layout.abi_alignment(&self.ty)),
        }
    }

    /// What it holds whenever a function runs.
    pub fn fixed_contents(&self) -> Option<&Constant> {
        self.initializer.as_ref().filter(|_| self.constant && !self.is_replaceable())
    }
}

impl Function {
    /// Whether this very body is the one that the program runs.
    pub fn is_exact_definition(&self) -> bool {
        !self.is_declaration() && self.attributes.function.has_exact_linkage()
    }

    /// Whether another module's body may run in its place, and do anything.
    pub fn is_interposable(&self) -> bool {
        self.attributes.function.has_any(&INTERPOSABLE)
    }

    /// Whether it has constants beside its code, which can be read through its address.
    pub fn has_data(&self) -> bool {
        self.attributes.function.has_any(&[Attr::Prefix, Attr::Prologue])
    }
}

/// The block that a `blockaddress` constant names by its number.
#[derive(Clone, Debug)]
pub struct BlockAddress {
    pub function: Arc<str>,
    pub number: u32,
    /// The digits.
    pub span: Span,
}

/// What a printer must know to keep the text valid for the LLVM that wrote it.
#[derive(Clone, Debug, Default)]
pub struct ModuleText {
    pub typed_pointers: bool,
    /// The major version of LLVM, where `!llvm.ident` tells it.
    pub producer: Option<u32>,
    /// In the order of the text.
    pub block_addresses: Vec<BlockAddress>,
    /// `uselistorder` directives outside functions.
    pub use_lists: Vec<Span>,
    /// The nodes on instructions that are not defined, or name one that is not. In the order of
    /// the text, and with their `!`.
    pub incomplete_nodes: Vec<Mention>,
}

/// Names are without the `@`, and entries are in the order of the text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub layout: DataLayout,
    /// It has a `target datalayout` that is not empty. Otherwise the layout is that of its triple.
    pub states_layout: bool,
    pub triple: Option<Arc<str>>,
    pub globals: IndexMap<Arc<str>, Global>,
    pub functions: IndexMap<Arc<str>, Function>,
    /// The functions whose bodies have an error. In `functions` they are declarations.
    pub malformed: IndexMap<Arc<str>, Diagnostic>,
    /// Every `@name` that may use its address, in the order of the text.
    pub mentions: Vec<Mention>,
    /// The named types inside constants and types that are kept as text, each with one mention.
    pub types_in_text: IndexMap<Arc<str>, (Type, Span)>,
    /// It has `module asm`, which may name any global.
    pub assembly: Vec<Arc<str>>,
    pub text: ModuleText,
    pub(super) only_loaded: OnceLock<FxHashSet<Arc<str>>>,
}
