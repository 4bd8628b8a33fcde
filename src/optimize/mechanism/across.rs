//! Moves an operation that works lane by lane across an extract, an insert or a shuffle.
//!
//! Which operations those are is in the table of operations. Each move is only tried out.

use smallvec::SmallVec;

use super::Builder;
use super::lanes::{Pick, constant_lane, index, lane_count, picks};
use crate::analysis::{Graph, ValueId};
use crate::ir::{Bits, Constant, Flags, Lanes, Op, Traps, Type};

type Operands = SmallVec<[ValueId; 3]>;

/// The operation, if each of its operands is a scalar or has its lanes.
pub(super) fn lane_wise(graph: &Graph, id: ValueId) -> Option<Op> {
    let (value, lanes) = (&graph[id], graph[id].ty.lanes()?);
    let op = value.op().filter(|op| value.pure && op.behaviour().lane_wise)?;
    // A scalar beside vectors is a condition or an immediate, but never what a cast converts.
    let may_be_scalar = matches!(op, Op::Select | Op::Intrinsic(_));
    let fits = |&operand: &ValueId| {
        graph.is_spelled(operand)
            && graph[operand].ty.lanes().map_or(may_be_scalar, |own| own == lanes)
    };
    (graph.is_spelled(id) && value.operands.iter().all(fits)).then(|| op.clone())
}

fn is_vector(graph: &Graph, id: ValueId) -> bool {
    graph[id].ty.lanes().is_some()
}

fn never_traps(op: &Op) -> bool {
    op.behaviour().traps == Traps::Never
}

impl Builder<'_, '_> {
    /// One lane of an operation is the operation on that lane of its operands.
    pub(super) fn extract_before_operation(&mut self) -> Option<ValueId> {
        let &[vector, at] = &self.graph[self.root].operands[..] else { return None };
        let op = lane_wise(self.graph, vector)?;
        // An index out of range gives poison, and one that is undef may differ at each read.
        let is_exact =
            lane_count(self.graph, vector).and_then(|count| index(self.graph, at, count));
        (is_exact.is_some() || never_traps(&op) && self.analysis().is_never_undef(at))
            .then_some(())?;
        let flags = self.graph[vector].flags;
        (!op.chooses(flags) || self.is_private(vector)).then_some(())?;
        let operands = self.change_vectors(vector, |builder, operand| {
            let ty = builder.graph[operand].ty.scalar().clone();
            Some(builder.add(Op::ExtractElement, Flags::empty(), ty, &[operand, at]))
        })?;
        Some(self.add(op, flags, self.graph[self.root].ty.clone(), &operands))
    }

    /// The operands of an instruction, with `change` of each that is a vector.
    fn change_vectors(
        &mut self,
        id: ValueId,
        mut change: impl FnMut(&mut Self, ValueId) -> Option<ValueId>,
    ) -> Option<Operands> {
        let operands = self.graph[id].operands.clone().into_iter();
        operands
            .map(|it| if is_vector(self.graph, it) { change(self, it) } else { Some(it) })
            .collect()
    }

    /// The first operand of the root that this operation makes.
    fn operand_made_by(&self, op: &Op) -> Option<ValueId> {
        let mut operands = self.graph[self.root].operands.iter().copied();
        operands.find(|&operand| self.graph[operand].pure && self.graph[operand].op() == Some(op))
    }

    /// An operation on vectors that were shuffled alike, and on constants, is done before the shuffle.
    pub(super) fn operation_before_shuffle(&mut self) -> Option<ValueId> {
        let op = lane_wise(self.graph, self.root).filter(never_traps)?;
        let model = self.operand_made_by(&Op::ShuffleVector)?;
        let (mask, count) =
            (picks(self.graph, model)?, lane_count(self.graph, self.graph[model].operands[0])?);
        // A lane that the mask makes poison must be poison after the operation too.
        let may_hide_poison = !op.propagates_poison() && mask.contains(&None);
        (!may_hide_poison && mask.iter().flatten().all(|pick| pick.0 == 0)).then_some(())?;
        let operands = self.change_vectors(self.root, |builder, operand| {
            let graph = &*builder.graph;
            match graph[operand].operands.first() {
                Some(&source) if picks(graph, operand).as_ref() == Some(&mask) => {
                    (lane_count(graph, source) == Some(count)).then_some(source)
                }
                _ => builder.unshuffled(operand, &mask, count),
            }
        })?;
        let ty =
            Type::vector(Lanes::Fixed(count as u32), self.graph[self.root].ty.scalar().clone());
        let poison = self.graph.constant(&ty, &Constant::Poison);
        let before = self.add(op, self.graph[self.root].flags, ty, &operands);
        let (ty, mask) = (self.graph[self.root].ty.clone(), self.graph[model].operands[2]);
        Some(self.add(Op::ShuffleVector, Flags::empty(), ty, &[before, poison, mask]))
    }

    /// A constant of `count` lanes that the mask turns into this one.
    fn unshuffled(&mut self, id: ValueId, mask: &[Pick], count: usize) -> Option<ValueId> {
        let mut lanes = vec![Constant::Poison; count];
        for (lane, pick) in mask.iter().enumerate() {
            match (self.graph[constant_lane(self.graph, id, lane)?].constant()?, *pick) {
                (Constant::Poison, _) | (_, None) => {}
                (number @ Constant::Bits(_), Some((_, at)))
                    if lanes[at] == Constant::Poison || lanes[at] == *number =>
                {
                    lanes[at] = number.clone();
                }
                _ => return None,
            }
        }
        let ty = Type::vector(Lanes::Fixed(count as u32), self.graph[id].ty.scalar().clone());
        Some(self.graph.constant(&ty, &Constant::Aggregate(lanes.into())))
    }

    /// A shuffle of two like operations, or of one, is done to their operands.
    pub(super) fn shuffle_before_operation(&mut self) -> Option<ValueId> {
        let &[first, second, mask] = &self.graph[self.root].operands[..] else { return None };
        let (op, picks) = (lane_wise(self.graph, first)?, picks(self.graph, self.root)?);
        let second = if picks.iter().flatten().any(|pick| pick.0 == 1) { second } else { first };
        let flags = self.graph[first].flags & self.graph[second].flags;
        let is_repeated =
            |lane: usize| picks[lane].is_some() && picks[..lane].contains(&picks[lane]);
        let may_choose_anew = self.is_private(first) && self.is_private(second);
        let chooses = op.chooses(self.graph[first].flags | self.graph[second].flags);
        let is_safe = lane_wise(self.graph, second).as_ref() == Some(&op)
            && (never_traps(&op) || !picks.contains(&None))
            && (!chooses || may_choose_anew && !(0..picks.len()).any(is_repeated));
        is_safe.then_some(())?;
        let lanes = self.graph[self.root].ty.lanes()?;
        let pairs =
            self.graph[first].operands.clone().into_iter().zip(self.graph[second].operands.clone());
        let operands = pairs.map(|(a, b)| {
            let ty = self.graph[a].ty.clone();
            match ty.lanes() {
                None => (a == b).then_some(a),
                _ if self.graph[b].ty != ty => None,
                _ => {
                    let ty = Type::vector(lanes, ty.scalar().clone());
                    Some(self.add(Op::ShuffleVector, Flags::empty(), ty, &[a, b, mask]))
                }
            }
        });
        let operands: Operands = operands.collect::<Option<_>>()?;
        Some(self.add(op, flags, self.graph[self.root].ty.clone(), &operands))
    }

    /// An operation on vectors with a scalar in the same lane, and on constants, is done to the
    /// scalars and to the rest apart.
    pub(super) fn operation_before_insert(&mut self) -> Option<ValueId> {
        let op = lane_wise(self.graph, self.root).filter(never_traps)?;
        let at = self.graph[self.operand_made_by(&Op::InsertElement)?].operands[2];
        let count = lane_count(self.graph, self.root)?;
        let lane = index(self.graph, at, count)?;
        let parts = |graph: &Graph, id: ValueId| match (graph[id].op(), &graph[id].operands[..]) {
            (Some(Op::InsertElement), &[rest, scalar, at]) => {
                (index(graph, at, count)? == lane).then_some((rest, scalar))
            }
            _ => Some((id, constant_lane(graph, id, lane)?)),
        };
        let rests =
            self.change_vectors(self.root, |builder, id| Some(parts(builder.graph, id)?.0))?;
        let scalars =
            self.change_vectors(self.root, |builder, id| Some(parts(builder.graph, id)?.1))?;
        // A scalar operand would be read twice.
        let mut operands = self.graph[self.root].operands.iter();
        operands
            .all(|&id| is_vector(self.graph, id) || self.graph[id].bits().is_some())
            .then_some(())?;
        let (flags, ty) = (self.graph[self.root].flags, self.graph[self.root].ty.clone());
        let rest = self.add(op.clone(), flags, ty.clone(), &rests);
        let scalar = self.add(op, flags, ty.scalar().clone(), &scalars);
        Some(self.add(Op::InsertElement, Flags::empty(), ty, &[rest, scalar, at]))
    }

    /// A shuffle that moves no lane is a `select`, which the rules know much about.
    pub(super) fn shuffle_as_select(&mut self) -> Option<ValueId> {
        let &[first, second, _] = &self.graph[self.root].operands[..] else { return None };
        let ty = self.graph[self.root].ty.clone();
        let picks = picks(self.graph, self.root).filter(|_| self.graph[first].ty == ty)?;
        let is_first = |(lane, pick): (usize, Pick)| {
            let (side, at) = pick.unwrap_or((0, lane));
            (at == lane).then(|| Constant::Bits(Bits::from_bool(side == 0)))
        };
        let lanes = picks.into_iter().enumerate().map(is_first).collect::<Option<_>>()?;
        let condition =
            self.graph.constant(&ty.with_scalar(Type::BOOL), &Constant::Aggregate(lanes));
        Some(self.add(Op::Select, Flags::empty(), ty, &[condition, first, second]))
    }
}
