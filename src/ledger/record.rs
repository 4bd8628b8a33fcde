//! What the ledger says about one rule. Nothing here depends on time or on the method that won.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::rule::Rule;
use crate::solve::Coverage;
use crate::verify::{Assumptions, Counterexample, Options, Outcome, Verdict, replay_rule};

/// Stands for the text of a rule, apart from its comments and the amount of blank space.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RuleDigest(String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub rule: RuleDigest,
    verdict: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    widths: Option<String>,
    #[serde(flatten)]
    question: Question,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    index_widths: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    assumed_facts: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counterexample: Option<StoredExample>,
}

/// The options that change what a verdict means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Question {
    undef_inputs: bool,
    poison_inputs: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    asked_widths: Option<String>,
    /// A digest of the files that `--define` gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    definitions: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct StoredExample {
    kind: String,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    setting: IndexMap<String, String>,
    inputs: IndexMap<String, String>,
}

/// What a recorded proof covers and takes for granted.
#[derive(Clone, Debug)]
pub struct Proof {
    pub coverage: Coverage,
    pub assumptions: Assumptions,
}

impl RuleDigest {
    pub fn of(rule_text: &str) -> RuleDigest {
        let lines = rule_text.lines().map(essence).filter(|line| !line.is_empty());
        RuleDigest(super::digest(&lines.collect::<Vec<_>>().join("\n")))
    }
}

/// A line without its comment, and with single spaces outside quotes.
fn essence(line: &str) -> String {
    let (mut kept, mut quoted) = (String::new(), false);
    for character in line.trim_start().chars() {
        quoted ^= character == '"';
        match character {
            _ if quoted => kept.push(character),
            ';' => break,
            ' ' | '\t' if kept.ends_with(' ') => {}
            '\t' => kept.push(' '),
            _ => kept.push(character),
        }
    }
    kept.trim_end().to_string()
}

/// As the ledger and the JSON report write it: `all`, `fixed`, or a list of widths.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Coverage::Fixed => f.write_str("fixed"),
            Coverage::All => f.write_str("all"),
            Coverage::Widths(widths) => widths.fmt(f),
        }
    }
}

impl Question {
    fn of(options: &Options) -> Question {
        let given = Vec::from_iter(options.definitions.texts());
        Question {
            definitions: (!given.is_empty()).then(|| super::digest(&given.join("\0"))),
            undef_inputs: options.undef_inputs,
            poison_inputs: options.poison_inputs,
            asked_widths: options.widths.as_ref().map(ToString::to_string),
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = [
            (!self.undef_inputs).then(|| "--disable-undef-input".to_string()),
            (!self.poison_inputs).then(|| "--disable-poison-input".to_string()),
            self.asked_widths.as_ref().map(|widths| format!("--widths {widths}")),
            self.definitions.as_ref().map(|digest| format!("--define ({digest})")),
        ];
        match options.into_iter().flatten().collect::<Vec<_>>().join(" ") {
            options if options.is_empty() => f.write_str("the default options"),
            options => write!(f, "`{options}`"),
        }
    }
}

impl StoredExample {
    fn of(example: &Counterexample) -> StoredExample {
        let inputs = example.inputs.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let setting = example.setting.iter().cloned().collect();
        StoredExample { kind: example.kind.to_string(), setting, inputs: inputs.collect() }
    }

    fn refutes(&self, rule: &Rule, options: &Options) -> bool {
        let pairs = |map: &IndexMap<String, String>| map.clone().into_iter().collect::<Vec<_>>();
        replay_rule(rule, options, &pairs(&self.setting), &pairs(&self.inputs))
    }
}

impl Record {
    pub fn new(
        name: Option<String>,
        rule: RuleDigest,
        options: &Options,
        outcome: &Outcome,
    ) -> Record {
        // How far an unfinished proof came depends on the machine.
        let proved = Some(outcome).filter(|outcome| outcome.verdict == Verdict::Proved);
        let assumptions = proved.map(|outcome| outcome.assumptions.clone()).unwrap_or_default();
        Record {
            name,
            rule,
            verdict: outcome.verdict.to_string(),
            widths: proved.and_then(|outcome| outcome.coverage.as_ref()).map(ToString::to_string),
            question: Question::of(options),
            index_widths: assumptions.index_widths.map(|widths| widths.to_string()),
            assumed_facts: assumptions.facts,
            counterexample: outcome.counterexample.as_ref().map(StoredExample::of),
        }
    }

    /// The proof, if this records one that was made with these options.
    pub fn proof(&self, options: &Options) -> Option<Proof> {
        if self.verdict.parse() != Ok(Verdict::Proved) || self.question != Question::of(options) {
            return None;
        }
        let index_widths = self.index_widths.as_deref().map(str::parse).transpose().ok()?;
        let assumptions = Assumptions { index_widths, facts: self.assumed_facts.clone() };
        Some(Proof { coverage: self.coverage()?, assumptions })
    }

    fn coverage(&self) -> Option<Coverage> {
        match self.widths.as_deref()? {
            "fixed" => Some(Coverage::Fixed),
            "all" => Some(Coverage::All),
            list => list.parse().ok().map(Coverage::Widths),
        }
    }

    /// Why a fresh record of the same rule does not bear this one out.
    ///
    /// Counterexamples are replayed and not compared, and a fresh proof may cover more widths:
    /// both differ between solvers and machines.
    pub fn contradiction(
        &self,
        fresh: &Record,
        instances: Option<&[Rule]>,
        options: &Options,
    ) -> Option<String> {
        let covered = match (self.coverage(), fresh.coverage()) {
            (Some(Coverage::Widths(_)), Some(Coverage::All)) => true,
            _ => self.widths == fresh.widths,
        };
        let replays = || match (&self.counterexample, instances) {
            (Some(example), Some(all)) => all.iter().any(|rule| example.refutes(rule, options)),
            _ => self.counterexample == fresh.counterexample,
        };
        let widths = |record: &Record| record.widths.clone().unwrap_or_default();
        Some(if self.question != fresh.question {
            format!("was recorded with {}, not {}", self.question, fresh.question)
        } else if self.verdict != fresh.verdict {
            format!("is recorded as {}, but is now {}", self.verdict, fresh.verdict)
        } else if !covered {
            format!("is recorded for widths `{}`, but now has `{}`", widths(self), widths(fresh))
        } else if (&self.index_widths, &self.assumed_facts)
            != (&fresh.index_widths, &fresh.assumed_facts)
        {
            "is recorded with other assumptions than its proof now makes".to_string()
        } else if self.name != fresh.name {
            "is recorded under another name".to_string()
        } else if !replays() {
            "is recorded with a counterexample that does not replay".to_string()
        } else {
            return None;
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_ignores_comments_and_layout_only() {
        let plain = RuleDigest::of("%r = add %x, 0\n=>\n%r = %x");
        assert_eq!(RuleDigest::of("; why\n%r =\tadd  %x, 0 ; so\n\n  =>\n%r = %x\n"), plain);
        assert_ne!(RuleDigest::of("%r = add %x, 1\n=>\n%r = %x"), plain);
        assert_ne!(RuleDigest::of("%\"a  b\""), RuleDigest::of("%\"a b\""));
        assert_ne!(RuleDigest::of("%\"a;\", 1"), RuleDigest::of("%\"a;\", 2"));
    }
}
