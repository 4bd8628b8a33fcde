//! Bit-blasting into a SAT solver in this process, which answers small queries far sooner than Z3.

mod circuit;
mod clauses;
mod diagram;
mod words;

use std::collections::BTreeMap;

use batsat::EmptyTheory;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

pub use self::circuit::{Circuit, Solution, Wire};
pub use self::clauses::Clauses;
pub use self::words::Word;
use self::words::{inverted, resized, sign};
use super::{Budget, Search, Stop};
use crate::ir::Bits;
use crate::term::{Arithmetic, Model, Signedness, Symbol, Term, TermOp, Terms, WidthAssignment};

/// Keeps the words of all terms under a few hundred megabytes.
const MAX_WIRES: usize = 50_000_000;
/// With more applications of a function, most pairs of them never meet.
const MAX_RELATED_AT_ONCE: usize = 6;
/// The price of another round of the SAT solver, which assigns every gate again.
pub const GATES_PER_STEP: usize = 20;

/// Decides a formula of fixed widths that has no float operation.
pub fn bit_blast(terms: &Terms, formula: Term, budget: &Budget) -> Search {
    let mut blasted = Blasted::new(terms, formula, MAX_RELATED_AT_ONCE, budget)?;
    let solution = blasted.solve(terms, budget)?;
    Ok(solution.map(|it| blasted.model(terms, formula, &it)))
}

/// The same, by a decision diagram in which the bits of one position are neighbours. It stays small
/// for sums and comparisons, where a SAT solver must learn about each bit anew.
pub fn by_diagram(terms: &Terms, formula: Term, budget: &Budget) -> Search {
    let blasted = Blasted::new(terms, formula, usize::MAX, budget)?;
    let inputs = blasted.words.iter().filter(|(term, _)| terms.op(**term).is_unknown());
    let rank = |word: &[Wire], position| (word.len() > 1, std::cmp::Reverse(position));
    let bits = inputs.flat_map(|(_, word)| (0..word.len()).map(|at| (rank(word, at), word[at])));
    let mut order = Vec::from_iter(bits);
    order.sort_unstable();
    let order = order.into_iter().map(|(_, wire)| wire);
    let solution = blasted.circuit.solve_by_diagram(blasted.root, order, budget)?;
    Ok(solution.map(|it| blasted.model(terms, formula, &it)))
}

/// A formula as a circuit.
struct Blasted {
    circuit: Circuit,
    words: FxHashMap<Term, Word>,
    root: Wire,
    /// For each unknown function whose congruence `root` leaves out, its applications.
    unrelated: Vec<Vec<Term>>,
}

impl Blasted {
    /// `root` includes the congruence of each function that is applied at most `related` times.
    fn new(terms: &Terms, formula: Term, related: usize, budget: &Budget) -> Result<Blasted, Stop> {
        let (mut circuit, mut words) = (Circuit::new(), FxHashMap::<Term, Word>::default());
        let mut functions: BTreeMap<Symbol, Vec<Term>> = BTreeMap::new();
        let mut wires = 0;
        for term in terms.cone(&[formula]) {
            let node = terms.node(term);
            let width = terms.width(term).under(&WidthAssignment::new()) as usize;
            wires += width;
            if wires > MAX_WIRES {
                return Err(Stop::Memory);
            }
            let args: Vec<&[Wire]> = node.args.iter().map(|arg| &words[arg][..]).collect();
            let word = blast(&mut circuit, &node.op, &args, width, budget)?;
            if let TermOp::Apply(function) = node.op {
                functions.entry(function).or_default().push(term);
            }
            words.insert(term, word);
            circuit.charge(budget)?;
        }
        let (few, unrelated): (Vec<_>, _) =
            functions.into_values().partition(|it| it.len() <= related);
        let mut blasted = Blasted { circuit, root: words[&formula][0], words, unrelated };
        for applications in few {
            for (count, &later) in applications.iter().enumerate() {
                for &earlier in &applications[..count] {
                    let fact = blasted.congruence(terms, [earlier, later], budget)?;
                    blasted.root = blasted.circuit.and(blasted.root, fact);
                }
            }
        }
        Ok(blasted)
    }

    /// That two applications of a function are equal if their arguments are.
    fn congruence(
        &mut self,
        terms: &Terms,
        [a, b]: [Term; 2],
        budget: &Budget,
    ) -> Result<Wire, Stop> {
        let Blasted { circuit, words, .. } = self;
        let mut same = Wire::TRUE;
        for (own, theirs) in terms.node(a).args.iter().zip(&terms.node(b).args) {
            if own != theirs && same != Wire::FALSE {
                let equal = circuit.equal(&words[own], &words[theirs]);
                same = circuit.and(same, equal);
            }
        }
        let agree = circuit.equal(&words[&a], &words[&b]);
        circuit.charge(budget)?;
        Ok(circuit.or(!same, agree))
    }

    /// Two of many applications are related only once a solution gives them equal arguments and
    /// different results.
    fn solve(&mut self, terms: &Terms, budget: &Budget) -> Result<Option<Solution>, Stop> {
        if self.root == Wire::FALSE {
            return Ok(None);
        }
        let applications = self.unrelated.iter().flatten();
        let watched = applications.flat_map(|it| terms.node(*it).args.iter().chain([it]));
        let watched = watched.flat_map(|term| &self.words[term]);
        let needed = self.circuit.needed_by(watched.chain([&self.root]));
        let size = needed.iter().filter(|&&needed| needed).count();
        let mut clauses = Clauses::new(size, budget);
        clauses.define(&self.circuit, &needed)?;
        clauses.require(&[self.root]);
        while let Some(solution) = clauses.solve(&mut EmptyTheory::new())? {
            let clashes = self.clashes(terms, &solution);
            if clashes.is_empty() {
                return Ok(Some(solution));
            }
            budget.spend(size / GATES_PER_STEP)?;
            let facts = clashes.into_iter().map(|pair| self.congruence(terms, pair, budget));
            let facts = facts.collect::<Result<Vec<Wire>, Stop>>()?;
            clauses.define(&self.circuit, &self.circuit.needed_by(&facts))?;
            facts.into_iter().for_each(|fact| clauses.require(&[fact]));
        }
        Ok(None)
    }

    /// Applications to which the solution gives equal arguments and different results.
    fn clashes(&self, terms: &Terms, solution: &Solution) -> Vec<[Term; 2]> {
        let values = |of: &[Term]| {
            Vec::from_iter(of.iter().flat_map(|it| &self.words[it]).map(|&it| solution.value(it)))
        };
        let mut clashes = Vec::new();
        for applications in &self.unrelated {
            let mut first_at = FxHashMap::default();
            for &term in applications {
                let first = *first_at.entry(values(&terms.node(term).args)).or_insert(term);
                clashes.extend((values(&[first]) != values(&[term])).then_some([first, term]));
            }
        }
        clashes
    }

    fn model(&self, terms: &Terms, formula: Term, solution: &Solution) -> Model {
        terms.model_from(formula, &WidthAssignment::new(), |term| {
            let mut value = BigUint::ZERO;
            for (position, &wire) in (0..).zip(&self.words[&term]) {
                value.set_bit(position, solution.value(wire));
            }
            Bits::from_unsigned(self.words[&term].len() as u32, value)
        })
    }
}

/// The circuit of one operation.
pub fn blast(
    circuit: &mut Circuit,
    op: &TermOp,
    args: &[&[Wire]],
    width: usize,
    budget: &Budget,
) -> Result<Word, Stop> {
    use Signedness::*;
    use TermOp::*;
    let reversed = |word: &[Wire]| -> Word { word.iter().rev().copied().collect() };
    let widened = |count: Word| resized(&count, width, Wire::FALSE);
    Ok(match (op, args) {
        (Var(_) | Apply(_), _) => (0..width).map(|_| circuit.input()).collect(),
        (&Bool(value), _) => vec![Wire::FALSE.negated_if(value)],
        (Const(bits), _) => {
            (0..bits.width()).map(|at| Wire::FALSE.negated_if(bits.bit(at))).collect()
        }
        (Not, [a]) => inverted(a),
        (And, [a, b]) => circuit.bitwise(a, b, Circuit::and),
        (Or, [a, b]) => circuit.bitwise(a, b, Circuit::or),
        (Xor, [a, b]) => circuit.bitwise(a, b, Circuit::xor),
        (Ite, [condition, a, b]) => circuit.select(condition[0], a, b),
        (Eq, [a, b]) => vec![circuit.equal(a, b)],
        (Less(Unsigned), [a, b]) => vec![circuit.less(a, b)],
        (Less(Signed), [a, b]) => {
            let top = a.len() - 1;
            let below = circuit.less(&a[..top], &b[..top]);
            vec![circuit.majority([a[top], !b[top], below])]
        }
        (Add, [a, b]) => circuit.add(a, b, Wire::FALSE).0,
        (Sub, [a, b]) => circuit.add(a, &inverted(b), Wire::TRUE).0,
        (Mul, [a, b]) => circuit.multiply(a, b, budget)?,
        (UDiv | URem, [a, b]) => {
            let [quotient, remainder] = circuit.divide(a, b, budget)?;
            if *op == UDiv { quotient } else { remainder }
        }
        (SDiv | SRem, [a, b]) => {
            let [dividend, divisor] = [a, b].map(|word| circuit.negate_if(sign(word), word));
            let [quotient, remainder] = circuit.divide(&dividend, &divisor, budget)?;
            if *op == SRem {
                circuit.negate_if(sign(a), &remainder)
            } else {
                let signs_differ = circuit.xor(sign(a), sign(b));
                circuit.negate_if(signs_differ, &quotient)
            }
        }
        (Shl, [a, b]) => reversed(&circuit.shift_right(&reversed(a), b, Wire::FALSE)),
        (LShr, [a, b]) => circuit.shift_right(a, b, Wire::FALSE),
        (AShr, [a, b]) => circuit.shift_right(a, b, sign(a)),
        (&Overflows(op, signedness), [a, b]) => {
            vec![overflows(circuit, op, signedness, a, b, budget)?]
        }
        (CountOnes, [a]) => widened(circuit.count_ones(a)),
        (LeadingZeros, [a]) => widened(circuit.trailing_zeros(&reversed(a))),
        (TrailingZeros, [a]) => widened(circuit.trailing_zeros(a)),
        (&Reverse(group), [a]) => {
            widened(a.chunks_exact(group as usize).rev().flatten().copied().collect())
        }
        (Resize(Unsigned), [a]) => resized(a, width, Wire::FALSE),
        (Resize(Signed), [a]) => resized(a, width, sign(a)),
        (Concat, [high, low]) => [*low, *high].concat(),
        (&Extract(low), [a]) => a[low as usize..][..width].to_vec(),
        _ => return Err(Stop::Failed(format!("{op:?} has no circuit"))),
    })
}

fn overflows(
    circuit: &mut Circuit,
    op: Arithmetic,
    signedness: Signedness,
    a: &[Wire],
    b: &[Wire],
    budget: &Budget,
) -> Result<Wire, Stop> {
    let (width, is_signed) = (a.len(), signedness == Signedness::Signed);
    let [wide_a, wide_b] = [a, b]
        .map(|word| resized(word, width + 1, if is_signed { sign(word) } else { Wire::FALSE }));
    let (result, far_too_large) = match op {
        Arithmetic::Add => (circuit.add(&wide_a, &wide_b, Wire::FALSE).0, Wire::FALSE),
        Arithmetic::Sub => (circuit.add(&wide_a, &inverted(&wide_b), Wire::TRUE).0, Wire::FALSE),
        Arithmetic::Mul => {
            let [a, b] = [a, b].map(|word| match signedness {
                Signedness::Unsigned => word.to_vec(),
                Signedness::Signed => {
                    circuit.bitwise(&word[..width - 1], &vec![sign(word); width], Circuit::xor)
                }
            });
            (circuit.multiply(&wide_a, &wide_b, budget)?, circuit.far_too_large(&a, &b))
        }
    };
    let spills =
        circuit.xor(result[width], if is_signed { result[width - 1] } else { Wire::FALSE });
    Ok(circuit.or(spills, far_too_large))
}
