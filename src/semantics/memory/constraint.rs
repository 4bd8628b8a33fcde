//! What attributes, metadata and assumptions say of one value.

use super::Memory;
use super::access::{Mode, Size};
use crate::ir::{
    Attachment, Attr, AttributeArgument, Attributes, Bits, Constant, Metadata, Type, float_classes,
};
use crate::semantics::long_float::as_ieee;
use crate::semantics::{Core, Encoded, Pointer, Scalar, Side, Value};
use crate::term::{Term, Width};

const ALL_CLASSES: u64 = 1023;

/// A value that breaks one of the first four is poison. To break another is undefined behaviour.
#[derive(Clone, Debug)]
pub enum Constraint {
    /// Half-open, and allowed to wrap.
    Ranges(Vec<(Bits, Bits)>),
    NonNull,
    Aligned(u64),
    /// The mask of `llvm.is.fpclass`.
    NotInClasses(u64),
    Defined,
    Dereferenceable {
        bytes: u64,
        or_null: bool,
    },
}

impl Constraint {
    /// Absent if the metadata says nothing of a value, or is malformed.
    pub fn of_metadata(attachment: &Attachment) -> Option<Constraint> {
        let numbers = attachment.constants.iter().map(|(_, constant)| match constant {
            Constant::Bits(bits) => Some(bits.clone()),
            _ => None,
        });
        let numbers: Vec<Bits> = numbers.collect::<Option<_>>()?;
        Some(match (attachment.kind, &numbers[..]) {
            (Metadata::Range, [_, _, ..]) if numbers.len().is_multiple_of(2) => Constraint::Ranges(
                numbers.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            ),
            (Metadata::NonNull, _) => Constraint::NonNull,
            (Metadata::NoUndef, _) => Constraint::Defined,
            (Metadata::Align, [bytes]) => {
                Constraint::Aligned(bytes.to_u64().filter(|n| n.is_power_of_two())?)
            }
            (Metadata::NoFpClass, [mask]) => Constraint::NotInClasses(mask.to_u64()?),
            (kind @ (Metadata::Dereferenceable | Metadata::DereferenceableOrNull), [bytes]) => {
                Constraint::Dereferenceable {
                    bytes: bytes.to_u64()?,
                    or_null: kind == Metadata::DereferenceableOrNull,
                }
            }
            _ => return None,
        })
    }

    /// False only if some value keeps all the constraints.
    pub fn may_contradict(constraints: &[Constraint]) -> bool {
        let (mut ranges, mut classes) = (Vec::new(), 0);
        for constraint in constraints {
            match constraint {
                Constraint::Ranges(own) if !ranges.contains(&own) => ranges.push(own),
                Constraint::NotInClasses(mask) => classes |= mask,
                _ => {}
            }
        }
        let is_empty = |ranges: &&Vec<(Bits, Bits)>| ranges.iter().all(|(low, high)| low == high);
        ranges.len() > 1 || ranges.iter().any(is_empty) || classes & ALL_CLASSES == ALL_CLASSES
    }

    pub fn forbids_undef(&self) -> bool {
        matches!(self, Constraint::Defined | Constraint::Dereferenceable { .. })
    }

    /// What these attributes say.
    pub fn of_attributes<'a>(
        core: &Core,
        lists: impl IntoIterator<Item = &'a Attributes>,
    ) -> Encoded<Vec<Constraint>> {
        use AttributeArgument as Argument;
        let mut constraints = Vec::new();
        let lists = Vec::from_iter(lists);
        for attribute in lists.iter().flat_map(|list| &list.0) {
            // An `sret` pointer is "properly aligned". The target cannot gain `sret`, and may drop `align`.
            if let (Attr::StructRet, Argument::Type(ty)) = (attribute.kind, &attribute.argument)
                && core.side == Side::Source
                && !lists.iter().any(|list| list.has(Attr::Align))
            {
                constraints.extend(core.layout.abi_alignment(ty).map(Constraint::Aligned));
            }
            let malformed = || core.unsupported(format!("this form of `{}`", attribute.name));
            constraints.push(match (attribute.kind, &attribute.argument) {
                (Attr::Range, Argument::Range(low, high)) => {
                    Constraint::Ranges(vec![(low.clone(), high.clone())])
                }
                (Attr::NonNull, Argument::None) => Constraint::NonNull,
                (Attr::NoUndef, Argument::None) => Constraint::Defined,
                (Attr::Align, Argument::Integers(bytes)) => {
                    Constraint::Aligned(*bytes.first().ok_or_else(malformed)?)
                }
                (Attr::NoFpClass, Argument::Text(text)) => {
                    Constraint::NotInClasses(float_classes(text).ok_or_else(malformed)?)
                }
                (
                    kind @ (Attr::Dereferenceable | Attr::DereferenceableOrNull),
                    Argument::Integers(bytes),
                ) => {
                    let bytes = *bytes.first().ok_or_else(malformed)?;
                    Constraint::Dereferenceable {
                        bytes,
                        or_null: kind == Attr::DereferenceableOrNull,
                    }
                }
                (Attr::ByVal | Attr::ByRef | Attr::StructRet, Argument::Type(ty)) => {
                    let bytes = core.layout.store_size(ty).ok_or_else(malformed)?;
                    Constraint::Dereferenceable { bytes, or_null: false }
                }
                _ => continue,
            });
        }
        Ok(constraints)
    }
}

impl Memory {
    /// Applies constraints to a value that has been read.
    pub(in crate::semantics) fn constrain(
        &mut self,
        core: &mut Core,
        value: Value,
        constraints: &[Constraint],
    ) -> Encoded<Value> {
        if constraints.is_empty() {
            return Ok(value);
        }
        let scalars = core.each_slot(&value.ty, |core, position, ty| {
            let scalar = value.scalars[position];
            let broken = constraints.iter().map(|it| self.breaks(core, it, ty, scalar.bits));
            let broken: Vec<Term> = broken.collect::<Encoded<_>>()?;
            Ok(core.poison_if(scalar.bits, &[scalar], &broken))
        })?;
        let value = Value::derived(value.ty.clone(), scalars, &[value]);
        if !constraints.iter().any(Constraint::forbids_undef) {
            return Ok(value);
        }
        let value = core.require_defined(&value, "a value that must be defined is undef or poison");
        for constraint in constraints {
            if let &Constraint::Dereferenceable { bytes, or_null } = constraint {
                let space = core.space_of(&value.ty)?;
                let bytes = core.number(64, bytes);
                for scalar in &value.scalars {
                    let pointer = core.unpack(space, scalar.bits);
                    self.require_dereferenceable(core, pointer, bytes, or_null);
                }
            }
        }
        Ok(value)
    }

    /// The same for a value that the function gets, and goes on to use.
    pub(in crate::semantics) fn constrain_received(
        &mut self,
        core: &mut Core,
        value: Value,
        constraints: &[Constraint],
    ) -> Encoded<Value> {
        let value = self.constrain(core, value, constraints)?;
        let is_sized =
            constraints.iter().any(|it| matches!(it, Constraint::Dereferenceable { .. }));
        if is_sized && core.side == Side::Source {
            let reached = core.run().reached;
            let blocks =
                core.pointers_in(&value)?.into_iter().map(|(pointer, _)| (pointer.block, reached));
            self.dereferenceable.blocks.extend(blocks);
        }
        Ok(value)
    }

    /// When a scalar breaks a constraint that makes poison.
    fn breaks(
        &mut self,
        core: &mut Core,
        constraint: &Constraint,
        ty: &Type,
        bits: Term,
    ) -> Encoded<Term> {
        Ok(match (constraint, ty) {
            (Constraint::Defined | Constraint::Dereferenceable { .. }, _) => Term::FALSE,
            (Constraint::Ranges(ranges), Type::Int(width))
                if ranges.iter().all(|(low, high)| [low.width(), high.width()] == [*width; 2]) =>
            {
                let mut outside = Term::TRUE;
                for (low, high) in ranges {
                    let (length, low) =
                        (core.terms.constant(high.sub(low)), core.terms.constant(low.clone()));
                    let distance = core.terms.sub(bits, low);
                    let inside = core.terms.ult(distance, length);
                    outside = core.terms.and_not(outside, inside);
                }
                outside
            }
            (Constraint::NonNull, Type::Ptr(space)) => {
                let pointer = core.unpack(*space, bits);
                self.is_null(core, pointer)
            }
            (Constraint::Aligned(bytes), Type::Ptr(space)) => {
                let pointer = core.unpack(*space, bits);
                self.is_misaligned(core, pointer, *bytes)
            }
            (Constraint::NotInClasses(mask), _) if ty.float_kind().is_some() => {
                let mask = core.terms.int(Width::Fixed(32), (*mask).into());
                let ieee = as_ieee(&mut core.terms, ty, bits);
                ieee.map_or(Term::FALSE, |(kind, bits)| core.is_in_classes(kind, bits, mask))
            }
            _ => return Err(core.unsupported(format!("this attribute or metadata on a `{ty}`"))),
        })
    }

    pub(in crate::semantics) fn require_dereferenceable(
        &mut self,
        core: &mut Core,
        pointer: Pointer,
        bytes: Term,
        or_null: bool,
    ) {
        let size = Size::of(core, pointer.space, bytes);
        let causes =
            [self.overruns(core, pointer, size), self.is_dead_for(core, pointer.block, Mode::Read)];
        let (fails, is_empty) = (core.terms.any(causes), core.terms.eq_int(bytes, 0));
        let is_null = if or_null { self.is_null(core, pointer) } else { Term::FALSE };
        let is_excused = core.terms.or(is_empty, is_null);
        let fails = core.terms.and_not(fails, is_excused);
        core.undefined_if(fails, "the pointer is not dereferenceable");
    }

    /// An operand bundle of `llvm.assume`.
    pub(in crate::semantics) fn assume_bundle(
        &mut self,
        core: &mut Core,
        tag: &str,
        operands: &[Value],
    ) -> Encoded<()> {
        const REASON: &str = "an operand of the assumption is undef or poison";
        let is_scalar = |value: &Value| matches!(value.ty, Type::Int(_) | Type::Ptr(_));
        let fails = match (tag, operands) {
            ("ignore" | "cold", _) => Term::FALSE,
            ("noundef", [value]) => {
                core.require_defined(value, REASON);
                Term::FALSE
            }
            _ if !operands.iter().all(is_scalar) => {
                return Err(core.unsupported(format!("this form of the assumption `{tag}`")));
            }
            ("nonnull", [pointer]) => {
                let pointer = core.defined_pointer(pointer)?;
                self.is_null(core, pointer)
            }
            ("dereferenceable" | "dereferenceable_or_null", [pointer, bytes]) => {
                let (pointer, bytes) =
                    (core.defined_pointer(pointer)?, core.defined_bits(bytes, REASON));
                self.require_dereferenceable(core, pointer, bytes, tag.ends_with("null"));
                Term::FALSE
            }
            ("align", [pointer, alignment, shift @ ..]) if shift.len() <= 1 => {
                let mut pointer = core.defined_pointer(pointer)?;
                let Scalar { bits, poison } = alignment.scalars[0];
                let alignment = core.terms.as_bits(bits).and_then(Bits::to_u64);
                let alignment = alignment.filter(|_| poison == Term::FALSE);
                let alignment =
                    alignment.ok_or_else(|| core.unsupported("a variable alignment"))?;
                for shift in shift {
                    let shift = core.defined_bits(shift, REASON);
                    let shift = Size::of(core, pointer.space, shift).bytes;
                    pointer.offset = core.terms.sub(pointer.offset, shift);
                }
                if alignment.is_power_of_two() {
                    self.is_misaligned(core, pointer, alignment)
                } else {
                    let is_null = self.is_null(core, pointer);
                    core.terms.not(is_null)
                }
            }
            _ => return Err(core.unsupported(format!("the assumption `{tag}`"))),
        };
        core.undefined_if(fails, "the assumption is false");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_classes_have_the_masks_of_the_language_reference() {
        let masks =
            ["nan", "inf", "norm", "sub", "zero", "all", "nan pinf nzero", "96"].map(float_classes);
        assert_eq!(masks, [3, 516, 264, 144, 96, 1023, 547, 96].map(Some));
        assert_eq!(float_classes("odd"), None);
    }
}
