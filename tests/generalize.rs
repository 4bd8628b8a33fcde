//! `generalize`: the rule is the expected one, is proved, and does its work on the example.

use std::fs;

use crate::support::{Run, Scratch, alive, alive_with_input, llvm_tool, repository};

const EXAMPLES: &str = "tests/generalize/examples.ll";
/// So long that no step runs out of its share on a busy machine.
const PATIENT: &str = "--timeout=300";

fn function(name: &str, body: &str) -> String {
    format!("define i32 @{name}(i32 %x) {{\n{body}\nret i32 %r\n}}\n")
}

fn on_pair(source: &str, target: &str, options: &[&str]) -> Run {
    let arguments = [&["generalize", "-", PATIENT], options].concat();
    alive_with_input(&arguments, function("src", source) + &function("tgt", target))
}

#[test]
fn each_example_gives_its_rule() {
    let text = fs::read_to_string(repository(EXAMPLES)).unwrap();
    let run = alive(&["generalize", EXAMPLES, PATIENT, "--format=json"]).expect_status(0);
    let cases = Vec::from_iter(text.split("\n\n").filter(|it| it.contains("@src_")));
    let rules = run.column("rule");
    assert_eq!(rules.len(), cases.len());
    for (case, rule) in cases.iter().zip(&rules) {
        for line in case.lines() {
            if let Some(part) = line.strip_prefix("; has: ") {
                assert!(rule.contains(part), "no `{part}` in\n{rule}");
            } else if let Some(part) = line.strip_prefix("; lacks: ") {
                assert!(!rule.contains(part), "`{part}` in\n{rule}");
            }
        }
    }
}

#[test]
fn the_output_is_a_proved_rule_file_that_fires_on_its_examples() {
    let rules = alive(&["generalize", EXAMPLES, PATIENT]).expect_status(0).stdout;
    let proofs = alive_with_input(&["verify", "-", PATIENT, "--format=json"], &rules);
    let names = proofs.expect_status(0).column("name");
    let stats = alive_with_input(&["opt", EXAMPLES, "--rules=-", "--stats"], &rules);
    let stats = stats.expect_status(0).stderr;
    assert_eq!(names.len(), 13);
    for name in names {
        assert!(stats.contains(&name), "{name} is not in\n{stats}");
    }
}

#[test]
fn a_wrong_example_gets_its_counterexample_and_no_rule() {
    let run = on_pair("%r = sdiv i32 %x, 4", "%r = ashr i32 %x, 2", &[]).expect_status(1);
    assert!(run.stdout.contains("The source gives"), "{}", run.stdout);
    assert!(run.stdout.lines().all(|line| line.starts_with(';')), "{}", run.stdout);
}

#[test]
fn a_rule_from_an_undecided_example_says_so() {
    let source = "fence seq_cst\n%r = mul i32 %x, 8";
    let target = "fence acquire\n%r = shl i32 %x, 3";
    let output = on_pair(source, target, &[]).stdout;
    assert!(output.contains("the example as a whole is unsupported"), "{output}");
}

#[test]
fn an_unchanged_function_gives_no_rule() {
    let run = on_pair("%r = add i32 %x, 7", "%r = add i32 %x, 7", &[]).expect_status(0);
    assert!(run.stdout.lines().all(|line| line.starts_with(';')), "{}", run.stdout);
    assert!(run.stdout.contains("there is no rule"), "{}", run.stdout);
}

#[test]
fn the_report_says_whether_the_precondition_is_the_weakest() {
    let run = on_pair("%r = urem i32 %x, 16", "%r = and i32 %x, 15", &["--format=json"]);
    let [result] = &run.expect_status(0).results()[..] else { panic!("not one result") };
    assert!(result["rule"].as_str().unwrap().contains("Pre: isPowerOf2(C)\n"), "{result}");
    assert_eq!((&result["weakest"], &result["widths"]), (&true.into(), &"all".into()));
}

#[test]
fn two_modules_and_a_pass_give_the_rule_of_the_pair() {
    let (source, target) = ("%a = xor i32 %x, 5\n%r = xor i32 %a, 9", "%r = xor i32 %x, 12");
    let scratch = Scratch::new();
    scratch.write("a.ll", function("f", source));
    scratch.write("b.ll", function("f", target));
    let mut ways = vec!["b.ll".to_string()];
    ways.extend(llvm_tool("opt").map(|_| "--passes=instcombine".to_string()));
    for way in ways {
        let run = scratch.alive(&["generalize", "a.ll", &way, PATIENT]).expect_status(0);
        assert!(run.stdout.contains("%r = xor %x, C1 ^ C2\n"), "{}", run.stdout);
    }
}

#[test]
fn a_malformed_example_is_an_error_with_its_place() {
    let run = on_pair("%r = add i32 %x, %missing", "%r = add i32 %x, 1", &[]).expect_status(2);
    assert!(run.stderr.contains(":2:"), "{}", run.stderr);
}
