//! From FileCheck's patterns to text that LLVM's lexer reads.
//!
//! A variable that captures the name of a value, a block or a global becomes a name with
//! [`STAND_IN`]. Attribute groups and metadata get numbers that the input does not use, even where
//! the checks give a number, since `opt` numbers them afresh. Any other pattern becomes [`WILDCARD`].

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Run;
use super::directive::{Directive, Kind, directives};
use super::tokens::{is_numbered, rewrite};
use crate::ir::{Diagnostic, Span};

const STAND_IN: &str = "$$capture.";
/// No token of IR has it.
pub const WILDCARD: char = '?';

/// A pattern for any name, with the fixed text before and after it: `%.*`, `label %.*`, `.*:`.
static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:\.|\[[^\]]+\]|\[\[:[a-z]+:\]\])[*+]";
    Regex::new(&format!(r"^((?:[a-z!][\w.]* )?[%@#!]|){name}(:?)$")).expect("it is well formed")
});

/// One directive as IR.
#[derive(Debug)]
pub struct Line<'a> {
    pub directive: Directive<'a>,
    pub text: String,
    /// Why it could match more than one thing, if it could.
    pub vagueness: Option<Diagnostic>,
}

/// The lines of one run.
pub struct Checks<'a> {
    pub lines: Vec<Line<'a>>,
    /// The variable of each capture, which is empty for `{{%.*}}`.
    captures: Vec<&'a str>,
}

struct Expander<'a> {
    captures: Vec<&'a str>,
    /// What each variable was last given.
    values: HashMap<String, String>,
    /// Above every number of a group or a node in the file.
    base: u64,
}

impl Line<'_> {
    pub fn kind(&self) -> Kind {
        self.directive.kind
    }

    pub fn span(&self) -> Span {
        self.directive.span
    }
}

impl<'a> Checks<'a> {
    pub fn read(text: &'a str, run: &Run) -> Checks<'a> {
        let digits = |rest: &'a str| rest.split(|c: char| !c.is_ascii_digit()).next();
        let numbers = text.split(['#', '!']).filter_map(|rest| digits(rest)?.parse::<u32>().ok());
        let mut expander = Expander {
            captures: Vec::new(),
            values: run.variables.iter().cloned().collect(),
            base: numbers.max().map_or(1, |largest| u64::from(largest) + 1),
        };
        let lines = directives(text, run).into_iter().map(|it| expander.line(it)).collect();
        Checks { lines, captures: expander.captures }
    }

    /// The variable for which a name stands, if it is a stand-in.
    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.captures.get(name.strip_prefix(STAND_IN)?.parse::<usize>().ok()?).copied()
    }
}

impl<'a> Expander<'a> {
    fn line(&mut self, directive: Directive<'a>) -> Line<'a> {
        let (mut text, mut vague) = (String::new(), None);
        let mut rest = directive.pattern;
        while !directive.is_literal
            && let Some((before, block, after)) = first_block(rest)
        {
            text += before;
            match self.block(block, &text, after) {
                Some(expansion) => text += &expansion,
                None => {
                    text.push(WILDCARD);
                    vague.get_or_insert(block);
                }
            }
            rest = after;
        }
        text += rest;
        let text = rewrite(&text, |token| {
            let number = is_numbered(&token).then(|| token.text[1..].parse::<u64>().ok())??;
            (number < self.base).then(|| format!("{}{}", &token.text[..1], self.base + number))
        });
        let vagueness = vague.map(|block| {
            Diagnostic::new(directive.span, format!("the checks do not say what `{block}` matches"))
        });
        Line { directive, text, vagueness }
    }

    /// The text for a `[[...]]` or a `{{...}}` between these texts.
    fn block(&mut self, block: &'a str, before: &str, after: &str) -> Option<String> {
        let inside = &block[2..block.len() - 2];
        if block.starts_with('{') {
            return fixed_text(inside).or_else(|| self.capture("", inside, before, after));
        }
        let Some((variable, pattern)) = inside.split_once(':') else {
            return self.values.get(inside).cloned();
        };
        let value = fixed_text(pattern).or_else(|| self.capture(variable, pattern, before, after));
        match &value {
            Some(value) => self.values.insert(variable.into(), value.clone()),
            None => self.values.remove(variable),
        };
        value
    }

    /// A stand-in, if the pattern can only match a name here.
    fn capture(
        &mut self,
        variable: &'a str,
        pattern: &str,
        before: &str,
        after: &str,
    ) -> Option<String> {
        let (_, [mut prefix, suffix]) = ANY_NAME.captures(pattern)?.extract();
        // A numeric variable, or a place inside a string.
        if variable.starts_with('#') || before.matches('"').count() % 2 == 1 {
            return None;
        }
        if before.is_empty() && prefix.is_empty() && after.starts_with(" = ") {
            prefix = "%";
        }
        let number = self.captures.len();
        let name = match prefix.chars().last().or(before.chars().last()) {
            Some('#' | '!') => (2 * self.base + number as u64).to_string(),
            Some('%' | '@') => format!("{STAND_IN}{number}"),
            None if suffix == ":" || after.starts_with(':') => format!("{STAND_IN}{number}"),
            _ => return None,
        };
        self.captures.push(variable);
        Some(format!("{prefix}{name}{suffix}"))
    }
}

/// The text before the first `[[...]]` or `{{...}}`, that, and the text after it.
fn first_block(text: &str) -> Option<(&str, &str, &str)> {
    let bytes = text.as_bytes();
    // As in FileCheck, a third bracket is plain text.
    let opens = |rest: &[u8]| matches!(rest, [b'{', b'{', ..] | [b'[', b'[', ..]);
    let start =
        (0..bytes.len()).find(|&at| opens(&bytes[at..]) && !bytes[at..].starts_with(b"[[["))?;
    let (mut end, mut depth) = (start + 2, 0usize);
    loop {
        match (bytes[start], bytes.get(end..)?) {
            (b'{', [b'}', b'}', ..]) => break,
            (b'[', [b']', b']', ..]) if depth == 0 => break,
            (_, [b'\\', ..]) => end += 1,
            (_, [b'[', ..]) => depth += 1,
            (_, [b']', ..]) => depth = depth.saturating_sub(1),
            _ => {}
        }
        end += 1;
    }
    Some((&text[..start], &text[start..end + 2], &text[end + 2..]))
}

/// The one text that a regular expression matches, if it has no operator but an anchor.
fn fixed_text(pattern: &str) -> Option<String> {
    let mut text = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => text.push(characters.next().filter(|it| !it.is_alphanumeric())?),
            '^' | '$' => {}
            '[' => {
                text.push(characters.next().filter(|&it| it != '^')?);
                characters.next().filter(|&it| it == ']')?;
            }
            '.' | '*' | '+' | '?' | '|' | '(' | ')' | ']' | '{' | '}' => return None,
            plain => text.push(plain),
        }
    }
    Some(text)
}
