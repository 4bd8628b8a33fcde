//! The order of the methods for a query with free widths.

use super::{Budget, Choice, Coverage, Method, Query, WidthAnswer, WidthSpace, choices};
use crate::term::{Model, Terms, WidthAssignment};

pub fn decide(
    terms: &mut Terms,
    query: &Query,
    space: &WidthSpace,
    budget: &Budget,
) -> WidthAnswer {
    let mut dearest = Method::Normalisation;
    for widths in space.tuples(space.required().iter().collect()) {
        if !space.admits(terms, &widths) {
            continue;
        }
        let fixed = query.instantiate(terms, &widths);
        match budget.spend(1).and_then(|()| choices::decide(terms, &fixed, budget)) {
            Ok((None, method)) => dearest = dearest.max(method),
            Ok((Some(model), method)) => {
                return WidthAnswer::Sat(Model { widths, ..model }, method);
            }
            Err(stop) => {
                let level = space.level(&widths);
                return WidthAnswer::Unknown(
                    stop,
                    space.required().iter().filter(|&w| w < level).collect(),
                );
            }
        }
    }
    let coverage = if space.variables.is_empty() {
        Coverage::Fixed
    } else {
        Coverage::Widths(space.required())
    };
    WidthAnswer::Unsat(coverage, dearest)
}

impl Query {
    /// The query at these widths.
    pub fn instantiate(&self, terms: &mut Terms, widths: &WidthAssignment) -> Query {
        let mut roots = vec![self.formula];
        for choice in &self.choices {
            roots.push(choice.var);
            roots.extend(&choice.candidates);
        }
        let images = terms.instantiate(&roots, widths);
        let mut rest = &images[1..];
        let choices = self.choices.iter().map(|choice| {
            let own;
            (own, rest) = rest.split_at(1 + choice.candidates.len());
            Choice { var: own[0], candidates: own[1..].to_vec() }
        });
        Query { formula: images[0], choices: choices.collect() }
    }
}
