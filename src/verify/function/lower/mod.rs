//! Rewrites a function in the instructions that the encoder knows. Its blocks stay as they are.

mod intrinsics;
mod jumps;
mod shared;
mod weakened;

use std::borrow::Cow;

pub(super) use shared::{COMPARED, PROBE, is_observed, is_unordered, shared_kind};
pub(super) use weakened::Weakened;

use super::edit::Editor;
use super::gate;
use crate::ir::{Attr, Callee, CastOp, Effect, Function, Instruction, Intrinsic, Op};
use crate::semantics::Definition;

/// What a volatile or atomic access is taken for.
#[derive(Clone, Copy)]
pub(super) enum Reading<'a> {
    /// It may do whatever an unknown callee may. That covers all that can happen, so it proves.
    Anything,
    /// There is one thread and no device. That is one thing that can happen, so it refutes.
    Alone,
    /// The same, but the world sees what this access has lost.
    Missing(&'a Weakened),
}

/// What this leaves as it is, the encoder refuses.
pub(super) fn lower<'a>(sides: [Definition<'a>; 2], reading: Reading) -> [Cow<'a, Function>; 2] {
    let shows_operands = shared::shows_operands(sides);
    let is_lowered = |it: &Instruction| {
        it.op.is_opaque("invoke")
            || it.op.is_opaque("indirectbr")
            || shared_kind(it).is_some()
            || intrinsics::is_lowered(it)
    };
    [0, 1].map(|index| {
        let side = sides[index];
        let is_needlessly_strict = side.function.attributes.function.has(Attr::StrictFp)
            && side.function.instructions.iter().all(ignores_float_environment);
        if !is_needlessly_strict && !side.function.instructions.iter().any(is_lowered) {
            return Cow::Borrowed(side.function);
        }
        let mut editor = Editor::new(jumps::with_numbered_blocks(side.function));
        let has_fixed_stack = intrinsics::has_fixed_stack(side.function);
        editor.expand(|editor, id| {
            let old = side.function.instruction(id);
            match (shared_kind(old), reading) {
                (Some(_), Reading::Anything) => shared::run_as_unknown(editor, id),
                (Some(_), _) => {
                    if let (0, Reading::Missing(weakened)) = (index, reading) {
                        weakened.mark(editor, id);
                    }
                    shared::run_alone(editor, side, id, shows_operands);
                }
                _ if old.op.is_opaque("indirectbr") => jumps::as_switch(editor, id),
                _ if old.op.is_opaque("invoke") => {
                    editor[id].op = as_call(side, old).unwrap_or(old.op.clone())
                }
                _ => intrinsics::lower(editor, id, has_fixed_stack),
            }
        });
        let mut function = editor.finish();
        if is_needlessly_strict {
            let calls = function.instructions.iter_mut().filter_map(|it| it.call.as_mut());
            for list in calls.map(|it| &mut it.attributes).chain([&mut function.attributes]) {
                list.function.0.retain(|it| it.kind != Attr::StrictFp);
            }
        }
        Cow::Owned(function)
    })
}

/// Whether the instruction neither rounds nor raises an exception of floats, nor calls what might.
fn ignores_float_environment(instruction: &Instruction) -> bool {
    use Intrinsic::{CopySign, FAbs, IsFpClass};
    let mut types = instruction.operands.iter().map(|it| &it.ty).chain([&instruction.ty]);
    match &instruction.op {
        Op::FNeg | Op::Cast(CastOp::Bitcast) | Op::Intrinsic(CopySign | FAbs | IsFpClass) => true,
        Op::Float(_) | Op::FCmp(_) | Op::Cast(_) | Op::Intrinsic(_) => {
            !types.any(|ty| ty.contains(&|it| it.float_kind().is_some()))
        }
        op => op.effect() != Effect::Anything,
    }
}

/// An `invoke` becomes a call that has successors.
fn as_call(side: Definition, invoke: &Instruction) -> Option<Op> {
    let call =
        invoke.call.as_ref().filter(|it| it.bundles.is_empty() && invoke.op.is_opaque("invoke"))?;
    match gate::callee(side.module, invoke) {
        _ if invoke.operands.len() > call.attributes.parameters.len() => {
            Some(Op::Call(Callee::Indirect))
        }
        name => name
            .filter(|it| !it.starts_with("llvm."))
            .map(|name| Op::Call(Callee::Named(name.clone()))),
    }
}
