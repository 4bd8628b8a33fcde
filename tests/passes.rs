//! `tv --each-pass`, dumps of passes, and `--reduce`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::{Run, Scratch, llvm_tool, run};

const CHECKSUM: &str = include_str!("passes/checksum.ll");
const PIPELINE: &str = "function(sroa,early-cse,instcombine,gvn,simplifycfg),globaldce";
/// Spoils the shift that instcombine makes of a multiplication by 8.
const FAULT: &str = r"s/\(= shl .*\), 3$/\1, 4/";

fn tv(scratch: &Scratch, arguments: &[&str]) -> Run {
    scratch.alive(&[&["tv", "--format=json", "--timeout=120"], arguments].concat())
}

/// Each result as `NAME PASS VERDICT`.
fn steps(run: &Run) -> Vec<String> {
    let [names, passes, verdicts] = ["name", "pass", "verdict"].map(|field| run.column(field));
    (0..names.len()).map(|at| format!("{} {} {}", names[at], passes[at], verdicts[at])).collect()
}

fn refuted(run: &Run) -> Vec<String> {
    steps(run).into_iter().filter(|step| step.ends_with(" refuted")).collect()
}

/// An `opt` whose output and dump are edited by a script of `sed`.
fn faulty_opt(scratch: &Scratch, opt: &Path, edit: &str) -> String {
    let script = format!(
        "#!/bin/sh\nlog=$(mktemp)\nout=$('{}' \"$@\" 2>\"$log\")\nstatus=$?\n\
         sed '{edit}' \"$log\" >&2\nrm \"$log\"\nprintf '%s\\n' \"$out\" | sed '{edit}'\nexit $status\n",
        opt.display()
    );
    // A file that this process had open for writing may still be so in another test's child.
    let (draft, path) = (scratch.write("draft", script), scratch.path("faulty-opt"));
    fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
    run(Command::new("cp").args([&draft, &path]), "").expect_status(0);
    path
}

fn dump(opt: &Path, module: &str, passes: &str, options: &[&str]) -> String {
    let mut command = Command::new(opt);
    command.args(["-disable-output", &format!("-passes={passes}")]).args(options);
    run(&mut command, module).expect_status(0).stderr
}

/// Checks that `out.ll` is small, refuted and good LLVM, and gives its text.
#[track_caller]
fn reduced(scratch: &Scratch, opt: &Path) -> String {
    let text = scratch.read("out.ll");
    assert!(text.lines().filter(|line| line.starts_with("  ")).count() < 10, "{text}");
    assert_eq!(tv(scratch, &["out.ll"]).column("verdict"), ["refuted"], "{text}");
    run(Command::new(opt).args(["-passes=verify", "-disable-output"]), &text).expect_status(0);
    text
}

#[test]
fn a_planted_fault_is_named_and_reduced() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    scratch.write("a.ll", CHECKSUM.replace("i32 %seed,", "i32 noundef %seed,"));
    let each_pass = ["a.ll", "--passes", PIPELINE, "--each-pass", "--reduce=out.ll", "--opt"];
    let right = tv(&scratch, &[&each_pass[..], &[opt.to_str().unwrap()]].concat()).expect_status(0);
    assert!(right.stderr.contains("nothing is refuted, so out.ll is not written"), "{right:?}");
    assert!(right.stderr.contains("1 function is deleted from a.ll by the passes: `@twice`"));

    let faulty = faulty_opt(&scratch, &opt, FAULT);
    let run = tv(&scratch, &[&each_pass[..], &[&faulty]].concat()).expect_status(1);
    assert_eq!(refuted(&run), ["checksum InstCombinePass refuted"]);
    assert_eq!(steps(&run)[..2], ["twice SROAPass proved", "checksum SROAPass proved"]);
    let last = run.results().pop().unwrap();
    assert_eq!((&last["file"], &last["line"]), (&"a.ll".into(), &14.into()));
    let text = reduced(&scratch, &opt);
    assert!(text.contains("= mul i32") && text.starts_with("; opt -passes='function(instcombine<"));
    let again = tv(&scratch, &["out.ll", "--func=src", "--passes=instcombine", "--opt", &faulty]);
    assert_eq!(again.column("verdict"), ["refuted"]);
}

/// LLVM 22 gives `cttz((1 - x) & x)` a range that is wrong for undef.
#[test]
fn a_real_fault_of_instcombine_is_named_and_reduced() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    scratch.write("a.ll", CHECKSUM);
    let program = format!("--opt={}", opt.display());
    for (options, blamed) in [
        (&["--passes=default<O2>", "--each-pass"][..], "checksum InstCombinePass refuted"),
        (&["--passes=sroa,instcombine"], "checksum  refuted"),
    ] {
        let run = tv(&scratch, &[&["a.ll", "--reduce=out.ll", &program], options].concat());
        assert_eq!(refuted(&run.expect_status(1)), [blamed]);
        assert!(reduced(&scratch, &opt).contains("call range(i32 1, 33) i32 @llvm.cttz"));
        let again = tv(&scratch, &["out.ll", "--func=src", "--passes=instcombine", &program]);
        assert_eq!(again.column("verdict"), ["refuted"]);
        fs::remove_file(scratch.path("out.ll")).unwrap();
    }
    // Without the pass to ask, the range must still be wrong for undef alone.
    let optimized = run(Command::new(&opt).args(["-S", "-passes=default<O1>"]), CHECKSUM).stdout;
    scratch.write("b.ll", optimized);
    tv(&scratch, &["a.ll", "b.ll", "--reduce=out.ll"]).expect_status(1);
    reduced(&scratch, &opt);
    assert_eq!(tv(&scratch, &["out.ll", "--disable-undef-input"]).column("verdict"), ["proved"]);
}

#[test]
fn a_fault_in_a_dump_is_named_and_both_sides_are_cut_together() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    let module = CHECKSUM.replace("i32 %seed,", "i32 noundef %seed,");
    let passes =
        format!("no-op-module,{}", PIPELINE.replace("combine", "combine<no-verify-fixpoint>"));
    for option in ["-print-changed", "-print-after-all", "-print-before-all"] {
        let printed = dump(&opt, &module, &passes, &[option, "-print-module-scope"]);
        scratch.write("dump", run(Command::new("sed").arg(FAULT), &printed).stdout);
        let run = tv(&scratch, &["dump", "--reduce=out.ll"]).expect_status(1);
        assert_eq!(refuted(&run), ["checksum InstCombinePass refuted"], "{option}");
        let line = run.results()[0]["line"].as_u64().unwrap() as usize;
        assert!(printed.lines().nth(line - 1).unwrap().starts_with("define internal i32 @twice"));
        let text = reduced(&scratch, &opt);
        assert!(text.contains("= mul i32") && text.contains("= shl i32"), "{text}");
    }
}

#[test]
fn a_reduced_pair_keeps_its_own_fault_and_makes_no_other() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    // `nuw` is right because of the mask, and would be wrong without it.
    let function = |name, flag, shift| {
        format!(
            "define i8 @{name}(i8 noundef %0, i8 noundef %1, ptr noundef %2) {{
  %4 = and i8 %0, 15
  %5 = add {flag} i8 %4, 100
  %6 = mul i8 %5, %1
  %7 = {shift} i8 %6, 2
  %8 = xor i8 %7, %0
  store i8 %8, ptr %2
  ret i8 %5
}}
"
        )
    };
    scratch.write("a.ll", function("src7", "", "ashr") + &function("tgt7", "nuw", "lshr"));
    tv(&scratch, &["a.ll", "--reduce=out.ll"]).expect_status(1);
    let text = reduced(&scratch, &opt);
    assert!(text.contains("ashr") && text.contains("lshr") && !text.contains("nuw"), "{text}");
    let hurried =
        tv(&scratch, &["a.ll", "--reduce=out.ll", "--reduce-timeout=1e-9"]).expect_status(1);
    assert!(hurried.stderr.contains("src7 as it is; it was stopped early"), "{hurried:?}");
    assert_eq!(tv(&scratch, &["out.ll"]).column("verdict"), ["refuted"]);
    let run = tv(&scratch, &["a.ll", "--reduce=./a.ll"]).expect_status(2);
    assert!(run.stderr.contains("a.ll, which is an input"), "{run:?}");
    tv(&scratch, &[".", "--reduce=a.ll"]).expect_status(2);
}

#[test]
fn values_that_are_equal_only_by_chance_are_not_cut_together() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    // The first two lines and the last two differ rightly, and the third wrongly.
    let module = "
define i8 @src(i8 noundef %0, i8 noundef %1) {
  %3 = urem i8 %0, 16
  %4 = mul i8 %3, 4
  %5 = add i8 %4, %1
  %6 = sub i8 %5, 7
  %7 = udiv i8 %6, 2
  ret i8 %7
}
define i8 @tgt(i8 noundef %0, i8 noundef %1) {
  %3 = shl i8 %0, 2
  %4 = and i8 %3, 60
  %5 = or i8 %4, %1
  %6 = add i8 %5, -7
  %7 = lshr i8 %6, 1
  ret i8 %7
}";
    scratch.write("a.ll", module);
    tv(&scratch, &["a.ll", "--reduce=out.ll"]).expect_status(1);
    let text = reduced(&scratch, &opt);
    let opcodes = text.lines().filter_map(|line| line.split(" = ").nth(1)?.split(' ').next());
    assert_eq!(opcodes.collect::<Vec<_>>(), ["add", "or"], "{text}");
}

#[test]
fn a_pass_that_deletes_its_loop_is_told_from_the_next() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    let module = "
define i8 @f(i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %x
}";
    scratch.write("a.ll", module);
    let each_pass = |passes| {
        steps(&tv(&scratch, &["a.ll", "--each-pass", passes, "--opt", opt.to_str().unwrap()]))
    };
    assert_eq!(each_pass("--passes=loop(loop-deletion)"), ["f LoopDeletionPass proved"]);
    let apart = each_pass("--passes=loop(loop-deletion),simplifycfg");
    assert_eq!(apart, ["f LoopDeletionPass proved", "f SimplifyCFGPass proved"]);
    let chosen = ["a.ll", "--each-pass", "--passes=loop(loop-deletion)", "--func=f", "--opt"];
    let run = tv(&scratch, &[&chosen[..], &[opt.to_str().unwrap()]].concat());
    assert_eq!(steps(&run), ["f LoopDeletionPass proved"]);

    let options = ["-print-changed", "-print-module-scope"];
    scratch.write("dump", dump(&opt, module, "loop(loop-deletion),simplifycfg", &options));
    assert_eq!(steps(&tv(&scratch, &["dump"])), ["f LoopDeletionPass + SimplifyCFGPass proved"]);
    scratch.write("dump", dump(&opt, module, "loop(loop-deletion)", &options));
    let run = tv(&scratch, &["dump"]).expect_status(3);
    assert!(run.stderr.contains("does not show the functions after LoopDeletionPass"), "{run:?}");
}

#[test]
fn the_passes_over_loops_are_proved_for_every_iteration() {
    let (Some((opt, clang)), scratch) = (llvm_tool("opt").zip(llvm_tool("clang")), Scratch::new())
    else {
        return;
    };
    let mut compile = Command::new(clang);
    compile.args(["-O2", "-Xclang", "-disable-llvm-passes", "-xc", "-S", "-emit-llvm", "-o-", "-"]);
    scratch
        .write("a.ll", run(&mut compile, include_str!("passes/loops.c")).expect_status(0).stdout);
    let passes = "--passes=function(sroa,early-cse,simplifycfg,instcombine),inline,function(\
        loop-mssa(loop-rotate,licm),simplifycfg,loop(indvars),jump-threading,gvn,dse,loop(loop-unroll-full))";
    let run = tv(&scratch, &["a.ll", "--each-pass", passes, "--opt", opt.to_str().unwrap()]);
    let steps = steps(&run.expect_status(0));
    for step in [
        "total SROAPass",
        "total SimplifyCFGPass",
        "total LoopRotatePass",
        "total IndVarSimplifyPass",
        "scale LICMPass",
        "twice_the_total InlinerPass",
        "mark JumpThreadingPass",
        "mark DSEPass",
        "four LoopFullUnrollPass",
    ] {
        assert!(steps.contains(&format!("{step} proved")), "{step}: {steps:#?}");
    }
}

#[test]
fn an_unrolled_loop_is_proved_with_its_remainder() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    let module = "
declare void @use(i32)
define void @f(i32 noundef range(i32 1, 0) %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}";
    scratch.write("a.ll", module);
    for place in ["-unroll-runtime-epilog=true", "-unroll-runtime-epilog=false"] {
        let mut unroll = Command::new(&opt);
        unroll.args(["-S", "-passes=loop-unroll<runtime>", "-unroll-count=4", place]);
        let unrolled = run(&mut unroll, module).expect_status(0).stdout;
        let shortened = unrolled.replace("and i32 %n, 3", "and i32 %n, 1");
        for (target, verdict) in [(unrolled, "proved"), (shortened, "refuted")] {
            scratch.write("b.ll", target);
            assert_eq!(tv(&scratch, &["a.ll", "b.ll"]).column("verdict"), [verdict], "{place}");
        }
    }
}

#[test]
fn a_pass_over_the_module_is_blamed_only_with_cause() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    let module = "
@limit = internal global i8 7
define internal i8 @clamp(i8 %x, i8 %unused) {
  %small = icmp ult i8 %x, 10
  %r = select i1 %small, i8 %x, i8 10
  ret i8 %r
}
define linkonce_odr i8 @inlined(i8 %x) {
  ret i8 %x
}
define i8 @five(i8 %ignored) {
  ret i8 5
}
define i8 @caller(i8 noundef %y) {
  %a = call i8 @clamp(i8 1, i8 %y)
  %b = call i8 @clamp(i8 3, i8 %y)
  %z = call i8 @inlined(i8 %y)
  %c = call i8 @five(i8 %z)
  %d = load i8, ptr @limit
  %ab = add i8 %a, %b
  %cd = add i8 %c, %d
  %r = xor i8 %ab, %cd
  ret i8 %r
}
define i8 @alone(i8 noundef %x) {
  %k = add i8 40, 2
  %r = xor i8 %x, %k
  ret i8 %r
}";
    scratch.write("a.ll", module);
    for passes in ["ipsccp", "deadargelim", "function-attrs", "inline", "globalopt", "attributor"] {
        let arguments = ["a.ll", "--each-pass", "--passes", passes, "--opt", opt.to_str().unwrap()];
        let run = tv(&scratch, &arguments);
        assert!(!steps(&run).is_empty() && refuted(&run).is_empty(), "{passes}: {run:?}");
    }
    let faulty = faulty_opt(&scratch, &opt, "s/%x, 42/%x, 43/");
    let run = tv(&scratch, &["a.ll", "--each-pass", "--passes=ipsccp", "--opt", &faulty]);
    assert_eq!(refuted(&run), ["alone IPSCCPPass refuted"]);
}

#[test]
fn further_arguments_reach_opt_and_its_failure_is_an_error() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    scratch.write("a.ll", CHECKSUM);
    let with = |argument| {
        let common = ["a.ll", "--passes=sroa,early-cse", "--each-pass", "--func=checksum", "--opt"];
        tv(&scratch, &[&common[..], &[opt.to_str().unwrap(), "--opt-arg", argument]].concat())
    };
    assert_eq!(steps(&with("-opt-disable=sroa")), ["checksum EarlyCSEPass proved"]);
    let run = with("-invented").expect_status(2);
    assert!(run.stderr.contains("Unknown command line argument '-invented'"), "{run:?}");
}

/// The result for a function that is printed alone before and after a pass, below `start`.
fn alone(start: &str, header: &str, bodies: [&str; 2]) -> String {
    let print = |event, body| {
        format!("; *** IR Dump {event} GVNPass on f ***\ndefine {header} {{\n  {body}\n}}\n")
    };
    let scratch = Scratch::new();
    scratch.write(
        "dump",
        format!("{start}\n{}{}", print("Before", bodies[0]), print("After", bodies[1])),
    );
    let result = tv(&scratch, &["dump"]).results().pop().unwrap();
    let [verdict, reason] = ["verdict", "reason"].map(|it| result[it].as_str().unwrap_or_default());
    assert_eq!(verdict == "unsupported", reason.ends_with("rerun with -print-module-scope"));
    verdict.into()
}

#[test]
fn what_a_function_alone_leaves_out_decides_no_verdict() {
    let double = "%r = mul i8 %x, 2\n  ret i8 %r";
    assert_eq!(alone("", "i8 @f(i8 %x) #0", [double, "%r = shl i8 %x, 1\n  ret i8 %r"]), "proved");
    assert_eq!(alone("", "i8 @f(i8 %x) #0", [double, "%r = shl i8 %x, 2\n  ret i8 %r"]), "refuted");
    // The group may flush denormals, and the layout may be big-endian.
    let times_one = ["%r = fmul float %x, 1.0\n  ret float %r", "ret float %x"];
    assert_eq!(alone("", "float @f(float %x) #0", times_one), "unsupported");
    let low_byte = [
        "%w = load i16, ptr %p\n  %r = trunc i16 %w to i8\n  ret i8 %r",
        "%r = load i8, ptr %p\n  ret i8 %r",
    ];
    assert_eq!(alone("", "i8 @f(ptr %p)", low_byte), "unsupported");

    let start = "*** IR Dump At Start ***\n; ModuleID = 'a'\n@g = global i8 0\ndeclare i8 @h()\n\
        attributes #1 = { nounwind }\n!0 = !{i8 0, i8 9}";
    assert_eq!(alone(start, "i8 @f(ptr %p)", low_byte), "proved");
    for bodies in [
        // `!0` and `#1` need not be those of the start.
        ["%r = load i8, ptr %p, !range !0\n  ret i8 %r", "ret i8 0"],
        ["%r = load i8, ptr %p\n  ret i8 %r", "%r = load i8, ptr %p, !range !0\n  ret i8 %r"],
        ["%r = call i8 @h() #1\n  ret i8 0", "ret i8 0"],
        ["%r = call i8 @h()\n  ret i8 %r", "%r = call i8 @h() #1\n  ret i8 %r"],
        // The pass may have aligned the global, or made another.
        ["%r = load i8, ptr @g\n  ret i8 %r", "%r = load i8, ptr @g, align 8\n  ret i8 %r"],
        ["ret i8 0", "%r = load i8, ptr @table\n  ret i8 %r"],
    ] {
        assert_eq!(alone(start, "i8 @f(ptr %p)", bodies), "unsupported", "{bodies:?}");
    }
}

#[test]
fn clang_is_followed_into_its_code_generator() {
    let (Some(clang), scratch) = (llvm_tool("clang"), Scratch::new()) else { return };
    let source =
        "struct S { int a, b; };\nint f(struct S *s, int k) { return k ? s->a * 8 : s->b; }";
    for options in ["-print-changed", "-print-after-all"].map(|it| [it, "-print-module-scope"]) {
        for options in [&options[..], &options[..1]] {
            let mut command = Command::new(&clang);
            command.args(["-O2", "-g", "-xc", "-S", "-o-", "-"]);
            command.args(options.iter().flat_map(|option| ["-mllvm", option]));
            scratch.write("dump", run(&mut command, source).expect_status(0).stderr);
            let run = tv(&scratch, &["dump", "--each-pass"]);
            let sroa =
                if options.len() == 2 { "f SROAPass proved" } else { "f SROAPass unsupported" };
            assert!(steps(&run).contains(&sroa.into()), "{options:?}: {run:?}");
            assert!([0, 3].contains(&run.status), "{options:?}: {run:?}");
        }
    }
}

#[test]
fn a_damaged_dump_is_an_error_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("dump", "noise\n*** IR Dump At Start ***\n; ModuleID = 'a'\n@g = globl i8 0\n");
    let run = tv(&scratch, &["dump", "--each-pass"]).expect_status(2);
    assert!(run.stderr.starts_with("error: dump:4: "), "{run:?}");
    scratch.write("a.ll", CHECKSUM);
    let run = tv(&scratch, &["a.ll", "--each-pass"]).expect_status(2);
    assert!(run.stderr.contains("a.ll is no dump of IR; give --passes"), "{run:?}");
}
