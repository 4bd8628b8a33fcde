//! The IR or the rules in text that was pasted from an issue or a review.

use std::collections::HashSet;

use super::alive2::is_report_line;
use super::code::{
    begins_entity, defined_function, is_command, is_instruction, marks_rule, may_be_of_rule,
};

const MARKS: [char; 2] = ['`', '~'];
const OWN_LANGUAGES: [&str; 7] = ["alive", "ir", "ll", "llvm", "llvm-ir", "llvmir", "opt"];

/// Prose, or what stands between two fences. Each line of the text is in one, and a fence's is empty.
struct Block<'a> {
    /// In lower case, and empty if none is named. Absent for prose.
    language: Option<String>,
    lines: Vec<&'a str>,
}

/// The marks of a fence, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|it| MARKS.contains(it))?;
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    // Marks that come again make a code span, or underline a compiler's message.
    (marks.len() >= 3 && !rest.contains(mark)).then_some((marks, rest.trim()))
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut block) = (Vec::new(), Block { language: None, lines: Vec::new() });
    let mut opening = None;
    for line in text.lines() {
        let next = fence(line).filter(|(marks, _)| opening.is_none_or(|it| marks.starts_with(it)));
        let Some((marks, rest)) = next else {
            block.lines.push(line);
            continue;
        };
        opening = opening.xor(Some(marks));
        let language = opening.map(|_| rest.split(' ').next().unwrap_or(rest).to_lowercase());
        blocks.push(std::mem::replace(&mut block, Block { language, lines: vec![""] }));
    }
    blocks.push(block);
    blocks
}

impl Block<'_> {
    fn has(&self, test: impl Fn(&str) -> bool) -> bool {
        self.lines.iter().any(|line| test(line))
    }

    fn functions(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter_map(|line| defined_function(line))
    }

    fn has_function(&self) -> bool {
        self.functions().next().is_some()
    }

    fn has_rule(&self) -> bool {
        self.has(marks_rule) && self.has(is_instruction)
    }

    /// People often name no language, or the wrong one, so the lines have the last word.
    fn is_code(&self, in_module: bool) -> bool {
        match self.language.as_deref() {
            // Code outside the fences must not vanish unchecked, so then the parser sees the prose too.
            None => self.has(|line| begins_entity(line) || marks_rule(line)),
            Some("diff" | "patch") if self.has(|line| line.starts_with(['+', '-'])) => false,
            Some(language) if OWN_LANGUAGES.contains(&language) => {
                // A few instructions that are quoted beside the functions are no part of them.
                !in_module || self.has(|line| begins_entity(line) || line.trim() == "}")
            }
            Some(_) if in_module || self.has(begins_entity) => self.has(begins_entity),
            Some("" | "text" | "txt") => self.has(may_be_of_rule),
            Some(_) => self.has_rule(),
        }
    }
}

/// Empties Markdown's fences, the prose around them, and the blocks that hold something else, such as
/// C or commands. Absent if there is no fence.
pub fn code_in_markdown(text: &str) -> Option<String> {
    let has_mark = |mark: &str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    (has_mark("```") || has_mark("~~~")).then_some(())?;
    let blocks = Some(blocks(text)).filter(|it| it.len() > 1)?;
    let in_module = blocks.iter().any(Block::has_function)
        && !blocks.iter().any(|it| it.has_rule() && !it.has_function());
    let written = blocks.iter().filter(|it| it.is_code(in_module) && !it.has(is_report_line));
    let written: HashSet<&str> = written.flat_map(Block::functions).collect();
    // Alive2 prints a pair again before its verdict. What a pass made of one function is news.
    let is_echo = |block: &Block| {
        let printed: HashSet<&str> = block.functions().collect();
        block.has(is_report_line) && printed.len() > 1 && printed.is_subset(&written)
    };
    let mut code = String::with_capacity(text.len());
    let mut in_function = false;
    for block in &blocks {
        let goes_on = in_function && block.language.is_some();
        let is_kept = goes_on || block.is_code(in_module) && !is_echo(block);
        for line in &block.lines {
            if is_kept {
                let ends = line.split(';').next().is_some_and(|it| it.trim_end().ends_with('}'));
                in_function = (in_function || defined_function(line).is_some()) && !ends;
            }
            code.extend([if is_kept && !is_command(line) { line } else { "" }, "\n"]);
        }
    }
    Some(code)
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
            assert_eq!(code(&format!("```llvm\na\n```\n{line}")), format!("\na\n\n{line}\n"));
        }
    }
}
