//! Runs over many files, and runs that are watched or interrupted.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use crate::cli::RIGHT;
use crate::support::{Scratch, command, llvm_tool};

/// RSA-100. To refute that nothing multiplies to it is to factor it.
const PRODUCT: &str = "1522605027922533360535618378132637429718068114961380688657908494580122963258952897654000350692006139";

fn pair(suffix: &str, result: u8) -> String {
    format!(
        "define i8 @src{suffix}() {{\n  ret i8 1\n}}\ndefine i8 @tgt{suffix}() {{\n  ret i8 {result}\n}}\n"
    )
}

fn factoring() -> String {
    format!(
        "  %a = zext i170 %x to i340\n  %b = zext i170 %y to i340\n  %p = mul i340 %a, %b\n  \
         %r = icmp eq i340 %p, {PRODUCT}\n"
    )
}

/// Sends Ctrl-C once a line with `sign` has appeared, and gives all that was printed.
fn interrupted(scratch: &Scratch, arguments: &[&str], sign: &str) -> String {
    let mut command = command(&[arguments, &["--timeout=100000", "--jobs=1"]].concat());
    command.current_dir(scratch.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
    // A shell's background job ignores the signal, and so would its children.
    let heed = || {
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: it does nothing else.
    let mut child = unsafe { command.pre_exec(heed) }.spawn().unwrap();
    let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    while !text.contains(sign) && output.read_line(&mut text).unwrap() > 0 {}
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    output.read_to_string(&mut text).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT), "{text}");
    text
}

#[test]
fn an_interrupted_tv_reports_what_it_has_decided() {
    let scratch = Scratch::new();
    let hard = format!(
        "define i1 @src_hard(i170 noundef %x, i170 noundef %y) {{\n{}  ret i1 %r\n}}\n\
         define i1 @tgt_hard(i170 noundef %x, i170 noundef %y) {{\n  ret i1 false\n}}\n",
        factoring()
    );
    scratch.write("a.ll", [pair("1", 1), pair("2", 2), hard, pair("3", 1)].concat());
    let text = interrupted(&scratch, &["tv", "a.ll"], "refuted  src2");
    assert!(text.contains("The source gives i8 1, but the target gives i8 2."), "{text}");
    assert!(text.ends_with("failed: 1 proved, 1 refuted; 1 other problem\n"), "{text}");
}

#[test]
fn an_interrupted_verify_records_what_it_has_proved() {
    let scratch = Scratch::new();
    scratch.write("a.opt", format!("{RIGHT}\nName: hard\n{}=>\n%r = false\n", factoring()));
    let text = interrupted(&scratch, &["verify", "a.opt", "--proofs=proofs"], "proved   right");
    assert!(text.lines().last().unwrap().starts_with("undecided: 1 proved"), "{text}");
    assert!(!scratch.read("proofs/a.json").contains("hard"));
    let again = ["verify", "a.opt", "--proofs=proofs", "--filter=right", "--format=json"];
    assert_eq!(scratch.alive(&again).results()[0]["reused"], true);
}

#[test]
fn tv_takes_folders_lists_and_shards() {
    let scratch = Scratch::new();
    scratch.write("proofs/a.ll", pair("1", 1) + &pair("2", 1));
    scratch.write("proofs/deep/b.ll", pair("3", 2));
    scratch.write("proofs/helpers.ll", "declare void @f()");
    scratch.write("c.ll", pair("4", 1));
    let tv = |arguments: &[&str]| scratch.alive(&[&["tv", "--format=json"], arguments].concat());
    let all = tv(&["proofs", "c.ll"]).expect_status(1);
    assert_eq!(all.column("name"), ["src1", "src2", "src3", "src4"]);
    assert_eq!(all.stderr, "note: 1 file has no pair of functions\n");
    assert_eq!(tv(&["proofs", "c.ll", "--shard=2/2"]).column("name"), ["src2", "src4"]);
    assert!(tv(&["c.ll", "--shard=2/2"]).expect_status(0).results().is_empty());
    assert_eq!(tv(&["proofs", "--func=src3"]).column("file"), ["proofs/deep/b.ll"]);
    assert!(tv(&["proofs", "--func=f"]).expect_status(2).stderr.contains("no pair has a function"));

    scratch.write("bad.ll", "\ndefine");
    let run = tv(&["absent.ll", "bad.ll", "c.ll"]).expect_status(2);
    assert_eq!(run.column("verdict"), ["proved"]);
    assert!(run.stderr.contains("cannot read absent.ll") && run.stderr.contains("bad.ll:2: "));
}

#[test]
fn two_files_of_proofs_get_a_hint_and_missing_functions_one_line() {
    let scratch = Scratch::new();
    scratch.write("a.ll", (0..5).map(|n| pair(&n.to_string(), 2)).collect::<String>());
    scratch.write("b.ll", pair("0", 2));
    let run = scratch.alive(&["tv", "a.ll", "b.ll", "--format=json"]).expect_status(0);
    assert_eq!(run.column("name"), ["src0", "tgt0"]);
    let [hint, missing] = run.stderr.lines().collect::<Vec<_>>()[..] else { panic!("{run:?}") };
    assert!(hint.contains("a.ll and b.ll each hold `@src` and `@tgt`"), "{hint}");
    let names = "`@src1`, `@tgt1`, `@src2`, `@tgt2`, `@src3` and 3 more";
    assert_eq!(missing, format!("warning: 8 functions are missing from b.ll: {names}"));
}

#[test]
fn an_annotation_names_a_file_that_exists() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    let module = "\ndefine internal i8 @f(i8 %unused) {\n  ret i8 1\n}\n\
        define i8 @g() {\n  %r = call i8 @f(i8 0)\n  ret i8 %r\n}";
    scratch.write("a.ll", module);
    for option in ["--bidirectional", "--each-pass"] {
        let arguments = ["tv", "a.ll", "--passes=deadargelim", "--format=github", option, "--opt"];
        let run = scratch.alive(&[&arguments[..], &[opt.to_str().unwrap()]].concat());
        let annotations: Vec<&str> = run.stdout.lines().filter(|it| it.starts_with("::")).collect();
        assert!(annotations[0].starts_with("::warning file=a.ll,line=2,"), "{run:?}");
        assert!(annotations.iter().all(|it| it.starts_with("::warning file=a.ll,")), "{run:?}");
    }
}
