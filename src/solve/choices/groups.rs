//! Which terms are tied together by the variables that they share.

use rustc_hash::FxHashMap;

use crate::solve::{Budget, Stop};
use crate::term::{Term, Terms};

/// For each member, one that is nearer to the leader of its group.
#[derive(Default)]
pub struct Groups(FxHashMap<Term, Term>);

impl Groups {
    /// Each term under the roots is in a group with all the links that it contains.
    pub fn of(
        terms: &Terms,
        roots: &[Term],
        is_link: impl Fn(Term) -> bool,
        budget: &Budget,
    ) -> Result<Groups, Stop> {
        let (mut groups, cone) = (Groups::default(), terms.cone(roots));
        budget.spend(cone.len() / 8)?;
        for term in cone {
            if is_link(term) {
                groups.join(term, term);
            }
            for &arg in &terms.node(term).args {
                if groups.0.contains_key(&arg) {
                    groups.join(term, arg);
                }
            }
        }
        Ok(groups)
    }

    /// The leader of the term's group, if it is in one.
    pub fn find(&mut self, mut term: Term) -> Option<Term> {
        loop {
            let parent = *self.0.get(&term)?;
            if parent == term {
                return Some(term);
            }
            self.0.insert(term, self.0[&parent]);
            term = parent;
        }
    }

    pub fn join(&mut self, a: Term, b: Term) {
        let [a, b] = [a, b].map(|term| self.find(term).unwrap_or(term));
        self.0.extend([(a, a.min(b)), (b, a.min(b))]);
    }
}
