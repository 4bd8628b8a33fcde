//! Which bytes an instruction touches, and so whether two may change places.

use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, Kind, ValueId};
use super::view::Reading;
use crate::ir::{Constant, Effect, Intrinsic, Lanes, Op, Type};

/// How many `getelementptr` are looked through.
const MAX_STEPS: usize = 8;
/// Offsets and sizes below this cannot wrap around at any index width that is heeded.
const MAX_BYTES: i128 = 1 << 24;

#[derive(Clone, Copy)]
struct Touch {
    pointer: ValueId,
    /// Absent for all of the object.
    size: Option<u64>,
    writes: bool,
}

impl Graph<'_> {
    /// Whether it makes no difference which of two instructions runs first, unless the program has
    /// undefined behaviour. Neither may be the other's operand.
    pub fn commute(&self, a: ValueId, b: ValueId) -> bool {
        let Some((first, second)) = self.touches(a).zip(self.touches(b)) else { return false };
        first.iter().all(|a| second.iter().all(|b| !a.writes && !b.writes || self.are_apart(a, b)))
    }

    /// Whether the instruction always returns, and all that it touches is known.
    pub fn has_footprint(&self, id: ValueId) -> bool {
        self.touches(id).is_some()
    }

    fn touches(&self, id: ValueId) -> Option<SmallVec<[Touch; 2]>> {
        let value = &self[id];
        let call = self.original(id).and_then(|own| own.call.as_ref());
        call.is_none_or(|call| call.bundles.is_empty()).then_some(())?;
        let touch = |at: usize, size, writes| Touch { pointer: value.operands[at], size, writes };
        let is_scalable = |ty: &Type| matches!(ty.lanes(), Some(Lanes::Scalable(_)));
        let size_of = |id: ValueId| {
            self.module
                .layout
                .store_size(&self[id].ty)
                .filter(|_| !self[id].ty.contains(&is_scalable))
        };
        Some(match value.op()? {
            Op::Load(access) | Op::Store(access) if !access.is_plain() => {
                return None;
            }
            Op::Load(_) => smallvec![touch(0, size_of(id), false)],
            Op::Store(_) => smallvec![touch(1, size_of(value.operands[0]), true)],
            Op::Intrinsic(bulk @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) => {
                self[value.operands[3]].bits().filter(|volatile| volatile.is_zero())?;
                let size = self[value.operands[2]].bits().and_then(|bytes| bytes.to_u64());
                let read = (*bulk != Intrinsic::Memset).then(|| touch(1, size, false));
                read.into_iter().chain([touch(0, size, true)]).collect()
            }
            marker @ Op::Intrinsic(_) if marker.effect() == Effect::Lifetime => {
                smallvec![touch(value.operands.len() - 1, None, true)]
            }
            Op::Alloca { .. } | Op::Intrinsic(Intrinsic::Assume) => SmallVec::new(),
            _ => return None,
        })
    }

    fn are_apart(&self, a: &Touch, b: &Touch) -> bool {
        let [(base, start), (other, other_start)] = [a, b].map(|it| self.constant_base(it.pointer));
        if base == other {
            let ends_before = |start: i128, size: Option<u64>, next| {
                size.is_some_and(|size| start + i128::from(size) <= next)
            };
            let are_sized =
                a.size.max(b.size) < Some(MAX_BYTES as u64) && a.size.min(b.size).is_some();
            return are_sized
                && (ends_before(start, a.size, other_start)
                    || ends_before(other_start, b.size, start));
        }
        let [first, second] = [base, other].map(|pointer| self.object(pointer));
        let is_local = |id: ValueId| matches!(self[id].op(), Some(Op::Alloca { .. }));
        // What came from outside cannot point into this call's own stack objects.
        let is_foreign = |id: ValueId| {
            matches!(self[id].kind, Kind::Parameter(_) | Kind::Constant(Constant::Global(_)))
        };
        first != second
            && [first, second].into_iter().any(is_local)
            && [first, second].into_iter().all(|id| is_local(id) || is_foreign(id))
    }

    /// A pointer, and how many bytes after it this one is.
    fn constant_base(&self, mut pointer: ValueId) -> (ValueId, i128) {
        let mut offset = 0;
        for _ in 0..MAX_STEPS {
            let view = self
                .view(pointer, Reading::Bytes)
                .or_else(|| self.view(pointer, Reading::AsWritten));
            let Some(view) = view.filter(|view| view.op == Op::Gep(Type::Int(8))) else { break };
            let &[base, step] = &view.operands[..] else { break };
            let step = self[step]
                .bits()
                .filter(|bits| self.is_index(base, bits.width()))
                .and_then(|bits| bits.to_i128());
            let Some(step) = step.filter(|step| step.abs() < MAX_BYTES) else { break };
            (pointer, offset) = (base, offset + step);
        }
        (pointer, offset)
    }

    /// Whether a step of this width is taken as it is, in an address space of 32 bits or more.
    fn is_index(&self, pointer: ValueId, width: u32) -> bool {
        matches!(self[pointer].ty, Type::Ptr(space)
            if (32..=64).contains(&width) && self.module.layout.index_width(space) == width)
    }

    /// What the pointer is based on. No step leads into another object.
    fn object(&self, mut pointer: ValueId) -> ValueId {
        for _ in 0..MAX_STEPS {
            if matches!(self[pointer].op(), Some(Op::Gep(_))) {
                pointer = self[pointer].operands[0];
            }
        }
        pointer
    }
}
