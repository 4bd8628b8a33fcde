//! Constant folding: the semantics executes the instruction, and its terms fold.

use std::sync::Arc;

use crate::analysis::{Graph, ValueId};
use crate::ir::{Constant, Lanes, Op, Span, Type};
use crate::semantics::{InputModel, LaneModel, Machine, Operation, Scalar};
use crate::term::{Term, Terms};

/// The most that a folded value or an operand may hold. Each scalar is worked out and may be
/// printed, however short the text of a splat, and `opt` has no time limit to stop that.
const MAX_SCALARS: usize = 1024;

/// The constant that a pure instruction gives, if it is always the same one.
pub fn fold(graph: &Graph, id: ValueId) -> Option<Constant> {
    let value = &graph[id];
    if let Some(bits) = graph.number(id) {
        return Some(Constant::Splat(Arc::new(Constant::Bits(bits.clone()))));
    }
    // Without operands it is `vscale` or a step vector, which rules match as they are.
    let foldable = |&operand: &ValueId| graph[operand].constant().is_some_and(Constant::is_literal);
    if value.operands.is_empty() || !value.operands.iter().all(foldable) {
        return None;
    }
    // The result of an intrinsic is the only aggregate whose type is sure to have no name.
    let op = value.op()?;
    let aggregate = matches!(value.ty, Type::Struct { .. } | Type::Array(..));
    if aggregate && !matches!(op, Op::Intrinsic(_)) || matches!(value.ty.scalar(), Type::Ptr(_)) {
        return None;
    }
    let layout = graph.module.layout.clone();
    let mut machine =
        Machine::new(Terms::default(), layout, InputModel::DEFINED, LaneModel::Symbolic);
    if !value.operands.iter().chain([&id]).all(|&value| is_small(&machine, &graph[value].ty)) {
        return None;
    }
    let operands = value
        .operands
        .iter()
        .map(|&operand| machine.constant(&graph[operand].ty, graph[operand].constant()?).ok());
    let operands: Vec<_> = operands.collect::<Option<_>>()?;
    let operation =
        Operation { op, flags: value.flags, ty: &value.ty, call: None, span: Span::default() };
    let result = machine.execute(&operation, &operands).ok()?;
    if !machine.run().undefined.is_empty() || !machine.approximations.is_empty() {
        return None;
    }
    constant(&machine.terms, &value.ty, &mut result.scalars.iter())
}

/// An integer counts once for each 64 bits.
fn is_small(machine: &Machine, ty: &Type) -> bool {
    let words = |ty: &Type| if let Type::Int(width) = ty { width.div_ceil(64) as usize } else { 1 };
    machine.scalar_count(ty).is_ok_and(|count| count <= MAX_SCALARS)
        && machine.slots(ty).is_ok_and(|slots| {
            slots.iter().map(|slot| words(&slot.ty)).sum::<usize>() <= MAX_SCALARS
        })
}

/// Reads a constant of this type off the front of `scalars`.
fn constant(terms: &Terms, ty: &Type, scalars: &mut std::slice::Iter<Scalar>) -> Option<Constant> {
    let mut members = |types: &mut dyn Iterator<Item = &Type>| -> Option<Arc<[Constant]>> {
        types.map(|ty| constant(terms, ty, scalars)).collect()
    };
    match ty {
        Type::Struct { fields, .. } => members(&mut fields.iter()).map(Constant::Aggregate),
        Type::Vector(Lanes::Fixed(count), lane) => {
            members(&mut std::iter::repeat_n(&**lane, *count as usize)).map(Constant::Aggregate)
        }
        // The first lane, and one that stands for all others.
        Type::Vector(_, lane) => {
            let lanes = members(&mut [&**lane; 2].into_iter())?;
            (lanes[0] == lanes[1]).then(|| Constant::Splat(Arc::new(lanes[0].clone())))
        }
        _ => match *scalars.next()? {
            Scalar { poison: Term::TRUE, .. } => Some(Constant::Poison),
            Scalar { poison: Term::FALSE, bits } => {
                terms.as_bits(bits).cloned().map(Constant::Bits)
            }
            _ => None,
        },
    }
}
