//! Makes modules in which a rule fires if no other is there.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::api::examples::{Run, informed};
use crate::convert::{Example, Knowledge};
use crate::optimize::{Library, Optimizer, RuleId};
use crate::rule::Typing;
use crate::syntax::parse_module;

/// Tried in turn, each as near as the rule allows.
const WIDTHS: [u32; 5] = [8, 32, 16, 8, 5];
/// How many examples are drawn of a rule, beside two for each of its instances.
const DRAWS: usize = 60;

/// The written rules that may match somewhere in a module.
pub fn candidates(library: &Library, text: &str) -> Vec<RuleId> {
    let Ok(module) = parse_module(text) else { return Vec::new() };
    let optimizer = Optimizer::new(library, text, &module);
    let found = module.functions.values().flat_map(|function| optimizer.candidates(function));
    Vec::from_iter(BTreeSet::from_iter(found.map(|rule| library.written(rule))))
}

/// The same for a rule wherever it stands, so that a finding does not come and go.
pub struct Examples<'a> {
    library: &'a Library,
    /// In the order in which they get their turns.
    instances: Vec<RuleId>,
    covered: BTreeSet<RuleId>,
    draws: std::ops::Range<usize>,
    rng: Rng,
}

impl<'a> Examples<'a> {
    pub fn new(library: &'a Library, instances: &[RuleId]) -> Examples<'a> {
        let (mut rng, mut instances) = (Rng::with_seed(0), instances.to_vec());
        rng.shuffle(&mut instances);
        let draws = 0..DRAWS + 2 * instances.len();
        Examples { library, instances, covered: BTreeSet::new(), draws, rng }
    }

    pub fn cover_every_instance(&self) -> bool {
        self.covered.len() == self.instances.len()
    }

    pub fn next_module(&mut self) -> Option<String> {
        while let Some(draw) = self.draws.next() {
            let instance = self.instances[draw % self.instances.len()];
            let (rule, round) = (&self.library[instance].rule, draw / self.instances.len());
            let Some(mut example) =
                Example::draw(rule, WIDTHS[round % WIDTHS.len()], Typing::default(), &mut self.rng)
            else {
                continue;
            };
            // Whether it pays depends on the other rules.
            if rule.only_if_smaller {
                return module(&example);
            }
            if self.rng.bool() {
                example.other_uses.clone_from(&rule.source.statements);
                example.other_uses.retain(|&node| node != rule.source.root);
            }
            let found = self.informed(example.clone()).or_else(|| {
                let had_other_uses = !std::mem::take(&mut example.other_uses).is_empty();
                had_other_uses.then(|| self.informed(example))?
            });
            if found.is_some() {
                self.covered.insert(instance);
                return found;
            }
        }
        None
    }

    /// The module, with as little said of the inputs as the rule needs in order to fire.
    fn informed(&self, example: Example) -> Option<String> {
        let rule = self.library.written(self.instances[0]);
        let fires = |example: &Example| {
            module(example)
                .is_some_and(|it| !Run::of(self.library, &it, Some(rule)).fired.is_empty())
        };
        module(&informed(example, Knowledge::AssumedBits, &fires)?)
    }
}

fn module(example: &Example) -> Option<String> {
    Some(example.function().ok()?.module(""))
}
