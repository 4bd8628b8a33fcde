//! What is added to the expected module once it has been parsed.

use super::function::Draft;
use crate::ir::{Attr, Attribute, AttributeArgument, Callee, Module, Op, Parameter, Syntax};

/// Gives a declaration the type of the first call of it.
pub fn declare_as_called(module: &mut Module, name: &str) {
    let mut instructions = module.functions.values().flat_map(|it| &it.instructions);
    let call =
        instructions.find(|it| matches!(&it.op, Op::Call(Callee::Named(it)) if **it == *name));
    let (Some(call), Some(declaration)) = (call.cloned(), module.functions.get_mut(name)) else {
        return;
    };
    let Some(site) = &call.call else { return };
    let fixed = site.attributes.function.number(Attr::Variadic);
    let count = fixed.map_or(site.attributes.parameters.len(), |count| count as usize);
    let arguments = call.operands.iter().take(count).enumerate();
    declaration.parameters = arguments
        .map(|(index, it)| Parameter { name: index.to_string().into(), ty: it.ty.clone() })
        .collect();
    declaration.attributes.parameters.resize(count, Default::default());
    (declaration.result, declaration.variadic) = (call.ty, fixed.is_some());
}

/// Gives a function what `Function Attrs:` lists, and for a group that is not shown, the input's.
pub fn fill_attributes(module: &mut Module, input: &Module, name: &str, draft: &Draft) {
    let (Some(old), Some(new)) = (input.functions.get(name), module.functions.get_mut(name)) else {
        return;
    };
    let list = &mut new.attributes.function.0;
    if draft.unshown.has_own_group {
        list.retain(|it| !is_in_group(it));
        list.extend(old.attributes.function.0.iter().filter(|it| is_in_group(it)).cloned());
    }
    if let Some(listed) = &draft.listed_attributes {
        list.retain(|it| !is_in_group(it) || is_quoted(it));
        list.extend(listed.0.iter().cloned());
    }
}

/// Whether `opt` prints this attribute of a function or a call in an attribute group.
pub fn is_in_group(attribute: &Attribute) -> bool {
    is_quoted(attribute)
        || attribute.kind.syntax() == Syntax::Keyword && attribute.kind != Attr::Align
}

fn is_quoted(attribute: &Attribute) -> bool {
    matches!(attribute.argument, AttributeArgument::String(_))
}
