//! What a refutation needs, and `--excuse`.

use serde_json::json;

use crate::support::{alive, alive_with_input, repository};

const FAULTS: &str = "docs/llvm-faults.md";

/// Each case on the page follows a line that says what it needs.
fn needs_on_the_page() -> Vec<String> {
    let text = std::fs::read_to_string(repository(FAULTS)).unwrap();
    text.lines().filter_map(|line| line.strip_prefix("; needs: ")).map(String::from).collect()
}

#[test]
fn each_fault_of_llvm_is_refuted_and_needs_what_its_page_says() {
    let results =
        alive(&["tv", FAULTS, "--format=json", "--timeout=120"]).expect_status(1).results();
    let found = Vec::from_iter(results.iter().map(|it| it["counterexample"]["needs"].clone()));
    let listed = needs_on_the_page()
        .into_iter()
        .map(|it| if it == "nothing" { json!([]) } else { json!([it]) });
    assert_eq!(found, Vec::from_iter(listed));
}

#[test]
fn an_excuse_covers_its_own_kind_and_no_other() {
    for kind in ["undef-input", "copied-bytes", "nan-bits", "errno"] {
        let results =
            alive(&["tv", FAULTS, "--format=json", "--timeout=120", "--excuse", kind]).results();
        for (result, need) in results.iter().zip(needs_on_the_page()) {
            assert_eq!(
                result["verdict"],
                if need == kind { "proved" } else { "refuted" },
                "{result}"
            );
            assert_eq!(result["assumed_facts"].to_string().contains("--excuse"), need == kind);
        }
    }
}

#[test]
fn a_fault_beside_an_excused_one_is_still_refuted() {
    let pair = |constant| {
        format!(
            "define i8 @src(i8 %x) {{\n%r = mul i8 %x, 2\nret i8 %r\n}}\n\
             define i8 @tgt(i8 %x) {{\n%s = add i8 %x, %x\n%c = icmp eq i8 %s, 100\n%r = select i1 %c, i8 {constant}, i8 %s\nret i8 %r\n}}"
        )
    };
    let hint =
        "Every counterexample needs an undef input; the pair is proved with --excuse undef-input.";
    assert!(alive_with_input(&["tv", "-"], pair(100)).expect_status(1).stdout.contains(hint));
    alive_with_input(&["tv", "-", "--excuse=undef-input"], pair(100)).expect_status(0);
    let wrong =
        alive_with_input(&["tv", "-", "--excuse=undef-input,errno"], pair(102)).expect_status(1);
    assert!(!wrong.stdout.contains("undef"), "{}", wrong.stdout);
    alive_with_input(&["tv", "-", "--excuse=luck"], pair(100)).expect_status(2);
}

#[test]
fn an_excused_copy_does_not_spoil_the_source() {
    let pair = "
        define i8 @src(ptr %to, i8 noundef %x) {
          %from = alloca i16
          store i16 poison, ptr %from
          store i8 %x, ptr %from
          call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)
          %r = load i8, ptr %to
          ret i8 %r
        }
        define i8 @tgt(ptr %to, i8 noundef %x) {
          %from = alloca i16
          store i8 %x, ptr %from
          %both = load i16, ptr %from
          store i16 %both, ptr %to, align 1
          ret i8 42
        }";
    alive_with_input(&["tv", "-", "--excuse=copied-bytes"], pair).expect_status(1);
    let right = pair.replace("ret i8 42", "ret i8 %x");
    alive_with_input(&["tv", "-", "--excuse=copied-bytes"], right).expect_status(0);
}
