//! What a run meets on its way. It steers the search for worlds, and has no part in a finding.

use super::value::{Pointer, Value};

/// Runs that differ only after this many steps count as alike. Long ones would crowd out others.
pub const TELLING_STEPS: usize = 150;

/// A point at which a slightly different world would take the run elsewhere.
#[derive(Clone, Copy, Debug)]
pub enum Clue {
    /// This many bytes are accessed, or must be in bounds.
    Access(Pointer, u16),
    /// The pointer is compared with this address.
    Comparison(Pointer, u64),
    /// A callee looks this digest up in its table.
    Case { callee: usize, digest: u8 },
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    enabled: bool,
    pub steps: usize,
    /// A hash that is equal for runs which go much the same way.
    pub shape: u64,
    pub clues: Vec<Clue>,
}

impl Trace {
    pub fn new(enabled: bool) -> Trace {
        Trace { enabled, ..Trace::default() }
    }

    pub fn step(&mut self, result: Option<Value>) {
        self.steps += 1;
        self.mix(match result {
            None => 0,
            Some(Value::Poison) => 1,
            Some(Value::Int { bits, undef: 0, .. }) => 2 + u64::from(bits == 0),
            Some(Value::Pointer(pointer)) => 4 + u64::from(pointer.block.is_some()),
            Some(_) => 6,
        });
    }

    pub fn note(&mut self, clue: Clue) {
        if !self.enabled {
            return;
        }
        // It matters which calls a callee can tell apart.
        if let Clue::Case { digest, .. } = clue {
            let cases = self.clues.iter().filter_map(|earlier| match earlier {
                Clue::Case { digest, .. } => Some(*digest),
                _ => None,
            });
            self.mix(cases.take_while(|earlier| *earlier != digest).count() as u64);
        }
        self.clues.push(clue);
    }

    fn mix(&mut self, number: u64) {
        if self.steps <= TELLING_STEPS {
            self.shape = self.shape.wrapping_mul(31).wrapping_add(number + 1);
        }
    }
}
