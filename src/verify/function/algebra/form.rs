//! A normal form for expressions over the real numbers: a sum of products of powers.
//!
//! Two expressions with the same form are equal wherever both are defined and each base of a
//! power that is not whole is positive.

use crate::ir::{FloatKind, Intrinsic};

const MAX_SIZE: usize = 256;
/// The highest power of a sum that is multiplied out.
const MAX_EXPANDED: f64 = 8.0;

#[derive(Clone, Debug, Default)]
pub struct Sum(Vec<Product>);

#[derive(Clone, Debug)]
struct Product {
    coefficient: f64,
    /// Bases and exponents.
    factors: Vec<(Base, Sum)>,
}

#[derive(Clone, Debug)]
pub enum Base {
    Leaf(usize),
    /// Euler's number.
    E,
    /// Of several terms, or a negative product.
    Sum(Sum),
    Magnitude(Sum),
    Logarithm(Sum),
    /// A signed integer of this width, read as an unsigned one.
    Unsigned(u32, Sum),
    Function(Intrinsic, Vec<Sum>),
}

/// Makes and compares forms. A method gives nothing if a form is undefined or grows too large.
#[derive(Clone, Copy)]
pub struct Algebra {
    /// The coarsest type to which a constant may have been rounded.
    pub precision: FloatKind,
}

impl Sum {
    pub fn number(value: f64) -> Sum {
        Sum(Vec::from_iter(
            (value != 0.0).then_some(Product { coefficient: value, factors: Vec::new() }),
        ))
    }

    pub fn of(base: Base) -> Sum {
        Sum(vec![Product { coefficient: 1.0, factors: vec![(base, Sum::number(1.0))] }])
    }

    pub fn as_number(&self) -> Option<f64> {
        match &self.0[..] {
            [] => Some(0.0),
            [only] => only.factors.is_empty().then_some(only.coefficient),
            _ => None,
        }
    }

    fn is_even(&self) -> bool {
        self.as_number().is_some_and(|it| it % 2.0 == 0.0)
    }

    fn is_whole(&self) -> bool {
        self.as_number().is_some_and(|it| it.fract() == 0.0)
    }

    pub fn negated(mut self) -> Sum {
        self.0.iter_mut().for_each(|term| term.coefficient = -term.coefficient);
        self
    }
}

impl Base {
    fn magnitude(self) -> Base {
        match self {
            Base::E | Base::Magnitude(_) => self,
            Base::Sum(sum) => Base::Magnitude(sum),
            other => Base::Magnitude(Sum::of(other)),
        }
    }

    fn value(self) -> Sum {
        match self {
            Base::Sum(sum) => sum,
            other => Sum::of(other),
        }
    }
}

/// Whether the lists are equal but for their order.
fn have_same_members<T>(a: &[T], b: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    let mut left = Vec::from_iter(b);
    a.len() == b.len()
        && a.iter().all(|it| {
            left.iter().position(|other| same(it, other)).map(|at| left.swap_remove(at)).is_some()
        })
}

impl Algebra {
    /// Equal, but for the last bits of a number that was rounded. One with few digits was not.
    fn are_close(self, a: f64, b: f64) -> bool {
        let digits = self.precision.fraction_bits();
        let is_short =
            |it: f64| it.to_bits().trailing_zeros() >= FloatKind::Double.fraction_bits() - digits;
        let both_fit = is_short(a) && is_short(b) && self.precision != FloatKind::Double;
        let are_whole = a.fract() == 0.0 && b.fract() == 0.0 && a.abs() < 2_f64.powi(digits as i32);
        a == b
            || !both_fit && !are_whole && (a - b).abs() <= a.abs() * 2_f64.powi(1 - digits as i32)
    }

    pub fn same(self, a: &Sum, b: &Sum) -> bool {
        have_same_members(&a.0, &b.0, |a, b| {
            self.are_close(a.coefficient, b.coefficient) && self.are_like(a, b)
        })
    }

    /// Whether its form shows that `a` is not negative where none of `known` is.
    pub fn is_nonnegative(self, a: &Sum, known: &[Sum]) -> bool {
        let is_known = |sum: &Sum| known.iter().any(|it| self.same(it, sum));
        let is_factor_so = |(base, exponent): &(Base, Sum)| {
            exponent.is_even()
                || matches!(base, Base::E | Base::Magnitude(_) | Base::Unsigned(..))
                || is_known(&base.clone().value())
        };
        is_known(a)
            || a.0
                .iter()
                .all(|term| term.coefficient > 0.0 && term.factors.iter().all(is_factor_so))
    }

    fn are_like(self, a: &Product, b: &Product) -> bool {
        have_same_members(&a.factors, &b.factors, |a, b| {
            self.same_base(&a.0, &b.0) && self.same(&a.1, &b.1)
        })
    }

    fn same_base(self, a: &Base, b: &Base) -> bool {
        use Base::*;
        match (a, b) {
            (Leaf(a), Leaf(b)) => a == b,
            (E, E) => true,
            (Unsigned(m, a), Unsigned(n, b)) => m == n && self.same(a, b),
            (Sum(a), Sum(b)) | (Magnitude(a), Magnitude(b)) | (Logarithm(a), Logarithm(b)) => {
                self.same(a, b)
            }
            (Function(f, a), Function(g, b)) => {
                f == g && a.iter().zip(b).all(|(a, b)| self.same(a, b))
            }
            _ => false,
        }
    }

    pub fn add(self, mut a: Sum, b: Sum) -> Option<Sum> {
        for term in b.0 {
            match a.0.iter_mut().find(|it| self.are_like(it, &term)) {
                Some(like) => like.coefficient += term.coefficient,
                None => a.0.push(term),
            }
        }
        a.0.retain(|it| it.coefficient != 0.0);
        (a.size() <= MAX_SIZE && a.0.iter().all(|it| it.coefficient.is_finite())).then_some(a)
    }

    pub fn multiply(self, a: &Sum, b: &Sum) -> Option<Sum> {
        let mut pairs = a.0.iter().flat_map(|a| b.0.iter().map(move |b| (a, b)));
        pairs.try_fold(Sum::default(), |sum, (a, b)| {
            let factors = a.factors.iter().chain(&b.factors).cloned();
            self.add(sum, self.product(a.coefficient * b.coefficient, factors)?)
        })
    }

    /// Gathers the powers of each base, and multiplies out what has become a whole power of a sum.
    fn product(
        self,
        coefficient: f64,
        factors: impl IntoIterator<Item = (Base, Sum)>,
    ) -> Option<Sum> {
        let mut gathered: Vec<(Base, Sum)> = Vec::new();
        for (base, exponent) in factors {
            match gathered.iter_mut().find(|it| self.same_base(&it.0, &base)) {
                Some((_, own)) => *own = self.add(std::mem::take(own), exponent)?,
                None => gathered.push((base, exponent)),
            }
        }
        gathered.retain(|(_, exponent)| !exponent.0.is_empty());
        let opens = |(base, exponent): &mut (Base, Sum)| match base {
            Base::Sum(_) => {
                exponent.is_whole()
                    && exponent.as_number().is_some_and(|it| (1.0..=MAX_EXPANDED).contains(&it))
            }
            Base::Magnitude(_) => exponent.is_even(),
            _ => false,
        };
        let opened = Vec::from_iter(gathered.extract_if(.., opens));
        let rest = coefficient
            .is_normal()
            .then(|| Sum(vec![Product { coefficient, factors: gathered }]))?;
        opened.into_iter().try_fold(rest, |so_far, (base, exponent)| {
            let (Base::Sum(inner) | Base::Magnitude(inner)) = base else { return None };
            self.multiply(&so_far, &self.power(&inner, &exponent)?)
        })
    }

    pub fn power(self, base: &Sum, exponent: &Sum) -> Option<Sum> {
        let number = exponent.as_number();
        match &base.0[..] {
            [] => number.filter(|&it| it > 0.0).map(|_| Sum::default()),
            [term] if term.coefficient > 0.0 || exponent.is_whole() => {
                let raised = term.factors.iter().map(|(base, own)| {
                    // The square root of a square is a magnitude.
                    let loses_sign = own.is_even() && !exponent.is_whole();
                    let base = if loses_sign { base.clone().magnitude() } else { base.clone() };
                    Some((base, self.multiply(own, exponent)?))
                });
                let mut factors: Vec<_> = raised.collect::<Option<_>>()?;
                if number.is_none() {
                    factors.push((
                        Base::E,
                        self.multiply(&Sum::number(term.coefficient.ln()), exponent)?,
                    ));
                }
                self.product(number.map_or(1.0, |it| term.coefficient.powf(it)), factors)
            }
            _ => match number.filter(|it| exponent.is_whole() && (0.0..=MAX_EXPANDED).contains(it))
            {
                Some(count) => (0..count as usize)
                    .try_fold(Sum::number(1.0), |so_far, _| self.multiply(&so_far, base)),
                None => self.product(1.0, [(Base::Sum(base.clone()), exponent.clone())]),
            },
        }
    }

    pub fn magnitude(self, a: &Sum) -> Option<Sum> {
        let [term] = &a.0[..] else { return Some(Sum::of(Base::Magnitude(a.clone()))) };
        let factors =
            term.factors.iter().cloned().map(|(base, exponent)| (base.magnitude(), exponent));
        self.product(term.coefficient.abs(), factors)
    }

    /// The power of Euler's number, which undoes a logarithm.
    pub fn exponential(self, a: &Sum) -> Option<Sum> {
        a.0.iter().try_fold(Sum::number(1.0), |so_far, term| {
            let mut rest = term.clone();
            let is_logarithm = |it: &(Base, Sum)| {
                matches!(it.0, Base::Logarithm(_)) && it.1.as_number() == Some(1.0)
            };
            let factor = match rest
                .factors
                .iter()
                .position(is_logarithm)
                .map(|at| rest.factors.remove(at))
            {
                Some((Base::Logarithm(inner), _)) => self.power(&inner, &Sum(vec![rest]))?,
                _ if term.factors.is_empty() => self.product(term.coefficient.exp(), [])?,
                _ => self.product(1.0, [(Base::E, Sum(vec![rest]))])?,
            };
            self.multiply(&so_far, &factor)
        })
    }

    pub fn logarithm(self, a: &Sum) -> Option<Sum> {
        let term = match &a.0[..] {
            [term] if term.coefficient > 0.0 => term,
            _ => return Some(Sum::of(Base::Logarithm(a.clone()))),
        };
        term.factors.iter().try_fold(
            Sum::number(term.coefficient.ln()),
            |so_far, (base, exponent)| {
                let of_base = match base.clone() {
                    Base::E => Sum::number(1.0),
                    base if exponent.is_even() => {
                        Sum::of(Base::Logarithm(base.magnitude().value()))
                    }
                    base => Sum::of(Base::Logarithm(base.value())),
                };
                self.add(so_far, self.multiply(exponent, &of_base)?)
            },
        )
    }
}

impl Sum {
    /// How many products it holds, at any depth.
    fn size(&self) -> usize {
        let of_base = |base: &Base| match base {
            Base::Leaf(_) | Base::E => 0,
            Base::Sum(it) | Base::Magnitude(it) | Base::Logarithm(it) | Base::Unsigned(_, it) => {
                it.size()
            }
            Base::Function(_, arguments) => arguments.iter().map(Sum::size).sum(),
        };
        let factors = self.0.iter().flat_map(|term| &term.factors);
        self.0.len()
            + factors.map(|(base, exponent)| of_base(base) + exponent.size()).sum::<usize>()
    }

    pub fn is_small(&self) -> bool {
        self.size() <= MAX_SIZE
    }
}
