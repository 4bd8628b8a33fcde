//! A counterexample as rows, which each format lays out in its own way.

use super::Subject;
use crate::files::SourceFile;
use crate::ir::{Bits, Span};
use crate::verify::{Concrete, Counterexample, Read, Step, TypedValue};

/// Wider values are shown in hexadecimal.
const MAX_BINARY_WIDTH: u32 = 16;
/// The bits of longer vectors are not shown.
const MAX_SHOWN_LANES: usize = 4;
/// Of a longer run, only the two ends are shown.
const MAX_SHOWN_STEPS: usize = 200;
const SHOWN_AT_EACH_END: usize = 30;
/// A read with more undef behind it does not list them.
const MAX_GIVEN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    #[strum(to_string = "with")]
    Setting,
    Input,
    Memory,
    Pre,
    Source,
    Target,
}

pub struct Row<'a> {
    pub section: Section,
    pub text: String,
    pub shown: Shown<'a>,
}

/// What stands beside a row's text.
#[derive(Clone, Copy)]
pub enum Shown<'a> {
    Nothing,
    Word(&'a str),
    Value(&'a TypedValue),
    /// The result of one side, and the other side's.
    Result(&'a TypedValue, Option<&'a TypedValue>),
    UndefinedBehaviour(&'a str),
}

pub fn rows<'a>(subject: &Subject, example: &'a Counterexample) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let mut add = |section, text: String, shown| rows.push(Row { section, text, shown });
    let is_input = |text: &str| example.inputs.iter().any(|(name, _)| name == text);
    // A type that is named after a value is shown with that value.
    for (name, value) in
        example.setting.iter().filter(|(name, _)| !name.starts_with('%') && !is_input(name))
    {
        add(Section::Setting, name.clone(), Shown::Word(value));
    }
    for (name, value) in &example.inputs {
        add(Section::Input, name.clone(), Shown::Value(value));
    }
    for fact in &example.memory {
        add(Section::Memory, fact.clone(), Shown::Nothing);
    }
    for clause in &example.precondition {
        let truth = if clause.holds { "true" } else { "false" };
        add(Section::Pre, one_line(&subject.file, clause.span), Shown::Word(truth));
        for (span, value) in &clause.parts {
            let text = one_line(&subject.file, *span);
            // Inputs are shown above, and a literal speaks for itself.
            if !is_input(&text) && text.parse::<f64>().is_err() {
                add(Section::Pre, format!("  {text}"), Shown::Value(value));
            }
        }
    }
    let (source, target) = (example.source_result.as_ref(), example.target_result.as_ref());
    rows.extend(side(Section::Source, &subject.file, &example.source, source, target));
    rows.extend(side(Section::Target, &subject.target_file, &example.target, target, source));
    rows
}

fn side<'a>(
    section: Section,
    file: &SourceFile,
    steps: &'a [Step],
    result: Option<&'a TypedValue>,
    other_result: Option<&'a TypedValue>,
) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let (mut block, mut last_step) = (None, None);
    for stretch in stretches(steps) {
        let step = match stretch {
            Stretch::One(step) => step,
            Stretch::Folded(text) => {
                rows.push(Row { section, text, shown: Shown::Nothing });
                block = None;
                continue;
            }
        };
        if let Some(label) = &step.block
            && block.replace(label) != Some(label)
        {
            rows.push(Row { section, text: format!("{label}:"), shown: Shown::Nothing });
        }
        let indent = if step.block.is_some() { "  " } else { "" };
        let shown = match (&step.undefined_behaviour, &step.value) {
            (Some(cause), _) => Shown::UndefinedBehaviour(cause),
            (None, Some(value)) => Shown::Value(value),
            (None, None) => Shown::Nothing,
        };
        last_step = Some(rows.len());
        rows.push(Row { section, text: format!("{indent}{}", one_line(file, step.span)), shown });
        rows.extend(step.reads.iter().map(|read| Row {
            section,
            text: format!("{indent}  {}", read_text(read)),
            shown: Shown::Value(&read.value),
        }));
    }
    let Some(result) = result else { return rows };
    let shown = Shown::Result(result, other_result);
    match last_step.map(|index| &mut rows[index]) {
        Some(Row { shown: Shown::UndefinedBehaviour(_), .. }) => {}
        Some(last) if matches!(last.shown, Shown::Value(value) if value == result) => {
            last.shown = shown;
        }
        Some(last) if last.text.trim_start().starts_with("ret ") => last.shown = shown,
        _ => rows.push(Row { section, text: "result".into(), shown }),
    }
    rows
}

enum Stretch<'a> {
    One(&'a Step),
    /// What stands for several steps.
    Folded(String),
}

/// The steps, without the runs of those that play no part and the middle of what is still too long.
fn stretches(steps: &[Step]) -> Vec<Stretch<'_>> {
    let mut runs: Vec<&[Step]> =
        steps.chunk_by(|a, b| a.plays_no_part && b.plays_no_part).collect();
    let mut middle = None;
    if runs.len() > MAX_SHOWN_STEPS {
        let hidden = runs.drain(SHOWN_AT_EACH_END..runs.len() - SHOWN_AT_EACH_END);
        middle = Some(format!("... {} more instructions", hidden.flatten().count()));
    }
    let mut stretches = Vec::from_iter(runs.into_iter().map(|run| match run {
        [step] => Stretch::One(step),
        _ => Stretch::Folded(format!("... {} instructions that play no part", run.len())),
    }));
    if let Some(text) = middle {
        stretches.insert(SHOWN_AT_EACH_END, Stretch::Folded(text));
    }
    stretches
}

/// `reads %a, from %x = 1, %x = 2`.
fn read_text(read: &Read) -> String {
    let given = read.given.iter().map(|(name, value)| format!("{name} = {}", value.untyped()));
    match read.given.len() {
        1..=MAX_GIVEN => {
            format!("reads {}, from {}", read.operand, Vec::from_iter(given).join(", "))
        }
        _ => format!("reads {}", read.operand),
    }
}

pub fn one_line(file: &SourceFile, span: Span) -> String {
    file.slice(span).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The value in decimal, and unsigned too where that differs: `i4 -8 (8)`.
pub fn decimal(value: &TypedValue) -> String {
    match &value.value {
        Concrete::Int(bits) if bits.is_negative() && (2..=64).contains(&bits.width()) => {
            format!("{value} ({})", bits.unsigned())
        }
        Concrete::OneOf(_) => format!("{value} (undef)"),
        _ => value.to_string(),
    }
}

/// The value in binary or hexadecimal; empty where that would add nothing.
pub fn digits(value: &Concrete) -> String {
    let hexadecimal = |bits: &Bits| {
        format!("0x{:0count$X}", bits.unsigned(), count = bits.width().div_ceil(4) as usize)
    };
    let list = |values: &[Concrete], open: &str, between: &str, close: &str| {
        let parts: Vec<String> = values.iter().map(digits).collect();
        match parts.len() > MAX_SHOWN_LANES || parts.iter().all(String::is_empty) {
            true => String::new(),
            false => {
                let parts = parts.iter().map(|part| if part.is_empty() { "_" } else { part });
                format!("{open}{}{close}", parts.collect::<Vec<_>>().join(between))
            }
        }
    };
    match value {
        Concrete::Int(bits) if bits.width() == 1 => String::new(),
        Concrete::Int(bits) if bits.width() <= MAX_BINARY_WIDTH => {
            format!("0b{:0count$b}", bits.unsigned(), count = bits.width() as usize)
        }
        Concrete::Int(bits) | Concrete::Float(_, bits) => hexadecimal(bits),
        Concrete::Members(members) => list(members, "<", ", ", ">"),
        Concrete::OneOf(choices) => list(choices, "{", " | ", "}"),
        Concrete::Poison | Concrete::Undef | Concrete::Pointer { .. } => String::new(),
    }
}

/// The digits of `value`, each with whether it differs from the one at its place in `other`.
pub fn compared_digits(value: &TypedValue, other: Option<&TypedValue>) -> Vec<(char, bool)> {
    let ours = digits(&value.value);
    let theirs = other.map(|other| digits(&other.value)).filter(|text| text.len() == ours.len());
    let theirs = theirs.as_deref().unwrap_or(&ours);
    ours.chars().zip(theirs.chars()).map(|(our, their)| (our, our != their)).collect()
}
