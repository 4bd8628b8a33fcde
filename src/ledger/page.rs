//! The records of one rule file, and their text.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Record, RuleDigest};
use crate::semantics;

const FORMAT: u64 = 1;

#[derive(Clone, Debug, Default)]
pub struct Page {
    records: Vec<Record>,
    positions: FxHashMap<RuleDigest, usize>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    semantics: u32,
    rules: Vec<Record>,
    /// Of the text with this field empty. It shows up an edit by hand; it is no signature.
    checksum: String,
}

/// Why nothing on a page is trusted.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Fault {
    #[strum(to_string = "is missing")]
    Missing,
    #[strum(to_string = "cannot be read: {0}")]
    Unreadable(String),
    #[strum(to_string = "is damaged: {0}")]
    Damaged(String),
    #[strum(to_string = "has format {0}, which needs a newer alive-rs")]
    Newer(u64),
    #[strum(to_string = "does not match its checksum, so it was edited by hand or merged")]
    Edited,
    #[strum(to_string = "was made with another version of the semantics")]
    Stale,
}

impl Stored {
    fn sealed(semantics: u32, rules: Vec<Record>) -> String {
        let mut stored = Stored { format: FORMAT, semantics, rules, checksum: String::new() };
        stored.checksum = super::digest(&stored.text());
        stored.text()
    }

    fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

impl Page {
    pub fn new(records: Vec<Record>) -> Page {
        let positions = records.iter().map(|record| record.rule.clone()).zip(0..).collect();
        Page { records, positions }
    }

    pub fn parse(bytes: &[u8]) -> Result<Page, Fault> {
        let damaged = |error: serde_json::Error| Fault::Damaged(error.to_string());
        // Git and editors may change the line ends and add a byte-order mark.
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let value: Value = serde_json::from_str(&text).map_err(damaged)?;
        if let Some(format) = value["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(Fault::Newer(format));
        }
        let stored: Stored = serde_json::from_value(value).map_err(damaged)?;
        if Stored::sealed(stored.semantics, stored.rules.clone()).trim_end() != text.trim_end() {
            return Err(Fault::Edited);
        }
        if stored.semantics != semantics::VERSION {
            return Err(Fault::Stale);
        }
        Ok(Page::new(stored.rules))
    }

    pub fn text(&self) -> String {
        Stored::sealed(semantics::VERSION, self.records.clone())
    }

    /// In the order of the rule file.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn record(&self, rule: &RuleDigest) -> Option<&Record> {
        self.positions.get(rule).map(|&position| &self.records[position])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::{Options, Outcome, Verdict};

    fn records() -> Vec<Record> {
        let outcome = Outcome::new(Verdict::Refuted);
        vec![Record::new(None, RuleDigest::of("a"), &Options::default(), &outcome)]
    }

    fn parse(text: &str) -> Result<Vec<Record>, Fault> {
        Page::parse(text.as_bytes()).map(|page| page.records)
    }

    #[test]
    fn a_page_reads_back_with_either_line_end() {
        let text = Page::new(records()).text();
        assert_eq!(parse(&text), Ok(records()));
        assert_eq!(parse(&text.replace('\n', "\r\n")), Ok(records()));
    }

    #[test]
    fn any_edit_is_noticed() {
        let text = Page::new(records()).text();
        assert_eq!(parse(&text.replace("refuted", "proved")), Err(Fault::Edited));
        assert_eq!(parse(&text.replacen('{', "{\"note\": 1,", 1)), Err(Fault::Edited));
        assert_eq!(parse("{\"format\": 2}"), Err(Fault::Newer(2)));
    }

    #[test]
    fn other_semantics_are_stale_and_cannot_be_relabelled() {
        let (now, other) = (semantics::VERSION, semantics::VERSION + 1);
        let text = Stored::sealed(other, records());
        assert_eq!(parse(&text), Err(Fault::Stale));
        let field = |version| format!("\"semantics\": {version}");
        assert_eq!(parse(&text.replace(&field(other), &field(now))), Err(Fault::Edited));
    }
}
