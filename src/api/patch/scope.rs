//! Which types a rule's C++ may take.

use crate::convert::cpp::Scope;
use crate::ir::{FloatKind, Type, TypeVar};
use crate::ledger::Proof;
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Rule, TypeClass, WidthOperand};
use crate::solve::{Coverage, Limit};
use crate::verify::{Options, Verdict, verify_rule_with};

/// For each further type. Steps, so that the code is the same on every machine.
const STEPS: u64 = 200_000;

pub fn of(rule: &Rule, proof: &Proof) -> Scope {
    let widths = match &proof.coverage {
        Coverage::All => None,
        Coverage::Widths(widths) => Some(widths.clone()),
        Coverage::Fixed => Some(Default::default()),
    };
    // The proof takes a value that nothing constrains for an integer, and the C++ can prove no more.
    let options = Options {
        limit: Limit::Steps(STEPS),
        widths: widths.clone().filter(|it| !it.is_empty()),
        ..Options::default()
    };
    let holds_at = |var, ty| {
        let outcome = verify_rule_with(rule, var, ty, &options);
        let is_covered =
            |it| matches!(it, &Coverage::All | &Coverage::Fixed) || *it == proof.coverage;
        outcome.verdict == Verdict::Proved && outcome.coverage.as_ref().is_some_and(is_covered)
    };
    let takes_floats_and_pointers = only_moved_type(rule).is_some_and(|var| {
        FloatKind::ALL.map(Type::Float).into_iter().chain([Type::PTR]).all(|ty| holds_at(var, ty))
    });
    Scope {
        widths,
        index_widths: proof.assumptions.index_widths.clone(),
        takes_floats_and_pointers,
    }
}

/// The one type that nothing constrains, if the rule only moves its values about.
fn only_moved_type(rule: &Rule) -> Option<TypeVar> {
    let variables = (0..).map(TypeVar).zip(&rule.types.variables);
    let free = Vec::from_iter(variables.filter(|(_, it)| it.class == TypeClass::Any));
    let [(var, _)] = free[..] else { return None };
    let has_it = |node: NodeId| *rule[node].ty.scalar() == Type::Var(var);
    let is_computed_with = |node: NodeId| match &rule[node].kind {
        NodeKind::Function(_, arguments) => has_it(node) || arguments.iter().copied().any(has_it),
        _ => has_it(node) && rule.is_constant(node),
    };
    let is_measured = |atom: &Predicate| match atom.kind {
        PredicateKind::CompareWidths(_, a, b) => {
            [a, b].iter().any(|it| matches!(it, WidthOperand::Of(node) if has_it(*node)))
        }
        _ => false,
    };
    let is_looked_at = rule.node_ids().any(is_computed_with)
        || rule.analysed().any(has_it)
        || rule.precondition.iter().flat_map(Predicate::atoms).any(is_measured);
    (!is_looked_at).then_some(var)
}
