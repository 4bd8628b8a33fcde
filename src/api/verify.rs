//! Proves rules, and keeps their ledger.

use std::path::Path;
use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use super::proofs::{Proofs, Results};
use super::rules::{RuleSet, Selected};
use super::{Host, Result};
use crate::report::{Entry, Problem, Status, Subject};
use crate::solve::Limit;
use crate::term::uninterrupted;
use crate::verify::{Options, Wanted, repair_rule, verify_explained};

/// How long a repair is looked for beside a counterexample. `infer` looks for longer.
const QUICK_REPAIR: Duration = Duration::from_millis(500);

pub struct Settings<'a> {
    pub options: &'a Options,
    pub ledger: Option<LedgerUse<'a>>,
    pub repairs: Repairs,
}

#[derive(Clone, Copy)]
pub enum LedgerUse<'a> {
    /// Reuses the proofs in this folder and in those to merge, and records the results in it.
    Record { folder: &'a Path, merge: &'a [PathBuf] },
    /// Proves afresh, and compares the results with this folder.
    Check { folder: &'a Path },
}

/// Which counterexamples get a quick search for a repair.
#[derive(Clone, Copy)]
pub enum Repairs {
    None,
    Unexpected,
    All,
}

pub struct Verified {
    pub entries: Vec<Entry>,
    /// How the ledger differs, or why it could not be written. Neither costs the results.
    pub ledger_problems: Vec<Problem>,
}

/// Proves `rules`, which were selected from `set`.
pub fn run(set: &RuleSet, rules: &[Selected], settings: &Settings, host: Host) -> Result<Verified> {
    let options = settings.options;
    let proofs = match settings.ledger {
        None => None,
        Some(LedgerUse::Check { folder }) => Some(Proofs::new(folder, set, options, host)?),
        Some(LedgerUse::Record { folder, merge }) => {
            let mut proofs = Proofs::new(folder, set, options, host)?;
            proofs.require_own_folder()?;
            proofs.load(merge)?;
            Some(proofs)
        }
    };

    // A recorded proof has no scripts to emit.
    let reusable = proofs.as_ref().filter(|_| !options.emit_smt);
    let batch = std::iter::once(rules.to_vec());
    let decided = host.check_batches(batch, Selected::subject, |_, rule, subject| {
        match reusable.and_then(|proofs| proofs.reuse(rule)) {
            Some(outcome) => Entry { reused: true, ..Entry::new(subject, outcome) },
            None => check(rule, subject, settings),
        }
    });

    let results = Results::new(rules, &decided);
    // Stored counterexamples are replayed, and one that is cut short would count as wrong.
    let ledger_problems = uninterrupted(|| match (&proofs, settings.ledger) {
        (None, _) => Vec::new(),
        (Some(proofs), Some(LedgerUse::Check { .. })) => proofs.differences(&results),
        (Some(proofs), _) => Vec::from_iter(proofs.record(&results).err().map(Problem::error)),
    });
    Ok(Verified { entries: decided.into_values().collect(), ledger_problems })
}

fn check(rule: &Selected, subject: Subject, settings: &Settings) -> Entry {
    let (options, started) = (settings.options, Instant::now());
    let mut entry = Entry::new(subject, verify_explained(rule.parsed, options));
    let wants_repair = match settings.repairs {
        Repairs::None => false,
        Repairs::Unexpected => entry.status() != Status::Passed,
        Repairs::All => true,
    };
    if let Some(example) = entry.outcome.counterexample.as_ref().filter(|_| wants_repair) {
        let time = match options.limit {
            Limit::Time(time) | Limit::StepsOrTime(_, time) => {
                QUICK_REPAIR.min(time.saturating_sub(started.elapsed()))
            }
            Limit::Steps(_) => QUICK_REPAIR,
        };
        let repairs = repair_rule(rule.text(), example, options, time, Wanted::One);
        entry.repairs = Some(repairs).filter(|repairs| !repairs.is_empty());
    }
    entry
}
