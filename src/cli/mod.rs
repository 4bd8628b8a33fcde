//! The command line: arguments in, reports out. The work between the two is done in `api`.

mod convert;
mod generalize;
mod infer;
mod lint;
mod lit;
mod opt;
mod options;
mod output;
mod pairs;
mod signals;
mod tv;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::api::{Result, on_large_stack};
use crate::report::Status;

/// Proves LLVM peephole rewrites, and runs the same rules on LLVM IR.
#[derive(Parser)]
#[command(name = "alive-rs", version = version(), args_override_self = true, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "\
Exit status:
  0  everything went as expected
  1  something is refuted or vacuous against its expectation, or --check found a difference
  2  bad usage, or input that is unreadable, malformed or empty
  3  something is bounded, unknown or unsupported";

#[derive(Subcommand)]
enum Command {
    /// Prove the rules in files or folders
    Verify(verify::Args),
    /// Check that each target function refines its source
    Tv(tv::Args),
    /// Check that what the CHECK lines of LLVM's tests expect refines their input
    Lit(lit::Args),
    /// Apply proved rules to LLVM IR
    Opt(opt::Args),
    /// Propose proved repairs for refuted rules, and improvements for proved ones
    Infer(infer::Args),
    /// Turn rules into @src and @tgt functions and back, or into C++ and lit tests
    Convert(convert::Args),
    /// Make a proved general rule of each pair of functions
    Generalize(generalize::Args),
    /// Find rules that another subsumes, that never fire, or that form a cycle
    Lint(lint::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn version() -> &'static str {
    let z3 = crate::solve::z3_version().map_or("no Z3".into(), |version| format!("Z3 {version}"));
    format!("{} ({z3})", env!("CARGO_PKG_VERSION")).leak()
}

/// Runs the `alive-rs` program on the arguments of this process.
pub fn main() -> ExitCode {
    #[cfg(feature = "z3")]
    crate::solve::use_z3_helpers();
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|command| command == "tv") {
        arguments[2..].iter_mut().for_each(tv::respell);
    }
    let command = Cli::parse_from(arguments).command;
    let status = on_large_stack(|| run(command)).unwrap_or_else(|failure| {
        output::failure(&failure);
        Status::Error
    });
    signals::pass_on();
    ExitCode::from(status.exit_code())
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::Verify(args) => verify::run(&args),
        Command::Tv(args) => tv::run(&args),
        Command::Lit(args) => lit::run(&args),
        Command::Opt(args) => opt::run(&args),
        Command::Infer(args) => infer::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Generalize(args) => generalize::run(&args),
        Command::Lint(args) => lint::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "alive-rs", &mut script);
            output::print(&script).map(|()| Status::Passed)
        }
    }
}
