//! `alive-rs opt`: applies proved rules to LLVM IR.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::options::seconds;
use super::output::{self, Terminal};
use crate::api::opt::{self, Output, Settings};
use crate::api::{Host, Result, input};
use crate::files::SourceFile;
use crate::report::{self, Detail, Entry, Format, Report, Status};
use crate::solve::Limit;
use crate::verify::{Options, Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// Textual LLVM IR, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// Where to write the result, which may be the input [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Use the rules in this file or folder, and not the built-in ones; may be repeated
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// Count how often each rule fired
    #[arg(long)]
    stats: bool,
    /// Tell which rule changed which line; with a name, tell where that rule fired and why not
    #[arg(long, value_name = "RULE", num_args = 0..=1, require_equals = true)]
    explain: Option<Option<String>>,
    /// Check each changed function as `tv` does, and write nothing if one is refuted
    #[arg(long)]
    validate: bool,
    /// Time to validate each function
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// How many functions to work on at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: &Args) -> Result<Status> {
    let file = Arc::new(input::read_named(&args.input)?);
    let explain = args.explain.as_ref().map(Option::as_deref);
    let settings = Settings { rules: &args.rules, explain, statistics: args.stats };
    let host = Host { jobs: args.jobs, listener: &Terminal::default() };
    let optimized = opt::run(&file, &settings, host)?;
    output::eprint(&optimized.remarks);
    if args.validate {
        return write_unless_refuted(args, &file, &optimized, host);
    }
    output::write(args.output.as_deref(), &optimized.text)?;
    Ok(Status::Passed)
}

fn write_unless_refuted(
    args: &Args,
    file: &Arc<SourceFile>,
    optimized: &Output,
    host: Host,
) -> Result<Status> {
    let options = Options { limit: Limit::Time(args.timeout), ..Options::default() };
    let entries = optimized.validate(file, &options, host)?;
    let status = entries.iter().map(Entry::status).max().unwrap_or(Status::Passed);
    let summary = summary(&entries);
    let (failed, others): (Vec<Entry>, Vec<Entry>) =
        entries.into_iter().partition(|entry| entry.status() >= Status::Failed);
    for entry in others.iter().filter(|entry| entry.status() != Status::Passed) {
        let (subject, verdict) = (&entry.subject, entry.outcome.verdict);
        let place = format!("{}:{}", subject.file.name(), subject.line());
        output::eprint(&format!("{place}: @{} is {verdict}: {}\n", subject.name, entry.remark()));
    }
    if !failed.is_empty() {
        let report = Report { entries: &failed, problems: &[] };
        output::eprint(&report::render(report, Format::Text, Detail::default()));
    }
    output::eprint(&summary);
    if failed.is_empty() {
        output::write(args.output.as_deref(), &optimized.text)?;
    } else {
        output::error("validation failed, so nothing was written; please report this");
    }
    Ok(status)
}

fn summary(entries: &[Entry]) -> String {
    use Verdict::*;
    let counts =
        [Proved, Refuted, Bounded, Unknown, Unsupported, Error].into_iter().filter_map(|verdict| {
            let count = entries.iter().filter(|entry| entry.outcome.verdict == verdict).count();
            (count > 0 || verdict == Proved).then(|| format!("{count} {verdict}"))
        });
    format!("validated the changed functions: {}\n", counts.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        args: Args,
    }

    #[test]
    fn only_a_refinement_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.ll");
        let args = Command::parse_from(["opt", "-", "-o", path.to_str().unwrap()]).args;
        let text =
            |operation| format!("define i8 @f(i8 %x) {{ %r = {operation} i8 %x, 1  ret i8 %r }}");
        let file = Arc::new(SourceFile::new("in.ll", text("add nsw")));
        let write = |operation| {
            let mut optimized = opt::run(&file, &Settings::default(), Host::QUIET).unwrap();
            optimized.text = text(operation);
            write_unless_refuted(&args, &file, &optimized, Host::QUIET).ok()
        };
        assert_eq!(write("add nuw"), Some(Status::Failed));
        assert!(write("nonsense").is_none() && !path.exists());
        assert_eq!(write("add"), Some(Status::Passed));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text("add"));
    }
}
