//! Which pure instructions correspond. Most do because they are the same; where one differs, the
//! proof descends to the smallest part that does.

use rustc_hash::FxHashMap;

use super::obligation::Goal;
use super::{LockStep, is_pure, shape};
use crate::ir::{BlockId, Constant, Function, InstId, Instruction, Op, Operand, Type, ValueRef};
use crate::semantics::{Flow, Side};

/// How far the proof descends through instructions that are alike.
const MAX_DESCENT: usize = 2000;

type Key = (Op, Type, Vec<(Type, ValueRef)>);

/// The target's pure instructions, by what they compute.
#[derive(Default)]
pub(super) struct Numbering {
    /// For an instruction that repeats another, or a phi that merges nothing, the original.
    originals: FxHashMap<InstId, ValueRef>,
    table: FxHashMap<Key, Vec<InstId>>,
}

fn key(instruction: &Instruction, operand: impl Fn(&ValueRef) -> Option<ValueRef>) -> Option<Key> {
    let operands = instruction.operands.iter().map(|it| Some((it.ty.clone(), operand(&it.value)?)));
    Some((instruction.op.clone(), instruction.ty.clone(), operands.collect::<Option<_>>()?))
}

impl Numbering {
    pub fn new(function: &Function, flow: &Flow) -> Numbering {
        let mut numbering = Numbering::default();
        for &id in flow.order.iter().flat_map(|&block| &function.block(block).instructions) {
            let instruction = function.instruction(id);
            if let Some(operand) = shape::copied(instruction) {
                numbering.originals.insert(id, numbering.original(&operand.value));
            }
            let key =
                is_pure(instruction).then(|| key(instruction, |it| Some(numbering.original(it))));
            let Some(key) = key.flatten() else { continue };
            let known = numbering.table.entry(key).or_default();
            let is_same = |&&other: &&InstId| {
                let other = function.instruction(other);
                shape::is_like(other, instruction) && shape::is_like(instruction, other)
            };
            let earlier = if shape::chooses(instruction) { &[] } else { known.as_slice() };
            match earlier.iter().find(is_same) {
                Some(&original) => {
                    _ = numbering.originals.insert(id, ValueRef::Instruction(original))
                }
                None => known.push(id),
            }
        }
        numbering
    }

    pub fn original(&self, value: &ValueRef) -> ValueRef {
        match value {
            ValueRef::Instruction(id) => self.originals.get(id).unwrap_or(value).clone(),
            _ => value.clone(),
        }
    }
}

impl<'a> LockStep<'a> {
    /// A value of the source, behind any phis that merge nothing.
    pub(super) fn uncopied(&self, mut value: &'a ValueRef) -> &'a ValueRef {
        while let &ValueRef::Instruction(id) = value
            && let Some(operand) = shape::copied(self.instruction(Side::Source, id))
        {
            value = &operand.value;
        }
        value
    }

    /// The value of the target that stands in for one of the source.
    pub(super) fn image(&self, value: &ValueRef) -> Option<ValueRef> {
        let &ValueRef::Instruction(id) = value else { return Some(value.clone()) };
        match shape::copied(self.instruction(Side::Source, id)) {
            Some(operand) => self.image(self.uncopied(&operand.value)),
            None => self.images.get(&id).cloned(),
        }
    }

    pub(super) fn is_image(&self, old: &Operand, new: &Operand) -> bool {
        self.image(&old.value) == Some(self.numbering.original(&new.value))
    }

    pub(super) fn record(&mut self, source: InstId, image: ValueRef) {
        if let ValueRef::Instruction(target) = image {
            self.shared.insert(target);
        }
        self.images.entry(source).or_insert(image);
    }

    /// Whether the first block runs at most once for each time that the second does, and the reverse.
    pub(super) fn run_together(&self, a: BlockId, b: BlockId) -> bool {
        let flow = &self.pair.flows[0];
        let around = |block| flow.position(block).and_then(|position| flow.loop_around(position));
        a == b || self.is_reducible && around(a) == around(b)
    }

    /// Whether a choice that the source makes in this block can follow a value of the target: it
    /// cannot if the target computes that anew while the source keeps its choice.
    pub(super) fn can_follow(&self, block: BlockId, target: &ValueRef) -> bool {
        let ValueRef::Instruction(target) = target else { return true };
        let home = self.homes[1][target];
        self.dominators.dominates(home, block) || self.run_together(home, block)
    }

    /// Finds the target's instruction that is the same as a pure one of the source.
    pub(super) fn look_up(&mut self, source: InstId) {
        let (old, block) = (self.instruction(Side::Source, source), self.homes[0][&source]);
        let Some(known) =
            key(old, |it| self.image(it)).and_then(|key| self.numbering.table.get(&key))
        else {
            return;
        };
        let chooses = shape::chooses(old);
        let fitting = known.iter().rev().copied().filter(|&target| {
            shape::is_like(old, self.instruction(Side::Target, target))
                && (!chooses || self.dominators.dominates(self.homes[1][&target], block))
        });
        let best = fitting.max_by_key(|target| {
            let is_exact = shape::is_like(self.instruction(Side::Target, *target), old);
            (self.homes[1][target] == block && !self.shared.contains(target), is_exact)
        });
        if let Some(target) = best {
            self.record(source, ValueRef::Instruction(target));
        }
    }

    /// Whether two pure instructions are alike, and the operands of the target's refine the source's.
    pub(super) fn is_congruent(&mut self, source: InstId, target: InstId, depth: usize) -> bool {
        let (old, new) =
            (self.instruction(Side::Source, source), self.instruction(Side::Target, target));
        let operands = || old.operands.iter().zip(&new.operands);
        let is_plain =
            |operand: &Operand| matches!(operand.value, ValueRef::Constant(Constant::Bits(_)));
        is_pure(old)
            && shape::is_like(old, new)
            && depth < MAX_DESCENT
            && operands().all(|(a, b)| !is_plain(a) || a.value == b.value)
            && operands().all(|(a, b)| self.refines(a, b, depth + 1))
    }

    /// Whether a value of the target refines one of the source wherever both exist.
    pub(super) fn refines(&mut self, old: &'a Operand, new: &'a Operand, depth: usize) -> bool {
        if self.is_image(old, new) {
            return true;
        }
        let (source, target) = (self.uncopied(&old.value), self.numbering.original(&new.value));
        let pair = (source.clone(), target.clone());
        // A constant does not tell its type.
        let &ValueRef::Instruction(id) = source else {
            return self.solve(None, Goal::Refines(old, new), &[]);
        };
        if let Some(&known) = self.verdicts.get(&pair) {
            return known;
        }
        let block = self.homes[0][&id];
        let can_follow = self.can_follow(block, &target);
        let is_free = !self.images.contains_key(&id) && !self.spent.contains(&id) && can_follow;
        let may_descend = is_free || !shape::chooses(self.instruction(Side::Source, id));
        let holds = matches!(target, ValueRef::Instruction(other) if may_descend && self.is_congruent(id, other, depth))
            || {
                // What is known where the value is computed is known wherever it is used.
                let goal = Goal::Refines(old, new);
                let facts = self.facts_about(goal, |fact| {
                    self.dominators.dominates(fact.block, block)
                        && (fact.block != block || fact.is_from_branch)
                });
                self.solve(can_follow.then_some(block), goal, &facts)
            };
        self.verdicts.insert(pair, holds);
        if holds {
            self.record(id, target);
        }
        holds
    }
}
