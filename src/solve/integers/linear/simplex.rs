//! Finds a point, with rational coordinates, at which each form is within its bounds.
//!
//! As many forms as there are unknowns are *pinned* to integers, which fixes the point: they are
//! the non-basic variables of the simplex method. A form that is out of bounds is pinned to the
//! bound, in place of one that has room to move. If none has, the bounds contradict each other. The
//! multiples that show it, a Farkas certificate, are checked on the forms alone, so no proof rests
//! on the search.

use std::collections::BTreeSet;

use batsat::Lit;
use num_integer::Integer;

use super::form::Form;

#[derive(Clone, Copy)]
pub struct Bound {
    pub limit: i128,
    /// The literal that says so.
    pub reason: Lit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Lower,
    Upper,
}

impl End {
    /// The sign of a move toward it.
    fn sign(self) -> i128 {
        if self == End::Upper { 1 } else { -1 }
    }

    fn toward(sign: i128) -> End {
        if sign > 0 { End::Upper } else { End::Lower }
    }
}

/// `sum / divisor`, where the sum is over the pins and the divisor is positive.
#[derive(Clone)]
struct Row {
    sum: Form,
    divisor: i128,
}

#[derive(Clone, Copy)]
struct Pin {
    form: usize,
    value: i128,
}

#[derive(Clone, Copy)]
pub struct Fraction {
    pub numerator: i128,
    pub denominator: i128,
}

pub enum Step {
    /// All forms are within their bounds.
    Done,
    Moved,
    /// These cannot all be true.
    Conflict(Vec<Lit>),
}

#[derive(Default)]
pub struct Simplex {
    /// Sums over the unknowns.
    forms: Vec<Form>,
    bounds: Vec<[Option<Bound>; 2]>,
    /// The bounds that were replaced, in order.
    replaced: Vec<(usize, End, Option<Bound>)>,
    pins: Vec<Pin>,
    /// For each unknown.
    rows: Vec<Row>,
    pub point: Vec<Fraction>,
    /// For each unknown, the forms that have it.
    users: Vec<Vec<usize>>,
    /// The forms that may be out of bounds.
    suspects: BTreeSet<usize>,
    /// Products that were computed since this was last taken.
    pub work: usize,
}

impl Simplex {
    pub fn form_count(&self) -> usize {
        self.forms.len()
    }

    /// The first form with an unknown must be that unknown alone.
    pub fn add_form(&mut self, form: &Form) {
        let number = self.forms.len();
        if *form == Form::unit(self.rows.len()) {
            self.rows.push(Row { sum: form.clone(), divisor: 1 });
            self.pins.push(Pin { form: number, value: 0 });
            self.point.push(Fraction { numerator: 0, denominator: 1 });
            self.users.push(Vec::new());
        }
        form.parts().iter().for_each(|&(unknown, _)| self.users[unknown].push(number));
        self.forms.push(form.clone());
        self.bounds.push([None; 2]);
    }

    fn bound(&self, form: usize, end: End) -> Option<Bound> {
        self.bounds[form][end as usize]
    }

    pub fn tighten(&mut self, form: usize, end: End, bound: Bound) {
        let old = self.bound(form, end);
        if old.is_none_or(|old| old.limit.cmp(&bound.limit) as i128 == end.sign()) {
            self.replaced.push((form, end, old));
            self.bounds[form][end as usize] = Some(bound);
            self.suspects.insert(form);
        }
    }

    /// For `undo`.
    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    /// Takes back the bounds since a mark. The point stays.
    pub fn undo(&mut self, mark: usize) {
        for (form, end, old) in self.replaced.drain(mark..).rev() {
            self.bounds[form][end as usize] = old;
        }
    }

    /// Brings one form within its bounds. None if a number does not fit.
    pub fn step(&mut self) -> Option<Step> {
        // Taking the least form, here and among the pins, is Bland's rule against cycles.
        while let Some(&form) = self.suspects.first() {
            let value = self.value(form)?;
            for end in [End::Lower, End::Upper] {
                let Some(bound) = self.bound(form, end) else { continue };
                if value.numerator.cmp(&bound.limit.checked_mul(value.denominator)?) as i128
                    == end.sign()
                {
                    return self.repair(form, end, bound);
                }
            }
            self.suspects.pop_first();
        }
        Some(Step::Done)
    }

    fn value(&mut self, form: usize) -> Option<Fraction> {
        let mut sum = Fraction { numerator: 0, denominator: 1 };
        for &(unknown, factor) in self.forms[form].parts() {
            let Fraction { numerator, denominator } = self.point[unknown];
            let (mut part, mut so_far) = (numerator.checked_mul(factor)?, sum.numerator);
            if denominator != sum.denominator {
                (part, so_far) =
                    (part.checked_mul(sum.denominator)?, so_far.checked_mul(denominator)?);
                sum.denominator = sum.denominator.checked_mul(denominator)?;
            }
            sum.numerator = so_far.checked_add(part)?;
            self.work += 1;
        }
        Some(sum)
    }

    fn row(&mut self, form: usize) -> Option<Row> {
        let mut row = Row { sum: Form::default(), divisor: 1 };
        for &(unknown, factor) in self.forms[form].parts() {
            let Row { sum, divisor } = &self.rows[unknown];
            self.work += row.sum.parts().len() + sum.parts().len();
            let sum = row.sum.combined(*divisor, sum, factor.checked_mul(row.divisor)?)?;
            row = Row::reduced(sum, row.divisor.checked_mul(*divisor)?);
        }
        Some(row)
    }

    fn repair(&mut self, form: usize, end: End, bound: Bound) -> Option<Step> {
        let row = self.row(form)?;
        // The end toward which a pinned form must move.
        let way = |factor: i128| End::toward(-end.sign() * factor.signum());
        let has_room = |&&(pin, factor): &&(usize, i128)| {
            let Pin { form, value } = self.pins[pin];
            let obstacle = self.bound(form, way(factor));
            obstacle.is_none_or(|it| it.limit.cmp(&value) as i128 == way(factor).sign())
        };
        let movable = row.sum.parts().iter().filter(has_room);
        if let Some(&(pin, _)) = movable.min_by_key(|(pin, _)| self.pins[*pin].form) {
            self.exchange(pin, Pin { form, value: bound.limit }, &row)?;
            return Some(Step::Moved);
        }
        let parts = row.sum.parts().iter();
        let obstacles =
            parts.map(|&(pin, factor)| (self.pins[pin].form, way(factor), factor.abs()));
        self.contradiction(obstacles.chain([(form, end, row.divisor)])).map(Step::Conflict)
    }

    /// The reasons for some bounds, if these positive multiples of them add up to `0 <= n` with a negative `n`.
    fn contradiction(&self, bounds: impl Iterator<Item = (usize, End, i128)>) -> Option<Vec<Lit>> {
        let (mut sum, mut limit, mut reasons) = (Form::default(), 0_i128, Vec::new());
        for (form, end, multiple) in bounds {
            let bound = self.bound(form, end).filter(|_| multiple > 0)?;
            sum = sum.combined(1, &self.forms[form], end.sign() * multiple)?;
            limit = limit.checked_add(bound.limit.checked_mul(end.sign() * multiple)?)?;
            reasons.push(bound.reason);
        }
        (sum.parts().is_empty() && limit < 0).then_some(reasons)
    }

    /// Puts `new`, whose form is `row`, in the place of a pin.
    fn exchange(&mut self, pin: usize, new: Pin, row: &Row) -> Option<()> {
        let factor = row.sum.factor(pin);
        // `factor` times what must be added where the old pin was.
        let change = Form::unit(pin).combined(row.divisor, &row.sum, -1)?;
        self.pins[pin] = new;
        self.work += self.rows.len() / 4;
        for (unknown, own) in self.rows.iter_mut().enumerate() {
            let share = own.sum.factor(pin);
            if share == 0 {
                continue;
            }
            let sum = own.sum.combined(factor.abs(), &change, share * factor.signum())?;
            *own = Row::reduced(sum, own.divisor.checked_mul(factor.abs())?);
            let numerator = own.sum.value(|pin| self.pins[pin].value)?;
            self.point[unknown] = Fraction { numerator, denominator: own.divisor };
            let users = self.users[unknown].iter();
            self.work += 3 * own.sum.parts().len() + users.len() / 4;
            self.suspects.extend(users.filter(|&&it| self.bounds[it].iter().any(Option::is_some)));
        }
        Some(())
    }
}

impl Row {
    fn reduced(mut sum: Form, divisor: i128) -> Row {
        let common = sum.divisor(divisor);
        sum.divide(common);
        Row { sum, divisor: divisor / common }
    }
}

impl Fraction {
    /// It rounded down, and whether that is exact.
    pub fn floor(self) -> (i128, bool) {
        let (floor, rest) = self.numerator.div_mod_floor(&self.denominator);
        (floor, rest == 0)
    }
}
