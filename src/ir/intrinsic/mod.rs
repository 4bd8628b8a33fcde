//! The intrinsics that are known: their rows, their signatures and their names.

mod elementary;
mod signature;
mod table;
mod x86;

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use elementary::Elementary;
pub use signature::*;
pub use table::Intrinsic;
pub use x86::{ShiftAmount, ShiftDirection, X86Intrinsic, X86Operation};

use super::row::FAST_MATH;
use super::{Behaviour, History, Row};

/// One line of the table. The flags of a [`Row`] follow from the signature.
#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    history: History,
    signature: Signature,
    behaviour: Behaviour,
}

static BY_NAME: LazyLock<FxHashMap<&str, Intrinsic>> =
    LazyLock::new(|| Intrinsic::all().map(|it| (it.entry().name, it)).collect());

impl Intrinsic {
    pub fn row(self) -> Row<'static> {
        let Entry { name, history, signature, behaviour } = self.entry();
        let flags = if signature.may_give_floats() { FAST_MATH } else { &[] };
        Row { name, history, flags, behaviour }
    }

    pub fn signature(self) -> Signature {
        self.entry().signature
    }

    /// The operand at `position` of `count`, if it must be a literal.
    pub fn immediate(self, position: usize, count: usize) -> Option<Immediate> {
        match self.signature().parameters_for(count)?.get(position)? {
            Slot::Immediate(immediate) => Some(*immediate),
            _ => None,
        }
    }

    /// The intrinsic with this name, present or former, between `llvm.` and the type suffixes.
    pub fn from_name(name: &str) -> Option<Intrinsic> {
        let former = || {
            let intrinsic = BY_NAME.get(name.strip_prefix("experimental.")?)?;
            matches!(intrinsic.entry().history, History::ExperimentalUntil(_)).then_some(intrinsic)
        };
        BY_NAME.get(name).or_else(former).copied()
    }

    /// The intrinsic of LLVM that a function name such as `llvm.umax.v4i32` stands for.
    pub fn from_function_name(name: &str) -> Option<Intrinsic> {
        let intrinsic =
            intrinsic_stems(name.strip_prefix("llvm.")?).find_map(Intrinsic::from_name)?;
        (intrinsic.entry().history != History::RulesOnly).then_some(intrinsic)
    }
}

/// The name, and then what is left as each type is taken off its end. Only a type may be dropped:
/// `llvm.memcpy.inline` is not `llvm.memcpy`.
pub fn intrinsic_stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |stem| {
        stem.rsplit_once('.').filter(|(_, suffix)| is_type_suffix(suffix)).map(|(rest, _)| rest)
    })
}

/// The name between `llvm.` and the type suffixes.
impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.entry().name)
    }
}

fn is_type_suffix(suffix: &str) -> bool {
    let starts_with_digit = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    ["i", "f", "bf", "ppcf", "p", "v", "nxv"]
        .iter()
        .any(|prefix| suffix.strip_prefix(prefix).is_some_and(starts_with_digit))
}
