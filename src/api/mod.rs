//! The pipeline of each job, from texts and settings to results. Nothing here parses arguments or
//! prints: what there is to say on the way goes to a [`Listener`].
//!
//! Only [`public`] is exported from the crate, and [`playground`] for the web page alone.

pub mod convert;
mod examples;
pub mod generalize;
mod host;
pub mod infer;
pub mod input;
pub mod lint;
pub mod lit;
pub mod opt;
pub mod pairs;
mod parallel;
mod passes;
pub mod patch;
pub mod playground;
mod proofs;
pub mod public;
pub mod reduce;
pub mod rules;
mod shard;
mod sources;
pub mod tv;
pub mod verify;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use host::{Host, Listener};
pub use parallel::on_large_stack;
pub use passes::Pipeline;
pub use shard::Shard;

use crate::files::SourceFile;
use crate::ir::Diagnostic;

/// A year, so that a deadline cannot overflow the clock.
pub const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Why a job has no results at all.
#[derive(Debug)]
pub enum Failure {
    Message(String),
    /// Errors in the input, each with its file.
    Malformed(Vec<(Arc<SourceFile>, Diagnostic)>),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    fn at(file: &Arc<SourceFile>, error: Diagnostic) -> Failure {
        Failure::Malformed(vec![(file.clone(), error)])
    }
}

/// On one line for each error, for a job that goes on without this part.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let located = |(file, error): &(Arc<SourceFile>, Diagnostic)| {
            format!("{}:{}: {}", file.name(), file.line(error.span), error.message)
        };
        match self {
            Failure::Message(message) => f.write_str(message),
            Failure::Malformed(errors) => {
                f.write_str(&errors.iter().map(located).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Failure {
        Failure::Message(message.into())
    }
}
