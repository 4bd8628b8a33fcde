//! Splits a file into rules, and a rule into its lines, without looking inside them.

use strum::{Display, EnumString};

use crate::ir::Span;
use crate::rule::LaneFreedom;

/// The words that begin a store or a call, which need not have a result.
pub const STORE_OR_CALL: [&str; 5] = ["store", "call", "tail", "musttail", "notail"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum Header {
    Name,
    Origin,
    Expect,
    Requires,
    Widths,
    Lanes,
    /// Stands alone, and is the `Lanes:` of the rules after it that can have one and do not.
    DefaultLanes,
    When,
    For,
    /// Alive-NJ's `Assume:` is a precondition too.
    #[strum(to_string = "Pre", serialize = "Assume")]
    Pre,
    /// A hint to Alive-NJ's inference of preconditions. It says nothing about the rule.
    Feature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Header(Header),
    UnknownHeader,
    Statement,
    Arrow,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub kind: LineKind,
    /// Without the comment and the surrounding space.
    pub span: Span,
    /// What follows the colon of a header; else the same as `span`.
    pub body: Span,
    after_blank: bool,
}

pub struct Outline {
    pub span: Span,
    pub lines: Vec<Line>,
    /// What the last `DefaultLanes:` before it says.
    pub default_lanes: LaneFreedom,
}

impl Outline {
    pub fn header_text<'a>(&self, header: Header, text: &'a str) -> Option<&'a str> {
        let line = self.lines.iter().find(|line| line.kind == LineKind::Header(header))?;
        Some(&text[line.body.range()]).filter(|body| !body.is_empty())
    }
}

/// The text with comments and continuations turned into spaces, so that spans still fit the
/// original, and the rules in it.
pub fn split(original: &str) -> (String, Vec<Outline>) {
    let mut text = String::with_capacity(original.len());
    let mut lines = Vec::new();
    let (mut start, mut after_blank) = (0, false);
    for physical in original.split_inclusive('\n') {
        if append_line(&mut text, physical) && text.len() < original.len() {
            continue;
        }
        let span = trimmed(&text, start, text.len());
        start = text.len();
        if span.start < span.end {
            classify(&text, span, std::mem::take(&mut after_blank), &mut lines);
        } else {
            after_blank |= physical.trim().is_empty();
        }
    }
    let defaults = take_defaults(&text, &mut lines);
    let mut outlines = group(lines);
    for outline in &mut outlines {
        let before = defaults.partition_point(|(span, _)| span.start < outline.span.start);
        outline.default_lanes = defaults[..before].last().map_or_else(Default::default, |it| it.1);
    }
    (text, outlines)
}

/// Takes out each `DefaultLanes:` that stands alone and is well formed. Any other is left to be
/// an error of the rule that it is in.
fn take_defaults(text: &str, lines: &mut Vec<Line>) -> Vec<(Span, LaneFreedom)> {
    let default = |(position, line): (usize, &Line)| {
        let is_alone = (position == 0 || line.after_blank)
            && lines.get(position + 1).is_none_or(|next| next.after_blank);
        (is_alone && line.kind == LineKind::Header(Header::DefaultLanes)).then_some(())?;
        Some((line.span, text[line.body.range()].parse().ok()?))
    };
    let defaults: Vec<(Span, LaneFreedom)> = lines.iter().enumerate().filter_map(default).collect();
    lines.retain(|line| defaults.binary_search_by_key(&line.span, |it| it.0).is_err());
    defaults
}

/// Appends a line without its comment, and says whether the next one continues it.
fn append_line(text: &mut String, line: &str) -> bool {
    let is_prose = ["Name:", "Origin:"].iter().any(|key| line.trim_start().starts_with(key));
    let mut quoted = false;
    let comment = line.find(|c| {
        quoted ^= c == '"' && !is_prose;
        c == ';' && !quoted
    });
    let code = line[..comment.unwrap_or(line.len())].trim_end();
    let unbroken = code.strip_suffix('\\').filter(|_| !is_prose);
    let continues =
        unbroken.is_some() || !is_prose && (code.ends_with("&&") || code.ends_with("||"));
    let kept = unbroken.unwrap_or(code);
    let ends = line.ends_with('\n') && !continues;
    text.push_str(kept);
    text.extend(std::iter::repeat_n(' ', line.len() - kept.len() - usize::from(ends)));
    text.extend(ends.then_some('\n'));
    continues
}

fn trimmed(text: &str, start: usize, end: usize) -> Span {
    let rest = text[start..end].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let start = end - rest.len();
    Span::new(start..start + rest.trim_end().len())
}

fn classify(text: &str, span: Span, after_blank: bool, lines: &mut Vec<Line>) {
    let content = &text[span.range()];
    let after = |length| trimmed(text, span.start as usize + length, span.end as usize);
    let mut push = |kind, span, body| lines.push(Line { kind, span, body, after_blank });
    if content.starts_with("=>") {
        let (arrow, rest) = (Span { end: span.start + 2, ..span }, after(2));
        push(LineKind::Arrow, arrow, arrow);
        if rest.start < rest.end {
            lines.push(Line {
                kind: LineKind::Statement,
                span: rest,
                body: rest,
                after_blank: false,
            });
        }
        return;
    }
    match content.split_once(':') {
        // A word and a colon with nothing after them are a label.
        Some((key, value)) if key.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            let kind = match key.parse() {
                Ok(header) => LineKind::Header(header),
                Err(_) if value.is_empty() => return push(LineKind::Statement, span, span),
                Err(_) => LineKind::UnknownHeader,
            };
            push(kind, span, after(key.len() + 1));
        }
        _ => push(LineKind::Statement, span, span),
    }
}

/// A rule ends where a header follows its instructions. Of two rules without headers, the second
/// starts after the last blank line before its arrow. Headers that touch the rule above and not the
/// one below may be meant for either, so they are left with no rule.
fn group(lines: Vec<Line>) -> Vec<Outline> {
    let mut starts = vec![0];
    let (mut named, mut in_body, mut in_target, mut last_gap) = (false, false, false, None);
    let mut trails = false;
    for (index, line) in lines.iter().enumerate() {
        if trails && line.after_blank {
            starts.push(index);
            trails = false;
        }
        trails &= matches!(line.kind, LineKind::Header(header) if header != Header::Name);
        match line.kind {
            LineKind::Header(_) | LineKind::UnknownHeader => {
                let is_name = line.kind == LineKind::Header(Header::Name);
                if in_body || named && is_name {
                    starts.push(index);
                    trails = in_target && !line.after_blank && !is_name;
                    (named, in_body, in_target, last_gap) = (false, false, false, None);
                }
                named |= is_name;
            }
            LineKind::Statement => {
                in_body = true;
                if in_target && line.after_blank {
                    last_gap = Some(index);
                }
            }
            LineKind::Arrow => {
                starts.extend(last_gap.take());
                (in_body, in_target) = (true, true);
            }
        }
    }
    starts.push(lines.len());
    let outline = |bounds: &[usize]| {
        let lines = &lines[bounds[0]..bounds[1]];
        let span = lines.first()?.span.to(lines.last()?.span);
        Some(Outline { span, lines: lines.to_vec(), default_lanes: LaneFreedom::default() })
    };
    starts.windows(2).filter_map(outline).collect()
}
