//! Values, and the bytes and blocks that hold them.

use std::fmt;

/// A set of pointer parameters, one bit for each parameter of each call in a run.
pub type Tags = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    /// Its provenance. Without one, the offset is the address.
    pub block: Option<u8>,
    pub offset: i64,
    /// The parameters that it is based on.
    pub tags: Tags,
}

impl Pointer {
    pub const NULL: Pointer = Pointer::at(0);

    pub const fn at(address: u64) -> Pointer {
        Pointer { block: None, offset: address as i64, tags: 0 }
    }

    pub fn to(block: usize) -> Pointer {
        Pointer { block: Some(block as u8), offset: 0, tags: 0 }
    }

    pub fn plus(self, bytes: i64) -> Pointer {
        Pointer { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn is_plain_null(self) -> bool {
        self.block.is_none() && self.offset == 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Poison,
    Int {
        bits: u64,
        /// One bit for each byte that is undef.
        undef: u8,
        /// The parameters whose address it certainly tells something of.
        reveals: Tags,
    },
    Pointer(Pointer),
    UndefPointer,
}

impl Value {
    pub fn int(bits: u64) -> Value {
        Value::Int { bits, undef: 0, reveals: 0 }
    }

    pub fn is_undef(self) -> bool {
        matches!(self, Value::UndefPointer | Value::Int { undef: 1.., .. })
    }

    /// The byte at this position of its little-endian form.
    pub fn byte(self, index: u8) -> Byte {
        match self {
            Value::Poison => Byte::Poison,
            Value::UndefPointer => Byte::Undef,
            Value::Int { undef, .. } if undef >> index & 1 == 1 => Byte::Undef,
            Value::Int { bits, .. } => Byte::Data(bits.to_le_bytes()[index as usize]),
            Value::Pointer(pointer) => Byte::Pointer(pointer, index),
        }
    }

    pub fn bytes(self, size: u8) -> Vec<Byte> {
        (0..size).map(|index| self.byte(index)).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Poison,
    Undef,
    Data(u8),
    /// The byte at this position of a pointer.
    Pointer(Pointer, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    ConstantGlobal,
    ReadOnly,
    /// Writable, but not for `free`: a variable, a caller's slot, a block of another allocator.
    Plain,
    Heap,
    /// A slot of the function under test or of a callee.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub storage: Storage,
    /// Where its contents are in `Memory::bytes`.
    pub start: usize,
    pub size: u16,
    pub align: u8,
    /// That of a new block is chosen when it is first needed.
    pub address: Option<u64>,
    pub alive: bool,
    /// One bit for each block that has been alive at the same time.
    pub contemporaries: u64,
}

#[derive(Clone, Default, PartialEq)]
pub struct Memory {
    pub blocks: Vec<Block>,
    pub bytes: Vec<Byte>,
}

impl Memory {
    /// A copy that takes a few more blocks without being moved.
    pub fn with_room_to_grow(&self) -> Memory {
        let mut copy = Memory { blocks: Vec::with_capacity(12), bytes: Vec::with_capacity(128) };
        copy.blocks.extend_from_slice(&self.blocks);
        copy.bytes.extend_from_slice(&self.bytes);
        copy
    }

    /// Adds a block that is not yet alive and holds undef.
    pub fn add(&mut self, storage: Storage, size: u8, align: u8) -> usize {
        let start = self.bytes.len();
        self.bytes.resize(start + size as usize, Byte::Undef);
        let (size, address, alive, contemporaries) = (size.into(), None, false, 0);
        self.blocks.push(Block { storage, start, size, align, address, alive, contemporaries });
        self.blocks.len() - 1
    }

    /// Cuts the block short, or extends it with these bytes.
    pub fn resize(&mut self, block: usize, size: u16, filler: impl Iterator<Item = Byte>) {
        let Block { start, size: old_size, .. } = self.blocks[block];
        let kept = old_size.min(size);
        let end = start + kept as usize..start + old_size as usize;
        self.bytes.splice(end, filler.take((size - kept).into()));
        for later in &mut self.blocks[block + 1..] {
            later.start = later.start + size as usize - old_size as usize;
        }
        self.blocks[block].size = size;
    }

    pub fn contents(&self, block: usize) -> &[Byte] {
        &self.bytes[self.blocks[block].start..][..self.blocks[block].size as usize]
    }

    pub fn contents_mut(&mut self, block: usize) -> &mut [Byte] {
        &mut self.bytes[self.blocks[block].start..][..self.blocks[block].size as usize]
    }

    /// The pointer's block, if this many bytes from the pointer on lie within it.
    pub fn block_holding(&self, pointer: Pointer, size: u16) -> Option<usize> {
        let block = pointer.block? as usize;
        let room = self.blocks[block].size as i64 - size as i64;
        (0..=room).contains(&pointer.offset).then_some(block)
    }
}

impl fmt::Debug for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.block {
            Some(block) => write!(f, "block{block}{:+}", self.offset),
            None if self.offset == 0 => f.write_str("null"),
            None => write!(f, "address {:#x}", self.offset),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Poison => f.write_str("poison"),
            Value::Int { bits, undef: 0, .. } => write!(f, "{bits}"),
            Value::Pointer(pointer) => pointer.fmt(f),
            _ => f.write_str("undef"),
        }
    }
}

impl fmt::Debug for Byte {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Byte::Poison => f.write_str("poison"),
            Byte::Undef => f.write_str("undef"),
            Byte::Data(data) => write!(f, "{data}"),
            Byte::Pointer(pointer, 0) => pointer.fmt(f),
            Byte::Pointer(..) => f.write_str("~"),
        }
    }
}
