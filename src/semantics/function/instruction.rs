//! An instruction of a function, with its metadata.

use super::Survey;
use crate::ir::{Attachment, Flags, Function, InstId, Instruction, Op, Type};
use crate::semantics::call::Constraint;
use crate::semantics::{Encoded, Machine, Operation, Value};
use crate::term::Term;

/// Metadata that only guides passes and tools.
const INERT_METADATA: &str = "\
    DIAssignID annotation callsite dbg heapallocsite irr_loop llvm.loop make.implicit memprof \
    misexpect nontemporal nosanitize pcsections prof srcloc unpredictable";

const ALIAS_METADATA: [&str; 4] = ["alias.scope", "noalias", "tbaa", "tbaa.struct"];

/// Metadata that adds undefined behaviour which is not modelled.
const PROMISING_METADATA: [&str; 8] = [
    "callees",
    "captures",
    "invariant.group",
    "invariant.load",
    "llvm.access.group",
    "llvm.mem.parallel_loop_access",
    "noalias.addrspace",
    "nofree",
];

pub fn is_inert_metadata(kind: &str) -> bool {
    INERT_METADATA.split(' ').any(|inert| inert == kind)
}

pub fn constrains_value(metadata: &Attachment) -> bool {
    Constraint::of_metadata(metadata).is_some()
}

impl Machine {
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
            value = self.fast_math_call(*flags, value, operands)?;
        }
        self.constrain_received(value, &constraints)
    }

    /// `nnan` and `ninf` are about a call's arguments as well as its result.
    fn fast_math_call(
        &mut self,
        flags: Flags,
        mut result: Value,
        operands: &[Value],
    ) -> Encoded<Value> {
        result.scalars = self.apply_fast_math(flags, &result.ty, result.scalars.clone())?;
        let checked = flags & (Flags::NNAN | Flags::NINF);
        for operand in operands.iter().filter(|_| !checked.is_empty()) {
            let Type::Float(kind) = *operand.ty.scalar() else { continue };
            let operand = self.read(operand)?;
            let faults =
                operand.scalars.iter().map(|it| self.floats(kind).violates(checked, &[it.bits]));
            let mut faults: Vec<Term> = faults.collect();
            if operand.ty.lanes().is_none() || operand.ty.lanes() != result.ty.lanes() {
                self.require_all_lanes(&operand.ty)?;
                faults = vec![self.terms.any(faults); result.scalars.len()];
            }
            for (scalar, fault) in result.scalars.iter_mut().zip(faults) {
                scalar.poison = self.terms.or(scalar.poison, fault);
            }
            result = Value::derived(result.ty.clone(), result.scalars.clone(), &[result, operand]);
        }
        Ok(result)
    }

    /// Checks the metadata of an instruction. Returns what it says of the result.
    fn read_metadata(
        &mut self,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Encoded<Vec<Constraint>> {
        self.memory.alias_claims.clear();
        let mut constraints = Vec::new();
        for attachment in instruction.metadata.iter().filter(|it| !is_inert_metadata(&it.name)) {
            let kind = &*attachment.name;
            let is_alias_claim = ALIAS_METADATA.contains(&kind);
            if is_alias_claim && !matches!(instruction.op, Op::Call(_)) {
                let kind = ALIAS_METADATA.iter().position(|it| *it == kind).unwrap_or(0);
                self.memory.alias_claims.push(attachment.fingerprint.wrapping_add(kind as u64));
            } else if is_alias_claim || PROMISING_METADATA.contains(&kind) {
                let key = format!("{kind} {} {:?}", attachment.fingerprint, instruction.op);
                let mut subject = self.occasion(operands);
                // What an access promises of its place holds whenever it runs.
                if !matches!(instruction.op, Op::Call(_)) {
                    subject.remove(0);
                }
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
        let found = instruction.metadata.iter().find(|it| !is_inert_metadata(&it.name));
        found.map_or(Ok(()), |found| Err(self.unsupported(format!("`!{}` here", found.name))))
    }
}
