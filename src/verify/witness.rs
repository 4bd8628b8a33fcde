//! A replayed model, read as the values that a person wants to see.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::reads::OperandRead;
use super::{Concrete, Counterexample, DifferingPart, Mismatch, Refinement, Step, TypedValue};
use crate::ir::{Bits, Span, Type};
use crate::semantics::{Machine, Side, Value};
use crate::solve::Method;
use crate::term::{Model, Term};

/// An instruction that was encoded.
#[derive(Clone, Debug)]
pub struct Executed {
    pub span: Span,
    pub block: Option<String>,
    pub reached: Term,
    pub value: Value,
    pub reads: Vec<OperandRead>,
    /// How many conditions of undefined behaviour its side had, with its own.
    pub checks: usize,
}

impl Executed {
    /// The instruction that the machine has just executed.
    pub fn last(machine: &mut Machine, value: &Value, reads: Vec<OperandRead>) -> Executed {
        let span = machine.span;
        let run = machine.run();
        Executed {
            span,
            block: None,
            reached: run.reached,
            value: value.clone(),
            reads,
            checks: run.undefined.len(),
        }
    }
}

/// A counterexample that the evaluator has confirmed.
pub struct Witness<'a> {
    refinement: &'a Refinement,
    /// It also has values for the source's choices and for every placeholder.
    pub model: Model,
    pub kind: Mismatch,
    pub method: Method,
    /// What has been evaluated in the model. Without it, a trace would take quadratic time.
    values: RefCell<FxHashMap<Term, Bits>>,
}

impl<'a> Witness<'a> {
    /// Evaluates `formula` with the source's likeliest picks. The solver has shown that no others
    /// do better. Absent if the evaluator disagrees.
    pub(super) fn replay(
        refinement: &'a Refinement,
        formula: Term,
        mut model: Model,
        method: Method,
    ) -> Option<Witness<'a>> {
        let terms = &refinement.machine.terms;
        let picks =
            refinement.choices.iter().map(|choice| (choice.var, choice.candidates[0])).collect();
        let placeholders = [&refinement.resolution.reads, &refinement.resolution.analyses];
        let [reads, analyses] =
            placeholders.map(|map| map.iter().map(|(&key, &value)| (key, value)).collect());
        let layers: [Vec<(Term, Term)>; 3] = [picks, reads, analyses];
        for layer in layers {
            let (variables, meanings): (Vec<Term>, Vec<Term>) = layer.into_iter().unzip();
            let values = terms.evaluate(&meanings, &model);
            model.variables.extend(
                variables.iter().filter_map(|&variable| refinement.symbol_of(variable)).zip(values),
            );
        }
        let &(kind, _) =
            refinement.violations.iter().find(|(_, condition)| terms.holds(*condition, &model))?;
        let witness = Witness { refinement, model, kind, method, values: RefCell::default() };
        witness.holds(formula).then_some(witness)
    }

    pub(super) fn of_kind(self, kind: Mismatch) -> Self {
        Witness { kind, ..self }
    }

    /// Two reads of one value of the target that differ.
    pub(super) fn differing_reads(&self) -> Option<[TypedValue; 2]> {
        let mut pairs = self
            .refinement
            .read_twice
            .iter()
            .map(|reads| reads.each_ref().map(|read| self.value(read)));
        pairs.find(|[first, second]| first != second)
    }

    pub fn machine(&self) -> &'a Machine {
        &self.refinement.machine
    }

    fn evaluate(&self, roots: &[Term]) -> Vec<Bits> {
        let values = &mut *self.values.borrow_mut();
        self.machine().terms.evaluate_further(roots, &self.model, values);
        roots.iter().map(|root| values[root].clone()).collect()
    }

    pub fn bits(&self, term: Term) -> Bits {
        self.evaluate(&[term]).remove(0)
    }

    pub fn holds(&self, condition: Term) -> bool {
        !self.bits(condition).is_zero()
    }

    /// `ty` at the model's widths.
    pub fn fixed_type(&self, ty: &Type) -> Type {
        let types =
            self.model.widths.iter().map(|(&var, &width)| (var, Type::Int(width))).collect();
        crate::rule::Typing { types, ..Default::default() }.resolve(ty)
    }

    pub fn value(&self, value: &Value) -> TypedValue {
        let evaluated = self.evaluate(&value.terms());
        self.shaped(&value.ty, |position, ty| match evaluated[2 * position + 1].is_zero() {
            true => self.scalar(ty, evaluated[2 * position].clone()),
            false => Concrete::Poison,
        })
    }

    pub(super) fn scalar(&self, ty: &Type, bits: Bits) -> Concrete {
        match ty {
            Type::Ptr(space) => {
                let (block, offset) = self.machine().pointer_parts(*space, &bits);
                Concrete::Pointer { block, offset }
            }
            _ => match ty.float_kind() {
                Some(kind) => Concrete::Float(kind, bits),
                None => Concrete::Int(bits),
            },
        }
    }

    /// A value of type `ty`, from its scalars by position.
    fn shaped(&self, ty: &Type, mut scalar: impl FnMut(usize, &Type) -> Concrete) -> TypedValue {
        let ty = self.fixed_type(ty);
        let mut positions = 0..;
        let value = self.nested(&ty, &mut |ty| scalar(positions.next().unwrap_or_default(), ty));
        TypedValue { ty, value }
    }

    fn nested(&self, ty: &Type, next: &mut impl FnMut(&Type) -> Concrete) -> Concrete {
        let count = self.machine().scalar_count(ty).unwrap_or(0);
        Concrete::Members(match ty {
            _ if count == 0 => Vec::new(),
            Type::Vector(_, element) => (0..count).map(|_| next(element)).collect(),
            Type::Array(length, element) => {
                (0..*length).map(|_| self.nested(element, next)).collect()
            }
            Type::Struct { fields, .. } => {
                fields.iter().map(|field| self.nested(field, next)).collect()
            }
            scalar => return next(scalar),
        })
    }

    fn input(&self, index: usize) -> (String, TypedValue) {
        let input = &self.machine().inputs[index];
        let value = self.shaped(&input.ty, |position, ty| {
            if self.holds(input.scalars[position].poison) {
                return Concrete::Poison;
            }
            if self.holds(input.undef[position]) {
                return Concrete::Undef;
            }
            // A parameter that is not undef has only its first value.
            let is_whole = input.undef[position] != Term::FALSE;
            let variables = self.refinement.values_of(index, position);
            let mut values = Vec::new();
            for &variable in &variables[..if is_whole { 1 } else { variables.len() }] {
                let value = self.scalar(ty, self.bits(variable));
                if !values.contains(&value) {
                    values.push(value);
                }
            }
            if values.len() == 1 { values.remove(0) } else { Concrete::OneOf(values) }
        });
        (input.name.clone(), value)
    }

    /// The instructions that ran on one side, up to its first undefined behaviour.
    fn steps(
        &self,
        side: Side,
        executed: &[Executed],
        inputs: &[(String, TypedValue)],
    ) -> Vec<Step> {
        let checks = &self.machine().run_of(side).undefined;
        let conditions: Vec<Term> = checks.iter().map(|check| check.condition).collect();
        let failed = self
            .machine()
            .terms
            .evaluate(&conditions, &self.model)
            .iter()
            .position(|bit| !bit.is_zero());
        let mut steps = Vec::new();
        for step in executed {
            let shown = |span, value, undefined_behaviour| Step {
                span,
                block: step.block.clone(),
                value,
                undefined_behaviour,
                reads: if span == step.span { self.reads(&step.reads, inputs) } else { Vec::new() },
                plays_no_part: false,
            };
            if let Some(failed) = failed.filter(|&failed| failed < step.checks) {
                steps.push(shown(checks[failed].span, None, Some(checks[failed].reason.into())));
                break;
            }
            if self.holds(step.reached) {
                let value = (step.value.ty != Type::Void).then(|| self.value(&step.value));
                steps.push(shown(step.span, value, None));
            }
        }
        steps
    }

    /// The parts of a counterexample that rules and functions share, given what each side executed
    /// and the results that were compared.
    pub fn counterexample(
        &self,
        (source, target): (&[Executed], &[Executed]),
        results: Option<&(Value, Value)>,
    ) -> Counterexample {
        let results = results.filter(|(source, _)| source.ty != Type::Void);
        let is_defined = self.kind != Mismatch::UndefinedBehaviour;
        let inputs = Vec::from_iter((0..self.machine().inputs.len()).map(|it| self.input(it)));
        let mut counterexample = Counterexample {
            needs: None,
            kind: self.kind,
            setting: Vec::new(),
            precondition: Vec::new(),
            source: self.steps(Side::Source, source, &inputs),
            target: self.steps(Side::Target, target, &inputs),
            inputs,
            source_result: results.map(|(source, _)| self.value(source)),
            target_result: results.filter(|_| is_defined).map(|(_, target)| self.value(target)),
            memory: Vec::new(),
            explanation: String::new(),
            part: None,
        };
        let source_chooses = results.is_some_and(|(source, _)| self.could_differ(source));
        if let Counterexample {
            kind: Mismatch::Value | Mismatch::Poison,
            source_result: Some(source),
            target_result: Some(target),
            ..
        } = &counterexample
            && !results.is_some_and(|(source, _)| self.is_chosen(source))
        {
            counterexample.part = DifferingPart::of_values(source, target);
        }
        counterexample.explanation = counterexample.explain(source_chooses, self.differing_reads());
        counterexample
    }

    /// Whether some other pick of the source would show in this value.
    fn could_differ(&self, value: &Value) -> bool {
        self.depends_on(value, self.refinement.choices.iter().map(|choice| choice.var))
    }

    /// The same, where the choices count too that the query has no need of.
    pub(super) fn is_chosen(&self, value: &Value) -> bool {
        let mut roots = value.terms();
        roots.extend(self.refinement.resolution.reads.values());
        let own = self.machine().variables_in(&roots).into_iter();
        self.depends_on(value, own.filter(|(_, it)| it.side == Side::Source).map(|(term, _)| term))
    }

    fn depends_on(&self, value: &Value, choices: impl Iterator<Item = Term>) -> bool {
        let terms = &self.machine().terms;
        let value_terms = value.terms();
        let shown = terms.evaluate(&value_terms, &self.model);
        let (placeholders, meanings): (Vec<Term>, Vec<Term>) =
            self.refinement.resolution.reads.iter().unzip();
        let mut other = self.model.clone();
        for choice in choices {
            other
                .variables
                .extend(self.refinement.symbol_of(choice).zip(Some(self.bits(choice).not())));
        }
        let values = terms.evaluate(&meanings, &other);
        other.variables.extend(
            placeholders.iter().filter_map(|&read| self.refinement.symbol_of(read)).zip(values),
        );
        terms.evaluate(&value_terms, &other) != shown
    }
}
