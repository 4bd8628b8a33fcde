//! Bit-vectors as the integers that they stand for, read as signed or as unsigned.
//!
//! A free width is known only by half its range, which may be any positive integer. An operation
//! with no arithmetic meaning is any value in the range.

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sum::Sum;
use super::system::System;
use crate::solve::normalise::conjuncts;
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, Sort, Term, TermOp, Terms, Width};

/// Terms further down than this are any value, to spare the stack.
const MAX_DEPTH: usize = 60;

/// Operands, and the reading in which an operation on them does not wrap.
type NoWrap = (TermOp, Signedness, Term, Term);

/// A dividend, a divisor, and how they are read.
type Division = (Term, Term, Signedness);

pub struct Encoder<'a> {
    terms: &'a Terms,
    pub system: System,
    /// The reading of the terms that leave it open.
    preferred: Signedness,
    /// Without this, products, quotients, shifts and bitwise logic are any value.
    multiplies: bool,
    no_wrap: FxHashSet<NoWrap>,
    denied: FxHashSet<Term>,
    truths: FxHashMap<Term, String>,
    values: FxHashMap<(Term, Signedness), Sum>,
    divisions: FxHashMap<Division, [Sum; 2]>,
    conjunctions: FxHashMap<(Term, Term), Sum>,
    /// Each width with its number and half its range.
    widths: Vec<(Width, [Sum; 2])>,
    /// Each shift amount with its number and its power of two.
    powers: Vec<(Term, [Sum; 2])>,
    depth: usize,
}

fn number(value: i32) -> Sum {
    Sum::number(value)
}

fn power_of_two(exponent: u32) -> Sum {
    Sum::number(BigInt::from(1) << exponent)
}

/// The operation that wraps exactly if the condition has the given value.
fn wrapping(terms: &Terms, condition: Term) -> Option<(NoWrap, bool)> {
    if let (&TermOp::Overflows(op, signedness), &[a, b]) =
        (terms.op(condition), &terms.node(condition).args[..])
    {
        let op = match op {
            Arithmetic::Add => TermOp::Add,
            Arithmetic::Sub => TermOp::Sub,
            Arithmetic::Mul => TermOp::Mul,
        };
        return Some(((op, signedness, a, b), true));
    }
    // Shifting back restores a value unless the shift wrapped.
    let [x, y] = terms.operands(condition, TermOp::Eq)?;
    [(x, y), (y, x)].into_iter().find_map(|(back, value)| {
        let signedness = if *terms.op(back) == TermOp::AShr { Signed } else { Unsigned };
        let [shifted, amount] =
            terms.operands(back, TermOp::AShr).or(terms.operands(back, TermOp::LShr))?;
        (terms.operands(shifted, TermOp::Shl)? == [value, amount])
            .then_some(((TermOp::Shl, signedness, value, amount), false))
    })
}

/// Whether the term keeps a few low bits of a value, as is done to the amount of a rotation.
fn is_masked_amount(terms: &Terms, term: Term) -> bool {
    let mask = terms.operands(term, TermOp::And).and_then(|[_, mask]| terms.as_int(mask));
    mask.is_some_and(|mask| (1..512).contains(&mask) && mask & (mask + 1) == 0)
}

impl<'a> Encoder<'a> {
    pub fn new(terms: &'a Terms, formula: Term, multiplies: bool) -> Encoder<'a> {
        use TermOp::*;
        let leaning = |term: Term| match terms.op(term) {
            SDiv | SRem | AShr | Overflows(_, Signed) | Resize(Signed) => 1,
            UDiv | URem | LShr | Overflows(_, Unsigned) => -1,
            _ => 0,
        };
        let leaning: i32 = terms.cone(&[formula]).into_iter().map(leaning).sum();
        let no_wrap = conjuncts(terms, formula).into_iter().filter_map(|(condition, value)| {
            wrapping(terms, condition)
                .filter(|&(_, wraps)| wraps != value)
                .map(|(operation, _)| operation)
        });
        let mut encoder = Encoder {
            terms,
            system: System::default(),
            preferred: if leaning > 0 && multiplies { Signed } else { Unsigned },
            multiplies,
            no_wrap: no_wrap.collect(),
            denied: conjuncts(terms, formula).into_iter().filter(|c| !c.1).map(|c| c.0).collect(),
            truths: FxHashMap::default(),
            values: FxHashMap::default(),
            divisions: FxHashMap::default(),
            conjunctions: FxHashMap::default(),
            widths: Vec::new(),
            powers: Vec::new(),
            depth: 0,
        };
        for (conjunct, value) in conjuncts(terms, formula) {
            let truth = encoder.truth(conjunct);
            encoder.system.assert(if value { truth } else { format!("(not {truth})") });
        }
        encoder
    }

    /// The constant whose value is that of a variable of the formula, modulo its range.
    pub fn variable(&self, var: Term) -> Option<String> {
        self.truths.get(&var).cloned().or_else(|| {
            Some(self.values.get(&(var, self.preferred))?.monomials().next()?.to_string())
        })
    }

    /// Whether the formula says outright that the condition is false.
    pub fn is_denied(&self, condition: Term) -> bool {
        self.denied.contains(&condition)
    }

    /// The width as a number, and half its range.
    pub fn width(&mut self, width: Width) -> [Sum; 2] {
        if let Some((_, known)) = self.widths.iter().find(|(own, _)| *own == width) {
            return known.clone();
        }
        let own = match width {
            Width::Fixed(bits) => [Sum::number(bits), power_of_two(bits - 1)],
            Width::Free(_) => {
                let [bits, half] = [(); 2].map(|()| self.system.unknown(false));
                self.system.assert(format!("(<= 1 {bits} {half})"));
                for narrow in 1..=4 {
                    let known = [number(narrow), power_of_two(narrow as u32 - 1)];
                    self.system.assert(grows_by_doubling(&[bits.clone(), half.clone()], &known));
                }
                self.system.assert(format!("(>= {half} (* 4 (- {bits} 2)))"));
                [bits, half]
            }
        };
        for (other, theirs) in &self.widths {
            if matches!((width, other), (Width::Free(_), _) | (_, Width::Free(_))) {
                self.system.assert(grows_by_doubling(&own, theirs));
            }
        }
        self.widths.push((width, own.clone()));
        own
    }

    fn half(&mut self, width: Width) -> Sum {
        let [_, half] = self.width(width);
        half
    }

    fn range(&mut self, width: Width) -> Sum {
        &self.half(width) * &number(2)
    }

    fn fits(&mut self, value: &Sum, width: Width, signedness: Signedness) -> String {
        let least = if signedness == Signed { &number(0) - &self.half(width) } else { number(0) };
        let end = &least + &self.range(width);
        format!("(and {} {})", self.system.at_most(&least, value), self.system.less(value, &end))
    }

    fn any_value(&mut self, width: Width, signedness: Signedness) -> Sum {
        let value = self.system.unknown(signedness == Signed);
        let fits = self.fits(&value, width, signedness);
        self.system.assert(fits);
        value
    }

    /// The value in the range that is congruent to `exact`. With `is_near`, they differ by at most
    /// one range.
    fn wrapped(&mut self, exact: &Sum, width: Width, signedness: Signedness, is_near: bool) -> Sum {
        let (value, range) = (self.any_value(width, signedness), self.range(width));
        let (fits, same) = (self.fits(exact, width, signedness), self.system.equal(&value, exact));
        let otherwise = if is_near {
            format!("(or (= {value} {}) (= {value} {}))", exact + &range, exact - &range)
        } else if matches!(width, Width::Fixed(_)) {
            format!("(= {value} {})", exact + &(&self.system.unknown(true) * &range))
        } else {
            "true".into()
        };
        self.system.assert(format!("(ite {fits} {same} {otherwise})"));
        value
    }

    /// A sum that is small enough to be multiplied.
    fn factor(&mut self, term: Term, signedness: Signedness) -> Sum {
        let value = self.value(term, signedness);
        if value.degree() <= 2 && value.monomials().count() <= 3 {
            return value;
        }
        let name = self.system.unknown(signedness == Signed);
        let definition = self.system.equal(&name, &value);
        self.system.assert(definition);
        name
    }

    /// 2^amount, or the whole range if the amount is oversized.
    fn power(&mut self, amount: Term) -> Sum {
        if let Some(bits) = self.terms.as_bits(amount) {
            return power_of_two(bits.shift_amount());
        }
        if let Some((_, [_, known])) = self.powers.iter().find(|(own, _)| *own == amount) {
            return known.clone();
        }
        let width = self.terms.width(amount);
        let (places, [bits, half]) = (self.value(amount, Unsigned), self.width(width));
        let [capped, power] = [(); 2].map(|()| self.system.unknown(false));
        self.system.assert(format!("(= {capped} (ite (< {places} {bits}) {places} {bits}))"));
        let own = [capped, power.clone()];
        let top = [&bits - &number(1), half.clone()];
        let known =
            [[number(0), number(1)], [number(1), number(2)], top, [bits, &half * &number(2)]];
        for other in known.iter().chain(self.powers.iter().map(|(_, other)| other)) {
            self.system.assert(grows_by_doubling(&own, other));
        }
        self.powers.push((amount, own));
        power
    }

    /// The quotient, rounded down, and the remainder for a positive divisor.
    fn floor_division(
        &mut self,
        dividend: &Sum,
        divisor: &Sum,
        signedness: Signedness,
    ) -> [Sum; 2] {
        let (quotient, remainder) =
            (self.system.unknown(signedness == Signed), self.system.unknown(false));
        let recombined = self.system.equal(dividend, &(&(&quotient * divisor) + &remainder));
        let is_small = self.system.less(&remainder, divisor);
        self.system.assert(format!("(and {recombined} {is_small})"));
        [quotient, remainder]
    }

    /// The quotient, rounded toward zero and not wrapped, and the remainder.
    fn division(&mut self, a: Term, b: Term, signedness: Signedness) -> [Sum; 2] {
        if let Some(known) = self.divisions.get(&(a, b, signedness)) {
            return known.clone();
        }
        let (x, y) = (self.value(a, signedness), self.factor(b, signedness));
        let [q, r] = [(); 2].map(|()| self.system.unknown(signedness == Signed));
        let recombined = self.system.equal(&x, &(&(&q * &y) + &r));
        let size = |sum: &Sum| format!("(ite (< {sum} 0) (- {sum}) {sum})");
        let (by_zero, is_small) = match signedness {
            Unsigned => (
                (&self.range(self.terms.width(a)) - &number(1)).to_string(),
                self.system.less(&r, &y),
            ),
            Signed => (
                format!("(ite (< {x} 0) 1 (- 1))"),
                format!(
                    "(and (< {} {}) (ite (< {x} 0) (<= {r} 0) (>= {r} 0)))",
                    size(&r),
                    size(&y)
                ),
            ),
        };
        self.system
            .assert(format!("(and {recombined} (ite (= {y} 0) (= {q} {by_zero}) {is_small}))"));
        self.divisions.insert((a, b, signedness), [q.clone(), r.clone()]);
        self.relate_nested_quotients((a, b, signedness));
        [q, r]
    }

    /// To divide by one number and then by another is to divide by their product. Some versions of Z3
    /// do not find that out. It is stated for the quotients of which `new` is one.
    fn relate_nested_quotients(&mut self, new: Division) {
        let signedness = new.2;
        let op = if signedness == Signed { TermOp::SDiv } else { TermOp::UDiv };
        let all = Vec::from_iter(self.divisions.keys().copied().filter(|it| it.2 == signedness));
        for &outer in &all {
            let Some([x, first]) = self.terms.operands(outer.0, op.clone()) else { continue };
            let inner = (x, first, signedness);
            for &whole in all.iter().filter(|it| it.0 == x && **it != inner) {
                if !all.contains(&inner) || ![inner, outer, whole].contains(&new) {
                    continue;
                }
                let [first, second, both] =
                    [inner, outer, whole].map(|it| self.factor(it.1, signedness));
                let between = self.value(outer.0, signedness);
                let [inner, outer, whole] = [inner, outer, whole].map(|it| &self.divisions[&it][0]);
                let is_product = self.system.equal(&both, &(&first * &second));
                self.system.assert(format!(
                    "(=> (and {is_product} (not (= {both} 0)) (= {between} {inner})) (= {outer} {whole}))"
                ));
            }
        }
    }

    /// The unsigned value of `a & b`: exact for a constant run of ones, and otherwise bounded.
    fn conjunction(&mut self, a: Term, b: Term) -> Sum {
        if let Some(known) = self.conjunctions.get(&(a, b)) {
            return known.clone();
        }
        let (x, y, width) = (self.value(a, Unsigned), self.value(b, Unsigned), self.terms.width(a));
        let run = self
            .terms
            .as_bits(b)
            .map(|mask| (mask.trailing_zeros(), mask.count_ones(), mask.leading_zeros()));
        let value = match run {
            Some((low, count, high)) if Width::Fixed(low + count + high) == width => {
                &self.field(&x, low, count) * &power_of_two(low)
            }
            _ => {
                let (value, half) = (self.system.unknown(false), self.half(width));
                self.system.assert(format!(
                    "(and (<= {value} {x}) (<= {value} {y}) (< (+ {x} {y}) (+ {value} {half} {half})) \
                     (=> (and (>= {x} {half}) (>= {y} {half})) (>= {value} {half})))"
                ));
                value
            }
        };
        self.conjunctions.insert((a, b), value.clone());
        value
    }

    fn field(&mut self, whole: &Sum, low: u32, count: u32) -> Sum {
        let [above, _] = self.floor_division(whole, &power_of_two(low), Unsigned);
        let [_, field] = self.floor_division(&above, &power_of_two(count), Unsigned);
        field
    }

    fn exact(&mut self, (op, signedness, a, b): &NoWrap) -> Sum {
        match op {
            TermOp::Add => &self.value(*a, *signedness) + &self.value(*b, *signedness),
            TermOp::Sub => &self.value(*a, *signedness) - &self.value(*b, *signedness),
            TermOp::Mul => &self.factor(*a, *signedness) * &self.factor(*b, *signedness),
            _ => &self.factor(*a, *signedness) * &self.power(*b),
        }
    }

    pub fn value(&mut self, term: Term, signedness: Signedness) -> Sum {
        if let Some(known) = self.values.get(&(term, signedness)) {
            return known.clone();
        }
        let (width, other) =
            (self.terms.width(term), if signedness == Signed { Unsigned } else { Signed });
        self.depth += 1;
        let value = match self.depth < MAX_DEPTH {
            true => self.read(term, signedness),
            false => None,
        };
        let value = value.unwrap_or_else(|| {
            // The operation has a meaning in the other reading, or in none.
            if self.depth < MAX_DEPTH && self.reading(term) == other {
                self.value(term, other);
            }
            self.any_value(width, signedness)
        });
        self.depth -= 1;
        if let Some(twin) = self.values.get(&(term, other)).cloned() {
            let (signed, unsigned) =
                if signedness == Signed { (&value, &twin) } else { (&twin, &value) };
            let (same, wrapped) =
                (self.system.equal(signed, unsigned), signed + &self.range(width));
            self.system.assert(format!("(ite (>= {signed} 0) {same} (= {unsigned} {wrapped}))"));
        }
        self.values.insert((term, signedness), value.clone());
        value
    }

    /// The reading in which the term's operation has its meaning, if not in both.
    fn reading(&self, term: Term) -> Signedness {
        use TermOp::*;
        match *self.terms.op(term) {
            Mul | SDiv | SRem | Shl | AShr if !self.multiplies => Unsigned,
            Extract(0) => self.preferred,
            SDiv | SRem | AShr => Signed,
            Resize(signedness) => signedness,
            UDiv | URem | LShr | And | Or | Xor | Concat | Extract(_) | WidthOf(_) => Unsigned,
            _ => self.preferred,
        }
    }

    fn read(&mut self, term: Term, signedness: Signedness) -> Option<Sum> {
        use TermOp::*;
        let (terms, width) = (self.terms, self.terms.width(term));
        let node = terms.node(term);
        let ones = if signedness == Signed { number(-1) } else { &self.range(width) - &number(1) };
        Some(match (&node.op, &node.args[..]) {
            (Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor, _)
                if !self.multiplies && !is_masked_amount(terms, term) =>
            {
                return None;
            }
            (Const(bits), _) => Sum::number(signedness.integer(bits)),
            (Literal(0), _) => number(0),
            (Literal(1), _) if signedness == Unsigned => number(1),
            (Literal(-1), _) => ones,
            (&Literal(value), _) => {
                self.wrapped(&Sum::number(value), width, signedness, value.unsigned_abs() <= 2)
            }
            (SignedMin, _) => {
                &self.half(width) * &number(if signedness == Signed { -1 } else { 1 })
            }
            (Not, &[a]) => &ones - &self.value(a, signedness),
            (Ite, &[condition, a, b]) => {
                let (condition, value) = (self.truth(condition), self.any_value(width, signedness));
                let [then, otherwise] = [a, b].map(|arm| {
                    let arm = self.value(arm, signedness);
                    self.system.equal(&value, &arm)
                });
                self.system.assert(format!("(ite {condition} {then} {otherwise})"));
                value
            }
            (op @ (Add | Sub | Mul | Shl), &[a, b]) => {
                let other = if signedness == Signed { Unsigned } else { Signed };
                let [own, twin] = [signedness, other].map(|reading| (op.clone(), reading, a, b));
                let exact = self.exact(&own);
                if self.no_wrap.contains(&own) {
                    return Some(exact);
                }
                if self.no_wrap.contains(&twin) {
                    self.value(term, other);
                }
                self.wrapped(&exact, width, signedness, matches!(op, Add | Sub))
            }
            (Extract(0), &[a]) => {
                let whole = self.value(a, signedness);
                self.wrapped(&whole, width, signedness, false)
            }
            _ if self.reading(term) != signedness => return None,
            (UDiv | URem | SRem, &[a, b]) => {
                self.division(a, b, signedness)[usize::from(node.op != UDiv)].clone()
            }
            (SDiv, &[a, b]) => {
                let [quotient, _] = self.division(a, b, Signed);
                self.wrapped(&quotient, width, Signed, true)
            }
            (LShr | AShr, &[a, amount]) => {
                let (dividend, power) = (self.value(a, signedness), self.power(amount));
                let [quotient, _] = self.floor_division(&dividend, &power, signedness);
                quotient
            }
            (op @ (And | Or | Xor), &[a, b]) => {
                let (both, sum) =
                    (self.conjunction(a, b), &self.value(a, Unsigned) + &self.value(b, Unsigned));
                match op {
                    And => both,
                    Or => &sum - &both,
                    _ => &(&sum - &both) - &both,
                }
            }
            (Resize(_), &[a]) => match (self.value(a, signedness), terms.fixed_width(a), width) {
                (value, Some(from), Width::Fixed(to)) if from <= to => value,
                (value, ..) => self.wrapped(&value, width, signedness, false),
            },
            (Concat, &[high, low]) => {
                &(&self.value(high, Unsigned) * &self.range(terms.width(low)))
                    + &self.value(low, Unsigned)
            }
            (&Extract(low), &[a]) => {
                let whole = self.value(a, Unsigned);
                self.field(&whole, low, terms.fixed_width(term)?)
            }
            (&WidthOf(measured), _) => {
                let [bits, _] = self.width(measured);
                self.wrapped(&bits, width, Unsigned, false)
            }
            _ => return None,
        })
    }

    pub fn truth(&mut self, term: Term) -> String {
        if let Some(known) = self.truths.get(&term) {
            return known.clone();
        }
        let name = self.system.condition();
        self.depth += 1;
        if let Some(meaning) = (self.depth < MAX_DEPTH).then(|| self.meaning(term)).flatten() {
            self.system.assert(format!("(= {name} {meaning})"));
        }
        self.depth -= 1;
        self.truths.insert(term, name.clone());
        name
    }

    fn meaning(&mut self, term: Term) -> Option<String> {
        use TermOp::*;
        let (terms, node) = (self.terms, self.terms.node(term));
        if let Some((operation, wraps)) = wrapping(terms, term)
            && (self.multiplies || matches!(operation.0, Add | Sub))
        {
            let exact = self.exact(&operation);
            let fits = self.fits(&exact, terms.width(operation.2), operation.1);
            return Some(if wraps { format!("(not {fits})") } else { fits });
        }
        Some(match (&node.op, &node.args[..]) {
            (Bool(value), _) => value.to_string(),
            (&WidthLess(a, b), _) => format!("(< {} {})", self.width(a)[0], self.width(b)[0]),
            (op @ (Not | And | Or | Xor | Ite | Eq), args) if terms.sort(args[0]) == Sort::Bool => {
                let function =
                    if *op == Eq { "=".into() } else { format!("{op:?}").to_lowercase() };
                let args: Vec<String> = args.iter().map(|&arg| self.truth(arg)).collect();
                format!("({function} {})", args.join(" "))
            }
            (Eq, &[a, b]) => {
                let reading = self.reading(if terms.is_constant(b) { a } else { a.max(b) });
                let [a, b] = [a, b].map(|side| self.value(side, reading));
                self.system.equal(&a, &b)
            }
            (&Less(signedness), &[a, b]) => {
                let [a, b] = [a, b].map(|side| self.value(side, signedness));
                self.system.less(&a, &b)
            }
            _ => return None,
        })
    }
}

/// Of two pairs of a number and a power of two that goes with it: a greater number has at least
/// twice the power, and the next one just that.
fn grows_by_doubling([m, p]: &[Sum; 2], [n, q]: &[Sum; 2]) -> String {
    format!(
        "(and (=> (= {m} {n}) (= {p} {q})) (=> (< {m} {n}) (<= (* 2 {p}) {q})) (=> (< {n} {m}) (<= (* 2 {q}) {p})) \
         (=> (= (+ {m} 1) {n}) (= (* 2 {p}) {q})) (=> (= (+ {n} 1) {m}) (= (* 2 {q}) {p})))"
    )
}
