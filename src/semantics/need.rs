//! The corners of the semantics that LLVM's own folds are known to get wrong.

use super::long_float::is_x87;
use super::{Core, Encoded, Scalar, Value};

/// What a counterexample may need.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::EnumIter,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Need {
    UndefInput,
    /// Poison or a part of a pointer among bytes that are copied as one integer.
    CopiedBytes,
    /// The sign or the payload of a NaN, or that it is signaling.
    NanBits,
    /// That a function of `math.h` sets `errno`.
    Errno,
}

impl Need {
    pub fn description(self) -> &'static str {
        match self {
            Need::UndefInput => "an undef input",
            Need::CopiedBytes => "poison or a pointer among copied bytes",
            Need::NanBits => "the bits of a NaN",
            Need::Errno => "a change of `errno`",
        }
    }

    /// What is assumed where it is waived.
    pub fn waiver(self) -> &'static str {
        match self {
            Need::UndefInput => "no input is undef",
            Need::CopiedBytes => {
                "where the target stores an integer that it has just loaded, it copies each byte exactly"
            }
            Need::NanBits => "every NaN is the same quiet one",
            Need::Errno => "no function of `math.h` sets `errno`",
        }
    }
}

impl Core {
    /// A value that has been read, with one NaN for all if their bits are waived.
    pub fn with_plain_nans(&mut self, value: Value) -> Encoded<Value> {
        if !self.waived.contains(&Need::NanBits) {
            return Ok(value);
        }
        let scalars = self.each_slot(&value.ty, |core, position, ty| {
            let scalar = value.scalars[position];
            let Some(kind) = ty.float_kind().filter(|_| !is_x87(ty)) else { return Ok(scalar) };
            let mut floats = core.floats(kind);
            let (is_nan, plain) = (floats.is_nan(scalar.bits), floats.number(f64::NAN));
            Ok(Scalar { bits: floats.terms.ite(is_nan, plain, scalar.bits), ..scalar })
        })?;
        Ok(Value::with_reads(value.ty, scalars, value.reads))
    }
}
