//! When an access is undefined: by the state of its block, or by the accesses before it.

use crate::ir::{AddressSpace, Bits};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine};
use crate::term::Signedness::Unsigned;
use crate::term::{Arithmetic, Term, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    LoadData,
    LoadPointer,
    StoreData,
    StorePointer,
}

impl Mode {
    pub(super) fn writes(self) -> bool {
        matches!(self, Mode::StoreData | Mode::StorePointer)
    }
}

/// A number of bytes, which means nothing if it is too large for any block.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub bytes: Term,
    pub is_too_large: Term,
}

#[derive(Clone, Debug)]
pub(super) struct Access {
    guard: Term,
    pointer: Pointer,
    bytes: Term,
    mode: Mode,
    alias_claims: Vec<u64>,
}

impl Machine {
    /// A length or a count as an offset.
    pub(in crate::semantics) fn as_size(&mut self, space: AddressSpace, count: Term) -> Size {
        let bytes =
            self.terms.resize(Unsigned, count, Width::Fixed(self.layout.index_width(space)));
        let back = self.terms.resize(Unsigned, bytes, self.terms.width(count));
        let (is_cut, is_huge) = (self.terms.ne(back, count), self.terms.is_negative(bytes));
        Size { bytes, is_too_large: self.terms.or(is_cut, is_huge) }
    }

    pub(in crate::semantics) fn fixed_size(&mut self, space: AddressSpace, bytes: u64) -> Size {
        let count = self.terms.constant(Bits::new(64, bytes));
        self.as_size(space, count)
    }

    /// The size of `count` elements.
    pub(in crate::semantics) fn array_size(&mut self, count: Size, element: Size) -> Size {
        let overflows = self.terms.overflows(Arithmetic::Mul, Unsigned, count.bytes, element.bytes);
        let bytes = self.terms.mul(count.bytes, element.bytes);
        let causes =
            [count.is_too_large, element.is_too_large, overflows, self.terms.is_negative(bytes)];
        Size { bytes, is_too_large: self.terms.any(causes) }
    }

    /// Whether this many bytes from the pointer leave its block.
    pub(in crate::semantics) fn overruns(&mut self, pointer: Pointer, size: Size) -> Term {
        let end = Pointer { offset: self.terms.add(pointer.offset, size.bytes), ..pointer };
        let [first, last] = [pointer, end].map(|pointer| self.is_out_of_bounds(pointer));
        self.terms.any([size.is_too_large, first, last])
    }

    pub(crate) fn is_dead_now(&mut self, pointer: Pointer) -> Term {
        let reached = self.run().reached;
        self.is_dead(pointer, self.moment(), reached)
    }

    pub(in crate::semantics) fn check_access(
        &mut self,
        pointer: Pointer,
        size: Size,
        alignment: u64,
        mode: Mode,
    ) -> Encoded<()> {
        if *self.memory.space.get_or_insert(pointer.space) != pointer.space {
            return Err(self.unsupported("access to more than one address space"));
        }
        let overruns = self.overruns(pointer, size);
        self.undefined_if(overruns, "the access is out of bounds");
        let is_dead = self.is_dead_now(pointer);
        self.undefined_if(is_dead, "the block is dead");
        let is_misaligned = self.is_misaligned(pointer, alignment);
        self.undefined_if(is_misaligned, "the address is not aligned");
        if mode.writes() {
            let is_read_only = self.is_read_only(pointer);
            self.undefined_if(is_read_only, "the block is read-only");
        }
        if self.memory.is_in_tail_call {
            let is_on_stack = self.is_on_stack(pointer);
            self.undefined_if(is_on_stack, "a tail call accesses the caller's stack");
        }
        self.check_contract(pointer, mode);
        let (guard, alias_claims) = (self.run().reached, self.memory.alias_claims.clone());
        let access = Access { guard, pointer, bytes: size.bytes, mode, alias_claims };
        self.check_noalias(&access);
        self.check_claims(&access);
        self.check_punning(&access);
        self.frame().accesses.push(access);
        Ok(())
    }

    fn overlap(&mut self, old: &Access, new: &Access) -> Term {
        let same_block = self.is_same_block(old.pointer.block, new.pointer.block);
        if same_block == Term::FALSE {
            return Term::FALSE;
        }
        let [old_end, new_end] = [old, new].map(|it| self.terms.add(it.pointer.offset, it.bytes));
        let parts = [
            old.guard,
            same_block,
            self.terms.ult(old.pointer.offset, new_end),
            self.terms.ult(new.pointer.offset, old_end),
        ];
        self.terms.all(parts)
    }

    /// The earlier accesses that pass the test, if they or this one write.
    fn rivals(&mut self, new: &Access, test: impl Fn(&Access) -> bool) -> Vec<Access> {
        let earlier = self.frame().accesses.iter();
        earlier
            .filter(|old| (old.mode.writes() || new.mode.writes()) && test(old))
            .cloned()
            .collect()
    }

    fn check_noalias(&mut self, new: &Access) {
        let has_noalias = self.frame().contract.parameters.iter().any(|rules| rules.noalias);
        let mut conflict = Term::FALSE;
        for old in self.rivals(new, |old| has_noalias && old.pointer.tag != new.pointer.tag) {
            let exclusive =
                [&old, new].map(|it| self.is_based_on(it.pointer, |rules| rules.noalias));
            let parts = [
                self.terms.any(exclusive),
                self.terms.ne(old.pointer.tag, new.pointer.tag),
                self.overlap(&old, new),
            ];
            let conflicts = self.terms.all(parts);
            conflict = self.terms.or(conflict, conflicts);
        }
        if self.frame().has_lost_tags {
            let parameters = self.frame().contract.parameters.iter();
            let key =
                format!("noalias {:?}", Vec::from_iter(parameters.map(|rules| rules.noalias)));
            self.suspect(conflict, "`noalias`", (key, vec![new.pointer.block]));
        } else {
            self.undefined_if(
                conflict,
                "a `noalias` parameter's memory is accessed by other means",
            );
        }
    }

    /// Metadata about aliasing can only be wrong where accesses with different metadata overlap.
    fn check_claims(&mut self, new: &Access) {
        if new.alias_claims.is_empty() {
            return;
        }

        for claim in &new.alias_claims {
            let key = (
                format!("{claim} {}", new.mode.writes()),
                vec![new.pointer.block, new.pointer.offset],
            );
            self.claim(Term::TRUE, "metadata about aliasing", key);
        }
        let differs =
            |old: &Access| !old.alias_claims.is_empty() && old.alias_claims != new.alias_claims;
        for old in self.rivals(new, differs) {
            let overlap = self.overlap(&old, new);
            self.approximate_if(overlap, "metadata about aliasing is not modelled here");
        }
    }

    /// What unknown memory holds as a pointer is unrelated to what it holds as data.
    fn check_punning(&mut self, new: &Access) {
        let is_pun = |old: &&Access| {
            let modes = [old.mode, new.mode];
            modes.contains(&Mode::LoadPointer)
                && (modes.contains(&Mode::LoadData) || modes.contains(&Mode::StoreData))
        };
        let all = self.memory.frames.iter().flat_map(|frame| &frame.accesses);
        let puns: Vec<Access> = all.filter(is_pun).cloned().collect();
        let overlaps: Vec<Term> = puns.iter().map(|old| self.overlap(old, new)).collect();
        let overlaps = self.terms.any(overlaps);
        self.approximate_if(
            overlaps,
            "memory that is used as a pointer and as data is not modelled",
        );
    }
}
