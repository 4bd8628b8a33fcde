//! Reads the SMT-LIB that `System` writes. Anything else, a product of unknowns included, gives `None`.

use logos::Logos;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::form::Affine;
use super::problem::Problem;
use crate::solve::sat::{Circuit, Wire};

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \n]+")]
enum Token<'a> {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r"[!-'*-~]+")]
    Word(&'a str),
}

#[derive(Clone)]
pub enum Value {
    Truth(Wire),
    Number(Affine),
}

/// The problem, and its constants by name.
pub fn read(text: &str) -> Option<(Problem, FxHashMap<&str, Value>)> {
    let mut reader = Reader {
        tokens: Token::lexer(text),
        problem: Problem::new(),
        constants: FxHashMap::default(),
        functions: FxHashMap::default(),
    };
    while let Some(token) = reader.tokens.next() {
        (token == Ok(Token::Open)).then_some(())?;
        reader.command()?;
    }
    Some((reader.problem, reader.constants))
}

struct Reader<'a> {
    tokens: logos::Lexer<'a, Token<'a>>,
    problem: Problem,
    constants: FxHashMap<&'a str, Value>,
    functions: FxHashMap<&'a str, usize>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<Token<'a>> {
        self.tokens.next()?.ok()
    }

    fn word(&mut self) -> Option<&'a str> {
        if let Token::Word(word) = self.next()? { Some(word) } else { None }
    }

    fn expect(&mut self, tokens: &[Token]) -> Option<()> {
        tokens.iter().all(|&token| self.next() == Some(token)).then_some(())
    }

    fn command(&mut self) -> Option<()> {
        use Token::*;
        match self.word()? {
            "declare-const" => {
                let name = self.word()?;
                let value = match self.word()? {
                    "Int" => Value::Number(self.problem.unknown()),
                    "Bool" => Value::Truth(self.problem.circuit.input()),
                    _ => return None,
                };
                self.constants.insert(name, value);
            }
            "declare-fun" => {
                let name = self.word()?;
                self.expect(&[Open, Word("Int"), Close, Word("Bool")])?;
                self.functions.insert(name, self.problem.functions.len());
                self.problem.functions.push(Default::default());
            }
            "assert" => {
                let first = self.next()?;
                let Value::Truth(truth) = self.value(first)? else { return None };
                self.problem.clauses.push(vec![truth]);
            }
            _ => return None,
        }
        self.expect(&[Close])
    }

    fn value(&mut self, first: Token) -> Option<Value> {
        match first {
            Token::Close => None,
            Token::Word("true") => Some(Value::Truth(Wire::TRUE)),
            Token::Word("false") => Some(Value::Truth(Wire::FALSE)),
            Token::Word(word) => match word.parse() {
                Ok(number) => Some(Value::Number(Affine::number(number))),
                Err(_) => self.constants.get(word).cloned(),
            },
            Token::Open => {
                let function = self.word()?;
                let (mut truths, mut numbers) = (Vec::new(), SmallVec::<[Affine; 3]>::new());
                loop {
                    match self.next()? {
                        Token::Close => return self.apply(function, &truths, &numbers),
                        token => match self.value(token)? {
                            Value::Truth(truth) => truths.push(truth),
                            Value::Number(number) => numbers.push(number),
                        },
                    }
                }
            }
        }
    }

    fn apply(&mut self, function: &str, truths: &[Wire], numbers: &[Affine]) -> Option<Value> {
        let (problem, zero) = (&mut self.problem, Affine::number(0));
        Some(Value::Number(match (function, truths, numbers) {
            ("ite", &[condition], [a, b]) => problem.select(condition, a, b)?,
            ("+", [], _) => numbers.iter().try_fold(zero, |sum, next| sum.plus(1, next))?,
            ("-", [], [a]) => a.times(-1)?,
            ("-", [], [a, b]) => a.plus(-1, b)?,
            ("*", [], [factor, a]) => a.times(factor.as_number()?)?,
            (_, [], [argument]) => {
                return Some(Value::Truth(problem.apply(*self.functions.get(function)?, argument)));
            }
            (_, [], [_, _, ..]) => return chain(problem, function, numbers).map(Value::Truth),
            (_, _, []) => return logic(&mut problem.circuit, function, truths).map(Value::Truth),
            _ => return None,
        }))
    }
}

/// Whether each number is in the relation to the next.
fn chain(problem: &mut Problem, relation: &str, numbers: &[Affine]) -> Option<Wire> {
    numbers.iter().zip(&numbers[1..]).try_fold(Wire::TRUE, |all, (a, b)| {
        let holds = match relation {
            "=" => problem.equal(a, b)?,
            "<=" => problem.at_most(a, b)?,
            ">=" => problem.at_most(b, a)?,
            "<" => !problem.at_most(b, a)?,
            ">" => !problem.at_most(a, b)?,
            _ => return None,
        };
        Some(problem.circuit.and(all, holds))
    })
}

fn logic(circuit: &mut Circuit, function: &str, truths: &[Wire]) -> Option<Wire> {
    Some(match (function, truths) {
        ("not", &[a]) => !a,
        ("=>", &[a, b]) => circuit.or(!a, b),
        ("=", &[a, b]) => !circuit.xor(a, b),
        ("ite", &[condition, a, b]) => circuit.mux(condition, a, b),
        ("and", _) => truths.iter().fold(Wire::TRUE, |all, &next| circuit.and(all, next)),
        ("or", _) => truths.iter().fold(Wire::FALSE, |any, &next| circuit.or(any, next)),
        ("xor", _) => truths.iter().fold(Wire::FALSE, |odd, &next| circuit.xor(odd, next)),
        _ => return None,
    })
}
