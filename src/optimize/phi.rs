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
    is_plain_phi(graph, phi).then_some(())?;
    let &[a, b] = graph.entry_blocks(phi) else { return None };
    let edges = if reading == Reading::Swapped { [b, a] } else { [a, b] };
    let are_taken = edges.iter().all(|&block| graph.dominators.is_reachable(block));
    (a != b && are_taken).then_some(Join { phi, edges })
}

fn terminator(graph: &Graph, block: BlockId) -> Option<ValueId> {
    graph.function.block(block).instructions.last().map(|&last| last.into())
}

pub fn is_plain_phi(graph: &Graph, id: ValueId) -> bool {
    let value = &graph[id];
    // The text of a `blockaddress` cannot be copied, as it changes with the numbers of blocks.
    value.op() == Some(&Op::Phi)
        && value.flags.is_empty()
        && !value.annotated
        && graph.module.text.block_addresses.is_empty()
}

/// Whether the value is there, and the same, on every way into the block and from then on.
pub fn is_settled(graph: &Graph, id: ValueId, block: BlockId) -> bool {
    let value = &graph[id];
    value.op().is_none()
        || value.block != block
            && graph.dominators.dominates(value.block, block)
            // The result of an `invoke` is there on one of its edges only.
            && terminator(graph, value.block) != Some(id)
}

fn is_opaque(graph: &Graph, id: ValueId, wanted: &str) -> bool {
    graph[id].op().is_some_and(|op| op.is_opaque(wanted))
}

/// The terminator, if code may stand before it.
pub fn end_of_block(graph: &Graph, block: BlockId) -> Option<ValueId> {
    terminator(graph, block).filter(|&id| {
        matches!(graph[id].op(), Some(Op::Br | Op::Switch)) || is_opaque(graph, id, "invoke")
    })
}

/// The first instruction of the text that code may stand before, unless the block is of a kind
/// that is not known.
pub fn start_of_code(graph: &Graph, block: BlockId) -> Option<ValueId> {
    let listed = &graph.function.block(block).instructions;
    let phis = listed.partition_point(|&id| graph[id.into()].op() == Some(&Op::Phi));
    let mut rest = listed[phis..].iter().map(|&id| ValueId::from(id));
    let first = rest.find(|&id| !is_opaque(graph, id, "landingpad"))?;
    let is_known = !matches!(graph[first].op(), Some(Op::Opaque(_)));
    (is_known || ["invoke", "resume"].iter().any(|opcode| is_opaque(graph, first, opcode)))
        .then_some(first)
}

impl Join {
    /// The entries of a new `phi`, in the order of the one that it will stand before.
    pub fn in_written_order<T>(&self, graph: &Graph, [first, second]: [T; 2]) -> [T; 2] {
        if graph.entry_blocks(self.phi) == self.edges { [first, second] } else { [second, first] }
    }

    /// The instruction before which code for an edge goes. Code on a back edge would be met by the
    /// same rule again, and go round the loop for ever.
    fn end_of_edge(&self, graph: &Graph, edge: usize) -> Option<ValueId> {
        let is_back_edge = graph.dominators.dominates(graph[self.phi].block, self.edges[edge]);
        let last = end_of_block(graph, self.edges[edge]).filter(|_| !is_back_edge)?;
        // The entry may be the result of an `invoke`.
        (!matches!(graph[last].op(), Some(Op::Opaque(_)))).then_some(last)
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
            self.pattern.sites[node.index()].are_several()
                && !is_settled(self.graph, value, self.graph[join.phi].block)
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
                None if self.root == join.phi => {
                    start_of_code(self.graph, self.graph[join.phi].block)
                }
                None => Some(self.root),
            },
        }
    }
}
