//! The report for programs. Fields may be added; none may change its meaning within a schema.

use serde_json::{Map, Value, json};

use super::sentences::sentences;
use super::trace::one_line;
use super::{Entry, Report, Subject};
use crate::convert::Strength;
use crate::files::SourceFile;
use crate::ir::Span;
use crate::semantics::Side;
use crate::verify::{Counterexample, DifferingPart, Place, Read, Repair, Repaired, Step, Verdict};

const SCHEMA: u32 = 1;

pub fn render(report: Report) -> String {
    let results: Vec<Value> = report.entries.iter().map(result).collect();
    let mut object = json!({ "schema": SCHEMA, "results": results });
    if !report.problems.is_empty() {
        object["problems"] = report.problems.iter().map(|problem| &*problem.message).collect();
    }
    format!("{object:#}\n")
}

/// Drops the fields that say nothing.
fn sparse(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields
            .retain(|_, value| !value.is_null() && value.as_array().is_none_or(|a| !a.is_empty()));
    }
    object
}

fn result(entry: &Entry) -> Value {
    let Entry { subject, outcome, .. } = entry;
    let warnings = outcome.warnings.iter().map(|warning| &warning.message);
    let strength = entry.general.as_ref().map(|general| &general.strength);
    let mut object = sparse(json!({
        "file": subject.file.name(),
        "line": subject.line(),
        "name": subject.name,
        "pass": subject.pass,
        "verdict": outcome.verdict.to_string(),
        "expected": subject.expects_refutation.then_some("refuted"),
        "instance": (!outcome.instance.is_empty()).then(|| by_name(&outcome.instance.0)),
        "widths": outcome.coverage.as_ref().map(ToString::to_string),
        "index_widths": outcome.assumptions.index_widths.as_ref().map(ToString::to_string),
        "assumed_facts": outcome.assumptions.facts,
        "method": outcome.method.map(|method| method.to_string()),
        "reused": entry.reused.then_some(true),
        "seconds": entry.time.as_micros() as f64 / 1e6,
        "reason": entry.reason().map(|(_, reason)| &reason.message),
        "reason_file": entry.reason().map(|(file, _)| file.name()),
        "reason_line": entry.reason().map(|(file, reason)| file.line(reason.span)),
        "rule": entry.general.as_ref().map(|general| &general.text),
        "weakest": strength.and_then(Strength::is_weakest),
        "warnings": warnings.collect::<Vec<_>>(),
        "counterexample": outcome.counterexample.as_ref().map(|found| counterexample(entry, found)),
    }));
    if let Some(repairs) = &entry.repairs {
        let field = if outcome.verdict == Verdict::Proved { "improvements" } else { "repairs" };
        object["repairs"] = json!([]);
        object[field] = repairs.iter().map(|it| repair(subject, it)).collect();
    }
    object
}

fn repair(subject: &Subject, repair: &Repair) -> Value {
    let mut object = match repair.repaired {
        Repaired::Rule => json!({ "rule": repair.text }),
        Repaired::Function(side, span) => {
            let (side, file) = match side {
                Side::Source => ("source", &subject.file),
                Side::Target => ("target", &subject.target_file),
            };
            json!({
                "function": repair.text,
                "side": side,
                "file": file.name(),
                "line": file.line(span),
                "last_line": file.line(Span { start: span.end, ..span }),
            })
        }
    };
    object["change"] = repair.change.as_str().into();
    object["widths"] = repair.coverage.to_string().into();
    object
}

fn by_name(pairs: &[(String, impl ToString)]) -> Map<String, Value> {
    pairs.iter().map(|(name, value)| (name.clone(), value.to_string().into())).collect()
}

fn counterexample(entry: &Entry, example: &Counterexample) -> Value {
    let file = &entry.subject.file;
    let clauses = example
        .precondition
        .iter()
        .map(|clause| json!({ "text": one_line(file, clause.span), "holds": clause.holds }));
    let mut object = sparse(json!({
        "kind": example.kind.to_string(),
        "setting": (!example.setting.is_empty()).then(|| by_name(&example.setting)),
        "inputs": by_name(&example.inputs),
        "memory": example.memory,
        "precondition": clauses.collect::<Vec<_>>(),
        "source": steps(file, &example.source),
        "target": steps(&entry.subject.target_file, &example.target),
        "source_result": example.source_result.as_ref().map(ToString::to_string),
        "target_result": example.target_result.as_ref().map(ToString::to_string),
        "explanation": example.explanation,
        "differs": example.part.as_ref().map(differing_part),
        "notes": sentences(&entry.subject, example)[1..],
    }));
    if let Some(needs) = &example.needs {
        object["needs"] = needs.iter().map(ToString::to_string).collect();
    }
    object
}

fn differing_part(part: &DifferingPart) -> Value {
    let mut object = match &part.place {
        Place::Lanes(lanes) => json!({ "lanes": lanes }),
        Place::Members(members) => json!({ "members": members }),
        Place::Byte { block, offset } => json!({ "block": block, "offset": offset }),
    };
    object["source"] = part.source.to_string().into();
    object["target"] = part.target.to_string().into();
    object
}

fn read(read: &Read) -> Value {
    let given =
        read.given.iter().map(|(name, it)| json!({ "input": name, "value": it.to_string() }));
    sparse(json!({
        "operand": read.operand,
        "value": read.value.to_string(),
        "from": given.collect::<Vec<_>>(),
    }))
}

fn steps(file: &SourceFile, steps: &[Step]) -> Vec<Value> {
    let step = |step: &Step| {
        sparse(json!({
            "line": file.line(step.span),
            "block": step.block,
            "text": one_line(file, step.span),
            "value": step.value.as_ref().map(ToString::to_string),
            "undefined_behaviour": step.undefined_behaviour,
            "reads": step.reads.iter().map(read).collect::<Vec<_>>(),
            "plays_no_part": step.plays_no_part.then_some(true),
        }))
    };
    steps.iter().map(step).collect()
}
