//! Which blocks lie on every path to which others.

use super::{BlockId, Function};

const NONE: u32 = u32::MAX;

/// The dominator tree of the blocks that the entry reaches.
#[derive(Debug)]
pub struct Dominators {
    /// For each block, the positions in `preorder` of those that it dominates.
    subtrees: Vec<(u32, u32)>,
    preorder: Vec<BlockId>,
}

impl Dominators {
    pub fn new(function: &Function) -> Dominators {
        Dominators::of_graph(function.blocks.len(), |block| function.successors(block))
    }

    fn of_graph<'a>(count: usize, successors: impl Fn(BlockId) -> &'a [BlockId]) -> Dominators {
        let search = DepthFirst::run(count, successors);
        let parents = search.immediate_dominators();
        let mut sizes = vec![1; parents.len()];
        for node in (1..parents.len()).rev() {
            sizes[parents[node] as usize] += sizes[node];
        }
        // Siblings in reverse postorder, so that a block follows its predecessors but for loops.
        let mut next = vec![1; parents.len()];
        let mut subtrees = vec![(NONE, NONE); count];
        let mut preorder = vec![BlockId(0); parents.len()];
        for &node in search.postorder.iter().rev() {
            let node = node as usize;
            let start = if node == 0 { 0 } else { next[parents[node] as usize] };
            next[parents[node] as usize] += sizes[node];
            next[node] = start + 1;
            subtrees[search.blocks[node].0 as usize] = (start, start + sizes[node]);
            preorder[start as usize] = search.blocks[node];
        }
        Dominators { subtrees, preorder }
    }

    /// The reachable blocks, each after those that dominate it.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    /// The positions in [`Self::preorder`] of the blocks that a reachable block dominates.
    pub fn subtree(&self, block: BlockId) -> std::ops::Range<u32> {
        let (start, end) = self.subtrees[block.0 as usize];
        start..end
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        !self.subtree(block).is_empty()
    }

    /// A block dominates itself. False if either is unreachable.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.subtree(above).contains(&self.subtree(below).start)
    }
}

/// A depth-first search. Nodes are numbered in the order in which it finds them.
#[derive(Default)]
struct DepthFirst {
    blocks: Vec<BlockId>,
    parents: Vec<u32>,
    postorder: Vec<u32>,
    /// As (to, from), sorted.
    edges: Vec<(u32, u32)>,
}

impl DepthFirst {
    fn run<'a>(count: usize, successors: impl Fn(BlockId) -> &'a [BlockId]) -> DepthFirst {
        let mut search = DepthFirst::default();
        if count == 0 {
            return search;
        }
        let mut numbers = vec![NONE; count];
        numbers[0] = 0;
        search.blocks.push(BlockId(0));
        search.parents.push(0);
        let mut stack = vec![(0, successors(BlockId(0)).iter())];
        while let Some((node, rest)) = stack.last_mut() {
            let node = *node;
            let Some(&block) = rest.next_back() else {
                search.postorder.push(node);
                stack.pop();
                continue;
            };
            let number = &mut numbers[block.0 as usize];
            if *number == NONE {
                *number = search.blocks.len() as u32;
                search.blocks.push(block);
                search.parents.push(node);
                stack.push((*number, successors(block).iter()));
            }
            search.edges.push((*number, node));
        }
        search.edges.sort_unstable();
        search
    }

    /// The semi-NCA algorithm. The simpler iterative one is quadratic on a long chain of checks
    /// that share an exit.
    fn immediate_dominators(&self) -> Vec<u32> {
        let count = self.blocks.len() as u32;
        let mut semi: Vec<u32> = (0..count).collect();
        let mut least = semi.clone();
        let mut ancestors = self.parents.clone();
        let mut path = Vec::new();
        for &(to, from) in self.edges.iter().rev() {
            // The nodes after `to` are linked: find the least semidominator above `from` in them.
            let mut top = from;
            while top > to {
                path.push(top);
                top = ancestors[top as usize];
            }
            let mut best = NONE;
            while let Some(node) = path.pop() {
                best = best.min(least[node as usize]);
                least[node as usize] = best;
                ancestors[node as usize] = top;
            }
            semi[to as usize] = semi[to as usize].min(best).min(from);
            least[to as usize] = semi[to as usize];
        }
        let mut dominators = self.parents.clone();
        for node in 1..count as usize {
            while dominators[node] > semi[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
        dominators
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(graph: &[Vec<BlockId>], avoiding: Option<usize>) -> Vec<bool> {
        let mut seen = vec![false; graph.len()];
        let mut stack = vec![0];
        while let Some(block) = stack.pop() {
            if Some(block) != avoiding && !std::mem::replace(&mut seen[block], true) {
                stack.extend(graph[block].iter().map(|next| next.0 as usize));
            }
        }
        seen
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let count = random.u32(1..14);
            let graph: Vec<Vec<BlockId>> = (0..count)
                .map(|_| (0..random.u32(0..4)).map(|_| BlockId(random.u32(0..count))).collect())
                .collect();
            let tree = Dominators::of_graph(graph.len(), |block| &graph[block.0 as usize]);
            let reachable = reaches(&graph, None);
            for above in 0..count {
                let without = reaches(&graph, Some(above as usize));
                for below in 0..count {
                    let expected = reachable[below as usize] && !without[below as usize];
                    assert_eq!(tree.dominates(BlockId(above), BlockId(below)), expected);
                }
            }
        }
    }
}
