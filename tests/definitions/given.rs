//! `--define`.

use crate::support::{Run, Scratch};

const AVERAGE: &str = "
define %T @llvm.acme.average(%T %a, %T %b) {
  %x = zext %T %a to %T.wide
  %y = zext %T %b to %T.wide
  %sum = add %T.wide %x, %y
  %half = lshr %T.wide %sum, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}";

const RULE: &str = "
%r = call i8 @llvm.acme.average(i8 %x, i8 0)
  =>
%r = lshr %x, 1";

fn pair(ty: &str, name: &str, target: &str) -> String {
    format!(
        "define {ty} @src({ty} %x) {{\n%r = call {ty} @{name}({ty} %x, {ty} zeroinitializer)\nret {ty} %r\n}}\n\
         define {ty} @tgt({ty} %x) {{\n%r = {target}\nret {ty} %r\n}}\n"
    )
}

fn with_definitions(definitions: &str, command: &str, input: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("acme.ll", definitions);
    scratch.write("input", input);
    scratch.alive(&[command, "input", "--define", "acme.ll", "--format=json"])
}

#[test]
fn a_definition_serves_each_type_and_is_listed_as_assumed() {
    for (ty, one) in
        [("i8", "1"), ("<4 x i16>", "splat (i16 1)"), ("<vscale x 2 x i64>", "splat (i64 1)")]
    {
        let shifted =
            |opcode| pair(ty, "llvm.acme.average.i8", &format!("{opcode} {ty} %x, {one}"));
        let results = with_definitions(AVERAGE, "tv", &shifted("lshr")).expect_status(0).results();
        assert_eq!(results[0]["assumed_facts"][0], "`@llvm.acme.average` does what acme.ll says");
        with_definitions(AVERAGE, "tv", &shifted("ashr")).expect_status(1);
    }
}

#[test]
fn a_declared_function_may_be_defined_too() {
    let module = pair("i8", "average", "lshr i8 %x, 1") + "declare i8 @average(i8, i8)";
    with_definitions(&AVERAGE.replace("llvm.acme.", ""), "tv", &module).expect_status(0);
    with_definitions(AVERAGE, "tv", &module).expect_status(1);
}

#[test]
fn a_rule_is_proved_with_a_definition_and_only_with_that_one() {
    let scratch = Scratch::new();
    scratch.write("rule.opt", RULE);
    let verify = |definitions: &str| {
        scratch.write("acme.ll", definitions);
        scratch.alive(&["verify", "rule.opt", "--define=acme.ll", "--proofs=proofs"])
    };
    let proved = verify(AVERAGE).expect_status(0).stdout;
    assert!(proved.contains("assumed: `@llvm.acme.average` does what acme.ll says"), "{proved}");
    scratch.alive(&["verify", "rule.opt", "--proofs=proofs"]).expect_status(3);
    verify(AVERAGE).expect_status(0);
    verify(&AVERAGE.replace("%sum, 1", "%sum, 2")).expect_status(1);
}

#[test]
fn a_faulty_definition_is_an_error_at_its_line() {
    for (line, fault) in [
        ("br label %again", "a definition cannot jump backward"),
        ("%p = alloca i8\nret i8 0", "a definition cannot have this `alloca`"),
        ("%r = add i8 %missing, 1\nret i8 %r", "`%missing`"),
        ("%r = call i8 @f(i16 0)\nret i8 %r", "cannot call `@f` with these types"),
    ] {
        let text = format!("define i8 @f(%T %x) {{\nbr label %again\nagain:\n{line}\n}}");
        let text = if line.contains("i16") { text.replace("%T %x", "i8 %x") } else { text };
        let error = with_definitions(&text, "verify", RULE).expect_status(2).stderr;
        assert!(error.contains(fault) && error.contains("acme.ll:4"), "{error}");
    }
    for (text, fault) in [
        ("define i8 @f(i8 %x) {\n%r = add %T 1, 1\nret i8 %x\n}", "acme.ll:2"),
        ("declare i8 @f()", "this file defines no function"),
        ("define i8 @llvm.ctpop(i8 %x) {\nret i8 %x\n}", "has a meaning already"),
    ] {
        let error = with_definitions(text, "verify", RULE).expect_status(2).stderr;
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_definition_that_never_ends_gives_no_verdict() {
    let endless = "define i8 @llvm.acme.average(i8 %a, i8 %b) {
        %x = call i8 @llvm.acme.average(i8 %a, i8 %b)
        %y = call i8 @llvm.acme.average(i8 %b, i8 %a)
        %r = add i8 %x, %y
        ret i8 %r
    }";
    with_definitions(endless, "verify", RULE).expect_status(3);
}

#[test]
fn the_fast_math_flags_of_a_call_count_in_a_rule() {
    let rule = |old, new| {
        format!("%r = call {old} float @f(float %x)\n=>\n%r = call {new} float @f(float %x)")
    };
    with_definitions(AVERAGE, "verify", &rule("nnan", "")).expect_status(0);
    for flag in ["nnan", "ninf"] {
        with_definitions(AVERAGE, "verify", &rule("", flag)).expect_status(1);
    }
}

#[test]
fn a_body_may_call_a_definition_for_each_lane() {
    let outer = "define <2 x i8> @llvm.acme.outer(<2 x i8> %a, <2 x i8> %b) {
        %r = call <2 x i8> @llvm.aarch64.neon.umax(<2 x i8> %a, <2 x i8> %b)
        ret <2 x i8> %r
    }";
    let module = pair("<2 x i8>", "llvm.acme.outer", "or <2 x i8> %x, zeroinitializer");
    with_definitions(outer, "tv", &module).expect_status(0);
}

#[test]
fn a_body_that_chooses_is_no_function_where_it_is_cut_off() {
    let counting = "define i8 @llvm.acme.last(i8 %n) {
        %is.zero = icmp eq i8 %n, 0
        br i1 %is.zero, label %any, label %further
      further:
        %less = sub i8 %n, 1
        %r = call i8 @llvm.acme.last(i8 %less)
        ret i8 %r
      any:
        %chosen = freeze i8 poison
        ret i8 %chosen
    }";
    let side = |name, second| {
        format!(
            "define i8 @{name}(i8 noundef %x) {{\n%n = or i8 %x, 64\n%a = call i8 @llvm.acme.last(i8 %n)\n\
             %b = {second}\n%r = sub i8 %a, %b\nret i8 %r\n}}\n"
        )
    };
    let module = side("src", "add i8 %a, 0") + &side("tgt", "call i8 @llvm.acme.last(i8 %n)");
    with_definitions(counting, "tv", &module).expect_status(3);
}
