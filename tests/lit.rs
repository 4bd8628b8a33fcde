//! `alive-rs lit`. In the files of `tests/lit/`, a comment before each function gives its result:
//! `; verdict: VERDICT[: PART OF THE REASON][; warns: PART OF A WARNING]`. The CHECK line at which
//! a refutation must point ends with `; here`.

use std::fs;
use std::process::Command;

use crate::support::{Scratch, alive, alive_with_input, case_files, crash, run};

const RUN: &str = "; RUN: opt -S -passes=instcombine < %s | FileCheck %s\n";

/// A function that gives 6, and whose checks expect this.
fn function(name: &str, expected: u8) -> String {
    format!(
        "define i8 @{name}() {{\n; CHECK-LABEL: @{name}(\n; CHECK-NEXT: ret i8 {expected}\n  \
         %out = mul i8 2, 3\n  ret i8 %out\n}}\n"
    )
}

fn lit(text: &str) -> crate::support::Run {
    alive_with_input(&["lit", "-", "--format", "json"], text)
}

#[test]
fn each_function_has_the_result_that_its_comment_gives() {
    for path in case_files("tests/lit", "ll") {
        let text = fs::read_to_string(&path).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        let results = alive(&["lit", path.to_str().unwrap(), "--format", "json"]).results();
        let comments: Vec<_> =
            lines.iter().filter_map(|it| it.strip_prefix("; verdict: ")).collect();
        assert_eq!(results.len(), comments.len(), "{}: {results:#?}", path.display());
        for (result, comment) in results.iter().zip(comments) {
            let (verdict, warning) = comment.split_once("; warns: ").unwrap_or((comment, ""));
            let (verdict, reason) = verdict.split_once(": ").unwrap_or((verdict, ""));
            let line = lines[result["line"].as_u64().unwrap() as usize - 1];
            assert_eq!(result["verdict"], verdict, "{result:#}");
            assert!(result["reason"].as_str().unwrap_or_default().contains(reason), "{result:#}");
            assert_eq!(result["warnings"].is_null(), warning.is_empty(), "{result:#}");
            assert!(result["warnings"].to_string().contains(warning), "{result:#}");
            assert_eq!(line.ends_with("; here"), verdict == "refuted", "{result:#}");
        }
    }
}

#[test]
fn every_format_points_at_the_check() {
    let scratch = Scratch::new();
    scratch.write("a.ll", format!("{RUN}{}{}", function("right", 6), function("wrong", 7)));
    let report = |format| scratch.alive(&["lit", "a.ll", "--format", format]).expect_status(1);
    assert!(report("text").stdout.contains("refuted: wrong (a.ll:10)"));
    assert!(report("github").stdout.starts_with("::error file=a.ll,line=10,"));
    let results = report("json").results();
    assert_eq!((&results[0]["line"], &results[1]["line"]), (&2.into(), &10.into()));
    let step = &results[1]["counterexample"]["target"][0];
    assert_eq!((&step["line"], &step["text"]), (&10.into(), &"ret i8 7".into()));
}

#[test]
fn run_lines_share_a_result_where_they_share_the_checks() {
    let text = format!(
        "; RUN: opt -S -passes=gvn %s | FileCheck %s --check-prefixes=CHECK,GOOD\n\
         ; RUN: %if x %{{ opt -passes=sccp %s | llvm-dis | FileCheck -check-prefix CHECK \\\n\
         ; RUN:   -check-prefix=BAD %s %}}\n\
         ; RUN: llc < %s | FileCheck %s --check-prefix=ASM\n{}\
         define i8 @own() {{\n; ASM-LABEL: own:\n; GOOD-LABEL: @own(\n; GOOD-NEXT: ret i8 1\n\
         ; BAD-LABEL: @own(\n; BAD-NEXT: ret i8 2\n  ret i8 1\n}}\n",
        function("shared", 6)
    );
    let ended = lit(&text).expect_status(1);
    assert_eq!(ended.column("name"), ["shared", "own [GOOD]", "own [BAD]"]);
    assert_eq!(ended.column("verdict"), ["proved", "proved", "refuted"]);
    assert!(ended.stderr.contains("it runs `llc`"), "{}", ended.stderr);
}

#[test]
fn each_value_of_a_variable_and_each_stray_check_has_a_result() {
    let run = |options| RUN.replace("FileCheck", &format!("FileCheck {options}"));
    let checks = function("f", 6).replace("ret i8 6", "ret i8 [[N]]");
    let ended = lit(&(run("-DN=6") + &run("-DN=7") + &checks + &function("g", 6)));
    assert_eq!(ended.column("verdict"), ["proved", "refuted", "proved"]);

    let stray = function("f", 6).replace("  %out =", "; OTHER: ret i8 7\n  %out =");
    let ended = lit(&(run("") + &run("--check-prefix=OTHER") + &stray));
    assert_eq!(ended.column("verdict"), ["proved", "unsupported"]);
}

#[test]
fn the_run_line_sets_the_data_layout() {
    let body = "@word = constant i16 258\ndefine i8 @first() {\n; CHECK-LABEL: @first(\n\
                ; CHECK-NEXT: ret i8 1\n  %out = load i8, ptr @word\n  ret i8 %out\n}\n";
    let run = |options| format!("; RUN: opt -S -passes=gvn {options} < %s | FileCheck %s\n");
    let verdicts = |runs: String| lit(&(runs + body)).column("verdict");
    assert_eq!(verdicts(run("")), ["refuted"]);
    assert_eq!(verdicts(run("-mtriple=powerpc64-unknown-linux")), ["proved"]);
    assert_eq!(verdicts(run("--data-layout \"E\"") + "target datalayout = \"e\"\n"), ["proved"]);
    assert_eq!(verdicts(run("-mtriple powerpc64--") + "target datalayout = \"e\"\n"), ["refuted"]);
    let both = lit(&(run("-data-layout=E") + &run("-data-layout=e") + body));
    assert_eq!(
        both.column("name"),
        ["first [CHECK, RUN at line 1]", "first [CHECK, RUN at line 2]"]
    );
    assert_eq!(both.column("verdict"), ["proved", "refuted"]);
}

#[test]
fn a_pass_that_need_not_refine_is_not_refuted_without_a_word() {
    let result = |passes, linkage| {
        let function = function("f", 7).replace("define", linkage);
        lit(&(RUN.replace("instcombine", passes) + &function)).results().remove(0)
    };
    assert_eq!(result("ipsccp", "define")["verdict"], "refuted");
    for (passes, linkage) in [("'default<O2>'", "define internal"), ("gvn,asan", "define")] {
        let result = result(passes, linkage);
        assert_eq!(
            (&result["verdict"], &result["reason_line"]),
            (&"unsupported".into(), &1.into())
        );
    }
    let unknown = result("my-pass", "define");
    assert_eq!(unknown["verdict"], "refuted");
    assert!(unknown["warnings"].to_string().contains("`my-pass`"), "{unknown}");
}

#[test]
fn what_is_no_test_is_skipped_in_a_folder_and_an_error_by_name() {
    let scratch = Scratch::new();
    let wrong = function("f", 7);
    let others = [
        ("llc", "; RUN: llc < %s | FileCheck %s\n", "it runs `llc`"),
        ("analysis", "; RUN: opt -disable-output %s 2>&1 | FileCheck %s\n", "prints no IR"),
        ("edited", "; RUN: sed s/2/3/ %s | opt -S | FileCheck %s\n", "it runs `sed`"),
        ("other", "; RUN: opt -S %p/b.ll | FileCheck %s\n", "and not this file"),
        ("unchecked", "; RUN: opt -S %s\n", "no CHECK lines"),
    ];
    for (name, run, cause) in others {
        let path = scratch.write(&format!("tests/{name}.ll"), format!("{run}{wrong}"));
        let ended = alive(&["lit", &path]).expect_status(2);
        assert!(ended.stderr.contains(cause), "{name}: {}", ended.stderr);
    }
    scratch.write("tests/Inputs/bytes.ll", b"\0\x01");
    scratch.write("tests/Inputs/module.ll", &wrong);
    let ended = scratch.alive(&["lit", "tests"]).expect_status(2);
    assert!(ended.stderr.contains("no test of `opt` found in tests"), "{}", ended.stderr);
    scratch.write("tests/deep/a.ll", format!("{RUN}{}", function("g", 6)));
    let ended = scratch.alive(&["lit", "tests", "--format", "json"]).expect_status(0);
    assert_eq!((ended.column("name"), &*ended.stderr), (vec!["g".to_string()], ""));

    scratch.write("tests/broken.ll", format!("{RUN}{wrong}nonsense\n"));
    let ended = scratch.alive(&["lit", "tests", "--format", "json"]).expect_status(2);
    assert_eq!(ended.column("name"), ["g"]);
    assert!(ended.stderr.contains("broken.ll:8"), "{}", ended.stderr);
}

#[test]
fn pasted_checks_need_no_run_line() {
    assert_eq!(lit(&function("f", 6)).expect_status(0).column("verdict"), ["proved"]);
}

#[test]
fn since_selects_what_the_branch_changed() {
    let scratch = Scratch::new();
    let git = |words: &str| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=t", "-c", "user.email=t@example.invalid"]);
        command.args(["-c", "commit.gpgsign=false"]).args(words.split(' '));
        run(command.current_dir(scratch.path("")), "").expect_status(0);
    };
    let write =
        |name, functions: &[&str]| scratch.write(name, RUN.to_string() + &functions.concat());
    let since = |path: &str| scratch.alive(&["lit", path, "--since", "trunk", "--format", "json"]);
    let [kept, checks, input] = ["kept", "checks", "input"].map(|name| function(name, 6));

    write("t/a.ll", &[&kept, &checks, &input]);
    write("t/b.ll", &[&function("upstream", 7)]);
    git("init -q -b trunk");
    git("add .");
    git("commit -q -m base");
    git("branch work");
    write("t/b.ll", &[&function("upstream", 6)]);
    git("commit -q -am later");
    git("checkout -q work");
    let unchanged = since("t").expect_status(0);
    assert!(unchanged.results().is_empty());
    assert!(unchanged.stderr.contains("no checked function differs"), "{}", unchanged.stderr);

    let commented = kept.replace("  ret", "  ; a remark\n  ret");
    write("t/a.ll", &["\n", &commented, &function("checks", 7), &input]);
    git("commit -q -am committed");
    write("t/a.ll", &["\n", &commented, &function("checks", 7), &input.replace("2, 3", "3, 2")]);
    write("t/new/c.ll", &[&function("untracked", 6)]);
    for path in ["t", ".", &scratch.path("t")] {
        assert_eq!(since(path).expect_status(1).column("name"), ["checks", "input", "untracked"]);
    }
    assert_eq!(since("t/a.ll").column("name"), ["checks", "input"]);
    let inside = ["lit", "a.ll", "b.ll", "--since", "trunk", "--format", "github"];
    let ended = run(crate::support::command(&inside).current_dir(scratch.path("t")), "");
    assert!(ended.stdout.starts_with("::error file=a.ll,line=12,"), "{}", ended.stdout);

    let chain = |value| {
        let user = function("chain", 6).replace("  ret", "  load ptr, ptr @outer\n  ret");
        format!("@inner = constant i8 {value}\n@outer = constant ptr @inner\n{user}{kept}")
    };
    write("u/d.ll", &[&chain(1)]);
    git("add u");
    git("commit -q -m globals");
    write("u/d.ll", &[&chain(2)]);
    scratch.write("u/e.ll", "; RUN: sed s/2/3/ %s | opt -S | FileCheck %s\n");
    let ended = scratch.alive(&["lit", "u", "--since", "HEAD", "--format", "json"]);
    assert_eq!(ended.column("name"), ["chain"]);
    assert!(ended.stderr.contains("it runs `sed`"), "{}", ended.stderr);

    for revision in ["--since=nowhere", "--since=--all"] {
        let ended = scratch.alive(&["lit", "t", revision]).expect_status(2);
        assert!(ended.stderr.contains("git knows no revision"), "{}", ended.stderr);
    }
}

#[test]
fn since_needs_a_repository() {
    let scratch = Scratch::new();
    let path = scratch.write("t/a.ll", format!("{RUN}{}", function("f", 6)));
    let mut command = crate::support::command(&["lit", &path, "--since", "HEAD"]);
    let ended = run(command.env("GIT_CEILING_DIRECTORIES", scratch.path("")), "").expect_status(2);
    assert!(ended.stderr.contains("needs a git repository"), "{}", ended.stderr);
    let ended = alive(&["lit", "-", "--since", "HEAD"]).expect_status(2);
    assert!(ended.stderr.contains("not standard input"), "{}", ended.stderr);
}

#[test]
fn tv_names_this_command() {
    let ended = alive(&["tv", "tests/lit/old-style.ll"]).expect_status(2);
    assert!(ended.stderr.contains("`alive-rs lit`"), "{}", ended.stderr);
}

#[test]
fn damaged_checks_cause_no_panic() {
    const INSERTS: [&str; 14] = [
        "[[",
        "]]",
        "{{",
        "}}",
        "\"",
        "é",
        "\\",
        " #0",
        ", !1 !2",
        "(",
        ")",
        "{",
        "@",
        "\n; CHECK-SAME: ",
    ];
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(1);
    for (number, path) in case_files("tests/lit", "ll").iter().cycle().take(120).enumerate() {
        let damage = |line: &str| {
            if !line.contains("CHECK") || random.usize(..5) > 0 {
                return format!("{line}\n");
            }
            let (start, rest) = line.split_at(random.usize(2..line.len()));
            let rest = if random.bool() { rest } else { &rest[random.usize(..=rest.len())..] };
            format!("{start}{}{rest}\n", INSERTS[random.usize(..INSERTS.len())])
        };
        let text: String = fs::read_to_string(path).unwrap().lines().map(damage).collect();
        scratch.write(&format!("{number}.ll"), text);
    }
    let ended = scratch.alive(&["lit", ".", "--timeout", "0.01", "--format", "json"]);
    assert_eq!(crash(&ended), None);
    assert!(ended.results().len() > 1000);
}
