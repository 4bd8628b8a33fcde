//! Whether a body may stand in the place of a call, and whether that loses anything.

use super::NoUndef;
use crate::ir::{
    Attr, Attribute, Attributes, Callee, Effect, Function, Holder, Instruction, Metadata, Module,
    Op, Place, Role, SignatureAttributes,
};
use crate::semantics::Flow;
use crate::verify::function::{gate, lower};

/// These speak of one execution of their function, and would speak of all once it is inlined in a loop.
pub(super) const SCOPED: [Metadata; 4] =
    [Metadata::AliasScope, Metadata::NoAlias, Metadata::AccessGroup, Metadata::ParallelLoopAccess];

/// Those of a function's attributes that bear on what its instructions mean.
fn modes(function: &Function) -> impl Iterator<Item = &Attribute> {
    let roles = function.attributes.function.roles(Place::Function);
    let modes = roles.filter(|(it, role)| {
        matches!(role, Role::Mode | Role::Promise | Role::Unknown | Role::Unmodelled)
            || matches!(
                it.kind,
                Attr::NoBuiltins | Attr::NoNamedBuiltin | Attr::VScaleRange | Attr::Gc
            )
    });
    modes.map(|(attribute, _)| attribute)
}

fn passes_plain_values(attributes: &SignatureAttributes) -> bool {
    attributes.lists().all(|(holder, list)| {
        list.roles(holder.on_call()).all(|(it, role)| {
            !matches!(role, Role::Unknown | Role::Unmodelled)
                && !matches!(it.kind, Attr::ByVal | Attr::MustTail)
        })
    })
}

fn may_unwind(module: &Module, instruction: &Instruction) -> bool {
    instruction.op.is_opaque("resume")
        || (matches!(instruction.op, Op::Call(_)) || instruction.op.is_opaque("invoke"))
            && !gate::has_attribute(module, instruction, Attr::NoUnwind)
}

pub(super) fn can_inline(
    module: &Module,
    (caller, call): (&Function, &Instruction),
    callee: &Function,
) -> bool {
    let Some(site) = call.call.as_deref().filter(|_| !callee.is_declaration()) else {
        return false;
    };
    let fits = call.ty == callee.result
        && !callee.variadic
        && call.operands.iter().map(|it| &it.ty).eq(callee.parameters.iter().map(|it| &it.ty))
        && [&site.attributes, &callee.attributes].into_iter().all(passes_plain_values)
        && site.bundles.is_empty();
    let is_unaware_of_its_frame =
        |(block, instruction): (usize, &Instruction)| match &instruction.op {
            Op::Alloca { .. } => block == 0 && instruction.operands.is_empty(),
            // An intrinsic that is not modelled may be one such as `llvm.returnaddress`.
            Op::Call(Callee::Named(name)) if name.starts_with("llvm.") => false,
            Op::Opaque(opcode)
                if !matches!(&**opcode, "invoke" | "landingpad" | "resume" | "fence") =>
            {
                false
            }
            _ => {
                let mut lists = gate::signatures(module, instruction);
                gate::callee(module, instruction) != Some(&callee.name)
                    && !lists.any(|it| it.function.has_any(&[Attr::MustTail, Attr::ReturnsTwice]))
            }
        };
    let mut body = callee.blocks.iter().enumerate().flat_map(|(index, block)| {
        block.instructions.iter().map(move |&id| (index, callee.instruction(id)))
    });
    let has_mode = |function, mode| modes(function).any(|it| it == mode);
    let is_caught = !call.blocks.is_empty();
    fits && !callee.is_interposable()
        && (matches!(call.op, Op::Call(_)) || call.op.is_opaque("invoke"))
        && modes(caller).all(|it| has_mode(callee, it))
        && modes(callee).all(|it| has_mode(caller, it) || it.role(Place::Function).may_be_dropped())
        && body.all(is_unaware_of_its_frame)
        && !(is_caught && callee.instructions.iter().any(|it| may_unwind(module, it)))
}

/// Whether the body alone keeps each promise of the call and of the callee.
pub(super) fn loses_nothing(call: &Instruction, callee: &Function, noundef: NoUndef) -> bool {
    let body = || callee.instructions.iter();
    let only_computes = body().all(|it| it.op.is_pure() || it.op.effect() == Effect::Control);
    let makes_no_call =
        body().all(|it| it.op.effect() != Effect::Anything && lower::shared_kind(it).is_none());
    let ends = makes_no_call && Flow::new(callee).is_ok_and(|flow| !flow.has_loops());
    let is_kept = |holder, (attribute, role): (&Attribute, Role)| {
        use Attr::{MustProgress, NoFree, NoRecurse, NoSync, NoUnwind, WillReturn};
        match (holder, attribute.kind) {
            _ if role == Role::Inert => true,
            (_, Attr::NoUndef) => noundef == NoUndef::Assumed,
            (_, Attr::CallingConvention | Attr::SignExt | Attr::ZeroExt) => {
                let mut lists =
                    call.call.iter().map(|it| &it.attributes).chain([&callee.attributes]);
                lists.all(|it| it.of(holder).0.contains(attribute))
            }
            (_, Attr::TargetCpu | Attr::TargetFeatures) => true,
            (Holder::Function, NoFree | NoRecurse | NoSync | NoUnwind) => makes_no_call,
            (Holder::Function, MustProgress | WillReturn) => ends,
            (Holder::Function, Attr::Memory | Attr::ReadNone | Attr::Tail) => only_computes,
            _ => false,
        }
    };
    let keeps = |attributes: &SignatureAttributes| {
        let mut lists = attributes.lists();
        lists.all(|(holder, list): (Holder, &Attributes)| {
            list.roles(holder.on_call()).all(|it| is_kept(holder, it))
        })
    };
    call.call.iter().all(|it| keeps(&it.attributes))
        && keeps(&callee.attributes)
        && call.flags.is_empty()
        && call.metadata.iter().all(|it| it.is_inert())
        && body().all(|it| {
            let is_tail = it.call.as_ref().is_some_and(|it| it.attributes.function.has(Attr::Tail));
            !matches!(it.op, Op::Alloca { .. })
                && (!is_tail || it.op.is_pure())
                && !it.metadata.iter().any(|it| SCOPED.contains(&it.kind))
        })
}

/// The caller's promises of progress say nothing of a callee that does not make them. They would, once
/// its body is there.
pub(super) fn withdraw_progress(caller: &mut Function, callee: &Function) {
    if callee.attributes.function.has_any(&[Attr::MustProgress, Attr::WillReturn]) {
        return;
    }
    let may_spin = Flow::new(callee).map_or(true, |flow| {
        let mut loops = (0..flow.order.len()).filter_map(|position| flow.loop_at(position));
        !flow.is_reducible()
            || loops.any(|body| !flow.latches(&body).all(|it| callee.must_progress_at(it)))
    });
    if may_spin || callee.instructions.iter().any(|it| it.op.effect() == Effect::Anything) {
        caller.attributes.function.0.retain(|it| it.kind != Attr::MustProgress);
    }
    for instruction in caller.instructions.iter_mut().filter(|_| may_spin) {
        instruction.metadata.retain(|it| it.kind != Metadata::Loop);
    }
}
