//! Refuses what is not text, and gives the rest `\n` between its lines.

use std::borrow::Cow;

use regex_lite::Regex;

use super::decode::decode;

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// The text in the bytes of the file `name`.
pub fn text_of(name: &str, bytes: &[u8]) -> Result<String, String> {
    let refused = |cause: &str| Err(format!("cannot read {name}: {cause}"));
    if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
        return refused("it is LLVM bitcode; turn it into text with `llvm-dis`");
    }
    let (text, is_malformed) = decode(bytes);
    if text.contains('\0') {
        return refused(
            "it holds NUL bytes, so it is binary or UTF-16 without a byte-order mark; \
             save it as UTF-8",
        );
    }
    let text = match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text.into_owned(),
    };
    match is_malformed.then(|| text.lines().position(has_damaged_string)).flatten() {
        Some(index) => {
            refused(&format!("the string on line {} is not UTF-8; save it as UTF-8", index + 1))
        }
        None => Ok(text),
    }
}

/// The text without the colours of a terminal that it was saved from. Strings stay as they are.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text.into();
    }
    let pattern = Regex::new(r#"("[^"\n]*")|\x1b\[[0-9;]*[mK]"#);
    pattern.expect("the pattern is well formed").replace_all(text, "$1")
}

/// Decoding makes all malformed bytes alike. That is harmless in a comment, but would make two
/// different strings equal.
fn has_damaged_string(line: &str) -> bool {
    let mut quoted = false;
    for character in line.chars() {
        match character {
            '"' => quoted = !quoted,
            ';' if !quoted => break,
            char::REPLACEMENT_CHARACTER if quoted => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_marks_go() {
        assert_eq!(text_of("a", "\u{FEFF}a\r\nb\rc".as_bytes()).unwrap(), "a\nb\nc");
        assert_eq!(text_of("a", b"\xFF\xFEa\0\r\0\n\0").unwrap(), "a\n");
        assert_eq!(text_of("a", b"\xFE\xFF\0a\0\n").unwrap(), "a\n");
    }

    #[test]
    fn colours_go_outside_strings() {
        assert_eq!(without_colours("\x1b[1;32ma\x1b[0m \"\x1b[0m\""), "a \"\x1b[0m\"");
    }

    #[test]
    fn bytes_that_are_not_utf8_may_not_change_a_string() {
        assert_eq!(text_of("a", b"a ; \"\xE9").unwrap(), "a ; \"\u{FFFD}");
        let error = text_of("a", b"\nc\";\xE9\"").unwrap_err();
        assert_eq!(error, "cannot read a: the string on line 2 is not UTF-8; save it as UTF-8");
    }
}
