//! The conditions of `Pre:` and `Requires:`.

use super::comparison::range_function;
use super::expression::{binary_operator, function_named, starts_with_operator};
use super::instruction::operation;
use super::parser::RuleParser;
use crate::ir::{Comparison, Diagnostic, FloatPredicate, IntPredicate, Op, PredicateTest};
use crate::rule::{
    ConstFunction, NodeId, NodeKind, Predicate, PredicateKind, Requirement, Test, WidthOperand,
};
use crate::syntax::cursor::{Parsed, Parser};
use crate::syntax::lexer::TokenKind;

/// One that starts another comes after it. `<u` and `>u` are Alive2's spelling.
const COMPARISONS: [(&str, IntPredicate); 12] = [
    ("==", IntPredicate::Eq),
    ("!=", IntPredicate::Ne),
    ("u<=", IntPredicate::Ule),
    ("u>=", IntPredicate::Uge),
    ("u<", IntPredicate::Ult),
    ("u>", IntPredicate::Ugt),
    ("<u", IntPredicate::Ult),
    (">u", IntPredicate::Ugt),
    ("<=", IntPredicate::Sle),
    (">=", IntPredicate::Sge),
    ("<", IntPredicate::Slt),
    (">", IntPredicate::Sgt),
];

fn comparison(text: &str) -> Option<(&'static str, IntPredicate)> {
    COMPARISONS.into_iter().find(|(operator, _)| starts_with_operator(text, operator))
}

/// Whether the parenthesis that starts `text` belongs to a constant, as in `(C1 & C2) == 0`.
fn opens_constant(text: &str) -> bool {
    let mut depth = 0;
    let close = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    let after = close.map_or("", |close| text[close + 1..].trim_start());
    after.starts_with('(') || binary_operator(after).is_some() || comparison(after).is_some()
}

impl RuleParser<'_> {
    /// Items with `operator` between them.
    fn separated<T>(&mut self, operator: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.cursor.eat_text(operator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn combined(
        &self,
        parts: Vec<Predicate>,
        combine: fn(Vec<Predicate>) -> PredicateKind,
        start: u32,
    ) -> Predicate {
        one_or(parts, |parts| Predicate {
            kind: combine(parts),
            span: self.cursor.span_from(start),
        })
    }

    pub fn predicate(&mut self) -> Parsed<Predicate> {
        let start = self.cursor.offset();
        let alternatives = self.separated("||", |parser| {
            let start = parser.cursor.offset();
            let clauses = parser.separated("&&", |parser| parser.nested(Self::clause))?;
            Ok(parser.combined(clauses, PredicateKind::All, start))
        })?;
        Ok(self.combined(alternatives, PredicateKind::Any, start))
    }

    fn clause(&mut self) -> Parsed<Predicate> {
        let first = self.cursor.peek();
        let written = self.cursor.word().unwrap_or_default();
        let word = &*self.resolve(written).to_ascii_lowercase();
        let second = self.cursor.peek_second();
        let float_comparison = word.strip_prefix("fcmp_").map(str::parse::<FloatPredicate>);
        let kind = if self.cursor.eat_text("!") {
            PredicateKind::Not(Box::new(self.nested(Self::clause)?))
        } else if self.cursor.at('(') && !opens_constant(self.cursor.rest()) {
            self.cursor.advance();
            let inner = self.predicate()?;
            self.cursor.expect(')')?;
            inner.kind
        } else if self.at_predicate() {
            match self.predicate_equality()? {
                Some(answer) => PredicateKind::known(answer),
                None => return self.comparisons(),
            }
        } else if let Some(answer) = self.name_test()? {
            PredicateKind::known(answer)
        } else if matches!(word, "true" | "false") && !second.text.starts_with(['=', '!']) {
            self.cursor.advance();
            PredicateKind::known(word == "true")
        } else if let Ok(test) = word.parse::<Test>() {
            self.open_call()?;
            PredicateKind::Test(test, self.arguments(first, test.arity())?)
        } else if let Some(Ok(predicate)) = float_comparison {
            self.open_call()?;
            let arguments = self.arguments(first, 2)?;
            PredicateKind::CompareFloats(predicate, arguments[0], arguments[1])
        } else if word == "isoperation" {
            self.open_call()?;
            let value = self.expression()?;
            self.cursor.expect(',')?;
            PredicateKind::IsOperation(value, self.list(')', Self::operation_name)?)
        } else if second.kind == TokenKind::Punct('(') && !word.is_empty() && !is_function(word) {
            return Err(self
                .cursor
                .error(format!("`{}` is not a predicate or a function", first.text)));
        } else {
            return self.comparisons();
        };
        Ok(Predicate { kind, span: self.cursor.span_from(first.span.start) })
    }

    fn open_call(&mut self) -> Parsed<()> {
        self.cursor.advance();
        self.cursor.expect('(')
    }

    fn operation_name(&mut self) -> Parsed<Op> {
        let name = self.cursor.expect_kind(TokenKind::Word, "an operation")?;
        let unknown = || Diagnostic::new(name.span, format!("`{}` is not an operation", name.text));
        operation(&self.resolve(name.text)).ok_or_else(unknown)
    }

    /// `a < b`, or a chain such as `0 < C < 8`.
    fn comparisons(&mut self) -> Parsed<Predicate> {
        let start = self.cursor.offset();
        let (mut left, mut left_start) = (self.expression()?, start);
        let mut links = Vec::new();
        while let Some((operator, predicate)) = comparison(self.cursor.rest()) {
            self.cursor.eat_text(operator);
            let right_start = self.cursor.offset();
            let right = self.expression()?;
            let answers = self.answers.get(&left).zip(self.answers.get(&right));
            let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
            let kind = match (self.width_operand(left), self.width_operand(right)) {
                _ if is_equality && answers.is_some() => PredicateKind::known(
                    answers.is_some_and(|(a, b)| a == b) == (predicate == IntPredicate::Eq),
                ),
                (Some(a @ WidthOperand::Of(_)), Some(b))
                | (Some(a), Some(b @ WidthOperand::Of(_))) => {
                    PredicateKind::CompareWidths(predicate, a, b)
                }
                _ => PredicateKind::Compare(predicate, left, right),
            };
            links.push(Predicate { kind, span: self.cursor.span_from(left_start) });
            (left, left_start) = (right, right_start);
        }
        if links.is_empty() {
            let kind = self.as_clause(left).ok_or_else(|| self.cursor.expected("a comparison"))?;
            return Ok(Predicate { kind, span: self.cursor.span_from(start) });
        }
        Ok(self.combined(links, PredicateKind::All, start))
    }

    /// `pred(C1, C2)` and `isSigned(p)` are clauses as well as constants.
    fn as_clause(&self, id: NodeId) -> Option<PredicateKind> {
        match &self.nodes[id.index()].kind {
            NodeKind::Function(ConstFunction::Compare(predicate), both) => Some(match *predicate {
                Comparison::Int(order) => PredicateKind::Compare(order, both[0], both[1]),
                Comparison::Float(order) => PredicateKind::CompareFloats(order, both[0], both[1]),
            }),
            _ => self.answers.get(&id).copied().map(PredicateKind::known),
        }
    }

    fn width_operand(&self, id: NodeId) -> Option<WidthOperand> {
        match &self.nodes[id.index()].kind {
            NodeKind::Function(ConstFunction::Width, of) => {
                of.first().copied().map(WidthOperand::Of)
            }
            NodeKind::Integer { value, .. } => value.try_into().ok().map(WidthOperand::Literal),
            _ => None,
        }
    }

    /// `aarch64 || x86 && +bmi`.
    pub fn requirement(&mut self) -> Parsed<Requirement> {
        let alternatives = self.separated("||", |parser| {
            let all = parser.separated("&&", |parser| parser.nested(Self::simple_requirement))?;
            Ok(one_or(all, Requirement::All))
        })?;
        Ok(one_or(alternatives, Requirement::Any))
    }

    fn simple_requirement(&mut self) -> Parsed<Requirement> {
        if self.cursor.eat_text("!") {
            return Ok(Requirement::Not(Box::new(self.nested(Self::simple_requirement)?)));
        }
        if self.cursor.eat('(') {
            let inner = self.requirement()?;
            return self.cursor.expect(')').map(|()| inner);
        }
        let is_feature = self.cursor.eat('+');
        let rest = self.cursor.rest();
        let in_name = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let name = &rest[..rest.find(|c| !in_name(c)).unwrap_or(rest.len())];
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Err(self.cursor.expected("an architecture or a `+feature`"));
        }
        self.cursor.eat_text(name);
        let name = name.to_string();
        Ok(if is_feature { Requirement::Feature(name) } else { Requirement::Architecture(name) })
    }
}

fn is_function(word: &str) -> bool {
    word == "sizeof"
        || range_function(word).is_some()
        || function_named(word).is_some()
        || word.parse::<PredicateTest>().is_ok()
}

/// The only item, or else the combination of all.
fn one_or<T>(items: Vec<T>, combine: impl FnOnce(Vec<T>) -> T) -> T {
    match <[T; 1]>::try_from(items) {
        Ok([only]) => only,
        Err(items) => combine(items),
    }
}
