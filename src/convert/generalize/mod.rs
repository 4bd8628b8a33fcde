//! From one example of a fold to a general rule.
//!
//! `read` finds the fold, `trim` cuts it down, `constants` frees its numbers, and `polish` and
//! `widen` improve what is proved. None of them is trusted: the text that comes out has been parsed
//! and proved like any rule.

mod constants;
mod judge;
mod polish;
mod read;
mod readings;
mod sketch;
mod trim;
mod types;
mod widen;
mod write;

use std::time::Duration;

pub use judge::{Firing, Judge};
use polish::Proved;
pub use read::is_unchanged;
use sketch::Sketch;
use trim::Trimmed;
use types::Freedom;

use super::readings::MAX_INSTRUCTIONS;
use crate::ir::{Function, Type};
use crate::solve::Coverage;
use crate::verify::{Outcome, Verdict};

// Parts of the time that is left when each step begins.
const TRIMMING: f64 = 0.3;
const FIXED_PROOF: f64 = 0.3;
const GUESSING: f64 = 0.65;
const BY_ONE_LANE: f64 = 0.7;
const ONE_PROOF: f64 = 0.55;
/// A rule that is proved already is not worth a long wait for a better one.
const POLISHING: Duration = Duration::from_millis(1500);

/// A proved rule.
#[derive(Clone, Debug)]
pub struct General {
    pub text: String,
    /// For the example's own operations, where the rule lists others too.
    pub strength: Strength,
}

/// How a precondition compares with the weakest one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Strength {
    /// Nothing was learned about constants or widths.
    NotLearned,
    /// Every excluded constant that was tried makes the rule wrong, or its source undefined.
    Weakest,
    /// Some excluded constants seem right, and none was proved to be.
    Unknown,
    /// The rule is right under this condition too.
    Stronger(String),
}

impl Strength {
    pub fn is_weakest(&self) -> Option<bool> {
        match self {
            Strength::NotLearned | Strength::Unknown => None,
            Strength::Weakest => Some(true),
            Strength::Stronger(_) => Some(false),
        }
    }
}

/// The most general rule that is proved in time and fires on the source.
pub fn generalize(name: &str, sides: [&Function; 2], judge: Judge) -> Option<(Outcome, General)> {
    if sides.iter().any(|side| side.instructions.len() > MAX_INSTRUCTIONS) {
        return None;
    }
    // Only the optimizer can tell whether the rule of one lane covers the others.
    let lane = read::telling_lane(sides).filter(|_| judge.run.is_some());
    lane.and_then(|_| generalize_folds(name, (sides, lane), judge.share(BY_ONE_LANE)))
        .or_else(|| generalize_folds(name, (sides, None), judge))
}

fn generalize_folds(
    name: &str,
    (sides, lane): ([&Function; 2], Option<usize>),
    judge: Judge,
) -> Option<(Outcome, General)> {
    let mut folds = read::folds(sides, lane);
    folds.iter_mut().for_each(|fold| fold.name = name.to_string());
    let Trimmed { mut sketch, mut flagged, freedom } = trim::trim(folds, judge.share(TRIMMING))?;
    for each in [&mut sketch].into_iter().chain(&mut flagged).filter(|_| lane.is_some()) {
        each.headers.push("Lanes: differ, poison".into());
    }

    // The example at its own types is proved first, so that there is something to show.
    let fixed =
        prove(sketch.typed(Freedom { integers: false, ..freedom }), judge.share(FIXED_PROOF));
    let flagged = flagged.map(|it| it.typed(freedom));
    let guesses =
        constants::guesses(&sketch.typed(freedom), flagged.as_ref(), judge.share(GUESSING));
    let general = guesses.into_iter().find_map(|mut guess| {
        let renamed = polish::number_symbols(&mut guess.sketch);
        let strength = match guess.strength {
            _ if guess.sketch.clauses.is_empty() => Strength::NotLearned,
            Strength::Stronger(condition) => Strength::Stronger(renamed(&condition)),
            other => other,
        };
        Some((prove(guess.sketch, judge.share(ONE_PROOF))?, strength))
    });
    let (mut proved, strength) = general.or_else(|| {
        let fixed = fixed.or_else(|| prove(sketch.typed(Freedom::default()), judge));
        Some((fixed?, Strength::NotLearned))
    })?;

    let judge = judge.share((POLISHING.div_duration_f64(judge.time_left())).min(1.0));
    proved.drop_flags(judge.share(0.3));
    proved.untie_types(judge.share(0.3));
    proved.widen(judge.share(0.6));
    proved.keep_flags(judge);
    Some((proved.outcome, General { text: proved.sketch.text(), strength }))
}

/// Where time runs out, the rule is kept to the widths that were proved and those of the example.
fn prove(mut sketch: Sketch, judge: Judge) -> Option<Proved> {
    polish::require_single_uses(&mut sketch);
    if !judge.fires(&sketch) {
        return None;
    }
    let mut outcome = judge.share(ONE_PROOF).prove(&sketch);
    if let (Verdict::Unknown, Some(Coverage::Widths(proved))) = (outcome.verdict, &outcome.coverage)
    {
        let width =
            |id| if let Type::Int(width) = sketch[id].ty.scalar() { Some(*width) } else { None };
        let own = Vec::from_iter(sketch.all().into_iter().filter_map(width));
        let usual = proved.iter().filter(|it| *it <= 8 || it.is_power_of_two());
        let widths = crate::ir::WidthSet::from_iter(usual.chain(own));
        sketch.headers.push(format!("Widths: {widths}"));
        outcome = judge.prove(&sketch);
    }
    (outcome.verdict == Verdict::Proved).then_some(Proved { sketch, outcome })
}
