//! Takes out of an expression what cannot reach the lanes that its root depends on.

use super::{Builder, MAX_DEPTH};
use crate::analysis::{Graph, ValueId};
use crate::ir::{Constant, Lanes, Op, Traps};

/// A bit for each lane.
type LaneSet = u64;

/// The number of lanes, if the mechanisms for lanes deal with this type.
pub(super) fn lane_count(graph: &Graph, id: ValueId) -> Option<usize> {
    match graph[id].ty.lanes()? {
        Lanes::Fixed(count @ ..=LaneSet::BITS) if graph.is_spelled(id) => Some(count as usize),
        _ => None,
    }
}

/// The scalar in one lane of a constant vector, unless that is `undef` or poison as a whole.
pub(super) fn constant_lane(graph: &Graph, id: ValueId, lane: usize) -> Option<ValueId> {
    match graph[id].constant()? {
        Constant::Splat(_) => graph[id].operands.first().copied(),
        _ => graph[id].operands.get(lane).copied(),
    }
}

/// The lane that a constant names, if it is one of `count`.
pub(super) fn index(graph: &Graph, id: ValueId, count: usize) -> Option<usize> {
    usize::try_from(graph[id].bits()?.to_u64()?).ok().filter(|&lane| lane < count)
}

/// The operand and the lane that a lane of a `shufflevector` takes. Absent for poison.
pub(super) type Pick = Option<(usize, usize)>;

pub(super) fn picks(graph: &Graph, shuffle: ValueId) -> Option<Vec<Pick>> {
    let (Op::ShuffleVector, &[first, _, mask]) =
        (graph[shuffle].op()?, &graph[shuffle].operands[..])
    else {
        return None;
    };
    let count = lane_count(graph, first).filter(|_| graph[shuffle].pure)?;
    let is_open =
        |id: ValueId| matches!(graph[id].constant(), Some(Constant::Poison | Constant::Undef));
    let pick = |lane| match constant_lane(graph, mask, lane).unwrap_or(mask) {
        open if is_open(open) => Some(None),
        number => index(graph, number, 2 * count).map(|at| Some((at / count, at % count))),
    };
    (0..lane_count(graph, shuffle)?).map(pick).collect()
}

fn all_lanes(count: usize) -> LaneSet {
    LaneSet::MAX >> (LaneSet::BITS as usize - count)
}

fn has(set: LaneSet, lane: usize) -> bool {
    set >> lane & 1 == 1
}

impl Builder<'_, '_> {
    pub(super) fn by_demanded_lanes(&mut self) -> Option<ValueId> {
        let wanted = lane_count(self.graph, self.root).map_or(1, all_lanes);
        self.with_fewer_lanes(self.root, wanted, 0)
    }

    /// A simpler value that is the same in the wanted lanes.
    fn with_fewer_lanes(&mut self, id: ValueId, wanted: LaneSet, depth: u32) -> Option<ValueId> {
        let value = &self.graph[id];
        if wanted == 0 {
            let is_poison = value.constant() == Some(&Constant::Poison);
            return (!is_poison)
                .then(|| self.graph.constant(&self.graph[id].ty.clone(), &Constant::Poison));
        }
        (value.pure && depth <= MAX_DEPTH).then_some(())?;
        if let Some(operand) = self.operand_with_these_lanes(id, wanted) {
            return Some(operand);
        }
        let (flags, operands) = (value.flags, value.operands.clone());
        self.is_private(id).then_some(())?;
        operands.iter().enumerate().find_map(|(position, &operand)| {
            let needed = self.lanes_of_operand(id, position, wanted)?;
            (needed != all_lanes(lane_count(self.graph, operand)?)).then_some(())?;
            let new = self.with_fewer_lanes(operand, needed, depth + 1)?;
            self.with_operand(id, flags, position, new)
        })
    }

    fn operand_with_these_lanes(&self, id: ValueId, wanted: LaneSet) -> Option<ValueId> {
        let (graph, count) = (&*self.graph, lane_count(self.graph, id)?);
        let operands = &graph[id].operands;
        if graph[id].op()? == &Op::InsertElement {
            return (!has(wanted, index(graph, operands[2], count)?)).then_some(operands[0]);
        }
        let picks = picks(graph, id).filter(|_| graph[operands[0]].ty == graph[id].ty)?;
        let keeps = |side: &usize| {
            let mut lanes = (0..count).filter(|&lane| has(wanted, lane));
            lanes.all(|lane| picks[lane].is_none_or(|pick| pick == (*side, lane)))
        };
        [0, 1].into_iter().find(keeps).map(|side| operands[side])
    }

    /// Absent if the operand must stay as it is.
    fn lanes_of_operand(&self, id: ValueId, position: usize, wanted: LaneSet) -> Option<LaneSet> {
        let (graph, value) = (&*self.graph, &self.graph[id]);
        let count = lane_count(graph, value.operands[position])?;
        match (value.op()?, position) {
            (Op::ExtractElement, 0) => Some(1 << index(graph, value.operands[1], count)?),
            (Op::InsertElement, 0) => {
                Some(wanted & !(1 << index(graph, value.operands[2], count)?))
            }
            (Op::ShuffleVector, 0 | 1) => {
                let picks = picks(graph, id)?.into_iter().enumerate();
                let taken = picks.filter_map(|(lane, pick)| pick.filter(|_| has(wanted, lane)));
                Some(taken.filter(|pick| pick.0 == position).fold(0, |all, pick| all | 1 << pick.1))
            }
            // A lane that nothing wants may still trap.
            (op, _) => {
                let behaviour = op.behaviour();
                let is_lane_wise = behaviour.lane_wise && lane_count(graph, id) == Some(count);
                (is_lane_wise && behaviour.traps == Traps::Never).then_some(wanted)
            }
        }
    }
}
