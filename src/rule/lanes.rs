//! What a rule has to do with the lanes of vectors: the header `Lanes:`, and variables for masks.

use std::str::FromStr;

use super::{NodeId, NodeKind, Predicate, PredicateKind, Rule, Template};
use crate::ir::{Op, Type};

/// Which vectors the constants of a rule about scalars match, besides splats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneFreedom {
    /// Each lane is a match of its own, with its own constants.
    pub differ: bool,
    /// A poison lane is taken for a number, which only makes the source better defined.
    pub poison: bool,
}

impl LaneFreedom {
    pub fn is_any(self) -> bool {
        self.differ || self.poison
    }
}

impl FromStr for LaneFreedom {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<LaneFreedom, Self::Err> {
        let mut freedom = LaneFreedom::default();
        for word in text.split(',').filter(|_| text != "splat") {
            match word.trim() {
                "differ" => freedom.differ = true,
                "poison" => freedom.poison = true,
                _ => return Err("`Lanes:` is `splat`, `differ`, `poison` or `differ, poison`"),
            }
        }
        Ok(freedom)
    }
}

impl Rule {
    /// Whether the rule is about scalars, and holds for each lane of vectors alike.
    pub fn is_lane_wise(&self) -> bool {
        self.nodes.iter().all(|node| {
            let lane_wise = match &node.kind {
                NodeKind::Instruction(template) => template.op.behaviour().lane_wise,
                NodeKind::Members(_) | NodeKind::Splat(_) => false,
                _ => true,
            };
            lane_wise && !node.ty.contains(&|ty| matches!(ty, Type::Vector(..) | Type::Array(..)))
        })
    }

    /// The nodes of whose values a test or a function asks.
    pub fn analysed(&self) -> impl Iterator<Item = NodeId> {
        let atoms = self.precondition.iter().flat_map(Predicate::atoms);
        let tested = atoms.flat_map(|atom| match &atom.kind {
            PredicateKind::Test(test, arguments) if test.is_about_values() => &arguments[..],
            _ => &[],
        });
        let measured = self.nodes.iter().flat_map(|node| match &node.kind {
            NodeKind::Function(function, arguments) if function.analyses_value() => &arguments[..],
            _ => &[],
        });
        tested.chain(measured).copied()
    }

    /// For each node, whether it counts as it is in the program, and not as any refinement of it:
    /// the target reuses it, or an analysis looks at it.
    pub fn taken_as_they_are(&self) -> Vec<bool> {
        let roots = self.analysed().chain(self.target.values());
        self.reached_through(roots, |kind| !matches!(kind, NodeKind::Function(..)))
    }

    /// Whether the node is an input that a `shufflevector` has as its mask. It stands for a constant,
    /// in which a lane that is out of range stands for poison.
    pub fn is_mask_variable(&self, id: NodeId) -> bool {
        matches!(self[id].kind, NodeKind::Input)
            && self.nodes.iter().any(|node| mask_of(&node.kind) == Some(id))
    }
}

pub(super) fn mask_of(kind: &NodeKind) -> Option<NodeId> {
    match kind {
        NodeKind::Instruction(Template { op: Op::ShuffleVector, operands, .. }) => {
            operands.get(2).copied()
        }
        _ => None,
    }
}
