//! The order of the methods that prove a formula for every width.

use super::integers::{self, Products};
use super::lemmas::{Detail, abstracted};
use super::normalise::{Case, Floors, peel_differences};
use super::{Budget, Method, Stop, automaton};
use crate::term::{Term, Terms, WidthAssignment};

/// What the general methods make of a formula.
pub struct Progress {
    /// The parts that they could not rule out. None are left if the formula has no model.
    pub open: Vec<Case>,
    /// The dearest method that ruled out a part.
    pub method: Method,
    /// Widths at which the automaton has a model, which may be one of an abstraction only.
    pub suspects: Vec<WidthAssignment>,
}

/// The attempts are limited in steps, so the outcome does not depend on the machine.
pub fn prove(terms: &mut Terms, formula: Term, budget: &Budget) -> Result<Progress, Stop> {
    let mut progress =
        Progress { open: Vec::new(), method: Method::Normalisation, suspects: Vec::new() };
    let whole = Case::new(formula).normalised(terms, budget)?;
    if progress.refutes(terms, whole.formula, Detail::Basic, 6_000, budget)? {
        return Ok(progress);
    }
    let rest = budget.capped(1_500_000);
    for goal in whole.goals(terms, budget)? {
        if budget.optional(progress.refutes_goal(terms, &goal, &rest))? != Some(true) {
            progress.open.push(goal);
        }
    }
    Ok(progress)
}

impl Progress {
    fn refutes_goal(
        &mut self,
        terms: &mut Terms,
        goal: &Case,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (formula, suspects) = (goal.formula, self.suspects.len());
        if self.refutes(terms, formula, Detail::Basic, 6_000, budget)? {
            return Ok(true);
        }
        let was_cut_short = self.suspects.len() == suspects;
        let peeled = peel_differences(terms, formula);
        if peeled != formula && self.refutes(terms, peeled, Detail::Basic, 10_000, budget)? {
            return Ok(true);
        }
        if self.refutes_by_positions(terms, formula, budget)? {
            return Ok(true);
        }
        let is_positional = integers::is_positional(terms, formula);
        let steps = if is_positional { 60_000 } else { 400_000 };
        if was_cut_short && self.refutes(terms, formula, Detail::Basic, steps, budget)? {
            return Ok(true);
        }
        let effort = budget.capped(if is_positional { 600_000 } else { 50_000 });
        let splitting = goal.falls_to_splitting(terms, &effort, |terms, case| {
            Ok(self.refutes(terms, case, Detail::Basic, 4_000, &effort)?
                || self.refutes_by_positions(terms, case, &effort)?)
        });
        if budget.optional(splitting)? == Some(true)
            || self.refutes(terms, formula, Detail::Full, 15_000, budget)?
        {
            return Ok(true);
        }
        let found = integers::decide(terms, formula, Products::Lemmas, &budget.capped(500_000));
        if matches!(budget.optional(found)?, Some(None)) {
            self.method = self.method.max(Method::Integers);
            return Ok(true);
        }
        self.refutes(terms, formula, Detail::Full, steps / 2, budget)
    }

    fn refutes_by_positions(
        &mut self,
        terms: &mut Terms,
        formula: Term,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let positions = integers::refutes_by_positions(terms, formula, &budget.capped(300_000));
        let is_refuted = budget.optional(positions)? == Some(true);
        if is_refuted {
            self.method = self.method.max(Method::Positions);
        }
        Ok(is_refuted)
    }

    /// Whether the automaton, with lemmas for what it cannot express, rules the formula out.
    fn refutes(
        &mut self,
        terms: &mut Terms,
        formula: Term,
        detail: Detail,
        steps: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        if formula == Term::FALSE {
            return Ok(true);
        }
        let floors = Floors::of(terms, formula);
        let weaker = abstracted(terms, formula, detail, |terms, term| {
            !automaton::is_exact(terms, &floors, term)
        });
        let method = if weaker == formula { Method::Automaton } else { Method::Lemmas };
        let weaker = if weaker == formula {
            formula
        } else {
            Case::new(weaker).normalised(terms, budget)?.formula
        };
        match budget.optional(automaton::search(terms, weaker, &budget.capped(steps)))? {
            Some(None) => self.method = self.method.max(method),
            Some(Some(widths)) => {
                self.suspects.push(widths);
                return Ok(false);
            }
            None => return Ok(false),
        }
        Ok(true)
    }
}
