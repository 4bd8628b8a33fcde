//! Tests that run the binary as a user would.

mod cli;
mod conversion;
mod convert;
mod differential;
mod execution;
mod fuzz;
mod generalize;
mod infer;
mod layers;
mod ledger;
mod limits;
mod lint;
mod lit;
mod opt;
mod oracle;
mod patch;
mod random_code;
mod reading;
mod report;
mod rewrites;
mod semantics;
mod support;
mod tools;
mod tv;
mod variables;
