//! Which calls get the body of a definition, and what their attributes must allow for that.

use std::sync::Arc;

use super::callee::Declarations;
use super::liberties::Liberties;
use super::site::Site;
use super::unknown::Lists;
use super::{Caller, Calls};
use crate::ir::{Effects, Flags, Type};
use crate::semantics::definitions::{Body, CallTypes, Definitions, pure_declaration};
use crate::semantics::memory::Constraint;
use crate::semantics::promise::Promise;
use crate::semantics::{Encoded, Side, Value};
use crate::term::Term;

/// How often a body may call itself, unless that is certain to happen.
pub const USUAL_DEPTH: u32 = 2;

/// Which definitions are used.
#[derive(Clone, Debug, Default)]
pub struct Library {
    pub definitions: Definitions,
    /// Absent if only the simplest functions of the C library are modelled. Most pairs keep their
    /// calls of the others, and are sooner proved if those are unknown functions.
    pub depth: Option<u32>,
}

/// The body in which a call stands.
#[derive(Clone, Copy)]
pub(in crate::semantics) struct Within<'a> {
    pub body: &'a Body,
    /// The function that the pair or the rule calls.
    pub outermost: &'a str,
    pub may_unfold: bool,
    pub is_tail: bool,
}

/// A call whose callee's body has yet to run.
pub(in crate::semantics) struct Pending {
    pub body: Body,
    pub arguments: Vec<Value>,
    pub on_result: Vec<Constraint>,
    pub is_tail: bool,
}

pub(in crate::semantics) enum Called {
    Done(Value),
    Pending(Pending),
}

/// A callee that the module does not describe: an intrinsic, or a function of a file of definitions.
pub(super) struct Foreign {
    pub declarations: Declarations,
    pub body: Option<Body>,
    /// Whether any function with its attributes could be the callee.
    pub is_arbitrary: bool,
    /// What tells it from every other callee, where its name does not.
    pub unique_name: Option<String>,
}

impl Library {
    pub(in crate::semantics) fn may_unfold(&self, name: &str) -> bool {
        let is_skipped = self.depth.is_none() && !name.starts_with("llvm.");
        if is_skipped { self.definitions.gives(name) } else { self.definitions.may_define(name) }
    }
}

impl Calls {
    pub(in crate::semantics) fn depth(&self) -> u32 {
        self.library.depth.unwrap_or(USUAL_DEPTH)
    }
}

impl Caller<'_> {
    fn with_types<T>(
        &self,
        result: &Type,
        arguments: &[Value],
        find: impl FnOnce(CallTypes) -> T,
    ) -> T {
        let arguments = Vec::from_iter(arguments.iter().map(|it| &it.ty));
        find(CallTypes { result, arguments: &arguments, layout: &self.core.layout })
    }

    pub(super) fn given_body(
        &self,
        name: &str,
        result: &Type,
        arguments: &[Value],
    ) -> Option<Body> {
        self.with_types(result, arguments, |types| {
            self.calls.library.definitions.given(name, types)
        })
    }

    pub(super) fn shipped_body(
        &self,
        name: &str,
        result: &Type,
        arguments: &[Value],
    ) -> Option<Body> {
        self.with_types(result, arguments, |types| Definitions::shipped(name, types))
    }

    pub(super) fn foreign(
        &self,
        name: &Arc<str>,
        (result, arguments): (&Type, &[Value]),
        within: Option<Within>,
    ) -> Encoded<Option<Foreign>> {
        let unmodelled = || self.core.unsupported(format!("`{name}`"));
        let is_intrinsic = name.starts_with("llvm.");
        let neighbour = within.and_then(|it| it.body.neighbour(name));
        let serves = |it: &Body| {
            !(is_intrinsic && it.function().is_declaration())
                && self.with_types(result, arguments, |types| it.fits(result, types.arguments))
        };
        let body = match neighbour.filter(serves) {
            Some(neighbour) => Some(neighbour),
            None if is_intrinsic => self
                .given_body(name, result, arguments)
                .or_else(|| self.shipped_body(name, result, arguments)),
            None if within.is_some() => return Err(unmodelled()),
            None => return Ok(None),
        };
        // An intrinsic may depend on the modes of the function that it stands in.
        let [source, own] = [Side::Source, self.core.side].map(|it| self.core.run_of(it).denormals);
        let function = body.as_ref().map(Body::function).or_else(|| pure_declaration(name));
        let function = function.filter(|_| source == own).ok_or_else(unmodelled)?;
        Ok(Some(Foreign {
            declarations: Declarations::of(function),
            unique_name: body
                .as_ref()
                .filter(|_| within.is_some() && !function.is_declaration())
                .map(Body::unique_name),
            is_arbitrary: function.is_declaration() && !is_intrinsic,
            body: body.clone().filter(|it| {
                !it.function().is_declaration() && within.is_none_or(|it| it.may_unfold)
            }),
        }))
    }

    /// The arguments for the body, unless the call promises more than the definition does.
    pub(super) fn enter_body(
        &mut self,
        body: &Body,
        (site, lists): (&Site, Lists),
        flags: Flags,
    ) -> Encoded<Option<Vec<Value>>> {
        let own = &body.function().attributes;
        let needed = Liberties::all(site.arguments.len()).within(self.core, own)?;
        let mut usable = Site { promised: needed, ..site.clone() };
        usable.forget_unusable_writes();
        let needed = usable.promised;
        let mut uses = (0..site.arguments.len()).map(|index| {
            [&site.promised, &needed].map(|it| it.of_argument(index, &site.signature.result))
        });
        let is_caught = self.calls.unwinding(self.core.side).pad.is_some();
        // No body leads back to its caller, or meets another thread by itself.
        let harmless = Effects::RECURSE | Effects::CALL_BACK;
        let harmless = match needed.effects.intersects(Effects::OTHER) {
            true => Effects::empty(),
            false => harmless | Effects::SYNCHRONISE,
        };
        if !site.promised.effects.contains(needed.effects - harmless)
            || !uses.all(|[given, needed]| given.contains(needed))
            || is_caught && needed.effects.contains(Effects::UNWIND)
            || !(site.copied.is_empty() && site.initialized.is_empty())
        {
            return Ok(None);
        }
        let identity =
            |caller: &mut Self| [vec![site.key], caller.occasion(&site.arguments)].concat();
        self.claim_attributes(Lists { known: Some(own), ..lists }, None, identity);
        for flag in (flags & (Flags::NSZ | Flags::PERMISSIONS)).iter() {
            self.core.promise_inexcusably(Term::TRUE, Promise::FastMath(flag));
        }
        self.constrain_arguments(&site.arguments, &[own]).map(Some)
    }
}
