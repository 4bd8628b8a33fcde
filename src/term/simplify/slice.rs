//! Identities of the operations that move bits: resizing, joining, slicing and reversing.
//!
//! At fixed widths a truncation is an `Extract`, and joining zeros on top is a `Resize`.

use crate::term::{Signedness, Sort, Term, TermOp, Terms, Width};

impl Terms {
    pub(super) fn simplify_reverse(&mut self, group: u32, a: Term) -> Option<Term> {
        if self.fixed_width(a) == Some(group) {
            return Some(a);
        }
        let [inner] = self.operands(a, TermOp::Reverse(group))?;
        (group == 1 || self.fixed_width(a)?.is_multiple_of(group)).then_some(inner)
    }

    pub(super) fn simplify_resize(
        &mut self,
        signedness: Signedness,
        a: Term,
        sort: Sort,
    ) -> Option<Term> {
        let Sort::Bits(to @ Width::Fixed(width)) = sort else { return None };
        let own = self.fixed_width(a)?;
        if width < own {
            return Some(self.extract(a, 0, width));
        }
        let &TermOp::Resize(first) = self.op(a) else { return None };
        let inner = self.node(a).args[0];
        (self.fixed_width(inner)? < own && (first == signedness || first == Signedness::Unsigned))
            .then(|| self.resize(first, inner, to))
    }

    /// The term that `part` is a slice of, and where the slice starts.
    fn sliced(&self, part: Term) -> (Term, u32) {
        match self.op(part) {
            &TermOp::Extract(low) => (self.node(part).args[0], low),
            _ => (part, 0),
        }
    }

    /// One slice for two that are adjacent in the same term, or one constant for two.
    fn join_adjacent(&mut self, high: Term, low: Term) -> Option<Term> {
        if self.is_constant(high) && self.is_constant(low) {
            return Some(self.concat(high, low));
        }
        let ((whole, upper), (same, lower)) = (self.sliced(high), self.sliced(low));
        let (high_width, low_width) = (self.fixed_width(high)?, self.fixed_width(low)?);
        (whole == same && upper == lower + low_width)
            .then(|| self.extract(whole, lower, high_width + low_width))
    }

    pub(super) fn simplify_concat(&mut self, high: Term, low: Term) -> Option<Term> {
        if self.is_int(high, 0) {
            let width = self.fixed_width(high)? + self.fixed_width(low)?;
            return Some(self.resize(Signedness::Unsigned, low, Width::Fixed(width)));
        }
        if let Some(joined) = self.join_adjacent(high, low) {
            return Some(joined);
        }
        if let Some([middle, rest]) = self.operands(low, TermOp::Concat)
            && let Some(joined) = self.join_adjacent(high, middle)
        {
            return Some(self.concat(joined, rest));
        }
        let [rest, middle] = self.operands(high, TermOp::Concat)?;
        let joined = self.join_adjacent(middle, low)?;
        Some(self.concat(rest, joined))
    }

    pub(super) fn simplify_extract(&mut self, whole: Term, low: u32, sort: Sort) -> Option<Term> {
        let Sort::Bits(to @ Width::Fixed(width)) = sort else { return None };
        let (mut a, mut low) = (whole, low);
        while let Some([upper, lower]) = self.operands(a, TermOp::Concat) {
            let split = self.fixed_width(lower)?;
            if low >= split {
                (a, low) = (upper, low - split);
            } else if low + width <= split {
                a = lower;
            } else {
                let upper = self.extract(upper, 0, low + width - split);
                let lower = self.extract(lower, low, split - low);
                return Some(self.concat(upper, lower));
            }
        }
        if a != whole {
            return Some(self.extract(a, low, width));
        }
        let node = self.node(a).clone();
        match (node.op, &node.args[..]) {
            (TermOp::Extract(start), &[inner]) => Some(self.extract(inner, start + low, width)),
            (TermOp::Resize(signedness), &[inner]) => {
                let own = self.fixed_width(inner)?;
                if low >= own && signedness == Signedness::Unsigned {
                    return Some(self.int(to, 0));
                }
                let low = low.min(own - 1);
                let kept = self.extract(inner, low, width.min(own - low));
                Some(self.resize(signedness, kept, to))
            }
            // Only where the slice of an arm is known to be simple, so that terms do not multiply.
            (TermOp::Ite, &[condition, x, y]) => {
                let splits = |arm| {
                    self.is_constant(arm)
                        || matches!(self.op(arm), TermOp::Concat | TermOp::Resize(_))
                };
                (splits(x) || splits(y)).then(|| {
                    let [x, y] = [x, y].map(|arm| self.extract(arm, low, width));
                    self.ite(condition, x, y)
                })
            }
            _ => None,
        }
    }
}
