//! The ways to read the integers of a source: as themselves, by the widths, or as any constant.

use indexmap::IndexSet;

use super::sketch::{Id, Sketch};
use super::types::variable_of;
use crate::ir::{Bits, Type};
use crate::rule::Rule;

/// A number up to this is as likely to be the point of a fold as to be an example of a constant.
const SMALL: u64 = 8;

/// What is written for each of [`Readings::numbers`].
pub type Reading = Vec<String>;

pub struct Readings<'a> {
    sketch: &'a Sketch,
    rule: Option<Rule>,
    pub numbers: Vec<(Id, &'a Bits)>,
}

pub fn is_symbol(text: &str) -> bool {
    text.strip_prefix('C').is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()))
}

/// 0, 1 and -1 mean the same at every width.
pub fn is_unit(bits: &Bits) -> bool {
    bits.is_ones() || matches!(bits.to_u64(), Some(0 | 1))
}

impl<'a> Readings<'a> {
    pub fn of(sketch: &'a Sketch) -> Readings<'a> {
        let number = |id: Id| Some((id, sketch[id].integer()?));
        let numbers = sketch.matched().into_iter().filter_map(number).collect();
        Readings { sketch, rule: sketch.rule(), numbers }
    }

    fn each(&self, text: impl Fn(usize, &Bits) -> Option<String>) -> Reading {
        let read = |(at, &(id, bits)): (usize, &(Id, &Bits))| {
            let number = &self.sketch[id];
            match text(at, bits) {
                text if number.differs_by_lane => {
                    text.filter(|it| is_symbol(it)).or_else(|| self.shared_symbol(bits))
                }
                text => text,
            }
            .unwrap_or_else(|| number.text.clone())
        };
        self.numbers.iter().enumerate().map(read).collect()
    }

    /// One symbol for the numbers that are equal.
    fn shared_symbol(&self, bits: &Bits) -> Option<String> {
        let first = self.numbers.iter().position(|it| it.1 == bits)?;
        Some(format!("C{}", first + 1))
    }

    /// The readings that have no symbol, and then those that have one for each other number.
    pub fn first(&self) -> [IndexSet<Reading>; 2] {
        let numbers = self.numbers.iter().enumerate();
        let widths =
            Vec::from_iter(numbers.map(|(at, it)| (!is_unit(it.1)).then(|| self.by_width(at))?));
        let by_width = |at: usize, _: &Bits| widths[at].clone();
        let symbol = |bits: &Bits| (!is_unit(bits)).then(|| self.shared_symbol(bits))?;
        let is_small = |bits: &Bits| bits.to_u64().is_some_and(|it| it <= SMALL);
        let plain = [self.each(by_width), self.each(|_, _| None)];
        let symbolic = [
            self.each(|_, bits| symbol(bits)),
            self.each(|at, bits| by_width(at, bits).or_else(|| symbol(bits))),
            self.each(|_, bits| self.shared_symbol(bits).filter(|_| !bits.is_zero())),
            self.each(|_, bits| self.shared_symbol(bits)),
            self.each(|_, bits| symbol(bits).filter(|_| !is_small(bits))),
        ];
        [plain.into(), symbolic.into()]
    }

    /// `reading` with a symbol of its own for one more number, or one for some that are equal.
    pub fn freer(&self, reading: &Reading, at: usize) -> IndexSet<Reading> {
        let own = format!("C{}", self.numbers.len() + at + 1);
        let is_alike = |other: usize| {
            reading[other] == reading[at] && self.numbers[other].1 == self.numbers[at].1
        };
        let with = |is_changed: &dyn Fn(usize) -> bool| {
            self.each(|other, _| {
                Some(if is_changed(other) { &own } else { &reading[other] }.clone())
            })
        };
        let is_first = !(0..at).any(is_alike);
        let mut found = IndexSet::new();
        found.extend((is_first && !is_symbol(&reading[at])).then(|| with(&is_alike)));
        found.extend((!is_first || !is_symbol(&reading[at])).then(|| with(&|other| other == at)));
        found
    }

    /// The number in terms of a free width, where it is one of the usual such numbers.
    fn by_width(&self, at: usize) -> Option<String> {
        let (sketch, (id, bits)) = (self.sketch, self.numbers[at]);
        let (own, rule, matched) = (bits.width(), self.rule.as_ref()?, sketch.matched());
        // A width can be taken of any input, and of an instruction on an earlier line.
        let user = matched.iter().position(|&it| sketch[it].operands.contains(&id))?;
        let inputs = matched.iter().filter(|&&it| sketch[it].op().is_none());
        let mut widths = Vec::<(u32, String)>::new();
        for value in inputs.chain(&matched[..user]).map(|&it| &sketch[it]) {
            if let (&Type::Int(width @ 2..), Some(_)) =
                (value.ty.scalar(), variable_of(rule, &value.text))
                && widths.iter().all(|it| it.0 != width)
            {
                widths.push((width, format!("width({})", value.text)));
            }
        }
        widths.sort_by_key(|it| it.0 != own);
        let count = |number: u32| Bits::new(own, number.into());
        let mut forms = Vec::new();
        for (width, name) in &widths {
            forms
                .extend([(count(width - 1), format!("{name} - 1")), (count(*width), name.clone())]);
            let mut positions = vec![(width - 1, format!("({name} - 1)")), (*width, name.clone())];
            positions.retain(|it| it.0 < own);
            for (position, name) in positions {
                let high = Bits::ones(own).shl(position);
                forms.push((Bits::single(own, position), format!("1 << {name}")));
                forms.push((high.not(), format!("(1 << {name}) - 1")));
                forms.push((high, format!("-1 << {name}")));
            }
            if let Some((_, wide)) = widths.iter().find(|it| it.0 == own && own > *width) {
                forms.push((count(own - width), format!("{wide} - {name}")));
            }
        }
        forms.into_iter().find(|(value, _)| value == bits).map(|(_, text)| text)
    }
}
