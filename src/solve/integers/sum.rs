//! Polynomials over the integers, printed as linear sums with a constant for each monomial.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// A product of numbered unknowns, in increasing order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial(pub Vec<usize>);

impl Monomial {
    pub fn degree(&self) -> usize {
        self.0.len()
    }

    pub fn times(&self, other: &Monomial) -> Monomial {
        let mut factors = [&self.0[..], &other.0].concat();
        factors.sort_unstable();
        Monomial(factors)
    }

    /// None unless `divisor` divides it.
    pub fn over(&self, divisor: &Monomial) -> Option<Monomial> {
        let mut factors = self.0.clone();
        for factor in &divisor.0 {
            factors.remove(factors.iter().position(|own| own == factor)?);
        }
        Some(Monomial(factors))
    }

    /// Every divisor, from 1 to itself.
    pub fn divisors(&self) -> impl Iterator<Item = Monomial> + '_ {
        let subset = |set: usize| {
            (0..self.degree()).filter(|at| set >> at & 1 == 1).map(|at| self.0[at]).collect()
        };
        (0..1 << self.degree()).map(move |set| Monomial(subset(set)))
    }
}

impl fmt::Display for Monomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("1");
        }
        self.0.iter().try_for_each(|factor| write!(f, "x{factor}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum(BTreeMap<Monomial, BigInt>);

impl Sum {
    pub fn number(value: impl Into<BigInt>) -> Sum {
        Sum::default().with(Monomial::default(), value.into())
    }

    pub fn of(monomial: Monomial) -> Sum {
        Sum::default().with(monomial, 1.into())
    }

    fn with(mut self, monomial: Monomial, coefficient: BigInt) -> Sum {
        let total = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if !total.is_zero() {
            self.0.insert(monomial, total);
        }
        self
    }

    /// Those that are not constant.
    pub fn monomials(&self) -> impl Iterator<Item = &Monomial> {
        self.0.keys().filter(|monomial| monomial.degree() > 0)
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Monomial::degree).max().unwrap_or(0)
    }
}

impl Add for &Sum {
    type Output = Sum;

    fn add(self, other: &Sum) -> Sum {
        other.0.iter().fold(self.clone(), |sum, (monomial, factor)| {
            sum.with(monomial.clone(), factor.clone())
        })
    }
}

impl Sub for &Sum {
    type Output = Sum;

    fn sub(self, other: &Sum) -> Sum {
        other
            .0
            .iter()
            .fold(self.clone(), |sum, (monomial, factor)| sum.with(monomial.clone(), -factor))
    }
}

impl Mul for &Sum {
    type Output = Sum;

    fn mul(self, other: &Sum) -> Sum {
        let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
        pairs.fold(Sum::default(), |sum, ((m, a), (n, b))| sum.with(m.times(n), a * b))
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(+ 0")?;
        for (monomial, factor) in &self.0 {
            match factor.is_negative() {
                true => write!(f, " (* (- {}) {monomial})", factor.magnitude())?,
                false => write!(f, " (* {factor} {monomial})")?,
            }
        }
        f.write_str(")")
    }
}
