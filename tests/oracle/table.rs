//! A callee's body that tells its calls apart, so that the search can change one call at a time.
//!
//! It looks at what its declaration lets it see, and has a script for each thing that it may find.

use super::attribute::{Attribute, Rights};
use super::script::{Action, Author, Datum, Place, Root, Script};
use super::value::Value;
use super::world::{one_in, pick};

/// A script or an opening with this many actions gets no more.
const LONGEST: usize = 8;

#[derive(Clone)]
pub struct Table {
    /// The digest that these leave selects the script.
    pub opening: Vec<Action>,
    cases: Vec<(u8, Script)>,
    /// Whether this one takes notes holds for all.
    pub otherwise: Script,
}

impl Table {
    pub fn script(&self, digest: u8) -> &Script {
        let case = self.cases.iter().find(|(key, _)| *key == digest);
        case.map_or(&self.otherwise, |(_, script)| script)
    }
}

impl Author<'_> {
    /// It mostly does nothing at first, which keeps the source defined.
    pub fn table(&mut self) -> Table {
        let mut otherwise = self.script();
        if !one_in(&mut self.rng, 4) {
            otherwise.actions.retain(|action| self.is_promised(action));
        }
        let opening = (0..self.rng.u32(..3)).flat_map(|_| self.look()).collect();
        Table { opening, cases: Vec::new(), otherwise }
    }

    /// Changes what the table does on this digest, or on any other.
    pub fn revise(&mut self, table: &mut Table, digest: Option<u8>) {
        match (self.rng.u32(..8), digest) {
            (0, _) => {
                if table.opening.len() >= LONGEST || one_in(&mut self.rng, 3) {
                    table.opening.clear();
                }
                table.opening.extend(self.look());
                table.cases.clear();
            }
            (1..3, _) | (_, None) => self.edit(&mut table.otherwise),
            (_, Some(digest)) => {
                let mut script = table.script(digest).clone();
                self.edit(&mut script);
                table.cases.retain(|(key, _)| *key != digest);
                table.cases.push((digest, script));
            }
        }
    }

    /// Whether the action may be one that `initializes` or `noreturn` calls for.
    fn is_promised(&self, action: &Action) -> bool {
        let attributes = &self.signature.attributes;
        match *action {
            Action::Write(Place { root: Root::Argument(index), .. }, ..) => {
                attributes.parameters[index].iter().any(|a| matches!(a, Attribute::Initializes(_)))
            }
            Action::StopIf(0, ..) => attributes.function.contains(&Attribute::NoReturn),
            _ => false,
        }
    }

    /// Actions that add one fact about the call to the digest.
    fn look(&mut self) -> Vec<Action> {
        (0..20).find_map(|_| self.try_look()).unwrap_or_default()
    }

    fn try_look(&mut self) -> Option<Vec<Action>> {
        let (place, licence) = self.place()?;
        let place = if one_in(&mut self.rng, 4) { place } else { Place { offset: 0, ..place } };
        let is_argument = matches!(place.root, Root::Argument(_));
        Some(match self.rng.u32(..12) {
            0 => vec![Action::Use(self.rng.choice(0..self.signature.parameters.len())?)],
            1..4 if licence.during_call.read => {
                vec![Action::Read(place, pick(&mut self.rng, &[1, 1, 1, 2, 4, 8]), 1)]
            }
            4..7 if is_argument && licence.reveal_address => vec![Action::ReadAddress(place)],
            7 if is_argument && licence.test_for_null => vec![Action::TestForNull(place)],
            8 if self.effects.inaccessible.read => vec![Action::ReadState],
            9 if self.rng.bool() => vec![Action::CountEvents],
            // Even a function that may only write can read its own writes, and so find an alias.
            10.. if licence.during_call.write => {
                let (other, _) = self.place().filter(|(_, licence)| licence.during_call.write)?;
                let write = |place, n| Action::Write(place, 1, Datum::Fixed(Value::int(n)));
                vec![write(place, 0), write(other, 1), Action::Read(place, 1, 1)]
            }
            _ => return None,
        })
    }

    fn edit(&mut self, script: &mut Script) {
        let position = self.rng.usize(..=script.actions.len());
        match (self.rng.u32(..12), self.signature.result) {
            (0, _) => *script = self.script(),
            (1..4, Some(ty)) => script.results = vec![self.result(ty)],
            (1..6, _) if script.actions.get(position).is_some_and(|a| !self.is_promised(a)) => {
                script.actions.remove(position);
            }
            _ if script.actions.len() < LONGEST => {
                script.actions.splice(position..position, self.addition());
            }
            _ => {}
        }
    }

    fn addition(&mut self) -> Vec<Action> {
        match self.rng.u32(..12) {
            0 | 1 => self.look(),
            // A branch that is never taken, but is undefined if what it looks at is poison.
            2 => [self.look(), vec![Action::StopIf(1, 2, self.stop())]].concat(),
            3 if self.effects.inaccessible == Rights::ALL => vec![Action::KeepNewBlock],
            _ => Vec::from_iter((0..20).find_map(|_| self.action())),
        }
    }
}
