//! Moves the target along. It may do whatever the source has shown to be harmless, and follows a
//! branch whose way is known. All else stalls it.

use std::collections::BTreeMap;

use super::compare::Effort;
use super::facts::{Assertion, Claim};
use super::shape::Kind;
use super::state::{Debt, Point, State};
use super::{Attempt, Simulation, Stuck};
use crate::ir::{BlockId, InstId, Op, Type};
use crate::semantics::Side;

/// How often the target may begin an iteration between two events of the source.
const MAX_ITERATIONS: usize = 64;
/// How many branches that the source lacks the target may take between two events.
const MAX_FORKS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stall {
    /// At a block where paths meet. Others may yet come.
    Door,
    Branch,
    Store,
    Event,
    /// At something that may have undefined behaviour.
    Risk,
}

/// How hard the target is pressed to go on.
#[derive(Clone, Copy)]
pub struct Urge {
    /// How many joins it may pass before its next branch.
    joins: usize,
    /// For the solver, on what may have undefined behaviour. Absent: only what is evident counts.
    pub on_risks: Option<Effort>,
    on_branches: Option<Effort>,
    /// Whether it may decide to repeat a loop. If it did that before the source, the first iterations,
    /// whose counters are constants, would end at another point than the rest.
    closes_loops: bool,
    /// It may run up debts, and begin iterations.
    pub is_forced: bool,
}

impl Urge {
    pub const IDLE: Urge =
        Urge { joins: 0, on_risks: None, on_branches: None, closes_loops: false, is_forced: false };
    pub const PAST_A_JOIN: Urge = Urge { joins: 1, ..Urge::IDLE };
    pub const BEFORE_A_JOIN: Urge = Urge { on_risks: Some(Effort::Fair), ..Urge::IDLE };
    pub const TO_A_SUNK_LOAD: Urge = Urge { joins: 1, ..Urge::BEFORE_A_JOIN };
    pub const TO_A_BRANCH: Urge =
        Urge { joins: usize::MAX, closes_loops: true, ..Urge::BEFORE_A_JOIN };
    pub const AT_A_BRANCH: Urge = Urge { closes_loops: true, ..Urge::IDLE };
    pub const AFTER_A_BRANCH: Urge =
        Urge { on_branches: Some(Effort::Glance), ..Urge::AT_A_BRANCH };
    pub const TO_A_STORE: Urge = Urge { on_branches: Some(Effort::Glance), ..Urge::TO_A_BRANCH };
    const FORCED: Urge = Urge {
        joins: 1,
        on_risks: Some(Effort::Full),
        on_branches: Some(Effort::Full),
        closes_loops: true,
        is_forced: true,
    };
}

impl<'a> Simulation<'a> {
    pub(super) fn advance(&mut self, state: &mut State<'a>, mut urge: Urge) -> Attempt<Stall> {
        let program = self.program(Side::Target);
        loop {
            self.check_budget()?;
            let Point { position, step } = state.target;
            if step == 0 {
                if program.flow.loop_at(position).is_some() {
                    if !std::mem::take(&mut state.pace.may_iterate) {
                        return Ok(Stall::Door);
                    }
                } else if program.is_join(position) {
                    let Some(left) = urge.joins.checked_sub(1) else { return Ok(Stall::Door) };
                    urge.joins = left;
                }
                state.target.step = 1;
                continue;
            }
            let (id, instruction) = program.next(state.target);
            let computed = match self.kind(Side::Target, state, id) {
                Kind::Nothing => None,
                Kind::Pure => Some(self.compute(Side::Target, state, id)?),
                Kind::Assumption => {
                    let condition = self.operands(Side::Target, &state.values, instruction)?[0];
                    Some((condition, Some(Claim::is(condition, true))))
                }
                Kind::Branch => {
                    let Some(to) = self.way(state, id, urge)? else { return Ok(Stall::Branch) };
                    if !instruction.operands.is_empty() {
                        if !urge.closes_loops && program.flow.position(to) <= Some(position) {
                            return Ok(Stall::Branch);
                        }
                        (urge.joins, urge.closes_loops) = (0, urge.is_forced);
                    }
                    self.follow(state, to)?;
                    continue;
                }
                Kind::Private => self.use_private_slot(Side::Target, state, instruction)?,
                Kind::Load => match self.load_in_target(state, instruction, urge)? {
                    None => return Ok(Stall::Risk),
                    loaded => loaded,
                },
                Kind::Store if self.store_in_target(state, instruction, urge)? => None,
                Kind::Store => return Ok(Stall::Store),
                Kind::Question => match self.ask_in_target(state, instruction, urge)? {
                    None => return Ok(Stall::Event),
                    answer => answer,
                },
                Kind::Event | Kind::Unreachable => return Ok(Stall::Event),
            };
            if let Some((value, needed)) = computed {
                let effort = urge.on_risks.map(|it| it.min(Effort::Fair));
                match needed.filter(|&it| !self.is_shown(state, it, effort)) {
                    Some(claim) if urge.is_forced => state.debts.push(Debt::Claim(claim)),
                    Some(_) => {
                        state.offered_choices.pop_if(|it| *it == value);
                        return Ok(Stall::Risk);
                    }
                    None => {}
                }
                state.values.set(
                    program.variable(id),
                    Some(value).filter(|_| instruction.ty != Type::Void),
                );
            }
            state.target.step += 1;
        }
    }

    fn is_shown(&mut self, state: &mut State, claim: Claim, effort: Option<Effort>) -> bool {
        self.is_evident(state.known.path, claim).is_some()
            || effort.is_some_and(|effort| self.holds(&mut state.known, claim, effort))
    }

    /// The block that a branch leads to, if that is known.
    fn way(&mut self, state: &mut State, id: InstId, urge: Urge) -> Attempt<Option<BlockId>> {
        let branch = self.program(Side::Target).function.instruction(id);
        let Some(selector) = branch.operands.first() else { return Ok(Some(branch.blocks[0])) };
        let selector = self.operand(Side::Target, &state.values, selector)?;
        let successors = self.successors(Side::Target, id, selector);
        // A switch needs all of its selector, even the bits that no case looks at.
        let defined = Claim::that(selector, Assertion::Defined);
        if branch.op == Op::Switch && !self.is_shown(state, defined, urge.on_branches) {
            return Ok(None);
        }
        let efforts = [None, urge.on_branches.map(|it| it.min(Effort::Fair)), urge.on_branches];
        for effort in efforts {
            if let Some(&(to, claim)) =
                successors.iter().find(|it| self.is_shown(state, it.1, effort))
            {
                self.learn(&mut state.known, claim);
                return Ok(Some(to));
            }
        }
        Ok(None)
    }

    pub(super) fn follow(&mut self, state: &mut State, to: BlockId) -> Attempt {
        state.target = self.jump(Side::Target, state, (state.target.position, to))?;
        state.pace.has_moved = true;
        state.pace.earliest = state.pace.earliest.min(state.target.position);
        Ok(())
    }

    /// Brings the target to its next store or event, on each path that it may take.
    pub(super) fn force(&mut self, state: State<'a>, at: Point) -> Attempt<Vec<State<'a>>> {
        let program = self.program(Side::Target);
        let mut waiting = BTreeMap::from([(state.target, vec![state])]);
        let (mut arrived, mut forks, mut iterations) = (Vec::new(), 0, 0);
        while let Some((_, states)) = waiting.pop_first() {
            for mut state in self.merge_alike(states, at) {
                let Point { position, step } = state.target;
                if step == 0 && program.flow.loop_at(position).is_some() {
                    (state.pace.may_iterate, iterations) = (true, iterations + 1);
                }
                let onward = match self.advance(&mut state, Urge::FORCED)? {
                    Stall::Door => vec![state],
                    Stall::Branch => self.fork(state).inspect(|_| forks += 1)?,
                    _ => {
                        arrived.push(state);
                        continue;
                    }
                };
                if forks > MAX_FORKS || iterations > MAX_ITERATIONS {
                    return Err(Stuck(
                        "the target does not come to the same call, effect or return",
                    ));
                }
                onward.into_iter().for_each(|it| waiting.entry(it.target).or_default().push(it));
            }
        }
        Ok(self.merge_alike(arrived, at))
    }

    fn fork(&mut self, mut state: State<'a>) -> Attempt<Vec<State<'a>>> {
        let (id, branch) = self.program(Side::Target).next(state.target);
        let selector = self.operand(Side::Target, &state.values, &branch.operands[0])?;
        let defined = Claim::that(selector, Assertion::Defined);
        if !self.holds(&mut state.known, defined, Effort::Full) {
            return Err(Stuck("the target may branch on undef or poison"));
        }
        let mut taken = Vec::new();
        for (to, claim) in self.successors(Side::Target, id, selector) {
            let is_ruled_out = branch.op == Op::Switch
                && claim
                    .opposite()
                    .is_some_and(|it| self.holds(&mut state.known, it, Effort::Fair));
            if !is_ruled_out {
                let mut state = state.clone();
                self.learn(&mut state.known, claim);
                self.follow(&mut state, to)?;
                taken.push(state);
            }
        }
        Ok(taken)
    }

    pub(super) fn pay_evident_debts(&mut self, state: &mut State<'a>) {
        self.pay(state, None);
    }

    /// Nothing may be observed, and no loop may begin, while the target is in debt.
    pub(super) fn pay_all_debts(&mut self, state: &mut State<'a>) -> Attempt {
        self.pay(state, Some(Effort::Full));
        match state.debts.is_empty() {
            true => Ok(()),
            false => Err(Stuck("the target may have undefined behaviour")),
        }
    }

    fn pay(&mut self, state: &mut State<'a>, effort: Option<Effort>) {
        let mut debts = std::mem::take(&mut state.debts);
        debts.retain(|&debt| match debt {
            Debt::Claim(claim) => !self.is_shown(state, claim, effort),
            Debt::Load(load, pointer) => !self.may_load(state, load, pointer, effort),
        });
        state.debts = debts;
    }
}
