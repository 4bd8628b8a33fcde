//! Checks that each target function refines its source.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use web_time::Instant;

use super::input::missing_metadata;
use super::pairs::{Pair, Search};
use super::sources::Sources;
use super::{Host, MAX_TIMEOUT, Result, Shard};
use crate::ir::Diagnostic;
use crate::report::{Entry, Problem, Subject};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::verify::{
    Options, Outcome, Repair, Unroll, Validation, Verdict, repair_pair, verify_functions,
};

/// Of more refuted pairs than these, the rest get no search for a repair.
const MAX_REPAIRED: usize = 20;

pub struct Settings<'a> {
    pub search: Search<'a>,
    /// Check each step of the pipeline; or, without one, of the dumps that the files are.
    pub each_pass: bool,
    pub shard: Option<Shard>,
    pub options: &'a Options,
    pub unroll: Unroll,
    /// Also check that each source refines its target.
    pub bidirectional: bool,
}

pub struct Findings {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    pub first_refuted: Option<Pair>,
}

pub fn run(paths: &[PathBuf], settings: &Settings, host: Host) -> Result<Findings> {
    let mut sources = Sources::open(paths, settings.search, settings.each_pass, host)?;
    let mut is_in_shard = Shard::sieve(settings.shard);
    let batches = sources.by_ref().map(|mut pairs| {
        pairs.retain(|_| is_in_shard());
        if settings.bidirectional {
            pairs = pairs.iter().flat_map(|pair| [pair.clone(), pair.reversed()]).collect();
        }
        pairs
    });
    let first_refuted = Mutex::new(None::<(usize, Pair)>);
    let searches = AtomicUsize::new(0);
    let decided = host.check_batches(batches, Pair::subject, |position, pair, subject| {
        let started = Instant::now();
        let mut entry = pair.check(subject, settings.options, settings.unroll);
        if entry.outcome.verdict == Verdict::Refuted
            && searches.fetch_add(1, Ordering::Relaxed) < MAX_REPAIRED
        {
            entry.repairs =
                pair.repair(settings.options, settings.unroll, started).map(|it| vec![it]);
        }
        if let (Verdict::Refuted, Ok(mut first)) = (entry.outcome.verdict, first_refuted.lock())
            && first.as_ref().is_none_or(|(earliest, _)| position < *earliest)
        {
            *first = Some((position, pair.clone()));
        }
        // Each step has a module of its own, and there may be thousands.
        if pair.step.is_some() { entry.trimmed() } else { entry }
    });
    Ok(Findings {
        problems: sources.conclude(paths, decided.len())?,
        entries: decided.into_values().collect(),
        first_refuted: first_refuted.into_inner().ok().flatten().map(|(_, pair)| pair),
    })
}

/// The result for one pair, as the source and the target.
pub(super) fn check_pair(
    [source, target]: [Definition; 2],
    subject: Subject,
    options: &Options,
    unroll: Unroll,
) -> Entry {
    let Validation { mut outcome, reason_in_target } =
        verify_functions(source, target, options, unroll);
    let missing = missing_metadata([source, target].map(|it| (it.module, it.function)));
    outcome.warnings.extend(missing.map(|message| Diagnostic::new(subject.span, message)));
    Entry { reason_in_target, ..Entry::new(subject, outcome) }
}

impl Pair {
    pub(super) fn check(&self, subject: Subject, options: &Options, unroll: Unroll) -> Entry {
        let entry = self.validate(subject, options, unroll);
        match &self.step {
            Some(step) => step.judge(entry),
            None => entry,
        }
    }

    fn validate(&self, subject: Subject, options: &Options, unroll: Unroll) -> Entry {
        for ((input, function), reason_in_target) in self.sides().into_iter().zip([false, true]) {
            if let Some(error) = input.module.malformed.get(&function.name) {
                let outcome = Outcome::because(Verdict::Error, error.clone());
                return Entry { reason_in_target, ..Entry::new(subject, outcome) };
            }
        }
        check_pair(self.definitions(), subject, options, self.bounds(unroll))
    }

    fn bounds(&self, unroll: Unroll) -> Unroll {
        match self.is_reversed {
            false => unroll,
            true => Unroll { source: unroll.target, target: unroll.source },
        }
    }

    /// Within the time that the check, which began at `started`, has left.
    pub(super) fn repair(
        &self,
        options: &Options,
        unroll: Unroll,
        started: Instant,
    ) -> Option<Repair> {
        if self.step.as_ref().is_some_and(|step| !step.can_prove()) {
            return None;
        }
        let time = match options.limit {
            Limit::Time(time) | Limit::StepsOrTime(_, time) => {
                time.checked_sub(started.elapsed())?
            }
            Limit::Steps(_) => MAX_TIMEOUT,
        };
        let sides = self.sides().map(|(input, function)| (input.file.text(), function));
        repair_pair(sides, options, self.bounds(unroll), time)
    }
}
