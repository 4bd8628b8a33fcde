//! The integer intrinsics of SSE2, SSSE3, AVX2 and AVX-512 that compute lanes from lanes. A lane is
//! poison if any that it depends on is.

use super::{Scalar, Value};
use crate::ir::{ShiftAmount, ShiftDirection, X86Operation};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Term, Terms, Width};

/// Most of these instructions work on each part of this many bits by itself.
const SEGMENT_BITS: usize = 128;

/// The `count` lanes of the result, each `width` bits wide.
pub(super) fn execute(
    terms: &mut Terms,
    operation: X86Operation,
    count: usize,
    width: u32,
    operands: &[Value],
) -> Vec<Scalar> {
    let (a, b) = (&operands[0].scalars, &operands[1].scalars);
    (0..count).map(|position| lane(terms, operation, position, width, a, b)).collect()
}

fn lane(
    terms: &mut Terms,
    operation: X86Operation,
    lane: usize,
    width: u32,
    a: &[Scalar],
    b: &[Scalar],
) -> Scalar {
    use X86Operation::*;
    let per_segment = SEGMENT_BITS / width as usize;
    let (start, index) = (lane - lane % per_segment, lane % per_segment);
    // The first half of a segment comes from the first operand, and the second from the second.
    let (half, within) = (if index < per_segment / 2 { a } else { b }, index % (per_segment / 2));
    let group = |size: usize| [&a[size * lane..][..size], &b[size * lane..][..size]].concat();
    let neighbours = || half[start + 2 * within..][..2].to_vec();
    let signedness = |signed| if signed { Signed } else { Unsigned };
    match operation {
        Shift(direction, amount) => {
            let amount = match amount {
                ShiftAmount::Low => &b[..64 / width as usize],
                ShiftAmount::Immediate => b,
                ShiftAmount::EachLane => &b[lane..=lane],
            };
            from(terms, &[&[a[lane]], amount].concat(), |terms, inputs| {
                shift(terms, direction, width, inputs)
            })
        }
        Average => from(terms, &group(1), |terms, inputs| {
            let [a, b] = widened(terms, Unsigned, width, [inputs[0], inputs[1]]);
            let (sum, one) = (terms.add(a, b), terms.int_like(a, 1));
            let rounded = terms.add(sum, one);
            terms.extract(rounded, 1, width)
        }),
        Sign => from(terms, &group(1), |terms, inputs| {
            let (is_negative, is_zero) = (terms.is_negative(inputs[1]), terms.eq_int(inputs[1], 0));
            let negated = terms.neg(inputs[0]);
            let signed = terms.ite(is_negative, negated, inputs[0]);
            terms.ite(is_zero, inputs[1], signed)
        }),
        MultiplyHigh { signed } => from(terms, &group(1), |terms, inputs| {
            let [a, b] = widened(terms, signedness(signed), width, [inputs[0], inputs[1]]);
            let product = terms.mul(a, b);
            terms.extract(product, width, width)
        }),
        MultiplyRounded => from(terms, &group(1), |terms, inputs| {
            let [a, b] = widened(terms, Signed, width, [inputs[0], inputs[1]]);
            let (product, half) = (terms.mul(a, b), terms.int_like(a, 1 << (width - 2)));
            let rounded = terms.add(product, half);
            terms.extract(rounded, width - 1, width)
        }),
        MultiplyAdd => from(terms, &group(2), |terms, inputs| {
            let sum = sum_of_products(terms, Signed, width, inputs);
            terms.extract(sum, 0, width)
        }),
        MultiplyAddBytes => from(terms, &group(2), |terms, inputs| {
            let sum = sum_of_products(terms, Unsigned, width, inputs);
            saturate(terms, sum, Signed, width)
        }),
        Shuffle => shuffled_byte(terms, &a[start..start + per_segment], b[lane]),
        AddPairs { saturates } | SubtractPairs { saturates } => {
            from(terms, &neighbours(), |terms, inputs| {
                let pair = [inputs[0], inputs[1]];
                let [a, b] = if saturates { widened(terms, Signed, width, pair) } else { pair };
                let adds = matches!(operation, AddPairs { .. });
                let result = if adds { terms.add(a, b) } else { terms.sub(a, b) };
                if saturates { saturate(terms, result, Signed, width) } else { result }
            })
        }
        Pack { signed } => from(terms, &[half[start / 2 + within]], |terms, inputs| {
            saturate(terms, inputs[0], signedness(signed), width)
        }),
        AbsoluteDifferences => from(terms, &group(8), |terms, inputs| {
            let mut sum = terms.int(Width::Fixed(width), 0);
            for (&a, &b) in inputs[..8].iter().zip(&inputs[8..]) {
                let (is_less, up, down) = (terms.ult(a, b), terms.sub(b, a), terms.sub(a, b));
                let distance = terms.ite(is_less, up, down);
                let distance = terms.resize(Unsigned, distance, Width::Fixed(width));
                sum = terms.add(sum, distance);
            }
            sum
        }),
    }
}

/// A lane that is computed from the bits of `inputs`, and is poison if one of them is.
fn from(
    terms: &mut Terms,
    inputs: &[Scalar],
    compute: impl FnOnce(&mut Terms, &[Term]) -> Term,
) -> Scalar {
    let bits: Vec<Term> = inputs.iter().map(|scalar| scalar.bits).collect();
    let result = compute(terms, &bits);
    Scalar::computed(terms, result, inputs, &[])
}

/// At twice `width`.
fn widened(terms: &mut Terms, signedness: Signedness, width: u32, pair: [Term; 2]) -> [Term; 2] {
    pair.map(|term| terms.resize(signedness, term, Width::Fixed(2 * width)))
}

/// `inputs` are two factors of this signedness, and then the two signed ones that they go with.
fn sum_of_products(terms: &mut Terms, signedness: Signedness, width: u32, inputs: &[Term]) -> Term {
    let [a, b] = widened(terms, signedness, width, [inputs[0], inputs[1]]);
    let [c, d] = widened(terms, Signed, width, [inputs[2], inputs[3]]);
    let (low, high) = (terms.mul(a, c), terms.mul(b, d));
    terms.add(low, high)
}

fn shuffled_byte(terms: &mut Terms, segment: &[Scalar], control: Scalar) -> Scalar {
    let index = terms.extract(control.bits, 0, 4);
    let mut chosen = segment[0];
    for (&byte, position) in segment.iter().zip(0..).skip(1) {
        let is_it = terms.eq_int(index, position);
        chosen = Scalar::select(terms, is_it, byte, chosen);
    }
    let (clears, zero) = (terms.is_negative(control.bits), terms.int_like(control.bits, 0));
    let chosen = Scalar::select(terms, clears, Scalar::defined(zero), chosen);
    Scalar::computed(terms, chosen.bits, &[chosen, control], &[])
}

/// The value of the narrower type that is nearest to the signed number `wide`.
fn saturate(terms: &mut Terms, wide: Term, signedness: Signedness, width: u32) -> Term {
    let (least, most) = match signedness {
        Signed => (-1 << (width - 1), (1 << (width - 1)) - 1),
        Unsigned => (0, (1 << width) - 1),
    };
    let [least, most] = [least, most].map(|bound| terms.int_like(wide, bound));
    let (is_low, is_high) = (terms.less(Signed, wide, least), terms.less(Signed, most, wide));
    let capped = terms.ite(is_high, most, wide);
    let clamped = terms.ite(is_low, least, capped);
    terms.extract(clamped, 0, width)
}

/// The inputs are the lane, and the parts of the amount from the lowest up. Unlike LLVM's shifts,
/// these shift everything out if the amount is too large.
fn shift(terms: &mut Terms, direction: ShiftDirection, width: u32, inputs: &[Term]) -> Term {
    let amount = inputs[2..].iter().fold(inputs[1], |low, &high| terms.concat(high, low));
    let limit = terms.int_like(amount, width.into());
    let fits = terms.ult(amount, limit);
    let amount = terms.ite(fits, amount, limit);
    let amount = terms.resize(Unsigned, amount, Width::Fixed(width));
    match direction {
        ShiftDirection::Left => terms.shl(inputs[0], amount),
        ShiftDirection::Logical => terms.lshr(inputs[0], amount),
        ShiftDirection::Arithmetic => terms.ashr(inputs[0], amount),
    }
}
