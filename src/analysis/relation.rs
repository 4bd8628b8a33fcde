//! How two values stand to each other: whether they differ, and what one condition says of another.
//!
//! Both are read apart, so a value that they share counts only if it is never undef. Flags are not
//! looked at, since a rule may drop them.

use smallvec::SmallVec;

use super::graph::ValueId;
use super::integer::IntFacts;
use super::query::{Analysis, MAX_BREADTH};
use crate::ir::{IntOp, IntPredicate, Op, Type};

/// How many `and`, `or` and `not` are looked through.
const MAX_DEPTH: u32 = 4;

/// A pair for each way in which two numbers can be ordered, as signed and as unsigned.
const ORDERS: [(i64, i64); 5] = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)];

/// An `i1` value, and an answer that it might give.
pub type Claim = (ValueId, bool);

fn answer(predicate: IntPredicate, width: u32, a: u64, b: u64) -> Option<bool> {
    IntFacts::exactly(width, a).compare(predicate, &IntFacts::exactly(width, b))
}

impl Analysis<'_> {
    pub fn are_different(&self, a: ValueId, b: ValueId) -> bool {
        self.is_offset_of(a, b)
            || self.is_offset_of(b, a)
            || self.decide(IntPredicate::Ne, a, b) == Some(true)
    }

    fn is_offset_of(&self, value: ValueId, base: ValueId) -> bool {
        let (graph, value) = (self.graph, &self.graph[value]);
        matches!(value.op(), Some(Op::Int(IntOp::Add | IntOp::Sub | IntOp::Xor)))
            && value.operands[0] == base
            && graph.number(value.operands[1]).is_some_and(|offset| !offset.is_zero())
            && self.is_never_undef(base)
    }

    /// The answer of an `icmp` of two values, if branches or assumptions on those two decide it.
    pub fn known_comparison(&self, id: ValueId) -> Option<bool> {
        let (predicate, a, b) = self.comparison(id)?;
        self.decide(predicate, a, b)
    }

    /// What a branch or an assumption found holds at every read, so undef does not matter here.
    pub fn decide(&self, wanted: IntPredicate, a: ValueId, b: ValueId) -> Option<bool> {
        let mut orders: SmallVec<[(i64, i64); 5]> = ORDERS.into();
        let gives = |predicate, &(x, y): &(i64, i64)| answer(predicate, 8, x as u64, y as u64);
        let fewer = [a, b].into_iter().filter(|&id| self.graph[id].constant().is_none());
        let fewer = fewer.min_by_key(|&id| self.graph[id].users.len())?;
        for used in self.graph[fewer].users.iter().take(MAX_BREADTH) {
            let predicate = match self.comparison(used.user) {
                Some((predicate, x, y)) if (x, y) == (a, b) => predicate,
                Some((predicate, x, y)) if (x, y) == (b, a) => predicate.swapped(),
                _ => continue,
            };
            let known = self.scopes.get(self.graph, used.user, self.block);
            if let Some(truth) = known.and_then(|facts| facts.int()?.value()) {
                orders.retain(|order| gives(predicate, order) == Some(truth == 1));
            }
        }
        let first = gives(wanted, orders.first()?);
        first.filter(|_| orders.iter().all(|order| gives(wanted, order) == first))
    }

    fn comparison(&self, id: ValueId) -> Option<(IntPredicate, ValueId, ValueId)> {
        match (self.graph[id].op()?, &self.graph[id].operands[..]) {
            (&Op::ICmp(predicate), &[a, b]) => Some((predicate, a, b)),
            _ => None,
        }
    }

    /// Whether no lane has both answers, unless one of the two values is poison there.
    pub fn contradict(&self, a: Claim, b: Claim) -> bool {
        self.contradict_within(a, b, MAX_DEPTH)
    }

    fn contradict_within(&self, a: Claim, b: Claim, depth: u32) -> bool {
        if a.0 == b.0 {
            return a.1 != b.1 && self.is_never_undef(a.0);
        }
        let by_parts = |whole: Claim, other: Claim| {
            let refuted = |part| self.contradict_within(part, other, depth - 1);
            match self.parts(whole) {
                Some(([first, second], true)) => refuted(first) || refuted(second),
                Some(([first, second], false)) => refuted(first) && refuted(second),
                None => false,
            }
        };
        self.comparisons_contradict(a, b) || depth > 0 && (by_parts(a, b) || by_parts(b, a))
    }

    /// Two claims, and whether both follow from this one, or only one or the other.
    pub(super) fn parts(&self, (id, truth): Claim) -> Option<([Claim; 2], bool)> {
        let (graph, value) = (self.graph, &self.graph[id]);
        let is = |id, wanted: bool| graph.number(id).is_some_and(|bits| bits.is_ones() == wanted);
        let (first, second, is_and) = match (value.op()?, &value.operands[..]) {
            (Op::Int(IntOp::Xor), &[a, b]) if is(b, true) => return Some(([(a, !truth); 2], true)),
            (Op::Int(IntOp::And), &[a, b]) => (a, b, true),
            (Op::Int(IntOp::Or), &[a, b]) => (a, b, false),
            (Op::Select, &[a, b, otherwise]) if is(otherwise, false) => (a, b, true),
            (Op::Select, &[a, then, b]) if is(then, true) => (a, b, false),
            _ => return None,
        };
        Some(([(first, truth), (second, truth)], is_and == truth))
    }

    fn comparisons_contradict(&self, a: Claim, b: Claim) -> bool {
        let (Some((p, x, y)), Some((q, u, v))) = (self.comparison(a.0), self.comparison(b.0))
        else {
            return false;
        };
        let (q, u, v) = if u == x { (q, u, v) } else { (q.swapped(), v, u) };
        if u != x || !self.is_never_undef(x) {
            return false;
        }
        let both_hold = |width, x, y, v| {
            answer(p, width, x, y) != Some(!a.1) && answer(q, width, x, v) != Some(!b.1)
        };
        let number = |id| self.graph.number(id)?.to_u64();
        match (number(y), number(v), self.graph[x].ty.scalar()) {
            (Some(y), Some(v), &Type::Int(width @ ..=IntFacts::MAX_WIDTH)) => {
                // Two ranges that overlap share the start of one of them.
                let starts = [0, 1 << (width - 1), y, v, y.wrapping_add(1), v.wrapping_add(1)];
                !starts.into_iter().any(|start| both_hold(width, start, y, v))
            }
            _ => {
                let fits = |&(x, y): &(i64, i64)| both_hold(8, x as u64, y as u64, y as u64);
                y == v && self.is_never_undef(y) && !ORDERS.iter().any(fits)
            }
        }
    }
}
