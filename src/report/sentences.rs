//! What is said below the steps of a counterexample.

use super::Subject;
use crate::semantics::Need;
use crate::verify::{Counterexample, DifferingPart, Place};

/// Of more lanes than these, the rest are only counted.
const MAX_LISTED: usize = 8;

/// What differs and where, how to read the steps, and what the refutation needs.
pub fn sentences(subject: &Subject, example: &Counterexample) -> Vec<String> {
    let has_reads = example.source.iter().chain(&example.target).any(|it| !it.reads.is_empty());
    let of_reads = "Each read of undef, or of a value computed from it, may give something else.";
    let sentences = [
        Some(example.explanation.clone()),
        example.part.as_ref().map(of_part),
        has_reads.then(|| of_reads.into()),
        of_needs(subject, example),
    ];
    sentences.into_iter().flatten().collect()
}

fn of_part(DifferingPart { place, source, target }: &DifferingPart) -> String {
    let values = format!("{source} in the source, {target} in the target");
    let (noun, positions) = match place {
        Place::Lanes(positions) => ("lane", positions),
        Place::Members(positions) => ("member", positions),
        Place::Byte { block, offset } => {
            return format!("The byte at offset {offset} of block {block} differs: {values}.");
        }
    };
    let mut listed: Vec<String> = positions.iter().take(MAX_LISTED).map(usize::to_string).collect();
    if positions.len() > MAX_LISTED {
        listed.push(format!("{} more", positions.len() - MAX_LISTED));
    }
    match listed.split_last() {
        Some((last, others @ [first, ..])) => {
            let others = others.join(", ");
            format!("They differ in {noun}s {others} and {last}; {noun} {first} is {values}.")
        }
        _ => format!("They differ in {noun} {}: {values}.", listed.concat()),
    }
}

fn of_needs(subject: &Subject, example: &Counterexample) -> Option<String> {
    let needs = example.needs.as_ref().filter(|it| !it.is_empty())?;
    let kinds = Vec::from_iter(needs.iter().map(|it| it.description())).join(" or ");
    let names = Vec::from_iter(needs.iter().map(Need::to_string)).join(",");
    let remedy = match subject.is_rule {
        true => "the rule is proved with --disable-undef-input".into(),
        false => format!("the pair is proved with --excuse {names}"),
    };
    Some(format!("Every counterexample needs {kinds}; {remedy}."))
}
