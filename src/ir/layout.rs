//! The data layout: byte order, pointer widths, sizes and alignments.
//!
//! Widths are in bits; sizes, offsets and alignments are in bytes. A question about a type has no
//! answer if the type has no size (`void`, a variable, an opaque type) or its size overflows.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::{AddressSpace, Lanes, Type};

/// The widest pointer that a layout may describe.
const MAX_POINTER_WIDTH: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Alignment {
    abi: u64,
    preferred: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PointerLayout {
    width: u32,
    index_width: u32,
    alignment: Alignment,
    /// The bits of such a pointer are unstable or are not all of its state.
    non_integral: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub big_endian: bool,
    /// Where `alloca` allocates.
    pub alloca_space: AddressSpace,
    /// Where functions are.
    pub program_space: AddressSpace,
    /// The alignment of pointers to functions, and whether a function's own `align` adds to it.
    function_pointers: (u64, bool),
    /// Address space 0, and every other that has no entry of its own.
    default_pointer: PointerLayout,
    pointers: BTreeMap<AddressSpace, PointerLayout>,
    integers: BTreeMap<u64, Alignment>,
    floats: BTreeMap<u64, Alignment>,
    vectors: BTreeMap<u64, Alignment>,
    aggregate: Alignment,
}

impl Default for DataLayout {
    fn default() -> DataLayout {
        DataLayout::with_pointer_width(64)
    }
}

impl DataLayout {
    /// LLVM's default layout, but with pointers and indices of this width in every address space.
    pub fn with_pointer_width(width: u32) -> DataLayout {
        let natural = |widths: &[u64]| widths.iter().map(|&w| (w, natural_alignment(w))).collect();
        let mut integers: BTreeMap<u64, Alignment> = natural(&[8, 16, 32]);
        integers.insert(64, Alignment { abi: 4, preferred: 8 });
        DataLayout {
            big_endian: false,
            alloca_space: AddressSpace(0),
            program_space: AddressSpace(0),
            function_pointers: (1, false),
            default_pointer: PointerLayout {
                width,
                index_width: width,
                alignment: natural_alignment(width.into()),
                non_integral: false,
            },
            pointers: BTreeMap::new(),
            integers,
            floats: natural(&[16, 32, 64, 128]),
            vectors: natural(&[64, 128]),
            aggregate: Alignment { abi: 1, preferred: 8 },
        }
    }

    fn pointer(&self, space: AddressSpace) -> PointerLayout {
        self.pointers.get(&space).copied().unwrap_or(self.default_pointer)
    }

    pub fn pointer_width(&self, space: AddressSpace) -> u32 {
        self.pointer(space).width
    }

    /// The width of `getelementptr`'s arithmetic, and of an address.
    pub fn index_width(&self, space: AddressSpace) -> u32 {
        self.pointer(space).index_width
    }

    /// Whether both lay out data alike. One may say nothing of the addresses of functions.
    pub fn agrees_with(&self, other: &DataLayout) -> bool {
        let is_silent = [self, other].iter().any(|it| it.function_pointers == (1, false));
        let function_pointers =
            if is_silent { other.function_pointers } else { self.function_pointers };
        DataLayout { function_pointers, ..self.clone() } == *other
    }

    /// That of the address of a function with this `align`.
    pub fn function_pointer_alignment(&self, own: Option<u64>) -> u64 {
        let (least, follows_function) = self.function_pointers;
        own.filter(|_| follows_function).unwrap_or(1).max(least)
    }

    pub fn is_non_integral(&self, space: AddressSpace) -> bool {
        self.pointer(space).non_integral
    }

    /// The bits of a value. A scalable vector counts as if `vscale` were 1, here and below.
    pub fn bit_size(&self, ty: &Type) -> Option<u64> {
        match ty {
            Type::Int(width) => Some((*width).into()),
            Type::Float(kind) => Some(kind.width().into()),
            Type::Ptr(space) => Some(self.pointer_width(*space).into()),
            Type::Vector(Lanes::Fixed(count) | Lanes::Scalable(count), element) => {
                self.bit_size(element)?.checked_mul((*count).into())
            }
            Type::Array(length, element) => {
                self.alloc_size(element)?.checked_mul(*length)?.checked_mul(8)
            }
            Type::Struct { packed, fields } => self.place(*packed, fields)?.size.checked_mul(8),
            Type::Other(name) => long_float_width(name),
            Type::Void | Type::Var(_) | Type::Vector(Lanes::Var(_), _) => None,
        }
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, ty: &Type) -> Option<u64> {
        Some(self.bit_size(ty)?.div_ceil(8))
    }

    /// The distance between neighbours in an array, and the size of an `alloca`.
    pub fn alloc_size(&self, ty: &Type) -> Option<u64> {
        Some(self.measure(ty)?.0)
    }

    pub fn abi_alignment(&self, ty: &Type) -> Option<u64> {
        Some(self.measure(ty)?.1.abi)
    }

    /// The alignment of an `alloca` that states none.
    pub fn preferred_alignment(&self, ty: &Type) -> Option<u64> {
        Some(self.measure(ty)?.1.preferred)
    }

    /// The offset of each field of a struct.
    pub fn field_offsets(&self, ty: &Type) -> Option<Vec<u64>> {
        match ty {
            Type::Struct { packed, fields } => Some(self.place(*packed, fields)?.offsets),
            _ => None,
        }
    }

    /// What a `getelementptr` over `element` adds for these indices. It has no answer inside a vector.
    pub fn constant_offset(&self, element: &Type, indices: &[i64]) -> Option<i64> {
        if element.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_)))) {
            return None;
        }
        let scaled = |ty, index: i64| index.checked_mul(self.alloc_size(ty)?.try_into().ok()?);
        let Some((&first, rest)) = indices.split_first() else { return Some(0) };
        let (mut ty, mut offset) = (element, scaled(element, first)?);
        for &index in rest {
            let step;
            (ty, step) = match ty {
                Type::Array(_, element) => (&**element, scaled(element, index)?),
                _ => {
                    let start = *self.field_offsets(ty)?.get(usize::try_from(index).ok()?)?;
                    (ty.member(index as u64)?, start.try_into().ok()?)
                }
            };
            offset = offset.checked_add(step)?;
        }
        Some(offset)
    }

    /// The allocation size and the alignment together, so that nested types are visited once.
    fn measure(&self, ty: &Type) -> Option<(u64, Alignment)> {
        let alignment = match ty {
            Type::Array(length, element) => {
                let (size, alignment) = self.measure(element)?;
                return Some((size.checked_mul(*length)?, alignment));
            }
            Type::Struct { packed, fields } => {
                let placed = self.place(*packed, fields)?;
                let abi = if *packed { 1 } else { placed.alignment.max(self.aggregate.abi) };
                let preferred = placed.alignment.max(self.aggregate.preferred);
                let size = placed.size.checked_next_multiple_of(abi)?;
                return Some((size, Alignment { abi, preferred }));
            }
            Type::Int(width) => {
                let next_larger = self.integers.range(u64::from(*width)..).next();
                *next_larger.or(self.integers.last_key_value())?.1
            }
            Type::Ptr(space) => self.pointer(*space).alignment,
            _ => {
                let table = if ty.lanes().is_some() { &self.vectors } else { &self.floats };
                let width = self.bit_size(ty)?;
                table.get(&width).copied().unwrap_or_else(|| natural_alignment(width))
            }
        };
        Some((self.store_size(ty)?.checked_next_multiple_of(alignment.abi)?, alignment))
    }

    fn place(&self, packed: bool, fields: &[Type]) -> Option<PlacedFields> {
        let mut placed = PlacedFields { offsets: Vec::new(), size: 0, alignment: 1 };
        for field in fields {
            let (size, alignment) = self.measure(field)?;
            let alignment = if packed { 1 } else { alignment.abi };
            let offset = placed.size.checked_next_multiple_of(alignment)?;
            placed.offsets.push(offset);
            placed.size = offset.checked_add(size)?;
            placed.alignment = placed.alignment.max(alignment);
        }
        placed.size = placed.size.checked_next_multiple_of(placed.alignment)?;
        Some(placed)
    }

    /// Applies one specification, such as `p1:32:32`. Returns nothing if it is malformed.
    fn apply<'a>(&mut self, specification: &'a str, unstable: &mut Vec<&'a str>) -> Option<()> {
        let (kind, rest) = specification.split_at_checked(1)?;
        let parts: Vec<&str> = rest.split(':').collect();
        match (kind, parts.as_slice()) {
            ("e", [""]) => self.big_endian = false,
            ("E", [""]) => self.big_endian = true,
            ("A", [space]) => self.alloca_space = AddressSpace(space.parse().ok()?),
            ("P", [space]) => self.program_space = AddressSpace(space.parse().ok()?),
            ("n", ["i", spaces @ ..]) => unstable.extend(spaces),
            ("p", [name, width, rest @ ..]) if rest.len() <= 3 => {
                let name = name.split('(').next()?;
                let number = name.trim_start_matches(['u', 'e']);
                let space = if number.is_empty() { 0 } else { number.parse().ok()? };
                let width: u32 = width.parse().ok().filter(|&w| w <= MAX_POINTER_WIDTH)?;
                let index_width = rest.get(2).map_or(Ok(width), |index| index.parse()).ok()?;
                let layout = PointerLayout {
                    width,
                    index_width: Some(index_width).filter(|index| (1..=width).contains(index))?,
                    alignment: parse_alignment(&rest[..rest.len().min(2)])?,
                    non_integral: number.len() < name.len(),
                };
                if space == 0 {
                    self.default_pointer = layout;
                } else {
                    self.pointers.insert(AddressSpace(space), layout);
                }
            }
            ("i" | "f" | "v", [width, alignment @ ..]) => {
                let table = match kind {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                table.insert(width.parse().ok()?, parse_alignment(alignment)?);
            }
            ("a", ["" | "0", alignment @ ..]) => self.aggregate = parse_alignment(alignment)?,
            ("F", [alignment]) => {
                let (follows_function, bits) = match alignment.split_at_checked(1)? {
                    ("i", bits) => (false, bits),
                    ("n", bits) => (true, bits),
                    _ => return None,
                };
                self.function_pointers = (parse_alignment(&[bits])?.abi, follows_function);
            }
            // These guide code generation, and change the meaning of no instruction.
            ("S" | "G" | "m" | "n" | "s", _) => {}
            _ => return None,
        }
        Some(())
    }
}

struct PlacedFields {
    offsets: Vec<u64>,
    size: u64,
    alignment: u64,
}

fn long_float_width(name: &str) -> Option<u64> {
    match name {
        "x86_fp80" => Some(80),
        "fp128" | "ppc_fp128" => Some(128),
        _ => None,
    }
}

fn natural_alignment(width: u64) -> Alignment {
    let bytes = width.div_ceil(8).next_power_of_two();
    Alignment { abi: bytes, preferred: bytes }
}

/// Reads `abi` or `abi:preferred`, in bits.
fn parse_alignment(parts: &[&str]) -> Option<Alignment> {
    let bytes = |text: &str| match text.parse::<u16>().ok()? {
        0 => Some(1),
        bits => (bits >= 8 && bits.is_power_of_two()).then_some(u64::from(bits / 8)),
    };
    match parts {
        [abi] => Some(Alignment { abi: bytes(abi)?, preferred: bytes(abi)? }),
        [abi, preferred] => Some(Alignment { abi: bytes(abi)?, preferred: bytes(preferred)? }),
        _ => None,
    }
}

impl FromStr for DataLayout {
    type Err = String;

    /// Reads the string of a `target datalayout` line, without its quotes.
    fn from_str(text: &str) -> Result<DataLayout, String> {
        let mut layout = DataLayout::default();
        let mut unstable = Vec::new();
        for specification in text.split('-').filter(|_| !text.is_empty()) {
            layout
                .apply(specification, &mut unstable)
                .ok_or_else(|| format!("malformed data layout specification `{specification}`"))?;
        }
        for space in unstable {
            let number = space.parse().ok().filter(|&number| number != 0);
            let space = AddressSpace(
                number
                    .ok_or_else(|| format!("`{space}` cannot be a non-integral address space"))?,
            );
            let pointer = PointerLayout { non_integral: true, ..layout.pointer(space) };
            layout.pointers.insert(space, pointer);
        }
        Ok(layout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const X86_64: &str = "e-m:e-p270:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

    #[test]
    fn structs_are_padded_as_the_layout_says() {
        let ty = Type::structure([Type::Int(8), Type::Int(64), Type::Int(16)]);
        let default = DataLayout::default();
        assert_eq!(default.field_offsets(&ty), Some(vec![0, 4, 12]));
        assert_eq!(default.alloc_size(&ty), Some(16));
        let x86: DataLayout = X86_64.parse().unwrap();
        assert_eq!(x86.field_offsets(&ty), Some(vec![0, 8, 16]));
        assert_eq!(x86.alloc_size(&ty), Some(24));
        assert_eq!(x86.constant_offset(&Type::Array(2, ty.clone().into()), &[-1, 1, 2]), Some(-8));
        assert_eq!(x86.constant_offset(&ty, &[0, 3]), None);
        assert_eq!(x86.alloc_size(&Type::Other("x86_fp80".into())), Some(16));
    }

    #[test]
    fn odd_widths_round_up() {
        let layout = DataLayout::default();
        assert_eq!(layout.store_size(&Type::Int(17)), Some(3));
        assert_eq!(layout.alloc_size(&Type::Int(17)), Some(4));
        assert_eq!(layout.alloc_size(&Type::Int(65)), Some(12));
        assert_eq!(layout.alloc_size(&Type::vector(Lanes::Fixed(3), Type::Int(32))), Some(16));
        assert_eq!(layout.alloc_size(&Type::Array(u64::MAX, Type::Int(16).into())), None);
    }

    #[test]
    fn address_spaces_default_to_space_zero() {
        let layout: DataLayout = "E-p:32:32-p1:64:64:64:16-ni:2".parse().unwrap();
        assert!(layout.big_endian);
        assert_eq!(layout.pointer_width(AddressSpace(1)), 64);
        assert_eq!(layout.index_width(AddressSpace(1)), 16);
        assert_eq!(layout.pointer_width(AddressSpace(2)), 32);
        assert!(layout.is_non_integral(AddressSpace(2)));
    }

    #[test]
    fn malformed_layouts_are_refused() {
        for text in ["x", "e-", "p:0:8", "p:32", "p:32:32:32:64", "i8:7", "é", "ni:0"] {
            assert!(text.parse::<DataLayout>().is_err(), "{text}");
        }
    }
}
