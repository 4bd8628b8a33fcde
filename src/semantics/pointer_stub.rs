//! Stand-ins until pointers are modelled.

use super::{Encoded, Machine};
use crate::ir::{AddressSpace, Bits, Type};
use crate::term::{Term, Width};

impl Machine {
    pub fn pointer_refines(&mut self, _: AddressSpace, source: Term, target: Term) -> Term {
        self.terms.eq(source, target)
    }

    pub fn pointer_parts(&self, space: AddressSpace, bits: &Bits) -> (u64, Bits) {
        let width = self.layout.pointer_width(space);
        (bits.lshr(width).to_u64().unwrap_or(0), bits.resize(width))
    }

    pub fn size_of(&mut self, _: &Type, _: Width) -> Encoded<Term> {
        Err(self.unsupported("`sizeof`"))
    }
}
