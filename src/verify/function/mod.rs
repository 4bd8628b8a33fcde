//! Does a function refine another?
//!
//! The gate first compares all but the bodies. Then a simulation is looked for, which covers every
//! iteration of their loops. Failing that, both are run with their loops unrolled. If all that
//! decides nothing and one side has inlined calls, it is repeated with them inlined on both.

mod algebra;
mod callers;
mod edit;
mod encode;
mod explain;
mod follow;
mod gate;
mod library;
mod lower;
mod needs;
mod path;
mod relevance;
mod run;
mod simulation;
mod trial;
mod unroll;
mod warning;

pub(super) use explain::explain_effects;

use std::cell::OnceCell;

use encode::{Setting, Trace, vscale_range};
use follow::{Followed, NoUndef, follow};
use gate::{Admission, Denial};
use run::Bound;

use super::{Options, Outcome, Refinement, SmtScript, Verdict};
use crate::ir::{
    Constant, Diagnostic, Effect, Function, Instruction, Lanes, Operand, Span, Type, ValueRef,
};
use crate::semantics::{Definition, Flow, InputModel, LaneModel, Side, UndefModel, Unmodelled};
use crate::solve::{self, Budget, Coverage, Method, Stop};
use crate::term::Simplification;

/// The bounds that are tried in turn on loops that have none given.
const DEFAULT_BOUNDS: [u32; 2] = [2, 8];
/// A longer function is simulated first, even if it only computes.
const MAX_SHORT_FUNCTION: usize = 40;
/// The part of the budget for a simulation that comes first.
const SIMULATION_SHARE: f64 = 0.5;
/// The part for the pair as it is written, where there are calls to follow.
const UNFOLLOWED_SHARE: f64 = 0.4;
/// The parts for a pair as it is written and as its permissions let it be, where those differ.
const EXACT_SHARE: f64 = 0.3;
const REWRITTEN_SHARE: f64 = 0.7;
/// The solver steps of a first attempt, or of one that the verdict does not depend on.
const QUICK_STEPS: u64 = 30_000;

/// How often each loop may go back to its head, where the user has said.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unroll {
    pub source: Option<u32>,
    pub target: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Validation {
    pub outcome: Outcome,
    /// Whether the span of the outcome's reason lies in the target's module.
    pub reason_in_target: bool,
}

/// Why an encoding failed, and on which side.
struct Failure {
    cause: Unmodelled,
    side: Side,
}

struct Pair<'a> {
    sides: [Definition<'a>; 2],
    flows: [Flow; 2],
    admission: Admission,
    options: &'a Options,
    may_hold_undef: OnceCell<bool>,
    library_depth: Option<u32>,
    /// An attempt with more of the library will follow, unless this one decides.
    is_preliminary: bool,
    /// The source has been made to look like the target, so a simulation has little to do.
    is_aligned: bool,
}

impl Validation {
    fn of(outcome: Outcome) -> Validation {
        Validation { outcome, reason_in_target: false }
    }

    fn proved(method: Option<Method>) -> Validation {
        Validation::of(Outcome {
            coverage: Some(Coverage::Fixed),
            method,
            ..Outcome::new(Verdict::Proved)
        })
    }

    fn because(verdict: Verdict, side: Side, reason: Diagnostic) -> Validation {
        Validation {
            outcome: Outcome::because(verdict, reason),
            reason_in_target: side == Side::Target,
        }
    }
}

impl From<Denial> for Validation {
    fn from(Denial { side, reason }: Denial) -> Validation {
        Validation::because(Verdict::Unsupported, side, reason)
    }
}

/// What is wrong with a function that the parser accepts.
fn fault(function: &Function) -> Option<&'static str> {
    let is_malformed = |(least, most): (u64, Option<u64>)| {
        !least.is_power_of_two() || most.is_some_and(|most| !most.is_power_of_two() || most < least)
    };
    if function.is_declaration() {
        Some("one of the functions has no body")
    } else if vscale_range(function).is_some_and(is_malformed) {
        Some("a `vscale_range` must be of two powers of two, in order")
    } else {
        None
    }
}

pub fn verify_functions(
    source: Definition,
    target: Definition,
    options: &Options,
    unroll: Unroll,
) -> Validation {
    for (Definition { function, .. }, side) in [(source, Side::Source), (target, Side::Target)] {
        if let Some(fault) = fault(function) {
            return Validation::because(
                Verdict::Error,
                side,
                Diagnostic::new(function.span, fault),
            );
        }
    }
    needs::sorted(
        [source, target],
        options,
        &Budget::new(options.limit),
        |sides, options, budget| with_permissions(sides, options, unroll, budget),
    )
}

/// A proof that needs no permission assumes less, so that is looked for first.
fn with_permissions(
    sides: [Definition; 2],
    options: &Options,
    unroll: Unroll,
    budget: &Budget,
) -> Validation {
    let Some(functions) = algebra::rewrite(sides, options.undef_inputs) else {
        return with_callees(sides, options, unroll, budget);
    };
    let exact =
        with_callees(sides, options, unroll, &budget.share(EXACT_SHARE).capped(QUICK_STEPS));
    if matches!(exact.outcome.verdict, Verdict::Proved | Verdict::Refuted) {
        return exact;
    }
    let rewritten = [0, 1].map(|it| Definition { function: &functions[it], ..sides[it] });
    let pair = gate::admit(sides, [&[]; 2]).and_then(|it| Pair::admitted(rewritten, it, options));
    let pair = pair.map(|it| Pair { is_aligned: true, ..it });
    let mut found = decide(pair, unroll, &budget.share(REWRITTEN_SHARE));
    if found.outcome.verdict != Verdict::Proved {
        return with_callees(sides, options, unroll, budget);
    }
    found.outcome.assumptions.facts.insert(algebra::ASSUMPTION.into());
    found
}

fn with_callees(
    sides: [Definition; 2],
    options: &Options,
    unroll: Unroll,
    budget: &Budget,
) -> Validation {
    let Some(followed) = follow(sides, NoUndef::Lost) else {
        return decide(Pair::new(sides, options), unroll, budget);
    };
    let found = decide(Pair::new(sides, options), unroll, &budget.share(UNFOLLOWED_SHARE));
    if matches!(found.outcome.verdict, Verdict::Proved | Verdict::Refuted) {
        return found;
    }
    // The callee whose lost promise may be all that a counterexample rests on.
    let decide_followed = |followed: &[Followed; 2]| {
        let found = decide(Pair::followed(sides, followed, options), unroll, budget);
        match followed[0].inexact.filter(|_| found.outcome.verdict == Verdict::Refuted) {
            Some(callee) => Err((callee.span, callee.name.clone())),
            None => Ok(found),
        }
    };
    let exact = |lost| follow(sides, NoUndef::Assumed).map_or(Err(lost), |it| decide_followed(&it));
    decide_followed(&followed).or_else(exact).unwrap_or_else(|(span, name)| {
        let reason = format!("what `@{name}` promises is not modelled where its body is followed");
        Validation::because(Verdict::Unsupported, Side::Source, Diagnostic::new(span, reason))
    })
}

fn decide(pair: Result<Pair, Denial>, unroll: Unroll, budget: &Budget) -> Validation {
    let mut pair = match pair {
        Ok(pair) => pair,
        Err(denial) => return denial.into(),
    };
    let mut validation = pair.validate(unroll, budget);
    if let Err(overrun) = budget.allowance().check() {
        // Some loop may have ended early, so nothing that was concluded counts.
        validation = pair.stopped(&overrun.into());
    }
    if matches!(validation.outcome.verdict, Verdict::Proved | Verdict::Bounded)
        && let Some(denial) = pair.admission.bars_proof.take()
    {
        return denial.into();
    }
    if pair.options.emit_smt {
        validation.outcome.scripts = pair.scripts(unroll);
    }
    validation
}

impl<'a> Pair<'a> {
    fn new(sides: [Definition<'a>; 2], options: &'a Options) -> Result<Pair<'a>, Denial> {
        Pair::admitted(sides, gate::admit(sides, [&[]; 2])?, options)
    }

    fn followed(
        sides: [Definition<'a>; 2],
        followed: &'a [Followed; 2],
        options: &'a Options,
    ) -> Result<Pair<'a>, Denial> {
        let admission = gate::admit(sides, followed.each_ref().map(|it| &it.callees[..]))?;
        let sides = [0, 1].map(|it| Definition { function: &followed[it].function, ..sides[it] });
        Pair::admitted(sides, admission, options)
    }

    fn admitted(
        sides: [Definition<'a>; 2],
        admission: Admission,
        options: &'a Options,
    ) -> Result<Pair<'a>, Denial> {
        let flow = |side: Side| {
            Flow::new(sides[side as usize].function).map_err(|reason| Denial { side, reason })
        };
        let flows = [flow(Side::Source)?, flow(Side::Target)?];
        Ok(Pair {
            sides,
            flows,
            admission,
            options,
            may_hold_undef: OnceCell::new(),
            library_depth: None,
            is_preliminary: false,
            is_aligned: false,
        })
    }

    /// For the encoder, with bodies that have the same blocks.
    fn with_bodies(&self, sides: [Definition<'a>; 2]) -> Pair<'a> {
        let (flows, admission) = (self.flows.clone(), Admission::default());
        Pair {
            sides,
            flows,
            admission,
            options: self.options,
            may_hold_undef: OnceCell::new(),
            library_depth: self.library_depth,
            is_preliminary: self.is_preliminary,
            is_aligned: self.is_aligned,
        }
    }

    fn has_scalable_types(&self) -> bool {
        let is_scalable = |ty: &Type| matches!(ty.lanes(), Some(Lanes::Scalable(_)));
        self.instructions().any(|it| {
            it.ty.contains(&is_scalable)
                || it.operands.iter().any(|it| it.ty.contains(&is_scalable))
        })
    }

    fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.sides.iter().flat_map(|side| &side.function.instructions)
    }

    fn span(&self) -> Span {
        self.sides[0].function.span
    }

    fn stopped(&self, stop: &Stop) -> Validation {
        let reason = Diagnostic::new(self.span(), stop.to_string());
        Validation::because(Verdict::Unknown, Side::Source, reason)
    }

    fn setting(&self, unroll: Unroll, default_bound: u32) -> Setting {
        let undef = if self.options.undef_inputs { UndefModel::Whole } else { UndefModel::Never };
        Setting {
            inputs: InputModel { undef, poison: self.options.poison_inputs },
            undef_from_outside: false,
            lanes: LaneModel::Symbolic,
            bounds: [unroll.source, unroll.target]
                .map(|it| it.map_or(Bound::Uncertain(default_bound), Bound::Exactly)),
            simplification: Simplification::Local,
            trial: None,
            library_depth: self.library_depth,
        }
    }

    /// Whether any value can be undef: an input, a constant, or what is loaded from an allocation.
    fn may_hold_undef(&self) -> bool {
        let is_plain = |operand: &Operand| match &operand.value {
            ValueRef::Constant(constant) => {
                matches!(constant, Constant::Bits(_) | Constant::Zero | Constant::Poison)
            }
            _ => true,
        };
        let makes_none = |it: &Instruction| {
            !matches!(it.op.effect(), Effect::Access { reads: Some(_), .. } | Effect::Anything)
                && it.operands.iter().all(is_plain)
        };
        *self
            .may_hold_undef
            .get_or_init(|| self.options.undef_inputs || !self.instructions().all(makes_none))
    }

    fn validate(&self, unroll: Unroll, budget: &Budget) -> Validation {
        let source = &self.sides[0].function.instructions;
        let has_effects =
            source.iter().any(|it| !simulation::is_pure(it) && it.op.effect() != Effect::Control);

        let is_first = self.flows[0].has_loops()
            || source.len() > MAX_SHORT_FUNCTION
            || has_effects
            || self.is_aligned;
        let by_simulation = |share| {
            let mut proved =
                Validation::proved(Some(simulation::prove(self, &budget.share(share))?));
            let setting = self.setting(unroll, DEFAULT_BOUNDS[0]);
            proved.outcome.warnings.extend(self.contradiction(setting, budget));
            Ok::<_, String>(proved)
        };
        let obstacle = match is_first.then(|| by_simulation(SIMULATION_SHARE)) {
            Some(Ok(proved)) => return proved,
            Some(Err(obstacle)) => Some(obstacle),
            None => None,
        };
        let mut found = self.with_growing_library(unroll, budget);
        match (found.outcome.verdict, obstacle, &mut found.outcome.reason) {
            (Verdict::Proved | Verdict::Refuted, ..) => {}
            (_, None, _) => return by_simulation(1.0).unwrap_or(found),
            (Verdict::Bounded, Some(obstacle), Some(reason)) if self.flows[0].has_loops() => {
                reason.message += &format!("; the proof for every iteration fails: {obstacle}");
            }
            _ => {}
        }
        found
    }

    fn scripts(&self, unroll: Unroll) -> Vec<SmtScript> {
        let setting = Setting {
            simplification: Simplification::ConstantsOnly,
            ..self.setting(unroll, DEFAULT_BOUNDS[0])
        };
        let script = |(refinement, _): (Refinement, Trace)| SmtScript {
            label: "refinement".into(),
            text: solve::smt_script(
                &refinement.machine.terms,
                &refinement.query(refinement.violated),
            ),
        };
        self.refinement(setting, &Budget::new(self.options.limit)).into_iter().map(script).collect()
    }
}
