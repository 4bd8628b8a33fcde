//! Evaluates the prover's encoding of a rule, at one typing, on inputs that are plain numbers.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::words::{self, mask, signed};
use crate::ir::{Bits, DataLayout, IntOp};
use crate::rule::{NodeId, NodeKind, Rule, Typing};
use crate::semantics::LaneModel;
use crate::term::{
    Allowance, Arithmetic, Signedness, Simplification, Term, TermOp, WidthAssignment,
};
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
    pub width: u32,
    slots: Vec<usize>,
}

/// A term, with its operands by their slots.
struct Instruction {
    slot: usize,
    op: TermOp,
    operands: SmallVec<[usize; 3]>,
    /// It and its operands have at most 64 bits.
    is_narrow: bool,
}

pub struct Runner {
    pub leaves: Vec<Leaf>,
    program: Vec<Instruction>,
    widths: Vec<u32>,
    /// A value for each term that fits a word. What either side may choose stays zero.
    words: Vec<u64>,
    /// The same for the others.
    wide: FxHashMap<usize, Bits>,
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
                width: width(input.scalars.first()?.bits).min(64),
                slots: lanes.filter_map(|lane| slots.get(&lane).copied()).collect(),
            })
        });
        let computed = cone.iter().filter(|&&term| !matches!(terms.op(term), TermOp::Var(_)));
        let program = computed.map(|term| {
            let operands = &terms.node(*term).args;
            Instruction {
                slot: slots[term],
                op: terms.op(*term).clone(),
                operands: operands.iter().map(|operand| slots[operand]).collect(),
                is_narrow: operands.iter().chain([term]).all(|&it| width(it) <= 64),
            }
        });
        let (constants, program): (Vec<_>, _) = program.partition(|it| it.operands.is_empty());
        let mut runner = Runner {
            leaves: leaves.collect(),
            program: constants,
            widths: cone.iter().map(|&term| width(term)).collect(),
            words: vec![0; cone.len()],
            wide: FxHashMap::default(),
            results: roots.iter().map(|root| slots[root]).collect(),
        };
        runner.run(&[]);
        Some(Runner { program, ..runner })
    }

    /// Runs the rule with a value for each of [`Runner::leaves`].
    pub fn run(&mut self, leaves: &[u64]) -> Trial {
        for (leaf, &value) in self.leaves.iter().zip(leaves) {
            leaf.slots.iter().for_each(|&slot| self.words[slot] = value & mask(leaf.width));
        }
        for instruction in &self.program {
            let (slot, width) = (instruction.slot, self.widths[instruction.slot]);
            if let Some(word) = self.on_words(instruction) {
                self.words[slot] = word & mask(width);
                continue;
            }
            let bits = |&at: &usize| match self.wide.get(&at) {
                Some(bits) => bits.clone(),
                None => Bits::new(self.widths[at], self.words[at]),
            };
            let operands: SmallVec<[Bits; 3]> = instruction.operands.iter().map(bits).collect();
            let operands: SmallVec<[&Bits; 3]> = operands.iter().collect();
            let value = instruction.op.apply(&operands, width, &WidthAssignment::new());
            self.words[slot] = value.to_u64().unwrap_or(0);
            if width > 64 {
                self.wide.insert(slot, value);
            }
        }
        match [0, 1].map(|result| self.words[self.results[result]] != 0) {
            [_, true] => Trial::Wrong,
            [true, _] => Trial::Right,
            _ => Trial::Outside,
        }
    }

    /// The common operations, many times as fast as the evaluator has them.
    fn on_words(&self, instruction: &Instruction) -> Option<u64> {
        use TermOp::*;
        let (operands, words) = (&instruction.operands[..], &self.words[..]);
        let (&first, &last) = operands.first().zip(operands.last())?;
        let (a, b, width) = (words[first], words[last], self.widths[first]);
        Some(match instruction.op {
            _ if !instruction.is_narrow => return None,
            Not => !a,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Ite if a != 0 => words[operands[1]],
            Ite => b,
            Eq => (a == b).into(),
            Less(Signedness::Unsigned) => (a < b).into(),
            Less(Signedness::Signed) => (signed(a, width) < signed(b, width)).into(),
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            UDiv if b != 0 => a / b,
            URem if b != 0 => a % b,
            SDiv if b != 0 => words::binary(IntOp::SDiv, a, b, width),
            SRem if b != 0 => words::binary(IntOp::SRem, a, b, width),
            Shl => words::binary(IntOp::Shl, a, b, width),
            LShr => words::binary(IntOp::LShr, a, b, width),
            AShr => words::binary(IntOp::AShr, a, b, width),
            Overflows(op, signedness) => {
                let op = match op {
                    Arithmetic::Add => IntOp::Add,
                    Arithmetic::Sub => IntOp::Sub,
                    Arithmetic::Mul => IntOp::Mul,
                };
                (!words::fits(op, signedness == Signedness::Signed, a, b, width)).into()
            }
            CountOnes => a.count_ones().into(),
            LeadingZeros => words::leading_zeros(a, width),
            TrailingZeros => words::trailing_zeros(a, width),
            Resize(Signedness::Unsigned) => a,
            Resize(Signedness::Signed) => signed(a, width) as u64,
            Concat => a << self.widths[last] | b,
            Extract(low) => a >> low,
            _ => return None,
        })
    }

    /// The value of a watched node in the last run.
    pub fn watched(&self, position: usize) -> u64 {
        self.words[self.results[2 + position]]
    }
}
