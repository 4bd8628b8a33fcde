//! What an unknown callee does to memory, held against the promises of the call and of the caller.
//!
//! Of all the accesses that a callee makes through one pointer, one byte that the solver picks goes
//! through the gate of memory. If any of them breaks a promise of the caller, that byte can.
//!
//! Both cost terms, so each is done only where it matters. Accesses are *audited*, which is to send
//! that byte through the gate, if the function limits its accesses. An effect is *watched* if
//! some call rules it out and its declaration does not; only then does the memory that a callee
//! reaches depend on whether it has the effect.

use super::Caller;
use super::handover::{Argument, Handover, Reach};
use super::liberties::Liberties;
use super::response::Response;
use super::site::Site;
use crate::ir::{AddressSpace, Effects, PointerUses, Type};
use crate::semantics::memory::{Known, Manner, Mode, Scope};
use crate::semantics::pointer::BLOCK_BITS;
use crate::semantics::promise::Promise;
use crate::semantics::{Encoded, Pointer, Side, Value};
use crate::term::{Sort, Term};

impl Caller<'_> {
    /// Hands the arguments over, and checks every promise about what the callee does but those
    /// about how it ends.
    pub(super) fn reach(&mut self, site: &Site, response: &mut Response) -> Encoded<Reach> {
        let arguments = self.pointer_arguments(site)?;
        let mut accessed = arguments.clone();
        let throws_at_once = self.throws_at_once(site, response);
        for argument in &mut accessed {
            if site.initialized.iter().any(|it| it.0 == argument.index) {
                argument.is_usable = self.core.terms.and_not(argument.is_usable, throws_at_once);
            }
        }
        let is_audited = self.memory.contract(self.core.side).limits_accesses();
        let mut handover =
            Handover { caller: self, site, response, reach: Reach::default(), is_audited };
        handover.check_effects();
        let mut read_through = Vec::new();
        for argument in accessed.iter().filter(|it| !it.is_member) {
            read_through.push((argument, handover.access_through(argument)));
        }
        let read_otherwise = handover.access_otherwise(&arguments);
        handover.initialize(&read_through, read_otherwise, throws_at_once)?;
        for argument in &arguments {
            handover.check_captures(argument);
            handover.hand_over(argument);
        }
        Ok(handover.finish())
    }

    /// When the callee unwinds before it touches what it `initializes`. A pad then finds the old bytes
    /// there. Both sides must agree on this, although only one may have a pad.
    fn throws_at_once(&mut self, site: &Site, response: &mut Response) -> Term {
        let is_caught = self.calls.exception_type.is_some();
        if site.initialized.is_empty()
            || !is_caught
            || !site.declared.effects.contains(Effects::EXITS)
        {
            return Term::FALSE;
        }
        let [diverges, unwinds] =
            [Effects::DIVERGE, Effects::UNWIND].map(|it| response.has(self.core, it));
        let parts = [self.core.terms.not(diverges), unwinds, response.says(self.core, "early")];
        self.core.terms.all(parts)
    }

    fn pointer_arguments(&mut self, site: &Site) -> Encoded<Vec<Argument>> {
        let mut arguments = Vec::new();
        for (index, value) in site.arguments.iter().enumerate() {
            if !value.ty.contains(&|ty| matches!(ty.scalar(), Type::Ptr(_))) {
                continue;
            }
            self.core.require_all_lanes(&value.ty)?;
            // A callee cannot use a pointer that varies, so one read of it will do.
            let usual = Value::new(value.ty.clone(), self.core.split_undef(value).0);
            let is_member = !matches!(value.ty.scalar(), Type::Ptr(_));
            for (slot, (pointer, scalar)) in self.core.pointers_in(&usual)?.into_iter().enumerate()
            {
                let (label, is_usable) =
                    (format!("{index}.{slot}"), self.core.terms.not(scalar.poison));
                arguments.push(Argument { index, label, pointer, is_usable, is_member });
            }
        }
        Ok(arguments)
    }
}

impl Handover<'_, '_> {
    /// When the callee is taken to have an effect: unless some call rules it out, always.
    fn may_have(&mut self, effect: Effects) -> Term {
        match self.site.promised.effects.contains(effect) {
            true if self.caller.calls.watched().0.contains(effect) => {
                self.response.has(self.caller.core, effect)
            }
            is_allowed => self.caller.core.terms.bool(is_allowed),
        }
    }

    /// Whether the callee has an effect that a promise rules out.
    fn has(&mut self, effect: Effects) -> Term {
        let happens = self.response.has(self.caller.core, effect);
        if effect == Effects::FREE && !self.site.promised.effects.contains(Effects::WRITE_OTHER) {
            self.caller.core.approximate_if(happens, "what this callee can free is not modelled");
        }
        let own = self.caller.memory.contract(Side::Source).effects;
        if effect == Effects::SYNCHRONISE && !own.intersects(Effects::MEMORY) {
            self.caller
                .core
                .approximate_if(happens, "whether this callee synchronises is not modelled");
        }
        happens
    }

    /// The effects that are not accesses through arguments.
    fn check_effects(&mut self) {
        let (declared, promised) = (self.site.declared.effects, self.site.promised.effects);
        let mut ruled_out = declared - promised - Effects::ARGUMENTS - Effects::EXITS;
        // Those that follow from others are checked with those.
        ruled_out.set(
            Effects::FREE,
            ruled_out.contains(Effects::FREE) && promised.intersects(Effects::WRITE),
        );
        if !promised.intersects(Effects::MEMORY) && !self.site.is_convergent {
            ruled_out -= Effects::SYNCHRONISE;
        }
        for effect in ruled_out.iter() {
            let happens = self.has(effect);
            if self.site.by_each_list.iter().all(|it| it.effects.tolerates_read(effect)) {
                self.reads_poison_if(happens, Promise::UnobservedReadOf(effect));
            } else {
                self.breaks_promise_if(happens);
            }
        }
        let Caller { core, memory, calls } = self.caller;
        let own = memory.contract(core.side).effects;
        let mut forbidden = (promised - own) & (Effects::UNADDRESSED | Effects::SYNCHRONISE);
        if promised.contains(Effects::CALL_BACK) {
            forbidden |= (promised - own) & Effects::RECURSE;
        }
        if own.intersects(Effects::WRITE) {
            forbidden |= (promised - own) & Effects::FREE;
        }
        // Until something allocates, all that can be freed is older than the function.
        let is_all_old = calls.is_at_start(core.side) && !memory.has_heap_blocks(core.side);
        for effect in forbidden.iter() {
            let mut happens = self.has(effect);
            if own.tolerates_read(effect) {
                self.reads_poison_if(happens, Promise::UnobservedInFunction(effect));
                continue;
            }
            let core = &mut *self.caller.core;
            // What it frees may be newer than the caller, and its cycle may leave the caller out.
            if effect == Effects::RECURSE || effect == Effects::FREE && !is_all_old {
                let concerns_caller =
                    self.response.says(core, format!("concerns{}", effect.bits()));
                happens = core.terms.and(happens, concerns_caller);
            }
            core.undefined_if(happens, "the callee does what the function's attributes rule out");
        }
    }

    /// The callee accesses this byte where `happens` holds, which the caller may have ruled out.
    fn audit(&mut self, byte: Pointer, mode: Mode, happens: Term) {
        let Caller { core, memory, .. } = self.caller;
        let one = core.terms.int_like(byte.offset, 1);
        let breaks =
            core.only_if(happens, |core| memory.admit(core, (byte, one), mode, Manner::default()));
        if core.side == Side::Target {
            return;
        }
        // The callee's other accesses keep the source's promises too, which the model does not say.
        let is_followed = memory.is_based_on(core, (Side::Source, byte), |it| it.dead_on_unwind);
        let has_noalias =
            memory.contract(Side::Source).parameters.iter().any(|rules| rules.noalias);
        if has_noalias || (breaks, is_followed) != (Term::FALSE, Term::FALSE) {
            let reason = "what the function's attributes say of its callees is not modelled here";
            core.approximate_if(Term::TRUE, reason);
        }
    }

    /// Returns when the callee may read through the argument.
    fn access_through(&mut self, argument: &Argument) -> Term {
        let Argument { index, ref label, pointer, is_usable, .. } = *argument;
        let [possible, allowed] = self.site.uses(index);
        let is_copy = self.site.copied.contains(&index);
        let may_break_tail = self.site.is_tail
            && self.caller.memory.is_on_stack(self.caller.core, pointer.block) != Term::FALSE;
        let mut reads = Term::FALSE;
        let modes = [
            (PointerUses::READ, Mode::Read),
            (PointerUses::WRITE, Mode::Write),
            (PointerUses::FREE, Mode::Free),
        ];
        for (usage, mode) in modes.into_iter().filter(|(usage, _)| possible.contains(*usage)) {
            let is_watched = self.caller.calls.watched().1.contains(usage);
            let mut reaches = is_usable;
            if !is_copy
                && (self.is_audited || may_break_tail || is_watched || !allowed.contains(usage))
            {
                // An offset outside the block stands for no access at all.
                let Caller { core, memory, .. } = self.caller;
                let question = format!("at{label}.{}.{}", usage.bits(), pointer.space.0);
                let offset = self.response.answer(core, question, core.terms.sort(pointer.offset));
                let byte = Pointer { offset, ..pointer };
                let is_accessible = memory.is_accessible(core, byte, mode);
                let mut happens = core.terms.and(is_usable, is_accessible);
                if core.side == Side::Source && mode == Mode::Write {
                    // The callee cannot tell, and would try all that it does to a live slot.
                    let is_dead = memory.is_dead_for(core, pointer.block, mode);
                    let parts = [is_usable, is_dead, memory.is_on_stack(core, pointer.block)];
                    let is_doubtful = core.terms.all(parts);
                    core.approximate_if(
                        is_doubtful,
                        "what a callee does to a dead slot is not modelled",
                    );
                }
                let mut is_audited = self.is_audited;
                if mode == Mode::Free {
                    let frees = self.response.has(core, Effects::FREE);
                    let dies =
                        self.response.epoch().map(|it| memory.is_freed_in(core, it, pointer.block));
                    happens = core.terms.all([happens, frees].into_iter().chain(dies));
                    is_audited |= !memory.contract(core.side).effects.contains(Effects::FREE);
                }
                if self.site.is_tail {
                    let is_on_stack = memory.is_on_stack(core, pointer.block);
                    let uses_stack = core.terms.and(happens, is_on_stack);
                    self.breaks_promise_if(uses_stack);
                }
                if !allowed.contains(usage) {
                    let lists = &self.site.by_each_list;
                    // `memory` does not rule out reading a constant, as `readnone` does.
                    if mode == Mode::Read && lists.iter().all(|it| it.uses[index].contains(usage)) {
                        let Caller { core, memory, .. } = self.caller;
                        happens = memory.unless_constant(core, pointer.block, happens);
                    }
                    let tolerates_read = |list: &Liberties| {
                        let uses = list.of_argument(index, &self.site.signature.result);
                        uses.intersects(PointerUses::READ | PointerUses::WRITE)
                    };
                    if mode == Mode::Read && lists.iter().all(tolerates_read) {
                        let promise = Promise::UnobservedReadThrough(label.clone());
                        self.reads_poison_if(happens, promise);
                        if is_audited && self.caller.core.side == Side::Target {
                            self.audit(byte, mode, happens);
                        }
                    } else {
                        self.breaks_promise_if(happens);
                    }
                    continue;
                }
                if is_audited {
                    self.audit(byte, mode, happens);
                }
                reaches = if is_watched { happens } else { is_usable };
            }
            self.reach.scope(mode).add(pointer.block, reaches);
            if mode == Mode::Read {
                reads = reaches;
            }
        }
        reads
    }

    /// The callee's accesses through no argument: to `errno`, to memory from outside, and to what
    /// has escaped before. Returns the blocks that it may read so.
    fn access_otherwise(&mut self, arguments: &[Argument]) -> Scope {
        let Caller { core, memory, .. } = self.caller;
        let mut members = Known::default();
        for argument in arguments.iter().filter(|it| it.is_member) {
            members.add(core, argument.pointer, argument.is_usable);
        }
        let given = self.reach.read.union(core, &members.locals);
        memory.escape_through(core, &given);
        let known = memory.known_to_others(core.side).clone();
        let writable = memory.writable_by_others(core.side).clone();
        let tagged = [known.tagged, members.tagged].concat();
        let mut read = Scope::default();
        for (kind, mode, locals) in
            [(Effects::READ, Mode::Read, known.locals), (Effects::WRITE, Mode::Write, writable)]
        {
            let (other, errno) =
                (self.may_have(kind & Effects::OTHER), self.may_have(kind & Effects::ERRNO));
            let hidden = self.may_have(Effects::WRITE_HIDDEN);
            let Caller { core, memory, .. } = self.caller;
            let mut scope = Scope::default();
            for part in [&Scope::outside(), &locals, &members.locals] {
                scope.add_all(core, part, other);
            }
            let mut frees = scope.clone();
            // Alive2 lets a callee that writes only hidden memory free any block, and LLVM's passes
            // do not. A proof holds for both.
            let hidden = if other == Term::TRUE || hidden == Term::FALSE {
                Term::FALSE
            } else {
                let may_free = core.switch("hidden-writes-free");
                core.doubt(
                    may_free,
                    "what a callee that writes only hidden memory frees is not modelled",
                );
                core.terms.and(hidden, may_free)
            };
            frees.outside = core.terms.or(frees.outside, hidden);
            if other != Term::TRUE && errno != Term::FALSE {
                let (start, exists) = memory.errno(core);
                scope.add(start.block, core.terms.and(errno, exists));
            }
            self.reach.scope(mode).add_all(core, &scope, Term::TRUE);
            if mode == Mode::Read {
                read = scope;
            } else {
                let may_free = self.may_have(Effects::FREE);
                self.reach.freed.add_all(self.caller.core, &frees, may_free);
            }
            if self.is_audited {
                self.audit_otherwise(kind, mode, &tagged);
                if mode == Mode::Write && self.site.promised.effects.contains(Effects::FREE) {
                    self.audit_otherwise(kind & Effects::OTHER, Mode::Free, &tagged);
                }
            }
        }
        read
    }

    fn audit_otherwise(&mut self, kind: Effects, mode: Mode, tagged: &[(Pointer, Term)]) {
        let effects = self.site.promised.effects & kind;
        if !effects.intersects(Effects::OTHER | Effects::ERRNO) {
            return;
        }
        let Caller { core, memory, .. } = self.caller;
        let (errno, has_errno) = memory.errno(core);
        let mut accesses = Vec::new();
        if effects.intersects(Effects::ERRNO) {
            accesses.push((errno, has_errno, Effects::ERRNO));
        }
        if effects.intersects(Effects::OTHER) {
            let any =
                self.response.answer(core, format!("block{}", kind.bits()), Sort::bits(BLOCK_BITS));
            let block = core.foreign_block(any);
            let is_errno = core.is_same_block(block, errno.block);
            let is_errno = core.terms.and(is_errno, has_errno);
            let start = Pointer { block, ..core.block_pointer(AddressSpace(0), 0) };
            accesses.push((start, core.terms.not(is_errno), Effects::OTHER));
            accesses
                .extend(tagged.iter().map(|&(start, is_known)| (start, is_known, Effects::OTHER)));
        }
        for (start, condition, location) in accesses {
            let Caller { core, memory, .. } = self.caller;
            let (effect, sort) = (kind & location, core.terms.sort(start.offset));
            let question = format!("at{}.{}.{}", effect.bits(), mode as u8, start.space.0);
            let is_tagged = !core.terms.is_int(start.tag, 0);
            let offset = match is_tagged {
                true => self.response.answer_about(
                    core,
                    &format!("{question}.tagged"),
                    &[start.tag, start.block],
                    sort,
                ),
                false => self.response.answer(core, question, sort),
            };
            let byte = Pointer { offset, ..start };
            let parts = [
                condition,
                self.response.has(core, effect),
                if mode == Mode::Free {
                    self.response.has(core, Effects::FREE)
                } else {
                    Term::TRUE
                },
                memory.is_accessible(core, byte, mode),
            ];
            let happens = core.terms.all(parts);
            if is_tagged {
                core.approximate_if(
                    happens,
                    "what becomes of a parameter that escapes is not modelled",
                );
            }
            self.audit(byte, mode, happens);
        }
    }

    /// `initializes`: the callee cannot see the old bytes through that argument, and replaces them.
    /// So unless it can see them in another way, or may unwind first, they may as well be zero.
    fn initialize(
        &mut self,
        read_through: &[(&Argument, Term)],
        otherwise: Scope,
        throws_at_once: Term,
    ) -> Encoded<()> {
        let Caller { core, memory, calls } = self.caller;
        for &(index, start, bytes) in &self.site.initialized {
            let Some((argument, _)) = read_through.iter().find(|it| it.0.index == index) else {
                continue;
            };
            let (block, mut others) = (argument.pointer.block, otherwise.clone());
            for (other, reads) in read_through.iter().filter(|it| it.0.index != index) {
                others.add(other.pointer.block, *reads);
            }
            let cannot_unwind =
                core.terms.bool(!self.site.declared.effects.contains(Effects::UNWIND));
            // The stack ends with the unwinding, unless that is caught.
            let is_unobserved = match calls.unwinding(core.side).pad {
                Some(_)
                    if cannot_unwind == Term::FALSE
                        && self.site.declared.effects.contains(Effects::RETURN) =>
                {
                    let unwinds = self.response.has(core, Effects::UNWIND);
                    core.terms.not(unwinds)
                }
                Some(_) => Term::FALSE,
                None => memory.is_on_stack(core, block),
            };
            let may_write = core.terms.bool(self.site.uses(index)[1].contains(PointerUses::WRITE));
            let parts =
                [argument.is_usable, may_write, core.terms.or(cannot_unwind, is_unobserved)];
            // Of a `byval` argument it initializes the copy, which nobody else sees.
            let is_copy = self.site.copied.contains(&index);
            let applies = if is_copy { Term::TRUE } else { core.terms.all(parts) };
            let is_seen = others.contains(core, block);
            let is_dead = core.terms.and_not(applies, is_seen);
            let is_exact = core.terms.or(is_dead, throws_at_once);
            let is_loose = core.terms.not(is_exact);
            core.approximate_if(is_loose, "`initializes` is not modelled here");
            let (to, zero) =
                (core.advance(argument.pointer, start as u64), core.zero(&Type::Int(8))?);
            let size = core.terms.int_like(to.offset, bytes.into());
            // The callee must write there before it returns.
            let ends = [to, core.advance(to, bytes - 1)];
            let ends = ends.map(|byte| memory.is_accessible(core, byte, Mode::Write));
            let can_write = core.terms.all(ends.into_iter().chain([argument.is_usable]));
            let mut faults = core.split_undef(&self.site.arguments[index]).1;
            faults.push(core.terms.not(can_write));
            let cannot_write = core.terms.any(faults);
            let cannot_write = core.terms.and_not(cannot_write, throws_at_once);
            core.approximate_if(cannot_write, "`initializes` is not modelled here");
            core.only_if(is_dead, |core| memory.overwrite(core, (to, size), &zero))?;
        }
        Ok(())
    }

    fn finish(mut self) -> Reach {
        let Caller { core, memory, .. } = self.caller;
        let escaped = memory.known_to_others(core.side);
        self.reach.known.locals.add_all(core, &escaped.locals, Term::TRUE);
        self.reach.known.tagged.extend(&escaped.tagged);
        let accessible = self.reach.read.union(core, &self.reach.written);
        self.reach.sees_stack = memory.without_stack(core, &accessible).1;
        if self.site.is_tail && self.reach.sees_stack != Term::FALSE {
            for scope in [&mut self.reach.read, &mut self.reach.written, &mut self.reach.freed] {
                *scope = memory.without_stack(core, scope).0;
            }
            let uses_stack = self.response.says(core, "stack");
            let uses_stack = core.terms.and(self.reach.sees_stack, uses_stack);
            self.breaks_promise_if(uses_stack);
        }
        let reason = "the callee does what the attributes of the call rule out";
        self.caller.core.undefined_if(self.reach.breaks_promise, reason);
        self.reach
    }
}
