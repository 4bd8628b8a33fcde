//! What pointers are based on, where the target promises something about that.
//!
//! `readonly`, `captures`, `noalias` and `memory(argmem: ...)` speak of the pointers that are based
//! on a parameter (LangRef, "Pointer Aliasing Rules"). A query compares only values, so to it such
//! a pointer refines poison, and is as good as another one that is equal. That would let the target
//! break a promise that the source keeps.

use rustc_hash::FxHashSet;

use super::Simulation;
use super::graph::{Node, Shape, Traits};
use super::query::Difference;
use super::shape::{holds_pointer, is_pure};
use crate::ir::{
    Attr, Attributes, CastOp, Constant, Effect, Effects, Function, InstId, Instruction, Intrinsic,
    Op, Operand, Place, PointerUses, Role, Type, ValueRef,
};
use crate::semantics::Side;

/// What the target's own attributes promise about pointers and memory.
#[derive(Default)]
pub(super) struct Restrictions {
    /// Those that a promise is about.
    pub parameters: FxHashSet<usize>,
    /// An access may break a promise, although it is possible.
    pub limits_accesses: bool,
    /// It may be wrong to leave out a store that changes nothing.
    pub needs_stores: bool,
    /// A promise about the result, such as `noalias`, may be broken by any pointer.
    has_every_pointer: bool,
    /// One of the parameters must not show its address.
    hides_addresses: bool,
    /// An integer may become a pointer, which is based on all that the integer is computed from.
    has_casts: bool,
}

fn allowed_uses(attributes: &Attributes) -> PointerUses {
    PointerUses::allowed_by(attributes).unwrap_or(PointerUses::empty())
}

impl Restrictions {
    pub fn of(target: &Function) -> Restrictions {
        let Function { parameters, attributes, result, .. } = target;
        let effects = Effects::allowed_by(&attributes.function);
        let arguments_differ = effects.map_or(true, |effects| {
            [Effects::READ, Effects::WRITE]
                .into_iter()
                .map(|access| effects & access)
                .any(|it| it.intersects(Effects::ARGUMENTS) != it.intersects(Effects::OTHER))
        });
        let mut restrictions = Restrictions {
            has_every_pointer: holds_pointer(result)
                && attributes.result.roles(Place::Result).any(|(_, role)| role == Role::Promise),
            limits_accesses: !effects.is_ok_and(|it| it.contains(Effects::READ)),
            ..Restrictions::default()
        };
        for (index, _) in parameters.iter().enumerate().filter(|(_, it)| holds_pointer(&it.ty)) {
            let list = attributes.parameter(index);
            let is_about_uses = list.roles(Place::Parameter).any(|(attribute, role)| {
                !matches!(role, Role::Inert | Role::Abi) && !attribute.kind.is_about_value()
            });
            if is_about_uses || arguments_differ {
                restrictions.parameters.insert(index);
                restrictions.limits_accesses = true;
                restrictions.needs_stores |= list.has(Attr::Initializes);
                restrictions.hides_addresses |= !allowed_uses(list).contains(PointerUses::ADDRESS);
            }
        }
        restrictions.has_casts = !restrictions.parameters.is_empty()
            && target.instructions.iter().any(|it| it.op == Op::Cast(CastOp::IntToPtr));
        restrictions
    }

    /// Whether a restricted parameter may come out of memory or a call as a value of this type.
    pub fn may_come_back_as(&self, ty: &Type) -> bool {
        self.has_casts || !self.parameters.is_empty() && holds_pointer(ty)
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

impl Simulation<'_> {
    /// Whether the target's value owes no more to a restricted parameter than the source's, and no less.
    pub(super) fn has_same_origin(&self, nodes: [Node; 2]) -> bool {
        let Restrictions { has_every_pointer, hides_addresses, has_casts, .. } = self.restrictions;
        let is_restricted = |node: &Node| self.graph.traits(*node).contains(Traits::RESTRICTED);
        if nodes[0] == nodes[1] || !has_every_pointer && !nodes.iter().any(is_restricted) {
            return true;
        }
        if holds_pointer(self.graph.ty(nodes[1])) {
            let [before, after] = nodes.map(|node| self.bases(node));
            let matters = has_every_pointer || before.iter().chain(&after).any(is_restricted);
            // With two bases, the sides may differ in when they choose which.
            if matters && (before != after || before.len() > 1) {
                return false;
            }
        }
        !(hides_addresses || has_casts) || {
            let Difference { edge, .. } = self.difference(nodes);
            edge.iter().filter(|it| is_restricted(&it.0)).all(|(_, owner)| match owner {
                Some(side) => *side == Side::Source && !has_casts,
                None => true,
            })
        }
    }

    /// Whether the target may have a pointer to a block where the source has the constant `undef` or
    /// `poison`, or a value that is based on one.
    pub(super) fn settles_pointer(&self, nodes: [Node; 2]) -> bool {
        let is = |base: &Node, wanted: &[Constant]| matches!(self.graph.shape(*base), Shape::Constant(it) if wanted.contains(it));
        nodes[0] != nodes[1] && holds_pointer(self.graph.ty(nodes[1])) && {
            let [before, after] = nodes.map(|node| self.bases(node));
            before.iter().any(|it| is(it, &[Constant::Undef, Constant::Poison]))
                && !after
                    .iter()
                    .all(|it| is(it, &[Constant::Undef, Constant::Poison, Constant::Zero]))
        }
    }

    /// The pointers of which this one may be a copy or an offset.
    fn bases(&self, pointer: Node) -> FxHashSet<Node> {
        let (mut pending, mut seen, mut bases) =
            (vec![pointer], FxHashSet::default(), FxHashSet::default());
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            let operands = &self.graph.operands(node)[..];
            match self.graph.op(node).map(|it| it.0) {
                Some(Op::Gep(_) | Op::Freeze | Op::Intrinsic(Intrinsic::PtrMask))
                | Some(Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)) => {
                    pending.push(operands[0])
                }
                Some(Op::Select) => pending.extend(&operands[1..]),
                None if !operands.is_empty() => pending.extend(operands),
                _ => _ = bases.insert(node),
            }
        }
        bases
    }
}
