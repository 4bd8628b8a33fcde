//! Tells the steps of a counterexample that play no part in it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Effect, Function, Instruction, Op, Span, ValueRef};
use crate::verify::{Counterexample, Mismatch, Step};

pub(super) fn mark_idle_steps([source, target]: [&Function; 2], found: &mut Counterexample) {
    let effects_differ = matches!(found.kind, Mismatch::Memory | Mismatch::Effects);
    mark(source, &mut found.source, effects_differ);
    mark(target, &mut found.target, effects_differ);
}

/// Walks backward from the end. An instruction that counts once also counts in every earlier
/// iteration, and whatever looks at memory depends on all that changed it before.
fn mark(function: &Function, steps: &mut [Step], effects_differ: bool) {
    let mut written: FxHashMap<Span, Vec<&Instruction>> = FxHashMap::default();
    for instruction in &function.instructions {
        written.entry(instruction.span).or_default().push(instruction);
    }
    let (mut used, mut memory_counts) = (FxHashSet::default(), effects_differ);
    for index in (0..steps.len()).rev() {
        let (earlier, step) = (&steps[..index], &steps[index]);
        // Undefined behaviour may be that of an attribute, which any step could have led to.
        let Some(parts) = written.get(&step.span) else { return };
        let counts_by_itself = |it: &&Instruction| match it.op.effect() {
            Effect::None => false,
            // A volatile load is an event.
            Effect::Access { writes: None, .. } => effects_differ,
            Effect::Control => it.op == Op::Ret || it.op != Op::Phi && !it.operands.is_empty(),
            Effect::Assumption => true,
            Effect::Access { .. } | Effect::Lifetime | Effect::Anything => {
                memory_counts || !it.blocks.is_empty()
            }
        };
        let counts = index + 1 == steps.len()
            || used.contains(&step.span)
            || parts.iter().any(counts_by_itself);
        for part in parts.iter().filter(|_| counts) {
            memory_counts |= part.op.touches_memory();
            for position in operands_in_use(function, part, earlier, &written) {
                if let ValueRef::Instruction(id) = part.operands[position].value {
                    used.insert(function.instruction(id).span);
                }
            }
        }
        steps[index].plays_no_part = !counts;
    }
}

/// All the operands, but of a phi only that of the block which ran before.
fn operands_in_use(
    function: &Function,
    instruction: &Instruction,
    earlier: &[Step],
    written: &FxHashMap<Span, Vec<&Instruction>>,
) -> Vec<usize> {
    let all = 0..instruction.operands.len();
    if instruction.op != Op::Phi {
        return all.collect();
    }
    let is_phi = |step: &&Step| written.get(&step.span).is_some_and(|it| it[0].op == Op::Phi);
    let from = earlier.iter().rfind(|it| !is_phi(it)).and_then(|jump| jump.block.as_deref());
    let is_taken = |&at: &usize| Some(&*function.block(instruction.blocks[at]).name) == from;
    let taken: Vec<usize> = all.clone().filter(is_taken).collect();
    if taken.is_empty() { all.collect() } else { taken }
}
