//! Conversions between integers and floats, and `bitcast`.

use super::context::{Context, LaneContext};
use super::float::{FloatUnit, float_kind};
use super::integer::no_wrap_flags;
use super::intrinsic::Lane;
use super::{Encoded, Scalar, Unmodelled, Value};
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

/// A cast between numbers that works lane by lane.
pub(super) fn convert(context: &mut dyn Context, cast: CastOp, lane: Lane) -> Encoded<Scalar> {
    use CastOp::*;
    let Lane { flags, from, to, width, .. } = lane;
    let a = lane.operands[0];
    let signedness = match cast {
        SExt | SExtOrTrunc | FpToSi | SiToFp => Signed,
        _ => Unsigned,
    };
    let mut poison_causes = Vec::new();
    if flags.contains(Flags::NNEG) {
        poison_causes.push(context.terms().is_negative(a.bits));
    }
    let bits = match cast {
        Trunc | ZExt | SExt | ZExtOrTrunc | SExtOrTrunc => {
            let terms = context.terms();
            let resized = terms.resize(signedness, a.bits, width);
            for signedness in no_wrap_flags(flags) {
                let back = terms.resize(signedness, resized, terms.width(a.bits));
                poison_causes.push(terms.ne(back, a.bits));
            }
            resized
        }
        FpToSi | FpToUi => {
            let kind = float_kind(context, from)?;
            let (integer, fits) = float_to_int(context.terms(), signedness, kind, a.bits, width)?;
            poison_causes.push(context.terms().not(fits));
            integer
        }
        SiToFp | UiToFp => {
            let kind = float_kind(context, to)?;
            int_to_float(context.terms(), signedness, kind, a.bits)?
        }
        FpExt | FpTrunc => {
            let from = float_kind(context, from)?;
            return Ok(FloatUnit::new(context, to, flags)?.convert(from, a));
        }
        PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast | Bitcast => {
            return Err(context.unsupported(&format!("`{cast}` from `{from}`")));
        }
    };
    Ok(Scalar::computed(context.terms(), bits, &[a], &poison_causes))
}

/// As if stored and loaded: a lane is poison if any lane that it takes a bit from is.
pub(super) fn bitcast(
    context: &mut dyn LaneContext,
    operand: &Value,
    ty: &Type,
) -> Encoded<Vec<Scalar>> {
    let (from, to) =
        (context.scalar_width(operand.ty.scalar())?, context.scalar_width(ty.scalar())?);
    if from == to && operand.ty.lanes() == ty.lanes() {
        return Ok(operand.scalars.clone());
    }
    context.require_all_lanes(&operand.ty)?;
    context.require_all_lanes(ty)?;
    let (Width::Fixed(from), Width::Fixed(to)) = (from, to) else {
        return Err(Unmodelled::NeedsFixedWidths);
    };
    let (from, to) = (u64::from(from), u64::from(to));
    let count = context.scalar_count(ty)? as u64;
    if from * operand.scalars.len() as u64 != to * count {
        return Err(context.unsupported(&format!("`bitcast` from `{}` to `{ty}`", operand.ty)));
    }
    let big_endian = context.is_big_endian();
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
            let piece = context.terms().extract(lanes[lane as usize].bits, offset, width);
            bits = Some(bits.map_or(piece, |below| context.terms().concat(piece, below)));
        }
        let covered = &lanes[covered.start as usize..covered.end as usize];
        result.extend(bits.map(|bits| Scalar::computed(context.terms(), bits, covered, &[])));
    }
    Ok(low_first(result))
}
