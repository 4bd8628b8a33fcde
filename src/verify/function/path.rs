//! Path conditions, kept as lists so that paths which part and meet again leave no trace.

use crate::term::{Term, Terms};

#[derive(Clone, Debug, Default)]
pub(super) struct Path {
    /// Each condition, and the conjunction of it with all before it.
    steps: Vec<(Term, Term)>,
}

impl Path {
    pub fn condition(&self) -> Term {
        self.steps.last().map_or(Term::TRUE, |&(_, all)| all)
    }

    pub fn and(&self, terms: &mut Terms, condition: Term) -> Path {
        let mut path = self.clone();
        let all = terms.and(self.condition(), condition);
        if all != self.condition() {
            path.steps.push((condition, all));
        }
        path
    }

    /// The path, narrowed to a condition that implies it.
    pub fn narrowed(mut self, all: Term) -> Path {
        if all != self.condition() {
            self.steps.push((all, all));
        }
        self
    }

    /// The path on which one of several exclusive paths is taken, and on it, when each of them is.
    pub fn merge(terms: &mut Terms, paths: &[&Path]) -> (Path, Vec<Term>) {
        let Some(first) = paths.first() else {
            return (Path { steps: vec![(Term::FALSE, Term::FALSE)] }, Vec::new());
        };
        let shared =
            |path: &&Path| path.steps.iter().zip(&first.steps).take_while(|(a, b)| a == b).count();
        let depth = paths.iter().map(shared).min().unwrap_or(0);
        let rests: Vec<&[(Term, Term)]> = paths.iter().map(|path| &path.steps[depth..]).collect();
        let selectors =
            rests.iter().map(|rest| terms.all(rest.iter().map(|step| step.0))).collect();
        let any = either(terms, &rests);
        (Path { steps: first.steps[..depth].to_vec() }.and(terms, any), selectors)
    }
}

/// The disjunction of conjunctions, with what they begin with factored out.
fn either(terms: &mut Terms, rests: &[&[(Term, Term)]]) -> Term {
    if let [only] = rests {
        return terms.all(only.iter().map(|step| step.0));
    }
    let mut groups: indexmap::IndexMap<Term, Vec<&[(Term, Term)]>> = Default::default();
    for rest in rests {
        let Some((head, tail)) = rest.split_first() else { return Term::TRUE };
        groups.entry(head.0).or_default().push(tail);
    }
    let mut any = Term::FALSE;
    for (head, tails) in groups {
        let tail = either(terms, &tails);
        let taken = terms.and(head, tail);
        any = terms.or(any, taken);
    }
    any
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Sort;

    #[test]
    fn nested_branches_that_all_meet_leave_the_outer_path() {
        let mut terms = Terms::default();
        let [outer, a, b] = ["outer", "a", "b"].map(|name| terms.var(name, Sort::Bool));
        let [not_a, not_b] = [a, b].map(|condition| terms.not(condition));
        let start = Path::default().and(&mut terms, outer);
        let (left, right) = (start.and(&mut terms, a), start.and(&mut terms, not_a));
        let (first, second) = (left.and(&mut terms, b), left.and(&mut terms, not_b));
        let (merged, selectors) = Path::merge(&mut terms, &[&first, &right, &second]);
        assert_eq!(merged.condition(), outer);
        assert_eq!(selectors, [terms.and(a, b), not_a, terms.and(a, not_b)]);
    }
}
