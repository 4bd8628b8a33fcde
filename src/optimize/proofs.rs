//! Whether a rule is proved at some types: by its recorded proof, or else by one made now.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rustc_hash::FxHashMap;
use web_time::Instant;

use super::{Library, Optimizer, RuleId};
use crate::ir::{CastOp, DataLayout, Op, Type, TypeVar};
use crate::ledger::Proof;
use crate::rule::{NodeKind, Rule, Template, TypeClass, Typing};
use crate::solve::{Coverage, Limit};
use crate::verify::{Options, Verdict, verify_rule_at};

/// Steps and not seconds, so that the output does not depend on the machine.
const STEPS: u64 = 2_000_000;

/// A rule that matched, and has no proof at these types.
#[derive(Clone, Debug)]
pub struct Unproved {
    pub rule: RuleId,
    pub types: Vec<Type>,
    pub verdict: Verdict,
}

/// Whichever thread asks first makes a proof, and the others wait for that one alone.
type Verdicts = FxHashMap<(RuleId, Typing, DataLayout), Arc<OnceLock<Verdict>>>;

/// The proofs that were made while a library was in use.
#[derive(Default)]
pub struct OnDemand(Mutex<Verdicts>);

impl OnDemand {
    fn entries(&self) -> MutexGuard<'_, Verdicts> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Optimizer<'_> {
    pub(super) fn is_proved(&self, id: RuleId, typing: &Typing) -> bool {
        let (loaded, layout) = (&self.library[id], &self.module.layout);
        let rule = &loaded.rule;
        if self.library.recorded_proof(id).is_some_and(|proof| covers(proof, rule, typing, layout))
        {
            return true;
        }
        let key = (id, typing.clone(), layout.clone());
        let verdict = self.library.on_demand.entries().entry(key).or_default().clone();
        let limit = self.deadline.map_or(Limit::Steps(STEPS), |deadline| {
            Limit::StepsOrTime(STEPS, deadline.saturating_duration_since(Instant::now()))
        });
        let options = Options { limit, ..Options::default() };
        *verdict.get_or_init(|| verify_rule_at(rule, typing, layout, &options).verdict)
            == Verdict::Proved
    }
}

impl Library {
    /// The rules that matched but did not fire for want of a proof, in order.
    pub fn unproved(&self) -> Vec<Unproved> {
        let entries = self.on_demand.entries();
        let failures = entries.iter().filter_map(|((rule, typing, _), verdict)| {
            let verdict = verdict.get().copied().filter(|&verdict| verdict != Verdict::Proved)?;
            let is_matched = |(var, _): &(&TypeVar, _)| !self[*rule].rule.types.is_computed(**var);
            let types = typing.types.iter().filter(is_matched).map(|(_, ty)| ty.clone());
            Some(Unproved { rule: *rule, types: types.collect(), verdict })
        });
        let mut failures: Vec<Unproved> = failures.collect();
        failures.sort_by_cached_key(|failure| {
            (failure.rule, failure.types.clone(), failure.verdict.to_string())
        });
        failures
    }
}

/// A recorded proof is for integers of its widths, and for plain little-endian layouts.
fn covers(proof: &Proof, rule: &Rule, typing: &Typing, layout: &DataLayout) -> bool {
    let class = |ty: &Type| match ty {
        Type::Var(var) => Some(rule.types.variables[var.0 as usize].class),
        _ => None,
    };
    let types_covered = typing.types.iter().all(|(&var, ty)| match (class(&Type::Var(var)), ty) {
        (Some(TypeClass::Sized | TypeClass::Widest), _) => true,
        (Some(TypeClass::Float | TypeClass::IntegerOrFloat), Type::Float(_)) => true,
        (Some(TypeClass::Pointer), _) => *ty == Type::PTR,
        (_, Type::Int(width)) => match &proof.coverage {
            Coverage::All => true,
            Coverage::Widths(widths) => widths.contains(*width),
            Coverage::Fixed => false,
        },
        _ => false,
    });
    let width = layout.index_width(Default::default());
    let proved_width =
        proof.assumptions.index_widths.as_ref().is_some_and(|set| set.contains(width));
    let unusual_pointer = |ty: &Type| {
        matches!(*ty, Type::Ptr(space) if !proved_width
            || layout.pointer_width(space) != width
            || layout.index_width(space) != width
            || layout.is_non_integral(space))
    };
    let layout_covered = rule.nodes.iter().all(|node| {
        let independent = match &node.kind {
            NodeKind::SizeOf(element)
            | NodeKind::Instruction(Template { op: Op::Gep(element), .. }) => {
                *element == Type::Int(8) || class(element) == Some(TypeClass::Sized)
            }
            NodeKind::Instruction(Template { op: Op::Cast(CastOp::Bitcast), .. }) => {
                !layout.big_endian
            }
            NodeKind::Instruction(Template {
                op: Op::Load(access) | Op::Store(access), ..
            }) => !layout.big_endian && access.align.is_some(),
            _ => true,
        };
        independent && !typing.resolve(&node.ty).contains(&unusual_pointer)
    });
    types_covered && layout_covered
}
