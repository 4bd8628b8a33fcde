//! The order of the methods for a formula with fixed widths and no choices.

use super::sampling::{enumerate, sample};
use super::sat::bit_blast;
use super::{Budget, Decision, Method, smt};
use crate::term::{Model, Term, Terms, WidthAssignment};

pub fn decide(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Decision {
    if let Some(holds) = terms.as_bool(formula) {
        return Ok((holds.then(Model::default), Method::Normalisation));
    }
    let widths = WidthAssignment::new();
    if let Some(found) = enumerate(terms, formula, &widths, 300, budget) {
        return Ok((found?, Method::Enumeration));
    }
    if let Some(model) = sample(terms, formula, &widths, seed, 300, budget)? {
        return Ok((Some(model), Method::Sampling));
    }
    if let Some(found) = budget.optional(bit_blast(terms, formula, &budget.capped(300_000)))? {
        return Ok((found, Method::BitBlasting));
    }
    if let Some(model) = sample(terms, formula, &widths, !seed, 20_000, budget)? {
        return Ok((Some(model), Method::Sampling));
    }
    if let Some(found) = enumerate(terms, formula, &widths, 1_000_000, budget) {
        return Ok((found?, Method::Enumeration));
    }
    Ok((smt::decide(terms, formula, &[], budget)?, Method::BitBlasting))
}
