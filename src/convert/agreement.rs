//! Rules and functions can each say things that the other cannot. So a conversion is kept only if
//! the prover does not find one side right and the other wrong.

use crate::ir::DataLayout;
use crate::rule::{Rule, Typing};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::verify::{Options, Unroll, Verdict, verify_functions, verify_rule_at};

/// Steps, so that the answer is the same on every machine. Most counterexamples need few.
const GLANCE: Limit = Limit::Steps(30_000);
/// For the other side, once one is known to be wrong.
const CLOSE_LOOK: Limit = Limit::Steps(3_000_000);

pub enum Disagreement {
    OnlyRuleIsWrong,
    OnlyPairIsWrong,
}

/// Compares a rule at one typing with the pairs of functions that make it up.
pub fn disagreement(
    (rule, typing): (&Rule, &Typing),
    pairs: &[[Definition; 2]],
    undef_inputs: bool,
) -> Option<Disagreement> {
    let options = |limit| Options { limit, undef_inputs, ..Options::default() };
    let of_rule =
        |limit| verify_rule_at(rule, typing, &DataLayout::default(), &options(limit)).verdict;
    let of_pair = |limit| {
        let verdict = |&[source, target]: &[Definition; 2]| {
            verify_functions(source, target, &options(limit), Unroll::default()).outcome.verdict
        };
        let weight = |it: &Verdict| (*it == Verdict::Refuted, *it != Verdict::Proved);
        pairs.iter().map(verdict).max_by_key(weight).unwrap_or(Verdict::Proved)
    };
    let verdicts = match (of_rule(GLANCE), of_pair(GLANCE)) {
        (Verdict::Refuted, Verdict::Unknown) => (Verdict::Refuted, of_pair(CLOSE_LOOK)),
        (Verdict::Unknown, Verdict::Refuted) => (of_rule(CLOSE_LOOK), Verdict::Refuted),
        verdicts => verdicts,
    };
    match verdicts {
        (Verdict::Refuted, Verdict::Proved) => Some(Disagreement::OnlyRuleIsWrong),
        (Verdict::Proved | Verdict::Vacuous, Verdict::Refuted) => {
            Some(Disagreement::OnlyPairIsWrong)
        }
        _ => None,
    }
}
