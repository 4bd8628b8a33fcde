//! Whether a value of the target refines one of the source, and whether a claim holds.
//!
//! Where two values are computed alike, the proof descends to the smallest parts that differ.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulation;
use super::cover;
use super::facts::{Assertion, Claim, Path};
use super::graph::{Node, Operands, Shape, Traits};
use super::query::{Goal, Query, Reply};
use super::state::Knowledge;
use crate::ir::{Constant, Op};

const MAX_DESCENT: usize = 20_000;
/// How many of the latest facts are searched for a division like the target's, or for a branch that
/// cannot have been taken.
const MAX_RECENT: usize = 64;
const MAX_DOUBTED_BRANCHES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Effort {
    /// For a question that is asked on the off chance.
    Glance,
    /// For one whose answer may well be no.
    Fair,
    /// For one on which the proof depends.
    Full,
}

/// What has been shown, each with the shortest path on which it holds.
#[derive(Default)]
pub struct Findings {
    proved: FxHashMap<Goal<Node>, Vec<Path>>,
    failed: FxHashSet<(Goal<Node>, Path, Effort)>,
    /// For a value of the source, those of the target that refine it.
    pub images: FxHashMap<Node, Vec<(Node, Path)>>,
    /// Whether more effort might have settled a query.
    pub was_hasty: bool,
    pub replies: FxHashMap<Query, Reply>,
}

impl Simulation<'_> {
    /// The beginning of `path` that shows the claim without a solver.
    pub(super) fn is_evident(&self, path: Path, Claim { node, assertion }: Claim) -> Option<Path> {
        use Assertion::*;
        let is_plain = match (assertion, self.graph.shape(node)) {
            (Is(truth), Shape::Constant(Constant::Bits(bit))) => truth != bit.is_zero(),
            (TrueOrPoison, Shape::Constant(Constant::Bits(bit))) => !bit.is_zero(),
            (TrueOrPoison, Shape::Constant(Constant::Poison)) | (Safe, Shape::Constant(_)) => true,
            (Defined, _) => !self.graph.traits(node).intersects(Traits::ILL_DEFINED),
            _ => false,
        };
        let implies = |known: Assertion| match (known, assertion) {
            (Is(_) | InBounds(_), Defined) | (Is(true), TrueOrPoison) => true,
            (InBounds(known), InBounds(wanted)) => known >= wanted,
            _ => known == assertion,
        };
        let known = || self.facts.about(node, path).find(|it| implies(it.1.assertion));
        is_plain.then(Path::default).or_else(|| Some(known()?.0))
    }

    pub(super) fn holds(&mut self, known: &mut Knowledge, claim: Claim, effort: Effort) -> bool {
        let is_evident = |it| self.is_evident(known.path, it).is_some();
        is_evident(claim)
            || !claim.opposite().is_some_and(is_evident)
                && self.prove(known, Goal::Holds(claim.node, claim.assertion), effort, 0).is_some()
    }

    /// Whether the source cannot have come this way.
    pub(super) fn is_impossible(&mut self, known: &Knowledge) -> bool {
        let recent = self.facts.since(known.path, Path::default()).take(MAX_RECENT);
        let opposites =
            Vec::from_iter(recent.filter_map(Claim::opposite).take(MAX_DOUBTED_BRANCHES));
        opposites.into_iter().any(|Claim { node, assertion }| {
            self.solve(&mut known.clone(), Goal::Holds(node, assertion), Effort::Full).is_some()
        })
    }

    pub(super) fn refines(
        &mut self,
        known: &mut Knowledge,
        nodes: [Node; 2],
        effort: Effort,
    ) -> bool {
        self.prove(known, Goal::Refines(nodes), effort, 0).is_some()
    }

    /// The same, where the source's value is neither undef nor poison.
    pub(super) fn refines_if_defined(
        &mut self,
        known: &mut Knowledge,
        nodes: [Node; 2],
        effort: Effort,
    ) -> bool {
        self.prove(known, Goal::RefinesIfDefined(nodes), effort, 0).is_some()
    }

    /// Gives the beginning of the path that the proof needs.
    fn prove(
        &mut self,
        known: &mut Knowledge,
        goal: Goal<Node>,
        effort: Effort,
        depth: usize,
    ) -> Option<Path> {
        if let Some([old, new]) = goal.compared() {
            if old == new {
                return Some(Path::default());
            }
            if self.graph.ty(old) != self.graph.ty(new)
                || self.graph.traits(new).contains(Traits::PRIVATE)
                || self.graph.bits(old).is_some() && self.graph.bits(new).is_some()
            {
                return None;
            }
        }
        let effort = effort.max(self.least_effort);
        let stronger = goal.compared().map(Goal::Refines);
        let earlier = [Some(goal), stronger].into_iter().flatten();
        let mut bases = earlier.filter_map(|it| self.findings.proved.get(&it)).flatten().rev();
        if let Some(&basis) = bases.find(|&&basis| self.facts.extends(known.path, basis)) {
            return Some(basis);
        }
        let attempt = (goal, known.path, effort);
        if self.findings.failed.contains(&attempt) || self.budget.check().is_err() {
            return None;
        }
        let open = known.open_choices.len();
        let by_parts = match goal.compared() {
            _ if depth == MAX_DESCENT => None,
            Some([old, new]) if self.graph.original(old) == Some(new) => Some(Path::default()),
            Some(nodes) => self.congruence(known, nodes, (effort, depth)),
            None => self.like_a_safe_one(known, goal),
        };
        let proved = if by_parts.is_some() { stronger.unwrap_or(goal) } else { goal };
        let mut basis = by_parts.or_else(|| self.solve(known, goal, effort));
        // A choice is made only for the state that makes it.
        if known.open_choices.len() != open {
            known.path = self.facts.mark(known.path);
            basis = basis.and(Some(known.path));
        }
        match basis {
            Some(basis) => {
                self.findings.proved.entry(proved).or_default().push(basis);
                if let Goal::Refines([old, new]) = proved {
                    self.findings.images.entry(old).or_default().push((new, basis));
                }
            }
            None => _ = self.findings.failed.insert(attempt),
        }
        basis
    }

    fn like_a_safe_one(&mut self, known: &mut Knowledge, goal: Goal<Node>) -> Option<Path> {
        let Goal::Holds(new, Assertion::Safe) = goal else { return None };
        let recent = self.facts.since(known.path, Path::default()).take(MAX_RECENT);
        let safe =
            recent.filter(|it| it.assertion == Assertion::Safe && self.is_like([it.node, new]));
        let found = Vec::from_iter(safe).into_iter().any(|old| {
            let operands = [old.node, new].map(|it| self.graph.operands(it).clone());
            self.each_refines(known, operands, (Effort::Fair, 0)).is_some()
        });
        found.then_some(known.path)
    }

    /// Whether the new node refines the old one if its operands do.
    fn is_like(&self, nodes: [Node; 2]) -> bool {
        let [old, new] = nodes.map(|it| self.graph.op(it).map(|it| it.0));
        old == new && self.promises_no_more(nodes)
    }

    fn promises_no_more(&self, [old, new]: [Node; 2]) -> bool {
        use Shape::{Constrained, Operation};
        let notes = |notes: &Option<_>| notes.map(|it| self.graph.annotated(it));
        self.graph.ty(old) == self.graph.ty(new)
            && match [old, new].map(|it| self.graph.shape(it)) {
                [
                    Operation { flags, notes: old, .. },
                    Operation { flags: wanted, notes: new, .. },
                ] => {
                    flags.with_implied().contains(*wanted)
                        && cover::notes_cover(notes(old), notes(new))
                }
                [old @ Constrained { .. }, new] => old == new,
                _ => false,
            }
    }

    fn congruence(
        &mut self,
        known: &mut Knowledge,
        [old, new]: [Node; 2],
        (effort, depth): (Effort, usize),
    ) -> Option<Path> {
        let [before, mut after] = [old, new].map(|it| self.graph.operands(it).clone());
        let [old_op, new_op] = [old, new].map(|it| self.graph.op(it).map(|it| it.0.clone()));
        if before.is_empty() || before.len() != after.len() {
            return None;
        }
        let likeness = |[a, b]: [Node; 2]| {
            let [x, y] = [a, b].map(|it| self.graph.op(it).map(|it| it.0));
            2 * u8::from(a == b) + u8::from(x.is_some() && x == y)
        };
        let fit =
            |after: [Node; 2]| likeness([before[0], after[0]]) + likeness([before[1], after[1]]);
        if new_op.as_ref().and_then(Op::swapped).is_some_and(|it| Some(it) == old_op)
            && self.graph.is_unannotated(new)
            && self.graph.is_unannotated(old)
            && (old_op != new_op || fit([after[1], after[0]]) > fit([after[0], after[1]]))
        {
            after.swap(0, 1);
        } else if old_op != new_op {
            return None;
        }
        let meeting = (old_op == Some(Op::Select) && before[0] == after[0])
            .then(|| self.facts.meeting(before[0], known.path));
        let basis = match meeting.flatten() {
            // Each arm is proved with all that was known on its path.
            Some(meeting) => {
                let outer = known.path;
                let holds = [0, 1].into_iter().all(|arm| {
                    let goal = Goal::Refines([before[arm + 1], after[arm + 1]]);
                    known.path = meeting.arms[arm];
                    self.prove(known, goal, effort, depth + 1).is_some()
                });
                known.path = outer;
                holds.then_some(meeting.joined)?
            }
            // Even if the flags differ, the solver then finds the operands equal.
            None => self.each_refines(known, [before, after], (effort.min(Effort::Fair), depth))?,
        };
        if !self.promises_no_more([old, new]) {
            return None;
        }
        if self.graph.is_choice(self.graph.shape_id(old)) {
            let index = known.open_choices.iter().position(|it| it.0 == old)?;
            known.open_choices.remove(index);
        }
        Some(basis)
    }

    fn each_refines(
        &mut self,
        known: &mut Knowledge,
        [before, after]: [Operands; 2],
        (effort, depth): (Effort, usize),
    ) -> Option<Path> {
        let pairs = || before.iter().copied().zip(after.iter().copied());
        let is_other_number = |(a, b): (Node, Node)| a != b && self.graph.bits(a).is_some();
        if before.len() != after.len() || pairs().any(is_other_number) {
            return None;
        }
        pairs().try_fold(Path::default(), |basis, (old, new)| {
            Some(basis.max(self.prove(known, Goal::Refines([old, new]), effort, depth + 1)?))
        })
    }
}
