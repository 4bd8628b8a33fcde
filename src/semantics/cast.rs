//! Conversions between integers and floats, and `bitcast`.

use super::integer::no_wrap_flags;
use super::{Encoded, Machine, Scalar, Unmodelled, Value};
use crate::ir::{CastOp, Flags, FloatKind, Type};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{FloatTermOp, Sort, Term, TermOp, Terms, Width};

/// The integer that a float rounds to, toward zero, and whether it fits.
pub(super) fn float_to_int(
    terms: &mut Terms,
    signedness: Signedness,
    kind: FloatKind,
    float: Term,
    width: Width,
) -> Encoded<(Term, Term)> {
    let Width::Fixed(width) = width else { return Err(Unmodelled::NeedsFixedWidths) };
    let op = TermOp::Float(FloatTermOp::ToInt(signedness), kind);
    let integer = terms.make(op, &[float], Sort::bits(width));
    Ok((integer, terms.float(FloatTermOp::Fits(signedness, width), kind, &[float])))
}

pub(super) fn int_to_float(
    terms: &mut Terms,
    signedness: Signedness,
    kind: FloatKind,
    integer: Term,
) -> Encoded<Term> {
    terms.fixed_width(integer).ok_or(Unmodelled::NeedsFixedWidths)?;
    Ok(terms.float(FloatTermOp::FromInt(signedness), kind, &[integer]))
}

impl Machine {
    pub(super) fn cast(
        &mut self,
        cast: CastOp,
        flags: Flags,
        operand: &Value,
        ty: &Type,
    ) -> Encoded<Vec<Scalar>> {
        if cast == CastOp::Bitcast {
            return self.bitcast(operand, ty);
        }
        self.lanewise(ty, std::slice::from_ref(operand), |machine, lane| {
            machine.cast_lane(cast, flags, lane[0], operand.ty.scalar(), ty.scalar())
        })
    }

    fn cast_lane(
        &mut self,
        cast: CastOp,
        flags: Flags,
        a: Scalar,
        from: &Type,
        to: &Type,
    ) -> Encoded<Scalar> {
        use CastOp::*;
        let width = self.scalar_width(to)?;
        let signedness = match cast {
            SExt | SExtOrTrunc | FpToSi | SiToFp => Signed,
            _ => Unsigned,
        };
        let mut poison_causes = Vec::new();
        if flags.contains(Flags::NNEG) {
            poison_causes.push(self.terms.is_negative(a.bits));
        }
        let bits = match cast {
            Trunc | ZExt | SExt | ZExtOrTrunc | SExtOrTrunc => {
                let resized = self.terms.resize(signedness, a.bits, width);
                for signedness in no_wrap_flags(flags) {
                    let back = self.terms.resize(signedness, resized, self.terms.width(a.bits));
                    poison_causes.push(self.terms.ne(back, a.bits));
                }
                resized
            }
            FpToSi | FpToUi => {
                let kind = self.float_kind(from)?;
                let (integer, fits) =
                    float_to_int(&mut self.terms, signedness, kind, a.bits, width)?;
                poison_causes.push(self.terms.not(fits));
                integer
            }
            SiToFp | UiToFp => {
                let kind = self.float_kind(to)?;
                int_to_float(&mut self.terms, signedness, kind, a.bits)?
            }
            FpExt | FpTrunc => {
                let (from, to) = (self.float_kind(from)?, self.float_kind(to)?);
                return self.convert_float(from, to, flags, a);
            }
            other => return Err(self.unsupported(format!("`{other}` from `{from}`"))),
        };
        Ok(self.poison_if(bits, &[a], &poison_causes))
    }

    /// As if stored and loaded: a lane is poison if any lane that it takes a bit from is.
    fn bitcast(&mut self, operand: &Value, ty: &Type) -> Encoded<Vec<Scalar>> {
        let (from, to) = (self.scalar_width(operand.ty.scalar())?, self.scalar_width(ty.scalar())?);
        if from == to && operand.ty.lanes() == ty.lanes() {
            return Ok(operand.scalars.clone());
        }
        self.require_all_lanes(&operand.ty)?;
        self.require_all_lanes(ty)?;
        let (Width::Fixed(from), Width::Fixed(to)) = (from, to) else {
            return Err(Unmodelled::NeedsFixedWidths);
        };
        let (from, to) = (u64::from(from), u64::from(to));
        let count = self.scalar_count(ty)? as u64;
        if from * operand.scalars.len() as u64 != to * count {
            return Err(self.unsupported(format!("`bitcast` from `{}` to `{ty}`", operand.ty)));
        }
        let big_endian = self.layout.big_endian;
        let low_first = |mut lanes: Vec<Scalar>| {
            if big_endian {
                lanes.reverse();
            }
            lanes
        };
        let lanes = low_first(operand.scalars.clone());
        let mut result = Vec::new();
        for (start, end) in (0..count).map(|lane| (lane * to, (lane + 1) * to)) {
            let covered = start / from..end.div_ceil(from);
            let mut bits = None;
            for lane in covered.clone() {
                let (low, high) = (start.max(lane * from), end.min((lane + 1) * from));
                let (offset, width) = ((low - lane * from) as u32, (high - low) as u32);
                let piece = self.terms.extract(lanes[lane as usize].bits, offset, width);
                bits = Some(bits.map_or(piece, |below| self.terms.concat(piece, below)));
            }
            let covered = &lanes[covered.start as usize..covered.end as usize];
            result.extend(bits.map(|bits| self.poison_if(bits, covered, &[])));
        }
        Ok(low_first(result))
    }
}
