//! `alive-rs generalize`: from pairs of functions to general rules.

use std::path::PathBuf;

use super::options::ProverArgs;
use super::output::{self, Terminal};
use super::pairs::PairArgs;
use crate::api::pairs::Request;
use crate::api::{Result, generalize};
use crate::report::{self, Detail, Report, Status};

#[derive(clap::Args)]
#[command(mut_arg("emit_smt", |option| option.hide(true)))]
pub struct Args {
    /// A module with pairs such as @src and @tgt, or with the sources; `-` is standard input
    #[arg(value_name = "A.ll")]
    source: PathBuf,
    /// A module with the targets, under the names of their sources
    #[arg(value_name = "B.ll", conflicts_with = "passes")]
    target: Option<PathBuf>,
    #[command(flatten)]
    pairs: PairArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    prover: ProverArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A rule file
    #[default]
    Text,
    /// One object, for programs
    Json,
}

pub fn run(args: &Args) -> Result<Status> {
    let (prover, terminal) = (&args.prover, Terminal::default());
    if prover.emit_smt.is_some() {
        return Err("`generalize` has no `--emit-smt`; give its rule to `verify`".into());
    }
    let entries = generalize::run(
        Request::read(&args.source, args.target.as_deref(), args.pairs.search())?,
        &prover.options()?,
        prover.timeout,
        prover.host(&terminal),
    )?;
    output::eprint(&String::from_iter(entries.iter().flat_map(report::render_diagnostics)));
    let report = Report { entries: &entries, problems: &[] };
    let text = match args.format {
        Format::Text => report::rule_file(&entries),
        Format::Json => report::render(report, report::Format::Json, Detail::default()),
    };
    output::print(text.as_bytes())?;
    Ok(report.status())
}
