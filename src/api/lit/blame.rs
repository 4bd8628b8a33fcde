//! The instruction of the output at which a counterexample's difference shows.

use std::collections::HashMap;

use crate::ir::{Constant, Effect, Function, Instruction, Op, Operand, Span, ValueRef};
use crate::verify::{Concrete, Counterexample, Mismatch, Step};

/// One side as it ran.
struct Execution<'a> {
    function: &'a Function,
    /// In order, each with its value.
    steps: Vec<(&'a Instruction, Option<&'a Concrete>)>,
}

/// What an operand was.
#[derive(PartialEq)]
enum Reading<'a> {
    Parameter(u32),
    Constant(&'a Constant),
    Computed(Option<&'a Concrete>),
}

pub fn culprit<'a>(
    source: &'a Function,
    target: &'a Function,
    found: &'a Counterexample,
) -> Option<&'a Instruction> {
    let (old, new) = (Execution::new(source, &found.source), Execution::new(target, &found.target));
    let last = new.steps.len().checked_sub(1)?;
    let start = match found.kind {
        Mismatch::Memory | Mismatch::Effects => new.first_new_effect(&old).unwrap_or(last),
        _ => last,
    };
    // Follow the difference back through the instructions that only pass it on.
    let mut at = start;
    while let Some(earlier) = new.inherited_from(at, &old) {
        at = earlier;
    }
    Some(new.steps[at].0)
}

/// The input may leave out an alignment that the output states.
fn is_same_operation(a: &Op, b: &Op) -> bool {
    a == b || matches!((a, b), (Op::Store(_), Op::Store(_)) | (Op::Load(_), Op::Load(_)))
}

fn has_poison(value: &Concrete) -> bool {
    match value {
        Concrete::Members(members) | Concrete::OneOf(members) => members.iter().any(has_poison),
        other => *other == Concrete::Poison,
    }
}

impl<'a> Execution<'a> {
    fn new(function: &'a Function, steps: &'a [Step]) -> Execution<'a> {
        let by_span: HashMap<Span, _> =
            function.instructions.iter().map(|it| (it.span, it)).collect();
        let step = |step: &'a Step| {
            Some((*by_span.get(&step.span)?, step.value.as_ref().map(|typed| &typed.value)))
        };
        Execution { function, steps: steps.iter().filter_map(step).collect() }
    }

    /// The step that computed an operand of the step `at`.
    fn definition(&self, operand: &Operand, at: usize) -> Option<usize> {
        let ValueRef::Instruction(id) = operand.value else { return None };
        let span = self.function.instruction(id).span;
        self.steps[..at].iter().rposition(|(instruction, _)| instruction.span == span)
    }

    fn readings(&self, at: usize) -> Vec<Reading<'a>> {
        let reading = |operand: &'a Operand| match &operand.value {
            ValueRef::Parameter(index) => Reading::Parameter(*index),
            ValueRef::Constant(constant) => Reading::Constant(constant),
            _ => Reading::Computed(self.definition(operand, at).and_then(|it| self.steps[it].1)),
        };
        self.steps[at].0.operands.iter().map(reading).collect()
    }

    /// The first write or call that the source does not make with the same operands.
    fn first_new_effect(&self, source: &Execution) -> Option<usize> {
        (0..self.steps.len()).find(|&at| {
            let op = &self.steps[at].0.op;
            let is_same = |old: usize| {
                is_same_operation(&source.steps[old].0.op, op)
                    && source.readings(old) == self.readings(at)
            };
            matches!(op.effect(), Effect::Anything | Effect::Access { writes: Some(_), .. })
                && !(0..source.steps.len()).any(is_same)
        })
    }

    /// The earlier step whose value made this one go wrong, if this one is not itself at fault.
    fn inherited_from(&self, at: usize, source: &Execution) -> Option<usize> {
        let instruction = self.steps[at].0;
        let mut operands = instruction.operands.iter().filter_map(|it| self.definition(it, at));
        if instruction.op == Op::Ret {
            return operands.next();
        }
        let is_new = |earlier: &usize| {
            let value = self.steps[*earlier].1;
            let old = source.counterpart(self.steps[*earlier].0);
            match value.is_some_and(has_poison) {
                true => old.is_none_or(|old| !source.steps[old].1.is_some_and(has_poison)),
                false => {
                    self.is_unchanged(at, source)
                        && old.is_some_and(|old| source.steps[old].1 != value)
                }
            }
        };
        operands.find(is_new)
    }

    /// The last step with the name of this instruction, or for one without a name, its operation.
    fn counterpart(&self, other: &Instruction) -> Option<usize> {
        self.steps.iter().rposition(|(it, _)| {
            (&it.name, &it.ty) == (&other.name, &other.ty)
                && (it.name.is_some() || is_same_operation(&it.op, &other.op))
        })
    }

    /// Whether the source has this instruction too, whatever its computed operands were there.
    fn is_unchanged(&self, at: usize, source: &Execution) -> bool {
        let new = self.steps[at].0;
        let Some(old) = source.counterpart(new).map(|old| source.steps[old].0) else {
            return false;
        };
        let is_alike = |(old, new): (&Operand, &Operand)| match (&old.value, &new.value) {
            (ValueRef::Instruction(_), ValueRef::Instruction(_)) => true,
            (old, new) => old == new,
        };
        is_same_operation(&old.op, &new.op)
            && old.flags == new.flags
            && old.operands.iter().zip(&new.operands).all(is_alike)
    }
}
