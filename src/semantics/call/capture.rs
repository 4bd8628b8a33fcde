//! What an unknown callee captures of the pointers that it is given.

use super::Caller;
use super::handover::{Argument, Handover};
use crate::ir::{Effects, PointerUses};
use crate::semantics::Side;
use crate::semantics::memory::ParameterRules;
use crate::semantics::promise::Promise;
use crate::term::Term;

impl Handover<'_, '_> {
    /// Whether the callee captures one part of an argument in one way: for keeps or in its result.
    fn captures(&mut self, argument: &Argument, way: PointerUses) -> Term {
        if !self.site.uses(argument.index)[0].contains(way) {
            return Term::FALSE;
        }
        let core = &mut *self.caller.core;
        let happens =
            self.response.says(core, format!("captures{}.{}", argument.label, way.bits()));
        let happens = core.terms.and(argument.is_usable, happens);
        // Provenance needs a place to go, and null has none.
        let has_place = if PointerUses::PROVENANCE.contains(way) {
            self.site.promised.effects.intersects(Effects::WRITE)
        } else {
            !PointerUses::PROVENANCE.in_result().contains(way) || self.site.returns_pointer()
        };
        let mut lacks_place = core.terms.eq_int(argument.pointer.block, 0);
        if self.site.keeps_only_in_arguments(way) {
            let is_local = core.is_local(argument.pointer.block);
            lacks_place = core.terms.or(lacks_place, is_local);
        }
        let is_certain =
            has_place && !self.site.returns_only_as_data(&self.site.declared, argument.index, way);
        let is_doubtful = if is_certain { core.terms.and(happens, lacks_place) } else { happens };
        core.approximate_if(is_doubtful, "whether the callee can capture this is not modelled");
        happens
    }

    /// The ways of capturing a part that put it out of the function's sight. A result that is a
    /// pointer with the provenance stays in sight.
    fn ways_to_lose(&self, argument: &Argument, part: PointerUses) -> PointerUses {
        let may_return =
            self.site.uses(argument.index)[0].contains(PointerUses::RETURN_FOR_READING);
        if may_return && self.site.returns_pointer() { part } else { part | part.in_result() }
    }

    /// Ways in which the callee's other captures may tell of the address of the caller's parameter:
    /// by testing an offset of it for null, or by letting it decide which pointer is returned.
    fn may_tell_address(&mut self, argument: &Argument) -> Term {
        let nullness = PointerUses::KEEP_NULLNESS;
        let tests = [nullness, nullness.in_result()].map(|way| self.captures(argument, way));
        let decides = self.captures(argument, PointerUses::RETURN_ADDRESS);
        let Caller { core, memory, .. } = self.caller;
        let (tests, tells) =
            (core.terms.any(tests), memory.null_tells_address(core, argument.pointer));
        let tells = core.terms.and(tests, tells);
        let may_tell = core.terms.or(tells, decides);
        if self.site.returns_pointer() {
            self.caller
                .core
                .approximate_if(decides, "what a result tells of an address is not modelled");
        }
        may_tell
    }

    /// Holds what the callee captures against the `captures` of the call and of the caller.
    pub fn check_captures(&mut self, argument: &Argument) {
        let [possible, allowed] = self.site.uses(argument.index);
        // A capture that the callee lacks the effects for is checked with those.
        let promised = self.site.promised.uses[argument.index];
        for way in (possible & promised & PointerUses::CAPTURE).iter() {
            let is_as_data = |it| self.site.returns_only_as_data(it, argument.index, way);
            if is_as_data(&self.site.promised) && !is_as_data(&self.site.declared) {
                let happens = self.captures(argument, way);
                self.response.spoil_if(self.caller.core, happens, Promise::NotCaptured(way));
            } else if !allowed.contains(way) && self.caller.core.side == Side::Source {
                let happens = self.captures(argument, way);
                let reason = "what the effects of a call say of its captures is not modelled";
                self.caller.core.approximate_if(happens, reason);
            }
        }
        for way in ((possible - promised) & PointerUses::CAPTURE).iter() {
            let happens = self.captures(argument, way);
            self.breaks_promise_if(happens);
            // It may have broken the source's own `captures` too, which only `lasts` would show.
            let Caller { core, memory, .. } = self.caller;
            let is_limited = |rules: &ParameterRules| !rules.uses.contains(PointerUses::CAPTURE);
            let is_limited = memory.is_based_on(core, (Side::Source, argument.pointer), is_limited);
            let is_doubtful = core.terms.and(happens, is_limited);
            core.approximate_if(
                is_doubtful,
                "what `captures` says of a callee is not modelled here",
            );
        }
        for part in PointerUses::KEEP.iter() {
            let is_ruled_out =
                self.caller.memory.rules_out(self.caller.core, argument.pointer, part);
            if is_ruled_out == Term::FALSE {
                continue;
            }
            let ways = self.ways_to_lose(argument, part).iter();
            let mut happens = Vec::from_iter(ways.map(|way| self.captures(argument, way)));
            if part == PointerUses::KEEP_ADDRESS {
                happens.push(self.may_tell_address(argument));
            }
            let core = &mut *self.caller.core;
            // The caller's `captures` allows a copy that is gone by the time that the caller returns.
            let lasts =
                self.response.says(core, format!("lasts{}.{}", argument.label, part.bits()));
            let happens = core.terms.any(happens);
            let breaks = core.terms.all([is_ruled_out, happens, lasts]);
            core.undefined_if(breaks, "the callee captures a parameter, against its `captures`");
        }
    }

    /// Lets the callee have what it may capture.
    pub fn hand_over(&mut self, argument: &Argument) {
        let (pointer, allowed) = (argument.pointer, self.site.uses(argument.index)[1]);
        for part in PointerUses::KEEP.iter() {
            for way in ((part | part.in_result()) & allowed).iter() {
                let may_lack_place = self.site.keeps_only_in_arguments(way)
                    && self.caller.core.is_local(pointer.block) != Term::FALSE;
                let happens = match self.caller.calls.watched().1.contains(way) || may_lack_place {
                    true => self.captures(argument, way),
                    false => argument.is_usable,
                };
                let is_lost = self.ways_to_lose(argument, part).contains(way);
                let Caller { core, memory, .. } = self.caller;
                if way != part && PointerUses::PROVENANCE.contains(part) {
                    self.reach.known.add(core, pointer, happens);
                    if is_lost && !allowed.contains(part) {
                        let is_local = core.is_local(pointer.block);
                        core.approximate_if(
                            is_local,
                            "an allocation that escapes in an integer is not modelled",
                        );
                    }
                }
                if way == PointerUses::KEEP_FOR_READING
                    && !self.site.promised.effects.intersects(Effects::WRITE)
                {
                    let is_local = core.is_local(pointer.block);
                    core.approximate_if(
                        is_local,
                        "an allocation that escapes in an exception is not modelled",
                    );
                }
                core.only_if(happens, |core| match is_lost {
                    true => memory.give_away(core, pointer, part),
                    false => memory.observe(core, pointer, part),
                });
            }
        }
    }
}
