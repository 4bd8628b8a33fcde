//! Repairs a refuted pair of functions. Each proposal is a new text, which is parsed and validated
//! like any pair before it is shown.

mod edit;

use std::time::Duration;

use edit::{Edit, Text};
use web_time::Instant;

use super::{MAX_EDITS, Repair, Repaired, changed_lines};
use crate::ir::{Constant, Effect, Function, Module, Op, ValueRef};
use crate::semantics::{Definition, Side};
use crate::solve::{Coverage, Limit};
use crate::syntax::ll::entity::patched;
use crate::syntax::parse_module_recovering;
use crate::verify::{Options, Unroll, Verdict, verify_functions};

/// The search is bounded in attempts and steps, so that its answer does not depend on the machine.
const MAX_ATTEMPTS: usize = 32;
const ATTEMPT_STEPS: u64 = 300_000;
/// Each attempt parses the modules and encodes the functions anew.
const MAX_MODULE_BYTES: usize = 1 << 18;
const MAX_INSTRUCTIONS: usize = 100;

/// The source and the target, each with the text of its module. It takes no more than `time`.
pub fn repair_pair(
    sides: [(&str, &Function); 2],
    options: &Options,
    unroll: Unroll,
    time: Duration,
) -> Option<Repair> {
    let is_small = |(module, function): &(&str, &Function)| {
        module.len() <= MAX_MODULE_BYTES && function.instructions.len() <= MAX_INSTRUCTIONS
    };
    if !sides.iter().all(is_small) {
        return None;
    }
    let excused = options.excused.clone().filter(|it| !it.is_empty());
    let mut search = Search {
        sides: sides.map(|(module, function)| Text { module, function }),
        options: Options { excused, emit_smt: false, ..options.clone() },
        unroll,
        deadline: Instant::now().checked_add(time)?,
        attempts_left: MAX_ATTEMPTS,
    };
    let edits = search.weaken_target().or_else(|| search.strengthen_source())?;
    search.repair(&edits)
}

struct Search<'a> {
    sides: [Text<'a>; 2],
    options: Options,
    unroll: Unroll,
    deadline: Instant,
    attempts_left: usize,
}

impl Search<'_> {
    /// No such edit makes a right target wrong, so one attempt tells whether any set of them helps.
    fn weaken_target(&mut self) -> Option<Vec<Edit>> {
        let [parameters, instructions] = self.sides[1].freezes();
        let mut edits = Vec::new();
        for more in [self.sides[1].drops(), parameters, instructions] {
            if more.is_empty() {
                continue;
            }
            edits.extend(more);
            if self.proves(&edits) {
                return Some(self.needed(&[], &edits)).filter(|it| it.len() <= MAX_EDITS);
            }
        }
        None
    }

    fn strengthen_source(&mut self) -> Option<Vec<Edit>> {
        // Only the result is checked for being always poison, not what is stored or passed on.
        let passes_values_on = |op: &Op| {
            matches!(op.effect(), Effect::Anything | Effect::Access { writes: Some(_), .. })
        };
        if self.sides[0].function.instructions.iter().any(|it| passes_values_on(&it.op)) {
            return None;
        }
        let mut each_alone = self.sides[0].required_flags().into_iter().map(|edit| vec![edit]);
        each_alone.find(|edits| self.proves(edits) && self.can_give_a_value(edits))
    }

    /// Those of `edits` that are needed beside `given`, where all together are proved and `given`
    /// alone is not. It halves the list, and prefers the earlier ones.
    fn needed(&mut self, given: &[Edit], edits: &[Edit]) -> Vec<Edit> {
        if edits.len() < 2 {
            return edits.to_vec();
        }
        let (early, late) = edits.split_at(edits.len() / 2);
        let with_early = [given, early].concat();
        if self.proves(&with_early) {
            return self.needed(given, early);
        }
        let late = self.needed(&with_early, late);
        let with_late = [given, &late].concat();
        if self.proves(&with_late) { late } else { [self.needed(&with_late, early), late].concat() }
    }

    fn proves(&mut self, edits: &[Edit]) -> bool {
        self.verdict(edits, |_| {}) == Some(Verdict::Proved)
    }

    /// A source that is always poison or undefined may be replaced by anything, which repairs nothing.
    fn can_give_a_value(&mut self, edits: &[Edit]) -> bool {
        let spoil = |target: &mut Function| {
            for exit in target.instructions.iter_mut().filter(|it| it.op == Op::Ret) {
                match exit.operands.first_mut() {
                    Some(result) => result.value = ValueRef::Constant(Constant::Poison),
                    None => exit.op = Op::Unreachable,
                }
            }
        };
        self.verdict(edits, spoil) == Some(Verdict::Refuted)
    }

    /// Absent if the search is over, or the edited text is malformed.
    fn verdict(&mut self, edits: &[Edit], change_target: fn(&mut Function)) -> Option<Verdict> {
        self.attempts_left = self.attempts_left.checked_sub(1)?;
        let time = self.deadline.checked_duration_since(Instant::now())?;
        self.options.limit = Limit::StepsOrTime(ATTEMPT_STEPS, time);
        let [(_, old), (_, new)] = &self.edited(edits)?;
        let [source, target] = self.sides.map(|side| &side.function.name);
        let mut target = new.functions.get(target)?.clone();
        change_target(&mut target);
        let source = Definition { module: old, function: old.functions.get(source)? };
        let target = Definition { module: new, function: &target };
        let verdict = verify_functions(source, target, &self.options, self.unroll).outcome.verdict;
        // The other attempts would be as dear.
        if !matches!(verdict, Verdict::Proved | Verdict::Refuted | Verdict::Error) {
            self.attempts_left = self.attempts_left.saturating_sub(MAX_ATTEMPTS / 2);
        }
        Some(verdict)
    }

    /// The text and the module of each side. Where the two share one, it has the edits of both.
    fn edited(&self, edits: &[Edit]) -> Option<[(String, Module); 2]> {
        let splices = |side: Side| {
            self.sides[side as usize].splices(edits.iter().filter(|it| it.side() == side))
        };
        let read = |side: Side, splices| {
            let text = patched(self.sides[side as usize].module, splices);
            let module = parse_module_recovering(&text).ok()?;
            Some((text, module))
        };
        let [of_source, of_target] = Side::BOTH.map(splices);
        if !std::ptr::eq(self.sides[0].module, self.sides[1].module) {
            return Some([read(Side::Source, of_source)?, read(Side::Target, of_target)?]);
        }
        let mut all = [of_source, of_target].concat();
        all.sort_by_key(|(span, _)| *span);
        let shared = read(Side::Source, all)?;
        Some([shared.clone(), shared])
    }

    /// All of `edits` are of one side.
    fn repair(&self, edits: &[Edit]) -> Option<Repair> {
        let side = edits.first()?.side();
        let (old, (text, module)) =
            (self.sides[side as usize], &self.edited(edits)?[side as usize]);
        let new = &text[module.functions.get(&old.function.name)?.span.range()];
        let changes: Vec<String> = edits.iter().map(|edit| old.describe(edit)).collect();
        Some(Repair {
            change: changes.join(", and "),
            text: new.into(),
            repaired: Repaired::Function(side, old.function.span),
            coverage: Coverage::Fixed,
            new_lines: changed_lines(&old.module[old.function.span.range()], new),
        })
    }
}
