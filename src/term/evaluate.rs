//! The concrete evaluator: the reference meaning of every term.

use rustc_hash::FxHashMap;

use super::{Symbol, Term, Terms};
use crate::ir::{Bits, TypeVar};

/// A width for each free width.
pub type WidthAssignment = std::collections::BTreeMap<TypeVar, u32>;

/// Values for free widths, variables and unknown functions. A Boolean is one bit, and whatever is
/// not listed is zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub widths: WidthAssignment,
    pub variables: FxHashMap<Symbol, Bits>,
    pub functions: FxHashMap<(Symbol, Vec<Bits>), Bits>,
}

impl Terms {
    /// The value of each root.
    pub fn evaluate(&self, roots: &[Term], model: &Model) -> Vec<Bits> {
        unimplemented!("{roots:?} {model:?}")
    }
}
