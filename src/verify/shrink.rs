//! Makes a counterexample as plain as it can be: no undef, no poison, small numbers.

use rustc_hash::FxHashMap;

use super::Refinement;
use crate::ir::{Bits, Type, WidthSet};
use crate::semantics::float_constant;
use crate::solve::{self, Answer, Budget, WidthAnswer};
use crate::term::{Model, Sort, Symbol, Term, TermOp};

/// The part of the remaining budget that each search for a plainer counterexample may take.
const SHARE: f64 = 0.02;

/// A plain counterexample is worth a wider type, up to this width.
const READABLE_WIDTH: u32 = 8;

/// A variable for an input, and the plain term that it could be instead.
type Plainer = (Term, Term);

impl Refinement {
    /// A model of `formula` that is at least as plain as `model`.
    pub(super) fn simplest(&mut self, formula: Term, mut model: Model, budget: &Budget) -> Model {
        let (undef, poison) = self.exotic_inputs();
        let both = [undef.as_slice(), &poison].concat();
        for wish in [&both, &undef, &poison] {
            if let Some(plainer) = self.granted(formula, &model, wish, budget) {
                model = plainer;
                break;
            }
        }
        let budget = budget.share(SHARE);
        for &plainer in &both {
            self.try_change(formula, &mut model, &[plainer], &budget);
        }
        for (variables, ty) in self.numeric_inputs() {
            self.shrink_input(formula, &mut model, &variables, &ty, &budget);
        }
        model
    }

    /// What makes an input undef, and what makes one poison.
    pub(super) fn exotic_inputs(&self) -> (Vec<Plainer>, Vec<Plainer>) {
        let (mut undef, mut poison) = (Vec::new(), Vec::new());
        for (index, input) in self.machine.inputs.iter().enumerate() {
            for (position, scalar) in input.scalars.iter().enumerate() {
                poison.push((scalar.poison, Term::FALSE));
                undef.push((input.undef[position], Term::FALSE));
                undef.extend(
                    self.values_of(index, position)[1..].iter().map(|&read| (read, scalar.bits)),
                );
            }
        }
        undef.retain(|(variable, _)| *variable != Term::FALSE);
        poison.retain(|(variable, _)| *variable != Term::FALSE);
        (undef, poison)
    }

    /// The variables for the values of one scalar of an input.
    pub(super) fn values_of(&self, input: usize, position: usize) -> Vec<Term> {
        let own = || vec![self.machine.inputs[input].scalars[position].bits];
        self.resolution.values.get(&(input, position)).cloned().unwrap_or_else(own)
    }

    fn numeric_inputs(&self) -> Vec<(Vec<Term>, Type)> {
        let mut scalars = Vec::new();
        for (index, input) in self.machine.inputs.iter().enumerate() {
            let slots = self.machine.slots(&input.ty).unwrap_or_default().into_iter().enumerate();
            let numeric = slots.filter(|(_, slot)| !matches!(slot.ty, Type::Ptr(_)));
            scalars
                .extend(numeric.map(|(position, slot)| (self.values_of(index, position), slot.ty)));
        }
        scalars
    }

    /// A model in which every wish is granted: this one changed, or one from the solver.
    fn granted(
        &mut self,
        formula: Term,
        model: &Model,
        wishes: &[Plainer],
        budget: &Budget,
    ) -> Option<Model> {
        let budget = budget.share(SHARE);
        let mut changed = model.clone();
        if self.try_change(formula, &mut changed, wishes, &budget) {
            return Some(changed);
        }
        let space = self.space.clone();
        if let Some(space) = &mut self.space {
            let listed = space.listed.take();
            let near = (1..=READABLE_WIDTH).chain(model.widths.values().copied());
            let is_listed =
                |width: &u32| listed.as_ref().is_none_or(|listed| listed.contains(*width));
            space.listed = Some(near.filter(is_listed).collect::<WidthSet>());
        }
        let plain = self.with_plain_inputs(formula, wishes);
        let answer = self.ask(plain, &budget);
        self.space = space;
        let WidthAnswer::Sat(model, _) = answer else { return None };
        Some(model)
    }

    /// `formula`, for inputs that are plain in these ways.
    pub(super) fn with_plain_inputs(&mut self, formula: Term, wishes: &[Plainer]) -> Term {
        let terms = &mut self.machine.terms;
        let simpler = terms.substitute(&[formula], &wishes.iter().copied().collect())[0];
        let granted: Vec<Term> =
            wishes.iter().map(|&(variable, plain)| terms.eq(variable, plain)).collect();
        terms.all(granted.into_iter().chain([simpler]))
    }

    fn shrink_input(
        &mut self,
        formula: Term,
        model: &mut Model,
        variables: &[Term],
        ty: &Type,
        budget: &Budget,
    ) {
        for &variable in variables {
            let value_of = |model: &Model, this: &Refinement, term| {
                this.machine.terms.evaluate(&[term], model).remove(0)
            };
            let current = value_of(model, self, variable);
            // Reads that agree move together, so that an input does not become undef.
            let together: Vec<Term> = variables
                .iter()
                .copied()
                .filter(|&other| value_of(model, self, other) == current)
                .collect();
            if together[0] != variable {
                continue;
            }
            for plain in
                plain_values(ty, &current).into_iter().take_while(|plain| *plain != current)
            {
                let plain = self.machine.terms.constant(plain);
                let changes: Vec<Plainer> =
                    together.iter().map(|&variable| (variable, plain)).collect();
                if budget.check().is_err() || self.try_change(formula, model, &changes, budget) {
                    break;
                }
            }
        }
    }

    /// Makes the changes to `model` if it then still is a counterexample.
    fn try_change(
        &mut self,
        formula: Term,
        model: &mut Model,
        changes: &[Plainer],
        budget: &Budget,
    ) -> bool {
        let terms = &self.machine.terms;
        let (variables, plain): (Vec<Term>, Vec<Term>) = changes.iter().copied().unzip();
        let values = terms.evaluate(&plain, model);
        if values == terms.evaluate(&variables, model) {
            return true;
        }
        if budget.check().is_err() {
            return false;
        }
        let mut changed = model.clone();
        changed
            .variables
            .extend(variables.iter().filter_map(|&variable| self.symbol_of(variable)).zip(values));
        let is_counterexample = self.holds_for_every_choice(formula, &changed, budget);
        if is_counterexample {
            *model = changed;
        }
        is_counterexample
    }

    pub(super) fn symbol_of(&self, variable: Term) -> Option<Symbol> {
        match self.machine.terms.op(variable) {
            TermOp::Var(symbol) => Some(*symbol),
            _ => None,
        }
    }

    pub(super) fn holds_for_every_choice(
        &mut self,
        formula: Term,
        model: &Model,
        budget: &Budget,
    ) -> bool {
        if !self.machine.terms.holds(formula, model) {
            return false;
        }
        let query = self.query_at(formula, &model.widths);
        if query.choices.is_empty() {
            return true;
        }
        let terms = &mut self.machine.terms;
        let mut given = terms.cone(&[query.formula]);
        // The model says nothing of an unknown function at the arguments that other choices give.
        if given.iter().any(|&term| matches!(terms.op(term), TermOp::Apply(_))) {
            return false;
        }
        given.retain(|&term| {
            matches!(terms.op(term), TermOp::Var(_))
                && query.choices.iter().all(|choice| choice.var != term)
        });
        let mut fixed = FxHashMap::default();
        for (&variable, value) in given.iter().zip(terms.evaluate(&given, model)) {
            let is_flag = terms.sort(variable) == Sort::Bool;
            fixed.insert(
                variable,
                if is_flag { terms.bool(!value.is_zero()) } else { terms.constant(value) },
            );
        }
        let formula = terms.substitute(&[query.formula], &fixed)[0];
        let matches = solve::Query { formula: terms.not(formula), choices: Vec::new() };
        matches!(solve::solve(terms, &matches, budget), Answer::Unsat(_))
    }
}

/// Values to try in place of `current`, the plainest first.
fn plain_values(ty: &Type, current: &Bits) -> Vec<Bits> {
    if let Type::Float(kind) = ty {
        let numbers = [0.0, 1.0, -1.0, 2.0, -0.0, 0.5, 3.0, f64::INFINITY, f64::NAN, -f64::NAN];
        return numbers.into_iter().map(|number| float_constant(*kind, number)).collect();
    }
    let width = current.width();
    let small = [0, 1, -1, 2, 3, -2].into_iter().map(|value| Bits::from_i128(width, value));
    let single_bits = [current.trailing_zeros(), width.saturating_sub(current.leading_zeros() + 1)];
    let single_bits = single_bits.into_iter().map(|position| Bits::single(width, position));
    let low_parts = [4, 8, 16].into_iter().map(|low| current.resize(low).resize(width));
    small.chain(single_bits).chain(low_parts).collect()
}
