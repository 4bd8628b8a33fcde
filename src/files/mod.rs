//! Reading what people save or paste, and writing files whole or not at all.

mod alive2;
mod atomic;
mod code;
mod decode;
mod markdown;
mod source;
mod text;
mod walk;

pub use alive2::*;
pub use atomic::*;
pub use markdown::*;
pub use source::*;
pub use text::*;
pub use walk::*;
