//! Evaluates the prover's encoding of a rule, at one typing, on inputs that are plain numbers.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Bits, DataLayout};
use crate::rule::{NodeId, NodeKind, Rule, Typing};
use crate::semantics::LaneModel;
use crate::term::{Allowance, Simplification, Term, TermOp, WidthAssignment};
use crate::verify::{Encoder, Options, Refinement, Setting};

/// A run that takes more operations on words is too slow to learn from.
const MAX_COST: u64 = 2000;
/// How many terms may be built or visited to find that out.
const MAX_ENCODING_WORK: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// The precondition is false, or the source is poison or undefined.
    Outside,
    Right,
    Wrong,
}

/// An input or a symbolic constant. All the lanes of a vector get one value.
pub struct Leaf {
    pub node: NodeId,
    pub is_symbol: bool,
    pub width: u32,
    slots: Vec<usize>,
}

/// A term, with its operands by their slots.
struct Instruction {
    slot: usize,
    op: TermOp,
    operands: SmallVec<[usize; 3]>,
}

pub struct Runner {
    pub leaves: Vec<Leaf>,
    program: Vec<Instruction>,
    /// A value for each term. What either side may choose stays zero.
    values: Vec<Bits>,
    /// The slots of: the rule applies, it is violated, and then each watched node.
    results: Vec<usize>,
}

impl Runner {
    pub fn new(rule: &Rule, typing: &Typing, watched: &[NodeId]) -> Option<Runner> {
        let options = Options { undef_inputs: false, poison_inputs: false, ..Options::default() };
        let setting = Setting::new(typing.clone(), DataLayout::default());
        let setting = Setting { lanes: LaneModel::VScale(1), ..setting };
        let mut encoder = Encoder::new(rule, &setting, &options, Simplification::Local);
        encoder.machine.terms.limit(&Allowance::of_work(MAX_ENCODING_WORK));
        let obligations = encoder.obligations().ok()?;
        let mut first_lane = |node| encoder.value(node).ok()?.scalars.first().copied();
        let poison = first_lane(rule.source.root).map_or(Term::FALSE, |lane| lane.poison);
        let watched = watched.iter().map(|&node| Some(first_lane(node)?.bits));
        let watched: Vec<Term> = watched.collect::<Option<_>>()?;

        let Refinement { mut machine, source_defined, violated, .. } =
            Refinement::new(encoder.machine, obligations, None);
        let applies = machine.terms.and_not(source_defined, poison);
        let (terms, roots) = (&machine.terms, [&[applies, violated], &watched[..]].concat());
        let width = |term: Term| terms.width(term).under(&WidthAssignment::new());
        let cost = |&term: &Term| u64::from(width(term).div_ceil(64)).pow(2);
        let cone = terms.cone(&roots);
        if terms.check().is_err() || cone.iter().map(cost).sum::<u64>() > MAX_COST {
            return None;
        }
        let slots: FxHashMap<Term, usize> = cone.iter().copied().zip(0..).collect();

        let nodes = rule.node_ids();
        let nodes = nodes.filter(|&id| matches!(rule[id].kind, NodeKind::Input | NodeKind::Symbol));
        let leaves = nodes.zip(&machine.inputs).filter_map(|(node, input)| {
            let lanes = input.scalars.iter().map(|lane| lane.bits);
            Some(Leaf {
                node,
                is_symbol: matches!(rule[node].kind, NodeKind::Symbol),
                width: width(input.scalars.first()?.bits).min(64),
                slots: lanes.filter_map(|lane| slots.get(&lane).copied()).collect(),
            })
        });
        let computed = cone.iter().filter(|&&term| !matches!(terms.op(term), TermOp::Var(_)));
        let program = computed.map(|term| Instruction {
            slot: slots[term],
            op: terms.op(*term).clone(),
            operands: terms.node(*term).args.iter().map(|operand| slots[operand]).collect(),
        });
        Some(Runner {
            leaves: leaves.collect(),
            program: program.collect(),
            values: cone.iter().map(|&term| Bits::zero(width(term))).collect(),
            results: roots.iter().map(|root| slots[root]).collect(),
        })
    }

    /// Runs the rule with a value for each of [`Runner::leaves`].
    pub fn run(&mut self, leaves: &[u64]) -> Trial {
        for (leaf, &value) in self.leaves.iter().zip(leaves) {
            for &slot in &leaf.slots {
                self.values[slot] = Bits::new(self.values[slot].width(), value);
            }
        }
        let no_free_widths = WidthAssignment::new();
        for Instruction { slot, op, operands } in &self.program {
            let operands: SmallVec<[&Bits; 3]> =
                operands.iter().map(|&at| &self.values[at]).collect();
            let value = op.apply(&operands, self.values[*slot].width(), &no_free_widths);
            drop(operands);
            self.values[*slot] = value;
        }
        match [0, 1].map(|result| !self.values[self.results[result]].is_zero()) {
            [_, true] => Trial::Wrong,
            [true, _] => Trial::Right,
            _ => Trial::Outside,
        }
    }

    /// The value of a watched node in the last run.
    pub fn watched(&self, position: usize) -> u64 {
        self.values[self.results[2 + position]].to_u64().unwrap_or(0)
    }
}
