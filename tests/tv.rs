//! `alive-rs tv`. In the files of `tests/tv`, each source follows a line with the expected verdict,
//! and perhaps the kind of the counterexample or words of the reason.

use std::fs;
use std::process::Command;

use crate::support::{
    Scratch, alive, alive_with_input, case_files, llvm_tool, repository, required_in_ci, run,
};

const PAIRS: &str = "
define i8 @src(i8 %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @src2(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt2(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}
define void @src_alone() {
  ret void
}";

fn verdicts(options: &[&str], module: &str) -> Vec<String> {
    let arguments = [&["tv", "-", "--format", "json"], options].concat();
    alive_with_input(&arguments, module).column("verdict")
}

fn fault(result: &serde_json::Value, expectation: &str) -> Option<String> {
    let (verdict, detail) = expectation.split_once(' ').unwrap_or((expectation, ""));
    let found = match verdict {
        "refuted" => &result["counterexample"]["kind"],
        _ => &result["reason"],
    };
    (result["verdict"] != verdict || !found.to_string().contains(detail)).then(|| {
        format!("{}: expected {expectation}, got {} {found}", result["name"], result["verdict"])
    })
}

#[test]
fn each_case_has_its_expected_verdict() {
    let mut faults = Vec::new();
    for path in case_files("tests/tv", "ll") {
        let text = fs::read_to_string(&path).unwrap();
        let expectations: Vec<&str> =
            text.lines().filter_map(|line| line.strip_prefix("; expect: ")).collect();
        let results =
            alive(&["tv", path.to_str().unwrap(), "--format", "json", "--timeout", "120"])
                .results();
        assert_eq!(results.len(), expectations.len(), "{}", path.display());
        for (result, expectation) in results.iter().zip(expectations) {
            faults.extend(fault(result, expectation));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_change_between_modules_has_its_expected_verdict() {
    let text = fs::read_to_string(repository("tests/tv/modules.diff")).unwrap();
    let (scratch, mut faults) = (Scratch::new(), Vec::new());
    for case in text.split("\n; expect: ").skip(1) {
        let (expectation, lines) = case.split_once('\n').unwrap();
        for (file, own, other) in [("a.ll", '-', '+'), ("b.ll", '+', '-')] {
            let kept = lines.lines().filter(|line| !line.starts_with(other));
            let kept: Vec<&str> = kept.map(|line| line.trim_start_matches(own)).collect();
            scratch.write(file, kept.join("\n"));
        }
        let run = scratch.alive(&["tv", "a.ll", "b.ll", "--func", "f", "--format", "json"]);
        faults.extend(fault(&run.results()[0], expectation).map(|it| format!("{it}\n{lines}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn one_file_pairs_by_prefix_and_warns_of_the_rest() {
    let run = alive_with_input(&["tv", "-", "--format", "json"], PAIRS).expect_status(1);
    assert_eq!(run.column("name"), ["src", "src2"]);
    assert_eq!(run.column("verdict"), ["proved", "refuted"]);
    assert!(
        run.stderr.contains("`@src_alone` is not checked: there is no `@tgt_alone`"),
        "{}",
        run.stderr
    );
}

#[test]
fn alive2s_options_work_with_one_dash_or_two() {
    assert_eq!(verdicts(&["-disable-undef-input", "-smt-to=60000"], PAIRS), ["proved", "proved"]);
    assert_eq!(verdicts(&["--func", "src2"], PAIRS), ["refuted"]);
    assert_eq!(verdicts(&["-func=src", "-bidirectional"], PAIRS), ["proved", "refuted"]);
    assert_eq!(verdicts(&["-src-fn", "tgt2", "-tgt-fn=src2"], PAIRS), ["proved"]);
    let run = alive_with_input(&["tv", "-", "-func=absent"], PAIRS).expect_status(2);
    assert!(run.stderr.contains("no pair has a function `@absent`"), "{}", run.stderr);
}

#[test]
fn two_files_pair_by_name_and_a_malformed_function_spares_the_others() {
    let scratch = Scratch::new();
    let module = |body: &str| {
        format!("define i8 @bad() {{\n{body}\n}}\ndefine i8 @good() {{\n  ret i8 1\n}}")
    };
    scratch.write("a.ll", module("  ret i8 0"));
    scratch.write("b.ll", module("  ret i8 %missing"));
    let run = scratch.alive(&["tv", "a.ll", "b.ll", "--format", "json"]).expect_status(2);
    assert_eq!(run.column("verdict"), ["error", "proved"]);
    assert!(run.stderr.contains("b.ll:2"), "{}", run.stderr);
    let run = scratch.alive(&["tv", "a.ll"]).expect_status(2);
    assert!(run.stderr.contains("no pair of functions found"), "{}", run.stderr);
}

#[test]
fn a_bound_gives_a_proof_only_if_it_covers_every_execution() {
    let module = "
define i8 @src() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}
define i8 @tgt() {
  ret i8 4
}";
    assert_eq!(verdicts(&["--src-unroll=2"], module), ["bounded"]);
    assert_eq!(verdicts(&["--src-unroll=3"], module), ["proved"]);
}

#[test]
fn contradictory_assumptions_get_a_warning() {
    let module = "
define i8 @src(i8 %x) {
  %small = icmp ult i8 %x, 4
  call void @llvm.assume(i1 %small)
  %large = icmp ugt i8 %x, 9
  call void @llvm.assume(i1 %large)
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  ret i8 poison
}";
    let run = alive_with_input(&["tv", "-"], module).expect_status(0);
    assert!(run.stderr.contains("the assumptions cannot all hold"), "{}", run.stderr);
    let run = alive_with_input(
        &["tv", "-"],
        module.replace("%x, 9", "%x, 1").replace("i8 poison", "i8 %x"),
    );
    assert_eq!(run.expect_status(0).stderr, "");
}

#[test]
fn a_simulation_warns_of_contradictory_assumptions_too() {
    let function = "(i8 %x) {
entry:
  %small = icmp ult i8 %x, 4
  call void @llvm.assume(i1 %small)
  %large = icmp ugt i8 %x, 9
  call void @llvm.assume(i1 %large)
  br label %loop
loop:
  br label %loop
}
";
    let module = format!("define void @src{function}define void @tgt{function}");
    let run = alive_with_input(&["tv", "-"], &module).expect_status(0);
    assert!(run.stderr.contains("the assumptions cannot all hold"), "{}", run.stderr);
    let run = alive_with_input(&["tv", "-"], module.replace("%x, 9", "%x, 1"));
    assert_eq!(run.expect_status(0).stderr, "");
}

#[test]
fn a_proof_that_undef_from_outside_would_break_gets_a_warning() {
    for (origin, is_warned) in
        [("load i8, ptr %p", true), ("call i8 @get()", true), ("call noundef i8 @get()", false)]
    {
        let function = |name, result| {
            format!("define i8 @{name}(ptr %p) {{\n%v = {origin}\n%r = {result}\nret i8 %r\n}}\n")
        };
        let module = function("src", "mul i8 %v, 2")
            + &function("tgt", "add i8 %v, %v")
            + "declare i8 @get()";
        let run = alive_with_input(&["tv", "-"], module).expect_status(0);
        assert_eq!(run.stderr.contains("needs a `freeze`"), is_warned, "{origin}: {}", run.stderr);
    }
}

#[test]
fn what_only_the_targets_module_says_of_a_name_is_not_believed() {
    let module = "
@counter = global i8 0
@weak = extern_weak global i8
@table = constant { <2 x i8>, [2 x i8] } { <2 x i8> <i8 5, i8 5>, [2 x i8] [i8 0, i8 0] }
declare void @callee()
declare i32 @personality(...)
define void @invokes() personality ptr @personality {
  invoke void @callee() to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
define void @counts() {
  atomicrmw add ptr @counter, i8 1 monotonic
  ret void
}
define i32 @looks_up() {
  %entry = load i32, ptr @table, align 1
  ret i32 %entry
}
define i1 @tests() {
  %absent = icmp eq ptr @weak, null
  ret i1 %absent
}";
    let scratch = Scratch::new();
    scratch.write("a.ll", module);
    let verdict = |function, target: String| {
        scratch.write("b.ll", target);
        scratch
            .alive(&["tv", "a.ll", "b.ll", "--func", function, "--format", "json"])
            .column("verdict")
    };
    let short =
        module.replace("<i8 5, i8 5>", "splat (i8 5)").replace("[i8 0, i8 0]", "zeroinitializer");
    assert_eq!(verdict("looks_up", short), ["proved"]);
    for (function, old, new) in [
        ("looks_up", "<i8 5, i8 5>", "splat (i8 6)"),
        ("invokes", "declare void @callee()", "declare void @callee() nounwind"),
        ("counts", "= global", "= constant"),
        ("tests", "extern_weak", "external"),
    ] {
        assert_eq!(verdict(function, module.into()), ["proved"]);
        assert_eq!(verdict(function, module.replace(old, new)), ["unsupported"], "{function}");
    }
}

#[test]
fn a_counterexample_shows_the_path_the_memory_and_the_undefined_behaviour() {
    let module = |bytes: u32| {
        format!(
            "(ptr dereferenceable(2) %p, i1 noundef %c) {{
entry:
  br i1 %c, label %skipped, label %taken
skipped:
  ret void
taken:
  %v = load i{}, ptr %p, align 1
  ret void
}}
",
            8 * bytes
        )
    };
    let text = format!("define void @src{}define void @tgt{}", module(2), module(4));
    let report = alive_with_input(&["tv", "-"], text).expect_status(1).stdout;
    for part in
        ["taken:", "memory", " bytes at 0x", "undefined behaviour: the access is out of bounds"]
    {
        assert!(report.contains(part), "{part}\n{report}");
    }
    assert!(!report.contains("skipped:"), "{report}");
}

/// LLVM 22 adds `exact` to the second shift, although an undef amount may differ between the two.
#[test]
fn instcombine_is_caught_miscompiling() {
    let Some(opt) = llvm_tool("opt") else { return };
    let module = "
define i16 @sign_extend_field(i16 %word, i4 %unused) {
  %by = zext i4 %unused to i16
  %top = shl i16 %word, %by
  %field = ashr i16 %top, %by
  ret i16 %field
}
define i8 @folded_rightly(i8 %x) {
  %r = mul i8 %x, 8
  ret i8 %r
}
define i8 @left_alone(i8 %x) {
  ret i8 %x
}";
    let arguments =
        ["tv", "-", "--passes", "instcombine", "--opt", opt.to_str().unwrap(), "--format", "json"];
    let run = alive_with_input(&arguments, module).expect_status(1);
    assert_eq!(run.column("name"), ["sign_extend_field", "folded_rightly"]);
    assert_eq!(run.column("verdict"), ["refuted", "proved"]);
    assert_eq!(run.results()[0]["counterexample"]["inputs"]["%unused"], "i4 undef");
}

#[test]
fn a_failing_opt_is_an_error() {
    let run = alive_with_input(&["tv", "-", "--passes", "dce", "--opt", "no-such-opt"], PAIRS);
    assert!(run.expect_status(2).stderr.contains("cannot run `no-such-opt`"));
    let Some(opt) = llvm_tool("opt") else { return };
    let run = alive_with_input(
        &["tv", "-", "--passes", "invented", "--opt", opt.to_str().unwrap()],
        PAIRS,
    );
    assert!(run.expect_status(2).stderr.contains("unknown pass name"));
}

#[test]
fn the_script_of_a_proved_pair_with_addresses_has_no_model() {
    let solver = Command::new("z3").arg("--version").output().ok();
    let Some(_) = required_in_ci(solver, "Z3's program") else { return };
    let body = |mask: &str| {
        format!(
            "%a = ptrtoint ptr %p to i64 | %low = {mask} | %q = inttoptr i64 %low to ptr | %r = load i8, ptr %q | ret i8 %r"
        )
    };
    let text = crate::counterexamples::pair(
        "i8 @(ptr noundef %p)",
        &body("urem i64 %a, 256"),
        &body("and i64 %a, 255"),
    );
    let scratch = Scratch::new();
    let folder = scratch.path("scripts");
    alive_with_input(&["tv", "-", "--timeout", "120", "--emit-smt", &folder], &text)
        .expect_status(0);
    let script = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let answer = run(Command::new("z3").arg(script), "");
    assert_eq!(answer.stdout.trim(), "unsat");
}
