//! What the source is sure to find in memory, within one block.

use super::LockStep;
use super::obligation::Node;
use crate::ir::{Constant, InstId, Lanes, Op, Operand, Role, Type, ValueRef};
use crate::semantics::Side;

/// Where a value of some type lies: at a known distance from a pointer.
#[derive(PartialEq)]
pub(super) struct Place<'a> {
    base: Node,
    pointer_type: &'a Type,
    offset: i64,
    ty: &'a Type,
}

/// Places, each with a value of the target that refines what it holds.
pub(super) type Contents<'a> = Vec<(Place<'a>, ValueRef)>;

impl<'a> LockStep<'a> {
    /// The place that the source accesses through this pointer.
    fn place(&self, pointer: &'a Operand, ty: &'a Type) -> Place<'a> {
        let (mut base, mut offset) = (self.uncopied(&pointer.value), 0);
        while let Some((inner, step)) = self.constant_step(base) {
            (base, offset) = (self.uncopied(inner), offset + i64::from(step));
        }
        Place { base: self.node(Side::Source, base), pointer_type: &pointer.ty, offset, ty }
    }

    /// The base and the distance of a `getelementptr` of the source whose indices are constants.
    fn constant_step(&self, pointer: &ValueRef) -> Option<(&'a ValueRef, i32)> {
        let &ValueRef::Instruction(id) = pointer else { return None };
        let instruction = self.instruction(Side::Source, id);
        let (Op::Gep(element), [base, indices @ ..]) = (&instruction.op, &instruction.operands[..])
        else {
            return None;
        };
        let indices = indices.iter().map(|index| match &index.value {
            ValueRef::Constant(Constant::Bits(bits)) => bits.to_i128()?.try_into().ok(),
            _ => None,
        });
        let layout = &self.pair.sides[0].module.layout;
        let step = layout.constant_offset(element, &indices.collect::<Option<Vec<i64>>>()?)?;
        Some((&base.value, step.try_into().ok()?))
    }

    fn are_disjoint(&self, a: &Place, b: &Place) -> bool {
        let is_alloca = |base: &Node| {
            base.instruction().is_some_and(|(side, id)| {
                matches!(self.instruction(side, id).op, Op::Alloca { .. })
            })
        };
        let is_older = |base: &Node| {
            matches!(
                base,
                Node::Target(ValueRef::Parameter(_) | ValueRef::Constant(Constant::Global(_)))
            )
        };
        if a.base != b.base {
            return [(a, b), (b, a)]
                .iter()
                .any(|(a, b)| is_alloca(&a.base) && (is_alloca(&b.base) || is_older(&b.base)));
        }
        let (layout, &Type::Ptr(space)) = (&self.pair.sides[0].module.layout, a.pointer_type)
        else {
            return false;
        };
        let (low, high) = if a.offset <= b.offset { (a, b) } else { (b, a) };
        let gap = high.offset.abs_diff(low.offset);
        // No access is half as large as the address space, so a smaller gap cannot wrap around.
        a.pointer_type == b.pointer_type
            && u64::BITS - gap.leading_zeros() < layout.index_width(space)
            && !low.ty.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_))))
            && layout.store_size(low.ty).is_some_and(|size| size <= gap)
    }

    /// Keeps `known` up to date past an anchor. A load that the target lacks gets its image from there.
    pub(super) fn track_memory(&mut self, known: &mut Contents<'a>, id: InstId) {
        let anchor = self.instruction(Side::Source, id);
        let (pointer, place, value) = match (&anchor.op, &anchor.operands[..]) {
            (Op::Load(access), [pointer]) if !access.volatile && !access.atomic => {
                let place = self.place(pointer, &anchor.ty);
                if let Some((_, value)) = known.iter().find(|it| it.0 == place) {
                    self.record(id, value.clone());
                }
                // Metadata may make poison of what is there.
                let is_plain = anchor
                    .metadata
                    .iter()
                    .all(|it| matches!(it.kind.role(), Role::Inert | Role::Promise));
                (pointer, place, self.images.get(&id).filter(|_| is_plain).cloned())
            }
            (Op::Store(access), [value, pointer]) if !access.volatile && !access.atomic => {
                let place = self.place(pointer, &value.ty);
                known.retain(|(other, _)| self.are_disjoint(other, &place));
                (pointer, place, self.image(&value.value))
            }
            _ => return known.clear(),
        };
        if self.pair.sides[0].module.layout.store_size(place.ty) > Some(0) {
            self.accessed
                .entry(self.node(Side::Source, &pointer.value))
                .or_default()
                .push(self.homes[0][&id]);
        }
        known.extend(value.map(|value| (place, value)));
    }
}
