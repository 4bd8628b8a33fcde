//! Runs a rule on small values, to find examples on which it is right and on which it is wrong.

use std::time::Instant;

use fastrand::Rng;

use super::candidates::{is_integer, source_values, width_witnesses};
use super::edit::Written;
use super::features::{Vocabulary, mask};
use super::runner::{Runner, Trial};
use crate::ir::Type;
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Rule, Typing};
use crate::verify::{Concrete, Counterexample};

/// Narrow enough for rare relations among constants to turn up, and unlike each other.
const WIDTHS: [u32; 3] = [4, 5, 8];
const RUNS_PER_WIDTH: usize = 60_000;
const GOOD_PER_WIDTH: usize = 128;
const BAD_PER_WIDTH: usize = 2048;
const INPUTS_PER_CONSTANTS: usize = 256;
/// Constants are given up when this many inputs in a row are outside the rule.
const PATIENCE: usize = 48;
const MAX_CONSTANT_COLUMNS: usize = 8;
const MAX_VALUE_COLUMNS: usize = 8;
/// The number of tests grows with the cube of this.
const MAX_FREE_WIDTHS: usize = 4;

/// An integer value of the rule that a precondition can mention.
pub struct Column {
    pub node: NodeId,
    pub text: String,
    pub is_constant: bool,
    /// Its position in [`Columns::types`].
    pub ty: usize,
}

pub struct Columns {
    pub columns: Vec<Column>,
    pub types: Vec<Type>,
    /// The types whose width is free, each with the name of a value that has it.
    pub free_widths: Vec<(usize, String)>,
}

/// One example: a width for each type and a value for each column.
#[derive(Clone)]
pub struct Point {
    pub widths: Vec<u32>,
    pub values: Vec<u64>,
}

#[derive(Default)]
pub struct Examples {
    pub good: Vec<Point>,
    pub bad: Vec<Point>,
}

impl Columns {
    pub fn of(written: &Written) -> Columns {
        let rule = &written.rule;
        let integers = || rule.node_ids().filter(|&id| is_integer(rule, id));
        let symbols = integers().filter(|&id| matches!(rule[id].kind, NodeKind::Symbol));
        // The expressions that the author wrote are the likeliest parts of what is missing.
        let mut mentions_symbol: Vec<bool> = Vec::new();
        for node in &rule.nodes {
            let inherits = node.kind.operands().iter().any(|id| mentions_symbol[id.index()]);
            mentions_symbol.push(inherits || matches!(node.kind, NodeKind::Symbol));
        }
        let expressions = integers().rev().filter(|&id| {
            matches!(rule[id].kind, NodeKind::Function(..)) && mentions_symbol[id.index()]
        });
        // An analysis that knows a condition's value would leave nothing to rewrite.
        let is_number = |&id: &NodeId| is_integer(rule, id) && *rule[id].ty.scalar() != Type::BOOL;
        let values = source_values(rule).into_iter().filter(is_number);

        let mut all = Columns { columns: Vec::new(), types: Vec::new(), free_widths: Vec::new() };
        let constants = symbols.chain(expressions).take(MAX_CONSTANT_COLUMNS);
        for node in constants.chain(values.take(MAX_VALUE_COLUMNS)) {
            let text = written.name(node);
            let ty = all.position(rule[node].ty.scalar());
            if all.columns.iter().all(|column| column.text != text) {
                all.columns.push(Column { node, text, is_constant: rule.is_constant(node), ty });
            }
        }
        for witness in width_witnesses(rule).into_iter().take(MAX_FREE_WIDTHS) {
            let ty = all.position(rule[witness].ty.scalar());
            all.free_widths.push((ty, written.name(witness)));
        }
        all
    }

    fn position(&mut self, ty: &Type) -> usize {
        self.types.iter().position(|known| known == ty).unwrap_or_else(|| {
            self.types.push(ty.clone());
            self.types.len() - 1
        })
    }
}

/// A rule at one typing, and the columns that are read off each run.
struct Sampler<'a> {
    runner: Runner,
    columns: &'a Columns,
    widths: Vec<u32>,
    /// The value of each of the runner's leaves.
    leaves: Vec<u64>,
    random: Rng,
}

impl<'a> Sampler<'a> {
    fn new(rule: &Rule, columns: &'a Columns, typing: &Typing) -> Option<Sampler<'a>> {
        let width = |ty| match typing.resolve(ty) {
            Type::Int(width @ ..=64) => Some(width),
            _ => None,
        };
        let widths = columns.types.iter().map(width).collect::<Option<_>>()?;
        let watched: Vec<NodeId> = columns.columns.iter().map(|column| column.node).collect();
        let runner = Runner::new(rule, typing, &watched)?;
        let leaves = vec![0; runner.leaves.len()];
        Some(Sampler { runner, columns, widths, leaves, random: Rng::with_seed(1) })
    }

    fn near(rule: &Rule, columns: &'a Columns, width: u32) -> Option<Sampler<'a>> {
        Sampler::new(rule, columns, &rule.types.choose_near(&Typing::default(), width)?)
    }

    fn run(&mut self) -> Trial {
        self.runner.run(&self.leaves)
    }

    fn point(&self) -> Point {
        let values = (0..self.columns.columns.len()).map(|column| self.runner.watched(column));
        Point { widths: self.widths.clone(), values: values.collect() }
    }

    /// New values for the symbolic constants, or for the inputs.
    fn draw(&mut self, symbols: bool) {
        for (position, leaf) in self.runner.leaves.iter().enumerate() {
            if leaf.is_symbol != symbols {
                continue;
            }
            let random = &mut self.random;
            let bit = 1u64 << random.u32(..leaf.width);
            let earlier = if position == 0 { 0 } else { self.leaves[random.usize(..position)] };
            // Narrow values meet every special case by chance; wide ones need help.
            let value = match random.usize(..if leaf.width <= 4 { 60 } else { 20 }) {
                0 => 0,
                1 => !0,
                2 => 1 << (leaf.width - 1),
                3 => mask(leaf.width) >> 1,
                4 => bit,
                5 => bit - 1,
                6 => bit.wrapping_neg(),
                7 | 8 => random.u64(..=u64::from(leaf.width)),
                9 => earlier,
                10 => !earlier,
                11 => earlier.wrapping_neg(),
                12 => earlier.wrapping_add(if random.bool() { 1 } else { !0 }),
                13 => earlier & random.u64(..),
                _ => random.u64(..),
            };
            self.leaves[position] = value & mask(leaf.width);
        }
    }

    /// Whether the present constants are right for the inputs tried, with the run that shows it.
    fn judge_constants(&mut self, runs: &mut usize) -> Option<(Trial, Point)> {
        let mut right = None;
        for attempt in 0..INPUTS_PER_CONSTANTS {
            self.draw(false);
            *runs += 1;
            match self.run() {
                Trial::Wrong => return Some((Trial::Wrong, self.point())),
                Trial::Right if right.is_none() => right = Some((Trial::Right, self.point())),
                Trial::Outside if right.is_none() && attempt >= PATIENCE => break,
                _ => {}
            }
        }
        right
    }

    /// For constants, an example is good only if every input is.
    fn collect(&mut self, vocabulary: Vocabulary, deadline: Instant) -> Examples {
        let (mut found, mut runs) = (Examples::default(), 0);
        let mut seen = rustc_hash::FxHashSet::default();
        let by_constants = vocabulary == Vocabulary::Constants;
        while runs < RUNS_PER_WIDTH && Instant::now() < deadline {
            if found.good.len() >= GOOD_PER_WIDTH && found.bad.len() >= GOOD_PER_WIDTH {
                break;
            }
            runs += 1;
            self.leaves.fill(0);
            self.draw(true);
            if !by_constants {
                self.draw(false);
            }
            if !seen.insert(self.leaves.clone()) {
                runs += 8;
                continue;
            }
            let judged = match by_constants {
                true => self.judge_constants(&mut runs),
                false => Some((self.run(), self.point())),
            };
            match judged {
                Some((Trial::Right, point)) if found.good.len() < GOOD_PER_WIDTH => {
                    found.good.push(point);
                }
                Some((Trial::Wrong, point)) if found.bad.len() < BAD_PER_WIDTH => {
                    found.bad.push(point);
                }
                _ => {}
            }
        }
        found
    }
}

impl Examples {
    pub fn collect(
        rule: &Rule,
        columns: &Columns,
        vocabulary: Vocabulary,
        deadline: Instant,
    ) -> Examples {
        let mut all = Examples::default();
        for mut sampler in
            WIDTHS.into_iter().filter_map(|width| Sampler::near(rule, columns, width))
        {
            let found = sampler.collect(vocabulary, deadline);
            all.good.extend(found.good);
            all.bad.extend(found.bad);
        }
        Rng::with_seed(1).shuffle(&mut all.bad);
        all
    }
}

impl Point {
    /// A counterexample as an example. An input that is poison or undef counts as zero.
    pub fn of(rule: &Rule, columns: &Columns, example: &Counterexample) -> Option<Point> {
        let mut sampler = Sampler::new(rule, columns, &example.typing(rule)?)?;
        for (leaf, value) in sampler.runner.leaves.iter().zip(&mut sampler.leaves) {
            let input =
                example.inputs.iter().find(|(name, _)| rule[leaf.node].name.as_ref() == Some(name));
            if let Some(Concrete::Int(bits) | Concrete::Float(_, bits)) =
                input.map(|(_, input)| &input.value)
            {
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
    let none = Columns { columns: Vec::new(), types: Vec::new(), free_widths: Vec::new() };
    // Wider values weigh more: few meet any precondition, and real code is wider still.
    let count = |(width, weight): (u32, usize)| {
        let mut sampler = Sampler::near(rule, &none, width)?;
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
