//! The functions or the rules in what Alive2 prints. No line moves.

use std::collections::HashSet;

use regex_lite::Regex;

use super::code::{begins_entity, defined_function, is_command, may_be_of_rule};

/// How the lines begin after which Alive2 prints no more of a transformation.
const VERDICTS: [&str; 6] = [
    "Transformation seems",
    "Transformation doesn't",
    "ERROR: ",
    "Summary:",
    "Done: ",
    "WARNING: ",
];

pub struct Unframed {
    pub code: String,
    /// Alive2 wrote it. Otherwise someone only put `=>` between two functions.
    pub is_printed: bool,
}

/// A verdict, or the dashes before a transformation.
pub(super) fn is_report_line(line: &str) -> bool {
    let line = line.trim();
    VERDICTS.iter().any(|start| line.starts_with(start))
        || line.len() >= 20 && line.bytes().all(|byte| byte == b'-')
}

fn is_arrow(line: &str) -> bool {
    line.trim() == "=>"
}

/// Empties the verdicts, the counterexamples and the arrows between functions, and spells names as
/// LLVM does. Absent if the text has none of those.
pub fn code_in_alive2_output(text: &str) -> Option<Unframed> {
    memchr::memmem::find(text.as_bytes(), b"=>")?;
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let has_functions = lines.iter().any(|line| defined_function(line).is_some());
    let is_printed = lines.iter().any(|line| is_report_line(line) || line.starts_with("#0:"));
    let mut filled = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    let mut parts_functions = false;
    while let Some(line) = filled.next() {
        parts_functions |= line.trim() == "}" && filled.peek().is_some_and(|it| is_arrow(it));
    }
    if !parts_functions && (has_functions || !is_printed) {
        return None;
    }
    empty_reports(&mut lines);
    if has_functions {
        name_pairs(&mut lines);
        spell_as_llvm(&mut lines);
    }
    Some(Unframed { code: lines.join("\n") + "\n", is_printed })
}

/// A report lasts until code begins again, so that none vanishes unchecked.
fn empty_reports(lines: &mut [String]) {
    let mut in_report = false;
    for line in lines {
        let is_dashes = line.trim_start().starts_with('-');
        if is_report_line(line) {
            in_report = !is_dashes;
            line.clear();
        }
        in_report &= !begins_entity(line) && !may_be_of_rule(line);
        if in_report || is_command(line) {
            line.clear();
        }
    }
}

/// Takes out each arrow, and names the functions around it as a pair unless they are one already.
fn name_pairs(lines: &mut [String]) {
    let names = lines.iter().filter_map(|line| defined_function(line));
    let names: HashSet<String> = names.map(String::from).collect();
    let has_partner = |name: &str, own, other: &str| {
        name.strip_prefix(own).is_some_and(|suffix| names.contains(&format!("{other}{suffix}")))
    };
    let (mut taken, mut last_target) = (HashSet::new(), None);
    for arrow in 0..lines.len() {
        if !is_arrow(&lines[arrow]) {
            continue;
        }
        let header = |at: usize| Some((at, defined_function(&lines[at])?.to_string()));
        // The search ends at the next arrow, so that many of them do not take quadratic time.
        let after = (arrow + 1..lines.len()).take_while(|&at| !is_arrow(&lines[at]));
        let Some(target) = after.into_iter().find_map(header) else { return };
        let Some(source) = (0..arrow).rev().find_map(header) else { return };
        // A function cannot have two names, so the parser is left to refuse a chain.
        if last_target.replace(target.0) == Some(source.0) {
            return;
        }
        lines[arrow].clear();
        let own =
            source.1.strip_prefix("@src").filter(|&it| target.1.strip_prefix("@tgt") == Some(it));
        // Their names say that other functions are the partners.
        if own.is_none()
            && (has_partner(&source.1, "@src", "@tgt") || has_partner(&target.1, "@tgt", "@src"))
        {
            continue;
        }
        let plain =
            source.1.replace(|it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it), "");
        let mut suffix = own.map_or(format!("_{plain}"), String::from);
        if !taken.insert(suffix.clone()) {
            suffix += &format!(".{}", source.0 + 1);
        }
        for ((at, name), prefix) in [(source, "@src"), (target, "@tgt")] {
            lines[at] = lines[at].replacen(&name, &format!("{prefix}{suffix}"), 1);
        }
    }
}

/// Alive2 writes `%#1` for a value without a name, and declares a callee before each function.
fn spell_as_llvm(lines: &mut [String]) {
    let pattern = |text| Regex::new(text).expect("the pattern is well formed");
    let (value, label) = (pattern(r"%(#\d+)"), pattern(r"^\s*(#\d+):"));
    let mut declarations = HashSet::new();
    for line in lines {
        if line.starts_with("declare ") && !declarations.insert(line.clone()) {
            line.clear();
        } else if line.contains('#') {
            *line = label.replace(&value.replace_all(line, r#"%"$1""#), r#""$1":"#).into_owned();
        }
    }
}
