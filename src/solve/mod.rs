//! Decides queries, by cheap methods first. [`passes`] lists the attempts, and [`z3`] is the only
//! way to Z3.

mod automaton;
mod bdd;
mod budget;
mod choices;
mod equality;
mod fixed;
mod floats;
mod general;
mod integers;
mod lemmas;
mod masked;
mod memo;
mod normalise;
mod passes;
mod query;
mod sampling;
mod sat;
mod smt;
mod space;
#[cfg(test)]
mod tests;
mod widths;
mod z3;

pub use budget::*;
pub use query::*;
pub use smt::smt_script;
#[cfg(feature = "z3")]
pub use z3::use_z3_helpers;
pub use z3::z3_version;

use crate::ir::WidthSet;
use crate::term::Terms;

/// Decides a query whose widths are all fixed.
pub fn solve(terms: &mut Terms, query: &Query, budget: &Budget) -> Answer {
    match admit(terms, budget).and_then(|()| choices::decide(terms, query, budget)) {
        Ok((Some(model), method)) => Answer::Sat(model, method),
        Ok((None, method)) => Answer::Unsat(method),
        Err(stop) => Answer::Unknown(stop),
    }
}

/// Decides a query for each assignment of its free widths, and prefers a model at narrow widths.
pub fn solve_widths(
    terms: &mut Terms,
    query: &Query,
    space: &WidthSpace,
    budget: &Budget,
) -> WidthAnswer {
    match admit(terms, budget) {
        Ok(()) => widths::decide(terms, query, space, budget),
        Err(stop) => WidthAnswer::Unknown(stop, WidthSet::default()),
    }
}

/// Refuses a graph that has overrun its allowance. Its encoder may have stopped halfway, so not
/// even a formula that is plainly false says anything about the program.
fn admit(terms: &mut Terms, budget: &Budget) -> Result<(), Stop> {
    terms.check()?;
    terms.limit(budget.allowance());
    Ok(terms.check()?)
}
