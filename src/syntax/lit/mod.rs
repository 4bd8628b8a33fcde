//! LLVM's lit tests: what a RUN line runs, and the module that its CHECK lines expect.
//!
//! The checks of one RUN line go through these steps:
//!
//! 1. `directive.rs` finds the lines with its prefixes.
//! 2. `pattern.rs` gives each FileCheck variable a stand-in that LLVM's lexer reads.
//! 3. `outline.rs` sorts the lines into functions and definitions.
//! 4. `function.rs` writes each function, with `header.rs`, `annotations.rs` and `names.rs`.
//! 5. `attempt.rs` puts them into the input in place of the old ones, and `output.rs` parses that.
//! 6. `complete.rs` adds the declarations and attributes that the text lacks.
//!
//! No step fills a gap. What it leaves out or takes from the input, it reports in [`Unshown`].

mod annotations;
mod attempt;
mod complete;
mod directive;
mod function;
mod header;
mod names;
mod outline;
mod output;
mod pattern;
mod run;
mod tokens;

pub use complete::is_in_group;
pub use directive::has_checks;
pub use function::Unshown;
pub use output::{Expectation, Output};
pub use run::{Run, runs};
pub use tokens::compact;
