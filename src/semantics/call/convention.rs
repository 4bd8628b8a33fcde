//! How values are passed, on which a caller and its callee must agree.

use crate::ir::{Attr, Attributes, SignatureAttributes, Type};
use crate::semantics::Value;

/// Attributes that say where a value is passed.
const PLACES: [Attr; 8] = [
    Attr::AlignStack,
    Attr::ByRef,
    Attr::ByVal,
    Attr::InReg,
    Attr::Nest,
    Attr::StructRet,
    Attr::SwiftAsync,
    Attr::SwiftSelf,
];
/// Attributes that say what fills the rest of a value's register.
pub(super) const EXTENSIONS: [Attr; 2] = [Attr::SignExt, Attr::ZeroExt];

/// The calling convention, which is empty for C's.
pub(super) fn calling_convention(signature: &SignatureAttributes) -> String {
    let stated = signature.function.0.iter().filter(|it| it.kind == Attr::CallingConvention);
    stated.filter(|it| &*it.name != "ccc").map(|it| format!(" {it:?}")).collect()
}

/// Those of `names` that any of the lists has.
fn stated<'a>(names: &[Attr], lists: impl Iterator<Item = &'a Attributes> + Clone) -> String {
    let text = |name| Some(format!(" {name:?}{:?}", lists.clone().find_map(|it| it.get(name))?));
    names.iter().copied().filter_map(text).collect()
}

/// The types and the conventions of a call. The first list is the call's own.
pub(super) fn call_signature(
    arguments: &[Value],
    result: &Type,
    lists: &[&SignatureAttributes],
) -> String {
    let names = [&PLACES[..], &EXTENSIONS].concat();
    let on_result = lists.iter().map(|list| &list.result);
    let mut text =
        format!("{result}{}", stated(&[&names[..], &[Attr::NoAlias]].concat(), on_result));
    for (index, argument) in arguments.iter().enumerate() {
        let on_argument = lists.iter().filter_map(|list| list.parameters.get(index));
        text += &format!(", {}{}", argument.ty, stated(&names, on_argument));
    }
    let variadic = stated(&[Attr::Variadic], [&lists[0].function].into_iter());
    text + &variadic + &calling_convention(lists[0])
}

/// Whether the call leaves out something that its callee says of how a value is passed.
pub(super) fn omits_conventions(call: &SignatureAttributes, callee: &SignatureAttributes) -> bool {
    let mut lists = call.parameters.iter().zip(&callee.parameters);
    lists.any(|(given, wanted)| {
        PLACES.iter().chain(&EXTENSIONS).any(|&name| wanted.has(name) && !given.has(name))
    })
}

/// What the callers of a function rely on, apart from extensions, which it may give up.
pub(super) fn own_convention(signature: &SignatureAttributes) -> String {
    let lists = [&signature.result].into_iter().chain(&signature.parameters).enumerate();
    let places = lists.map(|(index, list)| (index, stated(&PLACES, [list].into_iter())));
    let places: Vec<_> = places.filter(|(_, text)| !text.is_empty()).collect();
    let prologue = signature.function.get(Attr::Prologue);
    format!("{} {places:?} {prologue:?}", calling_convention(signature))
}
