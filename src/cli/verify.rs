//! `alive-rs verify`: proves rules, and keeps the ledger.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::options::{ProverArgs, ReportArgs};
use super::proofs::{Proofs, Results};
use super::rules::{RuleArgs, RuleSet, Selected};
use super::{Result, output, parallel};
use crate::report::{Entry, Format, Problem, Report, Status, Subject};
use crate::verify::{Options, Wanted, repair_rule};

/// How long a repair is looked for beside a counterexample. `infer` looks for longer.
const QUICK_REPAIR: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rules: RuleArgs,
    /// Record the results in DIR, and do not prove unchanged rules again
    #[arg(long, value_name = "DIR")]
    proofs: Option<PathBuf>,
    /// Prove afresh, write nothing, and fail if the --proofs folder differs
    #[arg(long, requires = "proofs")]
    check: bool,
    /// Also take the proofs of unchanged rules from DIR, as a shard wrote it; may be repeated
    #[arg(long, value_name = "DIR", requires = "proofs", conflicts_with = "check")]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    prover: ProverArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let options = args.rules.options(&args.prover);
    let set = RuleSet::read(&args.rules.paths);
    let rules = args.rules.select(&set)?;
    let mut proofs =
        args.proofs.as_ref().map(|dir| Proofs::new(dir, &set, &options)).transpose()?;
    if let Some(proofs) = proofs.as_mut().filter(|_| !args.check) {
        proofs.require_own_folder()?;
        proofs.load(&args.merge)?;
    }

    let entries =
        parallel::check_all(&rules, args.prover.jobs, Selected::subject, |rule, subject| {
            // A recorded proof has no scripts to emit.
            match proofs
                .as_ref()
                .filter(|_| !options.emit_smt)
                .and_then(|proofs| proofs.reuse(rule))
            {
                Some(outcome) => Entry { reused: true, ..Entry::new(subject, outcome) },
                None => check(args, &options, rule, subject),
            }
        });

    // A file that cannot be written does not cost the report.
    let mut problems = set.problems.clone();
    let mut failures = Vec::from_iter(args.prover.write_scripts(&entries).err());
    let results = Results::new(&rules, &entries);
    match &proofs {
        Some(proofs) if args.check => problems.extend(proofs.differences(&results)),
        Some(proofs) => failures.extend(proofs.record(&results).err()),
        None => {}
    }
    problems.extend(failures.into_iter().map(Problem::error));

    let status =
        args.report.print_report(Report { entries: &entries, problems: &problems }, false)?;
    if problems.iter().any(|problem| problem.status == Status::Failed) {
        output::note("to record the present results, run this command without --check");
    }
    Ok(status)
}

fn check(args: &Args, options: &Options, rule: &Selected, subject: Subject) -> Entry {
    let started = Instant::now();
    let mut entry = Entry::new(subject, rule.verify(options));
    // Programs that want repairs run `infer`, whose answer does not hang on half a second.
    let is_read = match args.report.format {
        Format::Json => false,
        Format::Html => true,
        Format::Text | Format::Markdown if !args.report.quiet => true,
        _ => entry.status() != Status::Passed,
    };
    if let Some(example) = entry.outcome.counterexample.as_ref().filter(|_| is_read) {
        let time = QUICK_REPAIR.min(args.prover.timeout.saturating_sub(started.elapsed()));
        let repairs = repair_rule(rule.text(), example, options, time, Wanted::One);
        entry.repairs = Some(repairs).filter(|repairs| !repairs.is_empty());
    }
    entry
}
