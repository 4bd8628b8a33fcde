//! What can be told of an instruction by looking at it.

use std::sync::Arc;

use super::access::{accessed_type, speaks_of_pointee};
use crate::ir::{
    Attachment, Attr, Attribute, Attributes, Callee, CastOp, Constant, Effects, Flags, Function,
    Holder, Instruction, Intrinsic, Lanes, Module, Op, Place, Role, Traps, Type, ValueRef,
};
use crate::semantics::Definition;
use crate::verify::function::gate;

/// How an instruction is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A phi or an `alloca` that has its value already.
    Nothing,
    Pure,
    Assumption,
    /// It is neither volatile nor atomic, and has a fixed size.
    Load,
    Store,
    /// Such an access, or a lifetime marker, of a private slot.
    Private,
    /// A call that does nothing but give a result.
    Question,
    Event,
    Branch,
    Unreachable,
}

/// With `keeps_order`, every access is an event.
pub(super) fn kind(module: &Module, instruction: &Instruction, keeps_order: bool) -> Kind {
    let is_plain = || {
        let ty = accessed_type(instruction);
        !keeps_order
            && is_quiet(instruction)
            && has_fixed_size(ty)
            && module.layout.store_size(ty) > Some(0)
    };
    let is_repeatable = || {
        !instruction.flags.intersects(Flags::NSZ | Flags::PERMISSIONS)
            && !gate::may_be_convergent(module, instruction)
            && !result_attributes(module, instruction).iter().any(|it| it.has(Attr::NoAlias))
    };
    match instruction.op {
        Op::Phi => Kind::Nothing,
        Op::Br | Op::Switch => Kind::Branch,
        Op::Unreachable => Kind::Unreachable,
        Op::Load(_) if is_plain() => Kind::Load,
        Op::Store(_) if is_plain() => Kind::Store,
        Op::Intrinsic(Intrinsic::Assume) if is_quiet(instruction) && !has_notes(instruction) => {
            Kind::Assumption
        }
        Op::Call(_) if is_removable(module, instruction) && is_repeatable() => Kind::Question,
        _ if is_pure(instruction) && !speaks_of_memory(instruction) => Kind::Pure,
        _ => Kind::Event,
    }
}

/// Whether the instruction only computes a value from its operands. It may have undefined behaviour.
pub fn is_pure(instruction: &Instruction) -> bool {
    instruction.op.is_pure() && is_quiet(instruction)
}

/// Whether it is not volatile or atomic, and has no bundles.
pub(super) fn is_quiet(instruction: &Instruction) -> bool {
    let is_volatile = match (&instruction.op, instruction.operands.last()) {
        (Op::Load(access) | Op::Store(access), _) => !access.is_plain(),
        (_, Some(flag)) if length_operand(instruction).is_some() => {
            !matches!(&flag.value, ValueRef::Constant(Constant::Bits(bit)) if bit.is_zero())
        }
        _ => false,
    };
    !is_volatile && instruction.call.as_ref().is_none_or(|call| call.bundles.is_empty())
}

/// The position of the number of bytes that an intrinsic accesses.
pub(super) fn length_operand(instruction: &Instruction) -> Option<usize> {
    use Intrinsic::{Memcpy, Memmove, Memset};
    matches!(instruction.op, Op::Intrinsic(Memcpy | Memmove | Memset)).then_some(2)
}

pub(super) fn holds_pointer(ty: &Type) -> bool {
    ty.contains(&|ty| matches!(ty, Type::Ptr(_)))
}

pub(super) fn has_fixed_size(ty: &Type) -> bool {
    !ty.contains(&|ty| matches!(ty.lanes(), Some(Lanes::Scalable(_))))
}

/// A name that is more than a number, which passes keep.
pub(super) fn given_name(instruction: &Instruction) -> Option<&Arc<str>> {
    instruction.name.as_ref().filter(|name| name.parse::<u32>().is_err())
}

/// Whether it promises what holds only until a block is freed.
fn speaks_of_memory(instruction: &Instruction) -> bool {
    let mut lists = instruction.call.iter().flat_map(|call| call.attributes.lists());
    lists.any(|(_, list)| list.has_any(&[Attr::Dereferenceable, Attr::DereferenceableOrNull]))
        || instruction.metadata.iter().any(speaks_of_pointee)
}

/// Whether it has attributes or metadata that bear on what it does.
pub(super) fn has_notes(instruction: &Instruction) -> bool {
    let mut lists = instruction.call.iter().flat_map(|call| call.attributes.lists());
    let is_idle = |holder, it: &Attribute| {
        holder == Holder::Function && matches!(it.kind, Attr::Tail | Attr::NoUnwind)
    };
    lists.any(|(holder, list)| !list.0.iter().all(|it| is_idle(holder, it)))
        || !instruction.metadata.iter().all(Attachment::is_inert)
}

/// Whether a pure instruction can have undefined behaviour.
pub(super) fn may_trap(instruction: &Instruction) -> bool {
    match instruction.op.behaviour().traps {
        Traps::Never => {}
        Traps::ByDivisor => {
            let divisor = &instruction.operands[1].value;
            return !matches!(divisor, ValueRef::Constant(Constant::Bits(bits)) if !bits.is_zero() && !bits.is_ones());
        }
        Traps::Sometimes => return true,
    }
    !has_harmless_notes(instruction, Attr::only_makes_poison)
}

/// Whether it is a lifetime marker whose attributes hold of any slot.
pub(super) fn is_plain_marker(instruction: &Instruction) -> bool {
    use Attr::{Captures, NoCapture, NoUndef, NonNull};
    matches!(instruction.op, Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
        && is_quiet(instruction)
        && has_harmless_notes(instruction, |it| {
            matches!(it, Captures | NoCapture | NoUndef | NonNull)
        })
        && instruction.call.iter().all(|it| {
            Effects::allowed_by(&it.attributes.function)
                .is_ok_and(|it| it.contains(Effects::ARGUMENTS))
        })
}

/// `is_harmless` says that of an attribute of a value.
fn has_harmless_notes(instruction: &Instruction, is_harmless: fn(Attr) -> bool) -> bool {
    let mut lists = instruction.call.iter().flat_map(|call| call.attributes.lists());
    let has_harmless_attributes = lists.all(|(holder, list)| {
        list.roles(holder.on_call()).all(|(attribute, role)| match (role, holder) {
            (Role::Inert, _) => true,
            // A pure instruction has no effect to promise away, except that it returns.
            (Role::Checked, Holder::Function) => {
                let forbidden = forbidden_by(attribute);
                attribute.kind == Attr::Tail
                    || !forbidden.is_empty() && !forbidden.contains(Effects::RETURN)
            }
            (Role::Checked, _) => is_harmless(attribute.kind),
            _ => false,
        })
    });
    let has_harmless_metadata = (instruction.metadata.iter())
        .all(|it| it.is_inert() || it.kind.as_attribute().is_some_and(is_harmless));
    has_harmless_attributes && has_harmless_metadata
}

/// The effects that an attribute of a function rules out. All, if it cannot be read.
pub(super) fn forbidden_by(attribute: &Attribute) -> Effects {
    !Effects::allowed_by(&Attributes(vec![attribute.clone()])).unwrap_or(Effects::empty())
}

/// Of a non-integral pointer, "two identical casts of the same operand may or may not return the same
/// value" (LangRef, "Non-Integral Pointer Type"), so they are not pure.
pub(super) fn has_unstable_cast(Definition { module, function }: Definition) -> bool {
    use CastOp::{IntToPtr, PtrToAddr, PtrToInt};
    let is_unstable =
        |ty: &Type| matches!(ty.scalar(), Type::Ptr(it) if module.layout.is_non_integral(*it));
    function.instructions.iter().any(|it| {
        matches!(
            it.op,
            Op::Cast(PtrToInt | PtrToAddr | IntToPtr) | Op::Intrinsic(Intrinsic::PtrMask)
        ) && (is_unstable(&it.ty) || it.operands.iter().any(|operand| is_unstable(&operand.ty)))
    })
}

/// A declaration says nothing of a call that has another type.
pub(super) fn result_attributes<'a>(
    module: &'a Module,
    call: &'a Instruction,
) -> Vec<&'a Attributes> {
    let declared = gate::callee(module, call).and_then(|name| module.functions.get(name));
    let count = if declared.is_some_and(|it| it.result == call.ty) { 2 } else { 1 };
    gate::signatures(module, call).take(count).map(|it| &it.result).collect()
}

/// What an event may do.
pub(super) fn effects(module: &Module, event: &Instruction) -> Effects {
    let is_call = matches!(event.op, Op::Call(_) | Op::Opaque(_)) && is_quiet(event);
    let is_understood = |list: &Attributes| {
        !list.roles(Place::Call).any(|it| matches!(it.1, Role::Unknown | Role::Unmodelled))
    };
    let lists = gate::signatures(module, event).map(|it| &it.function);
    let allowed =
        lists.clone().fold(Effects::all(), |all, it| all & Effects::allowed_by(it).unwrap_or(all));
    // An intrinsic that is there for its effect may do what no attribute tells: `llvm.stackrestore`
    // frees, and after `llvm.experimental.noalias.scope.decl` the same metadata is a new scope.
    let is_special = gate::callee(module, event).is_some_and(|name| name.starts_with("llvm."))
        && (event.ty == Type::Void || allowed.intersects(Effects::WRITE));
    if is_call && !is_special && lists.clone().all(is_understood) {
        allowed
    } else {
        Effects::all()
    }
}

/// Whether the target may lack this event of the source.
pub(super) fn is_removable(module: &Module, event: &Instruction) -> bool {
    match &event.op {
        Op::Load(_) => is_quiet(event),
        Op::Alloca { .. } | Op::Intrinsic(Intrinsic::Assume) => true,
        Op::Call(Callee::Named(_)) => effects(module, event).only_give_a_result(),
        _ => is_pure(event),
    }
}

/// The `call` that an `invoke` is if its callee does not unwind.
pub(super) fn as_call(module: &Module, invoke: &Instruction) -> Option<Instruction> {
    let name = gate::callee(module, invoke).filter(|_| invoke.op.is_opaque("invoke"))?;
    let op = Op::Call(Callee::Named(name.clone()));
    gate::has_attribute(module, invoke, Attr::NoUnwind).then(|| Instruction {
        op,
        blocks: Vec::new(),
        fingerprint: 0,
        ..invoke.clone()
    })
}

/// Whether undef or poison in this operand of an event is undefined behaviour.
pub(super) fn must_be_defined(function: &Function, event: &Instruction, index: usize) -> bool {
    match event.op {
        Op::Load(_) => index == 0,
        Op::Store(_) => index == 1,
        Op::Ret => function.attributes.result.has(Attr::NoUndef),
        _ => {
            let attributes =
                event.call.as_ref().and_then(|call| call.attributes.parameters.get(index));
            attributes.is_some_and(|attributes| attributes.has(Attr::NoUndef))
        }
    }
}
