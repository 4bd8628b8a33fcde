//! How the values of a counterexample are written, and read back from `proofs/`.

use std::fmt;

use num_bigint::BigInt;

use super::{Concrete, TypedValue};
use crate::ir::{Bits, FloatKind, Type};
use crate::semantics::{float_constant, float_value};

/// As LLVM writes it, but with each type once: `i4 -8`, `<2 x i8> <1, poison>`, `i4 {1 | 2}`.
impl fmt::Display for TypedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, untyped(&self.ty, &self.value))
    }
}

impl TypedValue {
    pub fn untyped(&self) -> String {
        untyped(&self.ty, &self.value)
    }
}

fn untyped(ty: &Type, value: &Concrete) -> String {
    match value {
        Concrete::Poison => "poison".into(),
        Concrete::Undef => "undef".into(),
        Concrete::OneOf(values) => {
            let values: Vec<String> = values.iter().map(|value| untyped(ty, value)).collect();
            format!("{{{}}}", values.join(" | "))
        }
        Concrete::Int(bits) if bits.width() == 1 => (!bits.is_zero()).to_string(),
        Concrete::Int(bits) => bits.signed().to_string(),
        Concrete::Float(kind, bits) => float_text(*kind, bits),
        Concrete::Pointer { block: 0, offset } if offset.is_zero() => "null".into(),
        Concrete::Pointer { block: 0, offset } => format!("null{:+}", offset.signed()),
        Concrete::Pointer { block, offset } => format!("block{block}{:+}", offset.signed()),
        Concrete::Members(members) => {
            let member = |(member, index)| untyped(ty.member(index).unwrap_or(ty.scalar()), member);
            let members = members.iter().zip(0..).map(member).collect::<Vec<_>>().join(", ");
            match ty {
                Type::Vector(..) => format!("<{members}>"),
                Type::Array(..) => format!("[{members}]"),
                _ => format!("{{ {members} }}"),
            }
        }
    }
}

/// The shortest decimal that reads back as the same float. A NaN shows its encoding.
fn float_text(kind: FloatKind, bits: &Bits) -> String {
    let value = float_value(kind, bits);
    if value.is_nan() {
        return format!("nan({:#x})", bits.unsigned());
    }
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
    let mut same = rounded.filter(|&rounded| float_constant(kind, rounded) == *bits);
    format!("{:?}", same.next().unwrap_or(value))
}

/// The scalars of a value of type `ty` that [`TypedValue`] displayed as `text`, given their types.
pub(super) fn parse_scalars(text: &str, ty: &Type, scalars: &[Type]) -> Option<Vec<Concrete>> {
    let text = text.strip_prefix(&ty.to_string())?;
    let words = text.split(',').map(|word| word.trim_matches(|c| "<>[]{} ".contains(c)));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let scalar = |(word, ty): (&&str, &Type)| {
        let values = word.split('|').map(|value| parse_scalar(value.trim(), ty));
        let mut values: Vec<Concrete> = values.collect::<Option<_>>()?;
        Some(if values.len() == 1 { values.remove(0) } else { Concrete::OneOf(values) })
    };
    (words.len() == scalars.len()).then(|| words.iter().zip(scalars).map(scalar).collect())?
}

fn parse_scalar(word: &str, ty: &Type) -> Option<Concrete> {
    Some(match (word, ty) {
        ("poison", _) => Concrete::Poison,
        ("true" | "false", Type::Int(1)) => Concrete::Int(Bits::from_bool(word == "true")),
        (_, Type::Int(width)) => {
            let value: BigInt = word.parse().ok()?;
            let bits = Bits::from_signed(*width, &value);
            (bits.signed() == value).then_some(Concrete::Int(bits))?
        }
        (_, Type::Float(kind)) => Concrete::Float(
            *kind,
            match word.strip_prefix("nan(0x").and_then(|rest| rest.strip_suffix(')')) {
                Some(digits) => Bits::new(kind.width(), u64::from_str_radix(digits, 16).ok()?),
                None => float_constant(*kind, word.parse().ok()?),
            },
        ),
        (_, Type::Ptr(_)) => {
            let (block, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
            let block =
                if block == "null" { 0 } else { block.strip_prefix("block")?.parse().ok()? };
            let offset: i64 = if offset.is_empty() { 0 } else { offset.parse().ok()? };
            Concrete::Pointer { block, offset: Bits::from_i128(64, offset.into()) }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Lanes;

    fn round_trip(ty: Type, scalars: Vec<Concrete>, text: &str) {
        let value = if ty.lanes().is_some() {
            Concrete::Members(scalars.clone())
        } else {
            scalars[0].clone()
        };
        assert_eq!(TypedValue { ty: ty.clone(), value }.to_string(), text);
        let types = vec![ty.scalar().clone(); scalars.len()];
        assert_eq!(parse_scalars(text, &ty, &types), Some(scalars));
    }

    #[test]
    fn values_read_back_as_written() {
        let int = |value| Concrete::Int(Bits::from_i128(4, value));
        round_trip(Type::Int(4), vec![int(-8)], "i4 -8");
        let lanes = vec![Concrete::OneOf(vec![int(1), int(2)]), Concrete::Poison];
        round_trip(
            Type::vector(Lanes::Fixed(2), Type::Int(4)),
            lanes,
            "<2 x i4> <{1 | 2}, poison>",
        );
        let pointer = Concrete::Pointer { block: 2, offset: Bits::from_i128(64, -4) };
        round_trip(Type::PTR, vec![pointer], "ptr block2-4");
    }

    #[test]
    fn every_half_reads_back() {
        let ty = Type::Float(FloatKind::Half);
        for encoding in (0..=0xffff).step_by(7) {
            let value = Concrete::Float(FloatKind::Half, Bits::new(16, encoding));
            assert_eq!(parse_scalar(&untyped(&ty, &value), &ty), Some(value));
        }
        let half = |encoding| vec![Concrete::Float(FloatKind::Half, Bits::new(16, encoding))];
        round_trip(ty.clone(), half(0x2e66), "half 0.1");
        round_trip(ty.clone(), half(0x8000), "half -0.0");
        round_trip(ty, half(0xfe01), "half nan(0xfe01)");
    }

    #[test]
    fn a_number_that_does_not_fit_is_no_value() {
        assert_eq!(parse_scalars("i4 8", &Type::Int(4), &[Type::Int(4)]), None);
    }
}
