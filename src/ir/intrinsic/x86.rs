//! The table of the x86 intrinsics that compute integer lanes from lanes. All are pure and total.

use std::sync::LazyLock;

use super::{Entry, Signature, Slot};
use crate::ir::{Behaviour, History};
use ShiftAmount::*;
use ShiftDirection::*;
use X86Operation::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftDirection {
    Left,
    Logical,
    Arithmetic,
}

/// Where a shift finds its amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftAmount {
    /// The low 64 bits of a 128-bit vector.
    Low,
    /// An `i32`, which need not be a literal.
    Immediate,
    EachLane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum X86Operation {
    Shift(ShiftDirection, ShiftAmount),
    Average,
    Sign,
    MultiplyHigh {
        signed: bool,
    },
    MultiplyRounded,
    /// Wrapping sums of two signed products.
    MultiplyAdd,
    /// Saturated sums of two products of an unsigned and a signed byte.
    MultiplyAddBytes,
    Shuffle,
    AddPairs {
        saturates: bool,
    },
    SubtractPairs {
        saturates: bool,
    },
    /// Narrows signed lanes to signed or unsigned ones, with saturation.
    Pack {
        signed: bool,
    },
    AbsoluteDifferences,
}

/// The operation, the width of a lane of the result, and the names at 128, 256 and 512 bits.
#[rustfmt::skip]
const TABLE: &[(X86Operation, u32, &str)] = &[
    (Shift(Left, Low), 16, "sse2.psll.w avx2.psll.w avx512.psll.w.512"),
    (Shift(Left, Low), 32, "sse2.psll.d avx2.psll.d avx512.psll.d.512"),
    (Shift(Left, Low), 64, "sse2.psll.q avx2.psll.q avx512.psll.q.512"),
    (Shift(Left, Immediate), 16, "sse2.pslli.w avx2.pslli.w avx512.pslli.w.512"),
    (Shift(Left, Immediate), 32, "sse2.pslli.d avx2.pslli.d avx512.pslli.d.512"),
    (Shift(Left, Immediate), 64, "sse2.pslli.q avx2.pslli.q avx512.pslli.q.512"),
    (Shift(Left, EachLane), 16, "avx512.psllv.w.128 avx512.psllv.w.256 avx512.psllv.w.512"),
    (Shift(Left, EachLane), 32, "avx2.psllv.d avx2.psllv.d.256 avx512.psllv.d.512"),
    (Shift(Left, EachLane), 64, "avx2.psllv.q avx2.psllv.q.256 avx512.psllv.q.512"),
    (Shift(Logical, Low), 16, "sse2.psrl.w avx2.psrl.w avx512.psrl.w.512"),
    (Shift(Logical, Low), 32, "sse2.psrl.d avx2.psrl.d avx512.psrl.d.512"),
    (Shift(Logical, Low), 64, "sse2.psrl.q avx2.psrl.q avx512.psrl.q.512"),
    (Shift(Logical, Immediate), 16, "sse2.psrli.w avx2.psrli.w avx512.psrli.w.512"),
    (Shift(Logical, Immediate), 32, "sse2.psrli.d avx2.psrli.d avx512.psrli.d.512"),
    (Shift(Logical, Immediate), 64, "sse2.psrli.q avx2.psrli.q avx512.psrli.q.512"),
    (Shift(Logical, EachLane), 16, "avx512.psrlv.w.128 avx512.psrlv.w.256 avx512.psrlv.w.512"),
    (Shift(Logical, EachLane), 32, "avx2.psrlv.d avx2.psrlv.d.256 avx512.psrlv.d.512"),
    (Shift(Logical, EachLane), 64, "avx2.psrlv.q avx2.psrlv.q.256 avx512.psrlv.q.512"),
    (Shift(Arithmetic, Low), 16, "sse2.psra.w avx2.psra.w avx512.psra.w.512"),
    (Shift(Arithmetic, Low), 32, "sse2.psra.d avx2.psra.d avx512.psra.d.512"),
    (Shift(Arithmetic, Low), 64, "avx512.psra.q.128 avx512.psra.q.256 avx512.psra.q.512"),
    (Shift(Arithmetic, Immediate), 16, "sse2.psrai.w avx2.psrai.w avx512.psrai.w.512"),
    (Shift(Arithmetic, Immediate), 32, "sse2.psrai.d avx2.psrai.d avx512.psrai.d.512"),
    (Shift(Arithmetic, Immediate), 64, "avx512.psrai.q.128 avx512.psrai.q.256 avx512.psrai.q.512"),
    (Shift(Arithmetic, EachLane), 16, "avx512.psrav.w.128 avx512.psrav.w.256 avx512.psrav.w.512"),
    (Shift(Arithmetic, EachLane), 32, "avx2.psrav.d avx2.psrav.d.256 avx512.psrav.d.512"),
    (Shift(Arithmetic, EachLane), 64, "avx512.psrav.q.128 avx512.psrav.q.256 avx512.psrav.q.512"),
    (Average, 8, "sse2.pavg.b avx2.pavg.b avx512.pavg.b.512"),
    (Average, 16, "sse2.pavg.w avx2.pavg.w avx512.pavg.w.512"),
    (Sign, 8, "ssse3.psign.b.128 avx2.psign.b"),
    (Sign, 16, "ssse3.psign.w.128 avx2.psign.w"),
    (Sign, 32, "ssse3.psign.d.128 avx2.psign.d"),
    (MultiplyHigh { signed: true }, 16, "sse2.pmulh.w avx2.pmulh.w avx512.pmulh.w.512"),
    (MultiplyHigh { signed: false }, 16, "sse2.pmulhu.w avx2.pmulhu.w avx512.pmulhu.w.512"),
    (MultiplyRounded, 16, "ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw.512"),
    (MultiplyAdd, 32, "sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512"),
    (MultiplyAddBytes, 16, "ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512"),
    (Shuffle, 8, "ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b.512"),
    (AddPairs { saturates: false }, 16, "ssse3.phadd.w.128 avx2.phadd.w"),
    (AddPairs { saturates: false }, 32, "ssse3.phadd.d.128 avx2.phadd.d"),
    (AddPairs { saturates: true }, 16, "ssse3.phadd.sw.128 avx2.phadd.sw"),
    (SubtractPairs { saturates: false }, 16, "ssse3.phsub.w.128 avx2.phsub.w"),
    (SubtractPairs { saturates: false }, 32, "ssse3.phsub.d.128 avx2.phsub.d"),
    (SubtractPairs { saturates: true }, 16, "ssse3.phsub.sw.128 avx2.phsub.sw"),
    (Pack { signed: true }, 8, "sse2.packsswb.128 avx2.packsswb avx512.packsswb.512"),
    (Pack { signed: true }, 16, "sse2.packssdw.128 avx2.packssdw avx512.packssdw.512"),
    (Pack { signed: false }, 8, "sse2.packuswb.128 avx2.packuswb avx512.packuswb.512"),
    (Pack { signed: false }, 16, "sse41.packusdw avx2.packusdw avx512.packusdw.512"),
    (AbsoluteDifferences, 64, "sse2.psad.bw avx2.psad.bw avx512.psad.bw.512"),
];

/// One name of [`TABLE`].
struct Form {
    name: String,
    operation: X86Operation,
    parameters: [Slot; 2],
    result: Slot,
}

impl Form {
    fn new(name: &str, operation: X86Operation, bits: u32, width: u32) -> Form {
        let vector = |bits, width| Slot::IntVector { lanes: bits / width, width };
        let result = vector(bits, width);
        let parameters = match operation {
            Shift(_, Low) => [result, vector(128, width)],
            Shift(_, Immediate) => [result, Slot::Int(32)],
            MultiplyAdd | MultiplyAddBytes => [vector(bits, width / 2); 2],
            Pack { .. } => [vector(bits, width * 2); 2],
            AbsoluteDifferences => [vector(bits, 8); 2],
            Shift(_, EachLane) | Average | Sign | Shuffle => [result; 2],
            MultiplyHigh { .. } | MultiplyRounded => [result; 2],
            AddPairs { .. } | SubtractPairs { .. } => [result; 2],
        };
        Form { name: format!("x86.{name}"), operation, parameters, result }
    }
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let forms = TABLE.iter().flat_map(|&(operation, width, names)| {
        let sized = names.split(' ').zip([128, 256, 512]);
        sized.map(move |(name, bits)| Form::new(name, operation, bits, width))
    });
    forms.collect()
});

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entry = |form: &'static Form| Entry {
        name: &form.name,
        history: History::Always,
        signature: Signature { overloads: &[], parameters: &form.parameters, result: form.result },
        behaviour: Behaviour::TOTAL.not_lane_wise(),
    };
    FORMS.iter().map(entry).collect()
});

/// A position in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct X86Intrinsic(u16);

impl X86Intrinsic {
    pub(super) fn all() -> impl Iterator<Item = X86Intrinsic> {
        (0..).map(X86Intrinsic).take(FORMS.len())
    }

    pub(super) fn entry(self) -> &'static Entry {
        &ENTRIES[usize::from(self.0)]
    }

    pub fn operation(self) -> X86Operation {
        FORMS[usize::from(self.0)].operation
    }
}
