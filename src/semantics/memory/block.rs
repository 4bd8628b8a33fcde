//! Blocks of memory. Globals and allocations are known objects; the size, place and state of any
//! other block are unknown functions of its number.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Memory;
use super::log::Content;
use crate::ir::{AddressSpace, Bits};
use crate::semantics::pointer::BLOCK_BITS;
use crate::semantics::{Core, Pointer, Side};
use crate::term::{Sort, Term};

pub(super) const FIRST_LOCAL: u32 = 1 << (BLOCK_BITS - 1);
/// `errno` is an `int`.
const ERRNO_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Global,
    /// A global that no other module can name, so that it may hold only what this one puts there.
    Internal,
    Constant,
    /// A constant or a function whose address is not significant, so that it may be merged.
    Unnamed,
    Stack,
    /// On the stack, and dead until `llvm.lifetime.start`.
    Scoped,
    /// The copy that a `byval` parameter points to.
    Argument,
    /// The copy that is made for a `byval` argument of a call.
    Passed,
    /// What `malloc` gives.
    Heap,
    /// What a `noalias` result points into.
    Returned,
}

impl Storage {
    /// Whether the function makes the block, and so finds it uninitialized and decides its address.
    pub(super) fn is_own(self) -> bool {
        matches!(self, Storage::Stack | Storage::Scoped | Storage::Heap)
    }

    pub(super) fn is_constant(self) -> bool {
        matches!(self, Storage::Constant | Storage::Unnamed)
    }

    pub(super) fn is_on_stack(self) -> bool {
        matches!(self, Storage::Stack | Storage::Scoped | Storage::Argument)
    }

    pub(super) fn is_allocated(self) -> bool {
        matches!(self, Storage::Heap | Storage::Returned)
    }
}

/// An allocation of the target is taken for the source's that has the same key, size and storage.
/// That is one of the placements that the source may choose.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub key: usize,
    pub storage: Storage,
    /// Whether its address or its contents may reach other code.
    pub escapes: bool,
    /// Whether a comparison may tie its address down: by order, or to a constant or another slot.
    pub is_pinned: bool,
}

impl Allocation {
    /// Such allocations correspond in the order in which they are made.
    pub fn in_order(storage: Storage) -> Allocation {
        Allocation { key: 0, storage, escapes: true, is_pinned: true }
    }
}

#[derive(Debug)]
pub(super) struct Object {
    pub number: u32,
    pub name: String,
    pub space: AddressSpace,
    pub storage: Storage,
    pub size: Term,
    pub alignment: u64,
    pub base: Term,
    /// For a constant: its contents, or nothing if they are too large or not modelled.
    pub initializer: OnceCell<Option<Content>>,
}

/// Flips a bit, so that the solvers' favourite value, zero, makes a valid base.
pub(super) fn away_from_zero(core: &mut Core, any: Term) -> Term {
    let width = core.terms.fixed_width(any).unwrap_or(1);
    let bit = core.terms.constant(Bits::single(width, width / 4));
    core.terms.xor(any, bit)
}

/// A number below half of the address space, for the size of a block.
pub(super) fn unknown_size(core: &mut Core, name: &str, space: AddressSpace, of: &[Term]) -> Term {
    let width = core.layout.index_width(space);
    let any = core.unknown(&format!("{name}.{}", space.0), of, Sort::bits(width));
    let half = core.terms.constant(Bits::signed_min(width).not());
    core.terms.and(any, half)
}

impl Object {
    pub fn new(
        core: &mut Core,
        (number, name): (u32, String),
        (space, storage): (AddressSpace, Storage),
        size: Term,
        alignment: u64,
    ) -> Rc<Object> {
        let width = core.layout.index_width(space);
        let zeros = alignment.trailing_zeros().min(width - 1);
        let any = core.terms.var(format!("base{number}"), Sort::bits(width - zeros));
        let mut base = away_from_zero(core, any);
        if zeros > 0 {
            let mut low = core.number(zeros, 0);
            // C aligns a block only for the objects that fit in it.
            for bits in (0..zeros).rev().filter(|_| storage == Storage::Heap) {
                let next = core.terms.int_like(size, 2 << bits);
                let is_smaller = core.terms.ult(size, next);
                let any = core.terms.var(format!("base{number}.low"), Sort::bits(zeros));
                let mask = core.number(zeros, u64::MAX << bits & ((1 << zeros) - 1));
                let loose = core.terms.and(any, mask);
                low = core.terms.ite(is_smaller, loose, low);
            }
            base = core.terms.concat(base, low);
        }
        let initializer = OnceCell::new();
        Rc::new(Object { number, name, space, storage, size, alignment, base, initializer })
    }
}

impl Memory {
    /// The objects of the executing side that a block may be, each with the condition that it is.
    pub(super) fn objects_of(&self, core: &mut Core, block: Term) -> Vec<(Term, &Rc<Object>)> {
        let locals = self.frame(core).objects.iter().map(|(_, object)| object);
        let mut objects = self.globals.values().flatten().chain(locals);
        if let Some(number) = core.terms.as_bits(block).and_then(Bits::to_u64) {
            let found = objects.find(|object| u64::from(object.number) == number);
            return found.map(|object| (Term::TRUE, object)).into_iter().collect();
        }
        let cases = objects.map(|object| {
            let number = core.number(BLOCK_BITS, object.number.into());
            (core.is_same_block(block, number), object)
        });
        cases.filter(|(is_it, _)| *is_it != Term::FALSE).collect()
    }

    /// A property of a block. Where `of_object` gives nothing, the object counts as unknown.
    pub(super) fn property(
        &self,
        core: &mut Core,
        block: Term,
        of_object: impl Fn(&mut Core, &Object) -> Option<Term>,
        of_unknown: impl FnOnce(&mut Core) -> Term,
    ) -> Term {
        let cases = self.objects_of(core, block).into_iter();
        let cases = cases.filter_map(|(is_it, object)| Some((is_it, of_object(core, object)?)));
        match cases.collect::<Vec<_>>()[..] {
            [(Term::TRUE, own)] => own,
            ref cases => {
                let unknown = of_unknown(core);
                cases.iter().fold(unknown, |other, &(is_it, own)| core.terms.ite(is_it, own, other))
            }
        }
    }

    /// Whether the block is a known object that passes the test.
    pub(super) fn is_object(
        &self,
        core: &mut Core,
        block: Term,
        test: impl Fn(&Object) -> bool,
    ) -> Term {
        self.property(core, block, |core, it| Some(core.terms.bool(test(it))), |_| Term::FALSE)
    }

    /// Through an `addrspacecast`, a block's size and offsets are unknown.
    pub fn block_size(&self, core: &mut Core, pointer: Pointer) -> Term {
        let of_object = |_: &mut Core, it: &Object| (it.space == pointer.space).then_some(it.size);
        self.property(core, pointer.block, of_object, |core| {
            let size = unknown_size(core, "size", pointer.space, &[pointer.block]);
            if pointer.space.0 != 0 || self.frame(core).contract.null_is_valid {
                return size;
            }
            let is_null = core.terms.eq_int(pointer.block, 0);
            let nothing = core.terms.int_like(size, 0);
            core.terms.ite(is_null, nothing, size)
        })
    }

    /// The end of a block is still in its bounds.
    pub(super) fn is_out_of_bounds(&self, core: &mut Core, pointer: Pointer) -> Term {
        let size = self.block_size(core, pointer);
        core.terms.ult(size, pointer.offset)
    }

    pub fn is_read_only(&self, core: &mut Core, block: Term) -> Term {
        self.property(
            core,
            block,
            |core, object| Some(core.terms.bool(object.storage.is_constant())),
            |core| core.unknown("read-only", &[block], Sort::Bool),
        )
    }

    /// Whether some function may free the block.
    pub(in crate::semantics) fn is_on_heap(&self, core: &mut Core, block: Term) -> Term {
        let of_object =
            |core: &mut Core, it: &Object| Some(core.terms.bool(it.storage.is_allocated()));
        self.property(core, block, of_object, |core| {
            let pinned = core.unknown("pinned", &[block], Sort::Bool);
            let is_read_only = core.unknown("read-only", &[block], Sort::Bool);
            let is_null = core.terms.eq_int(block, 0);
            let elsewhere = core.terms.any([pinned, is_read_only, is_null]);
            core.terms.not(elsewhere)
        })
    }

    /// Whether `free` may: it pairs only with the allocators of its own family.
    pub(super) fn is_from_malloc(&self, core: &mut Core, block: Term) -> Term {
        let is_ours = self.is_object(core, block, |object| object.storage == Storage::Heap);
        let is_other_family = core.unknown("other-family", &[block], Sort::Bool);
        let is_other_family = core.terms.and_not(is_other_family, is_ours);
        let is_on_heap = self.is_on_heap(core, block);
        core.terms.and_not(is_on_heap, is_other_family)
    }

    pub(in crate::semantics) fn is_on_stack(&self, core: &mut Core, block: Term) -> Term {
        self.is_object(core, block, |object| object.storage.is_on_stack())
    }

    pub(super) fn is_constant(&self, core: &mut Core, block: Term) -> Term {
        self.is_object(core, block, |object| object.storage.is_constant())
    }

    pub fn is_dead_at_entry(&self, core: &mut Core, block: Term) -> Term {
        self.property(
            core,
            block,
            |core, object| Some(core.terms.bool(object.storage == Storage::Scoped)),
            |core| core.unknown("dead", &[block], Sort::Bool),
        )
    }

    /// The block that is `errno`, which may be any small one from outside, and whether there is one.
    pub(in crate::semantics) fn errno(&self, core: &mut Core) -> (Pointer, Term) {
        let any = core.unknown("errno", &[], Sort::bits(BLOCK_BITS));
        let block = core.foreign_block(any);
        let start = Pointer { block, ..core.block_pointer(AddressSpace(0), 0) };
        let size = self.block_size(core, start);
        let most = core.terms.int_like(size, ERRNO_BYTES.into());
        let exists = core.terms.ule(size, most);
        let is_named = self.is_object(core, block, |_| true);
        let is_doubtful = core.terms.and(exists, is_named);
        core.doubt(is_doubtful, "whether a global is `errno` is not modelled");
        let is_on_heap = self.is_on_heap(core, block);
        let is_doubtful = core.terms.and(exists, is_on_heap);
        core.doubt(is_doubtful, "an `errno` on the heap is not modelled");
        (start, exists)
    }

    /// The name of a global or the kind of an allocation, for people.
    pub fn block_name(&self, number: u64) -> Option<&str> {
        let locals = self.locals.iter().map(|(_, object)| object);
        let mut objects = self.globals.values().flatten().chain(locals);
        objects.find(|object| u64::from(object.number) == number).map(|object| &*object.name)
    }

    pub fn has_block(&self, side: Side, number: u64) -> bool {
        let mut own = self.frame_of(side).objects.iter();
        number < u64::from(FIRST_LOCAL) || own.any(|(_, object)| u64::from(object.number) == number)
    }

    pub(in crate::semantics) fn has_heap_blocks(&self, side: Side) -> bool {
        self.frame_of(side).objects.iter().any(|(_, object)| object.storage.is_allocated())
    }
}
