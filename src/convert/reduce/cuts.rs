//! Ways to make one function smaller. They need not keep its meaning: the pass runs on it afresh.

use super::trace::is_branch;
use super::{Change, Trace};
use crate::ir::{Effect, Function, InstId, Op, Type, ValueRef};
use crate::verify::Concrete;

/// One attempt: the changes to the source and to the target.
#[derive(Clone, Default)]
pub struct Cut {
    pub changes: [Vec<Change>; 2],
    /// For each parameter that it adds, the value that the counterexample had there.
    pub values: Vec<Option<Concrete>>,
    /// It may be made only if these other changes give a pair that is proved.
    pub premise: Option<[Change; 2]>,
}

/// A kind of cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Always go the way that the counterexample went.
    Path,
    /// Return an earlier value, which drops all that follows it.
    Ending,
    /// Take a value as a parameter, which drops all that led to it; or leave an effect out.
    Instructions,
    /// Always go one other way.
    Branches,
    /// Use an operand in place of a result.
    Operands,
    Parameters,
    /// Drop attributes and metadata.
    Annotations,
    /// Cut at two values that do not look alike, once a proof shows that they play the same part.
    Guesses,
}

impl Stage {
    /// Those that can drop much at once.
    pub const COARSE: [Stage; 4] =
        [Stage::Path, Stage::Ending, Stage::Instructions, Stage::Parameters];
    pub const FINE: [Stage; 4] =
        [Stage::Annotations, Stage::Branches, Stage::Operands, Stage::Guesses];

    /// Whether several of its cuts can be made at once.
    pub fn combines(self) -> bool {
        !matches!(self, Stage::Ending | Stage::Branches | Stage::Operands | Stage::Guesses)
    }
}

impl Cut {
    pub(super) fn of(changes: [Vec<Change>; 2]) -> Cut {
        Cut { changes, ..Cut::default() }
    }

    /// Cuts of a stage that combines, or a single one.
    pub fn all(cuts: &[Cut]) -> Cut {
        let changes = |side: usize| cuts.iter().flat_map(|cut| cut.changes[side].clone()).collect();
        let values = cuts.iter().flat_map(|cut| cut.values.clone()).collect();
        Cut {
            changes: [changes(0), changes(1)],
            values,
            premise: cuts.iter().find_map(|cut| cut.premise.clone()),
        }
    }
}

pub(super) fn ids(function: &Function) -> impl DoubleEndedIterator<Item = InstId> + use<> {
    (0..function.instructions.len() as u32).map(InstId)
}

/// Whether it has a value that a function can take or return.
pub(super) fn has_plain_value(function: &Function, id: InstId) -> bool {
    let instruction = function.instruction(id);
    let is_terminator = !instruction.blocks.is_empty() && instruction.op != Op::Phi;
    !is_terminator && !matches!(instruction.ty, Type::Void | Type::Other(_))
}

/// Whether it only has an effect, and does not end its block.
pub(super) fn is_statement(function: &Function, id: InstId) -> bool {
    let instruction = function.instruction(id);
    let ends_block = || function.blocks.iter().any(|it| it.instructions.last() == Some(&id));
    instruction.ty == Type::Void
        && instruction.op.effect() != Effect::Control
        && !(matches!(instruction.op, Op::Opaque(_)) && ends_block())
}

pub(super) fn is_unused(function: &Function, parameter: u32) -> bool {
    let mut operands = function.instructions.iter().flat_map(|it| &it.operands);
    operands.all(|operand| operand.value != ValueRef::Parameter(parameter))
}

pub fn cuts_of_function(trace: &Trace, stage: Stage) -> Vec<Cut> {
    let function = trace.function;
    let values = || ids(function).filter(|&id| has_plain_value(function, id));
    let parameters = 0..function.parameters.len() as u32;
    let changes: Vec<Change> = match stage {
        Stage::Path => {
            ids(function).filter_map(|id| Some(Change::Jump(id, trace.exit(id)?))).collect()
        }
        Stage::Ending => values().map(Change::Return).collect(),
        Stage::Instructions => {
            let change = |id| match has_plain_value(function, id) {
                true => Some(Change::Parameter(vec![id])),
                false => is_statement(function, id).then_some(Change::Remove(id)),
            };
            ids(function).filter_map(change).collect()
        }
        Stage::Branches => {
            let jumps =
                |id| function.instruction(id).blocks.iter().map(move |&to| Change::Jump(id, to));
            ids(function).filter(|&id| is_branch(function, id)).flat_map(jumps).collect()
        }
        Stage::Operands => {
            let forwards = |id| {
                let instruction = function.instruction(id);
                let operands = instruction.operands.iter().filter(|it| it.ty == instruction.ty);
                operands.map(move |operand| Change::Forward(id, operand.clone()))
            };
            values().flat_map(forwards).collect()
        }
        Stage::Parameters => {
            parameters.filter(|&at| is_unused(function, at)).map(Change::DropParameter).collect()
        }
        Stage::Guesses => Vec::new(),
        Stage::Annotations => {
            let annotated = ids(function).filter(|&id| function.instruction(id).is_annotated());
            let has_attributes =
                |&at: &u32| !function.attributes.parameter(at as usize).0.is_empty();
            let parameters = parameters.filter(has_attributes).map(Change::BareParameter);
            [Change::BareHeader]
                .into_iter()
                .chain(parameters)
                .chain(annotated.map(Change::Bare))
                .collect()
        }
    };
    let cut = |change| Cut::of([vec![change], Vec::new()]);
    changes.into_iter().map(cut).collect()
}
