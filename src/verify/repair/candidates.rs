//! The small edits that are worth trying on a rule, by kind.

use super::edit::{Edit, Written};
use crate::ir::{Flags, Op};
use crate::rule::{NodeId, NodeKind, PredicateKind, Rule, Side, Test, TypeClass};
use crate::verify::learn::{source_values, target_reads, type_class, width_witnesses};

/// The widths that real code has.
const COMMON_WIDTHS: &str = "8,16,32,64";

fn is_float(rule: &Rule, node: NodeId) -> bool {
    type_class(rule, node) == Some(TypeClass::Float)
}

/// A permission says nothing about a value, so a proof cannot speak for adding one.
pub fn addable_flags(op: &Op, on_floats: bool) -> Flags {
    op.allowed_flags() - if on_floats { Flags::PERMISSIONS } else { Flags::FAST }
}

/// Each flag that an instruction of `side` has, or else could have and lacks.
fn flags(rule: &Rule, side: &Side, present: bool) -> Vec<(NodeId, Flags)> {
    let of_node = |&id: &NodeId| {
        let NodeKind::Instruction(template) = &rule[id].kind else { return Vec::new() };
        let on_floats = template.operands.iter().chain([&id]).any(|&node| is_float(rule, node));
        let lacking = addable_flags(&template.op, on_floats) - template.flags;
        let flags = if present { template.flags } else { lacking };
        // Of the fast-math flags, `nsz` is the mildest and comes last in their order.
        let mut flags: Vec<_> = flags.iter().map(|flag| (id, flag)).collect();
        flags.reverse();
        flags
    };
    side.statements.iter().rev().flat_map(of_node).collect()
}

pub fn freezes(rule: &Rule) -> Vec<Edit> {
    let values = source_values(rule).into_iter();
    values.filter(|&value| target_reads(rule, value)).map(Edit::Freeze).collect()
}

/// Edits of the target alone: the rule still fires wherever it did.
pub fn weaker_target(rule: &Rule) -> Vec<Edit> {
    let drops = flags(rule, &rule.target, true).into_iter();
    drops.map(|(node, flag)| Edit::DropFlag(node, flag)).chain(freezes(rule)).collect()
}

pub fn required_flags(rule: &Rule) -> Vec<Edit> {
    let lacking = flags(rule, &rule.source, false).into_iter();
    lacking.map(|(node, flag)| Edit::AddFlag(node, flag)).collect()
}

/// Tests of one value that examples cannot teach: those about undef, poison and floats.
pub fn guarantees(written: &Written) -> Vec<Edit> {
    use Test::*;
    let rule = &written.rule;
    let of_floats =
        [CannotBeNegativeZero, IsKnownNeverNan, IsKnownNeverInfinity, SignBitMustBeZero];
    let symbols = rule.node_ids().filter(|&id| matches!(rule[id].kind, NodeKind::Symbol));
    let mut edits = Vec::new();
    for value in symbols.chain(source_values(rule)) {
        let mut tests = if is_float(rule, value) { of_floats.to_vec() } else { Vec::new() };
        if !rule.is_constant(value) && target_reads(rule, value) {
            tests.extend([IsGuaranteedNotToBeUndef, IsGuaranteedNotToBePoison]);
        }
        let name = written.name(value);
        edits.extend(tests.into_iter().map(|test| Edit::AddClause(format!("{test}({name})"))));
    }
    edits
}

/// Restrictions of the widths, each kind from weak to strong. `wrong` gives the width of a value in
/// the narrowest counterexample.
pub fn width_limits(written: &Written, wrong: impl Fn(NodeId) -> Option<u32>) -> Vec<Vec<Edit>> {
    let rule = &written.rule;
    let mut kinds: Vec<Vec<Edit>> = Vec::new();
    for witness in width_witnesses(rule) {
        let (Some(wrong), name) = (wrong(witness), written.name(witness)) else { continue };
        let mut clauses = Vec::from_iter((wrong > 1).then(|| format!("width({name}) != {wrong}")));
        clauses.extend((wrong..8).map(|width| format!("width({name}) > {width}")));
        clauses.push(format!("isPowerOf2(width({name}))"));
        // A rule that is right only below a byte is not repaired by saying so.
        clauses.extend((wrong > 8).then(|| format!("width({name}) < {wrong}")));
        kinds.push(clauses.into_iter().map(Edit::AddClause).collect());
    }
    if let (Some(last), None) = (kinds.last_mut(), &rule.types.widths) {
        last.push(Edit::Widths(COMMON_WIDTHS));
    }
    kinds
}

/// Edits that would make a proved rule fire more often, or give a stronger result.
pub fn improvements(written: &Written) -> Vec<Edit> {
    let rule = &written.rule;
    let mut edits = Vec::new();
    for (position, clause) in written.clauses().iter().enumerate() {
        // A test of profit is never needed for the proof, and is not there for it.
        let is_for_profit = clause.atoms().iter().any(|atom| match &atom.kind {
            PredicateKind::Test(test, _) => test.is_about_profit(),
            other => matches!(other, PredicateKind::IsOperation(..)),
        });
        edits.extend((!is_for_profit).then_some(Edit::DropClause(position)));
    }
    let (unneeded, keepable) = (flags(rule, &rule.source, true), flags(rule, &rule.target, false));
    edits.extend(unneeded.into_iter().map(|(node, flag)| Edit::DropFlag(node, flag)));
    edits.extend(keepable.into_iter().map(|(node, flag)| Edit::AddFlag(node, flag)));
    edits
}
