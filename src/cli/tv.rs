//! `alive-rs tv`: does each target function refine its source?

use std::ffi::OsString;

use super::Result;
use super::options::{ProverArgs, ReportArgs};
use crate::report::Status;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    prover: ProverArgs,
    #[command(flatten)]
    report: ReportArgs,
}

/// Turns an option that Alive2 spells with one dash into ours.
pub fn respell(_argument: &mut OsString) {}

pub fn run(_args: &Args) -> Result<Status> {
    Err("`tv` is not implemented".into())
}
