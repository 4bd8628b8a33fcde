//! Pairs with loops.
//!
//! A loop is generated and changed as a `sketch`, which has variables in place of phis, so that a
//! change is a matter of moving lines. `lower` makes a module of it, and only that is printed and
//! run: a mistake here gives another pair, and no wrong finding.
//!
//! | Part | Modules |
//! |---|---|
//! | sources | `sketch`, `lower`, `generate` |
//! | what loop passes do, done blindly | `mutate`, `counter` |
//! | what LLVM's own passes do | `passes`, `read` |

mod counter;
mod generate;
mod lower;
mod mutate;
mod passes;
mod read;
mod sketch;
#[cfg(test)]
mod tests;
