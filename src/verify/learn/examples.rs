//! Runs a rule on small values, to find examples on which it is right and on which it is wrong.

use fastrand::Rng;
use web_time::Instant;

use super::columns::{Anchor, Columns, Point};
use super::features::Vocabulary;
use super::runner::Trial;
use super::sampler::{Find, Sampler};
use crate::rule::{Predicate, PredicateKind, Rule, Typing};
use crate::verify::{Concrete, Counterexample};

/// These are shared among the typings.
const RUNS: usize = 400_000;
const GOOD: usize = 384;
const BAD: usize = 6000;

#[derive(Default)]
pub struct Examples {
    pub good: Vec<Point>,
    pub bad: Vec<Point>,
    pub anchor: Option<Point>,
}

impl Examples {
    /// For constants, an example is good only if every input is.
    pub fn collect(
        rule: &Rule,
        columns: &Columns,
        (vocabulary, anchor): (Vocabulary, Option<&Anchor>),
        deadline: Instant,
    ) -> Option<Examples> {
        let (mut all, mut counts_poison) = (Examples::default(), false);
        if let Some(anchor) = anchor {
            let mut sampler = Sampler::new(rule, columns, &anchor.typing, Some(anchor))?;
            // A rule that is to fold a source that is always poison must be about such sources.
            counts_poison = sampler.judge() == Trial::Outside;
            all.anchor = Some(sampler.point());
        }
        let count = columns.typings.len();
        for typing in &columns.typings {
            let Some(mut sampler) = Sampler::new(rule, columns, typing, anchor) else { continue };
            let mut found = Examples::default();
            let mut note = |trial, sampler: &Sampler| {
                let is_good = trial == Trial::Right || trial == Trial::Outside && counts_poison;
                if is_good && found.good.len() < GOOD / count {
                    found.good.push(sampler.point());
                } else if trial == Trial::Wrong && found.bad.len() < BAD / count {
                    found.bad.push(sampler.point());
                }
                match found.good.len().min(found.bad.len()) >= GOOD / count {
                    true => Find::Enough,
                    false if is_good => Find::Promising,
                    false => Find::Nothing,
                }
            };
            if vocabulary == Vocabulary::Constants {
                sampler.explore(RUNS / count, deadline, |it| note(it.judge(), it));
            } else {
                sampler.vary_inputs_too();
                sampler.explore(RUNS / count, deadline, |it| note(it.run(), it));
            }
            all.good.extend(found.good);
            all.bad.extend(found.bad);
        }
        Rng::with_seed(1).shuffle(&mut all.bad);
        Some(all)
    }
}

impl Point {
    /// A counterexample as an example. An input that is poison or undef counts as zero.
    pub fn of(rule: &Rule, columns: &Columns, example: &Counterexample) -> Option<Point> {
        let mut sampler = Sampler::new(rule, columns, &example.typing(rule)?, None)?;
        for (leaf, value) in sampler.runner.leaves.iter().zip(&mut sampler.leaves) {
            let input =
                example.inputs.iter().find(|(name, _)| rule[leaf.node].name.as_ref() == Some(name));
            let mut concrete = input.map(|(_, input)| &input.value);
            if let Some(Concrete::Members(lanes)) = concrete {
                concrete = lanes.first();
            }
            if let Some(Concrete::Int(bits) | Concrete::Float(_, bits)) = concrete {
                *value = bits.to_u64()?;
            }
        }
        sampler.run();
        Some(sampler.point())
    }
}

/// On how many of a fixed series of values the rule applies and its source is defined. An analysis
/// often fails where its fact holds, so each counts as halving that.
pub fn reach(rule: &Rule) -> usize {
    // Wider values weigh more: few meet any precondition, and real code is wider still.
    let count = |(width, weight): (u32, usize)| {
        let typing = rule.types.choose_near(&Typing::default(), width)?;
        let mut sampler = Sampler::new(rule, &Columns::default(), &typing, None)?;
        let applies = |_: &usize| {
            sampler.leaves.fill_with(|| sampler.random.u64(..));
            sampler.run() != Trial::Outside
        };
        Some(weight * (0..2000).filter(applies).count())
    };
    let total = [(4, 1), (6, 4), (8, 16)].into_iter().filter_map(count).sum();
    let is_analysis = |atom: &&Predicate| matches!(&atom.kind, PredicateKind::Test(_, arguments) if !rule.is_constant(arguments[0]));
    let analyses = rule.precondition.iter().flat_map(Predicate::atoms).filter(is_analysis);
    analyses.fold(total, |reach, _| reach / 2)
}
