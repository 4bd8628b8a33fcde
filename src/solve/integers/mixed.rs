//! A circuit in which wide sums and comparisons are integers, as suits offsets into memory.
//!
//! A SAT solver learns about each of an offset's 64 bits anew, and the simplex method about the
//! whole. All that is narrow, or is only moved about, stays a circuit. So do the lowest bits of each
//! number, for alignments. They are not tied to its value, and other operations on numbers are
//! unknown functions, so this only ever proves.

use rustc_hash::{FxHashMap, FxHashSet};

use super::linear::{self, Affine, Problem};
use crate::ir::Bits;
use crate::solve::sat::{Wire, Word, blast};
use crate::solve::{Budget, Stop};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Arithmetic, Signedness, Sort, Symbol, Term, TermOp, Terms};

/// Narrower values are quick as circuits, and multiples of wider ones would not fit in 128 bits.
const WIDTHS: std::ops::RangeInclusive<u32> = 17..=64;
/// Each term keeps a wire for each bit, whether or not that takes a gate.
const MAX_CIRCUIT_BITS: u32 = 1024;
const LOW_BITS: usize = 4;
/// The SAT solver tries the values of this many bits one by one, where they are part of a number.
const FEW_BITS: u32 = 8;

/// A term, or a position of an unknown function. Linked places are all numbers, or all circuits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Term(Term),
    /// Of an unknown function. The result comes first.
    Position(Symbol, usize),
}

/// The wide terms that are added or ordered, and those that meet them. No constant is among them.
fn numeric_terms(terms: &Terms, cone: &[Term]) -> FxHashSet<Term> {
    let is_wide = |term: Term| {
        terms.fixed_width(term).is_some_and(|it| it >= *WIDTHS.start()) && !terms.is_constant(term)
    };
    let (mut links, mut pending) = (FxHashMap::<Place, Vec<Place>>::default(), Vec::new());
    for &term in cone {
        let node = terms.node(term);
        let members = [term].into_iter().chain(node.args.iter().copied()).enumerate();
        for (position, member) in members.filter(|it| is_wide(it.1)) {
            let hub = match node.op {
                TermOp::Apply(function) => Place::Position(function, position),
                _ => Place::Term(term),
            };
            links.entry(hub).or_default().push(Place::Term(member));
            links.entry(Place::Term(member)).or_default().push(hub);
            let is_arithmetic = matches!(node.op, TermOp::Add | TermOp::Sub | TermOp::Less(_));
            pending.extend(is_arithmetic.then_some(hub));
        }
    }
    let mut found = FxHashSet::default();
    while let Some(place) = pending.pop() {
        pending.extend(links.remove(&place).into_iter().flatten());
        if let Place::Term(term) = place {
            found.extend(is_wide(term).then_some(term));
        }
    }
    found
}

/// A formula that has a model if this one has, in which what is wider than a number is held in two
/// parts. That is for pointers, which have their block above their offset.
fn in_parts(terms: &mut Terms, formula: Term) -> Term {
    let (low, mut symbols) = (*WIDTHS.end(), FxHashMap::default());
    let excess =
        |terms: &Terms, term| terms.fixed_width(term)?.checked_sub(low).filter(|&it| it > 0);
    let parts = |terms: &mut Terms, term| match excess(terms, term) {
        Some(high) => [terms.extract(term, low, high), terms.extract(term, 0, low)],
        None => [term; 2],
    };
    terms.transform(&[formula], |terms, term, args| {
        if args.iter().chain([&term]).all(|&it| excess(terms, it).is_none()) {
            return terms.with_args(term, args);
        }
        let (op, high) = (terms.op(term).clone(), excess(terms, term));
        let halves = Vec::from_iter(args.iter().map(|&arg| parts(terms, arg)));
        let sorts = high.map_or([terms.sort(term); 2], |high| [high, low].map(Sort::bits));
        let part = |half: usize| match op {
            TermOp::Ite | TermOp::Eq | TermOp::And | TermOp::Or | TermOp::Xor | TermOp::Not => {
                let args = Vec::from_iter(halves.iter().map(|it| it[half]));
                Some(terms.make(op.clone(), &args, sorts[half]))
            }
            TermOp::Var(symbol) | TermOp::Apply(symbol) => {
                let own = *symbols.entry((symbol, half)).or_insert_with(|| terms.symbol("part"));
                Some(terms.apply(own, &halves.concat(), sorts[half]))
            }
            _ => None,
        };
        match [0, 1].map(part) {
            [Some(upper), Some(lower)] if high.is_some() => terms.concat(upper, lower),
            [Some(upper), Some(lower)] if op == TermOp::Eq => terms.and(upper, lower),
            [Some(whole), _] => whole,
            _ => terms.with_args(term, args),
        }
    })[0]
}

/// True if the formula has no model, and false if this abstraction has a solution, which may be
/// spurious. Stops as out of steps if the formula is not suited. All widths are fixed.
pub fn rules_out(terms: &mut Terms, formula: Term, budget: &Budget) -> Result<bool, Stop> {
    let numeric = numeric_terms(terms, &terms.cone(&[formula]));
    // The circuits of floats count zeros, and are about bits far more than about numbers.
    let counts_zeros = |&term: &Term| *terms.op(term) == TermOp::LeadingZeros;
    if numeric.is_empty() || numeric.iter().any(counts_zeros) {
        return Err(Stop::Steps);
    }
    let formula = in_parts(terms, formula);
    let cone = terms.cone(&[formula]);
    let numeric = numeric_terms(terms, &cone);
    let widest =
        |term: &Term| if numeric.contains(term) { *WIDTHS.end() } else { MAX_CIRCUIT_BITS };
    if cone.iter().any(|term| terms.fixed_width(*term) > Some(widest(term))) {
        return Err(Stop::Steps);
    }
    let (numbers, words, applications, splits) = Default::default();
    let problem = Problem::new();
    let mut mixed = Mixed { terms, budget, problem, numeric, numbers, words, applications, splits };
    for term in cone {
        mixed.encode(term).ok_or(Stop::Steps)?;
        mixed.problem.circuit.charge(budget)?;
    }
    mixed.problem.clauses.push(mixed.words[&formula].clone());
    Ok(linear::search(&mut mixed.problem, budget)?.is_none())
}

struct Mixed<'a> {
    terms: &'a Terms,
    budget: &'a Budget,
    problem: Problem,
    numeric: FxHashSet<Term>,
    /// For each numeric term, its unsigned value.
    numbers: FxHashMap<Term, Affine>,
    /// Of a numeric term, only the lowest bits.
    words: FxHashMap<Term, Word>,
    /// The terms that count as unknown functions, by their operation and its sorts.
    applications: FxHashMap<(TermOp, Vec<Sort>), Vec<Term>>,
    /// The parts of a term from a position up, and below it.
    splits: FxHashMap<(Term, u32), [Affine; 2]>,
}

/// A method gives `None` if the steps run out, or a number does not fit.
impl Mixed<'_> {
    fn width(&self, term: Term) -> u32 {
        self.terms.fixed_width(term).unwrap_or(1)
    }

    fn encode(&mut self, term: Term) -> Option<()> {
        use TermOp::*;
        let node = self.terms.node(term);
        let is_numeric = self.numeric.contains(&term);
        let reads_numbers = node.args.iter().any(|arg| self.numeric.contains(arg));
        let word = match (&node.op, &node.args[..]) {
            _ if is_numeric => self.low_bits(term)?,
            (_, _) if !reads_numbers => self.circuit(term, usize::MAX)?,
            (Eq, &[a, b]) => vec![self.equal(a, b)?],
            (&Less(signedness), &[a, b]) => {
                let (a, b) = (self.read(a, signedness)?, self.read(b, signedness)?);
                vec![!self.problem.at_most(&b, &a)?]
            }
            (&Overflows(op, signedness), &[a, b]) if self.is_linear(op, b) => {
                vec![self.overflows(op, signedness, a, b)?]
            }
            (&Extract(low), &[a]) => self.narrow_slice(a, low, self.width(term))?,
            _ => self.inputs(self.width(term) as usize),
        };
        self.words.insert(term, word);
        let mut is_exact = true;
        if is_numeric {
            let exact = self.linear_value(term)?;
            is_exact = exact.is_some();
            let value = exact.unwrap_or_else(|| self.problem.unknown());
            let unextended = self.terms.operands(term, Resize(Unsigned)).map_or(term, |[it]| it);
            self.require_fit(&value, self.width(term).min(self.width(unextended)))?;
            self.numbers.insert(term, value);
        }
        let needs_congruence = match node.op {
            Var(_) => false,
            Apply(_) => true,
            Overflows(op, _) => reads_numbers && !self.is_linear(op, node.args[1]),
            // The solver would otherwise try each value of the narrow side.
            Resize(_) | Extract(_) if is_numeric != reads_numbers => true,
            _ => !is_exact,
        };
        if needs_congruence {
            self.add_congruences(term)?;
        }
        Some(())
    }

    fn inputs(&mut self, count: usize) -> Word {
        (0..count).map(|_| self.problem.circuit.input()).collect()
    }

    /// The operation on at most this many of the lowest bits of its operands.
    fn circuit(&mut self, term: Term, bits: usize) -> Option<Word> {
        let node = self.terms.node(term);
        let words = node.args.iter().map(|arg| &self.words[arg]);
        let args = Vec::from_iter(words.map(|word| &word[..bits.min(word.len())]));
        let width = bits.min(self.width(term) as usize);
        blast(&mut self.problem.circuit, &node.op, &args, width, self.budget).ok()
    }

    fn low_bits(&mut self, term: Term) -> Option<Word> {
        use TermOp::*;
        let node = self.terms.node(term);
        let places =
            node.args.last().and_then(|&it| self.terms.as_bits(it)).map(Bits::shift_amount);
        let mut word = match (&node.op, &node.args[..], places) {
            (
                Not | And | Or | Xor | Ite | Add | Sub | Mul | Resize(_) | Concat | Extract(0),
                ..,
            ) => self.circuit(term, LOW_BITS)?,
            (Shl, [a, _], Some(places)) => {
                [&[Wire::FALSE; LOW_BITS][..LOW_BITS.min(places as usize)], &self.words[a]].concat()
            }
            _ => self.inputs(LOW_BITS),
        };
        word.truncate(LOW_BITS);
        Some(word)
    }

    fn require_fit(&mut self, value: &Affine, width: u32) -> Option<()> {
        self.problem.require_up_to(value, (1 << width) - 1)
    }

    /// Equal operands give equal results.
    fn add_congruences(&mut self, term: Term) -> Option<()> {
        let (terms, node) = (self.terms, self.terms.node(term));
        let sorts = node.args.iter().chain([&term]).map(|&it| terms.sort(it)).collect();
        let earlier = self.applications.entry((node.op.clone(), sorts)).or_default();
        let others = earlier.clone();
        earlier.push(term);
        for other in others {
            let mut clause = Vec::new();
            for (&own, &theirs) in node.args.iter().zip(&terms.node(other).args) {
                if !clause.contains(&Wire::TRUE) {
                    clause.push(!self.equal(own, theirs)?);
                }
            }
            if !clause.contains(&Wire::TRUE) {
                clause.push(self.equal(term, other)?);
                self.problem.clauses.push(clause);
            }
            self.budget.spend(node.args.len()).ok()?;
        }
        Some(())
    }

    fn equal(&mut self, a: Term, b: Term) -> Option<Wire> {
        // It compares as many bits as both have.
        let same_bits = self.problem.circuit.equal(&self.words[&a], &self.words[&b]);
        if !self.numeric.contains(&a) && !self.numeric.contains(&b) {
            return Some(same_bits);
        }
        let (a, b) = (self.read(a, Unsigned)?, self.read(b, Unsigned)?);
        let same = self.problem.equal(&a, &b)?;
        self.problem.clauses.push(vec![!same, same_bits]);
        Some(same)
    }

    /// The sum of `2^(low + i)` for each bit `i` that is set.
    fn weighted(&mut self, word: &[Wire], low: u32) -> Option<Affine> {
        (low..).zip(word).try_fold(Affine::number(0), |sum, (position, &wire)| {
            let weight = 2_i128.checked_pow(position)?;
            sum.plus(1, &self.problem.indicator(wire, weight)?)
        })
    }

    fn read(&mut self, term: Term, signedness: Signedness) -> Option<Affine> {
        let width = self.width(term);
        let unsigned = match self.numbers.get(&term) {
            Some(known) => known.clone(),
            None => self.weighted(&self.words[&term].clone(), 0)?,
        };
        if signedness == Unsigned {
            return Some(unsigned);
        }
        let sign = self.problem.at_most(&Affine::number(1 << (width - 1)), &unsigned)?;
        unsigned.plus(-1, &self.weighted(&[sign], width)?)
    }

    /// A constant that is positive and has few bits.
    fn small_factor(&self, term: Term) -> Option<i128> {
        self.terms.as_int(term).filter(|factor| (1..=1 << FEW_BITS).contains(factor))
    }

    fn is_linear(&self, op: Arithmetic, second: Term) -> bool {
        op != Arithmetic::Mul || self.small_factor(second).is_some()
    }

    fn exact(&mut self, op: Arithmetic, reading: Signedness, a: Term, b: Term) -> Option<Affine> {
        let (a, b) = (self.read(a, reading)?, self.read(b, reading)?);
        match op {
            Arithmetic::Add => a.plus(1, &b),
            Arithmetic::Sub => a.plus(-1, &b),
            Arithmetic::Mul => a.times(b.as_number()?),
        }
    }

    fn overflows(&mut self, op: Arithmetic, reading: Signedness, a: Term, b: Term) -> Option<Wire> {
        let (exact, range) = (self.exact(op, reading, a, b)?, 1 << self.width(a));
        let least = if reading == Signed { -range / 2 } else { 0 };
        let is_low = self.problem.at_most(&exact, &Affine::number(least - 1))?;
        let is_high = self.problem.at_most(&Affine::number(least + range), &exact)?;
        Some(self.problem.circuit.or(is_low, is_high))
    }

    /// The bits from `width` up of a number that is not negative and has at most `extra` of them,
    /// and the number without them.
    fn top_bits(&mut self, mut rest: Affine, width: u32, extra: u32) -> Option<(Word, Affine)> {
        let mut word = Word::new();
        for position in (width..width + extra).rev() {
            let is_set = self.problem.at_most(&Affine::number(1 << position), &rest)?;
            rest = rest.plus(-1, &self.weighted(&[is_set], position)?)?;
            word.insert(0, is_set);
        }
        Some((word, rest))
    }

    /// The value of a numeric term's bits from a position up, and of those below it.
    fn split(&mut self, term: Term, position: u32) -> Option<[Affine; 2]> {
        if let Some(known) = self.splits.get(&(term, position)) {
            return Some(known.clone());
        }
        let (whole, extra) = (self.read(term, Unsigned)?, self.width(term) - position);
        let parts = if position == 0 {
            [whole, Affine::number(0)]
        } else if extra <= FEW_BITS {
            let (word, low) = self.top_bits(whole, position, extra)?;
            [self.weighted(&word, 0)?, low]
        } else {
            let high = self.problem.unknown();
            let low = whole.plus(-(1 << position), &high)?;
            self.require_fit(&high, extra)?;
            self.require_fit(&low, position)?;
            [high, low]
        };
        Some(self.splits.entry((term, position)).or_insert(parts).clone())
    }

    fn narrow_slice(&mut self, term: Term, low: u32, width: u32) -> Option<Word> {
        let extra = self.width(term) - low;
        let mut word = match extra <= FEW_BITS {
            true => self.read(term, Unsigned).and_then(|it| self.top_bits(it, low, extra))?.0,
            false => self.words[&term].iter().skip(low as usize).copied().collect(),
        };
        word.extend(self.inputs((width as usize).saturating_sub(word.len())));
        word.truncate(width as usize);
        Some(word)
    }

    fn scaled(&mut self, term: Term, factor: i128) -> Option<Affine> {
        let exact = self.read(term, Unsigned)?.times(factor)?;
        let extra = i128::BITS - (factor - 1).leading_zeros();
        Some(self.top_bits(exact, self.width(term), extra)?.1)
    }

    /// The unsigned value of a numeric term, or `Some(None)` if it is not linear in its operands.
    fn linear_value(&mut self, term: Term) -> Option<Option<Affine>> {
        use TermOp::*;
        let (terms, node, width) = (self.terms, self.terms.node(term), self.width(term));
        let constant = node.args.last().and_then(|&it| terms.as_bits(it));
        let is_readable = |it: &Term| {
            self.numeric.contains(it) || terms.is_constant(*it) || self.width(*it) <= FEW_BITS
        };
        if !node.args.iter().all(is_readable) {
            return Some(None);
        }
        Some(Some(match (&node.op, &node.args[..], constant) {
            (Not, &[a], _) => {
                Affine::number((1 << width) - 1).plus(-1, &self.read(a, Unsigned)?)?
            }
            (Ite, &[condition, a, b], _) => {
                let (a, b) = (self.read(a, Unsigned)?, self.read(b, Unsigned)?);
                self.problem.select(self.words[&condition][0], &a, &b)?
            }
            (Add, &[a, b], _) => {
                let sum = self.exact(Arithmetic::Add, Unsigned, a, b)?;
                self.top_bits(sum, width, 1)?.1
            }
            (Sub, &[a, b], _) => {
                let difference = self.exact(Arithmetic::Sub, Unsigned, a, b)?;
                self.top_bits(difference.plus(1, &Affine::number(1 << width))?, width, 1)?.1
            }
            (Mul, &[a, b], _) if self.is_linear(Arithmetic::Mul, b) => {
                self.scaled(a, self.small_factor(b)?)?
            }
            (Shl, &[a, _], Some(places)) if places.shift_amount() <= FEW_BITS => {
                self.scaled(a, 1 << places.shift_amount())?
            }
            (LShr, &[a, _], Some(places)) if places.shift_amount() < width => {
                let [high, _] = self.split(a, places.shift_amount())?;
                high
            }
            (And, &[a, _], Some(mask)) if mask.leading_zeros() + mask.count_ones() == width => {
                let [_, low] = self.split(a, mask.count_ones())?;
                low
            }
            (Extract(0), &[a], _) => {
                let [_, low] = self.split(a, width)?;
                low
            }
            (&Extract(low), &[a], _) if low + width == self.width(a) => {
                let [high, _] = self.split(a, low)?;
                high
            }
            (&Resize(signedness), &[a], _) if self.width(a) < width => {
                let exact = self.read(a, signedness)?;
                let is_negative = self.problem.at_most(&exact, &Affine::number(-1))?;
                exact.plus(1, &self.weighted(&[is_negative], width)?)?
            }
            (Concat, &[high, low], _) if terms.is_constant(high) || terms.is_constant(low) => {
                let (upper, lower) = (self.read(high, Unsigned)?, self.read(low, Unsigned)?);
                lower.plus(1 << self.width(low), &upper)?
            }
            _ => return Some(None),
        }))
    }
}
