//! `alive-rs convert`: rules to `@src` and `@tgt` functions, and back.

use std::path::PathBuf;

use super::output::{self, Terminal};
use crate::api::convert::{self, Settings};
use crate::api::{Host, Result, input};
use crate::ir::MAX_WIDTH;
use crate::report::Status;

#[derive(clap::Args)]
pub struct Args {
    /// Rules, or LLVM IR with @src and @tgt functions; - for standard input
    file: PathBuf,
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
}

pub fn run(args: &Args) -> Result<Status> {
    let settings =
        Settings { width: args.width, counterexample: args.counterexample, filter: &args.filter };
    let host = Host { jobs: None, listener: &Terminal::default() };
    let (text, status) = convert::run(input::read_named(&args.file)?, &settings, host)?;
    if !text.is_empty() {
        output::write(args.output.as_deref(), &text)?;
    }
    Ok(status)
}
