//! Outside tools and seeded searches, for the integration tests and `src/crosscheck/` alike.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A failure is one of many, and the first few tell the story.
const SHOWN_FAILURES: usize = 40;

/// A tool of LLVM 22, such as `opt`, `lli` or `clang`: in `$LLVM_BIN`, or on the path.
pub fn llvm_tool(name: &str) -> Option<PathBuf> {
    let configured = std::env::var_os("LLVM_BIN").map(|folder| Path::new(&folder).join(name));
    let mut candidates = configured.into_iter().chain([format!("{name}-22").into(), name.into()]);
    let found = candidates.find(|program: &PathBuf| {
        let output = Command::new(program).arg("--version").output();
        output.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains("version 22."))
    });
    required_in_ci(found, &format!("LLVM 22's {name}"))
}

/// Passes on a tool that a test needs. Without it the test is skipped, but never in CI.
pub fn required_in_ci<T>(tool: Option<T>, name: &str) -> Option<T> {
    if tool.is_none() {
        assert!(std::env::var_os("ALIVE_RS_REQUIRE_TOOLS").is_none(), "{name} is not installed");
        // Not `eprintln!`, which the test harness hides.
        std::io::stderr()
            .write_all(format!("skipped: {name} is not installed\n").as_bytes())
            .unwrap();
    }
    tool
}

fn setting(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}

/// By how much to multiply the number of cases: `$ALIVE_RS_EFFORT`.
pub fn effort() -> usize {
    setting("ALIVE_RS_EFFORT").unwrap_or(1) as usize
}

/// `$ALIVE_RS_SEED`.
pub fn seed() -> u64 {
    setting("ALIVE_RS_SEED").unwrap_or(0)
}

/// Counts what a search has tried, and keeps one failure of each kind.
pub struct Tally {
    name: String,
    counts: BTreeMap<String, usize>,
    failures: BTreeMap<String, String>,
}

impl Tally {
    pub fn new(name: &str) -> Tally {
        Tally { name: name.into(), counts: BTreeMap::new(), failures: BTreeMap::new() }
    }

    pub fn count(&mut self, what: &str) {
        match self.counts.get_mut(what) {
            Some(count) => *count += 1,
            None => _ = self.counts.insert(what.into(), 1),
        }
    }

    pub fn fail(&mut self, kind: &str, example: String) {
        self.failures.entry(kind.into()).or_insert(example);
    }

    /// Prints the counts. Fails on any failure, and if one of `expected` was never counted.
    #[track_caller]
    pub fn finish(self, expected: &[&str]) {
        let counts: Vec<String> =
            self.counts.iter().map(|(what, count)| format!("{count} {what}")).collect();
        println!("{}: {}", self.name, counts.join(", "));
        for (kind, example) in self.failures.iter().take(SHOWN_FAILURES) {
            println!("\n{kind}\n{example}");
        }
        assert!(self.failures.is_empty(), "{} failures with seed {}", self.failures.len(), seed());
        for what in expected {
            assert!(self.counts.contains_key(*what), "no {what}");
        }
    }
}
