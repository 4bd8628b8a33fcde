//! Asks the prover and the optimizer about a sketch.

use std::time::Duration;

use web_time::Instant;

use super::sketch::{Form, Sketch, Value};
use crate::ir::WidthSet;
use crate::solve::Limit;
use crate::syntax::parse_rules;
use crate::verify::{Options, Outcome, Verdict, verify_written};

// In steps, so that the rule does not depend on the machine while there is time.
/// For the questions that choose among sketches.
const TRIAL_STEPS: u64 = 150_000;
/// The widths at which most wrong guesses show, and right ones are soon proved.
const NARROW_WIDTHS: [u32; 7] = [1, 2, 3, 4, 5, 6, 8];

/// What the optimizer does with a rule on the example's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Firing {
    /// It does not match, its precondition is not known to hold, or it never stops firing.
    Never,
    /// All that is missing is a proof.
    Unproved,
    Fires,
}

/// Runs the rule with this text on the example, until a deadline.
type Run<'a> = &'a dyn Fn(&str, Instant) -> Firing;

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub deadline: Instant,
    /// Absent if the rule need not fire.
    pub run: Option<Run<'a>>,
}

impl<'a> Judge<'a> {
    pub fn time_left(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_out_of_time(self) -> bool {
        self.time_left().is_zero()
    }

    /// A judge with this part of the time that is left.
    pub(super) fn share(self, part: f64) -> Judge<'a> {
        Judge { deadline: Instant::now() + self.time_left().mul_f64(part), ..self }
    }

    fn verify(self, sketch: &Sketch, limit: Limit, widths: Option<WidthSet>) -> Outcome {
        match parse_rules(&sketch.text()).pop() {
            Some(parsed) if !self.is_out_of_time() => {
                verify_written(&parsed, &Options { limit, widths, ..Options::default() })
            }
            _ => Outcome::new(Verdict::Unknown),
        }
    }

    /// With all the time that is left.
    pub(super) fn prove(self, sketch: &Sketch) -> Outcome {
        self.verify(sketch, Limit::Time(self.time_left()), None)
    }

    fn trial_limit(self) -> Limit {
        Limit::StepsOrTime(TRIAL_STEPS, self.time_left())
    }

    /// With few steps.
    pub(super) fn glance(self, sketch: &Sketch) -> Outcome {
        self.verify(sketch, self.trial_limit(), None)
    }

    /// The same at narrow widths only, if the rule has any.
    pub(super) fn try_narrow(self, sketch: &Sketch) -> Outcome {
        match self.verify(sketch, self.trial_limit(), Some(NARROW_WIDTHS.into_iter().collect())) {
            Outcome { verdict: Verdict::Vacuous, .. } => self.glance(sketch),
            outcome => outcome,
        }
    }

    /// A source that is always poison or undefined may become anything, which is no fold.
    pub(super) fn can_give_a_value(self, sketch: &Sketch) -> bool {
        let poison = Value::new(Form::Literal, sketch[sketch.source].ty.clone(), "poison".into());
        let spoiled = sketch.edited(|it| it.target = it.add(poison));
        self.try_narrow(&spoiled).verdict != Verdict::Proved
    }

    /// Whether the optimizer finds the rule and its precondition in the example.
    pub(super) fn is_seen_to_match(self, sketch: &Sketch) -> bool {
        self.run.is_some_and(|run| run(&sketch.text(), self.deadline) != Firing::Never)
    }

    pub(super) fn fires(self, sketch: &Sketch) -> bool {
        self.run.is_none_or(|run| run(&sketch.text(), self.deadline) == Firing::Fires)
    }
}

/// Proved, or at least not refuted.
pub fn is_plausible(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Proved | Verdict::Unknown)
}
