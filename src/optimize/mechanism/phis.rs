//! Moves an operation into the entries of a `phi`, or out of them, however many there are.

use smallvec::SmallVec;

use super::Builder;
use crate::analysis::{Graph, ValueId};
use crate::ir::{BlockId, Constant, Flags, Op, Traps, Type};
use crate::optimize::phi::{end_of_block, is_plain_phi, is_settled, start_of_code};

const MAX_ENTRIES: usize = 32;

fn is_small_phi(graph: &Graph, id: ValueId) -> bool {
    is_plain_phi(graph, id) && graph[id].operands.len() <= MAX_ENTRIES
}

fn entry(graph: &Graph, phi: ValueId, from: BlockId) -> Option<ValueId> {
    Some(graph[phi].operands[graph.entry_blocks(phi).iter().position(|&block| block == from)?])
}

impl Builder<'_, '_> {
    fn add_elsewhere(
        &mut self,
        before: ValueId,
        (op, flags): (Op, Flags),
        ty: Type,
        operands: &[ValueId],
    ) -> ValueId {
        let id = self.graph.add(before, op, flags, ty, operands);
        self.graph.list_later(id);
        id
    }

    /// The root is done on each way into the block of its `phi`s. This is only tried out.
    pub(super) fn operation_into_phi(&mut self) -> Option<ValueId> {
        let (graph, root) = (&*self.graph, self.graph[self.root].clone());
        let is_own = |&id: &ValueId| {
            is_small_phi(graph, id) && graph[id].users.iter().all(|used| used.user == self.root)
        };
        let phi = root.operands.iter().copied().find(is_own)?;
        let block = graph[phi].block;
        let varies =
            |graph: &Graph, id: ValueId| is_plain_phi(graph, id) && graph[id].block == block;
        let is_there = |&id: &ValueId| {
            graph.is_spelled(id) && (varies(graph, id) || is_settled(graph, id, block))
        };
        // It will also run where the root did not.
        let op = root.op().filter(|op| op.behaviour().traps == Traps::Never)?;
        (graph.is_spelled(self.root) && root.operands.iter().all(is_there)).then_some(())?;

        let blocks = graph.entry_blocks(phi);
        let mut entries: Vec<ValueId> = Vec::new();
        for (position, &from) in blocks.iter().enumerate() {
            let graph = &*self.graph;
            let on_edge =
                |&id: &ValueId| if varies(graph, id) { entry(graph, id, from) } else { Some(id) };
            let operands: SmallVec<[ValueId; 3]> =
                root.operands.iter().map(on_edge).collect::<Option<_>>()?;
            entries.push(match blocks[..position].iter().position(|&other| other == from) {
                Some(earlier) => entries[earlier],
                None if !graph.dominators.is_reachable(from) => {
                    self.graph.constant(&root.ty, &Constant::Poison)
                }
                None => {
                    let end = end_of_block(graph, from).filter(|end| !operands.contains(end))?;
                    self.add_elsewhere(end, (op.clone(), root.flags), root.ty.clone(), &operands)
                }
            });
        }
        Some(self.add_elsewhere(phi, (Op::Phi, Flags::empty()), root.ty, &entries))
    }

    /// The one value of a `phi` that is otherwise poison, or undef.
    pub(super) fn only_defined_entry(&self) -> Option<ValueId> {
        let (graph, analysis) = (&*self.graph, self.analysis());
        is_plain_phi(graph, self.root).then_some(())?;
        let is = |id: ValueId, constant| graph[id].constant() == Some(constant);
        let is_defined = |&id: &ValueId| !is(id, &Constant::Poison) && !is(id, &Constant::Undef);
        let mut defined = analysis.live_entries(self.root).filter(is_defined);
        let only = defined.next().filter(|&first| defined.all(|other| other == first))?;
        let has_undef = analysis.live_entries(self.root).any(|id| is(id, &Constant::Undef));
        let is_usable = !graph[only].named_type && is_settled(graph, only, graph[self.root].block);
        (is_usable && (!has_undef || analysis.is_never_poison(only))).then_some(only)
    }

    /// An operation that makes each entry, and nothing else, is done once after the `phi`.
    pub(super) fn operation_out_of_phi(&mut self) -> Option<ValueId> {
        let (graph, phi) = (&*self.graph, self.root);
        is_small_phi(graph, phi).then_some(())?;
        let entries = graph[phi].operands.clone();
        let (first, block) = (&graph[*entries.first()?], graph[phi].block);
        let is_alike = |&id: &ValueId| {
            let (value, types) = (&graph[id], first.operands.iter().map(|&it| &graph[it].ty));
            value.pure
                && value.op() == first.op()
                && value.users.iter().all(|used| used.user == phi)
                && value.operands.iter().map(|&it| &graph[it].ty).eq(types)
                && value.operands.iter().all(|&it| graph.is_spelled(it))
        };
        (graph.is_spelled(phi) && entries.iter().all(is_alike)).then_some(())?;

        // One from further up would run anew each time round a loop, and might choose anew.
        let blocks = graph.entry_blocks(phi);
        let is_loop = blocks.iter().any(|&from| graph.dominators.dominates(block, from));
        let may_run_anew = |(&id, &from): (&ValueId, &BlockId)| {
            graph[id].block == from
                || !is_loop && graph[id].op().is_some_and(|op| !op.chooses(graph[id].flags))
        };
        entries.iter().zip(blocks).all(may_run_anew).then_some(())?;

        let column = |at: usize| Vec::from_iter(entries.iter().map(|&id| graph[id].operands[at]));
        let columns: Vec<Vec<ValueId>> = (0..first.operands.len()).map(column).collect();
        let is_common = |graph: &Graph, column: &[ValueId]| {
            column.iter().all(|&id| id == column[0]) && is_settled(graph, column[0], block)
        };
        // A constant may have to be one, and a stack object is best named where it is used.
        let may_vary = |&id: &ValueId| {
            graph[id].constant().is_none() && !matches!(graph[id].op(), Some(Op::Alloca { .. }))
        };
        let varying: Vec<_> = columns.iter().filter(|column| !is_common(graph, column)).collect();
        let distinct =
            (0..entries.len()).filter(|&at| !entries[..at].contains(&entries[at])).count();
        (varying.len() < distinct && varying.iter().copied().flatten().all(may_vary))
            .then_some(())?;

        let flags = entries.iter().fold(Flags::all(), |all, &id| all & graph[id].flags);
        let (op, ty, start) = (first.op()?.clone(), first.ty.clone(), start_of_code(graph, block)?);
        let operands = columns.iter().map(|column| match is_common(self.graph, column) {
            true => column[0],
            false => {
                let ty = self.graph[column[0]].ty.clone();
                self.add_elsewhere(phi, (Op::Phi, Flags::empty()), ty, column)
            }
        });
        let operands: SmallVec<[ValueId; 3]> = operands.collect();
        Some(self.add_elsewhere(start, (op, flags), ty, &operands))
    }
}
