//! Addresses. Blocks that are alive together are disjoint, and any others may overlap.
//!
//! A new block gets its address when something first depends on it. That spares most runs the
//! choice, and allows the same addresses as choosing at the allocation would.

use fastrand::Rng;

use super::choice::Chooser;
use super::doubt::Doubt;
use super::machine::{Flow, Machine, Stop};
use super::trace::Clue;
use super::value::*;
use super::world::pick;

/// Above the blocks of a drawn world.
pub const FAR: u64 = 0x10000;
/// Below all of them.
pub const LOW: u64 = 0x100;

impl Machine<'_> {
    /// Whether the run allocated this block.
    pub fn is_new(&self, block: usize) -> bool {
        block >= self.world.memory.blocks.len()
    }

    pub fn bring_to_life(&mut self, block: usize) -> Flow {
        for other in 0..self.memory.blocks.len() {
            if other != block && self.memory.blocks[other].alive {
                self.memory.blocks[other].contemporaries |= 1 << block;
                self.memory.blocks[block].contemporaries |= 1 << other;
            }
        }
        self.memory.blocks[block].alive = true;
        match self.memory.blocks[block].address {
            Some(address) if !self.has_room(block, address) => Err(Stop::Impossible),
            _ => Ok(()),
        }
    }

    /// The other blocks that this one would overlap at this address.
    fn overlapped(&self, block: usize, address: u64) -> impl Iterator<Item = usize> {
        let end = address + self.memory.blocks[block].size as u64;
        (0..self.memory.blocks.len()).filter(move |&index| {
            let other = &self.memory.blocks[index];
            index != block
                && other.address.is_some_and(|a| a < end && address < a + other.size as u64)
        })
    }

    fn has_room(&self, block: usize, address: u64) -> bool {
        let this = &self.memory.blocks[block];
        self.overlapped(block, address).all(|index| {
            let other = &self.memory.blocks[index];
            let one_slot = (this.storage == Storage::Stack) != (other.storage == Storage::Stack);
            let ever_alive = other.alive || other.contemporaries != 0;
            this.contemporaries >> index & 1 == 0
                && (!(one_slot && ever_alive) || self.holds(Doubt::DeadSlotIsAnywhere))
        })
    }

    pub fn slots_share_an_address(&self) -> bool {
        let is_slot = |block: usize| self.memory.blocks[block].storage == Storage::Stack;
        (0..self.memory.blocks.len()).filter(|&block| is_slot(block)).any(|block| {
            let address = self.memory.blocks[block].address;
            address.is_some_and(|address| self.overlapped(block, address).any(is_slot))
        })
    }

    /// The pointer's address. If that is still open, `rival` is one of those tried.
    pub fn address(&mut self, pointer: Pointer, rival: Option<u64>) -> Flow<u64> {
        let offset = pointer.offset as u64;
        let Some(block) = pointer.block.map(usize::from) else { return Ok(offset) };
        if self.memory.blocks[block].address.is_none() {
            let options = self.places_for(block, rival.map(|rival| rival.wrapping_sub(offset)));
            if options.is_empty() {
                return Err(Stop::Impossible);
            }
            let address = options[self.chooser.index(options.len())];
            self.chosen.addresses.push(address);
            self.memory.blocks[block].address = Some(address);
        }
        Ok(self.memory.blocks[block].address.unwrap().wrapping_add(offset))
    }

    /// Gives the block an address that depends on the world alone, if it can near an argument or
    /// another block.
    pub fn place_as_the_caller_does(&mut self, block: usize) {
        let (Block { size, align, .. }, wish) =
            (self.memory.blocks[block], self.world.byval_address);
        let usable = |address: &u64| {
            (1..=u64::MAX - size as u64).contains(address)
                && address.is_multiple_of(align.into())
                && self.has_room(block, *address)
        };
        if let Some(address) = wish.filter(usable) {
            self.memory.blocks[block].address = Some(address);
            return;
        }
        let (outside, mut rng) = (&self.world.memory.blocks, Rng::with_seed(self.world.seed ^ 1));
        let align = align as u64;
        let near = match rng.choice(&self.world.arguments) {
            Some(Value::Pointer(pointer)) if rng.bool() => {
                let start = pointer.block.and_then(|block| outside[block as usize].address);
                start.unwrap_or(0).wrapping_add_signed(pointer.offset)
            }
            _ => outside[rng.usize(..outside.len())].address.unwrap(),
        };
        let near =
            near.wrapping_add_signed(pick(&mut rng, &[0, 0, -8, -4, 4, 8, 12, 16])) & !(align - 1);
        let fits = (1..FAR).contains(&near) && self.has_room(block, near);
        let far = FAR + 64 * block as u64 + pick(&mut rng, &[0, align]);
        self.memory.blocks[block].address = Some(if fits { near } else { far });
    }

    /// The addresses of two pointers that are compared.
    pub fn addresses(&mut self, a: Pointer, b: Pointer) -> Flow<(u64, u64)> {
        if a.block.is_some_and(|block| self.memory.blocks[block as usize].address.is_none()) {
            let second = self.address(b, None)?;
            return Ok((self.address(a, Some(second))?, second));
        }
        let first = self.address(a, None)?;
        Ok((first, self.address(b, Some(first))?))
    }

    /// One address of each sort that the pair can tell apart.
    fn places_for(&self, block: usize, wish: Option<u64>) -> Vec<u64> {
        let Block { size, align, .. } = self.memory.blocks[block];
        let (size, align, spread) = (size as u64, align as u64, 64 * block as u64);
        let mut places = Vec::new();
        if let Chooser::Source { target, .. } = &self.chooser {
            places.extend(&target.addresses);
        }
        places.extend([FAR + spread + align, FAR + spread]);
        places.extend(wish);
        if self.world.ingredients.compares_pointers {
            places.push(LOW + spread / 4);
            for (index, other) in self.memory.blocks.iter().enumerate() {
                let Some(start) = other.address else { continue };
                places.push(start);
                if self.is_new(index) {
                    places.extend([start + other.size as u64, start.wrapping_sub(size)]);
                }
            }
        }
        let mut usable = Vec::new();
        for place in places {
            let in_range = (1..u64::MAX - 64).contains(&place) && place % align == 0;
            if in_range && !usable.contains(&place) && self.has_room(block, place) {
                usable.push(place);
            }
        }
        usable
    }

    pub fn is_null(&mut self, pointer: Pointer) -> Flow<bool> {
        self.trace.note(Clue::Comparison(pointer, 0));
        Ok(self.memory.block_holding(pointer, 0).is_none() && self.address(pointer, Some(0))? == 0)
    }

    pub fn is_aligned(&mut self, pointer: Pointer, align: u8) -> Flow<bool> {
        let known = |block: u8| {
            self.is_new(block as usize) && self.memory.blocks[block as usize].align >= align
        };
        if pointer.block.is_some_and(known) {
            return Ok(pointer.offset % align as i64 == 0);
        }
        Ok(self.address(pointer, None)? % align as u64 == 0)
    }
}
