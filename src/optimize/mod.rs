//! Applies proved rules to the functions of a module.
//!
//! A [`Library`] holds rules as patterns under an index. For each function, `sweep` visits the
//! instructions until nothing changes: it folds, merges, and asks `matcher` for a rule that fits,
//! `plan` for the code that the rule makes, and `proofs` whether it may. `print` turns the result
//! into edits of the text.

mod conditions;
mod fold;
mod index;
mod inversion;
mod lanes;
mod library;
mod matcher;
mod merge;
mod outcome;
mod pattern;
mod phi;
mod plan;
mod print;
mod proofs;
mod sweep;
mod target;

pub use library::{Library, LoadedRule, RuleId};
pub use outcome::{Cause, Optimized};
pub use proofs::Unproved;

use crate::analysis::Graph;
use crate::ir::{Attr, Dominators, Function, Module};
use crate::syntax::ll::spelling::Spelling;
use proofs::Proofs;
use sweep::Sweeper;

/// Optimizes the functions of one module, which may be done in parallel.
pub struct Optimizer<'a> {
    library: &'a Library,
    source: &'a str,
    module: &'a Module,
    spelling: Spelling,
    proofs: Proofs<'a>,
    /// The rules whose failures to fire are recorded.
    pub watched: Vec<RuleId>,
}

impl<'a> Optimizer<'a> {
    /// `module` was parsed from `source`.
    pub fn new(library: &'a Library, source: &'a str, module: &'a Module) -> Optimizer<'a> {
        let (spelling, proofs) = (Spelling::of(module), Proofs::new(&module.layout));
        Optimizer { library, source, module, spelling, proofs, watched: Vec::new() }
    }

    /// After this, a rule that has no proof yet gets none.
    pub fn until(mut self, deadline: std::time::Instant) -> Optimizer<'a> {
        self.proofs.deadline = Some(deadline);
        self
    }

    pub fn function(&self, function: &Function) -> Optimized {
        let size = function.instructions.len();
        let mut optimized = Optimized { before: size, after: size, ..Optimized::default() };
        if function.is_declaration() || function.attributes.function.has(Attr::OptNone) {
            return optimized;
        }
        let dominators = Dominators::new(function);
        // Starting again without one rule of a cycle leaves none of the cycle's debris.
        loop {
            let graph = Graph::new(self.source, self.module, function, &dominators);
            let mut sweeper = Sweeper::new(self, graph, &optimized.cycles);
            match sweeper.run() {
                Ok(()) => return sweeper.finish(optimized),
                Err(cycle) => optimized.cycles.push(cycle),
            }
        }
    }

    /// The module's text, given the result for each of its functions in order.
    pub fn print(&self, results: &[Optimized]) -> String {
        print::module(self.source, self.module, results)
    }

    /// The rules that matched but did not fire for want of a proof, in order.
    pub fn unproved(&self) -> Vec<Unproved> {
        self.proofs.failures(self.library)
    }
}
