//! The order of the methods for a formula with fixed widths and no choices.
//!
//! Each number is the most steps that an attempt may take.

use super::integers::Products;
use super::lemmas::{Detail, abstracted};
use super::normalise::Case;
use super::sampling::{enumerate, sample};
use super::sat::bit_blast;
use super::{Budget, Decision, Method, Search, Stop, floats, integers, smt};
use crate::term::{Arithmetic, Model, Term, TermOp, Terms, WidthAssignment};

/// An attempt's decision, if it came to one.
type Attempt = Result<Option<(Option<Model>, Method)>, Stop>;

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
pub fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    use TermOp::*;
    let node = terms.node(term);
    matches!(node.op, Mul | UDiv | SDiv | URem | SRem | Overflows(Arithmetic::Mul, _))
        && terms.fixed_width(node.args[0]).is_none_or(|width| width > 4)
}

pub fn decide(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Decision {
    attempt!(trivial(terms, formula, budget));
    attempt!(sampled(terms, formula, seed, 100, budget));
    let mut whole = Case::new(formula).normalised(terms, budget)?;
    let lowered = floats::lower(terms, whole.formula, budget)?;
    if lowered != whole.formula {
        // The samples know the special values of a float only while it is one.
        attempt!(sampled(terms, formula, seed, 3_000, budget));
        whole.formula = lowered;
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
    let weaker = abstracted(terms, formula, Detail::Full, is_nonlinear);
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

fn quick(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Attempt {
    attempt!(trivial(terms, formula, budget));
    attempt!(sampled(terms, formula, seed, 300, budget));
    attempt!(enumerated(terms, formula, 3_000, budget));
    attempt!(by_lemmas(terms, formula, 10_000, budget));
    blasted(terms, formula, 20_000, budget)
}

fn light(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Attempt {
    attempt!(trivial(terms, formula, budget));
    attempt!(sampled(terms, formula, seed, 3_000, budget));
    let splitting =
        Case::new(formula).falls_to_splitting(terms, &budget.capped(20_000), |_, _| Ok(false));
    if budget.optional(splitting)? == Some(true) {
        return Ok(Some((None, Method::Normalisation)));
    }
    attempt!(enumerated(terms, formula, 50_000, budget));
    attempt!(by_lemmas(terms, formula, 50_000, budget));
    attempt!(by_integers(terms, formula, Products::Lemmas, 400_000, budget));
    blasted(terms, formula, 50_000, budget)
}

fn heavy(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Attempt {
    attempt!(sampled(terms, formula, seed, 30_000, budget));
    attempt!(enumerated(terms, formula, 1_000_000, budget));
    attempt!(by_integers(terms, formula, Products::Exact, 100_000, budget));
    blasted(terms, formula, 2_000_000, budget)
}

fn last_resort(terms: &mut Terms, formula: Term, _: u64, budget: &Budget) -> Attempt {
    attempt!(enumerated(terms, formula, 5_000_000, budget));
    Ok(Some((smt::decide(terms, formula, &[], budget)?, Method::BitBlasting)))
}
