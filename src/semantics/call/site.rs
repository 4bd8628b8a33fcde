//! One call: who is called, with what, and what is promised of it.

use super::liberties::Liberties;
use crate::ir::{Attribute, Effects, Holder, PointerUses, Span, Type};
use crate::semantics::Value;
use crate::semantics::signature::Signature;
use crate::term::Term;

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub span: Span,
    /// The callee's block; absent for an indirect call.
    pub number: Option<u32>,
    /// Tells callees apart.
    pub key: Term,
    pub signature: Signature,
    /// A `byval` argument points to its copy.
    pub arguments: Vec<Value>,
    /// What is true of the callee.
    pub declared: Liberties,
    /// What the call's attributes leave of that. Anything more is undefined behaviour.
    pub promised: Liberties,
    /// What each list of attributes allows by itself.
    pub by_each_list: Vec<Liberties>,
    /// The positions of the `byval` arguments.
    pub copied: Vec<usize>,
    /// The position of each argument with `initializes`, and the start and length of a range.
    pub initialized: Vec<(usize, i64, u64)>,
    /// The attributes that the model uses without a check, and that only this call states.
    pub trusted: Vec<(Holder, Attribute)>,
    pub is_tail: bool,
    pub is_convergent: bool,
    /// Whether it is assembly that is marked `sideeffect`.
    pub is_volatile: bool,
    /// Whether its result is `noalias`.
    pub is_fresh: bool,
    /// Whether the callee is marked `mustprogress`.
    pub must_progress: bool,
}

impl Site {
    /// Whether its result may be a pointer that it was given.
    pub fn returns_pointer(&self) -> bool {
        matches!(self.signature.result.scalar(), Type::Ptr(_)) && !self.is_fresh
    }

    /// Whether this way to capture is to keep a pointer, which it can store only through its arguments.
    pub fn keeps_only_in_arguments(&self, way: PointerUses) -> bool {
        PointerUses::PROVENANCE.contains(way)
            && self.promised.effects & Effects::WRITE == Effects::WRITE_ARGUMENTS
    }

    /// Whether only `captures(ret: ...)` allows this way to capture, and the result is no pointer.
    /// The Language Reference does not say that `ret` covers such a result.
    pub fn returns_only_as_data(
        &self,
        liberties: &Liberties,
        index: usize,
        way: PointerUses,
    ) -> bool {
        let is_kept_too = (liberties.uses[index] & PointerUses::KEEP).in_result().contains(way);
        PointerUses::RETURN.contains(way)
            && !is_kept_too
            && !self.signature.result.contains(&|ty| matches!(ty, Type::Ptr(_)))
    }

    /// Whether the call says that the callee leaves out an access to a `byval` copy that its
    /// declaration allows.
    pub fn limits_copy(&self, index: usize) -> bool {
        let [declared, promised] = [&self.declared, &self.promised]
            .map(|it| it.of_argument(index, &self.signature.result));
        (declared - promised).intersects(PointerUses::READ | PointerUses::WRITE)
    }

    /// `argmem: write` is no effect if there is no pointer to write through.
    pub fn forget_unusable_writes(&mut self) {
        for liberties in [&mut self.declared, &mut self.promised] {
            let can_write = self.arguments.iter().zip(&liberties.uses).enumerate().any(
                |(index, (value, uses))| {
                    matches!(value.ty.scalar(), Type::Ptr(_))
                        && uses.contains(PointerUses::WRITE)
                        && !self.copied.contains(&index)
                },
            );
            if !can_write {
                liberties.effects -= Effects::WRITE_ARGUMENTS;
            }
            if !liberties.effects.intersects(Effects::WRITE) {
                liberties.effects -= Effects::FREE;
            }
        }
    }

    /// What the callee may do with an argument: by its declaration, and by the call's promises.
    pub fn uses(&self, index: usize) -> [PointerUses; 2] {
        if self.copied.contains(&index) {
            return [PointerUses::READ; 2];
        }
        [&self.declared, &self.promised].map(|it| it.of_argument(index, &self.signature.result))
    }
}
