//! Inputs at and past the stated limits, under a cap on memory and processor time.

use std::fs::File;

use crate::support::{Scratch, capped, command, crash};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Instructions from `%v1` on, each of which has the one before it in place of `#`.
fn chain(count: usize, instruction: &str) -> String {
    lines(count, |n| format!("%v{} = {}", n + 1, instruction.replace('#', &format!("%v{n}"))))
}

fn pair(parameters: &str, source: &str, target: &str) -> String {
    let define = |name, body| format!("define i32 @{name}({parameters}) {{\n{body}\n}}\n");
    define("src", source) + &define("tgt", target) + "declare void @f()\n"
}

/// A body with one block of phis, whose names begin with `prefix`.
fn phis(count: usize, prefix: &str) -> String {
    let phis = lines(count, |n| format!("%{prefix}{n} = phi i32 [%x, %entry], [{n}, %loop]"));
    format!(
        "entry:\nbr label %loop\nloop:\n{phis}%again = icmp eq i32 %{prefix}0, 7\n\
         br i1 %again, label %loop, label %exit\nexit:\nret i32 %{prefix}1"
    )
}

fn nested(open: &str, inner: &str, close: &str) -> String {
    [open.repeat(50_000), inner.into(), close.repeat(50_000)].concat()
}

/// The verdict on the one rule or pair in `text`, and all that was printed.
#[track_caller]
fn verdict(text: &str, timeout: &str) -> (String, String) {
    let scratch = Scratch::new();
    scratch.write("input", text);
    let command = if text.contains("define") { "tv" } else { "verify" };
    let run = capped(&scratch, &[command, "input", "--timeout", timeout, "--format", "json"]);
    assert_eq!(crash(&run), None, "{text:.200}");
    if command == "tv" {
        assert_eq!(crash(&capped(&scratch, &["opt", "input"])), None, "{text:.200}");
    }
    (run.column("verdict").pop().unwrap_or_default(), run.stdout + &run.stderr)
}

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let rule = |source: &str, target: &str| format!("%r = {source}\n=>\n%r = {target}\n");
    let function = |code: &str| pair("ptr %p", &format!("{code}\nret i32 0"), "ret i32 0");
    let comparisons = lines(7, |n| format!("%c{n} = fcmp oeq %x{n}, %y{n}"));
    let cases = [
        (rule("add i65537 %x, 0", "%x"), "i65537"),
        (rule("add <4000000000 x i8> %x, %y", "%x"), "65536 elements"),
        (rule("add %x, C", &nested("(", "C", ")")), "200 deep"),
        (rule("add %x, C", &format!("C{}", " + 1".repeat(50_000))), "20000 values"),
        (rule("add %x, 0", &"9".repeat(1_000_000)), "too large"),
        (format!("Pre: {}\n{}", nested("!", "true", ""), rule("add %x, 0", "%x")), "200 deep"),
        (chain(10_000, "add #, 1") + &rule("add %v0, 0", "%v0"), "1000 lines"),
        (comparisons + &rule("add %x, 0", "%x"), "4096 combinations"),
        (function(&format!("alloca {}", nested("[1 x ", "i8", "]"))), "200 deep"),
        (function("store [4000000000 x i8] zeroinitializer, ptr %p"), "65536 elements"),
        (function("store [20000 x i8] zeroinitializer, ptr %p"), "in memory"),
        (function(&"call void @f()\n".repeat(2001)), "2000 calls"),
    ];
    for (text, limit) in cases {
        let (verdict, printed) = verdict(&text, "100");
        assert!(verdict != "proved" && printed.contains(limit), "{text:.200}\n{printed:.500}");
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    let scratch = Scratch::new();
    File::create(scratch.path("huge.ll")).unwrap().set_len(8 << 30).unwrap();
    let refused = capped(&scratch, &["opt", "huge.ll"]).expect_status(2);
    assert!(refused.stderr.contains("larger than"), "{}", refused.stderr);
}

#[test]
fn what_is_large_but_simple_is_decided() {
    let tests =
        lines(30, |n| format!("%c{n} = icmp eq %x{n}, %y{n}\n%a{} = and %a{n}, %c{n}", n + 1));
    let sum = chain(10_000, "add i32 #, 1") + "ret i32 %v10000";
    let cases = [
        (
            "%a = mul i65536 %x, %y\n%r = mul %a, %z\n=>\n%b = mul %y, %z\n%r = mul %x, %b".into(),
            "proved",
        ),
        ("%r = sdiv i65536 %x, %y\n=>\n%r = udiv %x, %y".into(), "refuted"),
        (tests + "=>\n%a30 = and %c29, %a29", "proved"),
        (pair("i32 %v0", &sum, "ret i32 %v0"), "refuted"),
        (pair("i32 %x", &phis(60_000, "a"), &phis(60_000, "b")), "proved"),
        (pair("i32 %v0", &sum, "%r = add i32 %v0, 10000\nret i32 %r"), "proved"),
    ];
    for (text, expected) in cases {
        assert_eq!(verdict(&text, "100").0, expected, "{text:.200}");
    }
}

/// Without the time limit, each of these would run into the cap, or nearly.
#[test]
fn the_time_limit_holds_in_every_phase() {
    let calls = |count| "call void @f()\n".repeat(count) + "ret i32 0";
    let uses = |code, result| {
        lines(90_000, |n| format!("%v{n} = {code}")) + &format!("ret i32 %v{result}")
    };
    let cases = [
        (
            "%a = udiv i65536 %x, %y\n%r = udiv %a, %z\n=>\n%b = udiv %x, %z\n%r = udiv %b, %y"
                .into(),
            "proved",
        ),
        ("%r = fadd <20000 x float> %x, %y\n=>\n%r = fadd %y, %x".into(), "proved"),
        ("%r = freeze <30000 x i8> %x\n=>\n%a = freeze %x\n%r = add %a, 0".into(), "proved"),
        (chain(70, "zext #") + "=>\n%v70 = zext %v0", "proved"),
        (chain(990, "mul #, %y") + "=>\n%v990 = mul %y, %v989", "proved"),
        (pair("", &calls(1900), &calls(1899)), "refuted"),
        (pair("i32 %x", &uses("freeze i32 %x", 0), &uses("freeze i32 %x", 1)), "proved"),
        (pair("i32 %x", &uses("udiv i32 1, %x", 0), &uses("sdiv i32 1, %x", 1)), "refuted"),
    ];
    for (text, truth) in cases {
        let (verdict, printed) = verdict(&text, "0.2");
        // A fast machine may reach a limit on size before the one on time.
        let is_at_a_limit = printed.contains("time ran out") || printed.contains("more than");
        let is_honest = verdict == truth || (verdict == "unknown" && is_at_a_limit);
        assert!(is_honest, "{verdict}: {printed:.500}");
    }
}

/// `opt` has no time limit, and folding any of these lane by lane would run into the cap.
#[test]
fn a_huge_constant_is_left_unfolded() {
    let ty = "<65536 x i64>";
    let shuffle = format!("shufflevector {ty} undef, {ty} undef, <65536 x i32> zeroinitializer");
    let inserts =
        lines(3000, |n| format!("%v{} = insertelement {ty} %v{n}, i64 1, i64 {n}", n + 1));
    let module = format!(
        "define {ty} @shuffle() {{\n%r = {shuffle}\nret {ty} %r\n}}\n\
         define {ty} @insert() {{\n%v0 = insertelement {ty} poison, i64 1, i64 7\n{inserts}ret {ty} %v3000\n}}\n"
    );
    let scratch = Scratch::new();
    scratch.write("huge.ll", &module);
    assert_eq!(capped(&scratch, &["opt", "huge.ll"]).expect_status(0).stdout, module);
}

#[cfg(all(target_os = "linux", feature = "z3"))]
mod helpers {
    use std::collections::HashSet;
    use std::fs;
    use std::process::Child;
    use std::time::Duration;

    use super::*;

    fn children(parent: u32) -> Vec<libc::pid_t> {
        let is_child = |pid: &libc::pid_t| {
            let status = fs::read_to_string(format!("/proc/{pid}/status"));
            status.is_ok_and(|status| status.contains(&format!("\nPPid:\t{parent}\n")))
        };
        let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| name.to_str()?.parse().ok()).filter(is_child).collect()
    }

    /// Calls `visit` with the helpers of the run again and again, until the run has ended.
    fn watch(run: &mut Child, mut visit: impl FnMut(libc::pid_t)) {
        while run.try_wait().unwrap().is_none() {
            children(run.id()).into_iter().for_each(&mut visit);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn start(scratch: &Scratch, rules: &str) -> Child {
        let rules = scratch.write("rules.opt", rules);
        let mut verify = command(&["verify", &rules, "-j1", "--timeout", "600"]);
        verify.stdout(File::create(scratch.path("report")).unwrap()).spawn().unwrap()
    }

    #[test]
    fn a_crash_of_z3_costs_one_result() {
        let scratch = Scratch::new();
        let slow =
            "%a = udiv i128 %x, %y\n%r = udiv %a, %z\n=>\n%b = udiv %x, %z\n%r = udiv %b, %y\n";
        let mut run = start(&scratch, &format!("{slow}\n%r = add %x, 0\n=>\n%r = %x\n"));
        // SAFETY: a plain system call, on a process that the run has started.
        watch(&mut run, |helper| _ = unsafe { libc::kill(helper, libc::SIGKILL) });
        let report = scratch.read("report");
        assert_eq!(run.wait().unwrap().code(), Some(3), "{report}");
        assert!(report.contains("Z3 crashed") && report.contains("proved   rule 2"), "{report}");
    }

    #[test]
    fn one_helper_answers_many_queries() {
        let scratch = Scratch::new();
        let (mut run, mut helpers) = (start(&scratch, &NEEDS_Z3.repeat(10)), HashSet::new());
        watch(&mut run, |helper| _ = helpers.insert(helper));
        assert_eq!((run.wait().unwrap().code(), helpers.len()), (Some(0), 1));
    }

    /// Ctrl-C and a kill both close the helper's input. Without that, it would run into the cap.
    #[test]
    fn a_busy_helper_ends_with_its_input() {
        let request = serde_json::json!({
            "problem": "(declare-const a (_ BitVec 128))(declare-const b (_ BitVec 128))
                (assert (distinct (bvmul (bvudiv a b) b) (bvsub a (bvurem a b))))",
            "tactics": [], "wanted": [], "units": null, "megabytes": 2048,
        });
        let script = "ulimit -t 120; { cat; sleep 1; } | \"$0\" --z3-helper";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, crate::support::BINARY]);
        let ended = crate::support::run(&mut shell, format!("{request}\n"));
        assert_eq!((ended.status, &*ended.stdout), (0, ""));
    }
}

/// It has a proof for every width, by Z3's linear arithmetic.
#[cfg(feature = "z3")]
/// Its numbers are too large for the solver of our own.
const NEEDS_Z3: &str = "%a = mul nuw i256 %x, %y\n%r = udiv %a, %y\n=>\n%r = %x\n\n";

/// This test program is such a host: it would not know what to do as a helper.
#[test]
#[cfg(feature = "z3")]
fn a_host_of_the_library_has_z3_without_a_helper() {
    let results = alive_rs::verify(NEEDS_Z3, &Default::default()).unwrap();
    assert_eq!(results[0].widths().as_deref(), Some("fixed"), "{}", results[0]);
    assert!(results[0].to_string().contains("integers"), "{}", results[0]);
}
