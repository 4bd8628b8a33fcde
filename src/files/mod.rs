//! Reading what people save or paste, and writing files whole or not at all.

mod atomic;
mod decode;
mod source;

pub use atomic::*;
pub use source::*;
