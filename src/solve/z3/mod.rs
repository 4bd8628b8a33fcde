//! The boundary to Z3: a [`Request`] goes in and a [`Reply`] comes out. Nothing outside this folder
//! names Z3's library, and without the feature `z3` every request ends in [`Stop::NoZ3`].

#[cfg(feature = "z3")]
mod helper;
#[cfg(feature = "z3")]
mod library;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Stop;

#[cfg(feature = "z3")]
pub use helper::use_z3_helpers;

pub const IS_LINKED: bool = cfg!(feature = "z3");

/// What Z3 may allocate.
pub const MEMORY_MEGABYTES: u32 = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// Declarations and assertions in SMT-LIB.
    pub problem: String,
    /// Z3's tactics, to be applied one after the other. With none, Z3 chooses.
    pub tactics: Vec<String>,
    /// The constants whose values are wanted, if there is a model.
    pub wanted: Vec<String>,
    /// The most that Z3's resource counter may count.
    pub units: Option<u32>,
    pub megabytes: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    pub finding: Finding,
    /// What Z3's resource counter has counted.
    pub units: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    /// The wanted values, in SMT-LIB.
    Model(Vec<String>),
    NoModel,
    OutOfMemory,
    /// With Z3's reason.
    GaveUp(String),
}

/// The version of the linked library, such as `4.8.12`.
pub fn z3_version() -> Option<String> {
    #[cfg(feature = "z3")]
    return Some(library::version());
    #[cfg(not(feature = "z3"))]
    None
}

/// Waits for Z3's reply, but no longer than `time`.
#[cfg(feature = "z3")]
pub fn check(request: Request, time: Duration) -> Result<Reply, Stop> {
    match helper::program() {
        Some(program) => helper::check(program, request, time),
        None => library::check_in_this_process(request, time),
    }
}

#[cfg(not(feature = "z3"))]
pub fn check(_: Request, _: Duration) -> Result<Reply, Stop> {
    Err(Stop::NoZ3)
}
