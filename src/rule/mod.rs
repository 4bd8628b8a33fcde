//! Rules: templates, preconditions and their types.
//!
//! A parser fills in a [`Draft`]. [`Draft::finish`] checks it and infers its types, so that whoever
//! holds a [`Rule`] may trust its operand counts, types, flags and immediate arguments.

mod assignment;
mod binding;
mod carry;
mod check;
mod choose;
mod constrain;
mod derived_width;
mod draft;
mod infer;
mod instruction;
mod intrinsic;
mod lanes;
mod phi;
mod postponed;
mod precondition;
mod resolve;
mod template;
mod typing;
mod unify;

pub use assignment::*;
pub use carry::*;
pub use derived_width::{Arithmetic, WidthFormula};
pub use draft::*;
pub use lanes::LaneFreedom;
pub use phi::Sites;
pub use precondition::*;
pub use template::*;
pub use typing::*;
