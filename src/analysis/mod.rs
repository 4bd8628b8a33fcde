//! Facts about real IR.
//!
//! A fact about a value holds at every read of it, in every lane, unless that lane is poison. None is
//! kept past a change: a rewrite may turn poison into a value that breaks it.

mod bits;
mod constant;
mod defined;
mod demand;
mod disjoint;
mod float;
mod footprint;
mod graph;
mod integer;
mod journal;
mod query;
mod relation;
mod scope;
mod stale;
#[cfg(test)]
mod tests;
mod transfer;
mod view;

pub use bits::KnownBits;
pub use demand::{Demand, Simpler};
pub use float::Classes;
pub use graph::{Graph, Kind, ValueId, has_block_address};
pub use integer::IntFacts;
pub use query::{Analysis, FactMemo};
pub use scope::Scopes;
pub use transfer::Facts;
pub use view::{Reading, View};
