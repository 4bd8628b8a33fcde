//! Types. Rules and functions share them; only rules contain variables.

use std::fmt;
use std::sync::Arc;

use strum::{Display, EnumString};

/// A type variable of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeVar(pub u32);

/// A variable lane count of a rule, as in `<N x i8>`. It stands for fixed and scalable counts alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LaneVar(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AddressSpace(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    /// An `x86_fp80` without the leading bit of its significand.
    #[strum(to_string = "x86_fp80")]
    Extended,
    #[strum(to_string = "fp128")]
    Quad,
}

impl FloatKind {
    /// The kinds of rules. In a module, the two longer ones are a [`Type::Other`].
    pub const ALL: [FloatKind; 4] = [Self::Half, Self::BFloat, Self::Float, Self::Double];

    pub fn exponent_bits(self) -> u32 {
        match self {
            Self::Half => 5,
            Self::BFloat | Self::Float => 8,
            Self::Double => 11,
            Self::Extended | Self::Quad => 15,
        }
    }

    /// The stored bits of the significand, without the hidden one.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Float => 23,
            Self::Double => 52,
            Self::Extended => 63,
            Self::Quad => 112,
        }
    }

    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Lanes {
    Fixed(u32),
    /// This many times `vscale`.
    Scalable(u32),
    Var(LaneVar),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    /// Typed pointers such as `i8*` are read as this too.
    Ptr(AddressSpace),
    Vector(Lanes, Arc<Type>),
    Array(u64, Arc<Type>),
    /// A named struct is replaced by its body.
    Struct {
        packed: bool,
        fields: Arc<[Type]>,
    },
    /// In the semantics: an integer of free width, or an element type of unknown size.
    Var(TypeVar),
    /// A type that is not modelled (`label`, `token`, `x86_fp80`, an opaque struct), as written.
    Other(Arc<str>),
}

impl Type {
    /// How a scalar of this type computes, if it is a float that the provers know.
    pub fn float_kind(&self) -> Option<FloatKind> {
        match self {
            Type::Float(kind) => Some(*kind),
            Type::Other(name) => name.parse().ok(),
            _ => None,
        }
    }

    pub const BOOL: Type = Type::Int(1);
    pub const PTR: Type = Type::Ptr(AddressSpace(0));

    pub fn vector(lanes: Lanes, element: Type) -> Type {
        Type::Vector(lanes, Arc::new(element))
    }

    pub fn structure(fields: impl IntoIterator<Item = Type>) -> Type {
        Type::Struct { packed: false, fields: fields.into_iter().collect() }
    }

    /// The element of a vector, or else the type itself.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Vector(_, element) => element,
            other => other,
        }
    }

    pub fn lanes(&self) -> Option<Lanes> {
        match self {
            Type::Vector(lanes, _) => Some(*lanes),
            _ => None,
        }
    }

    /// The same shape, scalar or vector, with another element.
    pub fn with_scalar(&self, element: Type) -> Type {
        match self.lanes() {
            Some(lanes) => Type::vector(lanes, element),
            None => element,
        }
    }

    /// The type of a struct's field or an array's element.
    pub fn member(&self, index: u64) -> Option<&Type> {
        match self {
            Type::Array(length, element) if index < *length => Some(element),
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?),
            _ => None,
        }
    }

    /// Whether `test` holds for this type or any type inside it.
    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::Vector(_, element) | Type::Array(_, element) => element.contains(test),
                Type::Struct { fields, .. } => fields.iter().any(|field| field.contains(test)),
                _ => false,
            }
    }
}

impl fmt::Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Lanes::Fixed(count) => write!(f, "{count}"),
            Lanes::Scalable(count) => write!(f, "vscale x {count}"),
            Lanes::Var(var) => write!(f, "N{}", var.0),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Int(width) => write!(f, "i{width}"),
            Type::Float(kind) => write!(f, "{kind}"),
            Type::Ptr(AddressSpace(0)) => f.write_str("ptr"),
            Type::Ptr(space) => write!(f, "ptr addrspace({})", space.0),
            Type::Vector(lanes, element) => write!(f, "<{lanes} x {element}>"),
            Type::Array(length, element) => write!(f, "[{length} x {element}]"),
            Type::Struct { packed, fields } => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                let fields: Vec<String> = fields.iter().map(Type::to_string).collect();
                let gap = if fields.is_empty() { "" } else { " " };
                write!(f, "{open}{gap}{}{gap}{close}", fields.join(", "))
            }
            Type::Var(var) => write!(f, "Ty{}", var.0),
            Type::Other(text) => f.write_str(text),
        }
    }
}
