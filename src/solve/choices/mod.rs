//! The source's choices, without quantifiers.
//!
//! A formula that holds for all choices holds for each *pick*: a choice-free term for each choice.
//! So if the instances of some picks have no common model, the query has none. A common model is a
//! model of the query only if no choice at all makes the formula false there; a choice that does
//! is generalised to a further pick.

mod align;
mod branches;
mod generalise;
mod groups;
mod pairing;
mod parts;
mod propose;

use rustc_hash::FxHashMap;

use super::sampling::shrink;
use super::{Attempt, Budget, Choice, Decision, Method, Query, Stop, fixed, passes, smt};
use crate::ir::Bits;
use crate::term::{Model, Sort, Symbol, Term, TermOp, Terms};

/// Past this many picks, more are unlikely to settle a query that has wide choices.
const MAX_PICKS: usize = 40;
/// Once Z3 has shown that picks can give no proof, they look for a model until there are this many.
const MAX_PICKS_WITHOUT_PROOF: usize = 80;
/// After this many picks, the candidates alone are searched for a while.
const PICKS_BEFORE_PAIRING: usize = 3;
/// With at most this many bits of choices, picks go on until all are tried.
const FEW_BITS: u32 = 12;

/// A term for each choice, in their order.
type Pick = Vec<Term>;

/// A query, and the picks that have been tried.
pub struct Instances {
    formula: Term,
    /// Only those that the formula mentions.
    choices: Vec<Choice>,
    picks: Vec<Pick>,
    /// The formula under every pick. Each model of the query is a model of this.
    pub conjunction: Term,
}

impl Instances {
    pub fn new(terms: &mut Terms, query: &Query) -> Instances {
        let mut choices = query.choices.clone();
        if !choices.is_empty() {
            let cone = terms.cone(&[query.formula]);
            choices.retain(|choice| cone.binary_search(&choice.var).is_ok());
        }
        let first = |choice: &Choice| match choice.candidates.first() {
            Some(&candidate) => candidate,
            None => terms.filled(terms.sort(choice.var), false),
        };
        let pick = choices.iter().map(first).collect();
        let mut instances = Instances {
            formula: query.formula,
            choices,
            picks: Vec::new(),
            conjunction: Term::TRUE,
        };
        instances.add(terms, pick);
        instances
    }

    fn variables(&self) -> Vec<Term> {
        self.choices.iter().map(|choice| choice.var).collect()
    }

    fn under(&self, terms: &mut Terms, pick: &Pick) -> Term {
        let replacements = self.variables().into_iter().zip(pick.iter().copied()).collect();
        terms.substitute(&[self.formula], &replacements)[0]
    }

    fn add(&mut self, terms: &mut Terms, pick: Pick) {
        let instance = self.under(terms, &pick);
        self.conjunction = terms.and(self.conjunction, instance);
        self.picks.push(pick);
    }

    /// Whether further picks are better left to a solver for quantifiers.
    pub fn is_exhausted(&self, terms: &Terms) -> bool {
        let bits = |choice: &Choice| terms.fixed_width(choice.var).unwrap_or(u32::MAX);
        let is_boolean = |choice: &Choice| terms.sort(choice.var) == Sort::Bool;
        self.picks.len() >= MAX_PICKS
            && self.choices.iter().map(bits).fold(0, u32::saturating_add) > FEW_BITS
            && !self.choices.iter().all(is_boolean)
    }

    /// A model of the query, if this model of the instances is one. Otherwise a new pick excludes it.
    pub fn examine(
        &mut self,
        terms: &mut Terms,
        model: Model,
        budget: &Budget,
    ) -> Result<Option<Model>, Stop> {
        if !terms.holds(self.conjunction, &model) {
            return Err(Stop::Failed("its model does not satisfy the query".into()));
        }
        if let Some(values) = self.escape(terms, &model, budget)? {
            let pick = generalise::pick(terms, self, model, values, budget)?;
            self.add(terms, pick);
            return Ok(None);
        }
        let effort = budget.share(0.5).capped(passes::SHRINKING);
        let plain = shrink(terms, self.conjunction, model.clone(), &effort);
        let effort = budget.share(0.5).capped(passes::SHRINKING);
        let is_confirmed = self.escape(terms, &plain, &effort).is_ok_and(|values| values.is_none());
        Ok(Some(if is_confirmed { plain } else { model }))
    }

    /// Values of the choices that make the formula false, with all else as in the model.
    fn escape(
        &self,
        terms: &mut Terms,
        model: &Model,
        budget: &Budget,
    ) -> Result<Option<Vec<Bits>>, Stop> {
        if self.choices.is_empty() {
            return Ok(None);
        }
        let variables = self.variables();
        let mut roots =
            terms.instantiate(&[&variables[..], &[self.formula]].concat(), &model.widths);
        let formula = roots.pop().unwrap_or(self.formula);
        roots.sort_unstable();
        let mut tables: FxHashMap<Symbol, Vec<(&Vec<Bits>, &Bits)>> = FxHashMap::default();
        for ((function, args), value) in &model.functions {
            tables.entry(*function).or_default().push((args, value));
        }
        let mut work = 0;
        let formula = terms.transform(&[formula], |terms, term, args| {
            let (sort, zero) = (terms.sort(term), terms.filled(terms.sort(term), false));
            work += 1;
            match *terms.op(term) {
                TermOp::Var(symbol) if roots.binary_search(&term).is_err() => model
                    .variables
                    .get(&symbol)
                    .map_or(zero, |value| terms.value(sort, value.clone())),
                // Each application walks a whole table. What is built from here on is dropped.
                TermOp::Apply(_) if budget.check().is_err() => zero,
                TermOp::Apply(function) => tables.get(&function).into_iter().flatten().fold(
                    zero,
                    |otherwise, (key, value)| {
                        let mut matches = Term::TRUE;
                        for (&arg, part) in args.iter().zip(*key) {
                            let part = terms.value(terms.sort(arg), part.clone());
                            let equal = terms.eq(arg, part);
                            matches = terms.and(matches, equal);
                        }
                        let value = terms.value(sort, (*value).clone());
                        terms.ite(matches, value, otherwise)
                    },
                ),
                _ => terms.with_args(term, args),
            }
        })[0];
        budget.spend(work)?;
        let negation = terms.not(formula);
        let (found, _) = fixed::decide(terms, negation, self.picks.len() as u64, budget)?;
        Ok(found.map(|found| {
            terms.evaluate(&variables, &Model { widths: model.widths.clone(), ..found })
        }))
    }
}

/// Decides a query of fixed widths.
pub fn decide(terms: &mut Terms, query: &Query, budget: &Budget) -> Decision {
    let whole = Instances::new(terms, query).conjunction;
    match first_look(terms, whole, budget)? {
        Some(decision) if decision.0.is_none() || whole == query.formula => Ok(decision),
        _ => {
            let query = branches::without_idle_flags(terms, query, budget)?;
            parts::decide(terms, &query, budget)
        }
    }
}

/// A short attempt on the formula under its likeliest pick.
fn first_look(terms: &mut Terms, instance: Term, budget: &Budget) -> Attempt {
    let effort = budget.capped(passes::FIRST_PICK.for_size(|| terms.cone(&[instance]).len()));
    budget.optional(fixed::decide(terms, instance, 0, &effort))
}

fn by_picks(terms: &mut Terms, mut instances: Instances, budget: &Budget) -> Decision {
    while !instances.is_exhausted(terms) {
        if let Some(decision) = refine(terms, &mut instances, budget)? {
            return Ok(decision);
        }
        if instances.picks.len() == 2
            && let Some(decision) = without_flags(terms, &mut instances, budget)?
        {
            return Ok(decision);
        }
        if instances.picks.len() == PICKS_BEFORE_PAIRING {
            let paired = pairing::prove(terms, &instances, &budget.share(0.5));
            if let Some(Some(method)) = budget.optional(paired)? {
                return Ok((None, method));
            }
        }
    }
    let (both, mut most_picks) = (terms.and(instances.formula, instances.conjunction), usize::MAX);
    if let Some(found) =
        budget.optional(smt::decide(terms, both, &instances.variables(), &budget.share(0.6)))?
    {
        let Some(model) = found else { return Ok((None, Method::Quantifiers)) };
        // Z3 does not tell an unknown function at the points that depend on a choice.
        if terms.holds(instances.conjunction, &model)
            && let Some(model) = instances.examine(terms, model, budget)?
        {
            return Ok((Some(model), Method::Quantifiers));
        }
        most_picks = MAX_PICKS_WITHOUT_PROOF;
    }
    while instances.picks.len() < most_picks {
        if let Some(decision) = refine(terms, &mut instances, budget)? {
            return Ok(decision);
        }
    }
    Err(Stop::Failed("no pick for the source's choices settles it".into()))
}

/// Looks for a model with every Boolean variable false. No input is then undef, so few choices
/// matter, and a model of the instances is most likely one of the query.
fn without_flags(terms: &mut Terms, instances: &mut Instances, budget: &Budget) -> Attempt {
    let is_flag =
        |&term: &Term| matches!(terms.op(term), TermOp::Var(_)) && terms.sort(term) == Sort::Bool;
    let flags = terms.cone(&[instances.conjunction]).into_iter().filter(is_flag);
    let flags: FxHashMap<Term, Term> = flags.map(|flag| (flag, Term::FALSE)).collect();
    if flags.is_empty() {
        return Ok(None);
    }
    let plain = terms.substitute(&[instances.conjunction], &flags)[0];
    let found = fixed::decide(terms, plain, 0, &budget.share(0.5).capped(passes::WITHOUT_FLAGS));
    let Some((Some(model), method)) = budget.optional(found)? else { return Ok(None) };
    Ok(instances.examine(terms, model, budget)?.map(|model| (Some(model), method)))
}

/// Decides the query or adds a pick.
fn refine(terms: &mut Terms, instances: &mut Instances, budget: &Budget) -> Attempt {
    let seed = instances.picks.len() as u64;
    Ok(match fixed::decide(terms, instances.conjunction, seed, budget)? {
        (None, method) => Some((None, method)),
        (Some(model), method) => {
            instances.examine(terms, model, budget)?.map(|model| (Some(model), method))
        }
    })
}
