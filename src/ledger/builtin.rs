//! The rules of `rewrites/` and their proofs, as they were when the program was built.

use std::sync::Arc;

use super::{Page, Proof, RuleDigest};
use crate::files::SourceFile;
use crate::rule::Rule;
use crate::syntax::parse_rules;
use crate::verify::Options;

/// The name, the text and the ledger page of each rule file; a missing page is empty.
static FILES: &[(&str, &[u8], &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

#[derive(Clone, Debug)]
pub struct BuiltinRule {
    /// The file that the rule's spans point into.
    pub file: Arc<SourceFile>,
    pub instances: Vec<Rule>,
    /// Absent unless the ledger has a fresh proof, made with undef and poison inputs on.
    pub proof: Option<Proof>,
}

/// The well-formed rules in file order, without those marked `Expect: refuted`. Nothing is proved
/// here: the cost is that of parsing.
pub fn builtin_rules() -> Vec<BuiltinRule> {
    FILES.iter().flat_map(|&(name, text, page)| rules_of(name, text, page)).collect()
}

fn rules_of(name: &str, text: &[u8], page: &[u8]) -> Vec<BuiltinRule> {
    let Ok(file) = SourceFile::decode(name, text).map(Arc::new) else { return Vec::new() };
    let page = Page::parse(page).unwrap_or_default();
    let rules = parse_rules(file.text()).into_iter().filter_map(|parsed| {
        let instances = parsed.instances.ok().filter(|_| !parsed.expects_refutation)?;
        let record = page.record(&RuleDigest::of(file.slice(parsed.span)));
        let proof = record.and_then(|record| record.proof(&Options::default()));
        Some(BuiltinRule { file: file.clone(), instances, proof })
    });
    rules.collect()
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
        rules_of("a.opt", rule.as_bytes(), page.as_bytes())[0].proof.is_some()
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
