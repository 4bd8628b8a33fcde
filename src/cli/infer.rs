//! `alive-rs infer`: proposes proved changes to rules.

use std::time::Instant;

use super::options::{ProverArgs, ReportArgs};
use super::rules::{RuleArgs, RuleSet, Selected};
use super::{Result, parallel};
use crate::report::{Entry, Report, Status};
use crate::verify::{Outcome, Verdict, Wanted, improve_rule, repair_rule};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    prover: ProverArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let options = args.rules.options(&args.prover);
    let set = RuleSet::read(&args.rules.paths);
    let rules = args.rules.select(&set)?;
    let entries =
        parallel::check_all(&rules, args.prover.jobs, Selected::subject, |rule, subject| {
            let started = Instant::now();
            let outcome = rule.verify(&options);
            let time = args.prover.timeout.saturating_sub(started.elapsed());
            let repairs = match &outcome {
                Outcome { counterexample: Some(example), .. } => {
                    repair_rule(rule.text(), example, &options, time, Wanted::Several)
                }
                Outcome { verdict: Verdict::Proved, coverage: Some(coverage), .. } => {
                    improve_rule(rule.text(), coverage, &options, time)
                }
                _ => Vec::new(),
            };
            Entry { repairs: Some(repairs), ..Entry::new(subject, outcome) }
        });
    args.prover.write_scripts(&entries)?;
    args.report.print_report(Report { entries: &entries, problems: &set.problems }, true)
}
