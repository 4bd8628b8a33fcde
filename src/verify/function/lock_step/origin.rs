//! What pointers are based on, where the target promises something about that.
//!
//! `readonly`, `captures`, `noalias` and `memory(argmem: ...)` speak of the pointers that are based
//! on a parameter (LangRef, "Pointer Aliasing Rules"). A query compares only values, so to it such
//! a pointer refines poison, and is as good as another one that is equal. That would let the target
//! break a promise that the source keeps.

use rustc_hash::FxHashSet;

use super::obligation::Node;
use super::{LockStep, is_pure};
use crate::ir::{
    Attr, Attributes, Callee, CastOp, Constant, Effect, Effects, Function, InstId, Instruction,
    Intrinsic, Op, Operand, Place, PointerUses, Role, Type, ValueRef,
};
use crate::semantics::{Definition, Side};

/// The values of the target that a promise of its own may be about.
#[derive(Default)]
pub(super) struct Restricted {
    /// The parameters, and whatever may be computed from them.
    values: FxHashSet<ValueRef>,
    /// A promise about the result, such as `noalias`, may be broken by any pointer.
    has_every_pointer: bool,
    /// One of the parameters must not show its address.
    hides_addresses: bool,
    /// An integer may become a pointer, which is based on all that the integer is computed from.
    has_casts: bool,
}

fn holds_pointer(ty: &Type) -> bool {
    ty.contains(&|ty| matches!(ty, Type::Ptr(_)))
}

fn allowed_uses(attributes: &Attributes) -> PointerUses {
    PointerUses::allowed_by(attributes).unwrap_or(PointerUses::empty())
}

impl Restricted {
    pub fn of(target: Definition) -> Restricted {
        let Function { parameters, attributes, result, .. } = target.function;
        let arguments_differ = Effects::allowed_by(&attributes.function).map_or(true, |effects| {
            [Effects::READ, Effects::WRITE]
                .into_iter()
                .map(|access| effects & access)
                .any(|it| it.intersects(Effects::ARGUMENTS) != it.intersects(Effects::OTHER))
        });
        let mut restricted = Restricted {
            has_every_pointer: holds_pointer(result)
                && attributes.result.roles(Place::Result).any(|(_, role)| role == Role::Promise),
            ..Restricted::default()
        };
        for (index, _) in parameters.iter().enumerate().filter(|(_, it)| holds_pointer(&it.ty)) {
            let list = attributes.parameter(index);
            let is_about_uses = list.roles(Place::Parameter).any(|(attribute, role)| {
                !matches!(role, Role::Inert | Role::Abi) && !attribute.kind.is_about_value()
            });
            if is_about_uses || arguments_differ {
                restricted.values.insert(ValueRef::Parameter(index as u32));
                restricted.hides_addresses |= !allowed_uses(list).contains(PointerUses::ADDRESS);
            }
        }
        let mut instructions = target.function.instructions.iter();
        restricted.has_casts = !restricted.values.is_empty()
            && instructions.any(|it| it.op == Op::Cast(CastOp::IntToPtr));
        restricted.spread(target);
        restricted
    }

    fn spread(&mut self, target: Definition) {
        let instructions = || target.function.instructions.iter().zip((0..).map(InstId));
        let mut users = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        for (instruction, id) in instructions().filter(|_| !self.values.is_empty()) {
            for (position, operand) in instruction.operands.iter().enumerate() {
                users.entry(&operand.value).or_default().push((instruction, id, position));
            }
        }
        let (mut pending, mut has_escaped) = (Vec::from_iter(self.values.iter().cloned()), false);
        while let Some(value) = pending.pop() {
            for &(user, id, position) in users.get(&value).into_iter().flatten() {
                let mut derived = Vec::new();
                if is_pure(user) || user.op == Op::Phi {
                    derived.push(id);
                } else if !has_escaped && may_keep(target, user, position) {
                    // From now on it may come back from any load, call or integer.
                    has_escaped = true;
                    let returns = instructions().filter(|(it, _)| match it.op.effect() {
                        Effect::Access { .. } | Effect::Anything => true,
                        _ => it.op == Op::Cast(CastOp::IntToPtr),
                    });
                    derived.extend(returns.map(|(_, id)| id));
                }
                let derived = derived.into_iter().map(ValueRef::Instruction);
                pending.extend(derived.filter(|value| self.values.insert(value.clone())));
            }
        }
    }

    fn may_include(&self, node: &Node) -> bool {
        match node {
            Node::Target(value) => self.values.contains(value),
            Node::Source(_) => true,
        }
    }
}

/// Whether an anchor may store this operand, or give it back.
fn may_keep(target: Definition, anchor: &Instruction, position: usize) -> bool {
    match anchor.op.effect() {
        Effect::Access { reads, writes } => ![reads, writes].contains(&Some(position)),
        Effect::Anything => {
            let declared = match &anchor.op {
                Op::Call(Callee::Named(name)) => target.module.functions.get(name),
                _ => None,
            };
            let site = anchor.call.iter().map(|call| &call.attributes);
            site.chain(declared.map(|callee| &callee.attributes)).all(|signature| {
                PointerUses::allowed_by(signature.parameter(position))
                    .map_or(true, |uses| uses.intersects(PointerUses::CAPTURE))
            })
        }
        _ => false,
    }
}

/// Whether every `ret` visibly gives the parameter that is marked `returned`, if there is one. A
/// value that refines the source's result need not be that parameter.
pub(super) fn returns_as_promised(function: &Function) -> bool {
    let marked = |lists: &[Attributes]| lists.iter().position(|list| list.has(Attr::Returned));
    let Some(parameter) = marked(&function.attributes.parameters) else { return true };
    let results = function.instructions.iter().filter(|it| it.op == Op::Ret);
    let mut pending: Vec<&Operand> = results.flat_map(|it| &it.operands).collect();
    let mut seen = FxHashSet::default();
    while let Some(operand) = pending.pop() {
        let instruction = match operand.value {
            ValueRef::Parameter(index) if index as usize == parameter => continue,
            ValueRef::Instruction(id) if seen.insert(id) => function.instruction(id),
            ValueRef::Instruction(_) => continue,
            _ => return false,
        };
        let passed = instruction.call.as_ref().and_then(|it| marked(&it.attributes.parameters));
        match (&instruction.op, passed) {
            (Op::Phi | Op::Cast(CastOp::Bitcast), _) => pending.extend(&instruction.operands),
            (_, Some(position)) => pending.push(&instruction.operands[position]),
            _ => return false,
        }
    }
    true
}

/// Whether the function itself stores, returns or looks at a parameter whose `captures` rules that
/// out. Whether it keeps its promise then depends on what becomes of the copy, which a query that
/// lets any value refine poison cannot tell.
pub(super) fn may_capture_visibly(function: &Function) -> bool {
    let mut users = rustc_hash::FxHashMap::<_, Vec<_>>::default();
    for (instruction, id) in function.instructions.iter().zip((0..).map(InstId)) {
        for (position, operand) in instruction.operands.iter().enumerate() {
            if holds_pointer(&operand.ty) {
                users.entry(&operand.value).or_default().push((instruction, id, position));
            }
        }
    }
    (0..function.parameters.len()).any(|index| {
        let allowed = allowed_uses(function.attributes.parameter(index));
        let mut pending = vec![ValueRef::Parameter(index as u32)];
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop().filter(|_| !allowed.contains(PointerUses::CAPTURE)) {
            for &(user, id, position) in users.get(&value).into_iter().flatten() {
                if !allowed.contains(captured_by(user, position)) {
                    return true;
                }
                if (is_pure(user) || user.op == Op::Phi)
                    && holds_pointer(&user.ty)
                    && seen.insert(id)
                {
                    pending.push(ValueRef::Instruction(id));
                }
            }
        }
        false
    })
}

/// What an instruction other than a call captures of the pointer at `position`.
fn captured_by(user: &Instruction, position: usize) -> PointerUses {
    let is_null = |operand: &Operand| operand.value == ValueRef::Constant(Constant::Zero);
    match (&user.op, user.op.effect()) {
        (Op::Ret, _) => PointerUses::RETURN,
        (Op::Cast(CastOp::PtrToInt), _) => PointerUses::KEEP,
        (Op::ICmp(_), _) if user.operands.iter().any(is_null) => PointerUses::empty(),
        (Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr), _) => PointerUses::ADDRESS,
        (_, Effect::Access { reads, writes }) if ![reads, writes].contains(&Some(position)) => {
            PointerUses::KEEP
        }
        _ => PointerUses::empty(),
    }
}

impl LockStep<'_> {
    /// Whether the target's operand owes no more to a restricted parameter than the source's, and
    /// no less.
    pub(super) fn has_same_origin(&self, old: &Operand, new: &Operand) -> bool {
        let restricted = &self.restricted;
        let nodes = [self.node(Side::Source, &old.value), self.node(Side::Target, &new.value)];
        if holds_pointer(&new.ty) && (restricted.has_every_pointer || !restricted.values.is_empty())
        {
            let [before, after] = nodes.clone().map(|node| self.bases(node));
            let matters = restricted.has_every_pointer
                || before.iter().chain(&after).any(|base| restricted.may_include(base));
            // With two bases, the sides may differ in when they choose which.
            if matters && (before != after || before.len() > 1) {
                return false;
            }
        }
        !(restricted.hides_addresses || restricted.has_casts) || {
            let [before, after] = nodes.map(|node| self.restricted_inputs(node));
            if restricted.has_casts { after == before } else { after.is_subset(&before) }
        }
    }

    /// Whether the target may have a pointer to a block where the source has the constant `undef` or
    /// `poison`, or a value that is based on one.
    pub(super) fn settles_pointer(&self, old: &Operand, new: &Operand) -> bool {
        if !holds_pointer(&new.ty) {
            return false;
        }
        let [before, after] = [(Side::Source, old), (Side::Target, new)]
            .map(|(side, operand)| self.node(side, &operand.value));
        let is_blank = |base: &Node| {
            matches!(base, Node::Target(ValueRef::Constant(Constant::Undef | Constant::Poison)))
        };
        let is_null = |base: &Node| *base == Node::Target(ValueRef::Constant(Constant::Zero));
        before != after && !self.is_image(old, new) && {
            let [before, after] = [before, after].map(|node| self.bases(node));
            before.iter().any(is_blank) && !after.iter().all(|it| is_blank(it) || is_null(it))
        }
    }

    /// The pointers of which this one may be a copy or an offset.
    fn bases(&self, pointer: Node) -> FxHashSet<Node> {
        self.walk(pointer, |side, instruction| {
            let operands = &instruction.operands[..];
            let from = match &instruction.op {
                Op::Gep(_) | Op::Freeze | Op::Intrinsic(Intrinsic::PtrMask) => &operands[..1],
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => operands,
                Op::Select => &operands[1..],
                Op::ExtractValue(path) => return self.inserted(side, &operands[0], path),
                _ => return None,
            };
            Some(from.iter().map(|operand| self.node(side, &operand.value)).collect())
        })
    }

    /// The member at `path`, if a chain of `insertvalue` has just put it there.
    fn inserted(&self, side: Side, aggregate: &Operand, path: &[u32]) -> Option<Vec<Node>> {
        let mut node = self.node(side, &aggregate.value);
        loop {
            let (side, id) = node.instruction()?;
            let Instruction { op: Op::InsertValue(place), operands, .. } =
                self.instruction(side, id)
            else {
                return None;
            };
            if **place == *path {
                return Some(vec![self.node(side, &operands[1].value)]);
            }
            if place.starts_with(path) || path.starts_with(place) {
                return None;
            }
            node = self.node(side, &operands[0].value);
        }
    }

    /// The restricted parameters, phis and anchors that a value is computed from.
    fn restricted_inputs(&self, value: Node) -> FxHashSet<Node> {
        let mut inputs = self.walk(value, |side, instruction| {
            let operands = instruction.operands.iter().map(|it| self.node(side, &it.value));
            is_pure(instruction)
                .then(|| operands.filter(|it| self.restricted.may_include(it)).collect())
        });
        inputs.retain(|input| self.restricted.may_include(input));
        inputs
    }

    /// The values at which `step` stops, when it is followed back from `start`.
    fn walk(
        &self,
        start: Node,
        step: impl Fn(Side, &Instruction) -> Option<Vec<Node>>,
    ) -> FxHashSet<Node> {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        let mut ends = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if !seen.insert(node.clone()) {
                continue;
            }
            let earlier = match &node {
                Node::Target(ValueRef::Constant(constant)) => constant.base_global().map(|name| {
                    ends.insert(Node::Target(ValueRef::Constant(Constant::Global(name.clone()))));
                    Vec::new()
                }),
                _ => {
                    node.instruction().and_then(|(side, id)| step(side, self.instruction(side, id)))
                }
            };
            match earlier {
                Some(earlier) => pending.extend(earlier),
                None => _ = ends.insert(node),
            }
        }
        ends
    }
}
