//! The types that each instruction demands of its operands and its result.

use super::infer::{Checked, Inference, Relation};
use super::unify::{Element, Kinds, Shape, Ty};
use super::{NodeId, NodeKind, Template};
use crate::ir::{Attr, AttributeArgument, Attributes, Callee, CastOp, Conversion, Flags, Op, Type};

pub(super) const INTEGER: Kinds = Kinds::INTEGER;
pub(super) const FLOAT: Kinds = Kinds::FLOAT;
pub(super) const POINTER: Kinds = Kinds::POINTER;
pub(super) const BOOL: Element = Element::Known(Type::BOOL);

impl Inference<'_> {
    pub(super) fn instruction(&mut self, id: NodeId, template: &Template) -> Checked {
        let operands = &template.operands[..];
        match (&template.op, operands) {
            (Op::Int(_), &[a, b]) => self.alike(&[a, b, id], INTEGER)?,
            (Op::Float(_), &[a, b]) => self.alike(&[a, b, id], FLOAT)?,
            (Op::FNeg, &[a]) => self.alike(&[a, id], FLOAT)?,
            (Op::Freeze, &[a]) => self.alike(&[a, id], Kinds::VALUE)?,
            (Op::Cast(cast), &[a]) => self.cast(id, *cast, a)?,
            (op @ (Op::ICmp(_) | Op::FCmp(_)), &[a, b]) => {
                let kinds = if matches!(op, Op::ICmp(_)) { INTEGER | POINTER } else { FLOAT };
                self.alike(&[a, b], kinds)?;
                self.shaped_like(id, a, BOOL)?;
            }
            (Op::Select, &[condition, a, b]) => {
                self.shaped_like(condition, condition, BOOL)?;
                self.alike(&[a, b, id], Kinds::VALUE)?;
                self.postponed.push(id);
            }
            (Op::ExtractElement, &[vector, index]) => {
                self.lane_of(id, vector, Kinds::LANE)?;
                self.index(index, Shape::Scalar)?;
            }
            (Op::InsertElement, &[vector, lane, index]) => {
                self.lane_of(lane, vector, Kinds::LANE)?;
                self.expect(id, self.ty(vector))?;
                self.index(index, Shape::Scalar)?;
            }
            (Op::ShuffleVector, &[a, b, mask]) => {
                self.require(a, Shape::Vector, Kinds::LANE)?;
                self.expect(b, self.ty(a))?;
                let indices =
                    self.found.unifier.fresh(Shape::Vector, Element::Known(Type::Int(32)));
                self.expect(mask, indices)?;
                self.expect(id, Ty { shape: indices.shape, ..self.ty(a) })?;
                self.postponed.push(id);
            }
            (Op::ExtractValue(_), [_]) => self.postponed.push(id),
            (Op::InsertValue(_), &[aggregate, _]) => {
                self.expect(id, self.ty(aggregate))?;
                self.postponed.push(id);
            }
            (Op::Gep(_), [base, indices @ ..]) => {
                self.require(*base, Shape::Open, POINTER)?;
                let shape = self.found.unifier.new_shape(Shape::Open);
                self.expect(id, Ty { shape, ..self.ty(*base) })?;
                indices.iter().try_for_each(|&index| self.index(index, Shape::Open))?;
                self.postponed.push(id);
            }
            (Op::Load(_), &[pointer]) => {
                self.require(pointer, Shape::Scalar, POINTER)?;
                self.require(id, Shape::Open, Kinds::VALUE)?;
            }
            (Op::Store(_), &[_, pointer]) => {
                self.require(pointer, Shape::Scalar, POINTER)?;
                self.exactly(id, &Type::Void)?;
            }
            (Op::Call(Callee::Named(name)), _) => {
                let first = *self.callees.entry(name.clone()).or_insert(id);
                let parameters = self.rule[first].kind.operands();
                if parameters.len() != operands.len() {
                    let count = parameters.len();
                    return self
                        .error(format!("an earlier call gives `@{name}` {count} argument(s)"));
                }
                let pairs = operands.iter().zip(parameters).chain([(&id, &first)]);
                pairs.into_iter().try_for_each(|(&id, &model)| self.expect(id, self.ty(model)))?;
            }
            (Op::Intrinsic(intrinsic), _) => self.intrinsic(id, *intrinsic, operands)?,
            _ => return self.error("this instruction has the wrong number of operands"),
        }
        if template.flags.intersects(Flags::FAST) && !matches!(template.op, Op::FCmp(_)) {
            self.require(id, Shape::Open, FLOAT)?;
        }
        let Some(call) = &template.call else { return Ok(()) };
        self.attributes(id, &call.attributes.result)?;
        let mut parameters = operands.iter().zip(&call.attributes.parameters);
        parameters.try_for_each(|(&operand, attributes)| self.attributes(operand, attributes))
    }

    fn attributes(&mut self, id: NodeId, attributes: &Attributes) -> Checked {
        attributes.0.iter().try_for_each(|attribute| match (attribute.kind, &attribute.argument) {
            (_, AttributeArgument::Range(low, _)) => {
                self.shaped_like(id, id, Element::Known(Type::Int(low.width())))
            }
            (Attr::NoFpClass, _) => self.require(id, Shape::Open, FLOAT),
            (
                Attr::Align | Attr::NonNull | Attr::Dereferenceable | Attr::DereferenceableOrNull,
                _,
            ) => self.require(id, Shape::Open, POINTER),
            _ => Ok(()),
        })
    }

    /// An index. A literal one without a type is an `i64`.
    pub(super) fn index(&mut self, id: NodeId, shape: Shape) -> Checked {
        if matches!(self.rule[id].kind, NodeKind::Integer { .. }) {
            self.defaults.push((self.ty(id), Type::Int(64)));
        }
        self.require(id, shape, INTEGER)
    }

    fn cast(&mut self, id: NodeId, cast: CastOp, operand: NodeId) -> Checked {
        let Some(Conversion { from, to, width }) = cast.conversion() else {
            self.postponed.push(id);
            self.require(operand, Shape::Open, Kinds::LANE)?;
            return self.require(id, Shape::Open, Kinds::LANE);
        };
        if let Some(order) = width {
            self.relate(id, if order.is_gt() { Relation::Widens } else { Relation::Narrows });
        }
        self.converts(operand, from.into(), id, to.into())
    }
}
