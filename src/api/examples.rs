//! Runs rules on examples, and finds what an example must say of its inputs for a rule to fire.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::convert::{Example, Knowledge};
use crate::ir::{Bits, Type};
use crate::optimize::{Cause, Library, Optimizer, RuleId};
use crate::rule::NodeId;
use crate::syntax::parse_module;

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

/// How an example gives some bits of an integer.
pub type KnownBits = fn(Bits) -> Knowledge;

/// The example with as little said of the inputs as `fires` needs.
pub fn informed<'a>(
    mut example: Example<'a>,
    bits: KnownBits,
    fires: &impl Fn(&Example) -> bool,
) -> Option<Example<'a>> {
    if fires(&example) {
        return Some(example);
    }
    let mut inputs = example.analysed_inputs();
    inputs.retain(|input| !example.knowledge.contains_key(input));
    for &input in &inputs {
        let everything = match example.ty(input) {
            Type::Int(width) => bits(Bits::ones(width)),
            _ => Knowledge::Class,
        };
        example.knowledge.insert(input, everything);
    }
    (!inputs.is_empty() && fires(&example)).then_some(())?;
    inputs.iter().for_each(|&input| forget(&mut example, input, bits, fires));
    Some(example)
}

fn forget(
    example: &mut Example,
    input: NodeId,
    bits: KnownBits,
    fires: &impl Fn(&Example) -> bool,
) {
    let suffices = |example: &mut Example, less: Knowledge| {
        let more = example.knowledge.insert(input, less);
        let fires = fires(example);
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
        if suffices(example, bits(fewer.clone())) {
            mask = fewer;
        }
    }
    // A value that is all but known would be taken for a constant.
    if mask.count_ones() + 1 >= width {
        suffices(example, Knowledge::PowerOfTwo);
    }
}
