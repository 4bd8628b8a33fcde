//! The arguments that say how to find pairs of functions.

use std::ffi::OsString;

use crate::api::Pipeline;
use crate::api::pairs::{Search, Selection};

#[derive(clap::Args)]
pub struct PairArgs {
    /// Run LLVM's `opt -passes=P` on A.ll, and check each function that it changes
    #[arg(long, value_name = "P")]
    passes: Option<String>,
    /// The program for --passes [default: opt-22, or else opt]
    #[arg(long, value_name = "PROGRAM", requires = "passes")]
    opt: Option<OsString>,
    /// A further argument for that program; may be repeated
    #[arg(long, value_name = "ARG", requires = "passes", allow_hyphen_values = true)]
    opt_arg: Vec<OsString>,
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
    pub fn search(&self) -> Search<'_> {
        let (program, arguments) = (self.opt.as_deref(), &*self.opt_arg);
        Search {
            prefixes: [&self.src_fn, &self.tgt_fn],
            pipeline: self.passes.as_deref().map(|passes| Pipeline { passes, program, arguments }),
            selection: Selection(&self.func),
        }
    }
}
