//! Calls, returns, volatile and atomic accesses, and whatever is not modelled. The target must have
//! the same ones in the same order, with operands that refine the source's.

use std::rc::Rc;

use super::address::Object;
use super::compare::Effort;
use super::cover;
use super::facts::{Assertion, Claim};
use super::graph::{Node, Traits};
use super::memory::{Answer, Cell, Lag};
use super::shape::{self, Kind};
use super::source::Arrivals;
use super::state::{Knowledge, Point, State};
use super::target::{Stall, Urge};
use super::values::{Computed, about_value};
use super::{Attempt, Simulation, Stuck};
use crate::ir::{Attr, Attributes, Effect, Effects, Instruction, Intrinsic, Op, Type};
use crate::semantics::Side;
use crate::verify::function::gate;

const MAX_ANSWERS: usize = 32;

impl<'a> Simulation<'a> {
    /// Runs the source's event. Gives the states that go on in the same block.
    pub(super) fn event(
        &mut self,
        mut state: State<'a>,
        at: Point,
        arrivals: &mut Arrivals<'a>,
    ) -> Attempt<Vec<State<'a>>> {
        let program = self.program(Side::Source);
        let (id, old) = program.next(at);
        if shape::is_removable(program.module, old) {
            let stall = self.advance(&mut state, Urge::TO_A_STORE)?;
            let mut matched = state.clone();
            if stall == Stall::Event && self.run_together(&mut matched, at).is_ok() {
                state = matched;
                self.pass_event(&mut state, None)?;
            } else {
                // Its result may come of any choice that the source has made.
                state.known.open_choices.retain(|_| old.ty == Type::Void);
                let value = self.unknown(&old.ty, Attributes::default());
                state.values.set(program.variable(id), Some(value));
            }
            if old.op == Op::Intrinsic(Intrinsic::Assume) {
                let condition = self.operand(Side::Source, &state.values, &old.operands[0])?;
                self.learn(&mut state.known, Claim::is(condition, true));
            }
            return Ok(vec![state]);
        }
        let mut onward = Vec::new();
        for mut state in self.force(state, at)? {
            match self.run_together(&mut state, at) {
                Ok(()) => {}
                Err(_) if self.is_impossible(&state.known) => continue,
                Err(stuck) => return Err(stuck),
            }
            if at.step < program.block(at.position).instructions.len() {
                self.pass_event(&mut state, None)?;
                onward.push(state);
                continue;
            }
            let (_, new) = self.program(Side::Target).next(state.target);
            // A call in place of an `invoke` leaves only the first successor.
            let count = if new.op == old.op { old.blocks.len() } else { 1 };
            for (index, &to) in old.blocks.iter().enumerate().take(count) {
                let mut taken = state.clone();
                self.pass_event(&mut taken, Some(index))?;
                self.arrive(taken, (at.position, to), arrivals)?;
            }
        }
        Ok(onward)
    }

    /// Moves the target past its event, to the successor at this index if it has any.
    fn pass_event(&mut self, state: &mut State<'a>, successor: Option<usize>) -> Attempt {
        let (_, event) = self.program(Side::Target).next(state.target);
        match successor.and_then(|index| event.blocks.get(index)) {
            Some(&to) => self.follow(state, to)?,
            None => state.target.step += 1,
        }
        self.advance(state, Urge::IDLE).map(drop)
    }

    /// Matches the events at which both sides stand, and gives them their effect and their result.
    fn run_together(&mut self, state: &mut State<'a>, at: Point) -> Attempt {
        let [source, target] = self.programs;
        let ((old_id, old), (new_id, new)) = (source.next(at), target.next(state.target));
        let blocks = [source.flow.order[at.position], target.flow.order[state.target.position]];
        // Which threads take part in such a call depends on the branches around it.
        let is_in_place = self.has_same_flow && blocks[0] == blocks[1];
        if !matches!(self.kind(Side::Target, state, new_id), Kind::Event | Kind::Question)
            || !is_in_place && gate::may_be_convergent(source.module, old)
            || matches!(new.op, Op::Alloca { .. }) && !self.begins_as_alive([old_id, new_id])
            || !cover::leads_alike([source.function, target.function], [old, new])
        {
            return Err(Stuck("the target has another call or effect"));
        }
        let before = self.operands(Side::Source, &state.values, old)?;
        let after = self.operands(Side::Target, &state.values, new)?;
        let as_call = shape::as_call(source.module, old).filter(|_| old.op != new.op);
        if !self.matches(
            &mut state.known,
            [as_call.as_ref().unwrap_or(old), new],
            [&before, &after],
        ) {
            return Err(Stuck("the calls, effects or results differ"));
        }
        self.pay_all_debts(state)?;
        self.take_effect(state, old, &after)?;
        if new.ty != Type::Void {
            let lists = shape::result_attributes(target.module, new);
            let raw = self.unknown(&new.ty, about_value(lists.clone()));
            if lists.into_iter().any(|list| list.has(Attr::NoAlias)) {
                self.addresses.name(raw, Object::Allocation);
            }
            let (value, needed) = self.constrained(raw, Attributes::default(), Some(new));
            needed.into_iter().for_each(|claim| self.learn(&mut state.known, claim));
            state.values.set(source.variable(old_id), Some(value));
            state.values.set(target.variable(new_id), Some(value));
        }
        Ok(())
    }

    fn matches(
        &mut self,
        known: &mut Knowledge,
        [old, new]: [&Instruction; 2],
        [before, after]: [&[Node]; 2],
    ) -> bool {
        let source = self.pair.sides[0];
        let completed = self.with_implied([old, new], after);
        let promised = completed.as_ref().unwrap_or(old);
        if !cover::event_covers(source, promised, new) {
            return false;
        }
        let is_matched = before.iter().zip(after).enumerate().all(|(index, (&a, &b))| {
            // A callee may treat a pointer in ways that do nothing to poison, such as to end its life.
            if old.call.is_some() && self.settles_pointer([a, b])
                || self.graph.traits(b).contains(Traits::PRIVATE)
            {
                return false;
            }
            match cover::new_promises(self.pair.sides, [promised, new], index) {
                Some(lists) => self.is_passed_alike(known, [a, b], lists),
                None if shape::must_be_defined(source.function, promised, index) => {
                    self.refines_if_defined(known, [a, b], Effort::Full)
                }
                None => self.refines(known, [a, b], Effort::Full),
            }
        });
        // The source has made this call, or is about to.
        let lists =
            promised.call.iter().filter(|_| is_matched).flat_map(|it| &it.attributes.parameters);
        for (list, &argument) in lists.zip(after) {
            if let Some(bytes @ 1..) = list.number(Attr::Dereferenceable) {
                self.learn(known, Claim::that(argument, Assertion::InBounds(bytes)));
            }
        }
        is_matched
    }

    /// Whether the target's argument refines the source's, where each has its attributes.
    fn is_passed_alike(
        &mut self,
        known: &mut Knowledge,
        [old, new]: [Node; 2],
        [given, wanted]: [Attributes; 2],
    ) -> bool {
        let given = self.completed(self.graph.ty(old), about_value([&given]));
        let (wanted, is_strict) = (about_value([&wanted]), given.has(Attr::NoUndef));
        let is_refined = match is_strict {
            true => self.refines_if_defined(known, [old, new], Effort::Fair),
            false => self.refines(known, [old, new], Effort::Fair),
        };
        let (old, assumed) = self.constrained(if is_refined { new } else { old }, given, None);
        let (new, needed) = self.constrained(new, wanted, None);
        assumed.into_iter().for_each(|claim| self.learn(known, claim));
        needed.is_none_or(|claim| self.holds(known, claim, Effort::Full))
            && self.refines(known, [old, new], Effort::Full)
    }

    /// Forgets what an event may change. It must not find a store that only the source has made.
    fn take_effect(
        &mut self,
        state: &mut State<'a>,
        event: &Instruction,
        operands: &[Node],
    ) -> Attempt {
        let addresses = Vec::from_iter(operands.iter().map(|&it| self.address(it)));
        let length =
            shape::length_operand(event).and_then(|at| self.graph.bits(operands[at])?.to_u64());
        let may_touch = |cell: &Cell, at: usize| {
            !self.addresses.are_apart((&cell.address, Some(cell.bytes)), (&addresses[at], length))
        };
        let is_on_stack =
            |cell: &Cell| self.addresses.object(cell.address.base) == Some(Object::Slot);
        let effects = shape::effects(self.program(Side::Source).module, event);
        let mut kept: Vec<Rc<Cell>> = Vec::new();
        for cell in std::mem::take(&mut state.cells) {
            let is_lagging = cell.lag == Lag::Store;
            let (is_seen, is_written, is_gone) = match (&event.op, event.op.effect()) {
                (Op::Ret, _) => (!is_on_stack(&cell), true, true),
                (Op::Intrinsic(_), Effect::Lifetime) => {
                    let last = operands.len() - 1;
                    let is_own = cell.address.base == addresses[last].base && is_on_stack(&cell);
                    (!is_own && may_touch(&cell, last), false, may_touch(&cell, last))
                }
                (Op::Intrinsic(_), Effect::Access { reads, writes }) if shape::is_quiet(event) => {
                    let covers = |at: usize| {
                        let distance = addresses[at].distance_to(&cell.address);
                        distance.is_some_and(|it| Some(it.saturating_add(cell.bytes)) <= length)
                    };
                    let is_seen = reads.is_some_and(|at| may_touch(&cell, at));
                    let is_written = writes.is_some_and(|at| may_touch(&cell, at));
                    (is_seen, is_written, is_lagging && writes.is_some_and(covers))
                }
                _ => {
                    let is_passed = |at: usize| {
                        shape::holds_pointer(self.graph.ty(operands[at])) && may_touch(&cell, at)
                    };
                    let is_written = effects
                        .intersects(Effects::WRITE_OTHER | Effects::WRITE_ERRNO)
                        || effects.contains(Effects::WRITE_ARGUMENTS)
                            && (0..operands.len()).any(is_passed);
                    (true, is_written, effects.contains(Effects::FREE))
                }
            };
            if is_lagging && is_seen {
                return Err(Stuck("the target lacks a store"));
            }
            let lag = if is_lagging { Lag::Store } else { Lag::None };
            if !is_gone && (is_written || lag != cell.lag) {
                let value = cell.value.filter(|_| !is_written);
                kept.push(Cell { value, lag, ..Rc::unwrap_or_clone(cell) }.into());
            } else if !is_gone {
                kept.push(cell);
            }
        }
        state.cells = kept;
        state.answers.clear();
        Ok(())
    }

    /// A call that only gives a result. Absent if the target may give it other arguments or memory.
    pub(super) fn ask_in_source(
        &mut self,
        state: &mut State<'a>,
        call: &'a Instruction,
    ) -> Attempt<Option<Computed>> {
        let module = self.program(Side::Source).module;
        let arguments = self.operands(Side::Source, &state.values, call)?;
        let reads_memory = shape::effects(module, call).intersects(Effects::READ);
        let is_unsteady = |(index, &argument): (usize, &Node)| {
            let traits = self.graph.traits(argument);
            traits.contains(Traits::PRIVATE)
                || traits.contains(Traits::UNDEF)
                    && !shape::must_be_defined(self.program(Side::Source).function, call, index)
        };
        if arguments.iter().enumerate().any(is_unsteady)
            || reads_memory && state.cells.iter().any(|it| it.lag != Lag::None)
        {
            return Ok(None);
        }
        arguments.iter().for_each(|&argument| self.settle(&mut state.known, argument));
        let mut same = state.answers.iter().filter(|it| it.arguments == arguments);
        let value = match same.find(|it| cover::is_same_call(it.call, call)) {
            Some(earlier) => earlier.value,
            None => self.unknown(&call.ty, Attributes::default()),
        };
        state.answers.drain(..state.answers.len().saturating_sub(MAX_ANSWERS));
        state.answers.push(Answer { call, arguments, value, reads_memory }.into());
        Ok(Some(self.result_of(Side::Source, call, value)))
    }

    /// The answer that the source has had to the same call.
    pub(super) fn ask_in_target(
        &mut self,
        state: &mut State<'a>,
        call: &'a Instruction,
        urge: Urge,
    ) -> Attempt<Option<Computed>> {
        let arguments = self.operands(Side::Target, &state.values, call)?;
        let mut answers = Vec::from_iter(state.answers.iter().rev().cloned());
        answers.retain(|it| {
            it.call.op == call.op && (urge.on_risks.is_some() || it.arguments == arguments)
        });
        answers.sort_by_key(|it| it.arguments != arguments);
        let fits = |it: &&Rc<Answer>| {
            self.matches(&mut state.known, [it.call, call], [&it.arguments, &arguments])
        };
        let Some(answer) = answers.iter().find(fits) else { return Ok(None) };
        // With other arguments the callee's answer may be another, and the source has used this one.
        let is_defined = |index| {
            shape::must_be_defined(self.program(Side::Source).function, answer.call, index)
                || !self.graph.traits(answer.arguments[index]).intersects(Traits::ILL_DEFINED)
        };
        let is_same =
            |index: usize| answer.arguments[index] == arguments[index] || is_defined(index);
        if !(0..arguments.len()).all(is_same) {
            return Ok(None);
        }
        Ok(Some(self.result_of(Side::Target, call, answer.value)))
    }

    fn result_of(&mut self, side: Side, call: &'a Instruction, raw: Node) -> Computed {
        let lists = shape::result_attributes(self.program(side).module, call);
        self.constrained(raw, about_value(lists), Some(call))
    }
}
