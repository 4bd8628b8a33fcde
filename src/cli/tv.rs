//! `alive-rs tv`: does each target function refine its source?

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::options::{ExcuseArgs, ProverArgs, ReportArgs, UnrollArgs, seconds};
use super::output;
use super::pairs::PairArgs;
use crate::api::tv::{self, Findings, Settings};
use crate::api::{Result, Shard, reduce};
use crate::report::{Problem, Report, Status};
use crate::solve::Limit;
use crate::term::is_interrupted;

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
    /// Modules with pairs such as @src and @tgt, folders of them, or dumps of passes; `-` is
    /// standard input. Exactly two files are A.ll with the sources and B.ll with the targets
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pairs: PairArgs,
    /// Check each step of --passes, or of a dump of -print-changed, and name its pass
    #[arg(long)]
    each_pass: bool,
    /// Write the first refuted pair, made as small as it can be, as @src and @tgt
    #[arg(long, value_name = "OUT.ll")]
    reduce: Option<PathBuf>,
    /// Time for all of --reduce
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    #[arg(requires = "reduce")]
    reduce_timeout: Duration,
    /// Only every Nth pair, starting with the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also check that each source refines its target
    #[arg(long)]
    bidirectional: bool,
    #[command(flatten)]
    unroll: UnrollArgs,
    #[command(flatten)]
    excuses: ExcuseArgs,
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
    let out = args.reduce.as_ref().and_then(|path| path.canonicalize().ok());
    let mut inputs = args.paths.iter().filter_map(|path| path.canonicalize().ok());
    if let Some(out) = out.filter(|out| inputs.any(|input| out.starts_with(input))) {
        return Err(format!("--reduce would overwrite {}, which is an input", out.display()).into());
    }
    let mut options = args.excuses.options(&args.prover)?;
    if let Some(milliseconds) = args.smt_to {
        options.limit = Limit::Time(Duration::from_millis(milliseconds.into()));
    }
    let settings = Settings {
        search: args.pairs.search(),
        each_pass: args.each_pass,
        shard: args.shard,
        options: &options,
        unroll: args.unroll.bounds(),
        bidirectional: args.bidirectional,
    };
    let terminal = args.report.terminal(false);
    let host = args.prover.host(&terminal);
    let Findings { entries, mut problems, first_refuted } = tv::run(&args.paths, &settings, host)?;
    problems.extend(args.prover.write_scripts(&entries).err().map(Problem::error));
    let status = terminal.finish(Report { entries: &entries, problems: &problems })?;
    match (&args.reduce, first_refuted) {
        _ if is_interrupted() => {}
        (Some(path), Some(pair)) => {
            match reduce::run(&pair, &settings, args.reduce_timeout, host) {
                Ok(reduced) => {
                    output::write(Some(path), &reduced.text)?;
                    output::note(&format!("wrote {}: {}", path.display(), reduced.summary));
                }
                // The refutation stands, and so does its exit status.
                Err(failure) => output::failure(&failure),
            }
        }
        (Some(path), None) => {
            output::note(&format!("nothing is refuted, so {} is not written", path.display()));
        }
        (None, _) => {}
    }
    Ok(status)
}
