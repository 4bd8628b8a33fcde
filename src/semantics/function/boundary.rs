//! What a function's own attributes mean on entry and on return.

use super::Survey;
use super::survey::parameter_rules;
use crate::ir::{
    Attr, AttributeArgument, Attributes, Behaviour, CastOp, Effect, Effects, Function, Instruction,
    Op, PointerUses, Role, Traps, Type, ValueRef,
};
use crate::semantics::call::{effects_of, initialized_ranges};
use crate::semantics::memory::{Constraint, ParameterRules};
use crate::semantics::promise::Promise;
use crate::semantics::{Encoded, InputModel, Machine, Side, Value};
use crate::term::Term;

/// The parameters that the function begins by using where undef and poison are undefined behaviour.
fn used_as_defined(function: &Function) -> Vec<u32> {
    let mut found = Vec::new();
    for &id in &function.blocks[0].instructions {
        let instruction = function.instruction(id);
        let Behaviour { effect, traps, .. } = instruction.op.behaviour();
        let position = match (&instruction.op, effect) {
            (_, Effect::Anything) => break,
            (Op::Load(_) | Op::Br | Op::Switch, _) => 0,
            (Op::Store(_), _) => 1,
            _ if traps == Traps::ByDivisor => 1,
            _ => continue,
        };
        let mut value = instruction.operands.get(position).map(|operand| &operand.value);
        while let Some(&ValueRef::Instruction(id)) = value {
            let Instruction { op, ty, operands, .. } = function.instruction(id);
            let keeps_block =
                matches!((op, ty), (Op::Gep(_) | Op::Cast(CastOp::Bitcast), Type::Ptr(_)));
            value = keeps_block.then(|| &operands[0].value);
        }
        if let Some(&ValueRef::Parameter(index)) = value {
            found.push(index);
        }
    }
    found
}

impl Machine {
    /// The arguments of both functions. One on which the source would be undefined if it were undef
    /// or poison is neither.
    pub fn arguments(&mut self, source: &Function, survey: &Survey) -> Encoded<Vec<Value>> {
        let defined = used_as_defined(source);
        let mut arguments = Vec::new();
        for (parameter, index) in source.parameters.iter().zip(0..) {
            let (name, ty) = (format!("%{}", parameter.name), &parameter.ty);
            let constraints = Constraint::of_attributes(
                &self.core,
                [source.attributes.parameter(index as usize)],
            )?;
            let is_defined =
                defined.contains(&index) || constraints.iter().any(Constraint::forbids_undef);
            let model = if is_defined { InputModel::DEFINED } else { self.core.input_model };
            let mut value = self.input_with(&name, ty, model)?;
            for (slot, scalar) in self.slots(ty)?.into_iter().zip(&mut value.scalars) {
                if let Type::Ptr(space) = slot.ty {
                    scalar.bits =
                        self.foreign_pointer(space, scalar.bits, survey.tags[index as usize]);
                    let bits = self.usual_read(&[scalar.bits], &value.reads)[0];
                    let pointer = self.unpack(space, bits);
                    self.memory.add_argument(pointer);
                }
            }
            arguments.push(value);
        }
        Ok(arguments)
    }

    /// Begins the executing side's function. Returns the values of its parameters.
    pub fn enter(
        &mut self,
        function: &Function,
        survey: &Survey,
        arguments: &[Value],
    ) -> Encoded<Vec<Value>> {
        self.adopt_modes(function)?;
        let Machine { core, memory, .. } = self;
        let contract = memory.contract_mut(core.side);
        contract.effects = effects_of(core, &function.attributes.function)?;
        for (index, &tag) in survey.tags.iter().enumerate().filter(|(_, tag)| **tag > 0) {
            let count = contract.parameters.len().max(tag as usize);
            contract.parameters.resize(count, ParameterRules::NONE);
            contract.parameters[tag as usize - 1] = parameter_rules(core, function, index)?;
        }
        // The target has no such attribute that the source lacks. Those about floats and about the
        // result are promised of each value in turn.
        let is_of_values = |it: &_| core.run_of(Side::Source).float_promises.contains(it);
        let mut roles =
            function.attributes.lists().flat_map(|(holder, it)| it.roles(holder.on_definition()));
        let ignored = roles.find(|(it, role)| {
            matches!(role, Role::Promise | Role::Unknown)
                && !is_of_values(it)
                && it.kind != Attr::NoAlias
        });
        if let (Some((attribute, _)), Side::Source) = (ignored, core.side) {
            core.approximate_if(Term::TRUE, format!("`{}` is not modelled here", attribute.name));
        }
        let parameters = arguments.iter().enumerate();
        parameters
            .map(|(index, it)| self.receive(function.attributes.parameter(index), index, it))
            .collect()
    }

    fn receive(
        &mut self,
        attributes: &Attributes,
        index: usize,
        argument: &Value,
    ) -> Encoded<Value> {
        let Machine { core, memory, .. } = self;
        let constraints = Constraint::of_attributes(core, [attributes])?;
        if let Some(AttributeArgument::Type(ty)) = attributes.get(Attr::ByVal) {
            let original = core.defined_pointer(argument)?;
            let copy = memory.receive_copy(
                core,
                (index, original),
                (ty, attributes.number(Attr::Align)),
            )?;
            let bits = core.pack(copy);
            let copy = core.broadcast(&argument.ty, bits)?;
            return memory.constrain(core, copy, &constraints);
        }
        if constraints.is_empty() {
            return Ok(argument.clone());
        }
        let value = core.read(argument)?;
        let value = memory.constrain_received(core, value, &constraints)?;
        memory.require_writable(core, &value, &[attributes], &constraints)?;
        Ok(value)
    }

    /// What a `ret` gives to the caller. `promised` is a different value that is marked `returned`.
    pub fn give_back(
        &mut self,
        function: &Function,
        value: &Value,
        promised: Option<&Value>,
    ) -> Encoded<Value> {
        let Machine { core, memory, .. } = self;
        let is_forbidden = !memory.contract(core.side).effects.contains(Effects::RETURN);
        core.undefined_if(core.terms.bool(is_forbidden), "a `noreturn` function returns");
        let value = core.read(value).and_then(|it| core.with_plain_nans(it))?;
        let promised =
            promised.map(|promised| core.as_returned(promised, &value.ty)).transpose()?;
        if let Some(promised) = &promised {
            let varies = promised.reads.iter().map(|&read| core.may_vary(read));
            let varies = Vec::from_iter(varies);
            let varies = core.terms.any(varies);
            core.approximate_if(varies, "a `returned` argument that is undef is not modelled");
        }
        let scalars = core.each_slot(&value.ty, |core, position, ty| {
            let (scalar, mut faults) = (value.scalars[position], Vec::new());
            // A caller may use either of the two.
            if let Some(promised) = promised.as_ref().map(|promised| promised.scalars[position]) {
                let [given, promised_bits] =
                    [scalar, promised].map(|it| core.untagged(ty, it.bits));
                let differs = core.terms.ne(promised_bits, given);
                if core.side == Side::Source {
                    let is_defined = core.terms.not(scalar.poison);
                    let is_broken = core.terms.ite(promised.poison, is_defined, differs);
                    core.approximate_if(is_broken, "a `returned` that is false is not modelled");
                }
                faults.extend([promised.poison, differs]);
            }
            if let Type::Ptr(space) = ty {
                let pointer = core.unpack(*space, scalar.bits);
                let is_poison = core.poison_if(scalar.bits, &[scalar], &faults).poison;
                let is_a_pointer = core.terms.not(is_poison);
                core.only_if(is_a_pointer, |core| {
                    memory.hand_back(core, pointer);
                    if function.attributes.result.has(Attr::NoAlias) {
                        let is_a_block = core.terms.ne_int(pointer.block, 0);
                        core.promise(is_a_block, Promise::FreshResult, &[pointer.block]);
                    }
                });
                let never_returned =
                    |rules: &ParameterRules| !rules.uses.intersects(PointerUses::RETURN);
                if core.side == Side::Target {
                    faults.push(memory.is_based_on(core, (core.side, pointer), never_returned));
                }
            }
            Ok(core.poison_if(scalar.bits, &[scalar], &faults))
        })?;
        let operands: Vec<Value> = [value].into_iter().chain(promised).collect();
        let value = Value::derived(operands[0].ty.clone(), scalars, &operands);
        let constraints = Constraint::of_attributes(core, [&function.attributes.result])?;
        let value = memory.constrain(core, value, &constraints)?;
        if constraints.iter().any(|it| matches!(it, Constraint::Dereferenceable { bytes: 1.., .. }))
        {
            for (pointer, _) in core.pointers_in(&value)? {
                let is_on_stack = memory.is_on_stack(core, pointer.block);
                core.undefined_if(
                    is_on_stack,
                    "the function's stack is not dereferenceable once it returns",
                );
            }
        }
        Ok(value)
    }

    /// Ends the executing side's function, which returns where `returned` holds.
    pub fn finish(
        &mut self,
        function: &Function,
        parameters: &[Value],
        returned: Term,
    ) -> Encoded<()> {
        let Machine { core, memory, calls } = self;
        core.run().reached = Term::TRUE;
        for (index, parameter) in parameters.iter().enumerate() {
            for (start, bytes) in initialized_ranges(core, function.attributes.parameter(index))? {
                let usual = Value::new(parameter.ty.clone(), core.split_undef(parameter).0);
                for (pointer, _) in core.pointers_in(&usual)? {
                    let start = core.advance(pointer, start as u64);
                    memory.check_initialized(core, (start, bytes), returned);
                }
            }
        }
        core.run().reached = calls.unwound(core, core.side);
        memory.discard_writes(core, |rules| rules.dead_on_unwind)?;
        core.run().reached = returned;
        memory.discard_writes(core, |rules| rules.dead_on_return)
    }
}
