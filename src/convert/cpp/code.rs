//! The little of C++ that a fold needs, as trees.

use std::cmp::Ordering;

use super::cases::Varying;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Word(String),
    Call(String, Vec<Expr>),
    Braces(Vec<Expr>),
    /// A call of a member. Its name starts with `.` or `->`.
    Member(Box<Expr>, String, Vec<Expr>),
    Prefix(&'static str, Box<Expr>),
    /// Two or more operands of one binary operator.
    Chain(&'static str, Vec<Expr>),
    /// `?:`.
    Conditional(Vec<Expr>),
    /// What the instances of a rule may differ in. None is left once they are joined.
    Varying(Box<Varying>, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// A type and a name, as in `Value *X`, and the value if there is one.
    Declare(String, Option<Expr>),
    Do(Expr),
    /// Unless this holds, the fold goes on to the next candidate or gives up.
    Require(Expr),
    If(Expr, Vec<Statement>),
    /// A loop over candidates. Its body is all the statements that follow.
    ForEach(String, Expr),
    /// A constant array named `Cases`: the declarations of its fields, and its rows.
    Table(Vec<String>, Vec<Expr>),
    Return(Expr),
    Comment(&'static str),
    Blank,
}

/// Comparisons, and those that give the other answer.
const OPPOSITES: [(&str, &str); 7] = [
    ("==", "!="),
    ("<", ">="),
    (">", "<="),
    ("ult", "uge"),
    ("ugt", "ule"),
    ("slt", "sge"),
    ("sgt", "sle"),
];

fn opposite(comparison: &str) -> Option<&'static str> {
    let mut pairs = OPPOSITES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    pairs.find(|(own, _)| *own == comparison).map(|(_, other)| other)
}

pub fn word(text: impl ToString) -> Expr {
    Expr::Word(text.to_string())
}

pub fn call(function: impl Into<String>, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::Call(function.into(), arguments.into())
}

pub fn all(parts: impl IntoIterator<Item = Expr>) -> Expr {
    connect("&&", true, parts)
}

pub fn any(parts: impl IntoIterator<Item = Expr>) -> Expr {
    connect("||", false, parts)
}

fn connect(operator: &'static str, neutral: bool, parts: impl IntoIterator<Item = Expr>) -> Expr {
    let mut kept = Vec::new();
    for part in parts {
        match part {
            _ if part.is(!neutral) => return part,
            _ if part.is(neutral) || kept.contains(&part) => {}
            Expr::Chain(inner, parts) if inner == operator => kept.extend(parts),
            _ => kept.push(part),
        }
    }
    match kept.len() {
        0 => word(neutral),
        1 => kept.remove(0),
        _ => Expr::Chain(operator, kept),
    }
}

impl Expr {
    pub fn is(&self, truth: bool) -> bool {
        *self == word(truth)
    }

    pub fn binary(self, operator: &'static str, other: Expr) -> Expr {
        // A compiler warns of a comparison whose answer is plain.
        let order = match (&self, &other) {
            _ if self == other => Some(Ordering::Equal),
            (Expr::Word(a), Expr::Word(b)) => {
                a.parse::<u64>().ok().zip(b.parse().ok()).map(|(a, b)| a.cmp(&b))
            }
            _ => None,
        };
        match (operator, order) {
            ("==", Some(order)) => word(order.is_eq()),
            ("!=", Some(order)) => word(order.is_ne()),
            ("<", Some(order)) => word(order.is_lt()),
            ("<=", Some(order)) => word(order.is_le()),
            (">", Some(order)) => word(order.is_gt()),
            (">=", Some(order)) => word(order.is_ge()),
            _ => Expr::Chain(operator, vec![self, other]),
        }
    }

    pub fn equals(self, other: Expr) -> Expr {
        self.binary("==", other)
    }

    pub fn prefixed(self, operator: &'static str) -> Expr {
        Expr::Prefix(operator, self.into())
    }

    pub fn choose(self, then: Expr, otherwise: Expr) -> Expr {
        if self.is(true) { then } else { Expr::Conditional(vec![self, then, otherwise]) }
    }

    /// Calls a member of this object.
    pub fn dot(self, name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
        match self {
            Expr::Prefix("*", pointer) => pointer.arrow(name, arguments),
            object => Expr::Member(object.into(), format!(".{name}"), arguments.into()),
        }
    }

    /// Calls a member of what this points to.
    pub fn arrow(self, name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
        match self {
            Expr::Prefix("&", object) => object.dot(name, arguments),
            pointer => Expr::Member(pointer.into(), format!("->{name}"), arguments.into()),
        }
    }

    /// With the negation taken as far inside as it goes. Floats are never compared by an operator.
    pub fn negated(self) -> Expr {
        match self {
            _ if self.is(true) || self.is(false) => word(self.is(false)),
            Expr::Prefix("!", inner) => *inner,
            Expr::Chain("&&", parts) => any(parts.into_iter().map(Expr::negated)),
            Expr::Chain("||", parts) => all(parts.into_iter().map(Expr::negated)),
            Expr::Chain(operator, parts) => match opposite(operator) {
                Some(opposite) => Expr::Chain(opposite, parts),
                None => Expr::Chain(operator, parts).prefixed("!"),
            },
            Expr::Member(object, name, arguments) => {
                let plain = name.trim_start_matches(['.', '-', '>']);
                match opposite(plain) {
                    Some(other) => Expr::Member(object, name.replace(plain, other), arguments),
                    None => Expr::Member(object, name, arguments).prefixed("!"),
                }
            }
            other => other.prefixed("!"),
        }
    }

    /// Visits each part, and then the whole.
    fn visit(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        if let Expr::Member(object, ..) | Expr::Prefix(_, object) = self {
            object.visit(visit);
        }
        match self {
            Expr::Word(_) | Expr::Prefix(..) => {}
            Expr::Call(_, parts)
            | Expr::Braces(parts)
            | Expr::Member(_, _, parts)
            | Expr::Chain(_, parts)
            | Expr::Conditional(parts)
            | Expr::Varying(_, parts) => parts.iter_mut().for_each(|part| part.visit(visit)),
        }
        visit(self);
    }
}

impl Statement {
    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Statement::Declare(_, Some(expr))
            | Statement::Do(expr)
            | Statement::Require(expr)
            | Statement::ForEach(_, expr)
            | Statement::Return(expr) => expr.visit(visit),
            Statement::If(condition, body) => {
                condition.visit(visit);
                body.iter_mut().for_each(|statement| statement.visit(visit));
            }
            Statement::Declare(_, None)
            | Statement::Table(..)
            | Statement::Comment(_)
            | Statement::Blank => {}
        }
    }
}
