//! Holds the SAT solver's assignments against the meaning of the comparisons.

use batsat::{Lit, Theory, TheoryArg};

use super::problem::Comparison;
use super::simplex::{Bound, End, Simplex, Step};
use crate::solve::Budget;

/// How many products make a step.
const WORK_PER_STEP: usize = 40;

pub struct Comparisons<'a> {
    pub simplex: Simplex,
    /// Out of steps, or a number did not fit. Every assignment then passes, and means nothing.
    pub has_given_up: bool,
    budget: &'a Budget,
    /// For each variable of the SAT solver that stands for one.
    comparisons: Vec<Option<Comparison>>,
    /// How many of the assigned literals the simplex has heard.
    heard: usize,
    /// That number and the simplex's mark, at each decision.
    levels: Vec<(usize, usize)>,
}

impl<'a> Comparisons<'a> {
    pub fn new(budget: &'a Budget) -> Comparisons<'a> {
        let (simplex, comparisons, levels) = Default::default();
        Comparisons { simplex, has_given_up: false, budget, comparisons, heard: 0, levels }
    }

    /// `literal` is positive, and the simplex has not heard it yet.
    pub fn add(&mut self, literal: Lit, comparison: Comparison) {
        let variable = literal.var().idx() as usize;
        self.comparisons.resize(self.comparisons.len().max(variable + 1), None);
        self.comparisons[variable] = Some(comparison);
    }

    /// None to give up.
    fn check(&mut self, solver: &mut TheoryArg) -> Option<()> {
        for &reason in &solver.model()[self.heard..] {
            let comparison = self.comparisons.get(reason.var().idx() as usize);
            let Some(&Some(Comparison { form, limit, .. })) = comparison else { continue };
            let (end, limit) = match reason.sign() {
                true => (End::Upper, limit),
                false => (End::Lower, limit.checked_add(1)?),
            };
            self.simplex.tighten(form, end, Bound { limit, reason });
        }
        self.simplex.work += 2 * (solver.model().len() - self.heard);
        self.heard = solver.model().len();
        loop {
            if self.simplex.work > 64 * WORK_PER_STEP {
                self.budget.spend(std::mem::take(&mut self.simplex.work) / WORK_PER_STEP).ok()?;
            }
            match self.simplex.step()? {
                Step::Done => return Some(()),
                Step::Moved => {}
                Step::Conflict(reasons) => {
                    let lemma = Vec::from_iter(reasons.into_iter().map(|reason| !reason));
                    solver.raise_conflict(&lemma, false);
                    return Some(());
                }
            }
        }
    }
}

impl Theory for Comparisons<'_> {
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        self.has_given_up = self.has_given_up || self.check(solver).is_none();
    }

    fn final_check(&mut self, solver: &mut TheoryArg) {
        self.partial_check(solver);
    }

    fn create_level(&mut self) {
        self.levels.push((self.heard, self.simplex.mark()));
    }

    fn pop_levels(&mut self, count: usize) {
        if let Some((heard, mark)) = self.levels.drain(self.levels.len() - count..).next() {
            self.heard = heard;
            self.simplex.undo(mark);
        }
    }

    fn n_levels(&self) -> usize {
        self.levels.len()
    }

    /// Never asked, since nothing is propagated.
    fn explain_propagation(&mut self, _: Lit) -> &[Lit] {
        &[]
    }
}
