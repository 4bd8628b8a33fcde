//! Signs that a pass has changed an internal function for the sake of its callers.
//!
//! All calls of such a function are in its module, so a pass may rely on what they pass and on what
//! they ignore. A counterexample with other arguments then shows no fault.

use crate::ir::{Callee, Constant, Function, Holder, Op, Role, ValueRef};
use crate::semantics::Definition;

fn uses_parameter(function: &Function, index: u32) -> bool {
    let mut operands = function.instructions.iter().flat_map(|it| &it.operands);
    operands.any(|operand| operand.value == ValueRef::Parameter(index))
}

/// Whether it has a `ret` of a value, and each gives undef or poison.
fn returns_nothing(function: &Function) -> bool {
    let returns = function.instructions.iter().filter(|it| it.op == Op::Ret);
    let mut values = returns.flat_map(|it| &it.operands).map(|it| &it.value).peekable();
    values.peek().is_some()
        && values.all(|it| matches!(it, ValueRef::Constant(Constant::Undef | Constant::Poison)))
}

pub(super) fn may_rely_on_callers([source, target]: [Definition; 2]) -> bool {
    let (old, new) = (source.function, target.function);
    if std::ptr::eq(source.module, target.module) || !old.attributes.function.has_local_linkage() {
        return false;
    }
    let gains_promise = new.attributes.lists().any(|(holder, list)| {
        let mut roles = list.roles(Holder::on_definition(holder));
        roles.any(|(it, role)| role != Role::Inert && !old.attributes.of(holder).0.contains(it))
    });
    let mut indices = 0..old.parameters.len() as u32;
    let ignores_parameter = indices.any(|it| uses_parameter(old, it) && !uses_parameter(new, it));
    let is_call = |op: &Op| matches!(op, Op::Call(Callee::Named(name)) if *name == old.name);
    let mut instructions = source.module.functions.values().flat_map(|it| &it.instructions);
    (gains_promise || ignores_parameter || returns_nothing(new))
        && instructions.any(|it| is_call(&it.op) || matches!(it.op, Op::Opaque(_)))
}
