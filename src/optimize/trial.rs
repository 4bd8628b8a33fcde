//! Tries out a rule with `When: smaller`, or a mechanism: the rules go to work on what it made, and
//! all of that is undone unless the function has lost an instruction.
//!
//! This is how a negation sinks, an expression narrows and an operation enters the arms of a
//! `select`, to any depth. Each step is right by itself, so only the undoing is trusted.

use super::merge::only_entry;
use super::sweep::{Sweeper, Worklist};
use crate::analysis::{Graph, Reading, Scopes, ValueId, View};
use crate::ir::{Op, Type};

/// How many trials may be open, each on code that the one before made.
const MAX_DEPTH: usize = 6;
/// How many visits one trial may cost, with those inside it.
const MAX_VISITS: u32 = 96;

#[derive(Default)]
pub struct Trials {
    /// What the root of each open trial was.
    roots: Vec<(Option<View>, Type)>,
    visits: u32,
    /// The code at hand is not where the sweep is, but on the way into a `phi`.
    pub is_away: bool,
}

impl Trials {
    pub fn is_open(&self) -> bool {
        !self.roots.is_empty()
    }
}

impl Sweeper<'_> {
    /// Not where the rules have just rebuilt the root of an open trial.
    pub(super) fn may_start_trial(&self, root: ValueId) -> bool {
        let Trials { roots, visits, .. } = &self.trials;
        roots.is_empty()
            || roots.len() < MAX_DEPTH && *visits < MAX_VISITS && !roots.contains(&self.shape(root))
    }

    fn shape(&self, id: ValueId) -> (Option<View>, Type) {
        (self.graph.view(id, Reading::AsWritten), self.graph[id].ty.clone())
    }

    /// `change` replaces the root, and gives what is new before it. Tells if that was kept, and
    /// the new code is then settled.
    pub(super) fn try_out(
        &mut self,
        root: ValueId,
        work: &mut Worklist,
        change: impl FnOnce(&mut Graph, &Scopes) -> Option<Vec<ValueId>>,
    ) -> bool {
        if !self.trials.is_open() {
            self.trials.visits = 0;
        }
        let shape = self.shape(root);
        let (start, changes) = (self.graph.checkpoint(), self.changes.len());
        let Some(made) = change(&mut self.graph, &self.scopes) else {
            self.graph.roll_back(start);
            return false;
        };
        self.trials.roots.push(shape);
        let elsewhere = self.graph.take_unlisted(&start);
        self.settle_elsewhere(elsewhere);
        let settled = self.settle(made);
        self.trials.roots.pop();
        let is_smaller = self.graph.size < start.size;
        if is_smaller {
            self.graph.commit(start);
            work.settled.extend(settled);
        } else {
            self.graph.roll_back(start);
            self.changes.truncate(changes);
        }
        is_smaller
    }

    /// What is left of these instructions, in order, once no rule applies or the visits are spent.
    fn settle(&mut self, instructions: Vec<ValueId>) -> Vec<ValueId> {
        let pending = instructions.into_iter().rev().collect();
        let mut work = Worklist { pending, settled: Vec::new() };
        while let Some(id) = work.pending.pop() {
            self.trials.visits += 1;
            if self.trials.visits > MAX_VISITS {
                self.graph.visit(id);
                work.settled.push(id);
            } else {
                self.step(id, &mut work);
            }
        }
        work.settled
    }

    /// The new `phi`s of a rule, and the code before and after them.
    fn settle_elsewhere(&mut self, instructions: Vec<ValueId>) {
        let was_away = std::mem::replace(&mut self.trials.is_away, true);
        let mut is_on_edge = true;
        for id in instructions {
            let is_phi = self.graph[id].op() == Some(&Op::Phi);
            is_on_edge &= !is_phi;
            if is_phi && let Some(only) = only_entry(&self.analysis(id), id) {
                self.graph.replace(id, only);
            }
            // Only at the end of a block is all that the sweep has seen of it sure to come first.
            let is_last = self.graph.is_at_terminator(id);
            for id in if is_on_edge && is_last { self.settle(vec![id]) } else { vec![id] } {
                self.graph.forget_visit(id);
                self.graph.list_later(id);
            }
        }
        self.trials.is_away = was_away;
    }
}
