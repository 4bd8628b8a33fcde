//! Integer facts: every set of values at up to three bits, and samples up to 64.

use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoEnumIterator;

use super::{Behaviour, Case, product};
use crate::analysis::defined::creates_poison;
use crate::analysis::integer::low_bits;
use crate::analysis::transfer::transfer;
use crate::analysis::{Facts, IntFacts};
use crate::ir::{Bits, CastOp, Flags, IntOp, IntPredicate, Intrinsic, Op, Type};

fn contains(facts: &IntFacts, value: u64) -> bool {
    let bits = Bits::new(facts.width, value);
    let within =
        |signed, number: i128| (facts.bounds(signed).0..=facts.bounds(signed).1).contains(&number);
    let sign_bits = if bits.is_negative() { bits.not() } else { bits.clone() }.leading_zeros();
    value & facts.zero == 0
        && !value & facts.one == 0
        && within(false, value.into())
        && within(true, bits.to_i128().unwrap())
        && (!facts.single_bit || value.count_ones() <= 1)
        && (1..=sign_bits).contains(&facts.sign_bits())
}

/// The values of a narrow integer that the facts allow, as a set of bits.
fn members(facts: &IntFacts) -> u64 {
    (0..1 << facts.width).filter(|&value| contains(facts, value)).map(|value| 1 << value).sum()
}

fn values(set: u64) -> impl Iterator<Item = u64> + Clone {
    (0..u64::from(64 - set.leading_zeros())).filter(move |value| set >> value & 1 == 1)
}

fn summary(width: u32, values: impl Iterator<Item = u64>) -> IntFacts {
    values.map(|value| IntFacts::exactly(width, value)).reduce(|a, b| a.join(&b)).unwrap()
}

/// Every combination of bits and bounds that some value has.
fn all_facts(width: u32) -> Vec<IntFacts> {
    let (any, count) = (IntFacts::unknown(width), 1i128 << width);
    let bounds = |signed| {
        let least = any.bounds(signed).0;
        (least..least + count)
            .flat_map(move |low| (low..least + count).map(move |high| (low, high)))
    };
    let mut all = Vec::new();
    for (zero, one) in
        (0..count as u64).flat_map(|zero| (0..count as u64).map(move |one| (zero, one)))
    {
        for (unsigned, signed) in bounds(false).flat_map(|a| bounds(true).map(move |b| (a, b))) {
            let facts = any.with_bits(zero, one).within(false, unsigned).within(true, signed);
            all.extend([false, true].map(|single_bit| IntFacts { single_bit, ..facts }));
        }
    }
    all.retain(|facts| facts.zero & facts.one == 0 && members(facts) != 0);
    all
}

/// At one or two bits all tightened facts, and else the summary of every set of values.
fn states(width: u32) -> Vec<(IntFacts, u64)> {
    let mut facts: FxHashSet<IntFacts> =
        (1..1 << (1 << width)).map(|set| summary(width, values(set))).collect();
    if width <= 2 {
        facts.extend(all_facts(width).into_iter().map(IntFacts::tightened));
    }
    facts.into_iter().map(|facts| (facts, members(&facts))).collect()
}

pub fn cases(width: u32, others: &[u32]) -> Vec<Case> {
    use Intrinsic::*;
    let (ty, flags) = (&Type::Int(width), Flags::all() - Flags::FAST);
    let mut cases = Vec::new();
    let mut add = |op, operands: &[&Type], result: &Type| {
        cases.extend(Case::with_flags(op, flags, operands, result))
    };
    IntOp::iter().for_each(|op| add(Op::Int(op), &[ty, ty], ty));
    IntPredicate::iter().for_each(|predicate| add(Op::ICmp(predicate), &[ty, ty], &Type::BOOL));
    add(Op::Select, &[&Type::BOOL, ty, ty], ty);
    for intrinsic in
        [SMax, SMin, UMax, UMin, SAddSat, UAddSat, SSubSat, USubSat, SShlSat, UShlSat, Expect]
    {
        add(Op::Intrinsic(intrinsic), &[ty, ty], ty);
    }
    [Abs, Ctlz, Cttz].into_iter().for_each(|op| add(Op::Intrinsic(op), &[ty, &Type::BOOL], ty));
    [Ctpop, BitReverse].into_iter().for_each(|op| add(Op::Intrinsic(op), &[ty], ty));
    if width.is_multiple_of(16) {
        add(Op::Intrinsic(Bswap), &[ty], ty);
    }
    [Fshl, Fshr].into_iter().for_each(|op| add(Op::Intrinsic(op), &[ty, ty, ty], ty));
    [SCmp, UCmp].into_iter().for_each(|op| add(Op::Intrinsic(op), &[ty, ty], &Type::Int(3)));
    for &other in others.iter().filter(|&&other| other != width) {
        let casts =
            if other < width { &[CastOp::Trunc][..] } else { &[CastOp::ZExt, CastOp::SExt] };
        casts.iter().for_each(|&cast| add(Op::Cast(cast), &[ty], &Type::Int(other)));
    }
    cases
}

fn widths(case: &Case) -> Vec<u32> {
    case.operands.iter().map(|ty| Facts::unknown(ty).int().unwrap().width).collect()
}

fn behaviour(case: &Case, inputs: &[u64]) -> Behaviour {
    let inputs: Vec<Bits> = widths(case)
        .into_iter()
        .zip(inputs)
        .map(|(width, &value)| Bits::new(width, value))
        .collect();
    case.run(&inputs).remove(0)
}

fn table(case: &Case) -> FxHashMap<Vec<u64>, Behaviour> {
    let inputs: Vec<Vec<u64>> =
        widths(case).into_iter().map(|width| (0..1 << width).collect()).collect();
    product(&inputs).into_iter().map(|row| (row.clone(), behaviour(case, &row))).collect()
}

fn result(case: &Case, operands: &[IntFacts]) -> IntFacts {
    transfer(&case.op, case.flags, &case.result, &mut |position| Facts::Int(operands[position]))
        .int()
        .unwrap()
}

/// The flag of an `add`, `sub`, `mul` or `shl` that the facts say cannot give poison.
fn is_safe(case: &Case, a: &IntFacts, b: &IntFacts) -> bool {
    matches!(case.op, Op::Int(op) if [(Flags::NUW, false), (Flags::NSW, true)]
        .iter()
        .any(|&(flag, signed)| case.flags == flag && a.never_overflows(op, signed, b)))
}

#[test]
fn transfer_functions_hold_for_all_narrow_values() {
    const POISON: u64 = 1 << 63;
    let states: Vec<_> = (1..=3).map(states).collect();
    let mut allowed = FxHashMap::default();
    for case in (1..=3).flat_map(|width| cases(width, &[1, 2, 3, 4])) {
        // The last two operands vary; the first of three is unknown.
        let widths = widths(&case);
        let (first, last) = (widths.len().saturating_sub(2), widths.len() - 1);
        let mut gives = [[0; 8]; 8];
        for (row, behaviour) in table(&case) {
            gives[row[first] as usize][row[last] as usize] |= match behaviour {
                Behaviour::Value(bits) => 1 << bits.to_u64().unwrap(),
                Behaviour::Poison => POISON,
                Behaviour::Undefined => 0,
            };
        }
        let mut operands: Vec<IntFacts> =
            widths.iter().map(|&width| IntFacts::unknown(width)).collect();
        for &(a, set) in &states[widths[first] as usize - 1] {
            let row: [u64; 8] =
                std::array::from_fn(|y| values(set).fold(0, |all, x| all | gives[x as usize][y]));
            for &(b, set) in
                states[widths[last] as usize - 1].iter().filter(|(b, _)| first != last || *b == a)
            {
                (operands[first], operands[last]) = (a, b);
                let (facts, possible) =
                    (result(&case, &operands), values(set).fold(0, |all, y| all | row[y as usize]));
                let allowed = *allowed.entry(facts).or_insert_with(|| members(&facts));
                assert!(
                    possible & !POISON & !allowed == 0,
                    "{case:?} of {operands:?} gave {facts:?}"
                );
                assert!(
                    possible & POISON == 0 || !is_safe(&case, &a, &b),
                    "{case:?} of {operands:?}"
                );
            }
        }
    }
}

#[test]
fn transfer_functions_hold_for_samples_of_wide_values() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sample = |width: u32| {
        let power = 1u64 << random.u32(0..width);
        let near =
            [0, power, power.wrapping_neg(), 1 << (width - 1), random.u64(..), random.u64(0..66)];
        near[random.usize(..near.len())].wrapping_add(random.i64(-1..=1) as u64) & low_bits(width)
    };
    for case in [4, 8, 33, 63, 64].into_iter().flat_map(|width| cases(width, &[5, 32, 64])) {
        for round in 0..400 {
            let inputs: Vec<u64> = widths(&case).into_iter().map(&mut sample).collect();
            let widen = |(position, (width, &value)): (usize, (u32, &u64))| {
                let others = (0..round >> (2 * position) & 3).map(|_| sample(width));
                summary(width, others.chain([value]))
            };
            let operands: Vec<IntFacts> =
                widths(&case).into_iter().zip(&inputs).enumerate().map(widen).collect();
            let sound = match behaviour(&case, &inputs) {
                Behaviour::Value(bits) => {
                    contains(&result(&case, &operands), bits.to_u64().unwrap())
                }
                Behaviour::Poison => !is_safe(&case, &operands[0], &operands[operands.len() - 1]),
                Behaviour::Undefined => true,
            };
            assert!(sound, "{case:?} of {inputs:?} in {operands:?}");
        }
    }
}

#[test]
fn constants_give_exact_results() {
    let (a, b) = (IntFacts::exactly(8, 0x35), IntFacts::exactly(8, 3));
    for case in cases(8, &[]).iter().filter(|case| {
        matches!(case.op, Op::ICmp(_) | Op::Int(IntOp::Add | IntOp::Xor | IntOp::LShr))
    }) {
        if let Behaviour::Value(bits) = behaviour(case, &[0x35, 3]) {
            assert_eq!(result(case, &[a, b]).value(), bits.to_u64(), "{case:?}");
        }
    }
}

#[test]
fn tightening_loses_no_value() {
    for facts in (1..=3).flat_map(all_facts) {
        assert_eq!(members(&facts) & !members(&facts.tightened()), 0, "{facts:?}");
    }
}

#[test]
fn ranges_and_conditions_lose_no_value() {
    for width in 1..=3 {
        let (ty, states, count) = (Type::Int(width), states(width), 1u64 << width);
        for (low, high) in (0..count).flat_map(|low| (0..count).map(move |high| (low, high))) {
            let facts =
                IntFacts::in_range(&Bits::new(width, low), &Bits::new(width, high)).unwrap();
            let length = (high + count - low - 1) % count + 1;
            assert!(
                (low..low + length).all(|value| contains(&facts, value % count)),
                "{low}..{high}"
            );
            let is_inside = |value: u64| low != high && (value + count - low) % count < length;
            for &(facts, set) in states.iter().filter(|(facts, _)| facts.is_in_range(low, high)) {
                assert!(values(set).all(is_inside), "{facts:?} {low}..{high}");
            }
        }
        for predicate in IntPredicate::iter() {
            let compare = |predicate| {
                Case::with_flags(Op::ICmp(predicate), Flags::empty(), &[&ty, &ty], &Type::BOOL)
                    .remove(0)
            };
            let (truth, opposite) = (
                table(&compare(predicate)),
                table(&compare(crate::analysis::scope::inverse(predicate))),
            );
            assert!(truth.iter().all(|(row, answer)| opposite[row] != *answer));
            let holds = |x, y| truth[&vec![x, y]] == Behaviour::Value(Bits::from_bool(true));
            for &(b, set) in &states {
                let wanted: u64 =
                    (0..count).filter(|&x| values(set).any(|y| holds(x, y))).map(|x| 1 << x).sum();
                for &(a, set) in &states {
                    assert_eq!(
                        set & wanted & !members(&a.given(predicate, &b)),
                        0,
                        "{a:?} {predicate} {b:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn poison_is_created_only_where_it_is_said_to_be() {
    for case in cases(3, &[2, 4]) {
        for (row, _) in
            table(&case).iter().filter(|(_, behaviour)| **behaviour == Behaviour::Poison)
        {
            for last in [None, row.last().copied()] {
                assert!(
                    creates_poison(&case.op, case.flags, &case.result, None, last),
                    "{case:?} of {row:?}"
                );
            }
        }
    }
}

#[test]
fn swapped_operations_give_the_same_result() {
    for case in cases(3, &[]) {
        let Some(op) = case.op.swapped() else { continue };
        let other = table(&Case { op, ..case.clone() });
        for (row, behaviour) in table(&case) {
            assert_eq!(other[&vec![row[1], row[0]]], behaviour, "{case:?} of {row:?}");
        }
    }
}
