//! What `opt` and clang print under `-print-changed`, `-print-after-all` and their like: banners,
//! each followed by a module, by some functions, by a loop or by nothing.

use std::collections::HashSet;
use std::iter::{Enumerate, Peekable};

use super::lexer::unescape;

/// How LLVM begins the lines that are outside functions.
const TOP_LEVEL: [&str; 12] = [
    ";",
    "@",
    "%",
    "$",
    "!",
    "^",
    "define ",
    "declare ",
    "attributes ",
    "target ",
    "source_filename",
    "module asm",
];

/// Parts of the names of passes that only run other passes.
const MANAGERS: [&str; 4] = ["PassManager", "PassAdaptor", "RepeatedPass", "InlinerWrapperPass"];

/// A banner and what follows it.
#[derive(Debug, PartialEq)]
pub struct Section {
    pub event: Event,
    /// As LLVM prints it: `InstCombinePass`, or `codegenprepare` for the code generator's.
    pub pass: String,
    pub unit: Unit,
    /// That of the banner, from 1.
    pub line: usize,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// A compilation begins.
    Start,
    /// The IR as it is after the last pass.
    Rest,
    Before,
    /// The pass has run. If it deleted what it ran on, nothing may be printed.
    After,
    /// The pass has run, and the user asked not to see it.
    Filtered,
    /// The pass changed nothing, or only ran others.
    Idle,
}

/// What a pass ran on.
#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    /// One function or a loop in it, by its name without quotes or escapes.
    Function(String),
    /// The module, a cycle of its call graph, or something that the banner does not name.
    Wider,
}

/// Each text has the lines of the dump, and blank ones in place of other output.
#[derive(Debug, PartialEq)]
pub enum Body {
    Module(String),
    Functions(String),
    MachineCode,
    /// A loop, a diff or nothing.
    Missing,
}

pub struct Sections<I: Iterator> {
    lines: Peekable<Enumerate<I>>,
    /// The unit of the last banner that had one.
    unit: Unit,
    /// Those that have been printed.
    functions: HashSet<String>,
    /// The lines since the last banner that are no IR, such as an error message.
    pub remarks: Vec<String>,
}

impl Unit {
    /// Whether a pass on this unit may change the function with this name.
    pub fn covers(&self, function: &str) -> bool {
        match self {
            Unit::Function(name) => name.as_bytes() == unescape(function.trim_matches('"')),
            Unit::Wider => true,
        }
    }
}

/// The words between the stars of a banner, and those after them.
fn banner(line: &str) -> Option<(&str, &str)> {
    line.trim_start_matches([';', '#', ' ']).strip_prefix("*** IR ")?.rsplit_once(" ***")
}

/// Without its quotes, as a banner has it.
fn defined_name(line: &str) -> Option<&str> {
    let name = line.strip_prefix("define ")?.split_once('@')?.1;
    name.strip_prefix('"').map_or(name.split('(').next(), |quoted| quoted.split('"').next())
}

/// Whether a text has the several banners of a dump. A module that was cut from one may have one.
pub fn is_dump(text: &str) -> bool {
    text.lines().filter_map(banner).nth(1).is_some()
}

impl<I: Iterator<Item = String>> Sections<I> {
    pub fn new(lines: I) -> Sections<I> {
        let (lines, functions) = (lines.enumerate().peekable(), HashSet::new());
        Sections { lines, unit: Unit::Wider, functions, remarks: Vec::new() }
    }

    fn read_banner(&mut self, words: &str, tail: &str) -> (Event, String, Unit) {
        let strip = |prefix| words.strip_prefix(prefix);
        let (mut event, mut words) = match (strip("Dump Before "), strip("Dump After ")) {
            (Some(rest), _) => (Event::Before, rest),
            (_, Some(rest)) => (Event::After, rest),
            _ if words == "Dump At Start" => (Event::Start, ""),
            _ => strip("Pass ").map_or((Event::Idle, ""), |rest| (Event::After, rest)),
        };
        for (suffix, meaning) in [
            (" omitted because no change", Event::Idle),
            (" ignored", Event::Idle),
            (" filtered out", Event::Filtered),
            (" invalidated", Event::After),
            (" (invalidated)", Event::After),
        ] {
            if let Some(rest) = words.strip_suffix(suffix) {
                (event, words) = (meaning, rest);
            }
        }
        // The old pass manager, which the code generator still uses, writes `Long Name (name)`.
        let old = words
            .split_once(" (")
            .filter(|(title, _)| !title.ends_with(" on") && !title.contains("Pass on "));
        let (pass, rest) = match old.and_then(|(_, rest)| rest.rsplit_once(')')) {
            Some((name, rest)) => (name.rsplit('(').next().unwrap_or(name), rest),
            None => words.split_at(words.find(" on ").unwrap_or(words.len())),
        };
        let named = tail.strip_prefix(" (function: ").and_then(|name| name.strip_suffix(')'));
        match named.or(rest.strip_prefix(" on ")) {
            Some(unit) if unit == "[module]" || unit.starts_with('(') => self.unit = Unit::Wider,
            Some(unit) => {
                self.unit = match unit.rsplit_once(" in function ") {
                    Some((_, function)) => Unit::Function(function.into()),
                    None if self.functions.contains(unit) => Unit::Function(unit.into()),
                    // Older versions name a loop but not its function, which is the last one named.
                    None if unit.contains('%') || pass.contains("Loop") => self.unit.clone(),
                    None => Unit::Function(unit.into()),
                };
            }
            None if pass.to_lowercase().contains("loop") => {}
            None => self.unit = Unit::Wider,
        }
        if MANAGERS.iter().any(|part| pass.contains(part)) {
            event = Event::Idle;
        }
        (event, pass.into(), self.unit.clone())
    }

    fn read_body(&mut self) -> Body {
        let (mut text, mut in_function) = (String::new(), false);
        let (mut is_module, mut has_function, mut is_machine_code) = (false, false, false);
        self.remarks.clear();
        while let Some((_, line)) = self.lines.next_if(|(_, line)| banner(line).is_none()) {
            is_machine_code |= line.starts_with("# Machine code");
            if in_function {
                in_function = !line.starts_with('}');
                text += &line;
            } else if TOP_LEVEL.iter().any(|start| line.starts_with(start)) {
                is_module |= line.starts_with("; ModuleID") || line.starts_with("source_filename");
                has_function |= line.starts_with("define ");
                self.functions.extend(defined_name(&line).map(String::from));
                in_function = line.starts_with("define ") && line.trim_end().ends_with('{');
                text += &line;
            } else if !line.is_empty() {
                self.remarks.push(line);
            }
            text.push('\n');
        }
        match () {
            _ if is_machine_code => Body::MachineCode,
            _ if is_module => Body::Module(text),
            _ if has_function => Body::Functions(text),
            _ => Body::Missing,
        }
    }
}

impl<I: Iterator<Item = String>> Iterator for Sections<I> {
    type Item = Section;

    fn next(&mut self) -> Option<Section> {
        loop {
            let (index, line) = self.lines.next()?;
            let Some((words, tail)) = banner(&line) else {
                self.remarks.push(line);
                continue;
            };
            let body = self.read_body();
            let (event, pass, unit) = self.read_banner(words, tail);
            return Some(Section { event, pass, unit, line: index + 1, body });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_banner_is_read() {
        let dump = "\
*** IR Dump At Start ***
; *** IR Dump After InlinerPass on (f, g) ***
*** IR Dump Before LICMPass on loop %<unnamed loop> in function f ***
*** IR Pass LoopDeletionPass invalidated ***
; *** IR Dump After LoopDeletionPass on loop %l in function g (invalidated) ***
*** IR Pass PassManager<Loop, LPMUpdater &> invalidated ***
*** IR Dump After GVNPass on f omitted because no change ***
*** IR Dump After GVNPass on g filtered out ***
*** IR Dump After Expand memcmp() to load/stores (expand-memcmp) *** (function: f)
*** IR Dump After CodeGen Prepare (codegenprepare) on g ***";
        let sections = Sections::new(dump.lines().map(String::from));
        let read = sections.map(|it| format!("{:?} {} {:?}", it.event, it.pass, it.unit));
        let expected = [
            "Start  Wider",
            "After InlinerPass Wider",
            "Before LICMPass Function(\"f\")",
            "After LoopDeletionPass Function(\"f\")",
            "After LoopDeletionPass Function(\"g\")",
            "Idle PassManager<Loop, LPMUpdater &> Function(\"g\")",
            "Idle GVNPass Function(\"f\")",
            "Filtered GVNPass Function(\"g\")",
            "After expand-memcmp Function(\"f\")",
            "After codegenprepare Function(\"g\")",
        ];
        assert_eq!(read.collect::<Vec<_>>(), expected);
    }
}
