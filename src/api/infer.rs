//! Proposes proved changes to rules: repairs of refuted ones, and improvements of proved ones.

use std::time::{Duration, Instant};

use super::Host;
use super::rules::Selected;
use crate::report::Entry;
use crate::verify::{Options, Outcome, Verdict, Wanted, improve_rule, repair_rule};

/// `timeout` is for each rule, its own proof included.
pub fn run(rules: &[Selected], options: &Options, timeout: Duration, host: Host) -> Vec<Entry> {
    host.check_all(rules, Selected::subject, |rule, subject| {
        let started = Instant::now();
        let outcome = rule.verify(options);
        let time = timeout.saturating_sub(started.elapsed());
        let repairs = match &outcome {
            Outcome { counterexample: Some(example), .. } => {
                repair_rule(rule.text(), example, options, time, Wanted::Several)
            }
            Outcome { verdict: Verdict::Proved, coverage: Some(coverage), .. } => {
                improve_rule(rule.text(), coverage, options, time)
            }
            _ => Vec::new(),
        };
        Entry { repairs: Some(repairs), ..Entry::new(subject, outcome) }
    })
}
