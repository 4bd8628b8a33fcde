//! The options that several commands share.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::output::Terminal;
use crate::api::input::read_definitions;
use crate::api::rules::Selection;
use crate::api::{Host, MAX_TIMEOUT, Result, Shard};
use crate::files::{create_folder, write_atomically};
use crate::ir::WidthSet;
use crate::report::{Detail, Entry, Format, Writer};
use crate::semantics::Need;
use crate::solve::Limit;
use crate::verify::{Options, Unroll};

const MAX_NAME_IN_FILE_NAME: usize = 80;

#[derive(clap::Args)]
pub struct RuleArgs {
    /// Rule files, folders to search for *.opt, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Widths to prove, as in 1-8,16,32,64 [default: every width if possible, else 1-64]
    #[arg(long, value_name = "LIST")]
    widths: Option<WidthSet>,
    /// Only the rules whose name contains TEXT; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Only every Nth rule, starting with the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

#[derive(clap::Args)]
pub struct UnrollArgs {
    /// How often a loop of the source may repeat [default: 2, then 8]
    #[arg(long, value_name = "N")]
    src_unroll: Option<u32>,
    /// The same for the target
    #[arg(long, value_name = "N")]
    tgt_unroll: Option<u32>,
}

#[derive(clap::Args)]
pub struct ExcuseArgs {
    /// Count a pair as right if every counterexample needs one of these
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Need::VARIANTS).try_map(|it| it.parse::<Need>()))]
    excuse: Vec<Need>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Prover options")]
pub struct ProverArgs {
    /// Time for each rule or pair of functions, everything included
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
    /// How many to check at once [default: all cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Assume that no input is undef
    #[arg(long)]
    pub disable_undef_input: bool,
    /// Assume that no input is poison
    #[arg(long)]
    pub disable_poison_input: bool,
    /// Give intrinsics and functions the meanings of the bodies in FILE.ll; may be repeated
    #[arg(long, value_name = "FILE.ll")]
    define: Vec<PathBuf>,
    /// Write the unsimplified obligations to DIR as SMT-LIB
    #[arg(long, value_name = "DIR")]
    pub emit_smt: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report options")]
pub struct ReportArgs {
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Show only what did not go as expected
    #[arg(long, short)]
    pub quiet: bool,
}

pub fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => {
            Ok(Duration::from_secs_f64(seconds.min(MAX_TIMEOUT.as_secs_f64())))
        }
        _ => Err("expected a number of seconds above zero"),
    }
}

impl RuleArgs {
    pub fn options(&self, prover: &ProverArgs) -> Result<Options> {
        Ok(Options { widths: self.widths.clone(), ..prover.options()? })
    }

    pub fn selection(&self) -> Selection<'_> {
        Selection { filter: &self.filter, shard: self.shard }
    }
}

impl ExcuseArgs {
    pub fn options(&self, prover: &ProverArgs) -> Result<Options> {
        Ok(Options { excused: Some(self.excuse.iter().copied().collect()), ..prover.options()? })
    }
}

impl UnrollArgs {
    pub fn bounds(&self) -> Unroll {
        Unroll { source: self.src_unroll, target: self.tgt_unroll }
    }
}

impl ProverArgs {
    pub fn host<'a>(&self, terminal: &'a Terminal) -> Host<'a> {
        Host { jobs: self.jobs, listener: terminal }
    }

    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            definitions: read_definitions(&self.define)?,
            limit: Limit::Time(self.timeout),
            undef_inputs: !self.disable_undef_input,
            poison_inputs: !self.disable_poison_input,
            emit_smt: self.emit_smt.is_some(),
            ..Options::default()
        })
    }

    /// Writes the files of `--emit-smt`, if it was given.
    pub fn write_scripts(&self, entries: &[Entry]) -> std::result::Result<(), String> {
        let Some(folder) = &self.emit_smt else { return Ok(()) };
        let mut names = OutputNames::create(folder)?;
        for entry in entries {
            for script in &entry.outcome.scripts {
                let path = names.fresh(entry, &format!("{}.smt2", script.label));
                write_atomically(&path, script.text.as_bytes())?;
            }
        }
        Ok(())
    }
}

impl ReportArgs {
    /// A terminal that writes the report while the job runs.
    pub fn terminal(&self, repaired_lines: bool) -> Terminal {
        Terminal::reporting(Writer::new(self.format, Detail { brief: self.quiet, repaired_lines }))
    }
}

/// Names files in a folder after results, as `FILE.NAME.SUFFIX`, and no two alike.
pub struct OutputNames<'a> {
    folder: &'a Path,
    taken: HashSet<String>,
}

impl<'a> OutputNames<'a> {
    pub fn create(folder: &'a Path) -> std::result::Result<OutputNames<'a>, String> {
        create_folder(folder)?;
        Ok(OutputNames { folder, taken: HashSet::new() })
    }

    pub fn fresh(&mut self, entry: &Entry, suffix: &str) -> PathBuf {
        let safe = |text: &str| {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
            name.truncate(MAX_NAME_IN_FILE_NAME);
            if name.is_empty() { "unnamed".to_string() } else { name }
        };
        let file = Path::new(entry.subject.file.name()).file_stem().unwrap_or_default();
        let stem = format!("{}.{}", safe(&file.to_string_lossy()), safe(&entry.subject.name));
        let (mut name, mut copy) = (format!("{stem}.{suffix}"), 1);
        // Some file systems ignore case.
        while !self.taken.insert(name.to_lowercase()) {
            copy += 1;
            name = format!("{stem}-{copy}.{suffix}");
        }
        self.folder.join(name)
    }
}
