//! What can be told of instructions and blocks by looking at them.

use std::sync::Arc;

use crate::ir::{
    Attachment, Attr, Attribute, AttributeArgument, Attributes, Callee, CastOp, Constant, Contents,
    DataLayout, Effects, Flags, Function, Holder, Instruction, Intrinsic, Lanes, Metadata, Module,
    Op, Place, Role, Traps, Type, TypeTag, ValueRef,
};
use crate::semantics::Definition;
use crate::verify::function::gate;

/// What a function promises not to do, it promises of its calls too.
const INHERITED: Effects = Effects::SYNCHRONISE.union(Effects::UNWIND).union(Effects::DIVERGE);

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

/// Whether the metadata of an access depends on its place among the others, or on its operands' names.
pub(super) fn is_tied_to_its_place(instruction: &Instruction) -> bool {
    use Metadata::*;
    let mut promises = instruction.metadata.iter().filter(|it| is_promise_about_access(it));
    matches!(instruction.op, Op::Load(_) | Op::Store(_))
        && promises.any(|it| {
            !matches!(it.kind, AccessGroup | AliasScope | InvariantLoad | NoAlias | ParallelLoopAccess | Tbaa)
                && !speaks_of_pointee(it)
        })
}

/// With `keeps_order`, every access is an event.
pub(super) fn kind(module: &Module, instruction: &Instruction, keeps_order: bool) -> Kind {
    let is_plain = || {
        let ty = accessed_type(instruction);
        !keeps_order && is_quiet(instruction) && has_fixed_size(ty) && module.layout.store_size(ty) > Some(0)
    };
    let is_repeatable = || {
        !instruction.flags.intersects(Flags::NSZ | Flags::PERMISSIONS)
            && !is_convergent(module, instruction)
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
        (Op::Load(access) | Op::Store(access), _) => access.volatile || access.atomic,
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

pub(super) fn accessed_type(access: &Instruction) -> &Type {
    if let Op::Store(_) = access.op { &access.operands[0].ty } else { &access.ty }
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

fn speaks_of_pointee(attachment: &Attachment) -> bool {
    use Metadata::{Dereferenceable, DereferenceableOrNull, NoFree};
    matches!(attachment.kind, Dereferenceable | DereferenceableOrNull | NoFree)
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

/// Of an instruction that is not pure, only what its metadata says of its result counts.
pub(super) fn have_same_notes(a: &Instruction, b: &Instruction) -> bool {
    let checked = |it: &Instruction| {
        let own = it.metadata.iter().filter(|it| it.kind.role() == Role::Checked);
        Vec::from_iter(own.map(|it| (it.kind, it.fingerprint)))
    };
    match a.op.is_pure() {
        true => notes_cover(Some(a), Some(b)) && notes_cover(Some(b), Some(a)),
        false => checked(a) == checked(b),
    }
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
        && has_harmless_notes(instruction, |it| matches!(it, Captures | NoCapture | NoUndef | NonNull))
        && instruction.call.iter().all(|it| {
            Effects::allowed_by(&it.attributes.function).is_ok_and(|it| it.contains(Effects::ARGUMENTS))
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
fn forbidden_by(attribute: &Attribute) -> Effects {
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

/// The attributes of a call, and those of the declaration of its callee.
fn signatures<'a>(
    module: &'a Module,
    call: &'a Instruction,
) -> impl Iterator<Item = &'a crate::ir::SignatureAttributes> + Clone {
    let declared = gate::callee(module, call).and_then(|name| module.functions.get(name));
    call.call.iter().map(|site| &site.attributes).chain(declared.map(|it| &it.attributes))
}

pub(super) fn has_attribute(module: &Module, call: &Instruction, kind: Attr) -> bool {
    signatures(module, call).any(|it| it.function.has(kind))
}

/// A declaration says nothing of a call that has another type.
pub(super) fn result_attributes<'a>(module: &'a Module, call: &'a Instruction) -> Vec<&'a Attributes> {
    let declared = gate::callee(module, call).and_then(|name| module.functions.get(name));
    let count = if declared.is_some_and(|it| it.result == call.ty) { 2 } else { 1 };
    signatures(module, call).take(count).map(|it| &it.result).collect()
}

pub(super) fn is_convergent(module: &Module, call: &Instruction) -> bool {
    gate::may_be_convergent(module, call)
}

/// What an event may do.
pub(super) fn effects(module: &Module, event: &Instruction) -> Effects {
    let is_call = matches!(event.op, Op::Call(_) | Op::Opaque(_)) && is_quiet(event);
    let is_understood = |list: &Attributes| {
        !list.roles(Place::Call).any(|it| matches!(it.1, Role::Unknown | Role::Unmodelled))
    };
    let lists = signatures(module, event).map(|it| &it.function);
    match is_call && lists.clone().all(is_understood) {
        true => lists.fold(Effects::all(), |all, it| all & Effects::allowed_by(it).unwrap_or(all)),
        false => Effects::all(),
    }
}

/// Whether the target may lack this event of the source.
pub(super) fn is_removable(module: &Module, event: &Instruction) -> bool {
    match &event.op {
        Op::Load(_) => is_quiet(event),
        Op::Alloca { .. } | Op::Intrinsic(Intrinsic::Assume) => true,
        // An intrinsic without a result, such as `llvm.sideeffect`, is there for what it marks.
        Op::Call(Callee::Named(name)) if event.ty == Type::Void && name.starts_with("llvm.") => false,
        Op::Call(Callee::Named(_)) => effects(module, event).only_give_a_result(),
        _ => is_pure(event),
    }
}

/// The `call` that an `invoke` is if its callee does not unwind.
pub(super) fn as_call(module: &Module, invoke: &Instruction) -> Option<Instruction> {
    let is_invoke = matches!(&invoke.op, Op::Opaque(opcode) if &**opcode == "invoke");
    let name = gate::callee(module, invoke).filter(|_| is_invoke)?;
    let op = Op::Call(Callee::Named(name.clone()));
    has_attribute(module, invoke, Attr::NoUnwind)
        .then(|| Instruction { op, blocks: Vec::new(), fingerprint: 0, ..invoke.clone() })
}

/// Whether the successors of two events may correspond by their positions.
pub(super) fn leads_alike(functions: [&Function; 2], [old, new]: [&Instruction; 2]) -> bool {
    let names = |side: usize, it: &Instruction| {
        Vec::from_iter(it.blocks.iter().map(|&block| functions[side].block(block).name.clone()))
    };
    // A `blockaddress` names the block that it leads to.
    let is_indirect = matches!(&old.op, Op::Opaque(opcode) if &**opcode == "indirectbr");
    old.op != new.op
        || old.blocks.len() == new.blocks.len() && (!is_indirect || names(0, old) == names(1, new))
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

/// Whether the target's own attributes promise no more than the source's, and mean the same.
/// What it says of the bits of its result is checked at each `ret`.
pub(super) fn signature_covers(source: &Function, target: &Function) -> bool {
    let mut changes = source.attributes.changes_to(&target.attributes, Holder::on_definition);
    // The gate has checked `convergent`, which bears on the callers alone.
    changes.all(|(holder, change)| {
        let kind = change.attribute.kind;
        kind == Attr::Convergent || holder == Holder::Result && kind.is_about_bits()
    })
}

/// Whether the attributes and metadata of the new instruction are among the old one's.
pub(super) fn notes_cover(old: Option<&Instruction>, new: Option<&Instruction>) -> bool {
    let [before, after] = [old, new].map(|it| it.map_or(&[][..], |it| &it.metadata));
    let is_among = |all: &[Attachment], one| all.iter().any(|it| it.is_like(one));
    let plain = crate::ir::CallSite::default();
    let [given, wanted] = [old, new].map(|it| it.and_then(|it| it.call.as_deref()).unwrap_or(&plain));
    after.iter().all(|it| it.is_inert() || is_among(before, it))
        && before.iter().all(|it| it.kind.role().may_be_dropped() || is_among(after, it))
        && given.bundles == wanted.bundles
        && given.attributes.changes_to(&wanted.attributes, Holder::on_call).next().is_none()
}

pub(super) fn is_same_call(a: &Instruction, b: &Instruction) -> bool {
    (&a.op, a.flags, &a.ty) == (&b.op, b.flags, &b.ty)
        && notes_cover(Some(a), Some(b))
        && notes_cover(Some(b), Some(a))
}

/// What is promised of a load's result alone is checked on that result.
pub(super) fn is_promise_about_access(attachment: &Attachment) -> bool {
    !matches!(attachment.kind.role(), Role::Inert | Role::Checked) || speaks_of_pointee(attachment)
}

pub(super) fn type_tag(access: &Instruction) -> Option<&TypeTag> {
    access.metadata.iter().find_map(|it| match &it.contents {
        Contents::Type(tag) => Some(tag),
        _ => None,
    })
}

pub(super) fn have_unrelated_types(a: &Instruction, b: &Instruction) -> bool {
    type_tag(a).zip(type_tag(b)).is_some_and(|(a, b)| !a.may_alias(b))
}

/// The fingerprint of its `!tbaa`, if it has one. Absent if it promises more than a type.
pub(super) fn plain_type_tag(access: &Instruction) -> Option<Option<u64>> {
    let mut promises = access.metadata.iter().filter(|it| is_promise_about_access(it));
    match (promises.next(), promises.next()) {
        (None, _) => Some(None),
        (Some(Attachment { contents: Contents::Type(tag), fingerprint, .. }), None) => {
            (!tag.is_constant).then_some(Some(*fingerprint))
        }
        _ => None,
    }
}

pub(super) fn alignment(access: &Instruction, layout: &DataLayout) -> Option<u64> {
    let (Op::Load(manner) | Op::Store(manner)) = access.op else { return None };
    manner.align.or(layout.abi_alignment(accessed_type(access)))
}

/// Whether a plain access is defined if another to the same place, of the same type, has been.
pub(super) fn access_covers(made: &Instruction, access: &Instruction, layout: &DataLayout) -> bool {
    let is_kept = |wanted: &Attachment| match &wanted.contents {
        Contents::Type(tag) if type_tag(made).is_some_and(|own| own.is_within(tag)) => true,
        _ => made.metadata.iter().any(|it| it.is_like(wanted)),
    };
    let is_dropped = |it: &Attachment| {
        !it.kind.role().may_be_dropped() && !access.metadata.iter().any(|own| own.is_like(it))
    };
    alignment(made, layout) >= alignment(access, layout)
        && access.metadata.iter().filter(|it| is_promise_about_access(it)).all(is_kept)
        && !made.metadata.iter().any(is_dropped)
}

fn has_same_types(old: &Instruction, new: &Instruction) -> bool {
    old.ty == new.ty
        && old.operands.iter().map(|it| &it.ty).eq(new.operands.iter().map(|it| &it.ty))
}

/// The call without the promises that follow from elsewhere: from the source's own attributes, or
/// from a goal about the argument's value.
fn without_derivable(
    source: &Function,
    old: &Instruction,
    new: &Instruction,
) -> Option<Instruction> {
    let (given, mut call) = (
        &old.call.as_ref()?.attributes,
        new.call.clone().filter(|it| old.call.as_ref() != Some(it))?,
    );
    let mut implied = source.attributes.function.clone();
    // An `invoke` catches what the function itself does not let out.
    implied.0.retain(|it| {
        let forbidden = forbidden_by(it);
        !forbidden.is_empty() && INHERITED.contains(forbidden) && !matches!(old.op, Op::Opaque(_))
    });
    if matches!(&old.op, Op::Call(asm @ Callee::Assembly(_)) if !asm.is_assembly_with("unwind")) {
        implied.0.push(Attribute::new(Attr::NoUnwind, AttributeArgument::None));
    }
    call.attributes.function.0.retain(|it| !implied.0.contains(it));
    for (index, list) in call.attributes.parameters.iter_mut().enumerate() {
        let checked: Vec<Attribute> =
            gained_of_bits(given.parameter(index), list).cloned().collect();
        list.0.retain(|it| !checked.contains(it));
    }
    Some(Instruction { call: Some(call), ..new.clone() })
}

/// What only the target's call promises of an argument, and a query can check.
fn gained_of_bits<'a>(
    given: &'a Attributes,
    wanted: &'a Attributes,
) -> impl Iterator<Item = &'a Attribute> {
    let changes = given.changes_to(wanted, Place::Argument);
    let checked =
        changes.filter(|it| it.role == Role::Checked && it.attribute.kind.is_about_bits());
    checked.map(|change| change.attribute)
}

/// The attributes of an argument in both calls, if the target's promise more of its value. Those
/// of the callee's declaration are among them, since they may make poison of what must be defined.
pub(super) fn new_promises(
    [source, target]: [Definition; 2],
    [old, new]: [&Instruction; 2],
    index: usize,
) -> Option<[Attributes; 2]> {
    if old.op == Op::Ret {
        let [given, wanted] = [source, target].map(|it| &it.function.attributes.result);
        given.changes_to(wanted, Place::Result).next()?;
        return Some([given.clone(), wanted.clone()]);
    }
    let module = source.module;
    let [given, wanted] = [old, new].map(|it| it.call.as_ref()?.attributes.parameters.get(index));
    let (given, wanted) = (given?, wanted?);
    gained_of_bits(given, wanted).next()?;
    let callee = gate::callee(module, old).and_then(|name| module.functions.get(name));
    let declared = callee.iter().flat_map(|it| &it.attributes.parameter(index).0);
    let declared = declared.filter(|it| it.kind.is_about_bits());
    Some(
        [given, wanted]
            .map(|it| Attributes(it.0.iter().chain(declared.clone()).cloned().collect())),
    )
}

/// For an intrinsic such as `llvm.vp.load`, `align` is no promise about the argument. It says how the
/// accesses are aligned, and without it they have "the ABI alignment" of their type.
fn changes_alignment_of_intrinsic(old: &Instruction, new: &Instruction) -> bool {
    let alignment = |call: &Instruction, index| {
        call.call.as_ref()?.attributes.parameter(index).number(Attr::Align)
    };
    let is_sized_by_type = match &old.op {
        Op::Call(Callee::Named(name)) => name.starts_with("llvm."),
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => false,
        op => matches!(op, Op::Intrinsic(_)) && op.touches_memory(),
    };
    is_sized_by_type && (0..old.operands.len()).any(|it| alignment(old, it) != alignment(new, it))
}

/// Whether the new event refines the old one if its operands do. It leaves [`new_promises`] to the caller.
pub(super) fn event_covers(source: Definition, old: &Instruction, new: &Instruction) -> bool {
    if changes_alignment_of_intrinsic(old, new) {
        return false;
    }
    let reduced = without_derivable(source.function, old, new);
    let new = reduced.as_ref().unwrap_or(new);
    let layout = &source.module.layout;
    let same_operation = match (&old.op, &new.op) {
        (Op::Load(a), Op::Load(b)) | (Op::Store(a), Op::Store(b)) => {
            let [given, needed] = [a, b].map(|it| it.align.or(layout.abi_alignment(accessed_type(old))));
            (a.volatile, a.atomic) == (b.volatile, b.atomic)
                && (given == needed || !a.atomic && needed.is_some() && given > needed)
        }
        (Op::Alloca { allocated, align: a }, Op::Alloca { allocated: same, align: b }) => {
            let [needed, given] =
                [a, b].map(|align| align.or(layout.preferred_alignment(allocated)));
            allocated == same && needed <= given
        }
        (a, b) => a == b,
    };
    same_operation
        && old.fingerprint == new.fingerprint
        && has_same_types(old, new)
        && old.flags.with_implied().contains(new.flags)
        && notes_cover(Some(old), Some(new))
}

/// Whether metadata on a jump or a phi says more than that a loop ends.
pub(super) fn is_promise_about_flow(attachment: &Attachment) -> bool {
    !attachment.is_inert() && !matches!(attachment.contents, Contents::Loop { says_more: false, .. })
}

/// Whether each block has the same successors on both sides, and the target's promises no more of them.
pub(super) fn have_same_flow(source: &Function, target: &Function) -> bool {
    let is_same = |(old, new): (&crate::ir::Block, &crate::ir::Block)| {
        let [before, after] = [(source, old), (target, new)].map(|(function, block)| {
            let all = block.instructions.iter().map(|&id| function.instruction(id));
            let steering = all.filter(|it| it.op.effect() == crate::ir::Effect::Control || !it.blocks.is_empty());
            let promises = steering.clone().flat_map(|it| &it.metadata).filter(|it| is_promise_about_flow(it));
            let mut successors = steering.last().map_or(Vec::new(), |it| it.blocks.clone());
            successors.sort();
            (successors, Vec::from_iter(promises))
        });
        before.0 == after.0 && after.1.iter().all(|new| before.1.iter().any(|old| old.is_like(new)))
    };
    source.blocks.len() == target.blocks.len() && source.blocks.iter().zip(&target.blocks).all(is_same)
}
