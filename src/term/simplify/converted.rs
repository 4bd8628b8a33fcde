//! Identities of floats that hold an integer exactly. Arithmetic on those rounds once, as a
//! conversion of the exact result does.

use crate::ir::FloatKind;
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{FloatTermOp, Signedness, Term, TermOp, Terms, Width};

#[derive(Clone, Copy)]
struct Integer {
    term: Term,
    signedness: Signedness,
    may_be_negative: bool,
}

impl Terms {
    fn exact_integer(&self, float: Term, kind: FloatKind) -> Option<Integer> {
        let &TermOp::Float(FloatTermOp::FromInt(signedness), own) = self.op(float) else {
            return None;
        };
        let term = self.node(float).args[0];
        let known = self.known_bits(term).filter(|_| own == kind)?;
        let zeros = known.may_be_set.leading_zeros();
        let spare = match signedness {
            Unsigned => zeros,
            Signed => zeros.max(known.must_be_set.not().leading_zeros()).max(1),
        };
        let may_be_negative = signedness == Signed && zeros == 0;
        (known.may_be_set.width() - spare <= kind.fraction_bits() + 1).then_some(Integer {
            term,
            signedness,
            may_be_negative,
        })
    }

    pub(super) fn simplify_converted(
        &mut self,
        op: FloatTermOp,
        kind: FloatKind,
        args: &[Term],
    ) -> Option<Term> {
        use FloatTermOp::{Add, Convert, FromInt, Mul, Neg};
        let widened = |terms: &mut Terms, integers: [Integer; 2], width| {
            integers.map(|it| terms.resize(it.signedness, it.term, Width::Fixed(width)))
        };
        let digits = kind.fraction_bits() + 1;
        let exact = match (op, args) {
            (Convert(to), &[a]) => {
                let Integer { term, signedness, .. } = self.exact_integer(a, kind)?;
                return Some(self.float(FromInt(signedness), to, &[term]));
            }
            // Only two negative zeros have a negative zero as their sum.
            (Add, &[a, b]) => {
                let negated = [(a, b), (b, a)].into_iter().find_map(|(kept, other)| {
                    Some([kept, self.operands::<1>(other, TermOp::Float(Neg, kind))?[0]])
                });
                let [a, b] = negated.unwrap_or([a, b]).map(|it| self.exact_integer(it, kind));
                let [a, b] = widened(self, [a?, b?], digits + 3);
                if negated.is_some() { self.sub(a, b) } else { self.add(a, b) }
            }
            // A negative factor could give a negative zero.
            (Mul, &[a, b]) => {
                let [a, b] =
                    [a, b].map(|it| self.exact_integer(it, kind).filter(|it| !it.may_be_negative));
                let [a, b] = widened(self, [a?, b?], 2 * digits + 1);
                self.mul(a, b)
            }
            _ => return None,
        };
        Some(self.float(FromInt(Signed), kind, &[exact]))
    }
}
