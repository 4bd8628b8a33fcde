//! What the solvers are asked, and what they answer.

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
        let mut roots = vec![self.formula];
        for choice in &self.choices {
            roots.push(choice.var);
            roots.extend(&choice.candidates);
        }
        let images = terms.instantiate(&roots, widths);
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
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Stop {
    #[strum(to_string = "time ran out")]
    Time,
    #[strum(to_string = "the budget of solver steps ran out")]
    Steps,
    #[strum(to_string = "memory ran out")]
    Memory,
    #[strum(to_string = "the solver failed: {0}")]
    Failed(String),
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
