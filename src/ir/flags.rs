//! The flags that an instruction may carry.

use std::fmt;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        // In the order in which LLVM prints them.
        const INBOUNDS = 1;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
    }
}

impl Flags {
    /// The fast-math flags that permit a rewrite and say nothing about a value.
    pub const PERMISSIONS: Flags =
        Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);
    pub const FAST: Flags =
        Flags::PERMISSIONS.union(Flags::NNAN).union(Flags::NINF).union(Flags::NSZ);

    /// `inbounds` implies `nusw`.
    pub fn with_implied(self) -> Flags {
        if self.contains(Flags::INBOUNDS) { self | Flags::NUSW } else { self }
    }

    pub fn from_keyword(word: &str) -> Option<Flags> {
        Some(match word {
            "inbounds" => Flags::INBOUNDS,
            "nusw" => Flags::NUSW,
            "nuw" => Flags::NUW,
            "nsw" => Flags::NSW,
            "exact" => Flags::EXACT,
            "disjoint" => Flags::DISJOINT,
            "nneg" => Flags::NNEG,
            "samesign" => Flags::SAMESIGN,
            "reassoc" => Flags::REASSOC,
            "nnan" => Flags::NNAN,
            "ninf" => Flags::NINF,
            "nsz" => Flags::NSZ,
            "arcp" => Flags::ARCP,
            "contract" => Flags::CONTRACT,
            "afn" => Flags::AFN,
            "fast" => Flags::FAST,
            _ => return None,
        })
    }
}

/// The keywords, separated by spaces.
impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Flags::FAST {
            return f.write_str("fast");
        }
        let words: Vec<String> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        f.write_str(&words.join(" "))
    }
}
