//! When a block is alive, and which blocks are alive together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Memory;
use super::log::{Change, EPOCH_BITS, Write};
use crate::ir::Effects;
use crate::semantics::{Core, Pointer, Side};
use crate::term::{Sort, Term, TermOp, Terms};

/// Conditions that are known to hold, and what is left of the guards of writes under them.
pub(super) struct Given {
    truths: FxHashSet<Term>,
    guards: FxHashMap<Term, Term>,
}

impl Given {
    pub fn new(terms: &Terms, given: Term) -> Given {
        let (mut truths, mut pending) = (FxHashSet::default(), vec![given]);
        while let Some(truth) = pending.pop() {
            if truths.insert(truth) {
                pending.extend(terms.operands::<2>(truth, TermOp::And).into_iter().flatten());
            }
        }
        Given { truths, guards: FxHashMap::default() }
    }

    pub fn residue(&mut self, terms: &mut Terms, guard: Term) -> Term {
        if guard == Term::TRUE || self.truths.contains(&guard) {
            return Term::TRUE;
        }
        if let Some(&known) = self.guards.get(&guard) {
            return known;
        }
        let residue = match terms.operands::<2>(guard, TermOp::And) {
            _ if self.truths.contains(&terms.not(guard)) => Term::FALSE,
            Some(parts) => {
                let [a, b] = parts.map(|part| self.residue(terms, part));
                terms.and(a, b)
            }
            None => guard,
        };
        self.guards.insert(guard, residue);
        residue
    }
}

/// A time at which a block may get its addresses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Birth {
    guard: Term,
    moment: usize,
    newborn: Newborn,
}

#[derive(Clone, Copy, Debug)]
enum Newborn {
    /// This local block.
    Local(Term),
    /// Whatever other code allocates in this epoch.
    Outside(Term),
}

/// A block on entry and at each birth: whether it is born then, and whether it is alive.
pub(super) struct Timeline(Vec<(Term, Term)>);

impl Timeline {
    /// Whether both blocks are alive at some time, so that their addresses differ.
    pub fn meets(&self, terms: &mut Terms, other: &Timeline) -> Term {
        let mut meets = Term::FALSE;
        for (&(is_born, is_alive), &(other_is_born, other_is_alive)) in self.0.iter().zip(&other.0)
        {
            let cases = [terms.and(is_born, other_is_alive), terms.and(other_is_born, is_alive)];
            meets = terms.any([meets, cases[0], cases[1]]);
        }
        meets
    }
}

impl Memory {
    fn note_birth(&mut self, core: &mut Core, newborn: Newborn) {
        let birth = Birth { guard: core.run().reached, moment: self.moment(core.side), newborn };
        self.frame_mut(core).births.push(birth);
    }

    pub(super) fn begin_life(&mut self, core: &mut Core, block: Term) {
        self.note_birth(core, Newborn::Local(block));
    }

    /// Other code has had a turn, in which it may have allocated.
    pub(in crate::semantics) fn end_epoch(&mut self, core: &mut Core, epoch: Term) {
        self.note_birth(core, Newborn::Outside(epoch));
    }

    pub(super) fn set_alive(&mut self, core: &mut Core, pointer: Pointer, alive: bool) {
        self.record(core, Change::Life { pointer, alive });
        if alive {
            self.begin_life(core, pointer.block);
        }
    }

    pub(in crate::semantics) fn is_dead_now(&self, core: &mut Core, block: Term) -> Term {
        let reached = core.run().reached;
        self.is_dead(core, block, self.moment(core.side), reached)
    }

    /// "Loading from a stack object outside its lifetime is not undefined behavior and returns a
    /// poison value instead" (Language Reference, Object Lifetime).
    pub(super) fn is_expired(&self, core: &mut Core, block: Term) -> Term {
        let is_on_stack = self.is_on_stack(core, block);
        if is_on_stack == Term::FALSE {
            return is_on_stack;
        }
        let is_dead = self.is_dead_now(core, block);
        core.terms.and(is_on_stack, is_dead)
    }

    /// Whether the block is dead at a moment of the executing side, where `given` holds.
    pub(super) fn is_dead(&self, core: &mut Core, block: Term, moment: usize, given: Term) -> Term {
        let (mut given, at_entry) =
            (Given::new(&core.terms, given), self.is_dead_at_entry(core, block));
        let writes = self.frame(core).log[..moment].iter();
        writes.fold(at_entry, |was_dead, write| {
            self.is_dead_after(core, (block, was_dead), write, &mut given)
        })
    }

    fn is_dead_after(
        &self,
        core: &mut Core,
        (block, was_dead): (Term, Term),
        write: &Write,
        given: &mut Given,
    ) -> Term {
        let (hit, becomes_dead) = match &write.change {
            Change::Store(_) => return was_dead,
            Change::Life { pointer, alive } => (core.is_same_block(block, pointer.block), !alive),
            Change::Havoc(havoc) => {
                let causes = [
                    havoc.freed.contains(core, block),
                    self.is_on_heap(core, block),
                    self.is_freed_in(core, havoc.epoch, block),
                ];
                let is_freed = core.terms.all(causes);
                (self.unless_spared(core, is_freed, block), true)
            }
        };
        let guard = given.residue(&mut core.terms, write.guard);
        let (happens, state) = (core.terms.and(guard, hit), core.terms.bool(becomes_dead));
        core.terms.ite(happens, state, was_dead)
    }

    /// Whether other code frees the block in this epoch, if it can.
    pub(in crate::semantics) fn is_freed_in(
        &self,
        core: &mut Core,
        epoch: Term,
        block: Term,
    ) -> Term {
        core.unknown("freed", &[epoch, block], Sort::Bool)
    }

    /// When other code that might free the block does. A source that is `nofree` lets it free only
    /// what is newer than the source, and LLVM's passes take `dereferenceable` to hold for good.
    fn unless_spared(&self, core: &mut Core, is_freed: Term, block: Term) -> Term {
        if is_freed == Term::FALSE {
            return is_freed;
        }
        let is_promised = self.dereferenceable.contains(core, block);
        let is_doubtful = core.terms.and(is_freed, is_promised);
        core.doubt(
            is_doubtful,
            "whether a callee may free what is `dereferenceable` is not modelled",
        );
        if self.contract(Side::Source).effects.contains(Effects::FREE) {
            return is_freed;
        }
        let is_older = self.arguments.contains(core, block);
        let is_freed = core.terms.and_not(is_freed, is_older);
        core.doubt(is_freed, "which blocks a `nofree` function may free is not modelled");
        is_freed
    }

    /// The life of a block on the executing side, which has run to its end.
    pub(super) fn timeline(&self, core: &mut Core, block: Term) -> Timeline {
        let (frame, is_local) = (self.frame(core), core.is_local(block));
        let is_old =
            [is_local, self.is_object(core, block, |_| true), self.arguments.contains(core, block)];
        let is_old = core.terms.any(is_old);
        let born_at = frame.births.iter().map(|birth| {
            let is_it = match birth.newborn {
                Newborn::Local(newborn) => core.is_same_block(block, newborn),
                Newborn::Outside(epoch) => {
                    let own = core.unknown("born", &[block], Sort::bits(EPOCH_BITS));
                    let is_then = core.terms.eq(own, epoch);
                    core.terms.and_not(is_then, is_old)
                }
            };
            core.terms.and(birth.guard, is_it)
        });
        let born_at: Vec<Term> = born_at.collect();
        let is_late = core.terms.any(born_at.iter().copied().chain([is_local]));
        let (mut exists, mut is_dead) =
            (core.terms.not(is_late), self.is_dead_at_entry(core, block));
        let at_entry = core.terms.and_not(exists, is_dead);
        let (mut states, mut moment) = (vec![(at_entry, at_entry)], 0);
        let mut given = Given::new(&core.terms, Term::TRUE);
        for (birth, is_born) in frame.births.iter().zip(born_at) {
            for write in &frame.log[moment..birth.moment] {
                is_dead = self.is_dead_after(core, (block, is_dead), write, &mut given);
            }
            (moment, exists) = (birth.moment, core.terms.or(exists, is_born));
            states.push((is_born, core.terms.and_not(exists, is_dead)));
        }
        Timeline(states)
    }
}
