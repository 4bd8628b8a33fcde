//! The function that gives each intrinsic its meaning.

use super::context::{Context, LaneContext};
use super::float::FloatUnit;
use super::float_intrinsic::{self as float, Extreme, NanRule, Symmetry};
use super::integer_intrinsic::{self as int, Direction};
use super::{Encoded, Scalar, Value, integer, vector};
use crate::ir::{Flags, FloatOp, IntOp, Intrinsic, Type, X86Operation};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Arithmetic, Rounding, Term, TermOp, Terms, Width};

/// One lane of an operation.
#[derive(Clone, Copy)]
pub(super) struct Lane<'a> {
    pub operands: &'a [Scalar],
    pub flags: Flags,
    /// The element of the first operand.
    pub from: &'a Type,
    /// The element of the result, or of its second member if it is a pair.
    pub to: &'a Type,
    /// The width of `to`.
    pub width: Width,
}

impl Lane<'_> {
    /// The bits of the first operands.
    pub fn bits<const COUNT: usize>(&self) -> [Term; COUNT] {
        std::array::from_fn(|position| self.operands[position].bits)
    }

    /// `bits`, poison if an operand is.
    pub fn gives(&self, terms: &mut Terms, bits: Term) -> Scalar {
        Scalar::computed(terms, bits, self.operands, &[])
    }

    /// `bits`, poison if an operand is or if `poison` holds.
    pub fn gives_unless(&self, terms: &mut Terms, bits: Term, poison: Term) -> Scalar {
        Scalar::computed(terms, bits, self.operands, &[poison])
    }
}

/// A meaning on scalars, by how much it needs.
#[derive(Clone, Copy)]
pub(super) enum LaneMeaning {
    Integer(fn(&mut Terms, Lane) -> Scalar),
    Float(fn(&mut FloatUnit, &[Scalar]) -> Scalar),
    General(fn(&mut dyn Context, Lane) -> Encoded<Scalar>),
}

impl LaneMeaning {
    pub fn apply(self, context: &mut dyn Context, lane: Lane) -> Encoded<Scalar> {
        match self {
            LaneMeaning::Integer(meaning) => Ok(meaning(context.terms(), lane)),
            LaneMeaning::Float(meaning) => {
                Ok(meaning(&mut FloatUnit::new(context, lane.from, lane.flags)?, lane.operands))
            }
            LaneMeaning::General(meaning) => meaning(context, lane),
        }
    }
}

/// From the type of the result and the operands, to the lanes of the result.
type VectorMeaning = fn(&mut dyn LaneContext, &Type, &[Value]) -> Encoded<Vec<Scalar>>;

pub(super) enum Meaning {
    EachLane(LaneMeaning),
    /// Each lane gives a lane of both members of the result.
    PairOfLanes(fn(&mut dyn Context, Lane) -> Encoded<(Scalar, Scalar)>),
    /// Combines the lanes from the first to the last.
    Reduction(LaneMeaning),
    AcrossLanes(VectorMeaning),
    Elementary(crate::ir::Elementary),
    X86(X86Operation),
    Assumption,
    // These are left to the model of pointers, of memory and of calls.
    Pointer,
    Memory,
    Call,
}

#[rustfmt::skip]
pub(super) fn meaning(intrinsic: Intrinsic) -> Meaning {
    use Arithmetic::{Add, Mul, Sub};
    use Extreme::{Greater, Lesser};
    use Intrinsic::*;
    use LaneMeaning::{Float, General, Integer};
    use Meaning::{AcrossLanes, EachLane, PairOfLanes, Reduction};
    match intrinsic {
        Abs => EachLane(Integer(int::abs)),
        SMax => EachLane(Integer(int::signed_max)),
        SMin => EachLane(Integer(int::signed_min)),
        UMax => EachLane(Integer(int::unsigned_max)),
        UMin => EachLane(Integer(int::unsigned_min)),
        SCmp => EachLane(Integer(|terms, lane| int::three_way(terms, Signed, lane))),
        UCmp => EachLane(Integer(|terms, lane| int::three_way(terms, Unsigned, lane))),
        Ctpop => EachLane(Integer(|terms, lane| int::unary(terms, TermOp::CountOnes, lane))),
        Ctlz => EachLane(Integer(|terms, lane| int::count_zeros(terms, TermOp::LeadingZeros, lane))),
        Cttz => EachLane(Integer(|terms, lane| int::count_zeros(terms, TermOp::TrailingZeros, lane))),
        Bswap => EachLane(Integer(|terms, lane| int::unary(terms, TermOp::Reverse(8), lane))),
        BitReverse => EachLane(Integer(|terms, lane| int::unary(terms, TermOp::Reverse(1), lane))),
        Fshl => EachLane(Integer(|terms, lane| int::funnel_shift(terms, Direction::Left, lane))),
        Fshr => EachLane(Integer(|terms, lane| int::funnel_shift(terms, Direction::Right, lane))),
        SAddSat => EachLane(Integer(|terms, lane| int::saturating(terms, Add, Signed, lane))),
        UAddSat => EachLane(Integer(|terms, lane| int::saturating(terms, Add, Unsigned, lane))),
        SSubSat => EachLane(Integer(|terms, lane| int::saturating(terms, Sub, Signed, lane))),
        USubSat => EachLane(Integer(|terms, lane| int::saturating(terms, Sub, Unsigned, lane))),
        SShlSat => EachLane(Integer(|terms, lane| int::saturating_shift(terms, Signed, lane))),
        UShlSat => EachLane(Integer(|terms, lane| int::saturating_shift(terms, Unsigned, lane))),
        SAddOverflow => PairOfLanes(|it, lane| Ok(int::with_overflow(it.terms(), Add, Signed, lane))),
        UAddOverflow => PairOfLanes(|it, lane| Ok(int::with_overflow(it.terms(), Add, Unsigned, lane))),
        SSubOverflow => PairOfLanes(|it, lane| Ok(int::with_overflow(it.terms(), Sub, Signed, lane))),
        USubOverflow => PairOfLanes(|it, lane| Ok(int::with_overflow(it.terms(), Sub, Unsigned, lane))),
        SMulOverflow => PairOfLanes(|it, lane| Ok(int::with_overflow(it.terms(), Mul, Signed, lane))),
        UMulOverflow => PairOfLanes(|it, lane| Ok(int::with_overflow(it.terms(), Mul, Unsigned, lane))),
        SMulFix => EachLane(General(|it, lane| int::fixed_product(it, Signed, lane))),
        UMulFix => EachLane(General(|it, lane| int::fixed_product(it, Unsigned, lane))),
        SMulFixSat => EachLane(General(|it, lane| int::saturating_fixed_product(it, Signed, lane))),
        UMulFixSat => EachLane(General(|it, lane| int::saturating_fixed_product(it, Unsigned, lane))),
        Expect => EachLane(Integer(|_, lane| lane.operands[0])),
        Ffs => EachLane(Integer(int::find_first_set)),

        FAbs => EachLane(Float(float::abs)),
        CopySign => EachLane(Float(float::copy_sign)),
        Sqrt => EachLane(Float(float::square_root)),
        Fma => EachLane(Float(float::fused_multiply_add)),
        FMulAdd => EachLane(Float(float::multiply_add)),
        Canonicalize => EachLane(Float(float::canonicalize)),
        Frexp => PairOfLanes(float::split_exponent),
        Ldexp => EachLane(General(float::scale)),
        MinNum => EachLane(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::MinNum, lane))),
        MaxNum => EachLane(Float(|unit, lane| float::extreme(unit, Greater, NanRule::MinNum, lane))),
        FMin => EachLane(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::C, lane))),
        FMax => EachLane(Float(|unit, lane| float::extreme(unit, Greater, NanRule::C, lane))),
        Minimum => EachLane(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::Wins, lane))),
        Maximum => EachLane(Float(|unit, lane| float::extreme(unit, Greater, NanRule::Wins, lane))),
        MinimumNum => EachLane(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::Loses, lane))),
        MaximumNum => EachLane(Float(|unit, lane| float::extreme(unit, Greater, NanRule::Loses, lane))),
        Floor => EachLane(Float(|unit, lane| float::round(unit, Rounding::Down, lane))),
        Ceil => EachLane(Float(|unit, lane| float::round(unit, Rounding::Up, lane))),
        Trunc => EachLane(Float(|unit, lane| float::round(unit, Rounding::TowardZero, lane))),
        Round => EachLane(Float(|unit, lane| float::round(unit, Rounding::NearestAway, lane))),
        RoundEven | Rint | NearbyInt => {
            EachLane(Float(|unit, lane| float::round(unit, Rounding::NearestEven, lane)))
        }
        IsFpClass => EachLane(Float(float::is_in_classes)),
        FpToSiSat => EachLane(General(|it, lane| float::saturate(it, Signed, lane))),
        FpToUiSat => EachLane(General(|it, lane| float::saturate(it, Unsigned, lane))),

        Sin => EachLane(Float(|unit, lane| {
            let fact = "llvm.sin is odd, and gives a NaN for a NaN";
            float::unknown(unit, Sin, Symmetry::Odd, fact, lane)
        })),
        Cos => EachLane(Float(|unit, lane| {
            let fact = "llvm.cos is even, and gives a NaN for a NaN";
            float::unknown(unit, Cos, Symmetry::Even, fact, lane)
        })),
        AmdgcnRcp => EachLane(Float(|unit, lane| {
            let fact = "llvm.amdgcn.rcp is odd, and gives a NaN for a NaN";
            float::unknown(unit, AmdgcnRcp, Symmetry::Odd, fact, lane)
        })),
        AmdgcnRcpLegacy => EachLane(Float(|unit, lane| {
            let fact = "llvm.amdgcn.rcp.legacy is odd, and gives a NaN for a NaN";
            float::unknown(unit, AmdgcnRcpLegacy, Symmetry::Odd, fact, lane)
        })),
        AmdgcnSin => EachLane(Float(|unit, lane| {
            let fact = "llvm.amdgcn.sin is odd, and gives a NaN for a NaN";
            float::unknown(unit, AmdgcnSin, Symmetry::Odd, fact, lane)
        })),
        AmdgcnFMulLegacy => EachLane(Float(float::legacy_product)),

        VScale => AcrossLanes(vector::vscale),
        StepVector => AcrossLanes(vector::steps),
        Reverse => AcrossLanes(vector::reverse),
        VectorInsert => AcrossLanes(vector::insert_part),
        VectorExtract => AcrossLanes(vector::extract_part),
        ReduceAdd => Reduction(Integer(|terms, lane| binary(terms, IntOp::Add, lane))),
        ReduceMul => Reduction(Integer(|terms, lane| binary(terms, IntOp::Mul, lane))),
        ReduceAnd => Reduction(Integer(|terms, lane| binary(terms, IntOp::And, lane))),
        ReduceOr => Reduction(Integer(|terms, lane| binary(terms, IntOp::Or, lane))),
        ReduceXor => Reduction(Integer(|terms, lane| binary(terms, IntOp::Xor, lane))),
        ReduceSMax => Reduction(Integer(int::signed_max)),
        ReduceSMin => Reduction(Integer(int::signed_min)),
        ReduceUMax => Reduction(Integer(int::unsigned_max)),
        ReduceUMin => Reduction(Integer(int::unsigned_min)),
        ReduceFAdd => Reduction(Float(|unit, lane| unit.arithmetic(FloatOp::FAdd, lane))),
        ReduceFMul => Reduction(Float(|unit, lane| unit.arithmetic(FloatOp::FMul, lane))),
        ReduceFMax => Reduction(Float(|unit, lane| float::extreme(unit, Greater, NanRule::MinNum, lane))),
        ReduceFMin => Reduction(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::MinNum, lane))),
        ReduceFMaximum => Reduction(Float(|unit, lane| float::extreme(unit, Greater, NanRule::Wins, lane))),
        ReduceFMinimum => Reduction(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::Wins, lane))),
        ReduceCMax => Reduction(Float(|unit, lane| float::extreme(unit, Greater, NanRule::C, lane))),
        ReduceCMin => Reduction(Float(|unit, lane| float::extreme(unit, Lesser, NanRule::C, lane))),

        Elementary(function) => Meaning::Elementary(function),
        X86(intrinsic) => Meaning::X86(intrinsic.operation()),

        Assume => Meaning::Assumption,
        Trap => Meaning::Call,
        PtrMask => Meaning::Pointer,
        Memcpy | Memmove | Memset | LifetimeStart | LifetimeEnd => Meaning::Memory,
        MaskedLoad | MaskedStore | MaskedGather | MaskedScatter => Meaning::Memory,
    }
}

fn binary(terms: &mut Terms, op: IntOp, lane: Lane) -> Scalar {
    integer::arithmetic(terms, op, Flags::empty(), lane.operands[0], lane.operands[1])
}
