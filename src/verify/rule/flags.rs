//! The flags that matched instructions may have beyond the written ones, as cases to prove.
//!
//! The optimizer takes from a match only the flags that are tested, and those that are carried over
//! because a whole group of instructions has them. Any other flag is outside the template, and is
//! dropped from what the target reuses. So a case is a choice among the tests and the groups.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::ir::Flags;
use crate::rule::{NodeId, Rule, Typing};

type Case = BTreeMap<NodeId, Flags>;

/// The further flags of both sides in each case. More than `most` cases are cut off past that.
pub fn cases(rule: &Rule, typing: &Typing, most: usize) -> Vec<Vec<(NodeId, Flags)>> {
    let mut cases = IndexSet::from([Case::new()]);
    for (flags, nodes) in choices(rule, typing) {
        let with_and_without = |case: Case| {
            let mut with = case.clone();
            nodes.iter().for_each(|&node| add(rule, &mut with, node, flags));
            [case, with]
        };
        cases = cases.into_iter().flat_map(with_and_without).collect();
        if cases.len() > most {
            break;
        }
    }
    let complete = |source: Case| {
        let has = |node| rule.written_flags(node) | source.get(&node).copied().unwrap_or_default();
        let mut both = source.clone();
        for carry in &rule.carries {
            add(rule, &mut both, carry.to, rule.carried(carry, typing, has));
        }
        Vec::from_iter(both)
    };
    cases.into_iter().map(complete).collect()
}

fn add(rule: &Rule, case: &mut Case, node: NodeId, flags: Flags) {
    let further = flags.with_implied() - rule.written_flags(node);
    if !further.is_empty() {
        *case.entry(node).or_default() |= further;
    }
}

/// Flags, and the instructions that have them together or not at all.
fn choices(rule: &Rule, typing: &Typing) -> IndexSet<(Flags, Vec<NodeId>)> {
    let mut choices: IndexSet<_> =
        rule.tested_flags().map(|(node, flag)| (flag, vec![node])).collect();
    // A permission changes no value, and is earned or not whatever the others are. So one case
    // serves for all that the precondition cannot tell apart.
    let alike = Flags::PERMISSIONS - choices.iter().map(|(flag, _)| *flag).collect();
    for carry in &rule.carries {
        let flags = rule.carried(carry, typing, |_| Flags::all());
        let parts = (flags - alike).iter().chain([flags & alike]);
        choices.extend(parts.map(|part| (part, carry.from.clone())));
    }
    choices
}
