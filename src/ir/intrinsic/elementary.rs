//! The elementary functions, of which only the special cases are known.

use strum::{EnumIter, EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Elementary {
    Pow,
    Powi,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
}
