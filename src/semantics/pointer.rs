//! How a pointer is held in a term.
//!
//! A pointer is a tag, a block and an offset. The block is its provenance, and its address is the
//! block's base plus the offset. The tag says which parameter it is based on, where an attribute
//! asks. Null is offset 0 of block 0.

use super::{Core, Encoded, Scalar, Value};
use crate::ir::{AddressSpace, Bits, Type};
use crate::term::Signedness::Unsigned;
use crate::term::{Term, Width};

pub(super) const TAG_BITS: u32 = 4;
/// The top bit is set for the blocks that the function itself allocates, which are called local.
pub(super) const BLOCK_BITS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub space: AddressSpace,
    pub tag: Term,
    pub block: Term,
    pub offset: Term,
}

impl Core {
    pub fn pointer_bits(&self, space: AddressSpace) -> u32 {
        TAG_BITS + BLOCK_BITS + self.layout.index_width(space)
    }

    /// The block and the offset of a concrete pointer.
    pub fn pointer_parts(&self, space: AddressSpace, bits: &Bits) -> (u64, Bits) {
        let width = self.layout.index_width(space);
        (bits.extract(width, BLOCK_BITS).to_u64().unwrap_or(0), bits.extract(0, width))
    }

    pub fn unpack(&mut self, space: AddressSpace, bits: Term) -> Pointer {
        let width = self.layout.index_width(space);
        Pointer {
            space,
            tag: self.slice(bits, width + BLOCK_BITS, TAG_BITS),
            block: self.slice(bits, width, BLOCK_BITS),
            offset: self.slice(bits, 0, width),
        }
    }

    pub fn pack(&mut self, pointer: Pointer) -> Term {
        let provenance = self.terms.concat(pointer.tag, pointer.block);
        self.terms.concat(provenance, pointer.offset)
    }

    /// The start of a block.
    pub fn block_pointer(&mut self, space: AddressSpace, block: u32) -> Pointer {
        Pointer {
            space,
            tag: self.number(TAG_BITS, 0),
            block: self.number(BLOCK_BITS, block.into()),
            offset: self.number(self.layout.index_width(space), 0),
        }
    }

    pub(super) fn advance(&mut self, pointer: Pointer, bytes: u64) -> Pointer {
        let bytes = self.terms.int_like(pointer.offset, bytes.into());
        Pointer { offset: self.terms.add(pointer.offset, bytes), ..pointer }
    }

    /// The bits of a scalar, without the tag if it is a pointer.
    pub(super) fn untagged(&mut self, ty: &Type, bits: Term) -> Term {
        let Type::Ptr(space) = *ty else { return bits };
        let pointer = Pointer { tag: self.number(TAG_BITS, 0), ..self.unpack(space, bits) };
        self.pack(pointer)
    }

    /// Any bits as the number of a block that is not local.
    pub(super) fn foreign_block(&mut self, any: Term) -> Term {
        let number = self.slice(any, 0, BLOCK_BITS - 1);
        self.terms.resize(Unsigned, number, Width::Fixed(BLOCK_BITS))
    }

    /// Any bits as a pointer that comes from outside the function, with this tag.
    pub fn foreign_pointer(&mut self, space: AddressSpace, bits: Term, tag: u32) -> Term {
        let pointer = self.unpack(space, bits);
        let (tag, block) = (self.number(TAG_BITS, tag.into()), self.foreign_block(pointer.block));
        self.pack(Pointer { tag, block, ..pointer })
    }

    pub(super) fn is_local(&mut self, block: Term) -> Term {
        let top = self.slice(block, BLOCK_BITS - 1, 1);
        self.terms.eq_int(top, 1)
    }

    pub(super) fn is_same_block(&mut self, a: Term, b: Term) -> Term {
        let kinds = [a, b].map(|block| self.is_local(block)).map(|is| self.terms.as_bool(is));
        if matches!(kinds, [Some(x), Some(y)] if x != y) {
            return Term::FALSE;
        }
        self.terms.eq(a, b)
    }

    /// Each pointer among the scalars of a value.
    pub fn pointers_in(&mut self, value: &Value) -> Encoded<Vec<(Pointer, Scalar)>> {
        let slots = self.slots(&value.ty)?.into_iter().zip(&value.scalars);
        let pointers = slots.filter_map(|(slot, &scalar)| match slot.ty {
            Type::Ptr(space) => Some((self.unpack(space, scalar.bits), scalar)),
            _ => None,
        });
        Ok(pointers.collect())
    }

    /// The pointer in a value that has been read, which must not be undef or poison.
    pub(super) fn defined_pointer(&mut self, value: &Value) -> Encoded<Pointer> {
        let space = self.space_of(&value.ty)?;
        let bits = self.defined_bits(value, "the pointer is undef or poison");
        Ok(self.unpack(space, bits))
    }

    pub(super) fn space_of(&self, ty: &Type) -> Encoded<AddressSpace> {
        match ty.scalar() {
            Type::Ptr(space) => Ok(*space),
            other => Err(self.unsupported(format!("a `{other}` in place of a pointer"))),
        }
    }

    /// For an operation that takes a pointer's address for all of its bits.
    pub(super) fn require_plain_pointers(&self, space: AddressSpace) -> Encoded<()> {
        let has_more_bits = self.layout.pointer_width(space) != self.layout.index_width(space);
        if has_more_bits || self.layout.is_non_integral(space) {
            return Err(self.unsupported(format!("the representation of a `{}`", Type::Ptr(space))));
        }
        Ok(())
    }
}
