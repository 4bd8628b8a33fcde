//! Changes a copy of a function for a prover. The copy is never printed, so each instruction keeps the
//! span of the one that it stands for.

use std::ops::{Index, IndexMut};

use crate::ir::{Flags, Function, InstId, Instruction, Op, Operand, Span, Type, ValueRef};

pub(super) fn plain(op: Op, ty: Type, operands: Vec<Operand>, span: Span) -> Instruction {
    Instruction {
        name: None,
        op,
        flags: Flags::empty(),
        ty,
        operands,
        blocks: Vec::new(),
        call: None,
        metadata: Vec::new(),
        fingerprint: 0,
        span,
    }
}

pub(super) fn result_of(id: InstId, ty: &Type) -> Operand {
    let (value, span) = (ValueRef::Instruction(id), Span::default());
    Operand { ty: ty.clone(), value, span, type_span: span }
}

/// Adds an instruction that stands in no block yet.
pub(super) fn add(function: &mut Function, instruction: Instruction) -> InstId {
    function.instructions.push(instruction);
    InstId(function.instructions.len() as u32 - 1)
}

/// Puts several instructions in the place of one.
pub(super) struct Editor {
    function: Function,
    /// The block so far.
    before: Vec<InstId>,
    current: Option<InstId>,
}

impl Editor {
    pub fn new(function: Function) -> Editor {
        Editor { function, before: Vec::new(), current: None }
    }

    /// Makes each instruction the current one in turn.
    pub fn expand(&mut self, mut change: impl FnMut(&mut Editor, InstId)) {
        for block in 0..self.function.blocks.len() {
            for id in std::mem::take(&mut self.function.blocks[block].instructions) {
                self.current = Some(id);
                change(self, id);
                self.before.extend(self.current);
            }
            self.function.blocks[block].instructions = std::mem::take(&mut self.before);
        }
    }

    pub fn prepend(&mut self, instruction: Instruction) -> Operand {
        let id = add(&mut self.function, instruction);
        self.before.push(id);
        result_of(id, &self[id].ty)
    }

    /// Leaves out the current instruction.
    pub fn remove(&mut self) {
        self.current = None;
    }

    pub fn finish(self) -> Function {
        self.function
    }
}

impl Index<InstId> for Editor {
    type Output = Instruction;

    fn index(&self, id: InstId) -> &Instruction {
        self.function.instruction(id)
    }
}

impl IndexMut<InstId> for Editor {
    fn index_mut(&mut self, id: InstId) -> &mut Instruction {
        &mut self.function.instructions[id.0 as usize]
    }
}
