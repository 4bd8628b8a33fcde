//! One form for each constant, however it was written, so that equal constants are one value.

use std::sync::Arc;

use crate::ir::{Bits, Constant, Lanes, Op, Type};

pub(super) fn normal_form(ty: &Type, constant: &Constant) -> Constant {
    let splat = |lane: &Constant| match lane {
        Constant::Undef | Constant::Poison => lane.clone(),
        Constant::Zero => normal_form(ty, lane),
        _ => Constant::Splat(Arc::new(lane.clone())),
    };
    match (constant, ty) {
        (Constant::Zero, Type::Int(width)) => Constant::Bits(Bits::zero(*width)),
        (Constant::Zero, Type::Float(kind)) => Constant::Bits(Bits::zero(kind.width())),
        (Constant::Zero, Type::Vector(_, lane)) => match normal_form(lane, constant) {
            Constant::Zero => Constant::Zero,
            number => splat(&number),
        },
        (Constant::Splat(lane), _) => splat(lane),
        (Constant::Aggregate(lanes), Type::Vector(..)) if lanes.iter().all(|l| *l == lanes[0]) => {
            splat(&lanes[0])
        }
        (Constant::Expression(_), Type::Vector(Lanes::Scalable(_), _)) => {
            old_splat(constant).map_or_else(|| constant.clone(), splat)
        }
        _ => constant.clone(),
    }
}

/// The lane of a scalable splat as LLVM wrote it before version 18.
fn old_splat(constant: &Constant) -> Option<&Constant> {
    let Constant::Expression(shuffle) = constant else { return None };
    let (Op::ShuffleVector, [(_, Constant::Expression(insert)), _, (_, Constant::Zero)]) =
        (&shuffle.op, &shuffle.operands[..])
    else {
        return None;
    };
    match (&insert.op, &insert.operands[..]) {
        (Op::InsertElement, [_, (_, lane @ Constant::Bits(_)), (_, Constant::Bits(index))]) => {
            index.is_zero().then_some(lane)
        }
        _ => None,
    }
}
