//! Rewrites that only `reassoc`, `arcp`, `contract` or `afn` permit.
//!
//! Such a flag lets the source compute another expression in the place of its own. So where the
//! target has an equivalent one, a copy of the source gets the target's, and the provers compare
//! that copy with the target. They check all else, such as the target's other flags.

// A file uses only those above it.
mod form;

mod side;

mod expression;

mod rewritten;

mod real;

mod rounding;

mod samples;

mod step;

use rustc_hash::FxHashMap;

use super::edit::Editor;
use crate::ir::{Flags, Function, InstId, Instruction, ValueRef};
use crate::semantics::Definition;
use expression::Expression;
use side::{Numbers, Side};
use step::Step;

pub(super) const ASSUMPTION: &str = "where each rewritten instruction has the flag, `reassoc` and \
    `afn` permit what is equal over the real numbers, up to the rounding of constants; `arcp` \
    permits a reciprocal, and `contract` a fused multiply-add; a call with such a flag sets no `errno`; \
    that NaNs and the signs of zeros are kept as the flags demand was only sampled";

/// The most pairs of expressions that are compared.
const MAX_COMPARISONS: usize = 4000;

/// Both functions, with the target's expressions in the source. Absent if none may be put there.
pub(super) fn rewrite(sides: [Definition; 2], undef_inputs: bool) -> Option<[Function; 2]> {
    let mut instructions = sides[0].function.instructions.iter();
    instructions.find(|it| it.flags.intersects(Flags::PERMISSIONS))?;
    let functions = [0, 1].map(|it| side::with_operations(sides[it], sides[0]));
    let mut numbers = Numbers::default();
    let target = Side::new(&functions[1], &mut numbers, |_, _, _| None)?;
    let (wanted, mut steps, mut comparisons) = (target.results(), FxHashMap::default(), 0);
    Side::new(&functions[0], &mut numbers, |source, id, numbers| {
        let root = source.function.instruction(id);
        if !source.is_result(id) || target.has(source.number_of(id)) {
            return None;
        }
        let old = Expression::of(source, &super::edit::result_of(id, &root.ty), numbers)?;
        let mut candidates = wanted.iter().filter(|it| it.ty == root.ty);
        let (step, number) = candidates.find_map(|candidate| {
            comparisons += 1;
            let new = Expression::of(&target, candidate, numbers)
                .filter(|_| comparisons < MAX_COMPARISONS)?;
            Some((Step::between(&old, &new, undef_inputs)?, new.root_number()))
        })?;
        steps.insert(id, step);
        Some(number)
    })?;
    let [source, target] = functions;
    (!steps.is_empty()).then(|| [with_steps(source, &steps), target])
}

/// Each old expression stays, for its other users and for what its attributes promise.
fn with_steps(source: Function, steps: &FxHashMap<InstId, Step>) -> Function {
    let (mut editor, mut replaced) = (Editor::new(source), FxHashMap::default());
    editor.expand(|editor, id| {
        replaced.extend(steps.get(&id).map(|step| (id, step.build(editor, id))))
    });
    let mut function = editor.finish();
    let operands =
        function.instructions.iter_mut().flat_map(|Instruction { operands, .. }| operands);
    for operand in operands {
        // A replacement uses only values that dominate what it replaces, so this ends.
        while let ValueRef::Instruction(id) = operand.value
            && let Some(new) = replaced.get(&id)
        {
            operand.value = new.clone();
        }
    }
    function
}
