//! The types that each instruction and intrinsic demands of its operands and its result.

use super::infer::{Checked, Inference, Relation};
use super::unify::{Element, Kinds, Shape, Ty};
use super::{NodeId, NodeKind, Template, Written};
use crate::ir::{
    AttributeArgument, Attributes, Callee, CastOp, Flags, FloatKind, Intrinsic, MAX_WIDTH, Op, Type,
};

const INTEGER: Kinds = Kinds::INTEGER;
const FLOAT: Kinds = Kinds::FLOAT;
const POINTER: Kinds = Kinds::POINTER;
const BOOL: Element = Element::Known(Type::BOOL);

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
        attributes.0.iter().try_for_each(|attribute| {
            match (&*attribute.name, &attribute.argument) {
                (_, AttributeArgument::Range(low, _)) => {
                    self.shaped_like(id, id, Element::Known(Type::Int(low.width())))
                }
                ("nofpclass", _) => self.require(id, Shape::Open, FLOAT),
                ("align" | "nonnull" | "dereferenceable" | "dereferenceable_or_null", _) => {
                    self.require(id, Shape::Open, POINTER)
                }
                _ => Ok(()),
            }
        })
    }

    /// An index. A literal one without a type is an `i64`.
    fn index(&mut self, id: NodeId, shape: Shape) -> Checked {
        if matches!(self.rule[id].kind, NodeKind::Integer { .. }) {
            self.defaults.push((self.ty(id), Type::Int(64)));
        }
        self.require(id, shape, INTEGER)
    }

    fn cast(&mut self, id: NodeId, cast: CastOp, operand: NodeId) -> Checked {
        use CastOp::*;
        match cast {
            ZExt | SExt | FpExt => self.relate(id, Relation::Widens),
            Trunc | FpTrunc => self.relate(id, Relation::Narrows),
            _ => {}
        }
        let (from, to) = match cast {
            Trunc | ZExt | SExt | ZExtOrTrunc | SExtOrTrunc => (INTEGER, INTEGER),
            FpTrunc | FpExt => (FLOAT, FLOAT),
            FpToUi | FpToSi => (FLOAT, INTEGER),
            UiToFp | SiToFp => (INTEGER, FLOAT),
            PtrToInt | PtrToAddr => (POINTER, INTEGER),
            IntToPtr => (INTEGER, POINTER),
            AddrSpaceCast => (POINTER, POINTER),
            Bitcast => {
                self.postponed.push(id);
                self.require(operand, Shape::Open, Kinds::LANE)?;
                return self.require(id, Shape::Open, Kinds::LANE);
            }
        };
        self.converts(operand, from, id, to)
    }

    /// An `i1` argument that must be known when the instruction is made.
    fn flag(&mut self, id: NodeId) -> Checked {
        if !self.rule.is_constant(id) {
            return self.error(format!("{} must be a constant here", self.rule.mention(id)));
        }
        self.exactly(id, &Type::BOOL)
    }

    /// An argument that must be a literal, of this width and at most `limit`.
    fn immediate(&mut self, id: NodeId, width: u32, limit: u32) -> Checked<u32> {
        self.exactly(id, &Type::Int(width))?;
        match self.rule.small_literal(id) {
            Some(value) if value <= limit => Ok(value),
            _ => {
                let value = self.rule.mention(id);
                self.error(format!("{value} must be a literal from 0 to {limit} here"))
            }
        }
    }

    fn returns_pair(&mut self, id: NodeId, first: NodeId, second: Element) -> Checked<Ty> {
        let first = self.ty(first);
        let second = Ty { element: self.found.unifier.new_element(second), ..first };
        let pair = Element::Struct { packed: false, fields: vec![first, second] };
        let pair = self.found.unifier.fresh(Shape::Scalar, pair);
        self.expect(id, pair).map(|()| second)
    }

    fn intrinsic(&mut self, id: NodeId, intrinsic: Intrinsic, operands: &[NodeId]) -> Checked {
        use Intrinsic::*;
        let all = &[operands, &[id]].concat();
        match (intrinsic, operands) {
            (Ctpop | BitReverse | Ffs, [_])
            | (SMax | SMin | UMax | UMin | Expect, [_, _])
            | (SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat, [_, _])
            | (Fshl | Fshr, [_, _, _]) => self.alike(all, INTEGER),
            (Bswap, [_]) => {
                self.relate(id, Relation::MultipleOf(16));
                self.alike(all, INTEGER)
            }
            (Abs | Ctlz | Cttz, &[a, flag]) => {
                self.flag(flag)?;
                self.alike(&[a, id], INTEGER)
            }
            (SCmp | UCmp, &[a, b]) => {
                self.relate(id, Relation::AtLeast(2));
                self.alike(&[a, b], INTEGER)?;
                self.converts(a, INTEGER, id, INTEGER)
            }
            (SAddOverflow | SSubOverflow | SMulOverflow, &[a, b])
            | (UAddOverflow | USubOverflow | UMulOverflow, &[a, b]) => {
                self.alike(&[a, b], INTEGER)?;
                self.returns_pair(id, a, BOOL).map(drop)
            }
            (SMulFix | UMulFix | SMulFixSat | UMulFixSat, &[a, b, scale]) => {
                // Alive2's dialect allows a poison scale, and a signed one that is the whole width.
                if matches!(self.rule[scale].kind, NodeKind::Poison) {
                    self.exactly(scale, &Type::Int(32))?;
                } else {
                    let scale = self.immediate(scale, 32, MAX_WIDTH)?;
                    self.relate(id, Relation::AtLeast(scale));
                }
                self.alike(&[a, b, id], INTEGER)
            }

            (FAbs | Sqrt | Canonicalize | Sin | Cos | AmdgcnRcp | AmdgcnSin, [_])
            | (Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt, [_])
            | (CopySign | MinNum | MaxNum | FMin | FMax, [_, _])
            | (Minimum | Maximum | MinimumNum | MaximumNum, [_, _])
            | (Fma | FMulAdd, [_, _, _]) => self.alike(all, FLOAT),
            (AmdgcnRcpLegacy, [_]) | (AmdgcnFMulLegacy, [_, _]) => {
                all.iter().try_for_each(|&id| self.exactly(id, &Type::Float(FloatKind::Float)))
            }
            (Frexp, &[a]) => {
                self.require(a, Shape::Open, FLOAT)?;
                let exponent = self.returns_pair(id, a, Element::Open(INTEGER))?;
                self.defaults.push((exponent, Type::Int(32)));
                Ok(())
            }
            (Ldexp, &[a, exponent]) => {
                self.defaults.push((self.ty(exponent), Type::Int(32)));
                self.alike(&[a, id], FLOAT)?;
                self.shaped_like(exponent, a, Element::Open(INTEGER))
            }
            (IsFpClass, &[a, classes]) => {
                self.immediate(classes, 32, 1023)?;
                self.require(a, Shape::Open, FLOAT)?;
                self.shaped_like(id, a, BOOL)
            }
            (FpToSiSat | FpToUiSat, &[a]) => self.converts(a, FLOAT, id, INTEGER),

            (VScale, []) => self.require(id, Shape::Scalar, INTEGER),
            (StepVector, []) => {
                self.relate(id, Relation::AtLeast(8));
                self.require(id, Shape::Vector, INTEGER)
            }
            (Reverse, &[a]) => {
                self.require(a, Shape::Vector, Kinds::LANE)?;
                self.expect(id, self.ty(a))
            }
            (VectorInsert, &[whole, part, index]) => {
                self.expect(id, self.ty(whole))?;
                self.subvector(part, whole, index)
            }
            (VectorExtract, &[whole, index]) => self.subvector(id, whole, index),
            (ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor, &[a])
            | (ReduceSMax | ReduceSMin | ReduceUMax | ReduceUMin, &[a]) => {
                self.lane_of(id, a, INTEGER)
            }
            (
                ReduceFMax | ReduceFMin | ReduceCMax | ReduceCMin | ReduceFMaximum | ReduceFMinimum,
                &[a],
            ) => self.lane_of(id, a, FLOAT),
            (ReduceFAdd | ReduceFMul, &[start, a]) => {
                self.lane_of(start, a, FLOAT)?;
                self.expect(id, self.ty(start))
            }

            (PtrMask, &[pointer, mask]) => {
                self.defaults.push((self.ty(mask), Type::Int(64)));
                self.alike(&[pointer, id], POINTER)?;
                self.shaped_like(mask, pointer, Element::Open(INTEGER))
            }
            (MaskedLoad | MaskedGather, &[pointer, ref align @ .., mask, other])
                if align.len() < 2 =>
            {
                self.masked(intrinsic == MaskedGather, other, pointer, align, mask)?;
                self.expect(id, self.ty(other))
            }
            _ => {
                self.effect(intrinsic, operands)?;
                self.exactly(id, &Type::Void)
            }
        }
    }

    /// The operands of an intrinsic that gives no value.
    fn effect(&mut self, intrinsic: Intrinsic, operands: &[NodeId]) -> Checked {
        use Intrinsic::*;
        match (intrinsic, operands) {
            (Trap, []) => Ok(()),
            (Assume, &[condition]) => self.exactly(condition, &Type::BOOL),
            (Memcpy | Memmove | Memset, &[to, from, length, volatile]) => {
                self.require(to, Shape::Scalar, POINTER)?;
                match intrinsic {
                    Memset => self.exactly(from, &Type::Int(8))?,
                    _ => self.require(from, Shape::Scalar, POINTER)?,
                }
                self.index(length, Shape::Scalar)?;
                self.flag(volatile)
            }
            (LifetimeStart | LifetimeEnd, &[ref size @ .., pointer]) if size.len() < 2 => {
                size.iter().try_for_each(|&size| self.exactly(size, &Type::Int(64)))?;
                self.require(pointer, Shape::Scalar, POINTER)
            }
            (MaskedStore | MaskedScatter, &[data, pointer, ref align @ .., mask])
                if align.len() < 2 =>
            {
                self.masked(intrinsic == MaskedScatter, data, pointer, align, mask)
            }
            _ => {
                let count = operands.len();
                self.error(format!("`llvm.{intrinsic}` does not take {count} argument(s)"))
            }
        }
    }

    fn masked(
        &mut self,
        pointer_per_lane: bool,
        data: NodeId,
        pointer: NodeId,
        align: &[NodeId],
        mask: NodeId,
    ) -> Checked {
        self.require(data, Shape::Vector, Kinds::LANE)?;
        self.shaped_like(mask, data, BOOL)?;
        if let &[align] = align {
            let bytes = self.immediate(align, 32, 1 << 31)?;
            if bytes != 0 && !bytes.is_power_of_two() {
                return self.error(format!("the alignment {bytes} is not a power of two"));
            }
        }
        if pointer_per_lane {
            self.shaped_like(pointer, data, Element::Open(POINTER))
        } else {
            self.require(pointer, Shape::Scalar, POINTER)
        }
    }

    fn subvector(&mut self, part: NodeId, whole: NodeId, index: NodeId) -> Checked {
        self.immediate(index, 64, u32::MAX)?;
        self.require(whole, Shape::Vector, Kinds::LANE)?;
        let shape = self.found.unifier.new_shape(Shape::Vector);
        self.expect(part, Ty { shape, ..self.ty(whole) })
    }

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
                if force && self.shape(mask) == Shape::Vector {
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
