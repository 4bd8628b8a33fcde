//! Bit-vectors of any width, with SMT-LIB's arithmetic: every operation wraps and is total.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive, Zero};

/// Both operands of an operation have the same width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bits {
    width: u32,
    digits: Digits,
}

/// The width decides the variant, so derived equality is right. Nearly all values are small.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Digits {
    Small(u64),
    Big(Arc<BigUint>),
}

impl Bits {
    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: u64) -> Bits {
        let digits = match width {
            0..64 => Digits::Small(value & ((1 << width) - 1)),
            64 => Digits::Small(value),
            _ => Digits::Big(Arc::new(value.into())),
        };
        Bits { width, digits }
    }

    pub fn from_i128(width: u32, value: i128) -> Bits {
        match width {
            0..=64 => Bits::new(width, value as u64),
            _ => Bits::from_signed(width, &value.into()),
        }
    }

    pub fn from_unsigned(width: u32, value: BigUint) -> Bits {
        if width <= 64 {
            return Bits::new(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        let fits = value.bits() <= u64::from(width);
        let value = if fits { value } else { value & ((BigUint::one() << width) - 1u8) };
        Bits { width, digits: Digits::Big(Arc::new(value)) }
    }

    pub fn from_signed(width: u32, value: &BigInt) -> Bits {
        let magnitude = Bits::from_unsigned(width, value.magnitude().clone());
        if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    pub fn from_bool(value: bool) -> Bits {
        Bits::new(1, value.into())
    }

    pub fn zero(width: u32) -> Bits {
        Bits::new(width, 0)
    }

    pub fn ones(width: u32) -> Bits {
        Bits::zero(width).not()
    }

    /// The value with only bit `position` set; zero if there is no such bit.
    pub fn single(width: u32, position: u32) -> Bits {
        Bits::new(width, 1).shl(position)
    }

    pub fn signed_min(width: u32) -> Bits {
        Bits::single(width, width - 1)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn unsigned(&self) -> BigUint {
        match &self.digits {
            Digits::Small(value) => (*value).into(),
            Digits::Big(value) => (**value).clone(),
        }
    }

    pub fn signed(&self) -> BigInt {
        if self.is_negative() {
            -BigInt::from(self.neg().unsigned())
        } else {
            self.unsigned().into()
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        match &self.digits {
            Digits::Small(value) => Some(*value),
            Digits::Big(value) => value.to_u64(),
        }
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        match &self.digits {
            Digits::Small(value) => {
                let unused = 128 - self.width;
                Some((i128::from(*value) << unused) >> unused)
            }
            Digits::Big(_) => self.signed().to_i128(),
        }
    }

    /// The value as a shift amount: anything past the width counts as the width.
    pub fn shift_amount(&self) -> u32 {
        self.to_u64().map_or(self.width, |amount| amount.min(self.width.into()) as u32)
    }

    pub fn bit(&self, position: u32) -> bool {
        match &self.digits {
            Digits::Small(value) => position < 64 && value >> position & 1 == 1,
            Digits::Big(value) => value.bit(position.into()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn count_ones(&self) -> u32 {
        match &self.digits {
            Digits::Small(value) => value.count_ones(),
            Digits::Big(value) => value.count_ones() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.digits {
            Digits::Small(value) => value.leading_zeros() - (64 - self.width),
            Digits::Big(value) => self.width - value.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.digits {
            Digits::Small(value) => value.trailing_zeros().min(self.width),
            Digits::Big(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    fn combine(
        &self,
        other: &Bits,
        small: impl FnOnce(u64, u64) -> u64,
        big: impl FnOnce(&BigUint, &BigUint) -> BigUint,
    ) -> Bits {
        debug_assert_eq!(self.width, other.width);
        match (&self.digits, &other.digits) {
            (Digits::Small(a), Digits::Small(b)) => Bits::new(self.width, small(*a, *b)),
            _ => Bits::from_unsigned(self.width, big(&self.unsigned(), &other.unsigned())),
        }
    }

    pub fn not(&self) -> Bits {
        self.combine(self, |a, _| !a, |a, _| a ^ ((BigUint::one() << self.width) - 1u8))
    }

    pub fn neg(&self) -> Bits {
        Bits::zero(self.width).sub(self)
    }

    pub fn and(&self, other: &Bits) -> Bits {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Bits) -> Bits {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Bits) -> Bits {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn add(&self, other: &Bits) -> Bits {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Bits) -> Bits {
        self.combine(other, u64::wrapping_sub, |a, b| (BigUint::one() << self.width) + a - b)
    }

    pub fn mul(&self, other: &Bits) -> Bits {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// The value whose product with this odd one is 1.
    pub fn inverse(&self) -> Bits {
        // Each step of Newton's method doubles the number of correct low bits.
        let two = Bits::new(self.width, 2);
        (0..=self.width.ilog2()).fold(self.clone(), |x, _| x.mul(&two.sub(&self.mul(&x))))
    }

    /// All ones for a divisor of zero.
    pub fn udiv(&self, other: &Bits) -> Bits {
        if other.is_zero() {
            return Bits::ones(self.width);
        }
        self.combine(other, |a, b| a / b, |a, b| a / b)
    }

    /// The dividend for a divisor of zero.
    pub fn urem(&self, other: &Bits) -> Bits {
        if other.is_zero() {
            return self.clone();
        }
        self.combine(other, |a, b| a % b, |a, b| a % b)
    }

    pub fn abs(&self) -> Bits {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn sdiv(&self, other: &Bits) -> Bits {
        let quotient = self.abs().udiv(&other.abs());
        if self.is_negative() != other.is_negative() { quotient.neg() } else { quotient }
    }

    pub fn srem(&self, other: &Bits) -> Bits {
        let remainder = self.abs().urem(&other.abs());
        if self.is_negative() { remainder.neg() } else { remainder }
    }

    pub fn shl(&self, amount: u32) -> Bits {
        if amount >= self.width {
            return Bits::zero(self.width);
        }
        self.combine(self, |a, _| a << amount, |a, _| a << amount)
    }

    pub fn lshr(&self, amount: u32) -> Bits {
        if amount >= self.width {
            return Bits::zero(self.width);
        }
        self.combine(self, |a, _| a >> amount, |a, _| a >> amount)
    }

    pub fn ashr(&self, amount: u32) -> Bits {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    pub fn unsigned_order(&self, other: &Bits) -> Ordering {
        match (&self.digits, &other.digits) {
            (Digits::Small(a), Digits::Small(b)) => a.cmp(b),
            _ => self.unsigned().cmp(&other.unsigned()),
        }
    }

    pub fn signed_order(&self, other: &Bits) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.unsigned_order(other))
    }

    /// Extends with zeros, or truncates.
    pub fn resize(&self, width: u32) -> Bits {
        match &self.digits {
            Digits::Small(value) => Bits::new(width, *value),
            Digits::Big(value) => Bits::from_unsigned(width, (**value).clone()),
        }
    }

    /// Extends with the sign, or truncates.
    pub fn sign_resize(&self, width: u32) -> Bits {
        if self.is_negative() { self.not().resize(width).not() } else { self.resize(width) }
    }

    pub fn extract(&self, low: u32, width: u32) -> Bits {
        self.lshr(low).resize(width)
    }

    /// `self` becomes the high part.
    pub fn concat(&self, low: &Bits) -> Bits {
        let width = self.width + low.width;
        self.resize(width).shl(low.width).or(&low.resize(width))
    }

    /// Reverses the order of the groups of `group` bits: 1 for bits, 8 for bytes.
    pub fn reverse(&self, group: u32) -> Bits {
        let mut reversed = BigUint::zero();
        for index in 0..self.width / group {
            reversed = reversed << group | self.extract(index * group, group).unsigned();
        }
        Bits::from_unsigned(self.width, reversed)
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {}", self.width, self.signed())
    }
}
