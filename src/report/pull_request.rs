//! A proved rule as Markdown, for the description of a pull request.

use super::Entry;
use super::markdown::{code_span, fence};
use crate::solve::Coverage;

fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// `pairs` are the rule's `@src` and `@tgt` functions, or empty.
pub fn pull_request(Entry { subject, outcome, .. }: &Entry, rule: &str, pairs: &str) -> String {
    let widths = match &outcome.coverage {
        Some(Coverage::All) => "for every bit width".into(),
        Some(Coverage::Widths(widths)) => format!("for the bit widths {widths}"),
        _ => "for its types".into(),
    };
    let mut text = format!("### {}\n\n{}\n", code_span(&subject.name), block("text", rule));
    text += &format!("alive-rs proves this {widths}, also for inputs that are undef or poison.\n");
    let pointers = outcome.assumptions.index_widths.iter();
    let pointers = pointers.map(|widths| format!("pointers and indices have {widths} bits"));
    let facts = outcome.assumptions.facts.iter().map(|fact| code_span(fact));
    let assumed = String::from_iter(pointers.chain(facts).map(|it| format!("- {it}\n")));
    if !assumed.is_empty() {
        text += &format!("\nThe proof assumes:\n\n{assumed}");
    }
    if !pairs.trim().is_empty() {
        let summary = "<summary>As functions at one width, for Alive2</summary>";
        text += &format!("\n<details>{summary}\n\n{}\n</details>\n", block("llvm", pairs));
    }
    text
}
