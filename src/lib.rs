//! Proves LLVM peephole rewrites and runs the same rules on LLVM IR.
//!
//! [`verify()`] proves rules, [`validate`] compares two functions, and [`optimize()`] applies the
//! built-in rules to a module. They take text, and do what the commands of the `alive-rs` program do.

#![warn(missing_docs)]
// Much is there for the command line alone.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

// A module uses only those above it; tests/layers.rs checks that.
mod ir;

mod files;

mod rule;

mod syntax;

mod term;

mod semantics;

mod solve;

mod verify;

mod convert;

mod ledger;

mod analysis;

mod optimize;

mod report;

mod api;

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod cli;

#[doc(hidden)]
pub use api::playground::serve as serve_playground;
pub use api::public::*;
pub use verify::Verdict;

#[cfg(test)]
mod crosscheck;
