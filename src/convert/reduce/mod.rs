//! Smaller forms of a function, or of a pair, for `tv --reduce` to try.
//!
//! Nothing here is trusted: a form is kept only if it is still refuted. `cuts.rs` proposes changes
//! to one function and `twins.rs` to both sides at once, `draft.rs` writes a changed function, and
//! `module.rs` the module around it.

mod cuts;
mod draft;
mod module;
mod trace;
mod twins;

pub use cuts::{Cut, Stage, cuts_of_function};
pub use draft::{Change, redrafted};
pub use module::{Callees, PAIR_NAMES, excerpt, joined};
pub use trace::{Trace, constant_of};
pub use twins::cuts_of_pair;
