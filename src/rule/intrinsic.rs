//! The types that each intrinsic demands of its operands and its result.

use super::infer::{Checked, Inference, Relation};
use super::instruction::{BOOL, FLOAT, INTEGER, POINTER};
use super::unify::{Element, Kinds, Shape, Ty};
use super::{NodeId, NodeKind};
use crate::ir::{FloatKind, Intrinsic, MAX_WIDTH, Type};

impl Inference<'_> {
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

    pub(super) fn intrinsic(
        &mut self,
        id: NodeId,
        intrinsic: Intrinsic,
        operands: &[NodeId],
    ) -> Checked {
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
}
