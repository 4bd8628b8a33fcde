//! One step of a lock-step proof as a query over a few pure instructions. Whatever they use that
//! both sides share is an unknown value, which may be poison or partly undef.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fact, LockStep, is_pure, shape};
use crate::ir::{
    Attribute, AttributeArgument, Attributes, BlockId, Constant, InstId, Op, Operand, Type,
    ValueRef,
};
use crate::semantics::{Encoded, InputModel, LaneModel, Machine, Side, UndefModel, Value};
use crate::solve::WidthAnswer;
use crate::term::{Term, Terms};
use crate::verify::{Obligations, Refinement};

/// How far a query looks into what both sides share: at first not at all.
const DEPTHS: [usize; 3] = [0, 2, 6];
/// The most instructions in one query.
const MAX_INSTRUCTIONS: usize = 96;
/// How many of the latest branch conditions and assumptions a query may use.
const MAX_FACTS: usize = 8;
/// How many values a fact and a goal are searched for one that they share.
const MAX_NEARBY: usize = 12;
/// The part of the remaining budget for one query.
const QUERY_SHARE: f64 = 0.3;

/// Operands are the source's and the target's.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a, 'b> {
    Refines(&'a Operand, &'a Operand),
    /// Where the source's is neither undef nor poison.
    RefinesIfDefined(&'a Operand, &'a Operand),
    /// The same, for the opposite of a condition.
    Negates(&'a Operand, &'a Operand),
    /// The target's argument refines the source's, where each has these attributes.
    Keeps(&'a Operand, &'a Operand, [&'a Attributes; 2]),
    /// The target's instruction has no undefined behaviour, unless one of the source's has.
    IsDefined(&'b [InstId], InstId),
}

/// A value of the target, or an instruction of the source that has no image.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Source(InstId),
    Target(ValueRef),
}

impl Node {
    fn instruction(&self) -> Option<(Side, InstId)> {
        match *self {
            Node::Source(id) => Some((Side::Source, id)),
            Node::Target(ValueRef::Instruction(id)) => Some((Side::Target, id)),
            Node::Target(_) => None,
        }
    }
}

/// What one query may use.
struct Scene<'s> {
    /// Where the source's choices may be made, if anywhere.
    block: Option<BlockId>,
    depth: usize,
    facts: &'s [(ValueRef, bool)],
}

struct Encoder<'p, 'a> {
    proof: &'p LockStep<'a>,
    machine: Machine,
    /// The instructions that are executed; the others are unknown.
    expanded: FxHashSet<Node>,
    values: FxHashMap<Node, Value>,
}

fn mentions_global(constant: &Constant) -> bool {
    match constant {
        Constant::Global(_) | Constant::Expression(_) | Constant::Other(_) => true,
        Constant::Aggregate(members) => members.iter().any(mentions_global),
        Constant::Splat(element) => mentions_global(element),
        _ => false,
    }
}

impl<'a> LockStep<'a> {
    /// Proves a goal at an anchor in this block, with what is known there if need be.
    pub(super) fn holds(&mut self, block: BlockId, goal: Goal<'a, '_>) -> bool {
        if let Goal::Refines(old, new) | Goal::RefinesIfDefined(old, new) = goal
            && self.refines(old, new, 0)
        {
            return true;
        }
        let facts = self.facts_about(goal, |fact| self.dominators.dominates(fact.block, block));
        (!facts.is_empty() || !matches!(goal, Goal::Refines(..)))
            && self.solve(Some(block), goal, &facts)
    }

    /// The latest facts that pass the test and mention what the goal does.
    pub(super) fn facts_about(
        &self,
        goal: Goal<'a, '_>,
        test: impl Fn(&Fact) -> bool,
    ) -> Vec<(ValueRef, bool)> {
        let mentioned = self.nearby(self.roots(goal));
        let known = self.facts.iter().rev().filter(|fact| test(fact));
        let relevant = known.filter(|fact| {
            !self.nearby(vec![(Side::Source, &fact.condition)]).is_disjoint(&mentioned)
        });
        relevant.take(MAX_FACTS).map(|fact| (fact.condition.clone(), fact.truth)).collect()
    }

    /// The values that these are computed from, a few instructions back.
    fn nearby(&self, roots: Vec<(Side, &ValueRef)>) -> FxHashSet<Node> {
        let mut pending: VecDeque<Node> =
            roots.into_iter().map(|(side, it)| self.node(side, it)).collect();
        let mut found = FxHashSet::default();
        while let Some(node) = pending.pop_front().filter(|_| found.len() < MAX_NEARBY) {
            let definition =
                node.instruction().filter(|&(side, id)| is_pure(self.instruction(side, id)));
            if !matches!(node, Node::Target(ValueRef::Constant(_)))
                && found.insert(node)
                && let Some((side, id)) = definition
            {
                pending.extend(
                    self.instruction(side, id).operands.iter().map(|it| self.node(side, &it.value)),
                );
            }
        }
        found
    }

    /// Proves a goal with ever larger queries. The first does without the facts.
    pub(super) fn solve(
        &mut self,
        block: Option<BlockId>,
        goal: Goal<'a, '_>,
        facts: &[(ValueRef, bool)],
    ) -> bool {
        let mut tried = (usize::MAX, 0);
        DEPTHS.iter().any(|&depth| {
            let scene = Scene { block, depth, facts: if depth == 0 { &[] } else { facts } };
            let expanded = self.expansion(&scene, goal);
            let size = (expanded.len(), scene.facts.len());
            std::mem::replace(&mut tried, size) != size
                && self.budget.check().is_ok()
                && self.ask(&scene, goal, expanded)
        })
    }

    fn roots(&self, goal: Goal<'a, '_>) -> Vec<(Side, &'a ValueRef)> {
        let operands =
            |side, id| self.instruction(side, id).operands.iter().map(move |it| (side, &it.value));
        match goal {
            Goal::Refines(old, new)
            | Goal::RefinesIfDefined(old, new)
            | Goal::Negates(old, new)
            | Goal::Keeps(old, new, _) => {
                vec![(Side::Source, &old.value), (Side::Target, &new.value)]
            }
            Goal::IsDefined(sources, target) => {
                let sources = sources.iter().flat_map(|&id| operands(Side::Source, id));
                operands(Side::Target, target).chain(sources).collect()
            }
        }
    }

    fn node(&self, side: Side, value: &ValueRef) -> Node {
        match (side, value) {
            (Side::Target, _) => Node::Target(self.numbering.original(value)),
            (_, &ValueRef::Instruction(id)) => match shape::copied(self.instruction(side, id)) {
                Some(operand) => self.node(side, self.uncopied(&operand.value)),
                None => self.images.get(&id).cloned().map_or(Node::Source(id), Node::Target),
            },
            _ => Node::Target(value.clone()),
        }
    }

    /// The instructions to execute: those that differ, and shared ones up to the scene's depth.
    fn expansion(&self, scene: &Scene, goal: Goal<'a, '_>) -> FxHashSet<Node> {
        let operands =
            |side, id| self.instruction(side, id).operands.iter().map(move |it| (side, &it.value));
        let mut roots = self.roots(goal);
        roots.extend(scene.facts.iter().map(|(condition, _)| (Side::Source, condition)));
        let mut pending: VecDeque<_> =
            roots.into_iter().map(|(side, it)| (self.node(side, it), 0)).collect();
        let mut expanded = FxHashSet::default();
        while let Some((node, depth)) = pending.pop_front() {
            let Some((side, id)) = node.instruction() else { continue };
            let instruction = self.instruction(side, id);
            let depth = depth + usize::from(side == Side::Target && self.shared.contains(&id));
            let may_choose =
                |block| !self.spent.contains(&id) && self.run_together(self.homes[0][&id], block);
            if is_pure(instruction)
                && depth <= scene.depth
                && expanded.len() < MAX_INSTRUCTIONS
                && (side == Side::Target
                    || !shape::chooses(instruction)
                    || scene.block.is_some_and(may_choose))
                && expanded.insert(node)
            {
                pending.extend(operands(side, id).map(|(side, it)| (self.node(side, it), depth)));
            }
        }
        expanded
    }

    fn ask(&mut self, scene: &Scene, goal: Goal<'a, '_>, expanded: FxHashSet<Node>) -> bool {
        let undef =
            if self.pair.may_hold_undef() { UndefModel::Partial } else { UndefModel::Never };
        let (layout, inputs) =
            (self.pair.sides[0].module.layout.clone(), InputModel { undef, poison: true });
        let machine = Machine::new(Terms::default(), layout, inputs, LaneModel::Symbolic);
        let mut encoder = Encoder { proof: self, machine, expanded, values: FxHashMap::default() };
        let Ok(obligations) = encoder.encode(scene, goal) else { return false };
        let Encoder { mut machine, expanded, .. } = encoder;
        if machine.unearned_permission().is_some() {
            return false;
        }
        let mut refinement = Refinement::new(machine, obligations, None);
        let WidthAnswer::Unsat(_, method) =
            refinement.ask(refinement.violated, &self.budget.share(QUERY_SHARE))
        else {
            return false;
        };
        self.method = self.method.max(method);
        let chosen = expanded.into_iter().filter_map(|node| match node {
            Node::Source(id) if shape::chooses(self.instruction(Side::Source, id)) => Some(id),
            _ => None,
        });
        self.spent.extend(chosen.collect::<Vec<_>>());
        true
    }
}

impl Encoder<'_, '_> {
    fn encode(&mut self, scene: &Scene, goal: Goal) -> Encoded<Obligations> {
        for side in [Side::Target, Side::Source] {
            self.machine.side = side;
            self.machine.adopt_modes(self.proof.pair.sides[side as usize].function)?;
        }
        for (condition, truth) in scene.facts {
            let condition = self.value(Side::Source, &Type::BOOL, condition)?;
            let condition = self.machine.read(&condition)?;
            let bit = self.machine.defined_bits(&condition, "a condition is undef or poison");
            let fails = self.machine.terms.eq_int(bit, (!truth).into());
            self.machine.undefined_if(fails, "a condition does not hold");
        }
        let mut obligations = Obligations::default();
        match goal {
            Goal::Refines(old, new)
            | Goal::RefinesIfDefined(old, new)
            | Goal::Negates(old, new) => {
                let mut source = self.value(Side::Source, &old.ty, &old.value)?;
                let target = self.value(Side::Target, &new.ty, &new.value)?;
                if !matches!(goal, Goal::Refines(..)) {
                    let read = self.machine.read(&source)?;
                    source = self.machine.require_defined(&read, "the operand is undef or poison");
                }
                if let Goal::Negates(..) = goal {
                    source.scalars[0].bits = self.machine.terms.not(source.scalars[0].bits);
                }
                obligations.compare(&mut self.machine, Term::TRUE, (&source, &target), None)?;
            }
            Goal::Keeps(old, new, [given, wanted]) => {
                let source = self.value(Side::Source, &old.ty, &old.value)?;
                let target = self.value(Side::Target, &new.ty, &new.value)?;
                let source = self.machine.pass(&source, given)?;
                let target = self.machine.as_side(Side::Target, |it| it.pass(&target, wanted))?;
                obligations.compare(&mut self.machine, Term::TRUE, (&source, &target), None)?;
            }
            Goal::IsDefined(sources, target) => {
                // Its own choices could not make an instruction undefined.
                for &source in sources {
                    self.execute(Side::Source, source, true)?;
                }
                self.execute(Side::Target, target, true)?;
            }
        }
        self.machine.side = Side::Target;
        self.proof.pair.limit_vscale(&mut self.machine, false);
        Ok(obligations)
    }

    fn value(&mut self, side: Side, ty: &Type, value: &ValueRef) -> Encoded<Value> {
        if let ValueRef::Constant(constant) = value
            && !mentions_global(constant)
        {
            return self.machine.as_side(side, |machine| machine.constant(ty, constant));
        }
        let node = self.proof.node(side, value);
        if let Some(known) = self.values.get(&node).filter(|known| known.ty == *ty) {
            return Ok(known.clone());
        }
        let value = match node {
            Node::Source(id) if self.expanded.contains(&node) => {
                self.execute(Side::Source, id, true)?
            }
            Node::Target(ValueRef::Instruction(id)) if self.expanded.contains(&node) => {
                self.execute(Side::Target, id, false)?
            }
            Node::Target(ValueRef::Constant(ref constant)) if !mentions_global(constant) => {
                self.machine.as_side(Side::Target, |machine| machine.constant(ty, constant))?
            }
            _ => self.unknown(ty, &node)?,
        };
        self.values.insert(node, value.clone());
        Ok(value)
    }

    /// The undefined behaviour of a target's instruction is a goal of its own, so it does not
    /// otherwise `count`. Neither do the permissions of one that the source has too.
    fn execute(&mut self, side: Side, id: InstId, counts: bool) -> Encoded<Value> {
        let instruction = self.proof.instruction(side, id);
        let operands = instruction.operands.iter().map(|it| self.value(side, &it.ty, &it.value));
        let operands: Vec<Value> = operands.collect::<Encoded<_>>()?;
        let is_shared = self.proof.shared.contains(&id);
        self.machine.as_side(side, |machine| {
            let before = machine.run().clone();
            let value = machine.execute_annotated(instruction, &operands);
            if !counts && is_shared {
                *machine.run() = before;
            } else if !counts {
                machine.run().undefined = before.undefined;
            }
            value
        })
    }

    /// The start of an object. It is not null, unless objects may lie there.
    fn allocated(&mut self, ty: &Type, alignment: u64) -> Encoded<Value> {
        let attribute = |name: &str, argument| Attribute { name: name.into(), argument };
        let mut promises = vec![
            attribute("noundef", AttributeArgument::None),
            attribute("align", AttributeArgument::Integers(vec![alignment])),
        ];
        if *ty == Type::PTR
            && !self.proof.pair.sides[0].function.attributes.function.has("null_pointer_is_valid")
        {
            promises.push(attribute("nonnull", AttributeArgument::None));
        }
        let lists = [&Attributes(promises)];
        self.machine
            .as_side(Side::Source, |it| it.promised_value(ty, InputModel::DEFINED, &lists, &[]))
    }

    /// A value of which only what its definition promises is known.
    fn unknown(&mut self, ty: &Type, node: &Node) -> Encoded<Value> {
        let [source, target] = self.proof.pair.sides;
        let (mut lists, mut metadata, mut is_defined) = (Vec::new(), &[][..], false);
        let mut model = self.machine.input_model();
        match *node {
            Node::Source(id) | Node::Target(ValueRef::Instruction(id)) => {
                let side = if let Node::Source(_) = node { source } else { target };
                let instruction = side.function.instruction(id);
                is_defined = instruction.op == Op::Freeze;
                if let (Op::Alloca { align, .. }, true) =
                    (&instruction.op, matches!(node, Node::Target(_)))
                {
                    return self.allocated(ty, align.unwrap_or(1));
                }
                lists.extend(instruction.call.iter().map(|call| &call.attributes.result));
                metadata = &instruction.metadata;
            }
            Node::Target(ValueRef::Parameter(index)) => {
                let options = self.proof.pair.options;
                lists.extend(source.function.attributes.parameters.get(index as usize));
                model.poison = options.poison_inputs;
                if !options.undef_inputs {
                    model.undef = UndefModel::Never;
                }
            }
            Node::Target(ValueRef::Constant(Constant::Global(ref name))) => {
                let variable = source.module.globals.get(name);
                if variable.is_some_and(|it| it.initializer.is_some()) {
                    return self.allocated(ty, variable.and_then(|it| it.align).unwrap_or(1));
                }
                is_defined = true;
            }
            Node::Target(ValueRef::Constant(_)) => {}
        }
        let model = if is_defined { InputModel::DEFINED } else { model };
        self.machine
            .as_side(Side::Source, |machine| machine.promised_value(ty, model, &lists, metadata))
    }
}
