//! Products and quotients as arithmetic on integers, where the width hardly matters.

mod encode;
mod sum;
mod system;

use self::encode::Encoder;
use super::{Budget, Search, Stop, smt};
use crate::ir::Bits;
use crate::term::{Arithmetic, Term, TermOp, Terms, WidthAssignment};

const MAX_TERMS: usize = 1500;
/// Wider numbers make the linear solver slow.
const MAX_WIDTH: u32 = 512;

/// What Z3 is told about the product of two unknowns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Products {
    /// Linear lemmas.
    Lemmas,
    /// That it is their product. Versions of Z3 differ much in what they make of it.
    Exact,
}

fn is_suited(terms: &Terms, cone: &[Term]) -> bool {
    use TermOp::*;
    let multiplies = |&term: &Term| {
        matches!(terms.op(term), Mul | UDiv | SDiv | URem | SRem | Overflows(Arithmetic::Mul, _))
    };
    cone.len() <= MAX_TERMS
        && cone.iter().any(multiplies)
        && cone.iter().all(|&term| terms.fixed_width(term).is_none_or(|width| width <= MAX_WIDTH))
}

/// Stops as out of steps where the integers have a solution that is no model. With free widths
/// it finds no model.
pub fn decide(terms: &Terms, formula: Term, products: Products, budget: &Budget) -> Search {
    let cone = terms.cone(&[formula]);
    if !is_suited(terms, &cone) {
        return Err(Stop::Steps);
    }
    let encoder = Encoder::new(terms, formula);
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
        if problem == last {
            break;
        }
        let wanted = if is_fixed { &expressions[..] } else { &[] };
        let Some(values) = smt::ask(
            &problem,
            "(check-sat-using (then simplify propagate-values solve-eqs smt))",
            wanted,
            budget,
        )?
        else {
            return Ok(None);
        };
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
