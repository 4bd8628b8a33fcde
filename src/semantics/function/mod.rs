//! What a function's own attributes mean on entry and on return.

mod flow;
mod instruction;
mod survey;

pub use flow::Flow;
pub use instruction::{constrains_value, is_inert_metadata};
pub use survey::Survey;

use super::call::{Conduct, Constraint, Handling};
use super::memory::{Allocation, Contract, ParameterRules, Storage};
use super::{DenormalMode, Denormals, Encoded, InputModel, Machine, Side, Value};
use crate::ir::{
    Attachment, Attr, AttributeArgument, Attributes, Behaviour, CastOp, Effect, Function,
    Instruction, Module, Op, Traps, Type, ValueRef,
};
use crate::term::Term;

/// A function with a body, in its module.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// Whether a call with these attributes does nothing but give a result.
pub fn returns_without_effect<'a>(lists: impl Iterator<Item = &'a Attributes>) -> bool {
    let conduct = lists.map(|list| Conduct::of(list).unwrap_or(Conduct::all()));
    let conduct = conduct.fold(Conduct::all(), Conduct::intersection);
    !conduct.intersects(Conduct::WRITE | Conduct::UNWIND | Conduct::DIVERGE)
}

pub fn is_null_valid(function: &Function) -> bool {
    function.attributes.function.has(Attr::NullPointerIsValid)
}

fn parameter_attributes(function: &Function, index: usize) -> &Attributes {
    static NONE: Attributes = Attributes(Vec::new());
    function.attributes.parameters.get(index).unwrap_or(&NONE)
}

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
    pub(super) fn parameter_rules(
        &self,
        function: &Function,
        index: usize,
    ) -> Encoded<ParameterRules> {
        let attributes = parameter_attributes(function, index);
        let dead_on_return = attributes.has(Attr::DeadOnReturn);
        Ok(ParameterRules {
            handling: self.handling_of(attributes)?,
            noalias: attributes.has(Attr::NoAlias),
            dead_on_return,
            dead_on_unwind: dead_on_return || attributes.has(Attr::DeadOnUnwind),
        })
    }

    /// The arguments of both functions. One on which the source would be undefined if it were undef
    /// or poison is neither.
    pub fn arguments(&mut self, source: &Function, survey: &Survey) -> Encoded<Vec<Value>> {
        let defined = used_as_defined(source);
        let mut arguments = Vec::new();
        for (parameter, index) in source.parameters.iter().zip(0..) {
            let (name, ty) = (format!("%{}", parameter.name), &parameter.ty);
            let constraints = self.constraints([parameter_attributes(source, index as usize)])?;
            let is_defined =
                defined.contains(&index) || constraints.iter().any(Constraint::forbids_undef);
            let model = if is_defined { InputModel::DEFINED } else { self.input_model };
            let mut value = self.input_with(&name, ty, model)?;
            for (slot, scalar) in self.slots(ty)?.into_iter().zip(&mut value.scalars) {
                if let Type::Ptr(space) = slot.ty {
                    scalar.bits =
                        self.foreign_pointer(space, scalar.bits, survey.tags[index as usize]);
                    let block = self.unpack(space, scalar.bits).block;
                    let block = self.usual_read(&[block], &value.reads)[0];
                    self.memory.arguments.blocks.push((block, Term::TRUE));
                }
            }
            arguments.push(value);
        }
        Ok(arguments)
    }

    fn denormals(&self, function: &Function) -> Encoded<Denormals> {
        let mode = |word: &str| match word {
            "ieee" | "" => Some(DenormalMode::Ieee),
            "preserve-sign" => Some(DenormalMode::PreserveSign),
            "positive-zero" => Some(DenormalMode::PositiveZero),
            _ => None,
        };
        let is_float = |ty: &Type| ty.contains(&|ty| matches!(ty, Type::Float(_)));
        let mut operands =
            function.instructions.iter().flat_map(|instruction| &instruction.operands);
        let has_floats = operands.any(|operand| is_float(&operand.ty));
        let modes = |name| match function.attributes.function.get(name) {
            Some(AttributeArgument::String(text)) if has_floats => {
                let (output, input) = text.split_once(',').unwrap_or((text, text));
                let modes = mode(output).zip(mode(input));
                modes
                    .map(Some)
                    .ok_or_else(|| self.unsupported(format!("the denormal mode `{text}`")))
            }
            _ => Ok(None),
        };
        let others = modes(Attr::DenormalFpMath)?.unwrap_or_default();
        Ok(Denormals { float: modes(Attr::DenormalFpMathF32)?.unwrap_or(others), others })
    }

    /// Makes the executing side compute as this function does.
    pub fn adopt_modes(&mut self, function: &Function) -> Encoded<()> {
        self.span = function.span;
        self.check_attributes(&function.attributes)?;
        self.run().denormals = self.denormals(function)?;
        self.frame().contract.null_is_valid = is_null_valid(function);
        Ok(())
    }

    /// What these attributes and this metadata say of a value alone, apart from memory.
    fn value_constraints(
        &self,
        lists: &[&Attributes],
        metadata: &[Attachment],
    ) -> Encoded<Vec<Constraint>> {
        let mut constraints = self.constraints(lists.iter().copied())?;
        constraints.extend(metadata.iter().filter_map(Constraint::of_metadata));
        for constraint in constraints.iter_mut().filter(|it| it.forbids_undef()) {
            *constraint = Constraint::Defined;
        }
        Ok(constraints)
    }

    /// A value as it is passed with these attributes, whatever memory holds.
    pub fn pass(&mut self, value: &Value, attributes: &Attributes) -> Encoded<Value> {
        let (constraints, value) = (self.value_constraints(&[attributes], &[])?, self.read(value)?);
        self.constrain(value, &constraints)
    }

    /// A new input that keeps the promises of these attributes and this metadata.
    pub fn promised_value(
        &mut self,
        ty: &Type,
        model: InputModel,
        lists: &[&Attributes],
        metadata: &[Attachment],
    ) -> Encoded<Value> {
        let mut constraints = self.value_constraints(lists, metadata)?;
        // The value may belong to a path that is not taken, which must not make the query vacuous.
        if Constraint::may_contradict(&constraints) {
            constraints.retain(Constraint::forbids_undef);
        }
        let is_defined = constraints.iter().any(Constraint::forbids_undef);
        let value =
            self.input_with("value", ty, if is_defined { InputModel::DEFINED } else { model })?;
        let value = self.read(&value)?;
        self.constrain(value, &constraints)
    }

    pub fn input_model(&self) -> InputModel {
        self.input_model
    }

    /// Begins the executing side's function. Returns the values of its parameters.
    pub fn enter(
        &mut self,
        function: &Function,
        survey: &Survey,
        arguments: &[Value],
    ) -> Encoded<Vec<Value>> {
        self.adopt_modes(function)?;
        let own = &function.attributes.function;
        let mut contract =
            Contract { conduct: self.conduct_of(own)?, ..self.frame().contract.clone() };
        let plain = self.parameter_rules(function, usize::MAX)?;
        for (index, &tag) in survey.tags.iter().enumerate().filter(|(_, tag)| **tag > 0) {
            contract.parameters.resize(contract.parameters.len().max(tag as usize), plain);
            contract.parameters[tag as usize - 1] = self.parameter_rules(function, index)?;
        }
        let names = own.0.iter().map(|attribute| attribute.name.clone());
        contract.no_builtins = names.filter(|name| name.starts_with("no-builtin")).collect();
        self.frame().contract = contract;
        self.claim_own_attributes(&function.attributes);

        let parameters = arguments.iter().enumerate();
        parameters
            .map(|(index, argument)| {
                self.receive(parameter_attributes(function, index), index, argument)
            })
            .collect()
    }

    fn receive(
        &mut self,
        attributes: &Attributes,
        index: usize,
        argument: &Value,
    ) -> Encoded<Value> {
        let constraints = self.constraints([attributes])?;
        if let Some(AttributeArgument::Type(ty)) = attributes.get(Attr::ByVal) {
            let original = self.defined_pointer(argument)?;
            let size =
                self.layout.alloc_size(ty).map(|bytes| self.fixed_size(original.space, bytes));
            let size = size.filter(|size| size.is_too_large == Term::FALSE);
            let size = size.ok_or_else(|| self.unsupported(format!("the size of `{ty}`")))?;
            let alignment = constraints.iter().find_map(|constraint| match constraint {
                Constraint::Aligned(bytes) => Some(*bytes),
                _ => None,
            });
            let alignment = alignment.or(self.layout.abi_alignment(ty)).unwrap_or(1);
            let allocation = Allocation { key: index, ..Allocation::in_order(Storage::Argument) };
            let copy = self.allocate(allocation, original.space, size.bytes, alignment)?;
            let bits = self.pack(super::Pointer { tag: original.tag, ..copy });
            let copy = self.broadcast(&argument.ty, bits)?;
            return self.constrain(copy, &constraints);
        }
        if constraints.is_empty() {
            return Ok(argument.clone());
        }
        let value = self.read(argument)?;
        let value = self.constrain_received(value, &constraints)?;
        let is_sized =
            constraints.iter().any(|it| matches!(it, Constraint::Dereferenceable { .. }));
        if is_sized && (attributes.has(Attr::Writable) || attributes.has(Attr::StructRet)) {
            for (pointer, _) in self.pointers_in(&value)? {
                let (is_read_only, is_null) =
                    (self.is_read_only(pointer), self.terms.eq_int(pointer.block, 0));
                let is_read_only = self.terms.and_not(is_read_only, is_null);
                self.undefined_if(is_read_only, "a `writable` parameter is read-only");
            }
        }
        Ok(value)
    }

    /// What a `ret` gives to the caller. `promised` is a different value that is marked `returned`.
    pub fn give_back(
        &mut self,
        function: &Function,
        value: &Value,
        promised: Option<&Value>,
    ) -> Encoded<Value> {
        let is_forbidden = !self.frame().contract.conduct.contains(Conduct::RETURN);
        self.undefined_if(self.terms.bool(is_forbidden), "a `noreturn` function returns");
        let value = self.read(value)?;
        let promised = promised.map(|promised| self.read(promised)).transpose()?;
        let scalars = self.each_slot(&value.ty, |machine, position, ty| {
            let (scalar, mut faults) = (value.scalars[position], Vec::new());
            if let Some(promised) = promised.as_ref().map(|promised| promised.scalars[position]) {
                let differs = machine.terms.ne(promised.bits, scalar.bits);
                faults.push(machine.terms.and_not(differs, promised.poison));
            }
            if let Type::Ptr(space) = ty {
                let pointer = machine.unpack(*space, scalar.bits);
                machine.take_liberties(pointer, Term::TRUE, Handling::RETURN);
                faults
                    .push(machine.is_based_on(pointer, |rules| {
                        !rules.handling.intersects(Handling::RETURN)
                    }));
            }
            Ok(machine.poison_if(scalar.bits, &[scalar], &faults))
        })?;
        let operands: Vec<Value> = [value].into_iter().chain(promised).collect();
        let value = Value::derived(operands[0].ty.clone(), scalars, &operands);
        if function.attributes.result.has(Attr::NoAlias) {
            self.suspect(Term::TRUE, "a `noalias` result", ("noalias result".into(), Vec::new()));
        }
        let constraints = self.constraints([&function.attributes.result])?;
        let value = self.constrain(value, &constraints)?;
        if constraints.iter().any(|it| matches!(it, Constraint::Dereferenceable { bytes: 1.., .. }))
        {
            for (pointer, _) in self.pointers_in(&value)? {
                let is_on_stack = self.is_on_stack(pointer);
                self.undefined_if(
                    is_on_stack,
                    "the function's stack is not dereferenceable once it returns",
                );
            }
        }
        if self.side == Side::Source {
            self.hand_over(&value)?;
        }
        Ok(value)
    }

    /// Ends the executing side's function, which returns where `returned` holds.
    pub fn finish(&mut self, returned: Term) -> Encoded<()> {
        self.run().reached = self.unwound(self.side);
        self.discard_writes(|rules| rules.dead_on_unwind)?;
        self.run().reached = returned;
        self.discard_writes(|rules| rules.dead_on_return)
    }
}
