//! Changes each shipped rule a little, and checks the verdict on what comes of it. Such rules lie
//! close to the line between right and wrong.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;

use super::tools::{Tally, effort, seed};
use super::verdicts::{CONFIRMED, check, instances};
use crate::files::files_below;
use crate::rule::{NodeKind, PredicateKind, Rule};
use crate::syntax::parse_rules;

/// For each rule. Most rules have a few dozen.
const MUTANTS: usize = 2;

const FLAGS: [&str; 9] =
    ["nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf", "nsz"];

/// Words that can stand for each other.
const FAMILIES: [&[&str]; 15] = [
    &["add", "sub", "or", "xor", "and", "mul"],
    &["shl", "lshr", "ashr"],
    &["udiv", "sdiv", "urem", "srem"],
    &["zext", "sext"],
    &["eq", "ne"],
    &["ult", "ule", "ugt", "slt", "sle", "sgt", "uge", "sge"],
    &["umin", "umax", "smin", "smax"],
    &["fadd", "fsub", "fmul", "fdiv"],
    &["oeq", "une", "olt", "ole", "ugt", "ord"],
    &["swapped", "inverse", "signed", "unsigned", "strict", "nonstrict"],
    &["isTrueWhenEqual", "isFalseWhenEqual", "isLess", "isGreater", "isSigned", "isStrict"],
    &["true", "false"],
    &["0", "1", "2", "undef", "poison"],
    &["%x", "%y"],
    &["C", "C1", "C2"],
];

/// How many of the right rules one run looks at. At an effort of 10 that is all of them.
const SHIPPED_RULES: usize = 300;

pub fn shipped_rules() -> Vec<String> {
    let mut paths = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("rewrites")).unwrap();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "opt"));
    let files = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    let rules = |text: String| -> Vec<String> {
        parse_rules(&text).iter().map(|rule| text[rule.span.range()].to_string()).collect()
    };
    let (wrong, right): (Vec<_>, Vec<_>) =
        files.flat_map(rules).partition(|rule| rule.contains("Expect: refuted"));
    [wrong, Rng::with_seed(seed()).choose_multiple(right, SHIPPED_RULES * effort())].concat()
}

/// Some of these are no rules at all.
pub fn mutants(text: &str, rule: &Rule) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    let mut replace = |range: std::ops::Range<usize>, new: &str| {
        all.insert([&text[..range.start], new, &text[range.end..]].concat());
    };
    for clause in rule.precondition.iter().flat_map(|precondition| precondition.atoms()) {
        replace(clause.span.range(), "true");
        replace(clause.span.range(), &format!("!({})", &text[clause.span.range()]));
        if let PredicateKind::Compare(_, left, _) = clause.kind {
            let left = rule[left].span.range();
            replace(left.clone(), &format!("({} + 1)", &text[left]));
        }
    }
    let mut start = 0;
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '%') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let range = start..start + word.len();
        let line = &text[text[..start].rfind('\n').map_or(0, |at| at + 1)..];
        start += piece.len();
        if line.starts_with("Name") || line.starts_with("Origin") || line.starts_with(';') {
            continue;
        }
        for family in FAMILIES.iter().filter(|family| family.contains(&word)) {
            family.iter().for_each(|other| replace(range.clone(), other));
        }
        if piece.ends_with('(') && (word == "flags" || FLAGS.contains(&word)) {
            // Another flag is carried over, or one fewer instruction must have had it.
            FLAGS.iter().chain(&["flags"]).for_each(|flag| replace(range.clone(), flag));
            let names = &text[start..start + text[start..].find(')').unwrap_or(0)];
            names.split(", ").for_each(|name| replace(start..start + names.len(), name));
        } else if FLAGS.contains(&word) {
            replace(range, "");
        } else if text[..range.start].ends_with(" = ") {
            FLAGS.iter().for_each(|flag| replace(range.clone(), &format!("{word} {flag}")));
        }
    }
    for node in rule.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Instruction(_))) {
        let line = text[node.span.range()].trim_end_matches(')');
        let Some((front, last)) = line.rsplit_once(", ") else { continue };
        let Some(at) = front.rfind([' ', '(']) else { continue };
        let start = node.span.range().start;
        replace(start + at + 1..start + line.len(), &format!("{last}, {}", &front[at + 1..]));
    }
    all.remove(text);
    all
}

#[test]
fn shipped_rules_get_the_right_verdict() {
    let (mut tally, mut rng) = (Tally::new("shipped rules"), Rng::with_seed(seed()));
    for text in shipped_rules() {
        check(&text, &mut rng, &mut tally).unwrap();
    }
    tally.finish(&CONFIRMED);
}

#[test]
fn mutants_get_the_right_verdict() {
    let (mut tally, mut rng) = (Tally::new("mutants"), Rng::with_seed(seed()));
    for text in shipped_rules() {
        let mut all = Vec::from_iter(mutants(&text, &instances(&text)[0]));
        rng.shuffle(&mut all);
        let checked = all.iter().filter_map(|text| check(text, &mut rng, &mut tally));
        checked.take(MUTANTS).for_each(drop);
    }
    tally.finish(&CONFIRMED);
}
