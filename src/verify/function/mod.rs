//! Does a function refine another?
//!
//! Two functions with the same control flow are first compared in lock step, which covers every
//! iteration of their loops. Failing that, both are run with their loops unrolled.

mod encode;
mod explain;
mod lock_step;
mod path;
mod run;

pub(super) use explain::explain_effects;

use encode::{Setting, Trace, vscale_range};
use std::cell::OnceCell;

use explain::describe_blocks;
use run::Bound;

use super::{
    Counterexample, Decision, Mismatch, Obligations, Options, Outcome, Refinement, SmtScript,
    Verdict, Witness,
};
use crate::ir::{
    Attributes, Constant, Diagnostic, Function, Instruction, Intrinsic, Lanes, Op, Operand, Span,
    Type, ValueRef,
};
use crate::semantics::{Definition, Flow, InputModel, LaneModel, Side, UndefModel, Unmodelled};
use crate::solve::{self, Answer, Budget, Coverage, Method, Query, WidthAnswer};
use crate::term::{Model, Simplification, Term};

/// The bounds that are tried in turn on loops that have none given.
const DEFAULT_BOUNDS: [u32; 2] = [2, 8];
/// The values of `vscale` at which a counterexample is looked for, where there is no upper bound.
const SOME_VSCALES: [u64; 6] = [1, 2, 3, 4, 8, 16];
/// A longer function is compared in lock step first, even if it only computes.
const MAX_SHORT_FUNCTION: usize = 40;
/// The part of the budget for a lock-step proof that comes first.
const LOCK_STEP_SHARE: f64 = 0.5;
/// The solver steps of a first attempt, and the part of the budget for one without undef inputs.
const QUICK_STEPS: u64 = 30_000;
const PLAIN_SHARE: f64 = 0.3;
/// The part of the remaining budget for finding out whether the source is ever defined.
const WARNING_SHARE: f64 = 0.1;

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
    options: &'a Options,
    may_hold_undef: OnceCell<bool>,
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

/// Why two functions cannot be compared.
fn incomparable(source: Definition, target: Definition) -> Option<&'static str> {
    let types = |function: &Function| {
        function.parameters.iter().map(|it| it.ty.clone()).collect::<Vec<_>>()
    };
    let copies = |function: &Function| {
        let lists = function.attributes.parameters.iter().enumerate();
        lists
            .filter_map(|(index, list)| Some((index, list.get("byval")?.clone())))
            .collect::<Vec<_>>()
    };
    let (old, new) = (source.function, target.function);
    if old.is_declaration() || new.is_declaration() {
        Some("one of the functions has no body")
    } else if types(old) != types(new) || old.variadic != new.variadic || copies(old) != copies(new)
    {
        Some("the source and the target have different parameters")
    } else if old.result != new.result {
        Some("the source and the target have different result types")
    } else if source.module.layout != target.module.layout {
        Some("the source and the target have different data layouts")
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
    if let Some(reason) = incomparable(source, target) {
        return Validation::because(
            Verdict::Error,
            Side::Target,
            Diagnostic::new(target.function.span, reason),
        );
    }
    let flows = match (Flow::new(source.function), Flow::new(target.function)) {
        (Ok(source), Ok(target)) => [source, target],
        (Err(reason), _) => return Validation::because(Verdict::Unsupported, Side::Source, reason),
        (_, Err(reason)) => return Validation::because(Verdict::Unsupported, Side::Target, reason),
    };
    let pair = Pair { sides: [source, target], flows, options, may_hold_undef: OnceCell::new() };
    let budget = Budget::new(options.limit);
    let mut validation =
        options.limit.enforce(|| pair.validate(unroll, &budget)).unwrap_or_else(|stop| {
            Validation::because(
                Verdict::Unknown,
                Side::Source,
                Diagnostic::new(pair.span(), stop.to_string()),
            )
        });
    if options.emit_smt {
        validation.outcome.scripts = pair.scripts(unroll);
    }
    validation
}

impl Pair<'_> {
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

    fn setting(&self, unroll: Unroll, default_bound: u32) -> Setting {
        let undef = if self.options.undef_inputs { UndefModel::Whole } else { UndefModel::Never };
        Setting {
            inputs: InputModel { undef, poison: self.options.poison_inputs },
            lanes: LaneModel::Symbolic,
            bounds: [unroll.source, unroll.target]
                .map(|it| it.map_or(Bound::Uncertain(default_bound), Bound::Exactly)),
            simplification: Simplification::Local,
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
            !matches!(it.op, Op::Load(_) | Op::Opaque(_)) && it.operands.iter().all(is_plain)
        };
        *self
            .may_hold_undef
            .get_or_init(|| self.options.undef_inputs || !self.instructions().all(makes_none))
    }

    fn validate(&self, unroll: Unroll, budget: &Budget) -> Validation {
        let source = &self.sides[0].function.instructions;
        let has_effects = source.iter().any(|it| {
            !lock_step::is_pure(it)
                && !matches!(it.op, Op::Phi | Op::Br | Op::Switch | Op::Ret | Op::Unreachable)
        });
        // Only the whole function can show that its assumptions contradict each other.
        let assumes = source.iter().any(|it| it.op == Op::Intrinsic(Intrinsic::Assume));
        let is_first = self.flows[0].has_loops()
            || source.len() > MAX_SHORT_FUNCTION
            || has_effects && !assumes;
        let in_lock_step = |share| {
            lock_step::prove(self, &budget.share(share))
                .map(|method| Validation::proved(Some(method)))
        };
        if is_first && let Some(proved) = in_lock_step(LOCK_STEP_SHARE) {
            return proved;
        }
        let found = self.by_unrolling(unroll, budget);
        match found.outcome.verdict {
            Verdict::Proved | Verdict::Refuted => found,
            _ if is_first => found,
            _ => in_lock_step(1.0).unwrap_or(found),
        }
    }

    fn by_unrolling(&self, unroll: Unroll, budget: &Budget) -> Validation {
        let mut best = self.at_every_length(self.setting(unroll, DEFAULT_BOUNDS[0]), budget);
        let is_open = [unroll.source, unroll.target]
            .iter()
            .zip(&self.flows)
            .any(|(given, flow)| given.is_none() && flow.has_loops());
        for &bound in DEFAULT_BOUNDS[1..].iter().filter(|_| is_open) {
            if best.outcome.verdict == Verdict::Bounded {
                let deeper = self.at_every_length(self.setting(unroll, bound), budget);
                if !matches!(deeper.outcome.verdict, Verdict::Unknown | Verdict::Unsupported) {
                    best = deeper;
                }
            }
        }
        best
    }

    /// Tries one encoding for every `vscale`, and then one for each.
    fn at_every_length(&self, setting: Setting, budget: &Budget) -> Validation {
        let share = if self.has_scalable_types() { 0.5 } else { 1.0 };
        match self.decide_in_stages(setting, &budget.share(share)) {
            Some(decided) if decided.outcome.verdict != Verdict::Unknown || share == 1.0 => {
                return decided;
            }
            _ => {}
        }
        let (vscales, is_complete) = match vscale_range(self.sides[0].function) {
            Some((least, most)) => {
                let last = most.unwrap_or(least.saturating_mul(16));
                let powers = (0..u32::BITS).map(|exponent| 1 << exponent);
                (powers.filter(|vscale| (least..=last).contains(vscale)).collect(), most.is_some())
            }
            None => (SOME_VSCALES.to_vec(), false),
        };
        let mut worst = Validation::proved(None);
        for &vscale in &vscales {
            let lanes = LaneModel::VScale(vscale as u32);
            let Some(mut found) = self.decide_in_stages(Setting { lanes, ..setting }, budget)
            else {
                let reason = Diagnostic::new(self.span(), "a type has no known size");
                return Validation::because(Verdict::Unsupported, Side::Source, reason);
            };
            if let Some(counterexample) = &mut found.outcome.counterexample {
                counterexample.setting.insert(0, ("vscale".into(), vscale.to_string()));
            }
            match found.outcome.verdict {
                Verdict::Proved => {
                    worst.outcome.method = worst.outcome.method.max(found.outcome.method)
                }
                Verdict::Bounded => worst = found,
                _ => return found,
            }
        }
        if is_complete || worst.outcome.verdict == Verdict::Bounded {
            return worst;
        }
        let tried: Vec<String> = vscales.iter().map(u64::to_string).collect();
        let reason = format!(
            "no counterexample with vscale {}; `vscale_range` can bound it",
            tried.join(", ")
        );
        Validation::because(Verdict::Bounded, Side::Source, Diagnostic::new(self.span(), reason))
    }

    /// Undef inputs are what makes most queries hard, and a counterexample seldom needs them. So a
    /// pair that is not quickly decided is searched without them before the full effort.
    fn decide_in_stages(&self, setting: Setting, budget: &Budget) -> Option<Validation> {
        let source = self.sides[0].function;
        let may_be_undef = |index| {
            source.attributes.parameters.get(index).is_none_or(|it: &Attributes| !it.has("noundef"))
        };
        if setting.inputs.undef == UndefModel::Never
            || !(0..source.parameters.len()).any(may_be_undef)
        {
            return self.decide(setting, budget);
        }
        let first = self.decide(setting, &budget.share(1.0).capped(QUICK_STEPS))?;
        if !matches!(
            first.outcome.verdict,
            Verdict::Unknown | Verdict::Unsupported | Verdict::Bounded
        ) {
            return Some(first);
        }
        let inputs = InputModel { undef: UndefModel::Never, ..setting.inputs };
        let plain = self.decide(Setting { inputs, ..setting }, &budget.share(PLAIN_SHARE))?;
        if plain.outcome.verdict == Verdict::Refuted {
            return Some(plain);
        }
        let mut full = self.decide(setting, budget)?;
        if let (Verdict::Unknown, Verdict::Proved, Some(reason)) =
            (full.outcome.verdict, plain.outcome.verdict, &mut full.outcome.reason)
        {
            reason.message += "; it is proved with --disable-undef-input";
        }
        Some(full)
    }

    /// Absent if the answer needs a value of `vscale`.
    fn decide(&self, setting: Setting, budget: &Budget) -> Option<Validation> {
        let (mut refinement, trace) = match self.refinement(setting, budget) {
            Ok(encoded) => encoded,
            Err(Failure { cause: Unmodelled::Unsupported(reason), side }) => {
                return Some(Validation::because(Verdict::Unsupported, side, reason));
            }
            Err(Failure { cause: Unmodelled::TooLarge(reason), side }) => {
                return Some(Validation::because(Verdict::Unknown, side, reason));
            }
            Err(_) => return None,
        };
        let mut shown = match refinement.decide(budget) {
            Decision::Suspected => return None,
            Decision::Unsupported(reason) => {
                let side = if trace.source_reasons.contains(&reason) {
                    Side::Source
                } else {
                    Side::Target
                };
                return Some(Validation::because(Verdict::Unsupported, side, reason));
            }
            Decision::Unknown(stop, _) => {
                let reason = Diagnostic::new(self.span(), stop.to_string());
                return Some(Validation::because(Verdict::Unknown, Side::Source, reason));
            }
            Decision::Proved(_, method) if trace.cuts.is_empty() => {
                let mut proved = Validation::proved(Some(method));
                proved.outcome.warnings.extend(self.never_defined(&mut refinement, budget));
                proved.outcome.assumptions.facts =
                    refinement.machine.facts.iter().map(|it| it.to_string()).collect();
                return Some(proved);
            }
            Decision::Proved(_, method) => return Some(self.check_bounds(setting, method, budget)),
            Decision::Refuted(witness) => counterexample(&witness, &trace),
        };
        let small = explain::small_pointers(&mut refinement.machine, &trace.steps[0]);
        if !refinement.machine.terms.holds(small, &shown.1) {
            refinement.violated = refinement.machine.terms.and(refinement.violated, small);
            if let Decision::Refuted(witness) =
                refinement.decide(&budget.share(0.5).capped(QUICK_STEPS))
            {
                shown = counterexample(&witness, &trace);
            }
        }
        let (mut found, model, method) = shown;
        describe_blocks(&mut refinement.machine, &model, &mut found);
        let refuted = Outcome {
            counterexample: Some(found),
            method: Some(method),
            ..Outcome::new(Verdict::Refuted)
        };
        Some(Validation::of(refuted))
    }

    /// There is no counterexample within the bounds. It is a proof if no execution on which the
    /// source is defined passes them.
    fn check_bounds(&self, setting: Setting, method: Method, budget: &Budget) -> Validation {
        let Ok((mut machine, _, trace)) = self.encode(setting, budget) else {
            let reason = Diagnostic::new(self.span(), "no counterexample within the loop bounds");
            return Validation::because(Verdict::Bounded, Side::Source, reason);
        };
        let mut passes = Obligations::default();
        let any_cut = machine.terms.any(trace.cuts.iter().map(|&(cut, ..)| cut));
        passes.forbid(Mismatch::Effects, any_cut);
        let mut refinement = Refinement::new(machine, passes, None);
        // Any choice of the source that passes a bound counts.
        let query = Query { formula: refinement.violated, choices: Vec::new() };
        let passed = match solve::solve(&mut refinement.machine.terms, &query, budget) {
            Answer::Unsat(other) => return Validation::proved(Some(method.max(other))),
            Answer::Sat(model, _) => {
                trace.cuts.iter().find(|(cut, ..)| refinement.machine.terms.holds(*cut, &model))
            }
            Answer::Unknown(_) => None,
        };
        let &(_, side, span) = passed.unwrap_or(&trace.cuts[0]);
        let (Bound::Exactly(bound) | Bound::Uncertain(bound)) = setting.bounds[side as usize];
        let option = if side == Side::Source { "--src-unroll" } else { "--tgt-unroll" };
        let reason =
            format!("no counterexample, but a loop may repeat more often than {option} {bound}");
        Validation::because(Verdict::Bounded, side, Diagnostic::new(span, reason))
    }

    /// A warning, if the proof holds only because no input gets past the source's assumptions.
    fn never_defined(&self, refinement: &mut Refinement, budget: &Budget) -> Option<Diagnostic> {
        let mut source = self.sides[0].function.instructions.iter();
        let assumption = source.find(|it| it.op == Op::Intrinsic(Intrinsic::Assume));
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

fn counterexample(witness: &Witness, trace: &Trace) -> (Counterexample, Model, Method) {
    let mut found =
        witness.counterexample((&trace.steps[0], &trace.steps[1]), Some(&trace.results));
    for (result, returned) in
        [&mut found.source_result, &mut found.target_result].into_iter().zip(trace.returned)
    {
        result.take_if(|_| !witness.holds(returned));
    }
    explain::show_pointer_inputs(witness, &trace.arguments, &mut found);
    explain_effects(witness, &trace.differences, &mut found);
    (found, witness.model.clone(), witness.method)
}
