//! A call of a function whose body is unknown: who is called, what it may do and what it can reach.

use std::rc::Rc;
use std::sync::Arc;

use super::{Conduct, Declaration, Handling, is_library_function, is_tail_call};
use crate::ir::{AttributeArgument, Attributes, CallSite, Callee, SignatureAttributes, Span, Type};
use crate::semantics::memory::{Allocation, Scope, Storage};
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Encoded, Machine, Operation, Scalar, Side, Value};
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

/// The memory that a callee can reach.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    pub read: Scope,
    pub written: Scope,
    pub freed: Scope,
    /// The local blocks that it can return or store pointers to.
    pub known: Scope,
    /// Whether it can reach the caller's stack, or could if it were no tail call.
    pub sees_stack: Term,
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
        let is_builtin = !is_defined && (!has("nobuiltin") || has("builtin"));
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
    fn fresh_block(&mut self, space: crate::ir::AddressSpace, response: &[Term]) -> Encoded<Value> {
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

    /// Each pointer among the scalars of a value.
    pub(crate) fn pointers_in(&mut self, value: &Value) -> Encoded<Vec<(Pointer, Scalar)>> {
        let slots = self.slots(&value.ty)?.into_iter().zip(&value.scalars);
        let pointers = slots.filter_map(|(slot, &scalar)| match slot.ty {
            Type::Ptr(space) => Some((self.unpack(space, scalar.bits), scalar)),
            _ => None,
        });
        Ok(pointers.collect())
    }

    /// What the callee may do with an argument, as far as its conduct lets it.
    fn handling(site: &Site, index: usize) -> Handling {
        let (conduct, mut handling) = (site.promised.conduct, site.promised.handlings[index]);
        let is_copy = handling == Handling::READ;
        let limits = [
            (conduct.contains(Conduct::READ_ARGUMENTS) || is_copy, Handling::READ),
            (conduct.contains(Conduct::WRITE_ARGUMENTS), Handling::WRITE),
            (conduct.contains(Conduct::FREE), Handling::FREE),
            (
                conduct.intersects(Conduct::WRITE | Conduct::UNWIND),
                Handling::KEEP_ADDRESS | Handling::KEEP_PROVENANCE,
            ),
            (site.result != Type::Void, Handling::RETURN_ADDRESS | Handling::RETURN_PROVENANCE),
        ];
        for (_, liberty) in limits.into_iter().filter(|(is_possible, _)| !is_possible) {
            handling -= liberty;
        }
        handling
    }

    /// Hands the arguments over, and checks the callee's liberties against the caller's promises.
    pub(super) fn reach(&mut self, site: &Site) -> Encoded<Reach> {
        let (conduct, reached) = (site.promised.conduct, self.run().reached);
        let [mut read, mut written, mut returned] = [(); 3].map(|()| Scope::default());
        let mut exceeds = self.terms.bool(
            !self
                .frame_of(self.side)
                .contract
                .conduct
                .contains(conduct & Conduct::MEMORY - Conduct::ARGUMENTS),
        );
        for (index, argument) in site.arguments.iter().enumerate() {
            let handling = Self::handling(site, index);
            // A callee cannot use a pointer that varies, so one read of it will do.
            let usual = Value::new(argument.ty.clone(), self.split_undef(argument).0);
            for (pointer, scalar) in self.pointers_in(&usual)? {
                let (is_usable, is_local) =
                    (self.terms.not(scalar.poison), self.is_local(pointer.block));
                self.capture(pointer, is_usable, handling);
                let uses = [
                    (Handling::READ, Conduct::READ, &mut read),
                    (Handling::WRITE, Conduct::WRITE, &mut written),
                ];
                for (_, kind, scope) in
                    uses.into_iter().filter(|(liberty, ..)| handling.contains(*liberty))
                {
                    scope.blocks.push((pointer.block, is_usable));
                    let is_forbidden = self.exceeds_effects(pointer, kind);
                    exceeds = self.terms.or(exceeds, is_forbidden);
                }
                if is_local != Term::FALSE && handling.contains(Handling::KEEP_PROVENANCE) {
                    let is_kept = self.terms.and(reached, is_usable);
                    self.trace().kept.blocks.push((pointer.block, is_kept));
                }
                if is_local != Term::FALSE && handling.contains(Handling::RETURN_PROVENANCE) {
                    returned.blocks.push((pointer.block, is_usable));
                }
            }
        }
        self.check_liberties(site, exceeds);
        let kept = self.trace().kept.clone();
        let escaped = self.reachable_locals(&kept, &read);
        self.trace().kept = escaped.clone();
        for (scope, kind) in [(&mut read, Conduct::READ), (&mut written, Conduct::WRITE)] {
            if (conduct & kind).intersects(Conduct::OTHER | Conduct::ERRNO) {
                scope.outside = true;
                scope.blocks.retain(|&(block, _)| self.is_local(block) != Term::FALSE);
                scope.blocks.extend(&escaped.blocks);
            }
        }
        let everything =
            Scope { outside: true, blocks: [&read.blocks[..], &written.blocks].concat() };
        let sees_stack = self.without_stack(&everything).1;
        if site.is_tail {
            (read, written) = (self.without_stack(&read).0, self.without_stack(&written).0);
        }
        // An allocator keeps its books where the module cannot see them.
        let mut freed = Scope {
            outside: written.outside || conduct.contains(Conduct::WRITE_HIDDEN),
            ..written.clone()
        };
        if !conduct.contains(Conduct::FREE) {
            freed = Scope::default();
        }
        returned.blocks.extend(escaped.blocks);
        Ok(Reach { read, written, freed, known: returned, sees_stack })
    }

    /// `exceeds` is when the callee may access memory that the caller has promised not to.
    fn check_liberties(&mut self, site: &Site, exceeds: Term) {
        let (conduct, contract) = (site.promised.conduct, self.frame().contract.clone());
        let key = (format!("calls {:?}", contract.conduct & Conduct::MEMORY), site.key);
        self.suspect(exceeds, "the function's `memory` attribute", key);
        let mut unproved = conduct - contract.conduct;
        // To free is to write, which has been checked.
        if !contract.conduct.intersects(Conduct::WRITE) {
            unproved -= Conduct::FREE;
        }
        let is_unproved =
            unproved.intersects(Conduct::FREE | Conduct::SYNCHRONISE | Conduct::RECURSE);
        let promise = "a new `nofree`, `nosync` or `norecurse`";
        self.suspect(self.terms.bool(is_unproved), promise, (promise.into(), site.key));
        let has_noalias = contract.parameters.iter().any(|rules| rules.noalias);
        let is_rival = has_noalias && conduct.intersects(Conduct::ARGUMENTS | Conduct::OTHER);
        self.suspect(
            self.terms.bool(is_rival),
            "`noalias` beside a call",
            ("noalias".into(), site.key),
        );
        if conduct.intersects(Conduct::ERRNO) && !conduct.intersects(Conduct::OTHER) {
            self.approximate_if(Term::TRUE, "`errnomem` is not modelled");
        }
    }

    /// Makes what follows depend on the call's return. `unknown` gives the callee's decisions.
    /// Returns whether it diverges and whether it unwinds.
    pub(super) fn leave(&mut self, site: &Site, name: &str, response: &[Term]) -> [Term; 2] {
        let possible = site.declared.conduct;
        let mut decide = |exit: Conduct, later: Conduct, label: &str| match possible.contains(exit)
        {
            true if possible.intersects(later) => {
                self.unknown(&format!("{name}.{label}"), response, Sort::Bool)
            }
            is_last => self.terms.bool(is_last),
        };
        let diverges = decide(Conduct::DIVERGE, Conduct::UNWIND | Conduct::RETURN, "diverges");
        let unwinds = decide(Conduct::UNWIND, Conduct::RETURN, "unwinds");
        let unwinds = self.terms.and_not(unwinds, diverges);
        let stays = self.terms.or(diverges, unwinds);
        let returns = self.terms.not(stays);
        let allowed = site.promised.conduct & (self.frame().contract.conduct | Conduct::RETURN);
        let exits = [
            (Conduct::DIVERGE, diverges, "the callee never returns, against `willreturn`"),
            (Conduct::UNWIND, unwinds, "the callee unwinds, against `nounwind`"),
            (Conduct::RETURN, returns, "the callee returns, against `noreturn`"),
        ];
        for (_, happens, reason) in exits.into_iter().filter(|(exit, ..)| !allowed.contains(*exit))
        {
            self.undefined_if(happens, reason);
        }
        let reached = self.run().reached;
        let (diverged, unwound) =
            (self.terms.and(reached, diverges), self.terms.and(reached, unwinds));
        self.trace().exits.push(super::event::Exit { callee: site.number, diverged, unwound });
        let goes_on = if allowed.contains(Conduct::RETURN) { returns } else { Term::FALSE };
        self.run().reached = self.terms.and(reached, goes_on);
        [diverges, unwinds]
    }

    /// A result that is an unknown function of `response`. It may be poison, but not undef.
    pub(super) fn unknown_result(
        &mut self,
        ty: &Type,
        name: &str,
        response: &[Term],
        known: &Scope,
    ) -> Encoded<Value> {
        let scalars = self.each_slot(ty, |machine, position, ty| {
            let crate::term::Width::Fixed(width) = machine.scalar_width(ty)? else {
                return Err(crate::semantics::Unmodelled::NeedsFixedWidths);
            };
            let name = format!("{name}.result{position}");
            let mut bits =
                machine.unknown(&format!("{name}.i{width}"), response, Sort::bits(width));
            if let Type::Ptr(space) = ty {
                bits = machine.pointer_from_outside(*space, bits, known);
            }
            Ok(Scalar {
                bits,
                poison: machine.unknown(&format!("{name}.poison"), response, Sort::Bool),
            })
        })?;
        Ok(Value::new(ty.clone(), scalars))
    }
}
