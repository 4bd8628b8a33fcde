//! Visits a function's instructions, each after those that dominate it, until nothing changes.

use super::conditions::Answers;
use super::effect_match::RecentEffects;
use super::fold::fold;
use super::matcher::Match;
use super::mechanism::Mechanism;
use super::merge::{Available, only_entry};
use super::outcome::{Cause, Cycle, Miss, Optimized};
use super::plan::Plan;
use super::target::Target;
use super::trial::Trials;
use super::{Optimizer, RuleId, mechanism, print};
use crate::analysis::{Analysis, FactMemo, Graph, Scopes, ValueId, has_block_address};
use crate::ir::{BlockId, Function, InstId, Intrinsic, Op, Type};
use crate::term::Terms;

/// Real code settles in three or four.
const MAX_SWEEPS: usize = 32;
// Progress is the removal of an instruction of the text, which can happen only so often.
/// How many rules may fire at one place without progress.
const MAX_STALLED_FIRINGS: usize = 128;
/// How many sweeps may change the function without progress.
const MAX_STALLED_SWEEPS: usize = 8;
/// How many changes there may be for each instruction of the text.
const CHANGES_PER_INSTRUCTION: usize = 32;
/// The constants that preconditions have computed are forgotten when there are this many.
const MAX_TERMS: usize = 1 << 14;

#[derive(Default)]
pub struct Worklist {
    /// The next one last.
    pub pending: Vec<ValueId>,
    /// What stays, in order.
    pub settled: Vec<ValueId>,
}

pub struct Sweeper<'a> {
    optimizer: &'a Optimizer<'a>,
    pub(super) graph: Graph<'a>,
    target: Target<'a>,
    dropped: Vec<RuleId>,
    /// Whether those that rebuild instructions may run.
    has_mechanisms: bool,
    /// For a block with one way in: the conditional branch, and which way it went.
    branches: Vec<Option<(InstId, bool)>>,
    pub(super) scopes: Scopes,
    pub(super) trials: Trials,
    available: Available,
    recent: RecentEffects,
    terms: Terms,
    pub(super) changes: Vec<(InstId, Cause)>,
    misses: Vec<(InstId, RuleId, Miss)>,
}

impl<'a> Sweeper<'a> {
    pub fn new(optimizer: &'a Optimizer<'a>, graph: Graph<'a>, cycles: &[Cycle]) -> Sweeper<'a> {
        let target = Target::new(graph.module, graph.function);
        // They move any operation and copy any constant, and cannot tell those that must stay.
        let is_plain = target.ieee_floats && !has_block_address(graph.function.span, graph.module);
        Sweeper {
            optimizer,
            target,
            has_mechanisms: optimizer.has_mechanisms() && is_plain,
            dropped: cycles.iter().map(|cycle| cycle.dropped).collect(),
            branches: sole_branches(graph.function),
            graph,
            scopes: Scopes::default(),
            trials: Trials::default(),
            available: Available::default(),
            recent: RecentEffects::default(),
            terms: Terms::default(),
            changes: Vec::new(),
            misses: Vec::new(),
        }
    }

    pub fn run(&mut self) -> Result<(), Cycle> {
        // Dead users would spoil counts of uses.
        for id in (0..self.graph.function.instructions.len() as u32).map(InstId) {
            if self.graph.erase_if_unused(id.into()) {
                self.changes.push((id, Cause::Unused));
            }
        }
        let (mut stalled, mut stalled_from) = (0, 0);
        for _ in 0..MAX_SWEEPS {
            let (changes, erased) = (self.changes.len(), self.graph.originals_erased);
            self.sweep()?;
            if self.changes.len() == changes {
                break;
            }
            stalled += 1;
            if self.graph.originals_erased > erased {
                (stalled, stalled_from) = (0, self.changes.len());
            } else if stalled > MAX_STALLED_SWEEPS {
                self.blame(stalled_from)?;
            }
        }
        Ok(())
    }

    pub fn finish(self, optimized: Optimized) -> Optimized {
        let instructions = self.graph.blocks.iter().flatten();
        let changed = !self.changes.is_empty();
        Optimized {
            after: instructions.filter(|&&id| !self.graph[id].erased).count(),
            rewritten: changed.then(|| print::function(&self.graph, self.optimizer.spelling)),
            changes: self.changes,
            misses: self.misses,
            ..optimized
        }
    }

    /// Fails with the rules that fired in the later half of the changes from `first` on, if any did.
    fn blame(&self, first: usize) -> Result<(), Cycle> {
        let recent = &self.changes[first.midpoint(self.changes.len())..];
        let firings = recent.iter().filter_map(|&(place, cause)| match cause {
            Cause::Rule(rule) => Some((rule, place)),
            _ => None,
        });
        let Some((dropped, place)) = firings.clone().max() else { return Ok(()) };
        let mut rules: Vec<RuleId> = firings.map(|(rule, _)| rule).collect();
        rules.sort_unstable();
        rules.dedup();
        Err(Cycle { rules, dropped, place })
    }

    fn sweep(&mut self) -> Result<(), Cycle> {
        if self.optimizer.has_mechanisms() {
            let places = mechanism::remove_unreachable(&mut self.graph).into_iter();
            self.changes.extend(places.map(|at| (at, Cause::Mechanism(Mechanism::Unreachable))));
        }
        self.graph.start_sweep();
        self.misses.clear();
        (self.scopes, self.available) = Default::default();
        let budget = CHANGES_PER_INSTRUCTION
            * (self.graph.function.instructions.len() + MAX_STALLED_FIRINGS);
        let mut work = Worklist::default();
        for &block in self.graph.dominators.preorder() {
            if let Some((branch, taken)) = self.branches[block.0 as usize] {
                let condition = self.graph[branch.into()].operands[0];
                self.scopes.learn(&self.graph, block, condition, taken);
            }
            let listed = std::mem::take(&mut self.graph.blocks[block.0 as usize]);
            work.settled.reserve(listed.len());
            self.recent = RecentEffects::default();
            for first in listed {
                let (mut stalled, mut stalled_from) = (0, self.changes.len());
                work.pending.push(first);
                while let Some(id) = work.pending.pop() {
                    let erased = self.graph.originals_erased;
                    let Some(cause) = self.step(id, &mut work) else { continue };
                    stalled += usize::from(matches!(cause, Cause::Rule(_) | Cause::Mechanism(_)));
                    if self.graph.originals_erased > erased {
                        (stalled, stalled_from) = (0, self.changes.len());
                    } else if stalled > MAX_STALLED_FIRINGS {
                        self.blame(stalled_from)?;
                    } else if self.changes.len() > budget {
                        self.blame(0)?;
                    }
                }
            }
            self.graph.blocks[block.0 as usize] = std::mem::take(&mut work.settled);
        }
        self.graph.list_the_rest();
        Ok(())
    }

    pub(super) fn analysis(&self, id: ValueId) -> Analysis<'_> {
        Analysis { graph: &self.graph, scopes: &self.scopes, block: self.graph[id].block }
    }

    /// Makes at most one change to an instruction, or else settles it. What is to be visited in its
    /// place, which may be the instruction again, becomes pending.
    pub(super) fn step(&mut self, id: ValueId, work: &mut Worklist) -> Option<Cause> {
        let cause = self.visit(id, work);
        match cause {
            Some(cause) => self.changes.push((self.graph[id].origin, cause)),
            None => work.settled.extend(Some(id).filter(|&id| !self.graph[id].erased)),
        }
        cause
    }

    fn visit(&mut self, id: ValueId, work: &mut Worklist) -> Option<Cause> {
        if self.graph[id].erased {
            return None;
        }
        if self.graph.erase_if_unused(id) {
            return Some(Cause::Unused);
        }
        self.graph.visit(id);
        let (is_stale, is_pure) = (self.graph.refresh(id), self.graph[id].pure);
        match self.graph[id].op()? {
            Op::Intrinsic(Intrinsic::Assume) => return self.assume(id),
            Op::Phi => {
                if let Some(only) = only_entry(&self.analysis(id), id) {
                    self.graph.replace(id, only);
                    return Some(Cause::Merged);
                }
            }
            _ if !is_pure => return self.visit_effect(id, work),
            _ if self.is_pointee_change(id) => return None,
            _ if !self.target.ieee_floats && self.has_floats(id) => {
                self.record_misses(id);
                return None;
            }
            _ if is_stale => {
                if let Some(cause) = self.simplify(id, &mut work.pending) {
                    return Some(cause);
                }
            }
            _ => {}
        }
        if self.available.merge(&mut self.graph, id) {
            return Some(Cause::Merged);
        }
        if is_stale && let Some(cause) = self.rewrite(id, work) {
            return Some(cause);
        }
        self.record_misses(id);
        if !self.trials.is_away {
            self.available.insert(&self.graph, id);
        }
        None
    }

    fn visit_effect(&mut self, id: ValueId, work: &mut Worklist) -> Option<Cause> {
        if self.optimizer.has_mechanisms()
            && matches!(self.graph[id].op(), Some(Op::Alloca { .. }))
            && mechanism::remove_unread(&mut self.graph, id)
        {
            return Some(Cause::Mechanism(Mechanism::Unread));
        }
        // Most accesses have nothing to do with those before them, which is quick to see.
        let (library, is_related) =
            (self.optimizer.library, self.recent.share_operand_with(&self.graph, id));
        let candidates = self.optimizer.candidates_at(&self.graph, id).into_iter();
        let candidates =
            candidates.filter(|&rule| is_related || !library[rule].pattern.sequence.shares_operand);
        let fired = self.fire(candidates, id, &FactMemo::default(), work);
        if fired.is_none() {
            self.record_misses(id);
            self.recent.note(&self.graph, id);
        }
        fired
    }

    /// Fires the first of these rules that fits.
    fn fire(
        &mut self,
        rules: impl IntoIterator<Item = RuleId>,
        id: ValueId,
        memo: &FactMemo,
        work: &mut Worklist,
    ) -> Option<Cause> {
        let (rule, plan) =
            rules.into_iter().find_map(|rule| Some((rule, self.try_rule(rule, id, memo).ok()?)))?;
        work.pending.extend(plan.apply(&mut self.graph, &self.scopes, id).into_iter().rev());
        Some(Cause::Rule(rule))
    }

    /// Fires the first rule that fits, or else a mechanism, or else a rule that must be tried out.
    fn rewrite(&mut self, id: ValueId, work: &mut Worklist) -> Option<Cause> {
        let library = self.optimizer.library;
        let memo = &FactMemo::default();
        if self.has_mechanisms && mechanism::decide(&mut self.graph, &self.scopes, memo, id) {
            return Some(Cause::Mechanism(Mechanism::KnownBits));
        }
        let candidates = self.optimizer.candidates_at(&self.graph, id);
        let is_trial = |rule: &RuleId| library[*rule].rule.only_if_smaller;
        if let Some(cause) =
            self.fire(candidates.iter().copied().filter(|rule| !is_trial(rule)), id, memo, work)
        {
            return Some(cause);
        }
        if self.has_mechanisms
            && let Some((mechanism, made)) =
                mechanism::apply(&mut self.graph, &self.scopes, memo, id)
        {
            work.pending.extend(made.into_iter().rev());
            return Some(Cause::Mechanism(mechanism));
        }
        let kept = candidates.into_iter().filter(is_trial).find(|&rule| {
            self.may_start_trial(id)
                && self.try_rule(rule, id, &FactMemo::default()).is_ok_and(|plan| {
                    self.try_out(id, work, |graph, scopes| Some(plan.apply(graph, scopes, id)))
                })
        });
        kept.map(Cause::Rule).or_else(|| {
            (self.has_mechanisms && self.graph[id].pure).then_some(())?;
            let kept = mechanism::trials(&self.graph, id).into_iter().find(|trial| {
                self.may_start_trial(id)
                    && self.try_out(id, work, |graph, scopes| trial.apply(graph, scopes, id))
            });
            kept.map(|trial| Cause::Mechanism(trial.mechanism))
        })
    }

    /// With typed pointers, a cast to a pointer says what it points to, which types here do not.
    fn is_pointee_change(&self, id: ValueId) -> bool {
        let value = &self.graph[id];
        self.optimizer.spelling.typed_pointers
            && matches!((value.op(), value.ty.scalar()), (Some(Op::Cast(_)), Type::Ptr(_)))
    }

    fn has_floats(&self, id: ValueId) -> bool {
        self.graph[id].operands.iter().chain([&id]).any(|&value| has_floats(&self.graph[value].ty))
    }

    fn assume(&mut self, id: ValueId) -> Option<Cause> {
        let (condition, block) = (self.graph[id].operands[0], self.graph[id].block);
        let known =
            self.analysis(id).facts(condition).int().is_some_and(|facts| facts.is_nonzero());
        let call = self.graph.original(id).and_then(|own| own.call.as_ref());
        if known && call.is_none_or(|call| call.bundles.is_empty()) {
            self.graph.erase(id);
            return Some(Cause::Unused);
        }
        self.scopes.learn(&self.graph, block, condition, true);
        None
    }

    /// Folds constants, or moves a constant to the right.
    fn simplify(&mut self, id: ValueId, pending: &mut Vec<ValueId>) -> Option<Cause> {
        let graph = &mut self.graph;
        if let Some(constant) = fold(graph, id) {
            let folded = graph.constant(&graph[id].ty.clone(), &constant);
            graph.replace(id, folded);
            return Some(Cause::Folded);
        }
        let is_constant =
            |position| graph[id].operands.get(position).map(|&o| graph[o].constant().is_some());
        // An attribute belongs to the operand at its position.
        if (is_constant(0), is_constant(1)) != (Some(true), Some(false)) || graph[id].annotated {
            return None;
        }
        graph.swap_operands(id, graph[id].op()?.swapped()?);
        pending.push(id);
        Some(Cause::Reordered)
    }

    fn try_rule(&mut self, id: RuleId, root: ValueId, memo: &FactMemo) -> Result<Plan, Miss> {
        let (optimizer, target, terms) = (self.optimizer, &self.target, &mut self.terms);
        let loaded = &optimizer.library[id];
        if self.dropped.contains(&id) {
            return Err(Miss::InCycle);
        }
        if loaded.rule.requires.as_ref().is_some_and(|requirement| !target.meets(requirement)) {
            return Err(Miss::Requirement);
        }
        // What a trial makes cannot be placed among the effects.
        if self.trials.is_open() && !loaded.pattern.sequence.source.is_empty() {
            return Err(Miss::NotSmaller);
        }
        if terms.node_count() > MAX_TERMS {
            *terms = Terms::default();
        }
        // An entry of a `phi` may be the value of an earlier iteration, of which scopes say nothing.
        let unscoped = loaded.rule.edge.map(|_| (Scopes::default(), FactMemo::default()));
        let (scopes, memo) = unscoped.as_ref().map_or((&self.scopes, memo), |it| (&it.0, &it.1));
        let analysis = Analysis { graph: &self.graph, scopes, block: self.graph[root].block };
        Match::find(
            (&self.graph, &self.recent),
            &loaded.rule,
            &loaded.pattern,
            root,
            &mut |matched| {
                let instance = &matched.instance().ok_or(Miss::Types)?;
                matched.check_sites()?;
                matched.check_effects()?;
                let types =
                    || loaded.rule.nodes.iter().map(|node| instance.typing.resolve(&node.ty));
                if !target.ieee_floats && types().any(|ty| has_floats(&ty)) {
                    return Err(Miss::FloatMode);
                }
                if target.null_is_valid && types().any(|ty| matches!(ty.scalar(), Type::Ptr(_))) {
                    return Err(Miss::NullIsValid);
                }
                let tested_flags = Default::default();
                let mut answers = Answers {
                    matched,
                    instance,
                    analysis,
                    memo,
                    target,
                    terms,
                    lane: 0,
                    tested_flags,
                };
                answers.check()?;
                let plan = Plan::new(&mut answers, optimizer.spelling)?;
                optimizer.is_proved(id, &instance.typing).then_some(plan).ok_or(Miss::Unproved)
            },
        )
    }

    /// Notes why each watched rule whose root is of this kind did not fire.
    fn record_misses(&mut self, id: ValueId) {
        let (library, first) = (self.optimizer.library, self.misses.len());
        let watched = if self.trials.is_open() { &[] } else { &self.optimizer.watched[..] };
        for &rule in watched {
            let loaded = &library[rule];
            if self.graph[id].op().is_some_and(|op| loaded.pattern.may_start_at(&loaded.rule, op)) {
                let miss =
                    self.try_rule(rule, id, &FactMemo::default()).err().unwrap_or(Miss::NotSmaller);
                // Of a written rule, only the instance that came closest is of interest.
                let new = (self.graph[id].origin, rule, miss);
                match self.misses[first..].last_mut() {
                    Some(known) if library.written(known.1) != library.written(rule) => {
                        self.misses.push(new);
                    }
                    Some(known) if known.2 < miss => *known = new,
                    Some(_) => {}
                    None => self.misses.push(new),
                }
            }
        }
    }
}

fn has_floats(ty: &Type) -> bool {
    ty.contains(&|part| matches!(part, Type::Float(_)))
}

fn sole_branches(function: &Function) -> Vec<Option<(InstId, bool)>> {
    let mut branches = vec![None; function.blocks.len()];
    let mut entered = vec![false; function.blocks.len()];
    for &last in function.blocks.iter().filter_map(|block| block.instructions.last()) {
        let terminator = function.instruction(last);
        let conditional = terminator.op == Op::Br && terminator.blocks.len() == 2;
        for (position, &BlockId(block)) in terminator.blocks.iter().enumerate() {
            let first = !std::mem::replace(&mut entered[block as usize], true);
            branches[block as usize] = (conditional && first).then_some((last, position == 0));
        }
    }
    branches
}
