//! Pointers, and the operations on them that touch no memory.
//!
//! A pointer is a tag, a block and an offset. The block is its provenance, and its address is the
//! block's base plus the offset. The tag says which parameter it is based on, where an attribute
//! asks. Null is offset 0 of block 0.

use super::call::Handling;
use super::integer::no_wrap_flags;
use super::{Encoded, Machine, Operation, Scalar, Side, Value};
use crate::ir::{AddressSpace, Bits, CastOp, Flags, IntPredicate, Lanes, Op, Type};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, Sort, Term, TermOp, Width};

pub(super) const TAG_BITS: u32 = 4;
/// The top bit is set for the blocks that the function itself allocates.
pub(super) const BLOCK_BITS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub space: AddressSpace,
    pub tag: Term,
    pub block: Term,
    pub offset: Term,
}

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy)]
enum Stride {
    /// The index times this size.
    Element(Term),
    /// The offset of a field.
    Field(Term),
}

impl Machine {
    pub fn pointer_bits(&self, space: AddressSpace) -> u32 {
        TAG_BITS + BLOCK_BITS + self.layout.index_width(space)
    }

    /// The block and the offset of a concrete pointer.
    pub fn pointer_parts(&self, space: AddressSpace, bits: &Bits) -> (u64, Bits) {
        let width = self.layout.index_width(space);
        (bits.extract(width, BLOCK_BITS).to_u64().unwrap_or(0), bits.extract(0, width))
    }

    /// Some bits of a term, taken from inside its choices, so that constant parts stay constant.
    pub(super) fn slice(&mut self, term: Term, low: u32, width: u32) -> Term {
        let part = self.terms.extract(term, low, width);
        let node = self.terms.node(part);
        let (&TermOp::Extract(low), &[whole]) = (&node.op, &node.args[..]) else { return part };
        let Some([condition, a, b]) = self.terms.operands(whole, TermOp::Ite) else { return part };
        if let Some(&known) = self.memory.slices.get(&part) {
            return known;
        }
        let [a, b] = [a, b].map(|arm| self.slice(arm, low, width));
        let sliced = self.terms.ite(condition, a, b);
        self.memory.slices.insert(part, sliced);
        sliced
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

    pub(super) fn number(&mut self, width: u32, value: u64) -> Term {
        self.terms.int(Width::Fixed(width), value.into())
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

    /// Any bits as a pointer that comes from outside the function, with this tag.
    pub fn foreign_pointer(&mut self, space: AddressSpace, bits: Term, tag: u32) -> Term {
        let pointer = self.unpack(space, bits);
        let number = self.slice(pointer.block, 0, BLOCK_BITS - 1);
        let block = self.terms.resize(Unsigned, number, Width::Fixed(BLOCK_BITS));
        let tag = self.number(TAG_BITS, tag.into());
        self.pack(Pointer { tag, block, ..pointer })
    }

    /// What others can tell of a pointer. The tag ends with the function, and LLVM takes any
    /// pointer at address 0 for null, which can only matter once an address has been looked at.
    pub(super) fn observable_pointer(&mut self, space: AddressSpace, bits: Term) -> Term {
        let pointer = self.unpack(space, bits);
        let null = self.block_pointer(space, 0);
        let untagged = self.pack(Pointer { tag: null.tag, ..pointer });
        if !self.memory.addresses_matter {
            return untagged;
        }
        let (is_null, null) = (self.is_null(pointer), self.pack(null));
        self.terms.ite(is_null, null, untagged)
    }

    /// Two local blocks that differ here might correspond after all.
    pub(super) fn doubt_pairing(&mut self, source: Term, target: Term) {
        let parts = [self.is_local(source), self.is_local(target), self.terms.ne(source, target)];
        let are_unpaired = self.terms.all(parts);
        self.doubt(are_unpaired, "which allocations correspond is not modelled here");
    }

    /// Whether the target's pointer may stand for the source's.
    pub fn pointer_refines(&mut self, space: AddressSpace, source: Term, target: Term) -> Term {
        if self.frame_of(Side::Source).has_locals() {
            let [old, new] = [source, target].map(|bits| self.unpack(space, bits).block);
            self.doubt_pairing(old, new);
        }
        let [source, target] =
            [(Side::Source, source), (Side::Target, target)].map(|(side, bits)| {
                self.as_side(side, |machine| machine.observable_pointer(space, bits))
            });
        self.terms.eq(source, target)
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

    pub(super) fn execute_pointer(
        &mut self,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        let Operation { op, flags, ty, .. } = *operation;
        let is_from_integer = *op == Op::Cast(CastOp::IntToPtr);
        let space = self.space_of(if is_from_integer { ty } else { &operands[0].ty })?;
        if matches!(op, Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt)) {
            self.require_plain_pointers(space)?;
        }
        let strides = match op {
            Op::Gep(element) => self.strides(space, element, &operands[1..])?,
            _ => Vec::new(),
        };
        // A scalar beside vectors is a splat, whose lanes are undef each on its own.
        let spread = operands.iter().map(|operand| match (ty.lanes(), operand.ty.lanes()) {
            (Some(_), None) if !operand.reads.is_empty() => {
                self.splat(&ty.with_scalar(operand.ty.clone()), operand)
            }
            _ => Ok(operand.clone()),
        });
        let operands = &spread.collect::<Encoded<Vec<Value>>>()?;
        let scalars = self.lanewise(ty, operands, |machine, lane| {
            if is_from_integer {
                let pointer = machine.pointer_at(space, lane[0].bits, Term::TRUE);
                return Ok(Scalar { bits: pointer, ..lane[0] });
            }
            let pointer = machine.unpack(space, lane[0].bits);
            let (bits, poison) = match op {
                Op::Gep(_) => machine.gep(flags, pointer, &strides, &lane[1..]),
                Op::ICmp(predicate) => {
                    let other = machine.unpack(space, lane[1].bits);
                    let result = machine.compare_pointers(*predicate, flags, pointer, other);
                    (result.bits, result.poison)
                }
                Op::Cast(CastOp::AddrSpaceCast) => machine.cast_space(pointer, ty)?,
                Op::Cast(cast) => {
                    if *cast == CastOp::PtrToAddr {
                        machine.withhold_provenance(pointer);
                    }
                    let address = machine.expose(pointer, *cast == CastOp::PtrToInt);
                    let width = machine.scalar_width(ty.scalar())?;
                    (machine.terms.resize(Unsigned, address, width), Term::FALSE)
                }
                _ => (machine.mask_pointer(pointer, lane[1].bits), Term::FALSE),
            };
            Ok(machine.poison_if(bits, lane, &[poison]))
        })?;
        Ok(Value::derived(ty.clone(), scalars, operands))
    }

    /// The distance between neighbours of this type. That of a rule's type variable is unknown.
    pub fn size_of(&mut self, ty: &Type, width: Width) -> Encoded<Term> {
        if let Type::Var(var) = ty {
            let bits = self.layout.index_width(AddressSpace(0)).clamp(2, 64) - 1;
            let size = self.memory.type_sizes.entry(*var);
            let size = *size.or_insert_with(|| self.terms.var("size", Sort::bits(bits)));
            return Ok(self.terms.resize(Unsigned, size, width));
        }
        let size = self.layout.alloc_size(ty);
        let size = size.ok_or_else(|| self.unsupported(format!("the size of `{ty}`")))?;
        let size = self.terms.int(width, size.into());
        if !ty.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_)))) {
            return Ok(size);
        }
        let vscale = self.vscale();
        let vscale = self.terms.resize(Unsigned, vscale, width);
        Ok(self.terms.mul(size, vscale))
    }

    fn strides(
        &mut self,
        space: AddressSpace,
        element: &Type,
        indices: &[Value],
    ) -> Encoded<Vec<Stride>> {
        let width = self.layout.index_width(space);
        let (mut ty, mut strides) = (element, Vec::new());
        for index in indices {
            let stride = match ty {
                _ if strides.is_empty() => None,
                Type::Array(_, element) => {
                    ty = element;
                    None
                }
                // Lanes have no padding.
                Type::Vector(_, element) => {
                    let bits = self.layout.bit_size(element).filter(|bits| bits.is_multiple_of(8));
                    let bits =
                        bits.ok_or_else(|| self.unsupported(format!("an index into `{ty}`")))?;
                    ty = element;
                    Some(Stride::Element(self.number(width, bits / 8)))
                }
                _ => {
                    let field = self.terms.as_bits(index.scalars[0].bits).and_then(Bits::to_u64);
                    let is_scalable = |ty: &Type| matches!(ty.lanes(), Some(Lanes::Scalable(_)));
                    let found = field.filter(|_| !ty.contains(&is_scalable)).and_then(|field| {
                        Some((ty.member(field)?, self.layout.field_offsets(ty)?[field as usize]))
                    });
                    let (member, offset) =
                        found.ok_or_else(|| self.unsupported(format!("this index into `{ty}`")))?;
                    ty = member;
                    Some(Stride::Field(self.number(width, offset)))
                }
            };
            strides.push(match stride {
                Some(field) => field,
                None => Stride::Element(self.size_of(ty, Width::Fixed(width))?),
            });
        }
        Ok(strides)
    }

    /// The result, and when the flags make it poison.
    fn gep(
        &mut self,
        flags: Flags,
        base: Pointer,
        strides: &[Stride],
        indices: &[Scalar],
    ) -> (Term, Term) {
        let inbounds = flags.contains(Flags::INBOUNDS);
        let mut no_wrap = flags & Flags::NUW;
        no_wrap.set(Flags::NSW, flags.intersects(Flags::INBOUNDS | Flags::NUSW));
        let width = self.terms.width(base.offset);
        let (mut pointer, mut total) = (base, self.terms.int(width, 0));
        let (mut wraps, mut strays, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        if inbounds {
            strays.push(self.is_out_of_bounds(base));
        }
        for (stride, index) in strides.iter().zip(indices) {
            moves.push(self.terms.ne_int(index.bits, 0));
            let step = match *stride {
                Stride::Field(offset) => offset,
                Stride::Element(size) => {
                    let resized = self.terms.resize(Signed, index.bits, width);
                    for signedness in no_wrap_flags(no_wrap) {
                        let own = self.terms.width(index.bits);
                        let back = self.terms.resize(signedness, resized, own);
                        wraps.push(self.terms.ne(back, index.bits));
                        wraps.push(self.scaling_wraps(signedness, resized, size));
                    }
                    self.terms.mul(resized, size)
                }
            };
            let next = Pointer { offset: self.terms.add(pointer.offset, step), ..pointer };
            // A block does not wrap and is less than half of all addresses, so within it only the
            // direction of a step can break a flag.
            if inbounds {
                strays.push(self.is_out_of_bounds(next));
                if flags.contains(Flags::NUW) {
                    wraps.push(self.terms.is_negative(step));
                }
            } else {
                for signedness in no_wrap_flags(no_wrap) {
                    wraps.push(self.terms.overflows(Arithmetic::Add, signedness, total, step));
                    wraps.push(self.address_wraps(signedness, pointer, next, step));
                }
            }
            (pointer, total) = (next, self.terms.add(total, step));
        }
        let (strays, moves) = (self.terms.any(strays), self.terms.any(moves));
        wraps.push(self.terms.and(moves, strays));
        (self.pack(pointer), self.terms.any(wraps))
    }

    fn scaling_wraps(&mut self, signedness: Signedness, index: Term, size: Term) -> Term {
        let power = self.terms.as_bits(size).filter(|s| s.count_ones() == 1 && !s.is_negative());
        let Some(shift) = power.map(Bits::trailing_zeros) else {
            return self.terms.overflows(Arithmetic::Mul, signedness, index, size);
        };
        // The bits that are shifted out say it, with no multiplier.
        let width = self.terms.width(index);
        let kept = self.terms.fixed_width(index).map_or(1, |width| width - shift);
        let low = self.terms.extract(index, 0, kept);
        let back = self.terms.resize(signedness, low, width);
        self.terms.ne(back, index)
    }

    /// Whether a step, read with this signedness, takes the address past either end.
    fn address_wraps(
        &mut self,
        signedness: Signedness,
        from: Pointer,
        to: Pointer,
        step: Term,
    ) -> Term {
        let outside = [from, to].map(|pointer| self.is_out_of_bounds(pointer));
        let outside = self.terms.any(outside);
        self.depend_on_placement(from, outside);
        let [old, new] = [from, to].map(|pointer| self.address(pointer));
        let (backward, falls) = (self.terms.is_negative(step), self.terms.ult(new, old));
        match signedness {
            Unsigned => self.terms.ite(outside, falls, backward),
            Signed => {
                let wraps = self.terms.xor(falls, backward);
                self.terms.and(outside, wraps)
            }
        }
    }

    fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        a: Pointer,
        b: Pointer,
    ) -> Scalar {
        use IntPredicate::*;
        self.memory.addresses_matter = true;
        let compare = |machine: &mut Machine, a: Term, b: Term| {
            machine.icmp(predicate, flags, Scalar::defined(a), Scalar::defined(b))
        };
        let null = self.block_pointer(a.space, 0);
        if matches!(predicate, Eq | Ne) && !flags.contains(Flags::SAMESIGN) {
            if a.block == b.block {
                return compare(self, a.offset, b.offset);
            }
            if a == null || b == null {
                let tested = if a == null { b } else { a };
                let is_null = self.is_null(tested);
                self.take_liberties(tested, is_null, Handling::KEEP_ADDRESS);
                let holds = if predicate == Eq { is_null } else { self.terms.not(is_null) };
                return Scalar::defined(self.terms.bit_of(holds));
            }
        }
        if a.block == b.block && matches!(predicate, Ult | Ule | Ugt | Uge) && flags.is_empty() {
            let outside = [a, b].map(|pointer| self.is_out_of_bounds(pointer));
            let outside = self.terms.any(outside);
            self.depend_on_placement(a, outside);
            let (first, second) = (self.address(a), self.address(b));
            let by_address = compare(self, first, second);
            let by_offset = compare(self, a.offset, b.offset);
            return self.choose_scalar(outside, by_address, by_offset);
        }
        let (first, second) = (self.expose(a, false), self.expose(b, false));
        let mut result = compare(self, first, second);
        if matches!(predicate, Eq | Ne) {
            let (is_apart, answer) =
                (self.is_placed_apart(a, b), self.number(1, u64::from(predicate == Ne)));
            result.bits = self.terms.ite(is_apart, answer, result.bits);
        }
        result
    }

    fn mask_pointer(&mut self, pointer: Pointer, mask: Term) -> Term {
        self.depend_on_placement(pointer, Term::TRUE);
        let address = self.address(pointer);
        let mask = self.terms.resize(Unsigned, mask, self.terms.width(address));
        let cleared = self.terms.and_not(address, mask);
        let offset = self.terms.sub(pointer.offset, cleared);
        self.pack(Pointer { offset, ..pointer })
    }

    /// The conversion is up to the target, so it is an unknown function.
    fn cast_space(&mut self, pointer: Pointer, ty: &Type) -> Encoded<(Term, Term)> {
        let to = self.space_of(ty)?;
        self.approximate_if(Term::TRUE, "what `addrspacecast` does is not modelled");
        let name = format!("addrspacecast.{}.{}", pointer.space.0, to.0);
        let arguments = [pointer.block, pointer.offset];
        let offset = self.unknown(&name, &arguments, Sort::bits(self.layout.index_width(to)));
        let fails = self.unknown(&format!("{name}.fails"), &arguments, Sort::Bool);
        Ok((self.pack(Pointer { space: to, offset, ..pointer }), fails))
    }

    /// The value of an unknown function, which both sides share.
    pub(super) fn unknown(&mut self, name: &str, arguments: &[Term], sort: Sort) -> Term {
        let symbol = self.unknown_function(name);
        self.terms.apply(symbol, arguments, sort)
    }

    /// A Boolean that selects a variant of the model for the whole query.
    pub(super) fn switch(&mut self, name: &'static str) -> Term {
        *self.memory.switches.entry(name).or_insert_with(|| self.terms.var(name, Sort::Bool))
    }
}
