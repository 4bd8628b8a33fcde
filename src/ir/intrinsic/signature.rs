//! The types that an intrinsic takes and gives, as data.
//!
//! The `.ll` parser checks calls against a signature, rules infer their types from it, and the
//! printer makes the suffixes of the name from it.

use smallvec::SmallVec;

use crate::ir::{FloatKind, Lanes, Type};

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The types that a call picks, in the order of the suffixes of the name.
    pub overloads: &'static [Overload],
    pub parameters: &'static [Slot],
    pub result: Slot,
}

/// The types that one overload may be.
#[derive(Clone, Copy, Debug)]
pub struct Overload {
    pub element: ElementClass,
    pub shape: ShapeClass,
    pub width: WidthClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementClass {
    Integer,
    Float,
    Pointer,
    Any,
    /// The element of the first overload.
    AsFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeClass {
    ScalarOrVector,
    Scalar,
    Vector,
    /// As many lanes as the first overload has.
    AsFirst,
}

/// The widths of an integer element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WidthClass {
    Any,
    AtLeast(u32),
    MultipleOf(u32),
    /// Any, but this one in a rule that leaves it open.
    Usually(u32),
    /// Any, but a literal that a rule gives no type is an `i64`.
    Length,
}

/// The type of a parameter or a result. A number is the position of an overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Overloaded(usize),
    /// The element of a vector.
    LaneOf(usize),
    /// An `i1` for each lane.
    MaskOf(usize),
    /// A struct of two members.
    Pair(&'static Slot, &'static Slot),
    Void,
    Int(u32),
    Float(FloatKind),
    IntVector {
        lanes: u32,
        width: u32,
    },
    /// An operand that must be a literal.
    Immediate(Immediate),
    /// The `i64` size that a lifetime marker had before LLVM 22. It may be left out.
    FormerSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Flag,
    /// A set of the ten classes of floats.
    FloatClasses,
    /// How many bits of the first overload are fraction. A signed number keeps one for its sign.
    Scale {
        signed: bool,
    },
    /// The lane of the overload `whole` at which the overload `part` starts.
    Position {
        part: usize,
        whole: usize,
    },
    /// Zero or a power of two. It may be left out: newer versions put `align` on the pointer.
    FormerAlignment,
}

impl Immediate {
    pub const ALL_FLOAT_CLASSES: u32 = (1 << 10) - 1;

    pub fn width(self) -> u32 {
        match self {
            Immediate::Flag => 1,
            Immediate::FloatClasses | Immediate::Scale { .. } | Immediate::FormerAlignment => 32,
            Immediate::Position { .. } => 64,
        }
    }
}

impl Slot {
    fn is_former(self) -> bool {
        matches!(self, Slot::FormerSize | Slot::Immediate(Immediate::FormerAlignment))
    }

    /// The type, given those of the overloads.
    pub fn ty(self, overloads: &[Type]) -> Type {
        match self {
            Slot::Overloaded(position) => overloads[position].clone(),
            Slot::LaneOf(position) => overloads[position].scalar().clone(),
            Slot::MaskOf(position) => overloads[position].with_scalar(Type::BOOL),
            Slot::Pair(first, second) => {
                Type::structure([first, second].map(|it| it.ty(overloads)))
            }
            Slot::Void => Type::Void,
            Slot::Int(width) => Type::Int(width),
            Slot::Float(kind) => Type::Float(kind),
            Slot::IntVector { lanes, width } => Type::vector(Lanes::Fixed(lanes), Type::Int(width)),
            Slot::Immediate(immediate) => Type::Int(immediate.width()),
            Slot::FormerSize => Type::Int(64),
        }
    }

    /// The part of `ty` that this slot says is the overload at `position`.
    fn overload_in(self, ty: &Type, position: usize) -> Option<&Type> {
        match self {
            Slot::Pair(first, second) => first
                .overload_in(ty.member(0)?, position)
                .or_else(|| second.overload_in(ty.member(1)?, position)),
            _ => (self == Slot::Overloaded(position)).then_some(ty),
        }
    }
}

impl Signature {
    /// The parameters as the newest LLVM has them.
    pub fn present_parameters(&self) -> SmallVec<[Slot; 5]> {
        self.parameters.iter().copied().filter(|slot| !slot.is_former()).collect()
    }

    /// The parameters of a call with `count` arguments, in the present form or the former one.
    pub fn parameters_for(&self, count: usize) -> Option<SmallVec<[Slot; 5]>> {
        if count == self.parameters.len() {
            return Some(self.parameters.into());
        }
        Some(self.present_parameters()).filter(|present| present.len() == count)
    }

    /// The types that a call picks for the overloads. Nothing else about the call is checked.
    pub fn overloads_of(&self, arguments: &[&Type], result: &Type) -> Option<Vec<Type>> {
        let parameters = self.parameters_for(arguments.len())?;
        let picked = |position| {
            let slots = parameters.iter().zip(arguments).chain([(&self.result, &result)]);
            slots.into_iter().find_map(|(slot, ty)| slot.overload_in(ty, position)).cloned()
        };
        (0..self.overloads.len()).map(picked).collect()
    }

    pub(super) fn may_give_floats(&self) -> bool {
        match self.result {
            Slot::Overloaded(position) | Slot::LaneOf(position) => {
                matches!(self.overloads[position].element, ElementClass::Float | ElementClass::Any)
            }
            other => matches!(other, Slot::Float(_)),
        }
    }
}
