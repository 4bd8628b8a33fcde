//! Takes out of an expression what cannot reach the bits that its root depends on.
//!
//! Whatever lies between the root and a change loses its flags, since the other bits change.

use smallvec::SmallVec;

use super::{Builder, MAX_DEPTH, Mechanism};
use crate::analysis::{Demand, Facts, KnownBits, Simpler, ValueId};
use crate::ir::{Bits, Constant, Flags, Type};

impl Builder<'_, '_> {
    /// The facts of the root's operands, and its own bits, if it is an operation on integers.
    fn root_bits(&self) -> Option<(SmallVec<[Facts; 3]>, KnownBits)> {
        let (root, value) = (self.root, &self.graph[self.root]);
        let is_integer = |&id: &ValueId| matches!(self.graph[id].ty.scalar(), Type::Int(_));
        (is_integer(&root) && value.operands.first().is_some_and(is_integer)).then_some(())?;
        let facts = self.operand_facts(root);
        let own = self.analysis().operation(root, value.flags, &mut |at| facts[at].clone());
        Some((facts, own.bits()?))
    }

    pub(super) fn decided_comparison(&mut self) -> Option<ValueId> {
        let by_branches = self.analysis().known_comparison(self.root).map(Bits::from_bool);
        let answer = by_branches.or_else(|| self.root_bits()?.1.value().cloned())?;
        Some(self.number_like(self.root, answer))
    }

    pub(super) fn by_bits(&mut self) -> Option<(Mechanism, ValueId)> {
        let (facts, own) = self.root_bits()?;
        if let Some(number) = own.value() {
            return Some((Mechanism::KnownBits, self.number_like(self.root, number.clone())));
        }
        let simpler = self.simpler(self.root, &Bits::ones(own.width()), &facts, 0)?;
        Some((Mechanism::DemandedBits, simpler))
    }

    fn operand_facts(&self, id: ValueId) -> SmallVec<[Facts; 3]> {
        let facts = |&operand: &ValueId| self.memo.facts(&self.analysis(), operand);
        self.graph[id].operands.iter().map(facts).collect()
    }

    fn number_like(&mut self, id: ValueId, number: Bits) -> ValueId {
        self.uniform(&self.graph[id].ty.clone(), Constant::Bits(number))
    }

    /// A simpler value with the same wanted bits as an instruction. `facts` are of its operands.
    fn simpler(
        &mut self,
        id: ValueId,
        wanted: &Bits,
        facts: &[Facts],
        depth: u32,
    ) -> Option<ValueId> {
        let op = &self.graph[id].op().filter(|op| Demand::covers(op))?.clone();
        let known: SmallVec<[KnownBits; 3]> =
            facts.iter().map(Facts::bits).collect::<Option<_>>()?;
        let (demand, operands) =
            (Demand { op, operands: &known, wanted }, self.graph[id].operands.clone());
        match demand.simpler() {
            Some(Simpler::Operand(position)) => return Some(operands[position]),
            _ if !self.is_private(id) => return None,
            Some(Simpler::Operation(op)) => {
                return Some(self.add(op, Flags::empty(), self.graph[id].ty.clone(), &operands));
            }
            Some(Simpler::Constant(number)) => {
                let constant = self.number_like(operands[1], number);
                return self.with_operand(id, Flags::empty(), 1, constant);
            }
            None => {}
        }
        operands.iter().enumerate().find_map(|(position, &operand)| {
            self.graph[operand].constant().is_none().then_some(())?;
            let wanted = demand.of_operand(position);
            let new = self.simpler_operand(operand, &wanted, &known[position], depth + 1)?;
            let flags = if wanted.is_ones() { self.graph[id].flags } else { Flags::empty() };
            self.with_operand(id, flags, position, new)
        })
    }

    fn simpler_operand(
        &mut self,
        id: ValueId,
        wanted: &Bits,
        known: &KnownBits,
        depth: u32,
    ) -> Option<ValueId> {
        if wanted.and(&known.known()) == *wanted {
            return Some(self.number_like(id, known.one.clone()));
        }
        // With all its bits wanted, it had its turn as a root.
        let value = &self.graph[id];
        let is_open = value.pure && value.op().is_some_and(Demand::covers) && !wanted.is_ones();
        (is_open && depth <= MAX_DEPTH).then_some(())?;
        self.simpler(id, wanted, &self.operand_facts(id), depth)
    }
}
