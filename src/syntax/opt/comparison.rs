//! Predicates that are computed, as in `swapped(p)` and `p | q`, and the tests of them. All are
//! worked out as the instance is read.

use super::parser::RuleParser;
use super::variables::{is_predicate, sole_comparer};
use crate::ir::{
    Comparer, Comparison, Diagnostic, IntPredicate, PredicateForm, PredicateTest, Span,
};
use crate::rule::{ConstFunction, NodeId, NodeKind};
use crate::syntax::cursor::{MAX_DEPTH, Parsed, Parser, Token};
use crate::syntax::lexer::TokenKind;

type Combine = fn(u8, u8) -> u8;

/// From the loosest to the tightest.
const JOINS: [(char, Combine); 3] = [('|', |a, b| a | b), ('^', |a, b| a ^ b), ('&', |a, b| a & b)];

type RangeFunction = fn(IntPredicate) -> ConstFunction;

/// For a name in lower case.
pub fn range_function(word: &str) -> Option<RangeFunction> {
    match word {
        "rangestart" => Some(ConstFunction::RangeStart),
        "rangeend" => Some(ConstFunction::RangeEnd),
        _ => None,
    }
}

/// It is read before it is worked out, since any part may tell which instruction it is about.
enum Formula<'a> {
    Word(Token<'a>),
    Form(PredicateForm, Span, Box<Formula<'a>>),
    Join(Combine, Span, Vec<Formula<'a>>),
}

impl<'a> RuleParser<'a> {
    /// Whether a predicate starts here, perhaps inside parentheses.
    pub fn at_predicate(&self) -> bool {
        let mut ahead = self.cursor.clone();
        for _ in 0..MAX_DEPTH {
            if !ahead.eat('(') {
                break;
            }
        }
        ahead.word().is_some_and(|word| match self.binding(word) {
            Some(binding) => binding.is_predicate,
            None if matches!(word, "true" | "false") => false,
            None => is_predicate(word) || word.parse::<PredicateForm>().is_ok(),
        })
    }

    /// The predicate of an instruction.
    pub fn predicate_of(&mut self, comparer: Comparer) -> Parsed<Comparison> {
        let formula = self.formula(0)?;
        self.work_out(&formula, comparer)
    }

    /// A predicate that no instruction surrounds.
    pub fn lone_predicate(&mut self) -> Parsed<Comparison> {
        let formula = self.formula(0)?;
        self.work_out(&formula, self.comparer(&formula).unwrap_or(Comparer::ICmp))
    }

    /// The answer of `p == q` or `p != q`, if such a test starts here.
    pub fn predicate_equality(&mut self) -> Parsed<Option<bool>> {
        let before = self.cursor.clone();
        let Some((left, equal)) = self.formula(0).ok().zip(self.eat_equality()) else {
            self.cursor = before;
            return Ok(None);
        };
        let right = self.formula(0)?;
        let comparer = self.comparer(&left).or(self.comparer(&right)).unwrap_or(Comparer::ICmp);
        Ok(Some((self.work_out(&left, comparer)? == self.work_out(&right, comparer)?) == equal))
    }

    /// What follows `isSigned(` and the like.
    pub fn predicate_test(&mut self, test: PredicateTest) -> Parsed<bool> {
        let predicate = self.lone_predicate()?;
        self.cursor.expect(')').map(|()| predicate.passes(test))
    }

    /// `pred(C1, C2)`, if that starts here.
    pub fn applied_predicate(&mut self) -> Parsed<Option<NodeId>> {
        let (before, first) = (self.cursor.clone(), self.cursor.peek());
        let formula = self.at_predicate().then(|| self.simple_formula().ok()).flatten();
        let Some(formula) = formula.filter(|_| self.cursor.eat('(')) else {
            self.cursor = before;
            return Ok(None);
        };
        let comparer = self.comparer(&formula).unwrap_or(Comparer::ICmp);
        let function = ConstFunction::Compare(self.work_out(&formula, comparer)?);
        let arguments = self.arguments(first, 2)?;
        self.add(NodeKind::Function(function, arguments), first.span.start).map(Some)
    }

    /// What follows `rangeStart(` or `rangeEnd(`.
    pub fn range_bound(&mut self, function: RangeFunction, name: Token<'a>) -> Parsed<NodeId> {
        let Comparison::Int(order) = self.predicate_of(Comparer::ICmp)? else {
            return Err(Diagnostic::new(name.span, "a range needs a predicate of `icmp`"));
        };
        self.cursor.expect(',')?;
        let bound = self.operand()?;
        self.cursor.expect(')')?;
        self.add(NodeKind::Function(function(order), vec![bound]), name.span.start)
    }

    fn formula(&mut self, level: usize) -> Parsed<Formula<'a>> {
        let Some(&(operator, combine)) = JOINS.get(level) else {
            return self.nested(Self::simple_formula);
        };
        let start = self.cursor.offset();
        let mut parts = vec![self.formula(level + 1)?];
        while self.cursor.at(operator) && !self.cursor.rest()[1..].starts_with(operator) {
            self.cursor.advance();
            parts.push(self.formula(level + 1)?);
        }
        Ok(match <[Formula; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Formula::Join(combine, self.cursor.span_from(start), parts),
        })
    }

    fn simple_formula(&mut self) -> Parsed<Formula<'a>> {
        if self.cursor.eat('(') {
            let inner = self.formula(0)?;
            return self.cursor.expect(')').map(|()| inner);
        }
        let word = self.cursor.expect_kind(TokenKind::Word, "a predicate")?;
        let Ok(form) = word.text.parse() else { return Ok(Formula::Word(word)) };
        self.cursor.expect('(')?;
        let inner = self.formula(0)?;
        self.cursor.expect(')')?;
        Ok(Formula::Form(form, self.cursor.span_from(word.span.start), Box::new(inner)))
    }

    fn comparer(&self, formula: &Formula) -> Option<Comparer> {
        match formula {
            Formula::Word(word) => {
                self.binding(word.text).map_or(sole_comparer(word.text), |it| it.comparer)
            }
            Formula::Form(PredicateForm::Ordered | PredicateForm::Unordered, _, inner) => {
                self.comparer(inner).or(Some(Comparer::FCmp))
            }
            Formula::Form(_, _, inner) => self.comparer(inner),
            Formula::Join(_, _, parts) => parts.iter().find_map(|part| self.comparer(part)),
        }
    }

    fn work_out(&mut self, formula: &Formula<'a>, comparer: Comparer) -> Parsed<Comparison> {
        match formula {
            Formula::Word(word) => {
                self.settle_comparer(word.text, comparer);
                comparer.predicate(&self.resolve(word.text)).ok_or_else(|| {
                    let message = format!("`{}` is not a predicate of `{comparer}`", word.text);
                    Diagnostic::new(word.span, message)
                })
            }
            Formula::Form(form, span, inner) => {
                self.work_out(inner, comparer)?.form(*form).ok_or_else(|| {
                    Diagnostic::new(*span, format!("a predicate of `{comparer}` is not `{form}`"))
                })
            }
            Formula::Join(combine, span, parts) => {
                let mut joined = Some(self.work_out(&parts[0], comparer)?);
                for part in &parts[1..] {
                    let next = self.work_out(part, comparer)?;
                    joined = joined.and_then(|joined| joined.joined(next, *combine));
                }
                self.is_outside |= joined.is_none();
                let message = format!("no predicate of `{comparer}` says this");
                joined.ok_or_else(|| Diagnostic::new(*span, message))
            }
        }
    }
}
