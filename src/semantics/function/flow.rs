//! The shape of a function's control flow: an order of its blocks in which loops are intervals.
//!
//! Every edge leads forward in this order, or back to the head of a loop that holds both of its
//! ends. So a function runs by one sweep over the order, with each interval repeated.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Diagnostic, Function};

const MAX_LOOP_NESTING: usize = 100;

#[derive(Clone)]
pub struct Flow {
    /// The blocks that can be reached.
    pub order: Vec<BlockId>,
    /// Where each block stands in `order`.
    positions: Vec<Option<usize>>,
    /// For each position, the positions of the innermost loop that holds it.
    loops: Vec<Option<Range<usize>>>,
    predecessors: Vec<Vec<BlockId>>,
}

impl Flow {
    pub fn new(function: &Function) -> Result<Flow, Diagnostic> {
        let blocks = (0..function.blocks.len() as u32).map(BlockId);
        let reachable = postorder(function, BlockId(0), &blocks.collect());
        let mut flow = Flow {
            order: Vec::new(),
            positions: vec![None; function.blocks.len()],
            loops: Vec::new(),
            predecessors: vec![Vec::new(); function.blocks.len()],
        };
        for &block in &reachable {
            for successor in function.successors(block) {
                flow.predecessors[successor.0 as usize].push(block);
            }
        }
        flow.arrange(function, BlockId(0), reachable.into_iter().collect(), 0)?;
        Ok(flow)
    }

    /// Appends `members`, beginning with `head`. Without the edges to `head` they fall into
    /// strongly connected components, which are the inner loops.
    fn arrange(
        &mut self,
        function: &Function,
        head: BlockId,
        mut members: FxHashSet<BlockId>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        if depth > MAX_LOOP_NESTING {
            let message = format!("loops nested more than {MAX_LOOP_NESTING} deep");
            return Err(Diagnostic::new(function.span, message));
        }
        let start = self.order.len();
        let own_loop = (depth > 0).then_some(start..start + members.len());
        for block in postorder(function, head, &members).into_iter().rev() {
            if !members.remove(&block) {
                continue;
            }
            let mut component = FxHashSet::from_iter([block]);
            let mut pending = if block == head { Vec::new() } else { vec![block] };
            while let Some(member) = pending.pop() {
                for &predecessor in self.predecessors(member) {
                    if members.remove(&predecessor) {
                        component.insert(predecessor);
                        pending.push(predecessor);
                    }
                }
            }
            let is_loop = component.len() > 1 || function.successors(block).contains(&block);
            if is_loop && block != head {
                self.arrange(function, block, component, depth + 1)?;
            } else {
                self.positions[block.0 as usize] = Some(self.order.len());
                self.order.push(block);
                self.loops.push(own_loop.clone());
            }
        }
        Ok(())
    }

    /// Absent for a block that cannot be reached.
    pub fn position(&self, block: BlockId) -> Option<usize> {
        self.positions[block.0 as usize]
    }

    /// One for each edge from a block that can be reached.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.0 as usize]
    }

    /// The positions of the innermost loop that holds this position. The first is its head.
    pub fn loop_around(&self, position: usize) -> Option<Range<usize>> {
        self.loops[position].clone()
    }

    pub fn has_loops(&self) -> bool {
        self.loops.iter().any(Option::is_some)
    }

    /// Whether every loop is entered at its head alone.
    pub fn is_reducible(&self) -> bool {
        (0..self.order.len()).filter_map(|position| self.loop_at(position)).all(|body| {
            let inner = &self.order[body.start + 1..body.end];
            let mut sources = inner.iter().flat_map(|&block| self.predecessors(block));
            sources.all(|&source| self.position(source).is_some_and(|at| body.contains(&at)))
        })
    }

    /// The blocks that lead back to the head of a loop.
    pub fn latches(&self, body: &Range<usize>) -> impl Iterator<Item = BlockId> {
        let sources = self.predecessors(self.order[body.start]).iter().copied();
        sources.filter(|&it| self.position(it).is_some_and(|at| body.contains(&at)))
    }

    /// The loop whose head stands at this position.
    pub fn loop_at(&self, position: usize) -> Option<Range<usize>> {
        self.loop_around(position).filter(|body| body.start == position)
    }
}

/// Successors are visited last to first, so that the reverse of the result follows the text.
fn postorder(function: &Function, start: BlockId, members: &FxHashSet<BlockId>) -> Vec<BlockId> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::from_iter([start]);
    let mut stack = vec![(start, function.successors(start).iter().rev())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&&next| members.contains(&next) && seen.insert(next)) {
            Some(&next) => stack.push((next, function.successors(next).iter().rev())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}
