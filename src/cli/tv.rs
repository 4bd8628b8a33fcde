//! `alive-rs tv`: does each target function refine its source?

use std::ffi::OsString;
use std::time::Duration;

use super::options::{ProverArgs, ReportArgs, UnrollArgs};
use super::output::Terminal;
use super::pairs::PairArgs;
use crate::api::Result;
use crate::api::tv::{self, Settings};
use crate::report::Status;
use crate::solve::Limit;

/// The options that Alive2 has too, and spells with one dash.
const ALIVE2_OPTIONS: [&str; 11] = [
    "bidirectional",
    "disable-poison-input",
    "disable-undef-input",
    "func",
    "passes",
    "quiet",
    "smt-to",
    "src-fn",
    "src-unroll",
    "tgt-fn",
    "tgt-unroll",
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pairs: PairArgs,
    /// Also check that each source refines its target
    #[arg(long)]
    bidirectional: bool,
    #[command(flatten)]
    unroll: UnrollArgs,
    /// --timeout in milliseconds, as Alive2 spells it
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    smt_to: Option<u32>,
    #[command(flatten)]
    prover: ProverArgs,
    #[command(flatten)]
    report: ReportArgs,
}

/// Turns an option that Alive2 spells with one dash into ours.
pub fn respell(argument: &mut OsString) {
    let option = argument.to_str().and_then(|text| text.strip_prefix('-'));
    if let Some(option) = option
        && ALIVE2_OPTIONS.contains(&option.split('=').next().unwrap_or(option))
    {
        *argument = format!("--{option}").into();
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let request = args.pairs.request()?;
    let mut options = args.prover.options();
    if let Some(milliseconds) = args.smt_to {
        options.limit = Limit::Time(Duration::from_millis(milliseconds.into()));
    }
    let settings = Settings {
        options: &options,
        unroll: args.unroll.bounds(),
        bidirectional: args.bidirectional,
    };
    let entries = tv::run(request, &settings, args.prover.host(&Terminal::default()))?;
    args.prover.write_scripts(&entries)?;
    args.report.print(&entries)
}
