//! A circuit of gates in which equal gates are one.

use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::solve::{Budget, Stop};

/// Keeps the circuit and its clauses under about a gigabyte.
const MAX_GATES: usize = 2_000_000;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Wire = Wire(0);
    pub const TRUE: Wire = Wire(1);

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Wire {
        Wire(self.0 ^ u32::from(negate))
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input(usize),
    And([Wire; 2]),
    Xor([Wire; 2]),
    Mux([Wire; 3]),
    Majority([Wire; 3]),
}

impl Gate {
    fn inputs(&self) -> &[Wire] {
        match self {
            Gate::False | Gate::Input(_) => &[],
            Gate::And(wires) | Gate::Xor(wires) => wires,
            Gate::Mux(wires) | Gate::Majority(wires) => wires,
        }
    }
}

pub struct Circuit {
    /// The inputs of each come before it.
    pub gates: IndexSet<Gate, FxBuildHasher>,
    /// Requests for gates since the last call of `charge`.
    unpaid: usize,
}

/// The value of each gate under a solution.
pub struct Solution(pub Vec<bool>);

impl Solution {
    pub fn value(&self, wire: Wire) -> bool {
        self.0[wire.gate()] != wire.is_negated()
    }
}

impl Circuit {
    pub fn new() -> Circuit {
        Circuit { gates: IndexSet::from_iter([Gate::False]), unpaid: 0 }
    }

    pub fn charge(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.gates.len() > MAX_GATES {
            return Err(Stop::Memory);
        }
        budget.spend(std::mem::take(&mut self.unpaid) / 16 + 1)
    }

    fn gate(&mut self, gate: Gate) -> Wire {
        self.unpaid += 1;
        Wire(2 * self.gates.insert_full(gate).0 as u32)
    }

    pub fn input(&mut self) -> Wire {
        self.gate(Gate::Input(self.gates.len()))
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::TRUE, b) => b,
            (a, b) if a == b => a,
            (a, b) if a == Wire::FALSE || a == !b => Wire::FALSE,
            (a, b) => self.gate(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let negated = a.is_negated() != b.is_negated();
        let (a, b) = (Wire(a.0.min(b.0) & !1), Wire(a.0.max(b.0) & !1));
        let plain = match a {
            _ if a == b => Wire::FALSE,
            Wire::FALSE => b,
            _ => self.gate(Gate::Xor([a, b])),
        };
        plain.negated_if(negated)
    }

    pub fn mux(&mut self, select: Wire, a: Wire, b: Wire) -> Wire {
        if select.is_negated() {
            return self.mux(!select, b, a);
        }
        match (a, b) {
            _ if select == Wire::FALSE || a == b => b,
            _ if a == !b => self.xor(select, b),
            _ if a == Wire::TRUE || a == select => self.or(select, b),
            _ if a == Wire::FALSE || a == !select => self.and(!select, b),
            _ if b == Wire::TRUE || b == !select => self.or(!select, a),
            _ if b == Wire::FALSE || b == select => self.and(select, a),
            _ if a.is_negated() => !self.gate(Gate::Mux([select, !a, !b])),
            _ => self.gate(Gate::Mux([select, a, b])),
        }
    }

    pub fn majority(&mut self, mut wires: [Wire; 3]) -> Wire {
        wires.sort_unstable();
        match wires {
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [Wire::FALSE, b, c] => self.and(b, c),
            [Wire::TRUE, b, c] => self.or(b, c),
            [a, b, c] if a.is_negated() => !self.gate(Gate::Majority([!a, !b, !c])),
            _ => self.gate(Gate::Majority(wires)),
        }
    }

    /// For each gate, whether one of the `roots` depends on it.
    pub fn needed_by<'a>(&self, roots: impl IntoIterator<Item = &'a Wire>) -> Vec<bool> {
        let mut needed = vec![false; self.gates.len()];
        roots.into_iter().for_each(|root| needed[root.gate()] = true);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if needed[index] {
                gate.inputs().iter().for_each(|wire| needed[wire.gate()] = true);
            }
        }
        needed
    }
}
