//! The results of `generalize` as a rule file. All but the rules is a comment.

use super::entry::describe_coverage;
use super::style::printable;
use super::text::plain_details;
use super::{Detail, Entry};
use crate::convert::Strength;

pub fn rule_file(entries: &[Entry]) -> String {
    entries.iter().map(paragraph).collect::<Vec<_>>().join("\n")
}

fn paragraph(entry: &Entry) -> String {
    let example = format!("@{} ({})", entry.subject.name, entry.subject.place());
    let comment =
        |text: &str| String::from_iter(text.lines().map(|it| format!("; {}\n", printable(it))));
    let warnings =
        entry.outcome.warnings.iter().map(|it| comment(&format!("Warning: {}.", it.message)));
    let warnings = String::from_iter(warnings);
    let Some(general) = &entry.general else {
        let details = plain_details(entry, Detail::default());
        return comment(&format!("{example} is {}\n{details}", entry.sentence())) + &warnings;
    };
    let widths = entry.outcome.coverage.as_ref().and_then(describe_coverage);
    let widths = widths.map(|widths| format!(" for {widths}")).unwrap_or_default();
    let strength = match &general.strength {
        Strength::NotLearned => String::new(),
        Strength::Weakest => {
            let instance =
                if general.text.contains("\nFor:") { " for the example's operations" } else { "" };
            format!(
                "The precondition is the weakest{instance}, as far as trials at narrow widths show."
            )
        }
        Strength::Unknown => "The precondition may not be the weakest.".into(),
        Strength::Stronger(other) => {
            format!("The precondition is not the weakest: the rule also holds for `{other}`.")
        }
    };
    comment(&format!("From {example}. Proved{widths}.\n{strength}")) + &warnings + &general.text
}
