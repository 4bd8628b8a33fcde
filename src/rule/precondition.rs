//! Preconditions, and the functions of constant expressions.

use strum::{Display, EnumIter, EnumString};

use super::NodeId;
use crate::ir::{Comparison, Flags, FloatPredicate, IntOp, IntPredicate, Op, Span};

#[derive(Clone, Debug)]
pub struct Predicate {
    pub kind: PredicateKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PredicateKind {
    /// `true` is `All` of nothing, and `false` is `Any` of nothing.
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    /// Of two constants. On floats `==` and `<` are ordered, `!=` and `u<` unordered.
    Compare(IntPredicate, NodeId, NodeId),
    /// Alive-NJ's `fcmp_olt(C1, C2)` and the like, of two constants.
    CompareFloats(FloatPredicate, NodeId, NodeId),
    /// `width(%x)` against a literal or another width, as plain integers.
    CompareWidths(IntPredicate, WidthOperand, WidthOperand),
    Test(Test, Vec<NodeId>),
    /// `isOperation(%x, fadd, llvm.sin)`: one of these makes the value. A test of profit.
    IsOperation(NodeId, Vec<Op>),
}

impl PredicateKind {
    pub fn known(answer: bool) -> PredicateKind {
        if answer { PredicateKind::All(Vec::new()) } else { PredicateKind::Any(Vec::new()) }
    }
}

impl Predicate {
    /// The parts that must all hold.
    pub fn clauses(&self) -> &[Predicate] {
        match &self.kind {
            PredicateKind::All(clauses) => clauses,
            _ => std::slice::from_ref(self),
        }
    }

    /// The predicates that `&&`, `||` and `!` combine, in order.
    pub fn atoms(&self) -> Vec<&Predicate> {
        match &self.kind {
            PredicateKind::All(parts) | PredicateKind::Any(parts) => {
                parts.iter().flat_map(Predicate::atoms).collect()
            }
            PredicateKind::Not(inner) => inner.atoms(),
            _ => vec![self],
        }
    }

    /// Whether this can give `answer`, as far as its `true` and `false` tell.
    pub fn may_be(&self, answer: bool) -> bool {
        match (&self.kind, answer) {
            (PredicateKind::All(parts), true) | (PredicateKind::Any(parts), false) => {
                parts.iter().all(|part| part.may_be(answer))
            }
            (PredicateKind::All(parts) | PredicateKind::Any(parts), _) => {
                parts.iter().any(|part| part.may_be(answer))
            }
            (PredicateKind::Not(inner), _) => inner.may_be(!answer),
            _ => true,
        }
    }

    /// Visits each mention of a node.
    pub(super) fn for_each_node(&mut self, visit: &mut impl FnMut(&mut NodeId)) {
        match &mut self.kind {
            PredicateKind::All(parts) | PredicateKind::Any(parts) => {
                parts.iter_mut().for_each(|part| part.for_each_node(visit));
            }
            PredicateKind::Not(inner) => inner.for_each_node(visit),
            PredicateKind::Compare(_, left, right)
            | PredicateKind::CompareFloats(_, left, right) => {
                visit(left);
                visit(right);
            }
            PredicateKind::CompareWidths(_, left, right) => {
                for operand in [left, right] {
                    if let WidthOperand::Of(node) = operand {
                        visit(node);
                    }
                }
            }
            PredicateKind::Test(_, arguments) => arguments.iter_mut().for_each(visit),
            PredicateKind::IsOperation(node, _) => visit(node),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum WidthOperand {
    Of(NodeId),
    Literal(i64),
}

/// A named test. Of constants it is exact. Of anything else it is one-sided: true means that the
/// fact holds at every read or a value is poison, and false means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter)]
#[strum(serialize_all = "camelCase", ascii_case_insensitive)]
pub enum Test {
    #[strum(to_string = "isPowerOf2", serialize = "isKnownToBeAPowerOfTwo")]
    IsPowerOf2,
    #[strum(to_string = "isPowerOf2OrZero")]
    IsPowerOf2OrZero,
    IsSignBit,
    /// One run of ones, anywhere.
    IsShiftedMask,
    /// One run of ones that starts at bit 0.
    IsMask,
    IsKnownNonZero,
    IsKnownNonNegative,
    IsKnownNegative,
    #[strum(to_string = "MaskedValueIsZero")]
    MaskedValueIsZero,
    HaveNoCommonBitsSet,
    IsKnownNonEqual,
    /// From a start up to but without an end, wrapping around. Equal bounds hold nothing.
    IsInRange,
    /// Of two conditions: where the first is true, so is the second.
    #[strum(to_string = "implies", serialize = "isImpliedCondition")]
    Implies,
    NeverBoth,
    AlwaysEither,
    #[strum(to_string = "WillNotOverflowSignedAdd")]
    NoSignedAddOverflow,
    #[strum(to_string = "WillNotOverflowUnsignedAdd")]
    NoUnsignedAddOverflow,
    #[strum(to_string = "WillNotOverflowSignedSub")]
    NoSignedSubOverflow,
    #[strum(to_string = "WillNotOverflowUnsignedSub")]
    NoUnsignedSubOverflow,
    #[strum(to_string = "WillNotOverflowSignedMul")]
    NoSignedMulOverflow,
    #[strum(to_string = "WillNotOverflowUnsignedMul")]
    NoUnsignedMulOverflow,
    #[strum(to_string = "WillNotOverflowSignedShl")]
    NoSignedShlOverflow,
    #[strum(to_string = "WillNotOverflowUnsignedShl")]
    NoUnsignedShlOverflow,
    /// Every read gives the same value, or it is poison.
    IsGuaranteedNotToBeUndef,
    IsGuaranteedNotToBePoison,
    IsGuaranteedNotToBeUndefOrPoison,
    /// Of two inputs: where the first may be poison, so may the second.
    ImpliesPoison,

    /// The same bits, or both NaN.
    #[strum(to_string = "fpsame")]
    FpSame,
    /// The same bits.
    #[strum(to_string = "fpIdentical")]
    FpIdentical,
    /// A finite whole number.
    #[strum(to_string = "fpInteger")]
    FpInteger,
    #[strum(to_string = "CannotBeNegativeZero")]
    CannotBeNegativeZero,
    #[strum(to_string = "isKnownNeverNaN")]
    IsKnownNeverNan,
    IsKnownNeverInfinity,
    /// The sign bit is clear, in a NaN too.
    #[strum(to_string = "SignBitMustBeZero")]
    SignBitMustBeZero,
    /// In one of the classes that a mask of `llvm.is.fpclass` lists.
    #[strum(to_string = "isKnownFPClass")]
    IsKnownFpClass,

    // Whether the matched instruction carries a flag. If it does, the source has that flag.
    #[strum(to_string = "hasNSW")]
    HasNsw,
    #[strum(to_string = "hasNUW")]
    HasNuw,
    IsExact,
    #[strum(to_string = "hasNoNaN")]
    HasNoNan,
    HasNoInf,
    #[strum(to_string = "hasNSZ")]
    HasNsz,
    IsDisjoint,
    #[strum(to_string = "hasNNeg")]
    HasNneg,
    HasSameSign,
    IsInBounds,
    #[strum(to_string = "hasNUSW")]
    HasNusw,
    #[strum(to_string = "hasReassoc", serialize = "hasAllowReassoc")]
    HasReassoc,
    #[strum(to_string = "hasARCP", serialize = "hasAllowReciprocal")]
    HasArcp,
    #[strum(to_string = "hasContract", serialize = "hasAllowContract")]
    HasContract,
    #[strum(to_string = "hasAFN", serialize = "hasApproxFunc")]
    HasAfn,

    // Tests of profit, which give the prover nothing.
    HasOneUse,
    IsConstant,
    Dominates,
    /// Its complement costs no further instruction.
    IsFreeToInvert,
    /// Each user, looking through pointer bitcasts, is a masked gather or scatter of these addresses.
    FeedsGatherOrScatter,
    /// Each user, looking through extensions, is an index of a `getelementptr`.
    FeedsAddress,
}

impl Test {
    pub fn arity(self) -> usize {
        use Test::*;
        match self {
            MaskedValueIsZero | HaveNoCommonBitsSet | FpSame | FpIdentical | Dominates => 2,
            NoSignedAddOverflow | NoSignedSubOverflow | NoSignedMulOverflow => 2,
            NoUnsignedAddOverflow | NoUnsignedSubOverflow | NoUnsignedMulOverflow => 2,
            NoSignedShlOverflow | NoUnsignedShlOverflow => 2,
            IsKnownNonEqual | Implies | NeverBoth | AlwaysEither | IsKnownFpClass => 2,
            ImpliesPoison => 2,
            IsInRange => 3,
            _ => 1,
        }
    }

    /// Whether this only says that a rewrite pays, which gives the prover nothing.
    pub fn is_about_profit(self) -> bool {
        use Test::*;
        matches!(
            self,
            HasOneUse
                | IsConstant
                | Dominates
                | IsFreeToInvert
                | FeedsGatherOrScatter
                | FeedsAddress
        )
    }

    /// Whether the answer depends on what the arguments compute.
    pub fn is_about_values(self) -> bool {
        !self.is_about_profit() && self.flag().is_none()
    }

    /// The flag that this tests for, if it is such a test.
    pub fn flag(self) -> Option<Flags> {
        Some(match self {
            Test::HasNsw => Flags::NSW,
            Test::HasNuw => Flags::NUW,
            Test::IsExact => Flags::EXACT,
            Test::HasNoNan => Flags::NNAN,
            Test::HasNoInf => Flags::NINF,
            Test::HasNsz => Flags::NSZ,
            Test::IsDisjoint => Flags::DISJOINT,
            Test::HasNneg => Flags::NNEG,
            Test::HasSameSign => Flags::SAMESIGN,
            Test::IsInBounds => Flags::INBOUNDS,
            Test::HasNusw => Flags::NUSW,
            Test::HasReassoc => Flags::REASSOC,
            Test::HasArcp => Flags::ARCP,
            Test::HasContract => Flags::CONTRACT,
            Test::HasAfn => Flags::AFN,
            _ => return None,
        })
    }
}

/// An operator or function of constant expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "camelCase", ascii_case_insensitive)]
pub enum ConstFunction {
    /// An operator or its instruction's name, as in `lshr(C, 1)`. `+ - * / %` work on floats too.
    /// An oversized shift gives zero or the sign, and a division by zero stops the rule.
    #[strum(disabled)]
    Binary(IntOp),
    /// `ult(C1, C2)`: an `i1`. A predicate of `icmp` means on floats what its operator does.
    #[strum(disabled)]
    Compare(Comparison),
    /// `rangeStart(ult, C)`: the values that pass this comparison with the argument lie from here up
    /// to but without the end, wrapping around. The two are equal if all values pass, or none.
    #[strum(disabled)]
    RangeStart(IntPredicate),
    #[strum(disabled)]
    RangeEnd(IntPredicate),
    /// On floats, flips the sign bit.
    #[strum(disabled)]
    Negate,
    #[strum(disabled)]
    Complement,
    /// On floats, clears the sign bit.
    Abs,
    #[strum(to_string = "smax", serialize = "max")]
    SMax,
    #[strum(to_string = "smin", serialize = "min")]
    SMin,
    #[strum(to_string = "umax")]
    UMax,
    #[strum(to_string = "umin")]
    UMin,
    // The results of the next five have a type of their own, and wrap in it.
    /// The position of the highest set bit; zero for zero.
    #[strum(to_string = "log2")]
    Log2,
    CountLeadingZeros,
    CountTrailingZeros,
    #[strum(to_string = "popcount", serialize = "ctpop")]
    PopCount,
    /// Of any value: the width of its scalar type, or the index width of a pointer.
    Width,
    #[strum(to_string = "zext")]
    ZExt,
    #[strum(to_string = "sext")]
    SExt,
    Trunc,
    #[strum(to_string = "ZExtOrTrunc")]
    ZExtOrTrunc,
    #[strum(to_string = "fpext")]
    FpExt,
    #[strum(to_string = "fptrunc")]
    FpTrunc,
    /// A value that does not fit stops the rule.
    #[strum(to_string = "fptosi")]
    FpToSi,
    #[strum(to_string = "fptoui")]
    FpToUi,
    #[strum(to_string = "sitofp")]
    SiToFp,
    #[strum(to_string = "uitofp")]
    UiToFp,
    /// Of any float value: the bits of precision of its type.
    #[strum(to_string = "fpMantissaWidth")]
    FpMantissaWidth,

    // Analyses of any value. Each gives some sound answer, the same at each mention.
    ComputeKnownZeroBits,
    ComputeKnownOneBits,
    ComputeUnsignedMin,
    ComputeUnsignedMax,
    ComputeSignedMin,
    ComputeSignedMax,
    /// At least 1, and at most the number of leading bits that equal the sign. Its type is its own.
    #[strum(to_string = "ComputeNumSignBits")]
    ComputeNumSignBits,
    /// An `i64` that is at least the vector's number of lanes. Where no bound is known, as without
    /// `vscale_range`, it stops the rule.
    MaxLanes,
}

/// How a constant expression writes an operation.
pub fn operator(op: IntOp) -> &'static str {
    match op {
        IntOp::Add => "+",
        IntOp::Sub => "-",
        IntOp::Mul => "*",
        IntOp::UDiv => "/u",
        IntOp::SDiv => "/",
        IntOp::URem => "%u",
        IntOp::SRem => "%",
        IntOp::Shl => "<<",
        IntOp::LShr => "u>>",
        IntOp::AShr => ">>",
        IntOp::And => "&",
        IntOp::Or => "|",
        IntOp::Xor => "^",
    }
}

impl ConstFunction {
    pub fn arity(self) -> usize {
        use ConstFunction::*;
        if matches!(self, Binary(_) | Compare(_) | SMax | SMin | UMax | UMin) { 2 } else { 1 }
    }

    /// Whether the result depends on the argument's type alone.
    pub fn measures_type(self) -> bool {
        matches!(self, Self::Width | Self::FpMantissaWidth | Self::MaxLanes)
    }

    /// Whether this is an analysis of a value, which need not be a constant.
    pub fn analyses_value(self) -> bool {
        use ConstFunction::*;
        matches!(self, ComputeKnownZeroBits | ComputeKnownOneBits | ComputeNumSignBits)
            || self.bound().is_some()
    }

    /// If this gives a bound of a value: how the value compares with it.
    pub fn bound(self) -> Option<IntPredicate> {
        match self {
            Self::ComputeUnsignedMin => Some(IntPredicate::Uge),
            Self::ComputeUnsignedMax => Some(IntPredicate::Ule),
            Self::ComputeSignedMin => Some(IntPredicate::Sge),
            Self::ComputeSignedMax => Some(IntPredicate::Sle),
            _ => None,
        }
    }
}
