//! A call of a function whose body is unknown: who is called, and what is promised of it.

use std::rc::Rc;
use std::sync::Arc;

use super::{Conduct, Declaration, Handling, is_library_function, is_tail_call};
use crate::ir::{
    AddressSpace, AttributeArgument, Attributes, CallSite, Callee, SignatureAttributes, Span, Type,
};
use crate::semantics::memory::{Allocation, Storage};
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Encoded, Machine, Operation, Side, Value};
use crate::term::{Sort, Term};

/// Attributes that say how values are passed, and so must be the same in both calls.
const CONVENTIONS: [&str; 10] = [
    "byref",
    "byval",
    "inreg",
    "nest",
    "noalias",
    "signext",
    "sret",
    "swiftasync",
    "swiftself",
    "zeroext",
];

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
    /// Whether a different call, or none, might do as well.
    pub is_replaceable: bool,
}

impl Site {
    /// What is promised, but for how the call ends, which is checked where it does.
    pub fn effects(&self) -> Liberties {
        Liberties { conduct: self.promised.conduct | Conduct::EXITS, ..self.promised.clone() }
    }

    /// Whether this call, in the target, promises no more than the source's.
    pub fn keeps_to(&self, source: &Site) -> bool {
        let needed = source.promised.within(&self.declared);
        self.effects().within(&needed) == needed
    }
}

impl Declaration {
    fn accepts(&self, arguments: &[Value], result: &Type) -> bool {
        let given = arguments.iter().map(|argument| &argument.ty);
        let fixed = if self.variadic { self.parameters.len() } else { usize::MAX };
        self.result == *result && given.take(fixed).eq(&self.parameters)
    }
}

fn signature_text(arguments: &[Value], result: &Type, lists: &[&SignatureAttributes]) -> String {
    let conventions = |pick: &dyn Fn(&SignatureAttributes) -> Option<&Attributes>,
                       skipped: &str| {
        let stated = |name: &str| lists.iter().find_map(|list| pick(list)?.get(name));
        let names = CONVENTIONS.iter().filter(|name| **name != skipped);
        names.filter_map(|name| Some(format!(" {name}{:?}", stated(name)?))).collect::<String>()
    };
    let mut text = format!("{result}{}", conventions(&|list| Some(&list.result), ""));
    for (index, argument) in arguments.iter().enumerate() {
        text += &format!(
            ", {}{}",
            argument.ty,
            conventions(&|list| list.parameters.get(index), "noalias")
        );
    }
    let keywords =
        lists[0].function.0.iter().filter(|it| it.name.ends_with("cc") && &*it.name != "ccc");
    keywords.fold(text, |text, convention| format!("{text} {}", convention.name))
}

impl Machine {
    fn declaration(&self, side: Side, name: Option<&str>) -> Option<Rc<Declaration>> {
        self.calls.declarations[side as usize].get(name?).cloned()
    }

    fn liberties(&self, attributes: &SignatureAttributes, count: usize) -> Encoded<Liberties> {
        let mut liberties = Liberties::all(count);
        liberties.conduct = self.conduct_of(&attributes.function)?;
        for (handling, list) in liberties.handlings.iter_mut().zip(&attributes.parameters) {
            // The callee gets a copy, which the caller reads.
            *handling = if list.has("byval") { Handling::READ } else { self.handling_of(list)? };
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
    fn doubt_callees(&mut self, key: Term, arguments: &[Value], result: &Type) -> Encoded<()> {
        let mut declarations = Vec::from_iter(self.calls.declarations[self.side as usize].clone());
        declarations.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, declaration) in declarations {
            let SignatureAttributes { function, result: on_result, parameters } =
                &declaration.attributes;
            let is_plain =
                [function, on_result].into_iter().chain(parameters).all(|it| it.0.is_empty());
            let own = self.callee_key(&name)?;
            let is_it = self.terms.eq(key, own);
            if !declaration.accepts(arguments, result) {
                self.suspect(
                    is_it,
                    "a call that does not fit its callee",
                    (format!("{name} {result}"), key),
                );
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
            self.doubt_callees(key, arguments, result)?;
        }
        let mut own = self.declaration(self.side, name.as_deref());
        let mut known = self.declaration(Side::Source, name.as_deref()).or(own.clone());
        if own.take_if(|own| !own.accepts(arguments, result)).is_some() {
            self.suspect(
                Term::TRUE,
                "a call that does not fit its callee",
                (format!("{name:?}"), key),
            );
        }
        known.take_if(|known| !known.accepts(arguments, result));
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
        // What the source promises of itself, it promises of its callees.
        let inherited = Conduct::FREE | Conduct::SYNCHRONISE | Conduct::RECURSE;
        promised.conduct -= inherited - self.frame_of(Side::Source).contract.conduct;
        // A rule cannot declare its callees, and takes one that writes nothing to return.
        if !self.calls.is_in_function && !promised.conduct.intersects(Conduct::WRITE) {
            declared.conduct -= Conduct::DIVERGE | Conduct::UNWIND;
        }
        let is_defined = own.as_ref().is_some_and(|own| own.is_defined);
        let is_copied = |index| {
            lists.iter().any(|list| {
                list.parameters.get(index).is_some_and(|it: &Attributes| it.has("byval"))
            })
        };
        let site = Site {
            span: operation.span,
            key,
            signature: signature_text(arguments, result, &lists),
            arguments: self.constrain_arguments(arguments, &lists)?,
            result: result.clone(),
            promised,
            declared,
            is_tail: is_tail_call(call) && !(0..count).any(is_copied),
            is_replaceable: is_defined
                || matches!(callee, Callee::Assembly(_))
                || (0..count).any(is_copied),
            number: name.as_deref().map(|name| self.global_number(name)).transpose()?,
        };
        self.claim_call_attributes(&lists, known.as_ref().map(|known| &known.attributes), key);
        let mut refusals = self.frame().contract.no_builtins.iter();
        let is_refused = refusals
            .any(|it| &**it == "no-builtins" || it.strip_prefix("no-builtin-") == name.as_deref());
        let is_builtin = !is_defined && (!(has("nobuiltin") || is_refused) || has("builtin"));
        let library = name.clone().filter(|name| is_builtin && is_library_function(name));
        let modelled = match &library {
            Some(name) => self.library_call(name, operation, &site)?,
            None => None,
        };
        let value = match modelled {
            Some(value) => value,
            None => {
                if library.is_some() || has("allockind") {
                    let name = name.as_deref().unwrap_or_default();
                    self.approximate_if(Term::TRUE, format!("what `@{name}` does is not modelled"));
                }
                self.unknown_call(site, &lists, has("convergent"))?
            }
        };
        let constraints = self.constraints(lists.iter().map(|list| &list.result))?;
        self.constrain(value, &constraints)
    }

    fn unknown_call(
        &mut self,
        site: Site,
        lists: &[&SignatureAttributes],
        is_convergent: bool,
    ) -> Encoded<Value> {
        let is_fresh = lists.iter().any(|list| list.result.has("noalias"));
        let parameters = lists.iter().flat_map(|list| list.parameters.iter().zip(&site.arguments));
        let returned = parameters
            .filter(|(list, argument)| list.has("returned") && argument.ty == site.result);
        let returned = returned.map(|(_, argument)| argument.clone()).next();
        let arguments = site.arguments.clone();
        let (flags_ty, reach) = (site.result.clone(), self.reach(&site)?);
        let value = if site.promised.conduct.intersects(Conduct::WRITE) || is_convergent || is_fresh
        {
            let site = Site { is_replaceable: site.is_replaceable || is_convergent, ..site };
            let (value, response) = self.event(site, reach)?;
            match flags_ty {
                Type::Ptr(space) if is_fresh => self.fresh_block(space, &response)?,
                _ => value,
            }
        } else {
            let is_total = lists.iter().any(|list| list.function.has("speculatable"));
            self.pure_call(site, reach, is_total)?
        };
        if let Some(argument) = returned {
            // A second read, since the first has been passed.
            return self.renew(&argument, &argument.reads);
        }
        match lists.iter().find_map(|list| list.function.get("allocsize")) {
            Some(AttributeArgument::Integers(positions)) => {
                self.allocated(value, positions, &arguments)
            }
            _ => Ok(value),
        }
    }

    /// A `noalias` result: null, or a block that nothing else points to.
    fn fresh_block(&mut self, space: AddressSpace, response: &[Term]) -> Encoded<Value> {
        let size = self.unknown_size("fresh-size", space, response);
        let pointer = self.allocate(Allocation::in_order(Storage::Returned), space, size, 1)?;
        let (fails, null) =
            (self.unknown("fails", response, Sort::Bool), self.block_pointer(space, 0));
        let block = self.terms.ite(fails, null.block, pointer.block);
        let bits = self.pack(Pointer { block, ..pointer });
        self.broadcast(&Type::Ptr(space), bits)
    }

    /// The result of an `allocsize` function has as many bytes as these arguments multiply to.
    fn allocated(
        &mut self,
        result: Value,
        positions: &[u64],
        arguments: &[Value],
    ) -> Encoded<Value> {
        let pointer = self.defined_pointer(&result)?;
        let mut size = self.fixed_size(pointer.space, 1);
        for &position in positions {
            let factor =
                arguments.get(position as usize).filter(|it| matches!(it.ty, Type::Int(_)));
            let factor = factor.ok_or_else(|| self.unsupported("this form of `allocsize`"))?;
            let factor = self.defined_bits(factor, "the size is undef or poison");
            let factor = self.as_size(pointer.space, factor);
            size = self.array_size(factor, size);
        }
        self.require_dereferenceable(pointer, size.bytes, true);
        Ok(result)
    }
}
