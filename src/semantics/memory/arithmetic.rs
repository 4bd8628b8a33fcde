//! The operations on pointers that access no memory: `getelementptr`, comparisons and casts.

use super::Memory;
use crate::ir::{AddressSpace, Bits, CastOp, Flags, IntPredicate, Lanes, Op, PointerUses, Type};
use crate::semantics::integer::no_wrap_flags;
use crate::semantics::{Core, Encoded, Operation, Pointer, Scalar, Value};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, Sort, Term, Width};

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy)]
enum Stride {
    /// The index times this size.
    Element(Term),
    /// The offset of a field.
    Field(Term),
}

fn scaling_wraps(core: &mut Core, signedness: Signedness, index: Term, size: Term) -> Term {
    let power = core.terms.as_bits(size).filter(|s| s.count_ones() == 1 && !s.is_negative());
    let Some(shift) = power.map(Bits::trailing_zeros) else {
        return core.terms.overflows(Arithmetic::Mul, signedness, index, size);
    };
    // The bits that are shifted out say it, with no multiplier.
    let width = core.terms.width(index);
    let kept = core.terms.fixed_width(index).map_or(1, |width| width - shift);
    let low = core.terms.extract(index, 0, kept);
    let back = core.terms.resize(signedness, low, width);
    core.terms.ne(back, index)
}

impl Memory {
    /// "Both result and operand refer to the same memory location" (Language Reference, `addrspacecast`).
    /// What else it does is up to the target, and so an unknown function.
    fn cast_space(
        &mut self,
        core: &mut Core,
        pointer: Pointer,
        ty: &Type,
    ) -> Encoded<(Term, Term)> {
        let to = core.space_of(ty)?;
        core.approximate_if(Term::TRUE, "what `addrspacecast` does is not modelled");
        let name = format!("addrspacecast.{}.{}", pointer.space.0, to.0);
        let (arguments, sort) =
            ([pointer.block, pointer.offset], Sort::bits(core.layout.index_width(to)));
        let mut offset = core.unknown(&name, &arguments, sort);
        if sort == core.terms.sort(pointer.offset) {
            let size = self.block_size(core, pointer);
            let is_location = core.terms.ult(pointer.offset, size);
            offset = core.terms.ite(is_location, pointer.offset, offset);
        }
        let fails = core.unknown(&format!("{name}.fails"), &arguments, Sort::Bool);
        let mut block = pointer.block;
        // Null may be a place in its own space, and so in any block of another.
        if pointer.space.0 != 0 {
            let elsewhere = core.unknown(&format!("{name}.null"), &[], core.terms.sort(block));
            let is_null_block = core.terms.eq_int(block, 0);
            block = core.terms.ite(is_null_block, elsewhere, block);
        }
        Ok((core.pack(Pointer { space: to, block, offset, ..pointer }), fails))
    }

    pub(in crate::semantics) fn execute_pointer(
        &mut self,
        core: &mut Core,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        let Operation { op, flags, ty, .. } = *operation;
        let is_from_integer = *op == Op::Cast(CastOp::IntToPtr);
        let space = core.space_of(if is_from_integer { ty } else { &operands[0].ty })?;
        if matches!(op, Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt)) {
            core.require_plain_pointers(space)?;
        }
        let strides = match op {
            Op::Gep(element) => self.strides(core, space, element, &operands[1..])?,
            _ => Vec::new(),
        };
        // A scalar beside vectors is a splat, whose lanes are undef each on its own.
        let spread = operands.iter().map(|operand| match (ty.lanes(), operand.ty.lanes()) {
            (Some(_), None) if !operand.reads.is_empty() => {
                core.splat(&ty.with_scalar(operand.ty.clone()), operand)
            }
            _ => Ok(operand.clone()),
        });
        let operands = &spread.collect::<Encoded<Vec<Value>>>()?;
        let scalars = core.lanewise(ty, operands, |core, lane| {
            if is_from_integer {
                let pointer = self.pointer_at(core, space, lane[0].bits, Term::TRUE);
                return Ok(Scalar { bits: pointer, ..lane[0] });
            }
            let pointer = core.unpack(space, lane[0].bits);
            let (bits, poison) = match op {
                Op::Gep(_) => self.gep(core, flags, pointer, &strides, &lane[1..]),
                Op::ICmp(predicate) => {
                    let other = core.unpack(space, lane[1].bits);
                    let result = self.compare_pointers(core, *predicate, flags, pointer, other);
                    (result.bits, result.poison)
                }
                Op::Cast(CastOp::AddrSpaceCast) => self.cast_space(core, pointer, ty)?,
                Op::Cast(cast) => {
                    if *cast == CastOp::PtrToAddr {
                        self.withhold_provenance(core, pointer);
                    }
                    let is_whole = *cast == CastOp::PtrToInt;
                    let parts = if is_whole { PointerUses::KEEP } else { PointerUses::ADDRESS };
                    let address = self.expose(core, pointer, parts);
                    let width = core.scalar_width(ty.scalar())?;
                    (core.terms.resize(Unsigned, address, width), Term::FALSE)
                }
                _ => (self.mask_pointer(core, pointer, lane[1].bits), Term::FALSE),
            };
            Ok(core.poison_if(bits, lane, &[poison]))
        })?;
        Ok(Value::derived(ty.clone(), scalars, operands))
    }

    /// The distance between neighbours of this type. That of a rule's type variable is unknown.
    pub fn size_of(&mut self, core: &mut Core, ty: &Type, width: Width) -> Encoded<Term> {
        if let Type::Var(var) = ty {
            let bits = core.layout.index_width(AddressSpace(0)).clamp(2, 64) - 1;
            let size = self.type_sizes.entry(*var);
            let size = *size.or_insert_with(|| core.terms.var("size", Sort::bits(bits)));
            return Ok(core.terms.resize(Unsigned, size, width));
        }
        let size = core.layout.alloc_size(ty);
        let size = size.ok_or_else(|| core.unsupported(format!("the size of `{ty}`")))?;
        let size = core.terms.int(width, size.into());
        if !ty.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_)))) {
            return Ok(size);
        }
        let vscale = core.vscale();
        let vscale = core.terms.resize(Unsigned, vscale, width);
        Ok(core.terms.mul(size, vscale))
    }

    fn strides(
        &mut self,
        core: &mut Core,
        space: AddressSpace,
        element: &Type,
        indices: &[Value],
    ) -> Encoded<Vec<Stride>> {
        let width = core.layout.index_width(space);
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
                    let bits = core.layout.bit_size(element).filter(|bits| bits.is_multiple_of(8));
                    let bits =
                        bits.ok_or_else(|| core.unsupported(format!("an index into `{ty}`")))?;
                    ty = element;
                    Some(Stride::Element(core.number(width, bits / 8)))
                }
                _ => {
                    let field = core.terms.as_bits(index.scalars[0].bits).and_then(Bits::to_u64);
                    let is_scalable = |ty: &Type| matches!(ty.lanes(), Some(Lanes::Scalable(_)));
                    let found = field.filter(|_| !ty.contains(&is_scalable)).and_then(|field| {
                        Some((ty.member(field)?, core.layout.field_offsets(ty)?[field as usize]))
                    });
                    let (member, offset) =
                        found.ok_or_else(|| core.unsupported(format!("this index into `{ty}`")))?;
                    ty = member;
                    Some(Stride::Field(core.number(width, offset)))
                }
            };
            strides.push(match stride {
                Some(field) => field,
                None => Stride::Element(self.size_of(core, ty, Width::Fixed(width))?),
            });
        }
        Ok(strides)
    }

    /// The result, and when the flags make it poison.
    fn gep(
        &mut self,
        core: &mut Core,
        flags: Flags,
        base: Pointer,
        strides: &[Stride],
        indices: &[Scalar],
    ) -> (Term, Term) {
        let inbounds = flags.contains(Flags::INBOUNDS);
        let mut no_wrap = flags & Flags::NUW;
        no_wrap.set(Flags::NSW, flags.intersects(Flags::INBOUNDS | Flags::NUSW));
        let width = core.terms.width(base.offset);
        let (mut pointer, mut total) = (base, core.terms.int(width, 0));
        let (mut wraps, mut strays, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        if inbounds {
            strays.push(self.is_out_of_bounds(core, base));
        }
        for (stride, index) in strides.iter().zip(indices) {
            moves.push(core.terms.ne_int(index.bits, 0));
            let step = match *stride {
                Stride::Field(offset) => offset,
                Stride::Element(size) => {
                    let resized = core.terms.resize(Signed, index.bits, width);
                    for signedness in no_wrap_flags(no_wrap) {
                        let own = core.terms.width(index.bits);
                        let back = core.terms.resize(signedness, resized, own);
                        wraps.push(core.terms.ne(back, index.bits));
                        wraps.push(scaling_wraps(core, signedness, resized, size));
                    }
                    core.terms.mul(resized, size)
                }
            };
            let next = Pointer { offset: core.terms.add(pointer.offset, step), ..pointer };
            // A block does not wrap and is less than half of all addresses, so within it only the
            // direction of a step can break a flag.
            if inbounds {
                strays.push(self.is_out_of_bounds(core, next));
                if flags.contains(Flags::NUW) {
                    wraps.push(core.terms.is_negative(step));
                }
            } else {
                for signedness in no_wrap_flags(no_wrap) {
                    wraps.push(core.terms.overflows(Arithmetic::Add, signedness, total, step));
                    wraps.push(self.address_wraps(core, signedness, pointer, next, step));
                }
            }
            (pointer, total) = (next, core.terms.add(total, step));
        }
        let (strays, moves) = (core.terms.any(strays), core.terms.any(moves));
        wraps.push(core.terms.and(moves, strays));
        (core.pack(pointer), core.terms.any(wraps))
    }

    /// Whether a step, read with this signedness, takes the address past either end.
    fn address_wraps(
        &mut self,
        core: &mut Core,
        signedness: Signedness,
        from: Pointer,
        to: Pointer,
        step: Term,
    ) -> Term {
        let outside = [from, to].map(|pointer| self.is_out_of_bounds(core, pointer));
        let outside = core.terms.any(outside);
        self.depend_on_placement(core, from, outside);
        let [old, new] = [from, to].map(|pointer| self.address(core, pointer));
        let (backward, falls) = (core.terms.is_negative(step), core.terms.ult(new, old));
        match signedness {
            Unsigned => core.terms.ite(outside, falls, backward),
            Signed => {
                let wraps = core.terms.xor(falls, backward);
                core.terms.and(outside, wraps)
            }
        }
    }

    fn compare_pointers(
        &mut self,
        core: &mut Core,
        predicate: IntPredicate,
        flags: Flags,
        a: Pointer,
        b: Pointer,
    ) -> Scalar {
        use IntPredicate::*;
        self.addresses_matter = true;
        let compare = |core: &mut Core, a: Term, b: Term| {
            core.icmp(predicate, flags, Scalar::defined(a), Scalar::defined(b))
        };
        let null = core.block_pointer(a.space, 0);
        if matches!(predicate, Eq | Ne) && !flags.contains(Flags::SAMESIGN) {
            if a.block == b.block {
                return compare(core, a.offset, b.offset);
            }
            if a == null || b == null {
                let tested = if a == null { b } else { a };
                let is_null = self.is_null(core, tested);
                core.only_if(is_null, |core| {
                    self.inspect(core, tested, PointerUses::KEEP_NULLNESS)
                });
                if self.rules_out(core, tested, PointerUses::KEEP_ADDRESS) != Term::FALSE {
                    let tells = self.null_tells_address(core, tested);
                    core.only_if(tells, |core| self.inspect(core, tested, PointerUses::ADDRESS));
                }
                let holds = if predicate == Eq { is_null } else { core.terms.not(is_null) };
                return Scalar::defined(core.terms.bit_of(holds));
            }
        }
        if a.block == b.block && matches!(predicate, Ult | Ule | Ugt | Uge) && flags.is_empty() {
            let outside = [a, b].map(|pointer| self.is_out_of_bounds(core, pointer));
            let outside = core.terms.any(outside);
            self.depend_on_placement(core, a, outside);
            for pointer in [a, b] {
                core.only_if(outside, |core| self.inspect(core, pointer, PointerUses::ADDRESS));
            }
            let (first, second) = (self.address(core, a), self.address(core, b));
            let by_address = compare(core, first, second);
            let by_offset = compare(core, a.offset, b.offset);
            return core.choose_scalar(outside, by_address, by_offset);
        }
        let (first, second) = (
            self.expose(core, a, PointerUses::ADDRESS),
            self.expose(core, b, PointerUses::ADDRESS),
        );
        let mut result = compare(core, first, second);
        if matches!(predicate, Eq | Ne) {
            let (is_apart, answer) =
                (self.is_placed_apart(core, a, b), core.number(1, u64::from(predicate == Ne)));
            result.bits = core.terms.ite(is_apart, answer, result.bits);
        }
        result
    }

    fn mask_pointer(&mut self, core: &mut Core, pointer: Pointer, mask: Term) -> Term {
        self.depend_on_placement(core, pointer, Term::TRUE);
        // The offset of the result tells the low bits of the address.
        self.inspect(core, pointer, PointerUses::ADDRESS);
        let address = self.address(core, pointer);
        let mask = core.terms.resize(Unsigned, mask, core.terms.width(address));
        let cleared = core.terms.and_not(address, mask);
        let offset = core.terms.sub(pointer.offset, cleared);
        core.pack(Pointer { offset, ..pointer })
    }
}
