//! What a function promises of its accesses and of its pointer parameters.

use std::sync::Arc;

use super::{Mode, Storage};
use crate::semantics::call::{Conduct, Handling};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Machine, Side};
use crate::term::Term;

/// What the attributes of the executing function promise.
#[derive(Clone, Debug)]
pub struct Contract {
    pub conduct: Conduct,
    pub null_is_valid: bool,
    /// The attributes that turn off what is known of the C library.
    pub no_builtins: Vec<Arc<str>>,
    /// For each tag, from 1.
    pub parameters: Vec<ParameterRules>,
}

impl Default for Contract {
    fn default() -> Contract {
        Contract {
            conduct: Conduct::all(),
            null_is_valid: false,
            no_builtins: Vec::new(),
            parameters: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterRules {
    pub handling: Handling,
    pub noalias: bool,
    pub dead_on_return: bool,
    pub dead_on_unwind: bool,
}

impl Machine {
    /// Whether the pointer is based on a parameter whose rules pass the test.
    pub(in crate::semantics) fn is_based_on(
        &mut self,
        pointer: Pointer,
        test: impl Fn(&ParameterRules) -> bool,
    ) -> Term {
        let parameters = self.frame().contract.parameters.clone();
        let tags = parameters.iter().zip(1..).filter(|(rules, _)| test(rules));
        let cases: Vec<Term> = tags.map(|(_, tag)| self.terms.eq_int(pointer.tag, tag)).collect();
        self.terms.any(cases)
    }

    /// Others get to do this with the pointer, where `condition` holds.
    pub(in crate::semantics) fn capture(
        &mut self,
        pointer: Pointer,
        condition: Term,
        mut how: Handling,
    ) {
        if how.intersects(Handling::KEEP_PROVENANCE | Handling::RETURN_PROVENANCE) {
            how |= Handling::READ | Handling::WRITE;
            let is_tagged = self.is_based_on(pointer, |_| true);
            self.frame().has_lost_tags |= is_tagged != Term::FALSE;
        }
        self.take_liberties(pointer, condition, how);
        for (rules, tag) in self.frame().contract.parameters.clone().into_iter().zip(1..) {
            for liberty in (how - rules.handling).iter() {
                let is_it = self.terms.eq_int(pointer.tag, tag);
                let condition = self.terms.and(condition, is_it);
                let key = (format!("{liberty:?} {tag}"), Vec::new());
                self.suspect(condition, "what becomes of a parameter with attributes", key);
            }
        }
    }

    /// When an access through the pointer takes a liberty that the function's memory effects lack.
    /// `kind` is `Conduct::READ` or `Conduct::WRITE`.
    pub(in crate::semantics) fn exceeds_effects(
        &mut self,
        pointer: Pointer,
        kind: Conduct,
    ) -> Term {
        let lacking = kind - self.frame().contract.conduct;
        if lacking.is_empty() {
            return Term::FALSE;
        }
        let [as_argument, as_other] = [Conduct::ARGUMENTS, Conduct::OTHER]
            .map(|place| self.terms.bool(lacking.intersects(place)));
        let is_argument = self.is_based_on(pointer, |_| true);
        let forbidden = self.terms.ite(is_argument, as_argument, as_other);
        let is_exempt = self.is_object(pointer, |object| match object.storage {
            Storage::Argument => kind == Conduct::READ,
            storage => storage != Storage::Global,
        });
        let forbidden = self.terms.and_not(forbidden, is_exempt);
        if kind == Conduct::WRITE {
            return forbidden;
        }
        // Reading a constant is no effect, wherever the pointer comes from.
        let is_read_only = self.is_read_only(pointer);
        let is_excused = self.terms.and(forbidden, is_read_only);
        self.approximate_if(is_excused, "whether read-only memory is a constant is not modelled");
        self.terms.and_not(forbidden, is_read_only)
    }

    pub(super) fn check_contract(&mut self, pointer: Pointer, mode: Mode) {
        let (kind, liberty) = match mode.writes() {
            true => (Conduct::WRITE, Handling::WRITE),
            false => (Conduct::READ, Handling::READ),
        };
        let conduct = self.frame().contract.conduct;
        // Code that may write may read back what it wrote.
        let rereads = !mode.writes() && conduct.intersects(Conduct::WRITE);
        let allowed = conduct & kind;
        let may_be_errno =
            allowed.intersects(Conduct::ERRNO) && !allowed.intersects(Conduct::OTHER);
        let exceeds = self.exceeds_effects(pointer, kind);
        if rereads || may_be_errno || self.frame().has_lost_tags {
            let key = (format!("{kind:?} {:?}", conduct & Conduct::MEMORY), vec![pointer.block]);
            self.suspect(exceeds, "the function's `memory` attribute", key);
        } else {
            self.undefined_if(exceeds, "the function's memory effects forbid this access");
        }
        let forbidden = self
            .is_based_on(pointer, |rules| !rules.handling.intersects(liberty | Handling::WRITE));
        self.undefined_if(forbidden, "the parameter's attributes forbid this access");
        if !mode.writes() {
            let is_write_only = self.is_based_on(pointer, |rules| {
                rules.handling & (Handling::READ | Handling::WRITE) == Handling::WRITE
            });
            self.suspect(is_write_only, "`writeonly`", ("writeonly".into(), vec![pointer.tag]));
        }
    }

    /// The function takes these liberties with a pointer, where `condition` holds. The target may
    /// have given them up, or have made a promise that only the pointer's tag lets us check.
    pub(in crate::semantics) fn take_liberties(
        &mut self,
        pointer: Pointer,
        condition: Term,
        liberties: Handling,
    ) {
        if self.side == Side::Source {
            return;
        }
        let [source, target] =
            [Side::Source, Side::Target].map(|side| self.frame_of(side).contract.clone());
        let spares_arguments = [Conduct::READ, Conduct::WRITE].into_iter().any(|kind| {
            (kind & (source.conduct - target.conduct)).intersects(Conduct::ARGUMENTS)
                && (kind & target.conduct).intersects(Conduct::OTHER)
        });
        // The function's own `ret` gives a pointer away without a write, and ends its promises.
        let is_kept = liberties.contains(Handling::WRITE)
            && liberties.intersects(Handling::KEEP_PROVENANCE | Handling::RETURN_PROVENANCE);
        for ((old, new), tag) in source.parameters.iter().zip(&target.parameters).zip(1..) {
            let is_dead = new.dead_on_return && !old.dead_on_return
                || new.dead_on_unwind && !old.dead_on_unwind;
            let name = if (old.handling - new.handling).intersects(liberties & Handling::CAPTURE) {
                "a new `captures`"
            } else if is_dead && liberties.contains(Handling::WRITE) {
                "a new `dead_on_return` or `dead_on_unwind` on a parameter that others write through"
            } else if is_kept && (new.noalias && !old.noalias || spares_arguments) {
                "a new promise about a parameter that is captured"
            } else {
                continue;
            };
            let is_it = self.terms.eq_int(pointer.tag, tag);
            let condition = self.terms.and(condition, is_it);
            self.claim_by_name(condition, name);
        }
    }
}
