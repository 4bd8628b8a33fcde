//! Results as people and programs read them. Every format is made from the same entries.

mod columns;
mod diagnostic;
mod entry;
mod github;
mod html;
mod json;
mod junit;
mod markdown;
mod pull_request;
mod rule_file;
mod sentences;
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

/// Where the text format is shown.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// Counterexamples keep within this many columns.
    width: usize,
    /// Each error is shown there with its line, so the list of results need not repeat it.
    shows_errors: bool,
}

impl Screen {
    const USUAL_WIDTH: usize = 100;
    /// In fewer columns nothing could be read.
    const LEAST_WIDTH: usize = 40;

    /// One that also gets the diagnostics.
    pub fn terminal(width: Option<usize>) -> Screen {
        let width = width.unwrap_or(Screen::USUAL_WIDTH).max(Screen::LEAST_WIDTH);
        Screen { width, shows_errors: true }
    }
}

impl Default for Screen {
    fn default() -> Screen {
        Screen { width: Screen::USUAL_WIDTH, shows_errors: false }
    }
}

/// A report that is written as its results come. A format that is one document is all ending.
///
/// The text format holds colours, for the output stream to keep or strip.
pub struct Writer {
    pub format: Format,
    detail: Detail,
    listing: text::Listing,
}

impl Writer {
    pub fn new(format: Format, detail: Detail) -> Writer {
        Writer { format, detail, listing: text::Listing::default() }
    }

    pub fn on(mut self, screen: Screen) -> Writer {
        self.listing.screen = screen;
        self
    }

    /// Each result must be announced before it comes.
    pub fn announce(&mut self, subjects: &[Subject]) {
        self.listing.announce(subjects, self.detail);
    }

    /// What can be said of the next result at once.
    pub fn entry(&mut self, entry: &Entry) -> String {
        match self.format {
            Format::Text => self.listing.line(entry, self.detail),
            Format::Github => github::annotations(entry, self.detail),
            Format::Json | Format::Html | Format::Markdown | Format::Junit => String::new(),
        }
    }

    /// The rest, once each of the report's results has come.
    pub fn ending(&self, report: Report) -> String {
        match self.format {
            Format::Text => self.listing.ending(report, self.detail),
            Format::Json => json::render(report),
            Format::Html => html::render(report),
            Format::Markdown => markdown::render(report, self.detail),
            Format::Junit => junit::render(report, self.detail),
            Format::Github => github::ending(report),
        }
    }
}

/// A whole report at once.
pub fn render(report: Report, format: Format, detail: Detail) -> String {
    let mut writer = Writer::new(format, detail);
    writer.announce(&report.subjects());
    let entries: String = report.entries.iter().map(|entry| writer.entry(entry)).collect();
    entries + &writer.ending(report)
}
