//! A call of a function whose body is unknown, and what its attributes say of its result.

use super::Caller;
use super::response::Response;
use super::site::Site;
use crate::ir::{
    Attr, Attribute, AttributeArgument, Bits, Effects, Flags, Holder, Role, SignatureAttributes,
    Type,
};
use crate::semantics::memory::Size;
use crate::semantics::promise::Promise;
use crate::semantics::{Encoded, Side, Value};
use crate::term::{Sort, Term};

/// The attributes that bear on one call.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    /// Those that the executing side states: the call's own, and its declaration's.
    pub stated: &'a [&'a SignatureAttributes],
    /// Those that are taken as true.
    pub known: Option<&'a SignatureAttributes>,
}

impl<'a> Lists<'a> {
    pub fn all(self) -> impl Iterator<Item = &'a SignatureAttributes> {
        self.stated.iter().copied().chain(self.known)
    }

    pub fn have(self, holder: Holder, kind: Attr) -> bool {
        self.all().any(|list| list.of(holder).has(kind))
    }

    pub fn trusted(self) -> Vec<(Holder, Attribute)> {
        let own =
            self.unchecked().filter(|&(.., role, is_known)| role == Role::Trusted && !is_known);
        own.map(|(holder, attribute, ..)| (holder, attribute.clone())).collect()
    }

    /// Each attribute that is stated and that is not checked, with its role and whether it is known.
    fn unchecked(self) -> impl Iterator<Item = (Holder, &'a Attribute, Role, bool)> {
        // A function that returns has made progress.
        let is_implied = move |it: &Attribute| {
            it.kind == Attr::MustProgress && self.have(Holder::Function, Attr::WillReturn)
        };
        let lists = self.stated.iter().flat_map(|signature| signature.lists());
        lists.flat_map(move |(holder, list)| {
            let roles = list.roles(holder.on_call()).filter(move |(attribute, role)| {
                matches!(role, Role::Trusted | Role::Promise | Role::Unknown)
                    && !is_implied(attribute)
            });
            roles.map(move |(attribute, role)| {
                let is_known = self.known.is_some_and(|it| it.of(holder).0.contains(attribute));
                (holder, attribute, role, is_known)
            })
        })
    }
}

/// Whether a modelled function of the library keeps a promise that is not checked. LLVM states
/// these when it declares the function.
fn is_true_of(name: &str, holder: Holder, attribute: &Attribute) -> bool {
    let text = match &attribute.argument {
        AttributeArgument::String(text) | AttributeArgument::Text(text) => text.trim_matches('"'),
        _ => "",
    };
    matches!(
        (name, holder, attribute.kind, text),
        ("malloc" | "calloc", Holder::Result, Attr::NoAlias, _)
            | ("malloc" | "calloc" | "free", Holder::Function, Attr::AllocFamily, "malloc")
            | ("malloc", Holder::Function, Attr::AllocKind, "alloc,uninitialized")
            | ("calloc", Holder::Function, Attr::AllocKind, "alloc,zeroed")
            | ("free", Holder::Function, Attr::AllocKind, "free")
            | ("free", Holder::Parameter(0), Attr::AllocPtr, _)
            | ("memcpy" | "memmove" | "memset", Holder::Parameter(0), Attr::Returned, _)
            | (_, Holder::Function, Attr::MustProgress, _)
    )
}

/// Whether the attribute can make poison of what a callee reads or leaves in memory.
pub(super) fn spoils_memory(attribute: &Attribute) -> bool {
    use Attr::{DeadOnReturn, DeadOnUnwind, Initializes, Memory, WriteOnly};
    matches!(attribute.kind, DeadOnReturn | DeadOnUnwind | Initializes | Memory | WriteOnly)
}

impl Caller<'_> {
    /// The promises of a call that are not checked, other than those that are taken as true.
    /// `library` names the callee if it is modelled, and `identity` tells the call from others.
    pub(super) fn claim_attributes(
        &mut self,
        lists: Lists,
        library: Option<&str>,
        identity: impl FnOnce(&mut Self) -> Vec<Term>,
    ) {
        let new = Vec::from_iter(lists.unchecked().filter(|&(holder, attribute, _, is_known)| {
            !is_known && !library.is_some_and(|name| is_true_of(name, holder, attribute))
        }));
        if new.is_empty() {
            return;
        }
        let subject = identity(self);
        for (holder, attribute, role, _) in new {
            let promise = Promise::Attribute(holder, attribute.clone());
            match role {
                Role::Trusted if library.is_none() => {
                    self.core.promise_without_doubt(Term::TRUE, promise, &subject)
                }
                _ if library.is_some() && spoils_memory(attribute) => {
                    self.core.promise_inexcusably(Term::TRUE, promise)
                }
                _ => self.core.promise(Term::TRUE, promise, &subject),
            }
        }
    }

    /// `is_total` says that the callee never has undefined behaviour.
    pub(super) fn unknown_call(
        &mut self,
        site: Site,
        lists: Lists,
        flags: Flags,
        is_total: bool,
    ) -> Encoded<Value> {
        let ignored =
            lists.unchecked().find(|&(.., role, is_known)| is_known && role != Role::Trusted);
        if let Some((_, attribute, ..)) = ignored {
            self.core
                .approximate_if(Term::TRUE, format!("`{}` is not modelled here", attribute.name));
        }
        let (arguments, effects) = (site.arguments.clone(), site.promised.effects);
        // It "does not have any effects besides calculating its result", whatever `memory` allows.
        if effects.intersects(Effects::WRITE) && lists.have(Holder::Function, Attr::Speculatable) {
            let reason = "a `speculatable` callee that may write memory is not modelled";
            self.core.approximate_if(Term::TRUE, reason);
        }
        let is_fresh = site.is_fresh;
        let value = if effects.intersects(Effects::WRITE)
            || site.is_convergent
            || site.is_volatile
            || is_fresh
        {
            let mut turn = self.begin_event(&site)?;
            self.claim_flags(flags, &turn.response);
            self.claim_attributes(lists, None, |_| turn.response.cause.clone());
            let reach = self.reach(&site, &mut turn.response)?;
            let (known, is_anchored) = (reach.known.clone(), self.is_anchored(&site));
            let mut value = self.end_event((site, reach), &mut turn, is_anchored, false)?;
            if let (&Type::Ptr(space), true) = (&value.ty, is_fresh) {
                let response = (&turn.response.cause[..], turn.epoch);
                value.scalars[0].bits =
                    self.memory.fresh_block(self.core, space, response, known)?;
            }
            value
        } else {
            let mut question = self.begin_pure_call(&site)?;
            self.claim_flags(flags, &question.response);
            self.claim_attributes(lists, None, |caller| {
                vec![
                    site.key,
                    question.response.answer(caller.core, "identity".into(), Sort::bits(8)),
                ]
            });
            let reach = self.reach(&site, &mut question.response)?;
            self.end_pure_call((site, reach), question, is_total)?
        };
        let marked =
            |kind| (0..arguments.len()).find(|&it| lists.have(Holder::Parameter(it), kind));
        if let Some(index) = marked(Attr::AllocAlign) {
            self.assume_aligned(&value, &arguments[index]);
        }
        match marked(Attr::Returned) {
            Some(index) => self.core.as_returned(&arguments[index], &value.ty),
            None => Ok(value),
        }
    }

    /// On a call, `nsz` and the permissions are about whatever the callee computes.
    fn claim_flags(&mut self, flags: Flags, response: &Response) {
        for flag in (flags & (Flags::NSZ | Flags::PERMISSIONS)).iter() {
            response.spoil_if(self.core, Term::TRUE, Promise::FastMath(flag));
        }
    }

    /// A callee that sees all earlier effects, or that may never return, cannot be moved. The
    /// source's promises may make it one that does neither.
    fn is_anchored(&self, site: &Site) -> bool {
        let effects = site.promised.effects;
        let own = self.memory.contract(Side::Source).effects;
        let is_pure_in_source = self
            .calls
            .pure
            .iter()
            .any(|call| call.side == Side::Source && call.site.key == site.key);
        let is_fixed = effects.contains(Effects::MEMORY)
            || !effects.contains(Effects::RETURN)
            || effects.contains(Effects::HIDDEN | Effects::DIVERGE);
        is_fixed && own.contains(Effects::HIDDEN) && !site.is_convergent && !is_pure_in_source
    }

    /// `allocalign`: the result "must either have the specified alignment or be the null pointer".
    fn assume_aligned(&mut self, result: &Value, alignment: &Value) {
        let Caller { core, memory, .. } = self;
        let stated = alignment.scalars.first().filter(|it| it.poison == Term::FALSE);
        let bytes = stated.and_then(|it| core.terms.as_bits(it.bits)).and_then(Bits::to_u64);
        match (bytes.filter(|bytes| bytes.is_power_of_two()), &result.ty) {
            (Some(bytes), &Type::Ptr(space)) if result.reads.is_empty() => {
                let pointer = core.unpack(space, result.scalars[0].bits);
                let is_misaligned = memory.is_misaligned(core, pointer, bytes);
                let is_misaligned = core.terms.and_not(is_misaligned, result.scalars[0].poison);
                core.undefined_if(is_misaligned, "the result is not aligned, against `allocalign`");
            }
            _ => core.approximate_if(Term::TRUE, "`allocalign` is not modelled here"),
        }
    }

    /// `allocsize`: the result is null, or has as many bytes as some arguments multiply to.
    pub(super) fn check_allocated(
        &mut self,
        result: &Value,
        lists: Lists,
        arguments: &[Value],
    ) -> Encoded<()> {
        let Caller { core, memory, .. } = self;
        for stated in lists.stated.iter().filter_map(|list| list.function.get(Attr::AllocSize)) {
            let AttributeArgument::Integers(positions) = stated else { continue };
            let pointer = core.defined_pointer(result)?;
            let mut size = Size::fixed(core, pointer.space, 1);
            for &position in positions {
                let factor =
                    arguments.get(position as usize).filter(|it| matches!(it.ty, Type::Int(_)));
                let factor = factor.ok_or_else(|| core.unsupported("this form of `allocsize`"))?;
                let factor = core.defined_bits(factor, "the size is undef or poison");
                size = Size::of(core, pointer.space, factor).times(core, size);
            }
            memory.require_dereferenceable(core, pointer, size.bytes, true);
        }
        Ok(())
    }
}
