//! Changes to whole stretches and blocks: copying, filling, the store that `writable` implies, and
//! the start and end of a lifetime.

use super::Memory;
use super::access::{Manner, Mode, Size};
use super::constraint::Constraint;
use super::contract::ParameterRules;
use super::log::{Change, Content, Store};
use crate::ir::{Attr, Attributes, Intrinsic, Type};
use crate::semantics::{Core, Encoded, Pointer, Scalar, Value};
use crate::term::Term;

fn forbid_overlap(core: &mut Core, to: Pointer, from: Pointer, bytes: Term) {
    let gaps = [(to, from), (from, to)].map(|(a, b)| core.terms.sub(a.offset, b.offset));
    let near = gaps.map(|gap| core.terms.ult(gap, bytes));
    let parts = [
        core.is_same_block(to.block, from.block),
        core.terms.ne(to.offset, from.offset),
        core.terms.any(near),
    ];
    let overlap = core.terms.all(parts);
    core.undefined_if(overlap, "the source and the destination overlap");
}

/// Each stretch is a pointer and a number of bytes. As `restrict` in C demands, they may not even be the same.
pub(in crate::semantics) fn require_apart(
    core: &mut Core,
    stretches: [(&Value, &Value); 2],
) -> Encoded<()> {
    let lengths =
        stretches.map(|(_, length)| core.defined_bits(length, "the length is undef or poison"));
    let are_filled = lengths.map(|it| core.terms.ne_int(it, 0));
    let both_are_filled = core.terms.all(are_filled);
    core.only_if(both_are_filled, |core| {
        let [a, b] = [core.defined_pointer(stretches[0].0)?, core.defined_pointer(stretches[1].0)?];
        let begins_within =
            [(b, a, lengths[0]), (a, b, lengths[1])].map(|(inner, outer, length)| {
                let (gap, size) = (
                    core.terms.sub(inner.offset, outer.offset),
                    Size::of(core, outer.space, length),
                );
                core.terms.ult(gap, size.bytes)
            });
        let (is_near, is_same_block) =
            (core.terms.any(begins_within), core.is_same_block(a.block, b.block));
        let overlap = core.terms.and(is_same_block, is_near);
        core.undefined_if(overlap, "the source and the destination overlap");
        Ok(())
    })
}

impl Memory {
    /// `operands` are the destination, the source or the byte, and the length.
    pub(in crate::semantics) fn bulk(
        &mut self,
        core: &mut Core,
        (intrinsic, operands): (Intrinsic, &[Value]),
        alignments: [u64; 2],
        manner: Manner,
    ) -> Encoded<()> {
        let length = core.defined_bits(&operands[2], "the length is undef or poison");
        let active = core.terms.ne_int(length, 0);
        core.only_if(active, |core| {
            let to = core.defined_pointer(&operands[0])?;
            let size = Size::of(core, to.space, length);
            let mut is_expired = Term::FALSE;
            let (content, alignment) = if intrinsic == Intrinsic::Memset {
                (self.grain.fill(core, &operands[1]), alignments[0])
            } else {
                let from = core.defined_pointer(&operands[1])?;
                self.use_space(core, to)?;
                self.use_space(core, from)?;
                self.access(core, (from, size, alignments[1]), Mode::LoadData, manner)?;
                if intrinsic == Intrinsic::Memcpy {
                    forbid_overlap(core, to, from, size.bytes);
                }
                is_expired = self.is_expired(core, from.block);
                (Content::Copy(from), alignments[0].min(alignments[1]))
            };
            self.access(core, (to, size, alignments[0]), Mode::StoreData, manner)?;
            self.record(core, Change::Store(Store { to, size: size.bytes, alignment, content }));
            self.make_poison(core, (to, size.bytes), is_expired)
        })
    }

    pub(super) fn lifetime(
        &mut self,
        core: &mut Core,
        operand: &Value,
        alive: bool,
    ) -> Encoded<()> {
        let Scalar { bits, poison } = operand.scalars[0];
        if poison == Term::TRUE {
            return Ok(());
        }
        let space = core.space_of(&operand.ty)?;
        let pointer = core.unpack(space, bits);
        if self.is_on_stack(core, pointer.block) != Term::TRUE || poison != Term::FALSE {
            return Err(core.unsupported("a lifetime marker on anything but an `alloca`"));
        }
        self.set_alive(core, pointer, alive);
        if alive {
            self.overwrite_block(core, pointer, Content::Uninitialized);
        }
        Ok(())
    }

    pub(super) fn overwrite_block(&mut self, core: &mut Core, pointer: Pointer, content: Content) {
        let to = Pointer { offset: core.terms.int_like(pointer.offset, 0), ..pointer };
        let size = self.block_size(core, pointer);
        self.record(core, Change::Store(Store { to, size, alignment: 1, content }));
    }

    /// Sets bytes to a value without an access, for an attribute that says that they change.
    pub(in crate::semantics) fn overwrite(
        &mut self,
        core: &mut Core,
        (to, size): (Pointer, Term),
        byte: &Value,
    ) -> Encoded<()> {
        self.use_space(core, to)?;
        let content = self.grain.fill(core, byte);
        self.record(core, Change::Store(Store { to, size, alignment: 1, content }));
        Ok(())
    }

    pub(super) fn make_poison(
        &mut self,
        core: &mut Core,
        place: (Pointer, Term),
        condition: Term,
    ) -> Encoded<()> {
        if condition == Term::FALSE {
            return Ok(());
        }
        let poison = core.poison(&Type::Int(8))?;
        core.only_if(condition, |core| self.overwrite(core, place, &poison))
    }

    /// Makes poison of what was written through the parameters that pass the test.
    pub(in crate::semantics) fn discard_writes(
        &mut self,
        core: &mut Core,
        test: fn(&ParameterRules) -> bool,
    ) -> Encoded<()> {
        if !self.frame(core).contract.parameters.iter().any(test) {
            return Ok(());
        }
        for access in self.frame(core).accesses.clone() {
            let is_dead = self.is_based_on(core, (core.side, access.pointer), test);
            if access.mode.writes() && access.mode != Mode::Free && is_dead != Term::FALSE {
                let condition = core.terms.and(access.guard, is_dead);
                self.make_poison(core, (access.pointer, access.bytes), condition)?;
            }
        }
        Ok(())
    }

    /// `writable`: "the first N bytes will be loaded and stored back on entry to the function", where
    /// N is what `constraints` make dereferenceable. `sret` says only that they could be.
    pub(in crate::semantics) fn require_writable(
        &mut self,
        core: &mut Core,
        value: &Value,
        lists: &[&Attributes],
        constraints: &[Constraint],
    ) -> Encoded<()> {
        let has = |kind| lists.iter().any(|list| list.has(kind));
        if !has(Attr::Writable) && !has(Attr::StructRet) {
            return Ok(());
        }
        for constraint in constraints {
            let &Constraint::Dereferenceable { bytes: bytes @ 1.., or_null } = constraint else {
                continue;
            };
            for (pointer, _) in core.pointers_in(value)? {
                let is_null = if or_null { self.is_null(core, pointer) } else { Term::FALSE };
                let is_there = core.terms.not(is_null);
                core.only_if(is_there, |core| {
                    let is_read_only = self.is_read_only(core, pointer.block);
                    core.undefined_if(is_read_only, "a `writable` parameter is read-only");
                    if has(Attr::Writable) {
                        let is_dead = self.is_dead_for(core, pointer.block, Mode::Write);
                        core.undefined_if(is_dead, "a `writable` parameter is dead");
                        let size = Size::fixed(core, pointer.space, bytes);
                        self.admit(core, (pointer, size.bytes), Mode::Write, Manner::default());
                    }
                });
            }
        }
        Ok(())
    }
}
