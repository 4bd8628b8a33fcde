//! What is known of an operation's result, given what is known of its operands.

use super::bits::{self, KnownBits};
use super::float::Classes;
use super::integer::{IntFacts, low_bits};
use crate::ir::{Bits, CastOp, Constant, Flags, FloatKind, FloatOp, IntOp, Intrinsic, Op, Type};

/// Of a scalar, or of each lane of a vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Facts {
    Int(IntFacts),
    /// Of an integer that is too wide for bounds.
    Wide(KnownBits),
    Float(Classes),
    NonNull,
    Unknown,
}

impl Facts {
    pub fn unknown(ty: &Type) -> Facts {
        match *ty.scalar() {
            Type::Int(width) if width <= IntFacts::MAX_WIDTH => {
                Facts::Int(IntFacts::unknown(width))
            }
            Type::Int(width) if width <= KnownBits::MAX_WIDTH => {
                Facts::Wide(KnownBits::unknown(width))
            }
            Type::Float(_) => Facts::Float(Classes::all()),
            _ => Facts::Unknown,
        }
    }

    /// Of a scalar constant.
    pub fn of(ty: &Type, constant: &Constant) -> Facts {
        match (constant, ty.scalar()) {
            (Constant::Bits(bits), Type::Float(kind)) => Facts::Float(Classes::of(*kind, bits)),
            (Constant::Bits(bits), _) if bits.width() <= IntFacts::MAX_WIDTH => {
                Facts::Int(IntFacts::exactly(bits.width(), bits.to_u64().unwrap_or_default()))
            }
            (Constant::Bits(bits), _) if bits.width() <= KnownBits::MAX_WIDTH => {
                Facts::Wide(KnownBits::exactly(bits))
            }
            _ => Facts::unknown(ty),
        }
    }

    pub(super) fn of_bits(known: KnownBits) -> Facts {
        match (known.width(), known.zero.to_u64().zip(known.one.to_u64())) {
            (width @ ..=IntFacts::MAX_WIDTH, Some((zero, one))) => {
                Facts::Int(IntFacts::unknown(width).with_bits(zero, one).tightened())
            }
            _ => Facts::Wide(known),
        }
    }

    pub fn int(&self) -> Option<IntFacts> {
        if let Facts::Int(facts) = self { Some(*facts) } else { None }
    }

    /// Of an integer of any width.
    pub fn bits(&self) -> Option<KnownBits> {
        match self {
            &Facts::Int(IntFacts { width, zero, one, .. }) => {
                Some(KnownBits { zero: Bits::new(width, zero), one: Bits::new(width, one) })
            }
            Facts::Wide(known) => Some(known.clone()),
            _ => None,
        }
    }

    /// What holds of a value that is one or the other.
    pub fn join(self, other: Facts) -> Facts {
        match (self, other) {
            (Facts::Int(a), Facts::Int(b)) => Facts::Int(a.join(&b)),
            (Facts::Wide(a), Facts::Wide(b)) => Facts::Wide(a.join(&b)),
            (Facts::Float(a), Facts::Float(b)) => Facts::Float(a | b),
            (Facts::NonNull, Facts::NonNull) => Facts::NonNull,
            _ => Facts::Unknown,
        }
    }

    /// What holds of a value of which both hold.
    pub fn meet(self, other: Facts) -> Facts {
        match (self, other) {
            (Facts::Int(a), Facts::Int(b)) => Facts::Int(a.meet(&b)),
            (Facts::Unknown, other) => other,
            (own, _) => own,
        }
    }
}

/// `operand` gives the facts of an operand, and is asked only for those that matter. Whatever
/// depends on more than that (`freeze`, pointers, shuffles) is unknown here.
pub fn transfer(
    op: &Op,
    flags: Flags,
    ty: &Type,
    operand: &mut dyn FnMut(usize) -> Facts,
) -> Facts {
    let chosen = match op {
        Op::Select => Some(operand(1).join(operand(2))),
        Op::InsertElement => Some(operand(0).join(operand(1))),
        Op::ExtractElement | Op::Intrinsic(Intrinsic::Expect | Intrinsic::Reverse) => {
            Some(operand(0))
        }
        _ => None,
    };
    match (chosen, Facts::unknown(ty), ty.scalar()) {
        (Some(Facts::Float(classes)), ..) => Facts::Float(classes.under(flags)),
        (Some(facts), ..) => facts,
        (_, Facts::Int(any), _) => integer(op, flags, any, operand).unwrap_or(Facts::Int(any)),
        (_, Facts::Wide(any), _) => by_bits(op, any.width(), operand).unwrap_or(Facts::Wide(any)),
        (_, _, Type::Float(kind)) => {
            Facts::Float(float(op, *kind, operand).unwrap_or(Classes::all()).under(flags))
        }
        (_, unknown, _) => unknown,
    }
}

fn by_bits(op: &Op, width: u32, operand: &mut dyn FnMut(usize) -> Facts) -> Option<Facts> {
    bits::transfer(op, width, &mut |position| operand(position).bits()).map(Facts::of_bits)
}

fn integer(
    op: &Op,
    flags: Flags,
    any: IntFacts,
    operand: &mut dyn FnMut(usize) -> Facts,
) -> Option<Facts> {
    use Intrinsic::{BitReverse, Bswap, Fshl, Fshr};
    let facts = match op {
        Op::Int(op) => binary(*op, flags, &operand(0).int()?, &operand(1).int()?),
        Op::ICmp(predicate) => {
            let answer = match (operand(0), operand(1)) {
                (Facts::Wide(a), Facts::Wide(b)) => a.compare(*predicate, &b),
                (a, b) => a.int()?.compare(*predicate, &b.int()?),
            };
            IntFacts::exactly(1, answer?.into())
        }
        Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) => match operand(0) {
            Facts::Int(a) => resize(*cast, flags, any, a),
            wide => return by_bits(op, any.width, &mut |_| wide.clone()),
        },
        Op::Intrinsic(Bswap | BitReverse | Fshl | Fshr) => return by_bits(op, any.width, operand),
        Op::Intrinsic(intrinsic) => {
            integer_intrinsic(*intrinsic, any, &mut |position| operand(position).int())?
        }
        _ => return None,
    };
    Some(Facts::Int(facts.tightened()))
}

fn resize(cast: CastOp, flags: Flags, any: IntFacts, mut a: IntFacts) -> IntFacts {
    if flags.contains(Flags::NNEG) {
        a = a.within(true, (0, i128::MAX)).tightened();
    }
    let mut result = any.with_bits(a.zero, a.one);
    for (signed, no_wrap) in [(false, Flags::NUW), (true, Flags::NSW)] {
        let ((low, high), (least, greatest)) = (a.bounds(signed), any.bounds(signed));
        let same_number = match cast {
            CastOp::Trunc => flags.contains(no_wrap) || least <= low && high <= greatest,
            _ => signed == (cast == CastOp::SExt),
        };
        if same_number {
            result = result.within(signed, (low, high));
        }
    }
    result.single_bit |= a.single_bit && cast != CastOp::SExt;
    result
}

fn binary(op: IntOp, flags: Flags, a: &IntFacts, b: &IntFacts) -> IntFacts {
    let any = IntFacts::unknown(a.width);
    let (x, y) = (a.bounds(false), b.bounds(false));
    let bitwise =
        |zero, one| any.with_bits(zero, one).with_sign_bits(a.sign_bits().min(b.sign_bits()));
    let (least, most) = b.shift_amounts();
    let mut result = match op {
        IntOp::And => bitwise(a.zero | b.zero, a.one & b.one).within(false, (0, x.1.min(y.1))),
        IntOp::Or => {
            bitwise(a.zero & b.zero, a.one | b.one).within(false, (x.0.max(y.0), i128::MAX))
        }
        IntOp::Xor => bitwise(a.zero & b.zero | a.one & b.one, a.zero & b.one | a.one & b.zero),
        IntOp::Add => sum(a, b.zero, b.one, 0),
        IntOp::Sub => sum(a, b.one, b.zero, 1),
        IntOp::Mul => {
            // Past its zeros, the product has as many known low bits as both factors have.
            let zeros = [a, b].map(|factor| factor.zero.trailing_ones());
            let known = [a, b].map(|factor| (factor.zero | factor.one).trailing_ones());
            let low =
                low_bits(zeros[0] + zeros[1] + (known[0] - zeros[0]).min(known[1] - zeros[1]));
            let product = a.one.wrapping_mul(b.one);
            any.with_bits(!product & low, product & low)
        }
        IntOp::Shl if least == most => {
            any.with_bits(a.zero << least | low_bits(least), a.one << least)
        }
        IntOp::Shl => any
            .with_bits(low_bits(a.zero.trailing_ones() + least), 0)
            .within(false, ((a.one & 1).into(), i128::MAX)),
        IntOp::LShr | IntOp::AShr => {
            let signed = op == IntOp::AShr;
            let (low, high) = a.bounds(signed);
            let bounds = ((low >> least).min(low >> most), (high >> least).max(high >> most));
            let known = if least == most { u64::MAX } else { 0 };
            any.with_bits(a.zero >> least & known, a.one >> least & known).within(signed, bounds)
        }
        IntOp::UDiv => any.within(false, (x.0 / y.1.max(1), x.1 / y.0.max(1))),
        IntOp::URem => any.within(false, (0, x.1.min(y.1 - 1))),
        IntOp::SDiv if b.bounds(true).0 > 0 => {
            let ((low, high), divisor) = (a.bounds(true), b.bounds(true).0);
            any.within(true, (low.min(0) / divisor, high.max(0) / divisor))
        }
        IntOp::SDiv => any,
        IntOp::SRem => {
            let ((low, high), divisor) = (a.bounds(true), b.bounds(true));
            let limit = divisor.0.abs().max(divisor.1.abs()) - 1;
            any.within(true, (low.min(0).max(-limit), high.max(0).min(limit)))
        }
    };
    if matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl) {
        for (signed, no_wrap) in [(false, Flags::NUW), (true, Flags::NSW)] {
            if flags.contains(no_wrap) || a.never_overflows(op, signed, b) {
                result = result.within(signed, a.exact_bounds(op, signed, b));
            }
        }
    }
    if matches!(op, IntOp::URem | IntOp::SRem) {
        // A multiple of the divisor has its low zeros.
        let low = low_bits(b.zero.trailing_ones());
        result = result.with_bits(a.zero & low, a.one & low);
    }
    let is_lossless = match op {
        IntOp::Shl => flags.intersects(Flags::NUW | Flags::NSW),
        IntOp::Mul => flags.intersects(Flags::NUW | Flags::NSW) && b.is_nonzero(),
        _ => flags.contains(Flags::EXACT),
    };
    if is_lossless && a.is_nonzero() {
        result = result.within(false, (1, i128::MAX));
    }
    result.single_bit |= match op {
        IntOp::And => a.single_bit || b.single_bit,
        IntOp::Mul => a.single_bit && b.single_bit,
        IntOp::Shl | IntOp::LShr => a.single_bit,
        _ => false,
    };
    result
}

/// The bits of `a + b + carry`. The greatest and the least sums show which carries are certain.
fn sum(a: &IntFacts, b_zero: u64, b_one: u64, carry: u64) -> IntFacts {
    let greatest = (!a.zero).wrapping_add(!b_zero).wrapping_add(carry);
    let least = a.one.wrapping_add(b_one).wrapping_add(carry);
    let certain_carry = !(greatest ^ a.zero ^ b_zero) | (least ^ a.one ^ b_one);
    let known = (a.zero | a.one) & (b_zero | b_one) & certain_carry;
    IntFacts::unknown(a.width).with_bits(!least & known, least & known)
}

fn integer_intrinsic(
    intrinsic: Intrinsic,
    any: IntFacts,
    operand: &mut dyn FnMut(usize) -> Option<IntFacts>,
) -> Option<IntFacts> {
    use Intrinsic::*;
    let width = i128::from(any.width);
    Some(match intrinsic {
        SMax | SMin | UMax | UMin => {
            let (a, b, signed) = (operand(0)?, operand(1)?, matches!(intrinsic, SMax | SMin));
            let pick = if matches!(intrinsic, SMax | UMax) { i128::max } else { i128::min };
            let (x, y) = (a.bounds(signed), b.bounds(signed));
            a.join(&b).within(signed, (pick(x.0, y.0), pick(x.1, y.1)))
        }
        UAddSat | USubSat | SAddSat | SSubSat => {
            let op = if matches!(intrinsic, UAddSat | SAddSat) { IntOp::Add } else { IntOp::Sub };
            let signed = matches!(intrinsic, SAddSat | SSubSat);
            let (low, high) = operand(0)?.exact_bounds(op, signed, &operand(1)?);
            any.within(signed, (low, high))
        }
        Abs => {
            let a = operand(0)?;
            let (low, high) = a.bounds(true);
            // The second operand says that the least value gives poison.
            let low = low.max(any.bounds(true).0 + i128::from(operand(1)?.one));
            let any = any.with_bits(low_bits(a.zero.trailing_ones()), 0);
            any.within(false, (a.is_nonzero().into(), low.abs().max(high.abs())))
        }
        Ctpop => {
            let a = operand(0)?;
            let least = a.one.count_ones().max(a.is_nonzero().into());
            let most = if a.single_bit { 1 } else { width - i128::from(a.zero.count_ones()) };
            any.within(false, (least.into(), most))
        }
        Ctlz | Cttz => {
            let a = operand(0)?;
            let never_all = a.is_nonzero() || operand(1)?.is_nonzero();
            let leading = |value: u64| value.leading_zeros() - (64 - any.width);
            let (least, most) = match intrinsic {
                Ctlz => (leading(a.unsigned.1), leading(a.unsigned.0)),
                _ => (a.zero.trailing_ones(), a.one.trailing_zeros()),
            };
            any.within(false, (least.into(), (width - i128::from(never_all)).min(most.into())))
        }
        SCmp | UCmp => any.within(true, (-1, 1)),
        _ => return None,
    })
}

fn float(op: &Op, kind: FloatKind, operand: &mut dyn FnMut(usize) -> Facts) -> Option<Classes> {
    if let Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)) = op {
        let (low, high) =
            operand(0).int().map_or((-1, i128::MAX), |a| a.bounds(*cast == CastOp::SiToFp));
        // The greatest power of two that the format holds, or less.
        let limit = 1i128 << ((1 << (kind.exponent_bits() - 1)) - 1).min(100);
        let mut classes = Classes::POSITIVE_ZERO | Classes::NUMBER;
        if low < -limit || high > limit {
            classes |= Classes::INFINITY;
        }
        let never_negative = low >= 0 || *cast == CastOp::UiToFp;
        return Some(if never_negative { classes & Classes::SIGN_CLEAR } else { classes });
    }
    let mut classes = |position| match operand(position) {
        Facts::Float(classes) => Some(classes),
        _ => None,
    };
    Some(match op {
        Op::FNeg => classes(0)?.negated(),
        Op::Intrinsic(Intrinsic::FAbs) => classes(0)?.with_either_sign() & Classes::SIGN_CLEAR,
        Op::Intrinsic(Intrinsic::CopySign) => {
            let sign = classes(1)?;
            let halves = [Classes::SIGN_CLEAR, Classes::SIGN_SET].into_iter();
            classes(0)?.with_either_sign() & halves.filter(|&half| sign.intersects(half)).collect()
        }
        Op::Cast(CastOp::FpExt) => classes(0)?.with_any_nan(),
        // A sum is a negative zero only if both terms are.
        Op::Float(op @ (FloatOp::FAdd | FloatOp::FSub)) => {
            let b = if *op == FloatOp::FSub { classes(1)?.negated() } else { classes(1)? };
            let a = classes(0)?;
            (Classes::all() - (Classes::NEGATIVE_ZERO - (a & b))) & sign_of_all(a | b)
        }
        Op::Float(FloatOp::FMul | FloatOp::FDiv) => sign_of_all(classes(0)? | classes(1)?),
        Op::Intrinsic(Intrinsic::Sqrt) => {
            let a = classes(0)?;
            let is_invalid = a.intersects(Classes::SIGN_SET - Classes::ZERO);
            (a & (Classes::SIGN_CLEAR | Classes::ZERO)).with_any_nan()
                | if is_invalid { Classes::NAN } else { Classes::empty() }
        }
        Op::Intrinsic(
            Intrinsic::Floor
            | Intrinsic::Ceil
            | Intrinsic::Trunc
            | Intrinsic::Round
            | Intrinsic::RoundEven
            | Intrinsic::Rint
            | Intrinsic::NearbyInt,
        ) => classes(0)?.with_numbers_as(Classes::ZERO).with_any_nan(),
        Op::Cast(CastOp::FpTrunc) => {
            classes(0)?.with_numbers_as(Classes::ZERO | Classes::INFINITY).with_any_nan()
        }
        _ => return None,
    })
}

/// What a sum, a product or a quotient of such operands may be: nothing negative, if they are not.
fn sign_of_all(operands: Classes) -> Classes {
    let may_be_negative = operands.intersects(Classes::SIGN_SET - Classes::NAN);
    if may_be_negative { Classes::all() } else { Classes::SIGN_CLEAR | Classes::NAN }
}
