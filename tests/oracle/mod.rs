//! An oracle for `tv`: an interpreter written from the Language Reference, which shares no code
//! with the crate, and a generator of pairs to try both on.
//!
//! | Part | Modules |
//! |---|---|
//! | programs | `program`, `attribute`, `graph`, `print` |
//! | the interpreter | `value`, `machine`, `lap`, `address`, `frame`, `gate`, `choice`, `doubt` |
//! | what surrounds a function | `world`, `script`, `table`, `callee` |
//! | refinement | `outcome`, `refine` |
//! | the search for a rare world | `evolve`, `vary`, `trace`, `suggestion` |
//! | pairs | `generate`, `mutate` |
//! | pairs with loops | `loops` |
//! | the comparison with `tv` | `campaign` |
//!
//! Its worth is its independence: where it disagrees with `tv`, settle the matter by the Language
//! Reference, and never by what the encoder does.

mod address;
mod attribute;
mod callee;
pub mod campaign;
mod choice;
mod doubt;
mod evolve;
mod frame;
mod gate;
mod generate;
mod graph;
mod lap;
mod loops;
mod machine;
mod mutate;
mod outcome;
mod print;
mod program;
mod refine;
mod script;
mod suggestion;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod value;
mod vary;
mod world;
