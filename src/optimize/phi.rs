//! Matches the `phi`s of a rule, and finds the places for the code of its target.

use smallvec::{SmallVec, smallvec};

use super::matcher::Match;
use super::outcome::Miss;
use crate::analysis::{Graph, Reading, ValueId};
use crate::ir::{BlockId, Op};
use crate::rule::NodeId;

/// The block of the matched `phi`s.
#[derive(Clone, Copy)]
pub struct Join {
    /// The first that was matched.
    phi: ValueId,
    /// Where the rule's first edge comes from, and its second.
    edges: [BlockId; 2],
}

/// A `phi` that a rule may match, with the rule's edges in the order that `reading` gives.
fn join_at(graph: &Graph, phi: ValueId, reading: Reading) -> Option<Join> {
    let value = &graph[phi];
    let is_plain = value.op() == Some(&Op::Phi) && value.flags.is_empty() && !value.annotated;
    // The text of a `blockaddress` cannot be copied, as it changes with the numbers of blocks.
    (is_plain && graph.module.text.block_addresses.is_empty()).then_some(())?;
    let &[a, b] = graph.entry_blocks(phi) else { return None };
    let edges = if reading == Reading::Swapped { [b, a] } else { [a, b] };
    let are_taken = edges.iter().all(|&block| graph.dominators.is_reachable(block));
    (a != b && are_taken).then_some(Join { phi, edges })
}

fn terminator(graph: &Graph, block: BlockId) -> Option<ValueId> {
    graph.function.block(block).instructions.last().map(|&last| last.into())
}

impl Join {
    /// The entries of a new `phi`, in the order of the one that it will stand before.
    pub fn in_written_order<T>(&self, graph: &Graph, [first, second]: [T; 2]) -> [T; 2] {
        if graph.entry_blocks(self.phi) == self.edges { [first, second] } else { [second, first] }
    }

    /// Whether the value is there, and the same, on both edges and at the root.
    fn is_settled(&self, graph: &Graph, id: ValueId) -> bool {
        let (value, block) = (&graph[id], graph[self.phi].block);
        value.op().is_none()
            || value.block != block
                && graph.dominators.dominates(value.block, block)
                // The result of an `invoke` is there on one of its edges only.
                && terminator(graph, value.block) != Some(id)
    }

    /// The branch before which code for an edge goes. Code on a back edge would be met by the same
    /// rule again, and go round the loop for ever.
    fn end_of_edge(&self, graph: &Graph, edge: usize) -> Option<ValueId> {
        let last = terminator(graph, self.edges[edge])?;
        let is_back_edge = graph.dominators.dominates(graph[self.phi].block, self.edges[edge]);
        (matches!(graph[last].op(), Some(Op::Br | Op::Switch)) && !is_back_edge).then_some(last)
    }

    /// The first instruction of the text after the `phi`s, unless it may have to stay the first.
    fn start_of_code(&self, graph: &Graph) -> Option<ValueId> {
        let listed = graph.function.block(graph[self.phi].block).instructions.iter();
        let first =
            listed.map(|&id| ValueId::from(id)).find(|&id| graph[id].op() != Some(&Op::Phi))?;
        (!matches!(graph[first].op(), Some(Op::Opaque(_)))).then_some(first)
    }
}

impl Match<'_> {
    pub fn join(&self) -> Option<Join> {
        let (phi, _) = self.pairs().find(|&(node, _)| self.rule.entries(node).is_some())?;
        let bound = self.bound(phi)?;
        join_at(self.graph, bound.value, bound.reading)
    }

    /// If a `phi` of the rule can be this value: the value itself in place of the selector, and
    /// then its entries by the rule's edges.
    pub fn pair_phi(&self, id: ValueId, reading: Reading) -> Option<SmallVec<[ValueId; 3]>> {
        let (graph, own) = (self.graph, join_at(self.graph, id, reading)?);
        let agrees =
            |first: Join| first.edges == own.edges && graph[first.phi].block == graph[id].block;
        let [a, b] = own.in_written_order(graph, [0, 1].map(|at| graph[id].operands[at]));
        self.join().is_none_or(agrees).then(|| smallvec![id, a, b])
    }

    /// The proof takes a name for one value wherever it is read.
    pub fn check_sites(&self) -> Result<(), Miss> {
        let Some(join) = self.join() else { return Ok(()) };
        let moves = |&(node, value): &(NodeId, ValueId)| {
            self.pattern.sites[node.index()].are_several() && !join.is_settled(self.graph, value)
        };
        self.pairs()
            .find(moves)
            .map_or(Ok(()), |(node, _)| Err(Miss::Unsettled(self.rule[node].span)))
    }

    /// The instruction before which the code of a new node goes, if there is a place for it.
    pub fn place_for(&self, node: NodeId) -> Option<ValueId> {
        let Some(join) = self.join() else { return Some(self.root) };
        match self.pattern.sites[node.index()] {
            _ if self.rule.entries(node).is_some() => Some(join.phi),
            sites if sites.are_several() => None,
            sites => match sites.edge() {
                Some(edge) => join.end_of_edge(self.graph, edge),
                None if self.root == join.phi => join.start_of_code(self.graph),
                None => Some(self.root),
            },
        }
    }
}
