//! Seeded random terms, and their meaning by brute force.

use fastrand::Rng;

use crate::ir::{Bits, TypeVar};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{
    Arithmetic, Model, Simplification, Sort, Term, TermOp, Terms, Width, WidthAssignment,
};

pub const FREE: [TypeVar; 2] = [TypeVar(0), TypeVar(1)];

/// Which operations a formula may have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Vocabulary {
    /// What the automaton reads exactly.
    Linear,
    Arithmetic,
    All,
}

/// Makes the same terms, whatever the graph simplifies, for the same seed.
pub struct Generator {
    pub terms: Terms,
    pub variables: Vec<Term>,
    rng: Rng,
    widths: Vec<Width>,
    vocabulary: Vocabulary,
    made: Vec<Term>,
}

impl Generator {
    /// There are two variables of the first width, one of each other, and a Boolean.
    pub fn new(
        seed: u64,
        widths: &[Width],
        vocabulary: Vocabulary,
        simplification: Simplification,
    ) -> Generator {
        let mut terms = Terms::new(simplification);
        let sorts = [widths[0]]
            .into_iter()
            .chain(widths.iter().copied())
            .map(Sort::Bits)
            .chain([Sort::Bool]);
        let variables: Vec<Term> = sorts.map(|sort| terms.var("x", sort)).collect();
        Generator {
            terms,
            variables,
            rng: Rng::with_seed(seed),
            widths: widths.to_vec(),
            vocabulary,
            made: Vec::new(),
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn any_width(&mut self) -> Width {
        if self.rng.bool() { self.widths[0] } else { self.pick(&self.widths.clone()) }
    }

    /// A conjunction, so that about half are unsatisfiable.
    pub fn formula(&mut self, depth: u32) -> Term {
        let parts: Vec<Term> =
            (0..self.rng.usize(2..5)).map(|_| self.term(Sort::Bool, depth)).collect();
        self.terms.all(parts)
    }

    pub fn term(&mut self, sort: Sort, depth: u32) -> Term {
        // Identities need the same term in two places.
        let earlier: Vec<Term> = self
            .made
            .iter()
            .rev()
            .copied()
            .filter(|&t| self.terms.sort(t) == sort)
            .take(4)
            .collect();
        if !earlier.is_empty() && self.rng.u8(..4) == 0 {
            return self.pick(&earlier);
        }
        let term = match sort {
            Sort::Bool if depth == 0 => self.variables[self.variables.len() - 1],
            Sort::Bool => self.condition(depth - 1),
            Sort::Bits(width) if depth == 0 || self.rng.u8(..5) == 0 => self.leaf(width),
            Sort::Bits(width) => self.operation(width, depth - 1),
        };
        self.made.push(term);
        term
    }

    fn leaf(&mut self, width: Width) -> Term {
        let own: Vec<Term> = self
            .variables
            .iter()
            .copied()
            .filter(|&v| self.terms.sort(v) == Sort::Bits(width))
            .collect();
        match self.rng.u8(..12) {
            0..7 if !own.is_empty() => self.pick(&own),
            7 => self.terms.signed_min(width),
            8 if self.vocabulary == Vocabulary::All => {
                let measured = self.any_width();
                let (count, less) = (self.terms.width_of(measured, width), self.rng.i128(-1..=0));
                let less = self.terms.int(width, less);
                self.terms.add(count, less)
            }
            _ => {
                let value = self.pick(&[0, 0, 1, 1, -1, -1, 2, 3, 4, -2, 5, 7, -9]);
                self.terms.int(width, value)
            }
        }
    }

    fn applied(&mut self, op: TermOp, operands: &[Sort], sort: Sort, depth: u32) -> Term {
        let args: Vec<Term> = operands.iter().map(|&operand| self.term(operand, depth)).collect();
        self.terms.make(op, &args, sort)
    }

    fn condition(&mut self, depth: u32) -> Term {
        use TermOp::*;
        let (bits, signedness) = (Sort::Bits(self.any_width()), self.pick(&[Signed, Unsigned]));
        let (op, operands) = match self.rng.u8(..20) {
            0..5 => (Eq, vec![bits; 2]),
            5..9 => (Less(signedness), vec![bits; 2]),
            9..11 => {
                let all = [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul];
                let op =
                    self.pick(&all[..if self.vocabulary == Vocabulary::Linear { 2 } else { 3 }]);
                (Overflows(op, signedness), vec![bits; 2])
            }
            11..15 => return self.applied(Not, &[Sort::Bool], Sort::Bool, depth + 1),
            15..18 => (self.pick(&[And, Or, Or, Xor, Eq]), vec![Sort::Bool; 2]),
            18 => (Ite, vec![Sort::Bool; 3]),
            _ => {
                let (a, other) = (self.any_width(), self.any_width());
                let b = self.pick(&[other, Width::Fixed(2), Width::Fixed(3)]);
                return match self.rng.u8(..4) {
                    0 if self.vocabulary == Vocabulary::All => self.terms.width_multiple(a, 2),
                    0 | 1 => self.terms.width_less(b, a),
                    _ => self.terms.width_less(a, b),
                };
            }
        };
        self.applied(op, &operands, Sort::Bool, depth)
    }

    fn operation(&mut self, width: Width, depth: u32) -> Term {
        use TermOp::*;
        let sort = Sort::Bits(width);
        let kinds = match self.vocabulary {
            Vocabulary::Linear => 12,
            Vocabulary::Arithmetic => 20,
            Vocabulary::All => 25,
        };
        let (op, operands) = match (self.rng.u8(..kinds), width) {
            (0..7, _) => (self.pick(&[And, Or, Xor, Add, Add, Sub]), vec![sort; 2]),
            (7, _) => (Not, vec![sort]),
            (8, _) => (Ite, vec![Sort::Bool, sort, sort]),
            (9 | 10, _) => {
                (Resize(self.pick(&[Signed, Unsigned])), vec![Sort::Bits(self.any_width())])
            }
            (11, _) => {
                let (op, value) = self.pick(&[
                    (Shl, 1),
                    (Shl, 3),
                    (LShr, 1),
                    (LShr, 3),
                    (AShr, 1),
                    (Mul, 5),
                    (Mul, -6),
                ]);
                let args = [self.term(sort, depth), self.terms.int(width, value)];
                return self.terms.make(op, &args, sort);
            }
            (12..20, _) => (
                self.pick(&[Mul, Mul, UDiv, SDiv, URem, SRem, Shl, Shl, LShr, AShr]),
                vec![sort; 2],
            ),
            (22, Width::Fixed(bits @ 2..)) => {
                let low = self.rng.u32(1..bits);
                (Concat, vec![Sort::bits(bits - low), Sort::bits(low)])
            }
            (23 | 24, Width::Fixed(bits)) => {
                let whole = bits + self.rng.u32(..4);
                (Extract(self.rng.u32(..=whole - bits)), vec![Sort::bits(whole)])
            }
            _ => (
                self.pick(&[CountOnes, LeadingZeros, TrailingZeros, Reverse(1), Reverse(2)]),
                vec![sort],
            ),
        };
        self.applied(op, &operands, sort, depth)
    }

    /// Every assignment of the variables.
    pub fn models(&self, widths: &WidthAssignment) -> impl Iterator<Item = Model> {
        let total: u32 =
            self.variables.iter().map(|&var| self.terms.width(var).under(widths)).sum();
        (0..1u64 << total).map(move |mut number| {
            self.model(widths, |width| {
                let value = Bits::new(width, number);
                number >>= width;
                value
            })
        })
    }

    pub fn model(&self, widths: &WidthAssignment, mut value: impl FnMut(u32) -> Bits) -> Model {
        let mut model = Model { widths: widths.clone(), ..Model::default() };
        for &var in &self.variables {
            let &TermOp::Var(symbol) = self.terms.op(var) else { unreachable!() };
            model.variables.insert(symbol, value(self.terms.width(var).under(widths)));
        }
        model
    }
}

/// Every assignment of two free widths up to a bound.
pub fn assignments(bound: u32) -> impl Iterator<Item = WidthAssignment> {
    (1..=bound).flat_map(move |a| (1..=bound).map(move |b| FREE.into_iter().zip([a, b]).collect()))
}

/// A value that is often at a boundary.
pub fn edgy(rng: &mut Rng, width: u32) -> Bits {
    let noise = (0..width.div_ceil(64))
        .fold(Bits::zero(width), |high, _| high.shl(64).or(&Bits::new(width, rng.u64(..))));
    let place = rng.u32(..width);
    let base = match rng.u8(..7) {
        0 => Bits::zero(width),
        1 => Bits::signed_min(width),
        2 => Bits::single(width, place),
        3 => Bits::new(width, place.into()),
        4 => noise.ashr(place),
        _ => noise,
    };
    base.add(&Bits::from_i128(width, rng.i128(-1..=1)))
}
