//! A text that was read, and the places in it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use super::text_of;
use crate::ir::Span;

/// The largest input that is read. Spans need it to stay below 4 GiB after decoding.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The text of a rule file or a module, with `\n` between its lines.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    /// For a text that was made from a file, the number that each of its lines has there.
    line_numbers: Vec<usize>,
}

impl SourceFile {
    /// Takes `text` as it is.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> SourceFile {
        let text = text.into();
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        SourceFile { name: name.into(), text, line_starts, line_numbers: Vec::new() }
    }

    /// A text that was made from this one. Each of its lines counts as the line of its origin.
    pub fn derived(&self, text: String, origins: &[Span]) -> SourceFile {
        let line_numbers = origins.iter().map(|&origin| self.line(origin)).collect();
        SourceFile::numbered(&self.name, text, line_numbers)
    }

    /// A text whose lines count as these lines of the file `name`.
    pub fn numbered(name: &str, text: String, line_numbers: Vec<usize>) -> SourceFile {
        SourceFile { line_numbers, ..SourceFile::new(name, text) }
    }

    /// The text of `span` alone, under the same name and line numbers, and its span there.
    pub fn excerpt(&self, span: Span) -> (SourceFile, Span) {
        let (text, start) = (self.slice(span), span.range().start);
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        let origins: Vec<Span> = starts.map(|at| Span::new(start + at..start + at)).collect();
        (self.derived(text.into(), &origins), Span::new(0..text.len()))
    }

    /// Takes the bytes of a file that holds nothing but code.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<SourceFile, String> {
        let name = name.into();
        let text = text_of(&name, bytes)?;
        Ok(SourceFile::new(name, text))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of `span`; empty if the span is not of this file.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        let line = self.line_at(span.start as usize);
        self.line_numbers.get(line - 1).copied().unwrap_or(line)
    }

    /// The line that holds the byte at `offset`, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, counted from 1, with its newline.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = |index: usize| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        start(line.saturating_sub(1))..start(line)
    }
}

/// The system's words for an error, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_string()
}

/// The name and the text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<(String, String), String> {
    let (name, bytes) = if path == Path::new("-") {
        ("<stdin>".to_string(), read_limited(io::stdin().lock(), 0))
    } else {
        (path.display().to_string(), read_file(path))
    };
    let bytes = bytes.map_err(|error| format!("cannot read {name}: {}", describe(&error)))?;
    let text = text_of(&name, &bytes)?;
    Ok((name, text))
}

/// Reads a whole file, unless it is past the size limit.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_limited(file, length)
}

fn read_limited(input: impl Read, known_length: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is larger than the limit of 1 GiB");
    if known_length > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve(known_length as usize)?;
    if input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_count_from_one() {
        let file = SourceFile::new("a", "ab\n\ncd");
        assert_eq!([0, 2, 3, 4, 6].map(|offset| file.line_at(offset)), [1, 1, 2, 3, 3]);
        assert_eq!([1, 2, 3, 4].map(|line| file.line_range(line)), [0..3, 3..4, 4..6, 6..6]);
    }
}
