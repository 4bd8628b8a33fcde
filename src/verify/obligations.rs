//! What it takes for a target to refine its source.

use rustc_hash::FxHashSet;

use super::Mismatch;
use crate::ir::Type;
use crate::semantics::{Encoded, Machine, Origin, Side, Value, Variable};
use crate::term::Term;

/// One scalar that both sides give, and that must agree.
#[derive(Clone, Debug)]
pub(super) struct Observed {
    pub source: Term,
    pub target: Term,
    pub ty: Type,
    pub in_symbolic_lane: bool,
}

/// The ways in which the target may differ, besides having undefined behaviour.
#[derive(Clone, Debug, Default)]
pub struct Obligations {
    /// Conditions that must not hold. Where several do, the first names the counterexample's kind.
    pub(super) violations: Vec<(Mismatch, Term)>,
    pub(super) observed: Vec<Observed>,
    /// The part of the violations that is about symbolic lanes.
    pub(super) symbolic_lanes: Vec<Term>,
    /// The two reads of each value of the target that is read twice.
    pub(super) read_twice: Vec<[Value; 2]>,
    /// What the source chooses for good in such a value, where its own reads vary too.
    pub(super) lasting: Vec<Term>,
}

impl Obligations {
    pub fn forbid(&mut self, kind: Mismatch, condition: Term) {
        if condition != Term::FALSE {
            self.violations.push((kind, condition));
        }
    }

    /// Where `guard` holds, `target` must refine `source`. A mismatch is of this kind if one is
    /// given. Returns the reads that are compared.
    pub fn compare(
        &mut self,
        machine: &mut Machine,
        guard: Term,
        (source, target): (&Value, &Value),
        kind: Option<Mismatch>,
    ) -> Encoded<(Value, Value)> {
        let source = machine.as_side(Side::Source, |machine| machine.read(source))?;
        let target = machine.as_side(Side::Target, |machine| machine.read(target))?;
        self.compare_reads(machine, guard, (&source, &target), kind)?;
        if machine.promises_fresh_result {
            self.forbid_settling(machine, guard, (&source, &target));
        }
        if let Some(renewed) = variables_of_second_read(machine, &source, &target) {
            let mut own = machine.variables_in(&source.terms());
            own.retain(|(_, variable)| variable.side == Side::Source);
            let (varying, lasting): (Vec<Term>, _) =
                own.iter().map(|(term, _)| *term).partition(|term| renewed.contains(term));
            if !varying.is_empty() {
                self.lasting.extend(lasting);
            }
            let source =
                machine.as_side(Side::Source, |machine| machine.renew(&source, &renewed))?;
            let again =
                machine.as_side(Side::Target, |machine| machine.renew(&target, &target.reads))?;
            self.compare_reads(machine, guard, (&source, &again), Some(Mismatch::Undef))?;
            self.read_twice.push([target.clone(), again]);
        }
        Ok((source, target))
    }

    /// Doubts a target that gives something which is not constant for the source's poison or choice.
    fn forbid_settling(
        &mut self,
        machine: &mut Machine,
        guard: Term,
        (source, target): (&Value, &Value),
    ) {
        for (old, new) in source.scalars.iter().zip(&target.scalars) {
            if machine.terms.is_constant(new.bits) {
                continue;
            }
            let mut variables = machine.variables_in(&[old.bits]).into_iter();
            let is_open =
                variables.any(|(_, it)| matches!(it.origin, Origin::Undef | Origin::Freeze));
            let terms = &mut machine.terms;
            let is_loose = if is_open { guard } else { terms.and(guard, old.poison) };
            let is_settled = terms.and_not(is_loose, new.poison);
            machine.doubt(
                is_settled,
                "a promise about a pointer is not modelled where the source has poison or undef",
            );
            self.forbid(Mismatch::Effects, is_settled);
        }
    }

    fn compare_reads(
        &mut self,
        machine: &mut Machine,
        guard: Term,
        (source, target): (&Value, &Value),
        kind: Option<Mismatch>,
    ) -> Encoded<()> {
        let (mut more_poison, mut other_value) = (Vec::new(), Vec::new());
        let pairs = source.scalars.iter().zip(&target.scalars);
        for (slot, (source, target)) in machine.slots(&source.ty)?.into_iter().zip(pairs) {
            machine.check_allowance()?;
            let same = match slot.ty {
                Type::Ptr(space) => machine.pointer_refines(space, source.bits, target.bits),
                _ => machine.terms.eq(source.bits, target.bits),
            };
            let terms = &mut machine.terms;
            let matters = terms.and_not(guard, source.poison);
            let violations = [terms.and(matters, target.poison), terms.and_not(matters, same)];
            more_poison.push(violations[0]);
            other_value.push(violations[1]);
            if slot.in_symbolic_lane {
                self.symbolic_lanes.extend(violations);
            }
            let (source, target, in_symbolic_lane) =
                (source.bits, target.bits, slot.in_symbolic_lane);
            self.observed.push(Observed { source, target, ty: slot.ty, in_symbolic_lane });
        }
        self.forbid(kind.unwrap_or(Mismatch::Poison), machine.terms.any(more_poison));
        self.forbid(kind.unwrap_or(Mismatch::Value), machine.terms.any(other_value));
        Ok(())
    }
}

/// One read cannot tell `freeze undef` from `undef`. If the target's result can vary and the source
/// has chosen something for good, a second read must match too, under the same choices. Returns the
/// source's variables that the second read renews.
fn variables_of_second_read(
    machine: &Machine,
    source: &Value,
    target: &Value,
) -> Option<Vec<Term>> {
    if target.reads.is_empty() {
        return None;
    }
    let origins = |value: &Value| -> FxHashSet<Origin> {
        let reads: FxHashSet<Term> = value.reads.iter().copied().collect();
        let live = machine.variables_in(&value.terms()).into_iter();
        live.filter(|(term, _)| reads.contains(term)).map(|(_, variable)| variable.origin).collect()
    };
    let mut own = machine.variables_in(&source.terms());
    own.retain(|(_, variable)| variable.side == Side::Source);
    let mut renewed: FxHashSet<Term> = source.reads.iter().copied().collect();
    if own.iter().all(|(term, _)| renewed.contains(term)) {
        return None;
    }
    let varying = origins(target);
    if varying.is_empty() {
        return None;
    }
    // An operation on an undef operand chooses anew with each read of that operand.
    let read = origins(source);
    if read.contains(&Origin::Undef) || varying.is_subset(&read) {
        let follows_undef = |variable: &Variable| match variable.origin {
            Origin::Float => {
                let operands = machine.variables_in(&[variable.offer]);
                operands.iter().any(|(_, operand)| read.contains(&operand.origin))
            }
            origin => origin == Origin::Unspecified,
        };
        renewed.extend(own.iter().filter(|(_, own)| follows_undef(own)).map(|(term, _)| *term));
    }
    own.iter().any(|(term, _)| !renewed.contains(term)).then(|| renewed.into_iter().collect())
}
