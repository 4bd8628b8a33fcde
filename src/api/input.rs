//! From bytes to the text that the parsers read, step by step. No step moves a line.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Failure;
use crate::files::{SourceFile, code_in_markdown, read_text, text_of};
use crate::semantics::Definitions;
use crate::syntax::with_plain_spaces;

/// A file, or standard input for `-`. It may hold what a person pasted.
pub fn read_named(path: &Path) -> Result<SourceFile, String> {
    let (name, text) = read_text(path)?;
    Ok(from_pasted(name, text))
}

/// The files that `--define` names.
pub fn read_definitions(paths: &[PathBuf]) -> super::Result<Definitions> {
    let mut definitions = Definitions::default();
    for path in paths {
        let file = Arc::new(read_named(path)?);
        definitions.add(file.name(), file.text()).map_err(|error| Failure::at(&file, error))?;
    }
    Ok(definitions)
}

/// Text that a host program was given.
pub fn given(name: &str, text: &str) -> Result<SourceFile, String> {
    Ok(from_pasted(name.into(), text_of(name, text.as_bytes())?))
}

fn from_pasted(name: String, mut text: String) -> SourceFile {
    if let Cow::Owned(plain) = with_plain_spaces(&text) {
        text = plain;
    }
    SourceFile::new(name, code_in_markdown(&text).unwrap_or(text))
}
