//! What can be told of instructions and blocks by looking at them.

use rustc_hash::FxHashMap;

use crate::ir::{
    Access, Attr, Attribute, AttributeArgument, Attributes, BlockId, Callee, CastOp, Constant,
    Effects, Flags, Function, Holder, Instruction, Intrinsic, Metadata, Module, Op, Operand, Place,
    Role, Traps, Type, ValueRef,
};
use crate::semantics::Definition;
use crate::verify::function::gate;

/// What a function promises not to do, it promises of its calls too.
const INHERITED: Effects = Effects::SYNCHRONISE.union(Effects::UNWIND).union(Effects::DIVERGE);

/// Whether the instruction only computes a value from its operands. It may have undefined behaviour.
pub fn is_pure(instruction: &Instruction) -> bool {
    instruction.op.is_pure() && instruction.call.as_ref().is_none_or(|call| call.bundles.is_empty())
}

/// Whether it promises what holds only until a block is freed.
pub(super) fn speaks_of_memory(instruction: &Instruction) -> bool {
    let mut lists = instruction.call.iter().flat_map(|call| call.attributes.lists());
    let kinds = [Metadata::Dereferenceable, Metadata::DereferenceableOrNull, Metadata::NoFree];
    lists.any(|(_, list)| list.has_any(&[Attr::Dereferenceable, Attr::DereferenceableOrNull]))
        || instruction.metadata.iter().any(|it| kinds.contains(&it.kind))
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
            (Role::Checked, _) => attribute.kind.only_makes_poison(),
            _ => false,
        })
    });
    let has_harmless_metadata = (instruction.metadata.iter())
        .all(|it| it.is_inert() || it.kind.as_attribute().is_some_and(Attr::only_makes_poison));
    !has_harmless_attributes || !has_harmless_metadata
}

/// The effects that an attribute of a function rules out. All, if it cannot be read.
fn forbidden_by(attribute: &Attribute) -> Effects {
    !Effects::allowed_by(&Attributes(vec![attribute.clone()])).unwrap_or(Effects::empty())
}

/// Whether two executions of a pure instruction on the same operands may differ.
pub(super) fn chooses(instruction: &Instruction) -> bool {
    instruction.op.chooses(instruction.flags)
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

/// The one value of a phi that merges nothing.
pub(super) fn copied(instruction: &Instruction) -> Option<&Operand> {
    let (first, rest) = instruction.operands.split_first().filter(|_| instruction.op == Op::Phi)?;
    (instruction.flags.is_empty() && rest.iter().all(|it| it.value == first.value)).then_some(first)
}

/// Whether the target may lack this anchor of the source.
pub(super) fn is_removable(module: &Module, anchor: &Instruction) -> bool {
    match &anchor.op {
        Op::Load(access) => !access.volatile && !access.atomic,
        Op::Alloca { .. } | Op::Intrinsic(Intrinsic::Assume) => true,
        // An intrinsic without a result, such as `llvm.sideeffect`, is there for what it marks.
        Op::Call(Callee::Named(name)) if anchor.ty == Type::Void && name.starts_with("llvm.") => {
            false
        }
        Op::Call(Callee::Named(name)) => {
            let Some(call) = anchor.call.as_ref().filter(|call| call.bundles.is_empty()) else {
                return false;
            };
            let declared = module.functions.get(name).map(|callee| &callee.attributes.function);
            let mut effects = Effects::all();
            for list in declared.into_iter().chain([&call.attributes.function]) {
                if list
                    .roles(Place::Call)
                    .any(|it| matches!(it.1, Role::Unknown | Role::Unmodelled))
                {
                    return false;
                }
                effects &= Effects::allowed_by(list).unwrap_or(Effects::all());
            }
            effects.only_give_a_result()
        }
        _ => false,
    }
}

/// Whether undef or poison in this operand of an anchor is undefined behaviour.
pub(super) fn must_be_defined(function: &Function, anchor: &Instruction, index: usize) -> bool {
    match anchor.op {
        Op::Br | Op::Switch | Op::Load(_) => index == 0,
        Op::Store(_) => index == 1,
        Op::Ret => function.attributes.result.has(Attr::NoUndef),
        _ => {
            let attributes =
                anchor.call.as_ref().and_then(|call| call.attributes.parameters.get(index));
            attributes.is_some_and(|attributes| attributes.has(Attr::NoUndef))
        }
    }
}

/// Whether the target's own attributes promise no more than the source's, and mean the same.
pub(super) fn signature_covers(source: &Function, target: &Function) -> bool {
    let mut changes = source.attributes.changes_to(&target.attributes, Holder::on_definition);
    // The gate has checked `convergent`, which bears on the callers alone.
    changes.all(|(_, change)| change.attribute.kind == Attr::Convergent)
}

/// Whether the flags, attributes and metadata of the new instruction are among the old one's.
pub(super) fn promises_no_more(old: &Instruction, new: &Instruction) -> bool {
    let implied = if old.flags.contains(Flags::INBOUNDS) { Flags::NUSW } else { Flags::empty() };
    let is_on = |instruction: &Instruction, attachment| {
        instruction.metadata.iter().any(|it| it.is_like(attachment))
    };
    let has_metadata = new.metadata.iter().all(|it| it.is_inert() || is_on(old, it))
        && old.metadata.iter().all(|it| it.kind.role().may_be_dropped() || is_on(new, it));
    let has_attributes = match (&old.call, &new.call) {
        (Some(old), Some(new)) => {
            old.bundles == new.bundles
                && old.attributes.changes_to(&new.attributes, Holder::on_call).next().is_none()
        }
        (old, new) => old.is_none() && new.is_none(),
    };
    (old.flags | implied).contains(new.flags) && has_metadata && has_attributes
}

fn has_same_types(old: &Instruction, new: &Instruction) -> bool {
    old.ty == new.ty
        && old.operands.iter().map(|it| &it.ty).eq(new.operands.iter().map(|it| &it.ty))
}

/// Whether the new instruction refines the old one if its operands do.
pub(super) fn is_like(old: &Instruction, new: &Instruction) -> bool {
    old.op == new.op
        && old.fingerprint == new.fingerprint
        && has_same_types(old, new)
        && promises_no_more(old, new)
}

/// Whether the two are switches that differ in their cases, and in nothing else but their values.
pub(super) fn has_other_cases(old: &Instruction, new: &Instruction) -> bool {
    let mut cases = old.operands.iter().zip(&new.operands).skip(1);
    [&old.op, &new.op] == [&Op::Switch; 2]
        && cases.any(|(a, b)| a.value != b.value)
        && promises_no_more(old, new)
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
    module: &Module,
    old: &Instruction,
    new: &Instruction,
    index: usize,
) -> Option<[Attributes; 2]> {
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

/// [`is_like`] for anchors, whose alignments may differ. It leaves [`new_promises`] to the caller.
pub(super) fn anchor_covers(source: Definition, old: &Instruction, new: &Instruction) -> bool {
    if changes_alignment_of_intrinsic(old, new) {
        return false;
    }
    let reduced = without_derivable(source.function, old, new);
    let new = reduced.as_ref().unwrap_or(new);
    let layout = &source.module.layout;
    let access_covers = |a: &Access, b: &Access, ty: &Type| {
        let [given, needed] = [a, b].map(|access| access.align.or(layout.abi_alignment(ty)));
        (a.volatile, a.atomic) == (b.volatile, b.atomic)
            && (given == needed || !a.atomic && needed.is_some() && given > needed)
    };
    let same_operation = match (&old.op, &new.op) {
        (Op::Load(a), Op::Load(b)) => access_covers(a, b, &old.ty),
        (Op::Store(a), Op::Store(b)) => access_covers(a, b, &old.operands[0].ty),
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
        && promises_no_more(old, new)
}

/// The target's block for each of the source's that can be reached, and the reverse, if the two have
/// the same edges. A conditional branch may have its successors exchanged.
pub(super) fn pair_blocks(
    source: &Function,
    target: &Function,
) -> Option<[FxHashMap<BlockId, BlockId>; 2]> {
    let [mut forward, mut backward] = [(); 2].map(|()| FxHashMap::default());
    let mut pending = vec![(BlockId(0), BlockId(0))];
    while let Some((old, new)) = pending.pop() {
        match (forward.insert(old, new), backward.insert(new, old)) {
            (None, None) => {}
            (Some(partner), _) if partner == new => continue,
            _ => return None,
        }
        let (olds, mut news) = (source.successors(old), target.successors(new).to_vec());
        let terminator = &source.instruction(*source.block(old).instructions.last()?).op;
        let is_branch = *terminator == Op::Br;
        let is_indirect = matches!(terminator, Op::Opaque(opcode) if &**opcode == "indirectbr");
        let is_same = |a: BlockId, b: BlockId| match source.blocks.len() == target.blocks.len() {
            true => a == b,
            false => source.block(a).name == target.block(b).name,
        };
        match (olds, &news[..]) {
            _ if olds.len() != news.len() => return None,
            // A `blockaddress` names the block that it leads to.
            _ if is_indirect
                && !olds
                    .iter()
                    .zip(&news)
                    .all(|(&a, &b)| source.block(a).name == target.block(b).name) =>
            {
                return None;
            }
            (&[a, b], &[c, d]) if is_branch && is_same(a, d) && is_same(b, c) => news.reverse(),
            _ => {}
        }
        pending.extend(olds.iter().copied().zip(news));
    }
    Some([forward, backward])
}
