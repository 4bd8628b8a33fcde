//! Bodies for declared functions: a few actions that the source's declaration allows.
//!
//! Both sides get the same body. It is an ordinary program, so the attributes of a call site or of
//! the target's declaration are checked against it like those of any other function.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::attribute::*;
use super::doubt::Doubt;
use super::machine::{Flow, Machine, Stop, defined_pointer};
use super::outcome::Seen;
use super::program::{I8, Signature, Type};
use super::value::*;
use super::world::{World, one_in, pick};

/// The low bytes of an address, in which all the blocks of a world differ.
const ADDRESS_BYTES: u8 = 3;

/// How a body gets hold of a pointer.
#[derive(Clone, Copy, Debug)]
enum Root {
    Argument(usize),
    Known(Pointer),
    /// The pointer that an earlier call kept. An action on it is skipped if there is none.
    Kept,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    root: Root,
    /// The pointer is loaded from the root.
    indirect: bool,
    offset: i64,
}

#[derive(Clone, Copy, Debug)]
enum Datum {
    Fixed(Value),
    /// The one byte that the body computes with: a hash of all that it has read.
    Digest,
    Argument(usize),
    Pointer(Place),
    /// With its size and alignment.
    NewBlock(Storage, u8, u8),
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// Adds an integer argument to the digest, or only whether a pointer is poison.
    Use(usize),
    /// Adds this many bytes, which have this alignment.
    Read(Place, u8, u8),
    ReadAddress(Place),
    /// `ptrtoint`.
    Expose(Place),
    TestForNull(Place),
    /// Adds poison if the place is not in bounds.
    TestBounds(Place),
    /// `and` with 0, which tells undef from poison.
    ClearDigest,
    Write(Place, u8, Datum),
    Keep(Place),
    Free(Place),
    /// Stops if the digest, masked by the first number, is the second.
    StopIf(u8, u8, Stop),
}

#[derive(Debug)]
struct Script {
    /// It notes its call and all that it reads in inaccessible memory, which makes it an event.
    takes_notes: bool,
    actions: Vec<Action>,
    /// The lowest bit of the digest selects one, if there are two.
    results: Vec<Datum>,
}

/// The scripts of one world, by callee and seed. Its runs meet the same few again and again.
#[derive(Default)]
pub struct Scripts(RefCell<Vec<(ScriptKey, Rc<Script>)>>);

type ScriptKey = (usize, u64);

impl Scripts {
    fn get(&self, callee: usize, mut author: Author) -> Rc<Script> {
        let (key, mut known) = ((callee, author.rng.get_seed()), self.0.borrow_mut());
        let position = known.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
            known.push((key, Rc::new(author.script())));
            known.len() - 1
        });
        Rc::clone(&known[position].1)
    }
}

/// Draws a script that keeps a declaration's attributes.
struct Author<'a> {
    world: &'a World<'a>,
    signature: &'a Signature,
    effects: Effects,
    rng: Rng,
}

impl Author<'_> {
    fn has(&self, attribute: Attribute) -> bool {
        self.signature.attributes.function.contains(&attribute)
    }

    fn script(&mut self) -> Script {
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

    fn stop(&mut self) -> Stop {
        match self.rng.u32(..5) {
            0..2 if !self.has(Attribute::NoUnwind) => Stop::Unwinds,
            0..4 if !self.has(Attribute::WillReturn) => Stop::Hangs,
            _ => Stop::Undefined("in-callee"),
        }
    }

    fn action(&mut self) -> Option<Action> {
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
    fn place(&mut self) -> Option<(Place, Licence)> {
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

    fn result(&mut self, ty: Type) -> Datum {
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

/// A script that is running.
struct Performance<'a> {
    arguments: &'a [Value],
    /// An `i8`.
    digest: Value,
    takes_notes: bool,
    /// It is an event, if only by `Doubt::WritersAreEvents`.
    is_event: bool,
}

impl Performance<'_> {
    fn absorb(&mut self, byte: Byte, tells_of: Tags) {
        self.digest = match (self.digest, byte) {
            (Value::Int { bits, undef, reveals }, Byte::Data(data)) => {
                let bits = ((bits as u8).wrapping_mul(3) ^ data) as u64;
                Value::Int { bits, undef, reveals: reveals | tells_of }
            }
            (Value::Int { .. }, Byte::Undef) => Value::Int { bits: 0, undef: 1, reveals: 0 },
            _ => Value::Poison,
        }
    }
}

impl Machine<'_> {
    pub fn run_unknown_callee(&mut self, index: usize, arguments: &[Value]) -> Flow<Option<Value>> {
        let signature = &self.world.ingredients.pair.source.callees[index].signature;
        let effects = Effects::of(&signature.attributes.function);
        let mut rng = Rng::with_seed(self.world.seed.wrapping_add(index as u64 + 1));
        // One that reads inaccessible memory may act differently each time that this has changed.
        if effects.inaccessible.read && rng.bool() {
            self.touch_inaccessible(Rights::READ)?;
            rng = Rng::with_seed(rng.u64(..) ^ self.callee_state);
        }
        let counts_as_event = self.may_write() && self.holds(Doubt::WritersAreEvents);
        if counts_as_event && one_in(&mut Rng::with_seed(self.world.seed), 2) {
            let calls = self.events.iter().filter(|event| matches!(event, Seen::Call(_))).count();
            rng = Rng::with_seed(rng.u64(..) ^ calls as u64);
        }
        // Some begin with a branch on an argument, and have a body for each arm.
        if !arguments.is_empty() && one_in(&mut rng, 4) {
            let arm = self.branch_on_argument(signature, arguments, &mut rng.fork())?;
            rng = Rng::with_seed(rng.u64(..) ^ arm as u64);
        }
        let author = Author { world: self.world, signature, effects, rng };
        let script = self.world.scripts.get(index, author);
        if let Some(story) = &mut self.story {
            story.push(format!("callee{index}{arguments:?} runs {script:?}"));
        }
        let takes_notes = script.takes_notes;
        if takes_notes {
            self.touch_inaccessible(Rights::WRITE)?;
            let earlier = if effects.inaccessible.read { self.callee_state } else { 0 };
            self.callee_state = earlier.wrapping_mul(31).wrapping_add(index as u64 + 1);
        }
        let is_event = takes_notes || counts_as_event;
        if is_event {
            self.events.push(Seen::Call(index));
        }
        let mut performance =
            Performance { arguments, digest: Value::int(0), takes_notes, is_event };
        for &action in &script.actions {
            self.act(action, &mut performance)?;
        }
        let datum = match (&script.results[..], performance.digest) {
            ([] | [_], _) => script.results.first().copied(),
            (both, Value::Int { bits, undef: 0, .. }) => Some(both[bits as usize & 1]),
            (both, _) if self.holds(Doubt::CalleesFreeze) => Some(both[self.chooser.index(2)]),
            _ => Some(Datum::Fixed(Value::Poison)),
        };
        let result = datum.map(|datum| self.produce(datum, &performance)).transpose()?;
        Ok(result.map(|value| match value {
            Value::Int { bits, reveals, .. } if !value.is_undef() => {
                Value::Int { bits: bits & I8.mask(), undef: 0, reveals }
            }
            _ => value,
        }))
    }

    /// Tests an integer, the byte behind a pointer, or its address, as the declaration allows.
    fn branch_on_argument(
        &mut self,
        signature: &Signature,
        arguments: &[Value],
        rng: &mut Rng,
    ) -> Flow<bool> {
        let at = rng.usize(..arguments.len());
        let attributes = &signature.attributes.parameters[at];
        let licence = Licence::of(attributes);
        let readable = attributes.contains(&Attribute::ByVal)
            || (licence.during_call.read
                && Effects::of(&signature.attributes.function).arguments.read);
        let tested = match signature.parameters[at] {
            Type::Int(_) => arguments[at],
            Type::Pointer if readable && !one_in(rng, 3) => self.load(arguments[at], I8, 1)?,
            Type::Pointer if licence.reveal_address => {
                let pointer = defined_pointer(arguments[at])?;
                self.look_at(pointer, false)?;
                let (address, known) = self.addresses(pointer, self.world.pointer(rng))?;
                return Ok(address == known);
            }
            Type::Pointer => return Ok(false),
        };
        let Value::Int { bits, undef: 0, .. } = tested else {
            if rng.bool() && self.holds(Doubt::CalleesFreeze) {
                return Ok(self.chooser.index(2) == 1);
            }
            return Err(Stop::Undefined("poison-in-callee"));
        };
        Ok((bits ^ self.world.ingredients.number(rng)) & pick(rng, &[1, 255]) == 0)
    }

    /// Whether the innermost call may write anything but the slots of its caller.
    fn may_write(&self) -> bool {
        let frame = self.frames.last().unwrap();
        let Effects { arguments, inaccessible, errno, other } = frame.effects;
        let is_slot = |block: u8| self.memory.blocks[block as usize].storage == Storage::Stack;
        let mut writable = frame.parameters.iter().filter(|p| p.licence.during_call.write);
        (inaccessible.write || errno.write || other.write)
            || (arguments.write && writable.any(|p| !p.pointer.block.is_some_and(is_slot)))
    }

    fn reach(&mut self, place: Place, performance: &Performance) -> Flow<Option<Value>> {
        let mut value = match place.root {
            Root::Argument(index) => performance.arguments[index],
            Root::Known(pointer) => Value::Pointer(pointer),
            Root::Kept => {
                self.touch_inaccessible(Rights::READ)?;
                let Some(kept) = self.kept else { return Ok(None) };
                kept
            }
        };
        if place.indirect {
            value = self.load(value, Type::Pointer, 1)?;
        }
        if let Value::Pointer(pointer) = &mut value {
            *pointer = pointer.plus(place.offset);
        }
        Ok(Some(value))
    }

    fn produce(&mut self, datum: Datum, performance: &Performance) -> Flow<Value> {
        let value = match datum {
            Datum::Fixed(value) => value,
            Datum::Digest => performance.digest,
            Datum::Argument(index) => return Ok(performance.arguments[index]),
            Datum::Pointer(place) => {
                self.reach(place, performance)?.unwrap_or(Value::Pointer(Pointer::NULL))
            }
            Datum::NewBlock(storage, size, align) => {
                let block = self.memory.add(storage, size, align);
                self.memory.contents_mut(block).fill(Byte::Data(self.world.seed as u8 % 4));
                self.bring_to_life(block)?;
                Value::Pointer(Pointer::to(block))
            }
        };
        // Nothing from outside is undef. A callee can turn it into poison, as `add nuw` does.
        Ok(if value.is_undef() { Value::Poison } else { value })
    }

    fn take_in(&mut self, bytes: &[Byte], tells_of: Tags, performance: &mut Performance) -> Flow {
        for &byte in bytes {
            if performance.is_event {
                let seen = self.see(byte)?;
                self.events.push(seen);
            }
            let (byte, tells_of) = match byte {
                Byte::Pointer(pointer, part) => {
                    self.look_at(pointer, false)?;
                    let data = self.address(pointer, None)?.to_le_bytes()[part as usize];
                    let poison = !pointer.is_plain_null() && self.holds(Doubt::PunningIsPoison);
                    (if poison { Byte::Poison } else { Byte::Data(data) }, pointer.tags)
                }
                _ => (byte, tells_of),
            };
            if performance.takes_notes {
                self.reveal(tells_of)?;
            }
            performance.absorb(byte, tells_of);
        }
        Ok(())
    }

    fn act(&mut self, action: Action, performance: &mut Performance) -> Flow {
        let place = match action {
            Action::Use(index) => {
                let byte = match performance.arguments[index] {
                    Value::Pointer(_) => Byte::Data(0),
                    value => value.byte(0),
                };
                return self.take_in(&[byte], 0, performance);
            }
            Action::ClearDigest => {
                if performance.digest != Value::Poison {
                    performance.digest = Value::int(0);
                }
                return Ok(());
            }
            Action::StopIf(0, _, stop) => return Err(stop),
            Action::StopIf(mask, value, stop) => {
                let Value::Int { bits, undef: 0, reveals } = performance.digest else {
                    return Err(Stop::Undefined("poison-in-callee"));
                };
                if !matches!(stop, Stop::Undefined(_)) {
                    self.reveal(reveals)?;
                }
                return if bits as u8 & mask == value { Err(stop) } else { Ok(()) };
            }
            Action::Read(place, ..)
            | Action::ReadAddress(place)
            | Action::Expose(place)
            | Action::TestForNull(place)
            | Action::TestBounds(place)
            | Action::Write(place, ..)
            | Action::Keep(place)
            | Action::Free(place) => place,
        };
        let Some(value) = self.reach(place, performance)? else { return Ok(()) };
        match (action, value) {
            (Action::Read(_, size, align), _) => {
                let bytes = self.read(value, size, align)?;
                self.take_in(&bytes, 0, performance)
            }
            (Action::Write(_, size, datum), _) => {
                let bytes = self.produce(datum, performance)?.bytes(size);
                self.write(value, &bytes, 1)
            }
            (Action::Keep(_), _) => {
                self.kept = Some(value);
                self.touch_inaccessible(Rights::WRITE)
            }
            (Action::Free(_), _) => self.free(value),
            (Action::ReadAddress(_), Value::Pointer(pointer)) => {
                self.look_at(pointer, false)?;
                let address = Value::int(self.address(pointer, None)?);
                self.take_in(&address.bytes(ADDRESS_BYTES), pointer.tags, performance)
            }
            (Action::Expose(_), Value::Pointer(pointer)) => self.expose(pointer),
            (Action::Expose(_), _) => Ok(()),
            (Action::TestBounds(_), Value::Pointer(pointer)) => {
                let outside = self.memory.block_holding(pointer, 0).is_none();
                let poison = outside && self.holds(Doubt::CalleesProbeBounds);
                self.take_in(&[if poison { Byte::Poison } else { Byte::Data(0) }], 0, performance)
            }
            (Action::TestForNull(_), Value::Pointer(pointer)) => {
                self.look_at(pointer, true)?;
                let null = self.is_null(pointer)?;
                self.take_in(&[Byte::Data(null as u8)], 0, performance)
            }
            (Action::ReadAddress(_), _) => {
                self.take_in(&value.bytes(ADDRESS_BYTES), 0, performance)
            }
            _ => self.take_in(&[value.byte(0)], 0, performance),
        }
    }
}
