//! `--validate`: reads the output back, and checks that each changed function refines its input.

use std::sync::Arc;

use super::Args;
use crate::cli::{Result, output, parallel};
use crate::files::SourceFile;
use crate::ir::{Function, Module};
use crate::report::{self, Detail, Entry, Format, Report, Status, Subject};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::parse_module;
use crate::verify::{Options, Unroll, Verdict, verify_functions};

pub fn write_unless_refuted(
    args: &Args,
    file: &Arc<SourceFile>,
    module: &Module,
    text: String,
) -> Result<Status> {
    let new_file = Arc::new(SourceFile::new("<output>", text));
    let new_module = parse_module(new_file.text()).map_err(|error| {
        output::error_at(&new_file, &error);
        "internal error, please report it: the output is malformed, and was not written"
    })?;
    let pair = |old: &'_ Function| {
        let new = new_module.functions.get(&old.name)?;
        (file.slice(old.span) != new_file.slice(new.span)).then_some(new)
    };
    let pairs: Vec<_> =
        module.functions.values().filter_map(|old| Some((old, pair(old)?))).collect();
    let options = Options { limit: Limit::Time(args.timeout), ..Options::default() };
    let entries = parallel::check_all(
        &pairs,
        args.jobs,
        |(old, _)| Subject {
            target_file: new_file.clone(),
            ..Subject::new(&*old.name, file, old.span)
        },
        |&(old, new), subject| {
            let source = Definition { module, function: old };
            let target = Definition { module: &new_module, function: new };
            let found = verify_functions(source, target, &options, Unroll::default());
            Entry { reason_in_target: found.reason_in_target, ..Entry::new(subject, found.outcome) }
        },
    );

    let status = entries.iter().map(Entry::status).max().unwrap_or(Status::Passed);
    let summary = summary(&entries);
    let (failed, others): (Vec<Entry>, Vec<Entry>) =
        entries.into_iter().partition(|entry| entry.status() >= Status::Failed);
    for entry in others.iter().filter(|entry| entry.status() != Status::Passed) {
        let (subject, verdict) = (&entry.subject, entry.outcome.verdict);
        let place = format!("{}:{}", file.name(), subject.line());
        output::eprint(&format!("{place}: @{} is {verdict}: {}\n", subject.name, entry.remark()));
    }
    if !failed.is_empty() {
        let report = Report { entries: &failed, problems: &[] };
        output::eprint(&report::render(report, Format::Text, Detail::default()));
    }
    output::eprint(&summary);
    if failed.is_empty() {
        output::write(args.output.as_deref(), new_file.text())?;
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
        let module = parse_module(file.text()).unwrap();
        let write = |operation| write_unless_refuted(&args, &file, &module, text(operation));
        assert_eq!(write("add nuw"), Ok(Status::Failed));
        assert!(write("nonsense").is_err() && !path.exists());
        assert_eq!(write("add"), Ok(Status::Passed));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text("add"));
    }
}
