//! Results as people and programs read them. Every format is made from the same entries.

mod diagnostic;
mod entry;
mod json;
mod style;
mod text;
mod trace;

pub use diagnostic::*;
pub use entry::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// One object, for programs
    Json,
}

/// The whole report. `brief` leaves out of the text what went as expected.
/// The text format holds colours, for the output stream to keep or strip.
pub fn render(entries: &[Entry], format: Format, brief: bool) -> String {
    match format {
        Format::Text => text::render(entries, brief),
        Format::Json => json::render(entries),
    }
}
