//! Float facts, on the values at the edges of each class.

use strum::IntoEnumIterator;

use super::{Behaviour, Case, product};
use crate::analysis::defined::creates_poison;
use crate::analysis::transfer::transfer;
use crate::analysis::{Classes, Facts};
use crate::ir::{
    Bits, CastOp, Constant, Flags, FloatKind, FloatOp, FloatPredicate, Intrinsic, Op, Type,
};

const HALF: &Type = &Type::Float(FloatKind::Half);

fn edges(ty: &Type) -> Vec<Bits> {
    let (width, magnitudes): (u32, &[u64]) = match *ty {
        Type::Int(width) => (width, &[0, 1, 0x7fff, 0x8000, 0x8001, 0xfff0, u64::MAX >> 1]),
        Type::Float(FloatKind::Float) => {
            (32, &[0, 1, 0x3f80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7f80_0001])
        }
        _ => (16, &[0, 1, 0x3c00, 0x7bff, 0x7c00, 0x7c01, 0x7e00]),
    };
    let both =
        |&bits| [Bits::new(width, bits), Bits::new(width, bits).xor(&Bits::signed_min(width))];
    if width == 1 { both(&0).into() } else { magnitudes.iter().flat_map(both).collect() }
}

pub fn cases(flags: Flags) -> Vec<Case> {
    use Intrinsic::*;
    let mut cases = Vec::new();
    let mut add = |op, operands: &[&Type], result: &Type| {
        cases.extend(Case::with_flags(op, flags, operands, result))
    };
    FloatOp::iter().for_each(|op| add(Op::Float(op), &[HALF, HALF], HALF));
    FloatPredicate::iter()
        .for_each(|predicate| add(Op::FCmp(predicate), &[HALF, HALF], &Type::BOOL));
    for intrinsic in [CopySign, MinNum, MaxNum, Minimum, Maximum, MinimumNum, MaximumNum] {
        add(Op::Intrinsic(intrinsic), &[HALF, HALF], HALF);
    }
    [Op::FNeg, Op::Intrinsic(FAbs)].into_iter().for_each(|op| add(op, &[HALF], HALF));
    for unary in [Sqrt, Floor, Ceil, Trunc, Round, RoundEven, Rint, NearbyInt] {
        add(Op::Intrinsic(unary), &[HALF], HALF);
    }
    add(Op::Cast(CastOp::FpTrunc), &[&Type::Float(FloatKind::Float)], HALF);
    add(Op::Select, &[&Type::BOOL, HALF, HALF], HALF);
    add(Op::Cast(CastOp::FpExt), &[HALF], &Type::Float(FloatKind::Float));
    for (width, kind) in
        [1, 16, 17, 64, 200].into_iter().flat_map(|width| FloatKind::ALL.map(|kind| (width, kind)))
    {
        for cast in [CastOp::SiToFp, CastOp::UiToFp] {
            add(Op::Cast(cast), &[&Type::Int(width)], &Type::Float(kind));
        }
    }
    cases
}

fn inputs(case: &Case) -> Vec<Vec<Bits>> {
    product(&case.operands.iter().map(edges).collect::<Vec<_>>())
}

#[test]
fn transfer_functions_hold_at_the_edges_of_each_class() {
    for case in cases(Flags::NNAN | Flags::NINF | Flags::NSZ) {
        let Type::Float(kind) = case.result else { continue };
        for inputs in inputs(&case) {
            let operand =
                &mut |at: usize| Facts::of(&case.operands[at], &Constant::Bits(inputs[at].clone()));
            let Facts::Float(classes) = transfer(&case.op, case.flags, &case.result, operand)
            else {
                panic!()
            };
            for behaviour in case.run(&inputs) {
                let sound = match &behaviour {
                    Behaviour::Value(bits) => classes.contains(Classes::of(kind, bits)),
                    _ => creates_poison(&case.op, case.flags, &case.result, None, None),
                };
                assert!(sound, "{case:?} of {inputs:?} gave {behaviour:?}, not in {classes:?}");
            }
        }
    }
}

#[test]
fn classes_are_those_of_the_processor() {
    for value in [0.0, -0.0, 1e-45, -3.5, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
        let classes = Classes::of(FloatKind::Float, &Bits::new(32, value.to_bits().into()));
        assert_eq!(classes.intersects(Classes::NAN), value.is_nan());
        // The masks of `fcNan`, `fcFinite` and `fcNegative`.
        assert_eq!(classes.are_within(0x003), value.is_nan());
        assert_eq!(classes.are_within(0x1f8), value.is_finite());
        assert_eq!(classes.are_within(0x03c), value.is_sign_negative() && !value.is_nan());
        assert_eq!(classes.intersects(Classes::INFINITY), value.is_infinite());
        assert_eq!(classes.intersects(Classes::ZERO), value == 0.0);
        assert_eq!(classes.intersects(Classes::SIGN_SET), value.is_sign_negative());
    }
}

#[test]
fn swapped_operations_give_the_same_results() {
    for case in cases(Flags::empty()) {
        let Some(op) = case.op.swapped() else { continue };
        let other = Case { op, ..case.clone() };
        for inputs in inputs(&case) {
            let results = other.run(&[inputs[1].clone(), inputs[0].clone()]);
            assert!(
                case.run(&inputs).iter().all(|own| results.contains(own)),
                "{case:?} of {inputs:?}"
            );
        }
    }
}

#[test]
fn an_operation_with_several_results_is_said_to_choose() {
    for case in cases(Flags::NSZ).iter().filter(|case| !case.op.chooses(case.flags)) {
        for inputs in inputs(case) {
            let results = case.run(&inputs);
            assert!(results.iter().all(|result| *result == results[0]), "{case:?} of {inputs:?}");
        }
    }
}
