//! The last steps of a rule: its symbols' names, its tests of profit, and the flags that it keeps.

use indexmap::IndexSet;

use super::judge::Judge;
use super::readings::is_symbol;
use super::sketch::{Argument, Id, Sketch};
use super::write::replace_words;
use crate::ir::{Flags, Type};
use crate::rule::Test;
use crate::solve::Coverage;
use crate::verify::{Outcome, Verdict};

/// A sketch with its proof.
pub struct Proved {
    pub sketch: Sketch,
    pub outcome: Outcome,
}

/// The symbols as `C`, or as `C1`, `C2` and so on in the order of the source. Gives what renames them
/// in another text.
pub fn number_symbols(sketch: &mut Sketch) -> impl Fn(&str) -> String + use<> {
    let texts = sketch.matched().into_iter().map(|id| sketch[id].text.clone());
    let symbols = IndexSet::<String>::from_iter(texts.filter(|it| is_symbol(it)));
    let new = move |word: &str| {
        let position = symbols.get_index_of(word)?;
        Some(if symbols.len() == 1 { "C".into() } else { format!("C{}", position + 1) })
    };
    sketch.respell(&new);
    move |text| replace_words(text, &new)
}

/// Each new instruction but one must be paid for by one that dies with the root.
pub fn require_single_uses(sketch: &mut Sketch) {
    let (matched, kept) = (sketch.matched(), sketch.below([sketch.target]));
    let mut dying = vec![sketch.source];
    let wanted = sketch.instructions(sketch.built()).len();
    for id in sketch.instructions(matched.clone()).into_iter().rev() {
        let uses =
            |&user: &Id| sketch[user].operands.iter().filter(|&&it| it == id).map(move |_| user);
        let users = Vec::from_iter(matched.iter().flat_map(uses));
        let can_die = !kept.contains(&id) && !sketch[id].has_other_uses;
        if can_die && dying.len() < wanted && matches!(users[..], [user] if dying.contains(&user)) {
            dying.push(id);
        }
    }
    sketch
        .tests
        .extend(dying[1..].iter().rev().map(|&id| (Test::HasOneUse, vec![Argument::Value(id)])));
}

impl Proved {
    /// Takes the change if it is proved for as many widths, and still fires.
    pub fn adopt(&mut self, changed: Sketch, judge: Judge) -> bool {
        let outcome = judge.prove(&changed);
        let covers = match (&self.outcome.coverage, &outcome.coverage) {
            (Some(Coverage::Widths(old)), Some(Coverage::Widths(new))) => {
                old.iter().all(|it| new.contains(it))
            }
            (Some(Coverage::All), Some(Coverage::Widths(_))) => false,
            _ => true,
        };
        let is_adopted = outcome.verdict == Verdict::Proved && covers && judge.fires(&changed);
        if is_adopted {
            *self = Proved { sketch: changed, outcome };
        }
        is_adopted
    }

    /// Takes from the source each flag that the rule does not need.
    pub fn drop_flags(&mut self, judge: Judge) {
        for id in self.sketch.matched() {
            for flag in self.sketch[id].flags.iter() {
                let fewer = self.sketch.edited(|it| it[id].flags -= flag);
                if judge.try_narrow(&fewer).verdict == Verdict::Proved {
                    self.adopt(fewer, judge.share(0.5));
                }
            }
        }
    }

    /// Lets the types that the example has alike differ, where the rule allows.
    pub fn untie_types(&mut self, judge: Judge) {
        let tied = self.sketch.values.iter().map(|it| it.annotation.clone());
        for name in IndexSet::<String>::from_iter(tied.filter(|it| it.starts_with("Ty"))) {
            let mut untied = self.sketch.clone();
            untied
                .values
                .iter_mut()
                .filter(|it| it.annotation == name)
                .for_each(|it| it.annotation.clear());
            if judge.try_narrow(&untied).verdict == Verdict::Proved {
                self.adopt(untied, judge.share(0.5));
            }
        }
    }

    /// Gives the new instructions each flag that holds, or that holds if the matched ones have it.
    pub fn keep_flags(&mut self, judge: Judge) {
        let mut flagged = self.sketch.clone();
        for id in self.sketch.built() {
            for flag in (possible_flags(&self.sketch, id) - self.sketch[id].flags).iter() {
                flagged = with_flag(&flagged, id, flag, judge).unwrap_or(flagged);
            }
        }
        if flagged.text() != self.sketch.text() {
            self.adopt(flagged, judge);
        }
    }
}

/// The sketch with a flag on a new instruction, or else with that flag carried from as few
/// instructions as it takes.
fn with_flag(sketch: &Sketch, id: Id, flag: Flags, judge: Judge) -> Option<Sketch> {
    let if_right = |it: Sketch| (judge.try_narrow(&it).verdict == Verdict::Proved).then_some(it);
    let carrying = |givers: &[Id]| {
        let names = Vec::from_iter(givers.iter().map(|&it| &*sketch[it].text));
        let carried =
            Some(format!("{flag}({})", names.join(", "))).filter(|_| !names.is_empty())?;
        if_right(sketch.edited(|it| it[id].carried.push(carried)))
    };
    if let Some(flagged) = if_right(sketch.edited(|it| it[id].flags |= flag)) {
        return Some(flagged);
    }
    // These say something of two particular operands, so another instruction's serves only by chance.
    let is_local = flag.intersects(Flags::SAMESIGN | Flags::DISJOINT);
    let mut givers = if is_local { vec![sketch.source] } else { sketch.matched() };
    givers.retain(|&it| (possible_flags(sketch, it) - sketch[it].flags).contains(flag));
    let mut carried = carrying(&givers)?;
    for giver in givers.clone().into_iter().filter(|_| !Flags::FAST.contains(flag)) {
        let fewer = Vec::from_iter(givers.iter().copied().filter(|&it| it != giver));
        if let Some(right) = carrying(&fewer) {
            (carried, givers) = (right, fewer);
        }
    }
    Some(carried)
}

fn possible_flags(sketch: &Sketch, id: Id) -> Flags {
    let is_float = |&it: &Id| matches!(sketch[it].ty.scalar(), Type::Float(_));
    let on_floats = sketch[id].operands.iter().chain([&id]).any(is_float);
    let allowed = sketch[id].op().map_or(Flags::empty(), |op| op.allowed_flags());
    allowed - if on_floats { Flags::PERMISSIONS } else { Flags::FAST }
}
