//! `alive-rs lint`: finds rules that are subsumed, never fire or form a cycle.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::output::{self, Terminal};
use crate::api::{Host, Result, lint, opt};
use crate::report::{Severity, Status, render_message};

#[derive(clap::Args)]
pub struct Args {
    /// Rule files, and folders to search for *.opt
    #[arg(value_name = "PATH", required = true)]
    rules: Vec<PathBuf>,
    /// A module, or a folder of them, in which rules fire that need more than their own source; may be repeated
    #[arg(long, value_name = "PATH")]
    examples: Vec<PathBuf>,
    /// Trust the proofs that `verify --proofs DIR` recorded
    #[arg(long, value_name = "DIR")]
    proofs: Option<PathBuf>,
    /// Run the general mechanisms beside the rules, as `opt --mechanisms` does
    #[arg(long)]
    mechanisms: bool,
    /// How many rules to work on at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: &Args) -> Result<Status> {
    let (rules, proofs) = (&args.rules[..], args.proofs.as_deref());
    let settings =
        opt::Settings { rules, proofs, mechanisms: args.mechanisms, ..Default::default() };
    let host = Host { jobs: args.jobs, listener: &Terminal::default() };
    let lint::Findings { faults, rules } = lint::run(&settings, &args.examples, host)?;
    for (file, fault) in &faults {
        let text = format!("{}:{}: {}", file.name(), file.line(fault.span), fault.message);
        output::print_coloured(&render_message(Severity::Error, &text))?;
    }
    let verdict = if faults.is_empty() { "ok" } else { "failed" };
    output::print(format!("{verdict}: rules: {rules}, findings: {}\n", faults.len()).as_bytes())?;
    Ok(if faults.is_empty() { Status::Passed } else { Status::Failed })
}
