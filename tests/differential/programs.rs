//! Random functions with calls: what `tv` proves must behave the same under `lli`, and what LLVM's
//! passes make of them must not be refuted.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use super::program::{DECLARATIONS, Program};
use super::{definitions, optimize, verdicts};
use crate::support::{llvm_tool, repository, run};
use crate::tools::{Tally, effort, seed};

const MUTANTS: usize = 120;
const PROGRAMS_PER_PIPELINE: usize = 10;
const OPTIONS: [&str; 2] = ["--timeout", "0.5"];

const PIPELINES: [&str; 6] = [
    "instcombine<no-verify-fixpoint>",
    "early-cse<memssa>,dse,adce",
    "gvn,memcpyopt,simplifycfg,tailcallelim",
    "loop-mssa(licm),loop-unroll,sink,mem2reg,jump-threading",
    "default<O2>",
    "sroa,loop-mssa(loop-rotate,licm),indvars,gvn",
];

fn module(layout: &str, programs: &[Program]) -> String {
    let functions = programs.iter().enumerate().map(|(number, program)| program.define(number));
    format!("target datalayout = \"{layout}\"{DECLARATIONS}{}\n", functions.collect::<String>())
}

/// A hash of what each function of the module does on many inputs.
fn behaviours(lli: &Path, module: &str) -> Vec<String> {
    let count = definitions(module).len();
    let calls = (0..count).map(|number| format!("call void @try(ptr @f{number})\n"));
    let main = format!("define i32 @main() {{\n{}ret i32 0\n}}", calls.collect::<String>());
    // `lli` refuses a layout that is not the host's own.
    let lines = module.lines().filter(|line| !line.starts_with("target datalayout"));
    let program = format!("{}\ndeclare void @try(ptr)\n{main}", Vec::from_iter(lines).join("\n"));
    let mut command = Command::new(lli);
    command.args(["-O0", "--extra-module"]).arg(repository("tests/differential/harness.ll"));
    let printed = run(&mut command, program).expect_status(0).stdout;
    assert_eq!(printed.lines().count(), count);
    printed.lines().map(String::from).collect()
}

#[test]
fn a_proved_mutant_behaves_as_its_original() {
    let Some((lli, opt)) = llvm_tool("lli").zip(llvm_tool("opt")) else { return };
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("mutants with calls"));
    // A pass hides how alike the two are.
    for passes in ["verify", PIPELINES[0], PIPELINES[2], PIPELINES[5]] {
        let count = MUTANTS * effort() / 4;
        let originals: Vec<Program> = (0..count).map(|_| Program::random(&mut rng)).collect();
        let mutants: Vec<Program> = originals.iter().map(|it| it.mutant(&mut rng)).collect();
        let (source, target) = (module("e", &originals), module("e", &mutants));
        let [old, new] = [&source, &target].map(|module| behaviours(&lli, module));
        let target = optimize(&opt, passes, &target);
        let found = verdicts(&source, &target, &OPTIONS);
        assert_eq!(found.len(), count);
        let pairs = definitions(&source).into_iter().zip(definitions(&target));
        for (index, (source, target)) in pairs.enumerate() {
            match (old[index] == new[index], found[index].as_str()) {
                (false, verdict @ "proved") | (_, verdict @ "error") => {
                    tally.fail(&format!("{source}{target}"), format!("is wrongly {verdict}"))
                }
                (false, verdict) => tally.count(&format!("different and {verdict}")),
                (true, verdict) => tally.count(&format!("alike and {verdict}")),
            }
        }
    }
    tally.finish(&["alike and proved", "different and refuted"]);
}

#[test]
fn what_a_pass_makes_of_a_function_is_not_refuted() {
    let Some(opt) = llvm_tool("opt") else { return };
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("passes"));
    for (passes, layout) in PIPELINES.into_iter().zip(["e", "E"].into_iter().cycle()) {
        let count = PROGRAMS_PER_PIPELINE * effort();
        let programs: Vec<Program> = (0..count).map(|_| Program::random(&mut rng)).collect();
        let source = module(layout, &programs);
        let target = optimize(&opt, passes, &source);
        let found = verdicts(&source, &target, &OPTIONS);
        assert_eq!(found.len(), count);
        let pairs = definitions(&source).into_iter().zip(definitions(&target));
        for ((source, target), verdict) in pairs.zip(found) {
            match verdict.as_str() {
                "refuted" | "error" => tally.fail(
                    &format!("{source}{target}"),
                    format!("is {verdict} after {passes} on `{layout}`"),
                ),
                _ => tally.count(&verdict),
            }
        }
    }
    tally.finish(&["proved"]);
}
