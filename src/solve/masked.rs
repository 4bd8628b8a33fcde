//! All widths up to a bound in one query of fixed width.
//!
//! A free width becomes a variable, and a value of that width is held in a wider vector whose
//! higher bits are clear.

use std::collections::BTreeMap;

use crate::ir::{TypeVar, WidthSet};
use crate::term::Signedness::{self, Signed, Unsigned};
use crate::term::{Arithmetic, FloatTermOp, Model, Sort, Term, TermOp, Terms, Width};

/// Enough to hold any width as a number.
const NUMBER: Width = Width::Fixed(17);

/// What stands for one width.
#[derive(Clone, Copy)]
struct Frame {
    /// The width of the vectors that hold its values.
    holder: Width,
    /// The width itself, as a `NUMBER`.
    number: Term,
    mask: Term,
    sign: Term,
}

pub struct Masked {
    pub formula: Term,
    frames: BTreeMap<TypeVar, Frame>,
}

impl Masked {
    /// A formula whose models are those of `formula` with each free width in its set. None if an
    /// operation has no masked form.
    pub fn new(
        terms: &mut Terms,
        formula: Term,
        allowed: &BTreeMap<TypeVar, WidthSet>,
    ) -> Option<Masked> {
        let mut masked = Masked { formula: Term::TRUE, frames: BTreeMap::new() };
        for (&var, widths) in allowed {
            let bound = *widths.ranges().last()?.end();
            let narrow = terms.var("width", Sort::bits(bound.ilog2() + 1));
            let mut is_allowed = Term::FALSE;
            for range in widths.ranges() {
                let [low, high] =
                    [range.start(), range.end()].map(|&end| terms.int_like(narrow, end.into()));
                let (above, below) = (terms.ule(low, narrow), terms.ule(narrow, high));
                let inside = terms.and(above, below);
                is_allowed = terms.or(is_allowed, inside);
            }
            masked.formula = terms.and(masked.formula, is_allowed);
            let number = terms.resize(Unsigned, narrow, NUMBER);
            masked.frames.insert(var, Frame::new(terms, Width::Fixed(bound), number));
        }
        let mut is_complete = true;
        let image = terms.transform(&[formula], |terms, term, args| {
            let image = if is_complete { masked.translate(terms, term, args) } else { None };
            is_complete = image.is_some();
            image.unwrap_or(term)
        });
        masked.formula = terms.and(masked.formula, image[0]);
        is_complete.then_some(masked)
    }

    /// The widths in a model of the masked formula, with its variables, whose high bits the
    /// evaluator ignores.
    pub fn unmask(&self, terms: &Terms, mut model: Model) -> Model {
        for (&var, frame) in &self.frames {
            let width = terms.evaluate(&[frame.number], &model)[0].to_u64().unwrap_or(1);
            model.widths.insert(var, width as u32);
        }
        model
    }

    fn frame(&self, terms: &mut Terms, width: Width) -> Option<Frame> {
        match width {
            Width::Free(var) => self.frames.get(&var).copied(),
            Width::Fixed(bits) => {
                let number = terms.int(NUMBER, bits.into());
                Some(Frame::new(terms, width, number))
            }
        }
    }

    fn translate(&self, terms: &mut Terms, term: Term, args: &[Term]) -> Option<Term> {
        use TermOp::*;
        let node = terms.node(term).clone();
        let is_fixed = |term: &Term| terms.fixed_width(*term).is_some();
        let names_width = matches!(node.op, WidthOf(_) | WidthLess(..) | WidthMultiple(..));
        if !names_width && is_fixed(&term) && node.args.iter().all(is_fixed) {
            return Some(terms.with_args(term, args));
        }
        let own = self.frame(terms, terms.width(term))?;
        let operand = self.frame(terms, terms.width(node.args.last().copied().unwrap_or(term)))?;
        let sort = if node.sort == Sort::Bool { Sort::Bool } else { Sort::Bits(own.holder) };
        let unmasked = match (node.op, args) {
            (op @ (And | Or | Xor | Ite | Eq | Less(Unsigned) | URem | LShr | CountOnes), _) => {
                return Some(terms.make(op, args, sort));
            }
            (op @ (Var(_) | Not | Add | Sub | Mul | UDiv | Shl), _) => terms.make(op, args, sort),
            (Literal(value), _) => terms.int(own.holder, value),
            (SignedMin, _) => return Some(own.sign),
            (WidthOf(measured), _) => {
                let number = self.frame(terms, measured)?.number;
                terms.resize(Unsigned, number, own.holder)
            }
            (WidthLess(a, b), _) => {
                let (a, b) = (self.frame(terms, a)?.number, self.frame(terms, b)?.number);
                terms.ult(a, b)
            }
            (WidthMultiple(width, factor), _) => {
                let excess = self.frame(terms, width)?.excess(terms, factor);
                terms.eq_int(excess, 0)
            }
            (Less(Signed), &[a, b]) => {
                let [a, b] = [a, b].map(|value| terms.xor(value, operand.sign));
                terms.ult(a, b)
            }
            (op @ (SDiv | SRem), &[a, b]) => {
                let args = [a, b].map(|value| operand.extend(terms, Signed, value));
                terms.make(op, &args, sort)
            }
            (AShr, &[a, amount]) => {
                let a = operand.extend(terms, Signed, a);
                terms.ashr(a, amount)
            }
            (Overflows(op, signedness), &[a, b]) => {
                let [a, b] = [a, b].map(|value| operand.extend(terms, signedness, value));
                let result = match op {
                    Arithmetic::Add => terms.add(a, b),
                    Arithmetic::Sub => terms.sub(a, b),
                    Arithmetic::Mul => terms.mul(a, b),
                };
                let kept = terms.and(result, operand.mask);
                let kept = operand.extend(terms, signedness, kept);
                let (spills, overflows_holder) =
                    (terms.ne(kept, result), terms.overflows(op, signedness, a, b));
                terms.or(spills, overflows_holder)
            }
            (LeadingZeros, &[a]) => {
                let (zeros, spare) = (terms.unary(LeadingZeros, a), own.spare(terms, 1));
                terms.sub(zeros, spare)
            }
            (TrailingZeros, &[a]) => {
                let outside = terms.not(own.mask);
                let stopped = terms.or(a, outside);
                terms.unary(TrailingZeros, stopped)
            }
            (Reverse(group), &[a]) if terms.fixed_width(a)?.is_multiple_of(group) => {
                let (reversed, spare) = (terms.unary(Reverse(group), a), own.spare(terms, group));
                terms.lshr(reversed, spare)
            }
            (Resize(signedness), &[a]) => {
                let a = operand.extend(terms, signedness, a);
                terms.resize(signedness, a, own.holder)
            }
            (op @ Float(FloatTermOp::FromInt(signedness), _), &[a]) => {
                let a = operand.extend(terms, signedness, a);
                terms.make(op, &[a], sort)
            }
            _ => return None,
        };
        Some(if sort == Sort::Bool { unmasked } else { terms.and(unmasked, own.mask) })
    }
}

impl Frame {
    fn new(terms: &mut Terms, holder: Width, number: Term) -> Frame {
        let (ones, one) = (terms.int(holder, -1), terms.int(holder, 1));
        let amount = terms.resize(Unsigned, number, holder);
        let outside = terms.shl(ones, amount);
        let mask = terms.not(outside);
        let below_sign = terms.lshr(mask, one);
        Frame { holder, number, mask, sign: terms.and_not(mask, below_sign) }
    }

    /// The same number at the width of the holder.
    fn extend(&self, terms: &mut Terms, signedness: Signedness, value: Term) -> Term {
        if signedness == Unsigned || terms.is_int(self.mask, -1) {
            return value;
        }
        let (sign, outside) = (terms.and(value, self.sign), terms.not(self.mask));
        let (is_negative, filled) = (terms.ne_int(sign, 0), terms.or(value, outside));
        terms.ite(is_negative, filled, value)
    }

    /// The width modulo `group`.
    fn excess(&self, terms: &mut Terms, group: u32) -> Term {
        let group = terms.int(NUMBER, group.into());
        terms.urem(self.number, group)
    }

    /// How many bits of the holder lie above the last whole group of the value.
    fn spare(&self, terms: &mut Terms, group: u32) -> Term {
        let (excess, all) = (self.excess(terms, group), terms.width_of(self.holder, NUMBER));
        let used = terms.sub(self.number, excess);
        let spare = terms.sub(all, used);
        terms.resize(Unsigned, spare, self.holder)
    }
}
