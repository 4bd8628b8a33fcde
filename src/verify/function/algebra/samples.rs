//! What equality over the real numbers leaves open: signs of zeros, NaNs, and where a function is
//! defined. Both expressions are run on numbers of each sign, and that can only rule a step out.

use super::expression::Node;
use super::rewritten::Rewritten;
use crate::ir::{CastOp, Elementary, Flags, FloatOp, Intrinsic, Op, Type};

const FLOATS: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 2.0, -2.5, 0.5, f64::NAN];
const INTEGERS: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, -1.0, -2.0, -3.0];
const MAX_SAMPLES: usize = 4096;

/// `common` are the flags of all the old instructions that round.
pub fn agree([old, new]: [&Rewritten; 2], lane: usize, common: Flags, of_root: Flags) -> bool {
    let leaves = old
        .leaves()
        .map(|(number, node)| (number, matches!(node.operand.ty.scalar(), Type::Float(_))));
    let (leaves, are_floats): (Vec<_>, Vec<_>) = leaves.unzip();
    let is_poison =
        |row: &Vec<f64>| common.contains(Flags::NNAN) && row.iter().any(|it| it.is_nan());
    rows(&are_floats).filter(|row| !is_poison(row)).all(|row| {
        let closed = |number, node: &Node| match leaves.iter().position(|&it| it == number) {
            Some(position) => Some(row[position]),
            None => node.literal(lane),
        };
        let run = |side: &Rewritten| side.fold(closed, |it, arguments| apply(&it.op, arguments));
        run(old).zip(run(new)).is_some_and(|(old, new)| may_replace(old, new, common | of_root))
    })
}

/// Rows with a value for each leaf. `are_floats` says which leaves are.
fn rows(are_floats: &[bool]) -> impl Iterator<Item = Vec<f64>> {
    let all = FLOATS.len().checked_pow(are_floats.len() as u32).filter(|&it| it <= MAX_SAMPLES);
    let mut rng = fastrand::Rng::with_seed(0);
    (0..all.unwrap_or(MAX_SAMPLES)).map(move |mut index| {
        let value = |&is_float: &bool| {
            let pick = if all.is_some() { index % FLOATS.len() } else { rng.usize(..FLOATS.len()) };
            index /= FLOATS.len();
            if is_float { FLOATS[pick] } else { INTEGERS[pick] }
        };
        are_floats.iter().map(value).collect()
    })
}

fn apply(op: &Op, arguments: &[f64]) -> Option<f64> {
    Some(match (op, arguments) {
        (Op::Float(FloatOp::FAdd), [a, b]) => a + b,
        (Op::Float(FloatOp::FSub), [a, b]) => a - b,
        (Op::Float(FloatOp::FMul), [a, b]) => a * b,
        (Op::Float(FloatOp::FDiv), [a, b]) => a / b,
        (Op::FNeg, [a]) => -a,
        (Op::Cast(CastOp::ZExt | CastOp::UiToFp), [a]) => a.abs(),
        (Op::Cast(_), [a]) => *a,
        (Op::Intrinsic(Intrinsic::FAbs), [a]) => a.abs(),
        (Op::Intrinsic(Intrinsic::Sqrt), [a]) => a.sqrt(),
        (Op::Intrinsic(Intrinsic::Sin), [a]) => a.sin(),
        (Op::Intrinsic(Intrinsic::Cos), [a]) => a.cos(),
        (Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd), [a, b, c]) => a * b + c,
        (Op::Intrinsic(Intrinsic::Elementary(function)), &[a, ..]) => {
            use Elementary::*;
            match function {
                Pow | Powi => a.powf(*arguments.get(1)?),
                Atan2 => a.atan2(*arguments.get(1)?),
                Exp => a.exp(),
                Exp2 => a.exp2(),
                Exp10 => 10_f64.powf(a),
                Log => a.ln(),
                Log2 => a.log2(),
                Log10 => a.log10(),
                Tan => a.tan(),
                Asin => a.asin(),
                Acos => a.acos(),
                Atan => a.atan(),
                Sinh => a.sinh(),
                Cosh => a.cosh(),
                Tanh => a.tanh(),
            }
        }
        _ => return None,
    })
}

/// Whether `new` may stand for `old`, the result of an instruction with these flags.
fn may_replace(old: f64, new: f64, flags: Flags) -> bool {
    match (old, new) {
        _ if old.is_nan() => new.is_nan() || flags.contains(Flags::NNAN),
        _ if old.is_infinite() => {
            // The sign of an infinity may come from that of a zero.
            new == old || flags.contains(Flags::NINF) || new == -old && flags.contains(Flags::NSZ)
        }
        (0.0, 0.0) => old.to_bits() == new.to_bits() || flags.contains(Flags::NSZ),
        // Rounding may move a result near zero across it.
        _ => new.is_finite() && (old.signum() == new.signum() || (old - new).abs() < 1e-3),
    }
}
