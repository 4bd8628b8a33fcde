//! `alive-rs convert`: rules to `@src` and `@tgt` functions, and back.

use std::path::{Path, PathBuf};

use super::rules::{RuleFile, Selected};
use super::{Result, output};
use crate::convert::{Instance, ProofFile, is_excluded, rule_from_pair};
use crate::files::SourceFile;
use crate::ir::{DataLayout, Diagnostic, MAX_WIDTH};
use crate::report::Status;
use crate::rule::{Rule, RuleError, Typing};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::parse_module_recovering;
use crate::verify::{Options, Verdict, verify_rule, verify_rule_at};

/// A rule is written at the first of these that its precondition allows.
const DEFAULT_WIDTHS: [u32; 6] = [8, 16, 32, 64, 128, 1];
/// For finding a counterexample. Steps, so that the output is the same on every machine.
const SEARCH: Limit = Limit::Steps(10_000_000);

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

/// The text of what could be converted, and the worst that happened to the rest.
type Converted = (String, Status);

pub fn run(args: &Args) -> Result<Status> {
    let source = SourceFile::read(&args.file)?;
    let is_module =
        source.text().lines().any(|line| line.split_whitespace().next() == Some("define"));
    let (text, status) = match is_module {
        true if args.width.is_some() || args.counterexample => {
            return Err("--width and --counterexample are for rules, and this is LLVM IR".into());
        }
        true => to_rules(args, &source)?,
        false => to_proofs(args, &RuleFile::parse(source, PathBuf::new()))?,
    };
    if !text.is_empty() {
        output::write(args.output.as_deref(), &text)?;
    }
    Ok(status)
}

impl Args {
    fn selects(&self, name: &str) -> bool {
        self.filter.is_empty() || self.filter.iter().any(|text| name.contains(text))
    }
}

fn to_rules(args: &Args, file: &SourceFile) -> Result<Converted> {
    let module = match parse_module_recovering(file.text()) {
        Ok(module) => module,
        Err(error) => {
            output::error_at(file, &error);
            return Ok((String::new(), Status::Error));
        }
    };
    let stem = Path::new(file.name()).file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.trim_matches(['<', '>']);
    let defined = |name: &str| module.functions.get(name).filter(|it| !it.is_declaration());
    let (mut rules, mut status) = (Vec::new(), Status::Passed);
    for error in module.malformed.values() {
        output::error_at(file, error);
        status = Status::Error;
    }
    for suffix in module.functions.keys().filter_map(|name| name.strip_prefix("src")) {
        let name = Some(suffix.trim_start_matches(['_', '.'])).filter(|name| !name.is_empty());
        let name = name.unwrap_or(stem);
        let Some(source) = defined(&format!("src{suffix}")).filter(|_| args.selects(name)) else {
            continue;
        };
        if module.malformed.contains_key(&*format!("tgt{suffix}")) {
            continue;
        }
        let unpaired = || Diagnostic::new(source.span, format!("there is no @tgt{suffix}"));
        let target = defined(&format!("tgt{suffix}")).ok_or_else(unpaired);
        let pair =
            |target| [source, target].map(|function| Definition { module: &module, function });
        match target.and_then(|target| rule_from_pair(name, pair(target))) {
            Ok(rule) => rules.push(rule),
            Err(reason) => {
                output::warning_at(file, &reason);
                status = status.max(Status::Undecided);
            }
        }
    }
    if rules.is_empty() && status == Status::Passed {
        return Err(format!("no pair of @src and @tgt functions found in {}", file.name()));
    }
    Ok((rules.join("\n"), status))
}

fn to_proofs(args: &Args, file: &RuleFile) -> Result<Converted> {
    let rules: Vec<Selected> = file.selected().filter(|rule| args.selects(&rule.name())).collect();
    if rules.is_empty() {
        return Err(format!("no rule found in {}", file.source.name()));
    }
    let (mut instances, mut skipped, mut status) = (Vec::new(), Vec::new(), Status::Passed);
    for selected in &rules {
        match &selected.parsed.rule {
            Ok(rule) => match instance(args, rule, &file.source) {
                Ok(instance) => instances.extend(instance.map(|it| (selected.name(), it))),
                Err(reason) => skipped.push(reason),
            },
            Err(RuleError::Unsupported(reason)) => skipped.push(reason.clone()),
            Err(RuleError::Malformed(error)) => {
                output::error_at(&file.source, error);
                status = Status::Error;
            }
        }
    }
    if instances.is_empty() && skipped.is_empty() && status == Status::Passed {
        return Err(format!("no rule in {} is refuted", file.source.name()));
    }
    let mut proofs = ProofFile::default();
    for (name, instance) in &instances {
        skipped.extend(proofs.add(instance, (instances.len() > 1).then_some(name)).err());
    }
    for reason in &skipped {
        output::warning_at(&file.source, reason);
        status = status.max(Status::Undecided);
    }
    Ok((proofs.text(), status))
}

/// Absent if a counterexample is wanted and none is found.
fn instance<'a>(
    args: &Args,
    rule: &'a Rule,
    file: &'a SourceFile,
) -> std::result::Result<Option<Instance<'a>>, Diagnostic> {
    let options = Options { limit: SEARCH, ..Options::default() };
    let widths = args.width.as_ref().map_or(&DEFAULT_WIDTHS[..], std::slice::from_ref);
    let mut typings =
        widths.iter().filter_map(|&width| rule.types.choose_near(&Typing::default(), width));
    let usual =
        typings.clone().find(|typing| !is_excluded(rule, typing)).or_else(|| typings.next());
    let usual =
        usual.ok_or_else(|| Diagnostic::new(rule.span, "no types fit this rule at this width"))?;
    let mut found = None;
    if args.counterexample || rule.expects_refutation && args.width.is_none() {
        let mut outcome = verify_rule_at(rule, &usual, &DataLayout::default(), &options);
        if outcome.verdict != Verdict::Refuted && args.width.is_none() {
            outcome = verify_rule(rule, &options);
        }
        found = outcome.counterexample;
    }
    if args.counterexample && found.is_none() {
        return Ok(None);
    }
    let typing = found.as_ref().and_then(|example| example.typing(rule)).unwrap_or(usual);
    Ok(Some(Instance { rule, file, typing, example: found.filter(|_| args.counterexample) }))
}
