//! What a function may do, as far as its attributes tell. With none it may do everything.

use super::{Attr, Attribute, AttributeArgument, Attributes};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Effects: u32 {
        const READ_ARGUMENTS = 1;
        const WRITE_ARGUMENTS = 1 << 1;
        /// `inaccessiblemem`: memory that the module cannot reach, and the outside world.
        const READ_HIDDEN = 1 << 2;
        const WRITE_HIDDEN = 1 << 3;
        const READ_ERRNO = 1 << 4;
        const WRITE_ERRNO = 1 << 5;
        const READ_OTHER = 1 << 6;
        const WRITE_OTHER = 1 << 7;
        /// Free memory that is older than the call.
        const FREE = 1 << 8;
        const SYNCHRONISE = 1 << 9;
        /// Be part of a cycle of calls.
        const RECURSE = 1 << 10;
        /// Call a function of the caller's module.
        const CALL_BACK = 1 << 11;
        const RETURN = 1 << 12;
        const UNWIND = 1 << 13;
        /// Neither return nor unwind.
        const DIVERGE = 1 << 14;
        /// `target_mem0` and `target_mem1`: state of the processor, which no instruction reaches.
        const READ_TARGET0 = 1 << 16;
        const WRITE_TARGET0 = 1 << 17;
        const READ_TARGET1 = 1 << 18;
        const WRITE_TARGET1 = 1 << 19;
    }

    /// What a function may do with one pointer argument.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct PointerUses: u16 {
        const READ = 1;
        const WRITE = 1 << 1;
        const FREE = 1 << 2;
        // The parts of a capture (Language Reference, `captures`). The address includes whether it
        // is null, and the right to write includes the right to read.
        const KEEP_NULLNESS = 1 << 3;
        const KEEP_ADDRESS = 1 << 4;
        const KEEP_FOR_READING = 1 << 5;
        const KEEP_FOR_WRITING = 1 << 6;
        // The same parts, captured in the result.
        const RETURN_NULLNESS = 1 << 7;
        const RETURN_ADDRESS = 1 << 8;
        const RETURN_FOR_READING = 1 << 9;
        const RETURN_FOR_WRITING = 1 << 10;
    }
}

impl Effects {
    pub const ARGUMENTS: Effects = Effects::READ_ARGUMENTS.union(Effects::WRITE_ARGUMENTS);
    pub const HIDDEN: Effects = Effects::READ_HIDDEN.union(Effects::WRITE_HIDDEN);
    const TARGET0: Effects = Effects::READ_TARGET0.union(Effects::WRITE_TARGET0);
    const TARGET1: Effects = Effects::READ_TARGET1.union(Effects::WRITE_TARGET1);
    /// All memory that no pointer points to.
    pub const UNADDRESSED: Effects =
        Effects::HIDDEN.union(Effects::TARGET0).union(Effects::TARGET1);
    pub const ERRNO: Effects = Effects::READ_ERRNO.union(Effects::WRITE_ERRNO);
    pub const OTHER: Effects = Effects::READ_OTHER.union(Effects::WRITE_OTHER);
    pub const READ: Effects = Effects::from_bits_retain(0x5_0055);
    pub const WRITE: Effects = Effects::from_bits_retain(0xA_00AA);
    pub const MEMORY: Effects = Effects::READ.union(Effects::WRITE);
    pub const EXITS: Effects = Effects::RETURN.union(Effects::UNWIND).union(Effects::DIVERGE);

    /// What a function with these attributes may do. Fails with an attribute that it cannot read.
    pub fn allowed_by(attributes: &Attributes) -> Result<Effects, &Attribute> {
        let all_but = |memory: Effects| Effects::MEMORY - memory;
        let mut effects = Effects::all();
        for attribute in &attributes.0 {
            effects -= match attribute.kind {
                Attr::Memory => all_but(text(attribute).and_then(memory).ok_or(attribute)?),
                Attr::ReadNone => Effects::MEMORY,
                Attr::ReadOnly => Effects::WRITE,
                Attr::WriteOnly => Effects::READ,
                Attr::ArgMemOnly => all_but(Effects::ARGUMENTS),
                Attr::InaccessibleMemOnly => all_but(Effects::HIDDEN),
                Attr::InaccessibleMemOrArgMemOnly => all_but(Effects::ARGUMENTS | Effects::HIDDEN),
                Attr::NoFree => Effects::FREE,
                Attr::NoReturn => Effects::RETURN,
                Attr::NoUnwind => Effects::UNWIND,
                Attr::WillReturn => Effects::DIVERGE,
                Attr::NoSync => Effects::SYNCHRONISE,
                Attr::NoRecurse => Effects::RECURSE,
                Attr::NoCallback => Effects::CALL_BACK,
                _ => Effects::empty(),
            };
        }
        // To free memory is to write it.
        if !effects.intersects(Effects::WRITE) {
            effects -= Effects::FREE;
        }
        Ok(effects)
    }

    /// The writes of the memory that these effects read. The bit of each follows that of its read.
    pub fn writes_of_reads(self) -> Effects {
        Effects::from_bits_retain((self & Effects::READ).bits() << 1)
    }

    /// Whether `effect` is a read that gives, at worst, poison: these allow it, or the write.
    pub fn tolerates_read(self, effect: Effects) -> bool {
        Effects::READ.contains(effect) && self.intersects(effect | effect.writes_of_reads())
    }

    /// Whether a function with no further effects does nothing but give a result.
    pub fn only_give_a_result(self) -> bool {
        !self.intersects(Effects::WRITE | Effects::UNWIND | Effects::DIVERGE)
    }
}

impl PointerUses {
    pub const ADDRESS: PointerUses = Self::KEEP_NULLNESS.union(Self::KEEP_ADDRESS);
    pub const PROVENANCE: PointerUses = Self::KEEP_FOR_READING.union(Self::KEEP_FOR_WRITING);
    pub const KEEP: PointerUses = Self::ADDRESS.union(Self::PROVENANCE);
    pub const RETURN: PointerUses = Self::KEEP.in_result();
    pub const CAPTURE: PointerUses = Self::KEEP.union(Self::RETURN);

    /// The same parts of a capture, in the result.
    pub const fn in_result(self) -> PointerUses {
        PointerUses::from_bits_retain(self.intersection(Self::KEEP).bits() << 4)
    }

    /// What a function may do with a parameter that has these attributes. Fails with an attribute
    /// that it cannot read.
    pub fn allowed_by(attributes: &Attributes) -> Result<PointerUses, &Attribute> {
        let mut uses = PointerUses::all();
        for attribute in &attributes.0 {
            uses -= match attribute.kind {
                Attr::Captures => {
                    PointerUses::CAPTURE - text(attribute).and_then(captures).ok_or(attribute)?
                }
                Attr::NoCapture => PointerUses::CAPTURE,
                Attr::ReadNone => PointerUses::READ | PointerUses::WRITE | PointerUses::FREE,
                Attr::ReadOnly => PointerUses::WRITE | PointerUses::FREE,
                Attr::WriteOnly => PointerUses::READ,
                Attr::NoFree => PointerUses::FREE,
                _ => PointerUses::empty(),
            };
        }
        Ok(uses)
    }
}

fn text(attribute: &Attribute) -> Option<&str> {
    match &attribute.argument {
        AttributeArgument::Text(text) => Some(text),
        _ => None,
    }
}

/// Reads the text of `memory(read, argmem: readwrite)`.
fn memory(text: &str) -> Option<Effects> {
    let mut effects = Effects::empty();
    for part in text.split(',') {
        let (location, access) = part.split_once(':').unwrap_or(("", part));
        let access = match access.trim() {
            "none" => Effects::empty(),
            "read" => Effects::READ,
            "write" => Effects::WRITE,
            "readwrite" => Effects::MEMORY,
            _ => return None,
        };
        let location = match location.trim() {
            "" => Effects::MEMORY,
            "argmem" => Effects::ARGUMENTS,
            "inaccessiblemem" => Effects::HIDDEN,
            "errnomem" => Effects::ERRNO,
            "target_mem0" => Effects::TARGET0,
            "target_mem1" => Effects::TARGET1,
            _ => return None,
        };
        effects = (effects - location) | (location & access);
    }
    Some(effects)
}

/// Reads the text of `captures(address, ret: provenance)`.
fn captures(text: &str) -> Option<PointerUses> {
    let parts = |list: &str| {
        list.split(',').map(str::trim).try_fold(PointerUses::empty(), |parts, word| {
            let part = match word {
                "" | "none" => PointerUses::empty(),
                "address_is_null" => PointerUses::KEEP_NULLNESS,
                "address" => PointerUses::ADDRESS,
                "read_provenance" => PointerUses::KEEP_FOR_READING,
                "provenance" => PointerUses::PROVENANCE,
                _ => return None,
            };
            Some(parts | part)
        })
    };
    let (anywhere, returned) = text.split_once("ret:").unwrap_or((text, ""));
    let anywhere = parts(anywhere)?;
    Some(anywhere | (anywhere | parts(returned)?).in_result())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_overrides_the_default_access() {
        let expected = (Effects::READ - Effects::READ_ARGUMENTS) | Effects::WRITE_ARGUMENTS;
        assert_eq!(memory("read, argmem: write"), Some(expected));
        assert_eq!(memory("inaccessiblemem: readwrite"), Some(Effects::HIDDEN));
        assert_eq!(memory("heap: read"), None);
    }

    #[test]
    fn a_capture_through_the_result_keeps_nothing() {
        let expected = PointerUses::KEEP_NULLNESS | PointerUses::RETURN;
        assert_eq!(captures("address_is_null, ret: address, provenance"), Some(expected));
        assert_eq!(captures("none"), Some(PointerUses::empty()));
    }
}
