//! The types that a rule is about: its variables, their constraints, and assignments to them.

use std::collections::BTreeMap;

use super::derived_width::WidthFormula;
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
    /// A pointer in any address space. A rule's proof covers `ptr`, and any other is proved on
    /// demand.
    Pointer,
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
    /// The variables that only the target has, and whose widths the precondition gives.
    pub(super) derived: Vec<(TypeVar, WidthFormula)>,
}

impl TypeSystem {
    fn classes(&self) -> impl Iterator<Item = (TypeVar, TypeClass)> {
        (0..).map(TypeVar).zip(self.variables.iter().map(|variable| variable.class))
    }

    pub fn is_derived(&self, var: TypeVar) -> bool {
        self.formula(var).is_some()
    }

    pub fn formula(&self, var: TypeVar) -> Option<&WidthFormula> {
        self.derived.iter().find(|(derived, _)| *derived == var).map(|(_, formula)| formula)
    }

    /// Whether the variable follows from the others.
    pub fn is_computed(&self, var: TypeVar) -> bool {
        self.is_derived(var) || self.variables[var.0 as usize].class == TypeClass::Widest
    }

    /// Assigns each open derived variable whose formula has a value.
    pub fn derive(&self, typing: &mut Typing) {
        for (var, formula) in &self.derived {
            if let Some(ty) = formula.integer_type(typing) {
                typing.types.entry(*var).or_insert(ty);
            }
        }
    }

    /// Assigns the derived variables that are still open, and the [`TypeClass::Widest`] one.
    pub fn complete(&self, typing: &mut Typing) {
        self.derive(typing);
        if let Some((var, _)) = self.classes().find(|&(_, class)| class == TypeClass::Widest) {
            typing.types.insert(var, Type::Int(self.widest(typing)));
        }
    }

    fn widest(&self, typing: &Typing) -> u32 {
        let free = |(var, class)| match (class, typing.types.get(&var)?) {
            (TypeClass::Widest | TypeClass::Sized, _) => None,
            (_, Type::Int(width)) => Some(*width),
            _ => None,
        };
        self.classes().filter_map(free).fold(self.widest_fixed, u32::max)
    }

    /// Whether `typing` assigns every variable, and the rule is about those types.
    pub fn admits(&self, typing: &Typing) -> bool {
        let in_class = |(var, class)| {
            // `Widths:` does not bound a derived width.
            let is_derived = |ty| self.is_derived(var) && matches!(ty, &Type::Int(_));
            let admits = |ty| is_derived(ty) || self.class_admits(class, ty, typing);
            typing.types.get(&var).is_some_and(admits)
        };
        let counted = |var| {
            matches!(
                typing.lanes.get(&LaneVar(var)),
                Some(Lanes::Fixed(1..) | Lanes::Scalable(1..))
            )
        };
        self.classes().all(in_class)
            && (0..self.lane_variables.len() as u32).all(counted)
            && self.constraints.iter().all(|constraint| constraint.holds(typing))
    }

    fn class_admits(&self, class: TypeClass, ty: &Type, typing: &Typing) -> bool {
        use TypeClass::*;
        let unsized_part = |part: &Type| {
            matches!(part, Type::Void | Type::Var(_) | Type::Other(_))
                || matches!(part.lanes(), Some(Lanes::Scalable(_) | Lanes::Var(_)))
        };
        match (class, ty) {
            (Integer | IntegerOrFloat | Any, Type::Int(width)) => {
                self.widths.as_ref().is_none_or(|widths| widths.contains(*width))
            }
            (Float | IntegerOrFloat | Any, Type::Float(_)) | (Pointer | Any, Type::Ptr(_)) => true,
            (Any, Type::Array(..) | Type::Struct { .. }) | (Sized, _) => {
                !ty.contains(&unsized_part)
            }
            (Widest, _) => *ty == Type::Int(self.widest(typing)),
            _ => false,
        }
    }
}

impl Constraint {
    pub fn mentions(&self, is_meant: impl Fn(TypeVar) -> bool) -> bool {
        let is_in = |ty: &Type| ty.contains(&|ty| matches!(*ty, Type::Var(var) if is_meant(var)));
        match self {
            Constraint::Narrower(a, b) | Constraint::SameSize(a, b) => is_in(a) || is_in(b),
            Constraint::AtLeast(ty, _) | Constraint::MultipleOf(ty, _) => is_in(ty),
        }
    }

    /// False where `typing` leaves one of its variables unassigned.
    pub fn holds(&self, typing: &Typing) -> bool {
        let size = |ty| bit_size(&typing.resolve(ty));
        match self {
            Constraint::Narrower(narrow, wide) => {
                size(narrow).zip(size(wide)).is_some_and(|(narrow, wide)| narrow < wide)
            }
            Constraint::AtLeast(ty, least) => match typing.resolve(ty) {
                Type::Int(width) => width >= *least,
                other => matches!(other, Type::Float(_)),
            },
            Constraint::MultipleOf(ty, unit) => {
                size(ty).is_some_and(|(_, bits)| bits % u64::from(*unit) == 0)
            }
            Constraint::SameSize(from, to) => size(from).is_some() && size(from) == size(to),
        }
    }
}

/// Whether the size of an integer, a float or a vector of them grows with `vscale`, and its bits.
pub(super) fn bit_size(ty: &Type) -> Option<(bool, u64)> {
    let lane = match ty.scalar() {
        Type::Int(width) => u64::from(*width),
        Type::Float(kind) => u64::from(kind.width()),
        _ => return None,
    };
    match ty.lanes() {
        None => Some((false, lane)),
        Some(Lanes::Fixed(count)) => Some((false, lane * u64::from(count))),
        Some(Lanes::Scalable(count)) => Some((true, lane * u64::from(count))),
        Some(Lanes::Var(_)) => None,
    }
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
