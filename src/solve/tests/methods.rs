//! Each method's verdict against brute force, on formulas with and without a model.

use super::random::{FREE, Generator, Vocabulary, assignments};
use super::{plenty, seeds};
use crate::solve::equality::by_equalities;
use crate::solve::integers::{self, Products};
use crate::solve::sampling::enumerate;
use crate::solve::sat::{bit_blast, by_diagram};
use crate::solve::{
    Answer, Budget, Choice, Coverage, Limit, Method, Query, Stop, WidthAnswer, WidthSpace,
    automaton, general, smt, solve, solve_widths,
};
use crate::term::Simplification::Local;
use crate::term::{Model, Sort, Term, TermOp, Terms, Width, WidthAssignment, term};

fn has_model(terms: &Terms, formula: Term, widths: &WidthAssignment) -> bool {
    enumerate(terms, formula, widths, 1 << 30, &plenty()).unwrap().unwrap().is_some()
}

fn space(count: usize, listed: Option<&str>) -> WidthSpace {
    let listed = listed.map(|list| list.parse().unwrap());
    WidthSpace { variables: FREE[..count].to_vec(), widest: None, admissible: Term::TRUE, listed }
}

fn plain(formula: Term) -> Query {
    Query { formula, choices: Vec::new() }
}

#[test]
fn the_automaton_is_exact_on_linear_formulas() {
    let mut verdicts = [0, 0];
    for seed in seeds(1_000) {
        let widths = [
            Width::Free(FREE[0]),
            if seed % 3 == 0 { Width::Fixed(3) } else { Width::Free(FREE[1]) },
        ];
        let mut generator = Generator::new(seed, &widths, Vocabulary::Linear, Local);
        let formula = generator.formula(3);
        let terms = &mut generator.terms;
        let floors = crate::solve::normalise::Floors::of(terms, formula);
        let is_exact = terms
            .cone(&[formula])
            .into_iter()
            .all(|term| automaton::is_exact(terms, &floors, term));
        let Ok(found) = automaton::search(terms, formula, &plenty().capped(50_000)) else {
            continue;
        };
        verdicts[usize::from(found.is_some())] += usize::from(formula != Term::FALSE);
        match found {
            None => assert!(
                !assignments(4).any(|widths| has_model(terms, formula, &widths)),
                "seed {seed}"
            ),
            Some(widths) if is_exact && widths.values().all(|&width| width <= 6) => {
                assert!(has_model(terms, formula, &widths), "seed {seed}");
            }
            Some(_) => {}
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn what_the_general_methods_rule_out_has_no_model() {
    let mut refuted = 0;
    for seed in seeds(200) {
        let mut generator = Generator::new(seed, &FREE.map(Width::Free), Vocabulary::All, Local);
        let formula = generator.formula(2);
        let progress = general::prove(&mut generator.terms, formula, &plenty()).unwrap();
        if progress.open.is_empty() && formula != Term::FALSE {
            refuted += 1;
            assert!(
                !assignments(4).any(|widths| has_model(&generator.terms, formula, &widths)),
                "seed {seed}"
            );
        }
    }
    assert!(refuted > 10, "{refuted}");
}

#[test]
fn the_integers_keep_each_model() {
    let mut verdicts = [0, 0];
    for seed in seeds(150) {
        let widths = if seed % 2 == 0 { FREE.map(Width::Free) } else { [4, 2].map(Width::Fixed) };
        let vocabulary = if seed % 4 == 1 { Vocabulary::All } else { Vocabulary::Arithmetic };
        let mut generator = Generator::new(seed, &widths, vocabulary, Local);
        let (formula, has_one) = formula_with_one_model(&mut generator, seed);
        match integers::decide(
            &generator.terms,
            formula,
            Products::Lemmas,
            &plenty().capped(200_000),
        ) {
            Ok(None) => {
                verdicts[0] += 1;
                assert!(
                    !assignments(4).any(|widths| has_model(&generator.terms, formula, &widths)),
                    "seed {seed}"
                );
            }
            Ok(Some(_)) | Err(Stop::Steps) => verdicts[1] += usize::from(has_one),
            Err(stop) => panic!("seed {seed}: {stop}"),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 5), "{verdicts:?}");
}

#[test]
fn the_positions_keep_each_model() {
    let mut verdicts = [0, 0];
    for seed in seeds(150) {
        let widths = if seed % 3 > 0 { FREE.map(Width::Free) } else { [4, 2].map(Width::Fixed) };
        let mut generator = Generator::new(seed, &widths, Vocabulary::All, Local);
        let (formula, has_one) = formula_with_one_model(&mut generator, seed);
        match integers::rules_out_by_positions(
            &mut generator.terms,
            formula,
            &plenty().capped(60_000),
        ) {
            Ok(true) => {
                verdicts[0] += 1;
                assert!(
                    !assignments(4).any(|widths| has_model(&generator.terms, formula, &widths)),
                    "seed {seed}"
                );
            }
            Ok(false) | Err(Stop::Steps) => verdicts[1] += usize::from(has_one),
            Err(stop) => panic!("seed {seed}: {stop}"),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 5), "{verdicts:?}");
}

/// A formula with few models is the likeliest to lose them all, so one is singled out, if found.
fn formula_with_one_model(generator: &mut Generator, seed: u64) -> (Term, bool) {
    let formula = generator.formula(3);
    let widths = assignments(4).nth(seed as usize / 2 % 16).unwrap();
    let holds = |model: &Model| generator.terms.holds(formula, model);
    let model = generator.models(&widths).skip(seed as usize * 37 % 16).find(holds);
    model.map_or((formula, false), |model| (pinned(generator, formula, &model), true))
}

/// The formula, with its widths and variables as in the model.
fn pinned(generator: &mut Generator, mut formula: Term, model: &Model) -> Term {
    let terms = &mut generator.terms;
    for (&var, value) in generator.variables.iter().zip(terms.evaluate(&generator.variables, model))
    {
        let width = terms.width(var);
        let constant = match terms.sort(var) {
            Sort::Bool => terms.bool(!value.is_zero()),
            Sort::Bits(width) => terms.int(width, value.to_u64().unwrap().into()),
        };
        let [below, above] = [value.width() - 1, value.width() + 1].map(Width::Fixed);
        if value.width() > 1 {
            formula = term!(terms, (and formula (width_less below width)));
        }
        formula = term!(terms, (and (and formula (eq var constant)) (width_less width above)));
    }
    formula
}

#[test]
fn equalities_keep_each_model() {
    let mut verdicts = [0, 0];
    for seed in seeds(600) {
        let mut generator = Generator::new(seed, &[7, 3].map(Width::Fixed), Vocabulary::All, Local);
        let formula = generator.formula(2 + seed as u32 % 2);
        let ([x, y], terms) =
            ([0, 1].map(|index| generator.variables[index]), &mut generator.terms);
        // The same formula on an equal value is what this method is for.
        let twin = terms.substitute(&[formula], &[(x, y)].into_iter().collect())[0];
        let formula =
            if seed % 3 == 0 { term!(terms, (and (eq x y) (xor formula twin))) } else { formula };
        let weaker = by_equalities(terms, formula);
        let is_ruled_out = bit_blast(terms, weaker, &plenty()).unwrap().is_none();
        verdicts[usize::from(is_ruled_out)] += usize::from(formula != Term::FALSE);
        assert!(
            !is_ruled_out || !has_model(terms, formula, &WidthAssignment::new()),
            "seed {seed}"
        );
    }
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}

#[test]
fn fixed_widths_are_decided_as_by_brute_force() {
    let mut verdicts = [0, 0];
    for seed in seeds(500) {
        let mut generator = Generator::new(seed, &[7, 3].map(Width::Fixed), Vocabulary::All, Local);
        let formula = generator.formula(3);
        let terms = &mut generator.terms;
        let expected = has_model(terms, formula, &WidthAssignment::new());
        verdicts[usize::from(expected)] += 1;
        match solve(terms, &plain(formula), &plenty()) {
            Answer::Sat(model, _) => assert!(terms.holds(formula, &model), "seed {seed}"),
            Answer::Unsat(_) => assert!(!expected, "seed {seed}"),
            Answer::Unknown(stop) => panic!("seed {seed}: {stop}"),
        }
        let found = by_diagram(terms, formula, &plenty()).unwrap();
        assert_eq!(
            found.map(|model| terms.holds(formula, &model)),
            expected.then_some(true),
            "seed {seed}"
        );
        if seed % 20 == 0 {
            let found = smt::decide(terms, formula, &[], &plenty()).unwrap();
            assert_eq!(
                found.is_some_and(|model| terms.holds(formula, &model)),
                expected,
                "seed {seed}"
            );
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn listed_widths_are_decided_as_by_brute_force() {
    for seed in seeds(120) {
        let mut generator = Generator::new(seed, &FREE.map(Width::Free), Vocabulary::All, Local);
        let formula = generator.formula(2);
        let (terms, space) = (&mut generator.terms, space(2, Some("1-5")));
        let narrowest =
            space.assignments(terms).flatten().find(|widths| has_model(terms, formula, widths));
        match solve_widths(terms, &plain(formula), &space, &plenty()) {
            WidthAnswer::Sat(model, _) => {
                assert!(terms.holds(formula, &model), "seed {seed}");
                assert_eq!(
                    Some(space.level(&model.widths)),
                    narrowest.map(|widths| space.level(&widths)),
                    "seed {seed}"
                );
            }
            WidthAnswer::Unsat(coverage, _) => {
                assert_eq!(
                    (coverage, narrowest),
                    (Coverage::Widths("1-5".parse().unwrap()), None),
                    "seed {seed}"
                );
            }
            WidthAnswer::Unknown(stop, _) => panic!("seed {seed}: {stop}"),
        }
    }
}

#[test]
fn choices_are_decided_as_by_brute_force() {
    let mut verdicts = [0, 0];
    for seed in seeds(400) {
        let mut generator = Generator::new(seed, &[3, 2].map(Width::Fixed), Vocabulary::All, Local);
        let formula = generator.term(Sort::Bool, 4);
        // The variables of `models` run fastest first, so each chunk holds all values of the choice.
        let truths: Vec<bool> = generator
            .models(&WidthAssignment::new())
            .map(|model| generator.terms.holds(formula, &model))
            .collect();
        let expected = truths.chunks(8).any(|chunk| chunk.iter().all(|&holds| holds));
        verdicts[usize::from(expected)] += 1;
        let (var, other, terms) =
            (generator.variables[0], generator.variables[1], &mut generator.terms);
        let query = Query { formula, choices: vec![Choice { var, candidates: vec![other] }] };
        match solve(terms, &query, &plenty()) {
            Answer::Sat(mut model, _) => {
                let &TermOp::Var(symbol) = terms.op(var) else { unreachable!() };
                for value in 0..8 {
                    model.variables.insert(symbol, crate::ir::Bits::new(3, value));
                    assert!(terms.holds(formula, &model), "seed {seed}");
                }
            }
            Answer::Unsat(_) => assert!(!expected, "seed {seed}"),
            Answer::Unknown(stop) => panic!("seed {seed}: {stop}"),
        }
        if seed % 20 == 0 {
            assert_eq!(
                smt::decide(terms, formula, &[var], &plenty()).unwrap().is_some(),
                expected,
                "seed {seed}"
            );
        }
    }
    assert!(verdicts.iter().all(|&count| count > 40), "{verdicts:?}");
}

/// Each query has two lanes, which may share a choice and may be alike. All draw on one memo.
#[test]
fn queries_in_parts_and_cases_are_decided_as_by_brute_force() {
    let (budget, mut verdicts) = (plenty(), [0, 0]);
    for seed in seeds(500) {
        let mut generator = Generator::new(seed, &[Width::Fixed(2)], Vocabulary::All, Local);
        let shapes = [(); 2].map(|()| generator.term(Sort::Bool, 3));
        let (old, terms) = (generator.variables.clone(), &mut generator.terms);
        let old = Vec::from_iter(old.into_iter().filter(|&it| terms.sort(it) == Sort::bits(2)));
        let [x, y, a, b] = ["x", "y", "a", "b"].map(|name| terms.var(name, Sort::bits(2)));
        let flag = terms.var("flag", Sort::Bool);
        let lanes =
            [(shapes[0], x, a), (shapes[seed as usize % 2], y, if seed % 3 == 0 { a } else { b })];
        let [first, second] = lanes.map(|(shape, input, choice)| {
            let read = if seed % 5 == 0 { choice } else { terms.ite(flag, choice, input) };
            let lane = terms.substitute(&[shape], &old.iter().copied().zip([read, input].into_iter().cycle()).collect());
            term!(terms, (and {lane[0]} (ne read (add input (int_like input {i128::from(seed % 4 == 0)})))))
        });
        let formula = term!(terms, (and (or flag (ne x y)) (or first second)));
        let mut always = Term::TRUE;
        for value in 0..16 {
            let values = [(a, terms.int_like(a, value)), (b, terms.int_like(b, value / 4))];
            let instance = terms.substitute(&[formula], &values.into_iter().collect())[0];
            always = terms.and(always, instance);
        }
        let expected = has_model(terms, always, &WidthAssignment::new());
        verdicts[usize::from(expected)] += 1;
        let choices = [(a, x), (b, y)]
            .map(|(var, input)| Choice { var, candidates: vec![terms.not(input), input] });
        match solve(terms, &Query { formula, choices: choices.into() }, &budget) {
            Answer::Sat(model, _) => assert!(terms.holds(always, &model), "seed {seed}"),
            Answer::Unsat(_) => assert!(!expected, "seed {seed}"),
            Answer::Unknown(stop) => panic!("seed {seed}: {stop}"),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
}

#[test]
fn unknown_functions_are_functions() {
    let mut terms = Terms::default();
    let ([x, y], function) =
        (["x", "y"].map(|name| terms.var(name, Sort::bits(32))), terms.symbol("f"));
    let [a, b] = [x, y].map(|arg| terms.apply(function, &[arg], Sort::bits(8)));
    let differ = term!(terms, (and (ule x y) (ne a b)));
    assert!(matches!(solve(&mut terms, &plain(differ), &plenty()), Answer::Sat(..)));
    let found = smt::decide(&terms, differ, &[], &plenty()).unwrap();
    assert!(terms.holds(differ, &found.unwrap()));
    let impossible = term!(terms, (and differ (ule y x)));
    assert!(matches!(solve(&mut terms, &plain(impossible), &plenty()), Answer::Unsat(_)));
}

#[test]
fn only_a_proof_without_a_bound_covers_all_widths() {
    let mut terms = Terms::default();
    let width = Width::Free(FREE[0]);
    let [x, y] = ["x", "y"].map(|name| terms.var(name, Sort::Bits(width)));
    let answer = |terms: &mut Terms, formula| {
        solve_widths(terms, &plain(formula), &space(1, None), &plenty())
    };
    let linear = term!(terms, (ult (or x y) (and x y)));
    assert!(matches!(
        answer(&mut terms, linear),
        WidthAnswer::Unsat(Coverage::All, Method::Automaton)
    ));
    // Sums of 99 set bits exist only past the widths that are covered, and those searched by chance.
    let rare = term!(terms, (and (width_less {Width::Fixed(98)} width) (eq_int (unary {TermOp::CountOnes} x) 99)));
    let WidthAnswer::Sat(model, _) = answer(&mut terms, rare) else { panic!() };
    assert!(model.widths[&FREE[0]] >= 99 && terms.holds(rare, &model));
    let remote = term!(terms, (and (width_multiple width 1009) (ult x y)));
    let WidthAnswer::Unsat(coverage, _) = answer(&mut terms, remote) else { panic!() };
    assert_eq!(coverage, Coverage::Widths("1-64".parse().unwrap()));
}

#[test]
fn a_limit_of_steps_stops_a_hard_query_at_the_same_point() {
    let run = || {
        let mut terms = Terms::default();
        let [x, y] = ["x", "y"].map(|name| {
            let factor = terms.var(name, Sort::bits(60));
            terms.resize(crate::term::Signedness::Unsigned, factor, Width::Fixed(120))
        });
        // No two numbers of 60 bits have this prime as their product.
        let formula = term!(terms, (eq_int (mul x y) {(1 << 107) - 1}));
        let budget = Budget::new(Limit::Steps(150_000));
        assert!(matches!(
            solve(&mut terms, &plain(formula), &budget),
            Answer::Unknown(Stop::Steps)
        ));
        budget.spent()
    };
    assert_eq!(run(), run());
}

#[test]
fn a_deep_formula_does_not_overflow_the_stack() {
    let mut terms = Terms::default();
    let [x, y] = ["x", "y"].map(|name| terms.var(name, Sort::Bits(Width::Free(FREE[0]))));
    let deep = (0..10_000)
        .fold(x, |value, _| term!(terms, (ite (ult value y) (udiv value y) (xor (add value y) x))));
    let formula = term!(terms, (ult (or deep y) y));
    let answer = solve_widths(
        &mut terms,
        &plain(formula),
        &space(1, None),
        &Budget::new(Limit::Steps(1_000_000)),
    );
    assert!(!matches!(answer, WidthAnswer::Sat(..)));
}

#[test]
fn assignments_come_narrow_first_and_once_each() {
    let mut space = space(2, Some("1-2,9"));
    space.widest = Some((crate::ir::TypeVar(2), 4));
    let mut terms = Terms::default();
    space.admissible =
        term!(terms, (not (width_less {Width::Free(FREE[1])} {Width::Free(FREE[0])})));
    let all: Vec<Vec<u32>> =
        space.assignments(&terms).map(|widths| widths.unwrap().into_values().collect()).collect();
    assert_eq!(all, [[1, 1, 4], [2, 2, 4], [1, 2, 4], [9, 9, 9], [1, 9, 9], [2, 9, 9]]);
}
