//! The flags that a match brings: those that the target carries over, and those that are tested.

use super::{NodeId, NodeKind, Predicate, PredicateKind, Rule, Typing};
use crate::ir::{Flags, Op, Type};

/// `nsw(%a, %b)` on a target instruction, which gets those of `flags` that all of `from` have.
#[derive(Clone, Debug)]
pub struct Carry {
    pub to: NodeId,
    pub flags: Flags,
    /// Instructions of the source; at least one.
    pub from: Vec<NodeId>,
}

impl Rule {
    /// The flags that the rule writes on a node, and those that they imply.
    pub fn written_flags(&self, node: NodeId) -> Flags {
        match &self[node].kind {
            NodeKind::Instruction(template) => template.flags.with_implied(),
            _ => Flags::empty(),
        }
    }

    /// A `select` or a call can have fast-math flags only where it gives floats.
    pub fn possible_flags(&self, node: NodeId, typing: &Typing) -> Flags {
        let NodeKind::Instruction(template) = &self[node].kind else { return Flags::empty() };
        let has_floats = matches!(template.op, Op::FCmp(_))
            || matches!(typing.resolve(self[node].ty.scalar()), Type::Float(_));
        template.op.allowed_flags() - if has_floats { Flags::empty() } else { Flags::FAST }
    }

    /// What is carried over if each matched instruction has the flags that `has` gives.
    pub fn carried(&self, carry: &Carry, typing: &Typing, has: impl Fn(NodeId) -> Flags) -> Flags {
        let given = |&node: &NodeId| has(node).with_implied() & self.possible_flags(node, typing);
        let wanted = carry.flags & self.possible_flags(carry.to, typing);
        carry.from.iter().map(given).fold(wanted, Flags::intersection)
    }

    /// Each flag that the precondition asks about.
    pub fn tested_flags(&self) -> impl Iterator<Item = (NodeId, Flags)> {
        let atoms = self.precondition.iter().flat_map(Predicate::atoms);
        atoms.filter_map(|atom| match &atom.kind {
            PredicateKind::Test(test, arguments) => Some((arguments[0], test.flag()?)),
            _ => None,
        })
    }
}
