//! The code in text that was pasted from an issue or a review.

/// How the lines start on which a verdict may depend.
const CODE_STARTS: [&str; 7] =
    ["=>", "Pre:", "define ", "declare ", "attributes #", "target datalayout", "target triple"];

/// Empties Markdown fences and the prose around them. Absent if there is no fence.
pub fn code_in_markdown(text: &str) -> Option<String> {
    const MARKS: [&str; 2] = ["```", "~~~"];
    let is_fence = |line: &str| MARKS.iter().any(|mark| line.trim().starts_with(mark));
    let has_mark = |mark: &&str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    if !MARKS.iter().any(has_mark) || !text.lines().any(is_fence) {
        return None;
    }
    let mut inside = false;
    let lines: Vec<(&str, bool)> = text
        .lines()
        .map(|line| {
            inside ^= is_fence(line);
            (line, inside)
        })
        .collect();
    // Code outside the fences must not vanish unchecked, so then the parser sees the prose too.
    let is_code = |line: &str| CODE_STARTS.iter().any(|it| line.trim_start().starts_with(it));
    let keep_outside = lines.iter().any(|&(line, inside)| !inside && is_code(line));
    let kept = lines.into_iter().flat_map(|(line, inside)| {
        [if (inside || keep_outside) && !is_fence(line) { line } else { "" }, "\n"]
    });
    Some(kept.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str) -> String {
        code_in_markdown(text).unwrap()
    }

    #[test]
    fn a_fence_keeps_line_numbers() {
        assert_eq!(code("Look:\n```llvm\na\n```\nThanks"), "\n\na\n\n\n");
    }

    #[test]
    fn code_outside_a_fence_is_kept() {
        assert_eq!(code("a\n=>\nb\n```\n"), "a\n=>\nb\n\n");
        for line in ["=> %r = 0", "attributes #0 = { noreturn }", "target datalayout = \"E\""] {
            assert_eq!(code(&format!("```\na\n```\n{line}")), format!("\na\n\n{line}\n"));
        }
    }
}
