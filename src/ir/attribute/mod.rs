//! Attributes, metadata and properties of globals. The tables say what each one is to a proof.

mod change;
mod effects;
mod float_classes;
mod metadata;
mod table;

use std::sync::Arc;

pub use change::Change;
pub use effects::{Effects, PointerUses};
pub use float_classes::float_classes;
pub use metadata::{Attachment, Contents, Metadata, Scopes, TypeTag};
pub use table::{Attr, Place, Role, Syntax};

use super::{Bits, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub kind: Attr,
    /// As written, without quotes. It is for printing, and tells apart what shares a row.
    pub name: Arc<str>,
    pub argument: AttributeArgument,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeArgument {
    None,
    /// `align 4`, `dereferenceable(8)`, `vscale_range(1, 16)`.
    Integers(Vec<u64>),
    /// `byval(i32)`.
    Type(Type),
    /// `range(i8 1, 5)`.
    Range(Bits, Bits),
    /// The text between the parentheses of any other, as in `memory(argmem: read)`.
    Text(Arc<str>),
    /// The value of a string attribute; empty if it has none.
    String(Arc<str>),
}

impl Attribute {
    pub fn new(kind: Attr, argument: AttributeArgument) -> Attribute {
        Attribute { kind, name: kind.spelling().into(), argument }
    }

    /// An attribute that is misplaced counts as one that we have never heard of.
    pub fn role(&self, place: Place) -> Role {
        let is_off =
            matches!(&self.argument, AttributeArgument::String(text) if &**text == "false");
        match self.kind.role(place) {
            // `"no-nans-fp-math"="false"` promises nothing.
            Some(Role::Promise) if is_off => Role::Inert,
            role => role.unwrap_or(Role::Unknown),
        }
    }
}

/// Attribute groups (`#0`) are replaced by their contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub Vec<Attribute>);

impl Attributes {
    pub fn get(&self, kind: Attr) -> Option<&AttributeArgument> {
        self.0.iter().find(|attribute| attribute.kind == kind).map(|found| &found.argument)
    }

    pub fn has(&self, kind: Attr) -> bool {
        self.get(kind).is_some()
    }

    pub fn has_any(&self, kinds: &[Attr]) -> bool {
        self.0.iter().any(|attribute| kinds.contains(&attribute.kind))
    }

    /// The first number of an attribute such as `align 4`.
    pub fn number(&self, kind: Attr) -> Option<u64> {
        match self.get(kind)? {
            AttributeArgument::Integers(numbers) => numbers.first().copied(),
            _ => None,
        }
    }

    /// Each attribute with its role here. Beside `byval` and its kin, `align` says where the value
    /// is passed.
    pub fn roles(&self, place: Place) -> impl Iterator<Item = (&Attribute, Role)> {
        let is_in_memory =
            self.has_any(&[Attr::ByVal, Attr::ByRef, Attr::InAlloca, Attr::Preallocated]);
        self.0.iter().map(move |attribute| match attribute.kind {
            Attr::Align if is_in_memory => (attribute, Role::Abi),
            _ => (attribute, attribute.role(place)),
        })
    }
}

/// Which list of a signature: the function's own, its result's, or a parameter's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Holder {
    Function,
    Result,
    Parameter(usize),
}

impl Holder {
    /// Its place on a function that is being validated.
    pub fn on_definition(self) -> Place {
        match self {
            Holder::Function => Place::Function,
            Holder::Result => Place::Result,
            Holder::Parameter(_) => Place::Parameter,
        }
    }

    /// Its place on a call, or on the declaration of what is called.
    pub fn on_call(self) -> Place {
        match self {
            Holder::Function => Place::Call,
            Holder::Result => Place::CallResult,
            Holder::Parameter(_) => Place::Argument,
        }
    }
}

/// The attributes of a function, or of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SignatureAttributes {
    /// A linkage, a calling convention and a call's `tail` marker are kept here too.
    pub function: Attributes,
    pub result: Attributes,
    /// One for each parameter or argument.
    pub parameters: Vec<Attributes>,
}

impl SignatureAttributes {
    /// The list is empty for a parameter that the signature lacks.
    pub fn of(&self, holder: Holder) -> &Attributes {
        static NONE: Attributes = Attributes(Vec::new());
        match holder {
            Holder::Function => &self.function,
            Holder::Result => &self.result,
            Holder::Parameter(index) => self.parameters.get(index).unwrap_or(&NONE),
        }
    }

    pub fn parameter(&self, index: usize) -> &Attributes {
        self.of(Holder::Parameter(index))
    }

    pub fn lists(&self) -> impl Iterator<Item = (Holder, &Attributes)> {
        let parameters = (0..self.parameters.len()).map(Holder::Parameter);
        let holders = [Holder::Function, Holder::Result].into_iter().chain(parameters);
        holders.map(|holder| (holder, self.of(holder)))
    }

    /// [`Attributes::changes_to`] for each list. `place` is [`Holder::on_definition`] or
    /// [`Holder::on_call`].
    pub fn changes_to<'a>(
        &'a self,
        target: &'a SignatureAttributes,
        place: fn(Holder) -> Place,
    ) -> impl Iterator<Item = (Holder, Change<'a>)> {
        let longer = if self.parameters.len() < target.parameters.len() { target } else { self };
        longer.lists().flat_map(move |(holder, _)| {
            let changes = self.of(holder).changes_to(target.of(holder), place(holder));
            changes.map(move |change| (holder, change))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.lists().all(|(_, list)| list.0.is_empty())
    }
}
