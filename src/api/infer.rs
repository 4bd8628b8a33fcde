//! Proposes proved changes to rules: repairs of refuted ones, and improvements of proved ones.

use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use super::rules::{RuleFile, RuleSet, Selected};
use super::{Host, Result, convert};
use crate::files::SourceFile;
use crate::report::{Entry, Problem, Status};
use crate::verify::{
    Options, Outcome, Verdict, Wanted, improve_rule, repair_rule, verify_explained,
};

/// The rules in these places. A file of `@src` and `@tgt` functions is converted to rules first.
pub fn read(paths: &[PathBuf], host: Host) -> Result<RuleSet> {
    with_pairs_as_rules(RuleSet::read(paths), host)
}

pub(super) fn with_pairs_as_rules(mut set: RuleSet, host: Host) -> Result<RuleSet> {
    for file in set.files.iter_mut().filter(|file| convert::is_module(&file.source)) {
        let (text, status) = convert::to_rules(&file.source, &convert::Settings::default(), host)?;
        let name = file.source.name();
        if status != Status::Passed {
            set.problems.push(Problem {
                message: format!("a pair in {name} has no form as a rule"),
                status,
            });
        }
        *file =
            RuleFile::parse(SourceFile::new(format!("{name} as rules"), text), file.place.clone());
    }
    Ok(set)
}

/// `timeout` is for each rule, its own proof included.
pub fn run(rules: &[Selected], options: &Options, timeout: Duration, host: Host) -> Vec<Entry> {
    host.check_all(rules, Selected::subject, |rule, subject| {
        let started = Instant::now();
        let outcome = verify_explained(rule.parsed, options);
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
