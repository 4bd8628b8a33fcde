//! Known bits of any width, and demanded bits: every case at up to three bits, and wide samples.

use fastrand::Rng;

use super::integer::cases;
use super::{Behaviour, Case, product};
use crate::analysis::transfer::transfer;
use crate::analysis::{Demand, Facts, KnownBits, Simpler, bits};
use crate::ir::{Bits, Flags, Op, Type};

fn width(ty: &Type) -> u32 {
    Facts::unknown(ty).bits().unwrap().width()
}

fn allows(known: &KnownBits, value: &Bits) -> bool {
    known.zero.and(value).is_zero() && known.one.and(value) == known.one
}

fn knowing(value: &Bits, mask: &Bits) -> KnownBits {
    KnownBits { zero: value.not().and(mask), one: value.and(mask) }
}

/// Some operands, of which some bits are known, and the bits that are wanted of the result.
struct Trial<'a> {
    case: &'a Case,
    inputs: &'a [Bits],
    known: &'a [KnownBits],
    wanted: &'a Bits,
}

impl Trial<'_> {
    /// `run` gives what an operation does, and `changes` the ways to disturb an operand.
    fn check(
        &self,
        run: &mut dyn FnMut(&Op, &[Bits]) -> Behaviour,
        changes: &dyn Fn(u32) -> Vec<Bits>,
    ) {
        let Trial { case, inputs, known, wanted } = *self;
        let Behaviour::Value(result) = run(&case.op, inputs) else { return };
        let context = || format!("{case:?} of {inputs:?} in {known:?}, for {wanted:?}");
        let found = match (&case.op, known) {
            (Op::ICmp(predicate), [a, b]) => {
                a.compare(*predicate, b).map(|it| KnownBits::exactly(&Bits::from_bool(it)))
            }
            _ => bits::transfer(&case.op, result.width(), &mut |at| Some(known[at].clone())),
        };
        assert!(found.is_none_or(|found| allows(&found, &result)), "{}", context());
        if !Demand::covers(&case.op) {
            return;
        }
        let agrees = |other: Behaviour| matches!(other, Behaviour::Value(it) if it.xor(&result).and(wanted).is_zero());
        let demand = Demand { op: &case.op, operands: known, wanted };
        for position in 0..inputs.len() {
            let idle = demand.of_operand(position).not();
            for change in changes(idle.width()) {
                let mut changed = inputs.to_vec();
                changed[position] = changed[position].xor(&change.and(&idle));
                assert!(agrees(run(&case.op, &changed)), "{changed:?} against {}", context());
            }
        }
        let simpler = match demand.simpler() {
            None => return,
            Some(Simpler::Operand(position)) => Behaviour::Value(inputs[position].clone()),
            Some(Simpler::Operation(op)) => run(&op, inputs),
            Some(Simpler::Constant(constant)) => run(&case.op, &[inputs[0].clone(), constant]),
        };
        assert!(agrees(simpler), "{:?} for {}", demand.simpler(), context());
    }
}

fn plain_cases(width: u32, others: &[u32]) -> impl Iterator<Item = Case> {
    cases(width, others).into_iter().filter(|case| case.flags == Flags::empty())
}

fn run_as(case: &Case, op: &Op, inputs: &[Bits]) -> Behaviour {
    Case { op: op.clone(), ..case.clone() }.run(inputs).remove(0)
}

#[test]
fn every_narrow_case_holds() {
    let all = |width: u32| Vec::from_iter((0..1 << width).map(|value| Bits::new(width, value)));
    for case in (1..=3).flat_map(|width| plain_cases(width, &[1, 2, 3])) {
        // Three operands of three bits would take too long; the samples have those.
        if case.operands.iter().map(width).sum::<u32>() > 6 {
            continue;
        }
        let mut table = rustc_hash::FxHashMap::default();
        let mut run = |op: &Op, inputs: &[Bits]| {
            table
                .entry((op.clone(), inputs.to_vec()))
                .or_insert_with(|| run_as(&case, op, inputs))
                .clone()
        };
        let rows = product(&Vec::from_iter(case.operands.iter().map(|ty| all(width(ty)))));
        for (inputs, masks) in
            rows.iter().flat_map(|inputs| rows.iter().map(move |masks| (inputs, masks)))
        {
            let known =
                Vec::from_iter(inputs.iter().zip(masks).map(|(value, mask)| knowing(value, mask)));
            for wanted in &all(width(&case.result)) {
                Trial { case: &case, inputs, known: &known, wanted }.check(&mut run, &all);
            }
        }
    }
}

fn sample(width: u32, rng: &mut Rng) -> Bits {
    let any = Bits::from_i128(width, rng.i128(..));
    let shifted = any.shl(rng.u32(..width)).lshr(rng.u32(..width));
    let low = Bits::ones(width).lshr(rng.u32(..width));
    let small = Bits::new(width, rng.u64(..=u64::from(width)));
    rng.choice([
        any,
        shifted.not(),
        shifted,
        low.not(),
        low,
        small,
        Bits::ones(width),
        Bits::ones(width),
    ])
    .unwrap()
}

#[test]
fn samples_of_wide_cases_hold() {
    let mut rng = Rng::with_seed(1);
    for case in
        [3, 5, 16, 64, 80, 128].into_iter().flat_map(|width| plain_cases(width, &[8, 64, 65, 130]))
    {
        for _ in 0..150 {
            let inputs = Vec::from_iter(case.operands.iter().map(|ty| sample(width(ty), &mut rng)));
            let known =
                Vec::from_iter(inputs.iter().map(|it| knowing(it, &sample(it.width(), &mut rng))));
            let wanted = &sample(width(&case.result), &mut rng);
            let changes = |width| vec![Bits::ones(width)];
            Trial { case: &case, inputs: &inputs, known: &known, wanted }
                .check(&mut |op, inputs| run_as(&case, op, inputs), &changes);

            // The same through the facts, which mix narrow and wide operands.
            let facts = transfer(&case.op, case.flags, &case.result, &mut |at| {
                Facts::of_bits(known[at].clone())
            });
            if let Behaviour::Value(result) = run_as(&case, &case.op, &inputs) {
                assert!(
                    allows(&facts.bits().unwrap(), &result),
                    "{case:?} of {inputs:?} gave {facts:?}"
                );
            }
        }
    }
}

#[test]
fn poison_spreads_where_it_is_said_to() {
    use crate::semantics::{InputModel, LaneModel, Machine, Operation};
    use crate::term::{Term, Terms};
    let floats = super::float::cases(Flags::empty());
    for case in plain_cases(16, &[8, 32]).chain(floats).filter(|case| case.op.propagates_poison()) {
        for poisoned in 0..case.operands.len() {
            let mut machine = Machine::new(
                Terms::default(),
                Default::default(),
                InputModel::DEFINED,
                LaneModel::Symbolic,
            );
            let operand = |(position, ty)| {
                if position == poisoned { machine.poison(ty) } else { machine.zero(ty) }.unwrap()
            };
            let operands = Vec::from_iter(case.operands.iter().enumerate().map(operand));
            let operation = Operation {
                op: &case.op,
                flags: case.flags,
                ty: &case.result,
                call: None,
                span: Default::default(),
            };
            assert_eq!(
                machine.execute(&operation, &operands).unwrap().scalars[0].poison,
                Term::TRUE,
                "{case:?}"
            );
        }
    }
}
