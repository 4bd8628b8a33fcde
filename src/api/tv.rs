//! Checks that each target function refines its source.

use super::pairs::{Pair, Request, with_pairs};
use super::{Host, Result};
use crate::report::{Entry, Subject};
use crate::semantics::Definition;
use crate::verify::{Options, Outcome, Unroll, Validation, Verdict, verify_functions};

pub struct Settings<'a> {
    pub options: &'a Options,
    pub unroll: Unroll,
    /// Also check that each source refines its target.
    pub bidirectional: bool,
}

pub fn run(request: Request, settings: &Settings, host: Host) -> Result<Vec<Entry>> {
    with_pairs(request, host, |mut pairs| {
        if settings.bidirectional {
            let reversed = |Pair { sides: [a, b], .. }| Pair { sides: [b, a], is_reversed: true };
            pairs = pairs.into_iter().flat_map(|pair| [pair, reversed(pair)]).collect();
        }
        host.check_all(&pairs, Pair::subject, |pair, subject| {
            pair.check(subject, settings.options, settings.unroll)
        })
    })
}

/// The result for one pair, as the source and the target.
pub(super) fn check_pair(
    [source, target]: [Definition; 2],
    subject: Subject,
    options: &Options,
    unroll: Unroll,
) -> Entry {
    let Validation { outcome, reason_in_target } =
        verify_functions(source, target, options, unroll);
    Entry { reason_in_target, ..Entry::new(subject, outcome) }
}

impl Pair<'_> {
    pub(super) fn check(&self, subject: Subject, options: &Options, unroll: Unroll) -> Entry {
        for ((input, function), reason_in_target) in self.sides.into_iter().zip([false, true]) {
            if let Some(error) = input.module.malformed.get(&function.name) {
                let outcome = Outcome::because(Verdict::Error, error.clone());
                return Entry { reason_in_target, ..Entry::new(subject, outcome) };
            }
        }
        let unroll = match self.is_reversed {
            false => unroll,
            true => Unroll { source: unroll.target, target: unroll.source },
        };
        check_pair(self.definitions(), subject, options, unroll)
    }
}
