//! How values lie in memory. A cell is a byte, or several where no access could tell them apart.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::ir::{AddressSpace, Lanes, Type};
use crate::semantics::{Core, Encoded, Origin, Scalar, Unmodelled};
use crate::term::{Sort, Term};

/// The most bytes that one load or store may cover.
const MAX_VALUE_BYTES: u64 = 1 << 14;

/// A value that fills part of a byte can only be loaded as it was stored.
pub(super) const PARTIAL_BYTE: &str = "a change of type for a part of a byte is not modelled";

/// How finely memory must be modelled for the accesses of both sides.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    /// A power of two that divides every size and every alignment.
    pub cell_bytes: u64,
    /// Whether lanes share bytes, so that each bit has its own poison. A cell is then a byte.
    pub poison_per_bit: bool,
    /// Whether pointers are loaded, stored or copied.
    pub moves_pointers: bool,
}

impl Default for Grain {
    fn default() -> Grain {
        Grain { cell_bytes: 1, poison_per_bit: false, moves_pointers: true }
    }
}

/// One for the cell, or one for each of its bits.
pub(super) type Poison = SmallVec<[Term; 1]>;

/// What a store puts in one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    /// The cell's bits, or the whole pointer that it holds a part of.
    pub bits: Term,
    pub poison: Poison,
    pub form: Form,
}

/// What a cell is written as, or read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Data,
    /// The end of a value that fills only this many bits of the cell.
    Partial(u32),
    /// The cell with this index of a pointer.
    Pointer(AddressSpace, u64),
}

/// What a read finds in one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    /// The cell's bits; read as a pointer, the whole pointer.
    pub bits: Term,
    pub poison: Poison,
    /// Read as data, the block of the pointer that it holds a part of, or zero. Read as a pointer,
    /// whether it holds anything but that part of a pointer.
    pub mark: Term,
}

/// Scalars that lie together: a single one, or the lanes of a vector that share bytes.
pub(super) struct Part {
    pub offset: u64,
    pub element: Type,
    pub scalars: Range<usize>,
}

pub(super) fn any_poison(core: &mut Core, cells: &[Cell]) -> Term {
    let mut causes: Vec<Term> = cells.iter().flat_map(|cell| cell.poison.clone()).collect();
    causes.dedup();
    core.terms.any(causes)
}

/// The bytes that a load or a store of this type covers.
pub(super) fn access_size(core: &Core, ty: &Type) -> Encoded<u64> {
    let size = match ty {
        _ if ty.contains(&|ty| matches!(ty, Type::Var(_))) => {
            return Err(Unmodelled::NeedsFixedWidths);
        }
        Type::Vector(_, element) => {
            core.require_all_lanes(ty)?;
            let lanes = core.scalar_count(ty)? as u64;
            core.layout.bit_size(element).map(|bits| (bits * lanes).div_ceil(8))
        }
        _ if ty.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_)))) => None,
        _ => core.layout.store_size(ty),
    };
    size.filter(|&size| size <= MAX_VALUE_BYTES)
        .ok_or_else(|| core.unsupported(format!("a `{ty}` in memory")))
}

fn element_width(core: &Core, part: &Part) -> u32 {
    core.layout.bit_size(&part.element).unwrap_or(0) as u32
}

/// Turns the order of addresses into the order from the lowest bits up, and back.
pub(super) fn by_significance<T>(core: &Core, mut items: Vec<T>) -> Vec<T> {
    if core.layout.big_endian {
        items.reverse();
    }
    items
}

pub(super) fn choose_cell(core: &mut Core, condition: Term, then: &Cell, otherwise: &Cell) -> Cell {
    let poisons = then.poison.iter().zip(&otherwise.poison);
    let poison = poisons.map(|(&a, &b)| core.terms.ite(condition, a, b)).collect();
    Cell {
        bits: core.terms.ite(condition, then.bits, otherwise.bits),
        poison,
        mark: core.terms.ite(condition, then.mark, otherwise.mark),
    }
}

impl Grain {
    pub(super) fn cell_bits(self) -> u32 {
        self.cell_bytes as u32 * 8
    }

    pub(super) fn whole_cell(self, poison: Term) -> Poison {
        smallvec![poison; if self.poison_per_bit { 8 } else { 1 }]
    }

    pub(super) fn parts(self, core: &Core, ty: &Type) -> Encoded<Vec<Part>> {
        let mut parts = Vec::new();
        self.collect_parts(core, ty, 0, &mut parts)?;
        Ok(parts)
    }

    fn collect_parts(
        self,
        core: &Core,
        ty: &Type,
        offset: u64,
        parts: &mut Vec<Part>,
    ) -> Encoded<()> {
        let unsupported = || core.unsupported(format!("a `{ty}` in memory"));
        let count = core.scalar_count(ty)?;
        let first = parts.last().map_or(0, |part| part.scalars.end);
        match ty {
            _ if count == 0 => {}
            Type::Struct { fields, .. } => {
                let offsets = core.layout.field_offsets(ty).ok_or_else(unsupported)?;
                for (field, start) in fields.iter().zip(offsets) {
                    self.collect_parts(core, field, offset + start, parts)?;
                }
            }
            Type::Array(length, element) => {
                let stride = core.layout.alloc_size(element).ok_or_else(unsupported)?;
                for index in 0..*length {
                    self.collect_parts(core, element, offset + index * stride, parts)?;
                }
            }
            _ => {
                let element = ty.scalar();
                core.scalar_width(element)?;
                if let Type::Ptr(space) = element {
                    core.require_plain_pointers(*space)?;
                }
                let width = core.layout.bit_size(element).ok_or_else(unsupported)?;
                let together = if width.is_multiple_of(8) { 1 } else { count };
                let is_odd_pointer = matches!(element, Type::Ptr(_)) && !width.is_multiple_of(8);
                if together > 1 && !self.poison_per_bit || is_odd_pointer {
                    return Err(unsupported());
                }
                parts.extend((0..count).step_by(together).map(|lane| Part {
                    offset: offset + lane as u64 * width / 8,
                    element: element.clone(),
                    scalars: first + lane..first + lane + together,
                }));
            }
        }
        Ok(())
    }

    /// The form of each cell of a part, in the order of addresses.
    pub(super) fn forms(self, core: &Core, part: &Part) -> Vec<Form> {
        let (width, cell) =
            (element_width(core, part) * part.scalars.len() as u32, self.cell_bits());
        let count = width.div_ceil(cell);
        if let Type::Ptr(space) = part.element {
            return (0..count).map(|index| Form::Pointer(space, index.into())).collect();
        }
        let form = |index: u32| match width - index * cell {
            left if left < cell => Form::Partial(left),
            _ => Form::Data,
        };
        by_significance(core, (0..count).map(form).collect())
    }

    /// The cells of a part whose scalars are `lanes`, in the order of addresses.
    pub(super) fn pieces(self, core: &mut Core, part: &Part, lanes: &[Scalar]) -> Vec<Piece> {
        let forms = self.forms(core, part);
        if let Type::Ptr(_) = part.element {
            let (bits, poison) = (lanes[0].bits, self.whole_cell(lanes[0].poison));
            let piece = |form| Piece { bits, poison: poison.clone(), form };
            return forms.into_iter().map(piece).collect();
        }
        let lanes = by_significance(core, lanes.to_vec());
        let (lane_width, cell) = (element_width(core, part), self.cell_bits());
        let mut fields: Vec<Term> = lanes.iter().map(|lane| lane.bits).collect();
        let spare = forms.len() as u32 * cell - lane_width * lanes.len() as u32;
        if spare > 0 {
            fields.push(core.choice(Origin::Unspecified, Sort::bits(spare)));
        }
        let bits = core.join(&fields);
        let units = self.whole_cell(Term::FALSE).len() as u32;
        let pieces = by_significance(core, forms).into_iter().zip(0..).map(|(form, index)| {
            let lane_at = |unit| ((index * cell + unit) / lane_width) as usize;
            let poison = (0..units).map(|unit| lanes[lane_at(unit).min(lanes.len() - 1)].poison);
            let poison = poison.collect();
            Piece { bits: core.terms.extract(bits, index * cell, cell), poison, form }
        });
        let pieces = pieces.collect();
        by_significance(core, pieces)
    }

    /// Padding is undef in the Language Reference and poison in Alive2. A proof holds for both.
    pub(super) fn pad(
        self,
        core: &mut Core,
        pieces: &mut Vec<Piece>,
        length: usize,
        reads: &mut Vec<Term>,
    ) {
        if pieces.len() >= length {
            return;
        }
        let is_undef = core.switch("padding-is-undef");
        core.doubt(is_undef, "undef in the padding of a stored aggregate is not modelled");
        let poison = core.terms.not(is_undef);
        while pieces.len() < length {
            let bits = core.choice(Origin::Undef, Sort::bits(self.cell_bits()));
            reads.push(bits);
            pieces.push(Piece { bits, poison: self.whole_cell(poison), form: Form::Data });
        }
    }

    /// The integer, float or vector in a part's cells, which are in the order of addresses.
    pub(super) fn decode(self, core: &mut Core, part: &Part, cells: Vec<Cell>) -> Vec<Scalar> {
        let cells = by_significance(core, cells);
        let bits = core.join(&cells.iter().map(|cell| cell.bits).collect::<Vec<_>>());
        let poison: Vec<Term> = cells.iter().flat_map(|cell| cell.poison.clone()).collect();
        let (width, unit) =
            (element_width(core, part), self.cell_bits() / cells[0].poison.len() as u32);
        let lanes = (0..part.scalars.len() as u32).map(|lane| {
            let units =
                (lane * width / unit) as usize..((lane + 1) * width).div_ceil(unit) as usize;
            let mut causes = poison[units].to_vec();
            causes.dedup();
            Scalar { bits: core.slice(bits, lane * width, width), poison: core.terms.any(causes) }
        });
        let lanes = lanes.collect();
        by_significance(core, lanes)
    }
}
