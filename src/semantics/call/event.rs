//! Calls that may write.
//!
//! The n-th such call of each side gets the same response. That is justified as long as the calls
//! have matched: in the callee, in the arguments, and in the memory that the callee can read.

use super::Conduct;
use super::callee::Reach;
use super::promise::BELIED;
use super::site::{Liberties, Site};
use crate::ir::Type;
use crate::semantics::memory::{Havoc, Scope};
use crate::semantics::{Encoded, Machine, Side, Value};
use crate::term::Term;

pub const POSITION_BITS: u32 = 12;
const MAX_EVENTS: usize = 2000;

/// How many events have happened on the path so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// Absent if the bounds agree.
    count: Option<Term>,
    pub(super) least: u64,
    pub(super) most: u64,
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
}

/// When a call does not return.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub callee: Option<u32>,
    pub diverged: Term,
    pub unwound: Term,
}

#[derive(Debug, Default)]
pub(super) struct Trace {
    pub position: Position,
    /// The local blocks whose addresses other code has.
    pub kept: Scope,
    pub exits: Vec<Exit>,
    pub events: Vec<Event>,
}

impl Machine {
    pub(super) fn trace(&mut self) -> &mut Trace {
        &mut self.calls.traces[self.side as usize]
    }

    /// The executing side's position, which follows the path as a phi does.
    pub fn position(&mut self) -> &mut Position {
        &mut self.trace().position
    }

    pub(super) fn count(&mut self, position: Position) -> Term {
        position.count.unwrap_or_else(|| self.number(POSITION_BITS, position.least))
    }

    pub fn choose_position(
        &mut self,
        condition: Term,
        then: Position,
        otherwise: Position,
    ) -> Position {
        if then == otherwise {
            return then;
        }
        let (a, b) = (self.count(then), self.count(otherwise));
        Position {
            count: Some(self.terms.ite(condition, a, b)),
            least: then.least.min(otherwise.least),
            most: then.most.max(otherwise.most),
        }
    }

    /// The local blocks whose addresses other code has.
    pub(crate) fn kept_locals(&mut self) -> Scope {
        self.trace().kept.clone()
    }

    /// Lets other code keep the local blocks that a value points to.
    pub(crate) fn hand_over(&mut self, value: &Value) -> Encoded<()> {
        let reached = self.run().reached;
        for (pointer, _) in self.pointers_in(value)? {
            self.trace().kept.blocks.push((pointer.block, reached));
        }
        Ok(())
    }

    /// Returns the result, and the terms that the callee's response is a function of.
    pub(super) fn event(&mut self, mut site: Site, reach: Reach) -> Encoded<(Value, [Term; 2])> {
        if self.trace().events.len() == MAX_EVENTS {
            return Err(self.too_large(format!("more than {MAX_EVENTS} calls")));
        }
        let Position { count, least, most } = self.trace().position;
        let one = self.number(POSITION_BITS, 1);
        let count = count.map(|count| self.terms.add(count, one));
        let position = Position { count, least: least + 1, most: most + 1 };
        self.trace().position = position;
        // A callee that sees all earlier effects, or that may never return, cannot be moved.
        let conduct = site.promised.conduct;
        let is_anchored = conduct.contains(Conduct::MEMORY)
            || !conduct.contains(Conduct::RETURN)
            || conduct.contains(Conduct::HIDDEN | Conduct::DIVERGE);
        // The source's promises may have made it a call without effects.
        let mut pure = self.calls.pure.iter().filter(|call| call.side == Side::Source);
        site.is_replaceable |= !is_anchored || pure.any(|call| call.site.key == site.key);
        let (guard, moment) = (self.run().reached, self.moment());
        let checks = self.run().undefined.len();
        let response = [site.key, self.count(position)];
        let Reach { read, written, freed, known, leaves_undef, .. } = reach.clone();
        let result = self.unknown_result(&site.result, "call", &response, &known)?;
        self.record_havoc(Havoc {
            position: response[1],
            read,
            written,
            freed,
            known,
            leaves_undef,
        });
        self.leave(&site, "call", &response);
        self.trace().events.push(Event { site, guard, position, moment, checks, reach });
        Ok((result, response))
    }

    fn builtin_site(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        conduct: Conduct,
    ) -> Encoded<Site> {
        let liberties = Liberties { conduct, ..Liberties::all(arguments.len()) };
        Ok(Site {
            span: self.span,
            number: Some(self.global_number(name)?),
            key: self.callee_key(name)?,
            signature: arguments.iter().map(|argument| format!("{} ", argument.ty)).collect(),
            arguments,
            result: Type::Void,
            promised: liberties.clone(),
            declared: liberties,
            is_tail: false,
            copied: Vec::new(),
            is_replaceable: false,
        })
    }

    pub(super) fn trap(&mut self, promised: Conduct) -> Encoded<Value> {
        let conduct = Conduct::WRITE_HIDDEN | Conduct::DIVERGE;
        let promise = (format!("trap {promised:?}"), Vec::new());
        self.suspect(self.terms.bool(!promised.contains(conduct)), BELIED, promise);
        let site = self.builtin_site("llvm.trap", Vec::new(), conduct)?;
        let reach = self.reach(&site)?;
        Ok(self.event(site, reach)?.0)
    }

    /// A store that may change anything, and that the other side must make with the same arguments.
    /// The first is what it stores.
    pub(crate) fn store_by_call(&mut self, arguments: Vec<Value>) -> Encoded<()> {
        let site =
            self.builtin_site("llvm.masked.scatter", arguments, Conduct::MEMORY | Conduct::RETURN)?;
        let (all, none) = (Scope { outside: true, blocks: Vec::new() }, Scope::default());
        let reach = Reach {
            read: all.clone(),
            written: all,
            freed: none.clone(),
            known: none,
            sees_stack: Term::FALSE,
            leaves_undef: !site.arguments[0].reads.is_empty(),
        };
        self.event(site, reach).map(drop)
    }

    /// When a side leaves by unwinding.
    pub(crate) fn unwound(&mut self, side: Side) -> Term {
        self.terms.any(self.calls.traces[side as usize].exits.iter().map(|exit| exit.unwound))
    }

    /// Each call of a side that may not return, with when it diverges and when it unwinds.
    pub fn exits(&self, side: Side) -> impl Iterator<Item = (Option<u32>, Term, Term)> {
        let exits = self.calls.traces[side as usize].exits.iter();
        exits.map(|exit| (exit.callee, exit.diverged, exit.unwound))
    }
}
