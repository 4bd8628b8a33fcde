//! Features in the rule language.

use super::{Feature, Form, Id, Language, OPERATORS, Unary};
use crate::ir::{IntOp, IntPredicate};

impl Language<'_> {
    /// The feature or its negation in the rule language.
    pub fn text(&self, feature: Feature, negated: bool) -> String {
        let pick = |plain, negation| if negated { negation } else { plain };
        let (equals, whole, part) = (pick("==", "!="), |id| self.spell(id), |id| self.operand(id));
        match feature {
            Feature::WiderThan(free, width) => {
                format!("width({}) > {width}", self.columns.free_widths[free].1)
            }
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

    fn spell(&self, id: Id) -> String {
        match self.expressions[id].form {
            Form::Column(column) => self.columns.columns[column].text.clone(),
            Form::Literal(value) => value.to_string(),
            Form::Width(free) => format!("width({})", self.columns.free_widths[free].1),
            Form::Unary(sign @ (Unary::Complement | Unary::Negate), a) => {
                format!("{sign}{}", self.operand(a))
            }
            Form::Unary(function, a) => format!("{function}({})", self.spell(a)),
            Form::Binary(op, a, b) => {
                let operator =
                    OPERATORS.iter().find(|(known, _)| *known == op).map_or("", |it| it.1);
                format!("{} {operator} {}", self.operand(a), self.operand(b))
            }
        }
    }

    fn operand(&self, id: Id) -> String {
        let text = self.spell(id);
        let mut depth = 0;
        let is_compound = text.char_indices().any(|(offset, c)| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && offset > 0 && !c.is_alphanumeric() && c != ')'
        });
        if is_compound { format!("({text})") } else { text }
    }
}
