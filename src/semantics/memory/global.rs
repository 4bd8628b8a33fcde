//! The blocks of globals and functions, and what constants hold.

use std::sync::Arc;

use super::Storage;
use super::log::Content;
use crate::ir::{AddressSpace, Constant, Global, Type};
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Encoded, Machine};
use crate::term::Term;

/// Leaves numbers for the blocks that parameters and loaded pointers point to.
const MAX_GLOBALS: usize = 1500;

/// The contents of a larger constant count as unknown.
const MAX_INITIALIZER_BYTES: u64 = 1 << 14;

/// Whether the definition may be replaced by another when the program is linked or loaded.
pub fn is_replaceable(global: &Global) -> bool {
    global.is_replaceable()
}

/// What a global holds whenever the function runs.
pub fn fixed_contents(global: &Global) -> Option<&Constant> {
    global.initializer.as_ref().filter(|_| global.constant && !is_replaceable(global))
}

impl Machine {
    /// The block number of a global or a function.
    pub(crate) fn global_number(&mut self, name: &str) -> Encoded<u32> {
        let entry = self.memory.globals.entry(name.into());
        let index = entry.index();
        entry.or_default();
        if index >= MAX_GLOBALS {
            return Err(self.too_large(format!("more than {MAX_GLOBALS} globals and functions")));
        }
        Ok(index as u32 + 1)
    }

    pub(crate) fn global_name(&self, number: u32) -> Option<&Arc<str>> {
        Some(self.memory.globals.get_index(number.checked_sub(1)? as usize)?.0)
    }

    /// The global or function at whose start the pointer is known to point.
    pub(crate) fn global_at(&self, pointer: Pointer) -> Option<Arc<str>> {
        let name = self.global_name(self.terms.as_bits(pointer.block)?.to_u64()? as u32)?;
        self.terms.is_int(pointer.offset, 0).then(|| name.clone())
    }

    pub(crate) fn global_address(&mut self, name: &str, space: AddressSpace) -> Encoded<Term> {
        match self.memory.globals.get(name) {
            Some(Some(object)) if object.space == space => {
                let pointer = self.block_pointer(space, object.number);
                Ok(self.pack(pointer))
            }
            _ => Err(self.unsupported(format!("the address of `@{name}`"))),
        }
    }

    /// Gives an address to a function. All globals are declared before either side runs.
    pub(crate) fn declare_code(&mut self, name: &str, is_unnamed: bool) -> Encoded<()> {
        let (number, space) = (self.global_number(name)?, self.layout.program_space);
        let size = self.number(self.layout.index_width(space), 1);
        if is_unnamed {
            self.memory.unnamed.insert(number);
        }
        let kind = (space, Storage::Constant);
        let object = self.new_object((number, format!("@{name}")), kind, size, 1);
        self.memory.globals.insert(name.into(), Some(object));
        Ok(())
    }

    pub(crate) fn declare_global(&mut self, name: &str, global: &Global) -> Encoded<()> {
        let unmodelled = ["absolute_symbol", "alias", "ifunc", "extern_weak"];
        if let Some(word) = global
            .properties
            .0
            .iter()
            .map(|it| it.kind.spelling())
            .find(|word| unmodelled.contains(word))
        {
            return Err(self.unsupported(format!("`@{name}`, which is `{word}`,")));
        }
        let (number, space) = (self.global_number(name)?, global.address_space);
        let width = self.layout.index_width(space);
        let stated = self.layout.alloc_size(&global.ty).or(is_replaceable(global).then_some(0));
        let stated = stated
            .filter(|size| u64::BITS - size.leading_zeros() < width)
            .ok_or_else(|| self.unsupported(format!("the size of `@{name}`")))?;
        let mut size = self.number(width, stated);
        // The definition that counts may be larger.
        if is_replaceable(global) {
            let block = self.number(BLOCK_BITS, number.into());
            let actual = self.unknown_size("size", space, &[block]);
            let is_larger = self.terms.ult(size, actual);
            size = self.terms.ite(is_larger, actual, size);
            if stated > 0 {
                self.doubt(is_larger, &format!("a `@{name}` larger than its type is not modelled"));
            }
        }
        let alignment = global.align.or(self.layout.abi_alignment(&global.ty)).unwrap_or(1);
        if global.properties.has(crate::ir::Attr::UnnamedAddr) {
            self.memory.unnamed.insert(number);
        }
        let storage = if global.constant { Storage::Constant } else { Storage::Global };
        let object =
            self.new_object((number, format!("@{name}")), (space, storage), size, alignment);
        self.memory.globals.insert(name.into(), Some(object));
        Ok(())
    }

    /// Fills a constant, once the globals that it may mention are declared.
    pub(crate) fn initialize_global(&mut self, name: &str, global: &Global) {
        if let Some(initializer) = fixed_contents(global)
            && let Some(Some(object)) = self.memory.globals.get(name).cloned()
        {
            object.initializer.get_or_init(|| self.initial_content(&global.ty, initializer));
        }
    }

    fn initial_content(&mut self, ty: &Type, initializer: &Constant) -> Option<Content> {
        if *initializer == Constant::Zero {
            let zero = self.zero(&Type::Int(8)).ok()?;
            return Some(self.fill(&zero));
        }
        self.layout.alloc_size(ty).filter(|&size| size <= MAX_INITIALIZER_BYTES)?;
        let value = self.constant(ty, initializer).ok()?;
        self.content_of(&value).ok()
    }
}
