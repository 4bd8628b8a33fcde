//! Memory: blocks, their contents, and the instructions that use them.
//!
//! Each side keeps a log of guarded writes, and a read walks the log backward to the initial
//! contents, which are unknown functions. So no array is needed, and paths need no merging.

mod access;
mod address;
mod block;
mod bulk;
mod cell;
mod compare;
mod contract;
mod escape;
mod global;
mod instruction;
mod log;
mod masked;

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use access::Mode;
pub(super) use block::{Allocation, Storage};
pub(super) use cell::Grain;
pub(super) use contract::{Contract, ParameterRules};
pub(super) use escape::Scope;
pub(super) use global::{fixed_contents, is_replaceable};
pub(super) use log::Havoc;

use super::{Machine, Origin, Side};
use crate::ir::{AddressSpace, Diagnostic, TypeVar};
use crate::term::{Sort, Term};

#[derive(Debug, Default)]
pub struct Memory {
    pub(super) grain: Grain,
    /// Whether either side has looked at an address.
    pub(super) addresses_matter: bool,
    /// What sets the executing `alloca` apart, where the caller knows.
    pub(super) next_allocation: Option<Allocation>,
    /// Fingerprints of what the executing access claims about aliasing, such as `!tbaa`.
    pub(super) alias_claims: Vec<u64>,
    /// The blocks that the function's parameters point to.
    pub(super) arguments: Scope,
    /// The blocks that an attribute or metadata of the source has called dereferenceable.
    pub(super) dereferenceable: Scope,
    /// Whether a modelled call that is marked `tail` is executing.
    is_in_tail_call: bool,
    /// Whether memory from outside, and the result of a call, may be undef.
    pub(super) outside_may_be_undef: bool,
    pub(super) type_sizes: FxHashMap<TypeVar, Term>,
    pub(super) switches: FxHashMap<&'static str, Term>,
    pub(super) slices: FxHashMap<Term, Term>,
    /// Globals and functions; the first is block 1. A function that is only called has no object.
    globals: IndexMap<Arc<str>, Option<Rc<block::Object>>>,
    /// The blocks that either side has allocated.
    locals: Vec<(Allocation, Rc<block::Object>)>,
    /// The one address space that is accessed.
    space: Option<AddressSpace>,
    frames: [Frame; 2],
    placements: Vec<address::Placement>,
    /// The globals and functions whose addresses are not significant.
    unnamed: FxHashSet<u32>,
    /// The bases that are known not to be null and not to wrap.
    valid_bases: FxHashSet<Term>,
    /// Whether the source has put its unobserved allocations where no other pointer points.
    avoids_others: Option<Term>,
    joins: FxHashMap<(Term, Term), Term>,
}

/// What one side has done to memory.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub contract: Contract,
    /// Whether a pointer may be based on a parameter without having its tag.
    has_lost_tags: bool,
    /// Whether an integer may hold the address of a local block.
    has_exposed_locals: bool,
    objects: Vec<Rc<block::Object>>,
    log: Vec<Rc<log::Write>>,
    accesses: Vec<access::Access>,
    /// The blocks whose provenance a `ptrtoint` has exposed.
    exposed: Vec<Term>,
}

impl Frame {
    pub fn has_locals(&self) -> bool {
        !self.objects.is_empty()
    }
}

impl Machine {
    pub(super) fn frame(&mut self) -> &mut Frame {
        &mut self.memory.frames[self.side as usize]
    }

    pub(super) fn frame_of(&self, side: Side) -> &Frame {
        &self.memory.frames[side as usize]
    }

    /// How much the executing side has written: a moment in its log.
    pub(super) fn moment(&self) -> usize {
        self.frame_of(self.side).log.len()
    }

    /// No counterexample may have `condition` hold, whichever instructions run.
    pub(super) fn doubt(&mut self, condition: Term, reason: &str) {
        if condition != Term::FALSE {
            self.approximations.push((condition, Diagnostic::new(self.span, reason)));
        }
    }

    /// Does `work` as if the current instruction ran only where `condition` holds.
    pub(super) fn only_if<T>(
        &mut self,
        condition: Term,
        work: impl FnOnce(&mut Machine) -> T,
    ) -> T {
        let outer = self.run().reached;
        self.run().reached = self.terms.and(outer, condition);
        let result = work(self);
        self.run().reached = outer;
        result
    }

    /// Does `work`, whose accesses are those of a callee.
    pub(super) fn as_call<T>(&mut self, is_tail: bool, work: impl FnOnce(&mut Machine) -> T) -> T {
        self.memory.is_in_tail_call = is_tail;
        let result = work(self);
        self.memory.is_in_tail_call = false;
        result
    }

    /// Drops the assumption that nothing from outside is undef.
    pub fn allow_undef_from_outside(&mut self) {
        self.memory.outside_may_be_undef = true;
    }

    /// Bits from outside, which are an unknown function of `cause`. They may be undef if there is a
    /// list of `reads` to add to.
    pub(super) fn outside_bits(
        &mut self,
        name: &str,
        cause: &[Term],
        width: u32,
        reads: Option<&mut impl Extend<Term>>,
    ) -> Term {
        let bits = self.unknown(name, cause, Sort::bits(width));
        let Some(reads) = reads else { return bits };
        let is_undef = self.unknown(&format!("{name}.undef"), cause, Sort::Bool);
        let read = self.choice(Origin::Undef, Sort::bits(width));
        reads.extend([read]);
        self.terms.ite(is_undef, read, bits)
    }
}
