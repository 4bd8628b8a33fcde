//! Finds an equal value that dominates an instruction.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::{Analysis, Graph, Reading, ValueId, View};
use crate::ir::{BlockId, Instruction, Metadata, Op, Type};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    view: View,
    ty: Type,
    /// Where the entries of a phi come from, and then its own block.
    blocks: Vec<BlockId>,
}

/// The latest visited instruction with each hash of a key. A sweep follows the dominator tree, so
/// one that does not dominate the current instruction dominates no later one.
#[derive(Default)]
pub struct Available(FxHashMap<u64, ValueId>);

impl Available {
    pub fn insert(&mut self, graph: &Graph, id: ValueId) {
        if let Some(key) = key(graph, id) {
            self.0.insert(FxBuildHasher.hash_one(key), id);
        }
    }

    /// Replaces the instruction by an equal one, if there is one. That keeps only the flags,
    /// attributes and metadata that both have.
    pub fn merge(&self, graph: &mut Graph, id: ValueId) -> bool {
        let Some(own) = key(graph, id) else { return false };
        let Some(&equal) = self.0.get(&FxBuildHasher.hash_one(&own)) else { return false };
        // It may have been erased, or a phi's entry replaced, since it was listed.
        if graph[equal].erased || !graph.dominates(equal, id) || key(graph, equal) != Some(own) {
            return false;
        }
        let annotations = |id| graph.original(id).filter(|_| graph[id].annotated);
        let alike =
            annotations(equal).zip(annotations(id)).is_some_and(|(a, b)| same_annotations(a, b))
                && graph[equal].operands == graph[id].operands;
        if !(alike && graph[id].flags.contains(graph[equal].flags)) {
            graph.keep_only(equal, graph[id].flags);
        }
        graph.replace(id, equal);
        true
    }
}

fn same_annotations(a: &Instruction, b: &Instruction) -> bool {
    let metadata = |own: &Instruction| -> Vec<_> {
        let meaningful =
            own.metadata.iter().filter(|attachment| attachment.kind != Metadata::Debug);
        meaningful.map(|attachment| (attachment.name.clone(), attachment.fingerprint)).collect()
    };
    a.call == b.call && metadata(a) == metadata(b)
}

fn key(graph: &Graph, id: ValueId) -> Option<Key> {
    let value = &graph[id];
    if value.named_type
        || value
            .operands
            .iter()
            .any(|&operand| graph[operand].named_type && graph[operand].constant().is_some())
    {
        return None;
    }
    let (view, blocks) = match value.op()? {
        Op::Phi if value.flags.is_empty() && !value.annotated => {
            let view = View { op: Op::Phi, operands: value.operands.clone() };
            (view, [graph.entry_blocks(id), &[value.block]].concat())
        }
        _ if !value.pure => return None,
        _ => {
            let reading = match *graph.readings(id).last()? {
                Reading::Swapped if value.operands.first() <= value.operands.get(1) => {
                    Reading::AsWritten
                }
                other => other,
            };
            (graph.view(id, reading)?, Vec::new())
        }
    };
    Some(Key { view, ty: value.ty.clone(), blocks })
}

/// The one value that a phi can take. It is defined before every entry, so it dominates the phi.
pub fn only_entry(analysis: &Analysis, phi: ValueId) -> Option<ValueId> {
    let mut entries = analysis.live_entries(phi);
    let first = entries.next()?;
    let value = &analysis.graph[first];
    // The text of a `blockaddress` cannot be copied, as it changes with the numbers of blocks.
    let movable =
        value.constant().is_none() || analysis.graph.module.text.block_addresses.is_empty();
    (movable && !value.named_type && entries.all(|entry| entry == first)).then_some(first)
}
