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
    let Some(general) = &entry.general else {
        let details = plain_details(entry, Detail::default());
        return comment(&format!("{example} is {}\n{details}", entry.sentence()));
    };
    let widths = entry.outcome.coverage.as_ref().and_then(describe_coverage);
    let widths = widths.map(|widths| format!(" for {widths}")).unwrap_or_default();
    let strength = match &general.strength {
        Strength::NotLearned => String::new(),
        Strength::Weakest => {
            "The precondition is the weakest, as far as trials at narrow widths show.".into()
        }
        Strength::Stronger(other) => {
            format!("The precondition is not the weakest: `{other}` would do too.")
        }
    };
    comment(&format!("From {example}. Proved{widths}.\n{strength}")) + &general.text
}
