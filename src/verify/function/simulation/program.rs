//! One side's function, with what is looked up in it while it runs.

use std::ops::Range;

use super::access;
use super::cover;
use super::shape::{self, Kind};
use super::state::{Point, Variable};
use crate::ir::{Attr, Block, Dominators, Function, InstId, Instruction, Module, Op, ValueRef};
use crate::semantics::{Flow, Side};
use crate::verify::function::Pair;

pub struct Program<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub flow: &'a Flow,
    /// Those of its instructions, in their order.
    pub variables: Range<usize>,
    /// By the numbers of its instructions.
    pub kinds: Vec<Kind>,
    dominators: Dominators,
    /// The point before each instruction that can be reached.
    homes: Vec<Option<Point>>,
    /// For each position, the heads of the loops around it that must make progress.
    finite_loops: Vec<Vec<usize>>,
}

impl<'a> Program<'a> {
    pub fn both(pair: &'a Pair<'a>) -> [Program<'a>; 2] {
        let mut first = 0;
        let keeps_order =
            pair.sides[1].function.instructions.iter().any(access::is_tied_to_its_place);
        Side::BOTH.map(|side| {
            let (definition, flow) = (pair.sides[side as usize], &pair.flows[side as usize]);
            let function = definition.function;
            let mut homes = vec![None; function.instructions.len()];
            for (position, &block) in flow.order.iter().enumerate() {
                for (id, step) in function.block(block).instructions.iter().zip(1..) {
                    homes[id.0 as usize] = Some(Point { position, step });
                }
            }
            let variables = first..first + homes.len();
            first = variables.end;
            let (module, dominators) = (definition.module, Dominators::new(function));
            let finite_loops = finite_loops(function, flow, side);
            let kinds = function
                .instructions
                .iter()
                .map(|it| shape::kind(module, it, keeps_order))
                .collect();
            Program { module, function, flow, variables, kinds, dominators, homes, finite_loops }
        })
    }

    pub fn variable(&self, id: InstId) -> Variable {
        Variable(self.variables.start + id.0 as usize)
    }

    pub fn instruction_of(&self, Variable(index): Variable) -> Option<InstId> {
        self.variables.contains(&index).then(|| InstId((index - self.variables.start) as u32))
    }

    pub fn block(&self, position: usize) -> &'a Block {
        self.function.block(self.flow.order[position])
    }

    pub fn home(&self, id: InstId) -> Option<Point> {
        self.homes[id.0 as usize]
    }

    /// The instruction that comes next at a point past a block's door.
    pub fn next(&self, point: Point) -> (InstId, &'a Instruction) {
        let id = self.block(point.position).instructions[point.step - 1];
        (id, self.function.instruction(id))
    }

    /// Whether code at this point may use the instruction's value.
    pub fn is_available(&self, id: InstId, at: Point) -> bool {
        self.home(id).is_some_and(|home| match home.position == at.position {
            true => home.step < at.step || self.function.instruction(id).op == Op::Phi,
            false => {
                let order = &self.flow.order;
                self.dominators.dominates(order[home.position], order[at.position])
            }
        })
    }

    /// Whether paths meet in this block, and it does more than to pass them on.
    pub fn is_join(&self, position: usize) -> bool {
        let mut rest = self.block(position).instructions.iter();
        let first = rest.find(|&&id| self.function.instruction(id).op != Op::Phi);
        let is_jump = |it: &Instruction| it.op == Op::Br && it.operands.is_empty();
        self.flow.predecessors(self.flow.order[position]).len() > 1
            && !first.is_some_and(|&id| is_jump(self.function.instruction(id)))
    }

    /// Whether the first thing that a block does is to load through one of its phis.
    pub fn loads_through_phi(&self, position: usize) -> bool {
        let ids = &self.block(position).instructions;
        let count = ids.partition_point(|&id| self.function.instruction(id).op == Op::Phi);
        let first = self.function.instruction(ids[count]);
        matches!((&first.op, first.operands.first().map(|it| &it.value)),
            (Op::Load(_), Some(ValueRef::Instruction(pointer))) if ids[..count].contains(pointer))
    }

    /// Whether it is undefined behaviour to stay for ever, with nothing to show for it, in a loop
    /// around `position` whose head is no later than `latest`.
    pub fn must_progress(&self, position: usize, latest: usize) -> bool {
        self.function.attributes.function.has_any(&[Attr::MustProgress, Attr::WillReturn])
            || self.finite_loops[position].iter().any(|&head| head <= latest)
    }

    /// Whether each of its jumps that must make progress does so in the same block of `other`.
    pub fn promises_progress_like(&self, other: &Program) -> bool {
        let mut marked = self.flow.order.iter().filter(|&&it| self.function.must_progress_at(it));
        marked.all(|&block| other.function.must_progress_at(block))
    }

    /// Whether a jump or a phi promises more than that a loop ends. Only the same flow keeps that.
    pub fn has_promises_about_flow(&self) -> bool {
        let mut instructions = self.function.instructions.iter();
        instructions.any(|it| {
            matches!(it.op, Op::Br | Op::Switch | Op::Phi | Op::Unreachable)
                && it.metadata.iter().any(cover::is_promise_about_flow)
        })
    }
}

/// LLVM heeds `llvm.loop.mustprogress` where each jump back to the head of a natural loop has it. In
/// the target any one counts, since a pass may make a loop of its own of that jump.
fn finite_loops(function: &Function, flow: &Flow, side: Side) -> Vec<Vec<usize>> {
    let (mut heads, is_reducible) = (vec![Vec::new(); flow.order.len()], flow.is_reducible());
    for body in (0..flow.order.len()).filter_map(|position| flow.loop_at(position)) {
        let mut latches = flow.latches(&body);
        let is_marked = |block| function.must_progress_at(block);
        let is_finite = match (side, is_reducible) {
            (Side::Source, _) => is_reducible && latches.all(is_marked),
            (Side::Target, true) => latches.any(is_marked),
            (Side::Target, false) => flow.order[body.clone()].iter().copied().any(is_marked),
        };
        if is_finite {
            heads[body.clone()].iter_mut().for_each(|around| around.push(body.start));
        }
    }
    heads
}
