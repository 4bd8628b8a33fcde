//! A rule with `For:` is one rule to its user: in reports, in the ledger and in `opt`'s remarks.

use serde_json::json;

use crate::support::{Scratch, alive_with_input};

const WRONG: &str = "\
Name: commute
For: op in add, sub, mul
For: wrap in none, nsw
%r = op wrap %x, %y
=>
%r = op %y, %x
";

const SELF: &str = "\
Name: self
For: pred in icmp
%r = icmp pred %x, %x
=>
%r = isTrueWhenEqual(pred)
";

#[test]
fn a_result_names_the_instance_that_fails() {
    let results = alive_with_input(&["verify", "-", "--format=json"], WRONG).results();
    assert_eq!(results.len(), 1);
    assert_eq!(results[0]["instance"], json!({"op": "sub", "wrap": "none"}));
    let text = alive_with_input(&["verify", "-"], format!("{WRONG}\n{SELF}")).stdout;
    assert!(text.contains("commute  for op = sub, wrap = none"), "{text}");
}

#[test]
fn an_instance_counts_only_for_the_widths_at_which_it_is_vacuous() {
    // The second instance is wrong at 70 bits, and applies at no other width.
    let rule = "For: w in 8, 70\nPre: width(%x) == w\n%r = shl %x, 8\n=>\n%r = 0";
    let run = alive_with_input(&["verify", "-", "--format=json", "--widths=1-16"], rule);
    assert_eq!(run.expect_status(0).column("widths"), ["1-16"]);
    assert_ne!(alive_with_input(&["verify", "-", "--format=json"], rule).column("widths"), ["all"]);
}

#[test]
fn the_ledger_has_one_record_and_replays_its_instance() {
    let scratch = Scratch::new();
    scratch.write("rules/a.opt", format!("{SELF}\nExpect: refuted\n{WRONG}"));
    scratch.alive(&["verify", "rules", "--proofs", "proofs"]).expect_status(0);
    assert_eq!(scratch.read("proofs/a.json").matches("\"verdict\"").count(), 2);
    scratch.alive(&["verify", "rules", "--proofs", "proofs", "--check"]).expect_status(0);
}

#[test]
fn remarks_speak_of_the_written_rule() {
    let scratch = Scratch::new();
    scratch.write("rules.opt", SELF);
    scratch.write(
        "in.ll",
        "declare void @use(i1, i1, i1)\ndefine void @f(i8 %x, i8 %y) {\n  %a = icmp eq i8 %x, %x\n  \
         %b = icmp slt i8 %x, %x\n  %c = icmp ult i8 %x, %y\n  \
         call void @use(i1 %a, i1 %b, i1 %c)\n  ret void\n}\n",
    );
    let run = scratch.alive(&["opt", "in.ll", "--rules=rules.opt", "--stats", "--explain=self"]);
    assert!(run.stderr.contains("      2 self\n"), "{}", run.stderr);
    assert_eq!(run.stderr.matches("did not fire").count(), 1, "{}", run.stderr);
}

#[test]
fn each_instance_and_each_choice_of_flags_becomes_a_pair() {
    let verdicts = |rule: &str| {
        let module = alive_with_input(&["convert", "-"], rule).expect_status(0).stdout;
        alive_with_input(&["tv", "-", "--format=json"], module).column("verdict").join(" ")
    };
    assert_eq!(verdicts(WRONG), "proved proved refuted refuted proved proved");
    let carried = "%a = add %x, C1\n%r = add %a, C2\n=>\n%r = add nsw(%a, %r) %x, C1 + C2";
    assert_eq!(verdicts(carried), "proved refuted");
    let constant = "For: p in ult, sge\n%r = icmp p C1, C2\n=>\n%r = p(C1, C2)";
    assert_eq!(verdicts(constant), "proved proved");
}
