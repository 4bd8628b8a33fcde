//! A limit on the work that goes into terms.
//!
//! The solvers count their own steps. Encoding, substituting and enumerating do not, and on a large
//! enough input each can take any time. They all build or walk terms, so the graph counts for them,
//! and their loops ask [`Terms::check`](super::Terms::check) whether to go on.
//!
//! An overrun never changes a term: every operation on the graph still finishes, and is right. It
//! also lasts, so whoever draws a conclusion can tell that some loop may have ended early.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use web_time::Instant;

use super::is_interrupted;

/// Looking at the clock costs as much as building a term or two.
const TERMS_PER_LOOK: u64 = 256;
/// About two gigabytes.
const MAX_GRAPH_SIZE: usize = 16_000_000;

/// Which limit was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    Time,
    Work,
    Size,
}

/// Clones draw on the same allowance. They are for one thread at a time.
#[derive(Clone, Debug)]
pub struct Allowance(Arc<Meter>);

#[derive(Debug)]
struct Meter {
    deadline: Option<Instant>,
    most_work: u64,
    /// How many terms were built or visited.
    work: AtomicU64,
    overrun: OnceLock<Overrun>,
}

impl Allowance {
    /// Lasts until the deadline, if there is one.
    pub fn until(deadline: Option<Instant>) -> Allowance {
        Allowance::new(deadline, u64::MAX)
    }

    /// Lasts until this many terms were built or visited.
    pub fn of_work(terms: u64) -> Allowance {
        Allowance::new(None, terms)
    }

    fn new(deadline: Option<Instant>, most_work: u64) -> Allowance {
        let (work, overrun) = Default::default();
        Allowance(Arc::new(Meter { deadline, most_work, work, overrun }))
    }

    /// Once this fails, it always does.
    pub fn check(&self) -> Result<(), Overrun> {
        self.0.overrun.get().map_or(Ok(()), |&overrun| Err(overrun))
    }

    /// How many terms have been built or visited.
    pub fn work(&self) -> u64 {
        self.0.work.load(Ordering::Relaxed)
    }

    /// Notes that `count` terms of a graph of this size were built or visited.
    pub(super) fn spend(&self, count: usize, graph_size: usize) {
        let meter = &*self.0;
        let before = meter.work.load(Ordering::Relaxed);
        let work = before.saturating_add(count as u64);
        meter.work.store(work, Ordering::Relaxed);
        let is_time_to_look = before / TERMS_PER_LOOK != work / TERMS_PER_LOOK;
        let overrun = if graph_size > MAX_GRAPH_SIZE {
            Overrun::Size
        } else if work > meter.most_work {
            Overrun::Work
        } else if is_time_to_look && meter.deadline.is_some_and(has_passed) {
            Overrun::Time
        } else {
            return;
        };
        meter.overrun.get_or_init(|| overrun);
    }
}

fn has_passed(deadline: Instant) -> bool {
    is_interrupted() || Instant::now() >= deadline
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{Sort, Terms};

    fn build_until_stopped(allowance: Allowance) -> Overrun {
        let mut terms = Terms::default();
        terms.limit(&allowance);
        let mut quotient = terms.var("x", Sort::bits(8));
        loop {
            quotient = terms.udiv(quotient, quotient);
            if let Err(overrun) = terms.check() {
                return overrun;
            }
        }
    }

    #[test]
    fn each_limit_is_told_apart() {
        assert_eq!(build_until_stopped(Allowance::of_work(1000)), Overrun::Work);
        assert_eq!(build_until_stopped(Allowance::until(Some(Instant::now()))), Overrun::Time);
        let endless = Allowance::until(None);
        endless.spend(1, MAX_GRAPH_SIZE + 1);
        endless.spend(1, 1);
        assert_eq!(endless.check(), Err(Overrun::Size));
    }

    #[test]
    fn an_overrun_changes_no_term() {
        let mut terms = Terms::default();
        let x = terms.var("x", Sort::bits(8));
        let sum = terms.add(x, x);
        terms.limit(&Allowance::of_work(0));
        assert_eq!(terms.cone(&[sum]).last(), Some(&sum));
        assert_eq!(terms.check(), Err(Overrun::Work));
        let [three, six] = [3, 6].map(|value| terms.int_like(x, value));
        assert_eq!(terms.substitute(&[sum], &[(x, three)].into_iter().collect()), [six]);
    }
}
