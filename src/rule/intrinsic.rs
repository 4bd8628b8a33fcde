//! Infers the types of a call of an intrinsic from its signature in the table.

use super::infer::{Checked, Inference, Relation};
use super::instruction::BOOL;
use super::unify::{Element, Shape, Ty};
use super::{NodeId, NodeKind};
use crate::ir::{
    ElementClass, Immediate, Intrinsic, MAX_WIDTH, Overload, ShapeClass, Slot, Type, WidthClass,
};

impl Inference<'_> {
    pub(super) fn intrinsic(
        &mut self,
        call: NodeId,
        intrinsic: Intrinsic,
        operands: &[NodeId],
    ) -> Checked {
        let (signature, count) = (intrinsic.signature(), operands.len());
        let Some(parameters) = signature.parameters_for(count) else {
            return self.error(format!("`llvm.{intrinsic}` does not take {count} argument(s)"));
        };
        let mut overloads = Vec::new();
        for overload in signature.overloads {
            let ty = self.overload(overload, overloads.first().copied());
            overloads.push(ty);
        }
        for (&node, slot) in operands.iter().zip(parameters).chain([(&call, signature.result)]) {
            let wanted = self.slot(slot, &overloads);
            self.expect(node, wanted)?;
            match slot {
                Slot::Overloaded(position) => match signature.overloads[position].width {
                    // The result speaks for all the nodes of its type.
                    _ if node != call && slot == signature.result => {}
                    WidthClass::AtLeast(least) => self.relate(node, Relation::AtLeast(least)),
                    WidthClass::MultipleOf(unit) => self.relate(node, Relation::MultipleOf(unit)),
                    WidthClass::Length => self.index(node, Shape::Open)?,
                    WidthClass::Any | WidthClass::Usually(_) => {}
                },
                Slot::Immediate(immediate) => self.immediate(call, node, immediate)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A new type that may still become any that the overload allows.
    fn overload(&mut self, overload: &Overload, first: Option<Ty>) -> Ty {
        let shape = match overload.shape {
            ShapeClass::ScalarOrVector | ShapeClass::AsFirst => Shape::Open,
            ShapeClass::Scalar => Shape::Scalar,
            ShapeClass::Vector => Shape::Vector,
        };
        let mut ty = self.found.unifier.fresh(shape, Element::Open(overload.element.into()));
        if let (Some(first), ElementClass::AsFirst) = (first, overload.element) {
            ty.element = first.element;
        }
        if let (Some(first), ShapeClass::AsFirst) = (first, overload.shape) {
            ty.shape = first.shape;
        }
        if let WidthClass::Usually(width) = overload.width {
            self.defaults.push((ty, Type::Int(width)));
        }
        ty
    }

    fn slot(&mut self, slot: Slot, overloads: &[Ty]) -> Ty {
        match slot {
            Slot::Overloaded(position) => overloads[position],
            Slot::LaneOf(position) => {
                Ty { shape: self.found.unifier.new_shape(Shape::Scalar), ..overloads[position] }
            }
            Slot::MaskOf(position) => {
                Ty { element: self.found.unifier.new_element(BOOL), ..overloads[position] }
            }
            Slot::Pair(first, second) => {
                let fields = vec![self.slot(*first, overloads), self.slot(*second, overloads)];
                self.found.unifier.fresh(Shape::Scalar, Element::Struct { packed: false, fields })
            }
            Slot::Void
            | Slot::Int(_)
            | Slot::Float(_)
            | Slot::IntVector { .. }
            | Slot::Immediate(_)
            | Slot::FormerSize => self.import(&slot.ty(&[])),
        }
    }

    /// A rule is freer here than LLVM is, because Alive2's dialect is: a flag may be any constant,
    /// and a scale may be poison, or the whole width of a signed number.
    fn immediate(&mut self, call: NodeId, operand: NodeId, immediate: Immediate) -> Checked {
        match immediate {
            Immediate::Flag if self.rule.is_constant(operand) => {}
            Immediate::Flag => {
                let flag = self.rule.mention(operand);
                return self.error(format!("{flag} must be a constant here"));
            }
            // The prover ignores bits above the ten classes. LLVM rejects them, so then no rule fires.
            Immediate::FloatClasses if self.rule.is_computed_number(operand) => {}
            Immediate::FloatClasses => _ = self.literal(operand, Immediate::ALL_FLOAT_CLASSES)?,
            Immediate::Scale { .. } if matches!(self.rule[operand].kind, NodeKind::Poison) => {}
            Immediate::Scale { .. } => {
                let scale = self.literal(operand, MAX_WIDTH)?;
                self.relate(call, Relation::AtLeast(scale));
            }
            // `check.rs` holds it against the numbers of lanes, once those are known.
            Immediate::Position { .. } => _ = self.literal(operand, u32::MAX)?,
            Immediate::FormerAlignment => {
                let bytes = self.literal(operand, 1 << 31)?;
                if bytes != 0 && !bytes.is_power_of_two() {
                    return self.error(format!("the alignment {bytes} is not a power of two"));
                }
            }
        }
        Ok(())
    }

    fn literal(&mut self, id: NodeId, limit: u32) -> Checked<u32> {
        match self.rule.small_literal(id) {
            Some(value) if value <= limit => Ok(value),
            _ => {
                let value = self.rule.mention(id);
                self.error(format!("{value} must be a literal from 0 to {limit} here"))
            }
        }
    }
}
