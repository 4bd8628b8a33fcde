//! `verify` as a command: exit statuses, selection, and the files that people give it.

use std::fs;
use std::process::Stdio;

use crate::support::{Run, Scratch, alive, alive_with_input, command, files_below};

pub const RIGHT: &str = "Name: right\n%r = xor %x, 0\n  =>\n%r = %x\n";
pub const WRONG: &str = "Name: wrong\n%r = add %x, C\n  =>\n%r = %x\n";
const VACUOUS: &str = "Name: vacuous\nPre: C != C\n%r = add %x, C\n  =>\n%r = %x\n";
const UNSUPPORTED: &str = "Name: wide\n%r = fadd fp128 %x, %y\n  =>\n%r = fadd %y, %x\n";
const MALFORMED: &str = "Name: typo\n%r = addd %x, 1\n  =>\n%r = %x\n";

fn json(input: impl AsRef<[u8]>, options: &[&str]) -> Run {
    alive_with_input(&[&["verify", "-", "--format", "json"], options].concat(), input)
}

#[test]
fn the_worst_result_sets_the_exit_status() {
    let expecting = |rule: &str| format!("Expect: refuted\n{rule}");
    for (rules, status) in [
        (RIGHT.to_string(), 0),
        (expecting(WRONG), 0),
        (expecting(RIGHT), 1),
        (WRONG.into(), 1),
        (VACUOUS.into(), 1),
        (expecting(VACUOUS), 1),
        ([RIGHT, UNSUPPORTED].concat(), 3),
        ([UNSUPPORTED, WRONG].concat(), 1),
        ([WRONG, MALFORMED].concat(), 2),
        ("; nothing\n".into(), 2),
    ] {
        assert_eq!(json(&rules, &[]).status, status, "{rules}");
    }
}

#[test]
fn a_malformed_rule_gets_a_caret_and_hides_no_other() {
    let run = json([MALFORMED, RIGHT].concat(), &[]);
    assert_eq!(run.column("verdict"), ["error", "proved"]);
    let expected = "\
error: `addd` is not an instruction
  --> <stdin>:2:6
  |
2 | %r = addd %x, 1
  |      ^^^^

";
    assert_eq!(run.stderr, expected);
}

#[test]
fn bad_usage_names_the_option() {
    for (options, message) in [
        (["--timeout", "0"], "a number of seconds above zero"),
        (["--timeout", "nan"], "a number of seconds above zero"),
        (["--jobs", "0"], "--jobs"),
        (["--widths", "8-4"], "runs backwards"),
        (["--shard", "0/2"], "I from 1 to N"),
        (["--shard", "3/2"], "I from 1 to N"),
        (["--filter", "absent"], "no rule's name contains `absent`"),
        (["--check", "-q"], "--proofs"),
    ] {
        let run = json(RIGHT, &options).expect_status(2);
        assert!(run.stderr.contains(message) && run.stdout.is_empty(), "{run:?}");
    }
}

#[test]
fn folders_are_searched_in_order_and_nothing_is_written() {
    let scratch = Scratch::new();
    let files = [("r/b/é x.OPT", WRONG), ("r/a.opt", RIGHT), ("r/notes.txt", MALFORMED)];
    files.iter().for_each(|(name, text)| drop(scratch.write(name, text)));
    let run = scratch.alive(&["verify", "r", "r/a.opt", "gone.opt", "--format=json"]);
    assert_eq!(run.column("file"), ["r/a.opt", "r/b/é x.OPT"]);
    let run = run.expect_status(2);
    assert_eq!(run.stderr, "error: cannot read gone.opt: No such file or directory\n");
    assert_eq!(files_below(scratch.path("").as_ref()).len(), files.len());
}

#[test]
fn shards_and_filters_select_rules() {
    let rules: String = (1..=5).map(|n| RIGHT.replace("right", &format!("r{n}"))).collect();
    assert_eq!(json(&rules, &["--shard", "2/3"]).column("name"), ["r2", "r5"]);
    assert_eq!(json(&rules, &["--filter", "4", "--filter", "r1"]).column("name"), ["r1", "r4"]);
    assert!(json(&rules, &["--shard", "6/6"]).expect_status(0).results().is_empty());
}

#[test]
fn saved_and_pasted_files_read_like_clean_ones() {
    let clean = format!("\n; Größe\n{RIGHT}\n{WRONG}");
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    for variant in [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{FEFF}{clean}").into(),
        clean.replace(' ', "\t").into(),
        clean.replace(' ', "\u{A0}").into(),
        clean.trim_end().into(),
        clean.replace("=>", "\x1b[1m=>\x1b[0m").into(),
        format!("```llvm{clean}```\nDoes this hold?").into(),
        clean.chars().map(|character| character as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let results = json(&variant, &[]).results();
        let seen =
            results.iter().map(|it| format!("{} {} {}", it["line"], it["name"], it["verdict"]));
        let expected = ["3 \"right\" \"proved\"", "8 \"wrong\" \"refuted\""];
        assert_eq!(seen.collect::<Vec<_>>(), expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn a_stored_rule_file_may_be_pasted_markdown() {
    let scratch = Scratch::new();
    scratch.write("rules/a.opt", format!("Does this hold?\n```\n{RIGHT}```\n"));
    scratch.alive(&["verify", "rules/a.opt"]).expect_status(0);
    scratch.alive(&["verify", "rules"]).expect_status(0);
}

#[test]
fn odd_spaces_do_not_reach_the_optimizer_s_output() {
    let module = "define i8 @f(i8 %x) {\n  ret i8 %x\n}\n";
    let pasted = module.replace(' ', "\u{A0}").replace('@', "@\u{200B}");
    assert_eq!(alive_with_input(&["opt", "-"], pasted).expect_status(0).stdout, module);
}

#[test]
fn what_is_not_text_is_refused_with_the_cause() {
    for (bytes, cause) in [(&b"BC\xC0\xDE\x35\x14"[..], "`llvm-dis`"), (b"N\0a\0", "UTF-16")] {
        assert!(json(bytes, &[]).expect_status(2).stderr.contains(cause));
    }
    let scratch = Scratch::new();
    let sparse = fs::File::create(scratch.path("huge.opt")).unwrap();
    sparse.set_len((1 << 30) + 1).unwrap();
    let run = scratch.alive(&["verify", "huge.opt"]).expect_status(2);
    assert_eq!(run.stderr, "error: cannot read huge.opt: it is larger than the limit of 1 GiB\n");
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_to_the_verdicts() {
    let scratch = Scratch::new();
    let path = scratch.write("a.opt", WRONG);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        command(&["verify", &path]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_the_report_is_an_error() {
    let scratch = Scratch::new();
    let (path, full) = (scratch.write("a.opt", RIGHT), fs::File::create("/dev/full").unwrap());
    let output = command(&["verify", &path]).stdout(full).stderr(Stdio::piped()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(output.stderr, b"error: cannot write to standard output: No space left on device\n");
}

#[test]
fn scripts_get_safe_and_distinct_names() {
    let scratch = Scratch::new();
    scratch.write("a.opt", RIGHT.replace("right", "../x y").repeat(2));
    scratch.alive(&["verify", "a.opt", "--widths", "8", "--emit-smt", "smt"]).expect_status(0);
    let files = files_below(scratch.path("smt").as_ref());
    assert_eq!(files.len(), 2);
    for file in files {
        let name = file.file_name().unwrap().to_str().unwrap();
        assert!(name.starts_with("a.x-y") && name.ends_with("i8.smt2"), "{name}");
        assert!(fs::read_to_string(&file).unwrap().contains("(check-sat"));
    }
}

#[test]
fn the_version_names_z3_and_completions_name_the_options() {
    let version = alive(&["--version"]).expect_status(0).stdout;
    let z3 = version.strip_prefix(concat!("alive-rs ", env!("CARGO_PKG_VERSION"), " (Z3 "));
    assert!(z3.is_some_and(|z3| z3.starts_with(char::is_numeric)), "{version}");
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            alive(&["completions", shell]).expect_status(0).stdout.contains("disable-undef-input")
        );
    }
}
