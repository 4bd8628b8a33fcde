//! Whether a value can be undef or poison.

use smallvec::{SmallVec, smallvec};

use super::graph::{Kind, ValueId};
use super::query::{Analysis, MAX_BREADTH};
use super::transfer::Facts;
use crate::ir::{
    Attr, AttributeArgument, Attributes, Constant, Flags, Lanes, Metadata, Op, Poison, Type,
};

/// How many values one query may look at.
const MAX_VALUES: usize = 32;
/// How far poison is followed back from each of two values.
const MAX_POISON_DEPTH: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Defect {
    Undef,
    Poison,
}

impl Analysis<'_> {
    /// Every read gives the same value, or it is poison.
    pub fn is_never_undef(&self, id: ValueId) -> bool {
        self.lacks(Defect::Undef, id)
    }

    pub fn is_never_poison(&self, id: ValueId) -> bool {
        self.lacks(Defect::Poison, id)
    }

    pub fn is_well_defined(&self, id: ValueId) -> bool {
        self.is_never_undef(id) && self.is_never_poison(id)
    }

    /// Whether `second` may be poison, in each lane in which `first` may be.
    pub fn implies_poison(&self, first: ValueId, second: ValueId) -> bool {
        self.poison_reaches(first, second, MAX_POISON_DEPTH)
    }

    fn poison_reaches(&self, first: ValueId, second: ValueId, depth: u32) -> bool {
        let value = &self.graph[first];
        let passes_on = |op: &Op| {
            self.is_lane_wise(first)
                && !self.creates_poison(first, op)
                && value.operands.iter().all(|&it| self.poison_reaches(it, second, depth - 1))
        };
        self.is_poisoned_by(second, first, MAX_POISON_DEPTH)
            || self.is_never_poison(first)
            || depth > 0 && value.op().is_some_and(passes_on)
    }

    fn is_poisoned_by(&self, id: ValueId, cause: ValueId, depth: u32) -> bool {
        let value = &self.graph[id];
        let operands = match value.op().filter(|_| depth > 0 && self.is_lane_wise(id)) {
            Some(Op::Select) => &value.operands[..1],
            Some(op) if op.propagates_poison() => &value.operands[..],
            _ => &[],
        };
        id == cause
            || operands.iter().any(|&operand| self.is_poisoned_by(operand, cause, depth - 1))
    }

    /// Whether each lane depends on that lane of each operand alone.
    fn is_lane_wise(&self, id: ValueId) -> bool {
        let (graph, value) = (self.graph, &self.graph[id]);
        let is_alike = |&operand: &ValueId| {
            let ty = &graph[operand].ty;
            graph[operand].bits().is_some()
                || ty.lanes() == value.ty.lanes() && ty.scalar().member(0).is_none()
        };
        value.pure
            && value.op().is_some_and(|op| op.behaviour().lane_wise)
            && value.operands.iter().all(is_alike)
    }

    /// A defect must start somewhere, so a value is free of it if nothing that it is made from
    /// creates it. That holds around loops too.
    fn lacks(&self, defect: Defect, id: ValueId) -> bool {
        let mut seen: SmallVec<[ValueId; MAX_VALUES]> = smallvec![id];
        let mut next = 0;
        while let Some(&id) = seen.get(next) {
            next += 1;
            let value = &self.graph[id];
            let mut sources: SmallVec<[ValueId; 4]> = SmallVec::new();
            let clean = match &value.kind {
                Kind::Constant(constant) => constant_lacks(defect, constant),
                Kind::Parameter(position) => {
                    let attributes = &self.graph.function.attributes.parameters;
                    attributes.get(*position as usize).is_some_and(says_defined)
                }
                Kind::Instruction(Op::Freeze | Op::Alloca { .. }) => true,
                Kind::Instruction(op) if value.pure || *op == Op::Phi => {
                    match self.graph.splat_lane(id) {
                        Some(lane) => sources.push(lane),
                        None if value.operands.len() > MAX_BREADTH => return false,
                        None if *op == Op::Phi => sources.extend(self.live_entries(id)),
                        None => sources.extend_from_slice(&value.operands),
                    }
                    defect == Defect::Undef || !self.creates_poison(id, op)
                }
                Kind::Instruction(_) => self.graph.original(id).is_some_and(|own| {
                    own.metadata.iter().any(|attachment| attachment.kind == Metadata::NoUndef)
                        || self.result_attributes(own).any(says_defined)
                }),
            };
            for source in sources {
                if !seen.contains(&source) {
                    seen.push(source);
                }
            }
            if !clean || seen.len() > MAX_VALUES {
                return false;
            }
        }
        true
    }

    fn creates_poison(&self, id: ValueId, op: &Op) -> bool {
        let (graph, value) = (self.graph, &self.graph[id]);
        let lanes = value.operands.first().and_then(|&first| graph[first].ty.lanes());
        // Only constants count, since a fuller analysis would come back here through `freeze`.
        let last = value.operands.last().and_then(|&last| graph.number_value(last));
        let last = last.and_then(|last| Facts::of(&graph[last].ty, graph[last].constant()?).int());
        value.annotated
            || creates_poison(op, value.flags, &value.ty, lanes, last.and_then(|l| l.value()))
    }
}

/// Whether an operation can give poison though no operand is. `lanes` are those of the first
/// operand, and `last` is the last operand if it is a constant.
pub(super) fn creates_poison(
    op: &Op,
    flags: Flags,
    ty: &Type,
    lanes: Option<Lanes>,
    last: Option<u64>,
) -> bool {
    let below = |limit: u32| last.is_some_and(|last| last < u64::from(limit));
    let is_safe = match op.behaviour().poison {
        Poison::Never => true,
        Poison::ByShiftAmount => matches!(ty.scalar(), Type::Int(width) if below(*width)),
        Poison::ByLaneIndex => {
            matches!(lanes, Some(Lanes::Fixed(count) | Lanes::Scalable(count)) if below(count))
        }
        Poison::ByMask => last.is_some(),
        Poison::OnRequest => below(1),
        Poison::Sometimes => false,
    };
    !is_safe || !flags.is_empty()
}

fn says_defined(attributes: &Attributes) -> bool {
    attributes.get(Attr::NoUndef) == Some(&AttributeArgument::None)
}

fn constant_lacks(defect: Defect, constant: &Constant) -> bool {
    match constant {
        Constant::Bits(_) | Constant::Zero | Constant::Global(_) => true,
        Constant::Undef => defect != Defect::Undef,
        Constant::Poison => defect != Defect::Poison,
        Constant::Splat(lane) => constant_lacks(defect, lane),
        Constant::Aggregate(members) => members.iter().all(|member| constant_lacks(defect, member)),
        Constant::Expression(_) | Constant::Other(_) => false,
    }
}
