//! Makes one state of those in which both functions have come to the same places.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::facts::{Assertion, Claim, Meeting, Path};
use super::graph::{Node, Operands, Traits};
use super::memory::{Cell, Lag};
use super::state::{Knowledge, Point, State};
use super::target::Urge;
use super::{Attempt, Simulation};
use crate::ir::{Attributes, Type};

/// How many conditions of each path are kept where two meet.
const MAX_CONDITIONS: usize = 12;
/// How many of the latest cells of each path may be found again through a phi.
const MAX_TRANSLATED: usize = 8;
/// How far below its pointer that phi may be.
const MAX_TRANSLATION_DEPTH: usize = 4;

/// For two values that a variable holds on two paths, what it holds where they meet.
type Phis = FxHashMap<[Node; 2], Node>;

impl<'a> Simulation<'a> {
    /// Lets the targets that are behind catch up with the others, and merges those that then agree.
    pub(super) fn gather(&mut self, states: Vec<State<'a>>, at: Point) -> Attempt<Vec<State<'a>>> {
        let (mut waiting, mut stalled) = (by_target(states), Vec::new());
        while let Some((point, states)) = waiting.pop_first() {
            for mut state in self.merge_alike(states, at) {
                if !waiting.is_empty() {
                    self.advance(&mut state, Urge::PAST_A_JOIN)?;
                }
                match state.target > point {
                    true => waiting.entry(state.target).or_default().push(state),
                    false => stalled.push(state),
                }
            }
        }
        Ok(self.merge_alike(stalled, at))
    }

    pub(super) fn merge_alike(&mut self, states: Vec<State<'a>>, at: Point) -> Vec<State<'a>> {
        if states.len() < 2 {
            return states;
        }
        let mut merged = Vec::new();
        for mut group in by_target(states).into_values() {
            merged.extend(group.extract_if(.., |state| !state.debts.is_empty()));
            // The paths that have parted last meet first.
            let mut stack: Vec<State> = Vec::new();
            for state in group {
                while let [.., a, b] = &stack[..]
                    && self.shared_depth(a, b) >= self.shared_depth(b, &state)
                {
                    self.merge_last_two(&mut stack, at);
                }
                stack.push(state);
            }
            while stack.len() > 1 {
                self.merge_last_two(&mut stack, at);
            }
            merged.extend(stack);
        }
        merged
    }

    fn shared_depth(&self, a: &State, b: &State) -> u32 {
        self.facts.depth(self.facts.common(a.known.path, b.known.path))
    }

    fn merge_last_two(&mut self, stack: &mut Vec<State<'a>>, at: Point) {
        let mut two = stack.split_off(stack.len() - 2);
        let (selector, is_reversed) = self.selector([&two[0], &two[1]].map(|it| it.known.path));
        if is_reversed {
            two.reverse();
        }
        let (a, b) = (&two[0], &two[1]);
        let mut merged = State {
            known: self.merge_knowledge(selector, [&a.known, &b.known]),
            pace: a.pace.or(b.pace),
            ..a.clone()
        };
        merged.offered_choices.retain(|it| b.offered_choices.contains(it));
        merged.answers.retain(|it| b.answers.iter().any(|other| Rc::ptr_eq(it, other)));
        let (mut phis, mut derived) = (Phis::default(), Vec::new());
        for variable in a.values.differences(&b.values) {
            let value = match [a, b].map(|state| self.held(state, at, variable)) {
                [Some(_), Some(_)] if self.is_derived(variable) => {
                    derived.push(variable);
                    None
                }
                [Some(x), Some(y)] => {
                    Some(*phis.entry([x, y]).or_insert_with(|| self.graph.select(selector, x, y)))
                }
                _ => None,
            };
            merged.values.set(variable, value);
        }
        self.derive(&mut merged.values, &derived);
        merged.cells = self.merge_cells(selector, &phis, [&a.cells, &b.cells]);
        stack.push(merged);
    }

    /// The conditions of the branches that a path has taken since `beginning`, the earliest first.
    fn conditions(&self, path: Path, beginning: Path) -> Vec<Claim> {
        let claims = self.facts.since(path, beginning);
        let mut all = Vec::from_iter(claims.filter(|it| matches!(it.assertion, Assertion::Is(_))));
        all.reverse();
        if all.len() > MAX_CONDITIONS {
            all.drain(MAX_CONDITIONS / 2..all.len() - MAX_CONDITIONS / 2);
        }
        all
    }

    /// A condition that is true on one path and false on the other, and whether the second is the one.
    fn selector(&mut self, [a, b]: [Path; 2]) -> (Node, bool) {
        let common = self.facts.common(a, b);
        let [own, other] = [a, b].map(|path| self.conditions(path, common));
        match own.iter().find(|it| it.opposite().is_some_and(|it| other.contains(&it))) {
            Some(claim) => (claim.node, claim.assertion == Assertion::Is(false)),
            None => {
                (self.graph.unknown(&Type::BOOL, Attributes::default(), Traits::empty()), false)
            }
        }
    }

    fn merge_knowledge(&mut self, selector: Node, sides: [&Knowledge; 2]) -> Knowledge {
        let arms = sides.map(|it| it.path);
        let common = self.facts.common(arms[0], arms[1]);
        let conditions = arms.map(|path| self.conditions(path, common));
        let mut known = Knowledge { path: self.facts.mark(common), open_choices: Vec::new() };
        self.facts.note_meeting(selector, Meeting { joined: known.path, arms });
        let is_shared = |claim: &Claim| conditions.iter().all(|it| it.contains(claim));
        let [yes, no] = [true, false].map(|truth| self.graph.truth(truth));
        let [first, second] = conditions.each_ref().map(|own| {
            let own = own.iter().rev().filter(|it| it.node != selector && !is_shared(it));
            own.fold(yes, |later, claim| match claim.assertion {
                Assertion::Is(true) => self.graph.select(claim.node, later, no),
                _ => self.graph.select(claim.node, no, later),
            })
        });
        let either = Claim::is(self.graph.select(selector, first, second), true);
        let shared = conditions[0].iter().copied().filter(is_shared);
        for claim in shared.chain([Claim::that(selector, Assertion::Defined), either]) {
            self.learn(&mut known, claim);
        }
        // A choice that both paths have met is open only if neither has made it.
        for (own, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
            for &(choice, met) in &own.open_choices {
                let is_open =
                    !self.facts.extends(common, met) || other.open_choices.contains(&(choice, met));
                if is_open && !known.open_choices.contains(&(choice, met)) {
                    known.open_choices.push((choice, met));
                }
            }
        }
        known
    }

    fn merge_cells(
        &mut self,
        selector: Node,
        phis: &Phis,
        [a, b]: [&[Rc<Cell<'a>>]; 2],
    ) -> Vec<Rc<Cell<'a>>> {
        let mut merged = Vec::new();
        for (index, own) in a.iter().enumerate() {
            let mut others = b.get(index).into_iter().chain(b);
            match others.find(|other| Rc::ptr_eq(own, other) || own.is_at_place_of(other)) {
                Some(other) if Rc::ptr_eq(own, other) => merged.push(own.clone()),
                Some(other) => {
                    let pointer = self.graph.select(selector, own.pointer, other.pointer);
                    merged.push(Cell { pointer, ..self.either(selector, own, other) }.into());
                }
                None => {}
            }
        }
        for cell in a.iter().chain(b).filter(|cell| cell.lag == Lag::Store) {
            if !merged.iter().any(|other: &Rc<Cell>| cell.is_at_place_of(other)) {
                merged.push(Cell { value: None, accesses: Vec::new(), ..Cell::clone(cell) }.into());
            }
        }
        let [a, b] = [a, b].map(|cells| {
            let equal = cells.iter().rev().filter(|it| it.lag != Lag::Store && !phis.is_empty());
            Vec::from_iter(equal.take(MAX_TRANSLATED))
        });
        for (own, other) in a.iter().flat_map(|own| b.iter().map(move |other| (own, other))) {
            if own.ty == other.ty
                && own.pointer != other.pointer
                && let Some(pointer) = self.translate(phis, [own.pointer, other.pointer], 0)
            {
                let address = self.address(pointer);
                let cell = Cell { pointer, address, ..self.either(selector, own, other) };
                if !merged.iter().any(|other| cell.is_at_place_of(other)) {
                    merged.push(cell.into());
                }
            }
        }
        merged
    }

    fn either(&mut self, selector: Node, a: &Cell<'a>, b: &Cell<'a>) -> Cell<'a> {
        let value = a.value.zip(b.value).map(|(a, b)| self.graph.select(selector, a, b));
        Cell { value, ..a.common_with(b, self.excuses()) }
    }

    /// The value that is computed from phis as each of these is from their operands.
    fn translate(&mut self, phis: &Phis, [a, b]: [Node; 2], depth: usize) -> Option<Node> {
        if let Some(known) = (a == b).then_some(a).or(phis.get(&[a, b]).copied()) {
            return Some(known);
        }
        let shape = self.graph.shape_id(a);
        let [own, others] = [a, b].map(|it| self.graph.operands(it).clone());
        if shape != self.graph.shape_id(b)
            || self.graph.is_choice(shape)
            || own.is_empty()
            || own.len() != others.len()
            || depth == MAX_TRANSLATION_DEPTH
        {
            return None;
        }
        let pairs = own.into_iter().zip(others);
        let operands: Operands =
            pairs.map(|(a, b)| self.translate(phis, [a, b], depth + 1)).collect::<Option<_>>()?;
        Some(self.graph.make(shape, &operands))
    }
}

fn by_target(states: Vec<State>) -> BTreeMap<Point, Vec<State>> {
    let mut groups: BTreeMap<Point, Vec<State>> = BTreeMap::new();
    states.into_iter().for_each(|state| groups.entry(state.target).or_default().push(state));
    groups
}
