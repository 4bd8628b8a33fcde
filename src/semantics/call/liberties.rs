//! What attributes leave a callee free to do.

use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, Effects, Holder, Place, PointerUses, Role,
    SignatureAttributes, Type,
};
use crate::semantics::{Core, Encoded, Unmodelled};

fn malformed(core: &Core, attribute: &Attribute) -> Unmodelled {
    core.unsupported(format!("this form of `{}`", attribute.name))
}

pub fn effects_of(core: &Core, attributes: &Attributes) -> Encoded<Effects> {
    Effects::allowed_by(attributes).map_err(|attribute| malformed(core, attribute))
}

pub fn uses_of(core: &Core, attributes: &Attributes) -> Encoded<PointerUses> {
    PointerUses::allowed_by(attributes).map_err(|attribute| malformed(core, attribute))
}

/// Fails on an attribute that the encoder cannot follow. `place` says whose signature this is.
pub fn require_modelled(
    core: &Core,
    signature: &SignatureAttributes,
    place: fn(Holder) -> Place,
) -> Encoded<()> {
    let mut roles = signature.lists().flat_map(|(holder, list)| list.roles(place(holder)));
    let found = roles.find(|(_, role)| *role == Role::Unmodelled);
    found.map_or(Ok(()), |(attribute, _)| Err(core.unsupported(format!("`{}`", attribute.name))))
}

/// The start and the length of each range in `initializes((0, 4), (8, 12))`.
pub fn initialized_ranges(core: &Core, attributes: &Attributes) -> Encoded<Vec<(i64, u64)>> {
    let Some(attribute) = attributes.0.iter().find(|it| it.kind == Attr::Initializes) else {
        return Ok(Vec::new());
    };
    let ranges = || {
        let AttributeArgument::Text(text) = &attribute.argument else { return None };
        let words = text.split(['(', ')', ',']).map(str::trim).filter(|word| !word.is_empty());
        let bounds: Vec<i64> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let range = |pair: &[i64]| match *pair {
            [low, high] if low < high => Some((low, high.abs_diff(low))),
            _ => None,
        };
        bounds.chunks(2).map(range).collect()
    };
    ranges().ok_or_else(|| malformed(core, attribute))
}

/// What a function may do, and what it may do with each argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Liberties {
    pub effects: Effects,
    pub uses: Vec<PointerUses>,
}

impl Liberties {
    pub fn all(argument_count: usize) -> Liberties {
        Liberties { effects: Effects::all(), uses: vec![PointerUses::all(); argument_count] }
    }

    /// Those that also these attributes leave.
    pub fn within(mut self, core: &Core, attributes: &SignatureAttributes) -> Encoded<Liberties> {
        self.effects &= effects_of(core, &attributes.function)?;
        for (uses, list) in self.uses.iter_mut().zip(&attributes.parameters) {
            *uses &= uses_of(core, list)?;
        }
        // To free memory is to write it.
        if !self.effects.intersects(Effects::WRITE) {
            self.effects -= Effects::FREE;
        }
        Ok(self)
    }

    /// What the function may do with an argument, as far as its effects and its result let it.
    pub fn of_argument(&self, index: usize, result: &Type) -> PointerUses {
        let can_keep = self.effects.intersects(Effects::WRITE | Effects::UNWIND);
        let limits = [
            (self.effects.contains(Effects::READ_ARGUMENTS), PointerUses::READ),
            (self.effects.contains(Effects::WRITE_ARGUMENTS), PointerUses::WRITE),
            (self.effects.contains(Effects::WRITE_ARGUMENTS | Effects::FREE), PointerUses::FREE),
            (can_keep, PointerUses::PROVENANCE),
            // It is a capture if "the call's behavior depends on any bit of the pointer".
            (can_keep || self.effects.contains(Effects::DIVERGE), PointerUses::ADDRESS),
            (*result != Type::Void, PointerUses::RETURN),
        ];
        let impossible = limits.into_iter().filter(|(is_possible, _)| !is_possible);
        impossible.fold(self.uses[index], |uses, (_, lost)| uses - lost)
    }

    /// Whether it may write memory that it cannot read, and so leave a part of a value as it was.
    pub fn writes_blindly(&self) -> bool {
        let is_blind = |at: Effects| self.effects & at == at & Effects::WRITE;
        let reads_all = self.effects.contains(Effects::READ_OTHER);
        is_blind(Effects::ARGUMENTS)
            || is_blind(Effects::OTHER)
            || is_blind(Effects::ERRNO) && !reads_all
            || self
                .uses
                .iter()
                .any(|it| it.contains(PointerUses::WRITE) && !it.contains(PointerUses::READ))
    }
}
