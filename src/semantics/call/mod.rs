//! Calls. One that may write is an event, which both sides must have in the same order; any other
//! is an unknown function of its arguments and of the memory that it reads.

mod callee;
mod compare;
mod conduct;
mod constraint;
mod convention;
mod event;
mod library;
mod promise;
mod pure;
mod site;
mod unknown;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use compare::{Aspect, Difference};
pub(super) use conduct::{Conduct, Handling};
pub(super) use constraint::Constraint;
pub(super) use event::POSITION_BITS;
pub use event::Position;
pub use library::is_library_function;

use super::{Encoded, Machine, Operation, Value};
use crate::ir::{
    Attr, AttributeArgument, Attributes, CallSite, Callee, Effect, Function, Intrinsic, Op,
    SignatureAttributes, Type,
};
use crate::term::Term;

/// Attributes that change the meaning of a function or a call in ways that are not modelled.
const UNMODELLED_ATTRIBUTES: [&str; 8] = [
    "denormal_fpenv",
    "inalloca",
    "naked",
    "preallocated",
    "presplitcoroutine",
    "returns_twice",
    "strictfp",
    "swifterror",
];

/// Intrinsics that only guide passes.
const INERT_INTRINSICS: [&str; 4] = [
    "llvm.donothing",
    "llvm.sideeffect",
    "llvm.experimental.noalias.scope.decl",
    "llvm.pseudoprobe",
];

/// What a module says of a function that is called.
#[derive(Debug)]
pub(super) struct Declaration {
    attributes: SignatureAttributes,
    result: Type,
    parameters: Vec<Type>,
    variadic: bool,
    is_defined: bool,
}

#[derive(Debug, Default)]
pub struct Calls {
    /// Whether there are indirect calls, so that a callee is known by its address.
    pub(super) by_address: bool,
    /// Whether the sides are functions, and not those of a rule.
    pub(super) is_in_function: bool,
    declarations: [FxHashMap<Arc<str>, Rc<Declaration>>; 2],
    traces: [event::Trace; 2],
    pure: Vec<pure::PureCall>,
    claims: Vec<promise::Claim>,
}

impl Calls {
    pub(super) fn declare(&mut self, side: super::Side, function: &Function) {
        let declaration = Declaration {
            attributes: function.attributes.clone(),
            result: function.result.clone(),
            parameters: function.parameters.iter().map(|parameter| parameter.ty.clone()).collect(),
            variadic: function.variadic,
            is_defined: !function.is_declaration(),
        };
        self.declarations[side as usize].insert(function.name.clone(), Rc::new(declaration));
    }
}

fn is_tail_call(call: &CallSite) -> bool {
    call.attributes.function.has(Attr::Tail) || call.attributes.function.has(Attr::MustTail)
}

/// What an intrinsic does with each of its first arguments.
fn needs(op: &Op) -> [Handling; 2] {
    let mut needs = [Handling::empty(); 2];
    if let Effect::Access { reads, writes } = op.effect() {
        reads.into_iter().for_each(|pointer| needs[pointer] |= Handling::READ);
        writes.into_iter().for_each(|pointer| needs[pointer] |= Handling::WRITE);
    }
    if *op == Op::Intrinsic(Intrinsic::PtrMask) {
        needs[0] = Handling::RETURN;
    }
    needs
}

/// Whether this is a call that does nothing, whatever its operands are.
pub fn is_inert(op: &Op) -> bool {
    matches!(op, Op::Call(Callee::Named(name)) if INERT_INTRINSICS.contains(&&**name))
}

impl Machine {
    pub(super) fn check_attributes(&self, attributes: &SignatureAttributes) -> Encoded<()> {
        let lists =
            [&attributes.function, &attributes.result].into_iter().chain(&attributes.parameters);
        let mut keywords = lists.flat_map(|list| &list.0);
        let unmodelled = keywords.find(|attribute| {
            UNMODELLED_ATTRIBUTES.contains(&&*attribute.name)
                && !matches!(attribute.argument, AttributeArgument::String(_))
        });
        unmodelled.map_or(Ok(()), |found| Err(self.unsupported(format!("`{}`", found.name))))
    }

    pub(super) fn conduct_of(&self, attributes: &Attributes) -> Encoded<Conduct> {
        Conduct::of(attributes).map_err(|text| self.unsupported(format!("`{text}`")))
    }

    pub(super) fn handling_of(&self, attributes: &Attributes) -> Encoded<Handling> {
        Handling::of(attributes).map_err(|text| self.unsupported(format!("`{text}`")))
    }

    /// Also gets each intrinsic with call attributes or bundles.
    pub(super) fn execute_call(
        &mut self,
        operation: &Operation,
        operands: &[Value],
    ) -> Encoded<Value> {
        let plain = CallSite::default();
        let call = operation.call.unwrap_or(&plain);
        self.check_attributes(&call.attributes)?;
        let callee_count = usize::from(*operation.op == Op::Call(Callee::Indirect));
        let count =
            call.bundles.first().map_or(operands.len() - callee_count, |b| b.operands.start);
        for bundle in &call.bundles {
            if *operation.op != Op::Intrinsic(Intrinsic::Assume) {
                return Err(self.unsupported(format!("the operand bundle `{}`", bundle.tag)));
            }
            self.assume_bundle(&bundle.tag, &operands[bundle.operands.clone()])?;
        }
        match operation.op {
            Op::Call(Callee::Named(name)) if name.starts_with("llvm.") => {
                self.attributed_intrinsic(operation, call, &operands[..count])
            }
            Op::Call(callee) => self.call(operation, call, callee, operands, count),
            Op::Intrinsic(Intrinsic::Trap) => {
                self.trap(self.conduct_of(&call.attributes.function)?)
            }
            _ => self.attributed_intrinsic(operation, call, &operands[..count]),
        }
    }

    fn attributed_intrinsic(
        &mut self,
        operation: &Operation,
        call: &CallSite,
        arguments: &[Value],
    ) -> Encoded<Value> {
        let conduct = self.conduct_of(&call.attributes.function)?;
        let name = format!("{:?}", operation.op);
        let touches_memory =
            arguments.iter().any(|value| matches!(value.ty.scalar(), Type::Ptr(_)));
        if touches_memory && !conduct.contains(Conduct::ARGUMENTS) {
            let promise = (format!("{name} {conduct:?}"), self.occasion(arguments));
            self.suspect(Term::TRUE, "a `memory` attribute on an intrinsic", promise);
        }
        self.claim_intrinsic_attributes(
            (&name, &call.attributes),
            arguments,
            &needs(operation.op),
        )?;
        let arguments = self.constrain_arguments(arguments, &[&call.attributes])?;
        let result = match operation.op {
            Op::Call(Callee::Named(name)) => return Err(self.unsupported(format!("`{name}`"))),
            _ => {
                self.as_call(is_tail_call(call), |machine| machine.dispatch(operation, &arguments))?
            }
        };
        self.undefined_if(
            self.terms.bool(!conduct.contains(Conduct::RETURN)),
            "a `noreturn` call returns",
        );
        let constraints = self.constraints([&call.attributes.result])?;
        self.constrain(result, &constraints)
    }

    fn constrain_arguments(
        &mut self,
        arguments: &[Value],
        signatures: &[&SignatureAttributes],
    ) -> Encoded<Vec<Value>> {
        let constrained = arguments.iter().enumerate().map(|(index, argument)| {
            let lists = signatures.iter().filter_map(|signature| signature.parameters.get(index));
            let constraints = self.constraints(lists)?;
            self.constrain(argument.clone(), &constraints)
        });
        constrained.collect()
    }
}
