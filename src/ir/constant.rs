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
