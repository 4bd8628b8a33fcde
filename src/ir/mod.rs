//! LLVM IR as data: types, instructions, functions and modules.

mod attribute;
mod bits;
mod comparison;
mod constant;
mod dominance;
mod flags;
mod float_literal;
mod function;
mod intrinsic;
mod layout;
mod mention;
mod module;
mod op;
mod op_table;
mod row;
mod span;
mod types;
mod width_set;

pub use attribute::*;
pub use bits::*;
pub use comparison::*;
pub use constant::*;
pub use dominance::*;
pub use flags::*;
pub use function::*;
pub use intrinsic::*;
pub use layout::*;
pub use mention::*;
pub use module::*;
pub use op::*;
pub use op_table::Conversion;
pub use row::{Behaviour, Effect, History, Poison, Row, Traps, Version};
pub use span::*;
pub use types::*;
pub use width_set::*;
