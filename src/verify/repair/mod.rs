//! Proposes changes to rules: repairs of refuted ones, and improvements of proved ones.
//!
//! Nothing here is trusted. Each proposal is a new text, which is parsed and proved like any rule
//! before it is shown.

mod candidates;
mod edit;
mod pair;
mod precondition;

use std::cmp::Reverse;
use std::time::Duration;

use edit::{Edit, Written};
pub use pair::repair_pair;
use web_time::Instant;

use super::learn::reach;
use super::{Counterexample, Options, Outcome, Verdict, verify_rule};
use crate::ir::{Flags, Intrinsic, Op, Span, Type};
use crate::rule::{Node, NodeId, NodeKind, Rule, Side, Template};
use crate::semantics;
use crate::solve::{Coverage, Limit};

const MAX_REPAIRS: usize = 4;
/// A repair that needs more edits than this is another rule.
const MAX_EDITS: usize = 4;
/// One part in this many of the time is kept for putting the repairs in order.
const RANKING_PART: u32 = 20;

/// A changed rule or pair that was proved and is not vacuous.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repair {
    /// What was changed, as an instruction to the rule's author.
    pub change: String,
    /// The whole text of the changed rule, or of the changed function of a pair.
    pub text: String,
    pub repaired: Repaired,
    pub(crate) coverage: Coverage,
    /// The lines of that text that are new.
    pub(crate) new_lines: Vec<String>,
}

/// What the text of a repair takes the place of.
#[derive(Clone, Copy, Debug)]
pub enum Repaired {
    Rule,
    /// With its span in the file of its side.
    Function(semantics::Side, Span),
}

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let is_new = |line: &&str| old.lines().all(|old| old.trim() != *line);
    new.lines().map(str::trim).filter(is_new).map(String::from).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    One,
    Several,
}

/// Repairs of the rule in `text`, which `example` refutes. Those that fire most often come first.
pub fn repair_rule(
    text: &str,
    example: &Counterexample,
    options: &Options,
    time: Duration,
    wanted: Wanted,
) -> Vec<Repair> {
    let Some(written) = Written::parse(text.to_string()) else { return Vec::new() };
    let end = Instant::now() + time;
    let mut search = Search::new(&written, options, time - time / RANKING_PART, wanted);
    search.repair(example);
    let mut found = search.found;
    if found.len() > 1 {
        let reach = |found: &Found| {
            found.ranks_as.or_else(|| (Instant::now() < end).then(|| reach(&found.changed.rule)))
        };
        found.sort_by_cached_key(|found| Reverse(reach(found)));
    }
    found.dedup_by(|a, b| a.edits == b.edits);
    found.truncate(if wanted == Wanted::One { 1 } else { MAX_REPAIRS });
    found.into_iter().map(|found| found.into_repair(&written)).collect()
}

/// Changes to a proved rule that keep it proved for `coverage`. Each holds alone.
pub fn improve_rule(
    text: &str,
    coverage: &Coverage,
    options: &Options,
    time: Duration,
) -> Vec<Repair> {
    let Some(written) = Written::parse(text.to_string()) else { return Vec::new() };
    let mut search = Search::new(&written, options, time, Wanted::Several);
    search.each(candidates::improvements(&written));
    let covers = |found: &Found| match (coverage, &found.coverage) {
        (Coverage::Widths(old), Coverage::Widths(new)) => {
            old.iter().all(|width| new.contains(width))
        }
        (Coverage::All, Coverage::Widths(_)) => false,
        _ => true,
    };
    search.found.into_iter().filter(covers).map(|found| found.into_repair(&written)).collect()
}

/// A source that is always poison or undefined may be replaced by anything, which repairs nothing.
fn can_give_a_value(rule: &Rule, options: &Options) -> bool {
    let mut spoiled = rule.clone();
    let mut add = |kind, ty| {
        spoiled.nodes.push(Node { kind, ty, name: None, span: rule.span });
        NodeId(spoiled.nodes.len() as u32 - 1)
    };
    let root = match rule[rule.source.root].ty.clone() {
        Type::Void => {
            let (op, operands) =
                (Op::Intrinsic(Intrinsic::Assume), vec![add(NodeKind::Zero, Type::BOOL)]);
            let unreachable = Template { op, flags: Flags::empty(), operands, call: None };
            add(NodeKind::Instruction(unreachable), Type::Void)
        }
        ty => add(NodeKind::Poison, ty),
    };
    spoiled.target = Side { statements: vec![root], root };
    verify_rule(&spoiled, options).verdict == Verdict::Refuted
}

struct Found {
    edits: Vec<Edit>,
    changed: Written,
    coverage: Coverage,
    /// The reach of a longer repair that this one is to come before.
    ranks_as: Option<usize>,
}

enum Attempt {
    Proved(Box<Found>),
    Refuted(Box<Counterexample>),
    /// Time ran out.
    Undecided,
    /// The edited rule is malformed, vacuous or not modelled.
    Useless,
}

struct Search<'a> {
    written: &'a Written,
    options: &'a Options,
    deadline: Instant,
    /// The time for one attempt, so that a hard one does not starve the rest.
    slice: Duration,
    wanted: Wanted,
    found: Vec<Found>,
    /// The first attempt that ran out of time. It gets what is left if no other succeeds.
    postponed: Option<Vec<Edit>>,
}

impl Found {
    fn into_repair(self, original: &Written) -> Repair {
        let changes: Vec<String> = self.edits.iter().map(|edit| original.describe(edit)).collect();
        let new_lines = changed_lines(&original.text, &self.changed.text);
        let (change, coverage) = (changes.join(", and "), self.coverage);
        Repair { change, text: self.changed.text, repaired: Repaired::Rule, coverage, new_lines }
    }
}

impl<'a> Search<'a> {
    fn new(written: &'a Written, options: &'a Options, time: Duration, wanted: Wanted) -> Self {
        // A refutation comes fast, so an attempt that lasts is the likeliest to succeed.
        let slice = if wanted == Wanted::One { time } else { time / 3 };
        let deadline = Instant::now() + time;
        Search { written, options, deadline, slice, wanted, found: Vec::new(), postponed: None }
    }

    fn repair(&mut self, example: &Counterexample) {
        let (written, rule) = (self.written, &self.written.rule);
        let weaker = candidates::weaker_target(rule);
        self.each(weaker.clone());
        self.together(&weaker);

        let typing = example.typing(rule).unwrap_or_default();
        let width = |node| match typing.resolve(rule[node].ty.scalar()) {
            Type::Int(width) => Some(width),
            _ => None,
        };
        let limits = candidates::width_limits(written, width);
        for kind in &limits {
            kind.iter().any(|edit| self.keep_if_proved(vec![edit.clone()]));
        }
        let (required, guarantees) =
            (candidates::required_flags(rule), candidates::guarantees(written));
        self.each(required.clone());
        self.learn_preconditions(example);
        self.each(guarantees.clone());

        self.slice = Duration::MAX;
        if let Some(edits) = self.postponed.take().filter(|_| self.found.is_empty()) {
            self.keep_if_proved(edits);
        }
        for more in [required, guarantees, limits.into_iter().flatten().take(1).collect()] {
            if !more.is_empty() {
                self.together(&[weaker.clone(), more].concat());
            }
        }
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    fn is_over(&self) -> bool {
        self.is_out_of_time() || self.wanted == Wanted::One && !self.found.is_empty()
    }

    /// For a proof that starts now.
    fn options_now(&self) -> Options {
        let time = self.deadline.saturating_duration_since(Instant::now()).min(self.slice);
        Options { limit: Limit::Time(time), emit_smt: false, ..self.options.clone() }
    }

    fn attempt(&mut self, edits: &[Edit]) -> Attempt {
        if self.is_out_of_time() {
            return Attempt::Undecided;
        }
        let Some(changed) = self.written.edited(edits) else { return Attempt::Useless };
        match verify_rule(&changed.rule, &self.options_now()) {
            Outcome { verdict: Verdict::Proved, coverage: Some(coverage), .. }
                if can_give_a_value(&changed.rule, &self.options_now()) =>
            {
                Attempt::Proved(Box::new(Found {
                    edits: edits.to_vec(),
                    changed,
                    coverage,
                    ranks_as: None,
                }))
            }
            Outcome { counterexample: Some(example), .. } => Attempt::Refuted(Box::new(example)),
            Outcome { verdict: Verdict::Unknown, .. } => {
                self.postponed.get_or_insert_with(|| edits.to_vec());
                Attempt::Undecided
            }
            _ => Attempt::Useless,
        }
    }

    fn keep_if_proved(&mut self, edits: Vec<Edit>) -> bool {
        if self.is_over() {
            return false;
        }
        let Attempt::Proved(found) = self.attempt(&edits) else { return false };
        let found = self.minimise(*found);
        self.found.extend(Some(found).filter(|found| found.edits.len() <= MAX_EDITS));
        true
    }

    /// Tries each edit alone.
    fn each(&mut self, edits: Vec<Edit>) {
        for edit in edits {
            self.keep_if_proved(vec![edit]);
        }
    }

    /// Where no repair is known yet, tries all the edits at once.
    fn together(&mut self, edits: &[Edit]) {
        if self.found.is_empty() && edits.len() > 1 {
            self.keep_if_proved(edits.to_vec());
        }
    }

    /// Leaves out the edits that are not needed, the last first.
    fn minimise(&mut self, mut found: Found) -> Found {
        for position in (0..found.edits.len()).rev() {
            let mut fewer = found.edits.clone();
            fewer.remove(position);
            if !fewer.is_empty()
                && let Attempt::Proved(smaller) = self.attempt(&fewer)
            {
                found = *smaller;
            }
        }
        found
    }
}
