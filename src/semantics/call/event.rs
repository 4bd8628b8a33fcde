//! Calls that may write, and the comparison of all that the two sides do besides giving a result.
//!
//! The n-th such call of each side gets the same response. That is justified as long as the calls
//! have matched: in the callee, in the arguments, and in the memory that the callee can read.

use super::Conduct;
use super::callee::Reach;
use super::site::{Liberties, Site};
use crate::ir::Type;
use crate::semantics::memory::{Havoc, Scope};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Origin, Side, Value};
use crate::term::Term;

pub const POSITION_BITS: u32 = 12;
const MAX_EVENTS: usize = 2000;
/// The most pairs of calls that may be the n-th of their sides.
const MAX_PAIRS: usize = 20_000;

/// How many events have happened on the path so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// Absent if the bounds agree.
    count: Option<Term>,
    least: u64,
    most: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Event {
    site: Site,
    guard: Term,
    position: Position,
    moment: usize,
    /// How many conditions of undefined behaviour came before the callee responded.
    checks: usize,
    reach: Reach,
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
    events: Vec<Event>,
}

/// What a difference is about. A callee is given by its block, unless it is called indirectly.
#[derive(Clone, Copy, Debug)]
pub enum Aspect {
    /// Only this side makes the call here.
    Unmatched(Side, Option<u32>),
    /// The source's call is not the target's.
    Callee([Option<u32>; 2]),
    Argument(Option<u32>, usize),
    /// One side returns or unwinds and the other does not.
    Exit,
    Memory(Pointer),
    /// The target's memory lacks a pointer's provenance.
    Provenance(Pointer),
    /// The block is dead in the target alone.
    Lifetime(Pointer),
}

/// A way in which the target may fail to refine the source.
#[derive(Clone, Debug)]
pub enum Difference {
    Fact {
        condition: Term,
        aspect: Aspect,
    },
    /// Where `guard` holds, `target` must refine `source`.
    Values {
        guard: Term,
        source: Value,
        target: Value,
        aspect: Aspect,
    },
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
        let Reach { read, written, freed, known, .. } = reach.clone();
        let result = self.unknown_result(&site.result, "call", &response, &known)?;
        self.record_havoc(Havoc { position: response[1], read, written, freed, known });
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
            is_replaceable: false,
        })
    }

    pub(super) fn trap(&mut self) -> Encoded<Value> {
        let site =
            self.builtin_site("llvm.trap", Vec::new(), Conduct::WRITE_HIDDEN | Conduct::DIVERGE)?;
        let reach = self.reach(&site)?;
        Ok(self.event(site, reach)?.0)
    }

    /// A store that may change anything, and that the other side must make with the same arguments.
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

    /// How calls, exits and memory may differ, once both sides have run to their ends.
    pub fn differences(&mut self) -> Encoded<Vec<Difference>> {
        const SIDES: [Side; 2] = [Side::Source, Side::Target];
        let mut differences = Vec::new();
        self.relate_pure_calls()?;
        self.compare_events(&mut differences)?;
        let returned = SIDES.map(|side| self.run_of(side).reached);
        let unwound = SIDES.map(|side| self.unwound(side));
        if self.calls.traces.iter().any(|trace| !trace.exits.is_empty()) {
            let differ = [returned, unwound].map(|[source, target]| self.terms.xor(source, target));
            differences
                .push(Difference::Fact { condition: self.terms.any(differ), aspect: Aspect::Exit });
        }
        let moments = SIDES.map(|side| self.as_side(side, |machine| machine.moment()));
        let scope = self.as_side(Side::Source, |machine| {
            let kept = machine.trace().kept.clone();
            let mut visible = Scope::default();
            if machine.has_heap_blocks() {
                visible = machine.reachable_locals(&kept, &Scope::default());
            }
            Scope { outside: true, ..machine.without_stack(&visible).0 }
        });
        let has_left = self.terms.or(returned[0], unwound[0]);
        self.compare_memory(has_left, moments, &scope, &mut differences)?;
        differences.retain(|it| !matches!(it, Difference::Fact { condition: Term::FALSE, .. }));
        Ok(differences)
    }

    fn compare_events(&mut self, differences: &mut Vec<Difference>) -> Encoded<()> {
        let [sources, targets] = self.calls.traces.each_ref().map(|trace| trace.events.clone());
        let mut partners = [vec![Term::FALSE; sources.len()], vec![Term::FALSE; targets.len()]];
        let first = differences.len();
        let mut pairs = 0;
        for (i, source) in sources.iter().enumerate() {
            for (j, target) in targets.iter().enumerate() {
                let (a, b) = (source.position, target.position);
                if a.most < b.least || b.most < a.least {
                    continue;
                }
                pairs += 1;
                self.span = source.site.span;
                if pairs > MAX_PAIRS {
                    return Err(self.too_large("too many calls may correspond"));
                }
                let (a, b) = (self.count(a), self.count(b));
                let same_position = self.terms.eq(a, b);
                for (slot, guard) in [(0, i), (1, j)].into_iter().zip([target.guard, source.guard])
                {
                    let is_there = self.terms.and(guard, same_position);
                    partners[slot.0][slot.1] = self.terms.or(partners[slot.0][slot.1], is_there);
                }
                let both = self.terms.all([source.guard, target.guard, same_position]);
                if both != Term::FALSE {
                    self.compare_calls(both, source, target, differences)?;
                }
            }
        }
        for (side, events) in [(Side::Source, &sources), (Side::Target, &targets)] {
            for (event, &has_partner) in events.iter().zip(&partners[side as usize]) {
                let condition = self.terms.and_not(event.guard, has_partner);
                let aspect = Aspect::Unmatched(side, event.site.number);
                differences.push(Difference::Fact { condition, aspect });
            }
        }
        for source in &sources {
            self.forbid_foresight(source, &targets);
        }
        self.doubt_order(&sources, &targets, &differences[first..]);
        Ok(())
    }

    /// A response does not depend on the arguments, so the source could choose them to suit it and
    /// run into undefined behaviour. That only counts if the target makes the same call.
    fn forbid_foresight(&mut self, source: &Event, targets: &[Event]) {
        let scalars =
            |site: &Site| Vec::from_iter(site.arguments.iter().flat_map(|it| it.scalars.clone()));
        let passed = scalars(&source.site);
        if self.run_of(Side::Source).undefined.len() == source.checks {
            return;
        }
        let roots: Vec<Term> = passed.iter().map(|it| it.bits).chain([source.guard]).collect();
        if !self.variables_in(&roots).iter().any(|(_, it)| it.origin == Origin::Freeze) {
            return;
        }
        let mut is_unmatched = source.guard;
        for target in targets.iter().filter(|it| it.site.signature == source.site.signature) {
            let (a, b) = (self.count(source.position), self.count(target.position));
            let parts = [
                target.guard,
                self.terms.eq(a, b),
                self.terms.eq(source.site.key, target.site.key),
                self.scalars_refine(&passed, &scalars(&target.site)),
            ];
            let matches = self.terms.all(parts);
            is_unmatched = self.terms.and_not(is_unmatched, matches);
        }
        if !source.site.promised.conduct.contains(Conduct::DIVERGE) {
            self.doubt(is_unmatched, "a frozen value that decides such a call is not modelled");
        }
        self.as_side(Side::Source, |machine| {
            let mut checks = std::mem::take(&mut machine.run().undefined);
            for check in &mut checks[source.checks..] {
                check.condition = machine.terms.and_not(check.condition, is_unmatched);
            }
            machine.run().undefined = checks;
        });
    }

    /// Where calls could be moved, merged or replaced, a difference between them proves nothing.
    fn doubt_order(&mut self, sources: &[Event], targets: &[Event], differences: &[Difference]) {
        let loose: Vec<&Event> =
            sources.iter().chain(targets).filter(|it| it.site.is_replaceable).collect();
        let is_loose = self.terms.any(loose.iter().map(|event| event.guard));
        let mut differs = Term::FALSE;
        for difference in differences.iter().filter(|_| is_loose != Term::FALSE) {
            let condition = match difference {
                Difference::Fact {
                    condition,
                    aspect: Aspect::Unmatched(..) | Aspect::Callee(_),
                } => *condition,
                Difference::Values { guard, source, target, aspect: Aspect::Argument(..) }
                    if sources.len().max(targets.len()) > 1 =>
                {
                    let pairs = source.scalars.iter().zip(&target.scalars);
                    let unequal: Vec<Term> =
                        pairs.map(|(a, b)| self.terms.ne(a.bits, b.bits)).collect();
                    let unequal = self.terms.any(unequal);
                    self.terms.and(*guard, unequal)
                }
                _ => continue,
            };
            differs = self.terms.or(differs, condition);
        }
        if let Some(first) = sources.first() {
            self.span = first.site.span;
        }
        let is_doubtful = self.terms.and(is_loose, differs);
        self.doubt(is_doubtful, "moving, merging or replacing such calls is not modelled");
    }

    fn compare_calls(
        &mut self,
        both: Term,
        source: &Event,
        target: &Event,
        differences: &mut Vec<Difference>,
    ) -> Encoded<()> {
        let (old, new) = (&source.site, &target.site);
        let same_callee = match (old.number, new.number) {
            (Some(a), Some(b)) => self.terms.bool(a == b),
            _ => self.terms.eq(old.key, new.key),
        };
        let guard = self.terms.and(both, same_callee);
        let mut matches = same_callee;
        if old.signature != new.signature || !new.keeps_to(old) {
            matches = Term::FALSE;
        } else if new.is_tail && !old.is_tail {
            matches = self.terms.and_not(matches, source.reach.sees_stack);
        }
        let condition = self.terms.and_not(both, matches);
        differences
            .push(Difference::Fact { condition, aspect: Aspect::Callee([old.number, new.number]) });
        let is_laxer = new.effects().within(&old.effects()) != new.effects()
            || old.is_tail && source.reach.sees_stack != Term::FALSE && !new.is_tail;
        let has_same_types =
            old.arguments.iter().map(|it| &it.ty).eq(new.arguments.iter().map(|it| &it.ty));
        if is_laxer || has_same_types && old.signature != new.signature {
            self.doubt(guard, "a call that loses attributes is not modelled here");
        }
        if matches == Term::FALSE {
            return Ok(());
        }
        for (index, (a, b)) in old.arguments.iter().zip(&new.arguments).enumerate() {
            let aspect = Aspect::Argument(old.number, index);
            differences.push(Difference::Values {
                guard,
                source: a.clone(),
                target: b.clone(),
                aspect,
            });
        }
        self.compare_memory(guard, [source.moment, target.moment], &source.reach.read, differences)
    }
}
