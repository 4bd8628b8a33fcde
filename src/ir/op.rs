//! What an instruction does, apart from its operands. Rules and functions share this.
//!
//! `op_table.rs` has the row of each operation.

use std::sync::Arc;

use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::{Intrinsic, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[expect(clippy::enum_variant_names, reason = "they are LLVM's opcodes")]
pub enum FloatOp {
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,
    /// Rules only: `zext`, `trunc` or nothing, as the widths require.
    #[strum(serialize = "ZExtOrTrunc")]
    ZExtOrTrunc,
    /// Rules only: `sext`, `trunc` or nothing, as the widths require.
    #[strum(serialize = "SExtOrTrunc")]
    SExtOrTrunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl IntPredicate {
    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> IntPredicate {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
        }
    }
}

/// The discriminant is the set of outcomes that give true: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl FloatPredicate {
    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> FloatPredicate {
        match self {
            Self::Ogt => Self::Olt,
            Self::Oge => Self::Ole,
            Self::Olt => Self::Ogt,
            Self::Ole => Self::Oge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            symmetric => symmetric,
        }
    }
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// Absent means the ABI alignment of the type.
    pub align: Option<u64>,
    pub volatile: bool,
    pub atomic: Option<Atomic>,
}

impl Access {
    /// Whether no other thread and no device takes part in it.
    pub fn is_plain(self) -> bool {
        !self.volatile && self.atomic.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub ordering: MemoryOrdering,
    /// A hash of the `syncscope`, if there is one.
    pub scope: Option<u64>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum MemoryOrdering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl MemoryOrdering {
    /// Whether it promises all that the other does.
    pub fn includes(self, other: MemoryOrdering) -> bool {
        self >= other && (self, other) != (MemoryOrdering::Release, MemoryOrdering::Acquire)
    }
}

/// What an `atomicrmw` or a `cmpxchg` stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    Exchange,
    Int(IntOp),
    Float(FloatOp),
    /// A minimum or a maximum of integers.
    Extreme(Intrinsic),
    FloatExtreme(Intrinsic),
    /// Any other `atomicrmw`.
    Other,
    Compare,
    WeakCompare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A function by its name without the `@`. Intrinsics that are not modelled come here too.
    Named(Arc<str>),
    /// The callee is the last operand.
    Indirect,
    /// Inline assembly, as written.
    Assembly(Arc<str>),
}

impl Callee {
    /// Whether this is inline assembly with a keyword such as `unwind`. Those stand before its strings.
    pub fn is_assembly_with(&self, keyword: &str) -> bool {
        let Callee::Assembly(text) = self else { return false };
        text.split('"').take(1).flat_map(str::split_whitespace).any(|word| word == keyword)
    }
}

/// Operands are in the order in which LLVM's syntax writes them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Int(IntOp),
    Float(FloatOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Select,
    Freeze,
    /// A call of a modelled intrinsic.
    Intrinsic(Intrinsic),
    ExtractElement,
    InsertElement,
    /// The mask is the third operand.
    ShuffleVector,
    ExtractValue(Arc<[u32]>),
    InsertValue(Arc<[u32]>),
    /// `getelementptr` over this element type.
    Gep(Type),
    /// The count, where one is written, is the only operand.
    Alloca {
        allocated: Type,
        align: Option<u64>,
    },
    Load(Access),
    Store(Access),
    /// Its ordering is in the instruction's fingerprint.
    Update(Update, Access),
    Call(Callee),
    /// Operand `i` comes from the instruction's block `i`.
    Phi,
    /// No operand and one block, or a condition and two.
    Br,
    /// Operand 0 is the value and block 0 the default; operand `i` leads to block `i`.
    Switch,
    Ret,
    Unreachable,
    /// An instruction that is not modelled, by its opcode. Its operands are the local values that
    /// it mentions and its blocks the labels.
    Opaque(Arc<str>),
}

impl Op {
    pub fn is_opaque(&self, opcode: &str) -> bool {
        matches!(self, Op::Opaque(own) if **own == *opcode)
    }
}
