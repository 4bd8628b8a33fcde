//! What a verification is told, and what it finds.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Counterexample;
use crate::ir::{Diagnostic, WidthSet};
use crate::rule::{Assignment, RuleError};
use crate::semantics::{Definitions, Need};
use crate::solve::{Coverage, Limit, Method};

#[derive(Clone, Debug)]
pub struct Options {
    pub limit: Limit,
    /// The widths to prove a rule for. Absent: every width if a general proof is found, else 1-64.
    pub widths: Option<WidthSet>,
    pub undef_inputs: bool,
    pub poison_inputs: bool,
    /// Also return the unsimplified obligations as SMT-LIB.
    pub emit_smt: bool,
    pub definitions: Definitions,
    /// The kinds of refutation of a pair that do not count. Absent if refutations are not to be sorted.
    pub excused: Option<BTreeSet<Need>>,
    /// The corners of the semantics that the validation of a pair leaves out.
    pub waived: BTreeSet<Need>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            limit: Limit::Time(Duration::from_secs(10)),
            widths: None,
            undef_inputs: true,
            poison_inputs: true,
            emit_smt: false,
            definitions: Definitions::default(),
            excused: None,
            waived: BTreeSet::new(),
        }
    }
}

/// The answer for one rule or one pair of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It holds for every input at the listed widths.
    Proved,
    /// A replayed counterexample exists.
    Refuted,
    /// No types or constants satisfy the precondition.
    Vacuous,
    /// There is no counterexample within a bound that does not cover every execution.
    Bounded,
    /// Time or memory ran out.
    Unknown,
    /// It uses something that is not modelled.
    Unsupported,
    /// It is malformed.
    Error,
}

/// What a proof took for granted, beyond the input model of [`Options`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assumptions {
    /// The pointer widths for which a rule with pointers was proved, with indices as wide.
    pub index_widths: Option<WidthSet>,
    /// Facts about intrinsics that are otherwise unknown functions.
    pub facts: BTreeSet<String>,
}

/// One query as an SMT-LIB script. It is unsatisfiable if the rewrite is right.
#[derive(Clone, Debug)]
pub struct SmtScript {
    /// Tells the scripts of one rule or pair apart; fit for a file name.
    pub label: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// What was proved: for `Proved`, and for `Unknown` if anything was.
    pub coverage: Option<Coverage>,
    pub method: Option<Method>,
    /// The cause, for every verdict but `Proved` and `Refuted`.
    pub reason: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub counterexample: Option<Counterexample>,
    /// For a rule with `For:` that is refuted or undecided, the instance that is.
    pub instance: Assignment,
    pub assumptions: Assumptions,
    pub scripts: Vec<SmtScript>,
}

impl From<&RuleError> for Outcome {
    fn from(error: &RuleError) -> Outcome {
        match error {
            RuleError::Malformed(reason) => Outcome::because(Verdict::Error, reason.clone()),
            RuleError::Unsupported(reason) => {
                Outcome::because(Verdict::Unsupported, reason.clone())
            }
        }
    }
}

impl Outcome {
    pub fn new(verdict: Verdict) -> Outcome {
        Outcome {
            verdict,
            coverage: None,
            method: None,
            reason: None,
            warnings: Vec::new(),
            counterexample: None,
            instance: Assignment::default(),
            assumptions: Assumptions::default(),
            scripts: Vec::new(),
        }
    }

    pub fn because(verdict: Verdict, reason: Diagnostic) -> Outcome {
        Outcome { reason: Some(reason), ..Outcome::new(verdict) }
    }
}
