//! Identities of floats. They keep every bit, the bits of a NaN included.

use smallvec::SmallVec;

use super::MAX_NESTING;
use crate::ir::FloatKind;
use crate::term::{FloatTermOp, Sort, Term, TermOp, Terms};

impl Terms {
    /// A term that differs from `term` at most in which NaN it is.
    fn up_to_nan(&mut self, term: Term, kind: FloatKind) -> Term {
        use FloatTermOp::{Abs, NanAs, Neg};
        if let Some(&known) = self.up_to_nan.get(&(term, kind)) {
            return known;
        }
        let mut args = self.node(term).args.clone();
        let floats = match *self.op(term) {
            TermOp::Float(NanAs | Neg | Abs, own) if own == kind => 0..1,
            TermOp::Ite => 1..3,
            _ => return term,
        };
        if self.nesting >= MAX_NESTING {
            return term;
        }
        self.nesting += 1;
        for arg in &mut args[floats] {
            *arg = self.up_to_nan(*arg, kind);
        }
        self.nesting -= 1;
        let plain = match self.op(term) {
            TermOp::Float(NanAs, _) => args[0],
            _ => self.with_args(term, &args),
        };
        self.up_to_nan.insert((term, kind), plain);
        plain
    }

    pub(super) fn simplify_float(
        &mut self,
        op: FloatTermOp,
        kind: FloatKind,
        args: &[Term],
        sort: Sort,
    ) -> Option<Term> {
        use FloatTermOp::*;
        let floats = match op {
            FromInt(_) | Neg | Abs => 0,
            NanAs => 1,
            _ => args.len(),
        };
        let mut plain: SmallVec<[Term; 3]> = args.into();
        for arg in &mut plain[..floats] {
            *arg = self.up_to_nan(*arg, kind);
        }
        if plain[..] != *args {
            return Some(self.make(TermOp::Float(op, kind), &plain, sort));
        }
        let a = args[0];
        let inner = match *self.op(a) {
            TermOp::Float(inner, own) if own == kind => Some((inner, self.node(a).args[0])),
            _ => None,
        };
        match (op, inner) {
            (Neg, Some((Neg, x))) => Some(x),
            (Abs | IsNan, Some((Neg | Abs, x))) => Some(self.float(op, kind, &[x])),
            (IsNan, Some((FromInt(_), _))) => Some(Term::FALSE),
            (NanAs, _) => (self.float(IsNan, kind, &[a]) == Term::FALSE).then_some(a),
            (Less, _) if a == args[1] => Some(Term::FALSE),
            (Equal, _) if a == args[1] => {
                let is_nan = self.float(IsNan, kind, &[a]);
                Some(self.not(is_nan))
            }
            _ => None,
        }
    }
}
