//! What must be known of both functions before either runs.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Definition, Flow};
use crate::ir::{
    Attr, AttributeArgument, Callee, CastOp, Constant, DataLayout, Function, Global, InstId,
    Instruction, IntPredicate, Intrinsic, Op, Span, Type, ValueRef,
};
use crate::semantics::call::{Conduct, Handling, is_library_function};
use crate::semantics::memory::{Allocation, Grain, Storage, fixed_contents, is_replaceable};
use crate::semantics::pointer::TAG_BITS;
use crate::semantics::{Encoded, Machine, Side};

const MAX_CELL_BYTES: u64 = 8;
const SIDES: [Side; 2] = [Side::Source, Side::Target];

#[derive(Debug)]
pub struct Survey {
    /// The tag of each parameter; zero if no attribute asks what is based on it.
    pub(super) tags: Vec<u32>,
    pub(super) allocations: [FxHashMap<InstId, Allocation>; 2],
}

impl Grain {
    fn divide(&mut self, bytes: u64) {
        self.cell_bytes = self.cell_bytes.min(1 << bytes.trailing_zeros().min(63));
    }

    fn admit(&mut self, layout: &DataLayout, ty: &Type) {
        self.divide(layout.store_size(ty).unwrap_or(1));
        match ty {
            Type::Array(_, element) => self.admit(layout, element),
            Type::Struct { fields, .. } => {
                fields.iter().for_each(|field| self.admit(layout, field));
                layout
                    .field_offsets(ty)
                    .into_iter()
                    .flatten()
                    .for_each(|offset| self.divide(offset));
            }
            _ => {
                let width = layout.bit_size(ty.scalar()).unwrap_or(1);
                self.divide(if width.is_multiple_of(8) { width / 8 } else { 1 });
                self.poison_per_bit |= ty.lanes().is_some() && !width.is_multiple_of(8);
                self.moves_pointers |= matches!(ty.scalar(), Type::Ptr(_));
            }
        }
    }

    fn admit_instruction(&mut self, layout: &DataLayout, instruction: &Instruction) {
        use Intrinsic::*;
        let Instruction { op, operands, call, .. } = instruction;
        let number = |index: usize| match operands.get(index).map(|operand| &operand.value) {
            Some(ValueRef::Constant(Constant::Bits(bits))) => bits.to_u64(),
            _ => None,
        };
        let alignment = |index: usize| {
            let list = call.as_ref().and_then(|call| call.attributes.parameters.get(index));
            match list.and_then(|list| list.get(Attr::Align)) {
                Some(AttributeArgument::Integers(numbers)) => numbers.first().copied(),
                _ => None,
            }
        };
        match op {
            Op::Load(access) | Op::Store(access) => {
                let ty = if let Op::Load(_) = op { &instruction.ty } else { &operands[0].ty };
                self.admit(layout, ty);
                self.divide(access.align.or(layout.abi_alignment(ty)).unwrap_or(1));
            }
            Op::Intrinsic(intrinsic @ (Memcpy | Memmove | Memset)) => {
                let copies = *intrinsic != Memset;
                self.moves_pointers |= copies;
                let sizes = [number(2), alignment(0), alignment(usize::from(copies))];
                sizes.into_iter().for_each(|size| self.divide(size.unwrap_or(1)));
            }
            Op::Intrinsic(
                intrinsic @ (MaskedLoad | MaskedGather | MaskedStore | MaskedScatter),
            ) => {
                let pointer = usize::from(matches!(intrinsic, MaskedStore | MaskedScatter));
                self.admit(layout, if pointer == 1 { &operands[0].ty } else { &instruction.ty });
                let stated =
                    number(pointer + 1).filter(|&stated| operands.len() == 4 && stated > 0);
                self.divide(alignment(pointer).or(stated).unwrap_or(1));
            }
            Op::Call(Callee::Named(name)) if is_library_function(name) => {
                self.divide(1);
                self.moves_pointers |= name.starts_with("mem");
            }
            // It may turn out to call the library.
            Op::Call(Callee::Indirect) => self.divide(1),
            _ => {}
        }
    }
}

fn collect_globals(constant: &Constant, found: &mut impl FnMut(&Arc<str>)) {
    match constant {
        Constant::Global(name) => found(name),
        Constant::Aggregate(members) => members.iter().for_each(|it| collect_globals(it, found)),
        Constant::Splat(element) => collect_globals(element, found),
        Constant::Expression(expression) => {
            expression.operands.iter().for_each(|(_, operand)| collect_globals(operand, found));
        }
        _ => {}
    }
}

/// Whether two constants of one type are the same, although one may be written in short.
fn are_same(a: &Constant, b: &Constant) -> bool {
    use Constant::*;
    match (a, b) {
        _ if a == b => true,
        (Aggregate(a), Aggregate(b)) => a.iter().zip(b.iter()).all(|(a, b)| are_same(a, b)),
        (Aggregate(members), short) | (short, Aggregate(members)) => match short {
            Splat(element) => members.iter().all(|member| are_same(member, element)),
            Zero | Undef | Poison => members.iter().all(|member| are_same(member, short)),
            _ => false,
        },
        (Splat(element), short @ (Zero | Undef | Poison))
        | (short @ (Zero | Undef | Poison), Splat(element)) => are_same(element, short),
        (Bits(bits), Zero) | (Zero, Bits(bits)) => bits.is_zero(),
        _ => false,
    }
}

impl Definition<'_> {
    /// The globals and functions whose addresses the function uses, also through constants, each
    /// with an instruction that leads to it.
    pub fn globals(&self) -> IndexMap<Arc<str>, Span> {
        let mut found = IndexMap::new();
        for instruction in &self.function.instructions {
            for operand in &instruction.operands {
                if let ValueRef::Constant(constant) = &operand.value {
                    collect_globals(constant, &mut |name| {
                        _ = found.entry(name.clone()).or_insert(instruction.span)
                    });
                }
            }
        }
        let mut next = 0;
        while let Some((name, &span)) = found.get_index(next) {
            if let Some(contents) = self.module.globals.get(name).and_then(fixed_contents) {
                collect_globals(contents, &mut |name| {
                    _ = found.entry(name.clone()).or_insert(span)
                });
            }
            next += 1;
        }
        found
    }

    /// Whether a name means the same in both modules, as far as it is in both. The target's global
    /// may be more aligned.
    pub fn agrees_on(&self, target: &Definition, name: &str) -> bool {
        let essence = |global: &'_ Global| {
            let has = |word: &str| global.properties.0.iter().any(|it| it.name.contains(word));
            let linkage =
                ["absolute_symbol", "alias", "extern_weak", "ifunc", "thread_local"].map(has);
            (
                global.ty.clone(),
                global.constant,
                global.address_space,
                linkage,
                is_replaceable(global),
            )
        };
        let alignment =
            |global: &Global| global.align.or(self.module.layout.abi_alignment(&global.ty));
        match (self.module.globals.get(name), target.module.globals.get(name)) {
            (Some(old), Some(new)) => {
                std::ptr::eq(old, new)
                    || essence(old) == essence(new)
                        && match (fixed_contents(old), fixed_contents(new)) {
                            (Some(old), Some(new)) => are_same(old, new),
                            (old, new) => old == new,
                        }
                        && (alignment(old) == alignment(new)
                            || new.initializer.is_some() && alignment(old) < alignment(new))
            }
            (Some(_), None) => !target.module.functions.contains_key(name),
            (None, Some(_)) => !self.module.functions.contains_key(name),
            (None, None) => true,
        }
    }
}

/// Allocations whose addresses escape correspond in the order in which they first do.
fn allocations(function: &Function, flow: &Flow) -> FxHashMap<InstId, Allocation> {
    use Intrinsic::*;
    let mut found: FxHashMap<InstId, Allocation> = FxHashMap::default();
    let mut roots: FxHashMap<InstId, InstId> = FxHashMap::default();
    let mut escaped = 0;
    let ids = flow.order.iter().flat_map(|&block| &function.block(block).instructions);
    // A phi may come before the `alloca` that it mentions.
    let (phis, others): (Vec<InstId>, Vec<InstId>) =
        ids.partition(|&&id| function.instruction(id).op == Op::Phi);
    for id in others.into_iter().chain(phis) {
        let instruction = function.instruction(id);
        if let Op::Alloca { .. } = instruction.op {
            found.insert(
                id,
                Allocation { key: 0, storage: Storage::Stack, escapes: false, is_ordered: false },
            );
            roots.insert(id, id);
        }
        for (index, operand) in instruction.operands.iter().enumerate() {
            let ValueRef::Instruction(used) = operand.value else { continue };
            let Some(&root) = roots.get(&used) else { continue };
            let Some(allocation) = found.get_mut(&root) else { continue };
            match (&instruction.op, index) {
                (Op::Gep(_) | Op::Cast(CastOp::Bitcast), 0) => _ = roots.insert(id, root),
                (Op::Intrinsic(LifetimeStart), _) => allocation.storage = Storage::Scoped,
                (Op::ICmp(predicate), _) => {
                    allocation.is_ordered |=
                        !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
                }
                (Op::Intrinsic(Memcpy | Memmove), 1) => allocation.escapes = true,
                (Op::Intrinsic(LifetimeEnd | Memcpy | Memmove | Memset) | Op::Load(_), _)
                | (Op::Store(_), 1) => {}
                _ if allocation.key == 0 => {
                    escaped += 1;
                    (allocation.key, allocation.escapes) = (escaped, true);
                }
                _ => {}
            }
        }
    }
    found
}

impl Machine {
    /// Fixes the grain of memory, and declares what the functions mention.
    pub fn survey(&mut self, pair: [Definition; 2], flows: &[Flow; 2]) -> Encoded<Survey> {
        let mut grain =
            Grain { cell_bytes: MAX_CELL_BYTES, poison_per_bit: false, moves_pointers: false };
        let mut globals: IndexMap<Arc<str>, (Side, Span)> = IndexMap::new();
        let mut callees = Vec::new();
        self.calls.is_in_function = true;
        for (definition, side) in pair.iter().zip(SIDES) {
            for instruction in &definition.function.instructions {
                grain.admit_instruction(&self.layout, instruction);
                match &instruction.op {
                    Op::Call(Callee::Indirect) => self.calls.by_address = true,
                    Op::Call(Callee::Named(name)) => {
                        callees.push((name.clone(), (side, instruction.span)))
                    }
                    _ => {}
                }
            }
            for (name, span) in definition.globals() {
                globals.entry(name).or_insert((side, span));
            }
        }
        for name in callees.iter().map(|(name, _)| name).chain(globals.keys()) {
            for (definition, side) in pair.iter().zip(SIDES) {
                if let Some(function) = definition.module.functions.get(name) {
                    self.calls.declare(side, function);
                }
            }
        }
        for (name, place) in callees.into_iter().filter(|_| self.calls.by_address) {
            globals.entry(name).or_insert(place);
        }
        self.declare_globals(pair, &globals, grain)?;
        (self.side, self.span) = (Side::Source, pair[0].function.span);
        let allocations = [0, 1].map(|side| allocations(pair[side].function, &flows[side]));
        Ok(Survey { tags: self.tags(pair)?, allocations })
    }

    fn declare_globals(
        &mut self,
        pair: [Definition; 2],
        names: &IndexMap<Arc<str>, (Side, Span)>,
        mut grain: Grain,
    ) -> Encoded<()> {
        let global = |name: &str| pair.iter().rev().find_map(|it| it.module.globals.get(name));
        for (name, &place) in names {
            (self.side, self.span) = place;
            if !pair[0].agrees_on(&pair[1], name) {
                return Err(self.unsupported(format!("a change to the definition of `@{name}`")));
            }
            let Some(global) = global(name) else {
                let declarations = pair.iter().filter_map(|it| it.module.functions.get(name));
                let has = |word| declarations.clone().any(|it| it.attributes.function.has(word));
                if has(Attr::ExternWeak) {
                    return Err(self.unsupported(format!("`@{name}`, which is `extern_weak`,")));
                }
                self.declare_code(name, has(Attr::UnnamedAddr))?;
                continue;
            };
            self.declare_global(name, global)?;
            if fixed_contents(global).is_some_and(|contents| *contents != Constant::Zero) {
                let moves_pointers = grain.moves_pointers;
                grain.admit(&self.layout, &global.ty);
                grain.divide(global.align.or(self.layout.abi_alignment(&global.ty)).unwrap_or(1));
                grain.moves_pointers = moves_pointers;
            }
        }
        self.memory.grain = grain;
        (self.side, self.span) = (Side::Source, pair[0].function.span);
        for name in names.keys() {
            if let Some(global) = global(name) {
                self.initialize_global(name, global);
            }
        }
        Ok(())
    }

    /// Parameters with rules of their own get a tag each, and the others share one if it matters
    /// what is based on an argument.
    fn tags(&self, pair: [Definition; 2]) -> Encoded<Vec<u32>> {
        let mut arguments_matter = false;
        for definition in pair {
            let conduct = self.conduct_of(&definition.function.attributes.function)?;
            let differs = |kind| {
                (conduct & kind).intersects(Conduct::ARGUMENTS)
                    != (conduct & kind).intersects(Conduct::OTHER)
            };
            arguments_matter |= differs(Conduct::READ) || differs(Conduct::WRITE);
        }
        let (mut tags, mut last) = (Vec::new(), 1);
        for index in 0..pair[0].function.parameters.len() {
            let mut has_rules = false;
            for definition in pair {
                let rules = self.parameter_rules(definition.function, index)?;
                has_rules |=
                    rules.handling != Handling::all() || rules.noalias || rules.dead_on_unwind;
            }
            last += u32::from(has_rules);
            tags.push(if has_rules { last } else { arguments_matter.into() });
        }
        if last >= 1 << TAG_BITS {
            return Err(self.unsupported("a function with so many restricted pointer parameters"));
        }
        Ok(tags)
    }
}
