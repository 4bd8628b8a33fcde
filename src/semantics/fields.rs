//! Cutting terms into fields and joining them again, through the choices that they are made of.

use rustc_hash::FxHashMap;

use super::Core;
use crate::term::{Term, TermOp, Width};

/// What has been cut and joined so far. Choices share their arms, so the work would double at each.
#[derive(Debug, Default)]
pub(super) struct Fields {
    slices: FxHashMap<Term, Term>,
    joins: FxHashMap<(Term, Term), Term>,
}

impl Core {
    pub(super) fn number(&mut self, width: u32, value: u64) -> Term {
        self.terms.int(Width::Fixed(width), value.into())
    }

    /// Some bits of a term, taken from inside its choices, so that constant parts stay constant.
    pub(super) fn slice(&mut self, term: Term, low: u32, width: u32) -> Term {
        // The simplifier does this too, but not for `--emit-smt`, whose encoding must be the same.
        if let Some([upper, lower]) = self.terms.operands(term, TermOp::Concat)
            && let Some(split) = self.terms.fixed_width(lower)
        {
            if low >= split {
                return self.slice(upper, low - split, width);
            } else if low + width <= split {
                return self.slice(lower, low, width);
            }
        }
        let part = self.terms.extract(term, low, width);
        let node = self.terms.node(part);
        let (&TermOp::Extract(low), &[whole]) = (&node.op, &node.args[..]) else { return part };
        let Some([condition, a, b]) = self.terms.operands(whole, TermOp::Ite) else { return part };
        if let Some(&known) = self.fields.slices.get(&part) {
            return known;
        }
        let [a, b] = [a, b].map(|arm| self.slice(arm, low, width));
        let sliced = self.terms.ite(condition, a, b);
        self.fields.slices.insert(part, sliced);
        sliced
    }

    /// The fields side by side, the first lowest. There is at least one.
    pub(super) fn join(&mut self, fields: &[Term]) -> Term {
        fields[1..].iter().fold(fields[0], |low, &high| self.join_two(high, low))
    }

    /// Joins inside a choice that both make, so that a value that was cut into cells is whole again.
    fn join_two(&mut self, high: Term, low: Term) -> Term {
        let choices = [high, low].map(|term| self.terms.operands::<3>(term, TermOp::Ite));
        let [Some([condition, a, b]), Some([same, c, d])] = choices else {
            return self.terms.concat(high, low);
        };
        if condition != same {
            return self.terms.concat(high, low);
        }
        if let Some(&known) = self.fields.joins.get(&(high, low)) {
            return known;
        }
        let (then, otherwise) = (self.join_two(a, c), self.join_two(b, d));
        let joined = self.terms.ite(condition, then, otherwise);
        self.fields.joins.insert((high, low), joined);
        joined
    }
}
