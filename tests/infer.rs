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

#[test]
fn a_precondition_on_unsigned_operations_has_unsigned_orders() {
    let rule = "%low = trunc %x\n%is_low = icmp eq %low, C1\n%fits = icmp ult %x, C2\n\
                %r = and %is_low, %fits\n=>\n%r = icmp eq %x, zext(C1)";
    let expected = "add the precondition `zext(C1) u< C2 && C2 u<= 1 << width(%low)`";
    assert_eq!(fields(&on_text("infer", rule).results()[0]["repairs"], "change")[0], expected);
}

#[test]
fn a_pair_of_functions_is_repaired_as_its_rule() {
    let pair = "define i8 @src(i8 %x, i8 %y) {\n%r = add i8 %x, %y\nret i8 %r\n}\n\
                define i8 @tgt(i8 %x, i8 %y) {\n%r = add nuw i8 %y, %x\nret i8 %r\n}";
    let results = on_text("infer", pair).expect_status(1).results();
    assert_eq!(fields(&results[0]["repairs"], "change")[0], "drop `nuw` from %r in the target");
}

#[test]
fn the_text_shows_only_the_lines_that_a_repair_changes() {
    let rule = "%r = add %x, %y\n=>\n%r = add nuw %y, %x";
    let text = alive_with_input(&["infer", "-", "--widths=1-8", "--timeout=300"], rule).stdout;
    let (_, repairs) = text.split_once("repair").unwrap();
    assert!(repairs.contains("%r = add %y, %x") && !repairs.contains("=>"), "{text}");
}
