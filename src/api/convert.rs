//! Turns rules into `@src` and `@tgt` functions, and back.

use std::path::PathBuf;
use std::sync::Arc;

use super::rules::{RuleFile, Selected};
use super::{Failure, Host, Result};
use crate::convert::{Instance, ProofFile, is_excluded, name_of_rule, rule_from_pair};
use crate::files::SourceFile;
use crate::ir::{DataLayout, Diagnostic};
use crate::report::Status;
use crate::rule::{Rule, RuleError};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::parse_module_recovering;
use crate::verify::{Options, Verdict, verify_rule, verify_rule_at};

/// A rule is written at the first of these that its precondition allows.
const DEFAULT_WIDTHS: [u32; 6] = [8, 16, 32, 64, 128, 1];
/// For finding a counterexample. Steps, so that the output is the same on every machine.
const SEARCH: Limit = Limit::Steps(10_000_000);

#[derive(Default)]
pub struct Settings<'a> {
    /// The integer width to write rules at.
    pub width: Option<u32>,
    /// Write the counterexample of each refuted rule, and leave the others out.
    pub counterexample: bool,
    /// The name of a rule or pair must contain one of these, if there are any.
    pub filter: &'a [String],
}

/// The text of what could be converted, and the worst that happened to the rest.
pub type Converted = (String, Status);

/// Converts rules to functions, or functions to rules, by what `source` holds.
pub fn run(source: SourceFile, settings: &Settings, host: Host) -> Result<Converted> {
    match is_module(&source) {
        true if settings.width.is_some() || settings.counterexample => {
            Err("--width and --counterexample are for rules, and this is LLVM IR".into())
        }
        true => to_rules(&Arc::new(source), settings, host),
        false => to_proofs(&RuleFile::parse(source, PathBuf::new()), settings, host),
    }
}

pub(super) fn is_module(file: &SourceFile) -> bool {
    file.text().lines().any(|line| line.split_whitespace().next() == Some("define"))
}

impl Settings<'_> {
    fn selects(&self, name: &str) -> bool {
        self.filter.is_empty() || self.filter.iter().any(|text| name.contains(text))
    }
}

pub(super) fn to_rules(
    file: &Arc<SourceFile>,
    settings: &Settings,
    host: Host,
) -> Result<Converted> {
    let module = parse_module_recovering(file.text()).map_err(|error| Failure::at(file, error))?;
    let defined = |name: &str| module.functions.get(name).filter(|it| !it.is_declaration());
    let (mut rules, mut status) = (Vec::new(), Status::Passed);
    for error in module.malformed.values() {
        host.error_at(file, error);
        status = Status::Error;
    }
    for suffix in module.functions.keys().filter_map(|name| name.strip_prefix("src")) {
        let name = &name_of_rule(file.name(), &format!("src{suffix}"));
        let Some(source) = defined(&format!("src{suffix}")).filter(|_| settings.selects(name))
        else {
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
                host.warning_at(file, &reason);
                status = status.max(Status::Undecided);
            }
        }
    }
    if rules.is_empty() && status == Status::Passed {
        return Err(format!("no pair of @src and @tgt functions found in {}", file.name()).into());
    }
    Ok((rules.join("\n"), status))
}

/// The pairs of functions for some instances of one rule, without those that have none.
pub(super) fn pairs_of(instances: &[Rule], file: &SourceFile) -> String {
    let mut proofs = ProofFile::default();
    for rule in instances {
        let items =
            Vec::from_iter(rule.assignment.0.iter().map(|(_, item)| item.as_str())).join(".");
        if let Ok(Some(instance)) = instance(&Settings::default(), rule, file) {
            let _ = proofs.add(&instance, (instances.len() > 1).then_some(&items));
        }
    }
    proofs.text()
}

fn to_proofs(file: &RuleFile, settings: &Settings, host: Host) -> Result<Converted> {
    let rules: Vec<Selected> =
        file.selected().filter(|rule| settings.selects(&rule.name())).collect();
    if rules.is_empty() {
        return Err(format!("no rule found in {}", file.source.name()).into());
    }
    let (mut instances, mut skipped, mut status) = (Vec::new(), Vec::new(), Status::Passed);
    for selected in &rules {
        match &selected.parsed.instances {
            Ok(all) if all.is_empty() => {
                let message = "every instance is outside the rule";
                skipped.push(Diagnostic::new(selected.parsed.span, message));
            }
            Ok(all) => {
                for rule in all {
                    let items = rule.assignment.0.iter().map(|(_, item)| item);
                    let name = items.fold(selected.name(), |name, item| format!("{name}.{item}"));
                    match instance(settings, rule, &file.source) {
                        Ok(instance) => instances.extend(instance.map(|it| (name, it))),
                        Err(reason) => skipped.push(about(rule, reason)),
                    }
                }
            }
            Err(RuleError::Unsupported(reason)) => skipped.push(reason.clone()),
            Err(RuleError::Malformed(error)) => {
                host.error_at(&file.source, error);
                status = Status::Error;
            }
        }
    }
    if instances.is_empty() && skipped.is_empty() && status == Status::Passed {
        return Err(format!("no rule in {} is refuted", file.source.name()).into());
    }
    let mut proofs = ProofFile::default();
    for (name, instance) in &instances {
        let failure = proofs.add(instance, (instances.len() > 1).then_some(name)).err();
        skipped.extend(failure.map(|reason| about(instance.rule, reason)));
    }
    for reason in &skipped {
        host.warning_at(&file.source, reason);
        status = status.max(Status::Undecided);
    }
    Ok((proofs.text(), status))
}

fn about(rule: &Rule, reason: Diagnostic) -> Diagnostic {
    Diagnostic::new(reason.span, rule.assignment.qualify(&reason.message))
}

/// Absent if a counterexample is wanted and none is found.
fn instance<'a>(
    settings: &Settings,
    rule: &'a Rule,
    file: &'a SourceFile,
) -> std::result::Result<Option<Instance<'a>>, Diagnostic> {
    let options = Options { limit: SEARCH, ..Options::default() };
    let widths = settings.width.as_ref().map_or(&DEFAULT_WIDTHS[..], std::slice::from_ref);
    let addresses = rule.address_types();
    let mut typings = widths.iter().filter_map(|&width| rule.types.choose_near(&addresses, width));
    let usual =
        typings.clone().find(|typing| !is_excluded(rule, typing)).or_else(|| typings.next());
    let usual =
        usual.ok_or_else(|| Diagnostic::new(rule.span, "no types fit this rule at this width"))?;
    let mut found = None;
    if settings.counterexample || rule.expects_refutation && settings.width.is_none() {
        let mut outcome = verify_rule_at(rule, &usual, &DataLayout::default(), &options);
        if outcome.verdict != Verdict::Refuted && settings.width.is_none() {
            outcome = verify_rule(rule, &options);
        }
        found = outcome.counterexample;
    }
    if settings.counterexample && found.is_none() {
        return Ok(None);
    }
    let typing = found.as_ref().and_then(|example| example.typing(rule)).unwrap_or(usual);
    Ok(Some(Instance { rule, file, typing, example: found.filter(|_| settings.counterexample) }))
}
