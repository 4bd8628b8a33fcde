//! Pointers.

use super::{Encoded, Machine, Operation, Value};
use crate::ir::AddressSpace;
use crate::term::Term;

const BLOCK_BITS: u32 = 8;

impl Machine {
    /// A pointer is a block number above an offset.
    pub fn pointer_bits(&self, space: AddressSpace) -> u32 {
        BLOCK_BITS + self.layout.index_width(space)
    }

    pub(super) fn global_address(&mut self, name: &str, _space: AddressSpace) -> Encoded<Term> {
        Err(self.unsupported(format!("the global `@{name}`")))
    }

    pub(super) fn execute_pointer(&mut self, _: &Operation, _: &[Value]) -> Encoded<Value> {
        Err(self.unsupported("this pointer operation"))
    }

    pub(super) fn execute_memory(&mut self, _: &Operation, _: &[Value]) -> Encoded<Value> {
        Err(self.unsupported("memory"))
    }

    /// Also gets each intrinsic with call attributes or bundles; `dispatch` runs it without them.
    pub(super) fn execute_call(&mut self, _: &Operation, _: &[Value]) -> Encoded<Value> {
        Err(self.unsupported("this call"))
    }
}
