//! Proves two functions with the same control flow by induction over their steps.
//!
//! Instructions with effects, and those that are not modelled, are anchors: both functions must
//! have the same ones in the same order. Every instruction is monotone, so if the operands of each
//! of the target's anchors refine the source's, the source can be taken to get the same results.
//! Those are unknown values, and only pure instructions that differ ever reach a solver. A failure
//! says nothing about the functions.

mod obligation;
mod shape;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Pair;
use crate::ir::{BlockId, Dominators, InstId, Instruction, Intrinsic, Op, Type, ValueRef};
use crate::semantics::{Side, constrains_value};
use crate::solve::{Budget, Method};
use obligation::Goal;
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
    /// For an instruction of the source, a value of the target that refines it and stands in for it.
    images: FxHashMap<InstId, ValueRef>,
    /// The instructions of the target that are images.
    shared: FxHashSet<InstId>,
    /// The source's instructions whose one choice a proof has made.
    spent: FxHashSet<InstId>,
    verdicts: FxHashMap<(ValueRef, ValueRef), bool>,
    facts: Vec<Fact>,
    /// The source's pure instructions so far that may have undefined behaviour.
    traps: Vec<InstId>,
    method: Method,
}

/// The dearest method that the proof needed, if there is a proof.
pub(super) fn prove(pair: &Pair, budget: &Budget) -> Option<Method> {
    let [source, target] = pair.sides;
    let mut globals = pair.sides.iter().flat_map(|side| side.globals().into_keys());
    if !shape::signature_covers(&source.function.attributes, &target.function.attributes)
        || !globals.all(|name| source.agrees_on(&target, &name))
    {
        return None;
    }
    let partners = shape::pair_blocks(source.function, target.function)?;
    let mut homes: [FxHashMap<InstId, BlockId>; 2] = Default::default();
    for (&block, &partner) in &partners[0] {
        homes[0].extend(source.function.block(block).instructions.iter().map(|&id| (id, block)));
        homes[1].extend(target.function.block(partner).instructions.iter().map(|&id| (id, block)));
    }
    let mut proof = LockStep {
        pair,
        budget,
        dominators: Dominators::new(source.function),
        partners,
        homes,
        is_reducible: pair.flows[0].is_reducible(),
        numbering: Numbering::new(target.function, &pair.flows[1]),
        images: FxHashMap::default(),
        shared: FxHashSet::default(),
        spent: FxHashSet::default(),
        verdicts: FxHashMap::default(),
        facts: Vec::new(),
        traps: Vec::new(),
        method: Method::Normalisation,
    };
    let order = &pair.flows[0].order;
    order.iter().for_each(|&block| proof.pair_phis(block));
    order.iter().all(|&block| proof.block(block) && proof.edges(block)).then_some(proof.method)
}

impl<'a> LockStep<'a> {
    fn instruction(&self, side: Side, id: InstId) -> &'a Instruction {
        self.pair.sides[side as usize].function.instruction(id)
    }

    /// The instructions of a block of the source, or of its partner.
    fn instructions(&self, side: Side, block: BlockId) -> &'a [InstId] {
        let block = if side == Side::Source { block } else { self.partners[0][&block] };
        &self.pair.sides[side as usize].function.block(block).instructions
    }

    /// The phis of a block that merge different values.
    fn phis(&self, side: Side, block: BlockId) -> Vec<InstId> {
        let is_phi = |id: &&InstId| self.instruction(side, **id).op == Op::Phi;
        let phis = self.instructions(side, block).iter().take_while(is_phi);
        phis.copied().filter(|&id| shape::copied(self.instruction(side, id)).is_none()).collect()
    }

    /// Guesses which phis correspond; `edges` checks the guess. Either side may have more.
    fn pair_phis(&mut self, block: BlockId) {
        let (mut sources, targets) =
            (self.phis(Side::Source, block), self.phis(Side::Target, block));
        let is_same_count = sources.len() == targets.len();
        for target in targets {
            let new = self.instruction(Side::Target, target);
            let likeness = |&source: &InstId| {
                let old = self.instruction(Side::Source, source);
                let is_named = old.name.as_ref().is_some_and(|name| name.parse::<u32>().is_err());
                let alike = old.operands.iter().zip(&new.operands).filter(|(a, b)| {
                    match (&a.value, &b.value) {
                        (&ValueRef::Instruction(a), &ValueRef::Instruction(b)) => {
                            self.instruction(Side::Source, a).op
                                == self.instruction(Side::Target, b).op
                        }
                        (a, b) => a == b,
                    }
                });
                (is_named && old.name == new.name, if is_same_count { 0 } else { alike.count() })
            };
            let fitting = sources.iter().rev().filter(|&&source| {
                let old = self.instruction(Side::Source, source);
                old.ty == new.ty && shape::promises_no_more(old, new)
            });
            if let Some(source) = fitting.copied().max_by_key(likeness) {
                sources.retain(|&other| other != source);
                self.record(source, ValueRef::Instruction(target));
            }
        }
    }

    /// Checks what the block's jumps give to the phis of its successors.
    fn edges(&mut self, block: BlockId) -> bool {
        let partner = self.partners[0][&block];
        let successors: FxHashSet<BlockId> =
            self.pair.sides[0].function.successors(block).iter().copied().collect();
        let mut successors = Vec::from_iter(successors);
        successors.sort();
        for successor in successors {
            for phi in self.phis(Side::Source, successor) {
                let Some(&ValueRef::Instruction(image)) = self.images.get(&phi) else { continue };
                let incoming = |side, id, from| {
                    let phi: &Instruction = self.instruction(side, id);
                    Some(&phi.operands[phi.blocks.iter().position(|&it| it == from)?])
                };
                match (incoming(Side::Source, phi, block), incoming(Side::Target, image, partner)) {
                    (Some(old), Some(new)) if self.holds(block, Goal::Refines(old, new)) => {}
                    _ => return false,
                }
            }
        }
        true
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
            if !std::mem::take(&mut traps).into_iter().all(|trap| self.is_defined(block, trap)) {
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
        if !shape::anchor_covers(self.pair.sides, old, new) {
            return false;
        }
        let successors = old.blocks.iter().map(|successor| self.partners[0].get(successor));
        if !successors.eq(new.blocks.iter().map(Some)) {
            // Blocks are only ever paired crosswise at a conditional branch.
            return self.holds(block, Goal::Negates(&old.operands[0], &new.operands[0]));
        }
        let function = self.pair.sides[0].function;
        old.operands.iter().zip(&new.operands).enumerate().all(|(index, (a, b))| {
            let goal = match shape::new_promises(old, new, index) {
                Some(promises) => Goal::Keeps(a, b, promises),
                None if shape::must_be_defined(function, old, index) => {
                    Goal::RefinesIfDefined(a, b)
                }
                None => Goal::Refines(a, b),
            };
            self.holds(block, goal)
        })
    }

    /// Keeps `known`, what the source is sure to load at some addresses, up to date. A load that the
    /// target lacks gets its image from there.
    fn track_memory(&mut self, known: &mut Vec<(ValueRef, &'a Type, ValueRef)>, id: InstId) {
        let anchor = self.instruction(Side::Source, id);
        let (pointer, ty, value) = match (&anchor.op, &anchor.operands[..]) {
            (Op::Load(access), [pointer]) if !access.volatile && !access.atomic => {
                let address = self.image(&pointer.value);
                let found =
                    known.iter().find(|it| Some(&it.0) == address.as_ref() && *it.1 == anchor.ty);
                if let Some((.., value)) = found {
                    self.record(id, value.clone());
                }
                // Metadata may make poison of what is there.
                let is_plain = anchor.metadata.iter().all(|it| !constrains_value(it));
                (pointer, &anchor.ty, self.images.get(&id).filter(|_| is_plain).cloned())
            }
            (Op::Store(access), [value, pointer]) if !access.volatile && !access.atomic => {
                known.clear();
                (pointer, &value.ty, self.image(&value.value))
            }
            _ => return known.clear(),
        };
        known.extend(
            self.image(&pointer.value).zip(value).map(|(address, value)| (address, ty, value)),
        );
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
    fn is_defined(&mut self, block: BlockId, trap: InstId) -> bool {
        let has_run = |id: &&InstId| self.dominators.dominates(self.homes[0][id], block);
        let earlier: Vec<InstId> = self.traps.iter().rev().filter(has_run).copied().collect();
        let new = self.instruction(Side::Target, trap);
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
