//! Expressions in the rule language.

use super::{Expressions, Form, Id};
use crate::rule::{ConstFunction, operator};

impl Expressions {
    pub fn spell(&self, id: Id) -> String {
        match self.all[id].form {
            Form::Column(column) => self.columns.columns[column].text.clone(),
            Form::Literal(value) => value.to_string(),
            Form::Width(free) => self.spell_width(free),
            Form::Apply(ConstFunction::Complement, a, _) => format!("~{}", self.operand(a)),
            Form::Apply(ConstFunction::Negate, a, _) => format!("-{}", self.operand(a)),
            Form::Apply(ConstFunction::Binary(op), a, b) => {
                format!("{} {} {}", self.operand(a), operator(op), self.operand(b))
            }
            Form::Apply(function, a, b) => {
                let arguments = [self.spell(a), self.spell(b)];
                format!("{function}({})", arguments[..function.arity()].join(", "))
            }
        }
    }

    pub fn spell_width(&self, free: usize) -> String {
        format!("width({})", self.columns.free_widths[free].1)
    }

    /// In parentheses, if it has an operator outside any.
    pub fn operand(&self, id: Id) -> String {
        let text = self.spell(id);
        let mut depth = 0;
        let is_compound = text.char_indices().any(|(offset, c)| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && offset > 0 && !c.is_alphanumeric() && c != ')'
        });
        if is_compound { format!("({text})") } else { text }
    }
}
