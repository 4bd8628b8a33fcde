//! The nodes that operands and pure instructions stand for, on either side.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::address::Object;
use super::facts::{Assertion, Claim};
use super::graph::{Node, Operands, Shape, ShapeId, Traits};
use super::state::{Knowledge, Point, State, Variable, Variables};
use super::{Attempt, Simulation, Stuck, shape};
use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, BlockId, CastOp, Constant, Flags, InstId,
    Instruction, IntOp, IntPredicate, Op, Operand, Role, Type, ValueRef,
};
use crate::semantics::Side;

/// How many choices of each side wait for the other to make the same.
const MAX_CHOICES: usize = 64;
/// How many values are searched for the choices that a fact depends on.
const MAX_SEARCHED: usize = 200;

/// The blocks that a branch may lead to, each with when it does.
pub type Successors = Vec<(BlockId, Claim)>;

/// A value, and what it takes for computing it to be defined.
pub type Computed = (Node, Option<Claim>);

/// The values that both sides begin with.
#[derive(Default)]
pub struct Inputs {
    parameters: Vec<Node>,
    constants: FxHashMap<(Type, Constant), Node>,
    shapes: FxHashMap<Variable, ShapeId>,
    switches: FxHashMap<(Variable, Node), Successors>,
}

/// What these lists say of a value alone.
pub fn about_value<'l>(lists: impl IntoIterator<Item = &'l Attributes>) -> Attributes {
    let all = lists.into_iter().flat_map(|list| &list.0);
    Attributes(all.filter(|it| it.kind.is_about_value()).cloned().collect())
}

impl<'a> Simulation<'a> {
    /// A value that comes out of memory, a call or a loop. It may be partly undef.
    pub(super) fn unknown(&mut self, ty: &Type, promises: Attributes) -> Node {
        let mut traits = Traits::POISON;
        traits.set(Traits::UNDEF, self.pair.may_hold_undef());
        traits.set(Traits::RESTRICTED, self.restrictions.may_come_back_as(ty));
        self.graph.unknown(ty, self.completed(ty, promises), traits)
    }

    /// What is dereferenceable is not null, unless objects may lie there.
    pub(super) fn completed(&self, ty: &Type, mut promises: Attributes) -> Attributes {
        if promises.number(Attr::Dereferenceable) > Some(0)
            && *ty == Type::PTR
            && !self.is_null_valid()
        {
            promises.0.push(Attribute::new(Attr::NonNull, AttributeArgument::None));
        }
        promises
    }

    /// The target's parameters promise no more than the source's.
    pub(super) fn receive_parameters(&mut self) {
        let (function, options) = (self.program(Side::Source).function, self.pair.options);
        for (index, parameter) in function.parameters.iter().enumerate() {
            let attributes = function.attributes.parameter(index);
            let promises = self.completed(&parameter.ty, about_value([attributes]));
            let mut traits = Traits::empty();
            traits.set(Traits::UNDEF, options.undef_inputs);
            traits.set(Traits::POISON, options.poison_inputs || !promises.0.is_empty());
            traits.set(Traits::RESTRICTED, self.restrictions.parameters.contains(&index));
            let node = self.graph.unknown(&parameter.ty, promises, traits);
            self.addresses.name(node, Object::Argument { noalias: attributes.has(Attr::NoAlias) });
            self.inputs.parameters.push(node);
        }
    }

    /// The start of an object. It is not null, unless objects may lie there.
    pub(super) fn object(&mut self, ty: &Type, (bytes, align): (u64, u64), traits: Traits) -> Node {
        let number = |kind, it| Attribute::new(kind, AttributeArgument::Integers(vec![it]));
        let mut promises = vec![
            Attribute::new(Attr::NoUndef, AttributeArgument::None),
            number(Attr::Align, align),
        ];
        promises.extend((bytes > 0).then(|| number(Attr::Dereferenceable, bytes)));
        if *ty == Type::PTR && !self.is_null_valid() {
            promises.push(Attribute::new(Attr::NonNull, AttributeArgument::None));
        }
        self.graph.unknown(ty, Attributes(promises), traits)
    }

    /// Whether an object may lie at null. Both sides say the same.
    pub(super) fn is_null_valid(&self) -> bool {
        self.program(Side::Source).function.attributes.function.has(Attr::NullPointerIsValid)
    }

    pub(super) fn constant(&mut self, ty: &Type, constant: &Constant) -> Node {
        if constant.is_literal() {
            return self.graph.constant(ty, constant.clone());
        }
        let key = (ty.clone(), constant.clone());
        if let Some(&known) = self.inputs.constants.get(&key) {
            return known;
        }
        let node = match constant {
            Constant::Global(name) => self.global(ty, name),
            Constant::Expression(it) if !it.op.chooses(it.flags) => {
                let operands = it.operands.iter().map(|(ty, it)| self.constant(ty, it));
                let operands: Operands = operands.collect();
                self.graph.apply(it.op.clone(), it.flags, ty, &operands)
            }
            _ => self.graph.unknown(ty, Attributes::default(), Traits::ILL_DEFINED),
        };
        self.inputs.constants.insert(key, node);
        node
    }

    fn global(&mut self, ty: &Type, name: &str) -> Node {
        let module = self.program(Side::Source).module;
        let (index, variable) = module.globals.get_full(name).map(|it| (it.0, it.2)).unzip();
        // An alias may stand for anything, even for poison.
        if variable.is_some_and(|it| it.properties.has_any(&[Attr::Alias, Attr::IFunc])) {
            return self.graph.unknown(ty, Attributes::default(), Traits::ILL_DEFINED);
        }
        let Some(variable) = variable.filter(|it| !it.properties.has(Attr::ExternWeak)) else {
            return self.graph.unknown(ty, Attributes::default(), Traits::empty());
        };
        let bytes = module.layout.store_size(&variable.ty).filter(|_| !variable.is_replaceable());
        let node = match variable.initializer {
            Some(_) => {
                self.object(ty, (bytes.unwrap_or(0), variable.align.unwrap_or(1)), Traits::empty())
            }
            None => self.graph.unknown(ty, Attributes::default(), Traits::empty()),
        };
        index.into_iter().for_each(|index| self.addresses.name(node, Object::Global(index)));
        node
    }

    pub(super) fn operand(
        &mut self,
        side: Side,
        values: &Variables,
        it: &Operand,
    ) -> Attempt<Node> {
        match &it.value {
            ValueRef::Parameter(index) => Ok(self.inputs.parameters[*index as usize]),
            ValueRef::Constant(constant) => Ok(self.constant(&it.ty, constant)),
            ValueRef::Instruction(id) => {
                values.get(self.program(side).variable(*id)).ok_or(Stuck("a value is lost"))
            }
        }
    }

    pub(super) fn operands(
        &mut self,
        side: Side,
        values: &Variables,
        instruction: &Instruction,
    ) -> Attempt<Operands> {
        instruction.operands.iter().map(|it| self.operand(side, values, it)).collect()
    }

    fn shape_of(&mut self, side: Side, id: InstId) -> ShapeId {
        let program = self.program(side);
        let instruction = program.function.instruction(id);
        *self.inputs.shapes.entry(program.variable(id)).or_insert_with(|| {
            let notes = shape::has_notes(instruction).then(|| self.graph.notes(instruction));
            let (op, flags) = (instruction.op.clone(), instruction.flags);
            self.graph.intern(&instruction.ty, Shape::Operation { op, flags, notes })
        })
    }

    /// A pure instruction that does not choose.
    pub(super) fn evaluate(&mut self, side: Side, values: &Variables, id: InstId) -> Attempt<Node> {
        let operands = self.operands(side, values, self.program(side).function.instruction(id))?;
        let shape = self.shape_of(side, id);
        Ok(self.graph.make(shape, &operands))
    }

    /// A pure instruction.
    pub(super) fn compute(
        &mut self,
        side: Side,
        state: &mut State,
        id: InstId,
    ) -> Attempt<Computed> {
        let instruction = self.program(side).function.instruction(id);
        let operands = self.operands(side, &state.values, instruction)?;
        // An integer could lead back to the slot by ways that are not followed.
        if !matches!(instruction.op, Op::Gep(_) | Op::Select | Op::Cast(CastOp::Bitcast))
            && operands.iter().any(|&it| self.graph.traits(it).contains(Traits::PRIVATE))
        {
            return Err(Stuck("the address of an `alloca` is used"));
        }
        let shape = self.shape_of(side, id);
        let node = self.choose(side, state, shape, &operands);
        Ok((node, shape::may_trap(instruction).then_some(Claim::that(node, Assertion::Safe))))
    }

    /// The source can make each of its choices as the target makes one of its own.
    fn choose(&mut self, side: Side, state: &mut State, shape: ShapeId, operands: &[Node]) -> Node {
        if !self.graph.is_choice(shape) {
            return self.graph.make(shape, operands);
        }
        let is_same =
            |it: Node| self.graph.shape_id(it) == shape && **self.graph.operands(it) == *operands;
        let (open, offered) = (&mut state.known.open_choices, &mut state.offered_choices);
        let twin = match side {
            Side::Source => offered.iter().position(|&it| is_same(it)).map(|at| offered.remove(at)),
            Side::Target => open.iter().position(|it| is_same(it.0)).map(|at| open.remove(at).0),
        };
        twin.unwrap_or_else(|| {
            let node = self.graph.make(shape, operands);
            match side {
                Side::Source => open.push((node, state.known.path)),
                Side::Target => offered.push(node),
            }
            open.drain(..open.len().saturating_sub(MAX_CHOICES));
            offered.drain(..offered.len().saturating_sub(MAX_CHOICES));
            node
        })
    }

    /// What follows depends on this value, so the choices in it can no longer be made to suit that.
    pub(super) fn settle(&self, known: &mut Knowledge, node: Node) {
        if !known.open_choices.is_empty() && self.graph.traits(node).contains(Traits::CHOSEN) {
            let parts = self.graph.nearby(&[node], MAX_SEARCHED);
            known.open_choices.retain(|it| parts.len() < MAX_SEARCHED && !parts.contains(&it.0));
        }
    }

    pub(super) fn learn(&mut self, known: &mut Knowledge, claim: Claim) {
        match claim.assertion {
            Assertion::Safe => {
                self.graph.operands(claim.node).iter().for_each(|&it| self.settle(known, it))
            }
            _ => self.settle(known, claim.node),
        }
        if self.is_evident(known.path, claim).is_none() {
            known.path = self.facts.add(&self.graph, known.path, claim);
        }
    }

    /// A result as the metadata of its instruction and these attributes leave it.
    pub(super) fn constrained(
        &mut self,
        value: Node,
        attributes: Attributes,
        instruction: Option<&'a Instruction>,
    ) -> Computed {
        let is_checked =
            |it: &&Instruction| it.metadata.iter().any(|it| it.kind.role() == Role::Checked);
        let notes = instruction.filter(is_checked).map(|it| self.graph.notes(it));
        if notes.is_none() && attributes.0.is_empty() {
            return (value, None);
        }
        let ty = self.graph.ty(value).clone();
        let shape = self.graph.intern(&ty, Shape::Constrained { attributes, notes });
        let node = self.graph.make(shape, &[value]);
        (node, self.graph.may_trap(shape).then_some(Claim::that(node, Assertion::Safe)))
    }

    pub(super) fn successors(&mut self, side: Side, id: InstId, selector: Node) -> Successors {
        let branch = self.program(side).function.instruction(id);
        if let (Op::Br, &[a, b]) = (&branch.op, &branch.blocks[..]) {
            return vec![(a, Claim::is(selector, true)), (b, Claim::is(selector, false))];
        }
        let key = (self.program(side).variable(id), selector);
        if let Some(known) = self.inputs.switches.get(&key) {
            return known.clone();
        }
        // With no case, the selector must still be defined.
        let mut listed = self.graph.compare(IntPredicate::Ne, selector, selector);
        let mut cases: IndexMap<BlockId, Node> = IndexMap::new();
        let others = branch.operands.iter().zip(&branch.blocks);
        for (value, &block) in others.filter(|(_, block)| **block != branch.blocks[0]) {
            let ValueRef::Constant(constant) = &value.value else { continue };
            let value = self.constant(&value.ty, constant);
            let equal = self.graph.compare(IntPredicate::Eq, selector, value);
            listed =
                if cases.is_empty() { equal } else { self.graph.binary(IntOp::Or, listed, equal) };
            let any = cases.get(&block).map(|&other| self.graph.binary(IntOp::Or, other, equal));
            cases.insert(block, any.unwrap_or(equal));
        }
        let cases = cases.into_iter().map(|(block, it)| (block, Claim::is(it, true)));
        let all = Vec::from_iter(cases.chain([(branch.blocks[0], Claim::is(listed, false))]));
        self.inputs.switches.insert(key, all.clone());
        all
    }

    /// Gives the phis of a block their values, and returns its door.
    pub(super) fn jump(
        &mut self,
        side: Side,
        state: &mut State,
        (from, to): (usize, BlockId),
    ) -> Attempt<Point> {
        let program = self.program(side);
        let mut assignments = Vec::new();
        for &id in &program.function.block(to).instructions {
            let phi = program.function.instruction(id);
            if phi.op != Op::Phi {
                break;
            }
            let index = phi.blocks.iter().position(|&it| it == program.flow.order[from]);
            let incoming = &phi.operands[index.ok_or(Stuck("a phi lacks a predecessor"))?];
            let mut value = self.operand(side, &state.values, incoming)?;
            if phi.flags != Flags::empty() {
                let select = Shape::Operation { op: Op::Select, flags: phi.flags, notes: None };
                let (shape, yes) = (self.graph.intern(&phi.ty, select), self.graph.truth(true));
                value = self.choose(side, state, shape, &[yes, value, value]);
            }
            assignments.push((program.variable(id), value));
        }
        assignments.into_iter().for_each(|(phi, value)| state.values.set(phi, Some(value)));
        let position = program.flow.position(to).ok_or(Stuck("a block cannot be reached"))?;
        Ok(Point { position, step: 0 })
    }

    /// The side and the instruction of a variable that is no part of a slot.
    pub(super) fn instruction_of(&self, variable: Variable) -> Option<(Side, InstId)> {
        Side::BOTH.into_iter().find_map(|it| Some((it, self.program(it).instruction_of(variable)?)))
    }

    /// What a variable holds, if anything can read it while the source is at `at`.
    pub(super) fn held(&self, state: &State, at: Point, variable: Variable) -> Option<Node> {
        let Some((side, id)) = self.instruction_of(variable) else {
            return Some(self.stack.read(&state.values, variable));
        };
        let point = if side == Side::Source { at } else { state.target };
        state.values.get(variable).filter(|_| self.program(side).is_available(id, point))
    }

    /// Whether the variable is a function of others. Wherever it can be read, its operands still have
    /// the values that it was computed from.
    pub(super) fn is_derived(&self, variable: Variable) -> bool {
        self.instruction_of(variable).is_some_and(|(side, id)| {
            let instruction = self.program(side).function.instruction(id);
            shape::is_pure(instruction) && !instruction.op.chooses(instruction.flags)
        })
    }

    /// Computes derived variables anew, after those that they depend on have changed.
    pub(super) fn derive(&mut self, values: &mut Variables, variables: &[Variable]) {
        let mut all = Vec::from_iter(variables.iter().filter_map(|&it| self.instruction_of(it)));
        all.sort_by_key(|&(side, id)| self.program(side).home(id));
        for (side, id) in all {
            let value = self.evaluate(side, values, id).ok();
            values.set(self.program(side).variable(id), value);
        }
    }
}
