//! Reading what people save or paste, and writing files whole or not at all.

mod atomic;
mod decode;
mod source;
mod walk;

pub use atomic::*;
pub use source::*;
pub use walk::*;
