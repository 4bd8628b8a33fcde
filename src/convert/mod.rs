//! Turns rules into the `@src` and `@tgt` functions that LLVM's reviewers ask for, and back; and into
//! tests and C++.

mod agreement;
mod body;
mod clauses;
mod conditions;
pub mod cpp;
mod example;
mod generalize;
mod lit_test;
mod lower;
mod proof_file;
mod readings;
pub mod reduce;
mod statement;
mod to_proof;
mod to_rule;

pub use example::{Example, ExampleFunction, Knowledge, Variation};
pub use generalize::{Firing, General, Judge, Strength, generalize, is_unchanged};
pub use lit_test::{LitTest, TestFunction};
pub use proof_file::{Instance, ProofFile, is_excluded};
pub use readings::{name_of_rule, rule_from_pair};
