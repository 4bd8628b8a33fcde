//! The types that a rule is about: its variables, their constraints, and assignments to them.

use std::collections::BTreeMap;

use crate::ir::{LaneVar, Lanes, Type, TypeVar, WidthSet};

/// What a type variable stands for. It is never a vector: lane-wise lifting is the optimizer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    Integer,
    Float,
    /// Either, as beside a `bitcast`.
    IntegerOrFloat,
    /// Nothing constrains it, as the arms of a `select`. A rule's proof covers integers, and any
    /// other type is proved on demand.
    Any,
    /// The element type of a `getelementptr`, of which only the size matters.
    Sized,
    /// The type of the constant expressions that nothing else fixes: the rule's widest integer
    /// type, and at least `i64`.
    Widest,
}

#[derive(Clone, Debug)]
pub struct TypeVariable {
    /// The name in the rule, such as `Ty`, or else that of the first value with this type.
    pub name: String,
    pub class: TypeClass,
}

/// Types here are scalars, except in `SameSize`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// The first has fewer bits than the second.
    Narrower(Type, Type),
    /// Where it is an integer, the type has at least this many bits, so that a literal fits.
    AtLeast(Type, u32),
    MultipleOf(Type, u32),
    /// The two sides of a `bitcast`.
    SameSize(Type, Type),
}

#[derive(Clone, Debug, Default)]
pub struct TypeSystem {
    /// Indexed by [`TypeVar`].
    pub variables: Vec<TypeVariable>,
    /// The names of the lane variables, indexed by [`LaneVar`].
    pub lane_variables: Vec<String>,
    pub constraints: Vec<Constraint>,
    /// `Widths:`, which bounds every free integer width.
    pub widths: Option<WidthSet>,
    /// The widest integer type that the rule spells out, and at least 64.
    pub widest_fixed: u32,
}

/// An assignment to some or all of a rule's variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Typing {
    pub types: BTreeMap<TypeVar, Type>,
    pub lanes: BTreeMap<LaneVar, Lanes>,
}

impl Typing {
    /// `ty` with the assigned variables replaced.
    pub fn resolve(&self, ty: &Type) -> Type {
        match ty {
            Type::Var(var) => self.types.get(var).unwrap_or(ty).clone(),
            Type::Vector(lanes, element) => {
                let lanes = match lanes {
                    Lanes::Var(var) => self.lanes.get(var).unwrap_or(lanes),
                    known => known,
                };
                Type::vector(*lanes, self.resolve(element))
            }
            Type::Array(length, element) => Type::Array(*length, self.resolve(element).into()),
            Type::Struct { packed, fields } => Type::Struct {
                packed: *packed,
                fields: fields.iter().map(|field| self.resolve(field)).collect(),
            },
            other => other.clone(),
        }
    }
}
