//! The rules of `rewrites/` and their proofs, as they were when the program was built.

use std::sync::{Arc, OnceLock};

use super::{Page, Proof, RuleDigest};
use crate::files::SourceFile;
use crate::ir::Span;
use crate::rule::Rule;
use crate::syntax::RuleTexts;
use crate::verify::Options;

/// The name, the text and the ledger page of each rule file; a missing page is empty.
static FILES: &[(&str, &[u8], &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// Each part is read when it is first needed.
pub struct BuiltinFile {
    name: &'static str,
    text: &'static [u8],
    page: &'static [u8],
    rules: OnceLock<Option<(Arc<SourceFile>, RuleTexts)>>,
    records: OnceLock<Page>,
}

impl BuiltinFile {
    fn new(&(name, text, page): &(&'static str, &'static [u8], &'static [u8])) -> BuiltinFile {
        BuiltinFile { name, text, page, rules: OnceLock::new(), records: OnceLock::new() }
    }

    /// In the order of their paths.
    pub fn all() -> Vec<BuiltinFile> {
        FILES.iter().map(BuiltinFile::new).collect()
    }

    fn rules(&self) -> Option<&(Arc<SourceFile>, RuleTexts)> {
        let read = || {
            let file = SourceFile::decode(self.name, self.text).ok()?;
            let rules = RuleTexts::new(file.text());
            Some((Arc::new(file), rules))
        };
        self.rules.get_or_init(read).as_ref()
    }

    /// One instance of one rule, by their positions, and the file that its spans point into.
    pub fn instance(&self, rule: usize, instance: usize) -> Option<(Arc<SourceFile>, Rule)> {
        let (file, rules) = self.rules()?;
        Some((file.clone(), rules.instance(rule, instance)?))
    }

    /// Absent unless the ledger has a fresh proof of the rule that stands there, made with undef
    /// and poison inputs on.
    pub fn proof(&self, rule: Span) -> Option<Proof> {
        let page = self.records.get_or_init(|| Page::parse(self.page).unwrap_or_default());
        page.record(&RuleDigest::of(self.rules()?.0.slice(rule)))?.proof(&Options::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::Record;
    use crate::solve::Coverage;
    use crate::verify::{Outcome, Verdict};

    const RULE: &str = "%r = add %x, 0\n=>\n%r = %x\n";

    fn page(verdict: Verdict, options: &Options) -> String {
        let outcome = Outcome { coverage: Some(Coverage::All), ..Outcome::new(verdict) };
        Page::new(vec![Record::new(None, RuleDigest::of(RULE), options, &outcome)]).text()
    }

    fn has_proof(rule: &str, page: &str) -> bool {
        let [text, page] = [rule, page].map(|text| &*text.as_bytes().to_vec().leak());
        let file = BuiltinFile::new(&("a.opt", text, page));
        file.proof(file.instance(0, 0).unwrap().1.span).is_some()
    }

    #[test]
    fn only_a_fresh_proof_for_every_kind_of_input_counts() {
        let default = Options::default();
        let proved = page(Verdict::Proved, &default);
        assert!(has_proof(RULE, &proved));
        assert!(!has_proof(RULE, ""));
        assert!(!has_proof(&RULE.replace('0', "1"), &proved));
        for options in [
            Options { undef_inputs: false, ..default.clone() },
            Options { poison_inputs: false, ..default.clone() },
        ] {
            assert!(!has_proof(RULE, &page(Verdict::Proved, &options)));
        }
    }

    #[test]
    fn a_verdict_edited_by_hand_is_no_proof() {
        let refuted = page(Verdict::Refuted, &Options::default());
        let edited = refuted.replace("\"refuted\",", "\"proved\",\n      \"widths\": \"all\",");
        assert_ne!(edited, refuted);
        assert!(!has_proof(RULE, &refuted) && !has_proof(RULE, &edited));
    }
}
