//! Decides queries, by cheap methods first. This is the only module that names Z3.

mod query;

pub use query::*;

use crate::term::Terms;

/// Decides a query whose widths are all fixed.
pub fn solve(terms: &mut Terms, query: &Query, budget: &Budget) -> Answer {
    unimplemented!("{terms:?} {query:?} {budget:?}")
}

/// Decides a query for each assignment of its free widths, and prefers a model at narrow widths.
pub fn solve_widths(
    terms: &mut Terms,
    query: &Query,
    space: &WidthSpace,
    budget: &Budget,
) -> WidthAnswer {
    unimplemented!("{terms:?} {query:?} {space:?} {budget:?}")
}
