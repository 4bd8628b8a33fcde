//! Bodies for declared functions: a few actions that the source's declaration allows.
//!
//! Both sides get the same body. It is an ordinary program, so the attributes of a call site or of
//! the target's declaration are checked against it like those of any other function.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::attribute::*;
use super::machine::Stop;
use super::program::{Signature, Type};
use super::value::*;
use super::world::{World, one_in, pick};

/// How a body gets hold of a pointer.
#[derive(Clone, Copy, Debug)]
pub enum Root {
    Argument(usize),
    Known(Pointer),
    /// The pointer that an earlier call kept. An action on it is skipped if there is none.
    Kept,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub root: Root,
    /// The pointer is loaded from the root.
    pub indirect: bool,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum Datum {
    Fixed(Value),
    /// The one byte that the body computes with: a hash of all that it has read.
    Digest,
    Argument(usize),
    Pointer(Place),
    /// With its size and alignment.
    NewBlock(Storage, u8, u8),
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Adds an integer argument to the digest, or only whether a pointer is poison.
    Use(usize),
    /// Adds this many bytes, which have this alignment.
    Read(Place, u8, u8),
    ReadAddress(Place),
    /// Adds what has been written to inaccessible memory, by callees and by others.
    ReadState,
    /// Adds the number of earlier events, if this call is one and so may act differently each time.
    CountEvents,
    /// `ptrtoint`.
    Expose(Place),
    TestForNull(Place),
    /// Adds poison if the place is not in bounds.
    TestBounds(Place),
    /// `and` with 0, which tells undef from poison.
    ClearDigest,
    Write(Place, u8, Datum),
    Keep(Place),
    /// Allocates a block, for a later call to use or free.
    KeepNewBlock,
    Free(Place),
    /// Stops if the digest, masked by the first number, is the second.
    StopIf(u8, u8, Stop),
}

#[derive(Clone, Debug)]
pub struct Script {
    /// It notes its call and all that it reads in inaccessible memory, which makes it an event.
    pub takes_notes: bool,
    pub actions: Vec<Action>,
    /// The lowest bit of the digest selects one, if there are two.
    pub results: Vec<Datum>,
}

/// The scripts of one world, by callee and seed. Its runs meet the same few again and again.
#[derive(Clone, Default)]
pub struct Scripts(RefCell<Vec<(ScriptKey, Rc<Script>)>>);

type ScriptKey = (usize, u64);

impl Scripts {
    pub fn get(&self, callee: usize, mut author: Author) -> Rc<Script> {
        let (key, mut known) = ((callee, author.rng.get_seed()), self.0.borrow_mut());
        let position = known.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
            known.push((key, Rc::new(author.script())));
            known.len() - 1
        });
        Rc::clone(&known[position].1)
    }
}

/// Draws a script that keeps a declaration's attributes.
pub struct Author<'a> {
    pub world: &'a World<'a>,
    pub signature: &'a Signature,
    pub effects: Effects,
    pub rng: Rng,
}

impl Author<'_> {
    fn has(&self, attribute: Attribute) -> bool {
        self.signature.attributes.function.contains(&attribute)
    }

    pub fn script(&mut self) -> Script {
        let mut actions = Vec::new();
        for index in 0..self.signature.parameters.len() {
            if self.rng.bool() {
                actions.push(Action::Use(index));
            }
        }
        if one_in(&mut self.rng, 6) {
            actions.extend(self.survey());
        }
        for _ in 0..pick(&mut self.rng, &[0, 1, 1, 2, 2, 3, 4]) {
            actions.extend((0..6).find_map(|_| self.action()));
        }
        for (index, attributes) in self.signature.attributes.parameters.iter().enumerate() {
            for attribute in attributes {
                if let Attribute::Initializes(size) = *attribute {
                    let place = Place { root: Root::Argument(index), indirect: false, offset: 0 };
                    let write = Action::Write(place, size, self.integer());
                    actions.insert(self.rng.usize(..=actions.len()), write);
                }
            }
        }
        if self.has(Attribute::NoReturn) {
            actions.push(Action::StopIf(0, 0, self.stop()));
        }
        let takes_notes = self.effects.inaccessible.write && self.rng.bool();
        let mut results = Vec::from_iter(self.signature.result.map(|ty| self.result(ty)));
        if matches!(results[..], [Datum::Pointer(_) | Datum::Fixed(Value::Pointer(_))])
            && one_in(&mut self.rng, 3)
        {
            results.push(self.result(Type::Pointer));
        }
        Script { takes_notes, actions, results }
    }

    /// Reads many places and may then stop, as a few random actions seldom would.
    fn survey(&mut self) -> Vec<Action> {
        let size = pick(&mut self.rng, &[1, 1, 2, 4, 8]);
        let mut actions = Vec::new();
        for _ in 0..8 {
            if let Some((place, licence)) = self.place()
                && licence.during_call.read
                && !place.indirect
            {
                actions.push(Action::Read(Place { offset: 0, ..place }, size, 1));
            }
        }
        match self.rng.u32(..6) {
            0..3 => actions.push(Action::StopIf(0b1100, self.rng.u8(..) & 0b1100, self.stop())),
            // A branch that is never taken, but is undefined if poison was read. Undef passes.
            3 => actions.extend([Action::ClearDigest, Action::StopIf(1, 1, self.stop())]),
            _ => {}
        }
        actions
    }

    pub fn stop(&mut self) -> Stop {
        match self.rng.u32(..5) {
            0..2 if !self.has(Attribute::NoUnwind) => Stop::Unwinds,
            0..4 if !self.has(Attribute::WillReturn) => Stop::Hangs,
            _ => Stop::Undefined("in-callee"),
        }
    }

    pub fn action(&mut self) -> Option<Action> {
        let (place, licence) = self.place()?;
        let size = pick(&mut self.rng, &[1, 1, 1, 2, 4, 4, 8]);
        let rights = licence.during_call;
        match self.rng.u32(..24) {
            0..6 if rights.read => {
                Some(Action::Read(place, size, pick(&mut self.rng, &[1, 1, 1, size, 8])))
            }
            6..11 if rights.write => Some(Action::Write(place, size, self.integer())),
            11 if rights.write => {
                let (stored, licence) = self.place()?;
                licence.reveal_address.then_some(Action::Write(place, 8, Datum::Pointer(stored)))
            }
            12..14 if licence.reveal_address => Some(Action::ReadAddress(place)),
            14 if licence.test_for_null => Some(Action::TestForNull(place)),
            15..18 if licence.after_call.read && self.effects.inaccessible.write => {
                Some(Action::Keep(Place { offset: 0, ..place }))
            }
            18 if rights.write && licence.free && !self.has(Attribute::NoFree) => {
                Some(Action::Free(Place { offset: 0, ..place }))
            }
            19..22 => {
                let mask = pick(&mut self.rng, &[0, 0, 1, 1, 4, 255]);
                let value = self.world.ingredients.number(&mut self.rng) as u8 & mask;
                Some(Action::StopIf(mask, value, self.stop()))
            }
            22 if one_in(&mut self.rng, 3) => Some(Action::ClearDigest),
            22 if licence.after_call == Rights::ALL => Some(Action::Expose(place)),
            23 if one_in(&mut self.rng, 3) => Some(Action::TestBounds(place)),
            _ => None,
        }
    }

    /// A pointer, and what the declaration allows with it.
    pub fn place(&mut self) -> Option<(Place, Licence)> {
        let Signature { parameters, attributes, .. } = self.signature;
        let mut licence = Licence::of([]);
        let index = self.rng.usize(..parameters.len().max(1));
        let (root, rights) = match self.rng.u32(..10) {
            0..5 if parameters.get(index) == Some(&Type::Pointer) => {
                licence = Licence::of(&attributes.parameters[index]);
                let own_copy = attributes.parameters[index].contains(&Attribute::ByVal);
                (Root::Argument(index), if own_copy { Rights::ALL } else { self.effects.arguments })
            }
            0 | 5 | 6 if self.effects.inaccessible.read => (Root::Kept, self.effects.other),
            _ => {
                let same_as_argument = self.rng.choice(&self.world.arguments);
                let pointer = match (self.rng.u32(..6), same_as_argument) {
                    (0, _) => Pointer::to(self.world.errno),
                    (1..3, Some(Value::Pointer(pointer))) => *pointer,
                    _ => self.world.pointer(&mut self.rng),
                };
                let errno = pointer.block == Some(self.world.errno as u8);
                (Root::Known(pointer), if errno { self.effects.errno } else { self.effects.other })
            }
        };
        licence.during_call = licence.during_call.and(rights);
        let indirect = one_in(&mut self.rng, 6);
        if indirect {
            licence.during_call.read.then_some(())?;
            licence = Licence { during_call: self.effects.other, ..Licence::of([]) };
        }
        let offset = pick(&mut self.rng, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 4, 7, 8, -1, -4]);
        let offset = self.way_back().unwrap_or(offset);
        Some((Place { root, indirect, offset }, licence))
    }

    /// Sometimes, the offset that takes an argument from outside its block back to the start.
    fn way_back(&mut self) -> Option<i64> {
        let stray = self.world.arguments.iter().find_map(|argument| match argument {
            Value::Pointer(p) if self.world.memory.block_holding(*p, 0).is_none() => {
                p.block.map(|_| p.offset)
            }
            _ => None,
        })?;
        one_in(&mut self.rng, 3).then_some(stray.wrapping_neg())
    }

    fn integer(&mut self) -> Datum {
        match self.rng.u32(..8) {
            0 => Datum::Fixed(Value::Poison),
            1..5 => Datum::Digest,
            _ => Datum::Fixed(Value::int(self.world.ingredients.number(&mut self.rng))),
        }
    }

    pub fn result(&mut self, ty: Type) -> Datum {
        let attributes = &self.signature.attributes;
        let returned = attributes.parameters.iter().position(|a| a.contains(&Attribute::Returned));
        let fresh = attributes.result.contains(&Attribute::NoAlias);
        if let Some(index) = returned {
            Datum::Argument(index)
        } else if ty != Type::Pointer {
            self.integer()
        } else if one_in(&mut self.rng, 8) {
            Datum::Fixed(pick(&mut self.rng, &[Value::Poison, Value::Pointer(Pointer::NULL)]))
        } else if fresh || (self.effects.inaccessible == Rights::ALL && one_in(&mut self.rng, 8)) {
            let storage = pick(&mut self.rng, &[Storage::Heap, Storage::Plain]);
            let size = pick(&mut self.rng, &[1, 2, 4, 8, 16, 16]);
            Datum::NewBlock(storage, size, pick(&mut self.rng, &[size, size, size, 1]))
        } else {
            match self.place() {
                Some((place, licence)) if licence.give_back || licence.reveal_address => {
                    Datum::Pointer(place)
                }
                _ => Datum::Fixed(Value::Pointer(self.world.pointer(&mut self.rng))),
            }
        }
    }
}
