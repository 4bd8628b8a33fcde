//! Accesses lane by lane: the masked intrinsics, and vectors whose length is unknown.

use super::instruction::stated_alignment;
use crate::ir::{Intrinsic, Op, Type};
use crate::semantics::call::Handling;
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Operation, Scalar, Unmodelled, Value};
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

impl Machine {
    pub(super) fn load_whole(
        &mut self,
        start: Pointer,
        ty: &Type,
        alignment: u64,
    ) -> Encoded<Value> {
        if self.require_all_lanes(ty).is_ok() {
            return self.load(start, ty, alignment);
        }
        let lanes = self.consecutive_lanes(start, ty, alignment, &[Term::TRUE; 2])?;
        let nothing = self.poison(ty)?;
        self.load_lanes(&lanes, &nothing)
    }

    pub(super) fn store_whole(
        &mut self,
        start: Pointer,
        value: &Value,
        alignment: u64,
    ) -> Encoded<()> {
        if self.require_all_lanes(&value.ty).is_ok() {
            return self.store(start, value, alignment);
        }
        let lanes = self.consecutive_lanes(start, &value.ty, alignment, &[Term::TRUE; 2])?;
        self.store_lanes(&lanes, value)
    }

    pub(super) fn masked_access(
        &mut self,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        use Intrinsic::*;
        let is_store = matches!(operation.op, Op::Intrinsic(MaskedStore | MaskedScatter));
        let position = usize::from(is_store);
        let mut operands = operands.to_vec();
        let mut alignment = stated_alignment(operation, position);
        // Before LLVM 22 the alignment was an operand, and zero meant that of the element.
        let stated = (operands.len() == 4).then(|| operands.remove(position + 1));
        let (pointers, mask) = (&operands[position], &operands[position + 1]);
        let data = &operands[if is_store { 0 } else { 2 }];
        if let Some(stated) = stated {
            alignment = alignment.max(match self.terms.is_int(stated.scalars[0].bits, 0) {
                true => self.layout.abi_alignment(data.ty.scalar()).unwrap_or(1),
                false => self.immediate_alignment(&stated)?,
            });
        }
        // The Language Reference explains a mask by a branch for each lane.
        let mask = self.require_defined(mask, "a lane of the mask is undef or poison");
        let active: Vec<Term> =
            mask.scalars.iter().map(|lane| self.terms.eq_int(lane.bits, 1)).collect();
        let lanes = if pointers.ty.lanes().is_some() {
            let lanes = active.iter().enumerate().map(|(lane, &active)| {
                let lane = lane_of(pointers, lane);
                let pointer = self.only_if(active, |machine| machine.defined_pointer(&lane))?;
                Ok(Lane { active, pointer, alignment })
            });
            lanes.collect::<Encoded<Vec<Lane>>>()?
        } else {
            let any_active = self.terms.any(active.iter().copied());
            let start = self.only_if(any_active, |machine| machine.defined_pointer(pointers))?;
            self.consecutive_lanes(start, &data.ty, alignment, &active)?
        };
        if is_store {
            self.store_lanes(&lanes, data)?;
            return Ok(Value::void());
        }
        self.load_lanes(&lanes, data)
    }

    fn consecutive_lanes(
        &mut self,
        start: Pointer,
        ty: &Type,
        alignment: u64,
        active: &[Term],
    ) -> Encoded<Vec<Lane>> {
        let bytes = self.access_size(ty.scalar())?;
        let count = ty.lanes().filter(|_| self.layout.bit_size(ty.scalar()) == Some(bytes * 8));
        let Some(count) = count else {
            self.require_all_lanes(ty)?;
            return Err(self.unsupported(format!("a masked access to a `{ty}`")));
        };
        let any_active = self.terms.any(active.iter().copied());
        let is_misaligned = self.is_misaligned(start, alignment);
        let is_misaligned = self.terms.and(any_active, is_misaligned);
        self.undefined_if(is_misaligned, "the address is not aligned");
        let alignment = alignment.min(1 << bytes.trailing_zeros());
        let (width, size) = (self.terms.width(start.offset), self.fixed_size(start.space, bytes));
        let lanes = self.lane_indices(count).into_iter().zip(active).map(|(index, &active)| {
            let index = self.terms.resize(Unsigned, index, width);
            let distance = self.terms.mul(index, size.bytes);
            let pointer = Pointer { offset: self.terms.add(start.offset, distance), ..start };
            Lane { active, pointer, alignment }
        });
        Ok(lanes.collect())
    }

    fn load_lanes(&mut self, lanes: &[Lane], otherwise: &Value) -> Encoded<Value> {
        let mut reads = otherwise.reads.clone();
        let scalars = self.each_slot(&otherwise.ty, |machine, position, element| {
            let Lane { active, pointer, alignment } = lanes[position];
            let loaded =
                machine.only_if(active, |machine| machine.load(pointer, element, alignment))?;
            reads.extend(loaded.reads);
            Ok(machine.choose_scalar(active, loaded.scalars[0], otherwise.scalars[position]))
        })?;
        Ok(Value::with_reads(otherwise.ty.clone(), scalars, reads))
    }

    fn store_lanes(&mut self, lanes: &[Lane], value: &Value) -> Encoded<()> {
        let before = self.moment();
        for (position, lane) in lanes.iter().enumerate() {
            let element = lane_of(value, position);
            self.only_if(lane.active, |machine| {
                machine.store(lane.pointer, &element, lane.alignment)
            })?;
        }
        if self.require_all_lanes(&value.ty).is_ok() {
            return Ok(());
        }
        // Not all lanes are held, so the store counts as a call that the other side must make too,
        // with the same lanes at the same places.
        if self.frame().has_locals() {
            return Err(Unmodelled::NeedsLaneCount);
        }
        self.frame().log.truncate(before);
        lanes
            .iter()
            .for_each(|lane| self.take_liberties(lane.pointer, lane.active, Handling::WRITE));
        let space = lanes[0].pointer.space;
        let (mut places, mut data, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for (lane, &scalar) in lanes.iter().zip(&value.scalars) {
            let (pointer, idle) = (self.pack(lane.pointer), self.terms.not(lane.active));
            places.push(Scalar { bits: pointer, poison: idle });
            data.push(self.poison_if(scalar.bits, &[scalar], &[idle]));
            mask.push(Scalar::defined(self.terms.bit_of(lane.active)));
        }
        self.store_by_call(vec![
            Value::with_reads(value.ty.clone(), data, value.reads.clone()),
            Value::new(value.ty.with_scalar(Type::Ptr(space)), places),
            Value::new(value.ty.with_scalar(Type::BOOL), mask),
        ])
    }
}
