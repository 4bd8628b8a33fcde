//! Whether a part of the target promises no more than its counterpart in the source.

use super::access::accessed_type;
use super::shape::forbidden_by;

use crate::ir::{
    Attachment, Attr, Attribute, AttributeArgument, Attributes, Block, CallSite, Callee, Contents,
    Effect, Effects, Function, Holder, Instruction, Intrinsic, Op, Place, Role,
};
use crate::semantics::Definition;
use crate::verify::function::gate;

/// What a function promises not to do, it promises of its calls too.
const INHERITED: Effects = Effects::SYNCHRONISE.union(Effects::UNWIND).union(Effects::DIVERGE);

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

/// Whether the successors of two events may correspond by their positions.
pub(super) fn leads_alike(functions: [&Function; 2], [old, new]: [&Instruction; 2]) -> bool {
    let names = |side: usize, it: &Instruction| {
        Vec::from_iter(it.blocks.iter().map(|&block| functions[side].block(block).name.clone()))
    };
    // A `blockaddress` names the block that it leads to.
    let is_indirect = old.op.is_opaque("indirectbr");
    old.op != new.op
        || old.blocks.len() == new.blocks.len() && (!is_indirect || names(0, old) == names(1, new))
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
    let plain = CallSite::default();
    let [given, wanted] =
        [old, new].map(|it| it.and_then(|it| it.call.as_deref()).unwrap_or(&plain));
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
            let [given, needed] =
                [a, b].map(|it| it.align.or(layout.abi_alignment(accessed_type(old))));
            (a.volatile, a.atomic) == (b.volatile, b.atomic)
                && (given == needed || a.atomic.is_none() && needed.is_some() && given > needed)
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
    !attachment.is_inert()
        && !matches!(attachment.contents, Contents::Loop { says_more: false, .. })
}

/// Whether each block has the same successors on both sides, and the target's promises no more of them.
pub(super) fn have_same_flow(source: &Function, target: &Function) -> bool {
    let is_same = |(old, new): (&Block, &Block)| {
        let [before, after] = [(source, old), (target, new)].map(|(function, block)| {
            let all = block.instructions.iter().map(|&id| function.instruction(id));
            let mut steering =
                all.filter(|it| it.op.effect() == Effect::Control || !it.blocks.is_empty());
            let promises =
                steering.clone().flat_map(|it| &it.metadata).filter(|it| is_promise_about_flow(it));
            let mut successors = steering.next_back().map_or(Vec::new(), |it| it.blocks.clone());
            successors.sort();
            (successors, Vec::from_iter(promises))
        });
        before.0 == after.0 && after.1.iter().all(|new| before.1.iter().any(|old| old.is_like(new)))
    };
    source.blocks.len() == target.blocks.len()
        && source.blocks.iter().zip(&target.blocks).all(is_same)
}
