//! What the outside sees of a run, and when one run may stand for another.

use std::fmt;

use super::attribute::Rights;
use super::choice::Chosen;
use super::doubt::{Doubt, Reading};
use super::machine::{Flow, Machine, Stop};
use super::trace::Trace;
use super::value::*;

/// A block, named in a way that means the same in both functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Outside(usize),
    NewAt(u64),
}

/// A byte or an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    Poison,
    Undef,
    Data(u8),
    Pointer { address: u64, part: u8, block: Option<Identity>, rights: Rights },
    Call(usize),
    SideEffect,
}

#[derive(Debug)]
struct SeenBlock {
    identity: Identity,
    storage: Storage,
    bytes: Vec<Seen>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// `None` for a return.
    pub stop: Option<Stop>,
    pub result: Vec<Seen>,
    events: Vec<Seen>,
    /// This many of the last events repeat for ever.
    period: usize,
    kept: Vec<Seen>,
    /// The live blocks that the caller can reach.
    blocks: Vec<SeenBlock>,
    captured: bool,
    pub approximate: bool,
    pub chosen: Chosen,
    pub trace: Trace,
    story: Vec<String>,
}

impl Machine<'_> {
    /// Runs the function under test.
    pub fn outcome(mut self) -> Outcome {
        let ending = self.start();
        let mut outcome = Outcome { stop: ending.err(), ..Outcome::default() };
        let observable = match ending {
            Ok(_) | Err(Stop::Unwinds) => true,
            // A loop has no last state of memory, and no other thread looks on.
            Err(Stop::Hangs) => self.period.is_none() && self.holds(Doubt::MemoryOutlivesHang),
            Err(_) => false,
        };
        self.frames.clear();
        if observable && let Err(stop) = self.observe(ending.unwrap_or(None), &mut outcome) {
            outcome.stop = Some(stop);
        }
        if ending.is_err()
            && self.slots_share_an_address()
            && !self.holds(Doubt::UnfinishedRunsShareSlots)
        {
            outcome.stop = Some(Stop::Impossible);
        }
        let Machine { events, period, captured, approximate, chosen, trace, story, .. } = self;
        Outcome {
            events,
            period: period.unwrap_or(0),
            captured,
            approximate,
            chosen,
            trace,
            story: story.unwrap_or_default(),
            ..outcome
        }
    }

    fn observe(&mut self, result: Option<Value>, outcome: &mut Outcome) -> Flow {
        if let (Some(result), Some(ty)) = (result, self.module.signature.result) {
            outcome.result = self.see_all(result.bytes(ty.size()))?;
        }
        if let Some(kept) = self.kept {
            outcome.kept = self.see_all(kept.bytes(1))?;
        }
        for block in self.visible_blocks(result) {
            let storage = self.memory.blocks[block].storage;
            let fixed = self.module.globals.get(block).is_some_and(|g| g.kind.keeps_initializer());
            let pair = self.world.ingredients.pair;
            let changed = fixed && pair.source.globals[block] != pair.target.globals[block];
            if storage != Storage::Stack && (!changed || self.holds(Doubt::ModuleIsJudgedWhole)) {
                let bytes = self.see_block(block)?;
                outcome.blocks.push(SeenBlock { identity: self.identity(block)?, storage, bytes });
            }
        }
        Ok(())
    }

    fn identity(&mut self, block: usize) -> Flow<Identity> {
        Ok(match self.is_new(block) {
            true => Identity::NewAt(self.address(Pointer::to(block), None)?),
            false => Identity::Outside(block),
        })
    }

    fn see_all(&mut self, bytes: Vec<Byte>) -> Flow<Vec<Seen>> {
        bytes.into_iter().map(|byte| self.see(byte)).collect()
    }

    fn see_block(&mut self, block: usize) -> Flow<Vec<Seen>> {
        // Most bytes are data, and much of the oracle's time goes here, so those go first.
        let data =
            |byte: &Byte| if let Byte::Data(d) = byte { Seen::Data(*d) } else { Seen::Poison };
        let mut seen: Vec<Seen> = self.memory.contents(block).iter().map(data).collect();
        for (index, seen) in seen.iter_mut().enumerate().filter(|(_, s)| matches!(s, Seen::Poison))
        {
            *seen = self.see(self.memory.contents(block)[index])?;
        }
        Ok(seen)
    }

    pub fn see(&mut self, byte: Byte) -> Flow<Seen> {
        Ok(match byte {
            Byte::Poison => Seen::Poison,
            Byte::Undef => Seen::Undef,
            Byte::Data(data) => Seen::Data(data),
            Byte::Pointer(pointer, _) if pointer.is_plain_null() => Seen::Data(0),
            Byte::Pointer(pointer, part) => {
                let alive = pointer.block.is_some_and(|b| self.memory.blocks[b as usize].alive);
                let rights = Rights {
                    read: alive && pointer.tags & self.unreadable == 0,
                    write: alive && pointer.tags & self.unwritable == 0,
                };
                let block = pointer.block.map(|b| self.identity(b as usize)).transpose()?;
                Seen::Pointer { address: self.address(pointer, None)?, part, block, rights }
            }
        })
    }
}

impl Seen {
    fn allows(self, target: Seen, reading: &Reading) -> bool {
        let same_bits = |address: u64, part: u8, data: u8| {
            address.to_le_bytes()[part as usize] == data && !reading.holds(Doubt::PunningIsPoison)
        };
        match (self, target) {
            _ if self == target => true,
            (Seen::Call(_) | Seen::SideEffect, _) | (_, Seen::Call(_) | Seen::SideEffect) => false,
            (Seen::Poison, _) => true,
            (Seen::Undef, Seen::Pointer { .. }) => !reading.holds(Doubt::PunningIsPoison),
            (Seen::Undef, _) => target != Seen::Poison,
            (Seen::Data(data), Seen::Pointer { address, part, .. }) => {
                same_bits(address, part, data)
            }
            (Seen::Pointer { address, part, rights, .. }, Seen::Data(data)) => {
                same_bits(address, part, data)
                    && (rights == Rights::NONE || reading.holds(Doubt::IntegersCarryProvenance))
            }
            (
                Seen::Pointer { address, part, block, rights },
                Seen::Pointer { address: a, part: p, block: b, rights: r },
            ) => {
                (address, part) == (a, p)
                    && r.include(rights)
                    && (block == b
                        || (rights == Rights::NONE
                            && !reading.holds(Doubt::UselessProvenanceCounts)))
            }
            _ => false,
        }
    }
}

impl Outcome {
    /// The events, and if they have no end, this many in all.
    fn events(&self, count: usize) -> Vec<Seen> {
        let repeated = self.events[self.events.len() - self.period..].iter().cycle();
        self.events.iter().chain(repeated).take(count).copied().collect()
    }

    /// In what way the target's run is not one that this run of the source allows.
    pub fn difference(&self, target: &Outcome, reading: &Reading) -> Option<&'static str> {
        let allows = |source: &[Seen], target: &[Seen]| {
            source.len() <= target.len()
                && source.iter().zip(target).all(|(s, t)| s.allows(*t, reading))
        };
        let same = |source: &[Seen], target: &[Seen]| {
            source.len() == target.len() && allows(source, target)
        };
        let keeps = |block: &SeenBlock| {
            target.blocks.iter().any(|other| {
                other.identity == block.identity
                    && (other.storage == block.storage || other.storage == Storage::Heap)
                    && allows(&block.bytes, &other.bytes)
            })
        };
        let extent =
            |outcome: &Outcome| outcome.blocks.iter().map(|b| b.bytes.len()).sum::<usize>();
        // Two periodic sequences that agree for the sum of their periods agree for ever.
        let count = self.events.len() + target.events.len() + 1;
        match (self.stop, target.stop) {
            (Some(Stop::Undefined(_)), _) => None,
            (_, Some(Stop::Undefined(reason))) => Some(reason),
            _ if target.captured && !self.captured => Some("captures"),
            (source, target) if source != target => Some("ending"),
            _ if !same(&self.events(count), &target.events(count)) => Some("events"),
            _ if !same(&self.result, &target.result) => Some("result"),
            _ if !same(&self.kept, &target.kept) => Some("kept-pointer"),
            _ if !self.blocks.iter().all(keeps) => Some("contents"),
            _ if extent(target) > extent(self) && reading.holds(Doubt::WasteIsObservable) => {
                Some("leak")
            }
            _ => None,
        }
    }
}

impl fmt::Debug for Seen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Seen::Poison => f.write_str("poison"),
            Seen::Undef => f.write_str("undef"),
            Seen::Data(data) => write!(f, "{data}"),
            Seen::Pointer { address, part: 0, rights, .. } => {
                write!(f, "ptr {address:#x} ({rights})")
            }
            Seen::Pointer { .. } => f.write_str("~"),
            Seen::Call(index) => write!(f, "callee{index}"),
            Seen::SideEffect => f.write_str("sideeffect"),
        }
    }
}

impl Outcome {
    /// An account of the run, with the blocks that the other run does not leave the same.
    pub fn describe(&self, other: &Outcome) -> String {
        let mut lines = self.story.clone();
        lines.push(match self.stop {
            None => format!("returns {:?}", self.result),
            Some(stop) => format!("{stop:?}"),
        });
        lines.extend((self.period > 0).then(|| format!("repeats {} events", self.period)));
        lines.extend(self.captured.then(|| "breaks `captures`".into()));
        lines.push(format!("events {:?}, kept {:?}, {:x?}", self.events, self.kept, self.chosen));
        for SeenBlock { identity, bytes, .. } in &self.blocks {
            let same = other.blocks.iter().any(|b| b.identity == *identity && b.bytes == *bytes);
            if !same && !other.blocks.is_empty() {
                lines.push(format!("{identity:?} holds {bytes:?}"));
            }
        }
        lines.iter().map(|line| format!("  {line}\n")).collect()
    }
}
