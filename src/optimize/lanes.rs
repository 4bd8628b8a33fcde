//! Matches constants that are not splats, for a rule with `Lanes:`.

use super::matcher::Match;
use crate::analysis::{Graph, ValueId};
use crate::ir::{Bits, Constant};
use crate::rule::{NodeId, NodeKind};

/// Whether a match pairs the node with a number.
pub fn is_number(kind: &NodeKind) -> bool {
    use NodeKind::*;
    matches!(kind, Symbol | Integer { .. } | Float(_) | Zero | Function(..) | SizeOf(_))
}

/// The lanes of a constant vector that is no splat, if each is a number or poison.
pub fn uneven_lanes<'a>(graph: &'a Graph, id: ValueId) -> Option<&'a [Constant]> {
    let is_plain = |lane: &Constant| matches!(lane, Constant::Bits(_) | Constant::Poison);
    match graph[id].constant()? {
        Constant::Aggregate(lanes) if graph[id].ty.lanes().is_some() => {
            lanes.iter().all(is_plain).then_some(lanes)
        }
        _ => None,
    }
}

pub fn has_poison_lane(graph: &Graph, id: ValueId) -> bool {
    uneven_lanes(graph, id).is_some_and(|lanes| lanes.contains(&Constant::Poison))
}

/// Absent if the lane is no number.
pub fn number_in_lane<'a>(graph: &'a Graph, id: ValueId, lane: usize) -> Option<&'a Bits> {
    graph.number(id).or_else(|| graph[*graph[id].operands.get(lane)?].bits())
}

impl<'a> Match<'a> {
    /// How many lanes must be looked at one by one, if some constant is no splat.
    pub fn uneven_lane_count(&self) -> Option<usize> {
        let numbers = self.pairs().filter(|&(node, _)| is_number(&self.rule[node].kind));
        let mut uneven = numbers.filter_map(|(_, value)| uneven_lanes(self.graph, value));
        uneven.next().filter(|_| self.rule.lanes.is_any()).map(<[Constant]>::len)
    }

    /// What a symbolic constant is in a lane. Where each mention is poison, it is as in another.
    pub fn symbol_in_lane(&self, node: NodeId, lane: usize) -> Option<&'a Bits> {
        let graph = self.graph;
        let mut mentions = self.pairs().filter(|&(other, _)| other == node).map(|(_, value)| value);
        let own =
            self.rule.lanes.differ.then(|| mentions.find_map(|it| number_in_lane(graph, it, lane)));
        let first = self.value(node)?;
        let lanes = || graph[first].operands.iter();
        own.flatten().or(graph.number(first)).or_else(|| lanes().find_map(|&it| graph[it].bits()))
    }
}
