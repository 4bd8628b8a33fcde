//! Guesses, from runs of a rule on small numbers, what it lacks: a precondition, or the
//! expressions that its target's constants are.
//!
//! Nothing here is trusted. Whoever takes a guess must prove the rule that has it.

mod columns;
mod examples;
mod expressions;
mod features;
mod formula;
mod lesson;
mod runner;
mod sampler;
mod unknowns;
mod words;

pub use columns::{Anchor, source_values, target_reads, type_class, width_witnesses};
pub use examples::reach;
pub use expressions::NAME_COST;
pub use features::Vocabulary;
pub use formula::{Formula, Shape};
pub use lesson::{Clause as LearnedClause, Lesson, needs_undefined_input};
pub use unknowns::express_unknowns;
