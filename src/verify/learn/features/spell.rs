//! Features in the rule language.

use super::{Feature, Language, WidthTest};
use crate::ir::{IntOp, IntPredicate};

impl Language {
    /// The feature or its negation in the rule language.
    pub fn text(&self, feature: Feature, negated: bool) -> String {
        let pick = |plain, negation| if negated { negation } else { plain };
        let (equals, pool) = (pick("==", "!="), &self.expressions);
        let (whole, part) = (|id| pool.spell(id), |id| pool.operand(id));
        match feature {
            Feature::Widths(test) => self.width_text(test, negated),
            Feature::Compare(order, a, b) => {
                let operator = match order {
                    IntPredicate::Ult => pick("u<", "u>="),
                    IntPredicate::Ugt => pick("u>", "u<="),
                    IntPredicate::Slt => pick("<", ">="),
                    IntPredicate::Sgt => pick(">", "<="),
                    _ => equals,
                };
                format!("{} {operator} {}", whole(a), whole(b))
            }
            Feature::Disjoint(a, b) => {
                // The longer operand first, as in `(C2 - C1) & C1`.
                let [a, b] = if part(a).len() < part(b).len() { [b, a] } else { [a, b] };
                format!("{} & {} {equals} 0", part(a), part(b))
            }
            Feature::Within(a, b) => format!("{} & {} {equals} {}", part(a), part(b), whole(a)),
            Feature::Divisible(op, a, b) => {
                format!(
                    "{} {} {} == 0",
                    part(a),
                    if op == IntOp::URem { "%u" } else { "%" },
                    part(b)
                )
            }
            Feature::Exact(test, a, b) | Feature::Analysis(test, a, b) => {
                let arguments = [whole(a), whole(b)][..test.arity()].join(", ");
                format!("{}{test}({arguments})", pick("", "!"))
            }
        }
    }

    fn width_text(&self, test: WidthTest, negated: bool) -> String {
        let width = |free| self.expressions.spell_width(free);
        let sum = |a, b| match a == b {
            true => format!("2 * {}", width(a)),
            false => format!("{} + {}", width(a), width(b)),
        };
        match test {
            WidthTest::Above(a, least) => format!("{} > {least}", width(a)),
            WidthTest::PowerOf2(a) => format!("isPowerOf2({})", width(a)),
            WidthTest::Equal(a, b) => format!("{} == {}", width(a), width(b)),
            WidthTest::Less(a, b) if negated => format!("{} <= {}", width(b), width(a)),
            WidthTest::Less(a, b) => format!("{} < {}", width(a), width(b)),
            WidthTest::WellBelow(a, b) => format!("{} + 1 < {}", width(a), width(b)),
            WidthTest::SumFits(a, b, c) => format!("{} <= {}", sum(a, b), width(c)),
            WidthTest::SumIs(a, b, c) => format!("{} == {}", sum(a, b), width(c)),
            WidthTest::SumBelow(a, b, c) => format!("{} < {}", sum(a, b), width(c)),
            WidthTest::Countable(a, b) => format!("log2({}) < {}", width(a), width(b)),
        }
    }
}
