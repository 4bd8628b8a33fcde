//! What a body may hold, and what follows from its instructions.

use super::Primitive;
use crate::ir::{
    Callee, Constant, Diagnostic, Effect, Effects, Flags, Function, Instruction, Intrinsic, Module,
    Op, Type, ValueRef,
};

/// How many calls a search through the bodies follows.
const MAX_FOLLOWED: usize = 256;

pub(super) fn check_function(module: &Module, function: &Function) -> Result<(), Diagnostic> {
    let name = &function.name;
    let is_built_in =
        Intrinsic::from_function_name(name).is_some() || Primitive::named(name).is_some();
    if is_built_in && !function.is_declaration() {
        return Err(Diagnostic::new(function.span, format!("`@{name}` has a meaning already")));
    }
    for (position, block) in function.blocks.iter().enumerate() {
        for instruction in block.instructions.iter().map(|&id| function.instruction(id)) {
            let goes_back = instruction.op != Op::Phi
                && instruction.blocks.iter().any(|it| it.0 as usize <= position);
            let fault = match goes_back {
                true => Some("jump backward; for a loop, let a function call itself".into()),
                false => fault(module, instruction),
            };
            if let Some(fault) = fault {
                let message = format!("a definition cannot {fault}");
                return Err(Diagnostic::new(instruction.span, message));
            }
        }
    }
    Ok(())
}

fn fault(module: &Module, instruction: &Instruction) -> Option<String> {
    use Intrinsic::{Assume, Memcpy, Memmove, Memset};
    let Instruction { op, operands, ty, flags, metadata, .. } = instruction;
    let mut values = operands.iter().map(|it| &it.value);
    let mut types = operands.iter().map(|it| &it.ty).chain([ty]);
    let has_small_lanes = |ty: &Type| matches!((ty.lanes(), ty.scalar()), (Some(_), Type::Int(width)) if width % 8 != 0);
    Some(match op {
        _ if values.any(|it| matches!(it, ValueRef::Constant(it) if !it.is_literal())) => {
            "use a global or a constant expression".into()
        }
        _ if !metadata.iter().all(|it| it.is_inert()) => "have such metadata".into(),
        _ if flags.intersects(Flags::PERMISSIONS) => format!("have `{flags}`"),
        Op::Phi | Op::Call(_) if !flags.is_empty() => format!("have `{flags}` here"),
        Op::Load(_) | Op::Store(_) if types.any(|it| it.contains(&has_small_lanes)) => {
            "access lanes that share a byte".into()
        }
        Op::Call(Callee::Named(name)) => return primitive_fault(module, name, instruction),
        Op::Load(_) | Op::Store(_) | Op::Intrinsic(Assume | Memcpy | Memmove | Memset) => {
            return None;
        }
        _ if op.is_pure() || op.effect() == Effect::Control => return None,
        _ => format!("have this `{}`", op.row().name),
    })
}

fn primitive_fault(module: &Module, name: &str, call: &Instruction) -> Option<String> {
    let arguments = Vec::from_iter(call.operands.iter().map(|it| &it.ty));
    let fits = match Primitive::named(name) {
        Some(Primitive::Lane | Primitive::Lanes) => {
            arguments.is_empty() && call.ty == Type::Int(64)
        }
        Some(Primitive::Argument) => arguments == [&Type::Int(32)],
        Some(Primitive::Unmodelled | Primitive::Inexact) => {
            arguments.is_empty() && call.ty == Type::Void
        }
        Some(Primitive::Apart) => {
            matches!(arguments[..], [a @ Type::Ptr(_), Type::Int(_), b, Type::Int(_)] if a == b)
                && call.ty == Type::Void
        }
        Some(Primitive::Remaining) => arguments == [&Type::PTR] && matches!(call.ty, Type::Int(_)),
        None => module.functions.get(name).is_none_or(|callee| {
            let count = if callee.variadic { callee.parameters.len() } else { usize::MAX };
            callee.result == call.ty
                && callee.parameters.iter().map(|it| &it.ty).eq(arguments.into_iter().take(count))
        }),
    };
    (!fits).then(|| format!("call `@{name}` with these types"))
}

/// Whether `test` holds for each instruction that the function may run, in its callees too.
fn holds_throughout(
    module: &Module,
    function: &Function,
    test: impl Fn(&Function, &Instruction) -> bool,
) -> bool {
    let (mut functions, mut next) = (vec![function], 0);
    while let Some(&function) = functions.get(next).filter(|_| next < MAX_FOLLOWED) {
        for instruction in &function.instructions {
            if !test(function, instruction) {
                return false;
            }
            let callee = callee(module, instruction);
            functions
                .extend(callee.filter(|callee| !functions.iter().any(|it| it.name == callee.name)));
        }
        next += 1;
    }
    next == functions.len()
}

fn callee<'m>(module: &'m Module, instruction: &Instruction) -> Option<&'m Function> {
    match &instruction.op {
        Op::Call(Callee::Named(name)) => module.functions.get(name),
        _ => None,
    }
}

/// Whether the function has a body that gives a result and does no more.
pub(super) fn only_computes(module: &Module, function: &Function) -> bool {
    let is_harmless = |callee: &Function| {
        let effects = Effects::allowed_by(&callee.attributes.function).unwrap_or(Effects::all());
        !callee.is_declaration()
            || Primitive::named(&callee.name).is_some()
            || effects.only_give_a_result() && !effects.intersects(Effects::MEMORY)
    };
    !function.is_declaration()
        && holds_throughout(module, function, |_, it| {
            it.op.is_pure()
                || matches!(it.op.effect(), Effect::Control | Effect::Assumption)
                || callee(module, it).is_some_and(is_harmless)
        })
}

pub(super) fn may_choose(module: &Module, function: &Function) -> bool {
    !holds_throughout(module, function, |_, it| {
        let has_undef =
            it.operands.iter().any(|it| it.value == ValueRef::Constant(Constant::Undef));
        !(has_undef || it.op.is_pure() && it.op.chooses(it.flags))
    })
}

/// Whether the body means for vectors what it means for each lane, if its types are made vectors.
pub(super) fn is_lane_wise(module: &Module, function: &Function) -> bool {
    let is_number = |ty: &Type| matches!(ty, Type::Int(_) | Type::Float(_));
    holds_throughout(module, function, |owner, it| {
        let is_followed = |callee: &Function| {
            !callee.is_declaration()
                || matches!(
                    Primitive::named(&callee.name),
                    Some(Primitive::Lane | Primitive::Lanes)
                )
        };
        owner.blocks.len() == 1
            && it
                .operands
                .iter()
                .all(|it| is_number(&it.ty) && it.value != ValueRef::Constant(Constant::Undef))
            && (matches!(it.op, Op::Ret | Op::Intrinsic(Intrinsic::Assume))
                || is_number(&it.ty)
                    && (it.op.behaviour().lane_wise || callee(module, it).is_some_and(is_followed)))
    })
}
