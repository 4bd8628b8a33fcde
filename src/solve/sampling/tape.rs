//! A formula compiled for evaluation on many inputs at once, in machine words.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::Bits;
use crate::term::{Arithmetic, Signedness, Term, TermOp, Terms, WidthAssignment};

/// How many inputs one run evaluates.
pub const LANES: usize = 32;
pub type Word = u128;
pub type Row = [Word; LANES];

/// Rows take half a kilobyte each.
const MAX_ROWS: usize = 200_000;

struct Instruction {
    term: Term,
    op: TermOp,
    args: SmallVec<[usize; 3]>,
    width: u32,
}

pub struct Tape {
    instructions: Vec<Instruction>,
    rows: Vec<Row>,
    /// The steps that one run takes.
    pub cost: usize,
}

pub fn mask(width: u32) -> Word {
    Word::MAX >> (Word::BITS - width.min(Word::BITS))
}

pub fn to_word(bits: &Bits) -> Word {
    bits.to_u64().map_or_else(|| bits.resize(128).to_i128().unwrap_or(0) as Word, Word::from)
}

/// A word stands for a wider value by extension with its sign.
pub fn from_word(width: u32, word: Word) -> Bits {
    Bits::from_i128(width, word as i128)
}

impl Tape {
    /// None if a term is wider than a word, or there are too many.
    pub fn compile(terms: &Terms, cone: &[Term], widths: &WidthAssignment) -> Option<Tape> {
        if cone.len() > MAX_ROWS || cone.iter().any(|&t| terms.width(t).under(widths) > Word::BITS)
        {
            return None;
        }
        let row_of: FxHashMap<Term, usize> = cone.iter().copied().zip(0..).collect();
        let mut tape = Tape { instructions: Vec::new(), rows: Vec::new(), cost: 0 };
        for &term in cone {
            let (node, width) = (terms.node(term), terms.width(term).under(widths));
            let is_constant = node.args.is_empty() && !node.op.is_unknown();
            let value = if is_constant { to_word(&node.op.apply(&[], width, widths)) } else { 0 };
            tape.rows.push([value; LANES]);
            tape.cost += match node.op {
                _ if is_constant => 0,
                TermOp::Float(..) | TermOp::Reverse(_) => 50,
                TermOp::UDiv | TermOp::SDiv | TermOp::URem | TermOp::SRem => 4,
                _ => 1,
            };
            let args = node.args.iter().map(|arg| row_of[arg]).collect();
            tape.instructions.push(Instruction { term, op: node.op.clone(), args, width });
        }
        tape.cost = tape.cost / 16 + 1;
        Some(tape)
    }

    /// The first lane in which the last term is true. `unknown` fills the row of a variable, or of
    /// an application given the rows of its arguments.
    pub fn run(&mut self, mut unknown: impl FnMut(Term, &[&Row], &mut Row)) -> Option<usize> {
        for (index, instruction) in self.instructions.iter().enumerate() {
            let (earlier, rest) = self.rows.split_at_mut(index);
            let args: SmallVec<[&Row; 3]> = instruction.args.iter().map(|&a| &earlier[a]).collect();
            let out = &mut rest[0];
            if instruction.op.is_unknown() {
                unknown(instruction.term, &args, out);
                let mask = mask(instruction.width);
                out.iter_mut().for_each(|word| *word &= mask);
            } else if !args.is_empty() {
                let arg_width = |at: usize| self.instructions[instruction.args[at]].width;
                execute(instruction, &args, arg_width, out);
            }
        }
        self.rows.last()?.iter().position(|&word| word != 0)
    }

    /// The value that a term of the cone had in the last run.
    pub fn value(&self, term: Term, lane: usize) -> Bits {
        let row = self.instructions.partition_point(|instruction| instruction.term < term);
        from_word(self.instructions[row].width, self.rows[row][lane])
    }
}

fn execute(
    instruction: &Instruction,
    args: &[&Row],
    arg_width: impl Fn(usize) -> u32,
    out: &mut Row,
) {
    use Signedness::*;
    use TermOp::*;
    let (width, result_mask) = (arg_width(0), mask(instruction.width));
    let (first, second) = (args[0], args[args.len() - 1]);
    let (unused, max) = (Word::BITS - width, mask(width));
    let signed = |word: Word| (word << unused) as i128 >> unused;
    let fits = |exact: Option<i128>| exact.is_some_and(|x| signed(x as Word) == x);
    let amount = |word: Word| word.min(Word::BITS.into()) as u32;
    macro_rules! lanes {
        (|$a:pat_param, $b:pat_param| $value:expr) => {
            for lane in 0..LANES {
                let ($a, $b) = (first[lane], second[lane]);
                out[lane] = Word::from($value) & result_mask;
            }
        };
    }
    match instruction.op {
        Not => lanes!(|a, _| !a),
        And => lanes!(|a, b| a & b),
        Or => lanes!(|a, b| a | b),
        Xor => lanes!(|a, b| a ^ b),
        Ite => {
            for lane in 0..LANES {
                out[lane] = if first[lane] != 0 { args[1][lane] } else { second[lane] };
            }
        }
        Eq => lanes!(|a, b| a == b),
        Less(Unsigned) | Overflows(Arithmetic::Sub, Unsigned) => lanes!(|a, b| a < b),
        Less(Signed) => lanes!(|a, b| signed(a) < signed(b)),
        Add => lanes!(|a, b| a.wrapping_add(b)),
        Sub => lanes!(|a, b| a.wrapping_sub(b)),
        Mul => lanes!(|a, b| a.wrapping_mul(b)),
        UDiv => lanes!(|a, b| a.checked_div(b).unwrap_or(max)),
        URem => lanes!(|a, b| a.checked_rem(b).unwrap_or(a)),
        SDiv => lanes!(|a, b| match (signed(a), signed(b)) {
            (..0, 0) => 1,
            (_, 0) => max,
            (a, b) => a.wrapping_div(b) as Word,
        }),
        SRem => lanes!(|a, b| if b == 0 { a } else { signed(a).wrapping_rem(signed(b)) as Word }),
        Shl => lanes!(|a, b| a.checked_shl(amount(b)).unwrap_or(0)),
        LShr => lanes!(|a, b| a.checked_shr(amount(b)).unwrap_or(0)),
        AShr => lanes!(|a, b| (signed(a) >> amount(b).min(Word::BITS - 1)) as Word),
        Overflows(Arithmetic::Add, Unsigned) => lanes!(|a, b| b > max - a),
        Overflows(Arithmetic::Mul, Unsigned) => {
            lanes!(|a, b| a.checked_mul(b).is_none_or(|x| x > max))
        }
        Overflows(Arithmetic::Add, Signed) => {
            lanes!(|a, b| !fits(signed(a).checked_add(signed(b))))
        }
        Overflows(Arithmetic::Sub, Signed) => {
            lanes!(|a, b| !fits(signed(a).checked_sub(signed(b))))
        }
        Overflows(Arithmetic::Mul, Signed) => {
            lanes!(|a, b| !fits(signed(a).checked_mul(signed(b))))
        }
        CountOnes => lanes!(|a, _| a.count_ones()),
        LeadingZeros => lanes!(|a, _| a.leading_zeros() - unused),
        TrailingZeros => lanes!(|a, _| a.trailing_zeros().min(width)),
        Resize(Unsigned) => lanes!(|a, _| a),
        Resize(Signed) => lanes!(|a, _| signed(a) as Word),
        Concat => lanes!(|a, b| a << (instruction.width - width) | b),
        Extract(low) => lanes!(|a, _| a >> low),
        ref op => {
            for lane in 0..LANES {
                let values: SmallVec<[Bits; 3]> =
                    (0..args.len()).map(|at| from_word(arg_width(at), args[at][lane])).collect();
                let values: SmallVec<[&Bits; 3]> = values.iter().collect();
                out[lane] = to_word(&op.apply(&values, instruction.width, &WidthAssignment::new()));
            }
        }
    }
}
