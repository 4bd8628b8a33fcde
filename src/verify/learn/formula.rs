//! Searches for a formula that is false on every bad example and true on many good ones.

use rustc_hash::FxHashSet;
use web_time::Instant;

use super::columns::Point;
use super::examples::Examples;
use super::features::{Feature, Language};

/// Examples are evaluated a word at a time.
const BLOCK: usize = 64;
const FIRST_BAD_EXAMPLES: usize = 6 * BLOCK;
const BEAM: usize = 8;
const MAX_CONJUNCTS: usize = 5;
const MAX_DISJUNCTS: usize = 2;
/// By what share one more unit of text must raise the number of good examples.
const PRICE: f64 = 0.07;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Any,
    Conjunction,
    /// One test, of at most this cost.
    OneTest(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Literal {
    feature: usize,
    pub negated: bool,
}

/// A disjunction of conjunctions.
#[derive(Clone)]
pub struct Formula {
    pub(super) alternatives: Vec<Vec<Literal>>,
    good: Set,
    pub cost: u32,
}

/// A bit for each example.
type Set = Vec<u64>;

/// A conjunction, and the examples that it lets through.
#[derive(Clone)]
struct Conjunction {
    literals: Vec<Literal>,
    cost: u32,
    good: Set,
    bad: Set,
}

/// The examples of one kind, and where each feature holds on them.
#[derive(Default)]
struct Table {
    all: Set,
    /// For each block of examples, a word for each feature.
    blocks: Vec<Vec<u64>>,
}

pub struct Learner {
    pub language: Language,
    /// For each feature, whether it holds at the anchor.
    at_anchor: Option<Vec<u64>>,
    good: Table,
    bad: Table,
    /// More bad examples, which cost less to consult than the prover.
    reserve: Vec<Point>,
    /// A formula that is true on exactly such a set of good examples is not proposed again.
    banned: FxHashSet<Set>,
}

fn size(set: &[u64]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

fn common(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
}

fn intersection(a: &[u64], b: &[u64]) -> Set {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

impl Table {
    fn add(&mut self, language: &Language, points: &[Point]) {
        for block in points.chunks(BLOCK) {
            self.all.push(u64::MAX >> (BLOCK - block.len()));
            self.blocks.push(language.evaluate(&language.features, block));
        }
    }

    fn set(&self, literal: Literal) -> Set {
        let flip = if literal.negated { u64::MAX } else { 0 };
        let words = self.blocks.iter().zip(&self.all);
        words.map(|(block, all)| (block[literal.feature] ^ flip) & all).collect()
    }
}

impl Learner {
    pub fn new(mut language: Language, examples: Examples) -> Learner {
        let at_anchor = examples.anchor.map(|anchor| {
            let all = std::mem::take(&mut language.features);
            let holds = language.evaluate(&all, &[anchor]);
            let usable = all.into_iter().zip(holds);
            let usable = usable.filter(|&(it, holds)| holds == 1 || language.can_be_negated(it));
            let holds;
            (language.features, holds) = usable.unzip();
            holds
        });
        let (mut good, mut bad) = (Table::default(), Table::default());
        let mut first = examples.bad;
        let reserve = first.split_off(first.len().min(FIRST_BAD_EXAMPLES));
        good.add(&language, &examples.good);
        bad.add(&language, &first);
        Learner { language, at_anchor, good, bad, reserve, banned: FxHashSet::default() }
    }

    pub fn ban(&mut self, formula: &Formula) {
        self.banned.insert(formula.good.clone());
    }

    /// The prover refuted `formula`. Where no example explains that, it is not proposed again.
    pub fn reject(&mut self, formula: &Formula, example: Option<Point>) {
        match self.admitted(formula, example.as_slice()) {
            explained if explained.is_empty() => self.ban(formula),
            explained => self.bad.add(&self.language, &explained),
        }
    }

    /// The best formula that lets no known bad example through.
    pub fn propose(&mut self, shape: Shape, deadline: Instant) -> Option<Formula> {
        while Instant::now() < deadline {
            let formula = self.search(shape)?;
            let leaks = self.admitted(&formula, &self.reserve);
            if leaks.is_empty() {
                return Some(formula);
            }
            self.bad.add(&self.language, &leaks);
        }
        None
    }

    pub fn text(&self, formula: &Formula) -> String {
        let test = |literal: &Literal| self.language.text(self.feature(literal), literal.negated);
        let conjunction = |literals: &Vec<Literal>| {
            let text = literals.iter().map(test).collect::<Vec<_>>().join(" && ");
            let is_nested = literals.len() > 1 && formula.alternatives.len() > 1;
            if is_nested { format!("({text})") } else { text }
        };
        formula.alternatives.iter().map(conjunction).collect::<Vec<_>>().join(" || ")
    }

    pub(super) fn feature(&self, literal: &Literal) -> Feature {
        self.language.features[literal.feature]
    }

    /// For each point, whether the formula is true there.
    pub fn holds(&self, formula: &Formula, points: &[Point]) -> impl Iterator<Item = bool> {
        points.chunks(BLOCK).flat_map(move |block| {
            let holds = |literals: &Vec<Literal>| {
                let features: Vec<Feature> = literals.iter().map(|it| self.feature(it)).collect();
                let words = self.language.evaluate(&features, block).into_iter().zip(literals);
                words.fold(u64::MAX, |all, (word, it)| all & if it.negated { !word } else { word })
            };
            let word = formula.alternatives.iter().map(holds).fold(0, |any, word| any | word);
            (0..block.len()).map(move |row| word >> row & 1 == 1)
        })
    }

    /// Up to a block of the points at which `formula` is true.
    fn admitted(&self, formula: &Formula, points: &[Point]) -> Vec<Point> {
        let admitted = points.iter().zip(self.holds(formula, points)).filter(|(_, holds)| *holds);
        admitted.map(|(point, _)| point.clone()).take(BLOCK).collect()
    }

    /// The literals that tell some examples apart; of those that agree, the cheapest.
    fn useful_literals(&self) -> Vec<Conjunction> {
        let (mut useful, mut seen) = (Vec::new(), FxHashSet::default());
        for (position, &feature) in self.language.features.iter().enumerate() {
            for negated in [false, true] {
                let spares_anchor =
                    self.at_anchor.as_ref().is_none_or(|holds| (holds[position] == 0) == negated);
                if negated && !self.language.can_be_negated(feature) || !spares_anchor {
                    continue;
                }
                let literal = Literal { feature: position, negated };
                let good = self.good.set(literal);
                if size(&good) == 0 {
                    continue;
                }
                let bad = self.bad.set(literal);
                if bad != self.bad.all && seen.insert([&good[..], &bad[..]].concat()) {
                    let cost = self.language.cost(feature);
                    useful.push(Conjunction { literals: vec![literal], cost, good, bad });
                }
            }
        }
        useful
    }

    /// Covers the good examples with one conjunction after another, while that pays.
    fn search(&self, shape: Shape) -> Option<Formula> {
        let mut literals = self.useful_literals();
        if let Shape::OneTest(most) = shape {
            literals.retain(|literal| literal.cost <= most);
        }
        let (depth, count) = match shape {
            Shape::Any => (MAX_CONJUNCTS, MAX_DISJUNCTS),
            Shape::Conjunction => (MAX_CONJUNCTS, 1),
            Shape::OneTest(_) => (1, 1),
        };
        let mut formula =
            Formula { alternatives: Vec::new(), cost: 0, good: vec![0; self.good.all.len()] };
        for _ in 0..count {
            let so_far = f64::from(size(&formula.good)).ln();
            match self.best_conjunction(&literals, &formula.good, depth) {
                Some((worth, mut best)) if worth > so_far + PRICE => {
                    // The features are in the order of their cost, and the short tests read first.
                    best.literals.sort_by_key(|it| it.feature);
                    formula.good.iter_mut().zip(&best.good).for_each(|(all, more)| *all |= more);
                    formula.alternatives.push(best.literals);
                    formula.cost += best.cost;
                }
                _ => break,
            }
        }
        (!formula.alternatives.is_empty()).then_some(formula)
    }

    /// A beam search, guided by how far each literal raises the share of good examples.
    fn best_conjunction(
        &self,
        literals: &[Conjunction],
        covered: &[u64],
        depth: usize,
    ) -> Option<(f64, Conjunction)> {
        let before = size(covered);
        let worth = |good: u32, cost: u32| f64::from(before + good).ln() - PRICE * f64::from(cost);
        let information = |good: u32, bad: u32| (f64::from(good) / f64::from(good + bad)).ln();
        let good: Set = self.good.all.iter().zip(covered).map(|(all, done)| all & !done).collect();
        let start = Conjunction { literals: Vec::new(), cost: 0, good, bad: self.bad.all.clone() };
        let baseline = information(size(&start.good), size(&start.bad));

        let mut best: Option<(f64, Conjunction)> = None;
        let mut beam = vec![start.clone()];
        for _ in 0..=depth {
            let mut open: Vec<(f64, &Conjunction, &Conjunction)> = Vec::new();
            let to_beat = best.as_ref().map(|it| it.0);
            for (base, next) in
                beam.iter().flat_map(|base| literals.iter().map(move |it| (base, it)))
            {
                let (good, cost) = (common(&base.good, &next.good), base.cost + next.cost);
                if good == 0 || best.as_ref().is_some_and(|best| worth(good, cost) <= best.0) {
                    continue;
                }
                let bad = common(&base.bad, &next.bad);
                if bad == 0 {
                    let whole = base.and(next);
                    let union: Set = whole.good.iter().zip(covered).map(|(a, b)| a | b).collect();
                    if !self.banned.contains(&union) {
                        best = Some((worth(good, cost), whole));
                    }
                } else if bad < size(&base.bad) && base.literals.len() + 1 < depth {
                    let gain = f64::from(good) * (information(good, bad) - baseline);
                    open.push((gain / (1.0 + 2.0 * PRICE * f64::from(cost)), base, next));
                }
            }
            if open.len() > BEAM {
                open.select_nth_unstable_by(BEAM, |a, b| b.0.total_cmp(&a.0));
            }
            beam = open.iter().take(BEAM).map(|(_, base, next)| base.and(next)).collect();
            // The greedy first choice need not be the best one beside the later ones.
            let improved = best.iter().filter(|it| Some(it.0) > to_beat);
            beam.extend(improved.flat_map(|(_, best)| self.shortened(best, &start)));
        }
        best
    }

    /// `whole` without each of its literals in turn, if it has several.
    fn shortened(&self, whole: &Conjunction, empty: &Conjunction) -> Vec<Conjunction> {
        let alone = |&literal: &Literal| Conjunction {
            literals: vec![literal],
            cost: self.language.cost(self.feature(&literal)),
            good: self.good.set(literal),
            bad: self.bad.set(literal),
        };
        let without = |left_out: &Literal| {
            let others = whole.literals.iter().filter(|it| *it != left_out);
            others.fold(empty.clone(), |all, it| all.and(&alone(it)))
        };
        whole.literals.iter().map(without).filter(|it| !it.literals.is_empty()).collect()
    }
}

impl Conjunction {
    fn and(&self, other: &Conjunction) -> Conjunction {
        Conjunction {
            literals: [&self.literals[..], &other.literals[..]].concat(),
            cost: self.cost + other.cost,
            good: intersection(&self.good, &other.good),
            bad: intersection(&self.bad, &other.bad),
        }
    }
}
