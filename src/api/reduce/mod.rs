//! Cuts a refuted pair down to the instructions that matter.
//!
//! Where the pass can be run again, only the source is cut, and the pass makes each new target.
//! Otherwise both sides are cut together. `case.rs` decides whether a smaller case still fails.

mod case;

use std::time::Duration;

use case::{Case, Judge};
use web_time::Instant;

use super::pairs::Pair;
use super::tv::Settings;
use super::{Host, Pipeline, Result};
use crate::convert::reduce::{Callees, Change, Cut, Stage};

/// What is cleared away after each cut. A fault may need a dead value or an empty block, so less
/// and less is.
const TIDYINGS: [&[Change]; 4] =
    [&[Change::Sweep, Change::Merge], &[Change::Sweep], &[Change::Merge], &[]];

const STOPPED: &str = "it was stopped early, and more --reduce-timeout may make it smaller";

pub struct Reduced {
    /// A module with `@src` and `@tgt`.
    pub text: String,
    pub summary: String,
}

struct Reduction<'a> {
    judge: Judge<'a>,
    best: Case,
    attempts: usize,
    host: Host<'a>,
}

/// `time` is for all of it.
pub fn run(pair: &Pair, settings: &Settings, time: Duration, host: Host) -> Result<Reduced> {
    let (title, deadline) = (pair.subject().title(), Instant::now() + time);
    host.listener.status(Some(&format!("reducing {title}")));
    let judge = Judge::new(pair, settings, deadline);
    let pipeline = settings.search.pipeline.filter(|_| !pair.is_reversed);
    let rerun = pipeline.and_then(|pipeline| with_pass(pair, pipeline, &judge));
    let (judge, best) = match &rerun {
        Some((passes, callees, case)) => (
            judge.rerunning(pipeline.map(|it| Pipeline { passes, ..it }), *callees),
            Some(case.clone()),
        ),
        None => (judge.clone(), judge.case_of_pair(pair)),
    };
    let Some(best) = best else {
        host.listener.status(None);
        if !judge.is_over() {
            return Err(format!(
                "cannot reduce {title}: it is not refuted once both sides share a module"
            )
            .into());
        }
        return Ok(Reduced {
            text: case::side_by_side(pair),
            summary: format!("{title} as it is; {STOPPED}"),
        });
    };
    if pipeline.is_some() && rerun.is_none() {
        host.warning(
            "the fault does not recur when the pass runs on the function alone, so both sides are \
             cut together, and the pass may not miscompile the result",
        );
    }
    let mut reduction = Reduction { judge, best, attempts: 0, host };
    TIDYINGS.into_iter().for_each(|tidying| reduction.cut_all(tidying));
    host.listener.status(None);

    let [old, new] = pair.sides().map(|(_, function)| function.instructions.len());
    let [source, target] = reduction.best.instructions;
    let mut summary =
        format!("{title}, from {old} and {new} instructions to {source} and {target}");
    if reduction.judge.is_over() {
        summary += &format!("; {STOPPED}");
    }
    let arguments = pipeline.iter().flat_map(|it| it.arguments);
    let more = String::from_iter(arguments.map(|it| format!(" {}", it.display())));
    let origin = rerun
        .as_ref()
        .map(|(passes, ..)| format!("; opt{more} -passes='{passes}' turns @src into @tgt.\n\n"));
    Ok(Reduced { text: origin.unwrap_or_default() + &reduction.best.written, summary })
}

/// The passes that miscompile the source without the rest of its module, and what they need of it.
fn with_pass(pair: &Pair, pipeline: Pipeline, judge: &Judge) -> Option<(String, Callees, Case)> {
    let attempt = |passes: String| {
        let (callees, case) =
            [Callees::Declared, Callees::Defined].into_iter().find_map(|callees| {
                let judge =
                    judge.rerunning(Some(Pipeline { passes: &passes, ..pipeline }), callees);
                Some((callees, judge.case_of_pair(pair)?))
            })?;
        Some((passes, callees, case))
    };
    match &pair.step {
        Some(step) => {
            let module = case::source_alone(pair, Callees::Defined);
            pipeline.parts_named(&step.passes, &module, judge.deadline).find_map(attempt)
        }
        None => attempt(pipeline.never_aborting()),
    }
}

impl Reduction<'_> {
    /// Makes cuts until none is left that keeps the fault.
    fn cut_all(&mut self, tidying: &[Change]) {
        let tidied = self.judge.after(&self.best, &Cut::default(), tidying, |_| true);
        let Some(tidied) = tidied else { return };
        self.best = tidied;
        while self.cut_some(&Stage::COARSE, tidying) || self.cut_some(&Stage::FINE, tidying) {}
    }

    /// Tries ever smaller cuts until some are kept. Large ones of every kind come before small ones
    /// of any, so a long function costs few more attempts than a short one.
    fn cut_some(&mut self, stages: &[Stage], tidying: &[Change]) -> bool {
        let (before, mut parts, mut stages) = (self.best.size, 1, stages.to_vec());
        while self.best.size == before && !stages.is_empty() && !self.judge.is_over() {
            stages.retain(|&stage| self.cut_stage(stage, parts, tidying) > 1);
            parts *= 2;
        }
        self.best.size != before
    }

    /// Divides the cuts of a kind into parts, and tries each part at once; or its first cut, if
    /// they do not combine. Gives the length of a part.
    fn cut_stage(&mut self, stage: Stage, parts: usize, tidying: &[Change]) -> usize {
        let mut cuts = self.best.cuts(stage);
        let (mut start, length) = (0, cuts.len().div_ceil(parts));
        while start < cuts.len() && !self.judge.is_over() {
            let end = if stage.combines() { cuts.len().min(start + length) } else { start + 1 };
            let is_kept = self.keeps(&Cut::all(&cuts[start..end]), tidying);
            if is_kept {
                cuts = self.best.cuts(stage);
            }
            // The cuts that follow a whole part move up into its place.
            if !is_kept || end - start < length {
                start += length;
            }
        }
        length
    }

    fn keeps(&mut self, cut: &Cut, tidying: &[Change]) -> bool {
        self.attempts += 1;
        let (count, attempts) = (self.best.instructions[0], self.attempts);
        self.host
            .listener
            .status(Some(&format!("reducing: {count} instructions, attempt {attempts}")));
        let smaller = self.judge.after(&self.best, cut, tidying, |size| size < self.best.size);
        smaller.map(|case| self.best = case).is_some()
    }
}
