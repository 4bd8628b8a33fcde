//! Making and freeing blocks: `alloca`, `malloc`, `free`, `noalias` results and `byval` copies.

use super::Memory;
use super::access::{Manner, Mode, Size};
use super::block::{Allocation, FIRST_LOCAL, Object, Storage, unknown_size};
use super::log::{Change, Content, Havoc, Store};
use super::scope::{Known, Scope};
use crate::ir::{AddressSpace, Effects, Type};
use crate::semantics::promise::Promise;
use crate::semantics::{Core, Encoded, Origin, Pointer, Unmodelled, Value};
use crate::term::{Sort, Term, Width};

/// What `malloc` gives on most machines. A counterexample frees no block that has less, and a proof
/// relies only on a pointer's alignment.
const USUAL_HEAP_ALIGNMENT: u64 = 16;

/// No input of a rule points into a block that did not exist yet.
fn keep_inputs_outside(core: &mut Core) {
    for input in core.inputs.clone() {
        let Type::Ptr(space) = *input.ty.scalar() else { continue };
        for scalar in input.scalars {
            let block = core.unpack(space, scalar.bits).block;
            let is_local = core.is_local(block);
            let is_outside = core.terms.not(is_local);
            core.assumptions.push(is_outside);
        }
    }
}

fn or_null(core: &mut Core, pointer: Pointer, fails: Term) -> Term {
    let null = core.block_pointer(pointer.space, 0);
    let block = core.terms.ite(fails, null.block, pointer.block);
    let offset = core.terms.ite(fails, null.offset, pointer.offset);
    core.pack(Pointer { block, offset, ..pointer })
}

impl Memory {
    /// A new local block. `size` is less than half of the address space.
    fn allocate(
        &mut self,
        core: &mut Core,
        allocation: Allocation,
        (space, size, alignment): (AddressSpace, Term, u64),
    ) -> Encoded<Pointer> {
        let own = &self.frame(core).objects;
        let is_own = |object: &Object| own.iter().any(|(_, own)| own.number == object.number);
        // A copy for a callee is overwritten at each call, so one block serves them all.
        let is_shared = allocation.storage == Storage::Passed;
        let partner = self.locals.iter().find(|(other, object)| {
            (other.key, other.storage) == (allocation.key, allocation.storage)
                && (other.escapes, object.space, object.size) == (allocation.escapes, space, size)
                && object.alignment <= alignment
                && (is_shared || !is_own(object))
        });
        let object = match partner {
            Some((_, object)) if is_own(object) => {
                return Ok(core.block_pointer(space, object.number));
            }
            Some((_, object)) => object.clone(),
            None => {
                let count = self.locals.len() as u32;
                if count == FIRST_LOCAL {
                    return Err(core.too_large(format!("more than {FIRST_LOCAL} allocations")));
                }
                let name = match allocation.storage {
                    Storage::Heap | Storage::Returned => "a heap allocation",
                    Storage::Argument | Storage::Passed => "a byval argument",
                    _ => "an alloca",
                };
                let identity = (FIRST_LOCAL + count, name.to_owned());
                let object =
                    Object::new(core, identity, (space, allocation.storage), size, alignment);
                self.locals.push((allocation, object.clone()));
                object
            }
        };
        let (pointer, reached) = (core.block_pointer(space, object.number), core.run().reached);
        let is_stricter = object.alignment < alignment;
        self.frame_mut(core).objects.push((reached, object));
        if allocation.storage != Storage::Scoped {
            self.begin_life(core, pointer.block);
        }
        if is_stricter {
            let misaligned = self.is_misaligned(core, pointer, alignment);
            let aligned = core.terms.not(misaligned);
            core.assumptions.push(aligned);
        }
        Ok(pointer)
    }

    /// `allocation` is absent in a rule.
    pub(super) fn alloca(
        &mut self,
        core: &mut Core,
        (space, allocated, align): (AddressSpace, &Type, Option<u64>),
        count: Option<&Value>,
        allocation: Option<Allocation>,
    ) -> Encoded<Pointer> {
        if let Type::Var(_) = allocated {
            return Err(Unmodelled::NeedsFixedWidths);
        }
        let element = self.size_of(core, allocated, Width::Fixed(64))?;
        let mut size = Size::of(core, space, element);
        if let Some(count) = count {
            let count = core.defined_bits(count, "the count is undef or poison");
            size = Size::of(core, space, count).times(core, size);
        }
        core.undefined_if(size.is_too_large, "no stack is this large");
        let nothing = core.terms.int_like(size.bytes, 0);
        let bytes = core.terms.ite(size.is_too_large, nothing, size.bytes);
        let alignment = align.or(core.layout.preferred_alignment(allocated)).unwrap_or(1);
        let allocation = allocation.unwrap_or_else(|| {
            keep_inputs_outside(core);
            Allocation::in_order(Storage::Stack)
        });
        self.allocate(core, allocation, (space, bytes, alignment))
    }

    fn use_allocator(&self, core: &mut Core) {
        let is_forbidden = !self.frame(core).contract.effects.contains(Effects::HIDDEN);
        core.promise_without_doubt(core.terms.bool(is_forbidden), Promise::Allocator, &[]);
    }

    /// `malloc`, or `calloc` if it `is_cleared`. Where memory may run out, whether it fails is the
    /// executing side's choice. Elsewhere the source cannot fail its way out of a proof.
    pub(in crate::semantics) fn allocate_on_heap(
        &mut self,
        core: &mut Core,
        size: Size,
        is_cleared: bool,
    ) -> Encoded<Term> {
        let nothing = core.terms.int_like(size.bytes, 0);
        let bytes = core.terms.ite(size.is_too_large, nothing, size.bytes);
        let alignment = core.layout.abi_alignment(&Type::PTR).unwrap_or(1);
        let allocation = Allocation::in_order(Storage::Heap);
        let pointer = self.allocate(core, allocation, (AddressSpace(0), bytes, alignment))?;
        if is_cleared {
            let zero = core.zero(&Type::Int(8))?;
            let content = self.grain.fill(core, &zero);
            self.overwrite_block(core, pointer, content);
        }
        self.use_allocator(core);
        let is_scarce = core.switch("memory-may-run-out");
        let chosen = core.choice(Origin::Unspecified, Sort::Bool);
        let chosen = core.terms.and(is_scarce, chosen);
        let fails = core.terms.or(chosen, size.is_too_large);
        Ok(or_null(core, pointer, fails))
    }

    pub(in crate::semantics) fn free(&mut self, core: &mut Core, pointer: Pointer) {
        let is_null = self.is_null(core, pointer);
        let is_block = core.terms.not(is_null);
        core.only_if(is_block, |core| {
            let is_from_malloc = self.is_from_malloc(core, pointer.block);
            let faults = [
                core.terms.not(is_from_malloc),
                core.terms.ne_int(pointer.offset, 0),
                self.is_dead_now(core, pointer.block),
            ];
            let is_invalid = core.terms.any(faults);
            core.undefined_if(is_invalid, "the pointer is not to a live block from `malloc`");
            // To ask for the address of an allocation would be to look at it. So a block that
            // may be one is doubted whenever it is not.
            let is_doubtful = match core.is_local(pointer.block) {
                Term::FALSE => self.is_misaligned(core, pointer, USUAL_HEAP_ALIGNMENT),
                is_local => core.terms.not(is_local),
            };
            core.approximate_if(is_doubtful, "how `malloc` aligns a block is not modelled");
            self.use_allocator(core);
            let bytes = self.block_size(core, pointer);
            self.admit(core, (pointer, bytes), Mode::Free, Manner::default());
            self.set_alive(core, pointer, false);
        });
    }

    /// A `noalias` result: null, or a pointer into a block that nothing else points to. The block may
    /// hold pointers to itself and to what is `known`. All else is a function of `response`.
    pub(in crate::semantics) fn fresh_block(
        &mut self,
        core: &mut Core,
        space: AddressSpace,
        (response, epoch): (&[Term], Term),
        mut known: Known,
    ) -> Encoded<Term> {
        let size = unknown_size(core, "fresh-size", space, response);
        let start =
            self.allocate(core, Allocation::in_order(Storage::Returned), (space, size, 1))?;
        let mut own = Scope::default();
        own.add(start.block, Term::TRUE);
        known.locals.add(start.block, Term::TRUE);
        let (read, freed) = (own.clone(), Scope::default());
        self.record_havoc(
            core,
            Havoc { epoch, read, written: own, freed, known, leaves_undef: false },
        );
        // An allocator may keep a header before what it returns.
        let header = unknown_size(core, "fresh-header", space, response);
        let fits = core.terms.ule(header, size);
        let pointer = Pointer { offset: core.terms.ite(fits, header, start.offset), ..start };
        let is_at_end = core.terms.ule(size, pointer.offset);
        core.approximate_if(is_at_end, "an allocation of no bytes is not modelled");
        let fails = core.unknown("fails", response, Sort::Bool);
        Ok(or_null(core, pointer, fails))
    }

    /// The block that holds the `byval` value at `index` of a call or of the function itself.
    fn byval_block(
        &mut self,
        core: &mut Core,
        (storage, index): (Storage, usize),
        (space, ty, alignment): (AddressSpace, &Type, Option<u64>),
    ) -> Encoded<(Pointer, Size)> {
        let size = core.layout.alloc_size(ty).map(|bytes| Size::fixed(core, space, bytes));
        let size = size.filter(|size| size.is_too_large == Term::FALSE);
        let size = size.ok_or_else(|| core.unsupported(format!("the size of `{ty}`")))?;
        let alignment = alignment.or(core.layout.abi_alignment(ty)).unwrap_or(1);
        let allocation = Allocation { key: index, ..Allocation::in_order(storage) };
        Ok((self.allocate(core, allocation, (space, size.bytes, alignment))?, size))
    }

    /// The copy that the caller has made for a `byval` parameter. Its contents are unknown.
    pub(in crate::semantics) fn receive_copy(
        &mut self,
        core: &mut Core,
        (index, original): (usize, Pointer),
        (ty, alignment): (&Type, Option<u64>),
    ) -> Encoded<Pointer> {
        let shape = (original.space, ty, alignment);
        let (copy, _) = self.byval_block(core, (Storage::Argument, index), shape)?;
        Ok(Pointer { tag: original.tag, ..copy })
    }

    /// "A hidden copy of the pointee is made between the caller and the callee" (Language
    /// Reference, `byval`).
    pub(in crate::semantics) fn pass_copy(
        &mut self,
        core: &mut Core,
        (index, original): (usize, Pointer),
        (ty, alignment): (&Type, Option<u64>),
    ) -> Encoded<Pointer> {
        let shape = (original.space, ty, alignment);
        let (to, whole) = self.byval_block(core, (Storage::Passed, index), shape)?;
        let bytes = core.layout.store_size(ty).unwrap_or(0);
        let size = Size::fixed(core, to.space, bytes);
        if bytes > 0 {
            self.access(core, (original, size, 1), Mode::LoadData, Manner::default())?;
            let store =
                Store { to, size: whole.bytes, alignment: 1, content: Content::Copy(original) };
            self.record(core, Change::Store(store));
            let is_expired = self.is_expired(core, original.block);
            self.make_poison(core, (to, whole.bytes), is_expired)?;
        }
        Ok(to)
    }
}
