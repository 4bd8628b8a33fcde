//! Rules: templates, preconditions and their types.

mod precondition;
mod template;
mod typing;

pub use precondition::*;
pub use template::*;
pub use typing::*;
