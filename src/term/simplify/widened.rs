//! Identities of floats that were converted to a kind which holds them exactly.

use smallvec::SmallVec;

use crate::ir::FloatKind;
use crate::term::{FloatTermOp, Term, TermOp, Terms, float_encoding, float_value};

fn holds(wide: FloatKind, narrow: FloatKind) -> bool {
    wide.exponent_bits() >= narrow.exponent_bits() && wide.fraction_bits() > narrow.fraction_bits()
}

/// Rounding a sum, product, quotient or root twice is rounding it once if the first kind has
/// 2p + 2 digits for the second's p (Figueroa, 1995), and neither overflows nor underflows.
fn rounds_once(wide: FloatKind, narrow: FloatKind) -> bool {
    let digits = |kind: FloatKind| kind.fraction_bits() + 1;
    digits(wide) >= 2 * digits(narrow) + 2 && wide.exponent_bits() >= narrow.exponent_bits() + 2
}

impl Terms {
    /// The kind that a float of kind `wide` was widened from.
    fn former_kind(&self, term: Term, wide: FloatKind) -> Option<FloatKind> {
        match *self.op(term) {
            TermOp::Float(FloatTermOp::Convert(to), from) if to == wide && holds(wide, from) => {
                Some(from)
            }
            _ => None,
        }
    }

    /// The same number as a float of kind `narrow`, or some NaN for a NaN.
    fn narrowed(&mut self, term: Term, wide: FloatKind, narrow: FloatKind) -> Option<Term> {
        use FloatTermOp::{Abs, Neg};
        if let Some(bits) = self.as_bits(term) {
            let value = float_value(wide, bits.to_u64()?);
            let is_exact = float_value(narrow, float_encoding(narrow, value)) == value;
            return is_exact.then(|| self.float_constant(narrow, value));
        }
        let inner = *self.node(term).args.first()?;
        match *self.op(term) {
            TermOp::Float(sign @ (Neg | Abs), own)
                if own == wide && self.former_kind(inner, wide) == Some(narrow) =>
            {
                let magnitude = self.node(inner).args[0];
                Some(self.float(sign, narrow, &[magnitude]))
            }
            _ => (self.former_kind(term, wide) == Some(narrow)).then_some(inner),
        }
    }

    /// The operation in the narrow kind, if all its arguments fit.
    fn in_narrow_kind(
        &mut self,
        op: FloatTermOp,
        [wide, narrow]: [FloatKind; 2],
        args: &[Term],
    ) -> Option<Term> {
        let args = args.iter().map(|&arg| self.narrowed(arg, wide, narrow));
        let args: SmallVec<[Term; 2]> = args.collect::<Option<_>>()?;
        Some(self.float(op, narrow, &args))
    }

    pub(super) fn simplify_widened(
        &mut self,
        op: FloatTermOp,
        kind: FloatKind,
        args: &[Term],
    ) -> Option<Term> {
        use FloatTermOp::*;
        let former = args.iter().take(2).find_map(|&arg| self.former_kind(arg, kind));
        let first = self.node(args[0]).clone();
        match (op, first.op, former) {
            (IsNan, TermOp::Float(Convert(to), from), _) if to == kind => {
                Some(self.float(IsNan, from, &first.args))
            }
            (Less | Equal, _, Some(narrow)) => self.in_narrow_kind(op, [kind, narrow], args),
            (RoundToIntegral(_), _, Some(narrow)) => {
                let rounded = self.in_narrow_kind(op, [kind, narrow], args)?;
                Some(self.float(Convert(kind), narrow, &[rounded]))
            }
            (Convert(to), _, Some(narrow)) if to == narrow => {
                let nan = self.float_constant(to, f64::NAN);
                Some(self.float(NanAs, to, &[first.args[0], nan]))
            }
            (Convert(to), _, Some(narrow)) => Some(self.float(Convert(to), narrow, &first.args)),
            (Convert(to), TermOp::Float(inner @ (Add | Mul | Div | Sqrt | Rem), own), _)
                if own == kind && (rounds_once(kind, to) || inner == Rem && holds(kind, to)) =>
            {
                self.in_narrow_kind(inner, [kind, to], &first.args)
            }
            _ => None,
        }
    }
}
