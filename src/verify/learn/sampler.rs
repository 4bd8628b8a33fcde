//! A rule at one typing: draws its constants, and judges them by trying inputs.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use web_time::Instant;

use super::columns::{Anchor, Columns, Point};
use super::runner::{Runner, Trial};
use super::words::{mask, signed};
use crate::rule::{NodeId, NodeKind, Rule, Typing};

/// How many inputs constants must be right for. Where there are no more, all are tried.
const INPUTS: usize = 256;
/// Constants are given up when this many drawn inputs in a row are outside the rule.
const PATIENCE: usize = 64;
/// How many inputs that refuted earlier constants are tried first.
const SUSPECTS: usize = 4;

/// What the constants that were just drawn are worth to a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Find {
    Nothing,
    /// Their neighbours are worth trying too.
    Promising,
    Enough,
}

pub struct Sampler {
    pub runner: Runner,
    pub widths: Vec<u32>,
    column_count: usize,
    /// The value of each of the runner's leaves.
    pub leaves: Vec<u64>,
    /// Positions among the leaves. One that is in neither list is set by the caller.
    symbols: Vec<usize>,
    inputs: Vec<usize>,
    /// For each symbol, its value and width in the anchor.
    anchored: Vec<(u64, u32)>,
    suspects: Vec<Vec<u64>>,
    runs: usize,
    pub random: Rng,
}

impl Sampler {
    pub fn new(
        rule: &Rule,
        columns: &Columns,
        typing: &Typing,
        anchor: Option<&Anchor>,
    ) -> Option<Sampler> {
        let widths = columns.widths(typing)?;
        let watched: Vec<NodeId> = columns.columns.iter().map(|column| column.node).collect();
        let runner = Runner::new(rule, typing, &watched)?;
        let (mut symbols, mut inputs, mut anchored) = (Vec::new(), Vec::new(), Vec::new());
        let mut leaves = vec![0; runner.leaves.len()];
        for (position, leaf) in runner.leaves.iter().enumerate() {
            let known = anchor.and_then(|anchor| anchor.value(rule, leaf.node));
            leaves[position] = known.unwrap_or(0);
            if matches!(rule[leaf.node].kind, NodeKind::Symbol) {
                symbols.push(position);
                let column = columns.columns.iter().find(|column| column.node == leaf.node);
                let width = || Some(columns.widths(&anchor?.typing)?[column?.ty]);
                anchored.extend(known.zip(width()));
            } else if known.is_none() {
                inputs.push(position);
            }
        }
        Some(Sampler {
            runner,
            widths,
            column_count: watched.len(),
            leaves,
            anchored: if anchored.len() == symbols.len() { anchored } else { Vec::new() },
            symbols,
            inputs,
            suspects: Vec::new(),
            runs: 0,
            random: Rng::with_seed(1),
        })
    }

    pub fn run(&mut self) -> Trial {
        self.runs += 1;
        self.runner.run(&self.leaves)
    }

    /// The example that the last run was.
    pub fn point(&self) -> Point {
        let values = (0..self.column_count).map(|column| self.runner.watched(column));
        Point { widths: self.widths.clone(), values: values.collect() }
    }

    fn draw(&mut self, position: usize) {
        let (random, width) = (&mut self.random, self.runner.leaves[position].width);
        let bit = 1u64 << random.u32(..width);
        let other = self.leaves[random.usize(..self.leaves.len())];
        // Narrow values meet every special case by chance; wide ones need help.
        let value = match random.usize(..if width <= 4 { 40 } else { 20 }) {
            0 => 0,
            1 => !0,
            2 => 1 << (width - 1),
            3 => mask(width) >> 1,
            4 => bit,
            5 => bit - 1,
            6 => bit.wrapping_neg(),
            7 | 8 => random.u64(..=u64::from(width)),
            9 => other,
            10 => !other,
            11 => other.wrapping_neg(),
            12 => other.wrapping_add(if random.bool() { 1 } else { !0 }),
            13 => other & random.u64(..),
            14 => random.choice(&self.widths).map_or(0, |&it| u64::from(it) - random.u64(..2)),
            15 => {
                let bit = 1 << (random.choice(&self.widths).map_or(1, |&it| it) - 1);
                let bit: u64 = bit << random.u32(..2);
                [bit, bit.wrapping_sub(1), bit.wrapping_neg()][random.usize(..3)]
            }
            _ => random.u64(..),
        };
        self.leaves[position] = value & mask(width);
    }

    /// From now on the inputs are explored as the constants are.
    pub fn vary_inputs_too(&mut self) {
        self.symbols.append(&mut self.inputs);
    }

    /// The anchor's constants in fewer bits. The same bits are left out of each, which keeps the
    /// relations between their bits, and small numbers mostly stay what they are.
    fn draw_like_anchor(&mut self) {
        let (seed, keeps_numbers) = (self.random.u64(..), self.random.bool());
        for (&position, &(value, from)) in self.symbols.iter().zip(&self.anchored) {
            let (to, mut random) = (self.runner.leaves[position].width, Rng::with_seed(seed));
            let number = signed(value, from);
            let mut kept: Vec<u32> = (0..to).map(|_| random.u32(..from)).collect();
            kept.sort_unstable();
            (kept[0], kept[to as usize - 1]) = (0, from - 1);
            let bits = kept.iter().rev().fold(0, |bits, &bit| bits << 1 | value >> bit & 1);
            let is_small = number.unsigned_abs() <= u64::from(from);
            self.leaves[position] = mask(to)
                & match self.random.u8(..4) {
                    _ if keeps_numbers && (is_small || random.bool()) => number as u64,
                    1.. if is_small => (number * i64::from(to) / i64::from(from)) as u64,
                    _ => bits,
                };
        }
    }

    /// Changes the constants a little: one or two of them, or all in the same way.
    fn nudge(&mut self) {
        let (kind, is_common) = (self.random.u8(..8), self.random.u8(..4) == 0);
        let bit = self.random.u32(..64);
        let count = if is_common { self.symbols.len() } else { self.random.usize(1..3) };
        for index in 0..count {
            let index = if is_common { index } else { self.random.usize(..self.symbols.len()) };
            let position = self.symbols[index];
            let (value, width) = (self.leaves[position], self.runner.leaves[position].width);
            self.leaves[position] = mask(width)
                & match if is_common { kind } else { self.random.u8(..8) } {
                    0 => value.wrapping_add(1),
                    1 => value.wrapping_sub(1),
                    2 => value << 1,
                    3 => value >> 1,
                    4 => value ^ 1 << (bit % width),
                    _ => {
                        self.draw(position);
                        continue;
                    }
                };
        }
    }

    /// Shows `visit` distinct constants, until it has enough or the runs are used up. Constants
    /// that make a rule right are often rare, so the search stays near those that it has found.
    pub fn explore(
        &mut self,
        runs: usize,
        deadline: Instant,
        mut visit: impl FnMut(&mut Sampler) -> Find,
    ) {
        let (mut seen, mut promising) = (FxHashSet::default(), Vec::<Vec<u64>>::new());
        let bits = self.symbols.iter().map(|&position| self.runner.leaves[position].width);
        let all = 1usize.checked_shl(bits.sum()).unwrap_or(usize::MAX);
        let end = self.runs + runs;
        while self.runs < end && seen.len() < all && Instant::now() < deadline {
            match (self.random.u8(..10), self.random.choice(&promising)) {
                (0..5, Some(near)) => {
                    self.symbols.iter().zip(near).for_each(|(&at, &it)| self.leaves[at] = it);
                    self.nudge();
                }
                (0..2 | 5, _) if !self.anchored.is_empty() => {
                    self.draw_like_anchor();
                    if self.random.bool() {
                        self.nudge();
                    }
                }
                _ => (0..self.symbols.len()).for_each(|index| self.draw(self.symbols[index])),
            }
            let constants = Vec::from_iter(self.symbols.iter().map(|&at| self.leaves[at]));
            self.runs += 4;
            if !seen.insert(constants.clone()) {
                continue;
            }
            match visit(self) {
                Find::Nothing => {}
                Find::Promising => promising.push(constants),
                Find::Enough => break,
            }
        }
    }

    /// Whether the present constants are right for all the inputs that are tried.
    pub fn judge(&mut self) -> Trial {
        for index in 0..self.suspects.len() {
            self.inputs.iter().for_each(|&at| self.leaves[at] = self.suspects[index][at]);
            if self.run() == Trial::Wrong {
                self.suspects[..=index].rotate_right(1);
                return Trial::Wrong;
            }
        }
        let bits: u32 = self.inputs.iter().map(|&at| self.runner.leaves[at].width).sum();
        let all = 1usize.checked_shl(bits).filter(|&all| all <= INPUTS);
        let mut verdict = Trial::Outside;
        for attempt in 0..all.unwrap_or(INPUTS) {
            if all.is_some() {
                // An odd multiple visits every value, and soon reaches large ones.
                let mut rest = attempt as u64 * 157;
                for &position in &self.inputs {
                    let width = self.runner.leaves[position].width;
                    (self.leaves[position], rest) = (rest & mask(width), rest >> width);
                }
            } else if verdict == Trial::Outside && attempt > PATIENCE {
                break;
            } else {
                (0..self.inputs.len()).for_each(|index| self.draw(self.inputs[index]));
            }
            match self.run() {
                Trial::Outside => {}
                Trial::Right => verdict = Trial::Right,
                Trial::Wrong => {
                    self.suspects.truncate(SUSPECTS - 1);
                    self.suspects.insert(0, self.leaves.clone());
                    return Trial::Wrong;
                }
            }
        }
        verdict
    }
}
