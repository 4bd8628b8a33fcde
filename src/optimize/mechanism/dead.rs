//! Removes code that never runs, and stack objects that are never read. No branch changes.

use crate::analysis::{Graph, ValueId};
use crate::ir::{BlockId, Constant, Effect, InstId, Intrinsic, Op, Type};

/// How many uses of a stack object are looked at.
const MAX_USES: usize = 64;

/// The blocks that a terminator can lead to.
fn ways_out<'a>(graph: &Graph<'a>, block: BlockId) -> &'a [BlockId] {
    let Some(&last) = graph.function.block(block).instructions.last() else { return &[] };
    let (value, blocks) = (&graph[last.into()], &graph.function.instruction(last).blocks[..]);
    let taken = match (value.op(), value.operands.first().and_then(|&first| graph[first].bits())) {
        (Some(Op::Br), Some(condition)) => usize::from(condition.is_zero()),
        (Some(Op::Switch), Some(number)) => {
            let mut cases = 1..value.operands.len();
            cases.find(|&case| graph[value.operands[case]].bits() == Some(number)).unwrap_or(0)
        }
        _ => return blocks,
    };
    &blocks[taken..=taken]
}

/// Empties the blocks that cannot be reached if constant conditions are heeded, and makes poison
/// of what a `phi` gets on an edge that is never taken. Gives the places that changed.
pub fn remove_unreachable(graph: &mut Graph) -> Vec<InstId> {
    // For each block that can be reached, where it can lead.
    let mut ways: Vec<Option<&[BlockId]>> = vec![None; graph.blocks.len()];
    let (mut pending, mut has_dead_edge) = (vec![BlockId(0)], false);
    while let Some(block) = pending.pop() {
        if ways[block.0 as usize].is_none() {
            let own = *ways[block.0 as usize].insert(ways_out(graph, block));
            let last = graph.function.block(block).instructions.last();
            has_dead_edge |=
                last.is_some_and(|&last| graph.function.instruction(last).blocks.len() > own.len());
            pending.extend(own);
        }
    }
    let mut changed = Vec::new();
    for block in (0..ways.len()).filter(|&block| has_dead_edge || ways[block].is_none()) {
        for id in graph.blocks[block].clone() {
            let is_changed = if graph[id].erased {
                false
            } else if ways[block].is_some() {
                forget_dead_entries(graph, id, &ways)
            } else {
                remove(graph, id)
            };
            changed.extend(is_changed.then_some(graph[id].origin));
        }
    }
    changed
}

fn forget_dead_entries(graph: &mut Graph, phi: ValueId, ways: &[Option<&[BlockId]>]) -> bool {
    if graph[phi].op() != Some(&Op::Phi) || matches!(graph[phi].ty, Type::Other(_)) {
        return false;
    }
    let mut is_changed = false;
    for (position, &from) in graph.entry_blocks(phi).iter().enumerate() {
        let is_dead = match ways[from.0 as usize] {
            Some(&[only]) => only != graph[phi].block,
            all => all.is_none(),
        };
        // Taking an entry away may leave the `phi` itself unused.
        if is_dead
            && graph[phi]
                .operands
                .get(position)
                .is_some_and(|&entry| graph[entry].constant() != Some(&Constant::Poison))
        {
            let poison = graph.constant(&graph[phi].ty.clone(), &Constant::Poison);
            graph.set_operand(phi, position, poison);
            is_changed = true;
        }
    }
    is_changed
}

/// What is not modelled may have to be there, as a landing pad or a token does.
fn remove(graph: &mut Graph, id: ValueId) -> bool {
    let value = &graph[id];
    let must_stay = match value.op() {
        Some(Op::Phi) => false,
        Some(Op::Opaque(_) | Op::Update(..) | Op::Alloca { .. }) | None => true,
        Some(op) => op.effect() == Effect::Control,
    };
    if must_stay || matches!(value.ty, Type::Other(_)) {
        return false;
    }
    if !value.users.is_empty() {
        let poison = graph.constant(&value.ty.clone(), &Constant::Poison);
        graph.replace(id, poison);
    }
    graph.erase(id);
    true
}

/// Removes a stack object that is only written, with what writes it. Tells if it did.
pub fn remove_unread(graph: &mut Graph, object: ValueId) -> bool {
    let (mut pointers, mut writers, mut uses) = (vec![object], Vec::new(), 0);
    while let Some(pointer) = pointers.pop() {
        for used in &graph[pointer].users {
            uses += 1;
            match graph[used.user].op() {
                _ if uses > MAX_USES => return false,
                Some(Op::Gep(_)) if is_removable_step(graph, used.user) => pointers.push(used.user),
                _ if only_writes(graph, used.user, used.position as usize) => {
                    writers.push(used.user)
                }
                _ => return false,
            }
        }
    }
    writers.iter().for_each(|&writer| graph.erase(writer));
    graph[object].erased
}

/// One without users, or out of reach, would outlive its writers and keep the object.
fn is_removable_step(graph: &Graph, id: ValueId) -> bool {
    graph[id].pure && !graph[id].users.is_empty() && graph.dominators.is_reachable(graph[id].block)
}

/// Whether all that the instruction does is to write through this operand, or to mark its lifetime.
fn only_writes(graph: &Graph, id: ValueId, position: usize) -> bool {
    let value = &graph[id];
    let has_bundles = graph
        .original(id)
        .and_then(|it| it.call.as_ref())
        .is_some_and(|call| !call.bundles.is_empty());
    match value.op() {
        _ if has_bundles => false,
        Some(Op::Store(access)) => position == 1 && access.is_plain(),
        Some(Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) => {
            let is_volatile = value.operands.last().and_then(|&flag| graph[flag].bits());
            position == 0 && is_volatile.is_some_and(|flag| flag.is_zero())
        }
        Some(op @ Op::Intrinsic(_)) => op.effect() == Effect::Lifetime,
        _ => false,
    }
}
