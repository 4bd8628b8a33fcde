//! Identities of logic, on Booleans and on each bit.

use crate::term::{Signedness, Sort, Term, TermOp, Terms};

impl Terms {
    fn are_complements(&self, a: Term, b: Term) -> bool {
        self.operands(a.max(b), TermOp::Not) == Some([a.min(b)])
    }

    /// Logic on `i1` becomes Boolean, so that a condition has one form.
    pub(super) fn as_boolean_logic(&mut self, op: &TermOp, args: &[Term]) -> Option<Term> {
        use TermOp::*;
        let &last = args.last()?;
        if self.sort(last) != Sort::bits(1) {
            return None;
        }
        let is_normal = match op {
            Not | And | Or | Xor | Add | Sub | Mul | Less(_) => false,
            Eq => self.is_int(last, 1),
            Ite => self.is_int(args[1], 1) && self.is_int(last, 0),
            _ => true,
        };
        if is_normal {
            return None;
        }
        let (a, b) = (self.eq_int(args[usize::from(*op == Ite)], 1), self.eq_int(last, 1));
        let condition = match op {
            Eq => return Some(self.eq(a, b)),
            Less(Signedness::Unsigned) => return Some(self.and_not(b, a)),
            Less(Signedness::Signed) => return Some(self.and_not(a, b)),
            Not => self.not(a),
            And | Mul => self.and(a, b),
            Or => self.or(a, b),
            Ite => self.ite(args[0], a, b),
            _ => self.xor(a, b),
        };
        Some(self.bit_of(condition))
    }

    pub(super) fn simplify_and_or(&mut self, op: &TermOp, a: Term, b: Term) -> Option<Term> {
        let is_or = *op == TermOp::Or;
        let dual = if is_or { TermOp::And } else { TermOp::Or };
        let (sort, absorbing) = (self.sort(a), -i128::from(is_or));
        if a == b || self.is_int(b, !absorbing) {
            return Some(a);
        }
        if self.is_int(b, absorbing) || self.are_complements(a, b) {
            return Some(self.filled(sort, is_or));
        }
        for (outer, other) in [(a, b), (b, a)] {
            if let Some(parts @ [x, y]) = self.operands(outer, op.clone()) {
                if parts.contains(&other) {
                    return Some(outer);
                }
                if parts.iter().any(|&part| self.are_complements(part, other)) {
                    return Some(self.filled(sort, is_or));
                }
                if self.is_constant(y) && self.is_constant(other) {
                    let constant = self.make(op.clone(), &[y, other], sort);
                    return Some(self.make(op.clone(), &[x, constant], sort));
                }
            }
            if self.operands::<2>(outer, dual.clone()).is_some_and(|parts| parts.contains(&other)) {
                return Some(other);
            }
        }
        // (x & y) | (x & !y) is x, and dually. Branches that join give this.
        let ([p, q], [r, s]) = (self.operands(a, dual.clone())?, self.operands(b, dual)?);
        [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)]
            .into_iter()
            .find(|&(x, y, same, opposite)| x == same && self.are_complements(y, opposite))
            .map(|(x, ..)| x)
    }

    pub(super) fn simplify_xor(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(self.filled(self.sort(a), false));
        }
        if self.is_int(b, 0) {
            return Some(a);
        }
        if self.is_int(b, -1) {
            return Some(self.not(a));
        }
        for (outer, other) in [(a, b), (b, a)] {
            if let Some([inner]) = self.operands(outer, TermOp::Not) {
                let plain = self.xor(inner, other);
                return Some(self.not(plain));
            }
            match self.operands(outer, TermOp::Xor) {
                Some([x, y]) if x == other => return Some(y),
                Some([x, y]) if y == other => return Some(x),
                Some([x, y]) if self.is_constant(y) && self.is_constant(other) => {
                    let constant = self.xor(y, other);
                    return Some(self.xor(x, constant));
                }
                _ => {}
            }
        }
        None
    }

    pub(super) fn simplify_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(a);
        }
        if self.sort(a) == Sort::bits(1) {
            // Only `bit_of` gets here, and it keeps its form.
            let [bit, one] = self.operands(condition, TermOp::Eq)?;
            return (one == a).then_some(bit);
        }
        if let Some([positive]) = self.operands(condition, TermOp::Not) {
            return Some(self.ite(positive, b, a));
        }
        if let Some([inner, then, _]) = self.operands(a, TermOp::Ite)
            && inner == condition
        {
            return Some(self.ite(condition, then, b));
        }
        if let Some([inner, _, otherwise]) = self.operands(b, TermOp::Ite)
            && inner == condition
        {
            return Some(self.ite(condition, a, otherwise));
        }
        if self.operands(condition, TermOp::Eq).is_some_and(|pair| pair == [a, b] || pair == [b, a])
        {
            return Some(b);
        }
        if self.sort(a) != Sort::Bool {
            return None;
        }
        match (a, b) {
            _ if a == Term::TRUE || a == condition => Some(self.or(condition, b)),
            _ if b == Term::FALSE || b == condition => Some(self.and(condition, a)),
            (Term::FALSE, _) => Some(self.and_not(b, condition)),
            (_, Term::TRUE) => Some(self.implies(condition, a)),
            _ => None,
        }
    }
}
