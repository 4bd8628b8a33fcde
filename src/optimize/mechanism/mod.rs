//! Changes that no pattern of a fixed size can say. Like the analyses, they are trusted, and tests
//! hold them against the semantics.
//!
//! What differs is built anew, since other code may know facts of the instructions as they are.

mod across;
mod bitcasts;
mod bits;
mod dead;
mod lanes;
mod members;
mod phis;
mod shuffles;

pub use dead::{remove_unreachable, remove_unread};
use smallvec::SmallVec;
use strum::Display;

use crate::analysis::{Analysis, FactMemo, Graph, Scopes, ValueId};
use crate::ir::{CastOp, Constant, Flags, Op, Type};

/// How far from the root an operand is followed.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mechanism {
    #[strum(to_string = "every bit is known")]
    KnownBits,
    #[strum(to_string = "demanded bits")]
    DemandedBits,
    #[strum(to_string = "demanded lanes")]
    DemandedLanes,
    #[strum(to_string = "lanes taken from their source")]
    Shuffles,
    #[strum(to_string = "a member taken from its source")]
    Members,
    #[strum(to_string = "bitcasts joined")]
    Bitcasts,
    #[strum(to_string = "an operation moved across lanes")]
    AcrossLanes,
    #[strum(to_string = "an operation moved into a phi")]
    IntoPhi,
    #[strum(to_string = "an operation moved out of a phi")]
    OutOfPhi,
    #[strum(to_string = "a phi with one defined entry")]
    OneEntry,
    #[strum(to_string = "never runs")]
    Unreachable,
    #[strum(to_string = "a stack object that is never read")]
    Unread,
}

/// Makes the code that is to replace one instruction.
pub struct Builder<'a, 'g> {
    graph: &'a mut Graph<'g>,
    scopes: &'a Scopes,
    memo: &'a FactMemo,
    root: ValueId,
    made: Vec<ValueId>,
}

/// Builds what is to replace the root. It may give up halfway, so it runs after a checkpoint.
type Move = fn(&mut Builder) -> Option<ValueId>;

/// A change that is kept only if the code is smaller once the rules have run on it.
#[derive(Clone, Copy)]
pub struct Trial {
    pub mechanism: Mechanism,
    build: Move,
}

/// Replaces an `icmp` whose answer is known, before a rule can make that harder to see. Tells if it did.
pub fn decide(graph: &mut Graph, scopes: &Scopes, memo: &FactMemo, root: ValueId) -> bool {
    let is_comparison = matches!(graph[root].op(), Some(Op::ICmp(_)));
    let mut builder = Builder { graph, scopes, memo, root, made: Vec::new() };
    let answer = is_comparison.then(|| builder.decided_comparison()).flatten();
    answer.inspect(|&answer| graph.replace(root, answer)).is_some()
}

/// Replaces a pure instruction or a `phi`, if a mechanism can. Gives what is new before it, in order.
pub fn apply(
    graph: &mut Graph,
    scopes: &Scopes,
    memo: &FactMemo,
    root: ValueId,
) -> Option<(Mechanism, Vec<ValueId>)> {
    let mut builder = Builder { graph, scopes, memo, root, made: Vec::new() };
    let (mechanism, value) = match builder.graph[root].op()? {
        Op::Phi => (Some(Mechanism::OneEntry).zip(builder.only_defined_entry()))
            .or_else(|| Some(Mechanism::OutOfPhi).zip(builder.operation_out_of_phi()))?,
        Op::ExtractValue(_) | Op::InsertValue(_) => {
            (Mechanism::Members, builder.member_from_source()?)
        }
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => match builder
            .by_demanded_lanes()
        {
            Some(value) => (Mechanism::DemandedLanes, value),
            None => return builder.join_shuffles().then_some((Mechanism::Shuffles, builder.made)),
        },
        Op::Cast(CastOp::Bitcast) => (Mechanism::Bitcasts, builder.bitcast_from_source()?),
        _ => builder.by_bits()?,
    };
    builder.graph.replace(root, value);
    Some((mechanism, builder.made))
}

/// What is worth trying at a pure instruction.
pub fn trials(graph: &Graph, root: ValueId) -> SmallVec<[Trial; 2]> {
    let across = |build| Trial { mechanism: Mechanism::AcrossLanes, build };
    let has_operand = |op: Op| graph[root].operands.iter().any(|&id| graph[id].op() == Some(&op));
    let mut trials = SmallVec::new();
    match graph[root].op() {
        Some(Op::ExtractElement) => trials.push(across(|it| it.extract_before_operation())),
        Some(Op::ShuffleVector) => {
            trials.push(across(|it| it.shuffle_before_operation()));
            trials.push(across(|it| it.shuffle_as_select()));
        }
        _ if has_operand(Op::ShuffleVector) => {
            trials.push(across(|it| it.operation_before_shuffle()))
        }
        _ if has_operand(Op::InsertElement) => {
            trials.push(across(|it| it.operation_before_insert()))
        }
        _ => {}
    }
    if has_operand(Op::Phi) {
        trials.push(Trial { mechanism: Mechanism::IntoPhi, build: |it| it.operation_into_phi() });
    }
    trials
}

impl Trial {
    /// Replaces the root, and gives what is new before it. The caller holds a checkpoint.
    pub fn apply(self, graph: &mut Graph, scopes: &Scopes, root: ValueId) -> Option<Vec<ValueId>> {
        let memo = &FactMemo::default();
        let mut builder = Builder { graph, scopes, memo, root, made: Vec::new() };
        let value = (self.build)(&mut builder)?;
        builder.graph.replace(root, value);
        Some(builder.made)
    }
}

impl Builder<'_, '_> {
    fn analysis(&self) -> Analysis<'_> {
        Analysis { graph: self.graph, scopes: self.scopes, block: self.graph[self.root].block }
    }

    fn add(&mut self, op: Op, flags: Flags, ty: Type, operands: &[ValueId]) -> ValueId {
        let id = self.graph.add(self.root, op, flags, ty, operands);
        self.made.push(id);
        id
    }

    /// A constant of this type with `scalar` in every lane.
    fn uniform(&mut self, ty: &Type, scalar: Constant) -> ValueId {
        let constant = if ty.lanes().is_some() { Constant::Splat(scalar.into()) } else { scalar };
        self.graph.constant(ty, &constant)
    }

    /// Whether a changed copy may take the instruction's place: nothing else sees it, and it runs
    /// just as often as the root.
    fn is_private(&self, id: ValueId) -> bool {
        let value = &self.graph[id];
        id == self.root
            || value.pure && value.users.len() == 1 && value.block == self.graph[self.root].block
    }

    /// A copy of an instruction, with these flags and one other operand.
    fn with_operand(
        &mut self,
        id: ValueId,
        flags: Flags,
        at: usize,
        new: ValueId,
    ) -> Option<ValueId> {
        let value = &self.graph[id];
        let (op, ty, mut operands) =
            (value.op()?.clone(), value.ty.clone(), value.operands.clone());
        operands[at] = new;
        Some(self.add(op, flags, ty, &operands))
    }
}
