//! Cuts an example down to the fold itself. Types and constants stay as they are.

use super::judge::{Judge, is_plausible};
use super::sketch::{Argument, Form, Id, Sketch, Value};
use super::types::Freedom;
use crate::ir::{Op, Type};
use crate::rule::Test;
use crate::verify::Verdict;

/// The number of tests grows with the square of this.
const MAX_TESTED_VALUES: usize = 6;

#[derive(Clone, Copy)]
struct Trimmer<'a> {
    judge: Judge<'a>,
    /// The example itself is not proved at a glance, so no part of it is expected to be.
    is_hard: bool,
}

pub struct Trimmed {
    pub sketch: Sketch,
    /// The same with the flags that the example can do without. Other constants may need them.
    pub flagged: Option<Sketch>,
    pub freedom: Freedom,
}

/// The least part of one of the folds that is right as a rule, with the types that can be free.
pub fn trim(folds: Vec<Sketch>, judge: Judge) -> Option<Trimmed> {
    let (mut sketch, trimmer) = folds.into_iter().find_map(|fold| core(fold, judge))?;
    trimmer.drop_tests(&mut sketch);
    trimmer.cut(&mut sketch);
    let mut flagged = Some(sketch.clone()).filter(|_| trimmer.drop_flags(&mut sketch));
    if flagged.is_some() {
        let shared = sketch.edited(|it| it.share(|old, new| old == new));
        trimmer.adopt(&mut sketch, shared);
        trimmer.cut(&mut sketch);
    }
    for each in [&mut sketch].into_iter().chain(&mut flagged) {
        each.scalarize();
        each.rename();
    }
    let can_be = |freedom| {
        let freed = sketch.typed(freedom);
        freed.text() == sketch.typed(Freedom::default()).text()
            || is_plausible(&judge.glance(&freed))
    };
    let booleans = can_be(Freedom { booleans: true, ..Freedom::default() });
    let floats = can_be(Freedom { floats: true, ..Freedom::default() });
    Some(Trimmed { sketch, flagged, freedom: Freedom { integers: true, booleans, floats } })
}

/// The innermost pair of values that is right, within what both sides do alike.
fn core(fold: Sketch, judge: Judge) -> Option<(Sketch, Trimmer)> {
    let layers = Vec::from_iter(std::iter::successors(Some(fold), inner));
    let verdict = |sketch: &Sketch| judge.glance(&sketch.typed(Freedom::default())).verdict;
    let trimmer = |is_hard| Trimmer { judge, is_hard };
    for layer in layers.iter().rev().filter(|it| it.is_closed()) {
        match verdict(layer) {
            Verdict::Proved => return Some((layer.clone(), trimmer(false))),
            Verdict::Unknown => return Some((layer.clone(), trimmer(true))),
            _ => {}
        }
    }
    // It rests on what the example knows of its inputs, or on their not being partly undef.
    layers.iter().rev().filter(|it| it.is_closed()).find_map(|layer| {
        let known = with_known_facts(layer, judge);
        let is_right = |it: &Sketch| verdict(it) == Verdict::Proved;
        let repaired = match is_right(&known) {
            true => known,
            false => with_freezes(&known, is_right)?,
        };
        Some((repaired, trimmer(false)))
    })
}

/// The operands in which the roots differ, if they differ in nothing else.
fn inner(sketch: &Sketch) -> Option<Sketch> {
    let (source, target) = (sketch.source, sketch.target);
    sketch.aligned_operands(source, target).into_iter().find_map(|operands| {
        let pairs = sketch[source].operands.iter().copied().zip(operands);
        let mut differing = pairs.filter(|&(old, new)| !sketch.are_same(old, new));
        let (source, target) = differing.next().filter(|_| differing.next().is_none())?;
        (sketch[source].ty == sketch[target].ty).then(|| Sketch {
            source,
            target,
            ..sketch.clone()
        })
    })
}

/// With each test that the optimizer finds true of the example.
fn with_known_facts(sketch: &Sketch, judge: Judge) -> Sketch {
    use Test::*;
    let mut values = sketch.below([sketch.source]);
    values.retain(|&id| !sketch[id].is_constant() && id != sketch.source);
    values.sort_by_key(|&id| sketch[id].op().is_some());
    values.truncate(MAX_TESTED_VALUES);
    // The earlier of two that serve alike is kept.
    let mut tests = Vec::new();
    for &id in &values {
        let of_type = match sketch[id].ty.scalar() {
            Type::Int(2..) => {
                &[IsKnownNonZero, IsKnownNonNegative, IsKnownNegative, IsPowerOf2OrZero, IsPowerOf2]
                    [..]
            }
            Type::Float(_) => {
                &[IsKnownNeverNan, IsKnownNeverInfinity, CannotBeNegativeZero, SignBitMustBeZero]
            }
            Type::Ptr(_) => &[IsKnownNonZero],
            _ => &[],
        };
        let all = [IsGuaranteedNotToBeUndef, IsGuaranteedNotToBePoison].iter().chain(of_type);
        tests.extend(all.map(|&test| (test, vec![Argument::Value(id)])));
        let is_partner =
            |&&it: &&Id| id < it && sketch[it].ty == sketch[id].ty && of_type.contains(&IsPowerOf2);
        tests.extend(
            values
                .iter()
                .filter(is_partner)
                .map(|&it| (HaveNoCommonBitsSet, vec![Argument::Value(id), Argument::Value(it)])),
        );
        if of_type.contains(&IsPowerOf2) {
            tests.extend(bounds(sketch, id));
        }
    }
    let typed = sketch.typed(Freedom::default());
    tests.retain(|test| {
        !judge.is_out_of_time()
            && judge.is_seen_to_match(&typed.edited(|it| it.tests.push(test.clone())))
    });
    Sketch { tests, ..sketch.clone() }
}

/// The tests that bound an integer by its width, or by a number of the source.
fn bounds(sketch: &Sketch, id: Id) -> Vec<(Test, Vec<Argument>)> {
    let below = |bound| (Test::IsInRange, vec![Argument::Value(id), Argument::Zero, bound]);
    let clear = |mask| (Test::MaskedValueIsZero, vec![Argument::Value(id), mask]);
    let mut numbers = sketch.below([sketch.source]);
    numbers.retain(|&it| sketch[it].integer().is_some() && sketch[it].ty == sketch[id].ty);
    let by_number = numbers.into_iter().take(MAX_TESTED_VALUES).flat_map(|number| {
        let own = Argument::Value(number);
        [clear(own), clear(Argument::Complement(number)), below(own)]
    });
    by_number.chain([below(Argument::Width(id))]).collect()
}

/// With as few of the values that the target reads frozen as make it right.
fn with_freezes(sketch: &Sketch, is_right: impl Fn(&Sketch) -> bool) -> Option<Sketch> {
    let (matched, built) = (sketch.matched(), sketch.built());
    let is_read =
        |id: &Id| *id == sketch.target || built.iter().any(|&it| sketch[it].operands.contains(id));
    let mut frozen =
        Vec::from_iter(matched.into_iter().filter(|id| !sketch[*id].is_constant() && is_read(id)));
    let freezing = |values: &[Id]| {
        let mut changed = sketch.clone();
        for &id in values {
            let name = changed.provisional_name();
            let freeze = Value::new(Form::Instruction(Op::Freeze), sketch[id].ty.clone(), name);
            let freeze = changed.add(Value { operands: vec![id], ..freeze });
            changed.redirect(&built, id, freeze);
        }
        changed
    };
    is_right(&freezing(&frozen)).then_some(())?;
    for id in frozen.clone() {
        let fewer = Vec::from_iter(frozen.iter().copied().filter(|&it| it != id));
        if is_right(&freezing(&fewer)) {
            frozen = fewer;
        }
    }
    Some(freezing(&frozen))
}

impl Trimmer<'_> {
    /// Takes the change if it is right. A rule that does not shrink may have come to match its own
    /// result.
    fn adopt(self, sketch: &mut Sketch, changed: Sketch) -> bool {
        let is_adopted = changed.is_closed() && !self.judge.is_out_of_time() && {
            let typed = changed.typed(Freedom::default());
            let verdict = self.judge.glance(&typed).verdict;
            let is_as_hard = self.is_hard && !self.judge.is_out_of_time();
            (verdict == Verdict::Proved || is_as_hard && verdict == Verdict::Unknown)
                && (changed.is_shrinking() || self.judge.is_seen_to_match(&typed))
        };
        if is_adopted {
            *sketch = changed;
        }
        is_adopted
    }

    fn drop_tests(self, sketch: &mut Sketch) {
        for position in (0..sketch.tests.len()).rev() {
            let fewer = sketch.edited(|it| drop(it.tests.remove(position)));
            self.adopt(sketch, fewer);
        }
    }

    /// Makes an input of each value whose making does not matter, from the root down.
    fn cut(self, sketch: &mut Sketch) {
        for id in sketch.matched().into_iter().rev() {
            let is_fixed = matches!(sketch[id].form, Form::Input | Form::Literal);
            if is_fixed || id == sketch.source || !sketch.matched().contains(&id) {
                continue;
            }
            // Without a gain in size, the point of a fold is where it puts the constants.
            if sketch[id].is_constant() && !sketch.is_shrinking() {
                continue;
            }
            let alike =
                Vec::from_iter(sketch.all().into_iter().filter(|&it| sketch.are_same(id, it)));
            let choices = if alike.len() > 1 { vec![vec![id], alike] } else { vec![alike] };
            choices.into_iter().any(|ids| {
                let changed = sketch.edited(|it| {
                    it[id] = Value::new(Form::Input, it[id].ty.clone(), it.provisional_name());
                    let users = it.all();
                    ids.iter().for_each(|&other| it.redirect(&users, other, id));
                });
                self.adopt(sketch, changed)
            });
        }
    }

    fn drop_flags(self, sketch: &mut Sketch) -> bool {
        let mut is_changed = false;
        for id in sketch.matched() {
            for flag in sketch[id].flags.iter() {
                let fewer = sketch.edited(|it| it[id].flags -= flag);
                is_changed |= self.adopt(sketch, fewer);
            }
        }
        is_changed
    }
}
