//! `convert` keeps the meaning of what it is given, or refuses it with the reason.

use std::process::Command;

use crate::support::{Run, alive_with_input, llvm_tool, run};

/// Of a text whose lines are written with ` / ` between them.
fn convert(lines: &str) -> Run {
    alive_with_input(&["convert", "-"], lines.replace(" / ", "\n"))
}

fn verdict(command: &str, text: &str) -> String {
    alive_with_input(&[command, "-", "--format=json"], text).column("verdict").join(" ")
}

/// The verdict of what `lines` becomes, or why it becomes nothing.
#[track_caller]
fn assert_becomes(lines: &str, command: &str, expected: &str) -> String {
    let run = convert(lines);
    match run.status {
        0 => assert_eq!(verdict(command, &run.stdout), expected, "{}", run.stdout),
        _ => assert!(
            run.status == 3
                && run.stdout.is_empty()
                && run.stderr.lines().next() == Some(&format!("warning: {expected}")),
            "{lines}: {run:?}"
        ),
    }
    run.stdout
}

#[test]
fn a_rule_keeps_its_verdict_as_a_pair() {
    const HIDDEN: &str = "this rule is wrong in a way that a pair of functions cannot show";
    const LOAD: &str = "%v = load i8, ptr %p / store i8 0, %p";
    let cases = [
        ("%r = mul %x, 3 / => / %d = shl %x, 1 / %r = add %d, %x", HIDDEN),
        ("Pre: isKnownNonZero(%x) / %r = freeze %x / => / %r = %x", HIDDEN),
        ("Pre: isGuaranteedNotToBePoison(%x) / %r = shl %x, 1 / => / %r = add %x, %x", HIDDEN),
        ("%f = freeze i8 poison / %r = and %f, 1 / => / %g = lshr %f, 1 / %r = and %g, 1", HIDDEN),
        (
            "Pre: !isGuaranteedNotToBeUndef(%x) / %r = add %x, 0 / => / %r = %x",
            "`isGuaranteedNotToBeUndef` under `||` or `!` cannot be written as LLVM IR",
        ),
        (
            "%c = call i8 @f() memory(none) / %r = and %c, 0 / => / %r = 0",
            "this rule is right for a reason that a pair of functions cannot state",
        ),
        (
            "%r = smul_fix i8 %x, %y, 8 / => / %r = smul_fix %y, %x, 8",
            "this rule is not valid as LLVM IR: `llvm.smul.fix` does not have this signature",
        ),
        (&format!("{LOAD} / ret %v / => / store i8 0, %p / ret %v"), "proved"),
        (&format!("{LOAD} / ret i8 0 / => / store i8 0, %p / ret %v"), "refuted"),
        ("call @llvm.memset(%p, 0, 4, false) / => / store i32 0, %p, align 1", "proved"),
        ("%r = call fastcc i8 @f(i8 1) / => / %r = call fastcc i8 @f(i8 2)", "refuted"),
        ("Pre: hasNSW(%r) || C == 1 / %r = add %x, C / => / %r = add nsw %x, C", "refuted proved"),
        ("Pre: !hasNSW(%r) / %r = add %x, C / => / %r = add C, %x", "proved"),
        ("%r = and i1 %x, C / => / %r = and %x, C/C", "proved"),
        (
            "Pre: width(%w) == width(%x) + 1 / %r = add %x, 0 / => / %w = zext %x / %r = trunc %w",
            "proved",
        ),
        ("Pre: isKnownNonEqual(%x, %y) / %r = icmp eq %x, %y / => / %r = false", "proved"),
        ("Pre: implies(%a, %b) / %r = and %a, %b / => / %r = %a", "proved"),
        ("Pre: alwaysEither(%a, %b) / %r = and %a, %b / => / %r = true", "refuted"),
        (
            "Pre: isInRange(%x, rangeStart(sle, C), rangeEnd(sle, C)) / %r = smin %x, C / => / %r = %x",
            "proved",
        ),
        ("Pre: computeSignedMax(%x) <= C / %r = smin %x, C / => / %r = %x", "proved"),
        ("Pre: isKnownFPClass(%x, fcPositive) / %r = fabs %x / => / %r = %x", "proved"),
        ("Pre: isKnownFPClass(%x, fcSubnormal | fcSNan) / %r = fabs %x / => / %r = %x", "refuted"),
        ("Lanes: differ / %r = sub %x, C / => / %r = add %x, -C", "proved"),
        ("%p = phi [C, %a], [0, %b] / %r = sub 0, %p / => / %r = phi [-C, %a], [0, %b]", "proved"),
        ("%r = phi [%x, %a], [%y, %b] / => / %r = %x", "refuted"),
        (
            "%a = shufflevector <2 x i8> %x, poison, <3 x i32> %m / %r = xor %a, 1 / => / \
             %n = xor %x, 1 / %r = shufflevector %n, poison, %m",
            "proved",
        ),
        ("%r = shufflevector %x, %y, %m / => / %r = shufflevector %y, %x, %m", "refuted"),
        ("Pre: isFreeToInvert(%x) / %r = sub -1, %x / => / %r = xor %x, -1", "proved"),
    ];
    let opt = llvm_tool("opt");
    for (rule, expected) in cases {
        let module = assert_becomes(rule, "tv", expected);
        if let Some(opt) = opt.as_ref().filter(|_| !module.is_empty()) {
            run(Command::new(opt).arg("-disable-output"), module).expect_status(0);
        }
    }
}

#[test]
fn a_pair_keeps_its_verdict_as_a_rule() {
    const HIDDEN: &str = "this pair is wrong in a way that a rule cannot show";
    const SAME: &str = "%r = add i8 %x, 0 / ret i8 %r";
    let cases = [
        (SAME, "{ ret i8 %x", "proved"),
        (SAME, "{ %unused = udiv i8 1, %x / ret i8 %x", "refuted"),
        (SAME, "noreturn { ret i8 %x", HIDDEN),
        (
            "%a = add i8 %x, %C1 / %r = add i8 %a, %C2 / ret i8 %r",
            "{ %sum = add nsw i8 %C1, %C2 / %r = add i8 %x, %sum / ret i8 %r",
            "refuted",
        ),
        (
            "%r = and i8 %x, %C1 / ret i8 %r",
            "{ %one = udiv i8 %C1, %C1 / %c = mul i8 %one, %C1 / %r = and i8 %x, %c / ret i8 %r",
            "refuted",
        ),
        (
            &format!("%c = icmp eq i8 %x, 1 / call void @llvm.assume(i1 %c) / {SAME}"),
            "{ %c = icmp eq i8 %x, 2 / call void @llvm.assume(i1 %c) / ret i8 %x",
            HIDDEN,
        ),
        (
            &format!("%unused = call i8 @pure() / {SAME}"),
            "{ ret i8 %x",
            "this pair is right for a reason that a rule cannot state",
        ),
    ];
    for (source, target, expected) in cases {
        let parameters = "i8 %x, i8 noundef %unread, i8 noundef %C1, i8 noundef %C2";
        let pair = format!(
            "define i8 @src({parameters}) {{ / {source} / }} / \
             define\ti8 @tgt({parameters}) {target} / }} / \
             declare i8 @pure() memory(none) nounwind willreturn"
        );
        assert_becomes(&pair, "verify", expected);
    }
}

#[test]
fn one_function_has_one_signature_in_a_file() {
    let rule = |ty| format!("Name: {ty} / call void @f({ty} 0) / => / call void @f({ty} 0) / ");
    let run = convert(&(rule("i8") + &rule("i16"))).expect_status(3);
    assert!(run.stderr.contains("an earlier rule calls `@f` with another signature"));
    assert_eq!(verdict("tv", &run.stdout), "proved");
}

#[test]
fn a_malformed_function_hides_no_other_pair() {
    let module = "define i8 @src_a(i8 %x) { ret i8 %x } / define i8 @tgt_a(i8 %x) { ret i8 %y } / \
                  define i8 @src_b(i8 %x) { ret i8 %x } / define i8 @tgt_b(i8 %x) { ret i8 %x }";
    let run = convert(module).expect_status(2);
    assert_eq!(run.stdout, "Name: b\nret %x\n  =>\nret %x\n");
    assert!(
        run.stderr.starts_with("error: `%y` is not defined") && !run.stderr.contains("warning")
    );
}
