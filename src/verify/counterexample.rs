//! A counterexample, as a person reads it.

use std::collections::BTreeSet;

use super::DifferingPart;
use crate::ir::{Bits, FloatKind, Span, Type};
use crate::semantics::Need;

/// How the target fails to refine the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Mismatch {
    /// The target has undefined behaviour and the source has none.
    UndefinedBehaviour,
    /// The target is poison and the source is not.
    Poison,
    Value,
    /// The target's result may differ from read to read in a way that the source's cannot.
    Undef,
    Memory,
    /// The calls differ, or only one side returns.
    Effects,
}

/// A value that was computed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Concrete {
    Poison,
    /// Wholly undef.
    Undef,
    /// Partly undef: each read gives one of these.
    OneOf(Vec<Concrete>),
    Int(Bits),
    Float(FloatKind, Bits),
    Pointer {
        block: u64,
        offset: Bits,
    },
    /// Vector lanes, or the members of an array or struct.
    Members(Vec<Concrete>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedValue {
    pub ty: Type,
    pub value: Concrete,
}

impl Concrete {
    /// Whether this or one of its members passes the test.
    pub fn contains(&self, test: &impl Fn(&Concrete) -> bool) -> bool {
        match self {
            Concrete::Members(parts) => parts.iter().any(|it| it.contains(test)),
            other => test(other),
        }
    }

    /// Whether two reads of it may differ.
    pub fn is_undef(&self) -> bool {
        self.contains(&|it| matches!(it, Concrete::Undef | Concrete::OneOf(_)))
    }
}

/// What one read of an operand gave, where undef has a say in that.
#[derive(Clone, Debug)]
pub struct Read {
    /// With its `%`, or `undef` for a constant.
    pub operand: String,
    pub value: TypedValue,
    /// For a computed operand, what each undef behind it gave this time.
    pub given: Vec<(String, TypedValue)>,
}

/// One instruction as it ran.
#[derive(Clone, Debug)]
pub struct Step {
    /// The instruction in the file of its side.
    pub span: Span,
    /// The label of its block, in a function with several.
    pub block: Option<String>,
    /// Absent for `void`, and where undefined behaviour began.
    pub value: Option<TypedValue>,
    /// What is undefined here. No step follows such a step.
    pub undefined_behaviour: Option<String>,
    /// In the order of the operands.
    pub reads: Vec<Read>,
    /// Neither the difference nor the path to it depends on this step.
    pub plays_no_part: bool,
}

/// One clause of a precondition.
#[derive(Clone, Debug)]
pub struct Clause {
    pub span: Span,
    pub holds: bool,
    /// The values of the expressions that it compares or tests.
    pub parts: Vec<(Span, TypedValue)>,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub kind: Mismatch,
    /// Everything else that was free, by name: type variables, lane counts, `vscale`, `index width`.
    pub setting: Vec<(String, String)>,
    /// Inputs with their `%`, and symbolic constants.
    pub inputs: Vec<(String, TypedValue)>,
    pub precondition: Vec<Clause>,
    pub source: Vec<Step>,
    pub target: Vec<Step>,
    /// The results, where a side has one.
    pub source_result: Option<TypedValue>,
    pub target_result: Option<TypedValue>,
    /// One line for each fact about memory that matters.
    pub memory: Vec<String>,
    /// One sentence on what differs.
    pub explanation: String,
    /// Where that is a part of a larger value.
    pub part: Option<DifferingPart>,
    /// The rewrite is right once these are waived. Empty if it is wrong whichever are, and absent if
    /// that is not known.
    pub needs: Option<BTreeSet<Need>>,
}

impl Counterexample {
    /// One sentence on what differs. `source_chooses` says that the source has other results too.
    pub(super) fn explain(
        &self,
        source_chooses: bool,
        target_reads: Option<[TypedValue; 2]>,
    ) -> String {
        if let (Mismatch::Undef, Some([first, second])) = (self.kind, target_reads) {
            return format!(
                "The target can give {first} at one read and {second} at the next, and the source cannot."
            );
        }
        let undefined = self.target.last().and_then(|step| step.undefined_behaviour.as_deref());
        match (self.kind, &self.source_result, &self.target_result) {
            (Mismatch::UndefinedBehaviour, ..) => {
                let cause = undefined.map(|cause| format!(" ({cause})")).unwrap_or_default();
                format!("The target has undefined behaviour{cause}, and the source has none.")
            }
            (Mismatch::Value, Some(source), Some(target)) if source_chooses => format!(
                "The target can give {target}, and no choice lets the source do so; it gives, for one, {source}."
            ),
            (Mismatch::Value | Mismatch::Poison, Some(source), Some(target)) => {
                format!("The source gives {source}, but the target gives {target}.")
            }
            (Mismatch::Value | Mismatch::Undef, ..) => {
                "The target gives another value than the source.".into()
            }
            (Mismatch::Poison, ..) => "The target is poison where the source is not.".into(),

            (Mismatch::Memory, ..) => {
                "The target leaves other contents in memory than the source.".into()
            }
            (Mismatch::Effects, ..) => "The target does not have the effects of the source.".into(),
        }
    }
}
