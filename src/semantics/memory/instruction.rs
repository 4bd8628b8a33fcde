//! `alloca`, `load` and `store`, and the dispatch of the other instructions that use memory.

use super::Mode;
use super::block::{Allocation, Storage};
use super::cell::{Cell, Part};
use super::log::{Change, Place, Reader, Store};
use crate::ir::{Access, Attr, AttributeArgument, Bits, Intrinsic, Op, Type};
use crate::semantics::call::Handling;
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Operation, Scalar, Side, Unmodelled, Value};
use crate::term::{Term, Width};

/// The alignment that the attributes of an argument state, or else 1.
pub(super) fn stated_alignment(operation: &Operation, argument: usize) -> u64 {
    let attributes = operation.call.and_then(|call| call.attributes.parameters.get(argument));
    match attributes.and_then(|attributes| attributes.get(Attr::Align)) {
        Some(AttributeArgument::Integers(numbers)) => numbers.first().copied().unwrap_or(1),
        _ => 1,
    }
}

impl Machine {
    pub(crate) fn execute_memory(
        &mut self,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        use Intrinsic::*;
        match operation.op {
            Op::Alloca { allocated, align } => {
                return self.alloca(operation.ty, allocated, *align, operands.first());
            }
            Op::Load(access) => {
                let alignment = self.access_alignment(access, operation.ty)?;
                let pointer = self.defined_pointer(&operands[0])?;
                return self.load_whole(pointer, operation.ty, alignment);
            }
            Op::Store(access) => {
                let alignment = self.access_alignment(access, &operands[0].ty)?;
                let pointer = self.defined_pointer(&operands[1])?;
                self.store_whole(pointer, &operands[0], alignment)?;
            }
            Op::Intrinsic(intrinsic @ (Memcpy | Memmove | Memset)) => {
                if !self.terms.is_int(operands[operands.len() - 1].scalars[0].bits, 0) {
                    return Err(self.unsupported(format!("a volatile `llvm.{intrinsic}`")));
                }
                // Before LLVM 7 the alignment was an operand.
                let common = match operands {
                    [_, _, _, alignment, _] => self.immediate_alignment(alignment)?,
                    _ => 1,
                };
                let alignments = [0, 1].map(|index| stated_alignment(operation, index).max(common));
                self.bulk(*intrinsic, operands, alignments)?;
            }
            Op::Intrinsic(intrinsic @ (LifetimeStart | LifetimeEnd)) => {
                self.lifetime(&operands[operands.len() - 1], *intrinsic == LifetimeStart)?;
            }
            _ => return self.masked_access(operation, operands),
        }
        Ok(Value::void())
    }

    fn access_alignment(&self, access: &Access, ty: &Type) -> Encoded<u64> {
        if access.volatile || access.atomic {
            let kind = if access.atomic { "an atomic" } else { "a volatile" };
            return Err(self.unsupported(format!("{kind} access")));
        }
        match access.align.or(self.layout.abi_alignment(ty)) {
            Some(alignment) => Ok(alignment),
            None => self.access_size(ty).map(|_| 1),
        }
    }

    pub(super) fn immediate_alignment(&self, operand: &Value) -> Encoded<u64> {
        let stated = self.terms.as_bits(operand.scalars[0].bits).and_then(Bits::to_u64);
        let alignment = stated.map(|number| number.max(1)).filter(|n| n.is_power_of_two());
        alignment.ok_or_else(|| self.unsupported("an alignment that is not a power of two"))
    }

    /// The one value of a scalar that has been read, which must not be undef or poison.
    pub fn defined_bits(&mut self, value: &Value, reason: &'static str) -> Term {
        self.require_defined(value, reason).scalars[0].bits
    }

    pub(crate) fn defined_pointer(&mut self, value: &Value) -> Encoded<Pointer> {
        let space = self.space_of(&value.ty)?;
        let bits = self.defined_bits(value, "the pointer is undef or poison");
        Ok(self.unpack(space, bits))
    }

    fn alloca(
        &mut self,
        ty: &Type,
        allocated: &Type,
        align: Option<u64>,
        count: Option<&Value>,
    ) -> Encoded<Value> {
        let space = self.space_of(ty)?;
        if let Type::Var(_) = allocated {
            return Err(Unmodelled::NeedsFixedWidths);
        }
        let element = self.size_of(allocated, Width::Fixed(64))?;
        let mut size = self.as_size(space, element);
        if let Some(count) = count {
            let count = self.defined_bits(count, "the count is undef or poison");
            let count = self.as_size(space, count);
            size = self.array_size(count, size);
        }
        self.undefined_if(size.is_too_large, "no stack is this large");
        let nothing = self.terms.int_like(size.bytes, 0);
        let bytes = self.terms.ite(size.is_too_large, nothing, size.bytes);
        let alignment = align.or(self.layout.preferred_alignment(allocated)).unwrap_or(1);
        let allocation = self.memory.next_allocation.take().unwrap_or_else(|| {
            self.keep_inputs_outside();
            Allocation::in_order(Storage::Stack)
        });
        let pointer = self.allocate(allocation, space, bytes, alignment)?;
        let bits = self.pack(pointer);
        self.broadcast(ty, bits)
    }

    /// No input of a rule points into a block that did not exist yet.
    fn keep_inputs_outside(&mut self) {
        for input in self.inputs.clone() {
            let Type::Ptr(space) = *input.ty.scalar() else { continue };
            for scalar in input.scalars {
                let block = self.unpack(space, scalar.bits).block;
                let is_local = self.is_local(block);
                let is_outside = self.terms.not(is_local);
                self.assumptions.push(is_outside);
            }
        }
    }

    /// Checks an access to a value of this type. The modes are for data and for pointers.
    fn check_value(
        &mut self,
        at: Pointer,
        alignment: u64,
        ty: &Type,
        modes: [Mode; 2],
    ) -> Encoded<Vec<Part>> {
        let (bytes, parts) = (self.access_size(ty)?, self.parts(ty)?);
        if bytes > 0 {
            let has_pointer = parts.iter().any(|part| matches!(part.element, Type::Ptr(_)));
            let size = self.fixed_size(at.space, bytes);
            self.check_access(at, size, alignment, modes[usize::from(has_pointer)])?;
        }
        Ok(parts)
    }

    pub(crate) fn load(&mut self, start: Pointer, ty: &Type, alignment: u64) -> Encoded<Value> {
        // A load from the stack outside a lifetime gives poison. The target's stays undefined, as
        // in Alive2, so that a proof holds either way.
        let mut is_expired = Term::FALSE;
        if self.side == Side::Source && self.frame().has_locals() {
            let causes = [self.is_on_stack(start), self.is_dead_now(start)];
            is_expired = self.terms.all(causes);
        }
        let is_current = self.terms.not(is_expired);
        let modes = [Mode::LoadData, Mode::LoadPointer];
        let parts =
            self.only_if(is_current, |machine| machine.check_value(start, alignment, ty, modes))?;
        let reached = self.run().reached;
        let mut reader = Reader::new(&self.terms, reached);
        let mut scalars = Vec::new();
        for part in &parts {
            let place = Place { start, alignment, distance: part.offset };
            let cells = self.read_part(&mut reader, place, part)?;
            if let Type::Ptr(_) = part.element {
                scalars.push(self.decode_pointer(&mut reader, place, part, &cells)?);
            } else {
                self.expose_marks(&cells);
                scalars.extend(self.decode(part, cells));
            }
        }
        scalars
            .iter_mut()
            .for_each(|scalar| scalar.poison = self.terms.or(scalar.poison, is_expired));
        // The variables belong to the stores, which other loads see too.
        let stored = Value::with_reads(ty.clone(), scalars, reader.into_reads());
        if stored.reads.is_empty() { Ok(stored) } else { self.renew(&stored, &stored.reads) }
    }

    /// A load of data from a stored pointer is a `ptrtoint`.
    fn expose_marks(&mut self, cells: &[Cell]) {
        let mut marks = Vec::from_iter(cells.iter().map(|cell| cell.mark));
        marks.retain(|&mark| !self.terms.is_int(mark, 0));
        marks.dedup();
        let stored = if marks.is_empty() { Vec::new() } else { self.stored_pointers() };
        for mark in marks.into_iter().filter(|_| !stored.is_empty()) {
            let is_marked = self.terms.ne_int(mark, 0);

            self.approximate_if(is_marked, "a load of data from a stored pointer is not modelled");
            self.expose_block(mark);
            for link in &stored {
                let is_it = self.is_same_block(mark, link.pointer.block);
                let is_it = self.terms.and(link.guard, is_it);
                if is_it != Term::FALSE {
                    self.capture(link.pointer, is_it, Handling::CAPTURE);
                }
            }
        }
    }

    /// The cells of a part. Where they are uninitialized they are cut from one undef.
    fn read_part(&mut self, reader: &mut Reader, place: Place, part: &Part) -> Encoded<Vec<Cell>> {
        let mut blank = None;
        if self.frame().has_locals() && part.scalars.len() == 1 {
            let undef = self.undef(&part.element)?;
            blank = Some((self.pieces(part, &undef.scalars), undef.reads));
        }
        let mut cells = Vec::new();
        for (index, form) in self.forms(part).into_iter().enumerate() {
            reader.blank =
                blank.as_ref().map(|(pieces, reads)| (pieces[index].clone(), reads.clone()));
            let distance = place.distance + index as u64 * self.memory.grain.cell_bytes;
            cells.push(self.look_up(reader, self.moment(), Place { distance, ..place }, form)?);
        }
        Ok(cells)
    }

    /// Cells that are not the parts of one pointer give what `inttoptr` makes of their data.
    fn decode_pointer(
        &mut self,
        reader: &mut Reader,
        place: Place,
        part: &Part,
        cells: &[Cell],
    ) -> Encoded<Scalar> {
        let (bits, poison) = (cells[0].bits, self.any_poison(cells));
        let mut is_mixed = Term::FALSE;
        for cell in cells {
            let differs = self.terms.ne(cell.bits, bits);
            is_mixed = self.terms.any([is_mixed, cell.mark, differs]);
        }
        if is_mixed == Term::FALSE {
            return Ok(Scalar { bits, poison });
        }
        let space = self.space_of(&part.element)?;
        let element = Type::Int(self.layout.pointer_width(space));
        let as_data = Part { offset: part.offset, element, scalars: part.scalars.clone() };
        let cells = self.read_part(reader, place, &as_data)?;
        let is_used = self.terms.and_not(is_mixed, poison);
        self.only_if(is_used, |machine| machine.expose_marks(&cells));

        let address = self.decode(&as_data, cells)[0].bits;
        let converted = self.pointer_at(space, address, is_used);
        Ok(Scalar { bits: self.terms.ite(is_mixed, converted, bits), poison })
    }

    pub(super) fn store(&mut self, to: Pointer, value: &Value, alignment: u64) -> Encoded<()> {
        for part in
            self.check_value(to, alignment, &value.ty, [Mode::StoreData, Mode::StorePointer])?
        {
            if let Type::Ptr(space) = part.element {
                let stored = self.unpack(space, value.scalars[part.scalars.start].bits);
                self.publish(stored, to);
            }
        }
        let size = self.fixed_size(to.space, self.access_size(&value.ty)?).bytes;
        let content = self.content_of(value)?;
        self.record(Term::TRUE, Change::Store(Store { to, size, alignment, content }));
        Ok(())
    }

    /// A stored pointer is captured, unless it stays in a block that only the function knows.
    fn publish(&mut self, stored: Pointer, holder: Pointer) {
        let private = self.memory.locals.iter().filter(|(allocation, _)| !allocation.escapes);
        let private: Vec<u32> = private.map(|(_, object)| object.number).collect();
        let is_private = self.is_object(holder, |object| private.contains(&object.number));
        if is_private != Term::TRUE {
            let is_captured = self.terms.not(is_private);
            self.capture(stored, is_captured, Handling::CAPTURE);
        }
    }
}
