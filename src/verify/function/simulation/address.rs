//! Where a pointer points, in a form that does not depend on how it was computed.
//!
//! The form is right only for a pointer that is neither undef nor poison, as that of an access is.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::{Node, Shape};
use super::{Simulation, shape};
use crate::ir::{Bits, CastOp, DataLayout, Flags, IntOp, Op, Type};
use crate::semantics::Side;

const MAX_TERMS: usize = 6;
/// How far an index is looked into.
const MAX_DEPTH: usize = 24;

/// A base, plus a number, plus multiples of sign-extended indices.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    pub base: Node,
    pub offset: u64,
    terms: BTreeMap<Node, u64>,
    /// Offsets wrap around past this.
    mask: u64,
}

/// What a base is known to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Argument {
        noalias: bool,
    },
    /// By its position among the source's.
    Global(usize),
    Slot,
    /// The `noalias` result of a call.
    Allocation,
}

#[derive(Default)]
pub struct Addresses {
    known: FxHashMap<Node, Rc<Address>>,
    objects: FxHashMap<Node, Object>,
}

impl Address {
    /// The distance from the base, if it is a constant.
    pub fn constant_offset(&self) -> Option<u64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// How far `other` lies after this, if that is a constant.
    pub fn distance_to(&self, other: &Address) -> Option<u64> {
        let is_alike = self.base == other.base && self.terms == other.terms;
        is_alike.then_some(other.offset.wrapping_sub(self.offset) & self.mask)
    }

    fn add(&mut self, bytes: u64) {
        self.offset = self.offset.wrapping_add(bytes) & self.mask;
    }
}

impl Addresses {
    pub fn name(&mut self, base: Node, object: Object) {
        self.objects.insert(base, object);
    }

    pub fn object(&self, base: Node) -> Option<Object> {
        self.objects.get(&base).copied()
    }

    /// Whether two accesses, one of which writes, share no byte. Absent sizes may be any.
    pub fn are_apart(&self, a: (&Address, Option<u64>), b: (&Address, Option<u64>)) -> bool {
        use Object::*;
        let ((a, a_size), (b, b_size)) = (a, b);
        if a.base != b.base {
            let [Some(a), Some(b)] = [a, b].map(|it| self.object(it.base)) else { return false };
            return !matches!(
                (a, b),
                (Argument { noalias: false }, Argument { noalias: false } | Global(_))
                    | (Global(_), Argument { noalias: false })
            );
        }
        let Some((a_size, b_size)) = a_size.zip(b_size) else { return false };
        // Whatever the indices are, the distance is the same modulo a power of two.
        let stride = |it: &Address, index| it.terms.get(index).copied().unwrap_or(0);
        let indices = a.terms.keys().chain(b.terms.keys());
        let varying = indices.fold(0, |bits, it| bits | stride(a, it).wrapping_sub(stride(b, it)));
        let fixed = a.mask & varying.wrapping_sub(1) & !varying;
        let distance = b.offset.wrapping_sub(a.offset) & fixed;
        distance >= a_size && b_size > 0 && fixed - distance >= b_size - 1
    }
}

impl<'a> Simulation<'a> {
    pub(super) fn layout(&self) -> &'a DataLayout {
        &self.program(Side::Source).module.layout
    }

    pub(super) fn address(&mut self, pointer: Node) -> Rc<Address> {
        if let Some(known) = self.addresses.known.get(&pointer) {
            return known.clone();
        }
        let address = self.derived_address(pointer).unwrap_or_else(|| {
            let width = match *self.graph.ty(pointer) {
                Type::Ptr(space) => self.layout().index_width(space).min(u64::BITS),
                _ => u64::BITS,
            };
            let mask = u64::MAX >> (u64::BITS - width);
            Address { base: pointer, offset: 0, terms: BTreeMap::new(), mask }.into()
        });
        self.addresses.known.insert(pointer, address.clone());
        address
    }

    /// Whether a defined pointer lies past the end of an access, by steps that cannot wrap around.
    pub(super) fn lies_past(&self, mut pointer: Node, (other, bytes): (&Address, u64)) -> bool {
        let mut least: u64 = 0;
        for _ in 0..MAX_DEPTH {
            let (Some((Op::Gep(element), flags)), &[from, index]) =
                (self.graph.op(pointer), &self.graph.operands(pointer)[..])
            else {
                break;
            };
            if !flags.contains(Flags::NUW) {
                break;
            }
            let step =
                self.graph.bits(index).filter(|it| *element == Type::Int(8) && !it.is_negative());
            (pointer, least) =
                (from, least.saturating_add(step.and_then(Bits::to_u64).unwrap_or(0)));
            let distance = self.addresses.known.get(&pointer).and_then(|it| it.distance_to(other));
            if distance.and_then(|it| it.checked_add(bytes)).is_some_and(|end| end <= least) {
                return true;
            }
        }
        false
    }

    fn derived_address(&mut self, pointer: Node) -> Option<Rc<Address>> {
        let operands = self.graph.operands(pointer).clone();
        let (&from, indices) = operands.split_first()?;
        let Type::Ptr(space) = *self.graph.ty(pointer) else { return None };
        let (width, layout) = (self.layout().index_width(space), self.layout());
        let (index, stride) = match (self.graph.shape(pointer), indices) {
            (Shape::Constrained { .. }, _) => return Some(self.address(from)),
            (Shape::Operation { op: Op::Gep(element), .. }, &[index])
                if width <= u64::BITS && shape::has_fixed_size(element) =>
            {
                (index, layout.alloc_size(element)?)
            }
            _ => return None,
        };
        let mut address = Address::clone(&self.address(from));
        self.add_index(&mut address, (index, stride), width);
        address.terms.retain(|_, stride| *stride != 0);
        (address.terms.len() <= MAX_TERMS).then(|| address.into())
    }

    /// `width` is that of the pointer's offset.
    fn add_index(&self, to: &mut Address, (mut index, mut stride): (Node, u64), width: u32) {
        let number = |node| self.graph.bits(node)?.sign_resize(u64::BITS).to_u64();
        if let Some(number) = number(index) {
            return to.add(number.wrapping_mul(stride));
        }
        for _ in 0..MAX_DEPTH {
            let Some((op, flags)) = self.graph.op(index) else { break };
            let operands = self.graph.operands(index);
            // Narrow arithmetic commutes with the extension only if it does not wrap.
            let is_exact = flags.contains(Flags::NSW)
                || matches!(*self.graph.ty(index), Type::Int(own) if own >= width);
            let (addend, factor) = match (op, operands.get(1).and_then(|&it| number(it))) {
                (Op::Cast(CastOp::SExt), _) => (0, 1),
                (Op::Cast(CastOp::ZExt), _) if flags.contains(Flags::NNEG) => (0, 1),
                (Op::Int(IntOp::Or), Some(it)) if flags.contains(Flags::DISJOINT) => (it, 1),
                _ if !is_exact => break,
                (Op::Cast(CastOp::Trunc), _) => (0, 1),
                (Op::Int(IntOp::Add), Some(it)) => (it, 1),
                (Op::Int(IntOp::Sub), Some(it)) => (it.wrapping_neg(), 1),
                (Op::Int(IntOp::Mul), Some(it)) => (0, it),
                (Op::Int(IntOp::Shl), Some(it @ ..64)) => (0, 1 << it),
                _ => break,
            };
            to.add(addend.wrapping_mul(stride));
            (index, stride) = (operands[0], stride.wrapping_mul(factor));
        }
        let total = to.terms.entry(index).or_default();
        *total = total.wrapping_add(stride) & to.mask;
    }
}
