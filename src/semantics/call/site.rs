//! A call of a function: who is called, and what is promised of it.

use std::rc::Rc;
use std::sync::Arc;

use super::convention::{call_signature, calling_convention, omits_conventions};
use super::unknown::is_fresh;
use super::{Conduct, Declaration, Handling, is_library_function, is_tail_call};
use crate::ir::{Attr, Attributes, CallSite, Callee, SignatureAttributes, Span, Type};
use crate::semantics::pointer::BLOCK_BITS;
use crate::semantics::{Encoded, Machine, Operation, Side, Value};
use crate::term::Term;

const MISFIT: &str = "a call that does not fit its callee";

/// What a function may do, and what it may do with each argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Liberties {
    pub conduct: Conduct,
    pub handlings: Vec<Handling>,
}

impl Liberties {
    pub fn all(argument_count: usize) -> Liberties {
        Liberties { conduct: Conduct::all(), handlings: vec![Handling::all(); argument_count] }
    }

    pub fn within(&self, other: &Liberties) -> Liberties {
        let handlings = self.handlings.iter().zip(&other.handlings).map(|(&a, &b)| a & b);
        Liberties { conduct: self.conduct & other.conduct, handlings: handlings.collect() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub span: Span,
    /// The callee's block; absent for an indirect call.
    pub number: Option<u32>,
    /// Tells callees apart.
    pub key: Term,
    /// The types and the conventions.
    pub signature: String,
    pub arguments: Vec<Value>,
    pub result: Type,
    /// What the call's attributes leave to the callee. Anything more is undefined behaviour.
    pub promised: Liberties,
    /// What the source's module says of the callee, which is taken as true.
    pub declared: Liberties,
    pub is_tail: bool,
    /// The positions of the `byval` arguments.
    pub copied: Vec<usize>,
    /// Whether a different call, or none, might do as well.
    pub is_replaceable: bool,
}

impl Site {
    /// What is promised, but for how the call ends, which is checked where it does.
    pub fn effects(&self) -> Liberties {
        Liberties { conduct: self.promised.conduct | Conduct::EXITS, ..self.promised.clone() }
    }

    /// Whether the callee has anywhere to put a pointer, other than its result.
    pub fn can_keep(&self) -> bool {
        self.promised.conduct.intersects(Conduct::WRITE | Conduct::UNWIND)
    }

    /// Whether the result may be a number from which the pointer can be made again.
    pub fn may_return_address(&self) -> bool {
        !matches!(self.result.scalar(), Type::Void | Type::Ptr(_))
    }

    /// Whether this call, in the target, promises no more than the source's.
    pub fn keeps_to(&self, source: &Site) -> bool {
        let needed = source.promised.within(&self.declared);
        self.effects().within(&needed) == needed
    }
}

impl Declaration {
    fn accepts(&self, call: &CallSite, arguments: &[Value], result: &Type) -> bool {
        let given = arguments.iter().map(|argument| &argument.ty);
        let fixed = if self.variadic { self.parameters.len() } else { usize::MAX };
        self.result == *result
            && given.take(fixed).eq(&self.parameters)
            && calling_convention(&self.attributes) == calling_convention(&call.attributes)
    }
}

impl Machine {
    fn declaration(&self, side: Side, name: Option<&str>) -> Option<Rc<Declaration>> {
        self.calls.declarations[side as usize].get(name?).cloned()
    }

    fn liberties(&self, attributes: &SignatureAttributes, count: usize) -> Encoded<Liberties> {
        let mut liberties = Liberties::all(count);
        liberties.conduct = self.conduct_of(&attributes.function)?;
        // Threads meet through memory, or in a convergent call.
        if !liberties.conduct.intersects(Conduct::MEMORY)
            && !attributes.function.has(Attr::Convergent)
        {
            liberties.conduct -= Conduct::SYNCHRONISE;
        }
        for (handling, list) in liberties.handlings.iter_mut().zip(&attributes.parameters) {
            // The callee gets a copy, which the caller reads.
            *handling =
                if list.has(Attr::ByVal) { Handling::READ } else { self.handling_of(list)? };
        }
        Ok(liberties)
    }

    /// The callee's name where it is known, and the term that tells it from others.
    fn resolve_callee(
        &mut self,
        callee: &Callee,
        operands: &[Value],
    ) -> Encoded<(Option<Arc<str>>, Term)> {
        let name = match callee {
            Callee::Named(name) | Callee::Assembly(name) => name.clone(),
            Callee::Indirect => {
                let pointer = self.defined_pointer(&operands[operands.len() - 1])?;
                match self.global_at(pointer) {
                    Some(name) => name,
                    None if self.calls.by_address && pointer.space == self.layout.program_space => {
                        let is_null = self.is_null(pointer);
                        self.undefined_if(is_null, "the callee is null");
                        return Ok((None, self.expose(pointer, false)));
                    }
                    None => return Err(self.unsupported("this indirect call")),
                }
            }
        };
        let key = self.callee_key(&name)?;
        Ok((Some(name), key))
    }

    pub(super) fn callee_key(&mut self, name: &str) -> Encoded<Term> {
        let number = self.global_number(name)?;
        if !self.calls.by_address {
            return Ok(self.number(BLOCK_BITS, number.into()));
        }
        let pointer = self.block_pointer(self.layout.program_space, number);
        Ok(self.expose(pointer, false))
    }

    /// An indirect call knows nothing of the declaration of the function that it turns out to call.
    fn doubt_callees(
        &mut self,
        call: &CallSite,
        key: Term,
        arguments: &[Value],
        result: &Type,
    ) -> Encoded<()> {
        let mut declarations = Vec::from_iter(self.calls.declarations[self.side as usize].clone());
        declarations.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, declaration) in declarations {
            let SignatureAttributes { function, result: on_result, parameters } =
                &declaration.attributes;
            let is_plain =
                [function, on_result].into_iter().chain(parameters).all(|it| it.0.is_empty());
            let own = self.callee_key(&name)?;
            let is_it = self.terms.eq(key, own);
            if !declaration.accepts(call, arguments, result) {
                let signature = call_signature(arguments, result, &[&call.attributes]);
                self.suspect(is_it, MISFIT, (signature, vec![key]));
            } else if !is_plain || declaration.is_defined || is_library_function(&name) {
                self.approximate_if(
                    is_it,
                    format!("an indirect call of `@{name}` is not modelled"),
                );
            }
        }
        Ok(())
    }

    /// The first `count` operands are the arguments.
    pub(super) fn call(
        &mut self,
        operation: &Operation,
        call: &CallSite,
        callee: &Callee,
        operands: &[Value],
        count: usize,
    ) -> Encoded<Value> {
        let (name, key) = self.resolve_callee(callee, operands)?;
        let (arguments, result) = (&operands[..count], operation.ty);
        if name.is_none() {
            self.doubt_callees(call, key, arguments, result)?;
        }
        let mut own = self.declaration(self.side, name.as_deref());
        let mut known = self.declaration(Side::Source, name.as_deref()).or(own.clone());
        if own.take_if(|own| !own.accepts(call, arguments, result)).is_some() {
            let signature = call_signature(arguments, result, &[&call.attributes]);
            self.suspect(Term::TRUE, MISFIT, (signature, vec![key]));
        } else if own
            .as_ref()
            .is_some_and(|own| omits_conventions(&call.attributes, &own.attributes))
        {
            let signature = call_signature(arguments, result, &[&call.attributes]);
            self.claim(Term::TRUE, MISFIT, (signature, vec![key]));
        }
        known.take_if(|known| !known.accepts(call, arguments, result));
        let mut lists = vec![&call.attributes];
        lists.extend(own.as_ref().map(|own| &own.attributes));
        lists.iter().try_for_each(|list| self.check_attributes(list))?;
        let has = |attribute| lists.iter().any(|list| list.function.has(attribute));
        let mut declared = match &known {
            Some(known) => self.liberties(&known.attributes, count)?,
            None => Liberties::all(count),
        };
        let mut promised = declared.clone();
        for list in &lists {
            promised = promised.within(&self.liberties(list, count)?);
        }

        // A rule cannot declare its callees, and takes one that writes nothing to return.
        if !self.calls.is_in_function && !promised.conduct.intersects(Conduct::WRITE) {
            declared.conduct -= Conduct::DIVERGE | Conduct::UNWIND;
        }
        let is_defined = own.as_ref().is_some_and(|own| own.is_defined);
        let is_copied = |&index: &usize| {
            lists.iter().any(|list| {
                list.parameters.get(index).is_some_and(|it: &Attributes| it.has(Attr::ByVal))
            })
        };
        let copied: Vec<usize> = (0..count).filter(is_copied).collect();
        let site = Site {
            span: operation.span,
            key,
            signature: call_signature(arguments, result, &lists),
            arguments: self.constrain_arguments(arguments, &lists)?,
            result: result.clone(),
            promised,
            declared,
            is_tail: is_tail_call(call),
            is_replaceable: is_defined
                || matches!(callee, Callee::Assembly(_))
                || !copied.is_empty(),
            copied,
            number: name.as_deref().map(|name| self.global_number(name)).transpose()?,
        };
        self.claim_call_attributes(
            &lists,
            known.as_ref().map(|known| &known.attributes),
            (key, arguments),
        );
        let mut refusals = self.frame().contract.no_builtins.iter();
        let is_refused = refusals
            .any(|it| &**it == "no-builtins" || it.strip_prefix("no-builtin-") == name.as_deref());
        let is_builtin =
            !is_defined && (!(has(Attr::NoBuiltin) || is_refused) || has(Attr::Builtin));
        let library = name.clone().filter(|name| is_builtin && is_library_function(name));
        let modelled = match &library {
            Some(name) if !is_fresh(&lists) || name.ends_with("alloc") => {
                self.as_call(site.is_tail, |machine| machine.library_call(name, operation, &site))?
            }
            _ => None,
        };
        let value = match modelled {
            Some(value) => value,
            None => {
                if library.is_some() || has(Attr::AllocKind) {
                    let name = name.as_deref().unwrap_or_default();
                    self.approximate_if(Term::TRUE, format!("what `@{name}` does is not modelled"));
                }
                let promise = ("builtin".into(), vec![key]);
                self.claim(
                    self.terms.bool(library.is_some()),
                    "a call that loses `nobuiltin`",
                    promise,
                );
                self.unknown_call(site, &lists, has(Attr::Convergent))?
            }
        };
        let constraints = self.constraints(lists.iter().map(|list| &list.result))?;
        self.constrain_received(value, &constraints)
    }
}
