//! Rewrites a function in the instructions that the encoder knows. Its blocks stay as they are.
//!
//! An `invoke` becomes a call that has successors. A volatile or atomic access has no one meaning
//! that could both prove and refute, so it has two readings.

use std::borrow::Cow;

use super::edit::{Editor, plain};
use super::gate;
use crate::ir::{
    Access, Attr, Bits, CallSite, Callee, Constant, Function, InstId, Instruction, IntPredicate,
    Intrinsic, Op, Operand, Type, Update, ValueRef,
};
use crate::semantics::Definition;

/// The opcode of what the world sees of a volatile access begins with this.
pub(super) const VOLATILE: &str = "volatile ";
/// The opcode of a step at which no counterexample may have an undef or poison operand.
pub(super) const COMPARED: &str = "what `cmpxchg` makes of undef or poison";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// It may do whatever an unknown callee may. That covers all that can happen, so it proves.
    Anything,
    /// There is one thread and no device. That is one thing that can happen, so it refutes.
    Alone,
}

fn is_volatile_copy(instruction: &Instruction) -> bool {
    use Intrinsic::{Memcpy, Memmove, Memset};
    let flag = instruction.operands.last().map(|it| &it.value);
    matches!(instruction.op, Op::Intrinsic(Memcpy | Memmove | Memset))
        && matches!(flag, Some(ValueRef::Constant(Constant::Bits(bit))) if !bit.is_zero())
}

fn access(instruction: &Instruction) -> Option<Access> {
    match instruction.op {
        Op::Load(access) | Op::Store(access) | Op::Update(_, access) => Some(access),
        _ => None,
    }
}

/// What an instruction is called, if other threads or a device may take part in it.
pub(super) fn shared_kind(instruction: &Instruction) -> Option<String> {
    let name = instruction.op.row().name;
    match access(instruction) {
        Some(Access { volatile: true, .. }) => Some(format!("a volatile `{name}`")),
        Some(_) if matches!(instruction.op, Op::Update(..)) => Some(format!("`{name}`")),
        Some(Access { atomic: true, .. }) => Some(format!("an atomic `{name}`")),
        _ if is_volatile_copy(instruction) => Some(format!("a volatile `llvm.{name}`")),
        _ => instruction.op.is_opaque("fence").then(|| "a `fence`".into()),
    }
}

/// What `lower` leaves as it is, the encoder refuses.
pub(super) fn lower<'a>(sides: [Definition<'a>; 2], reading: Reading) -> [Cow<'a, Function>; 2] {
    let all = || sides.iter().flat_map(|side| &side.function.instructions);
    // A pass may move a volatile access to another `alloca`, and give it another type.
    let may_be_rewritten = |it: &Instruction| match it.op {
        Op::Store(Access { volatile: true, .. }) => !matches!(it.operands[0].ty, Type::Int(_)),
        ref op => matches!(op, Op::Alloca { .. }),
    };
    let shows_operands = !all().any(may_be_rewritten);
    let is_lowered = |it: &Instruction| it.op.is_opaque("invoke") || shared_kind(it).is_some();
    sides.map(|side| {
        if !side.function.instructions.iter().any(is_lowered) {
            return Cow::Borrowed(side.function);
        }
        let mut editor = Editor::new(side.function.clone());
        editor.expand(|editor, id| {
            let old = side.function.instruction(id);
            match (shared_kind(old), reading) {
                (None, _) => editor[id].op = as_call(side, old).unwrap_or_else(|| old.op.clone()),
                (Some(_), Reading::Anything) => editor[id] = as_unknown(old),
                (Some(_), Reading::Alone) => run_alone(editor, side, id, shows_operands),
            }
        });
        Cow::Owned(editor.finish())
    })
}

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

/// Assembly is a callee that needs no declaration, and that does not unwind.
fn as_unknown(old: &Instruction) -> Instruction {
    let text = format!("asm sideeffect \"{:?} {:x}\"", old.op, old.fingerprint);
    let call = old.call.clone().or_else(|| Some(Box::<CallSite>::default()));
    Instruction { op: Op::Call(Callee::Assembly(text.into())), call, ..old.clone() }
}

fn run_alone(editor: &mut Editor, side: Definition, id: InstId, shows_operands: bool) {
    let old = side.function.instruction(id);
    // Such a function has undefined behaviour where it synchronises.
    if side.function.attributes.function.has(Attr::NoSync) && access(old).is_none_or(|it| it.atomic)
    {
        return;
    }
    let Some(manner) = access(old) else {
        if old.op.is_opaque("fence") {
            editor.remove();
        }
        return;
    };
    let ordinary = Access { volatile: false, atomic: false, ..manner };
    let ty = match old.op {
        Op::Load(_) => {
            editor[id].op = Op::Load(ordinary);
            &old.ty
        }
        Op::Store(_) => {
            editor[id].op = Op::Store(ordinary);
            &old.operands[0].ty
        }
        // A back end may make a loop of several volatile accesses of it.
        Op::Update(update, _) if !manner.volatile => {
            let ty = &old.operands[1].ty;
            let align = manner.align.or(side.module.layout.store_size(ty));
            read_and_write(editor, id, update, Access { align, ..ordinary });
            ty
        }
        _ => return,
    };
    if manner.volatile {
        let bytes = side.module.layout.store_size(ty).unwrap_or_default();
        let opcode = format!("{VOLATILE}{} of size {bytes}", old.op.row().name);
        let operands = if shows_operands { old.operands.clone() } else { Vec::new() };
        editor.prepend(plain(Op::Opaque(opcode.into()), Type::Void, operands, old.span));
    }
}

/// An `atomicrmw` or a `cmpxchg` as a load and a store.
fn read_and_write(editor: &mut Editor, id: InstId, update: Update, manner: Access) {
    if matches!(update, Update::WeakCompare | Update::Other) {
        return;
    }
    let Instruction { operands, span, ty: result, .. } = editor[id].clone();
    let (pointer, given, ty) = (operands[0].clone(), operands[1].clone(), operands[1].ty.clone());
    let mut step = |op, ty: &Type, operands: &[&Operand]| {
        let operands = operands.iter().map(|&it| it.clone()).collect();
        editor.prepend(plain(op, ty.clone(), operands, span))
    };
    let constant =
        |ty: &Type, it| Operand { ty: ty.clone(), value: ValueRef::Constant(it), ..given.clone() };
    let found = step(Op::Load(manner), &ty, &[&pointer]);
    let truth = constant(&Type::BOOL, Constant::Bits(Bits::from_bool(true)));
    let mut last = (Op::Select, vec![truth, found.clone(), found.clone()]);
    let new = match update {
        Update::Int(op) => step(Op::Int(op), &ty, &[&found, &given]),
        Update::Extreme(intrinsic) => step(Op::Intrinsic(intrinsic), &ty, &[&found, &given]),
        Update::Compare => {
            let is_equal = step(Op::ICmp(IntPredicate::Eq), &Type::BOOL, &[&found, &given]);
            // The Language Reference leaves this case open. A loop of `cmpxchg` that replaces an
            // `atomicrmw` is right only if the flag is defined.
            step(Op::Opaque(COMPARED.into()), &Type::Void, &[&is_equal]);
            let is_equal = step(Op::Freeze, &Type::BOOL, &[&is_equal]);
            let first = step(
                Op::InsertValue([0].into()),
                &result,
                &[&constant(&result, Constant::Poison), &found],
            );
            last = (Op::InsertValue([1].into()), vec![first, is_equal.clone()]);
            step(Op::Select, &ty, &[&is_equal, &operands[2], &found])
        }
        _ => given.clone(),
    };
    step(Op::Store(manner), &Type::Void, &[&new, &pointer]);
    (editor[id].op, editor[id].operands) = last;
}
