//! The demands that depend on what is known of an operand, and the choices where nothing is.

use super::infer::{Checked, Inference, Relation};
use super::instruction::{INTEGER, POINTER};
use super::unify::{Element, Kinds, Shape};
use super::{NodeId, NodeKind, Written};
use crate::ir::{CastOp, Op, Type};

impl Inference<'_> {
    /// Goes on with a postponed node, and says whether it is done. With `force` it is.
    pub(super) fn resume(&mut self, id: NodeId, force: bool) -> Checked<bool> {
        let rule = self.rule;
        let NodeKind::Instruction(template) = &rule[id].kind else {
            return self.members(id, rule[id].kind.operands(), force);
        };
        match (&template.op, &template.operands[..]) {
            (Op::Select, &[condition, ..]) => {
                if self.shape(condition).is_vector() {
                    self.shaped_like(id, condition, Element::Open(Kinds::LANE))?;
                } else if force || self.shape(id) == Shape::Scalar {
                    self.exactly(condition, &Type::BOOL)?;
                }
                Ok(self.shape(condition) != Shape::Open)
            }
            (Op::ShuffleVector, &[a, _, mask]) => {
                let class = |shape| self.found.unifier.shape_class(shape);
                let mut named = self.found.named_lanes.iter().map(|&(_, shape)| class(shape));
                let is_named = named.any(|named| named == class(self.ty(mask).shape));
                if force && self.shape(mask) == Shape::Vector && !is_named {
                    self.shaped_like(mask, a, Element::Open(INTEGER))?;
                }
                Ok(force || self.shape(mask) != Shape::Vector)
            }
            (Op::ExtractValue(path), &[aggregate]) => self.member(id, aggregate, path, force),
            (Op::InsertValue(path), &[aggregate, new]) => self.member(new, aggregate, path, force),
            (Op::Gep(_), operands) => self.address_shape(id, operands, force),
            (Op::Cast(CastOp::Bitcast), &[operand]) => self.bitcast(id, operand, force),
            _ => Ok(true),
        }
    }

    fn members(&mut self, id: NodeId, members: &[NodeId], force: bool) -> Checked<bool> {
        if self.shape(id).is_vector() {
            return members
                .iter()
                .try_for_each(|&m| self.lane_of(m, id, Kinds::LANE))
                .map(|()| true);
        }
        let types = match self.found.unifier.element(self.ty(id)) {
            Element::Array(length, member) if *length == members.len() as u64 => {
                vec![*member; members.len()]
            }
            Element::Struct { fields, .. } if fields.len() == members.len() => fields.clone(),
            Element::Open(kinds) if kinds.contains(Kinds::AGGREGATE) => {
                return if force { self.error("write the type of this value") } else { Ok(false) };
            }
            _ => {
                let (ty, count) = (self.found.unifier.describe(self.ty(id)), members.len());
                return self.error(format!("this value has {count} member(s), but must be {ty}"));
            }
        };
        members.iter().zip(types).try_for_each(|(&m, ty)| self.expect(m, ty)).map(|()| true)
    }

    fn member(&mut self, id: NodeId, whole: NodeId, path: &[u32], force: bool) -> Checked<bool> {
        let mut ty = self.ty(whole);
        for &index in path {
            ty = match self.found.unifier.element(ty) {
                Element::Array(length, member) if u64::from(index) < *length => *member,
                Element::Struct { fields, .. } if (index as usize) < fields.len() => {
                    fields[index as usize]
                }
                Element::Open(kinds) if kinds.contains(Kinds::AGGREGATE) => {
                    let message = format!("write the type of {}", self.rule.mention(whole));
                    return if force { self.error(message) } else { Ok(false) };
                }
                _ => {
                    let ty = self.found.unifier.describe(ty);
                    return self.error(format!("{ty} has no member {index}"));
                }
            };
        }
        self.expect(id, ty).map(|()| true)
    }

    /// A `getelementptr` gives a vector just when some operand is one.
    fn address_shape(&mut self, id: NodeId, operands: &[NodeId], force: bool) -> Checked<bool> {
        let has_shape = |this: &Self, test: fn(Shape) -> bool| -> Vec<NodeId> {
            operands.iter().copied().filter(|&operand| test(this.shape(operand))).collect()
        };
        let mut vectors = has_shape(self, Shape::is_vector);
        let mut open = has_shape(self, |shape| shape == Shape::Open);
        if force && vectors.is_empty() && self.shape(id).is_vector() {
            vectors.extend(open.pop());
        }
        for &vector in &vectors {
            self.shaped_like(id, vector, Element::Open(POINTER))?;
        }
        if !(force || open.is_empty() || self.shape(id) == Shape::Scalar) {
            return Ok(false);
        }
        for operand in has_shape(self, |shape| shape == Shape::Open) {
            self.require(operand, Shape::Scalar, Kinds::LANE)?;
        }
        if vectors.is_empty() {
            self.require(id, Shape::Scalar, POINTER)?;
        }
        Ok(true)
    }

    fn bitcast(&mut self, id: NodeId, operand: NodeId, force: bool) -> Checked<bool> {
        let kinds = |id| self.found.unifier.element(self.ty(id)).kinds();
        if kinds(id) == POINTER || kinds(operand) == POINTER {
            return self.expect(id, self.ty(operand)).map(|()| true);
        }
        if !force {
            return Ok(false);
        }
        self.relate(id, Relation::KeepsSize);
        for (side, other) in [(id, operand), (operand, id)] {
            self.require(side, Shape::Open, Kinds::NUMBER)?;
            // An integer of the other side's size is no free width.
            let unifier = &self.found.unifier;
            if let Element::Known(Type::Float(kind)) = *unifier.element(self.ty(other))
                && unifier.element(self.ty(side)).kinds() == INTEGER
                && !(self.shape(side).is_vector() || self.shape(other).is_vector())
            {
                let integer = self.written(&Written::Element(Type::Int(kind.width())));
                self.expect(side, integer)?;
            }
        }
        Ok(true)
    }
}
