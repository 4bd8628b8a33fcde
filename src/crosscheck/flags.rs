//! Turns a rule that tests or carries flags into plain rules, one for each set of flags that the
//! matched instructions can have. It tries every set, where the prover tries only groups.

use std::collections::BTreeMap;

use super::reference::Fault;
use super::values::combinations;
use crate::ir::{Flags, Op, Type};
use crate::rule::{NodeId, NodeKind, PredicateKind, Rule, Template, Typing};

const MAX_VARIANTS: usize = 1 << 10;

/// The flags that each matched instruction has beyond the written ones.
pub type Matched = BTreeMap<NodeId, Flags>;

fn template(rule: &Rule, node: NodeId) -> &Template {
    match &rule[node].kind {
        NodeKind::Instruction(template) => template,
        other => panic!("{other:?} has no flags"),
    }
}

fn can_have(rule: &Rule, typing: &Typing, node: NodeId) -> Flags {
    let op = &template(rule, node).op;
    let is_float = matches!(op, Op::FCmp(_))
        || matches!(typing.resolve(&rule[node].ty).scalar(), Type::Float(_));
    op.allowed_flags() - if is_float { Flags::empty() } else { Flags::FAST }
}

fn tested(rule: &Rule) -> Vec<(NodeId, Flags)> {
    let atoms = rule.precondition.iter().flat_map(|precondition| precondition.atoms());
    let tests = atoms.filter_map(|atom| match &atom.kind {
        PredicateKind::Test(test, arguments) => Some((arguments[0], test.flag()?)),
        _ => None,
    });
    tests.collect()
}

/// The rule with the flags written out that are part of this match, and those that it carries.
pub fn variant(rule: &Rule, typing: &Typing, matched: &Matched) -> Rule {
    let has = |node: NodeId| {
        (template(rule, node).flags | matched.get(&node).copied().unwrap_or_default())
            .with_implied()
    };
    let mut further: Vec<_> =
        tested(rule).into_iter().map(|(node, flag)| (node, flag & has(node))).collect();
    for carry in &rule.carries {
        let fitting = carry.flags & can_have(rule, typing, carry.to);
        let shared = carry.from.iter().fold(fitting, |shared, &node| shared & has(node));
        further.extend(carry.from.iter().chain([&carry.to]).map(|&node| (node, shared)));
    }
    let mut plain = Rule { carries: Vec::new(), ..rule.clone() };
    for (node, flags) in further {
        if let NodeKind::Instruction(template) = &mut plain.nodes[node.index()].kind {
            template.flags |= flags;
        }
    }
    plain
}

/// Each different variant. None has a further permission, since the brute force knows only values.
pub fn variants(rule: &Rule, typing: &Typing) -> Result<Vec<Rule>, Fault> {
    let carried = rule.carries.iter().flat_map(|it| it.from.iter().map(|&node| (node, it.flags)));
    let mut wanted = Matched::new();
    for (node, flags) in carried.chain(tested(rule)) {
        *wanted.entry(node).or_default() |=
            flags & (can_have(rule, typing, node) - Flags::PERMISSIONS);
    }
    let choices: Vec<Vec<(NodeId, Flags)>> = (wanted.into_iter())
        .flat_map(|(node, all)| all.iter().map(move |it| vec![(node, Flags::empty()), (node, it)]))
        .collect();
    let mut different = BTreeMap::new();
    for choice in combinations(&choices, MAX_VARIANTS).ok_or(Fault::Beyond)? {
        let mut matched = Matched::new();
        choice.into_iter().for_each(|(node, flag)| *matched.entry(node).or_default() |= flag);
        let plain = variant(rule, typing, &matched);
        let flags: Vec<u16> = rule.node_ids().map(|id| plain.written_flags(id).bits()).collect();
        different.insert(flags, plain);
    }
    Ok(different.into_values().collect())
}
