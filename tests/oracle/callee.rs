//! Calls of declared functions: which body runs, and what its actions do.

use fastrand::Rng;

use super::attribute::*;
use super::doubt::Doubt;
use super::machine::{Flow, Machine, Stop, defined_pointer};
use super::outcome::Seen;
use super::program::{I8, Signature, Type};
use super::script::{Action, Author, Datum, Place, Root, Script};
use super::table::Table;
use super::trace::Clue;
use super::value::*;
use super::world::{one_in, pick};

/// The low bytes of an address, in which the blocks of a drawn world differ.
const ADDRESS_BYTES: u8 = 3;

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
        if let Some(table) = &self.world.tables[index] {
            return self.run_table(index, table, effects, arguments);
        }
        let mut rng = Rng::with_seed(self.world.seed.wrapping_add(index as u64 + 1));
        // One that reads inaccessible memory may act differently each time that this has changed.
        if effects.inaccessible.read && rng.bool() {
            self.touch_inaccessible(Rights::READ)?;
            self.looks_at_history += 1;
            rng = Rng::with_seed(rng.u64(..) ^ self.callee_state);
        }
        if self.counts_as_event() && one_in(&mut Rng::with_seed(self.world.seed), 2) {
            self.looks_at_history += 1;
            rng = Rng::with_seed(rng.u64(..) ^ self.calls_so_far() as u64);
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
        let mut performance = self.begin(index, script.takes_notes, effects, arguments)?;
        self.play(&script, &mut performance)
    }

    fn run_table(
        &mut self,
        index: usize,
        table: &Table,
        effects: Effects,
        arguments: &[Value],
    ) -> Flow<Option<Value>> {
        if let Some(story) = &mut self.story {
            story.push(format!("callee{index}{arguments:?} begins with {:?}", table.opening));
        }
        let mut performance = self.begin(index, table.otherwise.takes_notes, effects, arguments)?;
        for &action in &table.opening {
            self.act(action, &mut performance)?;
        }
        let Value::Int { bits, undef: 0, .. } = performance.digest else {
            return Err(Stop::Undefined("poison-in-callee"));
        };
        self.trace.note(Clue::Case { callee: index, digest: bits as u8 });
        let script = table.script(bits as u8);
        if let Some(story) = &mut self.story {
            story.push(format!("  and on {bits} runs {script:?}"));
        }
        self.play(script, &mut performance)
    }

    fn counts_as_event(&self) -> bool {
        self.may_write() && self.holds(Doubt::WritersAreEvents)
    }

    fn calls_so_far(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Seen::Call(_))).count()
    }

    /// How often `free` and `llvm.sideeffect` have written inaccessible memory.
    fn other_writes(&self) -> u8 {
        let frees = self.frees_of_outside_blocks;
        let side_effects = self.events.iter().filter(|event| **event == Seen::SideEffect).count();
        let counted = |count: u8, doubt| if count > 0 && self.holds(doubt) { count } else { 0 };
        counted(frees, Doubt::AllocatorHasEffects)
            .wrapping_add(counted(side_effects as u8, Doubt::SideEffectAccesses))
    }

    fn begin<'b>(
        &mut self,
        index: usize,
        takes_notes: bool,
        effects: Effects,
        arguments: &'b [Value],
    ) -> Flow<Performance<'b>> {
        if takes_notes {
            self.touch_inaccessible(Rights::WRITE)?;
            let earlier = if effects.inaccessible.read { self.callee_state } else { 0 };
            self.callee_state = earlier.wrapping_mul(31).wrapping_add(index as u64 + 1);
        }
        let is_event = self.counts_as_event() || takes_notes;
        if is_event {
            self.events.push(Seen::Call(index));
        }
        Ok(Performance { arguments, digest: Value::int(0), takes_notes, is_event })
    }

    fn play(&mut self, script: &Script, performance: &mut Performance) -> Flow<Option<Value>> {
        for &action in &script.actions {
            self.act(action, performance)?;
        }
        let datum = match (&script.results[..], performance.digest) {
            ([] | [_], _) => script.results.first().copied(),
            (both, Value::Int { bits, undef: 0, .. }) => Some(both[bits as usize & 1]),
            (both, _) if self.holds(Doubt::CalleesFreeze) => Some(both[self.chooser.index(2)]),
            _ => Some(Datum::Fixed(Value::Poison)),
        };
        let result = datum.map(|datum| self.produce(datum, performance)).transpose()?;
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
            Action::ReadState => {
                self.touch_inaccessible(Rights::READ)?;
                self.looks_at_history += 1;
                let state = [Byte::Data(self.callee_state as u8), Byte::Data(self.other_writes())];
                return self.take_in(&state, 0, performance);
            }
            Action::CountEvents => {
                if self.counts_as_event() {
                    self.looks_at_history += 1;
                    let calls = self.calls_so_far() as u8;
                    performance.absorb(Byte::Data(calls), 0);
                }
                return Ok(());
            }
            Action::KeepNewBlock => {
                self.touch_inaccessible(Rights::ALL)?;
                self.kept = Some(self.produce(Datum::NewBlock(Storage::Heap, 8, 8), performance)?);
                return Ok(());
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
