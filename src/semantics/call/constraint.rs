//! What attributes, metadata and assumptions say of one value.

use crate::ir::{Attachment, AttributeArgument, Attributes, Bits, Constant, Type};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Scalar, Side, Value};
use crate::term::{Term, Width};

const ALL_CLASSES: u64 = 1023;

/// The first four make poison of a value that breaks them, and the others are undefined behaviour.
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

/// Reads the text of `nofpclass(nan pinf)`.
fn float_classes(text: &str) -> Option<u64> {
    let class = |word: &str| {
        let single =
            ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
        let named = single
            .iter()
            .zip(0..)
            .filter(|(name, _)| word == "all" || **name == word || name[1..] == *word);
        named.map(|(_, bit)| 1 << bit).reduce(|a, b| a | b).or(word.parse().ok())
    };
    text.split_whitespace().try_fold(0, |mask, word| Some(mask | class(word)?))
}

impl Constraint {
    /// Absent if the metadata says nothing of a value, or is malformed.
    pub fn of_metadata(attachment: &Attachment) -> Option<Constraint> {
        let numbers = attachment.constants.iter().map(|(_, constant)| match constant {
            Constant::Bits(bits) => Some(bits.clone()),
            _ => None,
        });
        let numbers: Vec<Bits> = numbers.collect::<Option<_>>()?;
        Some(match (&*attachment.name, &numbers[..]) {
            ("range", [_, _, ..]) if numbers.len().is_multiple_of(2) => Constraint::Ranges(
                numbers.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            ),
            ("nonnull", _) => Constraint::NonNull,
            ("noundef", _) => Constraint::Defined,
            ("align", [bytes]) => {
                Constraint::Aligned(bytes.to_u64().filter(|n| n.is_power_of_two())?)
            }
            ("nofpclass", [mask]) => Constraint::NotInClasses(mask.to_u64()?),
            (kind @ ("dereferenceable" | "dereferenceable_or_null"), [bytes]) => {
                Constraint::Dereferenceable {
                    bytes: bytes.to_u64()?,
                    or_null: kind.ends_with("null"),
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
}

impl Machine {
    pub(in crate::semantics) fn constraints<'a>(
        &self,
        lists: impl IntoIterator<Item = &'a Attributes>,
    ) -> Encoded<Vec<Constraint>> {
        use AttributeArgument as Argument;
        let mut constraints = Vec::new();
        for attribute in lists.into_iter().flat_map(|list| &list.0) {
            let malformed = || self.unsupported(format!("this form of `{}`", attribute.name));
            constraints.push(match (&*attribute.name, &attribute.argument) {
                ("range", Argument::Range(low, high)) => {
                    Constraint::Ranges(vec![(low.clone(), high.clone())])
                }
                ("nonnull", Argument::None) => Constraint::NonNull,
                ("noundef", Argument::None) => Constraint::Defined,
                ("align", Argument::Integers(bytes)) => {
                    Constraint::Aligned(*bytes.first().ok_or_else(malformed)?)
                }
                ("nofpclass", Argument::Text(text)) => {
                    Constraint::NotInClasses(float_classes(text).ok_or_else(malformed)?)
                }
                (
                    name @ ("dereferenceable" | "dereferenceable_or_null"),
                    Argument::Integers(bytes),
                ) => {
                    let bytes = *bytes.first().ok_or_else(malformed)?;
                    Constraint::Dereferenceable { bytes, or_null: name.ends_with("null") }
                }
                ("byval" | "byref" | "sret", Argument::Type(ty)) => {
                    let bytes = self.layout.store_size(ty).ok_or_else(malformed)?;
                    Constraint::Dereferenceable { bytes, or_null: false }
                }
                _ => continue,
            });
        }
        Ok(constraints)
    }

    /// Applies constraints to a value that has been read.
    pub(in crate::semantics) fn constrain(
        &mut self,
        value: Value,
        constraints: &[Constraint],
    ) -> Encoded<Value> {
        if constraints.is_empty() {
            return Ok(value);
        }
        let scalars = self.each_slot(&value.ty, |machine, position, ty| {
            let scalar = value.scalars[position];
            let broken = constraints.iter().map(|it| machine.breaks(it, ty, scalar.bits));
            let broken: Vec<Term> = broken.collect::<Encoded<_>>()?;
            Ok(machine.poison_if(scalar.bits, &[scalar], &broken))
        })?;
        let value = Value::derived(value.ty.clone(), scalars, &[value]);
        if !constraints.iter().any(Constraint::forbids_undef) {
            return Ok(value);
        }
        let value = self.require_defined(&value, "a value that must be defined is undef or poison");
        for constraint in constraints {
            if let &Constraint::Dereferenceable { bytes, or_null } = constraint {
                let space = self.space_of(&value.ty)?;
                let bytes = self.number(64, bytes);
                for scalar in &value.scalars {
                    let pointer = self.unpack(space, scalar.bits);
                    self.require_dereferenceable(pointer, bytes, or_null);
                }
            }
        }
        Ok(value)
    }

    /// The same for a value that the function gets, and goes on to use.
    pub(in crate::semantics) fn constrain_received(
        &mut self,
        value: Value,
        constraints: &[Constraint],
    ) -> Encoded<Value> {
        let value = self.constrain(value, constraints)?;
        let is_sized =
            constraints.iter().any(|it| matches!(it, Constraint::Dereferenceable { .. }));
        if is_sized && self.side == Side::Source {
            let reached = self.run().reached;
            let blocks =
                self.pointers_in(&value)?.into_iter().map(|(pointer, _)| (pointer.block, reached));
            self.memory.dereferenceable.blocks.extend(blocks);
        }
        Ok(value)
    }

    /// When a scalar breaks a constraint that makes poison.
    fn breaks(&mut self, constraint: &Constraint, ty: &Type, bits: Term) -> Encoded<Term> {
        Ok(match (constraint, ty) {
            (Constraint::Defined | Constraint::Dereferenceable { .. }, _) => Term::FALSE,
            (Constraint::Ranges(ranges), Type::Int(width))
                if ranges.iter().all(|(low, high)| [low.width(), high.width()] == [*width; 2]) =>
            {
                let mut outside = Term::TRUE;
                for (low, high) in ranges {
                    let (length, low) =
                        (self.terms.constant(high.sub(low)), self.terms.constant(low.clone()));
                    let distance = self.terms.sub(bits, low);
                    let inside = self.terms.ult(distance, length);
                    outside = self.terms.and_not(outside, inside);
                }
                outside
            }
            (Constraint::NonNull, Type::Ptr(space)) => {
                let pointer = self.unpack(*space, bits);
                self.is_null(pointer)
            }
            (Constraint::Aligned(bytes), Type::Ptr(space)) => {
                let pointer = self.unpack(*space, bits);
                self.is_misaligned(pointer, *bytes)
            }
            (Constraint::NotInClasses(mask), Type::Float(kind)) => {
                let mask = self.terms.int(Width::Fixed(32), (*mask).into());
                self.is_in_classes(*kind, bits, mask)
            }
            _ => return Err(self.unsupported(format!("this attribute or metadata on a `{ty}`"))),
        })
    }

    pub(super) fn require_dereferenceable(&mut self, pointer: Pointer, bytes: Term, or_null: bool) {
        let size = self.as_size(pointer.space, bytes);
        let causes = [self.overruns(pointer, size), self.is_dead_now(pointer)];
        let (fails, is_empty) = (self.terms.any(causes), self.terms.eq_int(bytes, 0));
        let is_null = if or_null { self.is_null(pointer) } else { Term::FALSE };
        let is_excused = self.terms.or(is_empty, is_null);
        let fails = self.terms.and_not(fails, is_excused);
        self.undefined_if(fails, "the pointer is not dereferenceable");
    }

    /// An operand bundle of `llvm.assume`.
    pub(super) fn assume_bundle(&mut self, tag: &str, operands: &[Value]) -> Encoded<()> {
        const REASON: &str = "an operand of the assumption is undef or poison";
        let is_scalar = |value: &Value| matches!(value.ty, Type::Int(_) | Type::Ptr(_));
        let fails = match (tag, operands) {
            ("ignore" | "cold", _) => Term::FALSE,
            ("noundef", [value]) => {
                self.require_defined(value, REASON);
                Term::FALSE
            }
            _ if !operands.iter().all(is_scalar) => {
                return Err(self.unsupported(format!("this form of the assumption `{tag}`")));
            }
            ("nonnull", [pointer]) => {
                let pointer = self.defined_pointer(pointer)?;
                self.is_null(pointer)
            }
            ("dereferenceable" | "dereferenceable_or_null", [pointer, bytes]) => {
                let (pointer, bytes) =
                    (self.defined_pointer(pointer)?, self.defined_bits(bytes, REASON));
                self.require_dereferenceable(pointer, bytes, tag.ends_with("null"));
                Term::FALSE
            }
            ("align", [pointer, alignment, shift @ ..]) if shift.len() <= 1 => {
                let mut pointer = self.defined_pointer(pointer)?;
                let Scalar { bits, poison } = alignment.scalars[0];
                let alignment = self.terms.as_bits(bits).and_then(Bits::to_u64);
                let alignment = alignment.filter(|_| poison == Term::FALSE);
                let alignment =
                    alignment.ok_or_else(|| self.unsupported("a variable alignment"))?;
                for shift in shift {
                    let shift = self.defined_bits(shift, REASON);
                    let shift = self.as_size(pointer.space, shift).bytes;
                    pointer.offset = self.terms.sub(pointer.offset, shift);
                }
                if alignment.is_power_of_two() {
                    self.is_misaligned(pointer, alignment)
                } else {
                    let is_null = self.is_null(pointer);
                    self.terms.not(is_null)
                }
            }
            _ => return Err(self.unsupported(format!("the assumption `{tag}`"))),
        };
        self.undefined_if(fails, "the assumption is false");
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
