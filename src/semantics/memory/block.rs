//! Blocks of memory. Globals and allocations are known objects; the size, place and state of any
//! other block are unknown functions of its number.

use std::cell::OnceCell;
use std::rc::Rc;

use super::log::Content;
use crate::ir::{AddressSpace, Bits};
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Encoded, Machine, Side};
use crate::term::{Sort, Term};

const FIRST_LOCAL: u32 = 1 << (BLOCK_BITS - 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Global,
    Constant,
    Stack,
    /// On the stack, and dead until `llvm.lifetime.start`.
    Scoped,
    /// The copy that a `byval` parameter points to.
    Argument,
    Heap,
    /// What a `noalias` result points to.
    Returned,
}

impl Storage {
    /// Whether the function makes the block, and so finds it uninitialized and decides its address.
    pub(super) fn is_own(self) -> bool {
        matches!(self, Storage::Stack | Storage::Scoped | Storage::Heap)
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
    /// Whether a comparison may put its address in order with another.
    pub is_ordered: bool,
}

impl Allocation {
    /// Such allocations correspond in the order in which they are made.
    pub fn in_order(storage: Storage) -> Allocation {
        Allocation { key: 0, storage, escapes: true, is_ordered: true }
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

impl Machine {
    pub(crate) fn is_local(&mut self, block: Term) -> Term {
        let top = self.slice(block, BLOCK_BITS - 1, 1);
        self.terms.eq_int(top, 1)
    }

    pub(crate) fn is_same_block(&mut self, a: Term, b: Term) -> Term {
        let kinds = [a, b].map(|block| self.is_local(block)).map(|is| self.terms.as_bool(is));
        if matches!(kinds, [Some(x), Some(y)] if x != y) {
            return Term::FALSE;
        }
        self.terms.eq(a, b)
    }

    /// The objects that the pointer may point to, each with the condition that it does.
    pub(super) fn objects_of(&mut self, pointer: Pointer) -> Vec<(Term, Rc<Object>)> {
        let locals = &self.frame_of(self.side).objects;
        let objects = self.memory.globals.values().flatten().chain(locals);
        let mut objects = objects.filter(|object| object.space == pointer.space);
        if let Some(number) = self.terms.as_bits(pointer.block).and_then(Bits::to_u64) {
            let found = objects.find(|object| u64::from(object.number) == number);
            return found.map(|object| (Term::TRUE, object.clone())).into_iter().collect();
        }
        let mut cases = Vec::new();
        for object in objects.cloned().collect::<Vec<_>>() {
            let number = self.number(BLOCK_BITS, object.number.into());
            let is_it = self.is_same_block(pointer.block, number);
            if is_it != Term::FALSE {
                cases.push((is_it, object));
            }
        }
        cases
    }

    /// A property of the pointer's block.
    pub(super) fn property(
        &mut self,
        pointer: Pointer,
        mut of_object: impl FnMut(&mut Machine, &Object) -> Term,
        of_unknown: impl FnOnce(&mut Machine) -> Term,
    ) -> Term {
        let cases = self.objects_of(pointer);
        if let [(Term::TRUE, object)] = &cases[..] {
            return of_object(self, object);
        }
        let mut value = of_unknown(self);
        for (is_it, object) in cases {
            let own = of_object(self, &object);
            value = self.terms.ite(is_it, own, value);
        }
        value
    }

    /// Whether the pointer's block is a known object that passes the test.
    pub(super) fn is_object(&mut self, pointer: Pointer, test: impl Fn(&Object) -> bool) -> Term {
        self.property(pointer, |machine, object| machine.terms.bool(test(object)), |_| Term::FALSE)
    }

    /// A number below half of the address space, for the size of a block.
    pub(crate) fn unknown_size(
        &mut self,
        name: &str,
        space: AddressSpace,
        arguments: &[Term],
    ) -> Term {
        let width = self.layout.index_width(space);
        let any = self.unknown(&format!("{name}.{}", space.0), arguments, Sort::bits(width));
        let half = self.terms.constant(Bits::signed_min(width).not());
        self.terms.and(any, half)
    }

    pub(crate) fn block_size(&mut self, pointer: Pointer) -> Term {
        self.property(
            pointer,
            |_, object| object.size,
            |machine| {
                let size = machine.unknown_size("size", pointer.space, &[pointer.block]);
                if pointer.space.0 != 0 || machine.frame().contract.null_is_valid {
                    return size;
                }
                let is_null = machine.terms.eq_int(pointer.block, 0);
                let nothing = machine.terms.int_like(size, 0);
                machine.terms.ite(is_null, nothing, size)
            },
        )
    }

    /// The end of a block is still in its bounds.
    pub(crate) fn is_out_of_bounds(&mut self, pointer: Pointer) -> Term {
        let size = self.block_size(pointer);
        self.terms.ult(size, pointer.offset)
    }

    pub(crate) fn is_read_only(&mut self, pointer: Pointer) -> Term {
        self.property(
            pointer,
            |machine, object| machine.terms.bool(object.storage == Storage::Constant),
            |machine| machine.unknown("read-only", &[pointer.block], Sort::Bool),
        )
    }

    /// Whether `free` may be called on the block.
    pub(crate) fn is_on_heap(&mut self, pointer: Pointer) -> Term {
        self.property(
            pointer,
            |machine, object| {
                machine.terms.bool(matches!(object.storage, Storage::Heap | Storage::Returned))
            },
            |machine| {
                let pinned = machine.unknown("pinned", &[pointer.block], Sort::Bool);
                let is_read_only = machine.unknown("read-only", &[pointer.block], Sort::Bool);
                let is_null = machine.terms.eq_int(pointer.block, 0);
                let elsewhere = machine.terms.any([pinned, is_read_only, is_null]);
                machine.terms.not(elsewhere)
            },
        )
    }

    pub(crate) fn is_on_stack(&mut self, pointer: Pointer) -> Term {
        use Storage::*;
        self.is_object(pointer, |object| matches!(object.storage, Stack | Scoped | Argument))
    }

    pub(crate) fn is_dead_at_entry(&mut self, pointer: Pointer) -> Term {
        self.property(
            pointer,
            |machine, object| machine.terms.bool(object.storage == Storage::Scoped),
            |machine| machine.unknown("dead", &[pointer.block], Sort::Bool),
        )
    }

    /// The name of a global or the kind of an allocation, for people.
    pub(crate) fn block_name(&self, number: u64) -> Option<&str> {
        let locals = self.memory.locals.iter().map(|(_, object)| object);
        let mut objects = self.memory.globals.values().flatten().chain(locals);
        objects.find(|object| u64::from(object.number) == number).map(|object| &*object.name)
    }

    pub(super) fn new_object(
        &mut self,
        (number, name): (u32, String),
        (space, storage): (AddressSpace, Storage),
        size: Term,
        alignment: u64,
    ) -> Rc<Object> {
        let width = self.layout.index_width(space);
        let zeros = alignment.trailing_zeros().min(width - 1);
        let any = self.terms.var(format!("base{number}"), Sort::bits(width - zeros));
        let mut base = self.away_from_zero(any);
        if zeros > 0 {
            let low = self.number(zeros, 0);
            base = self.terms.concat(base, low);
        }
        let initializer = OnceCell::new();
        Rc::new(Object { number, name, space, storage, size, alignment, base, initializer })
    }

    /// A new local block. `size` is less than half of the address space.
    pub(in crate::semantics) fn allocate(
        &mut self,
        allocation: Allocation,
        space: AddressSpace,
        size: Term,
        alignment: u64,
    ) -> Encoded<Pointer> {
        let own = &self.frame_of(self.side).objects;
        let partner = self.memory.locals.iter().find(|(other, object)| {
            (other.key, other.storage) == (allocation.key, allocation.storage)
                && (other.escapes, object.space, object.size) == (allocation.escapes, space, size)
                && object.alignment <= alignment
                && own.iter().all(|own| own.number != object.number)
        });
        let object = match partner {
            Some((_, object)) => object.clone(),
            None => {
                let count = self.memory.locals.len() as u32;
                if count == FIRST_LOCAL {
                    return Err(self.too_large(format!("more than {FIRST_LOCAL} allocations")));
                }
                let name = match allocation.storage {
                    Storage::Heap | Storage::Returned => "a heap allocation",
                    Storage::Argument => "a byval argument",
                    _ => "an alloca",
                };
                let identity = (FIRST_LOCAL + count, name.to_owned());
                let object =
                    self.new_object(identity, (space, allocation.storage), size, alignment);
                self.memory.locals.push((allocation, object.clone()));
                object
            }
        };
        let pointer = self.block_pointer(space, object.number);
        let is_stricter = object.alignment < alignment;
        self.frame().objects.push(object);
        if is_stricter {
            let misaligned = self.is_misaligned(pointer, alignment);
            let aligned = self.terms.not(misaligned);
            self.assumptions.push(aligned);
        }
        Ok(pointer)
    }

    pub(crate) fn has_block(&self, side: Side, number: u64) -> bool {
        let mut own = self.frame_of(side).objects.iter();
        number < FIRST_LOCAL.into() || own.any(|object| u64::from(object.number) == number)
    }
}
