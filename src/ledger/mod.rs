//! The ledger: a folder such as `proofs/`, with one page of JSON for each rule file.

mod builtin;
mod folder;
mod page;
#[cfg(test)]
mod probes;
mod record;

pub use builtin::*;
pub use folder::*;
pub use page::*;
pub use record::*;

use sha2::{Digest, Sha256};

/// 128 bits of SHA-256, in hexadecimal.
fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
