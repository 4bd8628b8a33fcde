//! Tests that run the binary as a user would.

mod cli;
mod convert;
mod infer;
mod ledger;
mod opt;
mod report;
mod rewrites;
mod semantics;
mod support;
mod tv;
