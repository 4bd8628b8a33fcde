//! Follows the calls that one side makes and the other has inlined, by inlining them too.
//!
//! A body in the place of a call makes fewer promises than the call. That refines the source, so a proof
//! for the new source is one for the old. A refutation, and any change to the target, needs more: that
//! no promise is lost.

mod callee;
mod splice;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gate;
use crate::ir::{Function, InstId, Instruction, Operand, ValueRef};
use crate::semantics::{Definition, Side};

const MAX_CALLS: usize = 100;
const MAX_INSTRUCTIONS: usize = 50_000;

/// One side with some of its calls inlined.
pub(super) struct Followed<'a> {
    pub function: Cow<'a, Function>,
    pub callees: Vec<&'a Function>,
    /// The first callee of which a promise is lost.
    pub inexact: Option<&'a Function>,
}

/// Whether a `noundef` of a call becomes an assumption, which makes a slot escape, or is lost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NoUndef {
    Lost,
    Assumed,
}

/// Absent if there is nothing to follow.
pub(super) fn follow<'a>(
    sides: [Definition<'a>; 2],
    noundef: NoUndef,
) -> Option<[Followed<'a>; 2]> {
    let source = follow_side(sides[0], sides[1], Side::Source, noundef);
    let other = Definition { function: &source.function, ..sides[0] };
    let target = follow_side(sides[1], other, Side::Target, NoUndef::Assumed);
    Some([source, target]).filter(|both| both.iter().any(|it| !it.callees.is_empty()))
}

fn calls<'f>(
    Definition { module, function }: Definition<'f>,
) -> FxHashMap<&'f Arc<str>, Vec<InstId>> {
    let mut calls = FxHashMap::<_, Vec<_>>::default();
    for &id in function.blocks.iter().flat_map(|block| &block.instructions) {
        if let Some(name) = gate::callee(module, function.instruction(id)) {
            calls.entry(name).or_default().push(id);
        }
    }
    calls
}

/// How much two calls of one callee look like the same call.
fn likeness(a: &Instruction, b: &Instruction) -> usize {
    let is_alike = |(a, b): &(&Operand, &Operand)| match (&a.value, &b.value) {
        (ValueRef::Instruction(_), ValueRef::Instruction(_)) => true,
        (a, b) => a == b,
    };
    2 * a.operands.iter().zip(&b.operands).filter(is_alike).count() + usize::from(a.name == b.name)
}

fn follow_side<'a>(
    own: Definition<'a>,
    other: Definition,
    side: Side,
    noundef: NoUndef,
) -> Followed<'a> {
    let mut followed =
        Followed { function: Cow::Borrowed(own.function), callees: Vec::new(), inexact: None };
    let kept = calls(other);
    while followed.callees.len() < MAX_CALLS
        && followed.function.instructions.len() < MAX_INSTRUCTIONS
    {
        let caller: &Function = &followed.function;
        let surplus =
            calls(Definition { function: caller, ..own }).into_iter().filter_map(|(name, ids)| {
                let twins = kept.get(name).map_or(&[][..], |it| it);
                let callee = own.module.functions.get(name).filter(|_| ids.len() > twins.len())?;
                let ids = ids.into_iter().filter(|&id| {
                    let call = caller.instruction(id);
                    callee::can_inline(own.module, (caller, call), callee)
                        && (side == Side::Source
                            || callee.is_exact_definition()
                                && callee::loses_nothing(call, callee, noundef))
                });
                let id = ids.min_by_key(|&id| {
                    twins
                        .iter()
                        .map(|&it| likeness(caller.instruction(id), other.function.instruction(it)))
                        .max()
                })?;
                Some((id, callee))
            });
        let Some((id, callee)) = surplus.min_by_key(|&(id, _)| id) else { break };
        if !callee::loses_nothing(caller.instruction(id), callee, noundef) {
            followed.inexact.get_or_insert(callee);
        }
        if side == Side::Source {
            callee::withdraw_progress(followed.function.to_mut(), callee);
        }
        splice::inline(followed.function.to_mut(), id, callee, noundef);
        followed.callees.push(callee);
    }
    followed
}
