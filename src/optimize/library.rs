//! The rules that the optimizer runs.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use super::index::RuleIndex;
use super::key::{Key, keys};
use super::pattern::Pattern;
use super::proofs::OnDemand;
use crate::files::SourceFile;
use crate::ir::Diagnostic;
use crate::ledger::{BuiltinFile, Proof};
use crate::rule::Rule;

/// For each built-in instance: its [`Origin`], how many keys it has, and those. All are 32 bits,
/// little-endian. The build script writes it, so that a rule is read only once code may match it.
static BUILTIN_KEYS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/builtin.keys"));

/// Rules are tried in the order of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(u32);

/// One instance of a rule.
pub struct LoadedRule {
    pub file: Arc<SourceFile>,
    pub rule: Rule,
    pub(super) pattern: Pattern,
}

impl LoadedRule {
    /// Its name, or else its place.
    pub fn name(&self) -> String {
        let place = || format!("{}:{}", self.file.name(), self.file.line(self.rule.span));
        self.rule.name.clone().unwrap_or_else(place)
    }
}

/// The position of a built-in instance: among the files, the file's rules and the rule's instances.
#[derive(Clone, Copy, Default)]
struct Origin {
    file: u32,
    rule: u32,
    instance: u32,
}

struct Entry {
    written: RuleId,
    /// Of no use once both of the rest are set, as they are from the start for a given rule.
    origin: Origin,
    loaded: OnceLock<Box<LoadedRule>>,
    /// Only that of the first instance counts.
    proof: OnceLock<Option<Box<Proof>>>,
}

#[derive(Default)]
pub struct Library {
    entries: Vec<Entry>,
    builtin: Vec<BuiltinFile>,
    /// Whether the general mechanisms run beside the rules.
    pub has_mechanisms: bool,
    pub(super) index: RuleIndex,
    pub(super) on_demand: OnDemand,
}

impl Library {
    /// The built-in rules, but for those that are only there to be proved.
    pub fn builtin() -> Library {
        let mut library =
            Library { builtin: BuiltinFile::all(), has_mechanisms: true, ..Library::default() };
        let mut words = BUILTIN_KEYS.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        while let [Some(file), Some(rule), Some(instance), Some(count)] =
            [(); 4].map(|()| words.next())
        {
            let id = library.next_id();
            let sibling = library
                .entries
                .last()
                .filter(|last| (last.origin.file, last.origin.rule) == (file, rule));
            let (written, origin) =
                (sibling.map_or(id, |last| last.written), Origin { file, rule, instance });
            library.entries.push(Entry {
                written,
                origin,
                loaded: OnceLock::new(),
                proof: OnceLock::new(),
            });
            library.index.insert(id, words.by_ref().take(count as usize).map(Key));
        }
        library
    }

    fn next_id(&self) -> RuleId {
        RuleId(self.entries.len() as u32)
    }

    /// Adds the instances of a written rule, or tells why one of them cannot be run. What `proof`
    /// does not cover is proved on demand.
    pub fn add(
        &mut self,
        file: &Arc<SourceFile>,
        instances: Vec<Rule>,
        mut proof: Option<Proof>,
    ) -> Result<(), Diagnostic> {
        let patterns = instances.iter().map(pattern).collect::<Result<Vec<_>, _>>()?;
        let written = self.next_id();
        for (rule, pattern) in instances.into_iter().zip(patterns) {
            self.index.insert(self.next_id(), keys(&rule, &pattern));
            let loaded = Box::new(LoadedRule { file: file.clone(), rule, pattern }).into();
            let proof = proof.take().map(Box::new).into();
            self.entries.push(Entry { written, origin: Origin::default(), loaded, proof });
        }
        Ok(())
    }

    /// Why the rule cannot be run, if that is so.
    pub fn obstacle(instances: &[Rule]) -> Option<Diagnostic> {
        instances.iter().find_map(|rule| pattern(rule).err())
    }

    pub fn ids(&self) -> impl Iterator<Item = RuleId> + use<> {
        (0..self.entries.len() as u32).map(RuleId)
    }

    /// The first instance of the same written rule, which stands for it in reports.
    pub fn written(&self, id: RuleId) -> RuleId {
        self.entries[id.0 as usize].written
    }

    pub(super) fn recorded_proof(&self, id: RuleId) -> Option<&Proof> {
        let Entry { origin, proof, .. } = &self.entries[self.written(id).0 as usize];
        proof
            .get_or_init(|| {
                self.builtin[origin.file as usize].proof(self[id].rule.span).map(Box::new)
            })
            .as_deref()
    }
}

fn pattern(rule: &Rule) -> Result<Pattern, Diagnostic> {
    Pattern::new(rule)
        .map_err(|why| Diagnostic::new(why.span, rule.assignment.qualify(&why.message)))
}

impl Index<RuleId> for Library {
    type Output = LoadedRule;

    fn index(&self, id: RuleId) -> &LoadedRule {
        let Entry { origin, loaded, .. } = &self.entries[id.0 as usize];
        loaded.get_or_init(|| {
            let read = self.builtin[origin.file as usize]
                .instance(origin.rule as usize, origin.instance as usize);
            let loaded = read.and_then(|(file, rule)| {
                Some(LoadedRule { file, pattern: Pattern::new(&rule).ok()?, rule })
            });
            Box::new(loaded.expect("the build script has read it"))
        })
    }
}
