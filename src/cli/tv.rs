//! `alive-rs tv`: does each target function refine its source?

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::options::{ProverArgs, ReportArgs};
use super::output::Terminal;
use crate::api::tv::{self, Settings, Targets};
use crate::api::{Result, input};
use crate::report::Status;
use crate::solve::Limit;
use crate::verify::Unroll;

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
    /// A module with pairs such as @src and @tgt, or with the sources; `-` is standard input
    #[arg(value_name = "A.ll")]
    source: PathBuf,
    /// A module with the targets, under the names of their sources
    #[arg(value_name = "B.ll", conflicts_with = "passes")]
    target: Option<PathBuf>,
    /// Run LLVM's `opt -passes=P` on A.ll, and check each function that it changes
    #[arg(long, value_name = "P")]
    passes: Option<String>,
    /// The program for --passes [default: opt-22, or else opt]
    #[arg(long, value_name = "PROGRAM", requires = "passes")]
    opt: Option<OsString>,
    /// Check only the pairs with these functions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    func: Vec<String>,
    /// In one module, the name of the source, or how the names of the sources begin
    #[arg(long, value_name = "NAME", default_value = "src")]
    src_fn: String,
    /// The same for the target
    #[arg(long, value_name = "NAME", default_value = "tgt")]
    tgt_fn: String,
    /// Also check that each source refines its target
    #[arg(long)]
    bidirectional: bool,
    /// How often a loop of the source may repeat [default: 2, then 8]
    #[arg(long, value_name = "N")]
    src_unroll: Option<u32>,
    /// The same for the target
    #[arg(long, value_name = "N")]
    tgt_unroll: Option<u32>,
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
    let sources = input::read_named(&args.source)?;
    let targets = match (&args.passes, &args.target) {
        (Some(passes), _) => Targets::AfterPasses { passes, program: args.opt.as_deref() },
        (None, Some(path)) if path == Path::new("-") && *path == args.source => {
            return Err("standard input can hold only one of the two modules".into());
        }
        (None, Some(path)) => Targets::InModule(input::read_named(path)?),
        (None, None) => Targets::ByPrefix { source: &args.src_fn, target: &args.tgt_fn },
    };
    let mut options = args.prover.options();
    if let Some(milliseconds) = args.smt_to {
        options.limit = Limit::Time(Duration::from_millis(milliseconds.into()));
    }
    let settings = Settings {
        options: &options,
        unroll: Unroll { source: args.src_unroll, target: args.tgt_unroll },
        functions: &args.func,
        bidirectional: args.bidirectional,
    };
    let entries = tv::run(sources, targets, &settings, args.prover.host(&Terminal::default()))?;
    args.prover.write_scripts(&entries)?;
    args.report.print(&entries)
}
