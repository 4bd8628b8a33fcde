//! `alive-rs verify`: proves rules, and keeps the ledger.

use std::path::PathBuf;

use super::options::{ProverArgs, ReportArgs, RuleArgs};
use super::output;
use crate::api::Result;
use crate::api::rules::RuleSet;
use crate::api::verify::{self, LedgerUse, Repairs, Settings, Verified};
use crate::report::{Format, Problem, Report, Status};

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
    let set = RuleSet::read(&args.rules.paths);
    let rules = args.rules.selection().of(&set)?;
    let ledger = args.proofs.as_deref().map(|folder| match args.check {
        true => LedgerUse::Check { folder },
        false => LedgerUse::Record { folder, merge: &args.merge },
    });
    let options = &args.rules.options(&args.prover)?;
    let settings = Settings { options, ledger, repairs: shown_repairs(&args.report) };
    let terminal = args.report.terminal(false);
    let Verified { entries, ledger_problems } =
        verify::run(&set, &rules, &settings, args.prover.host(&terminal))?;

    // A script that cannot be written does not cost the report.
    let mut problems = [set.problems.clone(), ledger_problems].concat();
    problems.extend(args.prover.write_scripts(&entries).err().map(Problem::error));
    let status = terminal.finish(Report { entries: &entries, problems: &problems })?;
    if problems.iter().any(|problem| problem.status == Status::Failed) {
        output::note("to record the present results, run this command without --check");
    }
    Ok(status)
}

/// A repair is looked for only where the report would show it. Programs that want repairs run
/// `infer`, whose answer does not hang on half a second.
fn shown_repairs(report: &ReportArgs) -> Repairs {
    match report.format {
        Format::Json => Repairs::None,
        Format::Html => Repairs::All,
        Format::Text | Format::Markdown if !report.quiet => Repairs::All,
        _ => Repairs::Unexpected,
    }
}
