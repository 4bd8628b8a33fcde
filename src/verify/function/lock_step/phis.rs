//! Which phis correspond. That is a guess, which is checked on every edge.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::obligation::Goal;
use super::{Fact, LockStep, shape};
use crate::ir::{Attributes, BlockId, InstId, Instruction, Op, Type, ValueRef};
use crate::semantics::Side;

/// How many phis are compared with one of the target, beside the one of the same name.
const MAX_CANDIDATES: usize = 256;

impl LockStep<'_> {
    /// The phis of a block that merge different values.
    pub(super) fn phis(&self, side: Side, block: BlockId) -> Vec<InstId> {
        let is_phi = |id: &&InstId| self.instruction(side, **id).op == Op::Phi;
        let phis = self.instructions(side, block).iter().take_while(is_phi);
        phis.copied().filter(|&id| shape::copied(self.instruction(side, id)).is_none()).collect()
    }

    /// Guesses which phis correspond; `edges` checks the guess. Either side may have more.
    pub(super) fn pair_phis(&mut self, block: BlockId) {
        let (sources, targets) = (self.phis(Side::Source, block), self.phis(Side::Target, block));
        let (is_same_count, budget) = (sources.len() == targets.len(), self.budget);
        // The source's phis that have no partner yet, in their order.
        let mut by_type: FxHashMap<&Type, BTreeSet<InstId>> = FxHashMap::default();
        let mut by_name = FxHashMap::default();
        for &source in &sources {
            let old = self.instruction(Side::Source, source);
            by_type.entry(&old.ty).or_default().insert(source);
            by_name.extend(old.name.as_ref().map(|name| (name, source)));
        }
        for target in targets.into_iter().take_while(|_| budget.check().is_ok()) {
            let new = self.instruction(Side::Target, target);
            let Some(unpaired) = by_type.get_mut(&new.ty) else { continue };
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
            let namesake = new.name.as_ref().and_then(|name| by_name.get(name));
            let namesake = namesake.filter(|source| unpaired.contains(source));
            let fitting = unpaired.iter().take(MAX_CANDIDATES).chain(namesake).filter(|&&source| {
                shape::promises_no_more(self.instruction(Side::Source, source), new)
            });
            if let Some(source) = fitting.copied().min_by_key(|it| Reverse(likeness(it))) {
                unpaired.remove(&source);
                self.record(source, ValueRef::Instruction(target));
            }
        }
    }

    /// Checks what the block's jumps give to the phis of its successors.
    pub(super) fn edges(&mut self, block: BlockId) -> bool {
        let function = self.pair.sides[0].function;
        let mut successors = function.successors(block).to_vec();
        successors.sort();
        successors.dedup();
        let branch = function.block(block).instructions.last().map(|&id| function.instruction(id));
        let branch = branch.filter(|it| it.op == Op::Br && successors.len() == 2);
        successors.into_iter().all(|successor| {
            let before = self.facts.len();
            self.facts.extend(branch.map(|branch| Fact {
                block,
                condition: branch.operands[0].value.clone(),
                truth: branch.blocks[0] == successor,
                is_from_branch: false,
            }));
            let holds =
                self.phis(Side::Source, successor).into_iter().all(|phi| self.edge(block, phi));
            self.facts.truncate(before);
            holds
        })
    }

    fn edge(&mut self, from: BlockId, phi: InstId) -> bool {
        if self.budget.check().is_err() {
            return false;
        }
        let resized = self.resized.get(&phi).copied();
        let image = match (resized, self.images.get(&phi)) {
            (Some(image), _) | (_, Some(&ValueRef::Instruction(image))) => image,
            _ => return true,
        };
        let incoming = |side, id, from| {
            let phi: &Instruction = self.instruction(side, id);
            Some(&phi.operands[phi.blocks.iter().position(|&it| it == from)?])
        };
        let partner = self.partners[0][&from];
        let Some((old, new)) =
            incoming(Side::Source, phi, from).zip(incoming(Side::Target, image, partner))
        else {
            return false;
        };
        let invariant = self.invariants.get(&image).cloned().unwrap_or_default();
        let keeps = Goal::Keeps(old, new, [&Attributes::default(), &invariant]);
        (resized.is_some() || self.holds(from, Goal::Refines(old, new)))
            && (resized.is_none() && invariant.0.is_empty() || self.holds(from, keeps))
    }
}
