//! Each method against the evaluator, on seeded random terms.
//!
//! `ALIVE_RS_SOLVER_EFFORT=N` makes each test try N times as many.

mod encodings;
mod methods;
mod random;
mod simplifier;

use super::{Budget, Limit};

fn seeds(count: u64) -> std::ops::Range<u64> {
    let effort = std::env::var("ALIVE_RS_SOLVER_EFFORT").ok().and_then(|text| text.parse().ok());
    0..count * effort.unwrap_or(1)
}

fn plenty() -> Budget {
    Budget::new(Limit::Steps(20_000_000))
}
