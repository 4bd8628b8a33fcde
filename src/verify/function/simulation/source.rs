//! Runs the source, block by block in the order of its flow, and has the target follow.

use std::collections::BTreeMap;
use std::ops::Range;

use super::compare::Effort;
use super::facts::{Assertion, Claim};
use super::graph::Node;
use super::shape::Kind;
use super::state::{Point, State};
use super::target::{Stall, Urge};
use super::{Attempt, Simulation};
use crate::ir::{BlockId, InstId, Instruction, Op};
use crate::semantics::Side;

/// How many of the values that two conditions are computed from are searched for one that they share.
const MAX_COMPARED_PARTS: usize = 6;

/// The states in which the source has come to the door of a block, by its position.
pub type Arrivals<'a> = BTreeMap<usize, Vec<State<'a>>>;

impl<'a> Simulation<'a> {
    /// Runs what has arrived at these positions, until all that is left has arrived elsewhere.
    pub(super) fn sweep(
        &mut self,
        positions: Range<usize>,
        arrivals: &mut Arrivals<'a>,
    ) -> Attempt {
        let flow = self.program(Side::Source).flow;
        let mut position = positions.start;
        while position < positions.end {
            if let Some(body) = flow.loop_at(position) {
                position = body.end;
                self.run_loop(body, arrivals)?;
                continue;
            }
            if let Some(states) = arrivals.remove(&position) {
                let states = self.gather(states, Point { position, step: 0 })?;
                self.run_block(position, states, arrivals)?;
            }
            position += 1;
        }
        Ok(())
    }

    pub(super) fn run_block(
        &mut self,
        position: usize,
        mut states: Vec<State<'a>>,
        arrivals: &mut Arrivals<'a>,
    ) -> Attempt {
        let program = self.program(Side::Source);
        self.position = position;
        let urge = if program.is_join(position) { Urge::PAST_A_JOIN } else { Urge::IDLE };
        for state in &mut states {
            self.advance(state, urge)?;
        }
        for step in 1..=program.block(position).instructions.len() {
            self.check_budget()?;
            let (at, count) = (Point { position, step }, states.len());
            let mut next = Vec::with_capacity(count);
            for state in states {
                let known = state.known.clone();
                match self.execute(state, at, arrivals) {
                    Ok(after) => next.extend(after),
                    Err(_) if self.is_impossible(&known) => {}
                    Err(stuck) => return Err(stuck),
                }
            }
            states = self.merge_alike(next, Point { position, step: step + 1 });
        }
        Ok(())
    }

    /// Gives the states that go on in the same block.
    fn execute(
        &mut self,
        mut state: State<'a>,
        at: Point,
        arrivals: &mut Arrivals<'a>,
    ) -> Attempt<Vec<State<'a>>> {
        let program = self.program(Side::Source);
        let (id, instruction) = program.next(at);
        let computed = match self.kind(Side::Source, &state, id) {
            Kind::Nothing => return Ok(vec![state]),
            Kind::Pure => Some(self.compute(Side::Source, &mut state, id)?),
            Kind::Assumption => {
                let condition = self.operands(Side::Source, &state.values, instruction)?[0];
                self.learn(&mut state.known, Claim::is(condition, true));
                None
            }
            Kind::Private => self.use_private_slot(Side::Source, &mut state, instruction)?,
            Kind::Load => Some(self.load_in_source(&mut state, instruction)?),
            Kind::Store => return self.store_in_source(state, at),
            Kind::Question => match self.ask_in_source(&mut state, instruction)? {
                Some(answer) => Some(answer),
                None => return self.event(state, at, arrivals),
            },
            Kind::Event => return self.event(state, at, arrivals),
            Kind::Branch => return self.branch(state, at, arrivals).map(|()| Vec::new()),
            Kind::Unreachable => return Ok(Vec::new()),
        };
        if let Some((value, claim)) = computed {
            state.values.set(program.variable(id), Some(value));
            claim.into_iter().for_each(|claim| self.learn(&mut state.known, claim));
        }
        self.pay_evident_debts(&mut state);
        self.advance(&mut state, Urge::IDLE)?;
        Ok(vec![state])
    }

    pub(super) fn arrive(
        &mut self,
        mut state: State<'a>,
        (from, to): (usize, BlockId),
        arrivals: &mut Arrivals<'a>,
    ) -> Attempt {
        let door = self.jump(Side::Source, &mut state, (from, to))?;
        // What the source has loaded on this path alone is forgotten where paths meet.
        if self.program(Side::Source).flow.predecessors(to).len() > 1 {
            let stall = self.advance(&mut state, Urge::BEFORE_A_JOIN)?;
            let [source, target] = self.programs;
            if stall == Stall::Door
                && target.loads_through_phi(state.target.position)
                && !source.loads_through_phi(door.position)
            {
                self.advance(&mut state, Urge::TO_A_SUNK_LOAD)?;
            }
        }
        arrivals.entry(door.position).or_default().push(state);
        Ok(())
    }

    fn branch(&mut self, mut state: State<'a>, at: Point, arrivals: &mut Arrivals<'a>) -> Attempt {
        let (id, branch) = self.program(Side::Source).next(at);
        let Some(selector) = branch.operands.first() else {
            return self.arrive(state, (at.position, branch.blocks[0]), arrivals);
        };
        let selector = self.operand(Side::Source, &state.values, selector)?;
        let mut successors = self.successors(Side::Source, id, selector);
        let stall = self.advance(&mut state, Urge::TO_A_BRANCH)?;
        let path = state.known.path;
        let known = successors.iter().find(|it| self.is_evident(path, it.1).is_some());
        let stand_in = match (stall, known) {
            (Stall::Branch, None) => self.stand_in(&mut state, branch, selector)?,
            _ => None,
        };
        if branch.op == Op::Switch {
            for node in [selector].into_iter().chain(stand_in.map(|it| it.0)) {
                self.learn(&mut state.known, Claim::that(node, Assertion::Defined));
            }
        }
        if let Some(&(to, _)) = known {
            self.advance(&mut state, Urge::IDLE)?;
            return self.arrive(state, (at.position, to), arrivals);
        }
        successors.retain(|(_, claim)| {
            claim.opposite().is_none_or(|it| self.is_evident(state.known.path, it).is_none())
        });
        for (to, claim) in successors {
            let mut taken = state.clone();
            self.learn(&mut taken.known, claim);
            if let Some(stand_in) = stand_in {
                self.learn_likewise(&mut taken, (id, to, claim), stand_in);
            }
            self.advance(&mut taken, Urge::AT_A_BRANCH)?;
            // The target may lack this branch because it knows the way.
            if taken.target == state.target && stall != Stall::Risk {
                let mut before = state.known.clone();
                if claim.opposite().is_some_and(|it| self.holds(&mut before, it, Effort::Glance)) {
                    continue;
                }
                self.advance(&mut taken, Urge::AFTER_A_BRANCH)?;
            }
            self.arrive(taken, (at.position, to), arrivals)?;
        }
        Ok(())
    }

    /// What the target is about to branch on, if that is as good as the source's selector, and
    /// whether it is its opposite.
    fn stand_in(
        &mut self,
        state: &mut State,
        branch: &Instruction,
        selector: Node,
    ) -> Attempt<Option<(Node, bool)>> {
        let (_, other) = self.program(Side::Target).next(state.target);
        let new = self.operand(Side::Target, &state.values, &other.operands[0])?;
        if new == selector || self.graph.ty(new) != self.graph.ty(selector) {
            return Ok(None);
        }
        let mut readings = vec![(selector, false)];
        if branch.op == Op::Br {
            let opposite = self.graph.negated(selector);
            let is_likely =
                self.graph.op(opposite).map(|it| it.0) == self.graph.op(new).map(|it| it.0);
            readings.insert(usize::from(!is_likely), (opposite, true));
        }
        let inputs = |it| self.graph.nearby(&[it], MAX_COMPARED_PARTS);
        let is_related = !inputs(selector).is_disjoint(&inputs(new));
        let effort = if is_related { Effort::Fair } else { Effort::Glance };
        let fits = |&(old, _): &(Node, bool)| {
            self.refines_if_defined(&mut state.known, [old, new], effort)
        };
        Ok(readings.into_iter().find(fits).map(|(_, is_opposite)| (new, is_opposite)))
    }

    fn learn_likewise(
        &mut self,
        state: &mut State,
        (branch, to, claim): (InstId, BlockId, Claim),
        (stand_in, is_opposite): (Node, bool),
    ) {
        let is_switch = self.program(Side::Source).function.instruction(branch).op == Op::Switch;
        let likewise = match claim.assertion {
            Assertion::Is(truth) if !is_switch => Some(Claim::is(stand_in, truth != is_opposite)),
            _ => {
                let mut cases = self.successors(Side::Source, branch, stand_in).into_iter();
                cases.find(|(block, _)| *block == to).map(|(_, claim)| claim)
            }
        };
        likewise.into_iter().for_each(|claim| self.learn(&mut state.known, claim));
    }
}
