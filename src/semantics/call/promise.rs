//! Attributes whose meaning is not modelled. Ignoring one is safe in the source, where it could
//! only add undefined behaviour. In the target it stops a proof, unless the source has it too.

use super::Handling;
use crate::ir::{Attribute, AttributeArgument, Attributes, SignatureAttributes};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Machine, Side};
use crate::term::Term;

/// At a call. A function's own parameters have these modelled.
const OF_CALLS: [&str; 7] = [
    "dead_on_return",
    "dead_on_unwind",
    "initializes",
    "noalias",
    "nocallback",
    "returned",
    "speculatable",
];

/// Whoever gets such a value may rely on the rest of its register.
const EXTENSIONS: [&str; 2] = ["signext", "zeroext"];

/// `Handling` takes a part of a capture for its whole.
fn is_partial_capture(attribute: &Attribute) -> bool {
    matches!(&attribute.argument, AttributeArgument::Text(text)
        if &*attribute.name == "captures"
            && (text.contains("address_is_null") || text.contains("read_provenance")))
}

/// The promises of a call or its callee, each with its place.
fn of_call(signature: &SignatureAttributes) -> impl Iterator<Item = (usize, &Attribute)> {
    let lists = [&signature.function].into_iter().chain(&signature.parameters).enumerate();
    let all = lists.flat_map(|(place, list)| list.0.iter().map(move |it| (place, it)));
    all.filter(|(_, it)| OF_CALLS.contains(&&*it.name) || is_partial_capture(it))
}

impl Machine {
    fn claim_attribute(&mut self, place: &str, attribute: &Attribute, subject: Term) {
        let key = (format!("{place} {attribute:?}"), subject);
        self.claim(Term::TRUE, &format!("a new `{}`", attribute.name), key);
    }

    /// `known` is what is taken as true of the callee.
    pub(super) fn claim_call_attributes(
        &mut self,
        lists: &[&SignatureAttributes],
        known: Option<&SignatureAttributes>,
        callee: Term,
    ) {
        for promise in lists.iter().flat_map(|list| of_call(list)) {
            if !known.is_some_and(|known| of_call(known).any(|it| it == promise)) {
                self.claim_attribute(&format!("argument {}", promise.0), promise.1, callee);
            }
        }
    }

    /// For the function's own parameters and result.
    pub(in crate::semantics) fn claim_own_attributes(&mut self, signature: &SignatureAttributes) {
        for (index, Attributes(list)) in signature.parameters.iter().enumerate() {
            for attribute in list {
                if EXTENSIONS.contains(&&*attribute.name) || is_partial_capture(attribute) {
                    self.claim_attribute(&format!("parameter {index}"), attribute, Term::TRUE);
                }
            }
        }
        for extension in EXTENSIONS.into_iter().filter(|it| !signature.result.has(it)) {
            let promise = format!("a result that loses `{extension}`");
            self.claim(Term::TRUE, &promise, (promise.clone(), Term::TRUE));
        }
    }

    /// The function takes these liberties with a pointer, which the target may have given up.
    pub(in crate::semantics) fn take_liberties(&mut self, pointer: Pointer, liberties: Handling) {
        if self.side == Side::Source {
            return;
        }
        let [old, new] = [Side::Source, Side::Target]
            .map(|side| self.frame_of(side).contract.parameters.clone());
        for ((old, new), tag) in old.iter().zip(&new).zip(1..) {
            if (old.handling - new.handling).intersects(liberties) {
                let is_it = self.terms.eq_int(pointer.tag, tag);
                self.claim(is_it, "a new `captures`", (String::new(), Term::TRUE));
            }
        }
    }
}
