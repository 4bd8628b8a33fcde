//! What instructions mean, one file per family.
//!
//! A [`Machine`] executes operations on symbolic values and so builds terms. Proofs, translation
//! validation, constant folding and replay all go through it: on constants, the terms fold.

mod aggregate;
mod cast;
mod constant;
mod float;
mod float_intrinsic;
mod inputs;
mod integer;
mod integer_intrinsic;
mod lanes;
mod machine;
mod pointer;
mod pointer_stub;
pub mod precondition;
mod reads;
mod value;
mod vector;

pub use float::{DenormalMode, Denormals, float_constant, float_value};
pub use inputs::{Input, InputModel, Resolution, UndefModel};
pub use lanes::LaneModel;
pub use machine::{Encoded, Machine, Operation, Run, Side, Unmodelled};
pub use reads::{Origin, Variable};
pub use value::{Scalar, Value};

/// Raise this with every change that could alter a verdict: recorded proofs then go stale.
pub const VERSION: u32 = 1;
