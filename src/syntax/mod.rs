//! Text to data and back: the lexer, the `.ll` and `.opt` parsers, their printers, and lit tests.

mod attribute;
mod cursor;
pub mod dump;
mod grammar;
mod lexer;
pub mod lit;
pub mod ll;
mod opt;

pub use lexer::with_plain_spaces;
pub use ll::{parse_module, parse_module_in_parts, parse_module_recovering};
pub use opt::{ParsedRule, RuleTexts, outline, parse_rules};
