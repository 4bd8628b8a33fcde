//! What a function promises of its own accesses and of its pointer parameters.

use super::Memory;
use super::block::Storage;
use crate::ir::{Effects, PointerUses};
use crate::semantics::promise::Promise;
use crate::semantics::{Core, Pointer, Side};
use crate::term::{Sort, Term};

/// What the attributes of the executing function promise.
#[derive(Clone, Debug)]
pub struct Contract {
    pub effects: Effects,
    pub null_is_valid: bool,
    /// For each tag, from 1.
    pub parameters: Vec<ParameterRules>,
}

impl Default for Contract {
    fn default() -> Contract {
        Contract { effects: Effects::all(), null_is_valid: false, parameters: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterRules {
    pub uses: PointerUses,
    pub noalias: bool,
    pub initializes: bool,
    pub dead_on_return: bool,
    pub dead_on_unwind: bool,
}

impl ParameterRules {
    /// Those of a parameter without attributes.
    pub const NONE: ParameterRules = ParameterRules {
        uses: PointerUses::all(),
        noalias: false,
        initializes: false,
        dead_on_return: false,
        dead_on_unwind: false,
    };
}

impl Contract {
    /// Whether any access could break it.
    pub fn limits_accesses(&self) -> bool {
        let limits = |rules: &ParameterRules| {
            ParameterRules { uses: rules.uses | PointerUses::CAPTURE, ..*rules }
                != ParameterRules::NONE
        };
        !self.effects.contains(Effects::MEMORY - Effects::UNADDRESSED)
            || self.parameters.iter().any(limits)
    }
}

impl Memory {
    pub(in crate::semantics) fn contract(&self, side: Side) -> &Contract {
        &self.frame_of(side).contract
    }

    pub(in crate::semantics) fn contract_mut(&mut self, side: Side) -> &mut Contract {
        &mut self.frames[side as usize].contract
    }

    /// Whether the pointer is based on a parameter whose rules, on this side, pass the test.
    pub(in crate::semantics) fn is_based_on(
        &self,
        core: &mut Core,
        (side, pointer): (Side, Pointer),
        test: impl Fn(&ParameterRules) -> bool,
    ) -> Term {
        let tags = self.contract(side).parameters.iter().zip(1..).filter(|(rules, _)| test(rules));
        let cases = Vec::from_iter(tags.map(|(_, tag)| core.terms.eq_int(pointer.tag, tag)));
        core.terms.any(cases)
    }

    /// Whether the pointer is based on a parameter whose attributes rule out one of these uses.
    pub(in crate::semantics) fn rules_out(
        &self,
        core: &mut Core,
        pointer: Pointer,
        uses: PointerUses,
    ) -> Term {
        self.is_based_on(core, (core.side, pointer), |rules| !rules.uses.contains(uses))
    }

    /// Whether the function's `memory` attribute lacks, at the pointer's location, all of `kinds`.
    fn lacks_effects(&self, core: &mut Core, pointer: Pointer, kinds: Effects) -> Term {
        let allowed = self.frame(core).contract.effects & kinds;
        let [as_argument, as_errno, mut lacks] =
            [Effects::ARGUMENTS, Effects::ERRNO, Effects::OTHER]
                .map(|location| core.terms.bool(!allowed.intersects(location)));
        if as_errno != lacks {
            let (errno, exists) = self.errno(core);
            let is_errno = core.is_same_block(pointer.block, errno.block);
            let is_errno = core.terms.and(is_errno, exists);
            lacks = core.terms.ite(is_errno, as_errno, lacks);
        }
        let is_argument = self.is_based_on(core, (core.side, pointer), |_| true);
        core.terms.ite(is_argument, as_argument, lacks)
    }

    /// `nofree` is about "a memory allocation which existed before the call".
    fn check_nofree(&self, core: &mut Core, block: Term) {
        if self.frame(core).contract.effects.contains(Effects::FREE) {
            return;
        }
        let is_argument = self.arguments.contains(core, block);
        let is_newer = core.unknown("newer", &[block], Sort::Bool);
        let is_newer = core.terms.and_not(is_newer, is_argument);
        core.approximate_if(is_newer, "the age of a block is not modelled");
        let is_local = core.is_local(block);
        let may_be_freed = core.terms.or(is_local, is_newer);
        let is_older = core.terms.not(may_be_freed);
        core.undefined_if(is_older, "the function has promised not to free memory");
    }

    /// Checks an access against the function's `memory` attribute and those of its parameters.
    /// Returns when it breaks one of them.
    pub(super) fn check_contract(
        &self,
        core: &mut Core,
        pointer: Pointer,
        uses: PointerUses,
    ) -> Term {
        let writes = uses != PointerUses::READ;
        let kind = if writes { Effects::WRITE } else { Effects::READ };
        let mut exceeds = self.lacks_effects(core, pointer, kind);
        if exceeds != Term::FALSE {
            // "It is always valid to read and write allocas, and to read global constants"
            // (Language Reference, `memory`). A `byval` copy belongs to the caller.
            let is_exempt = self.is_object(core, pointer.block, |object| match object.storage {
                Storage::Global | Storage::Internal => false,
                Storage::Argument => !writes,
                _ => true,
            });
            let is_copy = self.is_object(core, pointer.block, |it| it.storage == Storage::Argument);
            let reads_copy = core.terms.all([exceeds, is_copy, is_exempt]);
            core.promise_inexcusably(reads_copy, Promise::OwnCopy);
            let is_own_heap = self.is_object(core, pointer.block, |it| it.storage.is_allocated());
            let is_own_heap = core.terms.and(exceeds, is_own_heap);
            core.promise_without_doubt(is_own_heap, Promise::OwnHeap { writes }, &[]);
            exceeds = core.terms.and_not(exceeds, is_exempt);
        }
        let mut misuses = self.rules_out(core, pointer, uses);
        if !writes {
            exceeds = self.unless_constant(core, pointer.block, exceeds);
        }
        let may_break = core.terms.or(exceeds, misuses);
        if !writes && may_break != Term::FALSE {
            // What may be written may also be read, as long as nobody can tell.
            core.promise_inexcusably(may_break, Promise::UnobservedRead);
            let is_unwritable = self.lacks_effects(core, pointer, Effects::WRITE);
            exceeds = core.terms.and(exceeds, is_unwritable);
            let is_unwritable = self.rules_out(core, pointer, PointerUses::WRITE);
            misuses = core.terms.and(misuses, is_unwritable);
        }
        if uses.contains(PointerUses::FREE) {
            self.check_nofree(core, pointer.block);
        }
        core.undefined_if(exceeds, "the function's memory effects forbid this access");
        core.undefined_if(misuses, "the parameter's attributes forbid this access");
        may_break
    }

    /// When a read that `exceeds` a `memory` attribute breaks it: constants may always be read.
    pub(in crate::semantics) fn unless_constant(
        &self,
        core: &mut Core,
        block: Term,
        exceeds: Term,
    ) -> Term {
        if exceeds == Term::FALSE {
            return exceeds;
        }
        let is_read_only = self.is_read_only(core, block);
        let is_excused = core.terms.and(exceeds, is_read_only);
        core.approximate_if(is_excused, "whether read-only memory is a constant is not modelled");
        core.terms.and_not(exceeds, is_read_only)
    }

    /// The function itself does what may capture these parts of a pointer. Whether that is a capture
    /// depends on what becomes of the copy, so a target may not do it to a parameter whose
    /// `captures` rules it out, even where the source does.
    pub(super) fn check_capture(&self, core: &mut Core, pointer: Pointer, parts: PointerUses) {
        // Nothing follows from the source's look at an address.
        let parts = if core.side == Side::Source { parts - PointerUses::ADDRESS } else { parts };
        for part in parts.iter() {
            let is_ruled_out = self.rules_out(core, pointer, part);
            core.promise_inexcusably(is_ruled_out, Promise::NotCaptured(part));
        }
    }
}
