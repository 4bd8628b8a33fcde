//! The lines of a test that FileCheck reads under some prefixes.

use regex_lite::Regex;

use super::Run;
use super::tokens::lines;
use crate::ir::Span;

/// Where a directive may match, relative to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `CHECK:`, on any later line.
    Later,
    Label,
    Next,
    Same,
    /// `CHECK-DAG` and `CHECK-COUNT`.
    Loose,
    /// `CHECK-NOT` and `CHECK-EMPTY`, which spell no IR.
    Blank,
}

#[derive(Clone, Copy, Debug)]
pub struct Directive<'a> {
    pub prefix: &'a str,
    pub kind: Kind,
    pub pattern: &'a str,
    /// It has `{LITERAL}`, so brackets and braces stand for themselves.
    pub is_literal: bool,
    /// From the prefix to the end of the line.
    pub span: Span,
}

pub fn has_checks(text: &str, run: &Run) -> bool {
    !directives(text, run).is_empty()
}

pub fn directives<'a>(text: &'a str, run: &Run) -> Vec<Directive<'a>> {
    let prefixes: Vec<String> = run.prefixes.iter().map(|it| regex_lite::escape(it)).collect();
    let suffixes = "-NEXT|-SAME|-LABEL|-EMPTY|-NOT|-DAG|-COUNT-[0-9]+";
    let prefixes = prefixes.join("|");
    let start = format!(r"(?:^|[^\w-])({prefixes}|COM|RUN)({suffixes}|)(\{{LITERAL\}}|):");
    let Ok(start) = Regex::new(&start) else { return Vec::new() };
    let directive = |(line, span): (&'a str, Span)| {
        let found = start.captures(line)?;
        let (_, [prefix, suffix, literal]) = found.extract();
        let kind = match suffix {
            _ if prefix == "COM" || prefix == "RUN" => return None,
            "-NOT" | "-EMPTY" => Kind::Blank,
            "" => Kind::Later,
            "-LABEL" => Kind::Label,
            "-NEXT" => Kind::Next,
            "-SAME" => Kind::Same,
            _ => Kind::Loose,
        };
        let pattern = line[found.get(0)?.end()..].trim();
        let span = Span { start: span.start + found.get(1)?.start() as u32, ..span };
        Some(Directive { prefix, kind, pattern, is_literal: !literal.is_empty(), span })
    };
    let has_prefix = |(line, _): &(&str, Span)| run.prefixes.iter().any(|it| line.contains(it));
    lines(text).filter(has_prefix).filter_map(directive).collect()
}
