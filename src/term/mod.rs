//! A hash-consed graph of Boolean and bit-vector terms, whose widths may be free.
//!
//! The semantics builds terms and the solvers decide them. A float is the bit-vector of its encoding.

mod allowance;
mod build;
mod evaluate;
mod float;
mod graph;
mod interrupt;
mod known;
mod op;
mod simplify;

pub use allowance::{Allowance, Overrun};
pub(crate) use build::term;
pub use evaluate::*;
pub use float::*;
pub use graph::*;
pub use interrupt::*;
pub use op::*;
