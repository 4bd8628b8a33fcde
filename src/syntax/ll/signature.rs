//! The signatures of the modelled intrinsics.

use super::typing::{int_width, is_float, is_int, is_pointer};
use crate::ir::{Constant, Intrinsic, Lanes, Operand, Type, ValueRef};

/// Whether the intrinsic can be called with these arguments for this result.
pub fn accepts(intrinsic: Intrinsic, arguments: &[Operand], result: &Type) -> bool {
    use Intrinsic::*;
    let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
    let uniform = |count| types.iter().take(count).all(|ty| *ty == result);
    let literal = |position: usize| match &arguments[position].value {
        ValueRef::Constant(Constant::Bits(bits)) => bits.to_u64(),
        _ => None,
    };
    let last_literal = || literal(arguments.len() - 1);
    let void = *result == Type::Void;
    let mask_of =
        |data: &Type, mask: &Type| data.lanes().is_some() && *mask == data.with_scalar(Type::BOOL);
    match (intrinsic, &types[..]) {
        (Abs | Ctlz | Cttz, [_, Type::Int(1)]) => {
            is_int(result) && uniform(1) && last_literal().is_some()
        }
        (Ctpop | BitReverse, [_])
        | (SMax | SMin | UMax | UMin | Expect, [_, _])
        | (SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat, [_, _])
        | (Fshl | Fshr, [_, _, _]) => is_int(result) && uniform(3),
        (Bswap, [_]) => uniform(1) && int_width(result).is_some_and(|width| width % 16 == 0),
        (SCmp | UCmp, [a, b]) => {
            a == b && is_int(a) && int_width(result) >= Some(2) && a.lanes() == result.lanes()
        }
        (
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow,
            [a, b],
        ) => {
            let pair = Type::structure([(*a).clone(), a.with_scalar(Type::BOOL)]);
            a == b && is_int(a) && *result == pair
        }
        (SMulFix | UMulFix | SMulFixSat | UMulFixSat, [_, _, Type::Int(32)]) => {
            let signed = u64::from(matches!(intrinsic, SMulFix | SMulFixSat));
            let fits = |(scale, width): (u64, u32)| scale + signed <= width.into();
            uniform(2) && last_literal().zip(int_width(result)).is_some_and(fits)
        }

        (FAbs | Sqrt | Canonicalize | Floor | Ceil | Trunc | Round | RoundEven, [_])
        | (Rint | NearbyInt | Sin | Cos | AmdgcnRcp | AmdgcnRcpLegacy | AmdgcnSin, [_])
        | (CopySign | MinNum | MaxNum | Minimum | Maximum, [_, _])
        | (MinimumNum | MaximumNum | AmdgcnFMulLegacy, [_, _])
        | (Fma | FMulAdd, [_, _, _]) => is_float(result) && uniform(3),
        (Ldexp, [a, power]) => {
            is_float(a) && uniform(1) && is_int(power) && a.lanes() == power.lanes()
        }
        (Frexp, [a]) => {
            matches!(result, Type::Struct { packed: false, fields } if matches!(&fields[..],
                [b, power] if is_float(a) && b == *a && is_int(power) && a.lanes() == power.lanes()))
        }
        (IsFpClass, [a, Type::Int(32)]) => {
            is_float(a)
                && *result == a.with_scalar(Type::BOOL)
                && last_literal().is_some_and(|classes| classes < 1 << 10)
        }
        (FpToSiSat | FpToUiSat, [a]) => {
            is_float(a) && is_int(result) && a.lanes() == result.lanes()
        }

        (VScale, []) => matches!(result, Type::Int(_)),
        (StepVector, []) => result.lanes().is_some() && int_width(result) >= Some(8),
        (Reverse, [Type::Vector(..)]) => uniform(1),
        (VectorInsert, [_, part, Type::Int(64)]) => {
            uniform(1) && last_literal().is_some_and(|at| is_subvector(part, result, at))
        }
        (VectorExtract, [whole, Type::Int(64)]) => {
            last_literal().is_some_and(|at| is_subvector(result, whole, at))
        }
        (
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin
            | ReduceUMax | ReduceUMin,
            [Type::Vector(_, lane)],
        ) => is_int(result) && **lane == *result,
        (ReduceFMax | ReduceFMin | ReduceFMaximum | ReduceFMinimum, [Type::Vector(_, lane)]) => {
            is_float(result) && **lane == *result
        }
        (ReduceFAdd | ReduceFMul, [_, Type::Vector(_, lane)]) => {
            is_float(result) && uniform(1) && **lane == *result
        }

        (Assume, [Type::Int(1)]) | (Trap, []) => void,
        (PtrMask, [pointer, mask]) => {
            is_pointer(result) && uniform(1) && is_int(mask) && pointer.lanes() == mask.lanes()
        }
        (Memcpy | Memmove, [Type::Ptr(_), Type::Ptr(_), Type::Int(_), rest @ ..])
        | (Memset, [Type::Ptr(_), Type::Int(8), Type::Int(_), rest @ ..]) => {
            let aligned = rest == [&Type::Int(32), &Type::BOOL] && is_alignment(literal(3));
            void && (rest == [&Type::BOOL] || aligned) && last_literal().is_some()
        }
        (LifetimeStart | LifetimeEnd, [Type::Ptr(_)] | [Type::Int(64), Type::Ptr(_)]) => void,
        (MaskedLoad | MaskedGather, [pointer, align @ .., mask, other]) => {
            *other == result
                && mask_of(result, mask)
                && is_address(intrinsic, pointer, result)
                && (align.is_empty() || align == [&Type::Int(32)] && is_alignment(literal(1)))
        }
        (MaskedStore | MaskedScatter, [data, pointer, align @ .., mask]) => {
            void && mask_of(data, mask)
                && is_address(intrinsic, pointer, data)
                && (align.is_empty() || align == [&Type::Int(32)] && is_alignment(literal(2)))
        }
        _ => false,
    }
}

fn is_alignment(literal: Option<u64>) -> bool {
    literal.is_some_and(|align| align.count_ones() <= 1)
}

fn is_address(intrinsic: Intrinsic, pointer: &Type, data: &Type) -> bool {
    let per_lane = matches!(intrinsic, Intrinsic::MaskedGather | Intrinsic::MaskedScatter);
    is_pointer(pointer) && pointer.lanes() == data.lanes().filter(|_| per_lane)
}

fn is_subvector(part: &Type, whole: &Type, position: u64) -> bool {
    let fits = match (part.lanes(), whole.lanes()) {
        (Some(Lanes::Fixed(part)), Some(Lanes::Fixed(whole)))
        | (Some(Lanes::Scalable(part)), Some(Lanes::Scalable(whole))) => {
            position.is_multiple_of(part.into())
                && position.saturating_add(part.into()) <= whole.into()
        }
        (Some(Lanes::Fixed(part)), Some(Lanes::Scalable(_))) => {
            position.is_multiple_of(part.into())
        }
        _ => false,
    };
    fits && part.scalar() == whole.scalar()
}
