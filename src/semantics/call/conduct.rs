//! What a function may do, as its attributes say. An attribute only ever takes a liberty away.

use crate::ir::{Attr, AttributeArgument, Attributes};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Conduct: u16 {
        const READ_ARGUMENTS = 1;
        const WRITE_ARGUMENTS = 1 << 1;
        /// Memory that the module cannot reach, which stands for the outside world too.
        const READ_HIDDEN = 1 << 2;
        const WRITE_HIDDEN = 1 << 3;
        const READ_ERRNO = 1 << 4;
        const WRITE_ERRNO = 1 << 5;
        const READ_OTHER = 1 << 6;
        const WRITE_OTHER = 1 << 7;
        const FREE = 1 << 8;
        const RETURN = 1 << 9;
        const UNWIND = 1 << 10;
        /// Neither return nor unwind.
        const DIVERGE = 1 << 11;
        const SYNCHRONISE = 1 << 12;
        const RECURSE = 1 << 13;

        const READ = 0x55;
        const WRITE = 0xAA;
        const MEMORY = 0xFF;
    }

    /// What a function may do with one pointer argument.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Handling: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
        const KEEP_ADDRESS = 1 << 2;
        const KEEP_PROVENANCE = 1 << 3;
        const RETURN_ADDRESS = 1 << 4;
        const RETURN_PROVENANCE = 1 << 5;
        const FREE = 1 << 6;

        const RETURN = 0x30;
        const CAPTURE = 0x3C;
    }
}

impl Conduct {
    pub const ARGUMENTS: Conduct = Conduct::READ_ARGUMENTS.union(Conduct::WRITE_ARGUMENTS);
    pub const HIDDEN: Conduct = Conduct::READ_HIDDEN.union(Conduct::WRITE_HIDDEN);
    pub const ERRNO: Conduct = Conduct::READ_ERRNO.union(Conduct::WRITE_ERRNO);
    pub const EXITS: Conduct = Conduct::RETURN.union(Conduct::UNWIND).union(Conduct::DIVERGE);
    pub const OTHER: Conduct = Conduct::READ_OTHER.union(Conduct::WRITE_OTHER);

    /// Fails with the text that it does not understand.
    pub fn of(attributes: &Attributes) -> Result<Conduct, String> {
        let only = |memory: Conduct| Conduct::MEMORY - memory;
        let mut conduct = Conduct::all();
        for attribute in &attributes.0 {
            conduct -= match (&*attribute.name, &attribute.argument) {
                (_, AttributeArgument::String(_)) => continue,
                ("memory", AttributeArgument::Text(text)) => {
                    only(memory_effects(text).ok_or_else(|| format!("memory({text})"))?)
                }
                ("readnone", _) => Conduct::MEMORY,
                ("readonly", _) => Conduct::WRITE,
                ("writeonly", _) => Conduct::READ,
                ("argmemonly", _) => only(Conduct::ARGUMENTS),
                ("inaccessiblememonly", _) => only(Conduct::HIDDEN),
                ("inaccessiblemem_or_argmemonly", _) => only(Conduct::ARGUMENTS | Conduct::HIDDEN),
                ("nofree", _) => Conduct::FREE,
                ("noreturn", _) => Conduct::RETURN,
                ("nounwind", _) => Conduct::UNWIND,
                ("willreturn", _) => Conduct::DIVERGE,
                ("nosync", _) => Conduct::SYNCHRONISE,
                ("norecurse", _) => Conduct::RECURSE,
                _ => continue,
            };
        }

        if !conduct.intersects(Conduct::WRITE) {
            conduct -= Conduct::FREE;
            // Progress is a side effect, and such a function has none.
            if attributes.has(Attr::MustProgress) {
                conduct -= Conduct::DIVERGE;
            }
        }
        Ok(conduct)
    }
}

/// Reads the text of `memory(read, argmem: readwrite)`.
fn memory_effects(text: &str) -> Option<Conduct> {
    let mut effects = Conduct::empty();
    for part in text.split(',') {
        let (location, access) = part.split_once(':').unwrap_or(("", part));
        let access = match access.trim() {
            "none" => Conduct::empty(),
            "read" => Conduct::READ,
            "write" => Conduct::WRITE,
            "readwrite" => Conduct::MEMORY,
            _ => return None,
        };
        let location = match location.trim() {
            "" => Conduct::MEMORY,
            "argmem" => Conduct::ARGUMENTS,
            "inaccessiblemem" => Conduct::HIDDEN,
            "errnomem" => Conduct::ERRNO,
            // State of the target, which no instruction reaches either.
            "target_mem0" | "target_mem1" => {
                effects |= Conduct::HIDDEN & access;
                continue;
            }
            _ => return None,
        };
        effects = (effects - location) | (location & access);
    }
    Some(effects)
}

impl Handling {
    /// Fails with the text that it does not understand.
    pub fn of(attributes: &Attributes) -> Result<Handling, String> {
        let mut handling = Handling::all();
        for attribute in &attributes.0 {
            handling -= match (&*attribute.name, &attribute.argument) {
                (_, AttributeArgument::String(_)) => continue,
                ("captures", AttributeArgument::Text(text)) => {
                    Handling::CAPTURE - captures(text).ok_or_else(|| format!("captures({text})"))?
                }
                ("nocapture", _) => Handling::CAPTURE,
                ("readnone", _) => Handling::READ | Handling::WRITE,
                ("readonly", _) => Handling::WRITE,
                ("writeonly", _) => Handling::READ,
                ("nofree", _) => Handling::FREE,
                _ => continue,
            };
        }
        Ok(handling)
    }
}

/// Reads the text of `captures(address, ret: provenance)`. A part counts as its whole.
fn captures(text: &str) -> Option<Handling> {
    let (anywhere, returned) = text.split_once("ret:").unwrap_or((text, ""));
    let mut captured = Handling::empty();

    for (list, places) in [(anywhere, Handling::CAPTURE), (returned, Handling::RETURN)] {
        for word in list.split(',').map(str::trim) {
            captured |= places
                & match word {
                    "" | "none" => Handling::empty(),
                    "address" | "address_is_null" => {
                        Handling::KEEP_ADDRESS | Handling::RETURN_ADDRESS
                    }
                    "provenance" | "read_provenance" => {
                        Handling::KEEP_PROVENANCE | Handling::RETURN_PROVENANCE
                    }
                    _ => return None,
                };
        }
    }
    Some(captured)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_overrides_the_default_access() {
        let expected = (Conduct::READ - Conduct::READ_ARGUMENTS) | Conduct::WRITE_ARGUMENTS;
        assert_eq!(memory_effects("read, argmem: write"), Some(expected));
        assert_eq!(memory_effects("inaccessiblemem: readwrite"), Some(Conduct::HIDDEN));
        assert_eq!(memory_effects("heap: read"), None);
    }

    #[test]
    fn a_capture_through_the_result_keeps_nothing() {
        let expected = Handling::CAPTURE - Handling::KEEP_PROVENANCE;
        assert_eq!(captures("address_is_null, ret: address, provenance"), Some(expected));
        assert_eq!(captures("none"), Some(Handling::empty()));
    }
}
