//! What other code can reach of the function's own blocks, and of its parameters.

use super::Memory;
use super::cell::Form;
use super::log::{Change, Content, Store};
use super::scope::{Known, Scope};
use crate::ir::PointerUses;
use crate::semantics::{Core, Pointer, Side};
use crate::term::Term;

/// What one side has given away so far.
#[derive(Debug, Default)]
pub(super) struct Escapes {
    /// What other code may hold pointers to.
    pub known: Known,
    /// The local blocks that it may also write.
    writable: Scope,
    /// Whether an integer may hold the address of a local block.
    pub has_exposed_locals: bool,
    /// The blocks whose provenance a `ptrtoint` has exposed.
    pub exposed: Scope,
    /// The blocks whose addresses may make a difference, each with the condition of that.
    pub observed: Vec<(Pointer, Term)>,
}

/// A pointer that has been stored in a block.
pub(super) struct Link {
    pub guard: Term,
    holder: Term,
    pub pointer: Pointer,
}

impl Memory {
    /// Other code gets these parts of the pointer to keep.
    pub(in crate::semantics) fn give_away(
        &mut self,
        core: &mut Core,
        pointer: Pointer,
        parts: PointerUses,
    ) {
        let reached = core.run().reached;
        let is_local = core.is_local(pointer.block) != Term::FALSE;
        self.observe(core, pointer, parts);
        let escapes = &mut self.frame_mut(core).escapes;
        if parts.intersects(PointerUses::PROVENANCE) {
            escapes.known.add(core, pointer, reached);
        }
        if is_local && parts.contains(PointerUses::KEEP_FOR_WRITING) {
            escapes.writable.add(pointer.block, reached);
        }
    }

    /// Notes that the address of the pointer's block may be looked at, if that is among the parts.
    pub(in crate::semantics) fn observe(
        &mut self,
        core: &mut Core,
        pointer: Pointer,
        parts: PointerUses,
    ) {
        let reached = core.run().reached;
        if parts.intersects(PointerUses::KEEP_ADDRESS | PointerUses::RETURN_ADDRESS) {
            let observed = &mut self.frame_mut(core).escapes.observed;
            match observed.iter_mut().find(|(known, _)| known.block == pointer.block) {
                Some((_, condition)) => *condition = core.terms.or(*condition, reached),
                None => observed.push((pointer, reached)),
            }
        }
    }

    /// The function looks at the pointer's address, or also makes an integer of its provenance.
    pub(super) fn inspect(&mut self, core: &mut Core, pointer: Pointer, parts: PointerUses) {
        self.check_capture(core, pointer, parts);
        self.observe(core, pointer, parts);
        if parts.intersects(PointerUses::PROVENANCE) {
            let reached = core.run().reached;
            self.expose_block(core, pointer.block);
            let escapes = &mut self.frame_mut(core).escapes;
            escapes.exposed.add(pointer.block, Term::TRUE);
            escapes.known.add_tag(core, pointer, reached);
        }
    }

    pub(super) fn expose_block(&mut self, core: &mut Core, block: Term) {
        let is_ours = core.is_local(block) != Term::FALSE && self.has_locals(core.side);
        self.frame_mut(core).escapes.has_exposed_locals |= is_ours;
    }

    /// The function stores a pointer. That may capture it, unless only the function knows the holder.
    pub(super) fn publish(&mut self, core: &mut Core, stored: Pointer, holder: Pointer) {
        let is_private = self.is_object(core, holder.block, |object| {
            self.locals.iter().any(|(it, own)| own.number == object.number && !it.escapes)
        });
        let is_public = core.terms.not(is_private);
        core.only_if(is_public, |core| {
            let reached = core.run().reached;
            self.check_capture(core, stored, PointerUses::KEEP);
            self.observe(core, stored, PointerUses::KEEP);
            self.frame_mut(core).escapes.known.add_tag(core, stored, reached);
        });
    }

    /// The function returns the pointer.
    pub(in crate::semantics) fn hand_back(&mut self, core: &mut Core, pointer: Pointer) {
        self.check_capture(core, pointer, PointerUses::RETURN);
        self.give_away(core, pointer, PointerUses::KEEP);
    }

    /// The function unwinds with the pointer.
    pub(in crate::semantics) fn throw(&mut self, core: &mut Core, pointer: Pointer) {
        self.check_capture(core, pointer, PointerUses::KEEP);
        self.give_away(core, pointer, PointerUses::KEEP);
    }

    /// What other code may hold pointers to, as of the last [`Memory::escape_through`].
    pub(in crate::semantics) fn known_to_others(&self, side: Side) -> &Known {
        &self.frame_of(side).escapes.known
    }

    /// The local blocks among those that it may write.
    pub(in crate::semantics) fn writable_by_others(&self, side: Side) -> &Scope {
        &self.frame_of(side).escapes.writable
    }

    /// The scope without what is on the function's stack, and whether it has any of that.
    pub(in crate::semantics) fn without_stack(
        &self,
        core: &mut Core,
        scope: &Scope,
    ) -> (Scope, Term) {
        let (mut rest, mut has_stack) = (Scope { blocks: Vec::new(), ..*scope }, Term::FALSE);
        for &(block, belongs) in &scope.blocks {
            let is_on_stack = self.is_on_stack(core, block);
            let is_seen = core.terms.and(belongs, is_on_stack);
            has_stack = core.terms.or(has_stack, is_seen);
            rest.add(block, core.terms.and_not(belongs, is_on_stack));
        }
        (rest, has_stack)
    }

    pub(super) fn stored_pointers(&self, core: &mut Core) -> Vec<Link> {
        let mut links = Vec::new();
        for write in &self.frame(core).log {
            let Change::Store(Store { to, content: Content::Pieces { pieces, .. }, .. }) =
                &write.change
            else {
                continue;
            };
            for piece in pieces.iter() {
                if let Form::Pointer(space, 0) = piece.form {
                    let pointer = core.unpack(space, piece.bits);
                    links.push(Link { guard: write.guard, holder: to.block, pointer });
                }
            }
        }
        links
    }

    /// The blocks whose contents have been copied.
    fn copied_blocks(&self, core: &Core) -> Scope {
        let copies = self.frame(core).log.iter().filter_map(|write| match &write.change {
            Change::Store(Store { content: Content::Copy(from), .. }) => {
                Some((from.block, write.guard))
            }
            _ => None,
        });
        Scope { outside: Term::FALSE, blocks: copies.collect() }
    }

    /// The local blocks whose pointers lie in `open` blocks, or in those again. A pointer counts as
    /// stored even after it is overwritten.
    fn linked_from(&self, core: &mut Core, open: &Scope) -> Scope {
        let mut links = self.stored_pointers(core);
        links.retain_mut(|link| {
            let is_local = core.is_local(link.pointer.block);
            link.guard = core.terms.and(link.guard, is_local);
            link.guard != Term::FALSE
        });
        let mut linked = Scope::default();
        for _ in 0..links.len().min(self.frame(core).objects.len()) {
            let mut next = Scope::default();
            for link in &links {
                let is_open = [open, &linked].map(|scope| scope.contains(core, link.holder));
                let is_open = core.terms.any(is_open);
                next.add(link.pointer.block, core.terms.and(link.guard, is_open));
            }
            if std::mem::replace(&mut linked, next) == linked {
                break;
            }
        }
        linked
    }

    /// Other code has a turn, and can read the blocks that it is `given`. Whatever it can find
    /// through memory or through an integer has escaped from now on.
    pub(in crate::semantics) fn escape_through(&mut self, core: &mut Core, given: &Scope) {
        if !self.has_locals(core.side) {
            return;
        }
        let frame = self.frame(core);
        let (known, writable) = (&frame.escapes.known.locals, &frame.escapes.writable);
        let mut open = Scope::outside();
        for scope in [known, given, &self.copied_blocks(core)] {
            open.add_all(core, scope, Term::TRUE);
        }
        let linked = self.linked_from(core, &open);
        let is_exposed = core.terms.bool(frame.escapes.has_exposed_locals);
        let mut scopes = [Scope::default(), Scope::default()];
        for (_, object) in &frame.objects {
            let block = core.block_pointer(object.space, object.number).block;
            let is_linked = linked.contains(core, block);
            let may_be_found = core.terms.or(is_linked, is_exposed);
            let was = [known, writable].map(|scope| scope.contains(core, block));
            let is_loose = core.terms.and_not(may_be_found, was[1]);
            core.approximate_if(is_loose, "an allocation that escapes indirectly is not modelled");
            for (scope, was) in scopes.iter_mut().zip(was) {
                scope.add(block, core.terms.or(was, may_be_found));
            }
        }
        let escapes = &mut self.frame_mut(core).escapes;
        [escapes.known.locals, escapes.writable] = scopes;
    }
}
