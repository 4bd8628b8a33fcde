//! Finds a missing precondition: learn one from examples, try to prove it, and learn again from
//! the counterexample.

use super::edit::Edit;
use super::{Attempt, Found, Search, candidates};
use crate::verify::Counterexample;
use crate::verify::learn::{self, Formula, Lesson, Shape, Vocabulary, needs_undefined_input};

const MAX_ROUNDS: usize = 40;
/// The cost of a test such as `MaskedValueIsZero(%x, ~(-1 << C))`.
const PLAIN_ANALYSIS: u32 = 10;

impl<'a> Search<'a> {
    pub(super) fn learn_preconditions(&mut self, example: &Counterexample) {
        if self.is_over() {
            return;
        }
        let by_constants = self.learn_from_constants(example);
        let Some(mut lesson) = self.prepare(Vocabulary::Analyses, example) else { return };
        // Beside a test of constants, only a plain analysis that fires more often is worth showing.
        let shape = by_constants.map_or(Shape::Conjunction, |_| Shape::OneTest(PLAIN_ANALYSIS));
        let found = self.refine(&mut lesson, shape).map(|(found, _)| found);
        self.found.extend(found.filter(|found| Some(3 * reach(found) / 2) > by_constants));
    }

    /// The reach of the weakest precondition that is found.
    fn learn_from_constants(&mut self, example: &Counterexample) -> Option<usize> {
        let mut lesson = self.prepare(Vocabulary::Constants, example)?;
        let (weakest, formula) = self.refine(&mut lesson, Shape::Any)?;
        let widest = reach(&weakest);
        lesson.ban(&formula);
        let simpler = self.refine(&mut lesson, Shape::OneTest(formula.cost - 1));
        let simpler = simpler.map(|(found, _)| found).filter(|it| 2 * reach(it) >= widest);
        // A reviewer would write the shorter one, if it loses little.
        let is_preferred = |it: &Found| 3 * reach(it) >= 2 * widest;
        self.found.extend(
            simpler.map(|it| Found { ranks_as: is_preferred(&it).then_some(widest), ..it }),
        );
        self.found.push(weakest);
        Some(widest)
    }

    fn prepare(&self, vocabulary: Vocabulary, example: &Counterexample) -> Option<Lesson<'a>> {
        let written = self.written;
        let name = |node| written.name(node);
        Lesson::new((&written.rule, &name), (vocabulary, None), example, self.deadline)
    }

    fn refine(&mut self, lesson: &mut Lesson, shape: Shape) -> Option<(Found, Formula)> {
        let freezes = candidates::freezes(&self.written.rule);
        // The edits that every proposal needs beside its clause.
        let mut common = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let formula = lesson.propose(shape, self.deadline)?;
            let clause = Edit::AddClause(lesson.text(&formula));
            match self.attempt(&[&[clause], &common[..]].concat()) {
                Attempt::Proved(found) => return Some((self.minimise(*found), formula)),
                Attempt::Refuted(example)
                    if needs_undefined_input(&example) && common != freezes =>
                {
                    common = freezes.clone();
                }
                Attempt::Refuted(example) => lesson.reject(&formula, &example),
                Attempt::Undecided | Attempt::Useless => lesson.ban(&formula),
            }
        }
        None
    }
}

fn reach(found: &Found) -> usize {
    learn::reach(&found.changed.rule)
}
