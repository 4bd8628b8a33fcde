//! Attributes, and the places that carry them.

use std::fmt;
use std::mem::discriminant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Memory(Effects),
    NoFree,
    NoUnwind,
    WillReturn,
    NoReturn,
    NoUndef,
    NonNull,
    Align(u8),
    Dereferenceable(u8),
    DereferenceableOrNull(u8),
    /// Of an `i8`: from the first number up to, but without, the second.
    Range(u8, u8),
    ReadOnly,
    WriteOnly,
    ReadNone,
    NoAlias,
    Captures(Captures),
    Returned,
    /// This many bytes from the pointer on.
    Initializes(u8),
    /// Always of an `i32`, aligned to its size.
    ByVal,
    Writable,
    DeadOnReturn,
    DeadOnUnwind,
    MustProgress,
}

pub const BYVAL_SIZE: u8 = 4;

/// What may be done to some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rights {
    pub read: bool,
    pub write: bool,
}

impl Rights {
    pub const NONE: Rights = Rights { read: false, write: false };
    pub const READ: Rights = Rights { read: true, write: false };
    pub const WRITE: Rights = Rights { read: false, write: true };
    pub const ALL: Rights = Rights { read: true, write: true };

    pub fn and(self, other: Rights) -> Rights {
        Rights { read: self.read && other.read, write: self.write && other.write }
    }

    pub fn include(self, other: Rights) -> bool {
        self.and(other) == other
    }
}

/// The argument of `memory(...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    pub arguments: Rights,
    pub inaccessible: Rights,
    pub errno: Rights,
    pub other: Rights,
}

impl Effects {
    pub const fn everywhere(rights: Rights) -> Effects {
        Effects { arguments: rights, inaccessible: rights, errno: rights, other: rights }
    }

    /// What all the `memory` attributes among these allow.
    pub fn of<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Effects {
        let narrow = |all: Effects, attribute: &Attribute| match attribute {
            Attribute::Memory(some) => Effects {
                arguments: all.arguments.and(some.arguments),
                inaccessible: all.inaccessible.and(some.inaccessible),
                errno: all.errno.and(some.errno),
                other: all.other.and(some.other),
            },
            _ => all,
        };
        attributes.into_iter().fold(Effects::everywhere(Rights::ALL), narrow)
    }
}

/// The arguments of `captures(...)` that the oracle knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Captures {
    Nothing,
    Nullness,
    Address,
    AddressAndReading,
    ThroughResult,
}

/// What the attributes of a pointer parameter let the callee do with the pointer.
#[derive(Clone, Copy, Debug)]
pub struct Licence {
    pub during_call: Rights,
    pub after_call: Rights,
    pub test_for_null: bool,
    pub reveal_address: bool,
    /// The result may be the pointer, whatever the other fields say.
    pub give_back: bool,
    pub free: bool,
}

impl Licence {
    pub fn of<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Licence {
        let mut licence = Licence {
            during_call: Rights::ALL,
            after_call: Rights::ALL,
            test_for_null: true,
            reveal_address: true,
            give_back: true,
            free: true,
        };
        for attribute in attributes {
            match *attribute {
                Attribute::ReadOnly => licence.during_call.write = false,
                Attribute::WriteOnly => licence.during_call.read = false,
                Attribute::ReadNone => licence.during_call = Rights::NONE,
                Attribute::NoFree => licence.free = false,
                Attribute::Captures(captures) => {
                    use Captures::*;
                    licence.after_call.write = false;
                    licence.after_call.read &= captures == AddressAndReading;
                    licence.test_for_null &= !matches!(captures, Nothing | ThroughResult);
                    licence.reveal_address &= matches!(captures, Address | AddressAndReading);
                    licence.give_back &= captures == ThroughResult;
                }
                _ => {}
            }
        }
        licence
    }
}

/// The attributes of a function or of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub function: Vec<Attribute>,
    pub result: Vec<Attribute>,
    pub parameters: Vec<Vec<Attribute>>,
}

impl Attributes {
    pub fn none(parameters: usize) -> Attributes {
        Attributes { parameters: vec![Vec::new(); parameters], ..Attributes::default() }
    }

    pub fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Attribute>> {
        [&mut self.function, &mut self.result].into_iter().chain(&mut self.parameters)
    }

    /// Whether they go together, for LLVM's verifier and for the oracle.
    pub fn are_compatible(&self) -> bool {
        let has = |list: &&Vec<Attribute>, attribute| list.contains(&attribute);
        let compatible = |list: &Vec<Attribute>| {
            (0..list.len()).all(|i| list[..i].iter().all(|earlier| !earlier.excludes(list[i])))
        };
        let writes_arguments = Effects::of(&self.function).arguments == Rights::ALL;
        [&self.function, &self.result].into_iter().chain(&self.parameters).all(compatible)
            && self.parameters.iter().filter(|list| has(list, Attribute::Returned)).count() <= 1
            && (writes_arguments
                || !self.parameters.iter().any(|list| has(&list, Attribute::Writable)))
    }

    /// What `writable` "cannot be combined with" may not come from the declaration either.
    pub fn may_accompany(&self, declared: &Attributes) -> bool {
        let writes = Effects::of(self.function.iter().chain(&declared.function)).arguments;
        self.parameters.iter().zip(&declared.parameters).all(|(here, there)| {
            let mut others = here.iter().chain(there).filter(|a| **a != Attribute::Writable);
            !(here.contains(&Attribute::Writable) || there.contains(&Attribute::Writable))
                || (writes == Rights::ALL && others.all(|a| !a.excludes(Attribute::Writable)))
        })
    }
}

impl Attribute {
    fn excludes(self, other: Attribute) -> bool {
        use Attribute::*;
        let one_way = |a, b| {
            matches!(
                (a, b),
                (ByVal, _)
                    | (ReadOnly | WriteOnly | ReadNone, ReadOnly | WriteOnly | ReadNone | Writable)
                    | (Initializes(_), Writable | ReadOnly | ReadNone)
            )
        };
        discriminant(&self) == discriminant(&other) || one_way(self, other) || one_way(other, self)
    }

    /// Its name without its arguments.
    pub fn keyword(self) -> String {
        self.to_string().split(['(', ' ']).next().unwrap().to_string()
    }
}

impl fmt::Display for Rights {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match (self.read, self.write) {
            (false, false) => "none",
            (true, false) => "read",
            (false, true) => "write",
            (true, true) => "readwrite",
        })
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Attribute::Memory(Effects { arguments, inaccessible, errno, other }) => {
                write!(f, "memory({other}")?;
                let places =
                    [("argmem", arguments), ("inaccessiblemem", inaccessible), ("errnomem", errno)];
                for (place, rights) in places.into_iter().filter(|(_, rights)| *rights != other) {
                    write!(f, ", {place}: {rights}")?;
                }
                f.write_str(")")
            }
            Attribute::Align(bytes) => write!(f, "align {bytes}"),
            Attribute::Dereferenceable(bytes) => write!(f, "dereferenceable({bytes})"),
            Attribute::DereferenceableOrNull(n) => write!(f, "dereferenceable_or_null({n})"),
            Attribute::Range(low, high) => write!(f, "range(i8 {}, {})", low as i8, high as i8),
            Attribute::Captures(captures) => f.write_str(match captures {
                Captures::Nothing => "captures(none)",
                Captures::Nullness => "captures(address_is_null)",
                Captures::Address => "captures(address)",
                Captures::AddressAndReading => "captures(address, read_provenance)",
                Captures::ThroughResult => "captures(ret: address, provenance)",
            }),
            Attribute::Initializes(bytes) => write!(f, "initializes((0, {bytes}))"),
            Attribute::ByVal => write!(f, "byval(i32) align {BYVAL_SIZE}"),
            Attribute::DeadOnReturn => f.write_str("dead_on_return"),
            Attribute::DeadOnUnwind => f.write_str("dead_on_unwind"),
            plain => f.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}
