//! What the solvers are asked, and what they answer.

use std::fmt;

use super::z3;
use crate::ir::{TypeVar, WidthSet};
use crate::term::{Model, Term, Terms, WidthAssignment};

/// Are there values of the other variables that make `formula` true for all values of `choices`?
#[derive(Clone, Debug)]
pub struct Query {
    pub formula: Term,
    pub choices: Vec<Choice>,
}

impl Query {
    /// The query at these widths.
    pub fn instantiate(&self, terms: &mut Terms, widths: &WidthAssignment) -> Query {
        self.mapped(|roots| terms.instantiate(roots, widths))
    }

    /// The query with each of its terms replaced by its image.
    pub(super) fn mapped(&self, images: impl FnOnce(&[Term]) -> Vec<Term>) -> Query {
        let mut roots = vec![self.formula];
        for choice in &self.choices {
            roots.push(choice.var);
            roots.extend(&choice.candidates);
        }
        let images = images(&roots);
        let mut rest = &images[1..];
        let choices = self.choices.iter().map(|choice| {
            let own;
            (own, rest) = rest.split_at(1 + choice.candidates.len());
            Choice { var: own[0], candidates: own[1..].to_vec() }
        });
        Query { formula: images[0], choices: choices.collect() }
    }
}

/// A variable whose value the source program picks.
#[derive(Clone, Debug)]
pub struct Choice {
    pub var: Term,
    /// Picks worth trying, the likeliest first. They mention no choice.
    pub candidates: Vec<Term>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// The formula is true in this model, and it was shown that no choice makes it false.
    Sat(Model, Method),
    Unsat(Method),
    Unknown(Stop),
}

/// What a complete method finds: a model, or that there is none.
pub(super) type Search = Result<Option<Model>, Stop>;

/// The same, with the method that found it.
pub(super) type Decision = Result<(Option<Model>, Method), Stop>;

/// The decision of a method that may come to none.
pub(super) type Attempt = Result<Option<(Option<Model>, Method)>, Stop>;

/// The ways to a proof, from cheap to dear. Where several had a part, the dearest is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    Sampling,
    Normalisation,
    Enumeration,
    Equalities,
    Automaton,
    Lemmas,
    Positions,
    Masked,
    Integers,
    BitBlasting,
    Quantifiers,
}

/// Why a solver gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Time,
    Steps,
    Memory,
    /// The next method is Z3's, and the crate was built without it.
    NoZ3,
    Failed(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Time if z3::IS_LINKED => f.write_str("time ran out"),
            Stop::Time => f.write_str("time ran out, and this build has no Z3"),
            Stop::Steps => f.write_str("the budget of solver steps ran out"),
            Stop::Memory => f.write_str("memory ran out"),
            Stop::NoZ3 => f.write_str("only Z3 could decide this, and this build has no Z3"),
            Stop::Failed(cause) => write!(f, "the solver failed: {cause}"),
        }
    }
}

/// The width assignments for which a query is asked.
#[derive(Clone, Debug)]
pub struct WidthSpace {
    pub variables: Vec<TypeVar>,
    /// A width that is not free, but the greatest of `variables` and this number.
    pub widest: Option<(TypeVar, u32)>,
    /// A Boolean over widths alone.
    pub admissible: Term,
    /// The widths that each variable takes. Absent: every width if a general proof is found, else 1-64.
    pub listed: Option<WidthSet>,
}

/// The widths that a proof covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// There is no free width.
    Fixed,
    /// No free width has a bound.
    All,
    /// Every admissible assignment whose widths are all in this set.
    Widths(WidthSet),
}

#[derive(Clone, Debug)]
pub enum WidthAnswer {
    /// The model holds the widths too.
    Sat(Model, Method),
    Unsat(Coverage, Method),
    /// With the widths for which it was shown that there is no model.
    Unknown(Stop, WidthSet),
}
