//! Whether a name means the same in two modules.

use std::cmp::Ordering;

use super::reach::Usage;
use super::{Admission, Checked, Denial, same_type};
use crate::ir::{Attr, Attributes, Function, Global, Holder, Module, Place, Role, Span};
use crate::semantics::Side;

/// A name that the pair reaches.
struct Symbol<'a> {
    modules: [&'a Module; 2],
    name: &'a str,
    usage: Usage,
    /// Its definition in the target's module.
    span: Span,
}

pub(super) fn compare(
    modules: [&Module; 2],
    name: &str,
    usage: Usage,
    admission: &mut Admission,
) -> Checked {
    let symbol = |span| Symbol { modules, name, usage, span };
    let globals = modules.map(|module| module.globals.get(name));
    match (globals, modules.map(|module| module.functions.get(name))) {
        ([Some(old), Some(new)], _) => symbol(new.span).globals(old, new, admission),
        // LLVM replaces the attributes of an intrinsic's declaration by its own.
        (_, [Some(_), Some(_)]) if name.starts_with("llvm.") => Ok(()),
        (_, [Some(old), Some(new)]) => symbol(new.span).functions(old, new, admission),
        ([Some(_), _], [_, Some(Function { span, .. })])
        | ([_, Some(Global { span, .. })], [Some(_), _]) => {
            symbol(*span).deny("changes between a function and a variable")
        }
        ([Some(old), None], _) if !may_vanish(modules[0], name, old) => {
            Err(Denial::new(Side::Source, old.span, format!("`@{name}` is removed")))
        }
        ([None, Some(new)], _) if !new.properties.has_local_linkage() || new.is_replaceable() => {
            symbol(new.span).deny("is new and is not local data")
        }
        // No pair validates such a body, and a weak declaration may have none.
        (_, [None, Some(new)])
            if !new.is_declaration()
                || modules[1].malformed.contains_key(name)
                || new.attributes.function.has(Attr::ExternWeak) =>
        {
            symbol(new.span).deny("is new and is no plain declaration")
        }
        // Its "undefined behavior may be observed even if the call site is dead code".
        (_, [None, Some(new)])
            if new.attributes.function.has(Attr::Speculatable) && !name.starts_with("llvm.") =>
        {
            admission.bars_proof = Some(symbol(new.span).denial("is new and is `speculatable`"));
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Whether an attribute of a callee's parameter may mean more beside those of a call than in the
/// callee's own pair: `nonnull` makes poison, which a call's `noundef` makes undefined behaviour.
fn is_stricter_at_call(kind: Attr, holder: Holder, callee: &Function) -> bool {
    let has = |other| callee.attributes.of(holder).has(other);
    matches!(holder, Holder::Parameter(_))
        && match kind {
            Attr::Writable => true,
            _ => kind.only_makes_poison() && !has(Attr::NoUndef) && !has(Attr::Dereferenceable),
        }
}

/// A variable that is written may go only if nothing reads it, which no one pair can show.
fn may_vanish(module: &Module, name: &str, global: &Global) -> bool {
    let properties = &global.properties;
    let is_alias = properties.has_any(&[Attr::Alias, Attr::IFunc]);
    if properties.has_local_linkage() {
        is_alias || global.constant || module.is_only_loaded(name)
    } else {
        global.initializer.is_none() && !is_alias
            || properties.has_any(&[Attr::LinkOnce, Attr::LinkOnceOdr, Attr::AvailableExternally])
    }
}

impl Symbol<'_> {
    fn denial(&self, difference: &str) -> Denial {
        Denial::in_target(self.span, format!("`@{}` {difference}", self.name))
    }

    fn deny(&self, difference: &str) -> Checked {
        Err(self.denial(difference))
    }

    fn globals(&self, old: &Global, new: &Global, admission: &mut Admission) -> Checked {
        let [source, _] = self.modules;
        self.properties(&old.properties, &new.properties, |_| false)?;
        if old.ty != new.ty && old.properties.has_any(&[Attr::Alias, Attr::IFunc]) {
            return self.deny("stands for something else");
        }
        if (&old.ty, old.address_space) != (&new.ty, new.address_space) {
            return self.deny("changes its type");
        }
        match (old.constant, new.constant) {
            (true, false) => return self.deny("is no longer constant"),
            (false, true) if !source.is_only_loaded(self.name) => {
                return self.deny("becomes constant");
            }
            _ => {}
        }
        match (&old.initializer, &new.initializer) {
            (Some(old), Some(new)) if old.is_same(new) => {}
            (None, None) => {}
            _ => return self.deny("changes its initializer"),
        }
        let [before, after] = [old, new].map(|global| global.alignment(&source.layout));
        self.alignment(after.cmp(&before), old.is_exact_definition(), &old.properties, admission)
    }

    fn functions(&self, old: &Function, new: &Function, admission: &mut Admission) -> Checked {
        same_type(old, new)?;
        let has_body = |side: usize, function: &Function| {
            !function.is_declaration() || self.modules[side].malformed.contains_key(self.name)
        };
        if !has_body(0, old) && has_body(1, new) {
            return self.deny("gains a body");
        }
        let [before, after] = [old, new].map(|function| &function.attributes.function);
        if has_body(0, old) && !has_body(1, new) && !before.has(Attr::AvailableExternally) {
            return self.deny("loses its body");
        }
        self.properties(before, after, |kind| match kind {
            // Such a body is only a copy of what another module defines.
            Attr::AvailableExternally => !has_body(1, new),
            // These are compared below.
            Attr::Align => true,
            _ => kind.role(Place::Call) != Some(Role::Inert),
        })?;
        let order = after.number(Attr::Align).cmp(&before.number(Attr::Align));
        self.alignment(order, old.is_exact_definition(), before, admission)?;

        let has_own_pair = old.is_exact_definition() && new.is_exact_definition();
        for (holder, change) in old.attributes.changes_to(&new.attributes, Holder::on_call) {
            let is_promise = change.role.may_be_dropped();
            let kind = change.attribute.kind;
            let escapes_check = match has_own_pair {
                // `writable` is a store, which any size or limit on the accesses may meet.
                true if self.usage.has_writable_arguments => holder != Holder::Result,
                true => self.usage.has_strict_arguments && is_stricter_at_call(kind, holder, new),
                false => kind == Attr::Speculatable,
            };
            if change.is_gained && escapes_check && self.usage.is_reached_by_target {
                admission.bars_proof =
                    Some(Denial::of_change(self.span, self.name, holder, change));
            }
            if has_own_pair && (is_promise || change.attribute.kind == Attr::Convergent)
                || is_promise && !self.usage.is_reached_by_target
            {
                continue;
            }
            if !is_promise || !self.usage.is_only_called() {
                return Err(Denial::of_change(self.span, self.name, holder, change));
            }
            admission.has_callee_promises = true;
        }
        Ok(())
    }

    /// Linkage, section and the like.
    fn properties(
        &self,
        old: &Attributes,
        new: &Attributes,
        is_exempt: impl Fn(Attr) -> bool,
    ) -> Checked {
        let mut changes = old.changes_to(new, Place::Symbol);
        let denied = changes.find(|change| match change.attribute.kind {
            Attr::UnnamedAddr | Attr::LocalUnnamedAddr => self.usage.may_show_address(),
            kind => !is_exempt(kind),
        });
        denied
            .map_or(Ok(()), |it| Err(Denial::of_change(self.span, self.name, Holder::Function, it)))
    }

    /// `order` is how the target's alignment compares with the source's.
    fn alignment(
        &self,
        order: Ordering,
        is_exact: bool,
        properties: &Attributes,
        admission: &mut Admission,
    ) -> Checked {
        match order {
            Ordering::Less => return self.deny("is less aligned"),
            // The linker may choose a definition that is aligned only as the source says.
            Ordering::Greater if !is_exact => {
                admission.bars_proof =
                    Some(self.denial("may come from another module and is more aligned"));
            }
            // Padding would break up a table that is gathered in a section.
            Ordering::Greater if properties.has(Attr::Section) => {
                return self.deny("has a section and is more aligned");
            }
            // The module flag `MaxTLSAlign` may set a limit.
            Ordering::Greater if properties.has(Attr::ThreadLocal) => {
                admission.bars_proof = Some(self.denial("is thread-local and is more aligned"));
            }
            _ => {}
        }
        Ok(())
    }
}
