//! Every width at once. A value is a stream of bits, the lowest first, and bitwise logic, sums,
//! comparisons, resizing and shifts by small constants need only finite memory of the past. So a
//! formula is an automaton, and it has no model at any width if no accepting state is reachable.
//!
//! Any other operation is read as an arbitrary value, which can add models but lose none. Past its
//! width a stream is arbitrary too.

mod machine;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use self::machine::{Latch, Machine, Rank};
use super::normalise::{Floors, conjuncts};
use super::{Budget, Stop};
use crate::ir::TypeVar;
use crate::solve::bdd::Bdd;
use crate::term::{Arithmetic, Signedness, Sort, Term, TermOp, Terms, Width, WidthAssignment};

/// The longest shift, and the most bits in a constant factor: each costs a bit of state.
const MAX_DELAY: u32 = 8;
/// The search takes a round for each position that the formula names.
const MAX_POSITION: u32 = 1024;

/// Whether the automaton knows the meaning of this term's operation.
pub fn is_exact(terms: &Terms, floors: &Floors, term: Term) -> bool {
    use TermOp::*;
    let node = terms.node(term);
    match node.op {
        Mul => {
            terms.as_int(node.args[1]).is_some_and(|factor| factor.unsigned_abs() >> MAX_DELAY == 0)
        }
        Shl | LShr | AShr => {
            floors.shift_amount(terms, node.args[1]).is_some_and(|by| by <= MAX_DELAY)
        }
        Overflows(op, _) => op != Arithmetic::Mul,
        Extract(low) => low == 0,
        Bool(_) | Const(_) | Literal(_) | SignedMin | WidthLess(..) | Var(_) => true,
        Not | And | Or | Xor | Ite | Eq | Less(_) | Add | Sub | Resize(_) => true,
        _ => false,
    }
}

/// None if the formula has no model at any widths. Otherwise widths at which it has one, if all of
/// its operations are exact.
pub fn search(
    terms: &Terms,
    formula: Term,
    budget: &Budget,
) -> Result<Option<WidthAssignment>, Stop> {
    let cone = terms.cone(&[formula]);
    let positions = cone.iter().map(|&term| last_position(terms, term)).max().unwrap_or(0) + 1;
    if positions > MAX_POSITION {
        return Err(Stop::Memory);
    }
    budget.spend(cone.len())?;
    let mut encoder = Encoder::new(terms, Floors::of(terms, formula), positions, budget);
    let asserted: FxHashSet<Term> =
        conjuncts(terms, formula).into_iter().filter(|c| c.1).map(|c| c.0).collect();
    for term in cone {
        let value = encoder.encode(term, asserted.contains(&term));
        encoder.values.insert(term, value);
        encoder.machine.check()?;
    }
    let Encoder { mut machine, values, ends, accepting, .. } = encoder;
    let accepting = machine.diagrams.and(accepting, values[&formula]);
    let Some(run) = machine.shortest_run(accepting)? else { return Ok(None) };
    let width = |end: Latch| run.iter().filter(|set| !set.contains(&end.level)).count() as u32 + 1;
    Ok(Some(ends.into_iter().map(|(var, end)| (var, width(end))).collect()))
}

/// Past this position, the term does not depend on which position it is.
fn last_position(terms: &Terms, term: Term) -> u32 {
    let fixed = |width| if let Width::Fixed(width) = width { width } else { 0 };
    match *terms.op(term) {
        TermOp::Literal(value) => i128::BITS - (value ^ value >> 127).leading_zeros(),
        TermOp::WidthLess(a, b) => fixed(a).max(fixed(b)),
        TermOp::LShr | TermOp::AShr => fixed(terms.width(term)).max(MAX_DELAY),
        _ => fixed(terms.width(term)),
    }
}

/// Where the current position lies in a width.
#[derive(Clone, Copy)]
struct Extent {
    inside: Bdd,
    at_top: Bdd,
}

struct Encoder<'a> {
    terms: &'a Terms,
    floors: Floors,
    machine: Machine<'a>,
    /// Of a bit-vector, the current bit. Of a Boolean, the value once every width has ended.
    values: FxHashMap<Term, Bdd>,
    /// For each number, that the position is that; the last stands for all later ones too.
    positions: Vec<Bdd>,
    extents: FxHashMap<Width, Extent>,
    ends: BTreeMap<TypeVar, Latch>,
    guesses: FxHashMap<Bdd, Bdd>,
    delays: FxHashMap<Bdd, Bdd>,
    carries: FxHashMap<([Bdd; 2], bool, Width), Bdd>,
    accepting: Bdd,
}

impl<'a> Encoder<'a> {
    fn new(terms: &'a Terms, floors: Floors, last: u32, budget: &'a Budget) -> Encoder<'a> {
        let mut machine = Machine::new(budget);
        let counter: Vec<Latch> =
            (0..=last.ilog2()).map(|_| machine.latch(Rank::Control)).collect();
        let has_bit = |number: u32, bit: usize| number >> bit & 1 == 1;
        let cube = |number| {
            counter
                .iter()
                .enumerate()
                .map(|(bit, latch)| (latch.level, has_bit(number, bit)))
                .collect()
        };
        let positions: Vec<Bdd> =
            (0..=last).map(|number| machine.diagrams.cube(cube(number))).collect();
        for (bit, &latch) in counter.iter().enumerate() {
            let sets = (0..=last).filter(|number| has_bit((number + 1).min(last), bit));
            let next = sets.fold(Bdd::FALSE, |any, number| {
                machine.diagrams.or(any, positions[number as usize])
            });
            machine.set_next(latch, next);
        }
        Encoder {
            terms,
            floors,
            machine,
            values: FxHashMap::default(),
            positions,
            extents: FxHashMap::default(),
            ends: BTreeMap::new(),
            guesses: FxHashMap::default(),
            delays: FxHashMap::default(),
            carries: FxHashMap::default(),
            accepting: Bdd::TRUE,
        }
    }

    /// The stream whose bit at each position is `bit` of it.
    fn pattern(&mut self, bit: impl Fn(u32) -> bool) -> Bdd {
        let beyond = bit(self.positions.len() as u32 - 1);
        let differing = (0..).zip(&self.positions).filter(|&(number, _)| bit(number) != beyond);
        let diagrams = &mut self.machine.diagrams;
        differing.fold(Bdd::constant(beyond), |rest, (_, &here)| {
            diagrams.ite(here, Bdd::constant(!beyond), rest)
        })
    }

    fn extent(&mut self, width: Width) -> Extent {
        if let Some(&known) = self.extents.get(&width) {
            return known;
        }
        let extent = match width {
            Width::Fixed(width) => Extent {
                inside: self.pattern(|at| at < width),
                at_top: self.pattern(|at| at + 1 == width),
            },
            Width::Free(var) => {
                let (ended, ends_here) =
                    (self.machine.latch(Rank::Control), self.machine.input(Rank::Control));
                let diagrams = &mut self.machine.diagrams;
                let next = diagrams.or(ended.value, ends_here);
                let extent = Extent {
                    inside: diagrams.not(ended.value),
                    at_top: diagrams.and_not(ends_here, ended.value),
                };
                self.machine.set_next(ended, next);
                self.ends.insert(var, ended);
                extent
            }
        };
        self.accepting = self.machine.diagrams.and_not(self.accepting, extent.inside);
        self.extents.insert(width, extent);
        extent
    }

    /// Whether `condition` has held at some position.
    fn ever(&mut self, condition: Bdd) -> Bdd {
        let seen = self.machine.latch(Rank::Data);
        let next = self.machine.diagrams.or(seen.value, condition);
        self.machine.set_next(seen, next);
        seen.value
    }

    /// A Boolean that is needed before its value is known is guessed, and checked at the end.
    fn foresee(&mut self, value: Bdd) -> Bdd {
        if self.machine.is_constant_in_time(value) {
            return value;
        }
        *self.guesses.entry(value).or_insert_with(|| {
            let guess = self.machine.guess();
            let is_right = self.machine.diagrams.same(guess, value);
            self.accepting = self.machine.diagrams.and(self.accepting, is_right);
            guess
        })
    }

    /// The stream shifted left by one.
    fn delayed(&mut self, stream: Bdd) -> Bdd {
        *self.delays.entry(stream).or_insert_with(|| {
            let previous = self.machine.latch(Rank::Data);
            self.machine.set_next(previous, stream);
            previous.value
        })
    }

    /// The carry or borrow into the current position; at the end, the one out of the top.
    fn carry(&mut self, a: Bdd, b: Bdd, subtracts: bool, width: Width) -> Bdd {
        let inside = self.extent(width).inside;
        *self.carries.entry(([a, b], subtracts, width)).or_insert_with(|| {
            let carry = self.machine.latch(Rank::Data);
            let diagrams = &mut self.machine.diagrams;
            let passes_on = if subtracts { diagrams.same(a, b) } else { diagrams.xor(a, b) };
            let next = diagrams.ite(passes_on, carry.value, b);
            let next = diagrams.ite(inside, next, carry.value);
            self.machine.set_next(carry, next);
            carry.value
        })
    }

    fn sum(&mut self, a: Bdd, b: Bdd, subtracts: bool, width: Width) -> Bdd {
        let (carry, half) = (self.carry(a, b, subtracts, width), self.machine.diagrams.xor(a, b));
        self.machine.diagrams.xor(half, carry)
    }

    /// The result is guessed: delayed, it must be the operand, and its top bits must be clear.
    fn shift_right(&mut self, operand: Bdd, amount: u32, width: Width) -> Bdd {
        let (extent, result) = (self.extent(width), self.machine.input(Rank::Data));
        let (mut delayed, mut any_recent) = (result, Bdd::FALSE);
        for _ in 0..amount {
            any_recent = self.machine.diagrams.or(any_recent, delayed);
            delayed = self.delayed(delayed);
        }
        let is_kept = self.pattern(|at| at >= amount);
        let diagrams = &mut self.machine.diagrams;
        let (is_kept, differs) =
            (diagrams.and(is_kept, extent.inside), diagrams.xor(delayed, operand));
        let (wrong_bit, wrong_top) =
            (diagrams.and(is_kept, differs), diagrams.and(extent.at_top, any_recent));
        let wrong = diagrams.or(wrong_bit, wrong_top);
        let right = diagrams.not(wrong);
        self.machine.require(right);
        result
    }

    fn encode(&mut self, term: Term, is_asserted: bool) -> Bdd {
        use Signedness::*;
        use TermOp::*;
        let (terms, node) = (self.terms, self.terms.node(term));
        if matches!(node.op, Var(_)) || !is_exact(terms, &self.floors, term) {
            return if node.sort == Sort::Bool {
                self.machine.guess()
            } else {
                self.machine.input(Rank::Data)
            };
        }
        let [a, b, c] =
            [0, 1, 2].map(|at| node.args.get(at).map_or(Bdd::FALSE, |arg| self.values[arg]));
        // That of the operands.
        let width = terms.width(node.args.last().copied().unwrap_or(term));
        let amount =
            node.args.last().and_then(|&arg| self.floors.shift_amount(terms, arg)).unwrap_or(0);
        match node.op {
            Bool(value) => Bdd::constant(value),
            Const(ref bits) => self.pattern(|at| bits.bit(at.min(bits.width() - 1))),
            Literal(value) => self.pattern(|at| value >> at.min(127) & 1 == 1),
            SignedMin => self.extent(width).at_top,
            WidthLess(shorter, longer) => {
                let [shorter, longer] = [shorter, longer].map(|width| self.extent(width).inside);
                let outlasts = self.machine.diagrams.and_not(longer, shorter);
                self.ever(outlasts)
            }
            Not => self.machine.diagrams.not(a),
            And => self.machine.diagrams.and(a, b),
            Or => self.machine.diagrams.or(a, b),
            Xor => self.machine.diagrams.xor(a, b),
            Ite => {
                let condition = if node.sort == Sort::Bool { a } else { self.foresee(a) };
                self.machine.diagrams.ite(condition, b, c)
            }
            Eq if terms.sort(node.args[0]) == Sort::Bool => self.machine.diagrams.same(a, b),
            Eq => {
                let (inside, same) = (self.extent(width).inside, self.machine.diagrams.same(a, b));
                if is_asserted {
                    let holds = self.machine.diagrams.implies(inside, same);
                    self.machine.require(holds);
                    return Bdd::TRUE;
                }
                let differs = self.machine.diagrams.and_not(inside, same);
                let ever_differs = self.ever(differs);
                self.machine.diagrams.not(ever_differs)
            }
            Less(Unsigned) => self.carry(a, b, true, width),
            Less(Signed) => {
                let at_top = self.extent(width).at_top;
                let [a, b] = [a, b].map(|stream| self.machine.diagrams.xor(stream, at_top));
                self.carry(a, b, true, width)
            }
            Add | Sub => self.sum(a, b, node.op == Sub, width),
            Overflows(op, Unsigned) => self.carry(a, b, op == Arithmetic::Sub, width),
            Overflows(op, Signed) => {
                let (sum, at_top) =
                    (self.sum(a, b, op == Arithmetic::Sub, width), self.extent(width).at_top);
                let diagrams = &mut self.machine.diagrams;
                let can =
                    if op == Arithmetic::Sub { diagrams.xor(a, b) } else { diagrams.same(a, b) };
                let (can, flips) = (diagrams.and(can, at_top), diagrams.xor(sum, a));
                let overflows = diagrams.and(can, flips);
                self.ever(overflows)
            }
            Mul => {
                let factor = terms.as_int(node.args[1]).unwrap_or(0);
                let (mut product, mut shifted) = (Bdd::FALSE, a);
                for bit in 0..i128::BITS - factor.unsigned_abs().leading_zeros() {
                    shifted = if bit == 0 { a } else { self.delayed(shifted) };
                    if factor.unsigned_abs() >> bit & 1 == 1 {
                        product = self.sum(product, shifted, factor < 0, width);
                    }
                }
                product
            }
            Shl => (0..amount).fold(a, |stream, _| self.delayed(stream)),
            LShr => self.shift_right(a, amount, width),
            AShr => {
                let at_top = self.extent(width).at_top;
                let sign_bit = self.machine.diagrams.and(at_top, a);
                let is_negative = self.ever(sign_bit);
                let sign = self.foresee(is_negative);
                let magnitude = self.machine.diagrams.xor(a, sign);
                let shifted = self.shift_right(magnitude, amount, width);
                self.machine.diagrams.xor(shifted, sign)
            }
            Resize(Signed) => {
                let extent = self.extent(width);
                let sign_bit = self.machine.diagrams.and(extent.at_top, a);
                let is_negative = self.ever(sign_bit);
                self.machine.diagrams.ite(extent.inside, a, is_negative)
            }
            // What is left is `Resize(Unsigned)` and `Extract(0)`.
            _ => {
                let inside = self.extent(width).inside;
                self.machine.diagrams.and(inside, a)
            }
        }
    }
}
