//! Does a target refine its source? For rules and for functions.

mod choices;
mod counterexample;
mod function;
pub mod learn;
mod notation;
mod obligations;
mod outcome;
mod part;
mod reads;
mod refinement;
mod repair;
mod rule;
mod shrink;
mod witness;

pub use counterexample::*;
pub use function::{Unroll, Validation, verify_functions};
pub use obligations::Obligations;
pub use outcome::*;
pub use part::{DifferingPart, Place};
pub use refinement::{Decision, Refinement};
pub use repair::*;
pub use rule::{
    Encoder, Setting, replay_rule, sample, verify_explained, verify_rule, verify_rule_at,
    verify_rule_with, verify_written,
};
pub use witness::{Executed, Witness};
