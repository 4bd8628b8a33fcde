//! A circuit as a decision diagram.

use super::circuit::{Circuit, Gate, Solution, Wire};
use crate::solve::bdd::{Bdd, Diagrams, Level};
use crate::solve::{Budget, Stop};

/// Operations on diagrams take a frame of the stack for each.
const MAX_INPUTS: usize = 1024;

impl Circuit {
    /// Values of the inputs that make `root` true. They are tested in this order.
    pub fn solve_by_diagram(
        &self,
        root: Wire,
        order: impl Iterator<Item = Wire>,
        budget: &Budget,
    ) -> Result<Option<Solution>, Stop> {
        let needed = self.needed_by([&root]);
        let inputs: Vec<usize> = order.map(Wire::gate).filter(|&gate| needed[gate]).collect();
        if inputs.len() > MAX_INPUTS {
            return Err(Stop::Steps);
        }
        let mut diagrams = Diagrams::new(budget);
        // For each gate: when its output is true, and when it is false.
        let mut outputs = vec![[Bdd::FALSE, Bdd::TRUE]; self.gates.len()];
        for (level, &gate) in inputs.iter().enumerate() {
            outputs[gate][0] = diagrams.variable(level as Level);
        }
        for (index, gate) in self.gates.iter().enumerate().filter(|(index, _)| needed[*index]) {
            let of = |wire: Wire| outputs[wire.gate()][usize::from(wire.is_negated())];
            let output = match *gate {
                Gate::False | Gate::Input(_) => outputs[index][0],
                Gate::And([a, b]) => diagrams.and(of(a), of(b)),
                Gate::Xor([a, b]) => diagrams.ite(of(a), of(!b), of(b)),
                Gate::Mux([select, a, b]) => diagrams.ite(of(select), of(a), of(b)),
                Gate::Majority([a, b, c]) => {
                    let (either, both) = (diagrams.or(of(a), of(b)), diagrams.and(of(a), of(b)));
                    diagrams.ite(of(c), either, both)
                }
            };
            outputs[index] = [output, diagrams.not(output)];
            diagrams.check()?;
        }
        let holds = outputs[root.gate()][usize::from(root.is_negated())];
        Ok((holds != Bdd::FALSE).then(|| {
            let mut values = vec![false; self.gates.len()];
            for level in diagrams.solution(holds) {
                values[inputs[level as usize]] = true;
            }
            Solution(values)
        }))
    }
}
