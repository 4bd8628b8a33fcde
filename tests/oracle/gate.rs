//! Every access to memory, checked against its block and against each call in progress.

use std::ops::Range;

use super::attribute::{Attribute, Rights};
use super::doubt::Doubt;
use super::frame::{Frame, Parameter};
use super::machine::{Flow, Machine, Stop, defined_pointer, undefined_if};
use super::trace::Clue;
use super::value::*;

#[derive(PartialEq)]
pub struct Access {
    block: usize,
    offsets: Range<i64>,
    tags: Tags,
    writes: bool,
}

impl Machine<'_> {
    pub fn read(&mut self, from: Value, size: u8, align: u8) -> Flow<Vec<Byte>> {
        let pointer = defined_pointer(from)?;
        let block = self.admit(pointer, size.into(), align, false)?;
        let byte = |index: u8| {
            let byte = pointer.plus(index as i64);
            let hidden = !self.memory.blocks[block].alive
                || self.frames.iter().any(|frame| self.hides(frame, block, byte));
            if hidden { Byte::Poison } else { self.memory.contents(block)[byte.offset as usize] }
        };
        Ok((0..size).map(byte).collect())
    }

    pub fn read_for_copy(&mut self, from: Value, size: u8, align: u8) -> Flow<Vec<Byte>> {
        let block = defined_pointer(from)?.block;
        let dead = block.is_some_and(|block| !self.memory.blocks[block as usize].alive);
        undefined_if(dead && self.holds(Doubt::CopyingDeadSlotIsUndefined), "dead-block")?;
        self.read(from, size, align)
    }

    pub fn write(&mut self, to: Value, bytes: &[Byte], align: u8) -> Flow {
        let pointer = defined_pointer(to)?;
        let block = self.admit(pointer, bytes.len() as u16, align, true)?;
        let place = &mut self.memory.contents_mut(block)[pointer.offset as usize..];
        place[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Freeing a block modifies all of it.
    pub fn free(&mut self, value: Value) -> Flow {
        let pointer = defined_pointer(value)?;
        if self.holds(Doubt::AllocatorHasEffects) {
            self.touch_inaccessible(Rights::ALL)?;
        }
        if self.is_null(pointer)? {
            return Ok(());
        }
        let block = pointer.block.ok_or(Stop::Undefined("free"))? as usize;
        let Block { storage, size, .. } = self.memory.blocks[block];
        undefined_if(storage != Storage::Heap || pointer.offset != 0, "free")?;
        for frame in &self.frames {
            undefined_if(!frame.may_free && block < frame.first_block, "nofree")?;
            for parameter in &frame.parameters {
                let through_it = parameter.tag & pointer.tags != 0;
                let same_block = parameter.pointer.block == pointer.block;
                let promised = same_block && !parameter.licence.free;
                undefined_if(
                    promised && (through_it || self.holds(Doubt::NofreeCoversAliases)),
                    "nofree",
                )?;
                let relied_on = same_block && parameter.dereferenceable() > 0;
                undefined_if(
                    relied_on && self.holds(Doubt::DereferenceableLasts),
                    "dereferenceable",
                )?;
            }
            let unreadable = !self.rights(frame, block, pointer).read;
            undefined_if(unreadable && self.holds(Doubt::AllocatorHasEffects), "memory")?;
        }
        self.admit(pointer, size, 1, true)?;
        self.memory.blocks[block].alive = false;
        // A block of the run's own may be optimized away, so only the others leave a mark.
        self.frees_of_outside_blocks += u8::from(!self.is_new(block));
        Ok(())
    }

    /// What is read from inaccessible memory is branched on, so it may not be poison.
    pub fn touch_inaccessible(&mut self, needs: Rights) -> Flow {
        for frame in &mut self.frames {
            let mut rights = frame.effects.inaccessible;
            rights.read |=
                frame.wrote_inaccessible && self.reading.holds(Doubt::OneInaccessiblePlace);
            undefined_if(!rights.include(needs), "memory")?;
            frame.wrote_inaccessible |= needs.write;
        }
        Ok(())
    }

    /// Keeps one of each access, as far as the only call in progress can tell them apart.
    pub fn merge_accesses(&mut self, own_tags: Tags) {
        let mut own = self.accesses.split_off(self.frames[0].first_access);
        own.iter_mut().for_each(|access| access.tags &= own_tags);
        own.sort_by_key(|a| (a.block, a.offsets.start, a.offsets.end, a.tags, a.writes));
        own.dedup();
        self.accesses.append(&mut own);
    }

    /// Checks and records an access, and gives its block.
    fn admit(&mut self, pointer: Pointer, size: u16, align: u8, writes: bool) -> Flow<usize> {
        self.trace.note(Clue::Access(pointer, size));
        let block = self.memory.block_holding(pointer, size).ok_or(Stop::Undefined("bounds"))?;
        let Block { storage, alive, .. } = self.memory.blocks[block];
        // Object Lifetime: loading a dead stack slot gives poison.
        undefined_if(!alive && (writes || storage != Storage::Stack), "dead-block")?;
        let read_only = matches!(storage, Storage::ConstantGlobal | Storage::ReadOnly);
        undefined_if(writes && read_only, "constant")?;
        undefined_if(!self.is_aligned(pointer, align)?, "alignment")?;
        let expired = if writes { self.unwritable } else { self.unreadable };
        undefined_if(pointer.tags & expired != 0, "captures")?;
        let offsets = pointer.offset..pointer.offset + size as i64;
        self.accesses.push(Access { block, offsets: offsets.clone(), tags: pointer.tags, writes });
        // `tail` speaks of the caller's slots, which those of a call that has ended are not.
        let callers_slot = storage == Storage::Stack && self.slots_of_ended_calls >> block & 1 == 0;
        for frame in &self.frames {
            undefined_if(frame.tail && callers_slot && block < frame.first_copy, "tail")?;
            for parameter in &frame.parameters {
                if parameter.tag & pointer.tags != 0 {
                    let rights = parameter.licence.during_call;
                    undefined_if(parameter.has(Attribute::ReadNone), "readnone")?;
                    undefined_if(writes && !rights.write, "readonly")?;
                }
                let aliased = |offset| self.is_aliased(frame, parameter, block, offset);
                let noalias = parameter.has(Attribute::NoAlias);
                undefined_if(noalias && offsets.clone().any(aliased), "noalias")?;
            }
            let rights = self.rights(frame, block, pointer);
            let forbidden = match writes {
                true => !rights.write,
                false => rights == Rights::NONE && self.holds(Doubt::ForbiddenReadIsUndefined),
            };
            undefined_if(forbidden, "memory")?;
        }
        Ok(block)
    }

    /// What `memory(...)` and the parameters' attributes let a call do through this pointer.
    fn rights(&self, frame: &Frame, block: usize, pointer: Pointer) -> Rights {
        let mut based_on = frame.parameters.iter().filter(|p| p.tag & pointer.tags != 0).peekable();
        let place = match based_on.peek() {
            Some(_) => frame.effects.arguments,
            None if block == self.world.errno => frame.effects.errno,
            None => frame.effects.other,
        };
        let licensed = based_on.fold(Rights::ALL, |rights, p| rights.and(p.licence.during_call));
        let rights = place.and(licensed);
        let storage = self.memory.blocks[block].storage;
        let private = rights == Rights::ALL
            || match (block >= frame.first_block, storage) {
                (true, Storage::Stack) => true,
                (true, _) => !self.holds(Doubt::AllocatorHasEffects),
                (false, _) => {
                    block >= frame.first_copy && !self.holds(Doubt::ByvalIsArgumentMemory)
                }
            };
        let constant = storage == Storage::ConstantGlobal
            && (licensed.read || self.holds(Doubt::WriteOnlySparesConstants));
        if private { Rights::ALL } else { Rights { read: rights.read || constant, ..rights } }
    }

    /// Whether the call reads this byte as poison, since it has promised to write it first.
    fn hides(&self, frame: &Frame, block: usize, byte: Pointer) -> bool {
        let uninitialized = |parameter: &Parameter| {
            let distance = byte.offset.wrapping_sub(parameter.pointer.offset);
            parameter.tag & byte.tags != 0
                && (0..parameter.initializes() as i64).contains(&distance)
                && !self.was_written(frame, byte, Some(parameter.tag))
        };
        frame.parameters.iter().any(uninitialized)
            || (!self.rights(frame, block, byte).read && !self.was_written(frame, byte, None))
    }

    /// Whether the call has written this byte, through the given parameter if there is one.
    pub fn was_written(&self, frame: &Frame, byte: Pointer, through: Option<Tags>) -> bool {
        let Some(block) = self.memory.block_holding(byte, 1) else { return false };
        self.accesses[frame.first_access..].iter().any(|access| {
            access.writes
                && access.block == block
                && access.offsets.contains(&byte.offset)
                && through.is_none_or(|tag| access.tags & tag != 0)
        })
    }

    /// `noalias`: no byte that is modified is accessed both through the parameter and otherwise.
    fn is_aliased(&self, frame: &Frame, parameter: &Parameter, block: usize, offset: i64) -> bool {
        let any = |wanted: &dyn Fn(&Access) -> bool| {
            let mut accesses = self.accesses[frame.first_access..].iter();
            accesses.any(|a| a.block == block && a.offsets.contains(&offset) && wanted(a))
        };
        any(&|access| access.tags & parameter.tag != 0)
            && any(&|access| access.tags & parameter.tag == 0)
            && any(&|access| access.writes)
    }
}
