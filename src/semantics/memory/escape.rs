//! Which blocks other code can reach.

use super::block::Storage;
use super::cell::Form;
use super::log::{Change, Content, Store};
use crate::ir::AddressSpace;
use crate::semantics::Machine;
use crate::semantics::pointer::Pointer;
use crate::term::Term;

/// A set of blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Whether it holds every block that the function did not allocate.
    pub outside: bool,
    /// Further blocks, each with the condition that it belongs.
    pub blocks: Vec<(Term, Term)>,
}

/// A pointer that has been stored in a block.
pub(super) struct Link {
    pub guard: Term,
    holder: Term,
    pub pointer: Pointer,
}

impl Machine {
    pub(in crate::semantics) fn is_in_scope(&mut self, scope: &Scope, block: Term) -> Term {
        let mut is_in = Term::FALSE;
        if scope.outside {
            let is_local = self.is_local(block);
            is_in = self.terms.not(is_local);
        }
        for &(member, belongs) in &scope.blocks {
            if is_in != Term::TRUE {
                let is_it = self.is_same_block(block, member);
                let is_it = self.terms.and(belongs, is_it);
                is_in = self.terms.or(is_in, is_it);
            }
        }
        is_in
    }

    /// The start of each block that the executing side has allocated.
    fn local_blocks(&mut self) -> Vec<Pointer> {
        let objects = self.frame().objects.clone();
        objects.iter().map(|object| self.block_pointer(object.space, object.number)).collect()
    }

    /// The scope without what is on the function's stack, and whether it has any of that.
    pub(in crate::semantics) fn without_stack(&mut self, scope: &Scope) -> (Scope, Term) {
        let (mut rest, mut has_stack) = (scope.clone(), Term::FALSE);
        let mut stack = Scope::default();
        for local in self.local_blocks() {
            stack.blocks.push((local.block, self.is_on_stack(local)));
        }
        for (block, belongs) in &mut rest.blocks {
            let is_on_stack = self.is_in_scope(&stack, *block);
            let is_seen = self.terms.and(*belongs, is_on_stack);
            has_stack = self.terms.or(has_stack, is_seen);
            *belongs = self.terms.and_not(*belongs, is_on_stack);
        }
        rest.blocks.retain(|(_, belongs)| *belongs != Term::FALSE);
        (rest, has_stack)
    }

    pub(in crate::semantics) fn has_heap_blocks(&mut self) -> bool {
        let mut objects = self.frame().objects.iter();
        objects.any(|object| matches!(object.storage, Storage::Heap | Storage::Returned))
    }

    /// Any bits as a pointer from code that knows of these local blocks.
    pub(in crate::semantics) fn pointer_from_outside(
        &mut self,
        space: AddressSpace,
        any: Term,
        known: &Scope,
    ) -> Term {
        let foreign = self.foreign_pointer(space, any, 0);
        let (pointer, null) = (self.unpack(space, any), self.block_pointer(space, 0));
        let (is_local, is_known) =
            (self.is_local(pointer.block), self.is_in_scope(known, pointer.block));
        let is_ours = self.terms.and(is_local, is_known);
        let ours = self.pack(Pointer { tag: null.tag, ..pointer });
        self.terms.ite(is_ours, ours, foreign)
    }

    pub(super) fn stored_pointers(&mut self) -> Vec<Link> {
        let mut links = Vec::new();
        for write in self.frame().log.clone() {
            let Change::Store(Store { to, content: Content::Pieces { pieces, .. }, .. }) =
                &write.change
            else {
                continue;
            };
            for piece in pieces.iter() {
                if let Form::Pointer(space, 0) = piece.form {
                    let pointer = self.unpack(space, piece.bits);
                    links.push(Link { guard: write.guard, holder: to.block, pointer });
                }
            }
        }
        links
    }

    /// The blocks whose contents have been copied.
    fn copied_blocks(&mut self) -> Scope {
        let copies = self.frame().log.iter().filter_map(|write| match &write.change {
            Change::Store(Store { content: Content::Copy(from), .. }) => {
                Some((from.block, write.guard))
            }
            _ => None,
        });
        Scope { outside: false, blocks: copies.collect() }
    }

    /// The local blocks that others can reach, if they have `kept` some and can read those `given`.
    /// A pointer counts as stored even after it is overwritten.
    pub(in crate::semantics) fn reachable_locals(&mut self, kept: &Scope, given: &Scope) -> Scope {
        let locals = self.local_blocks();
        if locals.is_empty() {
            return Scope::default();
        }
        let (mut links, copied) = (self.stored_pointers(), self.copied_blocks());
        links.retain_mut(|link| {
            let is_local = self.is_local(link.pointer.block);
            link.guard = self.terms.and(link.guard, is_local);
            link.guard != Term::FALSE
        });
        let mut leaked = Scope { outside: true, blocks: Vec::new() };
        for _ in 0..links.len().min(locals.len()) {
            let mut next = Vec::new();
            for link in &links {
                let scopes = [&leaked, kept, given, &copied];
                let is_open = scopes.map(|scope| self.is_in_scope(scope, link.holder));
                let is_open = self.terms.any(is_open);
                next.push((link.pointer.block, self.terms.and(link.guard, is_open)));
            }
            next.retain(|(_, belongs)| *belongs != Term::FALSE);
            if std::mem::replace(&mut leaked.blocks, next) == leaked.blocks {
                break;
            }
        }
        let is_exposed = self.terms.bool(self.frame_of(self.side).has_exposed_locals);
        let mut reached = Scope::default();
        for local in locals {
            let [is_kept, is_leaked] =
                [kept, &leaked].map(|scope| self.is_in_scope(scope, local.block));
            let may_be_known = self.terms.or(is_leaked, is_exposed);
            let is_loose = self.terms.and_not(may_be_known, is_kept);
            self.approximate_if(is_loose, "an allocation that escapes indirectly is not modelled");
            reached.blocks.push((local.block, self.terms.or(is_kept, may_be_known)));
        }
        reached.blocks.retain(|(_, belongs)| *belongs != Term::FALSE);
        reached
    }
}
