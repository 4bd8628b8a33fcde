//! Exceptions: where an unwinding call leads, and what leaves the function.
//!
//! An exception is part of a callee's response. So is what a personality makes of it for each list of
//! clauses: whether the pad is entered, and with which value.

use rustc_hash::FxHashSet;

use super::response::Response;
use super::{Caller, Calls};
use crate::ir::{Constant, Effects, Function, Instruction, Type, ValueRef};
use crate::semantics::memory::Known;
use crate::semantics::{Aspect, Core, Difference, Encoded, Side, Value};
use crate::term::{Sort, Term};

#[derive(Clone, Copy, Debug)]
pub(super) struct Pad {
    /// Their fingerprint. Absent if it only cleans up.
    clauses: Option<u64>,
    catches_all: bool,
}

/// An exception that is under way where `happens` holds.
#[derive(Clone, Debug)]
pub struct Flight {
    pub happens: Term,
    /// Absent if neither function could look at it.
    pub exception: Option<Value>,
}

#[derive(Debug, Default)]
pub(super) struct Unwinding {
    /// That of the `invoke` that is running.
    pub pad: Option<Pad>,
    caught: Option<Flight>,
    /// Those that leave the function.
    thrown: Vec<Flight>,
}

impl Pad {
    fn of(pad: &Instruction) -> Pad {
        let is_any = |ty: &Type, value| {
            matches!((ty, value), (Type::Ptr(_), &ValueRef::Constant(Constant::Zero)))
        };
        Pad {
            clauses: (!pad.operands.is_empty()).then_some(pad.fingerprint),
            catches_all: pad.operands.iter().any(|it| is_any(&it.ty, &it.value)),
        }
    }
}

impl Calls {
    pub(in crate::semantics) fn survey_exceptions(
        &mut self,
        core: &Core,
        functions: [&Function; 2],
    ) -> Encoded<()> {
        // A fingerprint holds the type and the personality.
        let (mut types, mut cleanups) = (FxHashSet::default(), FxHashSet::default());
        for instruction in functions.iter().flat_map(|function| &function.instructions) {
            if instruction.op.is_opaque("resume") {
                types.extend(instruction.operands.iter().map(|it| it.ty.clone()));
            } else if instruction.op.is_opaque("landingpad") {
                types.insert(instruction.ty.clone());
                cleanups.extend(instruction.operands.is_empty().then_some(instruction.fingerprint));
            }
        }
        if types.len() > 1 || cleanups.len() > 1 {
            return Err(core.unsupported("a change to the personality or the type of exceptions"));
        }
        self.exception_type = types.into_iter().next();
        Ok(())
    }

    pub(super) fn unwinding(&mut self, side: Side) -> &mut Unwinding {
        &mut self.unwinding[side as usize]
    }

    /// When a side leaves by unwinding.
    pub(in crate::semantics) fn unwound(&self, core: &mut Core, side: Side) -> Term {
        core.terms.any(self.unwinding[side as usize].thrown.iter().map(|it| it.happens))
    }
}

impl Caller<'_> {
    /// Sends the exception of a callee that `unwinds` to the pad, or out of the function.
    pub(super) fn unwind(
        &mut self,
        unwinds: Term,
        response: &Response,
        known: &Known,
    ) -> Encoded<()> {
        let Caller { core, memory, calls } = self;
        let (side, exception_type) = (core.side, calls.exception_type.as_ref());
        let pad = calls.unwinding[side as usize].pad;
        if unwinds == Term::FALSE {
            return Ok(());
        }
        let seen_through = |clauses: Option<u64>| response.part(format!("exception{clauses:x?}"));
        let enters = match pad {
            // Even a pad that cleans up is passed over if no caller has a handler.
            Some(Pad { clauses, catches_all: false }) => {
                let enters = seen_through(clauses).says(core, "enters");
                let passes = core.terms.and_not(unwinds, enters);
                core.approximate_if(passes, "which exceptions pass this pad is not modelled");
                enters
            }
            pad => core.terms.bool(pad.is_some()),
        };
        // Other clauses may mean the same, so a counterexample must meet the same ones on both sides.
        if exception_type.is_some() {
            let own = core.number(u64::BITS, pad.and_then(|it| it.clauses).unwrap_or_default());
            let shared = response.answer_about(core, "clauses", &[], Sort::bits(u64::BITS));
            let is_other = core.terms.ne(own, shared);
            let is_doubtful = core.terms.and(unwinds, is_other);
            core.approximate_if(
                is_doubtful,
                "a change to the clauses of a `landingpad` is not modelled",
            );
        }
        let (lands, leaves) =
            (core.terms.and(unwinds, enters), core.terms.and_not(unwinds, enters));
        if !memory.contract(side).effects.contains(Effects::UNWIND) {
            core.undefined_if(leaves, "the callee unwinds, against `nounwind`");
        }
        let mut flight = |condition, clauses| {
            let reached = core.run().reached;
            let exception = exception_type.map(|ty| seen_through(clauses).result(core, ty, known));
            Ok(Flight {
                happens: core.terms.and(reached, condition),
                exception: exception.transpose()?,
            })
        };
        let caught = pad.map(|pad| flight(lands, pad.clauses)).transpose()?;
        let thrown = flight(leaves, None)?;
        calls.unwinding(side).caught = caught;
        calls.unwinding(side).thrown.push(thrown);
        Ok(())
    }

    pub(in crate::semantics) fn begin_invoke(&mut self, pad: &Instruction) {
        self.calls.unwinding(self.core.side).pad = Some(Pad::of(pad));
    }

    /// Absent if the callee cannot unwind.
    pub(in crate::semantics) fn end_invoke(&mut self) -> Option<Flight> {
        let unwinding = self.calls.unwinding(self.core.side);
        unwinding.pad = None;
        unwinding.caught.take()
    }

    pub(in crate::semantics) fn resume(&mut self, exception: &Value) -> Encoded<()> {
        let Caller { core, memory, calls } = self;
        let is_forbidden = !memory.contract(core.side).effects.contains(Effects::UNWIND);
        core.undefined_if(core.terms.bool(is_forbidden), "a `nounwind` function unwinds");
        let exception = core.read(exception)?;
        for (pointer, scalar) in core.pointers_in(&exception)? {
            let is_a_pointer = core.terms.not(scalar.poison);
            core.only_if(is_a_pointer, |core| memory.throw(core, pointer));
        }
        let flight = Flight { happens: core.run().reached, exception: Some(exception) };
        calls.unwinding(core.side).thrown.push(flight);
        Ok(())
    }

    /// Where both sides leave by unwinding, they must throw the same.
    pub(super) fn compare_exceptions(&mut self, guard: Term) -> Encoded<Option<Difference>> {
        let mut thrown = Vec::new();
        for unwinding in &self.calls.unwinding {
            let cases =
                unwinding.thrown.iter().filter_map(|it| Some((it.happens, it.exception.clone()?)));
            let cases = Vec::from_iter(cases);
            if cases.is_empty() {
                return Ok(None);
            }
            thrown.push(cases);
        }
        let [source, target] = Side::BOTH.map(|side| {
            let cases = std::mem::take(&mut thrown[side as usize]);
            self.core.as_side(side, |core| core.choose_value(cases))
        });
        Ok(Some(Difference::Values {
            guard,
            source: source?,
            target: target?,
            aspect: Aspect::Exception,
        }))
    }
}
