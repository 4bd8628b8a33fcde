//! `convert`, checked against `verify`, `tv` and LLVM.

use std::fs;
use std::process::Command;

use fastrand::Rng;

use crate::support::{Scratch, alive, alive_with_input, case_files, llvm_tool, repository, run};
use crate::tools::{effort, seed};

/// How many of the library's files one run converts.
const LIBRARY_FILES: usize = 6;

#[test]
fn proofs_become_rules_with_free_widths() {
    // All six are right at i8, and two are wrong at other widths.
    let rules = alive(&["convert", "tests/convert/guide.ll"]).expect_status(0).stdout;
    assert_eq!(rules, fs::read_to_string(repository("tests/convert/guide.opt")).unwrap());
    let verified = alive_with_input(&["verify", "-", "--format=json", "--widths=1-10"], rules);
    assert_eq!(
        verified.column("verdict"),
        ["proved", "proved", "refuted", "proved", "proved", "refuted"]
    );
}

#[test]
fn the_type_of_a_mask_does_not_fix_that_of_the_lanes() {
    // After a shift by 24, only at 32 bits is nothing left above the low byte.
    let function = |name, last| {
        format!(
            "define <2 x i32> @{name}(<2 x i32> %v) {{
               %s = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> zeroinitializer
               %top = lshr <2 x i32> %s, splat (i32 24)
               %byte = and <2 x i32> %top, splat (i32 255)
               ret <2 x i32> {last}
             }}\n"
        )
    };
    let pair = function("src", "%byte") + &function("tgt", "%top");
    let rule = alive_with_input(&["convert", "-"], pair).expect_status(0).stdout;
    let verdict = |widths| alive_with_input(&["verify", "-", widths, "--format=json"], &rule);
    assert_eq!(verdict("--widths=32").column("verdict"), ["proved"]);
    assert_eq!(verdict("--widths=33").column("verdict"), ["refuted"]);
}

#[test]
fn what_has_no_rule_is_named() {
    let pair = "define i8 @src(i8 %x) {\n  br label %end\nend:\n  ret i8 %x\n}\n\
                define i8 @tgt(i8 %x) {\n  ret i8 %x\n}\n";
    let run = alive_with_input(&["convert", "-"], pair).expect_status(3);
    assert!(
        run.stderr.contains("more than one block cannot be written in a rule")
            && run.stdout.is_empty()
    );
}

#[test]
fn a_wrong_pair_does_not_become_a_right_rule() {
    let pair = |source: &str, target: &str, more: &str| {
        let function = |name, attribute, more| {
            format!("define {attribute} i1 @{name}(i1 %x) {{\n{more}\n  ret i1 %x\n}}\n")
        };
        alive_with_input(
            &["convert", "-"],
            function("src", source, "") + &function("tgt", target, more),
        )
    };
    pair("noundef", "noundef", "").expect_status(0);
    assert!(
        pair("", "noundef", "").expect_status(3).stderr.contains("`noundef` on the target alone")
    );
    pair("", "", "call void @llvm.assume(i1 %x)").expect_status(3);
}

#[test]
fn a_rule_becomes_the_form_of_the_guide() {
    let rule = "Pre: C u< 4\n%r = and %x, C\n=>\n%r = and %x, C & 3";
    let expected = "\
; Pre: C u< 4
; %r = and %x, C
; =>
; %r = and %x, C & 3
define i16 @src(i16 %x, i16 noundef %C) {
  %cmp = icmp ult i16 %C, 4
  call void @llvm.assume(i1 %cmp) ; C u< 4
  %r = and i16 %x, %C
  ret i16 %r
}

define i16 @tgt(i16 %x, i16 noundef %C) {
  %and = and i16 %C, 3
  %r = and i16 %x, %and
  ret i16 %r
}

declare void @llvm.assume(i1)
";
    assert_eq!(alive_with_input(&["convert", "-", "--width", "16"], rule).stdout, expected);
}

#[test]
fn a_saved_counterexample_differs_when_llvm_runs_it() {
    let rule = "Pre: C u> 1\n%r = mul %x, C\n=>\n%r = shl %x, log2(C)";
    let module =
        alive_with_input(&["convert", "-", "--counterexample"], rule).expect_status(0).stdout;
    assert!(module.contains("define i8 @src(i8 %x) {"), "{module}");
    alive_with_input(&["tv", "-"], &module).expect_status(1);
    if let Some(lli) = llvm_tool("lli") {
        assert_eq!(run(&mut Command::new(lli), &module).expect_status(1).stderr, "");
    }
}

#[test]
fn a_saved_counterexample_has_the_flags_that_it_needs() {
    let rule = "%a = add %x, C1\n%r = add %a, C2\n=>\n%r = add nsw(%a, %r) %x, C1 + C2";
    let module =
        alive_with_input(&["convert", "-", "--counterexample"], rule).expect_status(0).stdout;
    assert_eq!(module.matches("define i8 @src").count(), 1, "{module}");
    alive_with_input(&["tv", "-"], &module).expect_status(1);
}

/// The comments of a converted file hold the rules, so they say what each pair must give.
fn expected_verdicts(module: &str) -> Vec<&'static str> {
    let headers = module.split("@src").collect::<Vec<_>>();
    let verdict =
        |header: &&str| if header.contains("; Expect: refuted") { "refuted" } else { "proved" };
    headers[..headers.len() - 1].iter().map(verdict).collect()
}

#[test]
fn converted_rules_keep_their_verdicts_and_llvm_accepts_them() {
    let (scratch, opt) = (Scratch::new(), llvm_tool("opt"));
    let mut differences = Vec::new();
    let library = case_files("rewrites/library", "opt");
    let library = Rng::with_seed(seed()).choose_multiple(library, LIBRARY_FILES * effort());
    for file in [case_files("tests/convert", "opt"), case_files("rewrites/patches", "opt"), library]
        .concat()
    {
        // No function can say that one input is poison whenever another is.
        if file.ends_with("guide.opt")
            || fs::read_to_string(&file).unwrap().contains("impliesPoison")
        {
            continue;
        }
        let (file, path) = (file.to_str().unwrap(), scratch.path("proof.ll"));
        // A mask cannot be computed, and an instance may be empty at one width.
        let converted = alive(&["convert", file, "-o", &path]);
        let mut warnings = converted.stderr.lines().filter(|line| line.starts_with("warning"));
        let is_known = |line: &str| line.contains("never holds") || line.contains("only a literal");
        assert!(converted.status == 0 || warnings.all(is_known), "{file}: {}", converted.stderr);
        let module = scratch.read("proof.ll");
        if let Some(opt) = &opt {
            run(Command::new(opt).args(["-passes=verify", "-disable-output"]), &module)
                .expect_status(0);
        }
        let validated = alive(&["tv", &path, "--format=json", "--timeout=60"]);
        let (verdicts, expected) = (validated.column("verdict"), expected_verdicts(&module));
        assert_eq!(verdicts.len(), expected.len(), "{file}");
        for ((name, verdict), expected) in
            validated.column("name").iter().zip(verdicts).zip(expected)
        {
            differences
                .extend((verdict != expected).then(|| format!("{file}: {name} is {verdict}")));
        }
    }
    assert_eq!(differences, [""; 0]);
}
