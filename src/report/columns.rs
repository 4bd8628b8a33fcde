//! Lays the rows of a counterexample out in columns that fit a width. A cell that is too long goes
//! on in its own column.

use std::fmt::Write;

use anstyle::Style;
use textwrap::WordSplitter;
use textwrap::core::display_width;

use super::style::{BAD, FRAME, STRONG, paint, printable};
use super::trace::{self, Row, Shown};

/// What stands before the instructions: an indent, and the name of the section.
const MARGIN: usize = 10;
const GAP: usize = 2;

/// The lines of `text` within `width`. All keep its indent, and the later ones get `hanging` more.
pub fn wrapped(text: &str, width: usize, hanging: usize) -> Vec<String> {
    let words = text.trim_start();
    let indent = &text[..text.len() - words.len()];
    let later = format!("{indent}{:hanging$}", "");
    let options = textwrap::Options::new(width).word_splitter(WordSplitter::NoHyphenation);
    let options = options.initial_indent(indent).subsequent_indent(&later);
    textwrap::wrap(&printable(words), options).into_iter().map(String::from).collect()
}

struct Cells {
    text: String,
    value: String,
    style: Style,
    /// Each with whether it differs from the other side's.
    digits: Vec<(char, bool)>,
    is_result: bool,
}

impl Cells {
    fn of(row: &Row) -> Cells {
        let plain = Style::new();
        let (value, style, digits) = match row.shown {
            Shown::Nothing => (String::new(), plain, Vec::new()),
            Shown::Word(word) => (word.into(), plain, Vec::new()),
            Shown::Value(it) => (trace::decimal(it), plain, trace::compared_digits(it, None)),
            Shown::Result(it, other) => {
                (trace::decimal(it), STRONG, trace::compared_digits(it, other))
            }
            Shown::UndefinedBehaviour(cause) => {
                (format!("undefined behaviour: {cause}"), BAD, Vec::new())
            }
        };
        let is_result = matches!(row.shown, Shown::Result(..));
        Cells { text: row.text.clone(), value, style, digits, is_result }
    }

    fn painted_digits(&self) -> String {
        let painted = |&(digit, differs): &(char, bool)| match differs {
            true => paint(BAD, digit),
            false => digit.to_string(),
        };
        self.digits.iter().map(painted).collect()
    }
}

/// The widths of the columns.
struct Layout {
    /// Of all three together.
    room: usize,
    text: usize,
    /// Of the values that have digits beside them. Absent if there is no room for digits there.
    value: Option<usize>,
}

impl Layout {
    /// The instructions give way first, down to half of the room, and then the digits do.
    fn of(cells: &[Cells], room: usize) -> Layout {
        let widest = |width: fn(&Cells) -> usize| {
            cells.iter().filter(|it| !it.value.is_empty()).map(width).max().unwrap_or(0)
        };
        let text = widest(|it| display_width(&it.text));
        let leaving = |rest: usize| text.min(room.saturating_sub(GAP + rest).max(room / 2));
        let any_value = widest(|it| display_width(&it.value));
        let value = widest(|it| if it.digits.is_empty() { 0 } else { display_width(&it.value) });
        let both = value + GAP + widest(|it| it.digits.len());
        match leaving(both) + GAP + both <= room {
            true => Layout { room, text: leaving(both.max(any_value)), value: Some(value) },
            false => Layout { room, text: leaving(any_value), value: None },
        }
    }

    fn lines(&self, cells: &Cells) -> Vec<String> {
        if cells.value.is_empty() {
            return wrapped(&cells.text, self.room, 4);
        }
        let rest = self.room - self.text - GAP;
        let values = wrapped(&cells.value, rest, 2).into_iter();
        let mut values: Vec<String> = values.map(|line| paint(cells.style, line)).collect();
        match (self.value, values.first_mut()) {
            _ if cells.digits.is_empty() => {}
            (Some(width), Some(first)) => *first = padded(first, width) + &cells.painted_digits(),
            _ if cells.is_result && cells.digits.len() <= rest => {
                values.push(cells.painted_digits())
            }
            _ => {}
        }
        let texts = wrapped(&cells.text, self.text, 4);
        let line = |index: usize| {
            let [text, value] =
                [&texts, &values].map(|it| it.get(index).map_or("", String::as_str));
            padded(text, self.text) + value
        };
        (0..texts.len().max(values.len())).map(line).collect()
    }
}

/// With the gap to the next column.
fn padded(text: &str, width: usize) -> String {
    text.to_string() + &" ".repeat(width.saturating_sub(display_width(text)) + GAP)
}

pub fn aligned(rows: &[Row], width: usize) -> String {
    let cells: Vec<Cells> = rows.iter().map(Cells::of).collect();
    let layout = Layout::of(&cells, width - MARGIN);
    let (mut text, mut section) = (String::new(), None);
    for (row, cells) in rows.iter().zip(&cells) {
        for line in layout.lines(cells) {
            let is_first = section.replace(row.section) != Some(row.section);
            let label = if is_first { row.section.to_string() } else { String::new() };
            let _ = writeln!(text, "  {}  {}", paint(FRAME, format!("{label:6}")), line.trim_end());
        }
    }
    text
}
