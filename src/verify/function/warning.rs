//! Doubts about a proof: that its source is never defined, or that it rests on an assumption.

use super::encode::Setting;
use super::{Pair, QUICK_STEPS, simulation};
use crate::ir::{Diagnostic, Function, Instruction, Intrinsic, Op, Type, ValueRef};
use crate::semantics::Flow;
use crate::solve::{Budget, WidthAnswer};
use crate::term::Term;
use crate::verify::{Decision, Obligations, Refinement};

/// The part of the remaining budget for one doubt.
const WARNING_SHARE: f64 = 0.1;
/// After a proof by simulation, only a source up to this long is run as a whole.
const MAX_INSTRUCTIONS: usize = 200;

fn first_assumption(function: &Function) -> Option<&Instruction> {
    function.instructions.iter().find(|it| it.op == Op::Intrinsic(Intrinsic::Assume))
}

/// How many reads of loaded values and of results of calls the function's effects depend on.
fn outside_reads(function: &Function, flow: &Flow) -> u64 {
    let (mut reads, mut total) = (vec![0_u64; function.instructions.len()], 0_u64);
    for &id in flow.order.iter().flat_map(|&block| &function.block(block).instructions) {
        let instruction = function.instruction(id);
        let used = instruction.operands.iter().map(|operand| match operand.value {
            ValueRef::Instruction(used) => reads[used.0 as usize],
            _ => 0,
        });
        let used = used.fold(0, u64::saturating_add);
        reads[id.0 as usize] = match instruction.op {
            Op::Freeze => 0,
            Op::Phi => used,
            _ if simulation::is_pure(instruction) => used,
            _ => {
                total = total.saturating_add(used);
                u64::from(!matches!(instruction.ty, Type::Ptr(_)))
            }
        };
    }
    total
}

impl Pair<'_> {
    /// A warning, if the proof holds only because no input gets past the source's assumptions.
    pub(super) fn never_defined(
        &self,
        refinement: &mut Refinement,
        budget: &Budget,
    ) -> Option<Diagnostic> {
        let assumption = first_assumption(self.sides[0].function);
        let is_never = match refinement.source_defined {
            Term::TRUE => false,
            Term::FALSE => true,
            defined => {
                assumption.is_some()
                    && matches!(
                        refinement.ask(defined, &budget.share(WARNING_SHARE)),
                        WidthAnswer::Unsat(..)
                    )
            }
        };
        is_never.then(|| match assumption {
            Some(first) => Diagnostic::new(
                first.span,
                "the assumptions cannot all hold, so any target would do",
            ),
            None => Diagnostic::new(
                self.span(),
                "the source always has undefined behaviour, so any target would do",
            ),
        })
    }

    /// The same after a proof by simulation, which has not looked at the source as a whole.
    pub(super) fn contradiction(&self, setting: Setting, budget: &Budget) -> Option<Diagnostic> {
        let source = self.sides[0].function;
        first_assumption(source).filter(|_| source.instructions.len() <= MAX_INSTRUCTIONS)?;
        let budget = budget.share(1.0).capped(QUICK_STEPS);
        let machine = self.encode_source(setting, &budget.share(WARNING_SHARE)).ok()?;
        self.never_defined(&mut Refinement::new(machine, Obligations::default(), None), &budget)
    }

    /// A warning, if the proof holds only because nothing from outside is taken to be undef.
    pub(super) fn undef_from_outside(
        &self,
        setting: Setting,
        budget: &Budget,
    ) -> Option<Diagnostic> {
        let [old, new] =
            [0, 1].map(|side| outside_reads(self.sides[side].function, &self.flows[side]));
        if new <= old || !self.options.undef_inputs {
            return None;
        }
        let budget = budget.share(WARNING_SHARE).capped(QUICK_STEPS);
        let setting = Setting { undef_from_outside: true, ..setting };
        let (mut refinement, _) = self.refinement(setting, &budget).ok()?;
        let message = "the proof assumes that no value from memory or from a call is undef; if one may be, the target needs a `freeze`";
        matches!(refinement.decide(&budget), Decision::Refuted(_))
            .then(|| Diagnostic::new(self.span(), message))
    }
}
