//! Sets of blocks, and the pointers that other code has.

use crate::ir::AddressSpace;
use crate::semantics::{Core, Pointer};
use crate::term::Term;

/// A set of blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// When it holds every block that is not local.
    pub outside: Term,
    /// Further blocks, each with the condition that it belongs.
    pub blocks: Vec<(Term, Term)>,
}

impl Default for Scope {
    fn default() -> Scope {
        Scope { outside: Term::FALSE, blocks: Vec::new() }
    }
}

impl Scope {
    pub fn outside() -> Scope {
        Scope { outside: Term::TRUE, blocks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Scope::default()
    }

    pub fn add(&mut self, block: Term, condition: Term) {
        if condition != Term::FALSE && !self.blocks.contains(&(block, condition)) {
            self.blocks.push((block, condition));
        }
    }

    /// Adds the blocks of another scope, where `condition` holds.
    pub fn add_all(&mut self, core: &mut Core, other: &Scope, condition: Term) {
        let outside = core.terms.and(other.outside, condition);
        self.outside = core.terms.or(self.outside, outside);
        for &(block, belongs) in &other.blocks {
            self.add(block, core.terms.and(belongs, condition));
        }
        if self.outside == Term::TRUE {
            self.blocks.retain(|&(block, _)| core.is_local(block) != Term::FALSE);
        }
    }

    pub fn union(&self, core: &mut Core, other: &Scope) -> Scope {
        let mut both = self.clone();
        both.add_all(core, other, Term::TRUE);
        both
    }

    pub fn contains(&self, core: &mut Core, block: Term) -> Term {
        let mut is_in = Term::FALSE;
        if self.outside != Term::FALSE {
            let is_local = core.is_local(block);
            is_in = core.terms.and_not(self.outside, is_local);
        }
        for &(member, belongs) in &self.blocks {
            if is_in != Term::TRUE {
                let is_it = core.is_same_block(block, member);
                let is_it = core.terms.and(belongs, is_it);
                is_in = core.terms.or(is_in, is_it);
            }
        }
        is_in
    }
}

/// What of the function's own some other code can make pointers from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    pub locals: Scope,
    /// Pointers that are based on a parameter with a tag, each with the condition that it is known.
    pub tagged: Vec<(Pointer, Term)>,
}

impl Known {
    pub fn add(&mut self, core: &mut Core, pointer: Pointer, condition: Term) {
        if core.is_local(pointer.block) != Term::FALSE {
            self.locals.add(pointer.block, condition);
        }
        self.add_tag(core, pointer, condition);
    }

    pub fn add_tag(&mut self, core: &mut Core, pointer: Pointer, condition: Term) {
        let start =
            (Pointer { offset: core.terms.int_like(pointer.offset, 0), ..pointer }, condition);
        let is_tagged = condition != Term::FALSE && !core.terms.is_int(pointer.tag, 0);
        if is_tagged && !self.tagged.contains(&start) {
            self.tagged.push(start);
        }
    }

    /// Any bits as a pointer that such code may make.
    pub fn pointer(&self, core: &mut Core, space: AddressSpace, any: Term) -> Term {
        let any = core.unpack(space, any);
        let block = self.block(core, any.block);
        let tag = self.tag(core, any.tag, block);
        core.pack(Pointer { tag, block, ..any })
    }

    pub(super) fn block(&self, core: &mut Core, any: Term) -> Term {
        let (is_local, is_known) = (core.is_local(any), self.locals.contains(core, any));
        let (is_ours, foreign) = (core.terms.and(is_local, is_known), core.foreign_block(any));
        core.terms.ite(is_ours, any, foreign)
    }

    /// Any tag that a pointer to this block may have.
    pub(super) fn tag(&self, core: &mut Core, any: Term, block: Term) -> Term {
        let mut is_known = Term::FALSE;
        for &(known, condition) in &self.tagged {
            let parts =
                [condition, core.terms.eq(any, known.tag), core.is_same_block(block, known.block)];
            let is_it = core.terms.all(parts);
            is_known = core.terms.or(is_known, is_it);
        }
        let none = core.terms.int_like(any, 0);
        core.terms.ite(is_known, any, none)
    }
}
