//! Encodes one goal over a few pure instructions. Whatever they use that both sides share is an
//! unknown value, which may be poison or partly undef.

use rustc_hash::{FxHashMap, FxHashSet};

use super::obligation::{Goal, Node, Scene};
use super::{LockStep, is_pure, shape};
use crate::ir::{
    Attr, Attribute, AttributeArgument, Attributes, CastOp, Constant, Flags, InstId, Op, Operand,
    Type, ValueRef,
};
use crate::semantics::{Encoded, InputModel, Machine, Operation, Side, UndefModel, Value};
use crate::term::Term;
use crate::verify::{Mismatch, Obligations};

pub(super) struct Encoder<'p, 'a> {
    pub proof: &'p LockStep<'a>,
    pub machine: Machine,
    /// The instructions that are executed; the others are unknown.
    pub expanded: FxHashSet<Node>,
    pub values: FxHashMap<Node, Value>,
}

fn mentions_global(constant: &Constant) -> bool {
    match constant {
        Constant::Global(_) | Constant::Expression(_) | Constant::Other(_) => true,
        Constant::Aggregate(members) => members.iter().any(mentions_global),
        Constant::Splat(element) => mentions_global(element),
        _ => false,
    }
}

impl Encoder<'_, '_> {
    pub fn encode(&mut self, scene: &Scene, goal: Goal) -> Encoded<Obligations> {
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
                let target = self.resize(target, &old.ty)?;
                obligations.compare(&mut self.machine, Term::TRUE, (&source, &target), None)?;
            }
            Goal::Selects(old, new) => {
                let (source, target) =
                    (self.cases(Side::Source, old)?, self.cases(Side::Target, new)?);
                for (old, new) in source.into_iter().zip(target) {
                    obligations.forbid(Mismatch::Value, self.machine.terms.xor(old, new));
                }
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

    /// When a switch with these operands takes each of its cases.
    fn cases(&mut self, side: Side, operands: &[Operand]) -> Encoded<Vec<Term>> {
        let values = operands.iter().map(|it| self.value(side, &it.ty, &it.value));
        let values: Vec<Value> = values.collect::<Encoded<_>>()?;
        self.machine.as_side(side, |machine| {
            let selector = machine.read(&values[0])?;
            let bits = machine.defined_bits(&selector, "the branch depends on undef or poison");
            Ok(values[1..]
                .iter()
                .map(|case| machine.terms.eq(bits, case.scalars[0].bits))
                .collect())
        })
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
            Node::Source(id) if self.proof.resized.contains_key(&id) => {
                let phi = self.proof.resized[&id];
                let own = &self.proof.instruction(Side::Target, phi).ty;
                let value = self.value(Side::Target, own, &ValueRef::Instruction(phi))?;
                self.resize(value, ty)?
            }
            Node::Target(ValueRef::Constant(Constant::Expression(ref expression))) => {
                let operands = expression
                    .operands
                    .iter()
                    .map(|(ty, it)| self.value(Side::Target, ty, &ValueRef::Constant(it.clone())));
                let operands: Vec<Value> = operands.collect::<Encoded<_>>()?;
                self.compute((&expression.op, expression.flags), ty, &operands)?
            }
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

    fn compute(
        &mut self,
        (op, flags): (&Op, Flags),
        ty: &Type,
        operands: &[Value],
    ) -> Encoded<Value> {
        let operation = Operation { op, flags, ty, call: None, span: self.machine.span };
        self.machine.as_side(Side::Target, |machine| machine.execute(&operation, operands))
    }

    fn resize(&mut self, value: Value, ty: &Type) -> Encoded<Value> {
        if value.ty == *ty {
            return Ok(value);
        }
        self.compute((&Op::Cast(CastOp::ZExtOrTrunc), Flags::empty()), ty, &[value])
    }

    /// The undefined behaviour of a target's instruction is a goal of its own, so it does not
    /// otherwise `count`. Neither do the permissions of one that the source has too.
    fn execute(&mut self, side: Side, id: InstId, counts: bool) -> Encoded<Value> {
        let instruction = self.proof.instruction(side, id);
        let operands = instruction.operands.iter().map(|it| self.value(side, &it.ty, &it.value));
        let operands: Vec<Value> = operands.collect::<Encoded<_>>()?;
        let is_shared = self.proof.shared.contains(&id);
        // What it fails to expose shows only beside the source's `ptrtoint`.
        // Likewise a float of which the function's attributes promise something.
        let makes_promise = instruction.op == Op::Cast(CastOp::PtrToAddr)
            || !self.machine.run_of(side).float_promises.is_empty();
        let counts = counts || !is_shared && makes_promise;
        self.machine.as_side(side, |machine| {
            let before = machine.run().clone();
            let value = machine.execute_annotated(instruction, &operands);
            if !counts && is_shared {
                machine.forget_shared(before);
            } else if !counts {
                machine.run().undefined = before.undefined;
            }
            value
        })
    }

    /// The start of an object. It is not null, unless objects may lie there.
    fn allocated(&mut self, ty: &Type, alignment: u64) -> Encoded<Value> {
        let mut promises = vec![
            Attribute::new(Attr::NoUndef, AttributeArgument::None),
            Attribute::new(Attr::Align, AttributeArgument::Integers(vec![alignment])),
        ];
        if *ty == Type::PTR && !self.proof.is_null_valid() {
            promises.push(Attribute::new(Attr::NonNull, AttributeArgument::None));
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
                lists.extend(
                    self.proof.invariants.get(&id).filter(|_| matches!(node, Node::Target(_))),
                );
                if let (Op::Alloca { align, .. }, true) =
                    (&instruction.op, matches!(node, Node::Target(_)))
                {
                    return self.allocated(ty, align.unwrap_or(1));
                }
                // A pure instruction stands in for the source's value even on paths where it does not run.
                if !is_pure(instruction) || !shape::may_trap(instruction) {
                    lists.extend(instruction.call.iter().map(|call| &call.attributes.result));
                    metadata = &instruction.metadata;
                }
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
                // An alias may stand for poison.
                is_defined = variable.is_none_or(|it| !it.properties.has(Attr::Alias));
            }
            Node::Target(ValueRef::Constant(_)) => {}
        }
        let model = if is_defined { InputModel::DEFINED } else { model };
        self.machine
            .as_side(Side::Source, |machine| machine.promised_value(ty, model, &lists, metadata))
    }
}
