//! A circuit as clauses for the SAT solver.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Theory, lbool};

use super::circuit::{Circuit, Gate, Solution, Wire};
use crate::solve::{Budget, Stop};

/// A SAT solver that knows some gates of a circuit. More may be added between searches.
pub struct Clauses<'a> {
    solver: Solver<Meter<'a>>,
    budget: &'a Budget,
    /// For each gate. It is `Lit::UNDEF` until the gate is defined.
    literals: Vec<Lit>,
}

impl<'a> Clauses<'a> {
    /// `size` is about how many gates there will be, which sets the price of a conflict.
    pub fn new(size: usize, budget: &'a Budget) -> Clauses<'a> {
        let meter = Meter { budget, per_conflict: 8 + size / 250, unpaid: Cell::new(0) };
        Clauses { solver: Solver::new(SolverOpts::default(), meter), budget, literals: Vec::new() }
    }

    /// The wire's gate must be defined.
    pub fn literal(&self, wire: Wire) -> Lit {
        self.literals[wire.gate()] ^ wire.is_negated()
    }

    /// One of these wires must be true.
    pub fn require(&mut self, wires: &[Wire]) {
        let mut clause = wires.iter().map(|&wire| self.literal(wire)).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Defines those of the `needed` gates that are new.
    pub fn define(&mut self, circuit: &Circuit, needed: &[bool]) -> Result<(), Stop> {
        let Clauses { solver, budget, literals } = self;
        literals.resize(circuit.gates.len(), Lit::UNDEF);
        let mut buffer = Vec::new();
        for (index, gate) in circuit.gates.iter().enumerate() {
            if !needed[index] || literals[index] != Lit::UNDEF {
                continue;
            }
            budget.spend(1)?;
            let out = Lit::new(solver.new_var_default(), true);
            literals[index] = out;
            let literal = |wire: Wire| literals[wire.gate()] ^ wire.is_negated();
            let clauses: &[&[Lit]] = match *gate {
                Gate::False => &[&[!out]],
                Gate::Input(_) => &[],
                Gate::And(wires) => {
                    let [a, b] = wires.map(literal);
                    &[&[!out, a], &[!out, b], &[out, !a, !b]]
                }
                Gate::Xor(wires) => {
                    let [a, b] = wires.map(literal);
                    &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]]
                }
                Gate::Mux(wires) => {
                    let [s, a, b] = wires.map(literal);
                    &[
                        &[!s, !a, out],
                        &[!s, a, !out],
                        &[s, !b, out],
                        &[s, b, !out],
                        &[!a, !b, out],
                        &[a, b, !out],
                    ]
                }
                Gate::Majority(wires) => {
                    let [a, b, c] = wires.map(literal);
                    &[
                        &[!a, !b, out],
                        &[!a, !c, out],
                        &[!b, !c, out],
                        &[a, b, !out],
                        &[a, c, !out],
                        &[b, c, !out],
                    ]
                }
            };
            for clause in clauses {
                buffer.clear();
                buffer.extend_from_slice(clause);
                solver.add_clause_reuse(&mut buffer);
            }
        }
        Ok(())
    }

    /// A solution that `theory` does not object to.
    pub fn solve(&mut self, theory: &mut impl Theory) -> Result<Option<Solution>, Stop> {
        let Clauses { solver, budget, literals } = self;
        let result = solver.solve_limited_th(theory, &[]);
        if result == lbool::FALSE {
            return Ok(None);
        }
        if result != lbool::TRUE {
            return Err(budget.check().err().unwrap_or(Stop::Steps));
        }
        let is_true =
            |&literal: &Lit| literal != Lit::UNDEF && solver.value_lit(literal) == lbool::TRUE;
        Ok(Some(Solution(literals.iter().map(is_true).collect())))
    }
}

/// Charges the SAT solver's decisions and conflicts to a budget.
struct Meter<'a> {
    budget: &'a Budget,
    per_conflict: usize,
    /// In quarters of a step.
    unpaid: Cell<usize>,
}

impl Callbacks for Meter<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt | ClauseKind::Theory) {
            *self.unpaid.get_mut() += 4 * self.per_conflict;
        }
    }

    fn stop(&self) -> bool {
        let unpaid = self.unpaid.replace(self.unpaid.get() + 1);
        if unpaid < 256 {
            return false;
        }
        let is_over = self.budget.spend(unpaid / 4).is_err();
        // The solver asks again as it unwinds, and must hear the same.
        self.unpaid.set(if is_over { 256 } else { 0 });
        is_over
    }
}
