//! The part of an expression that another lacks.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::expression::{Expression, Node};
use super::side::Number;
use crate::ir::{CastOp, Constant, FloatOp, Instruction, Intrinsic, Op, Type};

pub struct Rewritten<'e, 'a> {
    /// Arguments precede their users.
    pub nodes: IndexMap<Number, &'e Node<'a>>,
    /// Those of the nodes that are looked into. The others are constants and leaves.
    open: Vec<Number>,
    pub root: Number,
}

impl<'e, 'a> Rewritten<'e, 'a> {
    pub fn of(own: &'e Expression<'a>, other: &Expression) -> Rewritten<'e, 'a> {
        let (root, mut open) = (own.root_number(), Vec::new());
        let mut used = vec![root];
        for (number, node) in own.nodes.iter().rev() {
            if used.contains(number)
                && node.instruction.is_some()
                && !other.nodes.contains_key(number)
            {
                open.push(*number);
                used.extend(&node.arguments);
            }
        }
        let nodes = own.nodes.iter().filter(|(number, _)| used.contains(number));
        Rewritten { nodes: nodes.map(|(&number, node)| (number, node)).collect(), open, root }
    }

    pub fn instruction(&self, number: Number) -> Option<&'a Instruction> {
        self.nodes[&number].instruction.filter(|_| self.open.contains(&number))
    }

    pub fn instructions(&self) -> impl Iterator<Item = (Number, &'a Instruction)> {
        self.open.iter().filter_map(|&number| Some((number, self.instruction(number)?)))
    }

    pub fn leaves(&self) -> impl Iterator<Item = (Number, &'e Node<'a>)> {
        let closed = self.nodes.iter().filter(|(number, _)| !self.open.contains(number));
        closed.filter(|(_, node)| node.constant().is_none()).map(|(&number, &node)| (number, node))
    }

    /// The instructions whose results are not exact, and so may change only by permission. To
    /// narrow the result at the end does not count.
    pub fn inexact(&self) -> impl Iterator<Item = &'a Instruction> {
        let is_negation = |number: Number| {
            let first = self.nodes[&self.nodes[&number].arguments[0]];
            let is_uniform = !matches!(first.constant(), Some(Constant::Aggregate(_)));
            is_uniform && first.literal(0).is_some_and(|it| it == 0.0 && it.is_sign_negative())
        };
        let rounds = move |&(number, instruction): &(Number, &Instruction)| match instruction.op {
            Op::Cast(CastOp::FpTrunc) => number != self.root,
            Op::Cast(CastOp::SiToFp | CastOp::UiToFp) => !matches!(
                (instruction.operands[0].ty.scalar(), instruction.ty.scalar()),
                (Type::Int(width), Type::Float(kind)) if *width <= kind.fraction_bits() + 1
            ),
            Op::FNeg | Op::Cast(_) | Op::Intrinsic(Intrinsic::FAbs) => false,
            Op::Float(FloatOp::FSub) => !is_negation(number),
            _ => true,
        };
        self.instructions().filter(rounds).map(|(_, instruction)| instruction)
    }

    /// Computes something for each node from its arguments', and gives the root's.
    pub fn fold<T: Clone>(
        &self,
        mut closed: impl FnMut(Number, &Node) -> Option<T>,
        mut open: impl FnMut(&Instruction, &[T]) -> Option<T>,
    ) -> Option<T> {
        let mut values = FxHashMap::<Number, T>::default();
        for (&number, node) in &self.nodes {
            let value = match self.instruction(number) {
                Some(instruction) => {
                    let arguments = node.arguments.iter().map(|it| values[it].clone());
                    open(instruction, &Vec::from_iter(arguments))
                }
                None => closed(number, node),
            };
            values.insert(number, value?);
        }
        values.remove(&self.root)
    }

    /// How often one read of the root reads a leaf.
    pub fn reads_of(&self, leaf: Number) -> Option<u64> {
        let sum = |counts: &[u64]| counts.iter().try_fold(0, |sum: u64, &it| sum.checked_add(it));
        self.fold(|number, _| Some((number == leaf).into()), |_, counts| sum(counts))
    }
}
