//! What instructions mean, one file per family.
//!
//! A [`Machine`] executes operations on symbolic values and so builds terms. Proofs, translation
//! validation, constant folding and replay all go through it: on constants, the terms fold.

mod aggregate;
mod call;
mod cast;
mod constant;
mod context;
mod dispatch;
mod float;
mod float_intrinsic;
mod float_terms;
mod function;
mod inputs;
mod integer;
mod integer_intrinsic;
mod intrinsic;
mod lanes;
mod machine;
mod memory;
mod permission;
mod pointer;
pub mod precondition;
mod reads;
mod value;
mod vector;
mod x86;

pub use call::{Aspect, Difference, Position, is_inert, is_library_function};
pub use float::{DenormalMode, Denormals};
pub use float_terms::{float_constant, float_value};
pub use function::{
    Definition, Flow, Survey, constrains_value, is_inert_metadata, is_null_valid,
    returns_without_effect,
};
pub use inputs::{InputModel, Resolution, UndefModel};
pub use lanes::LaneModel;
pub use machine::{Encoded, Machine, Operation, Side, Unmodelled};
pub use pointer::Pointer;
pub use reads::{Origin, Variable};
pub use value::{Scalar, Value};

/// Raise this with every change that could alter a verdict: recorded proofs then go stale.
pub const VERSION: u32 = 2;
