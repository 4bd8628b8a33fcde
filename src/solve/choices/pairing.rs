//! Finds which of its candidates each choice should be, by climbing from the likeliest.
//!
//! Often the two sides only read in another order. A pick that is fitted to one model seldom finds
//! that pairing, since many values happen to suit one model. So each change is scored on many.

use super::{Instances, Pick};
use crate::ir::Bits;
use crate::solve::sampling::{evaluation_cost, sample};
use crate::solve::{Budget, Method, Stop, fixed, passes};
use crate::term::{Model, Term, TermOp, Terms, WidthAssignment};

const MAX_ROUNDS: u64 = 24;
const SAMPLES_PER_ROUND: u64 = 8;

/// For each choice, the position of one of its candidates.
type Pairing = Vec<usize>;

/// A model on which some pairing failed.
struct Trial {
    model: Model,
    /// The value there of each candidate of each choice.
    values: Vec<Vec<Bits>>,
    /// Whether the present pairing fails on it.
    fails: bool,
}

struct Climb<'a> {
    instances: &'a Instances,
    pairing: Pairing,
    trials: Vec<Trial>,
    cost: usize,
}

/// The method of a proof, if some pairing gives one.
pub fn prove(
    terms: &mut Terms,
    instances: &Instances,
    budget: &Budget,
) -> Result<Option<Method>, Stop> {
    let choices = &instances.choices;
    if choices.iter().any(|choice| choice.candidates.is_empty()) {
        return Ok(None);
    }
    let no_widths = WidthAssignment::new();
    let cost = evaluation_cost(terms, &terms.cone(&[instances.formula]), &no_widths);
    let mut climb = Climb { instances, pairing: vec![0; choices.len()], trials: Vec::new(), cost };
    let mut climbing = budget.capped(passes::PAIRING);
    for round in 0..MAX_ROUNDS {
        let instance = instances.under(terms, &climb.pick());
        let mut models = Vec::new();
        for seed in (0..SAMPLES_PER_ROUND).map(|count| round * SAMPLES_PER_ROUND + count) {
            models.extend(sample(
                terms,
                instance,
                &no_widths,
                seed,
                passes::PAIRING_SAMPLE,
                &climbing,
            )?);
        }
        if models.is_empty() {
            let left = climbing.steps_left().unwrap_or(0);
            match fixed::decide(terms, instance, round, budget)? {
                (None, method) => return Ok(Some(method)),
                (Some(model), _) => models.push(model),
            }
            climbing = budget.capped(left);
        }
        models.into_iter().for_each(|model| climb.add_trial(terms, model));
        if !climb.improve(terms, &climbing)? {
            break;
        }
    }
    Ok(None)
}

impl Climb<'_> {
    fn pick(&self) -> Pick {
        let choices = self.instances.choices.iter().zip(&self.pairing);
        choices.map(|(choice, &position)| choice.candidates[position]).collect()
    }

    fn add_trial(&mut self, terms: &Terms, model: Model) {
        let choices = self.instances.choices.iter();
        let values = choices.map(|choice| terms.evaluate(&choice.candidates, &model)).collect();
        self.trials.push(Trial { model, values, fails: true });
    }

    /// Makes each change that fails on fewer trials, and tells if there was one.
    fn improve(&mut self, terms: &Terms, budget: &Budget) -> Result<bool, Stop> {
        let mut improved = false;
        for choice in 0..self.pairing.len() {
            for neighbour in self.neighbours(choice) {
                improved |= self.adopt_if_better(terms, neighbour, budget)?;
            }
        }
        Ok(improved)
    }

    /// The pairings in which `choice` trades candidates with a later choice, or takes another.
    fn neighbours(&self, choice: usize) -> Vec<Pairing> {
        let (choices, pick) = (&self.instances.choices, self.pick());
        let position =
            |of: usize, term: Term| choices[of].candidates.iter().position(|&c| c == term);
        let changed = |changes: &[(usize, usize)]| {
            let mut pairing = self.pairing.clone();
            changes.iter().for_each(|&(choice, position)| pairing[choice] = position);
            pairing
        };
        let trades = (choice + 1..choices.len()).filter_map(|other| {
            let (own, theirs) = (position(choice, pick[other])?, position(other, pick[choice])?);
            Some(changed(&[(choice, own), (other, theirs)]))
        });
        let singles = (0..choices[choice].candidates.len()).map(|at| changed(&[(choice, at)]));
        trades.chain(singles).filter(|pairing| *pairing != self.pairing).collect()
    }

    fn adopt_if_better(
        &mut self,
        terms: &Terms,
        pairing: Pairing,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        // Most changes mend nothing, which the failing trials show soonest.
        self.trials.sort_by_key(|trial| !trial.fails);
        let failures = self.trials.iter().filter(|trial| trial.fails).count();
        let (mut outcomes, mut new_failures) = (Vec::new(), 0);
        for trial in &mut self.trials {
            if new_failures == failures {
                return Ok(false);
            }
            budget.spend(self.cost)?;
            let chosen = self.instances.choices.iter().zip(&trial.values).zip(&pairing);
            for ((choice, values), &position) in chosen {
                if let TermOp::Var(symbol) = *terms.op(choice.var) {
                    trial.model.variables.insert(symbol, values[position].clone());
                }
            }
            let fails = terms.holds(self.instances.formula, &trial.model);
            new_failures += usize::from(fails);
            outcomes.push(fails);
        }
        if new_failures == failures {
            return Ok(false);
        }
        self.trials.iter_mut().zip(outcomes).for_each(|(trial, fails)| trial.fails = fails);
        self.pairing = pairing;
        Ok(true)
    }
}
