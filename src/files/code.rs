//! Tells lines of IR and of rules from prose, other languages and the output of tools.

use crate::syntax::outline::{Header, STORE_OR_CALL};

/// `@f` in a line that begins the definition of `@f`.
pub(super) fn defined_function(line: &str) -> Option<&str> {
    let header = line.trim_start().strip_prefix("define ")?;
    let name = &header[header.find('@')?..];
    Some(&name[..name.find('(')?])
}

/// Whether the line is `NAME = ...`, for a name that begins with one of `sigils`.
fn assigns(line: &str, sigils: &[char]) -> bool {
    let is_name = |name: &str| !name.contains(' ') || name.ends_with('"');
    line.starts_with(sigils) && line.split_once('=').is_some_and(|(it, _)| is_name(it.trim_end()))
}

/// Whether the line begins something at the top level of a module.
pub(super) fn begins_entity(line: &str) -> bool {
    const STARTS: [&str; 4] =
        ["attributes #", "target datalayout", "target triple", "module asm \""];
    let line = line.trim_start();
    STARTS.iter().any(|start| line.starts_with(start))
        || (line.starts_with("define ") || line.starts_with("declare "))
            && line.split_once('@').is_some_and(|(_, name)| name.contains('('))
        || assigns(line, &['@', '!'])
        || assigns(line, &['%', '$']) && (line.contains("= type ") || line.contains("= comdat "))
}

/// Whether only a rule could have this line.
pub(super) fn marks_rule(line: &str) -> bool {
    ["=>", "Pre:"].iter().any(|start| line.trim_start().starts_with(start))
}

/// Whether the line has a result, or begins as a rule's instructions without one do.
pub(super) fn is_instruction(line: &str) -> bool {
    let line = line.trim_start();
    let word = line.split([' ', '(']).next().unwrap_or(line);
    assigns(line, &['%'])
        || STORE_OR_CALL.contains(&word) && (line.starts_with("store ") || line.contains("call "))
        || ["assume", "unreachable"].contains(&word)
}

pub(super) fn may_be_of_rule(line: &str) -> bool {
    let is_header = |(key, _): (&str, _)| key.parse::<Header>().is_ok();
    let line = line.trim_start();
    marks_rule(line)
        || is_instruction(line)
        || assigns(line, &['C'])
        || line.split_once(':').is_some_and(is_header)
}

/// A command after a shell's prompt.
pub(super) fn is_command(line: &str) -> bool {
    line.trim_start().starts_with("$ ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_store_or_a_call_need_not_name_a_value() {
        for line in ["store i8 0, ptr null", "call void f()", "musttail call void @f()"] {
            assert!(is_instruction(line), "{line}");
        }
        for line in ["tail -f %log", "call(%x)", "store(p, 1);", "assumes nothing"] {
            assert!(!is_instruction(line), "{line}");
        }
    }
}
