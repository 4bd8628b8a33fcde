//! What a function's own attributes mean on entry and on return, and what metadata means.

mod flow;
mod survey;

pub use flow::Flow;
pub use survey::Survey;

use super::call::{Conduct, Constraint, Handling};
use super::memory::{Allocation, Contract, ParameterRules, Storage};
use super::{DenormalMode, Denormals, Encoded, InputModel, Machine, Operation, Side, Value};
use crate::ir::{
    Attachment, AttributeArgument, Attributes, CastOp, Function, InstId, Instruction, IntOp,
    Intrinsic, Module, Op, Type, ValueRef,
};
use crate::term::Term;

/// Metadata that only guides passes and tools.
const INERT_METADATA: &str = "\
    DIAssignID annotation callsite dbg heapallocsite irr_loop llvm.access.group llvm.loop \
    llvm.mem.parallel_loop_access make.implicit memprof misexpect nontemporal nosanitize pcsections \
    prof srcloc unpredictable";
const ALIAS_METADATA: [&str; 4] = ["alias.scope", "noalias", "tbaa", "tbaa.struct"];
/// Metadata that adds undefined behaviour which is not modelled.
const PROMISING_METADATA: [&str; 6] =
    ["callees", "captures", "invariant.group", "invariant.load", "noalias.addrspace", "nofree"];

/// A function with a body, in its module.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

pub fn is_inert_metadata(kind: &str) -> bool {
    INERT_METADATA.split(' ').any(|inert| inert == kind)
}

pub fn constrains_value(metadata: &Attachment) -> bool {
    Constraint::of_metadata(metadata).is_some()
}

/// Whether a call with these attributes does nothing but give a result.
pub fn returns_without_effect<'a>(lists: impl Iterator<Item = &'a Attributes>) -> bool {
    let conduct = lists.map(|list| Conduct::of(list).unwrap_or(Conduct::all()));
    let conduct = conduct.fold(Conduct::all(), Conduct::intersection);
    !conduct.intersects(Conduct::WRITE | Conduct::UNWIND | Conduct::DIVERGE)
}

fn parameter_attributes(function: &Function, index: usize) -> &Attributes {
    static NONE: Attributes = Attributes(Vec::new());
    function.attributes.parameters.get(index).unwrap_or(&NONE)
}

/// The parameters that the function begins by using where undef and poison are undefined behaviour.
fn used_as_defined(function: &Function) -> Vec<u32> {
    use IntOp::*;
    let mut found = Vec::new();
    for &id in &function.blocks[0].instructions {
        let instruction = function.instruction(id);
        let position = match instruction.op {
            Op::Call(_) | Op::Intrinsic(Intrinsic::Trap) => break,
            Op::Load(_) | Op::Br | Op::Switch => 0,
            Op::Store(_) => 1,
            Op::Int(UDiv | SDiv | URem | SRem) => 1,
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
        let dead_on_return = attributes.has("dead_on_return");
        Ok(ParameterRules {
            handling: self.handling_of(attributes)?,
            noalias: attributes.has("noalias"),
            dead_on_return,
            dead_on_unwind: dead_on_return || attributes.has("dead_on_unwind"),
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
        let others = modes("denormal-fp-math")?.unwrap_or_default();
        Ok(Denormals { float: modes("denormal-fp-math-f32")?.unwrap_or(others), others })
    }

    /// Makes the executing side compute as this function does.
    pub fn adopt_modes(&mut self, function: &Function) -> Encoded<()> {
        self.span = function.span;
        self.check_attributes(&function.attributes)?;
        self.run().denormals = self.denormals(function)?;
        let own = &function.attributes.function;
        self.frame().contract.null_is_valid =
            own.has("null_pointer_is_valid") || own.has("null-pointer-is-valid");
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
        let constraints = self.value_constraints(lists, metadata)?;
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
        for promise in
            ["speculatable", "nocreateundeforpoison"].into_iter().filter(|it| own.has(it))
        {
            self.suspect(Term::TRUE, &format!("`{promise}`"), (promise.into(), Term::TRUE));
        }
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
        if let Some(ranges) = attributes.get("initializes") {
            self.suspect(Term::TRUE, "`initializes`", (format!("{index} {ranges:?}"), Term::TRUE));
        }
        let constraints = self.constraints([attributes])?;
        if let Some(AttributeArgument::Type(ty)) = attributes.get("byval") {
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
        let value = self.constrain(value, &constraints)?;
        let is_sized =
            constraints.iter().any(|it| matches!(it, Constraint::Dereferenceable { .. }));
        if is_sized && (attributes.has("writable") || attributes.has("sret")) {
            for (pointer, _) in self.pointers_in(&value)? {
                let (is_read_only, is_null) =
                    (self.is_read_only(pointer), self.terms.eq_int(pointer.block, 0));
                let is_read_only = self.terms.and_not(is_read_only, is_null);
                self.undefined_if(is_read_only, "a `writable` parameter is read-only");
            }
        }
        Ok(value)
    }

    /// Executes an instruction that is neither a phi nor a terminator, with its metadata.
    pub fn execute_instruction(
        &mut self,
        (function, survey): (&Function, &Survey),
        id: InstId,
        operands: &[Value],
    ) -> Encoded<Value> {
        self.memory.next_allocation = survey.allocations[self.side as usize].get(&id).copied();
        self.execute_annotated(function.instruction(id), operands)
    }

    pub fn execute_annotated(
        &mut self,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Encoded<Value> {
        let Instruction { op, flags, ty, call, span, .. } = instruction;
        self.span = *span;
        let constraints = self.read_metadata(instruction, operands)?;
        let operation = Operation { op, flags: *flags, ty, call: call.as_deref(), span: *span };
        let mut value = self.execute(&operation, operands)?;
        if let Op::Call(_) = op {
            value.scalars = self.apply_fast_math(*flags, ty, value.scalars)?;
        }
        self.constrain(value, &constraints)
    }

    /// Checks the metadata of an instruction. Returns what it says of the result.
    fn read_metadata(
        &mut self,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Encoded<Vec<Constraint>> {
        self.memory.alias_claims.clear();
        let mut constraints = Vec::new();
        for attachment in instruction.metadata.iter().filter(|it| !is_inert_metadata(&it.kind)) {
            let kind = &*attachment.kind;
            let is_alias_claim = ALIAS_METADATA.contains(&kind);
            if is_alias_claim && !matches!(instruction.op, Op::Call(_)) {
                let kind = ALIAS_METADATA.iter().position(|it| *it == kind).unwrap_or(0);
                self.memory.alias_claims.push(attachment.fingerprint.wrapping_add(kind as u64));
            } else if is_alias_claim || PROMISING_METADATA.contains(&kind) {
                let key = format!("{kind} {} {:?}", attachment.fingerprint, instruction.op);
                // It is about the place that is accessed, or the function that is called.
                let place = operands.iter().rfind(|it| matches!(it.ty, Type::Ptr(_)));
                let subject =
                    place.map_or(Term::TRUE, |it| self.usual_read(&it.terms(), &it.reads)[0]);
                self.suspect(Term::TRUE, &format!("`!{kind}`"), (key, subject));
            } else {
                let constraint = Constraint::of_metadata(attachment);
                constraints.push(constraint.ok_or_else(|| self.unsupported(format!("`!{kind}`")))?);
            }
        }
        Ok(constraints)
    }

    /// For a phi or a terminator, on which only inert metadata is modelled.
    pub fn require_inert_metadata(&mut self, instruction: &Instruction) -> Encoded<()> {
        self.span = instruction.span;
        let found = instruction.metadata.iter().find(|it| !is_inert_metadata(&it.kind));
        found.map_or(Ok(()), |found| Err(self.unsupported(format!("`!{}` here", found.kind))))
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
                machine.take_liberties(
                    pointer,
                    Handling::RETURN_ADDRESS | Handling::RETURN_PROVENANCE,
                );
                faults.push(machine.is_based_on(pointer, |rules| {
                    !rules
                        .handling
                        .intersects(Handling::RETURN_PROVENANCE | Handling::RETURN_ADDRESS)
                }));
            }
            Ok(machine.poison_if(scalar.bits, &[scalar], &faults))
        })?;
        let operands: Vec<Value> = [value].into_iter().chain(promised).collect();
        let value = Value::derived(operands[0].ty.clone(), scalars, &operands);
        if function.attributes.result.has("noalias") {
            self.suspect(Term::TRUE, "a `noalias` result", ("noalias result".into(), Term::TRUE));
        }
        let constraints = self.constraints([&function.attributes.result])?;
        let value = self.constrain(value, &constraints)?;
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
