//! `alive-rs opt`: applies proved rules to LLVM IR.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::options::seconds;
use super::output::{self, Terminal};
use crate::api::opt::{self, Job, Settings};
use crate::api::{Host, Result, input};
use crate::files::{SourceFile, create_folder};
use crate::report::{self, Detail, Entry, Format, Report, Status};
use crate::solve::Limit;
use crate::verify::{Options, Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// Textual LLVM IR, a folder of .ll files, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// Where to write the result, which may be the input [default: standard output; for a folder, nowhere]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write nothing, and tell which rules fire
    #[arg(long, conflicts_with = "output")]
    dry_run: bool,
    /// Use the rules in this file or folder, and not the built-in ones; may be repeated
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// Trust the proofs of those rules that `verify --proofs DIR` recorded
    #[arg(long, value_name = "DIR", requires = "rules")]
    proofs: Option<PathBuf>,
    /// Also run the general mechanisms, such as demanded bits, as the built-in rules do
    #[arg(long, requires = "rules")]
    mechanisms: bool,
    /// Count how often each rule fired, and list those of --rules that never did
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
    let is_standard_input = |path: &PathBuf| path == Path::new("-");
    if is_standard_input(&args.input) && args.rules.iter().any(is_standard_input) {
        return Err("standard input cannot hold both the module and the rules".into());
    }
    let is_folder = args.input.is_dir();
    let writes = !args.dry_run && (args.output.is_some() || !is_folder);
    let explain = args.explain.as_ref().map(Option::as_deref);
    let statistics = args.stats || !writes && explain.is_none();
    let settings = Settings {
        rules: &args.rules,
        proofs: args.proofs.as_deref(),
        mechanisms: args.mechanisms,
        explain,
        statistics,
        places: is_folder || args.dry_run,
    };
    let host = Host { jobs: args.jobs, listener: &Terminal::default() };
    let mut job = Job::new(&settings, host)?;
    let status = if is_folder {
        folder(args, &mut job, host)
    } else {
        let destination = args.output.as_deref().unwrap_or(Path::new("-"));
        module(args, &args.input, writes.then_some(destination), &mut job, host)
    };
    output::eprint(&job.finish());
    std::mem::forget(job);
    status
}

/// A module that fails hides no other.
fn folder(args: &Args, job: &mut Job, host: Host) -> Result<Status> {
    if args.output.as_deref() == Some(Path::new("-")) {
        return Err("the results for a folder need a folder to go to, not standard output".into());
    }
    let paths = opt::modules_below(&args.input)?;
    let place = |path: &Path| path.strip_prefix(&args.input).unwrap_or(path).to_path_buf();
    // Anywhere else among the inputs, a result could replace another module, or be read as one next time.
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    if let Some((input, output)) = real(&args.input).zip(args.output.as_deref().and_then(real))
        && input != output
        && paths.iter().any(|path| output.join(place(path)).starts_with(&input))
    {
        return Err("the results would go into the input folder; name that folder itself, or one outside it".into());
    }
    let mut one = |path: &PathBuf| {
        let destination = args.output.as_ref().map(|folder| folder.join(place(path)));
        destination.as_deref().and_then(Path::parent).map(create_folder).transpose()?;
        module(args, path, destination.as_deref(), job, host)
    };
    let statuses =
        paths.iter().map(|path| one(path).inspect_err(output::failure).unwrap_or(Status::Error));
    Ok(statuses.max().unwrap_or(Status::Passed))
}

fn module(
    args: &Args,
    path: &Path,
    destination: Option<&Path>,
    job: &mut Job,
    host: Host,
) -> Result<Status> {
    let file = Arc::new(input::read_named(path)?);
    write_unless_refuted(args, &file, &job.optimize(&file)?, destination, host)
}

fn write_unless_refuted(
    args: &Args,
    file: &Arc<SourceFile>,
    optimized: &str,
    destination: Option<&Path>,
    host: Host,
) -> Result<Status> {
    let status =
        if args.validate { validate(args, file, optimized, host)? } else { Status::Passed };
    if status >= Status::Failed {
        output::error("validation failed, so nothing was written; please report this");
    } else if destination.is_some() {
        output::write(destination, optimized)?;
    }
    Ok(status)
}

fn validate(args: &Args, file: &Arc<SourceFile>, optimized: &str, host: Host) -> Result<Status> {
    let options = Options { limit: Limit::Time(args.timeout), ..Options::default() };
    let entries = opt::validate(file, optimized, &options, host)?;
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
    let place = if args.input.is_dir() { format!("{}: ", file.name()) } else { String::new() };
    output::eprint(&(place + &summary));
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
        let args = Command::parse_from(["opt", "-", "--validate"]).args;
        let text =
            |operation| format!("define i8 @f(i8 %x) {{ %r = {operation} i8 %x, 1  ret i8 %r }}");
        let file = Arc::new(SourceFile::new("in.ll", text("add nsw")));
        let write = |operation| {
            write_unless_refuted(&args, &file, &text(operation), Some(&path), Host::QUIET).ok()
        };
        assert_eq!(write("add nuw"), Some(Status::Failed));
        assert!(write("nonsense").is_none() && !path.exists());
        assert_eq!(write("add"), Some(Status::Passed));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text("add"));
    }
}
