//! The blocks of globals and functions, and what constants hold.

use std::sync::Arc;

use super::Memory;
use super::block::{Object, Storage, unknown_size};
use crate::ir::{AddressSpace, Type};
use crate::semantics::pointer::BLOCK_BITS;
use crate::semantics::{Core, Encoded, Pointer, Value};
use crate::term::Term;

/// Leaves numbers for the blocks that parameters and loaded pointers point to.
const MAX_GLOBALS: usize = 1500;

/// What is known of a global or a function on both sides.
#[derive(Clone, Copy, Debug)]
pub struct GlobalFacts {
    pub space: AddressSpace,
    pub storage: Storage,
    pub bytes: u64,
    /// Whether another module's definition may have more bytes than that.
    pub may_be_larger: bool,
    /// Whether it is a function, whose size nothing states.
    pub is_code: bool,
    pub alignment: u64,
}

impl Memory {
    /// The block number of a global or a function.
    pub(in crate::semantics) fn global_number(&mut self, core: &Core, name: &str) -> Encoded<u32> {
        let entry = self.globals.entry(name.into());
        let index = entry.index();
        entry.or_default();
        if index >= MAX_GLOBALS {
            return Err(core.too_large(format!("more than {MAX_GLOBALS} globals and functions")));
        }
        Ok(index as u32 + 1)
    }

    pub fn global_name(&self, number: u32) -> Option<&Arc<str>> {
        Some(self.globals.get_index(number.checked_sub(1)? as usize)?.0)
    }

    /// The global or function at whose start the pointer is known to point.
    pub(in crate::semantics) fn global_at(
        &self,
        core: &Core,
        pointer: Pointer,
    ) -> Option<Arc<str>> {
        let name = self.global_name(core.terms.as_bits(pointer.block)?.to_u64()? as u32)?;
        core.terms.is_int(pointer.offset, 0).then(|| name.clone())
    }

    pub(in crate::semantics) fn global_address(
        &self,
        core: &mut Core,
        name: &str,
        space: AddressSpace,
    ) -> Encoded<Term> {
        match self.globals.get(name) {
            Some(Some(object)) if object.space == space => {
                let pointer = core.block_pointer(space, object.number);
                Ok(core.pack(pointer))
            }
            _ => Err(core.unsupported(format!("the address of `@{name}`"))),
        }
    }

    /// All globals are declared before either side runs.
    pub(in crate::semantics) fn declare_global(
        &mut self,
        core: &mut Core,
        name: &str,
        facts: GlobalFacts,
    ) -> Encoded<()> {
        let GlobalFacts { space, storage, bytes, may_be_larger, is_code, alignment } = facts;
        let (number, width) = (self.global_number(core, name)?, core.layout.index_width(space));
        if u64::BITS - bytes.leading_zeros() >= width {
            return Err(core.unsupported(format!("the size of `@{name}`")));
        }
        let mut size = core.number(width, bytes);
        self.code.add(core.number(BLOCK_BITS, number.into()), core.terms.bool(is_code));
        if may_be_larger || is_code {
            let block = core.number(BLOCK_BITS, number.into());
            let actual = unknown_size(core, "size", space, &[block]);
            let is_larger = core.terms.ult(size, actual);
            size = core.terms.ite(is_larger, actual, size);
            if bytes > 0 && !is_code {
                core.doubt(is_larger, &format!("a `@{name}` larger than its type is not modelled"));
            }
        }
        let object =
            Object::new(core, (number, format!("@{name}")), (space, storage), size, alignment);
        self.globals.insert(name.into(), Some(object));
        Ok(())
    }

    /// Fills a constant with a value, or each of its bytes with an `i8` if it `repeats`. Without a
    /// value, its contents are not modelled.
    pub(in crate::semantics) fn initialize_global(
        &self,
        core: &mut Core,
        name: &str,
        value: Option<&Value>,
        repeats: bool,
    ) {
        let Some(Some(object)) = self.globals.get(name) else { return };
        object.initializer.get_or_init(|| match value? {
            byte if repeats && byte.ty == Type::Int(8) => Some(self.grain.fill(core, byte)),
            value => self.content_of(core, value).ok(),
        });
    }
}
