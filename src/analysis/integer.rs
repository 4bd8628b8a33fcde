//! What is known of an integer of up to 64 bits: some of its bits, and its bounds.

use crate::ir::{Bits, IntOp, IntPredicate};

/// The least and the greatest of some numbers.
pub type Bounds = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntFacts {
    pub width: u32,
    /// The bits that are known to be clear.
    pub zero: u64,
    /// The bits that are known to be set.
    pub one: u64,
    pub(super) unsigned: (u64, u64),
    pub(super) signed: (i64, i64),
    /// At most one bit is set.
    pub single_bit: bool,
}

/// A value whose low `count` bits are set.
pub(super) fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

impl IntFacts {
    pub const MAX_WIDTH: u32 = 64;

    pub fn unknown(width: u32) -> IntFacts {
        let top = low_bits(width - 1) as i64;
        let (unsigned, signed) = ((0, low_bits(width)), (!top, top));
        IntFacts { width, zero: 0, one: 0, unsigned, signed, single_bit: width == 1 }
    }

    pub fn exactly(width: u32, value: u64) -> IntFacts {
        let (one, unused) = (value & low_bits(width), 64 - width);
        let signed = (one << unused) as i64 >> unused;
        IntFacts {
            width,
            zero: !one & low_bits(width),
            one,
            unsigned: (one, one),
            signed: (signed, signed),
            single_bit: one.count_ones() <= 1,
        }
    }

    /// The values from `low` up to but without `high`, wrapping around, as `range` gives them.
    pub fn in_range(low: &Bits, high: &Bits) -> Option<IntFacts> {
        let width = Some(low.width()).filter(|&width| width <= Self::MAX_WIDTH)?;
        let first = IntFacts::exactly(width, low.to_u64()?);
        let last = IntFacts::exactly(width, high.to_u64()?.wrapping_sub(1));
        let mut facts = IntFacts::unknown(width);
        for signed in [false, true] {
            let bounds = (first.bounds(signed).0, last.bounds(signed).0);
            if bounds.0 <= bounds.1 {
                facts = facts.within(signed, bounds);
            }
        }
        Some(facts.tightened())
    }

    pub fn bounds(&self, signed: bool) -> Bounds {
        if signed {
            (self.signed.0.into(), self.signed.1.into())
        } else {
            (self.unsigned.0.into(), self.unsigned.1.into())
        }
    }

    pub(super) fn value(&self) -> Option<u64> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    pub fn is_nonzero(&self) -> bool {
        self.unsigned.0 > 0
    }

    /// Whether the value lies from `start` up to but without `end`, wrapping around.
    pub fn is_in_range(&self, start: u64, end: u64) -> bool {
        let distance = |value: u64| value.wrapping_sub(start) & low_bits(self.width);
        [false, true].into_iter().any(|signed| {
            let (low, high) = self.bounds(signed);
            distance(low as u64) <= distance(high as u64) && distance(high as u64) < distance(end)
        })
    }

    /// How many leading bits at least equal the sign.
    pub fn sign_bits(&self) -> u32 {
        let magnitude = |bound: i64| bound ^ (bound >> 63);
        (magnitude(self.signed.0) | magnitude(self.signed.1)).leading_zeros() - (64 - self.width)
    }

    /// Adds bounds. If no value is left the value is always poison, and anything may be said.
    pub(super) fn within(mut self, signed: bool, bounds: Bounds) -> IntFacts {
        let own = self.bounds(signed);
        let (low, high) = (own.0.max(bounds.0), own.1.min(bounds.1));
        match (low <= high, signed) {
            (false, _) => {}
            (true, true) => self.signed = (low as i64, high as i64),
            (true, false) => self.unsigned = (low as u64, high as u64),
        }
        self
    }

    pub(super) fn with_bits(mut self, zero: u64, one: u64) -> IntFacts {
        self.zero |= zero & low_bits(self.width);
        self.one |= one & low_bits(self.width);
        self
    }

    pub(super) fn with_sign_bits(self, count: u32) -> IntFacts {
        let limit = 1 << (self.width - count);
        self.within(true, (-limit, limit - 1))
    }

    /// Lets the bits and the two kinds of bounds inform each other.
    pub(super) fn tightened(self) -> IntFacts {
        let (width, sign) = (self.width, 1u64 << (self.width - 1));
        let (possible, span) = (!self.zero & low_bits(width), 1i128 << width);
        let as_signed = |bits| IntFacts::exactly(width, bits).bounds(true).0;
        let least = as_signed(self.one | possible & sign);
        let greatest = as_signed(possible & !sign | self.one & sign);
        let mut facts =
            self.within(false, (self.one.into(), possible.into())).within(true, (least, greatest));
        facts = match facts.bounds(true) {
            (low, high) if low >= 0 => facts.within(false, (low, high)),
            (low, high) if high < 0 => facts.within(false, (low + span, high + span)),
            _ => facts,
        };
        let (low, high) = facts.unsigned;
        if (low ^ high) & sign == 0 {
            facts = facts.within(true, (as_signed(low), as_signed(high)));
        }
        let shared = !low_bits(64 - (low ^ high).leading_zeros());
        facts = facts.with_bits(shared & !low, shared & low);
        facts.single_bit |= (!facts.zero & low_bits(width)).count_ones() <= 1;
        // No user has to expect a bit that is both set and clear.
        if facts.zero & facts.one == 0 { facts } else { IntFacts::unknown(width) }
    }

    /// What holds of a value that is one or the other.
    pub fn join(&self, other: &IntFacts) -> IntFacts {
        IntFacts {
            width: self.width,
            zero: self.zero & other.zero,
            one: self.one & other.one,
            unsigned: (
                self.unsigned.0.min(other.unsigned.0),
                self.unsigned.1.max(other.unsigned.1),
            ),
            signed: (self.signed.0.min(other.signed.0), self.signed.1.max(other.signed.1)),
            single_bit: self.single_bit && other.single_bit,
        }
    }

    /// What holds of a value of which both hold.
    pub fn meet(&self, other: &IntFacts) -> IntFacts {
        let facts = IntFacts { single_bit: self.single_bit || other.single_bit, ..*self };
        (facts.with_bits(other.zero, other.one))
            .within(false, other.bounds(false))
            .within(true, other.bounds(true))
            .tightened()
    }

    /// What holds of this value where comparing it with `other` gave true.
    pub fn given(&self, predicate: IntPredicate, other: &IntFacts) -> IntFacts {
        use IntPredicate::*;
        let signed = matches!(predicate, Sgt | Sge | Slt | Sle);
        let (low, high) = other.bounds(signed);
        let bounds = match predicate {
            Eq => return self.meet(other),
            Ne if low == high => {
                let trim = |facts: IntFacts, signed| {
                    let ((low, high), excluded) = (facts.bounds(signed), other.bounds(signed).0);
                    let step = |end| i128::from(end == excluded);
                    facts.within(signed, (low + step(low), high - step(high)))
                };
                return trim(trim(*self, false), true).tightened();
            }
            Ne => return *self,
            Ugt | Sgt => (low + 1, i128::MAX),
            Uge | Sge => (low, i128::MAX),
            Ult | Slt => (i128::MIN, high - 1),
            Ule | Sle => (i128::MIN, high),
        };
        self.within(signed, bounds).tightened()
    }

    /// The result of a comparison, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, other: &IntFacts) -> Option<bool> {
        use IntPredicate::*;
        let less = |signed| match (self.bounds(signed), other.bounds(signed)) {
            (a, b) if a.1 < b.0 => Some(true),
            (a, b) if a.0 >= b.1 => Some(false),
            _ => None,
        };
        match predicate {
            Ult | Slt => less(predicate == Slt),
            Uge | Sge => less(predicate == Sge).map(|less| !less),
            Ugt | Sgt | Ule | Sle => other.compare(predicate.swapped(), self),
            Eq | Ne => {
                let apart = self.one & other.zero != 0
                    || self.zero & other.one != 0
                    || [Ult, Ugt, Slt, Sgt].iter().any(|&o| self.compare(o, other) == Some(true));
                let same = self.value().is_some() && self.value() == other.value();
                (apart || same).then_some(same == (predicate == Eq))
            }
        }
    }

    /// The bounds of `add`, `sub`, `mul` or `shl` on whole numbers, where nothing wraps.
    pub(super) fn exact_bounds(&self, op: IntOp, signed: bool, other: &IntFacts) -> Bounds {
        let (a, b) = (self.bounds(signed), other.bounds(signed));
        let b = match op {
            IntOp::Add => return (a.0 + b.0, a.1 + b.1),
            IntOp::Sub => return (a.0 - b.1, a.1 - b.0),
            IntOp::Shl => {
                let (least, most) = other.shift_amounts();
                (1 << least, 1 << most)
            }
            _ => b,
        };
        let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
        let products = corners.map(|(a, b)| a.saturating_mul(b));
        products.iter().fold((i128::MAX, i128::MIN), |(low, high), &p| (low.min(p), high.max(p)))
    }

    /// The least and the greatest amount that does not give poison.
    pub(super) fn shift_amounts(&self) -> (u32, u32) {
        let limit = u64::from(self.width - 1);
        (self.unsigned.0.min(limit) as u32, self.unsigned.1.min(limit) as u32)
    }

    /// Whether `add`, `sub`, `mul` or `shl` cannot wrap, nor shift by too much.
    pub fn never_overflows(&self, op: IntOp, signed: bool, other: &IntFacts) -> bool {
        let (low, high) = self.exact_bounds(op, signed, other);
        let (least, greatest) = IntFacts::unknown(self.width).bounds(signed);
        least <= low
            && high <= greatest
            && (op != IntOp::Shl || other.unsigned.1 < u64::from(self.width))
    }
}
