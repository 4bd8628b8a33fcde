//! What the meanings of operations on values may ask of an encoding.
//!
//! They get one of these, or only the [`Terms`], and never the machine itself. So they cannot know
//! of memory or calls.

use super::{Denormals, Encoded, Origin, Scalar, Unmodelled, Value};
use crate::ir::{Flags, Lanes, Type};
use crate::term::{Sort, Symbol, Term, Terms, Width};

/// For an operation on scalars.
pub(super) trait Context {
    fn terms(&mut self) -> &mut Terms;
    /// The error for a construct, at the current instruction, that is not modelled.
    fn unsupported(&self, construct: &str) -> Unmodelled;
    /// The current instruction has undefined behaviour if `condition` holds.
    fn undefined_if(&mut self, condition: Term, reason: &'static str);
    /// The current instruction is modelled too loosely to refute with, if `condition` holds.
    fn approximate_if(&mut self, condition: Term, reason: String);
    /// A value that the executing side may pick.
    fn choice(&mut self, origin: Origin, sort: Sort) -> Term;
    /// Says what comes of a choice, where that is not the choice itself.
    fn offer(&mut self, choice: Term, outcome: Term);
    /// The unknown function of this name, which both sides share.
    fn unknown_function(&mut self, name: &str) -> Symbol;
    /// Notes a fact that the verdict rests on, and that the Language Reference does not give.
    fn rely_on(&mut self, fact: &'static str);
    fn denormals(&self) -> Denormals;
    /// Notes the flags, such as `reassoc`, of a float operation that computes `number`.
    fn note_permissions(&mut self, flags: Flags, number: Term, is_arithmetic: bool);
    /// When a result with these flags counts as poison, to show what depends on a permission.
    fn is_traced(&mut self, flags: Flags) -> Term;
}

pub(super) type LaneByIndex<'a> = &'a dyn Fn(&mut dyn LaneContext, Term) -> Encoded<Scalar>;

/// For an operation that moves data between lanes or members. `lanes.rs` says how those are held.
pub(super) trait LaneContext: Context {
    fn is_big_endian(&self) -> bool;
    /// The width of the term that holds a scalar of this type.
    fn scalar_width(&self, ty: &Type) -> Encoded<Width>;
    /// How many scalars a value of this type is held as.
    fn scalar_count(&self, ty: &Type) -> Encoded<usize>;
    /// Fails unless every lane of `ty` is held.
    fn require_all_lanes(&self, ty: &Type) -> Encoded<()>;
    /// The number of lanes as an `i64`.
    fn lane_count(&mut self, lanes: Lanes) -> Term;
    /// The index of each lane that is held, as an `i64`.
    fn lane_indices(&mut self, lanes: Lanes) -> Vec<Term>;
    /// A lane of a vector that has been read. It means nothing if the `i64` is past the end.
    fn lane_at(&mut self, vector: &Value, index: Term) -> Encoded<Scalar>;
    /// The lanes of a vector of type `ty` that are held, each from its index.
    fn each_index(&mut self, ty: &Type, lane: LaneByIndex) -> Encoded<Vec<Scalar>>;
    fn vscale(&mut self) -> Term;
    fn poison(&mut self, ty: &Type) -> Encoded<Vec<Scalar>>;
    /// A value of type `ty` made of the scalars of `from` at these positions. Absent ones are poison.
    fn copy_scalars(
        &mut self,
        ty: &Type,
        from: &Value,
        positions: &[Option<usize>],
    ) -> Encoded<Value>;
}
