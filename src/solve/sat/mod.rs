//! Bit-blasting into a SAT solver in this process, which answers small queries far sooner than Z3.

mod circuit;
mod clauses;
mod diagram;
mod words;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

pub use self::circuit::{Circuit, Solution, Wire};
pub use self::clauses::Clauses;
pub use self::words::Word;
use self::words::{inverted, resized, sign};
use super::{Budget, Search, Stop};
use crate::ir::Bits;
use crate::term::{Arithmetic, Signedness, Symbol, Term, TermOp, Terms, WidthAssignment};

/// Keeps the words of all terms under a few hundred megabytes.
const MAX_WIRES: usize = 50_000_000;

/// Decides a formula of fixed widths that has no float operation.
pub fn bit_blast(terms: &Terms, formula: Term, budget: &Budget) -> Search {
    decide(terms, formula, budget, |circuit, root, _| circuit.solve(root, budget))
}

/// The same, by a decision diagram in which the bits of one position are neighbours. It stays small
/// for sums and comparisons, where a SAT solver must learn about each bit anew.
pub fn by_diagram(terms: &Terms, formula: Term, budget: &Budget) -> Search {
    decide(terms, formula, budget, |circuit, root, inputs| {
        let rank = |word: &[Wire], position| (word.len() > 1, std::cmp::Reverse(position));
        let bits =
            inputs.iter().flat_map(|word| (0..word.len()).map(|at| (rank(word, at), word[at])));
        let mut order = Vec::from_iter(bits);
        order.sort_unstable();
        circuit.solve_by_diagram(root, order.into_iter().map(|(_, wire)| wire), budget)
    })
}

/// `solve` gets the circuit, its output and the words of its inputs.
fn decide(
    terms: &Terms,
    formula: Term,
    budget: &Budget,
    solve: impl FnOnce(&Circuit, Wire, &[&Word]) -> Result<Option<Solution>, Stop>,
) -> Search {
    let mut circuit = Circuit::new();
    let mut words: FxHashMap<Term, Word> = FxHashMap::default();
    let mut applications: FxHashMap<Symbol, Vec<Term>> = FxHashMap::default();
    let (mut congruent, mut wires) = (Wire::TRUE, 0);
    let widths = WidthAssignment::new();
    for term in terms.cone(&[formula]) {
        let (node, width) = (terms.node(term), terms.width(term).under(&widths) as usize);
        wires += width;
        if wires > MAX_WIRES {
            return Err(Stop::Memory);
        }
        let args: Vec<&[Wire]> = node.args.iter().map(|arg| &words[arg][..]).collect();
        let word = blast(&mut circuit, &node.op, &args, width, budget)?;
        if let TermOp::Apply(function) = node.op {
            let earlier = applications.entry(function).or_default();
            for other in earlier.iter() {
                let mut same = Wire::TRUE;
                for (own, theirs) in args.iter().zip(&terms.node(*other).args) {
                    let equal = circuit.equal(own, &words[theirs]);
                    same = circuit.and(same, equal);
                }
                let agree = circuit.equal(&word, &words[other]);
                let consistent = circuit.or(!same, agree);
                congruent = circuit.and(congruent, consistent);
                circuit.charge(budget)?;
            }
            earlier.push(term);
        }
        words.insert(term, word);
        circuit.charge(budget)?;
    }
    let root = circuit.and(words[&formula][0], congruent);
    let unknowns = words.iter().filter(|(term, _)| terms.op(**term).is_unknown());
    let inputs: Vec<&Word> = unknowns.map(|(_, word)| word).collect();
    let Some(solution) = solve(&circuit, root, &inputs)? else { return Ok(None) };
    Ok(Some(terms.model_from(formula, &widths, |term| {
        let mut value = BigUint::ZERO;
        for (position, &wire) in (0..).zip(&words[&term]) {
            value.set_bit(position, solution.value(wire));
        }
        Bits::from_unsigned(words[&term].len() as u32, value)
    })))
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
