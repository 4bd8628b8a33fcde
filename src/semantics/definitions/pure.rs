//! The intrinsics of which nothing is known but that LLVM declares them to be pure.

use std::sync::LazyLock;

use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, Function, Module, intrinsic_stems,
};
use crate::syntax::parse_module;

const LIST: &str = include_str!("../../../definitions/pure.txt");

/// One for each word that begins a line of the list. Their types mean nothing.
static DECLARATIONS: LazyLock<Module> = LazyLock::new(|| {
    let text = "
        declare void @nounwind() memory(none) nounwind
        declare void @willreturn() memory(none) nounwind willreturn nosync nocallback
        declare void @speculatable() memory(none) nounwind willreturn nosync nocallback speculatable";
    parse_module(text).expect("the tests read it")
});

/// The attributes of a function that gives a result and does no more.
pub(super) static TOTAL: LazyLock<Attributes> = LazyLock::new(|| {
    let mut attributes = DECLARATIONS.functions["willreturn"].attributes.function.clone();
    attributes.0.push(Attribute::new(Attr::NoRecurse, AttributeArgument::None));
    attributes
});

/// A function with the attributes that LLVM gives this intrinsic, if it is pure.
pub(in crate::semantics) fn pure_declaration(name: &str) -> Option<&'static Function> {
    intrinsic_stems(name).find_map(|stem| {
        let (start, last) = stem.rsplit_once('.')?;
        LIST.lines().find_map(|line| {
            let (promise, rest) = line.split_once(' ')?;
            let mut lasts = rest.strip_prefix(start)?.strip_prefix(' ')?.split(' ');
            lasts.any(|it| it == last).then(|| DECLARATIONS.functions.get(promise))?
        })
    })
}
