//! Colours and escapes. Colours are always written; the output stream strips them if unwanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::Status;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const FRAME: Style = AnsiColor::Cyan.on_default();

pub fn of_status(status: Status) -> Style {
    match status {
        Status::Passed => GOOD,
        Status::Undecided => DOUBTFUL,
        Status::Failed | Status::Error => BAD,
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

/// `text` without the control characters by which a rule's name could drive a terminal.
pub fn printable(text: &str) -> String {
    let replace = |character: char| match character {
        '\t' => ' ',
        '\n' => '\n',
        '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replace).collect()
}

/// `text` as character data or an attribute's value, in HTML and XML alike.
pub fn escape_markup(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities.iter().fold(printable(text), |text, (plain, entity)| text.replace(plain, entity))
}
