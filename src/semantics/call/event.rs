//! Calls that may write, and how any call ends.
//!
//! The n-th such call of each side gets the same response. That is justified as long as the calls
//! have matched: in the callee, in the arguments, and in the memory that the callee can reach.

use super::handover::Reach;
use super::response::Response;
use super::site::Site;
use super::{Caller, Calls};
use crate::ir::Effects;
use crate::semantics::memory::{EPOCH_BITS, Havoc, Known};
use crate::semantics::{Core, Encoded, Side, Value};
use crate::term::Term;

const MAX_EVENTS: usize = 2000;

/// How many events have happened on the path so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// Absent if the bounds agree.
    count: Option<Term>,
    pub(super) least: u64,
    pub(super) most: u64,
}

impl Position {
    pub(super) fn count(self, core: &mut Core) -> Term {
        self.count.unwrap_or_else(|| core.number(EPOCH_BITS, self.least))
    }

    fn next(self, core: &mut Core) -> Position {
        let one = core.number(EPOCH_BITS, 1);
        let count = self.count.map(|count| core.terms.add(count, one));
        Position { count, least: self.least + 1, most: self.most + 1 }
    }

    /// This position where `condition` holds, and `otherwise` elsewhere.
    pub fn if_else(self, core: &mut Core, condition: Term, otherwise: Position) -> Position {
        if self == otherwise {
            return self;
        }
        let (a, b) = (self.count(core), otherwise.count(core));
        Position {
            count: Some(core.terms.ite(condition, a, b)),
            least: self.least.min(otherwise.least),
            most: self.most.max(otherwise.most),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Event {
    pub site: Site,
    pub guard: Term,
    pub position: Position,
    pub moment: usize,
    /// How many conditions of undefined behaviour came before the callee responded.
    pub checks: usize,
    pub reach: Reach,
    /// Whether no other call, and no other order of calls, could do as well.
    pub is_anchored: bool,
}

/// When a call does not return.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub callee: Option<u32>,
    pub diverged: Term,
    pub unwound: Term,
}

#[derive(Debug, Default)]
pub(super) struct Trace {
    pub position: Position,
    pub exits: Vec<Exit>,
    pub events: Vec<Event>,
}

/// An event whose callee has not responded yet.
pub(super) struct Turn {
    pub response: Response,
    pub epoch: Term,
    checks: usize,
}

impl Calls {
    /// A side's position, which follows the path as a phi does.
    pub fn position(&mut self, side: Side) -> &mut Position {
        &mut self.traces[side as usize].position
    }

    pub(super) fn is_at_start(&self, side: Side) -> bool {
        self.traces[side as usize].position == Position::default()
    }

    /// Each call of a side that may not return.
    pub fn exits(&self, side: Side) -> &[Exit] {
        &self.traces[side as usize].exits
    }
}

impl Caller<'_> {
    fn trace(&mut self) -> &mut Trace {
        &mut self.calls.traces[self.core.side as usize]
    }

    /// The number of events so far.
    pub(super) fn event_count(&mut self) -> Term {
        self.trace().position.count(self.core)
    }

    /// What tells an instruction from others of its kind: the events before it, and its operands.
    pub(in crate::semantics) fn occasion(&mut self, operands: &[Value]) -> Vec<Term> {
        [vec![self.event_count()], self.core.usual_bits(operands)].concat()
    }

    pub(super) fn begin_event(&mut self, site: &Site) -> Encoded<Turn> {
        if self.trace().events.len() == MAX_EVENTS {
            return Err(self.core.too_large(format!("more than {MAX_EVENTS} calls")));
        }
        let epoch = self.trace().position.next(self.core).count(self.core);
        let response = Response::to_event(site.key, epoch);
        Ok(Turn { response, epoch, checks: self.core.run().undefined.len() })
    }

    /// Lets the callee change what it can reach. Returns its result.
    pub(super) fn end_event(
        &mut self,
        (site, reach): (Site, Reach),
        turn: &mut Turn,
        is_anchored: bool,
        leaves_undef: bool,
    ) -> Encoded<Value> {
        let position = self.trace().position.next(self.core);
        self.trace().position = position;
        let (guard, moment) = (self.core.run().reached, self.memory.moment(self.core.side));
        let Reach { read, written, freed, known, .. } = reach.clone();
        let result = turn.response.result(self.core, &site.signature.result, &known)?;
        let havoc = Havoc { epoch: turn.epoch, read, written, freed, known, leaves_undef };
        self.memory.record_havoc(self.core, havoc);
        self.memory.end_epoch(self.core, turn.epoch);
        self.leave(&site, &mut turn.response, &reach.known)?;
        let checks = turn.checks;
        self.trace().events.push(Event {
            site,
            guard,
            position,
            moment,
            checks,
            reach,
            is_anchored,
        });
        Ok(result)
    }

    /// Makes what follows depend on the call's return. Returns when it unwinds.
    pub(super) fn leave(
        &mut self,
        site: &Site,
        response: &mut Response,
        known: &Known,
    ) -> Encoded<Term> {
        let (core, possible) = (&mut *self.core, site.declared.effects);
        let mut decide = |exit: Effects, later: Effects| match possible.contains(exit) {
            true if possible.intersects(later) => response.has(core, exit),
            is_last => core.terms.bool(is_last),
        };
        let diverges = decide(Effects::DIVERGE, Effects::UNWIND | Effects::RETURN);
        let unwinds = decide(Effects::UNWIND, Effects::RETURN);
        let unwinds = core.terms.and_not(unwinds, diverges);
        let stays = core.terms.or(diverges, unwinds);
        let returns = core.terms.not(stays);
        let allowed = site.promised.effects
            & (self.memory.contract(core.side).effects | Effects::RETURN | Effects::UNWIND);
        let exits = [
            (Effects::DIVERGE, diverges, "the callee never returns, against `willreturn`"),
            (Effects::UNWIND, unwinds, "the callee unwinds, against `nounwind`"),
            (Effects::RETURN, returns, "the callee returns, against `noreturn`"),
        ];
        for (_, happens, reason) in exits.into_iter().filter(|(exit, ..)| !allowed.contains(*exit))
        {
            core.undefined_if(happens, reason);
        }
        // It may hang only in a callee of its own that is not `mustprogress`.
        if site.must_progress && !site.promised.effects.intersects(Effects::WRITE) {
            core.approximate_if(
                diverges,
                "whether a `mustprogress` callee returns is not modelled",
            );
        }
        self.unwind(unwinds, response, known)?;
        let core = &mut *self.core;
        let reached = core.run().reached;
        let (diverged, unwound) =
            (core.terms.and(reached, diverges), core.terms.and(reached, unwinds));
        let goes_on = if allowed.contains(Effects::RETURN) { returns } else { Term::FALSE };
        core.run().reached = core.terms.and(reached, goes_on);
        self.trace().exits.push(Exit { callee: site.number, diverged, unwound });
        Ok(unwinds)
    }
}
