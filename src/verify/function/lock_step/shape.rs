//! What can be told of instructions and blocks by looking at them.

use rustc_hash::FxHashMap;

use crate::ir::{
    Access, Attr, Attributes, BlockId, Callee, Constant, Flags, Function, Instruction, Intrinsic,
    Module, Op, Operand, SignatureAttributes, Traps, Type, ValueRef,
};
use crate::semantics::{
    Definition, is_inert_metadata, is_library_function, returns_without_effect,
};

/// Attributes that only make a promise, so that the target may leave them out.
const PROMISES: &str = "\
    captures dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null initializes \
    memory mustprogress nocapture nofpclass nofree nonnull norecurse noreturn nosync noundef \
    nounwind range readnone readonly returned tail vscale_range willreturn writable writeonly";

/// What a function promises of itself, it promises of its calls.
const INHERITED: [&str; 3] = ["nosync", "nounwind", "willreturn"];

/// Attributes that mean nothing, so that the target may gain them too.
const HINTS: [&str; 6] =
    ["cold", "hot", "inlinehint", "local_unnamed_addr", "notail", "unnamed_addr"];

/// Whether the instruction only computes a value from its operands. It may have undefined behaviour.
pub fn is_pure(instruction: &Instruction) -> bool {
    instruction.op.is_pure() && instruction.call.as_ref().is_none_or(|call| call.bundles.is_empty())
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
    let is_harmless = |name: &str| {
        matches!(name, "range" | "nofpclass" | "nonnull" | "align" | "tail" | "nounwind" | "immarg")
    };
    let signatures = instruction.call.iter().map(|call| &call.attributes);
    let lists =
        signatures.flat_map(|it| [&it.function, &it.result].into_iter().chain(&it.parameters));
    !lists.flat_map(|list| &list.0).all(|attribute| is_harmless(&attribute.name))
        || !instruction
            .metadata
            .iter()
            .all(|it| is_harmless(&it.name) || is_inert_metadata(&it.name))
}

/// Whether two executions of a pure instruction on the same operands may differ.
pub(super) fn chooses(instruction: &Instruction) -> bool {
    instruction.op.chooses(instruction.flags)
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
        Op::Call(Callee::Named(name)) => {
            let site = anchor
                .call
                .iter()
                .filter(|call| call.bundles.is_empty())
                .map(|call| &call.attributes);
            let declared = module.functions.get(name).map(|callee| &callee.attributes);
            site.clone().count() == 1
                && returns_without_effect(site.chain(declared).map(|it| &it.function))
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

fn covers(old: &Attributes, new: &Attributes) -> bool {
    let is_promise = |name: &str| {
        PROMISES.split(' ').any(|it| it == name) || name == "align" && !old.has(Attr::ByVal)
    };
    new.0.iter().all(|it| old.0.contains(it) || HINTS.contains(&&*it.name))
        && old
            .0
            .iter()
            .all(|it| new.0.contains(it) || HINTS.contains(&&*it.name) || is_promise(&it.name))
}

/// Whether the new attributes are the old ones, but for promises that are left out.
pub(super) fn signature_covers(old: &SignatureAttributes, new: &SignatureAttributes) -> bool {
    let none = Attributes::default();
    let covers_parameter = |index| {
        let [old, new] =
            [old, new].map(|signature| signature.parameters.get(index).unwrap_or(&none));
        covers(old, new)
    };
    covers(&old.function, &new.function)
        && covers(&old.result, &new.result)
        && (0..old.parameters.len().max(new.parameters.len())).all(covers_parameter)
}

/// Whether the flags, attributes and metadata of the new instruction are among the old one's.
pub(super) fn promises_no_more(old: &Instruction, new: &Instruction) -> bool {
    let implied = if old.flags.contains(Flags::INBOUNDS) { Flags::NUSW } else { Flags::empty() };
    let has_metadata = new.metadata.iter().all(|wanted| {
        let mut same_kind = old.metadata.iter().filter(|given| given.name == wanted.name);
        match &*wanted.name {
            // It can say that the loop ends.
            "llvm.loop" => same_kind.any(|given| given.fingerprint == wanted.fingerprint),
            kind => {
                is_inert_metadata(kind)
                    || same_kind.any(|given| given.fingerprint == wanted.fingerprint)
            }
        }
    });
    let has_attributes = match (&old.call, &new.call) {
        (Some(old), Some(new)) => {
            old.bundles == new.bundles && signature_covers(&old.attributes, &new.attributes)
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
    // An `invoke` catches what the function itself does not let out.
    let is_inherited = |name: &str| {
        INHERITED.contains(&name)
            && source.attributes.function.0.iter().any(|it| &*it.name == name)
            && !matches!(old.op, Op::Opaque(_))
    };
    call.attributes.function.0.retain(|it| !is_inherited(&it.name));
    for (index, list) in call.attributes.parameters.iter_mut().enumerate() {
        let is_given = |it| given.parameters.get(index).is_some_and(|given| given.0.contains(it));
        *list = Attributes(
            list.0
                .iter()
                .filter(|it| is_given(it) || !is_about_value(list, &it.name))
                .cloned()
                .collect(),
        );
    }
    Some(Instruction { call: Some(call), ..new.clone() })
}

fn is_about_value(list: &Attributes, name: &str) -> bool {
    matches!(name, "nonnull" | "noundef" | "range" | "nofpclass")
        || name == "align" && !list.has(Attr::ByVal)
}

/// The attributes of an argument in both calls, if the target's promise more of its value.
pub(super) fn new_promises<'a>(
    old: &'a Instruction,
    new: &'a Instruction,
    index: usize,
) -> Option<[&'a Attributes; 2]> {
    let [given, wanted] = [old, new].map(|it| it.call.as_ref()?.attributes.parameters.get(index));
    let (given, wanted) = (given?, wanted?);
    wanted
        .0
        .iter()
        .any(|it| is_about_value(wanted, &it.name) && !given.0.contains(it))
        .then_some([given, wanted])
}

/// [`is_like`] for anchors, whose alignments may differ and whose callees are declared elsewhere. It
/// leaves [`new_promises`] to the caller.
pub(super) fn anchor_covers(
    [source, target]: [Definition; 2],
    old: &Instruction,
    new: &Instruction,
) -> bool {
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
        (Op::Call(Callee::Named(name)), _) if !name.starts_with("llvm.") => {
            let declared = [source, target].map(|side| side.module.functions.get(name));
            old.op == new.op
                && match declared {
                    [Some(a), Some(b)] => signature_covers(&a.attributes, &b.attributes),
                    [a, b] => a.is_none() && b.is_none(),
                }
        }
        (a, b) => a == b,
    };
    same_operation
        && old.fingerprint == new.fingerprint
        && has_same_types(old, new)
        && promises_no_more(old, new)
}

/// Whether the names that the functions use mean the same in both modules. An instruction that is
/// not modelled may use any.
pub(super) fn modules_agree([source, target]: [Definition; 2]) -> bool {
    let mut used = [source, target].into_iter().flat_map(|side| side.globals().into_keys());
    let is_opaque = |it: &Instruction| matches!(it.op, Op::Opaque(_));
    let mut callees = source.module.functions.values().filter(|it| !is_library_function(&it.name));
    let is_kept = |old: &Function| {
        target.module.functions.get(&old.name).is_none_or(|new| {
            old.attributes == new.attributes || signature_covers(&old.attributes, &new.attributes)
        })
    };
    used.all(|name| source.agrees_on(&target, &name))
        && (std::ptr::eq(source.module, target.module)
            || !source.function.instructions.iter().any(is_opaque)
            || callees.all(is_kept)
                && source.module.globals.keys().all(|name| source.agrees_on(&target, name)))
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
