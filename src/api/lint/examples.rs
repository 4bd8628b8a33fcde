//! Makes modules in which a rule fires if no other is there, and runs rules on them.

use std::collections::BTreeSet;

use fastrand::Rng;
use indexmap::IndexSet;

use crate::convert::{Example, Knowledge};
use crate::ir::{Bits, Type};
use crate::optimize::{Cause, Library, Optimizer, RuleId};
use crate::rule::NodeId;
use crate::syntax::parse_module;

/// Tried in turn, each as near as the rule allows.
const WIDTHS: [u32; 5] = [8, 32, 16, 8, 5];
/// How many examples are drawn of a rule, beside two for each of its instances.
const DRAWS: usize = 60;

/// What the optimizer did to a module. Rules are the first instances of written ones.
#[derive(Default)]
pub struct Run {
    pub fired: IndexSet<RuleId>,
    pub cycles: Vec<BTreeSet<RuleId>>,
    pub text: String,
}

impl Run {
    pub fn of(library: &Library, text: &str, only: Option<RuleId>) -> Run {
        let Ok(module) = parse_module(text) else { return Run::default() };
        let mut optimizer = Optimizer::new(library, text, &module);
        optimizer.only = only;
        let results = Vec::from_iter(module.functions.values().map(|it| optimizer.function(it)));
        let fired =
            results.iter().flat_map(|result| &result.changes).filter_map(
                |(_, cause)| match *cause {
                    Cause::Rule(rule) => Some(library.written(rule)),
                    _ => None,
                },
            );
        let cycles = results.iter().flat_map(|result| &result.cycles);
        let cycles =
            cycles.map(|cycle| cycle.rules.iter().map(|&rule| library.written(rule)).collect());
        Run { fired: fired.collect(), cycles: cycles.collect(), text: optimizer.print(&results) }
    }
}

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
                Example::draw(rule, WIDTHS[round % WIDTHS.len()], &mut self.rng)
            else {
                continue;
            };
            // Whether it pays depends on the other rules.
            if rule.only_if_smaller {
                return example.module().ok();
            }
            example.has_other_uses = self.rng.bool();
            let found = self.informed(example.clone()).or_else(|| {
                std::mem::take(&mut example.has_other_uses).then(|| self.informed(example))?
            });
            if found.is_some() {
                self.covered.insert(instance);
                return found;
            }
        }
        None
    }

    /// The module, if the rule fires in it.
    fn firing(&self, example: &Example) -> Option<String> {
        let rule = self.library.written(self.instances[0]);
        example
            .module()
            .ok()
            .filter(|module| !Run::of(self.library, module, Some(rule)).fired.is_empty())
    }

    /// With as little said of the inputs as the analyses need.
    fn informed(&self, mut example: Example) -> Option<String> {
        let inputs = example.analysed_inputs();
        if let found @ Some(_) = self.firing(&example) {
            return found;
        }
        let everything = |example: &Example, input| match example.ty(input) {
            Type::Int(width) => Knowledge::Bits(Bits::ones(width)),
            _ => Knowledge::Class,
        };
        example.knowledge =
            inputs.iter().map(|&input| (input, everything(&example, input))).collect();
        self.firing(&example).filter(|_| !inputs.is_empty())?;
        inputs.iter().for_each(|&input| self.forget(&mut example, input));
        self.firing(&example)
    }

    fn forget(&self, example: &mut Example, input: NodeId) {
        let suffices = |example: &mut Example, less: Knowledge| {
            let more = example.knowledge.insert(input, less);
            let fires = self.firing(example).is_some();
            example.knowledge.extend(more.filter(|_| !fires).map(|more| (input, more)));
            fires
        };
        let (false, Type::Int(width)) = (suffices(example, Knowledge::Defined), example.ty(input))
        else {
            return;
        };
        let mut mask = Bits::ones(width);
        for bit in 0..width {
            let fewer = mask.xor(&Bits::single(width, bit));
            if suffices(example, Knowledge::Bits(fewer.clone())) {
                mask = fewer;
            }
        }
        // A value that is all but known would be taken for a constant.
        if mask.count_ones() + 1 >= width {
            suffices(example, Knowledge::PowerOfTwo);
        }
    }
}
