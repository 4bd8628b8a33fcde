//! `alive-rs infer`: proposes proved changes to rules.

use super::options::{ProverArgs, ReportArgs, RuleArgs};
use crate::api::{Result, infer};
use crate::report::{Report, Status};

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
    let options = args.rules.options(&args.prover)?;
    let terminal = args.report.terminal(true);
    let host = args.prover.host(&terminal);
    let set = infer::read(&args.rules.paths, host)?;
    let rules = args.rules.selection().of(&set)?;
    let entries = infer::run(&rules, &options, args.prover.timeout, host);
    args.prover.write_scripts(&entries)?;
    terminal.finish(Report { entries: &entries, problems: &set.problems })
}
