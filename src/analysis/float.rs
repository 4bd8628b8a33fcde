//! What is known of a float: the classes that it may be in.

use crate::ir::{Bits, Flags, FloatKind};

bitflags::bitflags! {
    /// The low four have a clear sign bit, and the high four are their negations.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Classes: u8 {
        const POSITIVE_ZERO = 1;
        const NEGATIVE_ZERO = 0x10;
        const ZERO = 0x11;
        /// Finite and not zero.
        const NUMBER = 0x22;
        const INFINITY = 0x44;
        const NAN = 0x88;
        const SIGN_CLEAR = 0x0f;
        const SIGN_SET = 0xf0;
    }
}

impl Classes {
    pub fn of(kind: FloatKind, bits: &Bits) -> Classes {
        let exponent = bits.extract(kind.fraction_bits(), kind.exponent_bits());
        let magnitude = match (exponent.is_ones(), bits.extract(0, kind.fraction_bits()).is_zero())
        {
            (true, true) => Classes::INFINITY,
            (true, false) => Classes::NAN,
            (false, true) if exponent.is_zero() => Classes::ZERO,
            (false, _) => Classes::NUMBER,
        };
        magnitude & if bits.is_negative() { Classes::SIGN_SET } else { Classes::SIGN_CLEAR }
    }

    /// Those that may remain if the classes of a mask of `llvm.is.fpclass` are excluded.
    pub(super) fn without(self, mask: u64) -> Classes {
        const MASKS: [u64; 8] = [0x040, 0x180, 0x200, 0x003, 0x020, 0x018, 0x004, 0x003];
        let remaining = (0..8).filter(|&bit| MASKS[bit] & !mask != 0);
        self & remaining.map(|bit| Classes::from_bits_retain(1 << bit)).collect()
    }

    /// Whether such a mask lists all that the value may be.
    pub fn are_within(self, mask: u64) -> bool {
        self.without(mask).is_empty()
    }

    pub(super) fn negated(self) -> Classes {
        Classes::from_bits_retain(self.bits().rotate_left(4))
    }

    pub(super) fn with_either_sign(self) -> Classes {
        self | self.negated()
    }

    /// A number may also become one of these, and keeps its sign.
    pub(super) fn with_numbers_as(self, others: Classes) -> Classes {
        let halves = [Classes::SIGN_CLEAR, Classes::SIGN_SET].into_iter();
        self | others & halves.filter(|&half| self.intersects(half & Classes::NUMBER)).collect()
    }

    /// An operation may give a NaN of either sign.
    pub(super) fn with_any_nan(self) -> Classes {
        self | (self & Classes::NAN).with_either_sign()
    }

    /// The classes of a result under fast-math flags. With `nsz` even an operand's zero may change
    /// its sign, and so may whatever takes its sign from that.
    pub(super) fn under(self, flags: Flags) -> Classes {
        let mut classes = if flags.contains(Flags::NSZ) { self.with_either_sign() } else { self };
        if flags.intersects(Flags::PERMISSIONS) {
            classes = Classes::all();
        }
        if flags.contains(Flags::NNAN) {
            classes -= Classes::NAN;
        }
        if flags.contains(Flags::NINF) {
            classes -= Classes::INFINITY;
        }
        classes
    }
}
