//! How the attributes of a target differ from those of its source.

use super::{Attr, Attribute, Attributes, Effects, Place, PointerUses, Role};

/// A difference that somebody has to justify.
#[derive(Clone, Copy, Debug)]
pub struct Change<'a> {
    pub attribute: &'a Attribute,
    pub role: Role,
    /// Only the target has it. Otherwise only the source does.
    pub is_gained: bool,
}

impl Attributes {
    /// What `target` gains and drops, apart from what is always allowed: anything inert, a promise
    /// that is dropped, and a promise that follows from the source's.
    pub fn changes_to<'a>(
        &'a self,
        target: &'a Attributes,
        place: Place,
    ) -> impl Iterator<Item = Change<'a>> {
        let gained = target.roles(place).filter(move |&(attribute, role)| {
            role != Role::Inert
                && !self.states(attribute)
                && !(role.may_be_dropped() && self.implies(attribute, place))
        });
        let dropped = self
            .roles(place)
            .filter(|(attribute, role)| !role.may_be_dropped() && !target.states(attribute));
        let change = |is_gained| move |(attribute, role)| Change { attribute, role, is_gained };
        gained.map(change(true)).chain(dropped.map(change(false)))
    }

    fn states(&self, attribute: &Attribute) -> bool {
        match attribute.kind {
            // They differ only in whether the object file has the name.
            Attr::Internal | Attr::Private => self.has_local_linkage(),
            _ => self.0.contains(attribute),
        }
    }

    /// Whether a promise is a weaker form, or another spelling, of what these promise.
    fn implies(&self, promise: &Attribute, place: Place) -> bool {
        let alone = Attributes(vec![promise.clone()]);
        let is_within = |kind| self.number(kind) >= alone.number(promise.kind).or(Some(u64::MAX));
        match promise.kind {
            Attr::Align | Attr::Dereferenceable => is_within(promise.kind),
            Attr::DereferenceableOrNull => {
                is_within(Attr::DereferenceableOrNull) || is_within(Attr::Dereferenceable)
            }
            Attr::LocalUnnamedAddr => self.has(Attr::UnnamedAddr),
            Attr::DsoLocal => {
                self.has_local_linkage() || self.has_any(&[Attr::Hidden, Attr::Protected])
            }
            _ if matches!(place, Place::Parameter | Place::Argument) => {
                matches!([self, &alone].map(PointerUses::allowed_by),
                    [Ok(given), Ok(wanted)] if !wanted.is_all() && wanted.contains(given))
            }
            _ => matches!([self, &alone].map(Effects::allowed_by),
                [Ok(given), Ok(wanted)] if !wanted.is_all() && wanted.contains(given)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::Holder;
    use crate::syntax::parse_module;

    fn is_changed(source: &str, target: &str) -> bool {
        let text = format!("declare void @a{source}\ndeclare void @b{target}");
        let module = parse_module(&text).unwrap();
        let [a, b] = [0, 1].map(|index| &module.functions[index].attributes);
        [Holder::Function, Holder::Parameter(0)]
            .into_iter()
            .any(|holder| a.of(holder).changes_to(b.of(holder), holder.on_call()).next().is_some())
    }

    #[test]
    fn a_weaker_promise_is_no_change_and_a_stronger_one_is() {
        for (strong, weak) in [
            ("(ptr) readnone", "(ptr) memory(argmem: read) nofree"),
            ("(ptr) memory(argmem: read)", "(ptr) readonly"),
            ("(ptr nocapture)", "(ptr captures(address))"),
            ("(ptr readnone)", "(ptr writeonly)"),
            ("(ptr align 8)", "(ptr align 4)"),
            ("(ptr dereferenceable(8))", "(ptr dereferenceable_or_null(8))"),
        ] {
            assert!(!is_changed(strong, weak) && is_changed(weak, strong), "{strong} {weak}");
        }
        assert!(is_changed("(ptr byval(i8) align 8)", "(ptr byval(i8) align 4)"));
        assert!(is_changed("(ptr) inaccessiblememonly", "(ptr) memory(target_mem0: readwrite)"));
    }
}
