//! The pointers that a call hands over, and what the callee reaches with them.

use super::Caller;
use super::response::Response;
use super::site::Site;
use crate::semantics::Pointer;
use crate::semantics::memory::{Known, Mode, Scope};
use crate::semantics::promise::Promise;
use crate::term::Term;

/// The memory that a callee can reach.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    pub read: Scope,
    pub written: Scope,
    pub freed: Scope,
    /// What it can return or store pointers to.
    pub known: Known,
    /// Whether it can reach the caller's stack, or could if it were no tail call.
    pub sees_stack: Term,
    /// When it does what the call's attributes rule out.
    pub breaks_promise: Term,
    /// When the callee reads what is only to be written, and so finds poison.
    pub reads_poison: Term,
}

impl Default for Reach {
    fn default() -> Reach {
        let ([read, written, freed], known) = Default::default();
        Reach {
            read,
            written,
            freed,
            known,
            sees_stack: Term::FALSE,
            breaks_promise: Term::FALSE,
            reads_poison: Term::FALSE,
        }
    }
}

impl Reach {
    pub fn scope(&mut self, mode: Mode) -> &mut Scope {
        match mode {
            Mode::Free => &mut self.freed,
            Mode::Write => &mut self.written,
            _ => &mut self.read,
        }
    }
}

/// One pointer among the arguments.
#[derive(Clone)]
pub(super) struct Argument {
    pub index: usize,
    /// Tells it from the other lanes and members of the arguments.
    pub label: String,
    pub pointer: Pointer,
    /// It is not poison.
    pub is_usable: Term,
    /// A pointer in a struct or an array is no "pointer argument": to access memory through it
    /// counts as accessing other memory, and it has no attributes.
    pub is_member: bool,
}

/// The work on one call.
pub(super) struct Handover<'c, 'a> {
    pub caller: &'c mut Caller<'a>,
    pub site: &'c Site,
    pub response: &'c mut Response,
    pub reach: Reach,
    /// Whether a promise of the function needs to see the callee's accesses.
    pub is_audited: bool,
}

impl Handover<'_, '_> {
    /// "Reading the location prior to writing it results in a poison value" (Language Reference,
    /// `memory`).
    pub fn reads_poison_if(&mut self, condition: Term, promise: Promise) {
        self.reach.reads_poison = self.caller.core.terms.or(self.reach.reads_poison, condition);
        self.response.spoil_if(self.caller.core, condition, promise);
    }

    pub fn breaks_promise_if(&mut self, condition: Term) {
        self.reach.breaks_promise = self.caller.core.terms.or(self.reach.breaks_promise, condition);
    }
}
