//! Changes to a graph that may be taken back.

use smallvec::SmallVec;

use super::graph::{Graph, Kind, Use, ValueId};
use crate::ir::Flags;

/// What it takes to undo one change.
pub enum Change {
    Added(ValueId),
    /// With the operands that it had.
    Erased(ValueId, SmallVec<[ValueId; 3]>),
    /// With the uses that it had.
    Replaced(ValueId, SmallVec<[Use; 1]>),
    Swapped(ValueId),
    Head {
        id: ValueId,
        kind: Kind,
        flags: Flags,
        annotated: bool,
    },
}

/// Empty while no checkpoint is open.
#[derive(Default)]
pub struct Journal {
    changes: Vec<Change>,
    open: usize,
}

impl Journal {
    pub fn is_open(&self) -> bool {
        self.open > 0
    }

    pub fn note(&mut self, change: impl FnOnce() -> Change) {
        if self.open > 0 {
            self.changes.push(change());
        }
    }
}

/// Ends in [`Graph::commit`] or [`Graph::roll_back`], the innermost first.
#[must_use]
pub struct Checkpoint {
    changes: usize,
    pub(super) unlisted: usize,
    touched: usize,
    originals_erased: usize,
    pub size: usize,
}

impl Graph<'_> {
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.journal.open += 1;
        Checkpoint {
            changes: self.journal.changes.len(),
            unlisted: self.unlisted.len(),
            touched: self.touched.len(),
            originals_erased: self.originals_erased,
            size: self.size,
        }
    }

    /// Keeps the changes, though an outer checkpoint may still undo them.
    pub fn commit(&mut self, _: Checkpoint) {
        self.journal.open -= 1;
        if self.journal.open == 0 {
            self.journal.changes.clear();
        }
    }

    /// Afterwards only the order of each value's users may differ from what it was.
    pub fn roll_back(&mut self, to: Checkpoint) {
        for change in self.journal.changes.split_off(to.changes).into_iter().rev() {
            self.undo(change);
        }
        self.journal.open -= 1;
        self.unlisted.truncate(to.unlisted);
        self.touched.truncate(to.touched);
        (self.originals_erased, self.size) = (to.originals_erased, to.size);
    }

    fn undo(&mut self, change: Change) {
        match change {
            Change::Added(id) => {
                self.take_operands(id);
                self.at(id).erased = true;
            }
            Change::Erased(id, operands) => {
                self.at(id).erased = false;
                operands.into_iter().for_each(|operand| self.add_operand(id, operand));
            }
            Change::Replaced(old, uses) => {
                self.at(old).replacement = None;
                for used in uses {
                    self.detach(used);
                    self.attach(used, old);
                }
            }
            Change::Swapped(id) => self.exchange_operands(id),
            Change::Head { id, kind, flags, annotated } => {
                let value = self.at(id);
                (value.kind, value.flags, value.annotated) = (kind, flags, annotated);
            }
        }
    }
}
