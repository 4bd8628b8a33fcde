//! `alive-rs lint`.

use crate::support::{Run, Scratch};

const ADD_ZERO: &str = "Name: add-zero\n%r = add %x, 0\n=>\n%r = %x\n\n";

fn lint(rules: &str, example: Option<&str>) -> Run {
    let scratch = Scratch::new();
    scratch.write("a.opt", rules);
    scratch.write("a.ll", example.unwrap_or_default());
    scratch.alive(&["lint", "a.opt", "--examples", "a.ll"])
}

fn findings(rules: &str) -> Vec<String> {
    let output = lint(rules, None).expect_status(1).stdout;
    output.lines().filter_map(|line| line.strip_prefix("error: ")).map(String::from).collect()
}

#[test]
fn rules_that_need_constants_facts_or_phis_find_their_examples() {
    let rules = "\
Pre: C1 + C2 == width(%x) && C1 u> 1\n%a = shl %x, C1\n%b = lshr %x, C2\n%r = or %a, %b\n=>\n%r = call @llvm.fshl(%x, %x, C1)\n\n\
Pre: isKnownNonNegative(%x)\n%r = sext %x\n=>\n%r = zext %x\n\n\
Pre: isPowerOf2(%y)\n%r = urem %x, %y\n=>\n%m = add %y, -1\n%r = and %x, %m\n\n\
Pre: isKnownNeverNaN(%x)\n%r = fcmp ord %x, 0.0\n=>\n%r = true\n\n\
%p = phi [C1, %a], [C2, %b]\n%r = mul %p, C3\n=>\n%r = phi [C1 * C3, %a], [C2 * C3, %b]\n";
    assert_eq!(lint(rules, None).expect_status(0).stdout, "ok: rules: 5, findings: 0\n");
}

#[test]
fn a_special_case_is_subsumed_wherever_it_stands() {
    let general = "Name: identity\nFor: op in add, xor\n%r = op %x, 0\n=>\n%r = %x\n\n";
    assert_eq!(
        findings(&format!("{ADD_ZERO}{general}")),
        ["a.opt:1: `add-zero` is subsumed by `identity`"]
    );
    assert_eq!(
        findings(&format!("{general}{ADD_ZERO}")),
        ["a.opt:7: `add-zero` is subsumed by `identity`"]
    );
}

#[test]
fn a_rule_that_asks_for_one_use_subsumes_none_that_does_not() {
    let rule = |headers| format!("{headers}\n%a = add %x, %y\n%r = sub %a, %y\n=>\n%r = %x\n\n");
    let rules = rule("Name: private\nPre: hasOneUse(%a)") + &rule("Name: any");
    assert_eq!(findings(&rules), ["a.opt:1: `private` is subsumed by `any`"]);
}

#[test]
fn a_rule_whose_operand_is_rewritten_first_never_fires() {
    let late = "Name: late\n%a = add %x, 0\n%r = sub %a, %x\n=>\n%r = 0\n";
    assert_eq!(
        findings(&format!("{ADD_ZERO}{late}")),
        ["a.opt:6: `late` never fires; what fires is `add-zero` in"]
    );
}

#[test]
fn rules_that_undo_each_other_are_a_cycle() {
    let rules = "Name: there\n%r = sub %x, 1\n=>\n%r = add %x, -1\n\nName: back\n%r = add %x, -1\n=>\n%r = sub %x, 1\n";
    assert_eq!(findings(rules), ["a.opt:6: `back` is part of a cycle (`there`, `back`) in"]);
}

#[test]
fn a_given_example_shows_that_a_rule_fires() {
    let rules = format!(
        "{ADD_ZERO}Name: regroup\nWhen: smaller\n%a = add %x, %y\n%r = add %a, %z\n=>\n%b = add %y, %z\n%r = add %x, %b\n"
    );
    assert_eq!(findings(&rules), ["a.opt:6: `regroup` never fires; no rule fires in"]);
    let example =
        "define i8 @f(i8 %x) {\n  %a = add i8 %x, 1\n  %r = add i8 %a, -1\n  ret i8 %r\n}\n";
    lint(&rules, Some(example)).expect_status(0);
    assert!(lint(&rules, Some("define")).expect_status(2).stderr.contains("a.ll:1"));
}

#[test]
fn a_rule_that_is_wrong_or_cannot_be_run_is_a_finding() {
    let wrong = findings("Name: wrong\n%r = mul %x, 2\n=>\n%r = %x\n");
    assert!(
        wrong[0].contains("never fires; `wrong` matched but did not fire: it is refuted"),
        "{wrong:?}"
    );
    assert!(findings("%r = add %x, C + 1\n=>\n%r = add C + 1, %x\n")[0].contains("is not run"));
    lint(&format!("Expect: refuted\n{ADD_ZERO}"), None).expect_status(2);
}

#[test]
fn of_two_equal_rules_only_the_second_is_reported() {
    let rules = ADD_ZERO.to_owned() + &ADD_ZERO.replace("add-zero", "again");
    assert_eq!(findings(&rules), ["a.opt:6: `again` is subsumed by `add-zero`"]);
}
