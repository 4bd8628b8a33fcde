//! From values of the choices that escape one model, to a pick that escapes many.

use rustc_hash::FxHashSet;

use super::propose::proposals;
use super::{Instances, Pick};
use crate::ir::Bits;
use crate::solve::sampling::evaluation_cost;
use crate::solve::{Budget, Stop};
use crate::term::{Model, Sort, Term, TermOp, Terms, Width};

/// How many of the formula's own terms are tried for one choice.
const MAX_TERMS_TRIED: usize = 24;

/// A model together with values of the choices under which the formula is false.
struct Escape<'a> {
    instances: &'a Instances,
    model: Model,
    /// The terms that stand for the values of the choices, where one has been found.
    pick: Vec<Option<Term>>,
    cost: usize,
    budget: &'a Budget,
}

impl Escape<'_> {
    fn assign(&mut self, terms: &Terms, index: usize, value: Bits) -> Option<Bits> {
        let &TermOp::Var(symbol) = terms.op(self.instances.choices[index].var) else { return None };
        self.model.variables.insert(symbol, value)
    }

    /// Adopts the terms for these choices if the formula stays false.
    fn adopt(&mut self, terms: &Terms, change: &[(usize, Term)]) -> Result<bool, Stop> {
        let roots: Vec<Term> = change.iter().map(|&(_, term)| term).collect();
        let values = terms.evaluate(&roots, &self.model);
        let before: Vec<Option<Bits>> = (change.iter().zip(&values))
            .map(|(&(index, _), value)| self.assign(terms, index, value.clone()))
            .collect();
        let is_same = before.iter().zip(&values).all(|(old, new)| old.as_ref() == Some(new));
        self.budget.spend(if is_same { 1 } else { self.cost })?;
        let escapes = is_same || !terms.holds(self.instances.formula, &self.model);
        for (&(index, term), old) in change.iter().zip(before) {
            if escapes {
                self.pick[index] = Some(term);
            } else if let Some(old) = old {
                self.assign(terms, index, old);
            }
        }
        Ok(escapes)
    }

    fn open(&self) -> Vec<usize> {
        (0..self.pick.len()).filter(|&index| self.pick[index].is_none()).collect()
    }
}

/// A pick under which the formula is false in `model`, as it is under `values`.
pub fn pick(
    terms: &mut Terms,
    instances: &Instances,
    model: Model,
    values: Vec<Bits>,
    budget: &Budget,
) -> Result<Pick, Stop> {
    let cone = terms.cone(&[instances.formula]);
    let cost = evaluation_cost(terms, &cone, &model.widths);
    let mut escape = Escape { instances, model, pick: vec![None; values.len()], cost, budget };
    for (index, value) in values.into_iter().enumerate() {
        escape.assign(terms, index, value);
    }
    // Staying close to the last pick keeps what it got right, as in the other lanes of a vector.
    let last = instances.picks.last().cloned().unwrap_or_default();
    for (index, &term) in last.iter().enumerate() {
        escape.adopt(terms, &[(index, term)])?;
    }
    let mut chosen: FxHashSet<Term> = instances.variables().into_iter().collect();
    for &term in &cone {
        if terms.node(term).args.iter().any(|arg| chosen.contains(arg)) {
            chosen.insert(term);
        }
    }
    let is_wide =
        |terms: &Terms, index: usize| terms.sort(instances.choices[index].var) != Sort::Bool;
    if escape.open().into_iter().any(|index| is_wide(terms, index)) {
        let open = escape.open();
        for proposal in proposals(terms, instances, &cone, &chosen, &open, budget)? {
            if proposal.iter().any(|&(index, _)| escape.pick[index].is_none()) {
                escape.adopt(terms, &proposal)?;
            }
        }
    }
    for index in escape.open() {
        let choice = &instances.choices[index];
        let value = terms.evaluate(&[choice.var], &escape.model).remove(0);
        let mut options = choice.candidates.clone();
        if let Sort::Bits(width) = terms.sort(choice.var) {
            let least = terms.signed_min(width);
            options.extend([terms.int(width, 0), terms.int(width, -1), least, terms.not(least)]);
            options.push(terms.int(width, 1));
            let values = terms.evaluate_cone(&[instances.formula], &escape.model);
            let mut own: Vec<Term> = cone.iter().rev().copied().collect();
            own.retain(|term| terms.sort(*term) == Sort::Bits(width) && !chosen.contains(term));
            own.sort_by_key(|term| values[term] != value);
            options.extend(own.into_iter().take(MAX_TERMS_TRIED));
        }
        options.push(constant(terms, terms.sort(choice.var), value));
        for option in options {
            if escape.adopt(terms, &[(index, option)])? {
                break;
            }
        }
    }
    Ok(escape.pick.into_iter().zip(last).map(|(found, last)| found.unwrap_or(last)).collect())
}

/// A term of this sort that is `value` where the sort has the width of `value`.
fn constant(terms: &mut Terms, sort: Sort, value: Bits) -> Term {
    let Sort::Bits(width @ Width::Free(_)) = sort else { return terms.value(sort, value) };
    let fixed = terms.constant(value);
    terms.resize(crate::term::Signedness::Signed, fixed, width)
}
