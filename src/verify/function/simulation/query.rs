//! A goal as a question for the solver: which operations and facts it takes in.
//!
//! Whatever else they use is an unknown value. A query names no node, so one that comes up again,
//! as in each iteration of a loop, is answered from memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Simulation;
use super::compare::Effort;
use super::facts::{Assertion, Claim, Path};
use super::graph::{Node, Shape, ShapeId, Traits};
use super::state::Knowledge;
use crate::ir::{Flags, Metadata, Op, Type};
use crate::semantics::Side;

/// The most operations that only one side has in a query, and the most of all kinds.
const MAX_DIFFERING: usize = 96;
const MAX_OPERATIONS: usize = 200;
/// How far below a goal the source's values are replaced by those that refine them.
const IMAGE_DEPTH: usize = 8;
const GLANCE_STEPS: u64 = 4_000;
const FAIR_STEPS: u64 = 40_000;
/// The part of the remaining budget for a query on which the proof depends.
const FULL_SHARE: f64 = 0.4;

/// How much a query takes in.
struct Scope {
    /// How far it looks into what both sides share.
    depth: usize,
    facts: usize,
    /// How far it looks into a fact.
    fact_depth: usize,
    /// Whether it takes in which pointers have been accessed.
    has_bounds: bool,
}

const SCOPES: [Scope; 4] = [
    Scope { depth: 0, facts: 0, fact_depth: 0, has_bounds: false },
    Scope { depth: 2, facts: 0, fact_depth: 0, has_bounds: false },
    Scope { depth: 2, facts: 6, fact_depth: 4, has_bounds: false },
    Scope { depth: 6, facts: 20, fact_depth: 7, has_bounds: true },
];

/// Pairs are the source's value and the target's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal<N> {
    Refines([N; 2]),
    RefinesIfDefined([N; 2]),
    Holds(N, Assertion),
}

/// Operands stand before their users, and are given by their positions.
#[derive(PartialEq, Eq, Hash)]
pub struct Query {
    pub items: Vec<Item>,
    pub facts: Vec<(usize, Assertion)>,
    pub goal: Goal<usize>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Item {
    pub ty: Type,
    pub traits: Traits,
    /// Absent if it is taken to be unknown.
    pub shape: Option<ShapeId>,
    pub operands: SmallVec<[usize; 3]>,
    /// The side that alone computes it.
    pub owner: Option<Side>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reply {
    Proved,
    Disproved,
    /// With the effort that did not suffice.
    Unknown(Effort),
}

/// The parts of two values, down to those that both have.
#[derive(Default)]
pub struct Difference {
    pub inner: Vec<(Node, Side)>,
    /// Each with the side that alone uses it.
    pub edge: Vec<(Node, Option<Side>)>,
}

/// The nodes of a query, each with its owner if it is executed.
type Cast = IndexMap<Node, Option<Option<Side>>, FxBuildHasher>;

impl<N: Copy> Goal<N> {
    pub fn compared(self) -> Option<[N; 2]> {
        match self {
            Goal::Refines(pair) | Goal::RefinesIfDefined(pair) => Some(pair),
            Goal::Holds(..) => None,
        }
    }

    fn map<M>(self, mut change: impl FnMut(N) -> M) -> Goal<M> {
        match self {
            Goal::Refines(pair) => Goal::Refines(pair.map(change)),
            Goal::RefinesIfDefined(pair) => Goal::RefinesIfDefined(pair.map(change)),
            Goal::Holds(node, assertion) => Goal::Holds(change(node), assertion),
        }
    }
}

impl Simulation<'_> {
    /// Tries ever larger queries. Gives the beginning of the path that the proof needs.
    pub(super) fn solve(
        &mut self,
        known: &mut Knowledge,
        goal: Goal<Node>,
        effort: Effort,
    ) -> Option<Path> {
        let (simpler, images_basis) = self.with_images(known.path, goal);
        let (mut hardest, first_effort) = (None, effort.min(Effort::Fair));
        for (index, scope) in SCOPES.iter().enumerate() {
            let is_last = index + 1 == SCOPES.len();
            // An image may lack what the source's own value tells.
            let (goal, basis) =
                if is_last { (goal, Path::default()) } else { (simpler, images_basis) };
            if goal.compared().is_some_and(|nodes| !self.has_same_origin(nodes)) {
                continue;
            }
            match self.try_scope(known, (goal, scope), first_effort) {
                (Reply::Proved, needed) => return Some(basis.max(needed)),
                (Reply::Unknown(_), _) if effort == Effort::Glance => {
                    self.findings.was_hasty = true;
                    return None;
                }
                (Reply::Unknown(_), _) => hardest = hardest.or(Some((goal, scope, basis))),
                (Reply::Disproved, _) => hardest = None,
            }
        }
        // Counters that unrolling has split take harder arithmetic than any others.
        self.findings.was_hasty |=
            hardest.is_some() && effort == Effort::Fair && !self.remainders.is_empty();
        let (goal, scope, basis) = hardest.filter(|_| effort == Effort::Full)?;
        let (reply, needed) = self.try_scope(known, (goal, scope), effort);
        (reply == Reply::Proved).then_some(basis.max(needed))
    }

    fn with_images(&mut self, path: Path, goal: Goal<Node>) -> (Goal<Node>, Path) {
        let Some([old, new]) = goal.compared() else { return (goal, Path::default()) };
        let basis = std::cell::Cell::new(Path::default());
        let image = |node| {
            let mut images = self.findings.images.get(&node).filter(|_| node != old)?.iter().rev();
            let &(image, needed) = images.find(|it| self.facts.extends(path, it.1))?;
            basis.set(basis.get().max(needed));
            Some(image)
        };
        let simpler = self.graph.substitute(old, &image, IMAGE_DEPTH, &mut FxHashMap::default());
        let goal = match goal {
            Goal::Refines(_) => Goal::Refines([simpler, new]),
            _ => Goal::RefinesIfDefined([simpler, new]),
        };
        (goal, basis.get())
    }

    pub(super) fn difference(&self, nodes: [Node; 2]) -> Difference {
        let mut pending: BTreeMap<Node, Option<Side>> = BTreeMap::new();
        let mut difference = Difference::default();
        let reach = |pending: &mut BTreeMap<_, _>, node, side| {
            let owner = pending.entry(node).or_insert(Some(side));
            owner.take_if(|it| *it != side);
        };
        nodes.into_iter().zip(Side::BOTH).for_each(|(node, side)| reach(&mut pending, node, side));
        while let Some((node, owner)) = pending.pop_last() {
            let operands = self.graph.operands(node);
            match owner.filter(|_| !operands.is_empty() && difference.inner.len() < MAX_DIFFERING) {
                Some(side) => {
                    difference.inner.push((node, side));
                    operands.iter().for_each(|&operand| reach(&mut pending, operand, side));
                }
                None => difference.edge.push((node, owner)),
            }
        }
        difference
    }

    /// Who executes a node that belongs to `owner`, if it may be executed. The source's choices are
    /// the prover's to make only while they are open.
    fn role(&self, known: &Knowledge, node: Node, owner: Option<Side>) -> Option<Option<Side>> {
        let Shape::Operation { op, flags, notes } = self.graph.shape(node) else {
            return Some(None);
        };
        let metadata = notes.iter().flat_map(|&it| &self.graph.annotated(it).metadata);
        // Its value is not the one that the encoder would give it.
        let is_inexact = metadata.clone().any(|it| it.kind == Metadata::FpMath);
        match owner {
            _ if !op.chooses(*flags) && !is_inexact => Some(owner),
            Some(Side::Source) if known.open_choices.iter().any(|it| it.0 == node) => Some(owner),
            _ if *op == Op::Freeze => Some(None),
            Some(Side::Target) if !is_inexact => Some(owner),
            None if !is_inexact && !flags.intersects(Flags::PERMISSIONS) => Some(None),
            _ => None,
        }
    }

    /// Adds these nodes, and executes them down to `depth`.
    fn take_in(&self, known: &Knowledge, cast: &mut Cast, roots: &[Node], depth: usize) {
        let mut pending = VecDeque::from_iter(roots.iter().map(|&it| (it, 0)));
        let mut seen = BTreeSet::new();
        while let Some((node, level)) = pending.pop_front() {
            let has_room = cast.len() < MAX_OPERATIONS;
            let role = cast.entry(node).or_default();
            let is_leaf = self.graph.operands(node).is_empty();
            if role.is_none() && (is_leaf || level < depth && has_room) {
                *role = self.role(known, node, None);
            }
            if role.is_some() && seen.insert(node) {
                pending.extend(self.graph.operands(node).iter().map(|&it| (it, level + 1)));
            }
        }
    }

    fn try_scope(
        &mut self,
        known: &mut Knowledge,
        (goal, scope): (Goal<Node>, &Scope),
        effort: Effort,
    ) -> (Reply, Path) {
        let mut cast = Cast::default();
        match goal {
            Goal::Holds(node, _) => self.take_in(known, &mut cast, &[node], scope.depth + 2),
            Goal::Refines(nodes) | Goal::RefinesIfDefined(nodes) => {
                let Difference { inner, edge } = self.difference(nodes);
                cast.extend(inner.iter().map(|&(it, side)| (it, self.role(known, it, Some(side)))));
                let fixed = Vec::from_iter(cast.iter().filter(|it| it.1.is_none()).map(|it| *it.0));
                let edge = Vec::from_iter(edge.into_iter().map(|(node, _)| node));
                self.take_in(known, &mut cast, &edge, scope.depth);
                fixed.into_iter().for_each(|node| cast[&node] = None);
            }
        }
        let facts = self.relevant_facts(known, &mut cast, scope);
        let mut positions = FxHashMap::default();
        let mut items = Vec::new();
        let goal = goal.map(|node| self.item(node, &cast, (&mut items, &mut positions)));
        let listed = facts
            .iter()
            .map(|(_, it)| (self.item(it.node, &cast, (&mut items, &mut positions)), it.assertion));
        let query = Query { facts: listed.collect(), goal, items };
        let reply = match self.findings.replies.get(&query) {
            Some(&reply) if !matches!(reply, Reply::Unknown(spent) if spent < effort) => reply,
            _ => {
                let budget = match effort {
                    Effort::Glance => self.budget.capped(GLANCE_STEPS),
                    Effort::Fair => self.budget.capped(FAIR_STEPS),
                    Effort::Full => self.budget.share(FULL_SHARE),
                };
                let reply = self.ask(&query, &budget).unwrap_or(Reply::Unknown(effort));
                self.findings.replies.insert(query, reply);
                reply
            }
        };
        if reply == Reply::Proved {
            let is_made = |it| positions.contains_key(it) && cast[it] == Some(Some(Side::Source));
            let open = std::mem::take(&mut known.open_choices);
            known.open_choices = open.iter().filter(|it| !is_made(&it.0)).copied().collect();
        }
        (reply, facts.iter().map(|(path, _)| *path).max().unwrap_or_default())
    }

    /// The latest facts about the nodes of a query, and then about the nodes of those.
    fn relevant_facts(
        &self,
        known: &Knowledge,
        cast: &mut Cast,
        scope: &Scope,
    ) -> Vec<(Path, Claim)> {
        let is_about_pointers = scope.has_bounds
            && cast.iter().any(|(&node, role)| {
                let is_computed = role.is_some() && !self.graph.operands(node).is_empty();
                matches!(self.graph.ty(node), Type::Ptr(_)) && (is_computed || cast.len() <= 2)
            });
        let (mut facts, mut searched) = (Vec::new(), 0);
        while facts.len() < scope.facts && searched < cast.len() {
            // Each node gets its latest fact before any gets its second.
            let mut ranked = Vec::new();
            for &node in cast.keys().skip(searched) {
                let own = self.facts.about(node, known.path);
                let all = own.chain(self.facts.mentioning(node, known.path)).filter(|(_, it)| {
                    is_about_pointers || !matches!(it.assertion, Assertion::InBounds(_))
                });
                ranked.extend(all.take(scope.facts).enumerate());
            }
            searched = cast.len();
            ranked.sort_by_key(|&(rank, (path, _))| (rank, std::cmp::Reverse(path)));
            for (_, fact) in ranked {
                if facts.len() < scope.facts && !facts.contains(&fact) {
                    facts.push(fact);
                    self.take_in(known, cast, &[fact.1.node], scope.fact_depth);
                }
            }
        }
        facts
    }

    fn item(
        &self,
        node: Node,
        cast: &Cast,
        (items, positions): (&mut Vec<Item>, &mut FxHashMap<Node, usize>),
    ) -> usize {
        if let Some(&known) = positions.get(&node) {
            return known;
        }
        let role = cast.get(&node).copied().flatten();
        let operands = self.graph.operands(node).iter().filter(|_| role.is_some());
        let operands = operands.map(|&it| self.item(it, cast, (items, positions))).collect();
        items.push(Item {
            ty: self.graph.ty(node).clone(),
            traits: self.graph.traits(node) & Traits::ILL_DEFINED,
            shape: role.map(|_| self.graph.shape_id(node)),
            operands,
            owner: role.flatten(),
        });
        positions.insert(node, items.len() - 1);
        items.len() - 1
    }
}
