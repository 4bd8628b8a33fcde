//! Checks the semantics and the prover against things that share no code with them: LLVM's tools,
//! and a plain interpreter that tries every input. `docs/trust.md` has the overview.

mod brute_force;
mod conformance;
mod flags;
mod llvm;
mod mutation;
mod random_functions;
mod random_rules;
mod reference;
mod signatures;
mod table;
#[path = "../../tests/tools.rs"]
pub mod tools;
mod values;
mod verdicts;
