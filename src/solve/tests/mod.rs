//! Each method against the evaluator, on seeded random terms.
//!
//! `ci/crosscheck` runs more of them, and others.

mod encodings;
mod expiry;
mod linear;
mod methods;
mod random;
mod simplifier;

use super::{Budget, Limit};
use crate::crosscheck::tools::{effort, seed};

fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = seed().wrapping_mul(1 << 24);
    first..first + count * effort() as u64
}

fn plenty() -> Budget {
    Budget::new(Limit::Steps(20_000_000))
}
