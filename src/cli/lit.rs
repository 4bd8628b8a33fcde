//! `alive-rs lit`: does what a lit test's CHECK lines expect refine its input?

use std::path::PathBuf;

use super::options::{ExcuseArgs, ProverArgs, ReportArgs, UnrollArgs};
use crate::api::Result;
use crate::api::lit::{self, Settings};
use crate::report::{Report, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Tests, folders to search for *.ll, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the functions that have changed since the branch left this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    unroll: UnrollArgs,
    #[command(flatten)]
    excuses: ExcuseArgs,
    #[command(flatten)]
    prover: ProverArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let settings = Settings {
        options: &args.excuses.options(&args.prover)?,
        unroll: args.unroll.bounds(),
        since: args.since.as_deref(),
    };
    let terminal = args.report.terminal(false);
    let found = lit::run(&args.paths, &settings, args.prover.host(&terminal))?;
    args.prover.write_scripts(&found.entries)?;
    terminal.finish(Report { entries: &found.entries, problems: &found.problems })
}
