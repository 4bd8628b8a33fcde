//! Decides how the operands of each commutative instruction are matched.
//!
//! A matcher of `PatternMatch` that has succeeded is not asked again when a later check fails. So
//! `m_c_Add` serves only where the operands can be told apart, or where their order cannot matter.
//! Anywhere else the C++ loops over both orders. No decision here can make a fold wrong; it can only
//! lose a match.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use crate::ir::Op;
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Test};

/// Past this many commutative instructions, the rest keep their operands as the rule has them.
const MAX_REORDERED: usize = 6;
/// How many ways to match the exchanged operands are followed.
const MAX_WAYS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commuting {
    /// One order is enough.
    No,
    ByMatcher,
    ByLoop,
}

#[derive(Default)]
pub struct Order {
    commuting: FxHashMap<NodeId, Commuting>,
    /// The instructions whose second operand is matched first.
    exchanged: FxHashSet<NodeId>,
}

/// For some inputs, constants and instructions of the pattern, what they matched.
type Binding = FxHashMap<NodeId, NodeId>;

impl Order {
    /// `examined` are the nodes that the C++ asks about once they are matched.
    pub fn new(source: &Source, examined: &FxHashSet<NodeId>) -> Order {
        let (mut fixed, mut free) = (FxHashSet::default(), Vec::new());
        for node in source.instructions().into_iter().filter(|&node| commutes(source, node)) {
            match [0, 1].map(|at| source.is_constant(source.operands(node)[at].node)) {
                [true, false] => drop(fixed.insert(node)),
                [false, false] if free.len() < MAX_REORDERED => free.push(node),
                _ => {}
            }
        }
        let mut choices = Vec::from_iter(0..1u32 << free.len());
        choices.sort_by_key(|choice| choice.count_ones());
        let mut best: Option<(usize, Order)> = None;
        for choice in choices {
            let chosen = Vec::from_iter(
                (0..free.len()).filter(|at| choice >> at & 1 == 1).map(|at| free[at]),
            );
            let exchanged = fixed.iter().chain(&chosen).copied().collect();
            let planner = Planner::finished(source, examined, exchanged);
            // Where both orders match, the optimizer takes the rule's.
            let is_faithful = chosen.iter().all(|node| planner.told_apart.contains(node));
            if is_faithful && best.as_ref().is_none_or(|(loops, _)| planner.loops.len() < *loops) {
                best = Some((planner.loops.len(), planner.order));
            }
            if matches!(best, Some((0, _))) {
                break;
            }
        }
        best.map(|(_, order)| order).unwrap_or_default()
    }

    pub fn commuting(&self, node: NodeId) -> Commuting {
        self.commuting.get(&node).copied().unwrap_or(Commuting::No)
    }

    /// The operands, or what stands for them, in the order in which they are matched.
    pub fn arrange<T>(&self, node: NodeId, mut operands: Vec<T>) -> Vec<T> {
        if self.exchanged.contains(&node) {
            operands.swap(0, 1);
        }
        operands
    }

    /// The operation as it reads with its operands in that order.
    pub fn operation(&self, node: NodeId, op: &Op) -> Op {
        op.swapped().filter(|_| self.exchanged.contains(&node)).unwrap_or_else(|| op.clone())
    }
}

fn commutes(source: &Source, node: NodeId) -> bool {
    source.op(node).and_then(Op::swapped).is_some()
}

fn has_origin_tested(source: &Source, node: NodeId) -> bool {
    let mut atoms = source.rule.precondition.iter().flat_map(Predicate::atoms);
    matches!(source.rule[node].kind, NodeKind::Input)
        && atoms.any(|atom| match &atom.kind {
            PredicateKind::Test(Test::IsFreeToInvert, tested) => tested[0] == node,
            PredicateKind::IsOperation(tested, _) => *tested == node,
            _ => false,
        })
}

/// Follows the C++ as it matches the rule's own source.
struct Planner<'a> {
    source: &'a Source<'a>,
    examined: &'a FxHashSet<NodeId>,
    order: Order,
    loops: FxHashSet<NodeId>,
    told_apart: FxHashSet<NodeId>,
    bound: FxHashSet<NodeId>,
    /// The loops whose operands are yet to be matched.
    pending: VecDeque<NodeId>,
}

impl<'a> Planner<'a> {
    /// A new loop changes what is bound when, so each starts the plan again.
    fn finished(
        source: &'a Source,
        examined: &'a FxHashSet<NodeId>,
        exchanged: FxHashSet<NodeId>,
    ) -> Planner<'a> {
        let order = Order { exchanged, ..Order::default() };
        let (loops, told_apart, bound, pending) = Default::default();
        let mut planner = Planner { source, examined, order, loops, told_apart, bound, pending };
        while let Err(node) = planner.plan() {
            planner.loops.insert(node);
        }
        planner
    }

    /// Fails with an instruction that needs a loop and has none.
    fn plan(&mut self) -> Result<(), NodeId> {
        (self.told_apart, self.bound, self.pending) = Default::default();
        for &top in [self.source.root].iter().chain(&self.source.contexts) {
            self.visit(top)?;
            while let Some(node) = self.pending.pop_front() {
                self.operands(node).into_iter().try_for_each(|operand| self.visit(operand))?;
            }
        }
        Ok(())
    }

    fn operands(&self, node: NodeId) -> Vec<NodeId> {
        self.order.arrange(node, self.source.operands(node).iter().map(|it| it.node).collect())
    }

    fn visit(&mut self, node: NodeId) -> Result<(), NodeId> {
        let before = self.bound.clone();
        if !self.bound.insert(node) {
            return Ok(());
        }
        if self.loops.contains(&node) {
            self.order.commuting.insert(node, Commuting::ByLoop);
            self.pending.push_back(node);
            return self.operands(node)[2..].iter().try_for_each(|&operand| self.visit(operand));
        }
        let operands = self.operands(node);
        operands.iter().try_for_each(|&operand| self.visit(operand))?;
        if commutes(self.source, node) {
            let commuting = self.decide(node, &operands, &before).ok_or(node)?;
            self.order.commuting.insert(node, commuting);
        }
        Ok(())
    }

    fn decide(
        &mut self,
        node: NodeId,
        operands: &[NodeId],
        before: &FxHashSet<NodeId>,
    ) -> Option<Commuting> {
        let source = self.source;
        let is_symmetric = source.op(node).and_then(Op::swapped).as_ref() == source.op(node);
        if source.is_constant(operands[1]) || is_symmetric && operands[0] == operands[1] {
            return Some(Commuting::No);
        }
        let known: Binding =
            before.iter().filter(|&&it| !source.is_constant(it)).map(|&it| (it, it)).collect();
        let exchanged = [&[operands[1], operands[0]], &operands[2..]].concat();
        let ways = |stops| Trial { source, stops }.all(operands, &exchanged, vec![known.clone()]);
        let by_matcher = (operands.len() == 2).then_some(Commuting::ByMatcher);
        // An input that is asked what made it is likely to look like the other operand.
        let is_alike =
            operands[..2].iter().any(|it| !before.contains(it) && has_origin_tested(source, *it));
        if !is_symmetric || !is_alike && ways(&self.loops).is_empty() {
            self.told_apart.insert(node);
            return by_matcher;
        }
        let plain = digests(source, &Binding::default());
        let is_harmless = |renaming: &Binding| {
            let renamed = digests(source, renaming);
            renaming.iter().all(|(&a, &b)| source.rule[a].ty == source.rule[b].ty)
                && renamed[operands[0].index()] == plain[operands[1].index()]
                && before.iter().all(|it| renamed[it.index()] == plain[it.index()])
                && digest_rule(source, &renamed) == digest_rule(source, &plain)
        };
        if ways(&FxHashSet::default()).iter().any(is_harmless) {
            return Some(Commuting::No);
        }
        // Nothing outside may ask what this bound.
        let inside = &self.bound - before;
        let is_asked = |&part: &NodeId| {
            let mut users =
                source.mentions.iter().filter(|it| it.node == part).map(|it| it.operand_of);
            self.examined.contains(&part)
                || self.loops.contains(&part)
                || users.any(|user| user.is_none_or(|(user, _)| !inside.contains(&user)))
        };
        by_matcher.filter(|_| !inside.iter().filter(|&&part| part != node).any(is_asked))
    }
}

/// Matches parts of the source against other parts of it.
struct Trial<'a> {
    source: &'a Source<'a>,
    /// The instructions whose operands are not looked at.
    stops: &'a FxHashSet<NodeId>,
}

impl Trial<'_> {
    fn all(&self, patterns: &[NodeId], values: &[NodeId], ways: Vec<Binding>) -> Vec<Binding> {
        patterns.iter().zip(values).fold(ways, |ways, (&pattern, &value)| {
            ways.into_iter().flat_map(|way| self.one(pattern, value, way)).take(MAX_WAYS).collect()
        })
    }

    fn one(&self, pattern: NodeId, value: NodeId, mut way: Binding) -> Vec<Binding> {
        let source = self.source;
        let kinds = (&source.rule[pattern].kind, &source.rule[value].kind);
        if source.is_constant(pattern) {
            let differ = matches!(kinds, (NodeKind::Integer { value: a, .. }, NodeKind::Integer { value: b, .. })
                if a != b && super::patterns::has_own_matcher(a));
            way.entry(pattern).or_insert(value);
            return Vec::from_iter((source.is_constant(value) && !differ).then_some(way));
        }
        match way.insert(pattern, value) {
            Some(earlier) => return Vec::from_iter((earlier == value).then_some(way)),
            None if matches!(kinds.0, NodeKind::Input) => return vec![way],
            None => {}
        }
        let operands = |node| Vec::from_iter(source.operands(node).iter().map(|it| it.node));
        let (patterns, mut values) = (operands(pattern), operands(value));
        let (wanted, found) = (source.op(pattern), source.op(value));
        let mut ways = Vec::new();
        for is_exchanged in [false, true] {
            let found = if is_exchanged { found.and_then(Op::swapped) } else { found.cloned() };
            if patterns.len() != values.len()
                || wanted != found.as_ref()
                || is_exchanged && found.is_none()
            {
                continue;
            }
            if is_exchanged {
                values.swap(0, 1);
            }
            let looked_at = if self.stops.contains(&pattern) { &[] } else { &patterns[..] };
            ways.extend(self.all(looked_at, &values, vec![way.clone()]));
        }
        ways
    }
}

/// For each node, a number that is the same for two that differ only in the order of operands.
fn digests(source: &Source, renamed: &Binding) -> Vec<u64> {
    let (rule, mut digests) = (source.rule, Vec::new());
    for node in rule.node_ids() {
        let kind = &rule[node].kind;
        let mut operands = Vec::from_iter(kind.operands().iter().map(|it| digests[it.index()]));
        digests.push(match kind {
            NodeKind::Input | NodeKind::Symbol => hash(renamed.get(&node).unwrap_or(&node)),
            NodeKind::Instruction(template) => {
                let swapped = template.op.swapped().filter(|_| operands[0] > operands[1]);
                swapped.iter().for_each(|_| operands.swap(0, 1));
                hash((swapped.as_ref().unwrap_or(&template.op), template.flags, operands))
            }
            NodeKind::Function(function, _) => hash((function, operands)),
            NodeKind::Copy(_) => operands[0],
            NodeKind::Members(_) | NodeKind::Splat(_) => hash(operands),
            leaf => hash(format!("{leaf:?}")),
        });
    }
    digests
}

fn digest_rule(source: &Source, digests: &[u64]) -> u64 {
    let instructions = unordered(source.instructions().iter().map(|it| digests[it.index()]));
    let precondition = source.rule.precondition.as_ref().map(|it| digest_predicate(it, digests));
    hash((digests[source.root.index()], instructions, precondition))
}

fn digest_predicate(predicate: &Predicate, digests: &[u64]) -> u64 {
    let nodes = |nodes: &[NodeId]| Vec::from_iter(nodes.iter().map(|it| digests[it.index()]));
    let inside = match &predicate.kind {
        PredicateKind::All(parts) | PredicateKind::Any(parts) => {
            unordered(parts.iter().map(|part| digest_predicate(part, digests)))
        }
        PredicateKind::Not(inner) => digest_predicate(inner, digests),
        PredicateKind::Compare(order, a, b) => hash((order, nodes(&[*a, *b]))),
        PredicateKind::CompareFloats(order, a, b) => hash((order, nodes(&[*a, *b]))),
        PredicateKind::Test(test, arguments) => hash((test, nodes(arguments))),
        PredicateKind::IsOperation(node, operations) => hash((operations, nodes(&[*node]))),
        // A renaming keeps the types.
        PredicateKind::CompareWidths(..) => 0,
    };
    hash((std::mem::discriminant(&predicate.kind), inside))
}

fn unordered(parts: impl Iterator<Item = u64>) -> u64 {
    parts.fold(0, u64::wrapping_add)
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
