//! Loops of the source, by induction.
//!
//! The target may stand at several points when the source comes to the head, as after rotation,
//! peeling or unrolling. Each is a cut with an invariant of its own. The body runs from each cut, and
//! each state that comes to a cut must satisfy its invariant. That check is all that is trusted.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::access;
use super::compare::Effort;
use super::counter::MAX_REMAINDER;
use super::facts::{Claim, Path};
use super::graph::{Node, Traits};
use super::memory::{Cell, Lag};
use super::source::Arrivals;
use super::state::{Pace, Point, State, Variable};
use super::{Attempt, Simulation, Stuck};
use crate::semantics::Side;

/// How often the invariant of a cut may be guessed.
const MAX_GUESSES: usize = 12;
const MAX_CUTS: usize = 512;

/// A state that stands for many: its parameters may be any values for which the claims hold.
#[derive(Default)]
pub struct Invariant<'a> {
    pub state: State<'a>,
    /// Unknown values, each with the variable that holds it.
    pub parameters: Vec<(Node, Variable)>,
    /// The other variables that depend on them, but for the derived.
    pub related: Vec<Variable>,
    pub derived: Vec<Variable>,
    /// The state's path without the claims.
    pub beginning: Path,
    pub claims: Vec<Claim>,
}

/// The values that the parameters of an invariant have in one state.
#[derive(Default)]
pub struct Binding {
    pub values: BTreeMap<Node, Node>,
    pub done: FxHashMap<Node, Node>,
}

struct Cut<'a> {
    invariant: Invariant<'a>,
    /// Tells this invariant from all others of the loop.
    version: usize,
    /// The states that it was guessed from.
    samples: Vec<State<'a>>,
    /// The cut from which the first of those came.
    founder: Option<Point>,
    /// Where the body has left the loop, once it has run.
    exits: Option<Arrivals<'a>>,
}

struct Visit<'a> {
    state: State<'a>,
    /// Absent if it enters the loop.
    from: Option<Point>,
    accepted_by: Option<usize>,
    is_sample: bool,
}

#[derive(Default)]
struct Induction<'a> {
    cuts: BTreeMap<Point, Cut<'a>>,
    visits: Vec<Visit<'a>>,
    versions: usize,
}

impl Induction<'_> {
    /// Forgets what has come of a cut whose invariant changes.
    fn retract(&mut self, point: Point) {
        self.visits.retain(|visit| visit.from != Some(point));
        let founded = self.cuts.iter().filter(|(_, cut)| cut.founder == Some(point));
        for point in Vec::from_iter(founded.map(|(&point, _)| point)) {
            self.cuts.remove(&point);
            let visits = self.visits.iter_mut().filter(|visit| visit.state.target == point);
            visits.for_each(|visit| visit.is_sample = false);
            self.retract(point);
        }
    }

    fn unaccepted(&self) -> Option<usize> {
        self.visits.iter().position(|visit| {
            let cut = self.cuts.get(&visit.state.target);
            cut.is_none_or(|cut| Some(cut.version) != visit.accepted_by)
        })
    }
}

fn lagging_stores<'s, 'a>(state: &'s State<'a>) -> impl Iterator<Item = &'s Rc<Cell<'a>>> {
    state.cells.iter().filter(|cell| cell.lag == Lag::Store)
}

impl<'a> Simulation<'a> {
    pub(super) fn run_loop(&mut self, body: Range<usize>, arrivals: &mut Arrivals<'a>) -> Attempt {
        // An irreducible loop may be entered in the middle.
        if arrivals.range(body.start + 1..body.end).next().is_some() {
            self.sweep(body.start + 1..body.end, arrivals)?;
        }
        let Some(entries) = arrivals.remove(&body.start) else { return Ok(()) };
        let mut induction =
            Induction { visits: self.visits(entries, &body, None)?, ..Induction::default() };
        let before =
            induction.visits.iter().map(|it| it.state.pace).reduce(Pace::or).unwrap_or_default();
        loop {
            self.check_budget()?;
            if let Some(index) = induction.unaccepted() {
                self.position = body.start;
                self.receive(&mut induction, index, &body)?;
            } else if let Some((&point, cut)) =
                induction.cuts.iter_mut().find(|it| it.1.exits.is_none())
            {
                let mut exits = Arrivals::new();
                let returns = self.iterate(cut.invariant.state.clone(), &body, &mut exits)?;
                let returns = self.pass_remainder(returns, &body, &mut exits)?;
                cut.exits = Some(exits);
                induction.visits.extend(self.visits(returns, &body, Some(point))?);
            } else {
                break;
            }
        }
        for (&point, cut) in induction.cuts.iter().filter(|(_, cut)| cut.samples.len() > 1) {
            let habit = self.habit(&cut.samples[0], &cut.invariant);
            let habit = habit.filter(|_| !self.bounded_loops.contains(&body.start));
            self.habits.extend(habit.map(|it| ((body.start, point), it)));
        }
        for (position, states) in induction.cuts.into_values().flat_map(|it| it.exits).flatten() {
            arrivals.entry(position).or_default().extend(states.into_iter().map(|state| {
                let has_moved = before.has_moved || state.pace.has_moved;
                let earliest = before.earliest.min(state.pace.earliest);
                State { pace: Pace { may_iterate: false, has_moved, earliest }, ..state }
            }));
        }
        Ok(())
    }

    /// Runs the body once. Gives the states that come back to the head, and adds the others to `exits`.
    fn iterate(
        &mut self,
        mut state: State<'a>,
        body: &Range<usize>,
        exits: &mut Arrivals<'a>,
    ) -> Attempt<Vec<State<'a>>> {
        state.pace = Pace { may_iterate: true, has_moved: false, earliest: state.target.position };
        self.run_block(body.start, vec![state], exits)?;
        self.sweep(body.start + 1..body.end, exits)?;
        Ok(exits.remove(&body.start).unwrap_or_default())
    }

    /// A loop of the target that ends after a few iterations needs no invariant. The source's body
    /// just runs again while the target is in it.
    fn pass_remainder(
        &mut self,
        states: Vec<State<'a>>,
        body: &Range<usize>,
        exits: &mut Arrivals<'a>,
    ) -> Attempt<Vec<State<'a>>> {
        let (mut pending, mut passed) =
            (Vec::from_iter(states.into_iter().map(|it| (it, 0))), Vec::new());
        while let Some((mut state, count)) = pending.pop() {
            if !self.remainders.iter().any(|it| it.contains(&state.target.position)) {
                passed.push(state);
                continue;
            }
            self.pay_all_debts(&mut state)?;
            if self.is_impossible(&state.known) {
                continue;
            }
            if count > MAX_REMAINDER {
                return Err(Stuck("the target's loop for a remainder does not end in time"));
            }
            let (before, mut left) = (state.pace, Arrivals::new());
            let mut returns = self.iterate(state, body, &mut left)?;
            for State { pace, .. } in returns.iter_mut().chain(left.values_mut().flatten()) {
                pace.has_moved |= before.has_moved;
                pace.earliest = pace.earliest.min(before.earliest);
            }
            left.into_iter().for_each(|(at, states)| exits.entry(at).or_default().extend(states));
            pending.extend(returns.into_iter().map(|it| (it, count + 1)));
        }
        passed.reverse();
        Ok(passed)
    }

    fn visits(
        &mut self,
        mut states: Vec<State<'a>>,
        body: &Range<usize>,
        from: Option<Point>,
    ) -> Attempt<Vec<Visit<'a>>> {
        let [source, target] = self.programs;
        let may_stay = from.is_some() && !source.must_progress(body.start, body.start);
        for state in &mut states {
            self.pay_all_debts(state)?;
            state.pace.may_iterate = false;
            let Pace { has_moved, earliest, .. } = state.pace;
            if may_stay && !has_moved && from == Some(state.target) {
                return Err(Stuck("the target cannot be followed round a loop that may not end"));
            }
            let is_same_loop = || {
                self.has_same_flow
                    && state.target == Point { position: body.start, step: 0 }
                    && source.flow.order == target.flow.order
                    && target.promises_progress_like(source)
            };
            if may_stay && target.must_progress(state.target.position, earliest) && !is_same_loop()
            {
                return Err(Stuck("only the target promises that a loop ends"));
            }
        }
        let visit = |state| Visit { state, from, accepted_by: None, is_sample: false };
        let mut gathered = self.gather(states, Point { position: body.start, step: 0 })?;
        for state in &mut gathered {
            state.cells.retain(|it| match it.lag {
                // A load must stay in its iteration if that is said to be independent of the others.
                Lag::None => !self.has_promises_about_flow,
                Lag::IdleStore => false,
                Lag::Store => true,
            });
            if self.has_promises_about_flow && !state.cells.is_empty() {
                return Err(Stuck("a store leaves its iteration"));
            }
        }
        Ok(gathered.into_iter().map(visit).collect())
    }

    /// Accepts a visit, or guesses an invariant that it may satisfy.
    fn receive(
        &mut self,
        induction: &mut Induction<'a>,
        index: usize,
        body: &Range<usize>,
    ) -> Attempt {
        let visit = &mut induction.visits[index];
        let (point, at) = (visit.state.target, Point { position: body.start, step: 0 });
        if let Some(cut) = induction.cuts.get(&point)
            && self.satisfies(&mut visit.state.clone(), &cut.invariant, at).is_some()
        {
            visit.accepted_by = Some(cut.version);
            return Ok(());
        }
        // A guess that fails the very state that it was made for will not improve.
        let is_hopeless = std::mem::replace(&mut visit.is_sample, true);
        let (mut samples, founder) = match induction.cuts.remove(&point) {
            Some(cut) => (cut.samples, cut.founder),
            None => (Vec::new(), visit.from),
        };
        let habit = self.habits.get(&(body.start, point)).filter(|_| samples.is_empty());
        samples.push(visit.state.clone());
        samples.extend(habit.map(|it| it.applied_to(&visit.state)));
        if samples.len() > MAX_GUESSES || induction.cuts.len() == MAX_CUTS || is_hopeless {
            return Err(Stuck("no invariant is found for the loop"));
        }
        induction.retract(point);
        induction.versions += 1;
        let (invariant, version) = (self.guess(&mut samples, body), induction.versions);
        if samples
            .iter()
            .any(|it| lagging_stores(it).count() > lagging_stores(&invariant.state).count())
        {
            return Err(Stuck("the target lacks a store"));
        }
        induction.cuts.insert(point, Cut { invariant, version, samples, founder, exits: None });
        Ok(())
    }

    /// What a value of an invariant is in the state that gives the binding.
    pub(super) fn instantiate(&mut self, node: Node, binding: &mut Binding) -> Node {
        let Binding { values, done } = binding;
        let Some((&oldest, _)) = values.first_key_value() else { return node };
        let replacement = |it| if it < oldest { Some(it) } else { values.get(&it).copied() };
        self.graph.substitute(node, &replacement, usize::MAX, done)
    }

    /// Whether a variable of a state may be taken to hold `value`. That may give the source fewer
    /// behaviours, and the target more.
    pub(super) fn may_hold(
        &mut self,
        state: &mut State,
        (variable, at): (Variable, Point),
        value: Node,
    ) -> bool {
        self.held(state, at, variable).is_some_and(|own| {
            let nodes = match self.side_of(variable) {
                Side::Source => [own, value],
                Side::Target => [value, own],
            };
            self.refines(&mut state.known, nodes, Effort::Fair)
        })
    }

    /// The cell of a state that one of an invariant speaks of.
    pub(super) fn counterpart(
        &mut self,
        state: &mut State<'a>,
        cell: &Cell<'a>,
        binding: &mut Binding,
    ) -> Option<Rc<Cell<'a>>> {
        let pointer = self.instantiate(cell.pointer, binding);
        let address =
            if pointer == cell.pointer { cell.address.clone() } else { self.address(pointer) };
        let own = state.cells.iter().find(|it| it.address == address && it.ty == cell.ty)?.clone();
        let is_defined = cell.accesses.is_empty() && pointer == cell.pointer
            || !own.accesses.is_empty()
                && self.is_defined_like(
                    &mut state.known,
                    [own.pointer, pointer],
                    Some(Effort::Fair),
                );
        is_defined.then_some(own)
    }

    /// Whether a cell of a state may be taken to hold what one of an invariant does.
    pub(super) fn has_value_of(
        &mut self,
        state: &State,
        [own, general]: [&Cell; 2],
        binding: &mut Binding,
    ) -> bool {
        match (own.value, general.value.map(|it| self.instantiate(it, binding))) {
            (Some(old), Some(new)) if general.lag == Lag::Store => {
                self.refines(&mut state.known.clone().without_choices(), [old, new], Effort::Fair)
            }
            (own, wanted) => wanted.is_none() || own == wanted,
        }
    }

    fn satisfies(
        &mut self,
        state: &mut State<'a>,
        invariant: &Invariant<'a>,
        at: Point,
    ) -> Option<()> {
        let general = &invariant.state;
        let has_answer = |it| state.answers.iter().any(|own| Rc::ptr_eq(own, it));
        (self.facts.extends(state.known.path, invariant.beginning)
            && general.answers.iter().all(has_answer))
        .then_some(())?;
        let mut binding = Binding::default();
        for &(parameter, variable) in &invariant.parameters {
            let value = self.held(state, at, variable)?;
            let traits = self.graph.traits(value) - Traits::CHOSEN;
            self.graph.traits(parameter).contains(traits).then_some(())?;
            self.settle(&mut state.known, value);
            binding.values.insert(parameter, value);
        }
        let differing = general.values.differences(&state.values);
        for variable in differing.into_iter().chain(invariant.related.iter().copied()) {
            if let Some(value) = self.held(general, at, variable)
                && invariant.derived.binary_search(&variable).is_err()
            {
                let value = self.instantiate(value, &mut binding);
                self.may_hold(state, (variable, at), value).then_some(())?;
            }
        }
        let mut lagging = Vec::from_iter(lagging_stores(state).cloned());
        for cell in &general.cells {
            let own = self.counterpart(state, cell, &mut binding)?;
            lagging.retain(|it| !(cell.lag == Lag::Store && Rc::ptr_eq(it, &own)));
            let tag = |cell: &Cell<'a>| cell.latest.and_then(access::type_tag);
            (self.has_value_of(state, [&own, cell], &mut binding)
                && (own.lag != Lag::Store || cell.lag == Lag::Store)
                && (own.is_stored || !cell.is_stored || cell.value.is_none())
                && cell.accesses.iter().all(|it| own.allows(it, self.excuses()))
                && (tag(cell).is_none() || tag(cell) == tag(&own)))
            .then_some(())?;
        }
        let holds = |claim: &Claim| {
            let node = self.instantiate(claim.node, &mut binding);
            self.holds(&mut state.known, Claim { node, ..*claim }, Effort::Fair)
        };
        (lagging.is_empty() && invariant.claims.iter().all(holds)).then_some(())
    }
}
