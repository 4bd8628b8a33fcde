//! The modules of the crate are layers, and each uses only those before it.

use std::fs;
use std::path::Path;

use crate::support::{case_files, repository};

const LAYERS: [&str; 15] = [
    "ir",
    "rule",
    "syntax",
    "files",
    "term",
    "semantics",
    "solve",
    "verify",
    "convert",
    "ledger",
    "analysis",
    "optimize",
    "report",
    "api",
    "cli",
];

/// What only one part of the source may name.
const CONFINED: [(&str, &[&str]); 8] = [
    ("z3_sys::", &["solve/z3"]),
    ("use z3::{", &["solve/z3"]),
    ("libc::", &["cli/signals", "solve/z3"]),
    ("indicatif::", &["cli"]),
    ("io::stdout", &["cli", "solve/z3"]),
    ("println!", &[]),
    // That clock panics in a browser. `web_time::Instant` is the same type everywhere else.
    ("std::time::Instant", &["solve/z3"]),
    ("std::time::{Duration, Instant", &["solve/z3"]),
];

/// Each file of a layer by its path below `src`, without its comments and its tests.
fn sources() -> Vec<(String, String)> {
    let root = repository("src");
    let source = |path: &Path| {
        let place = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let text = fs::read_to_string(path).unwrap();
        let code = text.split("\nmod tests {").next().unwrap().lines();
        let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (place, code.join("\n"))
    };
    let mut sources: Vec<_> = case_files("src", "rs").iter().map(|path| source(path)).collect();
    sources.retain(|(place, _)| {
        place.contains('/') && !place.contains("/tests") && !place.starts_with("crosscheck/")
    });
    sources
}

fn rank(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == module)
}

/// The top-level names that a file uses but may not. `{` stands for a group, which could hide any.
fn forbidden_uses<'a>(place: &str, code: &'a str) -> Vec<&'a str> {
    let own = rank(place.split('/').next().unwrap()).unwrap_or_else(|| panic!("{place}: no layer"));
    let depth = place.matches('/').count() + usize::from(!place.ends_with("/mod.rs"));
    let from_root = ["crate::".to_string(), "super::".repeat(depth)];
    let paths =
        from_root.iter().flat_map(|root| code.split(root.as_str()).skip(1).collect::<Vec<_>>());
    let names = paths.map(|path| {
        let length = path.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(path.len());
        &path[..length.max(1)]
    });
    names.filter(|name| rank(name).is_none_or(|used| used > own)).collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let sources = sources();
    assert!(LAYERS.iter().all(|layer| sources.iter().any(|(place, _)| place.starts_with(layer))));
    for (place, code) in &sources {
        assert_eq!(forbidden_uses(place, code), [""; 0], "in src/{place}");
    }
}

#[test]
fn each_way_to_name_a_later_module_is_seen() {
    let code = "use crate::ir::Op; use crate::cli::main; use crate::{api}; super::super::cli::main";
    assert_eq!(forbidden_uses("api/rules.rs", code), ["cli", "{", "cli"]);
    assert_eq!(forbidden_uses("ir/mod.rs", "use super::term::Term;"), ["term"]);
}

#[test]
fn z3_and_the_terminal_stay_in_their_places() {
    for (place, code) in sources() {
        for (name, homes) in CONFINED {
            let is_home = homes.iter().any(|home| place.starts_with(home));
            assert!(is_home || !code.contains(name), "src/{place} names `{name}`");
        }
    }
}
