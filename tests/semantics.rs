//! The fine points of refinement, as rules whose names end with the answer.

use crate::support::{alive, alive_with_input, case_files};

#[test]
fn each_rule_gets_the_answer_in_its_name() {
    let mut wrong = Vec::new();
    for file in case_files("tests/semantics", "opt") {
        let run = alive(&["verify", file.to_str().unwrap(), "--format=json", "--timeout=120"]);
        for result in run.results() {
            let name = result["name"].as_str().unwrap();
            let answer = result["counterexample"]["kind"].as_str().or(result["verdict"].as_str());
            if name.rsplit(" -> ").next() != answer {
                wrong.push(format!("{name}: {result}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn inputs_of_counterexample(rule: &str) -> serde_json::Value {
    let run = alive_with_input(&["verify", "-", "--format=json", "--timeout=120"], rule);
    run.expect_status(1).results()[0]["counterexample"]["inputs"].clone()
}

#[test]
fn a_counterexample_is_narrow_and_plain() {
    let inputs = inputs_of_counterexample("%r = add %x, %y\n=>\n%r = xor %x, %y");
    assert_eq!(inputs, serde_json::json!({"%x": "i2 1", "%y": "i2 1"}));
}

#[test]
fn poison_shows_only_where_it_is_needed() {
    let inputs = inputs_of_counterexample("%r = select %c, i1 %x, false\n=>\n%r = and %c, %x");
    assert_eq!(inputs, serde_json::json!({"%c": "i1 false", "%x": "i1 poison"}));
}

#[test]
fn a_partly_undef_input_shows_its_values() {
    let inputs = inputs_of_counterexample("%r = and i1 %x, 0\n=>\n%r = xor %x, %x");
    let shown = inputs["%x"].as_str().unwrap();
    assert!(["i1 {false | true}", "i1 {true | false}"].contains(&shown), "{shown}");
}

#[test]
fn each_kind_of_input_can_be_switched_off() {
    let status =
        |rule, flag| alive_with_input(&["verify", "-", "--timeout=120", flag], rule).status;
    let (undef, poison) = ("--disable-undef-input", "--disable-poison-input");
    let reads_twice = "%r = and %x, 0\n=>\n%r = xor %x, %x";
    let leaks_poison = "%r = select %c, i1 %x, false\n=>\n%r = and %c, %x";
    assert_eq!([status(reads_twice, undef), status(reads_twice, poison)], [0, 1]);
    assert_eq!([status(leaks_poison, undef), status(leaks_poison, poison)], [1, 0]);
}
