//! What the attributes of a call mean for an intrinsic, and the intrinsics that are events.

use super::Caller;
use super::handover::Reach;
use super::liberties::{Liberties, effects_of, require_modelled, uses_of};
use super::site::Site;
use super::unknown::spoils_memory;
use crate::ir::{
    Attr, Attributes, CallSite, Callee, Effect, Effects, Holder, Intrinsic, Op, PointerUses, Role,
    SignatureAttributes, Traps, Type,
};
use crate::semantics::memory::{Constraint, Scope};
use crate::semantics::promise::Promise;
use crate::semantics::signature::Signature;
use crate::semantics::{Encoded, Value};
use crate::term::Term;

/// The intrinsics that only mark a place in a function. Their operands are no values.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
pub enum Marker {
    #[strum(serialize = "llvm.donothing", serialize = "llvm.pseudoprobe")]
    #[strum(serialize = "llvm.prefetch", serialize = "llvm.prefetch.p0")]
    Nothing,
    /// It has "externally observable side effects" (Language Reference).
    #[strum(serialize = "llvm.sideeffect")]
    SideEffect,
    #[strum(serialize = "llvm.experimental.noalias.scope.decl")]
    AliasScope,
}

impl Marker {
    pub fn of(op: &Op) -> Option<Marker> {
        match op {
            Op::Call(Callee::Named(name)) => name.parse().ok(),
            _ => None,
        }
    }
}

/// What an operation does with the operand at `position`.
fn needed_uses(op: &Op, position: usize) -> PointerUses {
    let mut uses = PointerUses::empty();
    if let Effect::Access { reads, writes } = op.effect() {
        uses.set(PointerUses::READ, reads == Some(position));
        uses.set(PointerUses::WRITE, writes == Some(position));
        // Any other pointer that it takes is one that it stores, or passes on.
        uses.set(PointerUses::CAPTURE, uses.is_empty());
    }
    if *op == Op::Intrinsic(Intrinsic::PtrMask) {
        uses |= PointerUses::RETURN;
    }
    uses
}

fn needed_effects(op: &Op) -> Effects {
    let memory = match op.effect() {
        Effect::Access { reads, writes } => {
            reads.map_or(Effects::empty(), |_| Effects::READ_ARGUMENTS)
                | writes.map_or(Effects::empty(), |_| Effects::WRITE_ARGUMENTS)
        }
        Effect::Lifetime => Effects::ARGUMENTS,
        Effect::Anything if Marker::of(op).is_some() => Effects::empty(),
        Effect::Anything => return Effects::WRITE_HIDDEN,
        Effect::None | Effect::Assumption | Effect::Control => Effects::empty(),
    };
    memory | Effects::RETURN
}

impl Caller<'_> {
    pub(in crate::semantics) fn constrain_arguments(
        &mut self,
        arguments: &[Value],
        signatures: &[&SignatureAttributes],
    ) -> Encoded<Vec<Value>> {
        let constrained = arguments.iter().enumerate().map(|(index, argument)| {
            let lists = Vec::from_iter(signatures.iter().map(|it| it.parameter(index)));
            let constraints = Constraint::of_attributes(self.core, lists.iter().copied())?;
            let value = self.memory.constrain(self.core, argument.clone(), &constraints)?;
            if lists.iter().any(|list| list.has(Attr::Writable)) {
                self.memory.require_writable(self.core, &value, &lists, &constraints)?;
                self.claim_stored_back(&value, &lists, &constraints);
            }
            Ok(value)
        });
        constrained.collect()
    }

    /// The store that `writable` implies is one of the callee's accesses, of which these attributes
    /// speak. So to make it longer is to promise more.
    fn claim_stored_back(
        &mut self,
        value: &Value,
        lists: &[&Attributes],
        constraints: &[Constraint],
    ) {
        use Attr::{DeadOnReturn, DeadOnUnwind, Initializes, NoAlias, WriteOnly};
        let kinds = [DeadOnReturn, DeadOnUnwind, Initializes, NoAlias, WriteOnly];
        for constraint in constraints {
            if let Constraint::Dereferenceable { bytes, .. } = *constraint
                && lists.iter().any(|list| list.has_any(&kinds))
            {
                let subject = self.occasion(std::slice::from_ref(value));
                self.core.promise(Term::TRUE, Promise::StoredBack(bytes), &subject);
            }
        }
    }

    /// Checks the attributes of a call of an intrinsic against what the intrinsic is known to do.
    /// Returns the arguments as it gets them.
    pub(in crate::semantics) fn enter_intrinsic(
        &mut self,
        (op, call): (&Op, &CallSite),
        operands: &[Value],
    ) -> Encoded<Vec<Value>> {
        require_modelled(self.core, &call.attributes, Holder::on_call)?;
        let arguments =
            &operands[..call.bundles.first().map_or(operands.len(), |it| it.operands.start)];
        for bundle in &call.bundles {
            if *op != Op::Intrinsic(Intrinsic::Assume) {
                return Err(self.core.unsupported(format!("the operand bundle `{}`", bundle.tag)));
            }
            self.memory.assume_bundle(
                self.core,
                &bundle.tag,
                &operands[bundle.operands.clone()],
            )?;
        }
        let is_total = op.effect() == Effect::None && op.row().behaviour.traps == Traps::Never;
        for (holder, list) in call.attributes.lists() {
            for (attribute, role) in list.roles(holder.on_call()) {
                let alone = Attributes(vec![attribute.clone()]);
                let is_true = match (role, holder) {
                    // An intrinsic is declared with neither.
                    _ if matches!(attribute.kind, Attr::CallingConvention | Attr::ByVal) => false,
                    (Role::Inert | Role::Mode | Role::Abi | Role::Unmodelled, _) => true,
                    _ if attribute.kind == Attr::MustProgress => true,
                    _ if attribute.kind == Attr::Speculatable => is_total,
                    (Role::Trusted | Role::Promise | Role::Unknown, _) => false,
                    _ if attribute.kind == Attr::AllocSize => false,
                    (Role::Checked, Holder::Function) => (effects_of(self.core, &alone)?
                        | Effects::EXITS)
                        .contains(needed_effects(op)),
                    (Role::Checked, Holder::Parameter(position)) => {
                        uses_of(self.core, &alone)?.contains(needed_uses(op, position))
                    }
                    (Role::Checked, Holder::Result) => true,
                };
                if !is_true {
                    let promise = Promise::OfIntrinsic(op.clone(), holder, attribute.clone());
                    if spoils_memory(attribute) {
                        self.core.promise_inexcusably(Term::TRUE, promise);
                    } else {
                        let subject = self.occasion(arguments);
                        self.core.promise(Term::TRUE, promise, &subject);
                    }
                }
            }
        }
        let allowed = effects_of(self.core, &call.attributes.function)?;
        let returns_anyway = (needed_effects(op) - allowed).contains(Effects::RETURN);
        self.core.undefined_if(self.core.terms.bool(returns_anyway), "a `noreturn` call returns");
        self.constrain_arguments(arguments, &[&call.attributes])
    }

    /// The site of an event that is no call of a function.
    pub(super) fn intrinsic_site(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        effects: Effects,
    ) -> Encoded<Site> {
        let liberties = Liberties { effects, ..Liberties::all(arguments.len()) };
        let types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        Ok(Site {
            span: self.core.span,
            number: Some(self.memory.global_number(self.core, name)?),
            key: self.callee_key(name)?,
            signature: Signature::new(Type::Void, types, &SignatureAttributes::default()),
            arguments,
            declared: liberties.clone(),
            promised: liberties,
            copied: Vec::new(),
            initialized: Vec::new(),
            trusted: Vec::new(),
            is_tail: false,
            is_convergent: false,
            is_volatile: false,
            is_fresh: false,
            must_progress: false,
            by_each_list: Vec::new(),
        })
    }

    /// An event that the world can see, and that ends in this way.
    fn signal(&mut self, name: &str, exit: Effects, call: Option<&CallSite>) -> Encoded<Value> {
        let mut site = self.intrinsic_site(name, Vec::new(), Effects::WRITE_HIDDEN | exit)?;
        if let Some(call) = call {
            site.promised.effects &=
                effects_of(self.core, &call.attributes.function)? | Effects::MEMORY;
        }
        let mut turn = self.begin_event(&site)?;
        let reach = self.reach(&site, &mut turn.response)?;
        self.end_event((site, reach), &mut turn, true, false)
    }

    /// What the world sees of a volatile access.
    pub(in crate::semantics) fn observe(
        &mut self,
        name: &str,
        operands: Vec<Value>,
    ) -> Encoded<Value> {
        let mut site = self.intrinsic_site(name, operands, Effects::HIDDEN | Effects::RETURN)?;
        for liberties in [&mut site.declared, &mut site.promised] {
            liberties.uses.fill(PointerUses::ADDRESS);
        }
        let mut turn = self.begin_event(&site)?;
        let reach = self.reach(&site, &mut turn.response)?;
        self.end_event((site, reach), &mut turn, true, false)
    }

    pub(in crate::semantics) fn trap(&mut self, call: Option<&CallSite>) -> Encoded<Value> {
        self.signal("llvm.trap", Effects::DIVERGE, call)
    }

    pub(in crate::semantics) fn side_effect(&mut self, call: &CallSite) -> Encoded<Value> {
        // It does nothing else, so a call that rules the effect out has none.
        if !effects_of(self.core, &call.attributes.function)?.contains(Effects::WRITE_HIDDEN) {
            return Ok(Value::void());
        }
        self.signal(Marker::SideEffect.into(), Effects::RETURN, None)
    }

    /// A store that may change anything, and that the other side must make with the same operands.
    /// The first is what it stores.
    pub(in crate::semantics) fn store_as_event(&mut self, operands: [Value; 3]) -> Encoded<Value> {
        let leaves_undef = !operands[0].reads.is_empty();
        let effects = Effects::MEMORY | Effects::RETURN;
        let site = self.intrinsic_site("llvm.masked.scatter", operands.into(), effects)?;
        let known = self.memory.known_to_others(self.core.side).clone();
        let reach =
            Reach { read: Scope::outside(), written: Scope::outside(), known, ..Reach::default() };
        let mut turn = self.begin_event(&site)?;
        self.end_event((site, reach), &mut turn, true, leaves_undef)
    }

    /// The term that tells the callee with this name from others.
    pub(super) fn callee_key(&mut self, name: &str) -> Encoded<Term> {
        let number = self.memory.global_number(self.core, name)?;
        let pointer = self.core.block_pointer(self.core.layout.program_space, number);
        if !self.calls.are_by_address() {
            return Ok(pointer.block);
        }
        Ok(self.memory.expose(self.core, pointer, PointerUses::empty()))
    }
}
