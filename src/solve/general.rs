//! Runs the passes that prove a formula for every width.

use super::integers::{self, Products};
use super::lemmas::{Detail, abstracted};
use super::normalise::{Case, Floors, SplitOrder, peel_differences};
use super::passes::{self, ByShape, GeneralPass};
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
    if progress.rules_out(terms, whole.formula, Detail::Basic, passes::GENERAL_WHOLE, budget)? {
        return Ok(progress);
    }
    let rest = budget.capped(passes::GENERAL_GOALS);
    for goal in whole.goals(terms, budget)? {
        if budget.optional(progress.rules_out_goal(terms, &goal, &rest))? != Some(true) {
            progress.open.push(goal);
        }
    }
    Ok(progress)
}

impl ByShape {
    fn of(self, terms: &Terms, formula: Term) -> u64 {
        if integers::is_positional(terms, formula) { self.positional } else { self.other }
    }
}

impl Progress {
    fn rules_out_goal(
        &mut self,
        terms: &mut Terms,
        goal: &Case,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (formula, suspects) = (goal.formula, self.suspects.len());
        let mut was_cut_short = false;
        for &pass in passes::GENERAL {
            let is_ruled_out = match pass {
                GeneralPass::Automaton(steps) => {
                    let is_ruled_out =
                        self.rules_out(terms, formula, Detail::Basic, steps, budget)?;
                    was_cut_short = self.suspects.len() == suspects;
                    is_ruled_out
                }
                GeneralPass::Peeling(steps) => {
                    let peeled = peel_differences(terms, formula);
                    peeled != formula
                        && self.rules_out(terms, peeled, Detail::Basic, steps, budget)?
                }
                GeneralPass::Positions => self.rules_out_by_positions(terms, formula, budget)?,
                GeneralPass::LongerAutomaton(steps) => {
                    let steps = steps.of(terms, formula);
                    was_cut_short && self.rules_out(terms, formula, Detail::Basic, steps, budget)?
                }
                GeneralPass::Splitting { steps, each_case } => {
                    let effort = budget.capped(steps.of(terms, formula));
                    let falls = goal.falls_to_splitting(
                        terms,
                        SplitOrder::Oldest,
                        &effort,
                        |terms, case| {
                            Ok(self.rules_out(terms, case, Detail::Basic, each_case, &effort)?
                                || self.rules_out_by_positions(terms, case, &effort)?)
                        },
                    );
                    budget.optional(falls)? == Some(true)
                }
                GeneralPass::AllLemmas(steps) => {
                    self.rules_out(terms, formula, Detail::Full, steps.of(terms, formula), budget)?
                }
                GeneralPass::Integers(steps) => {
                    let effort = budget.capped(steps);
                    let found = integers::decide(terms, formula, Products::Lemmas, &effort);
                    let is_ruled_out = matches!(budget.optional(found)?, Some(None));
                    if is_ruled_out {
                        self.method = self.method.max(Method::Integers);
                    }
                    is_ruled_out
                }
            };
            if is_ruled_out {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn rules_out_by_positions(
        &mut self,
        terms: &mut Terms,
        formula: Term,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let positions = integers::rules_out_by_positions(
            terms,
            formula,
            &budget.capped(passes::GENERAL_POSITIONS),
        );
        let is_ruled_out = budget.optional(positions)? == Some(true);
        if is_ruled_out {
            self.method = self.method.max(Method::Positions);
        }
        Ok(is_ruled_out)
    }

    /// Whether the automaton, with lemmas for what it cannot express, rules the formula out.
    fn rules_out(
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
