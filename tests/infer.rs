//! `infer`: every proposal is the expected one, and is proved.

use serde_json::Value;

use crate::support::{Run, alive, alive_with_input};

const OPTIONS: [&str; 3] = ["--format=json", "--widths=1-8", "--timeout=300"];

fn on_text(command: &str, rules: &str) -> Run {
    alive_with_input(&[&[command, "-"], &OPTIONS[..]].concat(), rules)
}

fn fields<'a>(proposals: &'a Value, field: &str) -> Vec<&'a str> {
    proposals.as_array().unwrap().iter().map(|proposal| proposal[field].as_str().unwrap()).collect()
}

#[test]
fn refuted_rules_get_their_repairs_and_each_is_proved() {
    let run =
        alive(&[&["infer", "tests/infer/refuted.opt"], &OPTIONS[..]].concat()).expect_status(1);
    for result in run.results() {
        let changes = fields(&result["repairs"], "change");
        assert!(
            changes.contains(&result["name"].as_str().unwrap()),
            "{}: {changes:?}",
            result["name"]
        );
        let proved =
            on_text("verify", &fields(&result["repairs"], "rule").concat()).expect_status(0);
        assert_eq!(proved.column("verdict"), vec!["proved"; changes.len()]);
    }
}

#[test]
fn the_repair_that_fires_most_often_comes_first() {
    let results = on_text("infer", "%r = add %x, %y\n=>\n%r = add nuw %y, %x").results();
    let expected = [
        "drop `nuw` from %r in the target",
        "require `nuw` on %r in the source",
        "add the precondition `WillNotOverflowUnsignedAdd(%x, %y)`",
    ];
    assert_eq!(fields(&results[0]["repairs"], "change"), expected);
}

#[test]
fn a_source_that_is_always_poison_is_no_repair() {
    // With `exact` or `disjoint` the source is never a number, and the rule is trivially right.
    let rule = "%odd = or %x, 1\n%r = lshr i8 %odd, 1\n=>\n%r = -1";
    assert_eq!(fields(&on_text("infer", rule).results()[0]["repairs"], "change"), [""; 0]);
}

#[test]
fn a_proved_rule_is_told_what_it_can_spare_and_keep() {
    let rule = "Pre: hasOneUse(%r) && C != 1 && isPowerOf2(C)\n%r = mul nuw %x, C\n=>\n%r = shl %x, log2(C)";
    let results = on_text("infer", rule).expect_status(0).results();
    let expected = [
        "drop the precondition `C != 1`",
        "drop `nuw` from %r in the source",
        "put `nuw` on %r in the target",
    ];
    assert_eq!(fields(&results[0]["improvements"], "change"), expected);
}

#[test]
fn a_source_that_is_never_defined_is_no_repair_of_a_store() {
    // With `exact` the assumption is of poison.
    let rule = "%odd = or i8 %x, 1\n%half = lshr %odd, 1\n%c = icmp eq %half, %half\nassume %c\n\
                store i8 0, ptr %p\n=>\nstore i8 1, ptr %p";
    assert_eq!(fields(&on_text("infer", rule).results()[0]["repairs"], "change"), [""; 0]);
}
