//! What a function's attributes say of single values, for a prover that leaves memory alone.

use crate::ir::{
    Attachment, Attr, AttributeArgument, Attributes, Function, Holder, Place, Role, Type,
};
use crate::semantics::call::require_modelled;
use crate::semantics::memory::Constraint;
use crate::semantics::{Core, DenormalMode, Denormals, Encoded, InputModel, Machine, Value};

fn denormals(core: &Core, function: &Function) -> Encoded<Denormals> {
    let mode = |word: &str| match word {
        "ieee" | "" => Some(DenormalMode::Ieee),
        "preserve-sign" => Some(DenormalMode::PreserveSign),
        "positive-zero" => Some(DenormalMode::PositiveZero),
        _ => None,
    };
    let is_float = |ty: &Type| ty.contains(&|ty| ty.float_kind().is_some());
    let operands = function.instructions.iter().flat_map(|instruction| &instruction.operands);
    let has_floats = || operands.clone().any(|operand| is_float(&operand.ty));
    let modes = |name| match function.attributes.function.get(name) {
        Some(AttributeArgument::String(text)) if has_floats() => {
            let (output, input) = text.split_once(',').unwrap_or((text, text));
            let modes = mode(output).zip(mode(input));
            modes.map(Some).ok_or_else(|| core.unsupported(format!("the denormal mode `{text}`")))
        }
        _ => Ok(None),
    };
    let others = modes(Attr::DenormalFpMath)?.unwrap_or_default();
    Ok(Denormals { float: modes(Attr::DenormalFpMathF32)?.unwrap_or(others), others })
}

/// What these attributes and this metadata say of a value alone, apart from memory.
fn value_constraints(
    core: &Core,
    attributes: &Attributes,
    metadata: &[Attachment],
) -> Encoded<Vec<Constraint>> {
    let mut constraints = Constraint::of_attributes(core, [attributes])?;
    constraints.extend(metadata.iter().filter_map(Constraint::of_metadata));
    for constraint in constraints.iter_mut().filter(|it| it.forbids_undef()) {
        *constraint = Constraint::Defined;
    }
    Ok(constraints)
}

impl Machine {
    /// Makes the executing side compute as this function does.
    pub fn adopt_modes(&mut self, function: &Function) -> Encoded<()> {
        use Attr::*;
        let (Machine { core, memory, .. }, own) = (self, &function.attributes.function);
        core.span = function.span;
        require_modelled(core, &function.attributes, Holder::on_definition)?;
        core.run().denormals = denormals(core, function)?;
        let promises = own.roles(Place::Function).filter(|(_, role)| *role == Role::Promise);
        let about_floats = [
            NoInfsFpMath,
            NoNansFpMath,
            NoSignedZerosFpMath,
            UnsafeFpMath,
            ApproxFuncFpMath,
            LessPreciseFpMad,
            ReciprocalEstimates,
        ];
        let promises =
            promises.map(|(it, _)| it.clone()).filter(|it| about_floats.contains(&it.kind));
        core.run().float_promises = promises.collect();
        memory.contract_mut(core.side).null_is_valid = own.has(NullPointerIsValid);
        Ok(())
    }

    /// A value as it is passed with these attributes and this metadata, whatever memory holds.
    pub fn pass(
        &mut self,
        value: &Value,
        attributes: &Attributes,
        metadata: &[Attachment],
    ) -> Encoded<Value> {
        let (constraints, value) =
            (value_constraints(&self.core, attributes, metadata)?, self.read(value)?);
        self.memory.constrain(&mut self.core, value, &constraints)
    }

    /// A new input that keeps the promises of these attributes.
    pub fn promised_value(
        &mut self,
        ty: &Type,
        model: InputModel,
        attributes: &Attributes,
    ) -> Encoded<Value> {
        let mut constraints = value_constraints(&self.core, attributes, &[])?;
        // The value may belong to a path that is not taken, which must not make the query vacuous.
        if Constraint::may_contradict(&constraints) {
            constraints.retain(Constraint::forbids_undef);
        }
        let is_defined = constraints.iter().any(Constraint::forbids_undef);
        let value =
            self.input_with("value", ty, if is_defined { InputModel::DEFINED } else { model })?;
        let value = self.read(&value)?;
        self.memory.constrain(&mut self.core, value, &constraints)
    }
}
