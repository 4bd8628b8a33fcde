//! What a load or a store promises, by its alignment and its metadata.

use crate::ir::{Attachment, Contents, DataLayout, Instruction, Metadata, Op, Role, Type, TypeTag};

/// Whether the metadata of an access depends on its place among the others, or on its operands' names.
pub(super) fn is_tied_to_its_place(instruction: &Instruction) -> bool {
    use Metadata::*;
    let mut promises = instruction.metadata.iter().filter(|it| is_promise_about_access(it));
    matches!(instruction.op, Op::Load(_) | Op::Store(_))
        && promises.any(|it| {
            !matches!(
                it.kind,
                AccessGroup | AliasScope | InvariantLoad | NoAlias | ParallelLoopAccess | Tbaa
            )
        })
}

pub(super) fn accessed_type(access: &Instruction) -> &Type {
    if let Op::Store(_) = access.op { &access.operands[0].ty } else { &access.ty }
}

pub(super) fn speaks_of_pointee(attachment: &Attachment) -> bool {
    use Metadata::{Dereferenceable, DereferenceableOrNull, NoFree};
    matches!(attachment.kind, Dereferenceable | DereferenceableOrNull | NoFree)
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
