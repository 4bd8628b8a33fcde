//! Puts a callee's body in the place of a call. Where there is a choice it does as LLVM's inliner
//! does, so that the two sides look alike.

use super::NoUndef;
use super::callee::SCOPED;
use crate::ir::{
    Attr, Attribute, AttributeArgument, Bits, Block, BlockId, Bundle, CallSite, Constant, Function,
    Holder, InstId, Instruction, Intrinsic, Op, Operand, Span, Type, ValueRef,
};
use crate::verify::function::edit::{add, plain, result_of};

fn jump(to: BlockId, span: Span) -> Instruction {
    Instruction { blocks: vec![to], ..plain(Op::Br, Type::Void, Vec::new(), span) }
}

fn intrinsic(
    intrinsic: Intrinsic,
    operands: Vec<Operand>,
    bundles: Vec<Bundle>,
    span: Span,
) -> Instruction {
    let call = Some(Box::new(CallSite { bundles, ..CallSite::default() }));
    Instruction { call, ..plain(Op::Intrinsic(intrinsic), Type::Void, operands, span) }
}

fn assume_defined(operand: &Operand, span: Span) -> Instruction {
    let value = ValueRef::Constant(Constant::Bits(Bits::from_bool(true)));
    let operands = vec![Operand { ty: Type::BOOL, value, ..operand.clone() }, operand.clone()];
    intrinsic(
        Intrinsic::Assume,
        operands,
        vec![Bundle { tag: "noundef".into(), operands: 1..2 }],
        span,
    )
}

/// The `alloca`s whose lives are not marked. Each call must find them fresh.
fn unmarked_slots(callee: &Function) -> impl Iterator<Item = InstId> {
    callee.blocks[0].instructions.iter().copied().filter(|&id| {
        let starts = callee
            .instructions
            .iter()
            .filter(|it| it.op == Op::Intrinsic(Intrinsic::LifetimeStart));
        matches!(callee.instruction(id).op, Op::Alloca { .. })
            && !starts.flat_map(|it| &it.operands).any(|it| it.value == ValueRef::Instruction(id))
    })
}

/// Appends the callee's instructions and blocks, with the arguments in place of its parameters.
fn copy_body(caller: &mut Function, call: &Instruction, callee: &Function) {
    let (first_id, first_block) = (caller.instructions.len() as u32, caller.blocks.len() as u32);
    let site = call.call.as_ref().map(|it| &it.attributes.function);
    let is_tail = site.is_some_and(|it| it.has(Attr::Tail));
    let never_unwinds =
        site.into_iter().chain([&callee.attributes.function]).any(|it| it.has(Attr::NoUnwind));
    for mut copy in callee.instructions.iter().cloned() {
        for operand in &mut copy.operands {
            match &mut operand.value {
                ValueRef::Instruction(id) => id.0 += first_id,
                ValueRef::Parameter(index) => {
                    operand.value = call.operands[*index as usize].value.clone()
                }
                ValueRef::Constant(_) => {}
            }
        }
        copy.blocks.iter_mut().for_each(|block| block.0 += first_block);
        copy.metadata.retain(|it| !SCOPED.contains(&it.kind));
        if let Some(attributes) = copy.call.as_mut().map(|it| &mut it.attributes.function) {
            // `tail` would now speak of the caller's stack too.
            attributes.0.retain(|it| is_tail || it.kind != Attr::Tail);
            if never_unwinds && copy.blocks.is_empty() && !attributes.has(Attr::NoUnwind) {
                attributes.0.push(Attribute::new(Attr::NoUnwind, AttributeArgument::None));
            }
        }
        caller.instructions.push(copy);
    }
    caller.blocks.extend(callee.blocks.iter().map(|block| Block {
        name: format!("{}.{}", callee.name, block.name).into(),
        instructions: block.instructions.iter().map(|id| InstId(id.0 + first_id)).collect(),
    }));
}

/// Ends the block of a call there. Gives that block, and a new one with the call and what follows it.
fn split(caller: &mut Function, id: InstId) -> Option<[BlockId; 2]> {
    let mut blocks = caller.blocks.iter().zip((0..).map(BlockId));
    let (before, index) = blocks
        .find_map(|(block, at)| Some((at, block.instructions.iter().position(|&it| it == id)?)))?;
    let after = BlockId(caller.blocks.len() as u32);
    for successor in caller.successors(before).to_vec() {
        for id in caller.block(successor).instructions.clone() {
            let phi = &mut caller.instructions[id.0 as usize];
            if phi.op == Op::Phi {
                phi.blocks.iter_mut().filter(|it| **it == before).for_each(|it| *it = after);
            }
        }
    }
    let block = &mut caller.blocks[before.0 as usize];
    let rest =
        Block { name: block.name.clone(), instructions: block.instructions.split_off(index) };
    caller.blocks.push(rest);
    Some([before, after])
}

pub(super) fn inline(caller: &mut Function, id: InstId, callee: &Function, noundef: NoUndef) {
    let Some([before, after]) = split(caller, id) else { return };
    let call = caller.instruction(id).clone();
    let (first_id, entry) = (caller.instructions.len() as u32, BlockId(caller.blocks.len() as u32));
    copy_body(caller, &call, callee);
    let push = |caller: &mut Function, block: BlockId, instruction| {
        let id = add(caller, instruction);
        caller.blocks[block.0 as usize].instructions.push(id);
    };
    let must_be_defined = |holder| {
        let mut lists = call.call.iter().map(|it| &it.attributes).chain([&callee.attributes]);
        noundef == NoUndef::Assumed && lists.any(|it| it.of(holder).has(Attr::NoUndef))
    };
    let markers = |marker| {
        let slots = unmarked_slots(callee)
            .map(|it| result_of(InstId(it.0 + first_id), &callee.instruction(it).ty));
        Vec::from_iter(slots.map(|slot| intrinsic(marker, vec![slot], Vec::new(), call.span)))
    };

    let arguments =
        call.operands.iter().enumerate().filter(|it| must_be_defined(Holder::Parameter(it.0)));
    let checks = arguments.map(|(_, argument)| assume_defined(argument, call.span));
    for instruction in
        checks.chain(markers(Intrinsic::LifetimeStart)).chain([jump(entry, call.span)])
    {
        push(caller, before, instruction);
    }

    let mut result = Instruction {
        name: call.name.clone(),
        ..plain(Op::Phi, call.ty.clone(), Vec::new(), call.span)
    };
    for block in (entry.0..caller.blocks.len() as u32).map(BlockId) {
        let Function { blocks, instructions, .. } = caller;
        let last = blocks[block.0 as usize]
            .instructions
            .pop_if(|it| instructions[it.0 as usize].op == Op::Ret);
        let Some(last) = last else { continue };
        let Instruction { operands, span, .. } = caller.instruction(last).clone();
        let checks = operands
            .iter()
            .filter(|_| must_be_defined(Holder::Result))
            .map(|it| assume_defined(it, span));
        for instruction in checks.chain(markers(Intrinsic::LifetimeEnd)) {
            push(caller, block, instruction);
        }
        caller.instructions[last.0 as usize] = jump(after, span);
        caller.blocks[block.0 as usize].instructions.push(last);
        result.blocks.extend(operands.iter().map(|_| block));
        result.operands.extend(operands);
    }
    caller.instructions[id.0 as usize] = result;
    if call.ty == Type::Void {
        caller.blocks[after.0 as usize].instructions.remove(0);
    }
    if let Some(&normal) = call.blocks.first() {
        push(caller, after, jump(normal, call.span));
    }

    let Function { blocks, instructions, .. } = caller;
    let is_slot = |id: &mut InstId| matches!(instructions[id.0 as usize].op, Op::Alloca { .. });
    let slots = Vec::from_iter(blocks[entry.0 as usize].instructions.extract_if(.., is_slot));
    blocks[0].instructions.splice(..0, slots);
}
