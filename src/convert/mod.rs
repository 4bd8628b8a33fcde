//! Turns rules into the `@src` and `@tgt` functions that LLVM's reviewers ask for, and back.

mod body;
mod clauses;
mod conditions;
mod lower;
mod statement;
mod to_proof;
mod to_rule;

pub use to_proof::{Instance, ProofFile};
pub use to_rule::rule_from_pair;
