//! Modules: functions, globals and the target that they are for.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{AddressSpace, Constant, DataLayout, Diagnostic, Function, Span, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub ty: Type,
    pub initializer: Option<Constant>,
    pub constant: bool,
    pub align: Option<u64>,
    pub address_space: AddressSpace,
    /// Linkage and the other keywords before `global` or `constant`; `alias` or `ifunc` for those.
    pub keywords: Vec<Arc<str>>,
    pub span: Span,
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
}

/// Names are without the `@`, and entries are in the order of the text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub layout: DataLayout,
    pub triple: Option<Arc<str>>,
    pub globals: IndexMap<Arc<str>, Global>,
    pub functions: IndexMap<Arc<str>, Function>,
    /// The functions whose bodies have an error. In `functions` they are declarations.
    pub malformed: IndexMap<Arc<str>, Diagnostic>,
    pub text: ModuleText,
}
