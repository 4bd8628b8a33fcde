//! Shifts by unknown amounts, as arithmetic on the positions of bits.
//!
//! A variable is an unknown function from positions to bits, and bit `i` of `x << n` is bit `i - n`
//! of `x`. Two values differ if they do at some position. That they are equal is a fact about
//! every position, and only the instances that meet a bit already in question are used.

use std::collections::{BTreeMap, BTreeSet};

use super::encode::Encoder;
use super::sum::Sum;
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Sort, Term, TermOp, Terms};

const MAX_DEPTH: usize = 40;
const MAX_BITS: usize = 4000;
/// Each carry needs a position of its own, and a fact about all positions after it.
const MAX_CARRIES: usize = 10;
const MAX_TRIGGERS: usize = 32;

/// Where `guard` holds, the bits from `start` to before `end` are as `shape` says.
#[derive(Clone)]
struct Stretch {
    guard: String,
    start: Sum,
    end: Sum,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    /// Each bit of the term has this value.
    Filled(Term, bool),
    /// The two terms agree in each bit, or differ in each.
    Pair(Term, Term, bool),
}

pub struct Positions<'a> {
    terms: &'a Terms,
    pub numbers: Encoder<'a>,
    bits: BTreeMap<(Term, Sum), String>,
    /// The terms that are unknown functions, with the positions at which they are read.
    reads: BTreeMap<Term, BTreeSet<Sum>>,
    /// The length of the run of equal bits at the low end of a term.
    runs: BTreeMap<(Term, bool), Sum>,
    stretches: Vec<Stretch>,
    instances: BTreeSet<(usize, Sum)>,
    /// How many more carries may be followed.
    carries: usize,
    /// Whether a sum was read as an unknown for want of a carry.
    pub lacks_carries: bool,
    depth: usize,
}

fn offset(position: &Sum, by: i32) -> Sum {
    position + &Sum::number(by)
}

impl<'a> Positions<'a> {
    pub fn new(terms: &'a Terms, formula: Term, follows_carries: bool) -> Positions<'a> {
        let mut positions = Positions {
            terms,
            numbers: Encoder::new(terms, formula, false),
            bits: BTreeMap::new(),
            reads: BTreeMap::new(),
            runs: BTreeMap::new(),
            stretches: Vec::new(),
            instances: BTreeSet::new(),
            carries: if follows_carries { MAX_CARRIES } else { 0 },
            lacks_carries: false,
            depth: 0,
        };
        terms.cone(&[formula]).into_iter().for_each(|term| positions.relate(term));
        positions
    }

    fn assert(&mut self, formula: String) {
        self.numbers.system.assert(formula);
    }

    fn width(&mut self, term: Term) -> Sum {
        let [bits, _] = self.numbers.width(self.terms.width(term));
        bits
    }

    /// Whether the term is a small computation on numbers, which needs no look at its bits.
    fn is_number(&self, term: Term) -> bool {
        use TermOp::*;
        self.terms
            .cone(&[term])
            .into_iter()
            .rev()
            .take(8)
            .any(|part| matches!(self.terms.op(part), WidthOf(_) | LeadingZeros | TrailingZeros))
            && !matches!(self.terms.op(term), And | Or | Xor | Not | Shl | LShr | AShr | Ite)
    }

    /// Ties what the integers know of a comparison or a count to the bits.
    fn relate(&mut self, term: Term) {
        use TermOp::*;
        let (terms, node) = (self.terms, self.terms.node(term));
        let (Some(&a), Some(&b)) = (node.args.first(), node.args.last()) else { return };
        if terms.sort(a) == Sort::Bool {
            return;
        }
        let (zero, width) = (Sum::number(0), self.width(a));
        let top = offset(&width, -1);
        if matches!(node.op, LeadingZeros | TrailingZeros) {
            let [count, value] = [term, a].map(|own| self.numbers.value(own, Unsigned));
            self.assert(format!("(= (= {count} {width}) (= {value} 0))"));
        }
        match node.op {
            Less(Signed) if terms.is_int(b, 0) => {
                let (holds, sign) = (self.numbers.truth(term), self.bit(a, &top));
                self.assert(format!("(= {holds} {sign})"));
            }
            Less(_) if self.is_number(a) || self.is_number(b) => {}
            // The highest bit in which they differ decides.
            Eq | Less(_) => {
                let (holds, at) = (self.numbers.truth(term), self.numbers.system.unknown(true));
                let (x, y) = (self.bit(a, &at), self.bit(b, &at));
                self.assert(format!("(and (<= (- 1) {at} {top}) (or (< {at} 0) (xor {x} {y})))"));
                let (guard, start) = match node.op {
                    Less(signedness) => {
                        let flips = if signedness == Signed {
                            format!("(= {at} {top})")
                        } else {
                            "false".into()
                        };
                        self.assert(format!("(= {holds} (and (>= {at} 0) (xor {y} {flips})))"));
                        ("true".into(), offset(&at, 1))
                    }
                    _ => {
                        self.assert(format!("(= {holds} (< {at} 0))"));
                        (holds, zero)
                    }
                };
                if !self.numbers.is_denied(term) || node.op != Eq {
                    self.stretches.push(Stretch {
                        guard,
                        start,
                        end: width,
                        shape: Shape::Pair(a, b, true),
                    });
                }
            }
            TrailingZeros => {
                let (count, run) = (self.numbers.value(term, Unsigned), self.run(a, false));
                self.assert(format!("(= {count} {run})"));
            }
            LeadingZeros => {
                let at = &top - &self.numbers.value(term, Unsigned);
                let is_set = self.bit(a, &at);
                self.assert(format!("(or (= {at} (- 1)) (and (>= {at} 0) {is_set}))"));
                let shape = Shape::Filled(a, false);
                self.stretches.push(Stretch {
                    guard: "true".into(),
                    start: offset(&at, 1),
                    end: width,
                    shape,
                });
            }
            _ => {}
        }
    }

    fn run(&mut self, term: Term, value: bool) -> Sum {
        if let Some(known) = self.runs.get(&(term, value)) {
            return known.clone();
        }
        let (length, width) = (self.numbers.system.unknown(false), self.width(term));
        let next = self.bit(term, &length);
        self.assert(format!(
            "(or (= {length} {width}) (and (< {length} {width}) (xor {next} {value})))"
        ));
        let shape = Shape::Filled(term, value);
        self.stretches.push(Stretch {
            guard: "true".into(),
            start: Sum::number(0),
            end: length.clone(),
            shape,
        });
        self.runs.insert((term, value), length.clone());
        length
    }

    /// The bit at a position. Outside the width it is arbitrary.
    fn bit(&mut self, term: Term, at: &Sum) -> String {
        if let Some(known) = self.bits.get(&(term, at.clone())) {
            return known.clone();
        }
        self.depth += 1;
        let has_room = self.depth < MAX_DEPTH && self.bits.len() < MAX_BITS;
        let meaning = if has_room { self.meaning(term, at) } else { None };
        self.depth -= 1;
        let meaning = meaning.unwrap_or_else(|| {
            if !self.reads.contains_key(&term) {
                self.numbers.system.declare_function(term.index());
            }
            self.reads.entry(term).or_default().insert(at.clone());
            format!("(f{} {at})", term.index())
        });
        let name = self.numbers.system.condition();
        self.assert(format!("(= {name} {meaning})"));
        self.bits.insert((term, at.clone()), name.clone());
        name
    }

    fn meaning(&mut self, term: Term, at: &Sum) -> Option<String> {
        use TermOp::*;
        let (terms, node) = (self.terms, self.terms.node(term));
        if let Some(value) = terms.as_int(term) {
            let changes =
                (1..i128::BITS).filter(|&bit| (value >> bit ^ value >> (bit - 1)) & 1 == 1);
            let flips: String = changes.map(|bit| format!(" (>= {at} {bit})")).collect();
            return Some(format!("(xor false {}{flips})", value & 1 == 1));
        }
        Some(match (&node.op, &node.args[..]) {
            (SignedMin, _) => format!("(= {} {})", offset(at, 1), self.width(term)),
            (Not, &[a]) => format!("(not {})", self.bit(a, at)),
            (op @ (And | Or | Xor), &[a, b]) => {
                format!(
                    "({} {} {})",
                    format!("{op:?}").to_lowercase(),
                    self.bit(a, at),
                    self.bit(b, at)
                )
            }
            (Ite, &[condition, a, b]) => {
                format!(
                    "(ite {} {} {})",
                    self.numbers.truth(condition),
                    self.bit(a, at),
                    self.bit(b, at)
                )
            }
            (Shl, &[a, amount]) => {
                let from = at - &self.numbers.value(amount, Unsigned);
                format!("(and (>= {from} 0) {})", self.bit(a, &from))
            }
            (LShr | AShr | Resize(_) | Extract(_), &[a, ..]) => {
                let (from, width) = (at + &self.displacement(term)?, self.width(a));
                let beyond = match node.op {
                    AShr | Resize(Signed) => self.bit(a, &offset(&width, -1)),
                    _ => "false".into(),
                };
                format!("(ite (< {from} {width}) {} {beyond})", self.bit(a, &from))
            }
            (Concat, &[high, low]) => {
                let above = at - &self.width(low);
                format!("(ite (>= {above} 0) {} {})", self.bit(high, &above), self.bit(low, at))
            }
            (Reverse(1), &[a]) => {
                let mirrored = &offset(&self.width(a), -1) - at;
                self.bit(a, &mirrored)
            }
            // These flip the bits up to the end of the lowest run, or those after it.
            (Add, &[a, step]) if matches!(terms.as_int(step), Some(1 | -1)) => {
                format!(
                    "(xor {} (<= {at} {}))",
                    self.bit(a, at),
                    self.run(a, terms.as_int(step) == Some(1))
                )
            }
            (Sub, &[zero, a]) if terms.is_int(zero, 0) => {
                format!("(xor {} (> {at} {}))", self.bit(a, at), self.run(a, false))
            }
            // A carry comes from the nearest lower position that does not just pass one on.
            (op @ (Add | Sub), &[a, b]) if !self.is_number(term) => {
                self.lacks_carries |= self.carries == 0;
                self.carries = self.carries.checked_sub(1)?;
                let (source, subtracts) = (self.numbers.system.unknown(true), *op == Sub);
                let (x, y) = (self.bit(a, &source), self.bit(b, &source));
                self.assert(format!(
                    "(or (= {source} (- 1)) (and (<= 0 {source}) (< {source} {at}) (= (xor {x} {y}) {subtracts})))"
                ));
                let guard = format!("(< {at} {})", self.width(term));
                let shape = Shape::Pair(a, b, subtracts);
                self.stretches.push(Stretch {
                    guard,
                    start: offset(&source, 1),
                    end: at.clone(),
                    shape,
                });
                format!("(xor {} {} (and (>= {source} 0) {y}))", self.bit(a, at), self.bit(b, at))
            }
            _ => return None,
        })
    }

    /// How much higher a bit of the first operand is than the bit of the term that it becomes.
    fn displacement(&mut self, term: Term) -> Option<Sum> {
        use TermOp::*;
        Some(match (self.terms.op(term), &self.terms.node(term).args[..]) {
            (Shl, &[_, amount]) => &Sum::number(0) - &self.numbers.value(amount, Unsigned),
            (LShr | AShr, &[_, amount]) => self.numbers.value(amount, Unsigned),
            (&Extract(low), _) => Sum::number(low),
            (Concat, &[_, low]) => &Sum::number(0) - &self.width(low),
            (Not | And | Or | Xor | Ite | Add | Sub | Resize(_), _) => Sum::number(0),
            _ => return None,
        })
    }

    /// The positions of `root` that depend on a bit that has been read, or on an edge of a constant.
    fn triggers(&mut self, root: Term) -> BTreeSet<Sum> {
        let (mut triggers, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = vec![(root, Sum::number(0))];
        while let Some((term, shift)) = pending.pop() {
            if seen.len() > 8 * MAX_TRIGGERS || !seen.insert((term, shift.clone())) {
                continue;
            }
            let mut marks: Vec<Sum> =
                self.reads.get(&term).into_iter().flatten().cloned().collect();
            match self.terms.as_int(term) {
                Some(value) if value != 0 && term != root => {
                    marks.push(Sum::number(value.trailing_zeros()))
                }
                _ if *self.terms.op(term) == TermOp::SignedMin => {
                    marks.push(offset(&self.width(term), -1))
                }
                _ => {}
            }
            triggers.extend(marks.iter().map(|mark| mark - &shift));
            let Some(displacement) = self.displacement(term) else { continue };
            let node = self.terms.node(term);
            pending.push((node.args[usize::from(node.op == TermOp::Ite)], &shift + &displacement));
            if !matches!(node.op, TermOp::Shl | TermOp::LShr | TermOp::AShr) {
                pending.extend(
                    node.args.last().filter(|_| node.args.len() > 1).map(|&last| (last, shift)),
                );
            }
        }
        triggers
    }

    /// Adds a round of instances, and tells whether there was a new one.
    pub fn instantiate(&mut self) -> bool {
        let mut new = Vec::new();
        for (index, stretch) in self.stretches.clone().into_iter().enumerate() {
            let mut positions = match stretch.shape {
                Shape::Filled(a, _) => self.triggers(a),
                Shape::Pair(a, b, _) => &self.triggers(a) | &self.triggers(b),
            };
            positions.retain(|at| !self.instances.contains(&(index, at.clone())));
            let mut positions: Vec<Sum> = positions.into_iter().collect();
            positions.sort_by_key(|at| at.monomials().count());
            new.extend(positions.into_iter().take(MAX_TRIGGERS).map(|at| (index, at)));
        }
        new.retain(|_| self.bits.len() < MAX_BITS);
        for (index, at) in &new {
            let Stretch { guard, start, end, shape } = self.stretches[*index].clone();
            let claim = match shape {
                Shape::Filled(a, value) => format!("(= {} {value})", self.bit(a, at)),
                Shape::Pair(a, b, agree) => {
                    format!("(xor {} {} {agree})", self.bit(a, at), self.bit(b, at))
                }
            };
            self.assert(format!("(=> (and {guard} (<= {start} {at}) (< {at} {end})) {claim})"));
        }
        let is_new = !new.is_empty();
        self.instances.extend(new);
        is_new
    }
}
