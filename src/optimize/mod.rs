//! Applies proved rules to the functions of a module.
//!
//! A [`Library`] holds rules as patterns under an index. For each function, `sweep` visits the
//! instructions until nothing changes: it folds, merges, and asks `matcher` for a rule that fits,
//! `plan` for the code that the rule makes, and `proofs` whether it may. `print` turns the result
//! into edits of the text.

mod conditions;
mod effect_match;
mod effect_pattern;
mod fold;
mod index;
mod inversion;
mod key;
mod lanes;
mod library;
mod matcher;
mod mechanism;
mod merge;
mod outcome;
mod pattern;
mod phi;
mod plan;
mod print;
mod proofs;
mod sweep;
mod target;
mod trial;

pub use library::{Library, RuleId};
pub use outcome::{Cause, Optimized};
pub use proofs::Unproved;

use crate::analysis::{Graph, ValueId};
use crate::ir::{Attr, Dominators, Function, Module};
use crate::syntax::ll::spelling::Spelling;
use index::Candidates;
use sweep::Sweeper;

/// Optimizes the functions of one module, which may be done in parallel.
pub struct Optimizer<'a> {
    library: &'a Library,
    source: &'a str,
    module: &'a Module,
    spelling: Spelling,
    /// After this, a rule that has no proof yet gets none.
    pub deadline: Option<web_time::Instant>,
    /// The rules whose failures to fire are recorded.
    pub watched: Vec<RuleId>,
    /// The one written rule to run, with no mechanism beside it.
    pub only: Option<RuleId>,
}

impl<'a> Optimizer<'a> {
    /// `module` was parsed from `source`.
    pub fn new(library: &'a Library, source: &'a str, module: &'a Module) -> Optimizer<'a> {
        let spelling = Spelling::of(module);
        Optimizer {
            library,
            source,
            module,
            spelling,
            deadline: None,
            watched: Vec::new(),
            only: None,
        }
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

    /// The rules that the index finds for any instruction of the function, as it is.
    pub fn candidates(&self, function: &Function) -> Vec<RuleId> {
        if function.is_declaration() {
            return Vec::new();
        }
        let dominators = Dominators::new(function);
        let graph = Graph::new(self.source, self.module, function, &dominators);
        graph.blocks.iter().flatten().flat_map(|&id| self.candidates_at(&graph, id)).collect()
    }

    fn candidates_at(&self, graph: &Graph, root: ValueId) -> Candidates {
        let mut candidates = self.library.index.candidates(graph, root);
        if let Some(only) = self.only {
            candidates.retain(|&mut rule| self.library.written(rule) == only);
        }
        candidates
    }

    fn has_mechanisms(&self) -> bool {
        self.library.has_mechanisms && self.only.is_none()
    }

    /// The module's text, given the result for each of its functions in order.
    pub fn print(&self, results: &[Optimized]) -> String {
        print::module(self.source, self.module, results)
    }
}
