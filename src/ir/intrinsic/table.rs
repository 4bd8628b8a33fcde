//! The table of intrinsics. What each one computes is in `semantics/intrinsic.rs`.

use strum::IntoEnumIterator;

use super::Immediate::{Flag, FloatClasses, FormerAlignment, Position, Scale};
use super::Slot::{Immediate, LaneOf, MaskOf, Overloaded, Pair, Void};
use super::{
    ElementClass, Elementary, Entry, Overload, ShapeClass, Signature, Slot, WidthClass,
    X86Intrinsic,
};
use crate::ir::History::{Always, ExperimentalUntil, RulesOnly, Since};
use crate::ir::Poison::{ByShiftAmount, OnRequest, Sometimes};
use crate::ir::{Behaviour, Effect, FloatKind, Traps};

/// Declares [`Intrinsic`] from its rows, so that no variant can be without one.
macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident: $name:literal, $history:expr, $signature:expr, $behaviour:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant,)*
            Elementary(Elementary),
            X86(X86Intrinsic),
        }

        impl Intrinsic {
            pub fn all() -> impl Iterator<Item = Intrinsic> {
                let own = [$(Intrinsic::$variant),*].into_iter();
                own.chain(Elementary::iter().map(Intrinsic::Elementary)).chain(X86Intrinsic::all().map(Intrinsic::X86))
            }

            pub(super) fn entry(self) -> Entry {
                match self {
                    $(Intrinsic::$variant => const {
                        Entry { name: $name, history: $history, signature: $signature, behaviour: $behaviour }
                    },)*
                    Intrinsic::Elementary(function) => elementary(function),
                    Intrinsic::X86(intrinsic) => *intrinsic.entry(),
                }
            }
        }
    };
}

intrinsics! {
    Abs: "abs", Always, INT_AND_FLAG, TOTAL.poisoning(OnRequest);
    SMax: "smax", Always, INT_BINARY, TOTAL.commuting();
    SMin: "smin", Always, INT_BINARY, TOTAL.commuting();
    UMax: "umax", Always, INT_BINARY, TOTAL.commuting();
    UMin: "umin", Always, INT_BINARY, TOTAL.commuting();
    SCmp: "scmp", Since(19), THREE_WAY, TOTAL;
    UCmp: "ucmp", Since(19), THREE_WAY, TOTAL;
    Ctpop: "ctpop", Always, INT_UNARY, TOTAL;
    Ctlz: "ctlz", Always, INT_AND_FLAG, TOTAL.poisoning(OnRequest);
    Cttz: "cttz", Always, INT_AND_FLAG, TOTAL.poisoning(OnRequest);
    Bswap: "bswap", Always, BYTE_SWAP, TOTAL;
    BitReverse: "bitreverse", Always, INT_UNARY, TOTAL;
    Fshl: "fshl", Always, INT_TERNARY, TOTAL;
    Fshr: "fshr", Always, INT_TERNARY, TOTAL;
    SAddSat: "sadd.sat", Always, INT_BINARY, TOTAL.commuting();
    UAddSat: "uadd.sat", Always, INT_BINARY, TOTAL.commuting();
    SSubSat: "ssub.sat", Always, INT_BINARY, TOTAL;
    USubSat: "usub.sat", Always, INT_BINARY, TOTAL;
    SShlSat: "sshl.sat", Always, INT_BINARY, TOTAL.poisoning(ByShiftAmount);
    UShlSat: "ushl.sat", Always, INT_BINARY, TOTAL.poisoning(ByShiftAmount);
    SAddOverflow: "sadd.with.overflow", Always, WITH_OVERFLOW, TOTAL.commuting();
    UAddOverflow: "uadd.with.overflow", Always, WITH_OVERFLOW, TOTAL.commuting();
    SSubOverflow: "ssub.with.overflow", Always, WITH_OVERFLOW, TOTAL;
    USubOverflow: "usub.with.overflow", Always, WITH_OVERFLOW, TOTAL;
    SMulOverflow: "smul.with.overflow", Always, WITH_OVERFLOW, TOTAL.commuting();
    UMulOverflow: "umul.with.overflow", Always, WITH_OVERFLOW, TOTAL.commuting();
    SMulFix: "smul.fix", Always, SIGNED_FIXED, FIXED_PRODUCT.trapping(Traps::Sometimes);
    UMulFix: "umul.fix", Always, UNSIGNED_FIXED, FIXED_PRODUCT.trapping(Traps::Sometimes);
    SMulFixSat: "smul.fix.sat", Always, SIGNED_FIXED, FIXED_PRODUCT;
    UMulFixSat: "umul.fix.sat", Always, UNSIGNED_FIXED, FIXED_PRODUCT;
    Expect: "expect", Always, INT_BINARY, TOTAL;
    /// The C library's function, which Alive2's rule dialect has as an instruction.
    Ffs: "ffs", RulesOnly, INT_UNARY, TOTAL;

    FAbs: "fabs", Always, FLOAT_UNARY, TOTAL;
    CopySign: "copysign", Always, FLOAT_BINARY, TOTAL;
    Sqrt: "sqrt", Always, FLOAT_UNARY, FLOAT_MATH;
    Fma: "fma", Always, FLOAT_TERNARY, FLOAT_MATH.commuting();
    FMulAdd: "fmuladd", Always, FLOAT_TERNARY, FLOAT_MATH.commuting();
    Canonicalize: "canonicalize", Always, FLOAT_UNARY, FLOAT_MATH;
    Frexp: "frexp", Since(17), SPLIT_EXPONENT, FLOAT_MATH;
    Ldexp: "ldexp", Since(17), WITH_EXPONENT, FLOAT_MATH;
    MinNum: "minnum", Always, FLOAT_BINARY, FLOAT_MATH.commuting();
    MaxNum: "maxnum", Always, FLOAT_BINARY, FLOAT_MATH.commuting();
    /// C's `fmin`, which Alive2's rule dialect has as an instruction: `minnum`, but either zero may
    /// be the lesser.
    FMin: "fmin", RulesOnly, FLOAT_BINARY, FLOAT_MATH.commuting();
    FMax: "fmax", RulesOnly, FLOAT_BINARY, FLOAT_MATH.commuting();
    Minimum: "minimum", Always, FLOAT_BINARY, FLOAT_MATH.commuting();
    Maximum: "maximum", Always, FLOAT_BINARY, FLOAT_MATH.commuting();
    MinimumNum: "minimumnum", Since(20), FLOAT_BINARY, FLOAT_MATH.commuting();
    MaximumNum: "maximumnum", Since(20), FLOAT_BINARY, FLOAT_MATH.commuting();
    Floor: "floor", Always, FLOAT_UNARY, FLOAT_MATH;
    Ceil: "ceil", Always, FLOAT_UNARY, FLOAT_MATH;
    Trunc: "trunc", Always, FLOAT_UNARY, FLOAT_MATH;
    Round: "round", Always, FLOAT_UNARY, FLOAT_MATH;
    RoundEven: "roundeven", Always, FLOAT_UNARY, FLOAT_MATH;
    Rint: "rint", Always, FLOAT_UNARY, FLOAT_MATH;
    NearbyInt: "nearbyint", Always, FLOAT_UNARY, FLOAT_MATH;
    IsFpClass: "is.fpclass", Since(15), CLASS_TEST, TOTAL;
    FpToSiSat: "fptosi.sat", Always, FLOAT_TO_INT, TOTAL;
    FpToUiSat: "fptoui.sat", Always, FLOAT_TO_INT, TOTAL;

    Sin: "sin", Always, FLOAT_UNARY, FLOAT_MATH;
    Cos: "cos", Always, FLOAT_UNARY, FLOAT_MATH;
    AmdgcnRcp: "amdgcn.rcp", Always, FLOAT_UNARY, GPU_MATH;
    AmdgcnRcpLegacy: "amdgcn.rcp.legacy", Always, SINGLE_UNARY, GPU_MATH;
    AmdgcnSin: "amdgcn.sin", Always, FLOAT_UNARY, GPU_MATH;
    AmdgcnFMulLegacy: "amdgcn.fmul.legacy", Always, SINGLE_BINARY, GPU_MATH.commuting();

    VScale: "vscale", Always, GIVES_INT, ACROSS_LANES.poisoning(Sometimes);
    StepVector: "stepvector", ExperimentalUntil(20), GIVES_STEPS, ACROSS_LANES;
    Reverse: "vector.reverse", ExperimentalUntil(19), VECTOR_UNARY, ACROSS_LANES;
    VectorInsert: "vector.insert", ExperimentalUntil(15), INSERT_PART, SUBVECTOR;
    VectorExtract: "vector.extract", ExperimentalUntil(15), EXTRACT_PART, SUBVECTOR;
    ReduceAdd: "vector.reduce.add", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceMul: "vector.reduce.mul", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceAnd: "vector.reduce.and", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceOr: "vector.reduce.or", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceXor: "vector.reduce.xor", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceSMax: "vector.reduce.smax", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceSMin: "vector.reduce.smin", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceUMax: "vector.reduce.umax", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    ReduceUMin: "vector.reduce.umin", ExperimentalUntil(12), INT_REDUCTION, ACROSS_LANES;
    // The experimental float reductions had other meanings.
    ReduceFAdd: "vector.reduce.fadd", Always, ORDERED_REDUCTION, FLOATS_ACROSS_LANES;
    ReduceFMul: "vector.reduce.fmul", Always, ORDERED_REDUCTION, FLOATS_ACROSS_LANES;
    ReduceFMax: "vector.reduce.fmax", Always, FLOAT_REDUCTION, FLOATS_ACROSS_LANES;
    ReduceFMin: "vector.reduce.fmin", Always, FLOAT_REDUCTION, FLOATS_ACROSS_LANES;
    ReduceFMaximum: "vector.reduce.fmaximum", Since(17), FLOAT_REDUCTION, FLOATS_ACROSS_LANES;
    ReduceFMinimum: "vector.reduce.fminimum", Since(17), FLOAT_REDUCTION, FLOATS_ACROSS_LANES;
    /// Alive2's `reduce_fmax`, which reduces with C's `fmax`.
    ReduceCMax: "reduce.fmax", RulesOnly, FLOAT_REDUCTION, FLOATS_ACROSS_LANES;
    ReduceCMin: "reduce.fmin", RulesOnly, FLOAT_REDUCTION, FLOATS_ACROSS_LANES;

    Assume: "assume", Always, CONDITION, Behaviour::impure(Effect::Assumption);
    Trap: "trap", Always, NOTHING, Behaviour::impure(Effect::Anything);
    PtrMask: "ptrmask", Always, POINTER_MASK, TOTAL.poisoning(Sometimes);
    Memcpy: "memcpy", Always, COPY, COPIES;
    Memmove: "memmove", Always, COPY, COPIES;
    Memset: "memset", Always, FILL, Behaviour::writing(0);
    LifetimeStart: "lifetime.start", Always, MARKER, Behaviour::impure(Effect::Lifetime);
    LifetimeEnd: "lifetime.end", Always, MARKER, Behaviour::impure(Effect::Lifetime);
    MaskedLoad: "masked.load", Always, MASKED_LOAD, Behaviour::reading(0);
    MaskedStore: "masked.store", Always, MASKED_STORE, Behaviour::writing(1);
    MaskedGather: "masked.gather", Always, GATHER, Behaviour::reading(0);
    MaskedScatter: "masked.scatter", Always, SCATTER, Behaviour::writing(1);
}

fn elementary(function: Elementary) -> Entry {
    use Elementary::*;
    let (history, signature) = match function {
        Pow => (Always, FLOAT_BINARY),
        Powi => (Always, INTEGER_POWER),
        Exp | Exp2 | Log | Log2 | Log10 => (Always, FLOAT_UNARY),
        Exp10 => (Since(18), FLOAT_UNARY),
        Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh => (Since(19), FLOAT_UNARY),
        Atan2 => (Since(20), FLOAT_BINARY),
    };
    // All lanes share the exponent of `llvm.powi`.
    let behaviour = if function == Powi { FLOAT_MATH.not_lane_wise() } else { FLOAT_MATH };
    Entry { name: function.into(), history, signature, behaviour }
}

// Behaviours.

const TOTAL: Behaviour = Behaviour::TOTAL;
const FLOAT_MATH: Behaviour = Behaviour::FLOAT_MATH;
/// An inexact product "is rounded up or down" (LangRef, `llvm.smul.fix`).
const FIXED_PRODUCT: Behaviour = TOTAL.choosing().commuting();
/// The back end takes these on scalars only.
const GPU_MATH: Behaviour = FLOAT_MATH.not_lane_wise();
const ACROSS_LANES: Behaviour = TOTAL.not_lane_wise();
const FLOATS_ACROSS_LANES: Behaviour = FLOAT_MATH.not_lane_wise();
/// A fixed part may lie beyond the end of a scalable vector.
const SUBVECTOR: Behaviour = ACROSS_LANES.poisoning(Sometimes);
const COPIES: Behaviour = Behaviour::impure(Effect::Access { reads: Some(1), writes: Some(0) });

// Overloads.

const fn any(element: ElementClass) -> Overload {
    Overload { element, shape: ShapeClass::ScalarOrVector, width: WidthClass::Any }
}

impl Overload {
    const fn scalar(self) -> Overload {
        Overload { shape: ShapeClass::Scalar, ..self }
    }

    const fn vector(self) -> Overload {
        Overload { shape: ShapeClass::Vector, ..self }
    }

    const fn shaped_as_first(self) -> Overload {
        Overload { shape: ShapeClass::AsFirst, ..self }
    }

    const fn of_width(self, width: WidthClass) -> Overload {
        Overload { width, ..self }
    }
}

const INT: Overload = any(ElementClass::Integer);
const FLOAT: Overload = any(ElementClass::Float);
const POINTER: Overload = any(ElementClass::Pointer);
const VECTOR: Overload = any(ElementClass::Any).vector();
const OTHER_VECTOR: Overload = any(ElementClass::AsFirst).vector();
const EXPONENT: Overload = INT.shaped_as_first().of_width(WidthClass::Usually(32));
const LENGTH: Overload = INT.scalar().of_width(WidthClass::Length);

// Signatures. `A`, `B` and `C` are the overloads in turn.

const A: Slot = Overloaded(0);
const B: Slot = Overloaded(1);
const C: Slot = Overloaded(2);
const SINGLE: Slot = Slot::Float(FloatKind::Float);
const ALIGNMENT: Slot = Immediate(FormerAlignment);

const fn signature(
    overloads: &'static [Overload],
    parameters: &'static [Slot],
    result: Slot,
) -> Signature {
    Signature { overloads, parameters, result }
}

const INT_UNARY: Signature = signature(&[INT], &[A], A);
const INT_BINARY: Signature = signature(&[INT], &[A, A], A);
const INT_TERNARY: Signature = signature(&[INT], &[A, A, A], A);
const INT_AND_FLAG: Signature = signature(&[INT], &[A, Immediate(Flag)], A);
const BYTE_SWAP: Signature = signature(&[INT.of_width(WidthClass::MultipleOf(16))], &[A], A);
const THREE_WAY: Signature =
    signature(&[INT.of_width(WidthClass::AtLeast(2)), INT.shaped_as_first()], &[B, B], A);
const WITH_OVERFLOW: Signature = signature(&[INT], &[A, A], Pair(&A, &MaskOf(0)));
const SIGNED_FIXED: Signature = signature(&[INT], &[A, A, Immediate(Scale { signed: true })], A);
const UNSIGNED_FIXED: Signature = signature(&[INT], &[A, A, Immediate(Scale { signed: false })], A);

const FLOAT_UNARY: Signature = signature(&[FLOAT], &[A], A);
const FLOAT_BINARY: Signature = signature(&[FLOAT], &[A, A], A);
const FLOAT_TERNARY: Signature = signature(&[FLOAT], &[A, A, A], A);
const SINGLE_UNARY: Signature = signature(&[], &[SINGLE], SINGLE);
const SINGLE_BINARY: Signature = signature(&[], &[SINGLE, SINGLE], SINGLE);
const SPLIT_EXPONENT: Signature = signature(&[FLOAT, EXPONENT], &[A], Pair(&A, &B));
const WITH_EXPONENT: Signature = signature(&[FLOAT, EXPONENT], &[A, B], A);
const INTEGER_POWER: Signature =
    signature(&[FLOAT, INT.scalar().of_width(WidthClass::Usually(32))], &[A, B], A);
const CLASS_TEST: Signature = signature(&[FLOAT], &[A, Immediate(FloatClasses)], MaskOf(0));
const FLOAT_TO_INT: Signature = signature(&[INT, FLOAT.shaped_as_first()], &[B], A);

const GIVES_INT: Signature = signature(&[INT.scalar()], &[], A);
const GIVES_STEPS: Signature = signature(&[INT.vector().of_width(WidthClass::AtLeast(8))], &[], A);
const VECTOR_UNARY: Signature = signature(&[VECTOR], &[A], A);
const INSERT_PART: Signature =
    signature(&[VECTOR, OTHER_VECTOR], &[A, B, Immediate(Position { part: 1, whole: 0 })], A);
const EXTRACT_PART: Signature =
    signature(&[VECTOR, OTHER_VECTOR], &[B, Immediate(Position { part: 0, whole: 1 })], A);
const INT_REDUCTION: Signature = signature(&[INT.vector()], &[A], LaneOf(0));
const FLOAT_REDUCTION: Signature = signature(&[FLOAT.vector()], &[A], LaneOf(0));
const ORDERED_REDUCTION: Signature = signature(&[FLOAT.vector()], &[LaneOf(0), A], LaneOf(0));

const NOTHING: Signature = signature(&[], &[], Void);
const CONDITION: Signature = signature(&[], &[Slot::Int(1)], Void);
const POINTER_MASK: Signature =
    signature(&[POINTER, INT.shaped_as_first().of_width(WidthClass::Usually(64))], &[A, B], A);
const COPY: Signature = signature(
    &[POINTER.scalar(), POINTER.scalar(), LENGTH],
    &[A, B, C, ALIGNMENT, Immediate(Flag)],
    Void,
);
const FILL: Signature =
    signature(&[POINTER.scalar(), LENGTH], &[A, Slot::Int(8), B, ALIGNMENT, Immediate(Flag)], Void);
const MARKER: Signature = signature(&[POINTER.scalar()], &[Slot::FormerSize, A], Void);
const MASKED_LOAD: Signature =
    signature(&[VECTOR, POINTER.scalar()], &[B, ALIGNMENT, MaskOf(0), A], A);
const MASKED_STORE: Signature =
    signature(&[VECTOR, POINTER.scalar()], &[A, B, ALIGNMENT, MaskOf(0)], Void);
const GATHER: Signature =
    signature(&[VECTOR, POINTER.shaped_as_first()], &[B, ALIGNMENT, MaskOf(0), A], A);
const SCATTER: Signature =
    signature(&[VECTOR, POINTER.shaped_as_first()], &[A, B, ALIGNMENT, MaskOf(0)], Void);
