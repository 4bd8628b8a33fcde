//! The integer intrinsics of SSE2, SSSE3, AVX2 and AVX-512 that compute lanes from lanes. A lane is
//! poison if any that it depends on is.

use crate::ir::{Lanes, Type};
use crate::semantics::{Machine, Scalar, Value};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Term, Width};

/// Most of these instructions work on each part of this many bits by itself.
const SEGMENT_BITS: usize = 128;

#[derive(Clone, Copy)]
enum Shift {
    Left,
    Logical,
    Arithmetic,
}

/// Where a shift finds its amount.
#[derive(Clone, Copy)]
enum Amount {
    /// The low 64 bits of a vector.
    Low,
    Immediate,
    EachLane,
}

#[derive(Clone, Copy)]
enum Family {
    Shift(Shift, Amount),
    Average,
    Sign,
    MultiplyHigh(Signedness),
    MultiplyRounded,
    Shuffle,
    Horizontal {
        subtracts: bool,
        saturates: bool,
    },
    /// Sums of two products, whose first factors have this signedness.
    MultiplyAdd(Signedness),
    /// Narrows to a type of this signedness, with saturation.
    Pack(Signedness),
    AbsoluteDifferences,
}

fn family(name: &str) -> Option<Family> {
    let (extension, name) = name.strip_prefix("llvm.x86.")?.split_once('.')?;
    if !["sse2", "ssse3", "sse41", "avx2", "avx512"].contains(&extension) {
        return None;
    }
    let (mnemonic, variant) = name.split_once('.').unwrap_or((name, ""));
    let is_by_lanes =
        matches!(variant.split('.').next()?, "w" | "d" | "q") && !variant.contains(".bs");
    for (stem, shift) in
        [("psll", Shift::Left), ("psrl", Shift::Logical), ("psra", Shift::Arithmetic)]
    {
        match mnemonic.strip_prefix(stem).filter(|_| is_by_lanes) {
            Some("") => return Some(Family::Shift(shift, Amount::Low)),
            Some("i") => return Some(Family::Shift(shift, Amount::Immediate)),
            Some("v") => return Some(Family::Shift(shift, Amount::EachLane)),
            _ => {}
        }
    }
    Some(match mnemonic {
        "pavg" => Family::Average,
        "psign" => Family::Sign,
        "pmulh" => Family::MultiplyHigh(Signed),
        "pmulhu" => Family::MultiplyHigh(Unsigned),
        "pmul" if variant.starts_with("hr.sw") => Family::MultiplyRounded,
        "pshuf" if variant.starts_with('b') => Family::Shuffle,
        "phadd" | "phsub" => Family::Horizontal {
            subtracts: mnemonic == "phsub",
            saturates: variant.starts_with("sw"),
        },
        "pmadd" | "pmaddw" if variant.starts_with("wd") || variant.starts_with('d') => {
            Family::MultiplyAdd(Signed)
        }
        "pmadd" | "pmaddubs" => Family::MultiplyAdd(Unsigned),
        "packsswb" | "packssdw" => Family::Pack(Signed),
        "packuswb" | "packusdw" => Family::Pack(Unsigned),
        "psad" => Family::AbsoluteDifferences,
        _ => return None,
    })
}

pub fn is_x86_intrinsic(name: &str) -> bool {
    family(name).is_some()
}

/// The number and the width of the lanes of a vector that fills whole segments.
fn shape(ty: &Type) -> Option<(usize, u32)> {
    match (ty.lanes()?, ty.scalar()) {
        (Lanes::Fixed(count), &Type::Int(width @ (8 | 16 | 32 | 64))) => (count as usize
            * width as usize)
            .is_multiple_of(SEGMENT_BITS)
            .then_some((count as usize, width)),
        _ => None,
    }
}

impl Machine {
    /// Absent if the name or the types are not those of a modelled intrinsic.
    pub(super) fn x86_intrinsic(
        &mut self,
        name: &str,
        ty: &Type,
        operands: &[Value],
    ) -> Option<Value> {
        let (family, [a, b]) = (family(name)?, operands) else { return None };
        let ((count, width), (from_count, from_width)) = (shape(ty)?, shape(&a.ty)?);
        let (expected_width, second_fits) = match family {
            Family::Shift(_, Amount::Low) => {
                (width, shape(&b.ty).is_some_and(|(_, own)| own == width))
            }
            Family::Shift(_, Amount::Immediate) => (width, b.ty == Type::Int(32)),
            Family::Shuffle => (8, a.ty == b.ty && width == 8),
            Family::MultiplyAdd(_) => (width / 2, a.ty == b.ty),
            Family::Pack(_) => (width * 2, a.ty == b.ty),
            Family::AbsoluteDifferences => (width / 8, a.ty == b.ty),
            _ => (width, a.ty == b.ty),
        };
        if !second_fits
            || from_width != expected_width
            || from_count * from_width as usize != count * width as usize
        {
            return None;
        }
        let lanes =
            (0..count).map(|lane| self.x86_lane(family, lane, width, &a.scalars, &b.scalars));
        Some(Value::derived(ty.clone(), lanes.collect(), operands))
    }

    fn x86_lane(
        &mut self,
        family: Family,
        lane: usize,
        width: u32,
        a: &[Scalar],
        b: &[Scalar],
    ) -> Scalar {
        let per_segment = SEGMENT_BITS / width as usize;
        let (start, index) = (lane - lane % per_segment, lane % per_segment);
        // The first half of a segment comes from the first operand, and the second from the second.
        let (half, within) =
            (if index < per_segment / 2 { a } else { b }, index % (per_segment / 2));
        let inputs: Vec<Scalar> = match family {
            Family::Shift(_, Amount::Low) => [&a[lane..=lane], &b[..64 / width as usize]].concat(),
            Family::Shift(_, Amount::Immediate) => vec![a[lane], b[0]],
            Family::Shuffle => return self.shuffled_byte(&a[start..start + per_segment], b[lane]),
            Family::Horizontal { .. } => half[start + 2 * within..][..2].to_vec(),
            Family::Pack(_) => vec![half[start / 2 + within]],
            Family::MultiplyAdd(_) => [&a[2 * lane..][..2], &b[2 * lane..][..2]].concat(),
            Family::AbsoluteDifferences => [&a[8 * lane..][..8], &b[8 * lane..][..8]].concat(),
            _ => vec![a[lane], b[lane]],
        };
        let bits: Vec<Term> = inputs.iter().map(|scalar| scalar.bits).collect();
        let result = self.x86_result(family, width, &bits);
        self.poison_if(result, &inputs, &[])
    }

    fn shuffled_byte(&mut self, segment: &[Scalar], control: Scalar) -> Scalar {
        let index = self.terms.extract(control.bits, 0, 4);
        let mut chosen = segment[0];
        for (&byte, position) in segment.iter().zip(0..).skip(1) {
            let is_it = self.terms.eq_int(index, position);
            chosen = self.choose_scalar(is_it, byte, chosen);
        }
        let (clears, zero) = (self.terms.is_negative(control.bits), self.number(8, 0));
        let chosen = self.choose_scalar(clears, Scalar::defined(zero), chosen);
        self.poison_if(chosen.bits, &[chosen, control], &[])
    }

    /// The nearest value of the narrower type to a signed one.
    fn narrow(&mut self, wide: Term, signedness: Signedness, width: u32) -> Term {
        let (least, most) = match signedness {
            Signed => (-1 << (width - 1), (1 << (width - 1)) - 1),
            Unsigned => (0, (1 << width) - 1),
        };
        let [least, most] = [least, most].map(|bound| self.terms.int_like(wide, bound));
        let (is_low, is_high) =
            (self.terms.less(Signed, wide, least), self.terms.less(Signed, most, wide));
        let capped = self.terms.ite(is_high, most, wide);
        let clamped = self.terms.ite(is_low, least, capped);
        self.terms.extract(clamped, 0, width)
    }

    fn x86_result(&mut self, family: Family, width: u32, inputs: &[Term]) -> Term {
        let terms = &mut self.terms;
        let mut widened = |signedness, index: usize| {
            terms.resize(signedness, inputs[index], Width::Fixed(2 * width))
        };
        match family {
            Family::Shift(shift, _) => self.x86_shift(shift, width, inputs),
            Family::Sign => {
                let (is_negative, is_zero) =
                    (terms.is_negative(inputs[1]), terms.eq_int(inputs[1], 0));
                let negated = terms.neg(inputs[0]);
                let signed = terms.ite(is_negative, negated, inputs[0]);
                terms.ite(is_zero, inputs[1], signed)
            }
            Family::Average => {
                let (a, b) = (widened(Unsigned, 0), widened(Unsigned, 1));
                let (sum, one) = (terms.add(a, b), terms.int_like(a, 1));
                let rounded = terms.add(sum, one);
                terms.extract(rounded, 1, width)
            }
            Family::MultiplyHigh(signedness) => {
                let (a, b) = (widened(signedness, 0), widened(signedness, 1));
                let product = terms.mul(a, b);
                terms.extract(product, width, width)
            }
            Family::MultiplyRounded => {
                let (a, b) = (widened(Signed, 0), widened(Signed, 1));
                let (product, half) = (terms.mul(a, b), terms.int_like(a, 1 << (width - 2)));
                let rounded = terms.add(product, half);
                terms.extract(rounded, width - 1, width)
            }
            Family::Horizontal { subtracts, saturates } => {
                let (a, b) = if saturates {
                    (widened(Signed, 0), widened(Signed, 1))
                } else {
                    (inputs[0], inputs[1])
                };
                let result = if subtracts { terms.sub(a, b) } else { terms.add(a, b) };
                if saturates { self.narrow(result, Signed, width) } else { result }
            }
            Family::MultiplyAdd(signedness) => {
                let factors =
                    [0, 1].map(|index| (widened(signedness, index), widened(Signed, index + 2)));
                let [low, high] = factors.map(|(a, b)| terms.mul(a, b));
                let sum = terms.add(low, high);
                if signedness == Signed {
                    terms.extract(sum, 0, width)
                } else {
                    self.narrow(sum, Signed, width)
                }
            }
            Family::Pack(signedness) => self.narrow(inputs[0], signedness, width),
            Family::AbsoluteDifferences | Family::Shuffle => {
                let mut sum = terms.int(Width::Fixed(width), 0);
                for (&a, &b) in inputs[..8].iter().zip(&inputs[8..]) {
                    let (is_less, up, down) = (terms.ult(a, b), terms.sub(b, a), terms.sub(a, b));
                    let distance = terms.ite(is_less, up, down);
                    let distance = terms.resize(Unsigned, distance, Width::Fixed(width));
                    sum = terms.add(sum, distance);
                }
                sum
            }
        }
    }

    /// The inputs are the lane, and the parts of the amount from the lowest up. Unlike LLVM's shifts,
    /// these shift everything out if the amount is too large.
    fn x86_shift(&mut self, shift: Shift, width: u32, inputs: &[Term]) -> Term {
        let terms = &mut self.terms;
        let amount = inputs[2..].iter().fold(inputs[1], |low, &high| terms.concat(high, low));
        let limit = terms.int_like(amount, width.into());
        let fits = terms.ult(amount, limit);
        let amount = terms.ite(fits, amount, limit);
        let amount = terms.resize(Unsigned, amount, Width::Fixed(width));
        match shift {
            Shift::Left => terms.shl(inputs[0], amount),
            Shift::Logical => terms.lshr(inputs[0], amount),
            Shift::Arithmetic => terms.ashr(inputs[0], amount),
        }
    }
}
