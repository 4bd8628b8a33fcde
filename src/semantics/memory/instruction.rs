//! Hands each instruction that uses memory to its meaning.

use super::Memory;
use super::access::Manner;
use super::block::Allocation;
use super::masked::immediate_alignment;
use crate::ir::{Access, Attr, Intrinsic, Op, Type};
use crate::semantics::{Core, Encoded, Operation, Value};

/// What comes of an instruction that uses memory.
pub enum Outcome {
    Value(Value),
    /// A store of more lanes than are held, which memory cannot record. The other side must make
    /// the same one: with these values, at these pointers, under this mask.
    UnrecordedStore([Value; 3]),
}

fn access_alignment(core: &Core, access: &Access, ty: &Type) -> Encoded<u64> {
    if !access.is_plain() {
        let kind = if access.atomic.is_some() { "an atomic" } else { "a volatile" };
        return Err(core.unsupported(format!("{kind} access")));
    }
    match access.align.or(core.layout.abi_alignment(ty)) {
        Some(alignment) => Ok(alignment),
        None => super::cell::access_size(core, ty).map(|_| 1),
    }
}

impl Memory {
    /// `allocation` is what sets an `alloca` of a function apart.
    pub(in crate::semantics) fn execute(
        &mut self,
        core: &mut Core,
        (operation, operands): (&Operation, &[Value]),
        manner: Manner,
        allocation: Option<Allocation>,
    ) -> Encoded<Outcome> {
        use Intrinsic::*;
        let stated = |argument| {
            let call = operation.call.map(|call| call.attributes.parameter(argument));
            call.and_then(|attributes| attributes.number(Attr::Align)).unwrap_or(1)
        };
        match operation.op {
            Op::Alloca { allocated, align } => {
                let shape = (core.space_of(operation.ty)?, allocated, *align);
                let pointer = self.alloca(core, shape, operands.first(), allocation)?;
                let bits = core.pack(pointer);
                return core.broadcast(operation.ty, bits).map(Outcome::Value);
            }
            Op::Load(access) => {
                let alignment = access_alignment(core, access, operation.ty)?;
                let pointer = core.defined_pointer(&operands[0])?;
                let loaded = self.load_whole(core, (pointer, alignment), operation.ty, manner);
                return loaded.map(Outcome::Value);
            }
            Op::Store(access) => {
                let alignment = access_alignment(core, access, &operands[0].ty)?;
                let pointer = core.defined_pointer(&operands[1])?;
                let rest = self.store_whole(core, (pointer, alignment), &operands[0], manner)?;
                return Ok(rest.map_or(Outcome::Value(Value::void()), Outcome::UnrecordedStore));
            }
            Op::Intrinsic(intrinsic @ (Memcpy | Memmove | Memset)) => {
                if !core.terms.is_int(operands[operands.len() - 1].scalars[0].bits, 0) {
                    return Err(core.unsupported(format!("a volatile `llvm.{intrinsic}`")));
                }
                // Before LLVM 7 the alignment was an operand.
                let common = match operands {
                    [_, _, _, alignment, _] => immediate_alignment(core, alignment)?,
                    _ => 1,
                };
                let alignments = [0, 1].map(|index| stated(index).max(common));
                self.bulk(core, (*intrinsic, operands), alignments, manner)?;
            }
            Op::Intrinsic(intrinsic @ (LifetimeStart | LifetimeEnd)) => {
                self.lifetime(core, &operands[operands.len() - 1], *intrinsic == LifetimeStart)?;
            }
            Op::Intrinsic(MaskedLoad | MaskedGather) => {
                return self.masked_load(core, operands, stated(0), manner).map(Outcome::Value);
            }
            Op::Intrinsic(MaskedStore | MaskedScatter) => {
                let rest = self.masked_store(core, operands, stated(1), manner)?;
                return Ok(rest.map_or(Outcome::Value(Value::void()), Outcome::UnrecordedStore));
            }
            other => return Err(core.unsupported(format!("`{}`", other.row().name))),
        }
        Ok(Outcome::Value(Value::void()))
    }
}
