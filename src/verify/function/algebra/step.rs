//! Whether the permissions of one expression let another take its place.

use rustc_hash::FxHashMap;

use super::expression::Expression;
use super::form::Algebra;
use super::rewritten::Rewritten;
use super::side::Number;
use super::{real, rounding, samples};
use crate::ir::{
    Attr, Constant, Flags, FloatKind, FloatOp, Function, InstId, Instruction, Intrinsic, Op,
    Operand, Type, ValueRef,
};
use crate::verify::function::edit::{Editor, plain};

/// How far the search for a source of undef goes.
const MAX_UNDEF_DEPTH: usize = 6;

/// The new expression, over values of the source.
pub struct Step {
    given: FxHashMap<Number, Operand>,
    computed: Vec<(Number, Instruction, Vec<Number>)>,
    root: Number,
}

/// False only if each read of the value gives the same.
fn may_be_undef(function: &Function, value: &ValueRef, undef_inputs: bool, depth: usize) -> bool {
    match value {
        ValueRef::Parameter(index) => {
            undef_inputs && !function.attributes.parameter(*index as usize).has(Attr::NoUndef)
        }
        ValueRef::Constant(constant) => !matches!(constant, Constant::Bits(_) | Constant::Zero),
        ValueRef::Instruction(id) => match function.instruction(*id) {
            Instruction { op: Op::Freeze, .. } => false,
            Instruction { op: Op::Call(_), call, .. } => {
                !call.as_ref().is_some_and(|it| it.attributes.result.has(Attr::NoUndef))
            }
            Instruction { op: Op::Load(_), .. } => function
                .instructions
                .iter()
                .any(|it| matches!(it.op, Op::Alloca { .. } | Op::Store(_))),
            Instruction { operands, .. } => {
                depth == MAX_UNDEF_DEPTH
                    || operands
                        .iter()
                        .any(|it| may_be_undef(function, &it.value, undef_inputs, depth + 1))
            }
        },
    }
}

fn float_kind(ty: &Type) -> Option<FloatKind> {
    if let &Type::Float(kind) = ty.scalar() { Some(kind) } else { None }
}

fn is_function(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Intrinsic(it) if !matches!(it, Intrinsic::Fma | Intrinsic::FMulAdd | Intrinsic::FAbs))
}

/// The type in which the new expression must compute: that of the old. But a function of floats that
/// were widened for it, and whose result is narrowed again, may be computed in their type.
fn precision(old: &Rewritten, new: &Rewritten) -> Option<FloatKind> {
    let (wide, result) = (&old.inexact().next()?.ty, &old.nodes[&old.root].operand.ty);
    let is_all_in = |side: &Rewritten, ty: &Type| side.inexact().all(|it| it.ty == *ty);
    let may_shrink = old.inexact().count() == 1
        && old.inexact().all(is_function)
        && old.leaves().all(|(_, leaf)| leaf.operand.ty == *result);
    let mut choices = [wide].into_iter().chain(may_shrink.then_some(result));
    float_kind(choices.find(|ty| is_all_in(old, wide) && is_all_in(new, ty))?)
}

/// The flags that the new instructions may have. Through sums and products alone, a NaN reaches the
/// root, and so the root's `nnan` speaks of them all; likewise its `nsz`.
fn lent_flags(sides: [&Rewritten; 2], common: Flags, of_root: Flags) -> Flags {
    let mut instructions = sides.iter().flat_map(|side| side.instructions());
    let is_polynomial =
        !instructions.any(|(_, it)| is_function(it) || it.op == Op::Float(FloatOp::FDiv));
    if is_polynomial { common | (of_root & (Flags::NNAN | Flags::NSZ)) } else { common }
}

impl Step {
    pub fn between<'a>(
        source: &Expression<'a>,
        target: &Expression<'a>,
        undef_inputs: bool,
    ) -> Option<Step> {
        let (old, new) = (Rewritten::of(source, target), Rewritten::of(target, source));
        let common = old.inexact().map(|it| it.flags).reduce(Flags::intersection)?;
        if !common.intersects(Flags::PERMISSIONS) {
            return None;
        }
        for (leaf, _) in new.leaves() {
            let value = &old.nodes.get(&leaf)?.operand.value;
            if new.reads_of(leaf)? > old.reads_of(leaf)?
                && may_be_undef(source.function, value, undef_inputs, 0)
            {
                return None;
            }
        }
        let (sides, of_root) = ([&old, &new], old.instruction(old.root)?.flags);
        let is_real = common.contains(Flags::REASSOC)
            || common.contains(Flags::AFN) && old.inexact().all(is_function);
        let algebra = Algebra { precision: precision(&old, &new)? };
        let is_permitted = |lane| {
            let is_equivalent = match is_real {
                true => real::permit(algebra, sides, lane),
                false => rounding::permit(common, sides, lane),
            };
            is_equivalent && samples::agree(sides, lane, common, of_root)
        };
        let lanes =
            sides.iter().flat_map(|side| side.nodes.values()).map(|node| match node.constant() {
                Some(Constant::Aggregate(lanes)) => lanes.len(),
                _ => 1,
            });
        (0..lanes.max()?)
            .all(is_permitted)
            .then(|| Step::of(&old, &new, lent_flags(sides, common, of_root)))
    }

    /// The new instructions get no flag but those `allowed`, and no attribute.
    fn of(old: &Rewritten, new: &Rewritten, allowed: Flags) -> Step {
        let mut step = Step { given: FxHashMap::default(), computed: Vec::new(), root: new.root };
        for (&number, node) in &new.nodes {
            match new.instruction(number) {
                Some(Instruction { op, ty, flags, span, .. }) => {
                    let copy = Instruction {
                        flags: *flags & allowed & Flags::FAST,
                        ..plain(op.clone(), ty.clone(), Vec::new(), *span)
                    };
                    step.computed.push((number, copy, node.arguments.clone()));
                }
                None => {
                    _ = step
                        .given
                        .insert(number, old.nodes.get(&number).unwrap_or(node).operand.clone())
                }
            }
        }
        step
    }

    /// Puts the new instructions before the old root, and gives the new one.
    pub fn build(&self, editor: &mut Editor, old_root: InstId) -> ValueRef {
        let (mut values, span) = (self.given.clone(), editor[old_root].span);
        for (number, instruction, arguments) in &self.computed {
            let operands = arguments.iter().map(|it| values[it].clone()).collect();
            let value = editor.prepend(Instruction { operands, span, ..instruction.clone() });
            values.insert(*number, value);
        }
        values[&self.root].value.clone()
    }
}
