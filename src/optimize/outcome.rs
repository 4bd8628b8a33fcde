//! What the optimizer did to a function, and why a rule did not fire.

use super::RuleId;
use super::mechanism::Mechanism;
use super::print::Rewritten;
use crate::ir::{InstId, Span};

#[derive(Default)]
pub struct Optimized {
    /// The number of instructions.
    pub before: usize,
    pub after: usize,
    /// In the order in which they were made. A change is placed at the instruction of the text
    /// that it replaced, or that led to it.
    pub changes: Vec<(InstId, Cause)>,
    pub cycles: Vec<Cycle>,
    /// Where a watched rule did not fire on an instruction of its kind, in the final function.
    pub misses: Vec<(InstId, RuleId, Miss)>,
    pub(super) rewritten: Option<Rewritten>,
}

impl Optimized {
    pub fn is_changed(&self) -> bool {
        self.rewritten.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Rule(RuleId),
    Mechanism(Mechanism),
    Folded,
    Merged,
    Reordered,
    Unused,
}

/// Rules that kept firing without settling.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// In order, and not empty.
    pub rules: Vec<RuleId>,
    /// The one that the function was then optimized without.
    pub dropped: RuleId,
    pub place: InstId,
}

/// Why a rule did not fire. The later ones come closer to firing. Spans are in the rule's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    InCycle,
    Requirement,
    /// The match failed at this step, which is this part of the rule.
    Shape(usize, Span),
    Types,
    Unsettled(Span),
    Effect(Span),
    FloatMode,
    NullIsValid,
    Precondition(Span),
    UndefinedConstant(Span),
    SharedChoice(Span),
    NoPlace(Span),
    Unwritable(Span),
    NoChange,
    Unproved,
    NotSmaller,
}

impl Miss {
    /// The reason, with `quote` for a part of the rule.
    pub fn describe(self, quote: impl Fn(Span) -> String) -> String {
        match self {
            Miss::InCycle => "it is part of a cycle in this function".into(),
            Miss::Requirement => "the target machine does not meet its `Requires:`".into(),
            Miss::NullIsValid => "its proof assumes that no object is at null".into(),
            Miss::Shape(_, part) => format!("nothing matches {}", quote(part)),
            Miss::Types => "the types are outside the rule".into(),
            Miss::Unsettled(part) => {
                format!("{} is not computed before the block of the `phi`", quote(part))
            }
            Miss::Effect(part) => {
                format!(
                    "{} is not quite as the rule has it, or another effect is in the way",
                    quote(part)
                )
            }
            Miss::FloatMode => "the function is `strictfp` or flushes denormals".into(),
            Miss::Precondition(clause) => format!("{} is not known to hold", quote(clause)),
            Miss::UndefinedConstant(part) => format!("{} has no value", quote(part)),
            Miss::SharedChoice(part) => {
                format!("{} depends on a choice that other code can see", quote(part))
            }
            Miss::NoPlace(part) => format!("there is no place for {} by the `phi`", quote(part)),
            Miss::Unwritable(part) => format!("{} cannot be written in this module", quote(part)),
            Miss::NoChange => "it would change nothing".into(),
            Miss::Unproved => "it is not proved at these types".into(),
            Miss::NotSmaller => "the code would get no smaller".into(),
        }
    }
}
