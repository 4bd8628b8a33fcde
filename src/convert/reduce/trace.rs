//! What a counterexample shows of one function.

use std::collections::HashMap;

use crate::ir::{BlockId, Constant, Function, InstId, Op, ValueRef};
use crate::verify::{Concrete, Counterexample, Step, TypedValue};

pub struct Trace<'a> {
    pub(super) function: &'a Function,
    /// The last value of each parameter and instruction.
    values: HashMap<ValueRef, &'a TypedValue>,
    /// Where each branch last went.
    exits: HashMap<InstId, BlockId>,
}

/// Absent for what has no constant, as a pointer into a block has none.
pub fn constant_of(value: &Concrete) -> Option<Constant> {
    Some(match value {
        Concrete::Poison => Constant::Poison,
        Concrete::Undef => Constant::Undef,
        Concrete::Int(bits) | Concrete::Float(_, bits) => Constant::Bits(bits.clone()),
        Concrete::Members(all) => {
            Constant::Aggregate(all.iter().map(constant_of).collect::<Option<_>>()?)
        }
        Concrete::OneOf(_) | Concrete::Pointer { .. } => return None,
    })
}

impl<'a> Trace<'a> {
    /// `steps` are those of the function's side in `example`.
    pub fn new(
        function: &'a Function,
        example: &'a Counterexample,
        steps: &'a [Step],
    ) -> Trace<'a> {
        let mut places = HashMap::new();
        for (index, block) in function.blocks.iter().enumerate() {
            let place = |&id| (function.instruction(id).span, (id, BlockId(index as u32)));
            places.extend(block.instructions.iter().map(place));
        }
        let inputs = example.inputs.iter().take(function.parameters.len()).zip(0..);
        let values = inputs.map(|((_, value), at)| (ValueRef::Parameter(at), value)).collect();
        let mut trace = Trace { function, values, exits: HashMap::new() };
        let mut last = None;
        for step in steps {
            let Some(&(id, block)) = places.get(&step.span) else { continue };
            if let Some(branch) = last.replace(id).filter(|&it| is_branch(function, it)) {
                trace.exits.insert(branch, block);
            }
            trace.values.extend(step.value.as_ref().map(|it| (ValueRef::Instruction(id), it)));
        }
        trace
    }

    pub(super) fn value(&self, value: &ValueRef) -> Option<&'a TypedValue> {
        self.values.get(value).copied()
    }

    pub(super) fn exit(&self, branch: InstId) -> Option<BlockId> {
        let exit = self.exits.get(&branch).copied();
        exit.filter(|block| self.function.instruction(branch).blocks.contains(block))
    }
}

/// Whether it ends a block and chooses among several others.
pub(super) fn is_branch(function: &Function, id: InstId) -> bool {
    let instruction = function.instruction(id);
    instruction.blocks.len() > 1 && instruction.op != Op::Phi
}
