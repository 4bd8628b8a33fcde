//! One step of a lock-step proof as a query: which instructions and facts it takes in.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::Encoder;
use super::{Fact, LockStep, is_pure, shape};
use crate::ir::{Attributes, BlockId, InstId, Metadata, Operand, ValueRef};
use crate::semantics::{InputModel, LaneModel, Machine, Side, UndefModel};
use crate::solve::WidthAnswer;
use crate::term::Terms;
use crate::verify::Refinement;

/// How far a query looks into what both sides share: at first not at all.
const DEPTHS: [usize; 3] = [0, 2, 6];
/// The most instructions in one query.
const MAX_INSTRUCTIONS: usize = 96;
/// How many of the latest branch conditions and assumptions a query may use.
const MAX_FACTS: usize = 8;
/// How many values a fact and a goal are searched for one that they share.
const MAX_NEARBY: usize = 12;
/// The part of the remaining budget for one query.
const QUERY_SHARE: f64 = 0.3;

/// Operands are the source's and the target's.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a, 'b> {
    Refines(&'a Operand, &'a Operand),
    /// Where the source's is neither undef nor poison.
    RefinesIfDefined(&'a Operand, &'a Operand),
    /// The same, for the opposite of a condition.
    Negates(&'a Operand, &'a Operand),
    /// The target's argument refines the source's, where each has these attributes. It is
    /// first given the width of the source's.
    Keeps(&'a Operand, &'a Operand, [&'b Attributes; 2]),
    /// Two switches, given by their operands, take the case at the same position.
    Selects(&'a [Operand], &'a [Operand]),
    /// The target's instruction has no undefined behaviour, unless one of the source's has.
    IsDefined(&'b [InstId], InstId),
}

impl<'a> Goal<'a, '_> {
    /// The source's value and the target's, if the goal compares two.
    fn operands(self) -> Option<(&'a Operand, &'a Operand)> {
        match self {
            Goal::Refines(old, new)
            | Goal::RefinesIfDefined(old, new)
            | Goal::Negates(old, new)
            | Goal::Keeps(old, new, _) => Some((old, new)),
            Goal::Selects(old, new) => Some((&old[0], &new[0])),
            Goal::IsDefined(..) => None,
        }
    }
}

/// A value of the target, or an instruction of the source that has no image.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Source(InstId),
    Target(ValueRef),
}

impl Node {
    pub fn instruction(&self) -> Option<(Side, InstId)> {
        match *self {
            Node::Source(id) => Some((Side::Source, id)),
            Node::Target(ValueRef::Instruction(id)) => Some((Side::Target, id)),
            Node::Target(_) => None,
        }
    }
}

/// What one query may use.
pub(super) struct Scene<'s> {
    /// Where the source's choices may be made, if anywhere.
    block: Option<BlockId>,
    depth: usize,
    pub facts: &'s [(ValueRef, bool)],
}

impl<'a> LockStep<'a> {
    /// Proves a goal at an anchor in this block, with what is known there if need be.
    pub(super) fn holds(&mut self, block: BlockId, goal: Goal<'a, '_>) -> bool {
        if let Goal::Refines(old, new) | Goal::RefinesIfDefined(old, new) = goal
            && self.refines(old, new, 0)
        {
            return true;
        }
        let facts = self.facts_about(goal, |fact| self.dominators.dominates(fact.block, block));
        (!facts.is_empty() || !matches!(goal, Goal::Refines(..)))
            && self.solve(Some(block), goal, &facts)
    }

    /// The latest facts that pass the test and mention what the goal does.
    pub(super) fn facts_about(
        &self,
        goal: Goal<'a, '_>,
        test: impl Fn(&Fact) -> bool,
    ) -> Vec<(ValueRef, bool)> {
        let mentioned = self.nearby(self.roots(goal));
        let known = self.facts.iter().rev().filter(|fact| test(fact));
        let relevant = known.filter(|fact| {
            !self.nearby(vec![(Side::Source, &fact.condition)]).is_disjoint(&mentioned)
        });
        relevant.take(MAX_FACTS).map(|fact| (fact.condition.clone(), fact.truth)).collect()
    }

    /// The values that these are computed from, a few instructions back.
    fn nearby(&self, roots: Vec<(Side, &ValueRef)>) -> FxHashSet<Node> {
        let mut pending: VecDeque<Node> =
            roots.into_iter().map(|(side, it)| self.node(side, it)).collect();
        let mut found = FxHashSet::default();
        while let Some(node) = pending.pop_front().filter(|_| found.len() < MAX_NEARBY) {
            let definition =
                node.instruction().filter(|&(side, id)| is_pure(self.instruction(side, id)));
            if !matches!(node, Node::Target(ValueRef::Constant(_)))
                && found.insert(node)
                && let Some((side, id)) = definition
            {
                pending.extend(
                    self.instruction(side, id).operands.iter().map(|it| self.node(side, &it.value)),
                );
            }
        }
        found
    }

    /// Proves a goal with ever larger queries. The first does without the facts.
    pub(super) fn solve(
        &mut self,
        block: Option<BlockId>,
        goal: Goal<'a, '_>,
        facts: &[(ValueRef, bool)],
    ) -> bool {
        if let Some((old, new)) = goal.operands()
            && !self.has_same_origin(old, new)
        {
            return false;
        }
        let mut tried = (usize::MAX, 0);
        DEPTHS.iter().any(|&depth| {
            let scene = Scene { block, depth, facts: if depth == 0 { &[] } else { facts } };
            let expanded = self.expansion(&scene, goal);
            let size = (expanded.len(), scene.facts.len());
            std::mem::replace(&mut tried, size) != size
                && self.budget.check().is_ok()
                && self.ask(&scene, goal, expanded)
        })
    }

    fn roots(&self, goal: Goal<'a, '_>) -> Vec<(Side, &'a ValueRef)> {
        let operands =
            |side, id| self.instruction(side, id).operands.iter().map(move |it| (side, &it.value));
        if let Goal::IsDefined(sources, target) = goal {
            let sources = sources.iter().flat_map(|&id| operands(Side::Source, id));
            return operands(Side::Target, target).chain(sources).collect();
        }
        let compared = goal.operands().into_iter();
        compared
            .flat_map(|(old, new)| [(Side::Source, &old.value), (Side::Target, &new.value)])
            .collect()
    }

    pub(super) fn node(&self, side: Side, value: &ValueRef) -> Node {
        match (side, value) {
            (Side::Target, _) => Node::Target(self.numbering.original(value)),
            (_, &ValueRef::Instruction(id)) => match shape::copied(self.instruction(side, id)) {
                Some(operand) => self.node(side, self.uncopied(&operand.value)),
                None => self.images.get(&id).cloned().map_or(Node::Source(id), Node::Target),
            },
            _ => Node::Target(value.clone()),
        }
    }

    /// The instructions to execute: those that differ, and shared ones up to the scene's depth.
    fn expansion(&self, scene: &Scene, goal: Goal<'a, '_>) -> FxHashSet<Node> {
        let operands =
            |side, id| self.instruction(side, id).operands.iter().map(move |it| (side, &it.value));
        let mut roots = self.roots(goal);
        roots.extend(scene.facts.iter().map(|(condition, _)| (Side::Source, condition)));
        let mut pending: VecDeque<_> =
            roots.into_iter().map(|(side, it)| (self.node(side, it), 0)).collect();
        let mut expanded = FxHashSet::default();
        while let Some((node, depth)) = pending.pop_front() {
            let Some((side, id)) = node.instruction() else { continue };
            let instruction = self.instruction(side, id);
            let depth = depth + usize::from(side == Side::Target && self.shared.contains(&id));
            let may_choose =
                |block| !self.spent.contains(&id) && self.run_together(self.homes[0][&id], block);
            // Its value is not the one that the encoder would give it.
            let is_inexact = instruction.metadata.iter().any(|it| it.kind == Metadata::FpMath);
            if is_pure(instruction)
                && !(is_inexact && side == Side::Target)
                && depth <= scene.depth
                && expanded.len() < MAX_INSTRUCTIONS
                && (side == Side::Target
                    || !shape::chooses(instruction)
                    || scene.block.is_some_and(may_choose))
                && expanded.insert(node)
            {
                pending.extend(operands(side, id).map(|(side, it)| (self.node(side, it), depth)));
            }
        }
        expanded
    }

    fn ask(&mut self, scene: &Scene, goal: Goal<'a, '_>, expanded: FxHashSet<Node>) -> bool {
        let undef =
            if self.pair.may_hold_undef() { UndefModel::Partial } else { UndefModel::Never };
        let (layout, inputs) =
            (self.pair.sides[0].module.layout.clone(), InputModel { undef, poison: true });
        let mut machine = Machine::new(Terms::default(), layout, inputs, LaneModel::Symbolic);
        machine.terms.limit(self.budget.allowance());
        machine.traces_permissions = true;
        let mut encoder = Encoder { proof: self, machine, expanded, values: FxHashMap::default() };
        let Ok(obligations) = encoder.encode(scene, goal) else { return false };
        let Encoder { mut machine, expanded, .. } = encoder;
        // Two reads of an undef result say nothing of a third, if the source has chosen for good.
        if machine.unearned_permission().is_some() || !obligations.lasting.is_empty() {
            return false;
        }
        let mut refinement = Refinement::new(machine, obligations, None);
        let WidthAnswer::Unsat(_, method) =
            refinement.ask(refinement.violated, &self.budget.share(QUERY_SHARE))
        else {
            return false;
        };
        self.method = self.method.max(method);
        let chosen = expanded.into_iter().filter_map(|node| match node {
            Node::Source(id) if shape::chooses(self.instruction(Side::Source, id)) => Some(id),
            _ => None,
        });
        self.spent.extend(chosen.collect::<Vec<_>>());
        true
    }
}
