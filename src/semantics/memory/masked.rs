//! Accesses lane by lane: the masked intrinsics, and vectors whose length is unknown.

use super::Memory;
use super::access::{Manner, Size};
use super::cell::access_size;
use crate::ir::{Bits, Type};
use crate::semantics::{Core, Encoded, Pointer, Scalar, Unmodelled, Value};
use crate::term::Signedness::Unsigned;
use crate::term::Term;

/// Where one lane lies, and whether it is accessed.
#[derive(Clone, Copy)]
struct Lane {
    active: Term,
    pointer: Pointer,
    alignment: u64,
}

fn lane_of(vector: &Value, lane: usize) -> Value {
    Value::with_reads(vector.ty.scalar().clone(), vec![vector.scalars[lane]], vector.reads.clone())
}

pub(super) fn immediate_alignment(core: &Core, operand: &Value) -> Encoded<u64> {
    let stated = core.terms.as_bits(operand.scalars[0].bits).and_then(Bits::to_u64);
    let alignment = stated.map(|number| number.max(1)).filter(|n| n.is_power_of_two());
    alignment.ok_or_else(|| core.unsupported("an alignment that is not a power of two"))
}

impl Memory {
    pub(super) fn load_whole(
        &mut self,
        core: &mut Core,
        start: (Pointer, u64),
        ty: &Type,
        manner: Manner,
    ) -> Encoded<Value> {
        if core.require_all_lanes(ty).is_ok() {
            return self.load(core, start, ty, manner);
        }
        let lanes = self.consecutive_lanes(core, start, ty, &[Term::TRUE; 2])?;
        let nothing = core.poison(ty)?;
        self.load_lanes(core, &lanes, &nothing, manner)
    }

    /// Returns what [`Memory::store_lanes`] does.
    pub(super) fn store_whole(
        &mut self,
        core: &mut Core,
        start: (Pointer, u64),
        value: &Value,
        manner: Manner,
    ) -> Encoded<Option<[Value; 3]>> {
        if core.require_all_lanes(&value.ty).is_ok() {
            return self.store(core, start, value, manner).map(|()| None);
        }
        let lanes = self.consecutive_lanes(core, start, &value.ty, &[Term::TRUE; 2])?;
        self.store_lanes(core, &lanes, value, manner)
    }

    pub(super) fn masked_load(
        &mut self,
        core: &mut Core,
        operands: &[Value],
        alignment: u64,
        manner: Manner,
    ) -> Encoded<Value> {
        let (place, otherwise) = (&operands[..operands.len() - 1], &operands[operands.len() - 1]);
        let lanes = self.masked_lanes(core, place, &otherwise.ty, alignment)?;
        self.load_lanes(core, &lanes, otherwise, manner)
    }

    /// Returns what [`Memory::store_lanes`] does.
    pub(super) fn masked_store(
        &mut self,
        core: &mut Core,
        operands: &[Value],
        alignment: u64,
        manner: Manner,
    ) -> Encoded<Option<[Value; 3]>> {
        let lanes = self.masked_lanes(core, &operands[1..], &operands[0].ty, alignment)?;
        self.store_lanes(core, &lanes, &operands[0], manner)
    }

    /// `place` is the pointer or pointers and the mask. Before LLVM 22 the alignment stood between
    /// them, and zero meant that of the element.
    fn masked_lanes(
        &self,
        core: &mut Core,
        place: &[Value],
        ty: &Type,
        mut alignment: u64,
    ) -> Encoded<Vec<Lane>> {
        let (pointers, mask) = (&place[0], &place[place.len() - 1]);
        if let [_, stated, _] = place {
            alignment = alignment.max(match core.terms.is_int(stated.scalars[0].bits, 0) {
                true => core.layout.abi_alignment(ty.scalar()).unwrap_or(1),
                false => immediate_alignment(core, stated)?,
            });
        }
        // The Language Reference explains a mask by a branch for each lane.
        let mask = core.require_defined(mask, "a lane of the mask is undef or poison");
        let active =
            Vec::from_iter(mask.scalars.iter().map(|lane| core.terms.eq_int(lane.bits, 1)));
        if pointers.ty.lanes().is_none() {
            let any_active = core.terms.any(active.iter().copied());
            let start = core.only_if(any_active, |core| core.defined_pointer(pointers))?;
            return self.consecutive_lanes(core, (start, alignment), ty, &active);
        }
        let lanes = active.iter().enumerate().map(|(lane, &active)| {
            let pointer =
                core.only_if(active, |core| core.defined_pointer(&lane_of(pointers, lane)))?;
            Ok(Lane { active, pointer, alignment })
        });
        lanes.collect()
    }

    fn consecutive_lanes(
        &self,
        core: &mut Core,
        (start, alignment): (Pointer, u64),
        ty: &Type,
        active: &[Term],
    ) -> Encoded<Vec<Lane>> {
        let bytes = access_size(core, ty.scalar())?;
        let count = ty.lanes().filter(|_| core.layout.bit_size(ty.scalar()) == Some(bytes * 8));
        let Some(count) = count else {
            core.require_all_lanes(ty)?;
            return Err(core.unsupported(format!("a masked access to a `{ty}`")));
        };
        let any_active = core.terms.any(active.iter().copied());
        let is_misaligned = self.is_misaligned(core, start, alignment);
        let is_misaligned = core.terms.and(any_active, is_misaligned);
        core.undefined_if(is_misaligned, "the address is not aligned");
        let alignment = alignment.min(1 << bytes.trailing_zeros());
        let (width, size) = (core.terms.width(start.offset), Size::fixed(core, start.space, bytes));
        let lanes = core.lane_indices(count).into_iter().zip(active).map(|(index, &active)| {
            let index = core.terms.resize(Unsigned, index, width);
            let distance = core.terms.mul(index, size.bytes);
            let pointer = Pointer { offset: core.terms.add(start.offset, distance), ..start };
            Lane { active, pointer, alignment }
        });
        Ok(lanes.collect())
    }

    fn load_lanes(
        &mut self,
        core: &mut Core,
        lanes: &[Lane],
        otherwise: &Value,
        manner: Manner,
    ) -> Encoded<Value> {
        let mut reads = otherwise.reads.clone();
        let scalars = core.each_slot(&otherwise.ty, |core, position, element| {
            let Lane { active, pointer, alignment } = lanes[position];
            let loaded = core
                .only_if(active, |core| self.load(core, (pointer, alignment), element, manner))?;
            reads.extend(loaded.reads);
            Ok(core.choose_scalar(active, loaded.scalars[0], otherwise.scalars[position]))
        })?;
        Ok(Value::with_reads(otherwise.ty.clone(), scalars, reads))
    }

    /// If not all lanes are held, the store is checked but not recorded. Then it returns the values,
    /// the pointers and the mask.
    fn store_lanes(
        &mut self,
        core: &mut Core,
        lanes: &[Lane],
        value: &Value,
        manner: Manner,
    ) -> Encoded<Option<[Value; 3]>> {
        let before = self.moment(core.side);
        for (position, &Lane { active, pointer, alignment }) in lanes.iter().enumerate() {
            let element = lane_of(value, position);
            core.only_if(active, |core| self.store(core, (pointer, alignment), &element, manner))?;
        }
        if core.require_all_lanes(&value.ty).is_ok() {
            return Ok(None);
        }
        if self.has_locals(core.side) {
            return Err(Unmodelled::NeedsLaneCount);
        }
        self.frame_mut(core).log.truncate(before);
        let (mut places, mut data, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for (lane, &scalar) in lanes.iter().zip(&value.scalars) {
            let (pointer, idle) = (core.pack(lane.pointer), core.terms.not(lane.active));
            places.push(Scalar { bits: pointer, poison: idle });
            data.push(core.poison_if(scalar.bits, &[scalar], &[idle]));
            mask.push(Scalar::defined(core.terms.bit_of(lane.active)));
        }
        Ok(Some([
            Value::with_reads(value.ty.clone(), data, value.reads.clone()),
            Value::new(value.ty.with_scalar(Type::Ptr(lanes[0].pointer.space)), places),
            Value::new(value.ty.with_scalar(Type::BOOL), mask),
        ]))
    }
}
