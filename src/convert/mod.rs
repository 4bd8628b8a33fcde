//! Turns rules into the `@src` and `@tgt` functions that LLVM's reviewers ask for, and back.

mod body;
mod clauses;
mod conditions;
mod lower;
mod readings;
mod statement;
mod to_proof;
mod to_rule;

pub use readings::rule_from_pair;
pub use to_proof::{Instance, ProofFile, is_excluded};
