//! Makes a general rule of each pair of functions.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::pairs::{Input, Pair, Request};
use super::{Host, Result};
use crate::convert::{
    Firing, General, Judge, Strength, generalize, is_unchanged, name_of_rule, rule_from_pair,
};
use crate::files::SourceFile;
use crate::ir::{Diagnostic, Function};
use crate::optimize::{Cause, Library, Optimizer};
use crate::report::{Entry, Subject};
use crate::solve::Limit;
use crate::syntax::parse_rules;
use crate::verify::{Options, Outcome, Unroll, Verdict, verify_written};

/// One part in this many of the time is for a counterexample to the example itself.
const EXAMPLE_PART: u32 = 8;

/// `options` are for checking the examples. A rule is always proved for undef and poison inputs.
pub fn run(
    request: Request,
    options: &Options,
    timeout: Duration,
    host: Host,
) -> Result<Vec<Entry>> {
    let pairs = request.pairs(host)?;
    let folded = pairs.first().and_then(|pair| as_rules_see(&pair.inputs[0]));
    Ok(host.check_all(&pairs, Pair::subject, |pair, subject| {
        entry_for(pair, folded.as_ref().unwrap_or(&pair.inputs[0]), subject, (options, timeout))
    }))
}

fn entry_for(
    pair: &Pair,
    folded: &Input,
    subject: Subject,
    (options, timeout): (&Options, Duration),
) -> Entry {
    let deadline = Instant::now() + timeout;
    let check = |time| {
        let options = Options { limit: Limit::Time(time), ..options.clone() };
        pair.check(subject.clone(), &options, Unroll::default())
    };
    let at_source = |message: String| Diagnostic::new(subject.span, message);
    let mut example = check(timeout / EXAMPLE_PART);
    if matches!(example.outcome.verdict, Verdict::Refuted | Verdict::Error) {
        return example;
    }
    if is_unchanged(pair.sides()[0].1, pair.sides()[1].1) {
        example
            .outcome
            .warnings
            .push(at_source("no operation or operand changes, so there is no rule".into()));
        return example;
    }
    let found = rule_for(pair, folded, &subject, deadline);
    let time_left = deadline.saturating_duration_since(Instant::now());
    if example.outcome.verdict == Verdict::Unknown && time_left > timeout / EXAMPLE_PART {
        example = check(time_left);
    }
    match (found, example.outcome.verdict) {
        (Err(outcome), Verdict::Proved) => Entry::new(subject, *outcome),
        (Err(_), _) | (_, Verdict::Refuted) => example,
        (Ok((mut outcome, general)), verdict) => {
            // One fold of it may be right, and the rest wrong.
            let doubt = format!("the rule is proved, but the example as a whole is {verdict}");
            outcome.warnings.extend((verdict != Verdict::Proved).then(|| at_source(doubt)));
            Entry { general: Some(general), ..Entry::new(subject, outcome) }
        }
    }
}

/// The module once the optimizer has done what needs no rule, such as to fold constants.
fn as_rules_see(input: &Input) -> Option<Input> {
    let library = Library::default();
    let optimizer = Optimizer::new(&library, input.file.text(), &input.module);
    let results = Vec::from_iter(input.module.functions.values().map(|it| optimizer.function(it)));
    Input::parse(SourceFile::new(input.file.name(), optimizer.print(&results))).ok()
}

/// What the optimizer does to `function` with this rule alone.
fn firing(text: &str, input: &Input, function: &Function, deadline: Instant) -> Firing {
    let (mut library, file) = (Library::default(), Arc::new(SourceFile::new("", text)));
    let instances = parse_rules(text).pop().and_then(|parsed| parsed.instances.ok());
    if instances.is_none_or(|instances| library.add(&file, instances, None).is_err()) {
        return Firing::Never;
    }
    let mut optimizer = Optimizer::new(&library, input.file.text(), &input.module);
    optimizer.deadline = Some(deadline);
    let optimized = optimizer.function(function);
    match optimized.changes.iter().any(|(_, cause)| matches!(cause, Cause::Rule(_))) {
        _ if !optimized.cycles.is_empty() => Firing::Never,
        true => Firing::Fires,
        false if library.unproved().is_empty() => Firing::Never,
        false => Firing::Unproved,
    }
}

/// The best rule that fires on the source; or else one that does not, with a warning.
fn rule_for(
    pair: &Pair,
    folded: &Input,
    subject: &Subject,
    deadline: Instant,
) -> std::result::Result<(Outcome, General), Box<Outcome>> {
    let [(input, source), (_, target)] = pair.sides();
    let name = name_of_rule(input.file.name(), &source.name);
    let seen = folded.module.functions.get(&source.name).unwrap_or(source);
    let run = |text: &str, deadline| firing(text, folded, seen, deadline);
    let judge = Judge { deadline, run: Some(&run) };
    let found = generalize(&name, [seen, target], judge)
        .or_else(|| generalize(&name, [source, target], Judge { run: None, ..judge }));
    let (outcome, general) = found.map_or_else(|| converted(&name, pair, judge), Ok)?;
    let at_source = |message| Diagnostic::new(subject.span, message);
    let doubt = match run(&general.text, deadline) {
        Firing::Fires => None,
        Firing::Unproved if judge.is_out_of_time() => Some("time ran out before `opt` applied it"),
        _ => Some("`opt` does not apply it to this function"),
    };
    let warnings = doubt.map(|doubt| at_source(format!("the rule is proved, but {doubt}")));
    Ok((Outcome { warnings: Vec::from_iter(warnings), ..outcome }, general))
}

/// What `convert` makes of the pair. It keeps the constants, but can say more: accesses, calls and
/// any assumption.
fn converted(
    name: &str,
    pair: &Pair,
    judge: Judge,
) -> std::result::Result<(Outcome, General), Box<Outcome>> {
    let span = pair.sides()[0].1.span;
    let none = |verdict, why: &str| {
        Box::new(Outcome::because(
            verdict,
            Diagnostic::new(span, format!("no rule was found: {why}")),
        ))
    };
    if judge.is_out_of_time() {
        return Err(none(Verdict::Unknown, "time ran out"));
    }
    let text = rule_from_pair(name, pair.definitions());
    let text = text.map_err(|reason| none(Verdict::Unsupported, &reason.message))?;
    let options = Options { limit: Limit::Time(judge.time_left()), ..Options::default() };
    match parse_rules(&text).first().map(|parsed| verify_written(parsed, &options)) {
        Some(outcome) if outcome.verdict == Verdict::Proved => {
            Ok((outcome, General { text, strength: Strength::NotLearned }))
        }
        Some(Outcome { verdict: Verdict::Unknown, .. }) => {
            Err(none(Verdict::Unknown, "time ran out"))
        }
        _ => Err(none(
            Verdict::Unsupported,
            "the pair is right for a reason that no precondition states",
        )),
    }
}
