//! The arguments that say which pairs of functions a command is about.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::api::pairs::{Request, Targets};
use crate::api::{Result, input};

#[derive(clap::Args)]
pub struct PairArgs {
    /// A module with pairs such as @src and @tgt, or with the sources; `-` is standard input
    #[arg(value_name = "A.ll")]
    source: PathBuf,
    /// A module with the targets, under the names of their sources
    #[arg(value_name = "B.ll", conflicts_with = "passes")]
    target: Option<PathBuf>,
    /// Run LLVM's `opt -passes=P` on A.ll, and check each function that it changes
    #[arg(long, value_name = "P")]
    passes: Option<String>,
    /// The program for --passes [default: opt-22, or else opt]
    #[arg(long, value_name = "PROGRAM", requires = "passes")]
    opt: Option<OsString>,
    /// Check only the pairs with these functions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    func: Vec<String>,
    /// In one module, the name of the source, or how the names of the sources begin
    #[arg(long, value_name = "NAME", default_value = "src")]
    src_fn: String,
    /// The same for the target
    #[arg(long, value_name = "NAME", default_value = "tgt")]
    tgt_fn: String,
}

impl PairArgs {
    pub fn request(&self) -> Result<Request<'_>> {
        let sources = input::read_named(&self.source)?;
        let targets = match (&self.passes, &self.target) {
            (Some(passes), _) => Targets::AfterPasses { passes, program: self.opt.as_deref() },
            (None, Some(path)) if path == Path::new("-") && *path == self.source => {
                return Err("standard input can hold only one of the two modules".into());
            }
            (None, Some(path)) => Targets::InModule(input::read_named(path)?),
            (None, None) => Targets::ByPrefix { source: &self.src_fn, target: &self.tgt_fn },
        };
        Ok(Request { sources, targets, functions: &self.func })
    }
}
