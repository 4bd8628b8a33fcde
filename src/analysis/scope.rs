//! Facts that hold from some point on: after an `llvm.assume`, or beyond a branch.
//!
//! Assuming or branching on poison or undef is undefined behaviour, so these facts hold outright,
//! and no rewrite can break them.

use rustc_hash::FxHashMap;

use super::graph::{Graph, ValueId};
use super::integer::IntFacts;
use super::query::Analysis;
use super::relation::Claim;
use super::transfer::Facts;
use crate::ir::{Bits, BlockId, Constant, IntOp, IntPredicate, Op, Type};

/// How many `and`, `or` and `not` of a condition are looked through.
const MAX_DEPTH: u32 = 3;

/// Filled during a sweep, so it holds only what comes before the current instruction.
#[derive(Default)]
pub struct Scopes {
    /// For each value, a chain of blocks, each of which dominates the next.
    facts: FxHashMap<ValueId, Vec<(BlockId, Facts)>>,
}

impl Scopes {
    pub(super) fn get(&self, graph: &Graph, value: ValueId, block: BlockId) -> Option<Facts> {
        let chain = self.facts.get(&value)?;
        let above = chain.partition_point(|(scope, _)| graph.dominators.dominates(*scope, block));
        Some(chain[above.checked_sub(1)?].1.clone())
    }

    fn add(&mut self, graph: &Graph, value: ValueId, block: BlockId, facts: Facts) {
        if graph[value].constant().is_some() || facts == Facts::unknown(&graph[value].ty) {
            return;
        }
        let facts = self.get(graph, value, block).unwrap_or(Facts::Unknown).meet(facts);
        let chain = self.facts.entry(value).or_default();
        chain.truncate(
            chain.partition_point(|(scope, _)| graph.dominators.dominates(*scope, block)),
        );
        chain.push((block, facts));
    }

    /// From here to the end of `block`, and in the blocks that it dominates, `condition` is `truth`.
    pub fn learn(&mut self, graph: &Graph, block: BlockId, condition: ValueId, truth: bool) {
        self.learn_within(graph, block, (condition, truth), MAX_DEPTH);
    }

    fn learn_within(&mut self, graph: &Graph, block: BlockId, claim: Claim, depth: u32) {
        let (condition, truth) = claim;
        self.add(graph, condition, block, Facts::Int(IntFacts::exactly(1, truth.into())));
        if let Some((parts, true)) = (Analysis { graph, scopes: self, block }).parts(claim) {
            for part in parts.into_iter().filter(|_| depth > 0) {
                self.learn_within(graph, block, part, depth - 1);
            }
        }
        let (Some(&Op::ICmp(predicate)), &[a, b]) =
            (graph[condition].op(), &graph[condition].operands[..])
        else {
            return;
        };
        let predicate = if truth { predicate } else { inverse(predicate) };
        for (value, predicate, other) in [(a, predicate, b), (b, predicate.swapped(), a)] {
            let facts = match Facts::unknown(&graph[value].ty) {
                _ if graph[value].constant().is_some() => continue,
                Facts::Int(any) => match (Analysis { graph, scopes: self, block }).facts(other) {
                    Facts::Int(other) => Facts::Int(any.given(predicate, &other)),
                    _ => continue,
                },
                _ if graph[value].ty == Type::PTR
                    && predicate == IntPredicate::Ne
                    && graph[other].constant() == Some(&Constant::Zero) =>
                {
                    Facts::NonNull
                }
                _ => continue,
            };
            self.learn_masked(graph, block, value, &facts);
            self.add(graph, value, block, facts);
        }
    }

    /// What is known of `x & C` says the same of those bits of `x`.
    fn learn_masked(&mut self, graph: &Graph, block: BlockId, masked: ValueId, facts: &Facts) {
        if let (Some(Op::Int(IntOp::And)), &[value, mask]) =
            (graph[masked].op(), &graph[masked].operands[..])
            && let Some((known, mask)) = facts.int().zip(graph[mask].bits().and_then(Bits::to_u64))
        {
            let one =
                if mask.is_power_of_two() && known.is_nonzero() { mask } else { known.one & mask };
            let bits = IntFacts::unknown(known.width).with_bits(known.zero & mask, one);
            self.add(graph, value, block, Facts::Int(bits.tightened()));
        }
    }
}

/// The predicate that gives the other answer.
pub(super) fn inverse(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        Eq => Ne,
        Ne => Eq,
        Ugt => Ule,
        Uge => Ult,
        Ult => Uge,
        Ule => Ugt,
        Sgt => Sle,
        Sge => Slt,
        Slt => Sge,
        Sle => Sgt,
    }
}
