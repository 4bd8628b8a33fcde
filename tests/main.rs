//! Tests that run the binary as a user would.

mod semantics;
mod support;
