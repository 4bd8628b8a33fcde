//! `tv` against what LLVM's passes, its folder and the processor do.

mod byte_order;
mod program;
mod programs;
mod x86;

use std::path::Path;
use std::process::Command;

use crate::support::{Scratch, run};

/// The verdict on each function of two modules, in the order of the first.
fn verdicts(source: &str, target: &str, options: &[&str]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("source.ll", source);
    scratch.write("target.ll", target);
    let arguments = ["tv", "source.ll", "target.ll", "--format", "json"];
    scratch.alive(&[&arguments, options].concat()).column("verdict")
}

fn optimize(opt: &Path, passes: &str, module: &str) -> String {
    run(Command::new(opt).args(["-S", "-passes", passes]), module).expect_status(0).stdout
}

/// The text of each function of a module that has a body.
fn definitions(module: &str) -> Vec<&str> {
    let starts = module.match_indices("\ndefine ").map(|(start, _)| &module[start..]);
    starts.map(|rest| &rest[..rest.find("\n}").unwrap() + 2]).collect()
}
