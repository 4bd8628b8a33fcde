//! The intrinsics of which nothing is known but that LLVM declares them to be pure.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, Function, Module, intrinsic_stems,
};
use crate::semantics::arrangement::Arrangement;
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

/// For the name of each intrinsic of the list, before and after its last dot: the first word of its line.
static PROMISES: LazyLock<FxHashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let entries = LIST.lines().filter_map(|line| {
        let mut words = line.split(' ');
        let (promise, start) = (words.next()?, words.next()?);
        Some(words.map(move |last| ((start, last), promise)))
    });
    entries.flatten().collect()
});

/// A function with the attributes that LLVM gives this intrinsic, if it is pure.
pub(in crate::semantics) fn pure_declaration(name: &str) -> Option<&'static Function> {
    // Some of these have names that LLVM 22 no longer lists.
    if Arrangement::named(name).is_some() {
        return DECLARATIONS.functions.get("speculatable");
    }
    let promise =
        intrinsic_stems(name).find_map(|stem| PROMISES.get(&stem.rsplit_once('.')?).copied());
    DECLARATIONS.functions.get(promise?)
}
