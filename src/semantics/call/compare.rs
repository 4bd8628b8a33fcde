//! Compares all that the two sides do besides giving a result: calls, exits and memory.

use super::Conduct;
use super::event::Event;
use crate::semantics::memory::Scope;
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Origin, Side, Value};
use crate::term::Term;

/// The most pairs of calls that may be the n-th of their sides.
const MAX_PAIRS: usize = 20_000;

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
    /// The block is dead on one side alone.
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
        self.compare_leaks(has_left, &scope, &mut differences);
        self.limit_reuse();
        differences.retain(|it| !matches!(it, Difference::Fact { condition: Term::FALSE, .. }));
        Ok(differences)
    }

    fn compare_events(&mut self, differences: &mut Vec<Difference>) -> Encoded<()> {
        let [sources, targets] = self.calls.traces.each_ref().map(|trace| trace.events.clone());
        let mut partners = [vec![Term::FALSE; sources.len()], vec![Term::FALSE; targets.len()]];
        let first = differences.len();
        let mut pairs = 0;
        for (i, source) in sources.iter().enumerate() {
            let first_of_call = differences.len();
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
            self.forbid_foresight(source, partners[0][i], &differences[first_of_call..]);
        }
        for (side, events) in [(Side::Source, &sources), (Side::Target, &targets)] {
            for (event, &has_partner) in events.iter().zip(&partners[side as usize]) {
                let condition = self.terms.and_not(event.guard, has_partner);
                let aspect = Aspect::Unmatched(side, event.site.number);
                differences.push(Difference::Fact { condition, aspect });
            }
        }

        self.doubt_order(&sources, &targets, &differences[first..]);
        Ok(())
    }

    /// A response depends neither on the arguments nor on memory, so the source could choose those to
    /// suit it and run into undefined behaviour. That only counts if the target makes the same call.
    fn forbid_foresight(&mut self, source: &Event, has_partner: Term, differences: &[Difference]) {
        if self.run_of(Side::Source).undefined.len() == source.checks {
            return;
        }
        let mut is_unmatched = self.terms.and_not(source.guard, has_partner);
        for difference in differences {
            let differs = match difference {
                Difference::Fact { condition, .. } => *condition,
                Difference::Values { guard, source, target, .. } => {
                    let refines = self.scalars_refine(&source.scalars, &target.scalars);
                    self.terms.and_not(*guard, refines)
                }
            };
            is_unmatched = self.terms.or(is_unmatched, differs);
        }
        let mut choices = self.variables_in(&[is_unmatched]).into_iter();
        if !choices.any(|(_, it)| (it.origin, it.side) == (Origin::Freeze, Side::Source)) {
            return;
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
