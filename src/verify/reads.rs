//! What each read of undef gave, without which the steps of a counterexample would not add up.

use std::sync::Arc;

use super::{Concrete, Read, TypedValue, Witness};
use crate::ir::Type;
use crate::semantics::{Encoded, Machine, Origin, Value};

const UNDEF: &str = "undef";

/// What an operand is.
#[derive(Clone, Debug)]
pub enum Provider {
    Constant,
    /// Names are without their `%`.
    Input(Arc<str>),
    Instruction(Arc<str>),
}

/// A read of an operand that may be undef.
#[derive(Clone, Debug)]
pub struct OperandRead {
    provider: Provider,
    /// The operand as its own step shows it.
    shown: Value,
    read: Value,
}

/// Makes the reads that an instruction would make of its operands, and lists those that may be of
/// undef. The instruction then takes each as it is, so its meaning stays the same.
pub fn read_operands(
    machine: &mut Machine,
    operands: &mut [Value],
    provider: impl Fn(usize) -> Option<Provider>,
) -> Encoded<Vec<OperandRead>> {
    let mut reads = Vec::new();
    for (position, operand) in operands.iter_mut().enumerate() {
        if !operand.reads.is_empty() {
            let read = machine.read(operand)?;
            let shown = std::mem::replace(operand, read.clone());
            reads.extend(provider(position).map(|provider| OperandRead { provider, shown, read }));
        }
    }
    Ok(reads)
}

impl Witness<'_> {
    /// The reads of one step that the inputs and the earlier steps do not tell. With one read of an
    /// operand come its others.
    pub(super) fn reads(&self, all: &[OperandRead], inputs: &[(String, TypedValue)]) -> Vec<Read> {
        let is_news = |it: &&OperandRead| match it.provider {
            Provider::Constant => true,
            Provider::Input(ref name) => inputs.iter().any(|(input, shown)| {
                input.strip_prefix('%') == Some(name) && shown.value.is_undef()
            }),
            Provider::Instruction(_) => self.value(&it.read) != self.value(&it.shown),
        };
        let news: Vec<&OperandRead> = all.iter().filter(is_news).collect();
        let wanted =
            all.iter().filter(|it| news.iter().any(|new| new.shown.reads == it.shown.reads));
        let read = |it: &OperandRead| {
            let (operand, given) = match &it.provider {
                Provider::Constant => (UNDEF.into(), Vec::new()),
                Provider::Input(name) => (format!("%{name}"), Vec::new()),
                Provider::Instruction(name) => {
                    (format!("%{name}"), self.undef_behind(&it.read, inputs))
                }
            };
            Read { operand, value: self.value(&it.read), given }
        };
        wanted.map(read).collect()
    }

    /// Each read of an undef input that went into `value`, oldest first.
    fn undef_behind(
        &self,
        value: &Value,
        inputs: &[(String, TypedValue)],
    ) -> Vec<(String, TypedValue)> {
        let mut variables = self.machine().variables_in(&value.terms());
        // What a `freeze` has settled is among the terms, but is read no more.
        variables.retain(|(term, _)| value.reads.contains(term));
        let named = variables.into_iter().filter_map(|(term, variable)| {
            let Origin::Input { input, position } = variable.origin else { return None };
            let (name, input) = inputs.get(input)?;
            let mut scalars = Vec::new();
            flatten(&input.ty, &input.value, &mut scalars);
            let &(ty, _) = scalars.get(position).filter(|(_, it)| it.is_undef())?;
            let name = match input.value {
                Concrete::Members(_) => format!("{name}[{position}]"),
                _ => name.clone(),
            };
            Some((name, TypedValue { ty: ty.clone(), value: self.scalar(ty, self.bits(term)) }))
        });
        named.collect()
    }
}

fn flatten<'a>(ty: &'a Type, value: &'a Concrete, scalars: &mut Vec<(&'a Type, &'a Concrete)>) {
    let Concrete::Members(members) = value else { return scalars.push((ty, value)) };
    for (member, index) in members.iter().zip(0..) {
        flatten(ty.member(index).unwrap_or(ty.scalar()), member, scalars);
    }
}
