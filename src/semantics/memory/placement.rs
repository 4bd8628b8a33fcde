//! Which blocks may share addresses: those that are never alive together.
//!
//! The target places its blocks as it likes, and the source is taken to choose the same addresses
//! for the blocks that correspond. So the target's lifetimes say what may be assumed, and the
//! source's say what must follow.

use super::Memory;
use super::address::Placement;
use super::block::Storage;
use super::lifetime::Timeline;
use super::log::Change;
use crate::semantics::{Core, Difference, Encoded, Side};
use crate::term::Term;

impl Memory {
    /// Whether the executing side has a say in where the block lies: it is not local, or the side
    /// allocates it and lets its address be seen.
    fn has(&self, core: &mut Core, block: Term) -> Term {
        let (mut has, mut is_seen) = (Term::FALSE, Term::FALSE);
        for &(observed, when) in &self.frame(core).escapes.observed {
            let is_it = core.is_same_block(block, observed.block);
            let is_it = core.terms.and(when, is_it);
            is_seen = core.terms.or(is_seen, is_it);
        }
        for (guard, object) in &self.frame(core).objects {
            let own = core.block_pointer(object.space, object.number).block;
            let is_it = core.is_same_block(block, own);
            let is_it = core.terms.and(*guard, is_it);
            has = core.terms.or(has, is_it);
        }
        let (is_local, is_own) = (core.is_local(block), core.terms.and(has, is_seen));
        core.terms.implies(is_local, is_own)
    }

    /// States what is known of the addresses that were looked at, once both sides have run.
    pub(in crate::semantics) fn state_placements(&self, core: &mut Core) {
        core.as_side(Side::Target, |core| {
            let placed = self.placements.iter();
            let placed =
                placed.map(|it| (it, self.timeline(core, it.block), self.has(core, it.block)));
            let placed: Vec<(&Placement, Timeline, Term)> = placed.collect();
            for (index, (a, life, has_a)) in placed.iter().enumerate() {
                for (b, other_life, has_b) in
                    placed[..index].iter().filter(|it| it.0.space == a.space)
                {
                    let cases = [
                        core.is_same_block(a.block, b.block),
                        // A block of no bytes may lie anywhere.
                        core.terms.eq(a.start, a.end),
                        core.terms.eq(b.start, b.end),
                        core.terms.ule(a.end, b.start),
                        core.terms.ule(b.end, a.start),
                    ];
                    let apart = core.terms.any(cases);
                    // The source can keep a block that the target lacks away from all others.
                    let (has_both, meet) =
                        (core.terms.and(*has_a, *has_b), life.meets(&mut core.terms, other_life));
                    let may_follow = core.terms.and_not(has_both, meet);
                    let may_merge = self.may_merge(core, a.block, b.block);
                    let [follows, is_merged] =
                        [may_follow, may_merge].map(|it| core.terms.and_not(it, apart));
                    core.doubt(follows, "the reuse of a dead block's address is not modelled");
                    core.doubt(
                        is_merged,
                        "the merging of `unnamed_addr` constants is not modelled",
                    );
                    let is_possible = core.terms.any([apart, may_follow, may_merge]);
                    core.assumptions.push(is_possible);
                }
            }
        });
    }

    /// Blocks that only the target may put at one address, where the source shows their addresses.
    pub(in crate::semantics) fn compare_placements(&self, core: &mut Core) -> Encoded<Difference> {
        let target = self.frame_of(Side::Target);
        let ends_a_life = target.log.iter().any(|write| match &write.change {
            Change::Life { .. } => true,
            Change::Havoc(havoc) => !havoc.freed.is_empty(),
            Change::Store(_) => false,
        });
        let is_scoped = target.objects.iter().any(|(_, it)| it.storage == Storage::Scoped);
        let mut observed = Vec::new();
        if self.has_locals(Side::Source) && (ends_a_life || is_scoped) {
            let escapes = &self.frame_of(Side::Source).escapes;
            observed.extend(escapes.observed.iter().map(|&(pointer, when)| (pointer.block, when)));
            // Whoever gave the function a block knows its address.
            for write in &target.log {
                if let Change::Life { pointer, alive: false } = write.change
                    && core.is_local(pointer.block) != Term::TRUE
                {
                    observed.push((pointer.block, write.guard));
                }
            }
        }
        let mut lives = Vec::new();
        for (block, when) in observed {
            core.check_allowance()?;
            let has = core.as_side(Side::Target, |core| self.has(core, block));
            let timelines =
                Side::BOTH.map(|side| core.as_side(side, |core| self.timeline(core, block)));
            lives.push((block, core.terms.and(when, has), timelines));
        }
        let mut is_reused = Term::FALSE;
        for (index, (a, a_matters, [old, new])) in lives.iter().enumerate() {
            core.check_allowance()?;
            for (b, b_matters, [other_old, other_new]) in &lives[..index] {
                // Two blocks from outside are where they are on both sides.
                let is_local = [a, b].map(|&block| core.is_local(block));
                let is_chosen = core.terms.any(is_local);
                if is_chosen != Term::FALSE {
                    let met = old.meets(&mut core.terms, other_old);
                    let meet = new.meets(&mut core.terms, other_new);
                    let is_same = core.is_same_block(*a, *b);
                    let is_harmless = core.terms.or(meet, is_same);
                    let matters = core.terms.all([*a_matters, *b_matters, is_chosen, met]);
                    let may_overlap = core.terms.and_not(matters, is_harmless);
                    is_reused = core.terms.or(is_reused, may_overlap);
                }
            }
        }
        let reason = "allocations that are alive together only in the source are not modelled";
        Ok(Difference::doubtful(core, is_reused, reason))
    }
}
