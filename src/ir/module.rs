//! Modules: functions, globals and the target that they are for.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{AddressSpace, Constant, DataLayout, Function, Span, Type};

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

/// Names are without the `@`, and entries are in the order of the text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub layout: DataLayout,
    pub triple: Option<Arc<str>>,
    pub globals: IndexMap<Arc<str>, Global>,
    pub functions: IndexMap<Arc<str>, Function>,
}
