//! Whether two values share no set bit because of how they are made, as `x & m` and `y & ~m`.
//!
//! Both are evaluated as truth tables over the values that their bitwise logic starts from.

use smallvec::SmallVec;

use super::graph::ValueId;
use super::query::Analysis;
use crate::ir::{IntOp, Op};

/// The truth table of each of six variables.
const VARIABLES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
const MAX_DEPTH: u32 = 3;

impl Analysis<'_> {
    pub fn are_complementary(&self, a: ValueId, b: ValueId) -> bool {
        // How deep the shared values lie may differ between the two.
        let mut depths = (0..=MAX_DEPTH).flat_map(|a| (0..=MAX_DEPTH).map(move |b| (a, b)));
        (self.logic(a).is_some() || self.logic(b).is_some())
            && depths.any(|(depth_a, depth_b)| {
                let leaves = &mut SmallVec::new();
                let tables = self.table(a, depth_a, leaves).zip(self.table(b, depth_b, leaves));
                tables.is_some_and(|(a, b)| a & b == 0)
            })
    }

    fn logic(&self, id: ValueId) -> Option<IntOp> {
        match self.graph[id].op()? {
            Op::Int(op @ (IntOp::And | IntOp::Or | IntOp::Xor)) => Some(*op),
            _ => None,
        }
    }

    fn table(&self, id: ValueId, depth: u32, leaves: &mut SmallVec<[ValueId; 6]>) -> Option<u64> {
        if self.graph.number(id).is_some_and(|bits| bits.is_ones()) {
            return Some(u64::MAX);
        }
        if let Some(op) = self.logic(id).filter(|_| depth > 0) {
            let operands = &self.graph[id].operands;
            // A `not` costs no depth, unless it is of another.
            let is_not =
                self.graph.number(operands[1]).is_some() && self.logic(operands[0]) != Some(op);
            let depth = depth - u32::from(!(op == IntOp::Xor && is_not));
            let (a, b) =
                (self.table(operands[0], depth, leaves)?, self.table(operands[1], depth, leaves)?);
            return Some(match op {
                IntOp::And => a & b,
                IntOp::Or => a | b,
                _ => a ^ b,
            });
        }
        // Each read of a value that may be undef is a variable of its own.
        let known = leaves.iter().position(|&leaf| leaf == id).filter(|_| self.is_never_undef(id));
        let position = known.unwrap_or_else(|| {
            leaves.push(id);
            leaves.len() - 1
        });
        VARIABLES.get(position).copied()
    }
}
