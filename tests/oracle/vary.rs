//! Small changes to a world, which lead to worlds that `World::draw` seldom or never gives.

use std::iter::repeat_with;
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;

use super::address::{FAR, LOW};
use super::attribute::Effects;
use super::script::{Author, Scripts};
use super::suggestion::SuggestedBlock;
use super::table::Table;
use super::trace::Clue;
use super::value::*;
use super::world::{ALL_BLOCKS, MOVED_GLOBALS, World, one_in, pick};

/// The size of the largest block, which has room for the generator's offsets in both directions.
const LARGEST: u16 = 768;
/// Blocks that are in the way move here.
const SPARE: u64 = 0x4000;

impl<'a> World<'a> {
    /// A world much like this one, whose runs left these clues.
    pub fn vary(&self, clues: &[Clue], rng: &mut Rng) -> Option<World<'a>> {
        let mut world = self.copy();
        for _ in 0..pick(rng, &[1, 1, 1, 2, 2, 3, 4]) {
            // A run that stops early does so at its last clue.
            let clue = if one_in(rng, 3) { clues.last() } else { rng.choice(clues) };
            match (rng.u32(..16), clue) {
                (0..4, Some(&Clue::Access(pointer, size))) => world.suit(pointer, size, rng),
                (0..4, Some(&Clue::Comparison(pointer, address))) => {
                    world.give_address(pointer, address, rng)
                }
                (0..11, _) if !world.tables.is_empty() => world.vary_callee(clues, rng),
                (0..4 | 11 | 12, _) => world.vary_argument(rng),
                (13, _) => world.seed = rng.u64(..),
                _ => world.vary_block(rng),
            }
        }
        world.is_possible().then_some(world)
    }

    /// This world with the arguments, addresses and sizes of the counterexample.
    pub fn as_suggested(&self, rng: &mut Rng) -> Option<World<'a>> {
        let (mut world, suggested) = (self.copy(), self.ingredients.suggested);
        let mut unused = (0..self.memory.blocks.len()).filter(|block| self.is_adjustable(*block));
        for (position, model) in suggested.blocks.iter().enumerate() {
            let pointers = || suggested.pointers.iter().filter(|p| p.block == position);
            let block = model.global.or_else(|| unused.next());
            let Some(block) = block.filter(|block| self.reachable.contains(block)) else {
                continue;
            };
            let (start, size) = window(model, pointers().next().map(|pointer| pointer.address));
            world.resize(block, size, rng);
            // `tv` shows one address for all the blocks whose address does not matter.
            let free = !world.is_reserved(start..start.saturating_add(size.into()));
            world.relocate(block, if free { start } else { spare_address(block, start) }, rng);
            for pointer in pointers() {
                let offset = pointer.address.wrapping_sub(start) as i64;
                world.arguments[pointer.parameter] =
                    Value::Pointer(Pointer::to(block).plus(offset));
            }
        }
        for (parameter, value) in &suggested.values {
            world.arguments[*parameter] = *value;
        }
        world.is_possible().then_some(world)
    }

    /// Scripts are drawn to suit the arguments, so a copy that may change has none yet.
    fn copy(&self) -> World<'a> {
        let mut copy = self.clone();
        copy.scripts = Scripts::default();
        copy
    }

    fn vary_callee(&mut self, clues: &[Clue], rng: &mut Rng) {
        let index = rng.usize(..self.tables.len());
        let signature = &self.ingredients.pair.source.callees[index].signature;
        let effects = Effects::of(&signature.attributes.function);
        let mut author = Author { world: self, signature, effects, rng: rng.fork() };
        let digests = clues.iter().filter_map(|clue| match *clue {
            Clue::Case { callee, digest } if callee == index => Some(digest),
            _ => None,
        });
        let table = match &self.tables[index] {
            Some(table) if !one_in(rng, 16) => {
                let mut table = Table::clone(table);
                author.revise(&mut table, rng.choice(digests.collect::<Vec<u8>>()));
                table
            }
            _ => author.table(),
        };
        self.tables[index] = Some(Rc::new(table));
    }

    fn vary_argument(&mut self, rng: &mut Rng) {
        let Some(index) = rng.choice(0..self.arguments.len()) else { return };
        let signature = &self.ingredients.pair.source.signature;
        self.arguments[index] = match (self.arguments[index], pick(rng, &self.arguments)) {
            (Value::Pointer(own), Value::Pointer(other)) if rng.bool() => {
                let distance = self.ingredients.number(rng) as i64;
                let distance = pick(rng, &[0, 1, -1, distance, distance.wrapping_neg()]);
                Value::Pointer(pick(rng, &[own, other]).plus(distance))
            }
            _ => {
                let attributes = &signature.attributes.parameters[index];
                self.argument(signature.parameters[index], attributes, rng)
            }
        };
    }

    fn vary_block(&mut self, rng: &mut Rng) {
        let (block, number) = (pick(rng, &self.reachable), self.ingredients.number(rng));
        match rng.u32(..6) {
            0 => self.fill(block, rng),
            1 => self.resize(block, (number as u16).wrapping_add(pick(rng, &[0, 1, 8, 16])), rng),
            2 => self.relocate(block, number, rng),
            3 => self.relocate(block, spare_address(block, number), rng),
            4 if self.is_adjustable(block) => {
                let block = &mut self.memory.blocks[block];
                block.storage = pick(rng, &[Storage::Heap, Storage::Plain, Storage::ReadOnly]);
                block.alive = block.storage != Storage::Heap || !one_in(rng, 3);
                block.contemporaries = if block.alive { ALL_BLOCKS } else { 0 };
            }
            _ => self.overwrite(Pointer::to(block).plus(rng.i64(0..16)), 8, rng),
        }
    }

    /// Makes an access succeed, or if it does, find something else.
    fn suit(&mut self, pointer: Pointer, size: u16, rng: &mut Rng) {
        let Some(block) = pointer.block.map(usize::from) else {
            let start = (pointer.offset as u64).wrapping_sub(pick(rng, &[0, 0, 1, 8]));
            return self.relocate(pick(rng, &self.reachable), start, rng);
        };
        let Some(room) = self.memory.blocks.get(block).map(|block| block.size) else { return };
        let end = u16::try_from(pointer.offset.saturating_add(size.into()));
        match end {
            _ if self.memory.block_holding(pointer, size).is_some() => {
                self.overwrite(pointer, size, rng)
            }
            Ok(end) if end > room && !one_in(rng, 4) => {
                self.resize(block, end.saturating_add(pick(rng, &[0, 8, 16])), rng)
            }
            _ => {
                let offset = pick(rng, &[0, room as i64 - size as i64]);
                self.shift_arguments(pointer, offset.wrapping_sub(pointer.offset));
            }
        }
    }

    /// Moves the pointer's block, or the arguments that it may be derived from.
    fn give_address(&mut self, pointer: Pointer, address: u64, rng: &mut Rng) {
        let start = address.wrapping_sub(pointer.offset as u64);
        match pointer.block.map(usize::from) {
            None => self.shift_arguments(pointer, start as i64),
            Some(block) if block >= self.memory.blocks.len() => self.byval_address = Some(start),
            Some(block) if one_in(rng, 3) => {
                self.shift_arguments(pointer, start.wrapping_sub(self.extent(block).start) as i64)
            }
            Some(block) => self.relocate(block, start, rng),
        }
    }

    fn shift_arguments(&mut self, like: Pointer, distance: i64) {
        for argument in &mut self.arguments {
            if let Value::Pointer(pointer) = argument
                && pointer.block == like.block
            {
                *pointer = pointer.plus(distance);
            }
        }
    }

    fn overwrite(&mut self, place: Pointer, size: u16, rng: &mut Rng) {
        let Some(block) = self.memory.block_holding(place, size) else { return };
        let value = match rng.u32(..4) {
            0 => Value::Poison,
            1 | 2 if size == 8 => Value::Pointer(self.pointer(rng)),
            _ => Value::int(self.ingredients.number(rng)),
        };
        let bytes = value.bytes(size.min(8) as u8);
        self.memory.contents_mut(block)[place.offset as usize..][..bytes.len()]
            .copy_from_slice(&bytes);
    }

    /// Whether its size and its storage are the world's to choose.
    fn is_adjustable(&self, block: usize) -> bool {
        block >= self.ingredients.pair.source.globals.len() && block != self.errno
    }

    fn resize(&mut self, block: usize, size: u16, rng: &mut Rng) {
        if self.is_adjustable(block) && (1..=LARGEST).contains(&size) {
            self.memory.resize(block, size, repeat_with(|| Byte::Data(rng.u8(..))));
            self.make_room(block);
        }
    }

    fn relocate(&mut self, block: usize, address: u64, rng: &mut Rng) {
        self.memory.blocks[block].address = Some(address);
        // It ends before the address space does, and mostly before the next block begins.
        let starts = (0..self.memory.blocks.len()).map(|other| self.extent(other).start);
        let next = starts.filter(|start| *start > address).min().filter(|_| !one_in(rng, 4));
        let room = next.unwrap_or(u64::MAX) - address;
        if room < self.memory.blocks[block].size.into() {
            self.resize(block, room as u16, rng);
        }
        self.make_room(block);
    }

    fn make_room(&mut self, block: usize) {
        for other in (0..self.memory.blocks.len()).filter(|other| *other != block) {
            if overlap(self.extent(block), self.extent(other)) {
                let address = spare_address(other, self.extent(other).start);
                self.memory.blocks[other].address = Some(address);
            }
        }
    }

    fn extent(&self, block: usize) -> Range<u64> {
        let Block { address, size, .. } = self.memory.blocks[block];
        address.unwrap()..address.unwrap().saturating_add(size.into())
    }

    /// Whether a run may need these addresses. A source that lacked them would lack choices.
    fn is_reserved(&self, extent: Range<u64>) -> bool {
        overlap(extent.clone(), FAR..FAR + 0x1000)
            || overlap(extent.clone(), MOVED_GLOBALS..MOVED_GLOBALS + 0x100)
            || (self.ingredients.compares_pointers && overlap(extent, LOW..MOVED_GLOBALS))
    }

    /// Allocated Objects: blocks are aligned and disjoint, and neither hold null nor wrap.
    fn is_possible(&self) -> bool {
        self.memory.blocks.iter().enumerate().all(|(index, block)| {
            let extent = self.extent(index);
            (1..=u64::MAX - block.size as u64).contains(&extent.start)
                && extent.start.is_multiple_of(block.align.into())
                && (0..index).all(|other| !overlap(extent.clone(), self.extent(other)))
                && !self.is_reserved(extent)
        })
    }
}

fn overlap(a: Range<u64>, b: Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// An address for this block alone, which is aligned like the given one.
fn spare_address(block: usize, like: u64) -> u64 {
    SPARE + 2 * LARGEST as u64 * block as u64 + like % 64
}

/// The address and the size of as much of a block as a world can hold, around an address in it.
fn window(block: &SuggestedBlock, centre: Option<u64>) -> (u64, u16) {
    let offset = centre.map(|centre| centre.wrapping_sub(block.address));
    let offset = offset.filter(|offset| *offset <= block.size).unwrap_or(0);
    let skipped = offset.saturating_sub(LARGEST as u64 / 2);
    (block.address.wrapping_add(skipped), (block.size - skipped).min(LARGEST.into()) as u16)
}
