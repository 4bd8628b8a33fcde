//! Float literals. LLVM writes a `float` as the `double` of the same value, a NaN's payload included.

use super::{Bits, FloatKind};

const FRACTION: u32 = 52;
const BIAS: i32 = 1023;

fn bias(kind: FloatKind) -> i32 {
    (1 << (kind.exponent_bits() - 1)) - 1
}

impl FloatKind {
    /// The encoding of a `double` in this format, if nothing is lost.
    pub fn narrow(self, double: u64) -> Option<Bits> {
        if self == FloatKind::Double {
            return Some(Bits::new(64, double));
        }
        let (exponent, fraction) =
            ((double >> FRACTION & 0x7ff) as i32, double & ((1 << FRACTION) - 1));
        let (top, dropped) = (2 * bias(self) + 1, FRACTION - self.fraction_bits());
        let (exponent, fraction, shift) = match exponent - BIAS + bias(self) {
            _ if exponent == 0x7ff => (top, fraction, dropped),
            _ if double << 1 == 0 => (0, 0, 0),
            rebased if rebased >= top => return None,
            rebased if rebased > 0 => (rebased, fraction, dropped),
            subnormal => (0, fraction | 1 << FRACTION, dropped + (1 - subnormal) as u32),
        };
        if shift >= 64 || fraction.trailing_zeros() < shift {
            return None;
        }
        let magnitude = (exponent as u64) << self.fraction_bits() | fraction >> shift;
        Some(Bits::new(self.width(), double >> 63 << (self.width() - 1) | magnitude))
    }

    /// The bits of an `x86_fp80` or an `fp128` that is written like this.
    pub fn long_literal(self, text: &str) -> Option<Bits> {
        let number = |digits: &str, count| {
            u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == count)
        };
        match (self, text.split_at_checked(3)?) {
            (FloatKind::Extended, ("0xK", digits)) => {
                Some(Bits::from_i128(80, number(digits, 20)? as i128))
            }
            // The low half comes first.
            (FloatKind::Quad, ("0xL", digits)) => {
                Some(Bits::from_i128(128, number(digits, 32)?.rotate_left(64) as i128))
            }
            _ => None,
        }
    }

    /// The literal that LLVM reads back as these bits.
    pub fn literal(self, whole: &Bits) -> String {
        let bits = whole.resize(64).to_u64().unwrap_or_default();
        let double = match self {
            FloatKind::Extended => return format!("0xK{:020X}", whole.unsigned()),
            FloatKind::Quad => return format!("0xL{bits:016X}{:016X}", whole.lshr(64).unsigned()),
            FloatKind::Half => return format!("0xH{bits:04X}"),
            FloatKind::BFloat => return format!("0xR{bits:04X}"),
            FloatKind::Double => bits,
            // A cast would quiet a signalling NaN.
            FloatKind::Float if f32::from_bits(bits as u32).is_nan() => {
                bits >> 31 << 63 | 0x7ff << FRACTION | (bits & 0x7f_ffff) << 29
            }
            FloatKind::Float => f64::from(f32::from_bits(bits as u32)).to_bits(),
        };
        let decimal = format!("{:.6e}", f64::from_bits(double));
        match decimal.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
            Some((digits, Ok(power))) if decimal.parse().map(f64::to_bits) == Ok(double) => {
                format!("{digits}e{power:+03}")
            }
            _ => format!("0x{double:016X}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_agrees_with_the_processor() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let single = f32::from_bits(random.u32(..) >> random.u32(0..32));
            let double = f64::from(single).to_bits();
            if !single.is_nan() {
                let expected = Bits::new(32, single.to_bits().into());
                assert_eq!(FloatKind::Float.narrow(double), Some(expected));
                assert_eq!(FloatKind::Float.narrow(double + 1), None);
            }
        }
        assert_eq!(FloatKind::Half.narrow(65504f64.to_bits()), Some(Bits::new(16, 0x7bff)));
        assert_eq!(FloatKind::Half.narrow(65536f64.to_bits()), None);
    }

    #[test]
    fn literals_keep_every_bit() {
        let single = |bits| FloatKind::Float.literal(&Bits::new(32, bits));
        assert_eq!(single(0xbfc0_0000), "-1.500000e+00");
        assert_eq!(single(0x3dcc_cccd), "0x3FB99999A0000000");
        assert_eq!(single(0x7f80_0001), "0x7FF0000020000000");
        assert_eq!(
            FloatKind::Float.narrow(0x7ff0_0000_2000_0000),
            Some(Bits::new(32, 0x7f80_0001))
        );
    }
}
