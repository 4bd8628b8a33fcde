//! `alive-rs opt`: applies proved rules to LLVM IR.

use super::Result;
use crate::report::Status;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Status> {
    Err("`opt` is not implemented".into())
}
