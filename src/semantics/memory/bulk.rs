//! Changes to whole stretches and blocks: copying, filling, and the start and end of a lifetime.

use super::log::{Change, Content, Store};
use super::{Mode, ParameterRules};
use crate::ir::{Intrinsic, Type};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Scalar, Value};
use crate::term::Term;

impl Machine {
    /// `operands` are the destination, the source or the byte, and the length.
    pub(crate) fn bulk(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[Value],
        alignments: [u64; 2],
    ) -> Encoded<()> {
        let length = self.defined_bits(&operands[2], "the length is undef or poison");
        let active = self.terms.ne_int(length, 0);
        self.only_if(active, |machine| {
            let to = machine.defined_pointer(&operands[0])?;
            let size = machine.as_size(to.space, length);

            let (content, alignment) = if intrinsic == Intrinsic::Memset {
                (machine.fill(&operands[1]), alignments[0])
            } else {
                let from = machine.defined_pointer(&operands[1])?;
                machine.check_access(from, size, alignments[1], Mode::LoadData)?;

                if intrinsic == Intrinsic::Memcpy && from.space == to.space {
                    machine.forbid_overlap(to, from, size.bytes);
                }
                (Content::Copy(from), alignments[0].min(alignments[1]))
            };
            machine.check_access(to, size, alignments[0], Mode::StoreData)?;

            let store = Store { to, size: size.bytes, alignment, content };
            machine.record(Term::TRUE, Change::Store(store));
            Ok(())
        })
    }

    fn forbid_overlap(&mut self, to: Pointer, from: Pointer, bytes: Term) {
        let gaps = [(to, from), (from, to)].map(|(a, b)| self.terms.sub(a.offset, b.offset));
        let near = gaps.map(|gap| self.terms.ult(gap, bytes));
        let parts = [
            self.is_same_block(to.block, from.block),
            self.terms.ne(to.offset, from.offset),
            self.terms.any(near),
        ];
        let overlap = self.terms.all(parts);
        self.undefined_if(overlap, "the source and the destination overlap");
    }

    pub(super) fn lifetime(&mut self, operand: &Value, alive: bool) -> Encoded<()> {
        let Scalar { bits, poison } = operand.scalars[0];
        if poison == Term::TRUE {
            return Ok(());
        }
        let pointer = self.unpack(self.space_of(&operand.ty)?, bits);
        if self.is_on_stack(pointer) != Term::TRUE || poison != Term::FALSE {
            return Err(self.unsupported("a lifetime marker on anything but an `alloca`"));
        }
        self.set_alive(pointer, alive);
        if alive {
            self.overwrite_block(pointer, Content::Uninitialized);
        }
        Ok(())
    }

    pub(crate) fn set_alive(&mut self, pointer: Pointer, alive: bool) {
        self.record(Term::TRUE, Change::Life { pointer, alive });
    }

    fn overwrite_block(&mut self, pointer: Pointer, content: Content) {
        let to = Pointer { offset: self.terms.int_like(pointer.offset, 0), ..pointer };
        let size = self.block_size(pointer);
        self.record(Term::TRUE, Change::Store(Store { to, size, alignment: 1, content }));
    }

    pub(crate) fn clear_block(&mut self, pointer: Pointer) -> Encoded<()> {
        let zero = self.zero(&Type::Int(8))?;
        let content = self.fill(&zero);
        self.overwrite_block(pointer, content);
        Ok(())
    }

    /// Makes poison of what was written through the parameters that pass the test.
    pub(in crate::semantics) fn discard_writes(
        &mut self,
        test: fn(&ParameterRules) -> bool,
    ) -> Encoded<()> {
        for write in self.frame().log.clone() {
            let Change::Store(store) = &write.change else { continue };
            let is_dead = self.is_based_on(store.to, test);
            if is_dead != Term::FALSE {
                let poison = self.poison(&Type::Int(8))?;
                let (content, condition) =
                    (self.fill(&poison), self.terms.and(write.guard, is_dead));
                self.record(condition, Change::Store(Store { content, ..store.clone() }));
            }
        }
        Ok(())
    }
}
