//! What the table says of each operation and intrinsic.
//!
//! The rows are in [`Op::row`](super::Op::row) and in `intrinsic/table.rs`. Nothing here has a
//! default: a row names its behaviour, and tests hold each claim against the semantics.

use super::Flags;

/// The major number of an LLVM release.
pub type Version = u32;

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The opcode, or an intrinsic's name between `llvm.` and the type suffixes.
    pub name: &'a str,
    pub history: History,
    /// The flags that it accepts, each with the version that brought it. Fast-math flags also need
    /// a float type.
    pub flags: &'static [(Flags, Version)],
    pub behaviour: Behaviour,
}

/// Which versions of LLVM have an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// Every version that code is written for: LLVM 14 and later.
    Always,
    Since(Version),
    /// Before this version its name began with `experimental.`.
    ExperimentalUntil(Version),
    /// Only rules have it.
    RulesOnly,
}

impl History {
    pub fn includes(self, version: Version) -> bool {
        match self {
            History::Always | History::ExperimentalUntil(_) => true,
            History::Since(first) => version >= first,
            History::RulesOnly => false,
        }
    }
}

/// What an operation does when it has no flags, attributes or metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub effect: Effect,
    pub traps: Traps,
    pub poison: Poison,
    /// Two executions on the same operands may differ: in what `freeze` gives, in which NaN or
    /// which zero comes out, or in how a result is rounded.
    pub chooses: bool,
    /// The first two operands may be exchanged.
    pub commutes: bool,
    /// Its form on vectors does to each lane what its form on scalars does.
    pub lane_wise: bool,
}

/// What an operation does besides giving a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: it is pure, though it may trap.
    None,
    /// It has undefined behaviour unless its operand is true.
    Assumption,
    /// It reads and writes memory through the operands at these positions, and nowhere else.
    Access { reads: Option<usize>, writes: Option<usize> },
    /// It makes a stack object, or starts or ends the lifetime of one.
    Lifetime,
    /// It is a phi or a terminator.
    Control,
    /// It may do anything that a call may.
    Anything,
}

/// When an operation has undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traps {
    Never,
    /// Only if its second operand is poison, 0 or -1.
    ByDivisor,
    Sometimes,
}

/// When an operation gives poison although no operand is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poison {
    Never,
    /// Only if its last operand is the width or more.
    ByShiftAmount,
    /// Only if its last operand is not the index of a lane of its first.
    ByLaneIndex,
    /// Only where its last operand, a mask, is undef.
    ByMask,
    /// Only if its last operand, a flag, is set.
    OnRequest,
    Sometimes,
}

impl Behaviour {
    /// Pure and lane-wise, with exactly one result, which is not poison, for all operands.
    pub(super) const TOTAL: Behaviour = Behaviour {
        effect: Effect::None,
        traps: Traps::Never,
        poison: Poison::Never,
        chooses: false,
        commutes: false,
        lane_wise: true,
    };

    /// Float arithmetic, which chooses among NaNs (LangRef, "Behavior of Floating-Point NaN values").
    pub(super) const FLOAT_MATH: Behaviour = Behaviour::TOTAL.choosing();

    /// An operation that is not pure. Nothing else is promised of it.
    pub(super) const fn impure(effect: Effect) -> Behaviour {
        Behaviour {
            effect,
            traps: Traps::Sometimes,
            poison: Poison::Sometimes,
            chooses: true,
            commutes: false,
            lane_wise: false,
        }
    }

    pub(super) const fn reading(pointer: usize) -> Behaviour {
        Behaviour::impure(Effect::Access { reads: Some(pointer), writes: None })
    }

    pub(super) const fn writing(pointer: usize) -> Behaviour {
        Behaviour::impure(Effect::Access { reads: None, writes: Some(pointer) })
    }

    pub(super) const fn trapping(self, traps: Traps) -> Behaviour {
        Behaviour { traps, ..self }
    }

    pub(super) const fn poisoning(self, poison: Poison) -> Behaviour {
        Behaviour { poison, ..self }
    }

    pub(super) const fn choosing(self) -> Behaviour {
        Behaviour { chooses: true, ..self }
    }

    pub(super) const fn commuting(self) -> Behaviour {
        Behaviour { commutes: true, ..self }
    }

    pub(super) const fn not_lane_wise(self) -> Behaviour {
        Behaviour { lane_wise: false, ..self }
    }
}

/// The flags of an operation that has always accepted the fast-math ones.
pub(super) const FAST_MATH: &[(Flags, Version)] = &[(Flags::FAST, 0)];
