//! Text to data and back: the lexer, the `.ll` and `.opt` parsers, and their printers.

mod cursor;
mod grammar;
mod keywords;
mod lexer;
pub mod ll;

pub use ll::{parse_module, parse_module_recovering};
