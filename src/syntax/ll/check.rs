//! The rules that concern a whole function: returns, phis, and definitions before uses.

use crate::ir::{BlockId, Callee, Diagnostic, Dominators, Effect, Function, Op, Type, ValueRef};
use crate::syntax::cursor::Parsed;

pub fn is_terminator(op: &Op) -> bool {
    const OPAQUE: [&str; 7] =
        ["invoke", "callbr", "resume", "indirectbr", "catchswitch", "catchret", "cleanupret"];
    match op {
        Op::Opaque(opcode) => OPAQUE.contains(&&**opcode),
        _ => op.effect() == Effect::Control && *op != Op::Phi,
    }
}

pub fn is_debug_call(op: &Op) -> bool {
    matches!(op, Op::Call(Callee::Named(name)) if name.starts_with("llvm.dbg."))
}

pub fn function(function: &Function) -> Parsed<()> {
    control_flow(function)?;
    dominance(function)
}

fn blocks(function: &Function) -> impl Iterator<Item = BlockId> + use<> {
    (0..function.blocks.len() as u32).map(BlockId)
}

fn control_flow(function: &Function) -> Parsed<()> {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for block in blocks(function) {
        for successor in function.successors(block) {
            predecessors[successor.0 as usize].push(block);
        }
    }
    for (block, predecessors) in function.blocks.iter().zip(&predecessors) {
        let mut in_phis = true;
        for instruction in block.instructions.iter().map(|&id| function.instruction(id)) {
            let error = |message: &str| Err(Diagnostic::new(instruction.span, message));
            match instruction.op {
                Op::Phi if !in_phis => return error("a `phi` must be at the start of its block"),
                Op::Phi => {
                    let values = instruction.operands.iter().map(|operand| &operand.value);
                    let mut entries: Vec<_> = instruction.blocks.iter().zip(values).collect();
                    entries.sort_by_key(|entry| entry.0);
                    if !entries.iter().map(|entry| entry.0).eq(predecessors) {
                        return error("a `phi` needs one entry for each edge into its block");
                    }
                    if entries.windows(2).any(|two| two[0].0 == two[1].0 && two[0].1 != two[1].1) {
                        return error("this `phi` has two values for one block");
                    }
                    continue;
                }
                Op::Ret => {
                    let returned = instruction.operands.first().map_or(&Type::Void, |o| &o.ty);
                    if *returned != function.result {
                        return error(&format!("this function returns `{}`", function.result));
                    }
                }
                _ if instruction.blocks.contains(&BlockId(0)) => {
                    return error("nothing may branch to the entry block");
                }
                _ => {}
            }
            in_phis = false;
        }
    }
    Ok(())
}

/// Unreachable code may use any value, even its own.
fn dominance(function: &Function) -> Parsed<()> {
    let dominators = Dominators::new(function);
    let homes: Vec<BlockId> = blocks(function)
        .flat_map(|block| function.block(block).instructions.iter().map(move |_| block))
        .collect();
    for (position, (user, &home)) in function.instructions.iter().zip(&homes).enumerate() {
        for (index, operand) in user.operands.iter().enumerate() {
            let ValueRef::Instruction(id) = operand.value else { continue };
            let phi = user.op == Op::Phi;
            let (defined, used) =
                (homes[id.0 as usize], if phi { user.blocks[index] } else { home });
            let in_order = phi || defined != used || (id.0 as usize) < position;
            if dominators.is_reachable(used) && !(in_order && dominators.dominates(defined, used)) {
                let message = "this value is not defined on every path to here";
                return Err(Diagnostic::new(operand.span, message));
            }
        }
    }
    Ok(())
}
