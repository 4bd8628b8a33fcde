//! The header of an expected function: what the checks show of it, and the rest from the input.

use super::outline::Section;
use super::pattern::WILDCARD;
use super::tokens::{compact, is_numbered, tokens};
use crate::ir::{Diagnostic, Function};
use crate::syntax::lexer::TokenKind;

/// A header in parts, without the function's name and the `{`.
#[derive(Default)]
struct Parts {
    /// From `define` to the result type.
    front: String,
    /// With both parentheses, if they are whole.
    parameters: String,
    /// What follows them, if they are whole.
    tail: Option<String>,
    opens_body: bool,
}

pub struct Header {
    pub text: String,
    /// What follows the parameters is from the checks.
    pub has_own_tail: bool,
    /// The checks spell all of it, with no wildcard.
    pub is_whole: bool,
}

impl Parts {
    fn new(header: &str) -> Parts {
        let opens_body = header.ends_with('{');
        let tokens = tokens(header);
        let Some(name) = tokens.iter().position(|it| it.kind == TokenKind::Global) else {
            return Parts::default();
        };
        let front = header[..tokens[name].span.start as usize].to_string();
        let start = tokens[name].span.end as usize;
        let mut depth = 0;
        let close = tokens[name..].iter().find(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            token.text == ")" && depth == 0
        });
        let end = close.map_or(header.len(), |token| token.span.end as usize);
        let tail = close.map(|_| header[end..].trim_end_matches('{').trim().to_string());
        Parts { front, parameters: header[start..end].trim().into(), tail, opens_body }
    }

    fn of_input(text: &str, function: &Function) -> Parts {
        let body = function.instructions.first().map_or(function.span.end, |it| it.span.start);
        let header = &text[function.span.start as usize..body as usize];
        let tokens = tokens(header);
        // A debug record may come before the first instruction.
        let tokens = tokens.iter().take_while(|token| !token.text.starts_with("#dbg_"));
        let open = tokens.filter(|token| token.text == "{").last();
        Parts::new(&compact(&header[..open.map_or(header.len(), |it| it.span.end as usize)]))
    }
}

/// What the checks show, on one line.
pub fn shown(section: &Section) -> String {
    section.header.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// `shown` has lost the groups and the metadata whose contents are not shown.
pub fn complete(
    shown: &str,
    section: &Section,
    text: &str,
    source: &Function,
) -> Result<Header, Diagnostic> {
    let (new, old) = (Parts::new(shown), Parts::of_input(text, source));
    let partial = |part: &str| {
        let message = format!("the checks show only a part of {part}");
        Diagnostic::new(section.header[0].span(), message)
    };
    // A part that is not whole can be the input's only if it shows nothing new.
    let adds_nothing =
        |new: &str, old: &str| new.split(WILDCARD).all(|piece| old.contains(piece.trim()));
    let is_whole = |part: &str| !part.contains(WILDCARD);

    let front = match new.front.trim() {
        front if front.starts_with("define ") && is_whole(front) => front,
        front if adds_nothing(front, &old.front) => old.front.trim(),
        _ => return Err(partial("what precedes the function's name")),
    };
    let parameters = match &new.parameters {
        parameters if new.tail.is_some() && is_whole(parameters) => parameters,
        parameters if adds_nothing(parameters, &old.parameters) => &old.parameters,
        _ => return Err(partial("the parameters")),
    };
    let (new_tail, old_tail) = (new.tail.unwrap_or_default(), old.tail.unwrap_or_default());
    let has_own_tail = new.opens_body || tokens(&new_tail).iter().any(is_numbered);
    let tail = match has_own_tail {
        // The script writes a wildcard for the function's metadata.
        true => new_tail.trim_end_matches(WILDCARD),
        false if adds_nothing(&new_tail, &old_tail) => &old_tail,
        false => return Err(partial("the function's attributes")),
    };
    if !is_whole(tail) {
        return Err(partial("the function's attributes"));
    }
    Ok(Header {
        text: format!("{front} @{}{parameters} {tail} {{", source.name),
        has_own_tail,
        is_whole: shown.starts_with("define ") && has_own_tail && is_whole(shown),
    })
}
