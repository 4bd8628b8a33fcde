//! A computed goto as a `switch`, where the addresses of blocks go nowhere else.

use crate::ir::{
    Bits, BlockId, Constant, Function, InstId, Instruction, IntOp, IntPredicate, Intrinsic, Op,
    Operand, Type, ValueRef,
};
use crate::verify::function::edit::{Editor, plain};

const NUMBER: Type = Type::Int(32);

fn number(BlockId(number): BlockId, like: &Operand) -> Operand {
    let value = ValueRef::Constant(Constant::Bits(Bits::new(32, number.into())));
    Operand { ty: NUMBER, value, ..like.clone() }
}

/// The block of this function that a constant is the address of.
fn addressed(function: &Function, operand: &Operand) -> Option<BlockId> {
    let ValueRef::Constant(Constant::Other(text)) = &operand.value else { return None };
    let inside = text.strip_prefix("blockaddress")?.trim().strip_prefix('(')?.strip_suffix(')')?;
    let (owner, block) = inside.split_once(',')?;
    let block = block
        .trim()
        .strip_prefix('%')
        .filter(|_| owner.trim().strip_prefix('@') == Some(&function.name))?;
    function.blocks.iter().position(|it| &*it.name == block).map(|it| BlockId(it as u32))
}

/// The operands of an instruction that it jumps to, or may give as its result.
fn passed_on(instruction: &Instruction) -> Option<usize> {
    match instruction.op {
        Op::Select => Some(1),
        Op::Phi => Some(0),
        ref op => op.is_opaque("indirectbr").then_some(0),
    }
}

/// The function with the number of a block in place of its address, in all that leads to an
/// `indirectbr`. It stays as it is if that has any other source or any other use.
pub(super) fn with_numbered_blocks(function: &Function) -> Function {
    let ids = || (0..function.instructions.len() as u32).map(InstId);
    let mut web =
        Vec::from_iter(ids().filter(|&id| function.instruction(id).op.is_opaque("indirectbr")));
    let (mut numbered, mut next) = (function.clone(), 0);
    while let Some(&id) = web.get(next) {
        next += 1;
        let instruction = &mut numbered.instructions[id.0 as usize];
        let Some(first) = passed_on(instruction) else { return function.clone() };
        if instruction.ty != Type::Void {
            instruction.ty = NUMBER;
        }
        for operand in &mut instruction.operands[first..] {
            match (&operand.value, addressed(function, operand)) {
                (_, Some(block)) => *operand = number(block, operand),
                (&ValueRef::Instruction(source), _) => {
                    web.extend(Some(source).filter(|it| !web.contains(it)));
                    operand.ty = NUMBER;
                }
                _ => return function.clone(),
            }
        }
    }
    let outside =
        ids().filter(|id| !web.contains(id)).flat_map(|id| &function.instruction(id).operands);
    let mut uses = outside.map(|it| &it.value);
    if uses.any(|it| matches!(it, ValueRef::Instruction(id) if web.contains(id))) {
        function.clone()
    } else {
        numbered
    }
}

/// A jump to a block that the `indirectbr` does not list is undefined behaviour.
pub(super) fn as_switch(editor: &mut Editor, id: InstId) {
    let Instruction { operands, mut blocks, span, .. } = editor[id].clone();
    let (given, Some(&first)) = (&operands[0], blocks.first()) else { return };
    if given.ty != NUMBER {
        return;
    }
    blocks.sort_unstable();
    blocks.dedup();
    let cases = Vec::from_iter(blocks.iter().map(|&block| number(block, given)));
    let mut step = |op, ty, operands| editor.prepend(plain(op, ty, operands, span));
    let tests = cases.iter().map(|case| {
        step(Op::ICmp(IntPredicate::Eq), Type::BOOL, vec![given.clone(), case.clone()])
    });
    let is_listed = Vec::from_iter(tests)
        .into_iter()
        .reduce(|a, b| step(Op::Int(IntOp::Or), Type::BOOL, vec![a, b]));
    step(Op::Intrinsic(Intrinsic::Assume), Type::Void, Vec::from_iter(is_listed));
    let switch = &mut editor[id];
    (switch.op, switch.blocks) = (Op::Switch, [vec![first], blocks].concat());
    switch.operands.extend(cases);
}
