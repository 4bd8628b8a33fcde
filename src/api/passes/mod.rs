//! LLVM's passes as a source of pairs.
//!
//! `opt.rs` runs a pipeline. `steps.rs` follows its dump and makes a pair of each change, for which
//! `history.rs` keeps the module and `fragment.rs` reads a function that was printed alone.
//! `step.rs` holds each verdict against what the dump leaves out and what the pass promises
//! (`promise.rs`). `alone.rs` finds how to run one pass of a pipeline by itself.

mod alone;
mod fragment;
mod history;
mod opt;
pub(super) mod promise;
mod step;
mod steps;

pub use opt::Pipeline;
pub(super) use step::Step;
pub(super) use steps::Steps;

use crate::ir::{Function, Instruction};

/// Whether two functions differ at most in their names and in where they stand in a text.
pub(super) fn is_same(a: &Function, b: &Function) -> bool {
    let same_instruction = |(a, b): (&Instruction, &Instruction)| {
        let operands = |it: &Instruction| {
            it.operands.iter().map(|it| (it.ty.clone(), it.value.clone())).collect::<Vec<_>>()
        };
        let metadata = |it: &Instruction| {
            it.metadata.iter().map(|it| (it.name.clone(), it.fingerprint)).collect::<Vec<_>>()
        };
        (&a.op, a.flags, &a.ty, &a.blocks, &a.call, a.fingerprint)
            == (&b.op, b.flags, &b.ty, &b.blocks, &b.call, b.fingerprint)
            && operands(a) == operands(b)
            && metadata(a) == metadata(b)
    };
    (&a.attributes, &a.result, a.instructions.len())
        == (&b.attributes, &b.result, b.instructions.len())
        && a.parameters.iter().map(|it| &it.ty).eq(b.parameters.iter().map(|it| &it.ty))
        && a.instructions.iter().zip(&b.instructions).all(same_instruction)
}
