//! Other functions that the same checks accept. FileCheck lets a variable match any parameter or
//! block, and an update of the checks keeps the variable's name.

use crate::ir::{BlockId, Function, Instruction, Op, ValueRef};

/// How many exchanges of each kind are tried.
const MAX_EXCHANGES: usize = 6;

pub struct Reading {
    pub function: Function,
    /// What has changed places.
    pub exchanged: String,
}

/// `named` are the target's parameters and blocks that were found by the names of variables.
pub fn readings(source: &Function, target: &Function, named: &[String]) -> Vec<Reading> {
    let is_named = |name: &str| named.iter().any(|it| it == name);
    let parameters = &target.parameters;
    let pairs = (0..parameters.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let pairs = pairs.filter(|&(a, b)| {
        let [a, b] = [a, b].map(|index| &parameters[index]);
        a.ty == b.ty && (is_named(&a.name) || is_named(&b.name))
    });
    let mut readings =
        Vec::from_iter(pairs.take(MAX_EXCHANGES).map(|(a, b)| with_parameters(target, a, b)));

    let mut branches = Vec::from_iter(0..target.instructions.len());
    branches.retain(|&position| {
        let Instruction { op, blocks, .. } = &target.instructions[position];
        let is_open = |&block: &BlockId| is_named(&target.block(block).name);
        *op == Op::Br && blocks.len() == 2 && blocks.iter().all(is_open)
    });
    readings.extend(branches.chunks(1).take(MAX_EXCHANGES).map(|it| with_successors(target, it)));
    // A pass that inverts comparisons does so wherever it can.
    branches.retain(|&position| {
        let new = outline(target, &target.instructions[position]);
        let mut olds = source.instructions.iter().filter(|it| it.op == Op::Br);
        !olds.any(|old| outline(source, old) == new)
    });
    readings.extend((branches.len() > 1).then(|| with_successors(target, &branches)));
    readings
}

/// The operation that gives a branch its condition, and the names of its successors.
fn outline<'a>(function: &'a Function, branch: &Instruction) -> (Option<&'a Op>, Vec<&'a str>) {
    let condition = branch.operands.first().and_then(|operand| match operand.value {
        ValueRef::Instruction(id) => Some(&function.instruction(id).op),
        _ => None,
    });
    (condition, branch.blocks.iter().map(|&it| &*function.block(it).name).collect())
}

fn with_parameters(function: &Function, a: usize, b: usize) -> Reading {
    let mut function = function.clone();
    for operand in function.instructions.iter_mut().flat_map(|it| &mut it.operands) {
        match &mut operand.value {
            ValueRef::Parameter(index) if *index as usize == a => *index = b as u32,
            ValueRef::Parameter(index) if *index as usize == b => *index = a as u32,
            _ => {}
        }
    }
    let [a, b] = [a, b].map(|index| &function.parameters[index].name);
    Reading { exchanged: format!("`%{a}` and `%{b}`"), function }
}

fn with_successors(original: &Function, branches: &[usize]) -> Reading {
    let (mut function, mut pairs) = (original.clone(), Vec::new());
    for &position in branches {
        let blocks = &mut function.instructions[position].blocks;
        let [a, b] = [0, 1].map(|index| &original.block(blocks[index]).name);
        pairs.push(format!("`%{a}` and `%{b}`"));
        blocks.reverse();
    }
    Reading { exchanged: pairs.join(", and "), function }
}
