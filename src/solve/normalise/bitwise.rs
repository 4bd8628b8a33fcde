//! Bitwise logic as a truth table over a few terms.

use smallvec::SmallVec;

use crate::term::{Term, Terms, Width};

const MAX_INPUTS: usize = 6;

/// The function that gives each bit of a value from the same bit of the inputs.
#[derive(Clone)]
pub struct Table {
    /// Sorted.
    inputs: SmallVec<[Term; MAX_INPUTS]>,
    /// Bit `r` is the result where the inputs that are set are the bits of `r`.
    rows: u64,
}

impl Table {
    pub fn input(term: Term) -> Table {
        Table { inputs: [term].into_iter().collect(), rows: 0b10 }
    }

    pub fn width(&self, terms: &Terms) -> Width {
        terms.width(self.inputs[0])
    }

    pub fn not(&self) -> Table {
        Table { inputs: self.inputs.clone(), rows: !self.rows }
    }

    pub fn combine(&self, other: &Table, op: fn(u64, u64) -> u64) -> Option<Table> {
        let mut inputs: SmallVec<[Term; MAX_INPUTS]> =
            self.inputs.iter().chain(&other.inputs).copied().collect();
        inputs.sort_unstable();
        inputs.dedup();
        (inputs.len() <= MAX_INPUTS)
            .then(|| Table { rows: op(self.over(&inputs), other.over(&inputs)), inputs })
    }

    fn over(&self, inputs: &[Term]) -> u64 {
        let places: SmallVec<[usize; MAX_INPUTS]> =
            self.inputs.iter().map(|own| inputs.partition_point(|input| input < own)).collect();
        (0..1usize << inputs.len()).fold(0, |rows, row| {
            let own = places.iter().rev().fold(0, |own, place| own << 1 | row >> place & 1);
            rows | (self.rows >> own & 1) << row
        })
    }

    /// Each bit as a sum of multiples of conjunctions of the inputs, which is unique. The empty
    /// conjunction is 1.
    pub fn conjunctions(&self) -> Vec<(i128, Vec<Term>)> {
        let count = self.inputs.len();
        let mut weights: Vec<i128> =
            (0..1 << count).map(|row| (self.rows >> row & 1).into()).collect();
        for input in 0..count {
            for row in (0..weights.len()).filter(|row| row >> input & 1 == 1) {
                weights[row] -= weights[row ^ 1 << input];
            }
        }
        let members = |row: usize| {
            (0..count).filter(|at| row >> at & 1 == 1).map(|at| self.inputs[at]).collect()
        };
        let used = weights.into_iter().enumerate().filter(|&(_, weight)| weight != 0);
        used.map(|(row, weight)| (weight, members(row))).collect()
    }
}
