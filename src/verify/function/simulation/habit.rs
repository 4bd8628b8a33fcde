//! What a loop has been seen to change. An inner loop is met again in each run of the outer one, and
//! to find its invariant from scratch each time would cost a power of the depth. Nothing here is trusted.

use std::rc::Rc;

use super::Simulation;
use super::graph::Node;
use super::loops::Invariant;
use super::memory::{Cell, Lag};
use super::state::{State, Variable};
use crate::ir::{Instruction, Op};

pub struct Habit<'a> {
    /// The variables that vary, with values that tell which of them agree.
    values: Vec<(Variable, Node)>,
    /// For the cells that did not stay as they were, by their first access: what became of them.
    cells: Vec<(&'a Instruction, Option<Rc<Cell<'a>>>)>,
    keeps_answers: bool,
}

impl<'a> Simulation<'a> {
    /// Absent if the invariant speaks of values that belong to this one meeting with the loop.
    pub(super) fn habit(&self, first: &State<'a>, invariant: &Invariant<'a>) -> Option<Habit<'a>> {
        let Invariant { state, parameters, related, derived, claims, .. } = invariant;
        let is_parameter = |node| parameters.iter().any(|it| it.0 == node);
        let is_general = |value: Node| {
            is_parameter(value)
                || derived.iter().any(|&it| state.values.get(it) == Some(value))
                || matches!(self.graph.op(value), Some((Op::Cast(_), _)))
                    && is_parameter(self.graph.operands(value)[0])
        };
        let is_old = |cell: &Rc<Cell>| {
            cell.lag == Lag::None && first.cells.iter().any(|it| it.is_at_place_of(cell))
        };
        let with_value = |&variable: &Variable| Some((variable, state.values.get(variable)?));
        let outcome = |cell: &Rc<Cell<'a>>| {
            let last = state.cells.iter().find(|it| it.is_at_place_of(cell));
            let has_stayed = last.is_some_and(|it| it.value == cell.value);
            (!has_stayed).then_some((*cell.accesses.first()?, last.cloned()))
        };
        (claims.is_empty()
            && related.iter().filter_map(with_value).all(|it| is_general(it.1))
            && state
                .cells
                .iter()
                .filter(|it| it.value.is_some() || it.lag != Lag::None)
                .all(is_old))
        .then(|| Habit {
            values: related.iter().chain(derived).filter_map(with_value).collect(),
            cells: first.cells.iter().filter_map(outcome).collect(),
            keeps_answers: state.answers.len() == first.answers.len(),
        })
    }
}

impl<'a> Habit<'a> {
    /// What a later iteration is likely to make of a state.
    pub fn applied_to(&self, state: &State<'a>) -> State<'a> {
        let mut later = state.clone();
        self.values.iter().for_each(|&(variable, value)| later.values.set(variable, Some(value)));
        later.answers.retain(|_| self.keeps_answers);
        later.cells.retain_mut(|cell| {
            let is_own = |access| cell.accesses.first().is_some_and(|&it| std::ptr::eq(it, access));
            match self.cells.iter().find(|it| is_own(it.0)) {
                Some((_, Some(last))) => {
                    let cell = Rc::make_mut(cell);
                    (cell.value, cell.is_stored) = (last.value, cell.is_stored && last.is_stored);
                }
                Some((_, None)) => return false,
                None => {}
            }
            true
        });
        later
    }
}
