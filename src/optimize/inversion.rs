//! Whether the complement of a value costs no further instruction. A test of profit.

use crate::analysis::{Graph, ValueId};
use crate::ir::{Bits, IntOp, Intrinsic, Op};

const MAX_DEPTH: u32 = 4;

pub fn is_free_to_invert(graph: &Graph, id: ValueId) -> bool {
    is_free_within(graph, id, MAX_DEPTH)
}

fn is_free_within(graph: &Graph, id: ValueId, depth: u32) -> bool {
    use Intrinsic::{SMax, SMin, UMax, UMin};
    let value = &graph[id];
    let is_free = |&operand: &ValueId| depth > 0 && is_free_within(graph, operand, depth - 1);
    match (value.op(), &value.operands[..]) {
        (None, _) => graph.number(id).is_some(),
        (Some(Op::Int(IntOp::Xor)), &[_, mask])
            if graph.number(mask).is_some_and(Bits::is_ones) =>
        {
            true
        }
        // Any other instruction is replaced by its complement, so nothing else may need it.
        _ if value.users.len() > 1 => false,
        (Some(Op::ICmp(_) | Op::FCmp(_)), _) => true,
        (Some(Op::Int(IntOp::Add | IntOp::Xor)), both) => both.iter().any(is_free),
        (Some(Op::Int(IntOp::Sub | IntOp::AShr)), [first, _]) => is_free(first),
        (Some(Op::Select), [_, both @ ..])
        | (Some(Op::Intrinsic(SMax | SMin | UMax | UMin)), both) => both.iter().all(is_free),
        _ => false,
    }
}
