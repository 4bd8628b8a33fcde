//! Finds a missing precondition: learn one from examples, try to prove it, and learn again from
//! the counterexample.

use super::edit::Edit;
use super::examples::{self, Columns, Examples, Point};
use super::features::{Language, Vocabulary};
use super::learn::{Formula, Learner, Shape};
use super::{Attempt, Found, Search, Wanted, candidates};
use crate::verify::{Concrete, Counterexample};

const MAX_ROUNDS: usize = 40;
/// The cost of a test such as `MaskedValueIsZero(%x, ~(-1 << C))`.
const PLAIN_ANALYSIS: u32 = 10;

/// The examples of one vocabulary, and what has been learned from them.
struct Lesson<'a> {
    columns: &'a Columns,
    learner: Learner<'a>,
    /// Edits that every proposal needs beside its clause.
    common: Vec<Edit>,
}

impl Search<'_> {
    pub(super) fn learn_preconditions(&mut self, example: &Counterexample) {
        if self.is_over() {
            return;
        }
        let columns = Columns::of(self.written);
        let by_constants = self.learn_from_constants(&columns, example);
        let Some(mut lesson) = self.prepare(&columns, Vocabulary::Analyses, example) else {
            return;
        };
        // Beside a test of constants, only a plain analysis that fires more often is worth showing.
        let shape = by_constants.map_or(Shape::Conjunction, |_| Shape::OneTest(PLAIN_ANALYSIS));
        let found = self.refine(&mut lesson, shape).map(|(found, _)| found);
        self.found.extend(found.filter(|found| Some(3 * reach(found) / 2) > by_constants));
    }

    /// The reach of the weakest precondition that is found.
    fn learn_from_constants(
        &mut self,
        columns: &Columns,
        example: &Counterexample,
    ) -> Option<usize> {
        let mut lesson = self.prepare(columns, Vocabulary::Constants, example)?;
        let (weakest, formula) = self.refine(&mut lesson, Shape::Any)?;
        let widest = reach(&weakest);
        self.found.push(weakest);
        if self.wanted == Wanted::Several {
            lesson.learner.ban(&formula);
            let simpler = self.refine(&mut lesson, Shape::OneTest(formula.cost - 1));
            self.found.extend(simpler.map(|(found, _)| found).filter(|it| 2 * reach(it) >= widest));
        }
        Some(widest)
    }

    fn prepare<'c>(
        &self,
        columns: &'c Columns,
        vocabulary: Vocabulary,
        example: &Counterexample,
    ) -> Option<Lesson<'c>> {
        let language = Language::new(columns, vocabulary)?;
        let mut examples =
            Examples::collect(&self.written.rule, columns, vocabulary, self.deadline);
        // With no bad example, what is wrong has to do with undef or poison.
        let first = Point::of(&self.written.rule, columns, example);
        examples.bad.splice(0..0, first.filter(|_| !needs_undefined_input(example)));
        if examples.good.is_empty() || examples.bad.is_empty() || self.is_out_of_time() {
            return None;
        }
        Some(Lesson { columns, learner: Learner::new(language, examples), common: Vec::new() })
    }

    fn refine(&mut self, lesson: &mut Lesson, shape: Shape) -> Option<(Found, Formula)> {
        let rule = &self.written.rule;
        let freezes = candidates::freezes(rule);
        for _ in 0..MAX_ROUNDS {
            let formula = lesson.learner.propose(shape, self.deadline)?;
            let clause = Edit::AddClause(lesson.learner.text(&formula));
            match self.attempt(&[&[clause], &lesson.common[..]].concat()) {
                Attempt::Proved(found) => return Some((self.minimise(*found), formula)),
                Attempt::Refuted(example)
                    if needs_undefined_input(&example) && lesson.common != freezes =>
                {
                    lesson.common = freezes.clone();
                }
                Attempt::Refuted(example) => {
                    let point = Point::of(rule, lesson.columns, &example);
                    lesson.learner.reject(&formula, point);
                }
                Attempt::Undecided | Attempt::Useless => lesson.learner.ban(&formula),
            }
        }
        None
    }
}

fn reach(found: &Found) -> usize {
    examples::reach(&found.changed.rule)
}

fn needs_undefined_input(example: &Counterexample) -> bool {
    let is_undefined =
        |value: &Concrete| matches!(value, Concrete::Poison | Concrete::Undef | Concrete::OneOf(_));
    example.inputs.iter().any(|(_, input)| is_undefined(&input.value))
}
