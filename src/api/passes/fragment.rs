//! A function that was printed without its module.
//!
//! Its `#0` and `!0` are numbered afresh for each print, so no earlier module says what they hold.
//! They are taken out, and what is lost with them is remembered.

use crate::syntax::ll::entity::{Header, is_numbered, keys_in, respelled, without};

const ATTRIBUTES_COMMENT: &str = "; Function Attrs:";
/// Metadata that says nothing of what the code does.
const INERT: [&str; 3] = ["!dbg", "!prof", "!DIAssignID"];
/// Metadata whose node is always empty.
const EMPTY: [&str; 3] = ["!noundef", "!nonnull", "!invariant.load"];

/// What is known of a function beside the text that stands for it.
#[derive(Clone)]
pub(super) struct Fragment {
    /// See [`likeness`].
    pub likeness: String,
    /// Its string attributes, which the comment above it leaves out. Absent if they are not known.
    pub strings: Option<String>,
    /// It had metadata that may promise something.
    pub lost_metadata: bool,
    /// A call had attributes in a group, or metadata as an argument.
    pub lost_in_calls: bool,
}

/// The attributes that LLVM lists in a comment on the last line of `before`.
fn commented(before: &str) -> &str {
    let last = before.lines().next_back().unwrap_or_default();
    last.strip_prefix(ATTRIBUTES_COMMENT).unwrap_or_default()
}

/// What all prints of a function have in common while it does not change. It follows `before`.
pub(super) fn likeness(before: &str, function: &str) -> String {
    let keys = keys_in(function).map(|key| if is_numbered(&key) { key[..1].into() } else { key });
    keys.fold(commented(before).to_string(), |text, key| text + " " + &key)
}

/// The string attributes in the text of a group.
pub(super) fn strings_in(group: &str) -> String {
    let keys: Vec<String> = keys_in(group).collect();
    // Other strings are arguments, as in `allockind("free")`.
    let is_own = |pair: &&[String]| match &*pair[1] {
        "=" => pair[0].starts_with('"'),
        key => key.starts_with('"') && pair[0] != "(",
    };
    keys.windows(2).filter(is_own).map(|pair| format!(" {}", pair[1])).collect()
}

impl Fragment {
    /// Reads a function that follows `before`, and gives a text with the same lines and no numbers.
    pub fn read(before: &str, function: &str, strings: Option<String>) -> (String, Fragment) {
        let has_group = Header::of(function).is_some_and(|header| header.rest.contains('#'));
        let mut fragment = Fragment {
            likeness: likeness(before, function),
            strings: if has_group { strings } else { Some(String::new()) },
            lost_metadata: false,
            lost_in_calls: false,
        };
        let attributes = commented(before).to_string() + fragment.strings.as_deref().unwrap_or("");
        let lines = function.lines().enumerate().map(|(index, line)| match index {
            0 => fragment.line(line, Some(&attributes)),
            _ if line.trim_start().starts_with("#dbg_") || line.contains(" @llvm.dbg.") => {
                "".into()
            }
            _ => fragment.line(line, None),
        });
        (lines.collect::<Vec<_>>().join("\n"), fragment)
    }

    /// `group` is what an attribute group on this line holds, if that is known.
    fn line(&mut self, line: &str, group: Option<&str>) -> String {
        let line = without(line, |word| {
            let is_kind = word.len() > 1 && word.starts_with('!') && !is_numbered(word);
            let is_dropped = is_kind && !EMPTY.contains(&word);
            self.lost_metadata |= is_dropped && !INERT.contains(&word);
            is_dropped
        });
        let mut is_empty_node = false;
        respelled(&line, |key| {
            let is_known = std::mem::replace(&mut is_empty_node, EMPTY.contains(&key));
            is_numbered(key).then(|| {
                let (known, stand_in) = match key.starts_with('#') {
                    true => (group, ""),
                    false => (is_known.then_some("!{}"), "!{}"),
                };
                self.lost_in_calls |= known.is_none();
                known.unwrap_or(stand_in).into()
            })
        })
    }
}
