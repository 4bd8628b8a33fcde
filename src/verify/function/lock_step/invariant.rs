//! Guesses at what holds of a phi in every iteration. The proof checks each on every edge.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LockStep;
use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, Bits, CastOp, Constant, Flags, Function,
    InstId, IntOp, Op, Type, ValueRef,
};
use crate::semantics::Side;

/// How many instructions are looked at for one guess.
const MAX_VISITED: usize = 32;

/// For phis of the target, attributes that their values seem to keep.
pub(super) type Invariants = FxHashMap<InstId, Attributes>;

fn only(kind: Attr, argument: AttributeArgument) -> Attributes {
    Attributes(vec![Attribute::new(kind, argument)])
}

/// That a number of this width has no more than these low bits.
fn fits(width: u32, bits: u32) -> Attributes {
    only(Attr::Range, AttributeArgument::Range(Bits::new(width, 0), Bits::single(width, bits)))
}

fn seems_non_negative(function: &Function, value: &ValueRef, seen: &mut FxHashSet<InstId>) -> bool {
    use IntOp::*;
    let id = match value {
        ValueRef::Instruction(id) => *id,
        ValueRef::Constant(Constant::Bits(bits)) => return !bits.is_negative(),
        _ => return false,
    };
    let instruction = function.instruction(id);
    if !seen.insert(id) || seen.len() > MAX_VISITED {
        return seen.len() <= MAX_VISITED;
    }
    let mut operands = instruction.operands.iter().map(|operand| &operand.value);
    let mut holds = |value| seems_non_negative(function, value, seen);
    match instruction.op {
        Op::Cast(CastOp::ZExt) => true,
        Op::Int(LShr | And) => {
            matches!(operands.nth(1), Some(ValueRef::Constant(Constant::Bits(bits))) if !bits.is_negative() && !bits.is_zero())
        }
        Op::Int(Add | Mul | Shl) => instruction.flags.contains(Flags::NSW) && operands.all(holds),
        Op::Int(Or | Xor) | Op::Phi => operands.all(holds),
        Op::Select => operands.skip(1).all(&mut holds),
        _ => false,
    }
}

/// That a counter is not negative, and that a pointer which is passed as `nonnull` is not null.
fn likely(function: &Function) -> Invariants {
    let mut invariants = Invariants::default();
    for (instruction, id) in function.instructions.iter().zip((0..).map(InstId)) {
        if let (Op::Phi, &Type::Int(width @ 2..)) = (&instruction.op, &instruction.ty)
            && seems_non_negative(function, &ValueRef::Instruction(id), &mut Default::default())
        {
            invariants.insert(id, fits(width, width - 1));
        }
        let lists = instruction.call.iter().flat_map(|call| &call.attributes.parameters);
        for (_, argument) in
            lists.zip(&instruction.operands).filter(|(list, _)| list.has(Attr::NonNull))
        {
            if let ValueRef::Instruction(phi) = argument.value
                && function.instruction(phi).op == Op::Phi
            {
                invariants.insert(phi, only(Attr::NonNull, AttributeArgument::None));
            }
        }
    }
    invariants
}

impl LockStep<'_> {
    /// Adds guesses, once the phis of equal type are paired. Returns whether there are any.
    pub(super) fn guess(&mut self) -> bool {
        self.invariants = likely(self.pair.sides[1].function);
        for &block in &self.pair.flows[0].order {
            let [sources, targets] = [Side::Source, Side::Target].map(|side| {
                let is_paired = |id: &InstId| match side {
                    Side::Source => self.images.contains_key(id),
                    Side::Target => self.shared.contains(id),
                };
                let unpaired = self.phis(side, block).into_iter().filter(|id| !is_paired(id));
                Vec::from_iter(unpaired.filter_map(|id| match self.instruction(side, id).ty {
                    Type::Int(width) => Some((id, width)),
                    _ => None,
                }))
            });
            for ((source, old), (target, new)) in sources.into_iter().zip(targets) {
                self.resized.insert(source, target);
                self.shared.insert(target);
                self.invariants.extend((old < new).then(|| (target, fits(new, old))));
            }
        }
        // Only the edges into a pair of phis are checked.
        self.invariants.retain(|phi, _| self.shared.contains(phi));
        !self.invariants.is_empty() || !self.resized.is_empty()
    }
}
