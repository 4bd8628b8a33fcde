//! The order of the methods for a formula with fixed widths and no choices.
//!
//! Each number is the most steps that an attempt may take.

use super::equality::by_equalities;
use super::floats::Magnitudes;
use super::integers::Products;
use super::lemmas::{Detail, abstracted, is_product, with_powers_of_two};
use super::normalise::{Case, by_shift_amount, lift_selections, peel_differences};
use super::sampling::{enumerate, sample};
use super::sat::bit_blast;
use super::{Attempt, Budget, Decision, Method, Search, Stop, floats, integers, smt};
use crate::term::{Model, Term, TermOp, Terms, WidthAssignment};

const NO_WIDTHS: &WidthAssignment = &WidthAssignment::new();

/// Returns from the function if the attempt decides the formula.
macro_rules! attempt {
    ($attempt:expr) => {
        if let Some(decision) = $attempt? {
            return Ok(decision.into());
        }
    };
}

/// Whether the term's circuit is one that SAT solvers do badly on.
fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    let node = terms.node(term);
    is_product(&node.op) && terms.fixed_width(node.args[0]).is_none_or(|width| width > 4)
}

pub fn decide(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Decision {
    attempt!(trivial(terms, formula, budget));
    attempt!(sampled(terms, formula, seed, 100, budget));
    let mut whole = Case::new(formula).normalised(terms, budget)?;
    if terms
        .cone(&[whole.formula])
        .into_iter()
        .any(|term| matches!(terms.op(term), TermOp::Float(..)))
    {
        // The samples know the special values of a float only while it is one.
        attempt!(sampled(terms, formula, seed, 1_500, budget));
        let weaker = floats::lower(terms, whole.formula, Magnitudes::Abstract, budget)?;
        let weaker = lift_selections(terms, weaker);
        match blasted(terms, weaker, 200_000, budget)? {
            Some((None, _)) => return Ok((None, Method::Lemmas)),
            Some((Some(model), _)) if terms.holds(whole.formula, &model) => {
                return Ok((Some(whole.complete(terms, model)), Method::Lemmas));
            }
            _ => {}
        }
        attempt!(sampled(terms, formula, seed, 10_000, budget));
        attempt!(enumerated(terms, formula, 300_000, budget));
        whole.formula = floats::lower(terms, whole.formula, Magnitudes::Exact, budget)?;
        whole = whole.normalised(terms, budget)?;
    }
    let completed = |terms: &Terms, case: &Case, (model, method): (Option<Model>, Method)| {
        (model.map(|model| case.complete(terms, model)), method)
    };
    if let Some(decision) = quick(terms, whole.formula, seed, budget)? {
        return Ok(completed(terms, &whole, decision));
    }
    let mut dearest = Method::Normalisation;
    let mut open = whole.goals(terms, budget)?;
    // All goals get each stage before any gets the next, as one model settles them all.
    for stage in [light, heavy, last_resort] {
        let mut still_open = Vec::new();
        for goal in open {
            match stage(terms, goal.formula, seed, budget)? {
                Some((None, method)) => dearest = dearest.max(method),
                Some(decision) => return Ok(completed(terms, &goal, decision)),
                None => still_open.push(goal),
            }
        }
        open = still_open;
    }
    Ok((None, dearest))
}

fn named(method: Method, search: Search, budget: &Budget) -> Attempt {
    Ok(budget.optional(search)?.map(|found| (found, method)))
}

fn trivial(terms: &Terms, formula: Term, budget: &Budget) -> Attempt {
    match terms.as_bool(formula) {
        Some(holds) => Ok(Some((holds.then(Model::default), Method::Normalisation))),
        None => enumerated(terms, formula, 200, budget),
    }
}

fn enumerated(terms: &Terms, formula: Term, steps: usize, budget: &Budget) -> Attempt {
    let found = enumerate(terms, formula, NO_WIDTHS, steps, budget).transpose()?;
    Ok(found.map(|found| (found, Method::Enumeration)))
}

fn sampled(terms: &Terms, formula: Term, seed: u64, steps: usize, budget: &Budget) -> Attempt {
    let found = sample(terms, formula, NO_WIDTHS, seed << 20 ^ steps as u64, steps, budget)?;
    Ok(found.map(|model| (Some(model), Method::Sampling)))
}

fn blasted(terms: &mut Terms, formula: Term, steps: u64, budget: &Budget) -> Attempt {
    named(Method::BitBlasting, bit_blast(terms, formula, &budget.capped(steps)), budget)
}

/// Bit-blasts with lemmas in place of products and quotients.
fn by_lemmas(terms: &mut Terms, formula: Term, steps: u64, budget: &Budget) -> Attempt {
    if !terms.cone(&[formula]).into_iter().any(|term| is_nonlinear(terms, term)) {
        return Ok(None);
    }
    let explained = with_powers_of_two(terms, formula);
    let weaker = abstracted(terms, explained, Detail::Full, is_nonlinear);
    Ok(match blasted(terms, weaker, steps, budget)? {
        Some((None, _)) => Some((None, Method::Lemmas)),
        Some((Some(model), _)) if terms.holds(formula, &model) => {
            Some((Some(model), Method::Lemmas))
        }
        _ => None,
    })
}

fn by_integers(
    terms: &mut Terms,
    formula: Term,
    products: Products,
    steps: u64,
    budget: &Budget,
) -> Attempt {
    let found = integers::decide(terms, formula, products, &budget.share(0.5).capped(steps));
    named(Method::Integers, found, budget)
}

/// Bit-blasts for each value of up to `count` shift amounts, where a shift is only wiring.
fn each_shift_amount(terms: &mut Terms, formula: Term, count: u32, budget: &Budget) -> Search {
    let cases = by_shift_amount(terms, formula).ok_or(Stop::Steps)?;
    for case in cases {
        let case = case.normalised(terms, budget)?;
        let found = match budget.optional(bit_blast(
            terms,
            case.formula,
            &budget.capped(if count > 1 { 2_000 } else { 20_000 }),
        ))? {
            Some(found) => found,
            None if count > 1 => each_shift_amount(terms, case.formula, count - 1, budget)?,
            None => return Err(Stop::Steps),
        };
        if let Some(model) = found {
            return Ok(Some(case.complete(terms, model)));
        }
    }
    Ok(None)
}

fn quick(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Attempt {
    attempt!(trivial(terms, formula, budget));
    attempt!(sampled(terms, formula, seed, 300, budget));
    attempt!(enumerated(terms, formula, 3_000, budget));
    // A large formula is mostly easy, but takes time to be turned into clauses.
    let cone = terms.cone(&[formula]);
    let steps = 8_000 + 100 * cone.len() as u64;
    if cone.len() > 40 {
        let weaker = by_equalities(terms, formula);
        if let Some((None, _)) = blasted(terms, weaker, steps / 2, budget)? {
            return Ok(Some((None, Method::Equalities)));
        }
    }
    attempt!(by_lemmas(terms, formula, steps, budget));
    let is_linear = !cone.into_iter().any(|term| is_nonlinear(terms, term));
    blasted(terms, formula, if is_linear { 2 * steps } else { steps }, budget)
}

fn light(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Attempt {
    attempt!(quick(terms, formula, seed + 1, budget));
    attempt!(sampled(terms, formula, seed, 2_000, budget));
    let splitting =
        Case::new(formula).falls_to_splitting(terms, &budget.capped(20_000), |_, _| Ok(false));
    if budget.optional(splitting)? == Some(true) {
        return Ok(Some((None, Method::Normalisation)));
    }
    attempt!(enumerated(terms, formula, 100_000, budget));
    let peeled = peel_differences(terms, formula);
    if peeled != formula
        && let Some((None, method)) = light(terms, peeled, seed, budget)?
    {
        return Ok(Some((None, method)));
    }
    let positions =
        integers::refutes_by_positions(terms, formula, &budget.share(0.5).capped(200_000));
    if budget.optional(positions)? == Some(true) {
        return Ok(Some((None, Method::Positions)));
    }
    attempt!(by_integers(terms, formula, Products::Lemmas, 500_000, budget));
    let lifted = lift_selections(terms, formula);
    blasted(terms, lifted, 100_000, budget)
}

fn heavy(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Attempt {
    attempt!(sampled(terms, formula, seed, 30_000, budget));
    attempt!(by_lemmas(terms, formula, 300_000, budget));
    attempt!(enumerated(terms, formula, 1_000_000, budget));
    let each_amount = each_shift_amount(terms, formula, 2, &budget.capped(1_000_000));
    attempt!(named(Method::BitBlasting, each_amount, budget));
    attempt!(by_integers(terms, formula, Products::Exact, 100_000, budget));
    blasted(terms, formula, 2_000_000, budget)
}

fn last_resort(terms: &mut Terms, formula: Term, _: u64, budget: &Budget) -> Attempt {
    attempt!(enumerated(terms, formula, 5_000_000, budget));
    Ok(Some((smt::decide(terms, formula, &[], budget)?, Method::BitBlasting)))
}
