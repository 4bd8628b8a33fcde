//! `verify --proofs`, and the gate that CI builds on it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::cli::{RIGHT, WRONG};
use crate::support::{BINARY, Run, Scratch, command, files_below, repository, run};

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rewrites/a.opt", format!("{RIGHT}Expect: refuted\n{WRONG}"));
    scratch.write(
        "rewrites/more/b.opt",
        "%r = and %x, -1\n=>\n%r = %x\n\n%r = or %x, 0\n=>\n%r = %x\n",
    );
    scratch
}

fn verify(scratch: &Scratch, options: &[&str]) -> Run {
    scratch
        .alive(&[&["verify", "rewrites", "--proofs", "proofs", "--format=json"], options].concat())
}

fn recorded() -> Scratch {
    let scratch = project();
    verify(&scratch, &[]).expect_status(0);
    scratch
}

/// The name and text of each file in a folder.
fn contents(scratch: &Scratch, folder: &str) -> Vec<(String, String)> {
    let folder = scratch.path(folder);
    let read = |path: &Path| {
        (
            path.strip_prefix(&folder).unwrap().display().to_string(),
            fs::read_to_string(path).unwrap(),
        )
    };
    files_below(folder.as_ref()).iter().map(|path| read(path)).collect()
}

#[track_caller]
fn edit(scratch: &Scratch, file: &str, old: &str, new: &str) {
    let text = scratch.read(file);
    assert!(text.contains(old), "{file} has no `{old}`");
    scratch.write(file, text.replacen(old, new, 1));
}

fn reused(run: &Run) -> Vec<bool> {
    run.results().iter().map(|result| result["reused"] == true).collect()
}

#[track_caller]
fn assert_check_fails(scratch: &Scratch, options: &[&str], message: &str) {
    let before = contents(scratch, "proofs");
    let run = verify(scratch, &[&["--check"], options].concat()).expect_status(1);
    assert!(run.stderr.contains(message) && run.stdout.contains(message), "{run:?}");
    assert_eq!(contents(scratch, "proofs"), before);
}

#[test]
fn a_ledger_is_the_same_every_time_and_passes_its_check() {
    let (first, second) = (recorded(), project());
    verify(&second, &["--jobs", "1"]).expect_status(0);
    let pages = contents(&first, "proofs");
    assert_eq!(pages, contents(&second, "proofs"));
    assert_eq!([&*pages[0].0, &*pages[1].0], ["a.json", "more/b.json"]);
    assert_eq!(reused(&verify(&first, &["--check"]).expect_status(0)), [false; 4]);
}

#[test]
fn only_proofs_of_unchanged_rules_and_options_are_reused() {
    let scratch = recorded();
    edit(&scratch, "rewrites/a.opt", "xor %x, 0", "xor  %x, 0 ; a comment\n");
    edit(&scratch, "rewrites/more/b.opt", "or %x, 0", "add %x, 0");
    assert_eq!(reused(&verify(&scratch, &[])), [true, false, true, false]);
    for options in [&["--disable-undef-input"][..], &[], &["--widths", "8"], &[]] {
        assert_eq!(reused(&verify(&scratch, options)), [false; 4], "{options:?}");
    }
    edit(&scratch, "rewrites/a.opt", "xor  %x, 0", "xor %x, 1");
    assert_eq!(verify(&scratch, &[]).expect_status(1).column("verdict")[0], "refuted");
}

#[test]
fn the_check_finds_each_kind_of_difference() {
    let scratch = recorded();
    assert_check_fails(&scratch, &["--widths", "4"], "with the default options, not `--widths 4`");
    edit(&scratch, "rewrites/more/b.opt", "or %x, 0", "add %x, 0");
    assert_check_fails(&scratch, &[], "rewrites/more/b.opt:5: `rule 2` is new or changed");
    edit(&scratch, "rewrites/a.opt", RIGHT, "");
    assert_check_fails(&scratch, &[], "proofs/a.json records rules that have moved or are gone");
    fs::rename(scratch.path("rewrites/a.opt"), scratch.path("rewrites/c.opt")).unwrap();
    assert_check_fails(&scratch, &[], "proofs/c.json is missing");
    assert_check_fails(&scratch, &[], "proofs/a.json has no rule file");
    assert!(verify(&scratch, &[]).stderr.contains("removed proofs/a.json"));
    verify(&scratch, &["--check"]).expect_status(0);
}

#[test]
fn a_file_that_is_not_a_page_is_never_deleted() {
    let scratch = recorded();
    scratch.write("proofs/package.json", "{}");
    assert!(verify(&scratch, &[]).stderr.contains("package.json has no rule file"));
    assert_eq!(scratch.read("proofs/package.json"), "{}");
}

#[test]
fn the_pages_of_other_rules_are_not_removed() {
    let scratch = recorded();
    let before = contents(&scratch, "proofs");
    scratch.write("other/c.opt", "%r = mul %x, 1\n=>\n%r = %x\n");
    let record = |folder, proofs| scratch.alive(&["verify", folder, "--proofs", proofs]);
    let refused = record("other", "proofs").expect_status(2);
    assert!(refused.stderr.contains("record other rules"), "{}", refused.stderr);
    assert_eq!(contents(&scratch, "proofs"), before);

    record("other", "own").expect_status(0);
    fs::rename(scratch.path("other/c.opt"), scratch.path("other/d.opt")).unwrap();
    assert!(record("other", "own").expect_status(0).stderr.contains("removed own/c.json"));
}

#[test]
fn an_edited_or_damaged_page_is_not_trusted_and_is_replaced() {
    for (old, new, message) in [
        ("\"refuted\"", "\"proved\", \"widths\": \"all\"", "edited by hand"),
        ("\"undef_inputs\": true", "\"undef_inputs\": false", "edited by hand"),
        ("\"rules\"", "<<<<<<< HEAD", "is damaged"),
    ] {
        let scratch = recorded();
        let sound = contents(&scratch, "proofs");
        edit(&scratch, "proofs/a.json", old, new);
        assert_check_fails(&scratch, &[], message);
        let run = verify(&scratch, &[]).expect_status(0);
        assert!(run.stderr.contains(message));
        assert_eq!(reused(&run), [false, false, true, true]);
        assert_eq!(contents(&scratch, "proofs"), sound);
    }
}

#[test]
fn a_page_of_older_semantics_is_proved_again() {
    for page in ["semantics-1.json", "semantics-2.json"] {
        let scratch = Scratch::new();
        for (copy, stored) in [("rewrites/old.opt", "old.opt"), ("proofs/old.json", page)] {
            scratch.write(copy, fs::read(repository("tests/ledger").join(stored)).unwrap());
        }
        assert_check_fails(&scratch, &[], "another version of the semantics");
        let run = verify(&scratch, &[]).expect_status(0);
        assert_eq!(run.column("verdict"), ["proved", "refuted"]);
        assert_eq!((reused(&run), run.stderr), (vec![false; 2], String::new()));
        verify(&scratch, &["--check"]).expect_status(0);
    }
}

#[test]
fn a_newer_page_is_left_alone() {
    let scratch = recorded();
    edit(&scratch, "proofs/a.json", "\"format\": 1", "\"format\": 99");
    let message = "proofs/a.json has format 99, which needs a newer alive-rs";
    assert_check_fails(&scratch, &[], message);
    assert!(verify(&scratch, &[]).expect_status(2).stderr.contains(message));
    assert!(scratch.read("proofs/a.json").contains("99"));
}

#[test]
fn a_part_of_the_rules_keeps_its_place_and_the_rest() {
    let scratch = recorded();
    let whole = contents(&scratch, "proofs");
    for part in
        [&["rewrites/more"][..], &["rewrites/more/b.opt"], &["rewrites", "--filter", "right"]]
    {
        for check in [&["--check"][..], &[]] {
            scratch
                .alive(&[&["verify", "--proofs", "proofs"], part, check].concat())
                .expect_status(0);
            assert_eq!(contents(&scratch, "proofs"), whole);
        }
    }
    scratch.write("other/a.opt", RIGHT);
    assert!(
        verify(&scratch, &["other"]).expect_status(2).stderr.contains("would both be recorded")
    );
}

fn start(scratch: &Scratch, proofs: &str, options: &[&str]) -> std::process::Child {
    let mut command =
        command(&[&["verify", "rewrites", "--proofs", proofs, "--format=json"], options].concat());
    command.current_dir(scratch.path("")).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn shards_combine_into_the_whole_ledger() {
    let (whole, scratch) = (contents(&recorded(), "proofs"), project());
    let shards = ["1/4", "2/4", "3/4", "4/4"];
    for mut child in shards.map(|shard| start(&scratch, "together", &["--shard", shard])) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(contents(&scratch, "together"), whole);

    for (folder, shard) in [("one", "1/2"), ("two", "2/2")] {
        assert!(start(&scratch, folder, &["--shard", shard]).wait().unwrap().success());
    }
    let merged = verify(&scratch, &["--merge", "one", "--merge", "two"]);
    assert_eq!(reused(&merged), [true, false, true, true]);
    assert_eq!(contents(&scratch, "proofs"), whole);
}

#[test]
fn a_killed_or_interrupted_run_leaves_every_page_whole() {
    let scratch = Scratch::new();
    (0..40).for_each(|n| drop(scratch.write(&format!("rewrites/{n}.opt"), RIGHT)));
    verify(&scratch, &["--widths", "1"]).expect_status(0);
    for round in 0..12 {
        // Other options make the run replace every page.
        let mut child = start(&scratch, "proofs", &["--widths", "2"]);
        std::thread::sleep(Duration::from_millis(8 * round));
        let signal = if round % 2 == 0 { libc::SIGKILL } else { libc::SIGINT };
        // SAFETY: the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
        child.wait().unwrap();
        assert_eq!(verify(&scratch, &["--widths", "1"]).expect_status(0).stderr, "");
    }
    assert_eq!(contents(&scratch, "proofs").len(), 40);
}

#[test]
fn a_failed_write_leaves_the_old_page() {
    let scratch = recorded();
    let before = contents(&scratch, "proofs");
    // No file may grow, as on a full disk.
    let script =
        "trap '' XFSZ; ulimit -f 0; exec \"$0\" verify rewrites --proofs proofs --widths 4";
    let mut shell = Command::new("sh");
    let run =
        run(shell.args(["-c", script, BINARY]).current_dir(scratch.path("")), "").expect_status(2);
    assert!(run.stderr.starts_with("error: cannot write proofs/a.json: "), "{run:?}");
    assert_eq!(contents(&scratch, "proofs"), before);
}

/// Runs CI's own script on a copy of the shipped rules of one patch, after a change to the copy.
fn gate(change: impl FnOnce(&Scratch)) -> Run {
    let scratch = Scratch::new();
    for file in [SHIPPED_RULES, SHIPPED_PROOFS] {
        scratch.write(file, fs::read(repository(file)).unwrap());
    }
    change(&scratch);
    let mut script = Command::new("bash");
    script.arg(repository("ci/proofs")).env("ALIVE_RS", BINARY).env_remove("GITHUB_ACTIONS");
    run(script.args(["--timeout", "60"]).current_dir(scratch.path("")), "")
}

const SHIPPED_RULES: &str = "rewrites/patches/xor-gep-offset/dominating-xor.opt";
const SHIPPED_PROOFS: &str = "proofs/patches/xor-gep-offset/dominating-xor.json";

#[test]
fn the_gate_passes_the_shipped_rules_and_fails_a_broken_one() {
    gate(|_| ()).expect_status(0);
    let broken = gate(|copy| {
        edit(copy, SHIPPED_RULES, "or disjoint %base, C2 - C1", "or disjoint %base, C2")
    });
    assert!(broken.expect_status(1).stdout.contains("1 refuted"));
}

#[test]
fn the_gate_fails_a_ledger_edited_by_hand() {
    let edited = gate(|copy| {
        edit(copy, SHIPPED_PROOFS, "\"undef_inputs\": true", "\"undef_inputs\": false")
    });
    assert!(edited.expect_status(1).stderr.contains("edited by hand"));
}
