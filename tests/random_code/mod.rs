//! The built-in rules and the general mechanisms on random code, which `tv` and LLVM then check.

mod function;

use std::process::Command;

use fastrand::Rng;

use crate::support::{alive_with_input, run};
use crate::tools::{effort, llvm_tool, seed};
use function::{Theme, declarations, function};

const FUNCTIONS: usize = 400;

/// Nothing is refuted or cycles, nearly all is proved, and each of `expected` made some change.
fn check(theme: Theme, expected: &[&str]) {
    let mut rng = Rng::with_seed(seed());
    let functions = (0..FUNCTIONS * effort()).map(|number| function(theme, number, &mut rng));
    let body: String = functions.collect();
    let module = declarations(&body) + &body;
    let result = alive_with_input(&["opt", "-", "--stats", "--validate", "--timeout=2"], &module);
    assert!(
        matches!(result.status, 0 | 3) && !result.stderr.contains("cycle"),
        "{}",
        result.stderr
    );
    let number_before = |words: &str| -> usize {
        let before = &result.stderr[..result.stderr.rfind(words).unwrap()];
        before.rsplit([' ', '\n']).next().unwrap().parse().unwrap()
    };
    let changed = number_before(&format!(" of {} functions changed", FUNCTIONS * effort()));
    println!("{theme:?}: {changed} changed, {} proved", number_before(" proved"));
    assert!(number_before(" proved") * 10 >= changed * 8, "{}", result.stderr);
    for name in expected {
        assert!(result.stderr.contains(name), "no `{name}` in {}", result.stderr);
    }
    if let Some(opt) = llvm_tool("opt") {
        let arguments = ["-passes=verify", "-disable-output"];
        run(Command::new(opt).args(arguments), &result.stdout).expect_status(0);
    }
}

#[test]
fn bits() {
    check(Theme::Bits, &["(demanded bits)", "(every bit is known)"]);
}

#[test]
fn lanes() {
    let moved = "(an operation moved across lanes)";
    check(Theme::Lanes, &["(demanded lanes)", "(lanes taken from their source)", moved]);
}

#[test]
fn members() {
    check(Theme::Members, &["(a member taken from its source)"]);
}

#[test]
fn branches() {
    let phis = ["(an operation moved into a phi)", "(an operation moved out of a phi)"];
    check(Theme::Branches, &[phis[0], phis[1], "(never runs)", "(a phi with one defined entry)"]);
}

#[test]
fn memory() {
    let unread = "(a stack object that is never read)";
    check(Theme::Memory, &["load-after-store", "load-after-load", "store-after-store", unread]);
}
