//! The stack slots of both sides.
//!
//! A shared slot is the same object on both, and a part of their common memory. A private one belongs
//! to one side, and nothing else may learn its address. Its parts are variables.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::access;
use super::address::Object;
use super::graph::{Node, Traits};
use super::program::Program;
use super::shape::{self, Kind};
use super::state::{State, Variable, Variables};
use super::values::Computed;
use super::{Attempt, Simulation, Stuck};
use crate::ir::{
    Attr, Attributes, CastOp, Constant, DataLayout, Effect, InstId, Instruction, Intrinsic, Op,
    Type, ValueRef,
};
use crate::semantics::Side;
use crate::verify::function::gate;

/// Which slots are shared, if the other side has a like one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Those that are used for more than to load and store their parts.
    Escaping,
    All,
}

#[derive(Default)]
pub struct Stack {
    /// Whether [`Sharing::All`] would make a difference.
    pub could_share_more: bool,
    /// The `alloca`s that run once, and have their values from the start.
    fixed: FxHashSet<Variable>,
    private: FxHashMap<Node, Slot>,
    /// For each side, the slots that are dead until a marker says otherwise. Absent if that may be any.
    scoped: [Option<FxHashSet<InstId>>; 2],
    /// The first variable that is no instruction.
    first: usize,
    /// For each from there on, its side and what it holds until it is set.
    parts: Vec<(Side, Node)>,
}

struct Slot {
    layout: SlotLayout,
    parts: FxHashMap<u64, Variable>,
    /// Holds whether it may be used.
    is_alive: Variable,
}

/// How a slot is accessed: in parts that do not overlap, each with one type.
struct SlotLayout {
    bytes: u64,
    alignment: u64,
    /// By offset: the size, the type, and the `!tbaa` if there has been one.
    parts: BTreeMap<u64, (u64, Type, Option<u64>)>,
}

impl Stack {
    pub fn read(&self, values: &Variables, part: Variable) -> Node {
        values.get(part).unwrap_or(self.parts[part.0 - self.first].1)
    }

    pub fn side_of(&self, part: Variable) -> Side {
        self.parts[part.0 - self.first].0
    }

    fn new_part(&mut self, side: Side, initial: Node) -> Variable {
        self.parts.push((side, initial));
        Variable(self.first + self.parts.len() - 1)
    }
}

impl SlotLayout {
    /// Absent unless the size is a constant.
    fn of(alloca: &Instruction, layout: &DataLayout) -> Option<SlotLayout> {
        let Op::Alloca { allocated, align } = &alloca.op else { return None };
        let count = match alloca.operands.first().map(|it| &it.value) {
            Some(ValueRef::Constant(Constant::Bits(count))) => count.to_u64()?,
            count => count.is_none().then_some(1)?,
        };
        let bytes = layout.alloc_size(allocated).filter(|_| shape::has_fixed_size(allocated))?;
        let alignment = align.or(layout.preferred_alignment(allocated))?;
        let bytes = bytes.checked_mul(count).filter(|&it| it <= i32::MAX as u64)?;
        let is_plain = alloca.ty == Type::PTR && alloca.metadata.iter().all(|it| it.is_inert());
        is_plain.then(|| SlotLayout { bytes, alignment, parts: BTreeMap::new() })
    }

    /// Whether the access is of one whole part, and cannot have undefined behaviour.
    fn admit(&mut self, access: &Instruction, offset: u64, layout: &DataLayout) -> Option<()> {
        let ty = access::accessed_type(access);
        let (bytes, alignment) = (layout.store_size(ty)?, access::alignment(access, layout)?);
        let (end, tag) = (offset.checked_add(bytes)?, access::plain_type_tag(access)?);
        let last =
            self.parts.range(..end).next_back().filter(|(start, part)| **start + part.0 > offset);
        let fits = last.is_none_or(|(&start, (_, own, known))| {
            start == offset && own == ty && (tag.is_none() || known.is_none() || tag == *known)
        });
        (fits
            && end <= self.bytes
            && alignment <= self.alignment
            && offset.is_multiple_of(alignment))
        .then_some(())?;
        let part = self.parts.entry(offset).or_insert((bytes, ty.clone(), tag));
        part.2 = part.2.or(tag);
        Some(())
    }
}

/// The `alloca`s of a constant size that come before any call. A later one may be freed early.
fn fixed_allocas(program: &Program) -> Vec<(InstId, SlotLayout)> {
    let entry =
        program.block(0).instructions.iter().map(|&id| (id, program.function.instruction(id)));
    let early = entry.take_while(|(_, it)| !matches!(it.op, Op::Call(_)));
    early.filter_map(|(id, it)| Some((id, SlotLayout::of(it, &program.module.layout)?))).collect()
}

type Users<'a> = FxHashMap<InstId, Vec<(InstId, &'a Instruction, usize)>>;

fn users<'a>(program: &Program<'a>) -> Users<'a> {
    let mut users = Users::default();
    for (instruction, user) in program.function.instructions.iter().zip((0..).map(InstId)) {
        for (position, operand) in instruction.operands.iter().enumerate() {
            if let (&ValueRef::Instruction(id), Type::Ptr(_)) = (&operand.value, &operand.ty) {
                users.entry(id).or_default().push((user, instruction, position));
            }
        }
    }
    users
}

/// Whether the slot's parts are only loaded and stored. That is a guess, which each access checks.
fn is_simple(program: &Program, users: &Users, alloca: InstId) -> Option<()> {
    let layout = &program.module.layout;
    let mut slot = SlotLayout::of(program.function.instruction(alloca), layout)?;
    let mut pending = vec![(alloca, 0)];
    while let Some((pointer, offset)) = pending.pop() {
        for &(id, user, position) in users.get(&pointer).into_iter().flatten() {
            match (&user.op, position, program.kinds[id.0 as usize]) {
                (_, 0, Kind::Load) | (_, 1, Kind::Store) => slot.admit(user, offset, layout)?,
                (Op::Cast(CastOp::Bitcast), ..) => pending.push((id, offset)),
                (Op::Gep(element), 0, _) => {
                    let indices = user.operands[1..].iter().map(|index| match &index.value {
                        ValueRef::Constant(Constant::Bits(bits)) if !bits.is_negative() => {
                            i64::try_from(bits.to_u64()?).ok()
                        }
                        _ => None,
                    });
                    let step =
                        layout.constant_offset(element, &indices.collect::<Option<Vec<_>>>()?)?;
                    pending.push((id, offset.checked_add(step as u64)?));
                }
                _ => (shape::is_plain_marker(user) && offset == 0).then_some(())?,
            }
        }
    }
    Some(())
}

/// The `alloca` that a pointer is a cast of.
fn uncast<'a>(program: &Program<'a>, mut pointer: &'a ValueRef) -> Option<InstId> {
    loop {
        let &ValueRef::Instruction(id) = pointer else { return None };
        match program.function.instruction(id) {
            Instruction { op: Op::Alloca { .. }, .. } => return Some(id),
            Instruction { op: Op::Cast(CastOp::Bitcast), operands, .. }
                if program.home(id).is_some() =>
            {
                pointer = &operands[0].value;
            }
            _ => return None,
        }
    }
}

fn starting_markers<'a>(program: &Program<'a>) -> impl Iterator<Item = &'a Instruction> {
    program
        .function
        .instructions
        .iter()
        .filter(|it| it.op == Op::Intrinsic(Intrinsic::LifetimeStart))
}

fn scoped(program: &Program) -> Option<FxHashSet<InstId>> {
    starting_markers(program).map(|it| uncast(program, &it.operands.last()?.value)).collect()
}

impl<'a> Simulation<'a> {
    /// Decides which slots are shared, and gives each its address.
    pub(super) fn allocate(&mut self, sharing: Sharing, start: &mut State) {
        let [source, target] = self.programs;
        let scopes = self.programs.each_ref().map(scoped);
        self.stack =
            Stack { first: target.variables.end, scoped: scopes.clone(), ..Stack::default() };
        let returns_twice = self.programs.iter().any(|it| {
            let mut calls = it.function.instructions.iter();
            calls.any(|call| gate::has_attribute(it.module, call, Attr::ReturnsTwice))
        });
        // After a second return from `setjmp`, a slot holds what a variable has forgotten.
        if returns_twice || scopes.iter().any(Option::is_none) {
            return;
        }
        let is_scoped = |side: Side, id| scopes[side as usize].iter().any(|it| it.contains(&id));
        let [mut olds, news] = self.programs.each_ref().map(|program| {
            let users = users(program);
            let with_use = fixed_allocas(program).into_iter().map(|(id, layout)| {
                (id, layout, sharing == Sharing::All || is_simple(program, &users, id).is_none())
            });
            Vec::from_iter(with_use)
        });
        let escaping =
            |slots: &[(InstId, SlotLayout, bool)]| slots.iter().filter(|it| it.2).count();
        self.stack.could_share_more = escaping(&olds) != escaping(&news)
            && olds.len() >= news.len()
            || olds.len() == news.len() && escaping(&olds) < olds.len();
        for (new, layout, escapes) in news {
            let fits = |&(old, ref own, escapes): &(InstId, SlotLayout, bool)| {
                escapes
                    && own.bytes == layout.bytes
                    && own.alignment <= layout.alignment
                    && is_scoped(Side::Source, old) == is_scoped(Side::Target, new)
            };
            let name =
                |program: &Program<'a>, id| shape::given_name(program.function.instruction(id));
            let candidates = olds.iter().enumerate().filter(|(_, old)| escapes && fits(old));
            let best = candidates.min_by_key(|(_, old)| name(source, old.0) != name(target, new));
            let Some((index, _)) = best else {
                self.add_private((Side::Target, new), layout, is_scoped(Side::Target, new), start);
                continue;
            };
            let node = self.object(&Type::PTR, (layout.bytes, layout.alignment), Traits::empty());
            self.addresses.name(node, Object::Slot);
            for variable in [source.variable(olds.remove(index).0), target.variable(new)] {
                self.stack.fixed.insert(variable);
                start.values.set(variable, Some(node));
            }
        }
        for (old, layout, _) in olds {
            self.add_private((Side::Source, old), layout, is_scoped(Side::Source, old), start);
        }
    }

    /// Whether the target's slot begins alive if the source's does. A marker makes it begin dead even
    /// where it is never reached.
    pub(super) fn begins_as_alive(&self, [old, new]: [InstId; 2]) -> bool {
        match &self.stack.scoped {
            [Some(before), Some(after)] => before.contains(&old) || !after.contains(&new),
            [None, Some(after)] => !after.contains(&new),
            [_, None] => {
                let [before, after] = self.programs.each_ref().map(|program| {
                    Vec::from_iter(
                        starting_markers(program).map(|it| it.operands.last().map(|it| &it.value)),
                    )
                });
                old == new && self.has_same_flow && before == after
            }
        }
    }

    fn add_private(
        &mut self,
        (side, id): (Side, InstId),
        layout: SlotLayout,
        is_scoped: bool,
        start: &mut State,
    ) {
        let node = self.object(&Type::PTR, (layout.bytes, layout.alignment), Traits::PRIVATE);
        let is_alive = self.stack.new_part(side, self.graph.truth(!is_scoped));
        self.stack.private.insert(node, Slot { layout, parts: FxHashMap::default(), is_alive });
        self.stack.fixed.insert(self.program(side).variable(id));
        start.values.set(self.program(side).variable(id), Some(node));
    }

    /// The slot and the offset of a pointer that is made by steps forward, none of which can then
    /// leave the slot before the last.
    fn private_place(&self, mut pointer: Node) -> Option<(Node, u64)> {
        let mut offset: u64 = 0;
        while !self.stack.private.contains_key(&pointer) {
            let operands = self.graph.operands(pointer);
            let (Op::Gep(Type::Int(8)), &[from, step]) = (self.graph.op(pointer)?.0, &operands[..])
            else {
                return None;
            };
            let step = self.graph.bits(step).filter(|it| !it.is_negative())?;
            (pointer, offset) = (from, offset.checked_add(step.to_u64()?)?);
        }
        Some((pointer, offset))
    }

    /// What an instruction is in this state.
    pub(super) fn kind(&self, side: Side, state: &State, id: InstId) -> Kind {
        let program = self.program(side);
        let instruction = program.function.instruction(id);
        let is_private = || match instruction.operands.last().map(|it| &it.value) {
            Some(&ValueRef::Instruction(pointer)) => (state.values.get(program.variable(pointer)))
                .is_some_and(|it| self.graph.traits(it).contains(Traits::PRIVATE)),
            _ => false,
        };
        match (program.kinds[id.0 as usize], &instruction.op) {
            (_, Op::Alloca { .. }) if self.stack.fixed.contains(&program.variable(id)) => {
                Kind::Nothing
            }
            (Kind::Load | Kind::Store, _) if is_private() => Kind::Private,
            (_, op @ Op::Intrinsic(_)) if op.effect() == Effect::Lifetime && is_private() => {
                Kind::Private
            }
            (kind, _) => kind,
        }
    }

    /// Runs an instruction of [`Kind::Private`].
    pub(super) fn use_private_slot(
        &mut self,
        side: Side,
        state: &mut State,
        instruction: &'a Instruction,
    ) -> Attempt<Option<Computed>> {
        const MISUSED: Stuck = Stuck("an `alloca` is not used part by part");
        let is_marker = matches!(instruction.op, Op::Intrinsic(_));
        let operands = self.operands(side, &state.values, instruction)?;
        let pointer = operands[operands.len() - 1];
        let (base, offset) = self.private_place(pointer).ok_or(MISUSED)?;
        let (yes, layout) = (self.graph.truth(true), self.layout());
        let slot = self.stack.private.get_mut(&base).ok_or(MISUSED)?;
        let is_alive = slot.is_alive;
        if is_marker {
            slot.parts.values().for_each(|&part| state.values.set(part, None));
            // What the source does with a dead slot is undefined or poison, so any behaviour will do.
            let starts =
                self.graph.truth(instruction.op == Op::Intrinsic(Intrinsic::LifetimeStart));
            state.values.set(is_alive, (side == Side::Target).then_some(starts));
            return (offset == 0 && shape::is_plain_marker(instruction))
                .then_some(None)
                .ok_or(MISUSED);
        }
        slot.layout.admit(instruction, offset, layout).ok_or(MISUSED)?;
        let known = slot.parts.get(&offset).copied();
        let part = known.unwrap_or_else(|| {
            let undef = self.graph.constant(access::accessed_type(instruction), Constant::Undef);
            let part = self.stack.new_part(side, undef);
            self.stack.private.entry(base).and_modify(|slot| _ = slot.parts.insert(offset, part));
            part
        });
        if side == Side::Target && self.stack.read(&state.values, is_alive) != yes {
            return Err(Stuck("the target may use a dead `alloca`"));
        }
        if let Op::Store(_) = instruction.op {
            state.values.set(part, Some(operands[0]));
            return Ok(None);
        }
        let value = self.stack.read(&state.values, part);
        // The source's promises can be ignored, and would hide which slot a pointer points to.
        let is_hidden = side == Side::Source && self.graph.traits(value).contains(Traits::PRIVATE);
        Ok(Some(self.constrained(
            value,
            Attributes::default(),
            (!is_hidden).then_some(instruction),
        )))
    }
}
