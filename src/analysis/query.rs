//! Finds the facts of a value by walking up its operands, for a bounded distance.
//!
//! Attributes and metadata count only on parameters and on instructions that are not pure. Those
//! of a pure instruction are beyond any rule's template, so no rule may rely on them.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::graph::{Graph, Kind, ValueId};
use super::integer::IntFacts;
use super::scope::Scopes;
use super::transfer::{Facts, transfer};
use crate::ir::{
    Attr, AttributeArgument, Attributes, BlockId, Callee, CastOp, Constant, Flags, Instruction,
    Metadata, Op, Type, float_classes,
};

const MAX_DEPTH: u32 = 6;
/// How many instructions one query may look at.
const MAX_STEPS: u32 = 48;
/// How many lanes of a constant, or entries of a phi, it looks at.
pub(super) const MAX_BREADTH: usize = 64;

/// The facts that hold at the current instruction of a sweep.
#[derive(Clone, Copy)]
pub struct Analysis<'a> {
    pub graph: &'a Graph<'a>,
    pub scopes: &'a Scopes,
    pub block: BlockId,
}

/// The facts found for the rules at one instruction. It must not outlive a change to the graph.
#[derive(Default)]
pub struct FactMemo(RefCell<SmallVec<[(ValueId, Facts); 4]>>);

impl FactMemo {
    pub fn facts(&self, analysis: &Analysis, id: ValueId) -> Facts {
        let mut known = self.0.borrow_mut();
        let position = known.iter().position(|(value, _)| *value == id).unwrap_or_else(|| {
            known.push((id, analysis.facts(id)));
            known.len() - 1
        });
        known[position].1.clone()
    }
}

#[derive(Clone, Copy)]
struct Walk {
    depth: u32,
    /// Beyond a phi a value may be that of an earlier iteration, of which scopes say nothing.
    scoped: bool,
}

impl Analysis<'_> {
    pub fn facts(&self, id: ValueId) -> Facts {
        self.walk(id, Walk { depth: 0, scoped: true }, &mut { MAX_STEPS })
    }

    fn walk(&self, id: ValueId, walk: Walk, steps: &mut u32) -> Facts {
        let value = &self.graph[id];
        let own = match &value.kind {
            Kind::Constant(constant) => return self.constant(id, constant),
            Kind::Parameter(position) => {
                let attributes = self.graph.function.attributes.parameters.get(*position as usize);
                self.stated(&value.ty, attributes.into_iter())
            }
            Kind::Instruction(op) if value.pure || *op == Op::Phi => {
                if walk.depth < MAX_DEPTH && *steps > 0 {
                    *steps -= 1;
                    self.computed(id, op, Walk { depth: walk.depth + 1, ..walk }, steps)
                } else {
                    Facts::unknown(&value.ty)
                }
            }
            Kind::Instruction(_) => {
                self.graph.original(id).map_or(Facts::unknown(&value.ty), |own| self.annotated(own))
            }
        };
        match self.scopes.get(self.graph, id, self.block) {
            Some(scoped) if walk.scoped => own.meet(scoped),
            _ => own,
        }
    }

    fn computed(&self, id: ValueId, op: &Op, walk: Walk, steps: &mut u32) -> Facts {
        let (graph, value) = (self.graph, &self.graph[id]);
        if *op == Op::Phi {
            let unknown = Facts::unknown(&value.ty);
            let is_value = |&entry: &ValueId| graph[entry].constant() != Some(&Constant::Poison);
            let entries = self.live_entries(id).filter(is_value).take(MAX_BREADTH + 1);
            let mut all: Option<Facts> = None;
            for (count, entry) in entries.enumerate() {
                if count == MAX_BREADTH || all.as_ref() == Some(&unknown) {
                    return unknown;
                }
                let facts = self.walk(entry, Walk { scoped: false, ..walk }, steps);
                all = all.into_iter().chain([facts]).reduce(Facts::join);
            }
            return all.filter(|_| value.flags.is_empty()).unwrap_or(unknown);
        }
        if let Some(lane) = graph.splat_lane(id) {
            return self.walk(lane, walk, steps);
        }
        let mut operand = |position: usize| self.walk(value.operands[position], walk, steps);
        self.operation(id, value.flags, &mut operand)
    }

    /// The facts of a pure instruction as if it had only `flags`, given those of its operands.
    pub fn operation(
        &self,
        id: ValueId,
        flags: Flags,
        operand: &mut dyn FnMut(usize) -> Facts,
    ) -> Facts {
        let (value, layout) = (&self.graph[id], &self.graph.module.layout);
        let unknown = Facts::unknown(&value.ty);
        let Some(op) = value.op() else { return unknown };
        let address_width = layout.index_width(Default::default());
        match (op, unknown.int()) {
            (Op::Freeze, _) if self.is_never_poison(value.operands[0]) => operand(0),
            (Op::Gep(_), _) if self.null_is_invalid(&value.ty) => {
                let keeps = flags.intersects(Flags::INBOUNDS | Flags::NUW);
                if keeps && operand(0) == Facts::NonNull { Facts::NonNull } else { unknown }
            }
            (Op::Cast(CastOp::IntToPtr), _) if value.ty == Type::PTR => match operand(0).int() {
                Some(a) if a.is_nonzero() && a.width <= address_width => Facts::NonNull,
                _ => unknown,
            },
            (Op::Cast(CastOp::PtrToInt), Some(any))
                if any.width >= address_width && operand(0) == Facts::NonNull =>
            {
                Facts::Int(any.within(false, (1, i128::MAX)).tightened())
            }
            _ => transfer(op, flags, &value.ty, operand),
        }
    }

    /// The entries of a phi that can be taken, but for the phi itself.
    pub fn live_entries(&self, phi: ValueId) -> impl Iterator<Item = ValueId> {
        let entries = self.graph[phi].operands.iter().zip(self.graph.entry_blocks(phi));
        entries
            .filter(move |&(&entry, &block)| {
                entry != phi && self.graph.dominators.is_reachable(block)
            })
            .map(|(&entry, _)| entry)
    }

    fn constant(&self, id: ValueId, constant: &Constant) -> Facts {
        let (graph, value) = (self.graph, &self.graph[id]);
        match constant {
            Constant::Splat(_) | Constant::Aggregate(_) if value.operands.len() <= MAX_BREADTH => {
                let lanes =
                    value.operands.iter().filter_map(|&lane| match graph[lane].constant()? {
                        Constant::Poison => None,
                        constant => Some(self.constant(lane, constant)),
                    });
                lanes.reduce(Facts::join).unwrap_or(Facts::unknown(&value.ty))
            }
            Constant::Global(name) if self.null_is_invalid(&value.ty) => {
                let doubtful = [Attr::ExternWeak, Attr::AbsoluteSymbol, Attr::Alias, Attr::IFunc];
                let non_null =
                    match (graph.module.globals.get(name), graph.module.functions.get(name)) {
                        (Some(global), _) => !global.properties.has_any(&doubtful),
                        (_, Some(function)) => !function.attributes.function.has(Attr::ExternWeak),
                        _ => false,
                    };
                if non_null { Facts::NonNull } else { Facts::Unknown }
            }
            _ => Facts::of(&value.ty, constant),
        }
    }

    /// Whether this is a scalar pointer, and no object can be at null.
    fn null_is_invalid(&self, ty: &Type) -> bool {
        *ty == Type::PTR && !self.graph.function.attributes.function.has(Attr::NullPointerIsValid)
    }

    /// The attributes of a call's result, at the call and at the callee.
    pub(super) fn result_attributes<'a>(
        &'a self,
        call: &'a Instruction,
    ) -> impl Iterator<Item = &'a Attributes> {
        let callee = match &call.op {
            Op::Call(Callee::Named(name)) => self.graph.module.functions.get(name),
            _ => None,
        };
        let declared =
            callee.filter(|callee| callee.result == call.ty).map(|f| &f.attributes.result);
        call.call.iter().map(|site| &site.attributes.result).chain(declared)
    }

    fn annotated(&self, instruction: &Instruction) -> Facts {
        let mut facts = self.stated(&instruction.ty, self.result_attributes(instruction));
        if matches!(instruction.op, Op::Alloca { .. }) && self.null_is_invalid(&instruction.ty) {
            return Facts::NonNull;
        }
        for attachment in &instruction.metadata {
            match (attachment.kind, facts.int()) {
                (Metadata::NonNull, _) if instruction.ty == Type::PTR => return Facts::NonNull,
                (Metadata::Range, Some(own)) => {
                    let ranges = attachment.constants.chunks(2).map(|pair| match pair {
                        [(_, Constant::Bits(low)), (_, Constant::Bits(high))]
                            if low.width() == own.width && high.width() == own.width =>
                        {
                            IntFacts::in_range(low, high)
                        }
                        _ => None,
                    });
                    let any = ranges.reduce(|a, b| Some(a?.join(&b?))).flatten();
                    facts = Facts::Int(any.map_or(own, |any| own.meet(&any)));
                }
                _ => {}
            }
        }
        facts
    }

    fn stated<'a>(&self, ty: &Type, sets: impl Iterator<Item = &'a Attributes>) -> Facts {
        let mut facts = Facts::unknown(ty);
        for attribute in sets.flat_map(|set| &set.0) {
            facts = match (attribute.kind, &attribute.argument, facts.int()) {
                (Attr::NonNull, AttributeArgument::None, _) if *ty == Type::PTR => Facts::NonNull,
                (Attr::Dereferenceable, AttributeArgument::Integers(bytes), _)
                    if bytes.first() > Some(&0) && self.null_is_invalid(ty) =>
                {
                    Facts::NonNull
                }
                (_, AttributeArgument::Range(low, high), Some(own)) if low.width() == own.width => {
                    Facts::Int(IntFacts::in_range(low, high).map_or(own, |range| own.meet(&range)))
                }
                (Attr::NoFpClass, AttributeArgument::Text(text), _) => {
                    match (facts, float_classes(text)) {
                        (Facts::Float(classes), Some(mask)) => Facts::Float(classes.without(mask)),
                        (facts, _) => facts,
                    }
                }
                _ => facts,
            };
        }
        facts
    }
}
