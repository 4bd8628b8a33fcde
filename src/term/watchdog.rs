//! Abandons work on terms that has overrun its limits.
//!
//! The solvers look at their budgets and stop in good order. Encoding, substituting and enumerating
//! do not, and on a large enough input each can take any time. They all build or walk terms, so
//! that is where they are stopped, by unwinding.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

/// Looking at the clock costs as much as building a term or two.
const TERMS_PER_LOOK: u64 = 256;
/// About two gigabytes.
const MAX_GRAPH_SIZE: usize = 16_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    Time,
    Work,
    Size,
}

#[derive(Clone, Copy, Debug)]
pub enum Allowance {
    Until(Instant),
    /// How many terms may be built or visited.
    Work(u64),
}

thread_local! {
    static ALLOWANCE: Cell<Option<Allowance>> = const { Cell::new(None) };
    /// The terms that were built or visited since the last look at the allowance.
    static UNCHECKED: Cell<u64> = const { Cell::new(0) };
}

/// Does `work`, unless it overruns. Whatever it was changing must then be dropped.
pub fn watched<T>(allowance: Allowance, work: impl FnOnce() -> T) -> Result<T, Overrun> {
    let outer = (ALLOWANCE.replace(Some(allowance)), UNCHECKED.replace(0));
    let result = catch_unwind(AssertUnwindSafe(work));
    ALLOWANCE.set(outer.0);
    UNCHECKED.set(outer.1);
    result.map_err(|cause| *cause.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Notes that `count` terms of a graph of this size were built or visited.
pub(super) fn note_work(count: usize, graph_size: usize) {
    let unchecked = UNCHECKED.get() + count as u64;
    if unchecked < TERMS_PER_LOOK {
        return UNCHECKED.set(unchecked);
    }
    UNCHECKED.set(0);
    let overrun = match ALLOWANCE.get() {
        None => return,
        Some(_) if graph_size > MAX_GRAPH_SIZE => Overrun::Size,
        Some(Allowance::Until(deadline)) if Instant::now() < deadline => return,
        Some(Allowance::Until(_)) => Overrun::Time,
        Some(Allowance::Work(left)) => match left.checked_sub(unchecked) {
            Some(left) => return ALLOWANCE.set(Some(Allowance::Work(left))),
            None => Overrun::Work,
        },
    };
    resume_unwind(Box::new(overrun))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{Sort, Terms};

    fn build_for_ever() {
        let mut terms = Terms::default();
        let mut product = terms.var("x", Sort::bits(8));
        loop {
            product = terms.udiv(product, product);
        }
    }

    #[test]
    fn endless_work_is_abandoned() {
        assert_eq!(watched(Allowance::Work(1000), build_for_ever), Err(Overrun::Work));
        assert_eq!(watched(Allowance::Until(Instant::now()), build_for_ever), Err(Overrun::Time));
        let huge = || note_work(1000, MAX_GRAPH_SIZE + 1);
        assert_eq!(watched(Allowance::Work(u64::MAX), huge), Err(Overrun::Size));
        huge();
    }

    #[test]
    #[should_panic(expected = "a real fault")]
    fn a_panic_is_no_overrun() {
        _ = watched(Allowance::Work(0), || panic!("a real fault"));
    }
}
