//! The parser of `.opt` files: Alive's rule language and its dialects.
//!
//! A rule with variables is read once for each choice of their items. Each reading is an ordinary
//! [`Rule`], so nothing after the parser knows of variables.

mod classes;
mod comparison;
mod expression;
mod flags;
mod instruction;
pub mod outline;
mod parser;
mod phi;
mod precondition;
#[cfg(test)]
mod tests;
mod variables;

use outline::{Header, Outline};
use parser::RuleParser;

use crate::ir::{Diagnostic, Span};
use crate::rule::{Rule, RuleError};

/// The text of a rule counts once for each instance.
const MAX_EXPANDED_BYTES: usize = 2 << 20;

/// One rule of a file, whether or not it is well formed.
#[derive(Clone, Debug)]
pub struct ParsedRule {
    /// From its first header or instruction to its last instruction.
    pub span: Span,
    pub name: Option<String>,
    /// `Expect: refuted`.
    pub expects_refutation: bool,
    /// One, unless it has `For:`. Those that tests of its variables exclude are left out.
    pub instances: Result<Vec<Rule>, RuleError>,
}

impl ParsedRule {
    /// The rule, for a job that cannot deal with `For:`.
    pub fn single(self) -> Result<Rule, RuleError> {
        let has_variables = Diagnostic::new(self.span, "a rule with `For:` is not supported here");
        let rule = self.instances?.pop().filter(|rule| rule.assignment.is_empty());
        rule.ok_or(RuleError::Unsupported(has_variables))
    }
}

/// The rules of a file, in order. Each is parsed alone, so an error in one hides no other.
pub fn parse_rules(text: &str) -> Vec<ParsedRule> {
    let (text, outlines) = outline::split(text);
    let parse = |outline: &Outline| ParsedRule {
        span: outline.span,
        name: outline.header_text(Header::Name, &text).map(String::from),
        expects_refutation: outline.header_text(Header::Expect, &text) == Some("refuted"),
        instances: instances(&text, outline).map(|all| all.into_iter().map(|it| it.1).collect()),
    };
    outlines.iter().map(parse).collect()
}

/// The rules of a file, to be read one instance at a time.
pub struct RuleTexts {
    text: String,
    outlines: Vec<Outline>,
}

impl RuleTexts {
    pub fn new(text: &str) -> RuleTexts {
        let (text, outlines) = outline::split(text);
        RuleTexts { text, outlines }
    }

    /// For each rule, its instances with their positions. One that is malformed has none.
    #[allow(dead_code, reason = "only the build script lists them")]
    pub fn all(&self) -> impl Iterator<Item = Vec<(usize, Rule)>> {
        self.outlines.iter().map(|outline| instances(&self.text, outline).unwrap_or_default())
    }

    /// By its position among the rules, and among all choices of that rule's items.
    pub fn instance(&self, rule: usize, instance: usize) -> Option<Rule> {
        let outline = self.outlines.get(rule)?;
        let bindings = variables::instances(&self.text, outline).ok()?.into_iter().nth(instance)?;
        RuleParser::parse(&self.text, outline, bindings).ok()?
    }
}

/// Each with its position among all choices of items.
fn instances(text: &str, outline: &Outline) -> Result<Vec<(usize, Rule)>, RuleError> {
    let all = variables::instances(text, outline).map_err(RuleError::Malformed)?;
    if all.len() > 1 && all.len().saturating_mul(outline.span.range().len()) > MAX_EXPANDED_BYTES {
        let message = format!("this rule is too long to have {} instances", all.len());
        return Err(RuleError::Malformed(Diagnostic::new(outline.span, message)));
    }
    let parse = |(position, bindings)| {
        let parsed = RuleParser::parse(text, outline, bindings).transpose()?;
        Some(parsed.map(|rule| (position, rule)))
    };
    all.into_iter().enumerate().filter_map(parse).collect()
}
