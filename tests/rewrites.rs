//! The built-in rules at work: each one fires, and the patches give the results that they state.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Scratch, alive_with_input, case_files, llvm_tool, repository, run};

struct Optimized {
    text: String,
    /// The rules that fired, each with how often.
    fired: BTreeMap<String, u32>,
}

/// Runs `opt`, which must not warn of a cycle or of a missing proof.
#[track_caller]
fn optimize(module: &str, rules: &[&str]) -> Optimized {
    let mut arguments = vec!["opt", "-", "--stats"];
    arguments.extend(rules.iter().flat_map(|path| ["--rules", path]));
    let result = alive_with_input(&arguments, module).expect_status(0);
    assert!(!result.stderr.contains("warning"), "{}", result.stderr);
    let count = |line: &str| {
        let (count, name) = line.trim().split_once(' ')?;
        let is_rule = !name.contains(' ') && !name.starts_with('(');
        Some((name.to_string(), count.parse().ok().filter(|_| is_rule)?))
    };
    Optimized { fired: result.stderr.lines().filter_map(count).collect(), text: result.stdout }
}

impl Optimized {
    /// The instructions of a function.
    #[track_caller]
    fn body(&self, name: &str) -> Vec<&str> {
        let lines = function(&self.text, name).lines().filter_map(|line| line.strip_prefix("  "));
        lines.filter(|line| !line.trim_start().starts_with(';')).collect()
    }

    #[track_caller]
    fn opcodes(&self, name: &str) -> String {
        let opcode = |line: &str| {
            let instruction = line.split_once(" = ").map_or(line, |(_, instruction)| instruction);
            instruction.split(' ').next().unwrap().to_string()
        };
        self.body(name).into_iter().map(opcode).collect::<Vec<_>>().join(" ")
    }

    fn sorted_opcodes(&self, name: &str) -> String {
        let opcodes = self.opcodes(name);
        let mut opcodes: Vec<&str> = opcodes.split(' ').collect();
        opcodes.sort_unstable();
        opcodes.join(" ")
    }

    /// The last operand of each instruction that starts with `start`.
    fn last_operands(&self, name: &str, start: &str) -> Vec<&str> {
        let lines = self.body(name).into_iter().filter(|line| line.contains(&format!("= {start}")));
        lines.map(|line| line.rsplit(' ').next().unwrap()).collect()
    }

    #[track_caller]
    fn expect_valid(self) -> Optimized {
        if let Some(opt) = llvm_tool("opt") {
            let arguments = ["-passes=verify", "-disable-output"];
            run(Command::new(opt).args(arguments), &self.text).expect_status(0);
        }
        self
    }
}

/// The definition of a function, from its name on.
#[track_caller]
fn function<'a>(module: &'a str, name: &str) -> &'a str {
    let start = module.find(&format!("@{name}(")).unwrap_or_else(|| panic!("no @{name}"));
    let rest = &module[start..];
    &rest[..rest.find("\n}").unwrap() + 2]
}

/// The module with only one of its functions.
fn only(module: &str, name: &str) -> String {
    let kept = |part: &&str| !part.contains("define ") || part.contains(&format!("@{name}("));
    assert!(module.contains(&format!("@{name}(")), "no function @{name}");
    module.split("\n\n").filter(kept).collect::<Vec<_>>().join("\n\n")
}

/// The name and text of each right rule in a file.
fn right_rules(path: &Path) -> Vec<(String, String)> {
    let named = |text: &str| {
        let name = text.lines().find_map(|line| line.strip_prefix("Name: "))?;
        (!text.contains("Expect: refuted")).then(|| (name.to_string(), text.to_string()))
    };
    fs::read_to_string(path).unwrap().split("\n\n").filter_map(named).collect()
}

fn cases(path: &str) -> String {
    fs::read_to_string(repository(&format!("tests/rewrites/{path}.ll"))).unwrap()
}

#[test]
fn names_are_unique() {
    let mut names = BTreeSet::new();
    for (name, _) in case_files("rewrites", "opt").iter().flat_map(|path| right_rules(path)) {
        assert!(names.insert(name.clone()), "{name}");
    }
}

/// That each rule fires, there or in an example of its own, is for `ci/proofs` to check.
#[test]
fn the_librarys_examples_are_validated_and_settle() {
    for path in case_files("tests/rewrites/library", "ll") {
        let module = fs::read_to_string(&path).unwrap();
        alive_with_input(&["opt", "-", "--validate", "--timeout=60"], &module).expect_status(0);
        let optimized = optimize(&module, &[]).expect_valid();
        assert_eq!(optimize(&optimized.text, &[]).fired, BTreeMap::new(), "{}", path.display());
    }
}

/// Each rule alone, since some are special cases of others.
#[test]
fn every_patch_rule_fires_and_is_stopped() {
    let scratch = Scratch::new();
    for path in case_files("rewrites/patches", "opt") {
        let patch = path.strip_prefix(repository("rewrites")).unwrap().iter().take(2);
        let module =
            cases(patch.collect::<std::path::PathBuf>().with_extension("").to_str().unwrap());
        for (name, text) in right_rules(&path) {
            let rule = scratch.write("rule.opt", text);
            let fired = |kind| optimize(&only(&module, &format!("{kind}.{name}")), &[&rule]).fired;
            assert!(fired("fires").contains_key(&name), "{name} does not fire");
            assert!(fired("stops").is_empty(), "{name} is not stopped");
        }
    }
}

#[test]
fn patch_cases_settle_under_the_whole_set() {
    for path in case_files("tests/rewrites/patches", "ll") {
        let once = optimize(&fs::read_to_string(&path).unwrap(), &[]).expect_valid();
        assert_eq!(optimize(&once.text, &[]).fired, BTreeMap::new(), "{}", path.display());
    }
}

#[test]
fn choice_and_majority_reach_their_short_forms() {
    let optimized = optimize(&cases("sha"), &[]).expect_valid();
    for name in ["choice_or", "choice_xor", "choice_add"] {
        assert_eq!(optimized.opcodes(name), "xor and xor ret");
    }
    assert_eq!(optimized.opcodes("choice_of_undef"), "freeze xor and xor ret");
    assert_eq!(optimized.opcodes("choice_of_vectors"), "xor and xor ret");
    for name in ["majority", "majority_as_choice", "majority_as_short_choice"] {
        // The two halves share no bit, so the last xor becomes an or where none can be undef.
        let opcodes = optimized.sorted_opcodes(name);
        assert!(
            ["and and ret xor xor", "and and or ret xor"].contains(&&*opcodes),
            "{name}: {opcodes}"
        );
    }
}

#[test]
fn each_machine_gets_one_form_of_a_merge() {
    let (folded, unfolded) = ("and ret xor xor", "and and or ret xor");
    for (triple, features, form) in [
        ("x86_64-unknown-linux-gnu", "+sse2", folded),
        ("x86_64-unknown-linux-gnu", "+sse2,+bmi", unfolded),
        ("aarch64-unknown-linux-gnu", "+neon", unfolded),
        ("riscv64-unknown-linux-gnu", "+m", folded),
    ] {
        let body = cases("sha").replace(") {", ") #0 {");
        let module = format!(
            "target triple = \"{triple}\"\n{body}attributes #0 = {{ \"target-features\"=\"{features}\" }}\n"
        );
        let once = optimize(&module, &[]);
        for name in ["choice_or", "choice_xor", "choice_short", "choice_of_vectors"] {
            assert_eq!(once.sorted_opcodes(name), form, "{name} for {triple} {features}");
        }
        assert_eq!(optimize(&once.text, &[]).fired, BTreeMap::new());
    }
}

const DOMINATING: [&str; 2] = [
    "rewrites/patches/xor-gep-offset/dominating-xor.opt",
    "rewrites/patches/xor-gep-offset/split-gep.opt",
];

#[test]
fn the_reviewers_form_finds_offsets_that_the_dominating_xor_misses() {
    let module = cases("xor-thread");
    assert_eq!(optimize(&module, &DOMINATING).fired, BTreeMap::new());
    let optimized = optimize(&module, &[]).expect_valid();
    assert_eq!(optimized.last_operands("thread", "getelementptr i8"), ["24576", "16384", "8192"]);
    assert_eq!(optimized.last_operands("thread", "xor"), ["32"]);
}

/// The whole functions that a patch in `../shared` shows, if that folder is there.
fn functions_of_patch(name: &str) -> Option<String> {
    let text = fs::read_to_string(repository(&format!("../shared/patches/{name}.txt"))).ok()?;
    let (mut functions, mut current) = (BTreeMap::new(), None::<String>);
    for line in text.lines().filter(|line| !line.starts_with('-')) {
        let line = line.trim_start_matches('+').split("//").next().unwrap().trim();
        if line.starts_with("define ") {
            current = Some(format!("{line}\n"));
        } else if line.starts_with("@@") {
            current = None;
        } else if let Some(function) = current.take_if(|_| line == "}") {
            functions.insert(function.lines().next().unwrap().to_string(), function + "}\n\n");
        } else if let Some(function) = current.as_mut().filter(|_| !line.starts_with(';')) {
            let indent = if line.ends_with(':') { "" } else { "  " };
            function.push_str(&format!("{indent}{line}\n"));
        }
    }
    Some(functions.into_values().collect())
}

#[test]
fn the_xor_patchs_own_test() {
    let Some(module) = functions_of_patch("xor-gep-offset") else { return };
    let patch = optimize(&module, &DOMINATING).expect_valid();
    assert_eq!(patch.last_operands("test1", "getelementptr i8"), ["8192", "16384", "24576"]);
    assert_eq!(patch.last_operands("test1", "xor"), ["32", "2336", "8480"]);
    let all = optimize(&module, &[]).expect_valid();
    let offsets = ["4096", "8192", "16384", "16384", "24576"];
    assert_eq!(all.last_operands("test1", "getelementptr i8"), offsets);
    assert_eq!(all.last_operands("test1", "xor"), ["32", "288"]);
}

#[test]
fn the_sve_patchs_own_tests() {
    let Some(functions) = functions_of_patch("sve-gather-scatter-index") else { return };
    let module = functions
        + "declare <vscale x 4 x i64> @llvm.experimental.stepvector.nxv4i64()\n\
           declare void @llvm.masked.scatter.nxv4f16(<vscale x 4 x half>, <vscale x 4 x half*>, \
             i32, <vscale x 4 x i1>)\n\
           attributes #0 = { vscale_range(1, 16) }\n";
    let optimized = optimize(&module, &[]).expect_valid();
    for name in ["scatter_f16_index_add_add", "scatter_f16_index_add_add_mul"] {
        let body = optimized.body(name).join("\n");
        assert!(!body.contains("<vscale x 4 x i64>"), "{body}");
        assert!(body.contains("stepvector.nxv4i32()"), "{body}");
        // Both offsets go into the base, and the library may join their two steps.
        let scalar_code = Vec::from_iter(body.lines().filter(|line| !line.contains("vscale")));
        let uses = |value: &str| scalar_code.iter().any(|line| line.contains(value));
        assert!(["%base", "%offset2", "getelementptr"].into_iter().all(uses), "{body}");
    }
}

#[test]
fn the_masked_merge_reports_own_functions() {
    let Some(module) = functions_of_patch("masked-merge") else { return };
    let optimized = optimize(&module, &[]).expect_valid();
    assert_eq!(optimized.opcodes("Ch"), "freeze xor and xor ret");
    assert_eq!(optimized.opcodes("v"), "freeze xor and xor ret");
    for name in ["Ch2", "Maj", "Maj2"] {
        assert_eq!(function(&optimized.text, name), function(&module, name));
    }
}

#[test]
fn the_amdgpu_patchs_own_tests() {
    let Some(functions) = functions_of_patch("amdgpu-fneg-select") else { return };
    let module = functions
        + "declare float @llvm.amdgcn.rcp.f32(float)\n\
           declare float @llvm.amdgcn.rcp.legacy(float)\n\
           declare float @llvm.amdgcn.fmul.legacy(float, float)\n\
           declare float @llvm.fma.f32(float, float, float)\n\
           declare float @llvm.fmuladd.f32(float, float, float)\n\
           attributes #0 = { nounwind }\nattributes #2 = { nounwind }\n";
    let optimized = optimize(&module, &[]).expect_valid();
    let ending = |operation| {
        let opcodes = optimized.opcodes(&format!("select_fneg_posk_src_{operation}_f32"));
        opcodes.split_once("icmp ").unwrap().1.to_string()
    };
    assert_eq!(ending("mul"), "fmul select store ret");
    for absorbs in ["rcp", "rcp_legacy"] {
        assert_eq!(ending(absorbs), "fneg call select store ret");
    }
    // The patch expects most of these to absorb the negation, which is wrong without `nsz`.
    for (operation, opcode) in [
        ("add", "fadd"),
        ("sub", "fsub"),
        ("fma", "call"),
        ("fmad", "call"),
        ("mul_legacy", "call"),
    ] {
        assert_eq!(ending(operation), format!("{opcode} fneg select store ret"));
    }
}

#[test]
fn the_select_patchs_own_tests() {
    let Some(module) = functions_of_patch("select-of-extended-bool") else { return };
    let optimized = optimize(&module, &[]).expect_valid();
    for name in ["test_vectors_zext", "scalar_select_of_vectors_zext"] {
        assert_eq!(optimized.opcodes(name), "select zext ret");
    }
}
