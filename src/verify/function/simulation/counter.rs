//! What the text of a loop says about its counters. It only guides the search.

use std::ops::Range;

use crate::ir::{Bits, Constant, Function, InstId, Instruction, IntOp, Op, Operand, ValueRef};
use crate::semantics::Flow;

/// The most iterations of a loop that does what an unrolled one leaves over.
pub const MAX_REMAINDER: u64 = 8;
/// The most additions between a counter and its next value.
const MAX_ADDITIONS: usize = 16;

fn defining<'f>(function: &'f Function, operand: &Operand) -> Option<&'f Instruction> {
    match operand.value {
        ValueRef::Instruction(id) => Some(function.instruction(id)),
        _ => None,
    }
}

fn number(operand: &Operand) -> Option<&Bits> {
    match &operand.value {
        ValueRef::Constant(Constant::Bits(bits)) => Some(bits),
        _ => None,
    }
}

/// The constant that an iteration adds to a phi.
pub fn step(function: &Function, phi: InstId) -> Option<Bits> {
    let from_phi = |mut operand| {
        let mut sum: Option<Bits> = None;
        for _ in 0..MAX_ADDITIONS {
            let addition = defining(function, operand).filter(|it| it.op == Op::Int(IntOp::Add))?;
            let added = number(&addition.operands[1])?;
            sum = Some(sum.map_or_else(|| added.clone(), |it| it.add(added)));
            if addition.operands[0].value == ValueRef::Instruction(phi) {
                return sum;
            }
            operand = &addition.operands[0];
        }
        None
    };
    function.instruction(phi).operands.iter().find_map(from_phi)
}

/// The loops that count up to a small remainder.
pub fn remainder_loops(function: &Function, flow: &Flow) -> Vec<Range<usize>> {
    let is_remainder = |operand: &Operand| {
        defining(function, operand).is_some_and(|it| {
            matches!(it.op, Op::Int(IntOp::URem | IntOp::And))
                && number(&it.operands[1])
                    .and_then(Bits::to_u64)
                    .is_some_and(|it| it <= MAX_REMAINDER)
        })
    };
    let is_count = |operand: &Operand| {
        let next = defining(function, operand).filter(|it| it.op == Op::Int(IntOp::Add));
        next.and_then(|it| defining(function, &it.operands[0])).is_some_and(|it| it.op == Op::Phi)
    };
    let counts_to_a_remainder = |body: &Range<usize>| {
        let ids =
            flow.order[body.clone()].iter().flat_map(|&block| &function.block(block).instructions);
        let mut tests =
            ids.map(|&id| function.instruction(id)).filter(|it| matches!(it.op, Op::ICmp(_)));
        tests.any(|it| is_count(&it.operands[0]) && is_remainder(&it.operands[1]))
    };
    let loops = (0..flow.order.len()).filter_map(|position| flow.loop_at(position));
    let is_innermost =
        |body: &Range<usize>| body.clone().all(|it| flow.loop_around(it).as_ref() == Some(body));
    loops.filter(is_innermost).filter(counts_to_a_remainder).collect()
}
