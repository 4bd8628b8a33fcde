//! All that a function is given from outside: arguments, memory, and the bodies of its callees.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;

use super::attribute::{Attribute, Effects};
use super::program::*;
use super::script::Scripts;
use super::suggestion::{SuggestedPointer, Suggestions};
use super::table::Table;
use super::value::*;

const ERRNO_SIZE: u8 = 4;
pub const ALL_BLOCKS: u64 = u64::MAX;
/// Where globals go that cannot have the same address in both modules.
pub const MOVED_GLOBALS: u64 = 0x400;

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

pub fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}

/// What the worlds of one pair are made of.
pub struct Ingredients<'a> {
    pub pair: &'a Pair,
    /// The numbers worth trying: those in the pair, their neighbours, and any that were suggested.
    pub numbers: Vec<u64>,
    pub suggested: &'a Suggestions,
    /// The small positive constants that the pair adds to pointers.
    offsets: Vec<u8>,
    loads_pointers: bool,
    singles_out_errno: bool,
    pub compares_pointers: bool,
}

impl Ingredients<'_> {
    pub fn new<'a>(pair: &'a Pair, suggested: &'a Suggestions) -> Ingredients<'a> {
        let ops = || pair.source.body.steps.iter().chain(&pair.target.body.steps);
        let mut numbers = vec![0, 0, 1, 2, 4, 128, u64::MAX];
        for operand in ops().flat_map(|step| step.op.operands()) {
            if let Operand::Int(_, n) = operand {
                numbers.extend([n, n, n.wrapping_add(1), n.wrapping_neg()]);
            }
        }
        numbers.extend(pair.source.globals.iter().map(|global| global.initializer));
        if pair.source.body.has_labels() {
            numbers.extend([2, 3, 3, 4, 5, 6, 7, 9, 126, 127, u64::MAX - 1]);
        }
        numbers.extend(&suggested.numbers);
        let offset = |step: &Step| match step.op {
            Op::Offset { bytes: Operand::Int(_, bytes @ 1..=16), .. } => Some(bytes as u8),
            _ => None,
        };
        let loads_pointer =
            |s: &Step| matches!(s.op, Op::Load { .. }) && s.ty == Some(Type::Pointer);
        let compares = |s: &Step| matches!(s.op, Op::Compare(_, a, _) if a.ty() == Type::Pointer);
        let (loads_pointers, compares_pointers) = (ops().any(loads_pointer), ops().any(compares));
        let singles_out = |signature: &Signature| {
            let effects = Effects::of(&signature.attributes.function);
            effects.errno != effects.other
        };
        let callees = pair.source.callees.iter().map(|callee| &callee.signature);
        let singles_out_errno = callees.chain([&pair.target.signature]).any(singles_out)
            || ops().any(|step| step.op == Op::ErrnoLocation);
        Ingredients {
            pair,
            numbers,
            suggested,
            offsets: ops().filter_map(offset).collect(),
            loads_pointers,
            singles_out_errno,
            compares_pointers,
        }
    }

    pub fn number(&self, rng: &mut Rng) -> u64 {
        if one_in(rng, 5) { rng.u64(..) } else { pick(rng, &self.numbers) }
    }
}

#[derive(Clone)]
pub struct World<'a> {
    pub ingredients: &'a Ingredients<'a>,
    /// The globals are the first blocks.
    pub memory: Memory,
    /// The blocks that a pointer from outside may point to.
    pub reachable: Vec<usize>,
    pub errno: usize,
    pub arguments: Vec<Value>,
    /// Decides the callees' bodies and the target's choices.
    pub seed: u64,
    pub scripts: Scripts,
    /// For each callee, a body that replaces the one which the seed gives.
    pub tables: Vec<Option<Rc<Table>>>,
    /// Where the caller puts the function's `byval` copy, if it fits there.
    pub byval_address: Option<u64>,
    /// Its runs note what they meet, for `vary`.
    pub leaves_clues: bool,
    /// One thing in this many is odd: null, poison, misaligned, short, dead or read-only.
    oddness: u32,
    /// Pointers point this far into the large blocks, which leaves room for negative offsets.
    margin: u8,
    /// It is not clear that such a world can exist.
    pub doubtful: bool,
}

impl<'a> World<'a> {
    pub fn draw(ingredients: &'a Ingredients, rng: &mut Rng) -> World<'a> {
        let mut world = World {
            ingredients,
            memory: Memory::default().with_room_to_grow(),
            reachable: Vec::new(),
            errno: 0,
            arguments: Vec::new(),
            seed: rng.u64(..),
            scripts: Scripts::default(),
            tables: vec![None; ingredients.pair.source.callees.len()],
            byval_address: None,
            leaves_clues: false,
            oddness: pick(rng, &[1000, 20, 8, 4]),
            margin: pick(rng, &[0, 0, 0, 8]),
            doubtful: false,
        };
        world.add_blocks(rng);
        world.place_blocks(rng);
        for block in 0..world.memory.blocks.len() {
            world.fill(block, rng);
        }
        let signature = &ingredients.pair.source.signature;
        for (ty, attributes) in signature.parameters.iter().zip(&signature.attributes.parameters) {
            let argument = world.argument(*ty, attributes, rng);
            world.arguments.push(argument);
        }
        if world.margin > 0 && rng.bool() {
            world.follow_suggestions();
        }
        world
    }

    /// Gives the pointer arguments the suggested alignment, and distance from each other.
    fn follow_suggestions(&mut self) {
        let suggested = &self.ingredients.suggested.pointers;
        let first_large = self.ingredients.pair.source.globals.len();
        for SuggestedPointer { parameter, block, address } in suggested {
            let leader = suggested.iter().position(|other| other.block == *block).unwrap();
            let distance = address.wrapping_sub(suggested[leader].address & !7) as i64;
            let pointer = Pointer::to(first_large + leader % 2).plus(self.margin as i64);
            let start = self.memory.blocks[first_large + leader % 2].address.unwrap();
            let at_null = Pointer { offset: start.wrapping_neg() as i64, ..pointer };
            self.arguments[*parameter] =
                Value::Pointer(if *address == 0 { at_null } else { pointer.plus(distance) });
        }
    }

    pub fn odd(&self, rng: &mut Rng) -> bool {
        one_in(rng, self.oddness)
    }

    fn add_blocks(&mut self, rng: &mut Rng) {
        let pair = self.ingredients.pair;
        for (global, in_target) in pair.source.globals.iter().zip(&pair.target.globals) {
            let elsewhere = global.kind.may_be_defined_elsewhere();
            // The definition may be larger, but LLVM also takes the declared size as exact.
            let larger = elsewhere && one_in(rng, 16);
            self.doubtful |= larger;
            let constant = global.kind == GlobalKind::Constant;
            let storage = if constant { Storage::ConstantGlobal } else { Storage::Plain };
            let align = if elsewhere { global.align } else { in_target.align };
            let block = self.memory.add(storage, if larger { 16 } else { global.size }, align);
            self.memory.blocks[block].alive = true;
            if global.kind != GlobalKind::Internal {
                self.reachable.push(block);
            }
        }
        for _ in 0..2 {
            let size = if self.odd(rng) {
                pick(rng, &[1, 2, 3, 4, 8, 9, 32])
            } else {
                16 + 2 * self.margin
            };
            let storage = match self.odd(rng) {
                true => pick(rng, &[Storage::ReadOnly, Storage::Plain]),
                false => Storage::Heap,
            };
            let block = self.memory.add(storage, size, 1);
            self.memory.blocks[block].alive =
                storage != Storage::Heap || !(self.odd(rng) && rng.bool());
            self.reachable.extend([block; 3]);
        }
        self.errno = self.memory.add(Storage::Plain, ERRNO_SIZE, ERRNO_SIZE);
        self.memory.blocks[self.errno].alive = true;
        self.reachable
            .extend(vec![self.errno; if self.ingredients.singles_out_errno { 4 } else { 1 }]);
        // Nothing says that errno is not one of the module's variables.
        let could_be_errno = |g: &Global| g.size == ERRNO_SIZE && !g.kind.keeps_initializer();
        let variable = pair.source.globals.iter().position(could_be_errno);
        if let Some(variable) = variable.filter(|_| one_in(rng, 16)) {
            (self.errno, self.doubtful) = (variable, true);
        }
    }

    /// Lays the blocks out in any order, some of them back to back.
    fn place_blocks(&mut self, rng: &mut Rng) {
        let mut order: Vec<usize> = (0..self.memory.blocks.len()).collect();
        rng.shuffle(&mut order);
        let mut end = 0x1000;
        for index in order {
            let align = self.memory.blocks[index].align as u64;
            let address = match (self.odd(rng), rng.bool()) {
                (true, true) => u64::next_multiple_of(end, align),
                (true, false) => u64::next_multiple_of(end, 64) + (align << rng.u32(..3)),
                (false, _) => u64::next_multiple_of(end, 64) + 64,
            };
            let block = &mut self.memory.blocks[index];
            block.address = Some(address);
            block.contemporaries = if block.alive { ALL_BLOCKS } else { 0 };
            end = address + block.size as u64;
        }
        // From a block at the top of the address space, a small offset wraps round to null. From
        // null, one leads into a block at the bottom.
        if !self.ingredients.offsets.is_empty() && one_in(rng, 16) {
            let steps = 0..rng.u8(1..3);
            let distance: u8 = steps.map(|_| pick(rng, &self.ingredients.offsets)).sum();
            let block = &mut self.memory.blocks[pick(rng, &self.reachable)];
            if block.storage == Storage::Heap && rng.bool() {
                block.address = Some(rng.u8(1..=distance).into());
            } else if block.storage == Storage::Heap {
                block.address = Some((distance as u64).wrapping_neg());
                block.size = block.size.min(distance as u16 - 1);
            }
        }
        // An empty allocation "may not be unique". Whether it may lie in another block is not said.
        if self.ingredients.compares_pointers && one_in(rng, 16) {
            let (empty, other) = (pick(rng, &self.reachable), pick(rng, &self.reachable));
            if self.memory.blocks[empty].storage == Storage::Heap {
                self.memory.blocks[empty].address = self.memory.blocks[other].address;
                (self.memory.blocks[empty].size, self.doubtful) = (0, true);
            }
        }
    }

    pub fn fill(&mut self, block: usize, rng: &mut Rng) {
        let size = self.memory.blocks[block].size as usize;
        let pointers = if self.ingredients.loads_pointers { 12 } else { 1 };
        // The words need not be aligned, since the pair may load one at any offset.
        let phase = if one_in(rng, 5) { pick(rng, &self.ingredients.numbers) % 8 } else { 0 };
        self.memory.contents_mut(block).fill(Byte::Data(0));
        for start in (phase as usize..size).step_by(8) {
            let value = if size - start >= 8 && rng.u32(..16) < pointers {
                Value::Pointer(self.pointer(rng))
            } else {
                let number = self.ingredients.number(rng);
                let repeated = (number & 0xff) * (u64::MAX / 0xff);
                let random = rng.u64(..);
                Value::int(pick(rng, &[number, number, repeated, random]))
            };
            for (byte, index) in self.memory.contents_mut(block)[start..].iter_mut().zip(0..8) {
                *byte = value.byte(index);
            }
        }
        if self.odd(rng) && rng.bool() {
            for byte in self.memory.contents_mut(block).iter_mut().filter(|_| one_in(rng, 3)) {
                *byte = Byte::Poison;
            }
        } else if size > 0 && self.odd(rng) {
            let position = if rng.bool() { 0 } else { rng.usize(..size.min(9)) };
            self.memory.contents_mut(block)[position] = Byte::Poison;
        }
    }

    /// A pointer that the outside may hold.
    pub fn pointer(&self, rng: &mut Rng) -> Pointer {
        let block = pick(rng, &self.reachable);
        let large = self.memory.blocks[block].size > 16;
        let start = Pointer::to(block).plus(if large { self.margin as i64 } else { 0 });
        if !self.odd(rng) {
            return start;
        }
        let address = |block: usize| self.memory.blocks[block].address.unwrap() as i64;
        let size = self.memory.blocks[block].size as i64;
        match rng.u32(..12) {
            0..3 => Pointer::NULL,
            6 => Pointer::at(self.ingredients.number(rng)),
            3 => Pointer::at(pick(rng, &[0x800, 0x801, 1, u64::MAX, address(block) as u64])),
            4 => {
                let other = address(pick(rng, &self.reachable));
                Pointer::to(block).plus(pick(rng, &[0, other]).wrapping_sub(address(block)))
            }
            5 => Pointer::to(block).plus(size - pick(rng, &[0, 1, 2, 4])),
            _ => start.plus(pick(rng, &[1, 2, 3, 4, 4, 8, 8, -1, -4])),
        }
    }

    pub fn argument(&self, ty: Type, attributes: &[Attribute], rng: &mut Rng) -> Value {
        if !attributes.contains(&Attribute::NoUndef) && self.odd(rng) && rng.bool() {
            return match (one_in(rng, 3), ty) {
                (false, _) => Value::Poison,
                (true, Type::Pointer) => Value::UndefPointer,
                (true, Type::Int(_)) => {
                    Value::Int { bits: 0, undef: u8::MAX >> (8 - ty.size()), reveals: 0 }
                }
            };
        }
        match (ty, self.arguments.last()) {
            (Type::Pointer, Some(Value::Pointer(other))) if one_in(rng, 5) => {
                Value::Pointer(other.plus(pick(rng, &[0, 0, 0, 1, 2, 4, -1, -4])))
            }
            (Type::Pointer, _) => Value::Pointer(self.pointer(rng)),
            (I1, _) => Value::int(rng.u64(..2)),
            _ => Value::int(self.ingredients.number(rng) & ty.mask()),
        }
    }

    /// The memory on entry to this module's function.
    pub fn memory_for(&self, module: &Module) -> Memory {
        let mut memory = self.memory.with_room_to_grow();
        for (block, global) in module.globals.iter().enumerate() {
            if global.kind.keeps_initializer() {
                let bytes = Value::int(global.initializer).bytes(global.size);
                memory.contents_mut(block).copy_from_slice(&bytes);
            }
            // The source takes the target's address if its own alignment lets it.
            let address = memory.blocks[block].address.as_mut().unwrap();
            if !global.kind.may_be_defined_elsewhere()
                && !address.is_multiple_of(global.align as u64)
            {
                *address = MOVED_GLOBALS + 64 * block as u64;
            }
        }
        memory
    }
}

impl fmt::Display for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "arguments: {:?}", self.arguments)?;
        let source = &self.ingredients.pair.source;
        let memory = self.memory_for(source);
        for (index, block) in memory.blocks.iter().enumerate() {
            let global = if index < source.globals.len() { "global, " } else { "" };
            let errno = if index == self.errno { "errno, " } else { "" };
            let dead = if block.alive { "" } else { "dead, " };
            let (storage, address) = (block.storage, block.address.unwrap());
            let contents = memory.contents(index);
            writeln!(
                f,
                "block{index} ({global}{errno}{dead}{storage:?}) at {address:#x}: {contents:?}"
            )?;
        }
        Ok(())
    }
}
