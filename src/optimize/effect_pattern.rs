//! What a rule does to the memory accesses and calls of its source: which stay, and which are new.

use crate::ir::{Callee, Diagnostic, Effect, Intrinsic, Op};
use crate::rule::{NodeId, NodeKind, Rule};

/// Empty for a rule that only computes.
#[derive(Debug, Default)]
pub struct Sequence {
    /// The accesses and calls of the source, in order.
    pub source: Vec<NodeId>,
    /// The target starts as the source does, so that instruction stays where it is.
    pub keeps_first: bool,
    /// The target ends as the source does, with a root that gives no value.
    pub keeps_root: bool,
    /// The loads and stores that the target makes, in order.
    pub new: Vec<NodeId>,
    /// The root has an input that an earlier effect has too, such as its address.
    pub shares_operand: bool,
}

/// `nothing` is an assumption of `true`.
pub fn is_nothing(rule: &Rule, node: NodeId) -> bool {
    let is_true = |&condition: &NodeId| matches!(&rule[condition].kind, NodeKind::Integer { value, .. } if value.bit(0));
    rule[node].kind.template().is_some_and(|it| {
        it.op == Op::Intrinsic(Intrinsic::Assume) && it.operands.iter().all(is_true)
    })
}

/// Whether a rule may match an instruction that is not pure.
pub fn is_matchable_effect(op: &Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) => access.is_plain(),
        Op::Intrinsic(intrinsic) => {
            matches!(intrinsic, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)
        }
        other => matches!(other, Op::Call(Callee::Named(_))),
    }
}

impl Sequence {
    pub fn new(rule: &Rule) -> Result<Sequence, Diagnostic> {
        let is_effect =
            |&node: &NodeId| rule[node].kind.template().is_some_and(|it| !it.op.is_pure());
        let refuse = |node: NodeId, message: &str| Err(Diagnostic::new(rule[node].span, message));
        let source: Vec<NodeId> =
            rule.source.statements.iter().copied().filter(is_effect).collect();
        let reused = rule.reached_from(rule.target.values());
        // The proof has the target repeat what it uses of the source, before its own instructions.
        let repeated = source.iter().copied().filter(|node| reused[node.index()]);
        let own = rule.target.statements.iter().copied().filter(is_effect);
        let mut new: Vec<NodeId> =
            repeated.chain(own.filter(|&node| !is_nothing(rule, node))).collect();
        if source.is_empty() && new.is_empty() {
            return Ok(Sequence::default());
        }
        let op = |node| rule[node].kind.template().map(|it| &it.op);
        if let Some(&node) = source.iter().find(|&&node| !op(node).is_some_and(is_matchable_effect))
        {
            return refuse(node, "the optimizer matches no such effect");
        }
        let root = rule.source.root;
        if rule.edge.is_some() || rule.only_if_smaller {
            let other = if rule.only_if_smaller { "`When:`" } else { "a `phi`" };
            return refuse(root, &format!("the optimizer does not match effects beside {other}"));
        }
        if source.last().is_none_or(|&last| last > root) {
            return refuse(
                root,
                "the optimizer needs an effect at or before this, and none after it",
            );
        }
        let chooses = |&node: &NodeId| {
            rule[node].kind.template().is_some_and(|it| it.op.is_pure() && it.op.chooses(it.flags))
        };
        if let Some(node) = rule.source.statements.iter().copied().find(chooses) {
            return refuse(node, "the optimizer does not match a choice beside effects");
        }

        let is_restated =
            |old: NodeId, new: Option<&NodeId>| new.is_some_and(|&new| restates(rule, old, new));
        let keeps_first = source[0] != root && is_restated(source[0], new.first());
        new.drain(..usize::from(keeps_first));
        let keeps_root =
            source.last() == Some(&root) && new.len() == 1 && is_restated(root, new.last());
        new.truncate(new.len() - usize::from(keeps_root));
        let can_be_made = |node: NodeId| {
            !source.contains(&node)
                && op(node).is_some_and(|op| {
                    is_matchable_effect(op) && matches!(op, Op::Load(_) | Op::Store(_))
                })
        };
        if let Some(&node) = new.iter().find(|&&node| !can_be_made(node)) {
            return refuse(
                node,
                "the optimizer makes only plain loads and stores, and keeps only the first or last effect",
            );
        }
        let is_shared = |input: &NodeId| {
            matches!(rule[*input].kind, NodeKind::Input)
                && source
                    .iter()
                    .any(|&node| node != root && rule[node].kind.operands().contains(input))
        };
        let shares_operand = rule[root].kind.operands().iter().any(is_shared);
        Ok(Sequence { source, keeps_first, keeps_root, new, shares_operand })
    }

    /// The effects of the source that the target does without.
    pub fn dropped(&self) -> &[NodeId] {
        &self.source
            [usize::from(self.keeps_first)..self.source.len() - usize::from(self.keeps_root)]
    }
}

/// Whether the target has the source's instruction itself, or says the same again and names no result.
fn restates(rule: &Rule, old: NodeId, new: NodeId) -> bool {
    let same = |(&a, &b): (&NodeId, &NodeId)| rule.unaliased(a) == rule.unaliased(b);
    old == new
        || rule[old].kind.template().zip(rule[new].kind.template()).is_some_and(|(a, b)| {
            matches!(a.op.effect(), Effect::Access { reads: None, .. })
                && a.op == b.op
                && a.operands.len() == b.operands.len()
                && a.operands.iter().zip(&b.operands).all(same)
        })
}
