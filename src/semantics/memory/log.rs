//! The log of what each side has written.

use std::rc::Rc;

use super::Memory;
use super::cell::{Form, Grain, Piece, access_size};
use super::scope::{Known, Scope};
use crate::semantics::{Core, Encoded, Pointer, Scalar, Side, Value};
use crate::term::Term;

/// The width of an epoch: how often other code has had a turn that may change memory. The same
/// epoch of both sides brings the same changes.
pub const EPOCH_BITS: u32 = 12;

/// `reads` are the variables in it that stand for undef.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Pieces {
        pieces: Rc<[Piece]>,
        reads: Vec<Term>,
    },
    Fill {
        piece: Piece,
        reads: Vec<Term>,
    },
    /// What was at this place before the write.
    Copy(Pointer),
    Uninitialized,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Store {
    pub to: Pointer,
    pub size: Term,
    pub alignment: u64,
    pub content: Content,
}

/// What other code may have done to memory in one turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Havoc {
    /// From 1.
    pub epoch: Term,
    pub read: Scope,
    pub written: Scope,
    pub freed: Scope,
    /// What it may leave pointers to.
    pub known: Known,
    /// Whether what it writes is known to include undef.
    pub leaves_undef: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Store(Store),
    Life { pointer: Pointer, alive: bool },
    Havoc(Havoc),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Write {
    pub guard: Term,
    pub change: Change,
}

impl Grain {
    /// The same byte, which has been read, in every place.
    pub(super) fn fill(self, core: &mut Core, byte: &Value) -> Content {
        let Scalar { bits, poison } = byte.scalars[0];
        let bits = core.join(&vec![bits; self.cell_bytes as usize]);
        let piece = Piece { bits, poison: self.whole_cell(poison), form: Form::Data };
        Content::Fill { piece, reads: byte.reads.clone() }
    }
}

impl Memory {
    /// What a store of a value that has been read leaves in memory.
    pub(super) fn content_of(&self, core: &mut Core, value: &Value) -> Encoded<Content> {
        let cell_bytes = self.grain.cell_bytes;
        let cells = (access_size(core, &value.ty)? / cell_bytes) as usize;
        let (mut pieces, mut reads) = (Vec::new(), value.reads.clone());
        for part in self.grain.parts(core, &value.ty)? {
            self.grain.pad(core, &mut pieces, (part.offset / cell_bytes) as usize, &mut reads);
            pieces.extend(self.grain.pieces(core, &part, &value.scalars[part.scalars.clone()]));
        }
        self.grain.pad(core, &mut pieces, cells, &mut reads);
        Ok(Content::Pieces { pieces: pieces.into(), reads })
    }

    pub(super) fn record(&mut self, core: &mut Core, change: Change) {
        let guard = core.run().reached;
        if guard != Term::FALSE {
            self.frame_mut(core).log.push(Rc::new(Write { guard, change }));
        }
    }

    pub(in crate::semantics) fn record_havoc(&mut self, core: &mut Core, havoc: Havoc) {
        if !havoc.written.is_empty() || !havoc.freed.is_empty() {
            self.record(core, Change::Havoc(havoc));
        }
    }

    /// Whether the executing side has so far written just what the source had at the same moment.
    pub(in crate::semantics) fn has_history_of_source(&self, core: &Core) -> bool {
        self.frame_of(Side::Source).log.starts_with(&self.frame(core).log)
    }

    /// The source's choices on which its memory depends at a moment.
    pub(in crate::semantics) fn source_choices(&mut self, core: &Core, moment: usize) -> Vec<Term> {
        if let Some(known) = self.choices_until.get(&moment) {
            return known.clone();
        }
        let mut roots = Vec::new();
        for write in &self.frame_of(Side::Source).log[..moment] {
            roots.push(write.guard);
            match &write.change {
                Change::Life { pointer, .. } => roots.push(pointer.block),
                Change::Havoc(Havoc { epoch, written, freed, .. }) => {
                    roots.push(*epoch);
                    let blocks = written.blocks.iter().chain(&freed.blocks);
                    roots.extend(blocks.flat_map(|&(block, belongs)| [block, belongs]));
                }
                Change::Store(Store { to, size, content, .. }) => {
                    roots.extend([to.block, to.offset, *size]);
                    let pieces = match content {
                        Content::Pieces { pieces, .. } => pieces,
                        Content::Fill { piece, .. } => std::slice::from_ref(piece),
                        Content::Copy(from) => {
                            roots.extend([from.block, from.offset]);
                            &[][..]
                        }
                        Content::Uninitialized => &[],
                    };
                    roots.extend(pieces.iter().flat_map(|it| it.poison.iter().chain([&it.bits])));
                }
            }
        }
        self.choices_until.entry(moment).or_insert(core.source_choices_in(&roots)).clone()
    }
}
