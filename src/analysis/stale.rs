//! Which instructions are worth another look: those near which something has changed since the last.
//!
//! This only saves time. To miss one leaves a rewrite undone, and makes none wrong.

use super::graph::{Graph, ValueId};

/// Through how many users a change is felt: as far as patterns and analyses look.
const REACH: u8 = 7;

#[derive(Clone, Copy, Debug)]
pub struct Staleness {
    is_touched: bool,
    /// How much further a change was felt at its last visit.
    reach: u8,
}

impl Staleness {
    pub const NEW: Staleness = Staleness { is_touched: true, reach: 0 };
}

impl Graph<'_> {
    /// Whether something has changed at an instruction, or at what it is computed from, since it
    /// was last asked. Operands are asked before their users.
    pub fn refresh(&mut self, id: ValueId) -> bool {
        // What happens after a checkpoint may yet be undone.
        if self.journal.is_open() {
            return true;
        }
        while let Some(touched) = self.touched.pop() {
            self.at(touched).staleness.is_touched = true;
        }
        let felt = |&operand: &ValueId| self[operand].staleness.reach.saturating_sub(1);
        let reach = match self[id].staleness.is_touched {
            true => REACH,
            false => self[id].operands.iter().map(felt).max().unwrap_or(0),
        };
        self.at(id).staleness = Staleness { is_touched: false, reach };
        reach > 0
    }
}
