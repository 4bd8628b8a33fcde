//! The table of operations, and the questions that the rest of the crate asks of it.

use std::cmp::Ordering;

use super::History::{Always, RulesOnly, Since};
use super::Poison::{ByLaneIndex, ByMask, ByShiftAmount, Sometimes};
use super::row::FAST_MATH;
use super::{
    Behaviour, CastOp, Effect, ElementClass, Flags, FloatOp, IntOp, Intrinsic, Op, Row, Traps,
    Update, Version,
};

const TOTAL: Behaviour = Behaviour::TOTAL;
const FLOAT_MATH: Behaviour = Behaviour::FLOAT_MATH;
const ACROSS_LANES: Behaviour = TOTAL.not_lane_wise();
const DIVISION: Behaviour = TOTAL.trapping(Traps::ByDivisor);
const SHIFT: Behaviour = TOTAL.poisoning(ByShiftAmount);
const CONTROL: Behaviour = Behaviour::impure(Effect::Control);
const ANYTHING: Behaviour = Behaviour::impure(Effect::Anything);
/// It passes one of its operands on as it is.
const PHI: Behaviour = Behaviour { effect: Effect::Control, ..TOTAL };

type FlagHistory = &'static [(Flags, Version)];

const NO_FLAGS: FlagHistory = &[];
const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);
const WRAPPING: FlagHistory = &[(NO_WRAP, 0)];
const EXACT: FlagHistory = &[(Flags::EXACT, 0)];
const ADDRESSING: FlagHistory = &[(Flags::INBOUNDS, 0), (Flags::NUSW.union(Flags::NUW), 19)];

fn integer_row(op: IntOp) -> Row<'static> {
    use IntOp::*;
    let (flags, behaviour): (FlagHistory, _) = match op {
        Add | Mul => (WRAPPING, TOTAL.commuting()),
        Sub => (WRAPPING, TOTAL),
        UDiv | SDiv => (EXACT, DIVISION),
        URem | SRem => (NO_FLAGS, DIVISION),
        Shl => (WRAPPING, SHIFT),
        LShr | AShr => (EXACT, SHIFT),
        And | Xor => (NO_FLAGS, TOTAL.commuting()),
        Or => (&[(Flags::DISJOINT, 18)], TOTAL.commuting()),
    };
    Row { name: op.into(), history: Always, flags, behaviour }
}

fn float_row(op: FloatOp) -> Row<'static> {
    use FloatOp::*;
    let behaviour = match op {
        FAdd | FMul => FLOAT_MATH.commuting(),
        FSub | FDiv | FRem => FLOAT_MATH,
    };
    Row { name: op.into(), history: Always, flags: FAST_MATH, behaviour }
}

fn cast_row(op: CastOp) -> Row<'static> {
    use CastOp::*;
    let (history, flags, behaviour): (_, FlagHistory, _) = match op {
        Trunc => (Always, &[(NO_WRAP, 19)], TOTAL),
        ZExt => (Always, &[(Flags::NNEG, 18)], TOTAL),
        UiToFp => (Always, &[(Flags::NNEG, 19)], TOTAL),
        SExt | SiToFp | PtrToInt | IntToPtr | Bitcast => (Always, NO_FLAGS, TOTAL),
        FpTrunc | FpExt => (Always, &[(Flags::FAST, 20)], FLOAT_MATH),
        FpToUi | FpToSi | AddrSpaceCast => (Always, NO_FLAGS, TOTAL.poisoning(Sometimes)),
        PtrToAddr => (Since(22), NO_FLAGS, TOTAL),
        ZExtOrTrunc | SExtOrTrunc => (RulesOnly, NO_FLAGS, TOTAL),
    };
    Row { name: op.into(), history, flags, behaviour }
}

/// What a cast that works lane by lane makes of its operand.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub from: ElementClass,
    pub to: ElementClass,
    /// How the width of the result must compare with that of the operand.
    pub width: Option<Ordering>,
}

impl CastOp {
    /// Absent for `bitcast`, which keeps the size and not the lanes.
    pub fn conversion(self) -> Option<Conversion> {
        use CastOp::*;
        use ElementClass::{Float, Integer, Pointer};
        let (from, to, width) = match self {
            Trunc => (Integer, Integer, Some(Ordering::Less)),
            ZExt | SExt => (Integer, Integer, Some(Ordering::Greater)),
            ZExtOrTrunc | SExtOrTrunc => (Integer, Integer, None),
            FpTrunc => (Float, Float, Some(Ordering::Less)),
            FpExt => (Float, Float, Some(Ordering::Greater)),
            FpToUi | FpToSi => (Float, Integer, None),
            UiToFp | SiToFp => (Integer, Float, None),
            PtrToInt | PtrToAddr => (Pointer, Integer, None),
            IntToPtr => (Integer, Pointer, None),
            AddrSpaceCast => (Pointer, Pointer, None),
            Bitcast => return None,
        };
        Some(Conversion { from, to, width })
    }
}

impl Op {
    pub fn row(&self) -> Row<'_> {
        let (name, flags, behaviour): (&str, FlagHistory, _) = match self {
            Op::Int(op) => return integer_row(*op),
            Op::Float(op) => return float_row(*op),
            Op::Cast(op) => return cast_row(*op),
            Op::Intrinsic(intrinsic) => return intrinsic.row(),
            Op::FNeg => ("fneg", FAST_MATH, TOTAL),
            Op::ICmp(_) => ("icmp", &[(Flags::SAMESIGN, 20)], TOTAL),
            Op::FCmp(_) => ("fcmp", FAST_MATH, TOTAL),
            Op::Select => ("select", FAST_MATH, TOTAL),
            Op::Freeze => ("freeze", NO_FLAGS, TOTAL.choosing()),
            Op::ExtractElement => ("extractelement", NO_FLAGS, ACROSS_LANES.poisoning(ByLaneIndex)),
            Op::InsertElement => ("insertelement", NO_FLAGS, ACROSS_LANES.poisoning(ByLaneIndex)),
            Op::ShuffleVector => ("shufflevector", NO_FLAGS, ACROSS_LANES.poisoning(ByMask)),
            Op::ExtractValue(_) => ("extractvalue", NO_FLAGS, TOTAL),
            Op::InsertValue(_) => ("insertvalue", NO_FLAGS, TOTAL),
            // Its element type does not become a vector with its operands.
            Op::Gep(_) => ("getelementptr", ADDRESSING, TOTAL.not_lane_wise()),
            Op::Alloca { .. } => ("alloca", NO_FLAGS, Behaviour::impure(Effect::Lifetime)),
            Op::Load(_) => ("load", NO_FLAGS, Behaviour::reading(0)),
            Op::Store(_) => ("store", NO_FLAGS, Behaviour::writing(1)),
            Op::Update(Update::Compare | Update::WeakCompare, _) => ("cmpxchg", NO_FLAGS, ANYTHING),
            Op::Update(..) => ("atomicrmw", NO_FLAGS, ANYTHING),
            Op::Call(_) => ("call", FAST_MATH, ANYTHING),
            Op::Phi => ("phi", FAST_MATH, PHI),
            Op::Br => ("br", NO_FLAGS, CONTROL),
            Op::Switch => ("switch", NO_FLAGS, CONTROL),
            Op::Ret => ("ret", NO_FLAGS, CONTROL),
            Op::Unreachable => ("unreachable", NO_FLAGS, CONTROL),
            Op::Opaque(opcode) => (opcode, NO_FLAGS, ANYTHING),
        };
        Row { name, history: Always, flags, behaviour }
    }

    pub fn behaviour(&self) -> Behaviour {
        self.row().behaviour
    }

    pub fn effect(&self) -> Effect {
        self.behaviour().effect
    }

    /// Whether this gives a value from its operands alone: no memory, no effect, no control flow.
    /// It may still have undefined behaviour.
    pub fn is_pure(&self) -> bool {
        self.effect() == Effect::None
    }

    /// Whether this depends on memory or on calls, or changes what those see.
    pub fn touches_memory(&self) -> bool {
        match self.effect() {
            Effect::None | Effect::Assumption | Effect::Control => false,
            Effect::Access { .. } | Effect::Lifetime | Effect::Anything => true,
        }
    }

    /// Whether two executions with these flags, on the same operands, may differ.
    pub fn chooses(&self, flags: Flags) -> bool {
        self.behaviour().chooses || flags.intersects(Flags::NSZ | Flags::PERMISSIONS)
    }

    /// Whether each lane of the result is poison if that lane of any operand is. False is safe.
    pub fn propagates_poison(&self) -> bool {
        let behaviour = self.behaviour();
        let picks =
            matches!(self, Op::Select | Op::Freeze | Op::InsertValue(_) | Op::ExtractValue(_))
                || matches!(self, Op::Intrinsic(Intrinsic::Expect));
        behaviour.effect == Effect::None && behaviour.lane_wise && !picks
    }

    /// The operation that gives the same result with the first two operands exchanged.
    pub fn swapped(&self) -> Option<Op> {
        match self {
            Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
            Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
            _ => self.behaviour().commutes.then(|| self.clone()),
        }
    }

    /// The flags that the newest LLVM accepts on this operation.
    pub fn allowed_flags(&self) -> Flags {
        self.flags_in(Version::MAX)
    }

    pub fn flags_in(&self, version: Version) -> Flags {
        let known = self.row().flags.iter().filter(|(_, since)| *since <= version);
        known.map(|(flags, _)| *flags).collect()
    }

    /// The operation with this opcode, among those that work on values and that the opcode alone
    /// determines.
    pub fn from_opcode(opcode: &str) -> Option<Op> {
        use Op::*;
        let unique = [FNeg, Select, Freeze, ExtractElement, InsertElement, ShuffleVector];
        (opcode.parse().map(Int).ok())
            .or_else(|| opcode.parse().map(Float).ok())
            .or_else(|| opcode.parse().map(Cast).ok())
            .or_else(|| unique.into_iter().find(|op| op.row().name == opcode))
    }
}
