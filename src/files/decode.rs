//! Bytes to characters.

use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says. Also tells whether any bytes were malformed; those have
/// become U+FFFD.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, is_malformed)
}
