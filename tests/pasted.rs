//! Input as people paste it.

use std::process::Command;

use crate::cli::RIGHT;
use crate::counterexamples::pair;
use crate::support::{Run, Scratch, alive_with_input, run};

fn tv(text: &str) -> Run {
    alive_with_input(&["tv", "-", "--format", "json", "--timeout", "120"], text)
}

fn verdict(text: &str) -> String {
    tv(text).column("verdict").join(" ")
}

fn negated(target: &str) -> String {
    pair("i8 @(i8 %x)", "%r = mul i8 %x, -1 | ret i8 %r", &format!("%r = {target} | ret i8 %r"))
}

const OTHER_BLOCKS: &str = "\
Seen with:
~~~c++
#define N 1
char f(char x) { return -x; } // ``` in a comment
~~~
```
$ clang -O2 a.c
a.c:1:9: warning: unused
  ~~~~^~~
```
```diff
 define i8 @f(i8 %x) {
-  ret i8 0
```
```rust
match x { 0
=> 1 }
```
declare it `static` to see it.
";

#[test]
fn an_issue_is_checked_without_its_other_languages() {
    for language in ["llvm", "", "c", "LLVM title=a.ll"] {
        let issue = |target| {
            let (code, quote) = (negated(target), "```llvm\n%r = sub i8 0, %x\n```");
            format!("{OTHER_BLOCKS}```{language}\n$ cat a.ll\n{code}```\nLook at\n{quote}\n")
        };
        assert_eq!(verdict(&issue("sub i8 1, %x")), "refuted", "{language}");
        let right = tv(&issue("sub i8 0, %x")).expect_status(0);
        assert_eq!(right.results()[0]["line"], OTHER_BLOCKS.lines().count() + 3);
    }
    alive_with_input(&["verify", "-"], format!("{OTHER_BLOCKS}```\n{RIGHT}```\n")).expect_status(0);
}

/// In the form that Alive2 prints.
fn printed([source, target]: [&str; 2], last: &str) -> String {
    let function = |name, last| {
        format!(
            "declare void @note(i8)\n\ndefine i8 @{name}(i8 %#0) {{\n#1:\n  call void @note(i8 %#0)\n  \
             br label %#2\n\n#2:\n  %#3 = {last}\n  ret i8 %#3\n}}\n"
        )
    };
    let (source, target) = (function(source, "mul i8 %#0, 255"), function(target, last));
    format!(
        "\n{}\n{source}=>\n{target}Transformation doesn't verify!\n\nERROR: Value mismatch\n\n\
         Example:\ni8 %#0 = #x00 (0)\n\nSource:\n  >> Jump to %#2\n",
        "-".repeat(40)
    )
}

#[test]
fn alive2s_output_is_read_where_it_is_llvm_ir() {
    let (right, wrong) = ("sub i8 0, %#0", "sub i8 1, %#0");
    let all =
        [printed(["src", "tgt"], right), printed(["f", "f"], wrong), printed(["f", "f"], right)];
    let run = tv(&all.concat());
    assert_eq!(run.column("verdict"), ["proved", "refuted", "proved"]);
    assert_eq!(run.column("name")[..2], ["src", "src_f"]);

    let echo = printed(["src", "tgt"], "smax i8 %#0, 0");
    assert_eq!(verdict(&format!("```\n{}```\n```\n{echo}```", negated("sub i8 0, %x"))), "proved");
    let by_hand = negated("sub i8 0, %x").replace("}\ndefine", "}\n=>\ndefine");
    assert_eq!(verdict(&by_hand), "proved");
}

#[test]
fn alive2s_own_notation_is_named() {
    for (last, cause) in [("smax i8 %#0, 0", "`smax`"), ("fptosi float 1.000000 to i8", "rounded")]
    {
        let error = tv(&printed(["src", "tgt"], last)).expect_status(2).stderr;
        assert!(error.contains("Alive2's printed output") && error.contains(cause), "{error}");
    }
}

#[test]
fn metadata_that_was_left_behind_is_unknown() {
    let loads = |[old, new]: [&str; 2], result: &str| {
        let body =
            |metadata, last| format!("%v = load i8, ptr %p{metadata} | %r = {last} | ret i8 %r");
        pair("i8 @(ptr %p)", &body(old, "mul i8 %v, 4"), &body(new, result))
    };
    let (right, wrong) = ("shl i8 %v, 2", "shl i8 %v, 3");
    let (tag, range, defined) = (", !tbaa !4", ", !range !4", ", !noundef !4");
    let cases = [
        ([tag, tag], right, "proved"),
        ([tag, tag], wrong, "refuted"),
        (["", tag], right, "unsupported"),
        ([range, range], right, "proved"),
        // The range may hold only 0.
        ([range, ""], wrong, "unsupported"),
        (["", range], right, "unsupported"),
        ([range, ", !range !5"], right, "unsupported"),
        ([defined, ", !noundef !{}"], right, "proved"),
        (["", defined], right, "refuted"),
        ([", !dbg !4", ", !prof !4"], wrong, "refuted"),
    ];
    for (metadata, result, expected) in cases {
        let run = tv(&loads(metadata, result));
        assert_eq!(run.column("verdict"), [expected], "{metadata:?} {result}");
        assert_eq!(run.stderr.matches("taken as unknown: `!4`").count(), 1, "{}", run.stderr);
    }
}

#[test]
fn an_unknown_range_is_not_lent_to_a_twin() {
    for value in ["load i8, ptr %p", "call i8 @llvm.ctpop.i8(i8 %x)"] {
        let body = |result| format!("%a = {value}, !range !0 | %b = {value} | ret i8 {result}");
        let text = pair("i8 @(ptr %p, i8 %x)", &body("%b"), &body("%a"));
        assert_eq!(verdict(&text), "unsupported", "{value}");
    }
}

#[test]
fn an_unknown_tag_may_be_of_constant_memory() {
    let body = |tag, result| {
        format!("store i8 1, ptr %p{tag} | %v = load i8, ptr %p, !tbaa !0 | ret i8 {result}")
    };
    let with = |tag| verdict(&pair("i8 @(ptr %p)", &body(tag, "%v"), &body(tag, "2")));
    assert_eq!([with(""), with(", !tbaa !0")], ["unsupported", "refuted"]);
    let (load, call) =
        ("%v = load i8, ptr %p, !tbaa !0", "call void @f() willreturn nounwind nofree");
    let [late, early] = [[call, load], [load, call]].map(|it| it.join(" | ") + " | ret i8 %v");
    assert_eq!(
        verdict(&(pair("i8 @(ptr %p)", &late, &early) + "declare void @f()")),
        "unsupported"
    );
}

#[test]
fn two_files_may_mean_different_nodes_by_one_number() {
    let scratch = Scratch::new();
    for (metadata, rest) in [("!range !0", ""), ("!tbaa !0", "!0 = !{!1, !1, i64 0}")] {
        for (file, name) in [("a.ll", "%a"), ("b.ll", "%b")] {
            let body = format!("{name} = load i8, ptr %p, {metadata}\nret i8 {name}");
            scratch.write(file, format!("define i8 @f(ptr %p) {{\n{body}\n}}\n{rest}"));
        }
        let run = scratch.alive(&["tv", "a.ll", "b.ll"]).expect_status(3);
        assert!(run.stderr.contains("taken as unknown: `!0`"), "{}", run.stderr);
        assert!(scratch.alive(&["opt", "a.ll"]).expect_status(0).stderr.contains("as unknown"));
    }
}

#[test]
fn the_floats_and_bytes_of_llvm_23_are_read() {
    let spellings = "float f0xBFC00000 -1.5, half f0x3C00 0xH3C00, double -inf 0xFFF0000000000000, \
        float +qnan 0x7FF8000000000000, half -nan(0x3) 0xHFE03, bfloat +snan(0x1) 0xR7F81";
    for words in spellings.split(", ") {
        let [ty, new, old] = words.split(' ').collect::<Vec<_>>()[..] else { panic!("{words}") };
        let [new, old] = [new, old].map(|it| format!("ret {ty} {it}"));
        assert_eq!(verdict(&pair(&format!("{ty} @()"), &new, &old)), "proved", "{new}");
    }
    let run = tv(&pair("b16 @(b16 %x, b16 %y)", "ret b16 %x", "ret b16 %y")).expect_status(3);
    assert!(run.column("reason")[0].contains("`b16`"), "{}", run.stdout);
}

#[test]
fn the_syntax_of_another_llvm_is_named() {
    let old = ["%v = load i8* %p", "%q = getelementptr {i8, i8}* %p, i32 0, i32 1"];
    let new = ["%f = fneg float 0x1.8p+1", "%f = fneg float 1.000000e-01"];
    for (lines, cause) in [(old, "LLVM 3.6 and older"), (new, "LLVM 23")] {
        for line in lines {
            let error = tv(&format!("define void @f(i8* %p) {{\n{line}\nret void\n}}")).stderr;
            assert!(error.contains("<stdin>:2") && error.contains(cause), "{error}");
        }
    }
    assert!(tv("!0 = metadata !{i32 1}").stderr.contains("LLVM 3.5 and older"));
}

#[test]
#[cfg(unix)]
fn a_search_of_a_folder_skips_what_is_no_file() {
    let scratch = Scratch::new();
    scratch.write("in/a.opt", RIGHT);
    scratch.write("in/a.ll", negated("sub i8 0, %x"));
    let pipes = ["in/pipe.opt", "in/pipe.ll"].map(|name| scratch.path(name));
    run(Command::new("mkfifo").args(pipes), "").expect_status(0);
    std::os::unix::fs::symlink("nowhere", scratch.path("in/link.ll")).unwrap();
    for job in ["verify", "tv"] {
        assert_eq!(scratch.alive(&[job, "in", "--format", "json"]).column("verdict"), ["proved"]);
    }
}

#[test]
fn no_part_of_the_code_is_taken_for_prose() {
    let fenced = |parts: &[&str]| {
        String::from_iter(
            parts.iter().map(|it| format!("Then:\n```{it}\n```\ndefine it as @a says\n")),
        )
    };
    let split = fenced(&[
        "llvm\ndefine void @src(ptr %p) {",
        "llvm\nstore i8 1, ptr %p",
        "llvm\nret void\n}\ndefine void @tgt(ptr %p) {\nret void\n}",
    ]);
    assert_eq!(verdict(&split), "refuted");

    let (store, rest) = ("\nstore i8 1, %p", "\n%r = load i8, %p\n=>\n%r = load i8, %p");
    for rules in [
        fenced(&[store, rest]),
        fenced(&[&format!("\n{RIGHT}"), "c\n\nstore i8 1, %p\n=>\nstore i8 2, %p"]),
        format!("{RIGHT}\nTransformation seems to be correct!\n{store}{rest}\n"),
    ] {
        let report = alive_with_input(&["verify", "-", "--timeout=120"], &rules).stdout;
        assert!(report.contains("1 refuted"), "{rules}\n{report}");
    }
}

#[test]
fn an_arrow_pairs_no_function_with_the_wrong_one() {
    let giving = |name, value| format!("define i8 @{name}(i8 %x) {{\n  ret i8 {value}\n}}\n");
    let [source, helper, target] = [giving("src", "%x"), giving("helper", "0"), giving("tgt", "0")];
    assert_eq!(verdict(&format!("{source}{helper}=>\n{target}")), "refuted");
    tv(&[giving("a", "%x"), giving("b", "0"), giving("c", "0")].join("=>\n")).expect_status(2);
}

#[test]
fn alive2s_output_is_refused_where_the_data_layout_matters() {
    for last in [
        "load i8, ptr null ; no datalayout",
        "bitcast <2 x i4> <i4 1, i4 2> to i8",
        "add i8 bitcast (<2 x i4> <i4 1, i4 2> to i8), 0",
    ] {
        let error = tv(&printed(["src", "tgt"], last)).expect_status(2).stderr;
        assert!(error.contains("data layout"), "{error}");
    }
}

#[test]
fn no_header_of_a_rule_is_lost_after_alive2s_output() {
    let rule = "%r = and %x, C\n  =>\n%r = %x\n";
    let text = format!(
        "Pre: C == -1\n{rule}Transformation seems to be correct!\n\nAssume: C == -1\n{rule}"
    );
    let run = alive_with_input(&["verify", "-", "--format", "json", "--timeout", "120"], &text);
    assert_eq!(run.column("verdict"), ["proved", "proved"]);
}
