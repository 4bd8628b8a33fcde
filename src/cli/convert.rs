//! `alive-rs convert`: rules to `@src` and `@tgt` functions and back, and to the parts of a patch.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::options::seconds;
use super::output::{self, Terminal};
use crate::api::patch::{self, Part};
use crate::api::rules::Selection;
use crate::api::{Host, Result, Shard, convert, input};
use crate::ir::MAX_WIDTH;
use crate::report::Status;
use crate::solve::Limit;
use crate::verify::Options;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// A function for InstCombine from each rule
    Cpp,
    /// The same functions as a pass plugin, whose pass is alive-rules
    Plugin,
    /// A lit test with CHECK lines
    Lit,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// Each rule and its proof, for a pull request
    Markdown,
}

#[derive(clap::Args)]
pub struct Args {
    /// Rules, or LLVM IR with @src and @tgt functions; - for standard input. With --to or Markdown, also folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write to OUT, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The integer width to write rules at [default: 8, or where an expected refutation shows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_WIDTH)))]
    width: Option<u32>,
    /// Write the counterexample of each refuted rule, with its constants in place
    #[arg(long)]
    counterexample: bool,
    /// Only the rules or pairs whose name contains TEXT; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    #[command(flatten)]
    patch: PatchArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Parts of a patch, from proved rules")]
struct PatchArgs {
    /// What to write
    #[arg(long, value_enum)]
    to: Option<Target>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Trust the proofs that `verify --proofs DIR` recorded
    #[arg(long, value_name = "DIR")]
    proofs: Option<PathBuf>,
    /// Only every Nth rule, starting with the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Time to prove each rule
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// How many rules to work on at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl PatchArgs {
    fn part(&self) -> Result<Option<Part>> {
        Ok(match (self.to, self.format) {
            (None, Format::Text) => None,
            (None, Format::Markdown) => Some(Part::Description),
            (Some(_), Format::Markdown) => {
                return Err("give either --to or --format markdown".into());
            }
            (Some(Target::Cpp), _) => Some(Part::Functions),
            (Some(Target::Plugin), _) => Some(Part::Plugin),
            (Some(Target::Lit), _) => Some(Part::Tests),
        })
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let Args { paths, width, counterexample, filter, patch, .. } = args;
    let host = Host { jobs: patch.jobs, listener: &Terminal::default() };
    let (text, status) = match (patch.part()?, &paths[..]) {
        (Some(_), _) if width.is_some() || *counterexample => {
            return Err("--width and --counterexample are for @src and @tgt functions alone".into());
        }
        (Some(part), _) => {
            let options = &Options { limit: Limit::Time(patch.timeout), ..Options::default() };
            let (selection, proofs) =
                (Selection { filter, shard: patch.shard }, patch.proofs.as_deref());
            patch::run(paths, &patch::Settings { part, options, selection, proofs }, host)?
        }
        (None, [file]) if patch.proofs.is_none() && patch.shard.is_none() => {
            let settings =
                convert::Settings { width: *width, counterexample: *counterexample, filter };
            convert::run(input::read_named(file)?, &settings, host)?
        }
        (None, _) => {
            return Err("several paths, --proofs and --shard need --to or --format markdown".into());
        }
    };
    if !text.is_empty() {
        output::write(args.output.as_deref(), &text)?;
    }
    Ok(status)
}
