//! The rules that the optimizer runs.

use std::ops::Index;
use std::sync::Arc;

use super::index::RuleIndex;
use super::pattern::Pattern;
use crate::files::SourceFile;
use crate::ir::Diagnostic;
use crate::ledger::{Proof, builtin_rules};
use crate::rule::Rule;

/// Rules are tried in the order of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(u32);

pub struct LoadedRule {
    pub file: Arc<SourceFile>,
    pub rule: Rule,
    pub(super) proof: Option<Proof>,
    pub(super) pattern: Pattern,
}

impl LoadedRule {
    /// Its name, or else its place.
    pub fn name(&self) -> String {
        let place = || format!("{}:{}", self.file.name(), self.file.line(self.rule.span));
        self.rule.name.clone().unwrap_or_else(place)
    }
}

#[derive(Default)]
pub struct Library {
    rules: Vec<LoadedRule>,
    pub(super) index: RuleIndex,
}

impl Library {
    /// The built-in rules, but for those that are only there to be proved.
    pub fn builtin() -> Library {
        let mut library = Library::default();
        for builtin in builtin_rules() {
            if let Ok(pattern) = Pattern::new(&builtin.rule) {
                let (file, rule, proof) = (builtin.file, builtin.rule, builtin.proof);
                library.insert(LoadedRule { file, rule, proof, pattern });
            }
        }
        library
    }

    /// Adds a rule, which is proved on demand, or tells why it cannot be run.
    pub fn add(&mut self, file: Arc<SourceFile>, rule: Rule) -> Result<(), Diagnostic> {
        let pattern = Pattern::new(&rule)?;
        self.insert(LoadedRule { file, rule, proof: None, pattern });
        Ok(())
    }

    fn insert(&mut self, loaded: LoadedRule) {
        self.index.insert(RuleId(self.rules.len() as u32), &loaded.rule, &loaded.pattern);
        self.rules.push(loaded);
    }

    pub fn ids(&self) -> impl Iterator<Item = RuleId> + use<> {
        (0..self.rules.len() as u32).map(RuleId)
    }
}

impl Index<RuleId> for Library {
    type Output = LoadedRule;

    fn index(&self, id: RuleId) -> &LoadedRule {
        &self.rules[id.0 as usize]
    }
}
