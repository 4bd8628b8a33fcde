//! Limits on work, in time or in steps.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use web_time::Instant;

use super::Stop;
use super::memo::Memo;
use crate::term::{Allowance, Overrun, is_interrupted};

/// How much work one rule or pair may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(Duration),
    /// The answer then does not depend on the speed of the machine. A step is about a microsecond.
    Steps(u64),
    /// Whichever runs out first.
    StepsOrTime(u64, Duration),
}

/// The solvers stop at the deadline. Other work has this much longer, so that what they found in
/// time can still be replayed and reported.
const GRACE: Duration = Duration::from_millis(250);
/// Far more terms than a step can build or visit, and an allowance for encoding, which takes none.
const TERMS_PER_STEP: u64 = 50;
const TERMS_FOR_ENCODING: u64 = 10_000_000;

impl From<Overrun> for Stop {
    fn from(overrun: Overrun) -> Stop {
        match overrun {
            Overrun::Time => Stop::Time,
            Overrun::Work => Stop::Steps,
            Overrun::Size => Stop::Memory,
        }
    }
}

/// What is left of a [`Limit`]. All the queries of one rule or pair draw on it.
#[derive(Clone, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
    /// The value of `spent` at which work stops.
    last_step: Option<u64>,
    spent: Arc<AtomicU64>,
    allowance: Allowance,
    /// What the steps so far have bought, so that nothing is paid for twice.
    memo: Memo,
}

impl Budget {
    pub fn new(limit: Limit) -> Budget {
        let (deadline, last_step, allowance) = match limit {
            Limit::Time(time) => {
                let deadline = Instant::now().checked_add(time);
                (deadline, None, Allowance::until(deadline.and_then(|end| end.checked_add(GRACE))))
            }
            Limit::Steps(steps) => {
                let terms = steps.saturating_mul(TERMS_PER_STEP).saturating_add(TERMS_FOR_ENCODING);
                (None, Some(steps), Allowance::of_work(terms))
            }
            Limit::StepsOrTime(steps, time) => return Budget::new(Limit::Time(time)).capped(steps),
        };
        Budget { deadline, last_step, spent: Arc::default(), allowance, memo: Memo::default() }
    }

    /// For each graph of the rule or pair. A share has that of the whole.
    pub fn allowance(&self) -> &Allowance {
        &self.allowance
    }

    /// A share of what is left, for work that may be given up. What it spends, this one spends.
    pub fn share(&self, fraction: f64) -> Budget {
        let fraction = fraction.clamp(0.0, 1.0);
        let deadline = self.time_left().map(|left| Instant::now() + left.mul_f64(fraction));
        let share = Budget { deadline, ..self.clone() };
        match self.steps_left() {
            Some(left) => share.capped((left as f64 * fraction) as u64),
            None => share,
        }
    }

    /// What is left, but at most `steps`. Attempts are capped in steps even under a limit of time,
    /// so that which method succeeds does not depend on the machine.
    pub fn capped(&self, steps: u64) -> Budget {
        let cap = self.spent().saturating_add(steps);
        Budget { last_step: Some(self.last_step.map_or(cap, |last| last.min(cap))), ..self.clone() }
    }

    pub fn check(&self) -> Result<(), Stop> {
        self.allowance.check()?;
        if self.steps_left() == Some(0) {
            Err(Stop::Steps)
        } else if self.time_left() == Some(Duration::ZERO) {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }

    pub(super) fn spend(&self, steps: usize) -> Result<(), Stop> {
        self.spent.fetch_add(steps as u64, Ordering::Relaxed);
        self.check()
    }

    /// The result of an attempt that may fail, unless this budget itself has run out.
    pub(super) fn optional<T>(&self, attempt: Result<T, Stop>) -> Result<Option<T>, Stop> {
        match attempt {
            Ok(result) => Ok(Some(result)),
            Err(_) => self.check().map(|()| None),
        }
    }

    pub(super) fn memo(&self) -> &Memo {
        &self.memo
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub(super) fn steps_left(&self) -> Option<u64> {
        self.last_step.map(|last| last.saturating_sub(self.spent()))
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| match is_interrupted() {
            true => Duration::ZERO,
            false => deadline.saturating_duration_since(Instant::now()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_spends_from_the_whole() {
        let whole = Budget::new(Limit::Steps(100));
        let half = whole.share(0.5);
        assert_eq!(half.spend(49), Ok(()));
        assert_eq!(half.spend(1), Err(Stop::Steps));
        assert_eq!(whole.steps_left(), Some(50));
        assert_eq!(whole.capped(1000).steps_left(), Some(50));
    }

    #[test]
    fn no_time_is_no_budget() {
        assert_eq!(Budget::new(Limit::Time(Duration::ZERO)).check(), Err(Stop::Time));
        assert_eq!(Budget::new(Limit::Time(Duration::MAX)).share(0.5).check(), Ok(()));
    }
}
