//! The rules that the optimizer runs.

use std::ops::Index;
use std::sync::Arc;

use super::index::RuleIndex;
use super::pattern::Pattern;
use super::proofs::OnDemand;
use crate::files::SourceFile;
use crate::ir::Diagnostic;
use crate::ledger::{Proof, builtin_rules};
use crate::rule::Rule;

/// Rules are tried in the order of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(u32);

/// One instance of a rule.
pub struct LoadedRule {
    pub file: Arc<SourceFile>,
    pub rule: Rule,
    /// The first instance of the same written rule, which stands for it in reports.
    pub written: RuleId,
    pub(super) proof: Option<Arc<Proof>>,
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
    /// Whether the general mechanisms run beside the rules.
    pub has_mechanisms: bool,
    pub(super) index: RuleIndex,
    pub(super) on_demand: OnDemand,
}

impl Library {
    /// The built-in rules, but for those that are only there to be proved.
    pub fn builtin() -> Library {
        let mut library = Library::default();
        library.has_mechanisms = true;
        for builtin in builtin_rules() {
            let _ = library.add(&builtin.file, builtin.instances, builtin.proof);
        }
        library
    }

    /// Adds the instances of a written rule, or tells why one of them cannot be run. What `proof`
    /// does not cover is proved on demand.
    pub fn add(
        &mut self,
        file: &Arc<SourceFile>,
        instances: Vec<Rule>,
        proof: Option<Proof>,
    ) -> Result<(), Diagnostic> {
        let pattern = |rule: &Rule| {
            Pattern::new(rule)
                .map_err(|why| Diagnostic::new(why.span, rule.assignment.qualify(&why.message)))
        };
        let patterns = instances.iter().map(pattern).collect::<Result<Vec<_>, _>>()?;
        let (written, proof) = (RuleId(self.rules.len() as u32), proof.map(Arc::new));
        for (rule, pattern) in instances.into_iter().zip(patterns) {
            self.index.insert(RuleId(self.rules.len() as u32), &rule, &pattern);
            let (file, proof) = (file.clone(), proof.clone());
            self.rules.push(LoadedRule { file, rule, written, proof, pattern });
        }
        Ok(())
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
