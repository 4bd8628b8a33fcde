//! Constants as they appear in a module. The type is kept by whatever holds the constant.

use std::sync::Arc;

use super::{Bits, Flags, Op, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer, or the bits of a float.
    Bits(Bits),
    Undef,
    Poison,
    /// `zeroinitializer` or `null`.
    Zero,
    /// The members of a vector, array or struct; `c"..."` too.
    Aggregate(Arc<[Constant]>),
    Splat(Arc<Constant>),
    /// The address of a global or a function, by its name without the `@`.
    Global(Arc<str>),
    Expression(Arc<ConstantExpression>),
    /// Something that is not modelled (`blockaddress`, an `fp128`, metadata), as written.
    Other(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpression {
    pub op: Op,
    pub flags: Flags,
    pub operands: Vec<(Type, Constant)>,
}

impl Constant {
    /// Whether it names no global and holds no expression.
    pub fn is_literal(&self) -> bool {
        match self {
            Constant::Bits(_) | Constant::Zero | Constant::Undef | Constant::Poison => true,
            Constant::Splat(lane) => lane.is_literal(),
            Constant::Aggregate(members) => members.iter().all(Constant::is_literal),
            Constant::Global(_) | Constant::Expression(_) | Constant::Other(_) => false,
        }
    }

    /// Whether two constants of one type are the same, although one may be written in short.
    pub fn is_same(&self, other: &Constant) -> bool {
        use Constant::*;
        match (self, other) {
            (Aggregate(a), Aggregate(b)) => a.iter().zip(b.iter()).all(|(a, b)| a.is_same(b)),
            _ if self == other => true,
            (Aggregate(members), short) | (short, Aggregate(members)) => match short {
                Splat(element) => members.iter().all(|member| member.is_same(element)),
                Zero | Undef | Poison => members.iter().all(|member| member.is_same(short)),
                _ => false,
            },
            (Splat(element), short @ (Zero | Undef | Poison))
            | (short @ (Zero | Undef | Poison), Splat(element)) => element.is_same(short),
            (Bits(bits), Zero) | (Zero, Bits(bits)) => bits.is_zero(),
            _ => false,
        }
    }

    /// The global of which this is the address, or an offset from it.
    pub fn base_global(&self) -> Option<&Arc<str>> {
        match self {
            Constant::Global(name) => Some(name),
            Constant::Expression(expression) if matches!(expression.op, Op::Gep(_)) => {
                expression.operands.first()?.1.base_global()
            }
            _ => None,
        }
    }
}
