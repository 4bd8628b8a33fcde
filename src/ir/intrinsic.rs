//! The intrinsics that are modelled, and their names.

use strum::{Display, EnumIter, EnumString};

/// Displays as the name between `llvm.` and the type suffixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Intrinsic {
    Abs,
    SMax,
    SMin,
    UMax,
    UMin,
    SCmp,
    UCmp,
    Ctpop,
    Ctlz,
    Cttz,
    Bswap,
    BitReverse,
    Fshl,
    Fshr,
    #[strum(to_string = "sadd.sat")]
    SAddSat,
    #[strum(to_string = "uadd.sat")]
    UAddSat,
    #[strum(to_string = "ssub.sat")]
    SSubSat,
    #[strum(to_string = "usub.sat")]
    USubSat,
    #[strum(to_string = "sshl.sat")]
    SShlSat,
    #[strum(to_string = "ushl.sat")]
    UShlSat,
    #[strum(to_string = "sadd.with.overflow")]
    SAddOverflow,
    #[strum(to_string = "uadd.with.overflow")]
    UAddOverflow,
    #[strum(to_string = "ssub.with.overflow")]
    SSubOverflow,
    #[strum(to_string = "usub.with.overflow")]
    USubOverflow,
    #[strum(to_string = "smul.with.overflow")]
    SMulOverflow,
    #[strum(to_string = "umul.with.overflow")]
    UMulOverflow,
    #[strum(to_string = "smul.fix")]
    SMulFix,
    #[strum(to_string = "umul.fix")]
    UMulFix,
    #[strum(to_string = "smul.fix.sat")]
    SMulFixSat,
    #[strum(to_string = "umul.fix.sat")]
    UMulFixSat,
    Expect,
    /// The C library's function, which Alive2's rule dialect has as an instruction.
    Ffs,

    FAbs,
    CopySign,
    Sqrt,
    Fma,
    FMulAdd,
    Canonicalize,
    Frexp,
    Ldexp,
    MinNum,
    MaxNum,
    /// C's `fmin`, which Alive2's rule dialect has as an instruction: `minnum`, but either zero may
    /// be the lesser.
    FMin,
    FMax,
    Minimum,
    Maximum,
    MinimumNum,
    MaximumNum,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    Rint,
    NearbyInt,
    #[strum(to_string = "is.fpclass")]
    IsFpClass,
    #[strum(to_string = "fptosi.sat")]
    FpToSiSat,
    #[strum(to_string = "fptoui.sat")]
    FpToUiSat,

    // Unknown functions, of which a few facts are assumed.
    Sin,
    Cos,
    #[strum(to_string = "amdgcn.rcp")]
    AmdgcnRcp,
    #[strum(to_string = "amdgcn.rcp.legacy")]
    AmdgcnRcpLegacy,
    #[strum(to_string = "amdgcn.sin")]
    AmdgcnSin,
    #[strum(to_string = "amdgcn.fmul.legacy")]
    AmdgcnFMulLegacy,

    VScale,
    #[strum(to_string = "stepvector", serialize = "experimental.stepvector")]
    StepVector,
    #[strum(to_string = "vector.reverse", serialize = "experimental.vector.reverse")]
    Reverse,
    #[strum(to_string = "vector.insert", serialize = "experimental.vector.insert")]
    VectorInsert,
    #[strum(to_string = "vector.extract", serialize = "experimental.vector.extract")]
    VectorExtract,
    #[strum(to_string = "vector.reduce.add")]
    ReduceAdd,
    #[strum(to_string = "vector.reduce.mul")]
    ReduceMul,
    #[strum(to_string = "vector.reduce.and")]
    ReduceAnd,
    #[strum(to_string = "vector.reduce.or")]
    ReduceOr,
    #[strum(to_string = "vector.reduce.xor")]
    ReduceXor,
    #[strum(to_string = "vector.reduce.smax")]
    ReduceSMax,
    #[strum(to_string = "vector.reduce.smin")]
    ReduceSMin,
    #[strum(to_string = "vector.reduce.umax")]
    ReduceUMax,
    #[strum(to_string = "vector.reduce.umin")]
    ReduceUMin,
    #[strum(to_string = "vector.reduce.fadd")]
    ReduceFAdd,
    #[strum(to_string = "vector.reduce.fmul")]
    ReduceFMul,
    #[strum(to_string = "vector.reduce.fmax")]
    ReduceFMax,
    #[strum(to_string = "vector.reduce.fmin")]
    ReduceFMin,
    #[strum(to_string = "vector.reduce.fmaximum")]
    ReduceFMaximum,
    #[strum(to_string = "vector.reduce.fminimum")]
    ReduceFMinimum,
    /// Alive2's `reduce_fmax`, which reduces with C's `fmax`.
    #[strum(to_string = "reduce.fmax")]
    ReduceCMax,
    #[strum(to_string = "reduce.fmin")]
    ReduceCMin,

    Assume,
    Trap,
    PtrMask,
    Memcpy,
    Memmove,
    Memset,
    #[strum(to_string = "lifetime.start")]
    LifetimeStart,
    #[strum(to_string = "lifetime.end")]
    LifetimeEnd,
    // These four have two signatures: the alignment is an `i32` operand after the pointer, or from
    // LLVM 22 on an attribute of the pointer.
    #[strum(to_string = "masked.load")]
    MaskedLoad,
    #[strum(to_string = "masked.store")]
    MaskedStore,
    #[strum(to_string = "masked.gather")]
    MaskedGather,
    #[strum(to_string = "masked.scatter")]
    MaskedScatter,
}

impl Intrinsic {
    /// False for those that only Alive2's rule dialect has.
    pub fn is_llvms(self) -> bool {
        use Intrinsic::*;
        !matches!(self, Ffs | FMin | FMax | ReduceCMin | ReduceCMax)
    }

    /// The intrinsic that a function name such as `llvm.umax.v4i32` stands for.
    pub fn from_function_name(name: &str) -> Option<Intrinsic> {
        let mut stem = name.strip_prefix("llvm.")?;
        // Before LLVM 12; the float reductions of that time had other meanings.
        let reduction = stem.strip_prefix("experimental.");
        if let Some(plain) =
            reduction.filter(|it| it.starts_with("vector.reduce.") && !it.contains(".f"))
        {
            stem = plain;
        }
        loop {
            match stem.parse() {
                Ok(intrinsic) if !Intrinsic::is_llvms(intrinsic) => return None,
                Ok(intrinsic) => return Some(intrinsic),
                Err(_) => {}
            }
            // Only a type may be dropped: `llvm.memcpy.inline` is not `llvm.memcpy`.
            let (shorter, suffix) = stem.rsplit_once('.')?;
            if !is_type_suffix(suffix) {
                return None;
            }
            stem = shorter;
        }
    }
}

fn is_type_suffix(suffix: &str) -> bool {
    let starts_with_digit = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    ["i", "f", "bf", "ppcf", "p", "v", "nxv"]
        .iter()
        .any(|prefix| suffix.strip_prefix(prefix).is_some_and(starts_with_digit))
}
