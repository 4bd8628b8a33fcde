//! The solver for linear arithmetic against Z3, and the circuits with numbers against the evaluator.

use fastrand::Rng;

use super::random::{Generator, Vocabulary, edgy};
use super::{plenty, seeds};
use crate::solve::integers::{linear, rules_out_mixed};
use crate::solve::{Stop, smt};
use crate::term::Simplification::Local;
use crate::term::{Sort, Term, Width, WidthAssignment, term};

const DECLARATIONS: &str = "(declare-const x0 Int)(declare-const x1 Int)(declare-const x2 Int)
    (declare-const c Bool)(declare-fun f (Int) Bool)";

fn number(rng: &mut Rng, depth: u32) -> String {
    match rng.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => rng.u8(..9).to_string(),
        1 | 2 => format!("x{}", rng.u8(..3)),
        3 => format!("(- {})", number(rng, depth - 1)),
        4 | 5 => format!("(* {} {})", rng.u8(..5), number(rng, depth - 1)),
        6 => format!("(ite {} {} x0)", truth(rng, depth - 1), number(rng, depth - 1)),
        kind => {
            let [a, b] = [(); 2].map(|()| number(rng, depth - 1));
            format!("({} {a} {b})", if kind == 7 { '+' } else { '-' })
        }
    }
}

fn truth(rng: &mut Rng, depth: u32) -> String {
    let (function, operands) = match rng.u8(..if depth == 0 { 7 } else { 12 }) {
        0 => return "c".into(),
        1 => ("f", vec![number(rng, 1)]),
        kind @ 2..7 => {
            let operands = (0..2 + rng.u8(..4) / 3).map(|_| number(rng, depth)).collect();
            (["=", "<", "<=", ">", ">="][usize::from(kind - 2)], operands)
        }
        _ => {
            let all =
                [("not", 1), ("=>", 2), ("=", 2), ("ite", 3), ("and", 2), ("or", 3), ("xor", 3)];
            let (function, count) = all[rng.usize(..all.len())];
            (function, (0..count).map(|_| truth(rng, depth - 1)).collect())
        }
    };
    format!("({function} {})", operands.join(" "))
}

#[test]
fn linear_problems_are_decided_as_by_z3() {
    let (mut verdicts, wanted) = ([0, 0], ["x0", "x1", "x2"].map(String::from));
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let assertions = (0..rng.u8(2..7)).map(|_| format!("(assert {})", truth(&mut rng, 2)));
        let mut problem = DECLARATIONS.to_string() + &String::from_iter(assertions);
        let Ok(found) = linear::solve(&problem, &wanted, &plenty()) else { continue };
        for (name, value) in wanted.iter().zip(found.iter().flatten()) {
            let sign = if value.sign() == num_bigint::Sign::Minus { '-' } else { '+' };
            problem += &format!("(assert (= {name} ({sign} 0 {})))", value.magnitude());
        }
        let expected = smt::ask(&problem, &["smt"], &[], &plenty()).unwrap();
        assert_eq!(found.is_some(), expected.is_some(), "seed {seed}: {problem}");
        verdicts[usize::from(found.is_some())] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 60), "{verdicts:?}");
}

#[test]
fn what_is_not_linear_or_does_not_fit_is_left_open() {
    let huge = 1_u128 << 126;
    for claim in [
        "(= (* x0 x1) 7)".to_string(),
        format!("(= x0 {huge}{huge})"),
        format!("(= x0 (* {huge} (* 4 x1)))"),
        format!("(and (= x0 (* {huge} x1)) (= x1 (* {huge} x2)) (> x2 0))"),
    ] {
        let problem = format!("{DECLARATIONS}(assert {claim})");
        assert_eq!(linear::solve(&problem, &[], &plenty()), Err(Stop::Steps), "{claim}");
    }
}

/// With its variables pinned, a formula or its negation has a model, and the other has none.
#[test]
fn circuits_with_numbers_keep_each_model() {
    let mut ruled_out = 0;
    for seed in seeds(1_500) {
        let widths = [[64, 8], [20, 3], [64, 80], [32, 64], [18, 12]][seed as usize % 5];
        let vocabulary = if seed % 2 == 0 { Vocabulary::Linear } else { Vocabulary::All };
        let mut generator = Generator::new(seed, &widths.map(Width::Fixed), vocabulary, Local);
        let (formula, mut rng) = (generator.term(Sort::Bool, 4), Rng::with_seed(seed));
        let model = generator.model(&WidthAssignment::new(), |width| edgy(&mut rng, width));
        let (variables, terms) = (&generator.variables, &mut generator.terms);
        let mut pins = Term::TRUE;
        for (&var, value) in variables.iter().zip(terms.evaluate(variables, &model)) {
            let value = terms.value(terms.sort(var), value);
            pins = term!(terms, (and pins (eq var value)));
        }
        let truth = terms.bool(terms.holds(formula, &model));
        let [with_model, without] = [
            term!(terms, (and pins (eq formula truth))),
            term!(terms, (and pins (xor formula truth))),
        ];
        let mut rules_out = |it| rules_out_mixed(terms, it, &plenty().capped(50_000)) == Ok(true);
        assert!(!rules_out(with_model), "seed {seed}");
        ruled_out += usize::from(rules_out(without));
    }
    assert!(ruled_out > 150, "{ruled_out}");
}

#[test]
fn loads_from_equal_offsets_are_equal_whatever_the_block_above_them() {
    let mut terms = crate::term::Terms::default();
    let [x, y] = ["x", "y"].map(|name| terms.var(name, Sort::bits(64)));
    let [first, second] = ["p", "q"].map(|name| terms.var(name, Sort::bits(16)));
    let memory = terms.symbol("memory");
    let [a, b] = [(first, x), (second, y)].map(|(block, offset)| {
        let pointer = terms.concat(block, offset);
        terms.apply(memory, &[pointer], Sort::bits(80))
    });
    let differ = term!(terms, (and (and (ule x y) (ule y x)) (ne a b)));
    let in_one_block = term!(terms, (and differ (eq first second)));
    assert_eq!(rules_out_mixed(&mut terms, differ, &plenty()), Ok(false));
    assert_eq!(rules_out_mixed(&mut terms, in_one_block, &plenty()), Ok(true));
}
