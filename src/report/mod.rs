//! Results as people and programs read them. Every format is made from the same entries.

mod diagnostic;
mod entry;
mod github;
mod html;
mod json;
mod junit;
mod markdown;
mod pull_request;
mod rule_file;
mod style;
mod text;
mod trace;

pub use diagnostic::*;
pub use entry::*;
pub use pull_request::pull_request;
pub use rule_file::rule_file;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// One object, for programs
    Json,
    /// One self-contained page
    Html,
    /// For a review comment
    Markdown,
    /// Test results for a CI server
    Junit,
    /// Annotations for GitHub Actions
    Github,
}

/// How much a format for people shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Leave out of text and Markdown what went as expected.
    pub brief: bool,
    /// Show the new lines of each repaired rule, and not only what was done.
    pub repaired_lines: bool,
}

impl Detail {
    fn shows(self, entry: &Entry) -> bool {
        let has_repairs = entry.repairs.as_ref().is_some_and(|repairs| !repairs.is_empty());
        !self.brief || entry.status() != Status::Passed || has_repairs
    }
}

/// The text format holds colours, for the output stream to keep or strip.
pub fn render(report: Report, format: Format, detail: Detail) -> String {
    match format {
        Format::Text => text::render(report, detail),
        Format::Json => json::render(report),
        Format::Html => html::render(report),
        Format::Markdown => markdown::render(report, detail),
        Format::Junit => junit::render(report, detail),
        Format::Github => github::render(report, detail),
    }
}
