//! The width assignments of a [`WidthSpace`].

use std::collections::BTreeSet;

use super::WidthSpace;
use crate::ir::{TypeVar, WidthSet};
use crate::term::{Model, Overrun, Term, TermOp, Terms, Width, WidthAssignment};

/// Without a list, and without a general proof, widths up to this are covered.
pub const DEFAULT_BOUND: u32 = 64;

impl WidthSpace {
    /// The widths that a proof must cover.
    pub(super) fn required(&self) -> WidthSet {
        self.listed.clone().unwrap_or_else(|| WidthSet::from_ranges([1..=DEFAULT_BOUND]))
    }

    /// The admissible assignments of the listed widths, or of 1-64, by their greatest width.
    /// Admissible ones may be far apart, so an overrun is reported in place of the next.
    pub fn assignments<'a>(
        &'a self,
        terms: &'a Terms,
    ) -> impl Iterator<Item = Result<WidthAssignment, Overrun>> + 'a {
        self.tuples(self.required().iter().collect()).filter_map(|widths| {
            terms.check().map(|()| self.admits(terms, &widths).then_some(widths)).transpose()
        })
    }

    pub(super) fn admits(&self, terms: &Terms, widths: &WidthAssignment) -> bool {
        self.admissible == Term::TRUE
            || terms.holds(self.admissible, &Model { widths: widths.clone(), ..Model::default() })
    }

    /// Every assignment of these increasing widths, admissible or not, by its greatest width.
    pub(super) fn tuples(&self, widths: Vec<u32>) -> impl Iterator<Item = WidthAssignment> + '_ {
        let count = self.variables.len();
        let levels = if count == 0 { 1 } else { widths.len() };
        // `first` is the first variable that takes the greatest width.
        let starts =
            (0..levels).flat_map(move |top| (0..count.max(1)).map(move |first| (top, first)));
        let indices =
            starts.filter(|&(top, first)| top > 0 || first == 0).flat_map(move |(top, first)| {
                let start: Vec<usize> =
                    (0..count).map(|at| if at == first { top } else { 0 }).collect();
                std::iter::successors(Some(start), move |previous| {
                    let has_room = |at: usize| previous[at] + usize::from(at < first) < top;
                    let at = (0..count).find(|&at| has_room(at))?;
                    let mut next = previous.clone();
                    (0..at).filter(|&lower| lower != first).for_each(|lower| next[lower] = 0);
                    next[at] += 1;
                    Some(next)
                })
            });
        indices.map(move |indices| self.assignment(indices.into_iter().map(|index| widths[index])))
    }

    /// The assignment of these widths to the variables, in their order.
    pub(super) fn assignment(&self, widths: impl IntoIterator<Item = u32>) -> WidthAssignment {
        let mut assignment: WidthAssignment = self.variables.iter().copied().zip(widths).collect();
        if let Some((widest, least)) = self.widest {
            assignment.insert(widest, assignment.values().copied().fold(least, u32::max));
        }
        assignment
    }

    /// The formula together with all that is known of its widths, but for the list.
    pub(super) fn constrain(&self, terms: &mut Terms, formula: Term) -> Term {
        let mut formula = terms.and(self.admissible, formula);
        let Some((widest, least)) = self.widest else { return formula };
        if !free_widths(terms, formula).contains(&widest) {
            return formula;
        }
        let mut exceeds_all = Term::TRUE;
        for width in self.variables.iter().map(|&var| Width::Free(var)).chain([Width::Fixed(least)])
        {
            let falls_short = terms.width_less(Width::Free(widest), width);
            let exceeds = terms.width_less(width, Width::Free(widest));
            formula = terms.and_not(formula, falls_short);
            exceeds_all = terms.and(exceeds_all, exceeds);
        }
        terms.and_not(formula, exceeds_all)
    }

    /// The greatest width of a variable.
    pub(super) fn level(&self, widths: &WidthAssignment) -> u32 {
        self.variables.iter().map(|&var| Width::Free(var).under(widths)).max().unwrap_or(1)
    }
}

/// The free widths that a formula depends on.
pub fn free_widths(terms: &Terms, formula: Term) -> BTreeSet<TypeVar> {
    let mut widths = Vec::new();
    for term in terms.cone(&[formula]) {
        widths.push(terms.width(term));
        match *terms.op(term) {
            TermOp::WidthOf(width) | TermOp::WidthMultiple(width, _) => widths.push(width),
            TermOp::WidthLess(a, b) => widths.extend([a, b]),
            _ => {}
        }
    }
    widths
        .into_iter()
        .filter_map(|width| if let Width::Free(var) = width { Some(var) } else { None })
        .collect()
}
