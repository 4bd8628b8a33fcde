//! Identities, lemmas and normalisation keep the meaning of a term.

use fastrand::Rng;

use super::encodings::KINDS;
use super::random::{FREE, Generator, Vocabulary, assignments, edgy};
use super::{plenty, seeds};
use crate::ir::{Bits, FloatKind};
use crate::solve::lemmas::{Detail, with_lemmas, with_powers_of_two};
use crate::solve::normalise::{
    Case, SplitOrder, by_shift_amount, lift_selections, peel_differences,
};
use crate::solve::sampling::enumerate;
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{
    Arithmetic, Model, Simplification, Sort, Term, TermOp, Terms, Width, WidthAssignment, term,
};

fn widths_for(seed: u64) -> Vec<Width> {
    match seed % 4 {
        0 => FREE.map(Width::Free).to_vec(),
        1 => vec![Width::Free(FREE[0]), Width::Fixed(1)],
        2 => vec![Width::Fixed(1 + (seed / 4 % 4) as u32), Width::Fixed(2)],
        _ => vec![Width::Fixed([8, 64, 65, 130][(seed / 4 % 4) as usize]), Width::Fixed(5)],
    }
}

#[test]
fn identities_and_instantiation_keep_every_value() {
    for seed in seeds(12_000) {
        let widths = widths_for(seed);
        let sort = if seed % 3 == 0 { Sort::Bool } else { Sort::Bits(widths[0]) };
        let [(plain, original), (mut simple, simplified)] =
            [Simplification::ConstantsOnly, Simplification::Local].map(|level| {
                let mut generator = Generator::new(seed, &widths, Vocabulary::All, level);
                let term = generator.term(sort, 3);
                (generator, term)
            });
        let mut rng = Rng::with_seed(seed);
        for widths in assignments(3).step_by(2) {
            let fixed = simple.terms.instantiate(&[simplified], &widths)[0];
            for _ in 0..3 {
                let model = plain.model(&widths, |width| edgy(&mut rng, width));
                let expected = plain.terms.evaluate(&[original], &model).remove(0);
                assert_eq!(
                    simple.terms.evaluate(&[simplified, fixed], &model),
                    [expected.clone(), expected],
                    "seed {seed}"
                );
            }
        }
    }
}

/// A random term of floats whose constants and variables are drawn from `leaves`.
fn float_term(
    terms: &mut Terms,
    rng: &mut Rng,
    kind: FloatKind,
    leaves: &[Term],
    depth: u32,
) -> Term {
    use crate::term::FloatTermOp::*;
    if depth == 0 || rng.u8(..4) == 0 {
        return leaves[rng.usize(..leaves.len())];
    }
    let args = [(); 3].map(|()| float_term(terms, rng, kind, leaves, depth - 1));
    // The two kinds of 16 bits read one encoding differently.
    let kind = if kind == FloatKind::Half && rng.u8(..8) == 0 { FloatKind::BFloat } else { kind };
    let ops = [
        (Neg, 1),
        (Neg, 1),
        (Abs, 1),
        (NanAs, 2),
        (NanAs, 2),
        (Add, 2),
        (Mul, 2),
        (Div, 2),
        (Fma, 3),
        (Sqrt, 1),
        (Rem, 2),
        (RoundToIntegral(crate::term::Rounding::Up), 1),
        (RoundToIntegral(crate::term::Rounding::NearestEven), 1),
    ];
    match ops.get(rng.usize(..ops.len() + 8)) {
        Some(&(op, count)) => terms.float(op, kind, &args[..count]),
        // In another kind and back, with or without an operation there.
        None if rng.bool() => {
            let others = KINDS.into_iter().filter(|&other| other != kind);
            let other = rng.choice(Vec::from_iter(others)).unwrap();
            let mut there = args.map(|arg| terms.float(Convert(other), kind, &[arg]));
            if rng.u8(..4) == 0 {
                there[1] = terms.float(rng.choice([Neg, Abs]).unwrap(), other, &there[1..2]);
            }
            let result = match ops.get(rng.usize(..ops.len() + 4)) {
                Some(&(op, count)) => terms.float(op, other, &there[..count]),
                None if rng.bool() => there[0],
                None if rng.bool() => {
                    let constant = terms.constant(super::encodings::edgy_float(rng, other));
                    let condition = terms.float(IsNan, kind, &args[2..]);
                    terms.ite(condition, there[0], constant)
                }
                None => {
                    let (op, count) = [(Less, 2), (Equal, 2), (IsNan, 1)][rng.usize(..3)];
                    let condition = terms.float(op, other, &there[..count]);
                    terms.ite(condition, there[1], there[2])
                }
            };
            terms.float(Convert(kind), other, &[result])
        }
        None => {
            let (op, count) = [(Less, 2), (Equal, 2), (IsNan, 1)][rng.usize(..3)];
            let condition = terms.float(op, kind, &args[..count]);
            terms.ite(condition, args[1], args[2])
        }
    }
}

/// The float of an integer that has about as many digits as this kind holds.
fn converted_integer(terms: &mut Terms, rng: &mut Rng, kind: FloatKind, variable: Term) -> Term {
    let low = terms.int_like(variable, (1 << (kind.fraction_bits() + rng.u32(..3))) - 1);
    let integer = match rng.u8(..3) {
        0 => terms.and(variable, low),
        1 => term!(terms, (or variable (not low))),
        _ => terms.extract(variable, 0, kind.fraction_bits() + rng.u32(..4)),
    };
    terms.float(
        crate::term::FloatTermOp::FromInt(rng.choice([Signed, Unsigned]).unwrap()),
        kind,
        &[integer],
    )
}

#[test]
fn float_identities_keep_every_bit() {
    for seed in seeds(12_000) {
        let kind = KINDS[seed as usize % KINDS.len()];
        let width = Width::Fixed(kind.width());
        let [(plain, original), (simple, simplified)] =
            [Simplification::ConstantsOnly, Simplification::Local].map(|level| {
                let (mut generator, mut rng) =
                    (Generator::new(seed, &[width], Vocabulary::All, level), Rng::with_seed(seed));
                let constant =
                    generator.terms.constant(super::encodings::edgy_float(&mut rng, kind));
                let [x, y] = [0, 1].map(|index| generator.variables[index]);
                let leaves = match rng.u8(..3) {
                    0 => [x, y, x]
                        .map(|it| converted_integer(&mut generator.terms, &mut rng, kind, it)),
                    _ => [x, y, constant],
                };
                let term = float_term(&mut generator.terms, &mut rng, kind, &leaves, 3);
                (generator, term)
            });
        let mut rng = Rng::with_seed(!seed);
        for _ in 0..12 {
            let model = plain.model(&WidthAssignment::new(), |width| {
                super::encodings::edgy_float(&mut rng, kind).resize(width)
            });
            assert_eq!(
                simple.terms.evaluate(&[simplified], &model),
                plain.terms.evaluate(&[original], &model),
                "seed {seed}"
            );
        }
    }
}

/// Whether the formula is true for all values, at each of the widths.
fn is_valid(
    terms: &mut Terms,
    formula: Term,
    widths: impl IntoIterator<Item = WidthAssignment>,
) -> bool {
    let negation = terms.not(formula);
    widths.into_iter().all(|widths| {
        enumerate(terms, negation, &widths, 1 << 30, &plenty()).unwrap().unwrap().is_none()
    })
}

#[test]
fn each_lemma_holds_for_all_values_at_widths_up_to_five() {
    use TermOp::*;
    let width = Width::Free(FREE[0]);
    let mut terms = Terms::default();
    let [x, y, n] = ["x", "y", "n"].map(|name| terms.var(name, Sort::Bits(width)));
    let mut subjects =
        vec![terms.width_of(width, width), terms.width_of(Width::Free(FREE[1]), width)];
    for op in [Mul, UDiv, SDiv, URem, SRem] {
        subjects.push(terms.make(op, &[x, y], Sort::Bits(width)));
    }
    subjects.extend(
        [Signed, Unsigned].map(|signedness| terms.overflows(Arithmetic::Mul, signedness, x, y)),
    );
    subjects
        .extend([CountOnes, LeadingZeros, TrailingZeros, Reverse(1)].map(|op| terms.unary(op, x)));
    let mut shifted =
        vec![x, terms.not(x), terms.int(width, 1), terms.int(width, -1), terms.signed_min(width)];
    for (op, other) in [
        (And, y),
        (Or, y),
        (Xor, y),
        (Add, y),
        (Sub, y),
        (Shl, n),
        (LShr, n),
        (AShr, n),
        (Shl, y),
        (LShr, y),
    ] {
        shifted.push(terms.make(op, &[x, other], Sort::Bits(width)));
    }
    for op in [Shl, LShr, AShr] {
        subjects.extend(
            shifted.iter().map(|&value| terms.make(op.clone(), &[value, n], Sort::Bits(width))),
        );
    }
    let one = terms.int(width, 1);
    for less in [0, -1] {
        subjects.push(
            term!(terms, (shl one (add (width_of {Width::Free(FREE[1])} width) (int width less)))),
        );
    }
    for subject in subjects {
        let has_two_widths = crate::solve::space::free_widths(&terms, subject).len() > 1;
        let mentions = terms.apply(crate::term::Symbol(0), &[subject], Sort::Bool);
        let literals = [1, 2, 3, 4, 5].map(|value| terms.int(width, value));
        let context = terms.apply(crate::term::Symbol(1), &literals, Sort::Bool);
        let context = terms.and(mentions, context);
        let is_dear = |terms: &Terms, term| {
            !matches!(
                terms.op(term),
                Var(_) | Apply(_) | Not | And | Or | Xor | Eq | Ite | Add | Sub | Less(_)
            )
        };
        let explained = with_lemmas(&mut terms, context, Detail::Full, &is_dear);
        let lemmas =
            terms.substitute(&[explained], &[(context, Term::TRUE)].into_iter().collect())[0];
        let widths = assignments(5).filter(|widths| has_two_widths || widths[&FREE[1]] == 1);
        let widths: Vec<WidthAssignment> = widths.collect();
        assert!(is_valid(&mut terms, lemmas, widths), "{:?}", terms.node(subject));
    }
}

#[test]
fn each_lemma_on_powers_of_two_holds_for_all_values_at_widths_up_to_seven() {
    use TermOp::*;
    let bits = Sort::Bits(Width::Free(FREE[0]));
    let overflows =
        [Signed, Unsigned].map(|signedness| (Overflows(Arithmetic::Mul, signedness), Sort::Bool));
    for (op, sort) in
        [Mul, UDiv, SDiv, URem, SRem].map(|op| (op, bits)).into_iter().chain(overflows)
    {
        let mut terms = Terms::default();
        let ([x, y], function) = (["x", "y"].map(|name| terms.var(name, bits)), terms.symbol("f"));
        let args = [terms.make(op.clone(), &[x, y], sort), terms.and(x, y)];
        let context = terms.apply(function, &args, Sort::Bool);
        let explained = with_powers_of_two(&mut terms, context);
        let lemmas =
            terms.substitute(&[explained], &[(context, Term::TRUE)].into_iter().collect())[0];
        assert!(
            lemmas != Term::TRUE && is_valid(&mut terms, lemmas, assignments(7).step_by(7)),
            "{op:?}"
        );
    }
}

#[test]
fn lemmas_hold_in_random_formulas() {
    for seed in seeds(300) {
        let mut generator =
            Generator::new(seed, &widths_for(seed), Vocabulary::All, Simplification::Local);
        let formula = generator.formula(3);
        let is_dear = |terms: &Terms, term| {
            !terms.node(term).args.is_empty() || matches!(terms.op(term), TermOp::WidthOf(_))
        };
        let is_dear = |terms: &Terms, term| is_dear(terms, term) && terms.sort(term) != Sort::Bool;
        let flag = generator.terms.var("flag", Sort::Bool);
        let context = generator.terms.or(flag, formula);
        let explained = with_lemmas(&mut generator.terms, context, Detail::Full, &is_dear);
        let mut rng = Rng::with_seed(seed);
        for widths in assignments(7).step_by(3) {
            let model = generator.model(&widths, |width| edgy(&mut rng, width));
            let model = with_flag(&generator.terms, model, flag);
            assert!(generator.terms.holds(explained, &model), "seed {seed}");
        }
    }
}

fn with_flag(terms: &Terms, mut model: Model, flag: Term) -> Model {
    let &TermOp::Var(symbol) = terms.op(flag) else { unreachable!() };
    model.variables.insert(symbol, Bits::from_bool(true));
    model
}

#[test]
fn lifting_peeling_and_splitting_on_amounts_lose_no_model() {
    let mut changed = [0; 3];
    for seed in seeds(3_000).filter(|seed| seed % 4 != 3) {
        let mut generator =
            Generator::new(seed, &widths_for(seed), Vocabulary::All, Simplification::Local);
        let sort = Sort::Bits(widths_for(seed)[0]);
        let [a, b, shared] = [(); 3].map(|()| generator.term(sort, 2));
        let (context, terms) = (generator.term(Sort::Bool, 3), &mut generator.terms);
        let op = [TermOp::Mul, TermOp::Sub, TermOp::Shl, TermOp::Or, TermOp::Xor]
            [seed as usize % 5]
            .clone();
        let (a, b) = (
            terms.make(op.clone(), &[a, shared], sort),
            terms.make(op, &if seed % 3 == 0 { [shared, b] } else { [b, shared] }, sort),
        );
        // Few random equations have a selection at the top, so some get one.
        let a = if seed % 7 == 0 {
            let condition = terms.ult(shared, b);
            terms.ite(condition, a, shared)
        } else {
            a
        };
        let formula = term!(terms, (and context (ne a b)));
        let (lifted, peeled) = (lift_selections(terms, formula), peel_differences(terms, formula));
        let cases = by_shift_amount(terms, formula);
        for (count, is_new) in
            changed.iter_mut().zip([lifted != formula, peeled != formula, cases.is_some()])
        {
            *count += usize::from(is_new);
        }
        let (terms, mut rng) = (&generator.terms, Rng::with_seed(seed));
        for widths in assignments(3) {
            let model = generator.model(&widths, |width| edgy(&mut rng, width));
            let holds = terms.holds(formula, &model);
            assert_eq!(terms.holds(lifted, &model), holds, "seed {seed}");
            assert!(!holds || terms.holds(peeled, &model), "seed {seed}");
            assert!(
                cases
                    .iter()
                    .all(
                        |cases| cases.iter().any(|case| terms.holds(case.formula, &model)) == holds
                    ),
                "seed {seed}"
            );
        }
    }
    assert!(changed.iter().all(|&count| count > 100), "{changed:?}");
}

#[test]
fn the_goals_of_a_formula_have_its_models() {
    let mut refuted = 0;
    for seed in seeds(1_500).filter(|seed| seed % 4 != 3) {
        let mut generator =
            Generator::new(seed, &widths_for(seed), Vocabulary::All, Simplification::Local);
        let formula = generator.formula(3);
        let whole = Case::new(formula).normalised(&mut generator.terms, &plenty()).unwrap();
        let falls = whole
            .falls_to_splitting(
                &mut generator.terms,
                [SplitOrder::Oldest, SplitOrder::MostUsed][seed as usize % 2],
                &plenty(),
                |_, _| Ok(false),
            )
            .unwrap();
        let goals = whole.goals(&mut generator.terms, &plenty()).unwrap();
        refuted += usize::from(goals.is_empty() && formula != Term::FALSE);
        let terms = &generator.terms;
        for widths in assignments(2)
            .chain(assignments(3).skip(7).take(1))
            .filter(|w| seed % 4 != 2 || w[&FREE[0]] == 3)
        {
            for model in generator.models(&widths).step_by(3) {
                let met: Vec<&Case> =
                    goals.iter().filter(|goal| terms.holds(goal.formula, &model)).collect();
                assert!(
                    !terms.holds(formula, &model) || !(met.is_empty() || falls),
                    "seed {seed} loses a model"
                );
                for goal in met {
                    assert!(
                        terms.holds(formula, &goal.complete(terms, model.clone())),
                        "seed {seed} gains a model"
                    );
                }
            }
        }
    }
    assert!(refuted > 20, "{refuted}");
}

#[test]
fn arithmetic_does_not_enter_selections_that_have_no_constant() {
    let mut terms = Terms::default();
    let [mut x, mut y] = ["x", "y"].map(|name| terms.var(name, Sort::bits(32)));
    for _ in 0..16 {
        let swaps = terms.var("swaps", Sort::Bool);
        (x, y) = (terms.ite(swaps, y, x), terms.ite(swaps, x, y));
    }
    let minus_one = terms.constant(Bits::new(32, (-1_f32).to_bits().into()));
    terms.limit(&crate::term::Allowance::of_work(1_000));
    terms.float(crate::term::FloatTermOp::Mul, FloatKind::Float, &[x, minus_one]);
    assert_eq!(terms.check(), Ok(()));
}
