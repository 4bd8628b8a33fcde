//! The ways in which one value can be read: with its operands exchanged, as a step in bytes, or as
//! a splat. Each is exactly equal to the value.

use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, ValueId};
use crate::ir::{Bits, Constant, Flags, Lanes, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    AsWritten,
    Swapped,
    /// A `getelementptr` with constant indices, as one over `i8`.
    Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub op: Op,
    pub operands: SmallVec<[ValueId; 3]>,
}

impl Graph<'_> {
    pub fn view(&self, id: ValueId, reading: Reading) -> Option<View> {
        let value = &self[id];
        let is_plain = |op: &&Op| match op {
            Op::Load(access) | Op::Store(access) => access.is_plain(),
            other => {
                value.pure
                    || matches!(other, Op::Call(_) | Op::Intrinsic(_)) && other.touches_memory()
            }
        };
        let op = value.op().filter(is_plain)?;
        Some(match reading {
            Reading::AsWritten => View { op: op.clone(), operands: value.operands[..].into() },
            Reading::Swapped => {
                let is_comparison = matches!(op, Op::ICmp(_) | Op::FCmp(_));
                let op = if is_comparison {
                    op.swapped()?
                } else {
                    value.can_swap.then(|| op.clone())?
                };
                let mut view = View { op, operands: value.operands[..].into() };
                view.operands.swap(0, 1);
                view
            }
            Reading::Bytes => {
                let operands =
                    value.byte_offset.map(|offset| smallvec![value.operands[0], offset])?;
                View { op: Op::Gep(Type::Int(8)), operands }
            }
        })
    }

    /// The readings that an instruction may have. Swapped, a `phi` has its edges exchanged.
    pub fn readings(&self, id: ValueId) -> &'static [Reading] {
        match &self[id] {
            value if value.byte_offset.is_some() => &[Reading::AsWritten, Reading::Bytes],
            value if value.can_swap => &[Reading::AsWritten, Reading::Swapped],
            _ => &[Reading::AsWritten],
        }
    }

    /// Whether new code can write the value's type. The names of structs, and what typed pointers
    /// point to, are only in the text.
    pub fn is_spelled(&self, id: ValueId) -> bool {
        let has_pointer = self.module.text.typed_pointers
            && self[id].ty.contains(&|ty| matches!(ty, Type::Ptr(_)));
        !self[id].named_type && !has_pointer
    }

    /// The scalar that is in every lane: of a constant, or of `insertelement` and `shufflevector`.
    pub fn splat_lane(&self, id: ValueId) -> Option<ValueId> {
        let value = &self[id];
        if let Some(Constant::Splat(lane)) = value.constant() {
            return matches!(**lane, Constant::Bits(_)).then(|| value.operands[0]);
        }
        let (Op::ShuffleVector, &[vector, _, mask]) = (value.op()?, &value.operands[..]) else {
            return None;
        };
        let (Op::InsertElement, &[_, lane, index]) =
            (self[vector].op()?, &self[vector].operands[..])
        else {
            return None;
        };
        let is_zero = |id| self.number(id).is_some_and(Bits::is_zero);
        (value.pure && self[vector].pure && is_zero(mask) && is_zero(index)).then_some(lane)
    }

    /// The scalar constant that this is, or that is in every lane of it.
    pub fn number_value(&self, id: ValueId) -> Option<ValueId> {
        let lane = if self[id].ty.lanes().is_some() { self.splat_lane(id)? } else { id };
        self[lane].bits().map(|_| lane)
    }

    pub fn number(&self, id: ValueId) -> Option<&Bits> {
        self[self.number_value(id)?].bits()
    }

    /// The bytes by which a `getelementptr` steps, where a single step of that many bytes is poison
    /// in just the same cases. So no partial sum may lie outside the two ends.
    pub(super) fn constant_step(&self, id: ValueId) -> Option<Bits> {
        let (value, layout) = (&self[id], &self.module.layout);
        let (Op::Gep(element), Type::Ptr(space)) = (value.op()?, &value.ty) else { return None };
        let (width, indices) = (layout.index_width(*space), &value.operands[1..]);
        let in_bytes = *element == Type::Int(8)
            && matches!(indices, [only] if self[*only].ty == Type::Int(width));
        if in_bytes || self.module.text.typed_pointers || width > 64 {
            return None;
        }
        let numbers = indices.iter().map(|&index| self[index].bits()?.to_i128());
        let numbers: SmallVec<[i128; 3]> = numbers.collect::<Option<_>>()?;
        if element.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_)))) {
            return None;
        }
        let backwards_too = indices.len() == 1 && !value.flags.contains(Flags::NUW);
        let fits = |number: i128| {
            (number >= 0 || backwards_too)
                && (-1 << (width - 1)..1 << (width - 1)).contains(&number)
        };
        let (mut ty, mut total) = (element, 0);
        for (position, &index) in numbers.iter().enumerate() {
            fits(index).then_some(())?;
            total += match ty {
                _ if position == 0 => index * i128::from(layout.alloc_size(ty)?),
                Type::Array(_, inner) => {
                    ty = inner;
                    index * i128::from(layout.alloc_size(inner)?)
                }
                Type::Struct { fields, .. } => {
                    let offset = *layout.field_offsets(ty)?.get(index as usize)?;
                    ty = &fields[index as usize];
                    offset.into()
                }
                _ => return None,
            };
            fits(total).then_some(())?;
        }
        // With an index that is not zero, `inbounds` says something even of an empty step.
        let empty = total == 0 && numbers.iter().any(|&index| index != 0);
        (!(empty && value.flags.contains(Flags::INBOUNDS))).then(|| Bits::from_i128(width, total))
    }
}
