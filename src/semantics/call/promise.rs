//! Promises whose meaning is not modelled. Ignoring one is safe in the source, where it could only
//! add undefined behaviour. In the target it stops a proof, unless the source makes it too.

use super::Handling;
use super::convention::{EXTENSIONS, own_convention};
use crate::ir::{Attr, Attribute, AttributeArgument, Attributes, SignatureAttributes};
use crate::semantics::{Encoded, Machine, Side, Value};
use crate::term::{Sort, Term};

/// At a call. A function's own parameters have these modelled.
const OF_CALLS: [&str; 8] = [
    "dead_on_return",
    "dead_on_unwind",
    "initializes",
    "mustprogress",
    "noalias",
    "nocallback",
    "returned",
    "writable",
];

/// At a call, and on the function itself.
const OF_FUNCTIONS: [&str; 7] = [
    "alloc-family",
    "allocalign",
    "allockind",
    "allocptr",
    "nocreateundeforpoison",
    "nodivergencesource",
    "speculatable",
];

/// What the store that `writable` stands for has a bearing on.
const ABOUT_WRITES: [&str; 3] = ["dead_on_return", "dead_on_unwind", "noalias"];

pub(super) const BELIED: &str = "an attribute that is false of its intrinsic";

/// What a promise says, and the values that it says it of.
pub type Promise = (String, Vec<Term>);

/// A promise that the source makes where `condition` holds.
#[derive(Debug)]
pub(super) struct Claim {
    condition: Term,
    promise: Promise,
}

/// `Handling` takes a part of a capture for its whole.
fn is_partial_capture(attribute: &Attribute) -> bool {
    matches!(&attribute.argument, AttributeArgument::Text(text)
        if attribute.kind == Attr::Captures
            && (text.contains("address_is_null") || text.contains("read_provenance")))
}

/// The attributes of a function, at place 0, and of its parameters.
fn with_places(signature: &SignatureAttributes) -> impl Iterator<Item = (usize, &Attribute)> {
    let lists = [&signature.function].into_iter().chain(&signature.parameters).enumerate();
    lists.flat_map(|(place, list)| list.0.iter().map(move |it| (place, it)))
}

fn of_call(signature: &SignatureAttributes) -> impl Iterator<Item = (usize, &Attribute)> {
    with_places(signature).filter(|(_, it)| match &*it.name {
        // A function that returns has made progress.
        "mustprogress" if signature.function.has(Attr::WillReturn) => false,
        name => OF_CALLS.contains(&name) || OF_FUNCTIONS.contains(&name) || is_partial_capture(it),
    })
}

impl Machine {
    /// The current instruction makes a promise, if `condition` holds. `name` is for people.
    pub(crate) fn claim(&mut self, condition: Term, name: &str, promise: Promise) {
        if condition == Term::FALSE {
            return;
        }
        if self.side == Side::Source {
            let reached = self.run().reached;
            let condition = self.terms.and(reached, condition);
            return self.calls.claims.push(Claim { condition, promise });
        }
        let (terms, (key, subject)) = (&mut self.terms, promise);
        let mut unexcused = condition;
        for Claim { condition, promise: (given, old) } in &self.calls.claims {
            let sorts = |values: &[Term]| Vec::from_iter(values.iter().map(|&it| terms.sort(it)));
            if *given == key && sorts(old) == sorts(&subject) {
                let same = Vec::from_iter(old.iter().zip(&subject).map(|(&a, &b)| terms.eq(a, b)));
                let excuse = terms.all(same.into_iter().chain([*condition]));
                unexcused = terms.and_not(unexcused, excuse);
            }
        }
        if unexcused == Term::FALSE {
            return;
        }
        let is_broken = self.terms.var("broken", Sort::Bool);
        let is_broken = self.terms.and(unexcused, is_broken);
        self.approximate_if(is_broken, format!("{name} is not modelled here"));
        self.undefined_if(is_broken, "a promise may be broken");
    }

    /// A claim that may well be false, so that the source may be undefined.
    pub(crate) fn suspect(&mut self, condition: Term, name: &str, promise: Promise) {
        if self.side == Side::Source {
            self.approximate_if(condition, format!("{name} is not modelled here"));
        }
        self.claim(condition, name, promise);
    }

    /// A claim that is about no value, and that its name tells from others.
    pub(crate) fn claim_by_name(&mut self, condition: Term, name: &str) {
        self.claim(condition, name, (name.into(), Vec::new()));
    }

    /// What tells a call from the others of its callee: the events before it, and its operands.
    pub(in crate::semantics) fn occasion(&mut self, operands: &[Value]) -> Vec<Term> {
        let position = *self.position();
        let mut occasion = vec![self.count(position)];
        for operand in operands {
            let bits = Vec::from_iter(operand.scalars.iter().map(|scalar| scalar.bits));
            occasion.extend(self.usual_read(&bits, &operand.reads));
        }
        occasion
    }

    fn claim_attribute(&mut self, place: &str, attribute: &Attribute, subject: Vec<Term>) {
        let promise = (format!("{place} {attribute:?}"), subject);
        self.claim(Term::TRUE, &format!("a new `{}`", attribute.name), promise);
    }

    /// `known` is what is taken as true of the callee.
    pub(super) fn claim_call_attributes(
        &mut self,
        lists: &[&SignatureAttributes],
        known: Option<&SignatureAttributes>,
        (callee, arguments): (Term, &[Value]),
    ) {
        for promise in lists.iter().flat_map(|list| of_call(list)) {
            if !known.is_some_and(|known| of_call(known).any(|it| it == promise)) {
                let subject = [vec![callee], self.occasion(arguments)].concat();
                self.claim_attribute(&format!("argument {}", promise.0), promise.1, subject);
            }
        }
    }

    /// `needs` is what the intrinsic does with each argument.
    pub(super) fn claim_intrinsic_attributes(
        &mut self,
        (name, signature): (&str, &SignatureAttributes),
        arguments: &[Value],
        needs: &[Handling],
    ) -> Encoded<()> {
        let fresh = signature.result.0.iter().filter(|it| it.kind == Attr::NoAlias);
        let on_arguments = of_call(signature).filter(|&(place, _)| place > 0);
        for (place, attribute) in on_arguments.chain(fresh.map(|it| (0, it))) {
            let subject = self.occasion(arguments);
            self.claim_attribute(&format!("{name} {place}"), attribute, subject);
        }
        for (index, (list, &needed)) in signature.parameters.iter().zip(needs).enumerate() {
            if !self.handling_of(list)?.contains(needed) {
                let promise = (format!("{name} {index}"), self.occasion(arguments));
                self.suspect(Term::TRUE, BELIED, promise);
            }
        }
        Ok(())
    }

    /// For the function itself, its parameters and its result.
    pub(in crate::semantics) fn claim_own_attributes(&mut self, signature: &SignatureAttributes) {
        for (place, attribute) in with_places(signature) {
            let name = &*attribute.name;
            if matches!(name, "speculatable" | "nocreateundeforpoison" | "initializes") {
                let promise = (format!("own {place} {attribute:?}"), Vec::new());
                self.suspect(Term::TRUE, &format!("`{name}`"), promise);
            } else if OF_FUNCTIONS.contains(&name)
                || EXTENSIONS.contains(&attribute.kind)
                || name == "allocsize"
                || is_partial_capture(attribute)
            {
                self.claim_attribute(&format!("own {place}"), attribute, Vec::new());
            }
        }
        let lists = signature.parameters.iter().enumerate();
        for (index, Attributes(list)) in lists.filter(|(_, list)| list.has(Attr::Writable)) {
            for name in list.iter().map(|it| &*it.name).filter(|it| ABOUT_WRITES.contains(it)) {
                let promise = (format!("writable {index} {name}"), Vec::new());
                self.claim(Term::TRUE, &format!("`writable` beside `{name}`"), promise);
            }
        }
        for extension in EXTENSIONS.into_iter().filter(|it| !signature.result.has(*it)) {
            self.claim_by_name(
                Term::TRUE,
                &format!("a result that loses `{}`", extension.spelling()),
            );
        }
        let promise = (own_convention(signature), Vec::new());
        self.claim(Term::TRUE, "a change to the function's calling convention", promise);
    }
}
