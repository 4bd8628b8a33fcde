//! Products and quotients as arithmetic on integers, where the width hardly matters.

mod encode;
pub(super) mod linear;
mod mixed;
mod positions;
mod sum;
mod system;

use num_bigint::BigInt;

use self::encode::Encoder;
pub use self::mixed::rules_out as rules_out_mixed;
use self::positions::Positions;
use super::lemmas::{is_product, with_powers_of_two};
use super::{Budget, Search, Stop, passes, smt};
use crate::ir::Bits;
use crate::term::{Term, TermOp, Terms, WidthAssignment};

const TACTICS: &[&str] = &["simplify", "propagate-values", "solve-eqs", "smt"];
/// Z3 takes long over more, and seldom succeeds.
const MAX_PROBLEM_BYTES: usize = 70_000;
const MAX_TERMS: usize = 600;
const MAX_POSITIONAL_TERMS: usize = 200;
/// Wider numbers make the linear solver slow.
const MAX_WIDTH: u32 = 512;

/// What the solver is told about the product of two unknowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Products {
    /// Linear lemmas.
    Lemmas,
    /// That it is their product. Versions of Z3 differ much in what they make of it.
    Exact,
}

/// The values of the constants `wanted` in a solution of the problem, or none if it has no solution.
fn ask(problem: &str, wanted: &[String], budget: &Budget) -> Result<Option<Vec<BigInt>>, Stop> {
    let own = linear::solve(problem, wanted, &budget.capped(passes::LINEAR_BEFORE_Z3));
    budget.optional(own)?.map_or_else(|| smt::ask(problem, TACTICS, wanted, budget), Ok)
}

fn is_suited(terms: &Terms, cone: &[Term]) -> bool {
    cone.len() <= MAX_TERMS
        && cone.iter().any(|&term| is_product(terms.op(term)))
        && cone.iter().all(|&term| terms.fixed_width(term).is_none_or(|width| width <= MAX_WIDTH))
}

/// Stops as out of steps where the integers have a solution that is no model. With free widths
/// it finds no model.
pub fn decide(terms: &Terms, formula: Term, products: Products, budget: &Budget) -> Search {
    let cone = terms.cone(&[formula]);
    if !is_suited(terms, &cone) {
        return Err(Stop::Steps);
    }
    let encoder = Encoder::new(terms, formula, true);
    let is_variable = |&term: &Term| matches!(terms.op(term), TermOp::Var(_));
    let (variables, expressions): (Vec<Term>, Vec<String>) = cone
        .iter()
        .copied()
        .filter(is_variable)
        .filter_map(|var| Some((var, encoder.variable(var)?)))
        .unzip();
    let is_fixed = super::space::free_widths(terms, formula).is_empty();
    let mut last = String::new();
    for round in 0..3 {
        let problem = match products {
            Products::Lemmas => encoder.system.linearised(round),
            Products::Exact if encoder.system.is_linear() => break,
            Products::Exact => encoder.system.exact(),
        };
        if problem == last || problem.len() > 2 * MAX_PROBLEM_BYTES {
            break;
        }
        let wanted = if is_fixed { &expressions[..] } else { &[] };
        let values = match products {
            Products::Lemmas => ask(&problem, wanted, budget)?,
            Products::Exact => smt::ask(&problem, TACTICS, wanted, budget)?,
        };
        let Some(values) = values else { return Ok(None) };
        if is_fixed {
            let model = terms.model_from(formula, &WidthAssignment::new(), |term| {
                let value =
                    variables.binary_search(&term).map(|at| values[at].clone()).unwrap_or_default();
                Bits::from_signed(terms.fixed_width(term).unwrap_or(1), &value)
            });
            if terms.holds(formula, &model) {
                return Ok(Some(model));
            }
        }
        last = problem;
    }
    Err(Stop::Steps)
}

/// Whether the formula has a shift by an unknown amount, a count of zeros, or a product and a
/// test for a power of two.
pub fn is_positional(terms: &Terms, formula: Term) -> bool {
    use TermOp::*;
    let is_one_less = |less: Term, value: Term| {
        terms
            .operands(less, Add)
            .is_some_and(|[base, step]| base == value && terms.is_int(step, -1))
    };
    let cone = terms.cone(&[formula]);
    cone.len() <= MAX_POSITIONAL_TERMS
        && cone.iter().all(|&term| terms.fixed_width(term).is_none_or(|width| width <= MAX_WIDTH))
        && cone.iter().any(|&term| match (terms.op(term), &terms.node(term).args[..]) {
            (Shl | LShr | AShr, &[_, amount]) => terms.as_bits(amount).is_none(),
            (And, &[a, b]) => {
                is_one_less(b, a) && cone.iter().any(|&term| is_product(terms.op(term)))
            }
            (op, _) => matches!(op, LeadingZeros | TrailingZeros),
        })
}

/// Whether reasoning about the positions of bits shows that the formula has no model.
pub fn rules_out_by_positions(
    terms: &mut Terms,
    formula: Term,
    budget: &Budget,
) -> Result<bool, Stop> {
    if !is_positional(terms, formula) {
        return Ok(false);
    }
    let formula = with_powers_of_two(terms, formula);
    for follows_carries in [false, true] {
        let mut positions = Positions::new(terms, formula, follows_carries);
        for round in 0..3 {
            if !positions.instantiate() && round > 0 {
                break;
            }
            let problem = positions.numbers.system.exact();
            if problem.len() > MAX_PROBLEM_BYTES {
                break;
            }
            if ask(&problem, &[], budget)?.is_none() {
                return Ok(true);
            }
        }
        if !positions.lacks_carries {
            break;
        }
    }
    Ok(false)
}
