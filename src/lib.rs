//! Proves LLVM peephole rewrites and runs the same rules on LLVM IR.

// A module uses only those above it.
mod ir;

mod files;

mod rule;

mod syntax;

mod term;

mod semantics;

mod solve;

mod verify;

mod ledger;

mod analysis;

mod optimize;

mod report;

#[doc(hidden)]
pub mod cli;
