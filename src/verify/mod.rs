//! Does a target refine its source? For rules and for functions.

mod counterexample;
mod outcome;

pub use counterexample::*;
pub use outcome::*;
