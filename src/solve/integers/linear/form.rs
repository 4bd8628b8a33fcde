//! Sums of multiples of numbered things, in 128 bits. What does not fit gives `None`.

use num_integer::Integer;
use smallvec::SmallVec;

/// Indices in increasing order, each with a factor that is not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form(SmallVec<[(usize, i128); 4]>);

impl Form {
    pub fn unit(index: usize) -> Form {
        Form(SmallVec::from_slice(&[(index, 1)]))
    }

    pub fn parts(&self) -> &[(usize, i128)] {
        &self.0
    }

    pub fn factor(&self, index: usize) -> i128 {
        self.0.iter().find(|part| part.0 == index).map_or(0, |part| part.1)
    }

    /// `own * self + theirs * other`.
    pub fn combined(&self, own: i128, other: &Form, theirs: i128) -> Option<Form> {
        let (mut sum, mut left, mut right) = (Form::default(), self.parts(), other.parts());
        while let Some(index) = left.first().into_iter().chain(right.first()).map(|it| it.0).min() {
            let take = |parts: &mut &[(usize, i128)], times: i128| match parts.split_first() {
                Some((&(first, factor), rest)) if first == index => {
                    *parts = rest;
                    factor.checked_mul(times)
                }
                _ => Some(0),
            };
            let factor = take(&mut left, own)?.checked_add(take(&mut right, theirs)?)?;
            // So that every factor can be negated.
            factor.checked_neg()?;
            if factor != 0 {
                sum.0.push((index, factor));
            }
        }
        Some(sum)
    }

    /// The greatest common divisor of the factors and `number`.
    pub fn divisor(&self, number: i128) -> i128 {
        self.0.iter().fold(number, |divisor, part| match divisor {
            1 => 1,
            _ => divisor.gcd(&part.1),
        })
    }

    /// `divisor` must divide every factor.
    pub fn divide(&mut self, divisor: i128) {
        if divisor != 1 {
            self.0.iter_mut().for_each(|part| part.1 /= divisor);
        }
    }

    pub fn value(&self, of: impl Fn(usize) -> i128) -> Option<i128> {
        let add = |sum: i128, &(index, factor)| sum.checked_add(of(index).checked_mul(factor)?);
        self.0.iter().try_fold(0, add)
    }
}

/// A form over the unknowns, plus a number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Affine {
    pub form: Form,
    pub offset: i128,
}

impl Affine {
    pub fn number(offset: i128) -> Affine {
        Affine { form: Form::default(), offset }
    }

    pub fn as_number(&self) -> Option<i128> {
        self.form.parts().is_empty().then_some(self.offset)
    }

    /// Its value, where the unknowns have these.
    pub fn at(&self, point: &[i128]) -> Option<i128> {
        self.form.value(|unknown| point[unknown])?.checked_add(self.offset)
    }

    pub fn times(&self, factor: i128) -> Option<Affine> {
        Affine::number(0).plus(factor, self)
    }

    /// `self + times * other`.
    pub fn plus(&self, times: i128, other: &Affine) -> Option<Affine> {
        Some(Affine {
            form: self.form.combined(1, &other.form, times)?,
            offset: self.offset.checked_add(other.offset.checked_mul(times)?)?,
        })
    }
}
