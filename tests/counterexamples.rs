//! What a counterexample shows, and the repairs of pairs.

use serde_json::{Value, json};

use crate::support::{Scratch, alive_with_input, command, run};

/// `@src` and `@tgt` with one signature, such as `i8 @(i8 %x)`. A `|` parts the lines of a body.
pub fn pair(signature: &str, source: &str, target: &str) -> String {
    let function = |name, body: &str| {
        let (header, body) = (signature.replacen('@', name, 1), body.replace(" | ", "\n  "));
        format!("define {header} {{\n  {body}\n}}\n")
    };
    function("@src", source) + &function("@tgt", target)
}

fn refuted(job: &str, text: &str) -> Value {
    let arguments = [job, "-", "--format", "json", "--timeout", "120"];
    alive_with_input(&arguments, text).expect_status(1).results().remove(0)
}

fn shown(job: &str, text: &str) -> String {
    alive_with_input(&[job, "-", "--timeout", "120"], text).expect_status(1).stdout
}

fn byte(value: &Value) -> i8 {
    value.as_str().unwrap().strip_prefix("i8 ").unwrap().parse().unwrap()
}

fn doubled() -> String {
    let body = |last| format!("%a = and i8 %x, 15 | %r = {last} | ret i8 %r");
    pair("i8 @(i8 %x)", &body("mul i8 %a, 2"), &body("add i8 %a, %a"))
}

#[test]
fn the_reads_of_undef_add_up() {
    let rule = "%a = and i8 %x, 15\n%r = mul %a, 2\n=>\n%r = add %a, %a\n";
    for (job, text, position) in [("verify", rule, 0), ("tv", &doubled(), 1)] {
        let example = &refuted(job, text)["counterexample"];
        let (mask, sum) = (&example["source"][0], &example["target"][position]);
        assert_eq!(byte(&mask["reads"][0]["value"]) & 15, byte(&mask["value"]));
        let [first, second] = &sum["reads"].as_array().unwrap()[..] else { panic!("{sum}") };
        assert_eq!(byte(&first["value"]) + byte(&second["value"]), byte(&sum["value"]));
        for read in [first, second] {
            assert_eq!((&read["operand"], &read["from"][0]["input"]), (&json!("%a"), &json!("%x")));
            assert_eq!(byte(&read["from"][0]["value"]) & 15, byte(&read["value"]));
        }
        assert_eq!(example["needs"], json!(["undef-input"]));
        let report = shown(job, text);
        assert_eq!(report.matches("reads %a, from %x = ").count(), 2, "{report}");
        assert!(report.contains("Every counterexample needs an undef input"), "{report}");
    }
}

#[test]
fn a_constant_undef_is_read_too_and_a_plain_value_is_not() {
    let text = pair("i8 @(i8 %x)", "ret i8 %x", "%r = xor i8 %x, undef | ret i8 %r");
    let example = &refuted("tv", &text)["counterexample"];
    let step = &example["target"][0];
    let [read] = &step["reads"].as_array().unwrap()[..] else { panic!("{step}") };
    assert_eq!(read["operand"], "undef");
    assert_eq!(byte(&example["inputs"]["%x"]) ^ byte(&read["value"]), byte(&step["value"]));
}

#[test]
fn the_lane_or_member_that_differs_is_named() {
    let text =
        pair("<3 x i8> @()", "ret <3 x i8> <i8 poison, i8 2, i8 3>", "ret <3 x i8> splat (i8 2)");
    let expected = json!({"lanes": [2], "source": "i8 3", "target": "i8 2"});
    assert_eq!(refuted("tv", &text)["counterexample"]["differs"], expected);
    assert!(shown("tv", &text).contains("They differ in lane 2: i8 3 in the source, i8 2 in"));

    let rule = "%r = add <2 x i8> %x, <i8 1, i8 2>\n=>\n%r = add %x, <i8 2, i8 1>\n";
    assert!(shown("verify", rule).contains("They differ in lanes 0 and 1; lane 0 is i8 "));

    let text = pair("{i8, i1} @()", "ret {i8, i1} zeroinitializer", "ret {i8, i1} {i8 0, i1 true}");
    assert_eq!(refuted("tv", &text)["counterexample"]["differs"]["members"], json!([1]));
}

#[test]
fn a_lane_that_the_source_chooses_is_not_blamed() {
    let text = pair("<2 x i8> @()", "ret <2 x i8> <i8 undef, i8 1>", "ret <2 x i8> <i8 77, i8 2>");
    assert_eq!(refuted("tv", &text)["counterexample"]["differs"], Value::Null);
}

#[test]
fn a_flag_that_only_stores_poison_is_no_repair() {
    let source = "%r = sub i8 0, 1 | store i8 %r, ptr %p | ret void";
    let text = pair("void @(ptr %p)", source, "store i8 5, ptr %p | ret void");
    assert_eq!(refuted("tv", &text)["repairs"][0], Value::Null);
}

#[test]
fn the_byte_that_differs_is_named_in_both_byte_orders() {
    let body = |value| format!("store i32 {value}, ptr @g | ret void");
    for (layout, offset) in [("e", 2), ("E", 1)] {
        let head = format!("target datalayout = \"{layout}\"\n@g = global i32 0\n");
        let result = refuted("tv", &(head + &pair("void @()", &body(7), &body(0x50007))));
        let differs = &result["counterexample"]["differs"];
        assert_eq!((&differs["offset"], &differs["target"]), (&json!(offset), &json!("i8 5")));
    }
}

#[test]
fn steps_that_play_no_part_are_folded() {
    let body = |last| {
        format!(
            "%p = alloca i8 | store i8 %x, ptr %p | %idle = xor i8 %x, 1 | %also = add i8 %idle, 1 | \
             %v = load i8, ptr %p | %r = {last} | ret i8 %r"
        )
    };
    let text = pair("i8 @(i8 noundef %x)", &body("add i8 %v, 1"), &body("add i8 %x, 2"));
    let example = &refuted("tv", &text)["counterexample"];
    let idle = |side: &str| {
        let steps = example[side].as_array().unwrap().iter();
        String::from_iter(steps.map(|it| if it["plays_no_part"] == true { '-' } else { '+' }))
    };
    assert_eq!([idle("source"), idle("target")], ["++--+++", "-----++"]);
    let report = shown("tv", &text);
    assert!(report.contains("... 2 instructions that play no part"), "{report}");
    assert!(report.contains("store i8") && !report.contains("%idle"), "{report}");
}

#[test]
fn columns_stay_aligned_and_within_the_terminal() {
    let body = |name| {
        format!(
            "%a_rather_long_name = call <4 x i32> @llvm.{name}.v4i32(<4 x i32> %x, <4 x i32> \
             <i32 1000000, i32 -2000000, i32 3000000, i32 4000000>) | ret <4 x i32> %a_rather_long_name"
        )
    };
    let text = pair("<4 x i32> @(<4 x i32> noundef %x)", &body("smax"), &body("smin"));
    for width in [40, 60, 80, 120, 300] {
        let report = run(command(&["tv", "-"]).env("COLUMNS", width.to_string()), &text).stdout;
        assert!(report.lines().all(|line| line.len() <= width), "{report}");
        let starts = ["  input", "  source", "  target"].map(|section| {
            let line = report.lines().find(|line| line.starts_with(section)).unwrap();
            line[10..].find("  <4 x i32>").unwrap()
        });
        assert_eq!(starts, [starts[0]; 3], "{report}");
    }
}

#[test]
fn an_error_is_printed_once() {
    let module = pair("i8 @()", "ret i8 %absent", "ret i8 0");
    let rule = "%r = addd %x, 1\n=>\n%r = %x\n";
    for (arguments, text) in
        [(&["tv", "-", "--bidirectional"][..], &*module), (&["verify", "-"], rule)]
    {
        let reason = alive_with_input(&[arguments, &["--format", "json"]].concat(), text);
        let run = alive_with_input(arguments, text).expect_status(2);
        let all = run.stdout + &run.stderr;
        assert_eq!(all.matches(&reason.column("reason")[0]).count(), 1, "{all}");
    }
}

/// The change, once the pair has been proved with the new function in the place of the old.
fn repair(text: &str) -> Option<String> {
    let result = refuted("tv", text);
    let repair = &result.get("repairs")?[0];
    let [first, last] = ["line", "last_line"].map(|it| repair[it].as_u64().unwrap() as usize);
    let mut lines: Vec<&str> = text.lines().collect();
    lines.splice(first - 1..last, repair["function"].as_str());
    alive_with_input(&["tv", "-", "--timeout", "120"], lines.join("\n")).expect_status(0);
    repair["change"].as_str().map(String::from)
}

#[test]
fn a_pair_gets_a_proved_repair() {
    let of_bytes = |source: &str, target: &str| {
        let [source, target] = [source, target].map(|it| format!("{it} | ret i8 %r"));
        repair(&pair("i8 @(i8 %x, i8 %0)", &source, &target))
    };
    let dropped = of_bytes("%r = add nuw i8 %x, %0", "%r = add nuw nsw i8 %0, %x");
    assert_eq!(dropped.unwrap(), "drop `nsw` from %r in the target");
    assert_eq!(
        of_bytes("%r = mul i8 %0, 2", "%r = add i8 %0, %0").unwrap(),
        "freeze %0 in the target"
    );
    let both = of_bytes("%r = mul i8 %x, 2", "%r = add nuw i8 %x, %x").unwrap();
    assert_eq!(both, "drop `nuw` from %r in the target, and freeze %x in the target");
    let required = of_bytes("%r = sdiv i8 %x, 2", "%r = ashr i8 %x, 1");
    assert_eq!(required.unwrap(), "require `exact` on %r in the source");
    let count = |range| format!("%r = tail call {range} i8 @llvm.ctpop.i8(i8 %x)");
    let narrow = of_bytes(&count(""), &count("range(i8 0, 8)"));
    assert_eq!(narrow.unwrap(), "drop `range(i8 0, 8)` from %r in the target");
    assert_eq!(of_bytes("%r = xor i8 %x, 1", "%r = xor i8 %x, 2"), None);
    // With `nuw` this source would always be poison.
    assert_eq!(of_bytes("%r = sub i8 0, 1", "%r = sub i8 0, 2"), None);
    assert!(shown("tv", &doubled()).contains("  repair  freeze %x in the target (proved)"));
}

#[test]
fn a_repair_names_the_file_of_its_side() {
    let scratch = Scratch::new();
    let module = |metadata| {
        format!(
            "!0 = !{{}}\ndefine ptr @f(ptr %p) {{\n%v = load ptr, ptr %p{metadata}\nret ptr %v\n}}"
        )
    };
    scratch.write("a.ll", module(""));
    scratch.write("b.ll", module(", !nonnull !0"));
    let run = scratch.alive(&["tv", "a.ll", "b.ll", "--format", "json", "--timeout", "120"]);
    let repair = &run.results()[0]["repairs"][0];
    assert_eq!(repair["change"], "drop `!nonnull !0` from %v in the target");
    assert_eq!([&repair["file"], &repair["side"]], ["b.ll", "target"]);
}
