//! Turns saved or pasted bytes into the plain text that the parsers read. No line moves.

use std::borrow::Cow;

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
/// How the lines start on which a verdict may depend.
const CODE_STARTS: [&str; 7] =
    ["=>", "Pre:", "define ", "declare ", "attributes #", "target datalayout", "target triple"];

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
        return Err("it is LLVM bitcode; turn it into text with `llvm-dis`".into());
    }
    // A byte-order mark overrides the encoding named here.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err("it holds NUL bytes, so it is binary or UTF-16 without a byte-order mark; \
                    save it as UTF-8"
            .into());
    }
    let text = match text.contains('\r') {
        true => Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")),
        false => text,
    };
    let text = if text.is_ascii() { text } else { Cow::Owned(plain_spaces(&text, malformed)?) };
    Ok(unfence(&text).unwrap_or_else(|| text.into_owned()))
}

/// Replaces the spaces of word processors and web pages. Strings and comments are data, and stay.
fn plain_spaces(text: &str, malformed: bool) -> Result<String, String> {
    let mut plain = String::with_capacity(text.len());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let (mut quoted, mut comment) = (false, false);
        for character in line.chars() {
            quoted ^= character == '"' && !comment;
            comment |= character == ';' && !quoted;
            match character {
                char::REPLACEMENT_CHARACTER if quoted && malformed => {
                    let line = index + 1;
                    return Err(format!(
                        "the string on line {line} is not UTF-8; save it as UTF-8"
                    ));
                }
                _ if quoted || comment || character.is_ascii() => plain.push(character),
                '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => {}
                _ if character.is_whitespace() => plain.push(' '),
                _ => plain.push(character),
            }
        }
    }
    Ok(plain)
}

/// Empties Markdown fences and the prose around them. Absent if there is no fence.
fn unfence(text: &str) -> Option<String> {
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|mark| line.trim().starts_with(mark));
    if !(text.contains("```") || text.contains("~~~")) || !text.lines().any(is_fence) {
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

    fn decoded(text: &str) -> String {
        decode(text.as_bytes()).unwrap()
    }

    #[test]
    fn line_ends_and_marks_go() {
        assert_eq!(decoded("\u{FEFF}a\r\nb\rc"), "a\nb\nc");
        assert_eq!(decode(b"\xFF\xFEa\0\r\0\n\0").unwrap(), "a\n");
        assert_eq!(decode(b"\xFE\xFF\0a\0\n").unwrap(), "a\n");
    }

    #[test]
    fn odd_spaces_stay_only_in_strings_and_comments() {
        assert_eq!(
            decoded("a\u{A0}\u{200B}b \"\u{A0};\"\u{2003}; \u{A0}\n\u{A0}"),
            "a b \"\u{A0};\" ; \u{A0}\n "
        );
    }

    #[test]
    fn bytes_that_are_not_utf8_may_not_change_a_string() {
        assert_eq!(decode(b"a ; \xE9").unwrap(), "a ; \u{FFFD}");
        let error = decode(b"\nc\"\xE9\"").unwrap_err();
        assert_eq!(error, "the string on line 2 is not UTF-8; save it as UTF-8");
    }

    #[test]
    fn a_fence_keeps_line_numbers() {
        assert_eq!(decoded("Look:\n```llvm\na\n```\nThanks"), "\n\na\n\n\n");
    }

    #[test]
    fn code_outside_a_fence_is_kept() {
        assert_eq!(decoded("a\n=>\nb\n```\n"), "a\n=>\nb\n\n");
        for code in ["=> %r = 0", "attributes #0 = { noreturn }", "target datalayout = \"E\""] {
            assert_eq!(decoded(&format!("```\na\n```\n{code}")), format!("\na\n\n{code}\n"));
        }
    }
}
