//! Constant folding: the semantics executes the instruction, and its terms fold.

use std::sync::Arc;

use crate::analysis::{Graph, ValueId};
use crate::ir::{Constant, Lanes, Op, Span, Type};
use crate::semantics::{InputModel, LaneModel, Machine, Operation, Scalar};
use crate::term::{Term, Terms};

/// The most that a folded value or an operand may hold. Each scalar is worked out and may be
/// printed, however short the text of a splat, and `opt` has no time limit to stop that.
const MAX_SCALARS: u64 = 1024;

/// The constant that a pure instruction gives, if it is always the same one.
pub fn fold(graph: &Graph, id: ValueId) -> Option<Constant> {
    let value = &graph[id];
    if let Some(bits) = graph.number(id) {
        return Some(Constant::Splat(Arc::new(Constant::Bits(bits.clone()))));
    }
    // Without operands it is `vscale` or a step vector, which rules match as they are.
    let foldable = |&operand: &ValueId| graph[operand].constant().is_some_and(is_plain);
    if value.operands.is_empty() || !value.operands.iter().all(foldable) {
        return None;
    }
    // The result of an intrinsic is the only aggregate whose type is sure to have no name.
    let op = value.op()?;
    let aggregate = matches!(value.ty, Type::Struct { .. } | Type::Array(..));
    if aggregate && !matches!(op, Op::Intrinsic(_)) || matches!(value.ty.scalar(), Type::Ptr(_)) {
        return None;
    }
    let mut values = value.operands.iter().chain([&id]);
    if values.any(|&value| scalar_count(&graph[value].ty) > MAX_SCALARS) {
        return None;
    }

    let layout = graph.module.layout.clone();
    let mut machine =
        Machine::new(Terms::default(), layout, InputModel::DEFINED, LaneModel::Symbolic);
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
fn scalar_count(ty: &Type) -> u64 {
    match ty {
        Type::Int(width) => width.div_ceil(64).into(),
        Type::Vector(Lanes::Fixed(count), lane) => u64::from(*count) * scalar_count(lane),
        Type::Vector(_, lane) => scalar_count(lane),
        Type::Array(length, element) => length.saturating_mul(scalar_count(element).max(1)),
        Type::Struct { fields, .. } => fields.iter().map(scalar_count).fold(0, u64::saturating_add),
        _ => 1,
    }
}

fn is_plain(constant: &Constant) -> bool {
    match constant {
        Constant::Bits(_) | Constant::Zero | Constant::Undef | Constant::Poison => true,
        Constant::Splat(lane) => is_plain(lane),
        Constant::Aggregate(members) => members.iter().all(is_plain),
        Constant::Global(_) | Constant::Expression(_) | Constant::Other(_) => false,
    }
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
