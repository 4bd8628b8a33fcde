//! `alive-rs opt`: the cases in `tests/opt/`, its options, and real programs.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use crate::support::{
    BINARY, Scratch, alive_with_input, case_files, llvm_tool, repository, required_in_ci, run,
};

const RULES: &str = "\
Name: add-zero
%r = add %x, 0
=>
%r = %x

Name: shift-twice
Pre: hasOneUse(%a)
%a = lshr %x, 1
%r = lshr %a, 1
=>
%r = lshr %x, 2
";

const MODULE: &str = "\
define i8 @f(i8 %x) {
  %a = add i8 0, %x
  %b = lshr i8 %a, 1
  %c = lshr i8 %b, 1
  %d = xor i8 %b, %c
  ret i8 %d
}
";

/// The text after the line `--- name`, up to the next such line.
fn section<'a>(case: &'a str, name: &str) -> &'a str {
    let rest = case.split_once(&format!("--- {name}\n")).map_or("", |(_, rest)| rest);
    rest.find("\n--- ").map_or(rest, |end| &rest[..=end])
}

fn arguments(case: &str) -> Vec<&str> {
    let options = section(case, "options").split_whitespace();
    ["opt", "in.ll", "--rules", "rules.opt"].into_iter().chain(options).collect()
}

fn scratch_with(rules: &str, module: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rules.opt", rules);
    scratch.write("in.ll", module);
    scratch
}

#[test]
fn cases_give_their_output_which_llvm_accepts() {
    let opt = llvm_tool("opt");
    for path in case_files("tests/opt", "case") {
        let case = fs::read_to_string(&path).unwrap();
        let scratch = scratch_with(section(&case, "rules"), section(&case, "input"));
        let result = scratch.alive(&arguments(&case)).expect_status(0);
        assert_eq!(result.stdout, section(&case, "output"), "{path:?}");
        assert_eq!(result.stderr, section(&case, "stderr"), "{path:?}");
        if let Some(opt) = &opt {
            let arguments = ["-passes=verify", "-disable-output"];
            run(Command::new(opt).args(arguments), &result.stdout).expect_status(0);
        }
    }
}

#[test]
fn validation_refutes_no_case() {
    let mut proved = 0;
    for path in case_files("tests/opt", "case") {
        let case = fs::read_to_string(&path).unwrap();
        let scratch = scratch_with(section(&case, "rules"), section(&case, "input"));
        let result = scratch.alive(&[arguments(&case), vec!["--validate"]].concat());
        assert!(matches!(result.status, 0 | 3), "{path:?}: {}", result.stderr);
        assert_eq!(result.stdout, section(&case, "output"), "{path:?}");
        proved += usize::from(result.status == 0);
    }
    assert!(proved >= 15, "only {proved} cases were proved");
}

#[test]
fn stats_and_explanations_name_rules_and_lines() {
    let scratch = scratch_with(RULES, MODULE);
    let report = |option| scratch.alive(&["opt", "in.ll", "--rules", "rules.opt", option]).stderr;
    assert_eq!(
        report("--stats"),
        "      1 add-zero\n      1 (constant moved to the right)\n\
         never fired: shift-twice\n\
         1 of 1 functions changed; instructions: 5 before, 4 after\n"
    );
    assert_eq!(
        report("--explain"),
        "in.ll:2: (constant moved to the right): %a = add i8 0, %x\n\
         in.ll:2: add-zero: %a = add i8 0, %x\n"
    );
    assert_eq!(
        report("--explain=shift-twice"),
        "in.ll:3: shift-twice did not fire, as nothing matches `%a = lshr %x, 1`: %b = lshr i8 %a, 1\n\
         in.ll:4: shift-twice did not fire, as `hasOneUse(%a)` is not known to hold: %c = lshr i8 %b, 1\n"
    );
    assert_eq!(
        report("--explain=typo"),
        "error: no rule that the optimizer runs is named `typo`\n"
    );
}

#[test]
fn the_output_may_replace_the_input() {
    let scratch = scratch_with(RULES, MODULE);
    scratch.alive(&["opt", "in.ll", "--rules", "rules.opt", "-o", "in.ll"]).expect_status(0);
    let expected = MODULE.replace("  %a = add i8 0, %x\n", "").replace("%a", "%x");
    assert_eq!(scratch.read("in.ll"), expected);
}

#[test]
fn bad_input_leaves_the_output_alone() {
    let scratch = scratch_with(RULES, MODULE);
    scratch.write("bad.ll", MODULE.replace("%b, %c", "%b, %e"));
    scratch.write("bad.opt", "%r = add %x\n=>\n%r = %x\n");
    scratch.write("in.bc", b"BC\xc0\xde\x35\x14\0\0");
    scratch.write("out.ll", "old");
    for (arguments, message) in [
        (&["bad.ll"][..], "`%e` is not defined"),
        (&["in.bc"], "llvm-dis"),
        (&["in.ll", "--rules", "bad.opt"], "bad.opt:1:"),
        (&["in.ll", "--rules", "missing.opt"], "missing.opt"),
    ] {
        let result =
            scratch.alive(&[&["opt", "-o", "out.ll"], arguments].concat()).expect_status(2);
        assert!(result.stderr.contains(message), "{}", result.stderr);
        assert_eq!(scratch.read("out.ll"), "old");
    }
}

#[test]
fn a_full_disk_leaves_the_output_alone() {
    let scratch = Scratch::new();
    scratch.write("in.ll", MODULE);
    // No file may grow, as on a full disk.
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" opt in.ll -o in.ll";
    let mut shell = Command::new("sh");
    let failed = run(shell.args(["-c", script, BINARY]).current_dir(scratch.path("")), "");
    assert!(failed.expect_status(2).stderr.starts_with("error: cannot write in.ll: "));
    assert_eq!(scratch.read("in.ll"), MODULE);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn long_chains_need_no_deep_stack() {
    let mut module = "define i32 @f(i32 %v0) {\n".to_string();
    for n in 0..30_000 {
        writeln!(module, "%v{} = add i32 %v{n}, 1\nbr label %b{n}\nb{n}:", n + 1).unwrap();
    }
    let result = alive_with_input(&["opt", "-"], module + "ret i32 %v30000\n}").expect_status(0);
    let additions: Vec<&str> = result.stdout.lines().filter(|line| line.contains("add")).collect();
    assert_eq!(additions, ["%v30000 = add i32 %v0, 30000"]);
}

/// Optimizes `front.ll`, and checks that `execute` prints the same for the object code of each.
fn behaves_as_before(scratch: &Scratch, execute: impl Fn(&str) -> String) {
    let (Some(opt), Some(clang)) = (llvm_tool("opt"), llvm_tool("clang")) else { return };
    let sroa = ["-S", "-passes=sroa", &scratch.path("front.ll"), "-o", &scratch.path("in.ll")];
    run(Command::new(opt).args(sroa), "").expect_status(0);
    let one_thread = scratch.alive(&["opt", "in.ll", "-o", "out.ll", "-j1"]).expect_status(0);
    assert!(!one_thread.stderr.contains("cycle"), "{}", one_thread.stderr);
    let (before, after) = (scratch.read("in.ll"), scratch.read("out.ll"));
    assert!(after.lines().count() + 25 < before.lines().count(), "too little has changed");
    assert!(scratch.alive(&["opt", "in.ll", "-j4"]).stdout == after, "threads change the output");
    assert!(scratch.alive(&["opt", "out.ll"]).stdout == after, "this is no fixed point");

    let printed = |module: &str, level: &str| {
        let (module, object) = (scratch.path(module), scratch.path("program.o"));
        let arguments =
            ["-c", "-w", "-fPIC", "-fverify-intermediate-code", level, &module, "-o", &object];
        run(Command::new(&clang).args(arguments), "").expect_status(0);
        execute(&object)
    };
    let expected = printed("in.ll", "-O0");
    assert!(expected.lines().count() >= 4, "{expected}");
    assert_eq!(printed("out.ll", "-O0"), expected);
    // A wrong flag shows only once LLVM relies on it.
    assert_eq!(printed("out.ll", "-O1"), expected);
}

#[test]
fn a_c_program_behaves_as_before() {
    let Some(clang) = llvm_tool("clang") else { return };
    let (scratch, source) = (Scratch::new(), repository("tests/opt/programs/mixed.c"));
    let flags = "-w -g -O1 -ffp-contract=off -Xclang -disable-llvm-passes -S -emit-llvm -o";
    let mut compile = Command::new(&clang);
    run(compile.args(flags.split(' ')).arg(scratch.path("front.ll")).arg(source), "")
        .expect_status(0);
    behaves_as_before(&scratch, |object| {
        let program = scratch.path("program");
        run(Command::new(&clang).args([object, "-lm", "-o", &program]), "").expect_status(0);
        run(&mut Command::new(program), "").expect_status(0).stdout
    });
}

#[test]
fn a_rust_program_behaves_as_before() {
    // LLVM 22's tools do not read the IR of a later LLVM.
    let version = run(Command::new("rustc").arg("-vV"), "").stdout;
    let llvm =
        version.split("LLVM version: ").nth(1).and_then(|rest| rest[..2].parse::<u32>().ok());
    if required_in_ci(llvm.filter(|&major| major <= 22), "a rustc on LLVM 22 or earlier").is_none()
    {
        return;
    }
    let (scratch, source) = (Scratch::new(), repository("tests/opt/programs/mixed.rs"));
    let flags = "--edition=2024 --crate-type=lib --emit=llvm-ir -g -Copt-level=2 -Ccodegen-units=1 \
                 -Cno-prepopulate-passes -o";
    let mut compile = Command::new("rustc");
    run(compile.args(flags.split(' ')).arg(scratch.path("front.ll")).arg(source), "")
        .expect_status(0);
    let main =
        scratch.write("main.rs", "extern \"C\" { fn run(); } fn main() { unsafe { run() } }");
    behaves_as_before(&scratch, |object| {
        let (program, link) = (scratch.path("program"), format!("-Clink-arg={object}"));
        run(Command::new("rustc").args([&main, &link, "-o", &program]), "").expect_status(0);
        run(&mut Command::new(program), "").expect_status(0).stdout
    });
}

/// `tv` shows that no answer is wrong, and the count that none is missed.
#[test]
fn relations_between_two_comparisons_are_found_exactly() {
    const PREDICATES: [&str; 6] = ["eq", "ne", "ult", "uge", "sle", "sgt"];
    let holds = |predicate, a: i8, b: i8| match predicate {
        "eq" => a == b,
        "ne" => a != b,
        "ult" => (a as u8) < b as u8,
        "uge" => a as u8 >= b as u8,
        "sle" => a <= b,
        _ => a > b,
    };
    let (mut module, mut exclusive) = (String::new(), 0);
    for (p, q) in PREDICATES.iter().flat_map(|&p| PREDICATES.map(|q| (p, q))) {
        let mut add = |first: String, second: String, overlap: bool| {
            let name = module.len();
            let _ = writeln!(
                module,
                "define i1 @f{name}(i8 noundef %x, i8 noundef %y) {{\n  %a = icmp {p} i8 {first}\n  \
                 %b = icmp {q} i8 {second}\n  %r = and i1 %a, %b\n  ret i1 %r\n}}"
            );
            exclusive += usize::from(!overlap);
        };
        let all = || i8::MIN..=i8::MAX;
        for (c, d) in [(0, 0), (5, 6), (6, 5), (-1, 3), (127, -128), (-128, -7), (3, -1)] {
            let overlap = all().any(|x| holds(p, x, c) && holds(q, x, d));
            add(format!("%x, {c}"), format!("%x, {d}"), overlap);
        }
        let overlap = all().any(|x| all().any(|y| holds(p, x, y) && holds(q, y, x)));
        add("%x, %y".into(), "%y, %x".into(), overlap);
    }
    let rule = "Name: never\nPre: neverBoth(%a, %b)\n%r = and %a, %b\n=>\n%r = false";
    let arguments = ["opt", "in.ll", "--rules=rules.opt", "--validate", "--stats"];
    let result = scratch_with(rule, &module).alive(&arguments).expect_status(0);
    assert!(result.stderr.contains(&format!(" {exclusive} never\n")), "{}", result.stderr);
}

#[test]
fn a_folder_is_reported_on_and_written_only_on_request() {
    let scratch = scratch_with(RULES, MODULE);
    scratch.write("corpus/a.ll", MODULE);
    scratch.write("corpus/more/b.ll", MODULE.to_owned() + &MODULE.replace("@f", "@g"));
    scratch.write("corpus/notes.txt", "not IR");
    let opt =
        |more: &[&str]| scratch.alive(&[&["opt", "corpus", "--rules", "rules.opt"], more].concat());
    let report = opt(&[]).expect_status(0);
    assert_eq!(
        report.stdout + &report.stderr,
        "      3 add-zero  in 3 functions of 2 files, first at corpus/a.ll:2\n\
         \x20     3 (constant moved to the right)  in 3 functions of 2 files, first at corpus/a.ll:2\n\
         never fired: shift-twice\n\
         3 of 3 functions changed; instructions: 15 before, 12 after\n"
    );
    assert_eq!(scratch.read("corpus/a.ll"), MODULE);
    assert_eq!(
        opt(&["--explain=shift-twice"]).stderr,
        "corpus/a.ll:3: shift-twice did not fire, as nothing matches `%a = lshr %x, 1`: %b = lshr i8 %a, 1\n\
         \x20   and at 2 more: corpus/more/b.ll:3, corpus/more/b.ll:10\n\
         corpus/a.ll:4: shift-twice did not fire, as `hasOneUse(%a)` is not known to hold: %c = lshr i8 %b, 1\n\
         \x20   and at 2 more: corpus/more/b.ll:4, corpus/more/b.ll:11\n"
    );

    assert!(opt(&["-o", "corpus/more"]).expect_status(2).stderr.contains("into the input folder"));

    // A malformed module costs only its own result.
    scratch.write("corpus/bad.ll", "define");
    assert!(opt(&["-o", "out"]).expect_status(2).stderr.contains("corpus/bad.ll:1"));
    assert!(!scratch.read("out/more/b.ll").contains("add i8"));
    assert!(opt(&["-o", "-"]).expect_status(2).stderr.contains("need a folder"));
}

#[test]
fn a_dry_run_writes_no_module() {
    let result = scratch_with(RULES, MODULE).alive(&["opt", "in.ll", "--dry-run"]).expect_status(0);
    assert!(result.stdout.is_empty() && result.stderr.contains("1 of 1 functions changed"));
}

#[test]
fn a_ledger_vouches_only_for_the_rule_that_it_recorded() {
    let scratch = scratch_with(RULES, MODULE);
    scratch.alive(&["verify", "rules.opt", "--proofs", "proofs", "--filter=add"]).expect_status(0);
    let opt = |proofs| scratch.alive(&["opt", "in.ll", "--rules", "rules.opt", "--proofs", proofs]);
    assert!(!opt("proofs").expect_status(0).stdout.contains("add i8"));
    scratch.write("rules.opt", RULES.replace("%r = %x", "%r = 0"));
    let result = opt("proofs").expect_status(0);
    assert!(
        result.stdout.contains("add i8") && result.stderr.contains("it is refuted"),
        "{}",
        result.stderr
    );
    assert!(opt("missing").expect_status(2).stderr.contains("not a folder"));
}

#[test]
fn given_rules_get_the_mechanisms_only_on_request() {
    let module =
        "define i8 @f(i8 %x) {\n  %a = or i8 %x, 16\n  %r = and i8 %a, 15\n  ret i8 %r\n}\n";
    let scratch = scratch_with(RULES, module);
    let opt = |more: &[&str]| {
        scratch.alive(&[&["opt", "in.ll", "--rules", "rules.opt"], more].concat()).stdout
    };
    assert_eq!(opt(&[]), module);
    assert_eq!(
        opt(&["--mechanisms"]),
        "define i8 @f(i8 %x) {\n  %r = and i8 %x, 15\n  ret i8 %r\n}\n"
    );
}
