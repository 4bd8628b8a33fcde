//! Proves two functions with the same control flow by induction over their steps.
//!
//! Instructions with effects, and those that are not modelled, are anchors: both functions must
//! have the same ones in the same order. Instructions are monotone, so if the operands of each
//! of the target's anchors refine the source's, the source can be taken to get the same results.
//! Those are unknown values, and only pure instructions that differ ever reach a solver. A failure
//! says nothing about the functions.

mod arguments;
mod encoder;
mod invariant;
mod memory;
mod obligation;
mod origin;
mod phis;
mod shape;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Pair;
use crate::ir::{Attr, BlockId, Dominators, InstId, Instruction, Intrinsic, Op, ValueRef};
use crate::semantics::{Definition, Side};
use crate::solve::{Budget, Method};
use invariant::Invariants;
use obligation::{Goal, Node};
use origin::Restricted;
use values::Numbering;

pub(super) use shape::is_pure;

/// How many of the source's latest divisions are tried as the reason why the target's is defined.
const MAX_TRAPS: usize = 8;

/// A condition that holds in the blocks that `block` dominates, from the place where it was noted.
struct Fact {
    block: BlockId,
    condition: ValueRef,
    truth: bool,
    /// If so, it holds from the start of the block.
    is_from_branch: bool,
}

struct LockStep<'a> {
    pair: &'a Pair<'a>,
    budget: &'a Budget,
    dominators: Dominators,
    /// The target's block for each of the source's, and the reverse.
    partners: [FxHashMap<BlockId, BlockId>; 2],
    /// For each instruction of each side, its block, as the source numbers them.
    homes: [FxHashMap<InstId, BlockId>; 2],
    is_reducible: bool,
    numbering: Numbering,
    restricted: &'a Restricted,
    /// For an instruction of the source, a value of the target that refines it and stands in for it.
    images: FxHashMap<InstId, ValueRef>,
    /// The instructions of the target that are images.
    shared: FxHashSet<InstId>,
    /// The source's instructions whose one choice a proof has made.
    spent: FxHashSet<InstId>,
    verdicts: FxHashMap<(ValueRef, ValueRef), bool>,
    facts: Vec<Fact>,
    invariants: Invariants,
    /// For a phi of the source, one of the target with another width that holds the same number.
    resized: FxHashMap<InstId, InstId>,
    /// For a pointer, the blocks in which the source has so far accessed memory through it.
    accessed: FxHashMap<Node, Vec<BlockId>>,
    /// The source's pure instructions so far that may have undefined behaviour.
    traps: Vec<InstId>,
    method: Method,
}

/// The dearest method that the proof needed, if there is a proof.
pub(super) fn prove(pair: &Pair, budget: &Budget) -> Option<Method> {
    let [source, target] = pair.sides;

    if pair.admission.has_callee_promises
        || !shape::signature_covers(source.function, target.function)
        || !origin::returns_as_promised(target.function)
        || origin::may_capture_visibly(target.function)
        || shape::has_unstable_cast(target)
    {
        return None;
    }
    let partners = shape::pair_blocks(source.function, target.function)?;
    let mut homes: [FxHashMap<InstId, BlockId>; 2] = Default::default();
    for (&block, &partner) in &partners[0] {
        homes[0].extend(source.function.block(block).instructions.iter().map(|&id| (id, block)));
        homes[1].extend(target.function.block(partner).instructions.iter().map(|&id| (id, block)));
    }
    // Even where it is never reached, this marker makes its slot dead at the start.
    let starts_life = |(id, it): (u32, &Instruction)| {
        it.op == Op::Intrinsic(Intrinsic::LifetimeStart) && !homes[1].contains_key(&InstId(id))
    };
    if (0..).zip(&target.function.instructions).any(starts_life) {
        return None;
    }
    let restricted = Restricted::of(target);
    let attempt = |guesses: bool| {
        let mut proof = LockStep {
            pair,
            budget,
            dominators: Dominators::new(source.function),
            partners: partners.clone(),
            homes: homes.clone(),
            is_reducible: pair.flows[0].is_reducible(),
            numbering: Numbering::new(target.function, &pair.flows[1]),
            restricted: &restricted,
            images: FxHashMap::default(),
            shared: FxHashSet::default(),
            spent: FxHashSet::default(),
            verdicts: FxHashMap::default(),
            facts: Vec::new(),
            invariants: Invariants::default(),
            resized: FxHashMap::default(),
            accessed: FxHashMap::default(),
            traps: Vec::new(),
            method: Method::Normalisation,
        };
        let order = &pair.flows[0].order;
        order.iter().for_each(|&block| proof.pair_phis(block));
        if guesses && !proof.guess() {
            return None;
        }
        order.iter().all(|&block| proof.block(block) && proof.edges(block)).then_some(proof.method)
    };
    // A guess costs a query on each edge, and a wrong one ends the proof.
    attempt(false).or_else(|| attempt(true))
}

impl<'a> LockStep<'a> {
    fn instruction(&self, side: Side, id: InstId) -> &'a Instruction {
        self.pair.sides[side as usize].function.instruction(id)
    }

    /// Whether an object may lie at null. Both sides say the same.
    fn is_null_valid(&self) -> bool {
        self.pair.sides[0].function.attributes.function.has(Attr::NullPointerIsValid)
    }

    /// The instructions of a block of the source, or of its partner.
    fn instructions(&self, side: Side, block: BlockId) -> &'a [InstId] {
        let block = if side == Side::Source { block } else { self.partners[0][&block] };
        &self.pair.sides[side as usize].function.block(block).instructions
    }

    fn block(&mut self, block: BlockId) -> bool {
        let [sources, targets] = [Side::Source, Side::Target].map(|side| {
            let ids = self.instructions(side, block).iter().copied();
            ids.filter(|&id| self.instruction(side, id).op != Op::Phi).collect::<Vec<_>>()
        });
        let anchors = |side, ids: &[InstId]| {
            ids.iter().filter(|&&id| !is_pure(self.instruction(side, id))).count()
        };
        let Some(mut surplus) =
            anchors(Side::Source, &sources).checked_sub(anchors(Side::Target, &targets))
        else {
            return false;
        };
        let (mut sources, mut traps, mut known) = (sources.into_iter(), Vec::new(), Vec::new());
        for target in targets {
            let new = self.instruction(Side::Target, target);
            if is_pure(new) {
                traps.extend(shape::may_trap(new).then_some(target));
                continue;
            }
            let since_anchor = self.traps.len();
            loop {
                let Some(source) = sources.next().filter(|_| self.budget.check().is_ok()) else {
                    return false;
                };
                let old = self.instruction(Side::Source, source);
                if is_pure(old) {
                    self.traps.extend(shape::may_trap(old).then_some(source));
                    self.look_up(source);
                    continue;
                }
                let matches = self.anchors_match(block, old, new);
                self.note_facts(block, old);
                if matches {
                    self.record(source, ValueRef::Instruction(target));
                } else if surplus == 0 || !shape::is_removable(self.pair.sides[0].module, old) {
                    return false;
                }
                self.track_memory(&mut known, source);
                if matches {
                    break;
                }
                surplus -= 1;
            }
            if !std::mem::take(&mut traps)
                .into_iter()
                .all(|trap| self.is_defined(block, trap, since_anchor))
            {
                return false;
            }
        }
        true
    }

    fn anchors_match(
        &mut self,
        block: BlockId,
        old: &'a Instruction,
        new: &'a Instruction,
    ) -> bool {
        let successors = old.blocks.iter().map(|successor| self.partners[0].get(successor));
        let is_straight = successors.eq(new.blocks.iter().map(Some));
        if shape::has_other_cases(old, new) {
            return is_straight && self.holds(block, Goal::Selects(&old.operands, &new.operands));
        }
        let completed = self.with_implied(block, old, new);
        let promised = completed.as_ref().unwrap_or(old);
        if !shape::anchor_covers(self.pair.sides[0], promised, new) {
            return false;
        }
        if !is_straight {
            // Blocks are only ever paired crosswise at a conditional branch.
            return self.holds(block, Goal::Negates(&old.operands[0], &new.operands[0]));
        }
        let Definition { module, function } = self.pair.sides[0];
        old.operands.iter().zip(&new.operands).enumerate().all(|(index, (a, b))| {
            // A callee may treat a pointer in ways that do nothing to poison, such as to end its life.
            if old.call.is_some() && self.settles_pointer(a, b) {
                return false;
            }
            let promises = shape::new_promises(module, promised, new, index);
            let goal = match &promises {
                Some([given, wanted]) => Goal::Keeps(a, b, [given, wanted]),
                None if shape::must_be_defined(function, promised, index) => {
                    Goal::RefinesIfDefined(a, b)
                }
                None => Goal::Refines(a, b),
            };
            self.holds(block, goal)
        })
    }

    fn note_facts(&mut self, block: BlockId, anchor: &Instruction) {
        let Some(condition) = anchor.operands.first().map(|operand| &operand.value) else { return };
        let is_from_branch = anchor.op == Op::Br;
        let mut note = |block, truth| {
            self.facts.push(Fact { block, condition: condition.clone(), truth, is_from_branch })
        };
        match anchor.op {
            Op::Intrinsic(Intrinsic::Assume) => note(block, true),
            Op::Br => {
                for (&successor, truth) in anchor.blocks.iter().zip([true, false]) {
                    if self.pair.flows[0].predecessors(successor).len() == 1 {
                        note(successor, truth);
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether a pure instruction of the target is defined wherever the source has been so far.
    fn is_defined(&mut self, block: BlockId, trap: InstId, since_anchor: usize) -> bool {
        if self.budget.check().is_err() {
            return false;
        }
        let has_run = |id: &&InstId| self.dominators.dominates(self.homes[0][id], block);
        let new = self.instruction(Side::Target, trap);
        // What was true of memory before the last anchor may be so no longer.
        let first = if shape::speaks_of_memory(new) { since_anchor } else { 0 };
        let earlier: Vec<InstId> =
            self.traps[first..].iter().rev().filter(has_run).copied().collect();
        let is_twin = |&source: &InstId| {
            let old = self.instruction(Side::Source, source);
            shape::is_like(old, new)
                && old.operands.iter().zip(&new.operands).all(|(a, b)| self.is_image(a, b))
        };
        if earlier.iter().any(is_twin) {
            return true;
        }
        let latest = &earlier[..earlier.len().min(MAX_TRAPS)];
        let is_congruent = |&source: &InstId| self.is_congruent(source, trap, 0);
        latest.iter().any(is_congruent) || self.holds(block, Goal::IsDefined(latest, trap))
    }
}
