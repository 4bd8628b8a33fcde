//! The bits that are known of an integer of any width.

use crate::ir::{Bits, CastOp, IntOp, IntPredicate, Intrinsic, Op};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zero: Bits,
    pub one: Bits,
}

/// A value whose low `count` bits are set.
pub(super) fn low_mask(width: u32, count: u32) -> Bits {
    Bits::ones(width).shl(count).not()
}

impl KnownBits {
    /// Each step costs time in proportion to the width, and `opt` has no time limit.
    pub const MAX_WIDTH: u32 = 4096;

    pub fn unknown(width: u32) -> KnownBits {
        KnownBits { zero: Bits::zero(width), one: Bits::zero(width) }
    }

    pub fn exactly(value: &Bits) -> KnownBits {
        KnownBits { zero: value.not(), one: value.clone() }
    }

    pub fn width(&self) -> u32 {
        self.zero.width()
    }

    pub fn known(&self) -> Bits {
        self.zero.or(&self.one)
    }

    pub fn value(&self) -> Option<&Bits> {
        self.known().is_ones().then_some(&self.one)
    }

    /// The amount of a shift by this, if it is known and gives no poison.
    pub(super) fn shift_amount(&self) -> Option<u32> {
        Some(self.value()?.shift_amount()).filter(|&amount| amount < self.width())
    }

    /// How many bits a funnel shift by this moves its first operand to the left, from 0 to the width.
    pub(super) fn funnel_amount(&self, funnel: Intrinsic) -> Option<u32> {
        let width = self.width();
        // The width always fits in that many bits.
        let amount = self.value()?.urem(&Bits::new(width, width.into())).shift_amount();
        Some(if funnel == Intrinsic::Fshl { amount } else { width - amount })
    }

    pub(super) fn trailing_zeros(&self) -> u32 {
        self.zero.not().trailing_zeros()
    }

    fn leading_zeros(&self) -> u32 {
        self.zero.not().leading_zeros()
    }

    /// How many leading bits at least equal the sign.
    pub fn sign_bits(&self) -> u32 {
        self.leading_zeros().max(self.one.not().leading_zeros()).max(1)
    }

    pub fn join(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: self.zero.and(&other.zero), one: self.one.and(&other.one) }
    }

    fn map(&self, change: impl Fn(&Bits) -> Bits) -> KnownBits {
        KnownBits { zero: change(&self.zero), one: change(&self.one) }
    }

    fn not(&self) -> KnownBits {
        KnownBits { zero: self.one.clone(), one: self.zero.clone() }
    }

    /// Moves the bits, and fills the rest with zeros.
    fn moved(&self, change: impl Fn(&Bits) -> Bits) -> KnownBits {
        KnownBits { zero: change(&self.zero.not()).not(), one: change(&self.one) }
    }

    /// The result of a comparison, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, other: &KnownBits) -> Option<bool> {
        use IntPredicate::*;
        let less = |a: &KnownBits, b: &KnownBits| {
            let always = a.zero.not().unsigned_order(&b.one).is_lt();
            (always || a.one.unsigned_order(&b.zero.not()).is_ge()).then_some(always)
        };
        // With the sign inverted, the signed order is the unsigned one.
        let biased = |a: &KnownBits| {
            let sign = a.known().and(&Bits::signed_min(a.width()));
            a.map(|bits| bits.xor(&sign))
        };
        match predicate {
            Ult => less(self, other),
            Slt => less(&biased(self), &biased(other)),
            Uge => self.compare(Ult, other).map(|less| !less),
            Sge => self.compare(Slt, other).map(|less| !less),
            Ugt | Sgt | Ule | Sle => other.compare(predicate.swapped(), self),
            Eq | Ne => {
                let apart = !self.one.and(&other.zero).or(&self.zero.and(&other.one)).is_zero();
                let same = self.value().is_some() && self == other;
                (apart || same).then_some(same == (predicate == Eq))
            }
        }
    }
}

/// The known bits of an integer result of `width` bits. Flags add nothing.
pub(super) fn transfer(
    op: &Op,
    width: u32,
    operand: &mut dyn FnMut(usize) -> Option<KnownBits>,
) -> Option<KnownBits> {
    use Intrinsic::*;
    Some(match op {
        Op::Int(op) => binary(*op, &operand(0)?, &operand(1)?)?,
        Op::Cast(CastOp::ZExt | CastOp::Trunc) => operand(0)?.moved(|bits| bits.resize(width)),
        Op::Cast(CastOp::SExt) => operand(0)?.map(|bits| bits.sign_resize(width)),
        Op::Intrinsic(Bswap) => operand(0)?.map(|bits| bits.reverse(8)),
        Op::Intrinsic(BitReverse) => operand(0)?.map(|bits| bits.reverse(1)),
        Op::Intrinsic(funnel @ (Fshl | Fshr)) => {
            let left = operand(2)?.funnel_amount(*funnel)?;
            let (high, low) = (operand(0)?, operand(1)?);
            let joined = |high: &Bits, low: &Bits| high.shl(left).or(&low.lshr(width - left));
            KnownBits { zero: joined(&high.zero, &low.zero), one: joined(&high.one, &low.one) }
        }
        Op::Intrinsic(UMin | UMax | SMin | SMax) => operand(0)?.join(&operand(1)?),
        _ => return None,
    })
}

fn binary(op: IntOp, a: &KnownBits, b: &KnownBits) -> Option<KnownBits> {
    let width = a.width();
    let zeros = |leading: u32, trailing: u32| KnownBits {
        zero: Bits::ones(width).lshr(leading).not().or(&low_mask(width, trailing)),
        one: Bits::zero(width),
    };
    Some(match (op, b.shift_amount()) {
        (IntOp::And, _) => KnownBits { zero: a.zero.or(&b.zero), one: a.one.and(&b.one) },
        (IntOp::Or, _) => KnownBits { zero: a.zero.and(&b.zero), one: a.one.or(&b.one) },
        (IntOp::Xor, _) => with_value(&a.one.xor(&b.one), &a.known().and(&b.known())),
        (IntOp::Add, _) => sum(a, b, 0),
        (IntOp::Sub, _) => sum(a, &b.not(), 1),
        (IntOp::Mul, _) => zeros(
            (a.leading_zeros() + b.leading_zeros()).saturating_sub(width),
            a.trailing_zeros() + b.trailing_zeros(),
        ),
        (IntOp::Shl, Some(amount)) => a.moved(|bits| bits.shl(amount)),
        (IntOp::LShr, Some(amount)) => a.moved(|bits| bits.lshr(amount)),
        (IntOp::AShr, Some(amount)) => a.map(|bits| bits.ashr(amount)),
        (IntOp::Shl, None) => zeros(0, a.trailing_zeros()),
        (IntOp::LShr | IntOp::AShr | IntOp::UDiv, _) => zeros(a.leading_zeros(), 0),
        (IntOp::URem, _) => zeros(a.leading_zeros().max(b.leading_zeros()), 0),
        (IntOp::SDiv | IntOp::SRem, _) => return None,
    })
}

fn with_value(value: &Bits, known: &Bits) -> KnownBits {
    KnownBits { zero: value.not().and(known), one: value.and(known) }
}

/// The bits of `a + b + carry`. The greatest and the least sums show which carries are certain.
fn sum(a: &KnownBits, b: &KnownBits, carry: u64) -> KnownBits {
    let carry = Bits::new(a.width(), carry);
    let greatest = a.zero.not().add(&b.zero.not()).add(&carry);
    let least = a.one.add(&b.one).add(&carry);
    let never_carries = greatest.xor(&a.zero).xor(&b.zero).not();
    let certain = never_carries.or(&least.xor(&a.one).xor(&b.one));
    with_value(&least, &a.known().and(&b.known()).and(&certain))
}
