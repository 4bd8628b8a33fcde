//! Learns a precondition: proposes one from examples, and learns again from its counterexample.

use rustc_hash::FxHashSet;
use web_time::Instant;

use super::columns::{Anchor, Columns, Point};
use super::examples::Examples;
use super::expressions::Form;
use super::features::{Feature, Language, Vocabulary};
use super::formula::{Formula, Learner, Shape};
use super::words::signed;
use crate::ir::IntPredicate;
use crate::rule::{NodeId, Rule};
use crate::verify::{Concrete, Counterexample};

/// A constant with fewer values than this is a list of cases.
const MANY_VALUES: usize = 3;

pub struct Lesson<'a> {
    rule: &'a Rule,
    learner: Learner,
    good: Vec<Point>,
}

/// One of the tests that a conjunction joins.
pub struct Clause {
    pub text: String,
    /// For an equation, each side that is a symbolic constant, with the other side.
    pub definitions: Vec<(String, String)>,
}

impl<'a> Lesson<'a> {
    /// Absent if the examples have nothing to teach in this vocabulary. `wrong` refutes the rule,
    /// and `name` gives the text of a node.
    pub fn new(
        (rule, name): (&'a Rule, &dyn Fn(NodeId) -> String),
        (vocabulary, anchor): (Vocabulary, Option<&Anchor>),
        wrong: &Counterexample,
        deadline: Instant,
    ) -> Option<Lesson<'a>> {
        let columns = Columns::of(rule, name, anchor);
        let by_constants = vocabulary == Vocabulary::Constants;
        if anchor.is_none() && columns.columns.iter().all(|it| it.is_constant != by_constants) {
            return None;
        }
        let mut examples = Examples::collect(rule, &columns, (vocabulary, anchor), deadline)?;
        // With no bad example, what is wrong has to do with undef or poison.
        let first = Point::of(rule, &columns, wrong);
        examples.bad.splice(0..0, first.filter(|_| !needs_undefined_input(wrong)));
        if examples.good.is_empty() || examples.bad.is_empty() || Instant::now() >= deadline {
            return None;
        }
        let language = Language::new(columns, vocabulary, examples.anchor.as_ref());
        Some(Lesson {
            rule,
            good: examples.good.clone(),
            learner: Learner::new(language, examples),
        })
    }

    /// The best formula that lets no known bad example through.
    pub fn propose(&mut self, shape: Shape, deadline: Instant) -> Option<Formula> {
        self.learner.propose(shape, deadline)
    }

    pub fn text(&self, formula: &Formula) -> String {
        self.learner.text(formula)
    }

    /// The tests of a formula that is one conjunction.
    pub fn clauses(&self, formula: &Formula) -> Vec<Clause> {
        let language = &self.learner.language;
        let pool = &language.expressions;
        let is_symbol = |id: usize| matches!(pool.all[id].form, Form::Column(at) if pool.columns.columns[at].is_symbol());
        let clause = |literal| {
            let feature = self.learner.feature(literal);
            let sides = match feature {
                Feature::Compare(IntPredicate::Eq, a, b) if !literal.negated => {
                    vec![(b, a), (a, b)]
                }
                _ => Vec::new(),
            };
            let definitions = sides.into_iter().filter(|&(symbol, _)| is_symbol(symbol));
            Clause {
                text: language.text(feature, literal.negated),
                definitions: definitions.map(|(a, b)| (pool.spell(a), pool.spell(b))).collect(),
            }
        };
        formula.alternatives.iter().flatten().map(clause).collect()
    }

    /// The prover refuted the rule with this formula.
    pub fn reject(&mut self, formula: &Formula, example: &Counterexample) {
        let point = Point::of(self.rule, self.columns(), example);
        self.learner.reject(formula, point);
    }

    /// The formula is not proposed again.
    pub fn ban(&mut self, formula: &Formula) {
        self.learner.ban(formula);
    }

    fn columns(&self) -> &Columns {
        &self.learner.language.expressions.columns
    }

    fn split(&self, formula: &Formula) -> (Vec<&Point>, Vec<&Point>) {
        let holds = self.learner.holds(formula, &self.good);
        let (inside, outside): (Vec<_>, _) = self.good.iter().zip(holds).partition(|it| it.1);
        let [inside, outside] = [inside, outside].map(|it| it.into_iter().map(|it| it.0).collect());
        (inside, outside)
    }

    /// The symbolic constants that the formula leaves many values at the same widths.
    pub fn varying(&self, formula: &Formula) -> Vec<String> {
        let inside = self.split(formula).0;
        let varies = |column: usize| {
            inside.chunk_by(|a, b| a.widths == b.widths).any(|points| {
                FxHashSet::from_iter(points.iter().map(|it| it.values[column])).len() >= MANY_VALUES
            })
        };
        let columns = self.columns().columns.iter().enumerate();
        let symbols = columns.filter(|(at, it)| it.is_symbol() && varies(*at));
        symbols.map(|(_, column)| column.text.clone()).collect()
    }

    /// Examples that seem right and that the formula excludes, each as the equations that fix it.
    pub fn excluded(&self, formula: &Formula) -> impl Iterator<Item = Vec<String>> {
        let columns = self.columns();
        self.split(formula).1.into_iter().map(move |point| {
            let width =
                |(ty, name): &(usize, String)| format!("width({name}) == {}", point.widths[*ty]);
            let symbols = columns.columns.iter().zip(&point.values);
            let symbols = symbols.filter(|(it, _)| it.is_symbol());
            let values = symbols.map(|(it, &value)| {
                format!("{} == {}", it.text, signed(value, point.widths[it.ty]))
            });
            values.chain(columns.free_widths.iter().map(width)).collect()
        })
    }
}

pub fn needs_undefined_input(example: &Counterexample) -> bool {
    let is_undefined =
        |value: &Concrete| matches!(value, Concrete::Poison | Concrete::Undef | Concrete::OneOf(_));
    example.inputs.iter().any(|(_, input)| is_undefined(&input.value))
}
