//! The parser of `.opt` files: Alive's rule language and its dialects.

mod expression;
mod instruction;
pub mod outline;
mod parser;
mod precondition;
#[cfg(test)]
mod tests;

use outline::{Header, Outline};
use parser::RuleParser;

use crate::ir::Span;
use crate::rule::{Rule, RuleError};

/// One rule of a file, whether or not it is well formed.
#[derive(Clone, Debug)]
pub struct ParsedRule {
    /// From its first header or instruction to its last instruction.
    pub span: Span,
    pub name: Option<String>,
    /// `Expect: refuted`.
    pub expects_refutation: bool,
    pub rule: Result<Rule, RuleError>,
}

/// The rules of a file, in order. Each is parsed alone, so an error in one hides no other.
pub fn parse_rules(text: &str) -> Vec<ParsedRule> {
    let (text, outlines) = outline::split(text);
    let parse = |outline: &Outline| ParsedRule {
        span: outline.span,
        name: outline.header_text(Header::Name, &text).map(String::from),
        expects_refutation: outline.header_text(Header::Expect, &text) == Some("refuted"),
        rule: RuleParser::parse(&text, outline),
    };
    outlines.iter().map(parse).collect()
}
